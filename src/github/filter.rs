//! Conditions that an event must meet to start a routine.

use std::collections::BTreeSet;
use std::str::FromStr;

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value, json};
use strum::{EnumString, IntoEnumIterator as _, VariantArray};

use super::event::{Event, Kind};
use crate::error::Problem;
use crate::input::json;
use crate::{suggest, text};

/// Conditions that must all hold. Its JSON is a value for `github_filter`.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "Map<String, Value>", into = "Map<String, Value>")]
pub(crate) struct Filter(pub(crate) BTreeSet<Condition>);

/// A field, and a test that suits its type. Two spellings of one test are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
#[display("{field} {operator} {}", values.join(", "))]
pub(crate) struct Condition {
    pub(crate) field: Field,
    pub(crate) operator: Operator,
    /// There is at least one, and just one for [`Operator::Equals`]. A flag has `true` or `false`.
    pub(crate) values: Vec<String>,
}

/// Something that an event says of its subject, such as `pr.author`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Display)]
pub(crate) struct Field(&'static str);

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, strum::Display, EnumString, VariantArray,
)]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub(crate) enum Operator {
    Equals,
    In,
    NotIn,
    StartsWith,
    Contains,
    /// The values are regular expressions.
    Matches,
    Glob,
}

impl Field {
    fn is_author(self) -> bool {
        self.0.ends_with(".author")
    }

    pub(crate) fn is_flag(self) -> bool {
        matches!(self.0, "pr.draft" | "pr.merged" | "release.draft" | "release.prerelease")
    }

    pub(crate) fn is_list(self) -> bool {
        matches!(self.0, "pr.labels" | "issue.labels" | "push.paths_changed")
    }

    pub(crate) fn takes(self, operator: Operator) -> bool {
        match operator {
            Operator::Equals => !self.is_list(),
            Operator::In | Operator::NotIn | Operator::Glob => !self.is_flag(),
            _ => !self.is_list() && !self.is_flag(),
        }
    }
}

impl FromStr for Field {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        let names = || Kind::iter().flat_map(Kind::fields);
        names().find(|known| *known == name).map(Self).ok_or_else(|| {
            let message = format!("{} is no field of a GitHub event", text::cited(name));
            Problem::new(message, suggest::hint(name, &text::distinct(names())))
        })
    }
}

impl Condition {
    pub(crate) fn new(
        field: Field,
        operator: Operator,
        values: Vec<String>,
    ) -> Result<Self, Problem> {
        let values = Vec::from_iter(BTreeSet::from_iter(values));
        let refuse = |how: &str, hint| Err(Problem::new(format!("`{field}` {how}"), hint));
        let is_whole = matches!(operator, Operator::Equals | Operator::In | Operator::NotIn);
        let is_login = |value: &String| !value.is_empty() && !value.contains([' ', ',', '@']);
        let is_flag_test =
            operator == Operator::Equals && (values == ["true"] || values == ["false"]);
        match (operator, values.len()) {
            (_, 0) => refuse("has no value to compare with", "give at least one"),
            _ if field.is_flag() && !is_flag_test => {
                refuse("is a flag", r#"give one value, "true" or "false""#)
            }
            _ if !field.takes(operator) => refuse("is a list", "use `in`, `not_in` or `glob`"),
            (Operator::Equals, 2..) => {
                refuse("cannot equal several values", "use the operator `in`")
            }
            _ if field.is_author() && is_whole && !values.iter().all(is_login) => {
                refuse("has a value that is no login", "list each one apart, with no `@`")
            }
            (Operator::In, 1) if !field.is_list() => Self::new(field, Operator::Equals, values),
            _ => Ok(Self { field, operator, values }),
        }
    }

    /// Reads a value, or a list of which any may match, that a file gives under an operator's name.
    fn read(field: Field, operator: &str, stated: &Value) -> Result<Self, Problem> {
        let operator = operator.replace('-', "_").parse().map_err(|_| {
            let known = Vec::from_iter(Operator::VARIANTS.iter().map(Operator::to_string));
            let message = format!("{} is no operator", text::cited(operator));
            Problem::new(message, suggest::hint(operator, &known))
        })?;
        let items = stated.as_array().map_or(std::slice::from_ref(stated), Vec::as_slice);
        if items.iter().any(|item| item.is_null() || item.is_object() || item.is_array()) {
            let hint = "write it as `main`, `[main, next]` or `{starts_with: release/}`";
            return Err(Problem::new(format!("`{field}` needs a value, or a list of them"), hint));
        }
        Self::new(field, operator, items.iter().map(json::as_text).collect())
    }
}

impl Filter {
    pub(crate) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Fails unless every condition applies to every one of `events`.
    pub(crate) fn require_fit(&self, events: &[Event]) -> Result<(), Problem> {
        let (Some(first), false) = (events.first(), self.is_empty()) else { return Ok(()) };
        let fields = Vec::from_iter(first.kind.fields());
        let foreign = self.0.iter().map(|test| test.field.0).find(|field| !fields.contains(field));
        Err(match (events.iter().find(|event| event.kind != first.kind), foreign) {
            (Some(other), _) => Problem::new(
                format!("one filter cannot serve both `{first}` and `{other}`"),
                "give each kind of event a routine file, or a trigger, of its own",
            ),
            _ if fields.is_empty() => Problem::new(
                format!("`{first}` takes no filter"),
                "leave the filter out if every such event may start a run, or choose another event",
            ),
            (_, Some(field)) => Problem::new(
                format!("`{first}` has no field `{field}`"),
                suggest::hint(field, &fields),
            ),
            (None, None) => return Ok(()),
        })
    }

    /// Whether a pull request whose draft state is `is_draft` can pass the filter.
    pub(crate) fn admits_draft_state(&self, is_draft: bool) -> bool {
        let mut tests = self.0.iter().filter(|test| test.field.0 == "pr.draft");
        tests.all(|test| test.values == [is_draft.to_string()])
    }

    /// Whether someone with no role in the repository can cause this event, and pass the filter.
    pub(crate) fn admits_strangers_to(&self, event: Event) -> bool {
        let names_authors =
            |test: &Condition| test.field.is_author() && test.operator != Operator::NotIn;
        // For a comment, `issue.author` is who opened the issue, and not who commented.
        event.is_open_to_strangers()
            && (event.kind == Kind::IssueComment || !self.0.iter().any(names_authors))
    }
}

impl TryFrom<Map<String, Value>> for Filter {
    type Error = Problem;

    fn try_from(fields: Map<String, Value>) -> Result<Self, Problem> {
        let mut conditions = BTreeSet::<Condition>::new();
        for (name, stated) in &fields {
            let field: Field = name.to_lowercase().parse()?;
            let tests = match stated {
                Value::Object(tests) if !tests.is_empty() => {
                    tests.iter().map(|(operator, values)| (operator.as_str(), values)).collect()
                }
                _ => vec![(if field.is_flag() { "equals" } else { "in" }, stated)],
            };
            for (operator, values) in tests {
                let new = Condition::read(field, operator, values)?;
                // The JSON has one key for each operator of a field.
                if conditions.iter().any(|old| (old.field, old.operator) == (field, new.operator)) {
                    return Err(Problem::new(format!("`{field}` has one test twice"), "keep one"));
                }
                conditions.insert(new);
            }
        }
        Ok(Self(conditions))
    }
}

impl From<Filter> for Map<String, Value> {
    fn from(filter: Filter) -> Self {
        let mut fields = Self::new();
        for Condition { field, operator, values } in filter.0 {
            fields.entry(field.0).or_insert(Value::Null)[operator.to_string()] = json!(values);
        }
        fields
    }
}

//! Starting a routine on an event at GitHub, with the tool's `create_webhook_trigger`.
//!
//! The service checks no names, drops the keys that it does not know, and fires twice for a repeat.
//! No call lists or deletes these triggers, so a mistake must be caught before the call.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::VariantArray as _;

use super::{Call, TriggerId, wire};
use crate::context::{RemoteUrl, Repository};
use crate::error::Problem;
use crate::github::{Condition, Event, Field, Filter, Kind, Operator};
use crate::input::json::{self, Object};
use crate::{escape, text};

/// A draft pull request sends an event's name with this ending, instead of the plain name.
const DRAFT: &str = ".draft";

const SHAPE: &str = r#"shape it like {"routine_trigger_id": "trig_…", "source": "github", "hook_type": "app", "scope_id": "github.com/acme/shop", "events": ["pull_request.opened"]}, with any conditions as "filter": {"clauses": [{"field": "pr.base_branch", "op": "FILTER_OP_EQ", "values": ["main"]}]}"#;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct GithubTrigger {
    /// The repository as `owner/name`, after its host if that is a GitHub Enterprise one.
    pub(crate) repository: String,
    /// The events by their plain names, which stand for drafts too. Only a trigger that an earlier
    /// release sent can have a kind with no action.
    pub(crate) events: Vec<String>,
    #[serde(default, skip_serializing_if = "Filter::is_empty")]
    pub(crate) filter: Filter,
}

impl GithubTrigger {
    /// Returns a repository as a trigger names it, unless it cannot be on GitHub.
    pub(crate) fn name_of(Repository { url, host, owner, name }: &Repository) -> Option<String> {
        if url.starts_with("https://github.com/") {
            return Some(format!("{owner}/{name}"));
        }
        let may_be_enterprise = !RemoteUrl::parse(url).ok()?.is_on_public_forge();
        Some(format!("{host}/{owner}/{name}")).filter(|scope| may_be_enterprise && is_scope(scope))
    }

    /// Returns `triggers` without the events that one of `others` has, whatever its filter, since a
    /// second trigger would fire the routine twice.
    pub(crate) fn without(triggers: &[Self], others: &[Self]) -> Vec<Self> {
        let mut rest = triggers.to_vec();
        for Self { repository, events, .. } in &mut rest {
            let is_had =
                |event: &Event| others.iter().any(|one| one.has(repository, &event.to_string()));
            events.retain(|name| !Event::all_named(name).is_ok_and(|all| all.iter().all(is_had)));
        }
        rest.retain(|trigger| !trigger.events.is_empty());
        rest
    }

    /// Returns those in `sent` that fire on a `wanted` event, but under other conditions.
    pub(crate) fn with_other_filter(wanted: &[Self], sent: &[Self]) -> Vec<Self> {
        let disagree = |old: &Self, new: &Self| {
            old.filter != new.filter && new.events.iter().any(|name| old.has(&new.repository, name))
        };
        sent.iter().filter(|old| wanted.iter().any(|new| disagree(old, new))).cloned().collect()
    }

    fn has(&self, repository: &str, event: &str) -> bool {
        self.repository.eq_ignore_ascii_case(repository)
            && self.events.iter().any(|name| name == event || event.split('.').next() == Some(name))
    }

    pub(crate) fn has_bare_kind(&self) -> bool {
        self.events.iter().any(|name| name.parse::<Event>().is_err())
    }

    pub(crate) fn event_open_to_strangers(&self) -> Option<Event> {
        let mut events = self.events.iter().filter_map(|name| name.parse().ok());
        events.find(|event| self.filter.admits_strangers_to(*event))
    }

    pub(crate) fn call(&self, routine: &TriggerId) -> Call {
        let Self { repository, events, filter } = self;
        let host = if repository.matches('/').count() == 1 { "github.com/" } else { "" };
        let names = events.iter().flat_map(|name| [name.clone(), format!("{name}{DRAFT}")]);
        let fires =
            |name: &String| event(name).is_ok() && filter.admits_draft_state(name.ends_with(DRAFT));
        let mut body = json!({"routine_trigger_id": routine, "source": "github", "hook_type": "app",
            "scope_id": format!("{host}{repository}"), "events": Vec::from_iter(names.filter(fires))});
        let clauses = filter.0.iter().map(|Condition { field, operator, values }| {
            json!({"field": field.to_string(), "op": wire_name(*operator), "values": values})
        });
        if !filter.is_empty() {
            body["filter"] = json!({"clauses": Vec::from_iter(clauses)});
        }
        Call::CreateWebhookTrigger { body }
    }

    /// Returns it with the filter in the service's `reply`, which lacks what the service did not know.
    pub(crate) fn as_saved(&self, reply: &Value) -> Self {
        let conditions = wire::list(reply, "trigger.filter.clauses").iter().filter_map(|clause| {
            let values = Vec::deserialize(&clause["values"]).ok()?;
            condition(wire::text(clause, "field"), wire::text(clause, "op"), values).ok()
        });
        Self { filter: Filter(conditions.collect()), ..self.clone() }
    }

    pub(crate) fn describe(&self) -> String {
        let events = Event::shortest_names(&self.events).join(", ");
        let tests = Vec::from_iter(self.filter.0.iter().map(ToString::to_string)).join(" and ");
        let separator = if tests.is_empty() { "" } else { " if " };
        format!("{events} in {}{separator}{tests}", self.repository)
    }
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Body {
    routine_trigger_id: String,
    source: String,
    hook_type: String,
    scope_id: String,
    events: Vec<String>,
    filter: Option<Object<Clauses>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Clauses {
    #[serde(default)]
    clauses: Vec<Object<Clause>>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Clause {
    field: String,
    op: String,
    values: Vec<String>,
}

/// Fails if the service would drop something in a body, or save it and never act on it.
pub(super) fn check(body: &Value) -> Result<(), Problem> {
    let Object::<Body>(body) = json::convert(body.clone(), "`body`")
        .map_err(|problem| Problem::new(problem.headline(), SHAPE))?;
    let (id, scope) = (&body.routine_trigger_id, &body.scope_id);
    let as_scope = "the repository as HOST/OWNER/NAME, such as `github.com/acme/shop`";
    for (key, value, is_right, right) in [
        ("routine_trigger_id", id, TriggerId::typed(id).is_some(), "the routine's `trig_` id"),
        ("source", &body.source, body.source == "github", "`github`"),
        ("hook_type", &body.hook_type, body.hook_type == "app", "`app`"),
        ("scope_id", scope, is_scope(scope), as_scope),
    ] {
        if !is_right {
            let message = format!("`{key}` cannot be {}", text::cited(value));
            return Err(Problem::new(message, format!("give {right}")));
        }
    }
    let events = body.events.iter().map(|name| event(name)).collect::<Result<Vec<_>, _>>()?;
    let clauses = body.filter.into_iter().flat_map(|Object(filter)| filter.clauses);
    let conditions =
        clauses.map(|Object(clause)| condition(&clause.field, &clause.op, clause.values));
    let filter = Filter(conditions.collect::<Result<_, _>>()?);
    filter.require_fit(&events)?;
    if events.is_empty() {
        Err(Problem::new("`events` is empty", "name one, such as `issues.opened`"))
    } else if body.events.iter().any(|name| filter.admits_draft_state(name.ends_with(DRAFT))) {
        Ok(())
    } else {
        Err(Problem::new(
            "`pr.draft` rules out every one of `events`, so the trigger would never fire",
            format!("list `NAME{DRAFT}` for drafts, and the plain `NAME` for other pull requests"),
        ))
    }
}

/// The host may be a GitHub Enterprise one, and the service also takes a scope without it.
fn is_scope(scope: &str) -> bool {
    let is_dotted_name = |name: &str| escape::is_plain_name(&name.replace('.', ""));
    let (owner, name) = match Vec::from_iter(scope.split('/'))[..] {
        [host, owner, name] if host.contains('.') && is_dotted_name(host) => (owner, name),
        [owner, name] => (owner, name),
        _ => return false,
    };
    // The tool's own description has `owner/repo` as its sample.
    let is_sample = owner.eq_ignore_ascii_case("owner");
    // GitHub lets no repository's name end in `.git`, so that comes from a clone URL.
    !is_sample && escape::is_plain_name(owner) && is_dotted_name(name) && !name.ends_with(".git")
}

/// Only `pull_request` has names for drafts.
fn event(name: &str) -> Result<Event, Problem> {
    let draft = name.strip_suffix(DRAFT).and_then(|plain| plain.parse::<Event>().ok());
    draft.filter(|event| event.kind == Kind::PullRequest).map_or_else(|| name.parse(), Ok)
}

fn condition(field: &str, op: &str, values: Vec<String>) -> Result<Condition, Problem> {
    let field: Field = field.parse()?;
    let operators = Operator::VARIANTS.iter().copied().filter(|operator| field.takes(*operator));
    match operators.clone().find(|operator| wire_name(*operator) == op) {
        Some(operator) => Condition::new(field, operator, values),
        None => Err(Problem::new(
            format!("`{field}` does not take the operator {}", text::cited(op)),
            format!("use {}", Vec::from_iter(operators.map(wire_name)).join(" or ")),
        )),
    }
}

fn wire_name(operator: Operator) -> String {
    match operator {
        Operator::Equals => "FILTER_OP_EQ".to_owned(),
        _ => format!("FILTER_OP_{operator}").to_uppercase(),
    }
}

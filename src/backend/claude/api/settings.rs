//! What a routine is set to do, whether a file or the service says so.
//!
//! A new field goes here, in `body`, in `lower` and in the code that imports a routine.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use strum::{Display, IntoStaticStr, VariantArray};

use super::extra::{self, Difference};
use super::{Connection, StoredSchedule};
use crate::escape::quoted;
use crate::input::json;

/// Where the service can say that a run has ended.
pub(crate) const CHANNELS: [&str; 3] = ["email", "push", "slack"];

/// A routine's settings. In those from a file, `None` leaves the live value as it is. In those from
/// the service, it means that the value is unset.
#[derive(Clone, Debug, Default)]
pub(crate) struct Settings {
    pub(crate) name: String,
    pub(crate) schedule: StoredSchedule,
    pub(crate) environment: Option<String>,
    /// The web address of each repository.
    pub(crate) repositories: Vec<String>,
    /// What each run's branch is named after. Empty text stands for no branch.
    pub(crate) branch: Option<String>,
    pub(crate) connectors: Vec<Connection>,
    /// An empty list stands for the service's broad default.
    pub(crate) tools: Option<Vec<String>>,
    /// Empty text stands for the account's default.
    pub(crate) model: Option<String>,
    /// Empty text stands for the model's default.
    pub(crate) effort: Option<String>,
    pub(crate) autofix: Option<bool>,
    pub(crate) notify: Option<BTreeSet<&'static str>>,
    pub(crate) persist_session: Option<bool>,
    /// The parts of the body that no other setting covers.
    pub(crate) extra: Option<Value>,
    /// The live values to remove, by their paths, because they were deleted from `extra`.
    pub(crate) removed_extra: BTreeMap<String, Value>,
    /// The user messages ahead of the prompt.
    pub(crate) before: Option<Vec<String>>,
    pub(crate) prompt: String,
    pub(crate) enabled: bool,
    /// The whole reply that they were read from, or null. An update starts from it, so that unknown
    /// keys and their order survive.
    pub(crate) reply: Rc<Value>,
}

/// The settings are compared and sent one by one, and a plan shows them in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[derive(Display, IntoStaticStr, VariantArray)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Field {
    Name,
    Schedule,
    Environment,
    Repositories,
    Branch,
    Connectors,
    Tools,
    Model,
    Effort,
    Autofix,
    Notify,
    PersistSession,
    Extra,
    Before,
    Prompt,
    Enabled,
}

impl Field {
    /// Whether it can only be sent with the rest of the live `job_config`.
    pub(crate) fn is_in_job(self) -> bool {
        use Field::*;
        !matches!(self, Name | Schedule | Connectors | Notify | PersistSession | Extra | Enabled)
    }
}

impl Settings {
    /// Returns the fields to send so that `old` gets these settings. A new routine needs all that are set.
    pub(crate) fn differences(&self, old: Option<&Self>, now: Timestamp) -> Vec<Field> {
        let differs = |field: &Field| old.is_none_or(|old| !self.agrees(*field, old, now));
        self.fields().filter(differs).collect()
    }

    /// Returns the fields that are set.
    pub(crate) fn fields(&self) -> impl Iterator<Item = Field> {
        Field::VARIANTS.iter().copied().filter(|field| !self.stated(*field).is_null())
    }

    /// Returns the fields that a file may leave out, and that ask for more than leaving them out does.
    pub(crate) fn optional_fields(&self) -> impl Iterator<Item = Field> {
        use Field::*;
        let all = [Branch, Tools, Model, Effort, Autofix, Notify, PersistSession, Extra, Before];
        all.into_iter().filter(|field| {
            !extra::is_blank(&self.value(*field)) || *field == Tools && self.has_default_tools()
        })
    }

    /// Returns a field's value in the form that is compared, or null if it is not set.
    pub(crate) fn value(&self, field: Field) -> Value {
        let ids = self.connectors.iter().map(|connection| &connection.id);
        match field {
            Field::Repositories => self.repositories.iter().map(|url| url.to_lowercase()).collect(),
            Field::Connectors => json!(BTreeSet::from_iter(ids)),
            Field::Tools => json!(self.tools.as_ref().map(BTreeSet::from_iter)),
            _ => self.stated(field),
        }
    }

    /// Returns a field's value as it is stated, or null if it is not set.
    pub(crate) fn stated(&self, field: Field) -> Value {
        match field {
            Field::Name => json!(self.name),
            Field::Schedule => json!(self.schedule),
            Field::Environment => json!(self.environment),
            Field::Repositories => json!(self.repositories),
            Field::Branch => json!(self.branch),
            Field::Connectors => self.connectors.iter().map(|own| own.name.as_str()).collect(),
            Field::Tools => json!(self.tools),
            Field::Model => json!(self.model),
            Field::Effort => json!(self.effort),
            Field::Autofix => json!(self.autofix),
            Field::Notify => json!(self.notify),
            Field::PersistSession => json!(self.persist_session),
            Field::Extra => json!(self.extra),
            Field::Before => json!(self.before),
            Field::Prompt => json!(self.prompt),
            Field::Enabled => json!(self.enabled),
        }
    }

    fn agrees(&self, field: Field, old: &Self, now: Timestamp) -> bool {
        match field {
            Field::Schedule => self.schedule.is_equivalent_to(&old.schedule, now),
            // The service puts its preset among the tools of a routine that lists none.
            Field::Tools if self.has_default_tools() => {
                old.has_default_tools()
                    || old.tools.iter().flatten().any(|tool| tool == "preset:default")
            }
            Field::Model if self.model.as_deref() == Some("") => old.model.is_none(),
            Field::Extra => {
                self.extra_differences(Some(old)).is_empty()
                    && !self.has_removal_in(old.known_body())
            }
            _ => self.value(field) == old.value(field),
        }
    }

    /// Returns the values in `extra` that `old` lacks.
    pub(crate) fn extra_differences<'a>(&'a self, old: Option<&'a Self>) -> Vec<Difference<'a>> {
        let old = old.map_or(&Value::Null, Self::known_body);
        self.extra.iter().flat_map(|wanted| extra::differences("", wanted, old)).collect()
    }

    /// A wanted `extra` is looked up in the whole reply, since it may repeat what a setting covers.
    fn known_body(&self) -> &Value {
        self.extra.as_ref().filter(|_| self.reply.is_null()).unwrap_or(&self.reply)
    }

    pub(crate) fn has_default_tools(&self) -> bool {
        self.tools.as_ref().is_some_and(Vec::is_empty)
    }

    /// Returns a field's value in words, for a person who compares it with that in `other`.
    pub(crate) fn describe_field(&self, field: Field, other: &Self) -> String {
        let labels = self.connectors.iter().map(|own| own.label(&other.connectors));
        let value = match field {
            Field::Connectors => labels.collect(),
            Field::Before => self.before.iter().flatten().map(|text| quoted(text)).collect(),
            _ => self.stated(field),
        };
        match (json::as_text(&value), field) {
            (words, _) if !value.is_null() && !words.is_empty() => words,
            (_, Field::Tools) => "the service's default".to_owned(),
            (_, Field::Model) => "the account's default".to_owned(),
            (_, Field::Effort) => "the model's default".to_owned(),
            _ => "none".to_owned(),
        }
    }
}

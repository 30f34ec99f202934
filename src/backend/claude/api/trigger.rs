//! A live routine.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::{Value, json};
use strum::VariantArray as _;

use super::wire::{self, EXTRA_KEYS, JOB, instant, optional_text};
use super::{Field, Settings, TriggerId, body, extra};
use crate::error::Problem;

/// The top-level keys that a setting covers, or that only report the routine's state.
const KNOWN_KEYS: &str = "name enabled cron_expression run_once_at persist_session id creator \
    created_at created_via updated_at next_run_at last_fired_at last_run ended_reason \
    suspension_reason derived_state session_request";

/// A routine as the service returned it.
#[derive(Clone, Debug)]
pub(crate) struct Trigger {
    pub(crate) id: TriggerId,
    pub(crate) settings: Settings,
    pub(crate) state: State,
}

/// What the service reports of a routine, and no call can set.
#[derive(Clone, Debug)]
pub(crate) struct State {
    /// Why the service turned it off, if it did.
    pub(crate) ended_reason: Option<String>,
    /// Why the service holds its runs back, though it may still be enabled.
    pub(crate) suspension_reason: Option<String>,
    /// The service fills this in even for a disabled routine.
    pub(crate) next_run: Option<Timestamp>,
    pub(crate) last_run: Option<LastRun>,
    /// The id of the account that made it.
    pub(crate) creator: Option<String>,
    pub(crate) created_at: Option<Timestamp>,
    pub(crate) updated_at: Option<Timestamp>,
}

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(crate) struct LastRun {
    pub(crate) status: RunStatus,
    pub(crate) fired_at: Option<Timestamp>,
    pub(crate) finished_at: Option<Timestamp>,
    pub(crate) failure_reason: Option<String>,
}

/// Success means that the session ended without an error, and not that its task was done.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, strum::Display, strum::EnumString)]
#[serde(rename_all = "snake_case")]
#[strum(serialize_all = "snake_case", ascii_case_insensitive)]
pub(crate) enum RunStatus {
    Pending,
    /// The run has stopped at a permission prompt, until someone answers.
    Waiting,
    Succeeded,
    Failed,
    #[strum(to_string = "cancelled", serialize = "canceled")]
    Cancelled,
    Unknown,
}

impl State {
    /// No plan depends on the state, so a change in its shape is no error.
    fn read(reply: &Value) -> Self {
        let run = &reply["last_run"];
        let last_run = optional_text(run, "status").map(|status| LastRun {
            status: (status.trim_start_matches("ROUTINE_RUN_STATUS_").parse())
                .unwrap_or(RunStatus::Unknown),
            fired_at: instant(run, "fired_at"),
            finished_at: instant(run, "finished_at"),
            failure_reason: optional_text(run, "failure_reason"),
        });
        Self {
            ended_reason: optional_text(reply, "ended_reason").filter(|_| reply["enabled"] != true),
            suspension_reason: optional_text(reply, "suspension_reason"),
            next_run: instant(reply, "next_run_at"),
            last_run,
            creator: optional_text(reply, "creator.account_uuid"),
            created_at: instant(reply, "created_at"),
            updated_at: instant(reply, "updated_at"),
        }
    }

    /// Whether it is a one-off that turned itself off. It may have been given a new date since.
    pub(crate) fn has_fired(&self) -> bool {
        self.ended_reason.as_deref() == Some("run_once_fired")
    }
}

impl Trigger {
    /// Takes a routine bare, or inside `{"trigger": …}`.
    pub(super) fn from_json(mut json: Value) -> Result<Self, Problem> {
        let raw = json.get_mut("trigger").map(Value::take).unwrap_or(json);
        let id = TriggerId::try_from(wire::text(&raw, "id").to_owned()).map_err(|_| {
            let message = "this is neither a list of routines nor a routine with an `id`";
            Problem::new(message, "give what the `RemoteTrigger` tool returned for `list` or `get`")
        })?;
        wire::require_shape(&raw, &body::SHAPE).map_err(|problem| problem.about(&id))?;
        Ok(Self { id, state: State::read(&raw), settings: Settings::read(raw) })
    }

    /// Returns the routine as an update with this body should leave it.
    pub(crate) fn updated_by(&self, body: &Value) -> Self {
        let mut raw = self.raw().clone();
        for (key, value) in body.as_object().into_iter().flatten() {
            raw[key] = value.clone();
        }
        if body[wire::CLEAR_CONNECTORS] == true {
            raw[wire::CONNECTORS] = json!([]);
        }
        Self { id: self.id.clone(), settings: Settings::read(raw), state: self.state.clone() }
    }

    pub(crate) fn raw(&self) -> &Value {
        &self.settings.reply
    }

    /// Returns the top-level keys that have a value, and that no call is known to set.
    pub(crate) fn unwritable_keys(&self) -> impl Iterator<Item = &str> {
        let is_known = |key: &str| KNOWN_KEYS.split(' ').chain(EXTRA_KEYS).any(|own| own == key);
        let keys = self.raw().as_object().into_iter().flatten().map(|(key, _)| key.as_str());
        keys.filter(move |key| !is_known(key) && !extra::is_blank(&self.raw()[key]))
    }

    pub(crate) fn name(&self) -> &str {
        &self.settings.name
    }

    /// The service fills in a next run even for a disabled routine, and that one will not come.
    pub(crate) fn next_run(&self) -> Option<Timestamp> {
        self.state.next_run.or(self.settings.schedule.instant()).filter(|_| self.settings.enabled)
    }

    /// Whether it is a one-off that has fired, and has no new date.
    pub(crate) fn is_finished(&self, now: Timestamp) -> bool {
        self.state.has_fired() && self.settings.schedule.has_passed(now)
    }

    /// Returns a field's value, in a form that changes only when someone changes the routine. To `extra`
    /// the service itself adds blank values anywhere, and keys of the job that are outside its session.
    pub(crate) fn value(&self, field: Field) -> Value {
        if field != Field::Extra {
            return self.settings.value(field);
        }
        let mut body = json!({});
        for path in EXTRA_KEYS.map(|key| if key == JOB { wire::SESSION } else { key }) {
            *wire::slot(&mut body, path) = extra::without_blanks(wire::at(self.raw(), path));
        }
        let mut chosen = json!(extra::beyond("", &body, &self.settings.body_to_recreate(None)));
        chosen.sort_all_objects();
        chosen
    }

    /// Whether the reply has `job_config`. A list may give only a summary, which is not safe to send back.
    pub(crate) fn has_job(&self) -> bool {
        self.raw()[JOB].is_object()
    }

    /// Whether someone has changed the routine between `self` and `newer`.
    pub(crate) fn is_outdated_by(&self, newer: &Self) -> bool {
        Field::VARIANTS.iter().any(|field| self.value(*field) != newer.value(*field))
            || EXTRA_KEYS.iter().any(|key| self.raw()[key] != newer.raw()[key])
    }
}

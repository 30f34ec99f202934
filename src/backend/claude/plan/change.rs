//! One routine's step in a plan.

use jiff::Timestamp;
use serde_json::{Value, json};

use super::Outcome;
use crate::backend::claude::api::{
    Call, Field, GithubTrigger, Settings, Trigger, TriggerId, WEB_PAGE, rules, stray_outcomes,
};
use crate::backend::claude::lower::overruled_extra;
use crate::backend::claude::{Reason, Routine};
use crate::context::Connector;
use crate::error::Problem;
use crate::routine::key;
use crate::schedule::Zone;
use crate::warning::{Code, Warning};
use crate::{digest, text};

#[derive(Default)]
pub(crate) struct Change<'a> {
    /// The routine's key in its folder. See [`key`].
    pub(crate) key: &'a str,
    /// What the file says, unless it was removed.
    pub(crate) routine: Option<&'a Routine>,
    /// The service's copy. A new routine has none, and nor does a plan against a commit.
    pub(crate) live: Option<&'a Trigger>,
    /// What the service holds before the call, or what the file said at the commit.
    pub(crate) old: Option<&'a Settings>,
    /// What the service should hold after the call.
    pub(crate) settings: Settings,
    /// The fields that the call sets. With none, only GitHub triggers are added.
    pub(crate) fields: Vec<Field>,
    /// Why it would be skipped without `--overwrite` or `--adopt`.
    pub(crate) overrides: Option<Reason>,
    /// Whether a second call enables the routine, once it has been read back and verified.
    pub(crate) then_enable: bool,
    /// The triggers to create before that, with one call each.
    pub(crate) github_triggers: Vec<GithubTrigger>,
    pub(crate) warnings: Vec<Warning>,
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Action {
    Create,
    Update,
    Disable,
}

impl<'a> Change<'a> {
    /// Returns the change from `old` to `settings`, which is a create if there is no old routine.
    pub(super) fn new(
        routine: &'a Routine,
        settings: Settings,
        old: Option<&'a Settings>,
        now: Timestamp,
    ) -> Self {
        let (key, fields) = (&routine.key, settings.differences(old, now));
        Self { key, routine: Some(routine), old, settings, fields, ..Self::default() }
    }

    pub(super) fn disable(key: &'a str, id: Option<&TriggerId>, old: &'a Settings) -> Self {
        let link = id.map_or(WEB_PAGE.to_owned(), TriggerId::link);
        let advice =
            format!("the folder no longer has it; to delete the routine too, go to {link}");
        let warnings = vec![Warning::new(Code::DeleteOnTheWeb, advice)];
        let settings = Settings { enabled: false, ..old.clone() };
        let (old, fields) = (Some(old), vec![Field::Enabled]);
        Self { key, old, settings, fields, warnings, ..Self::default() }
    }

    pub(crate) fn action(&self) -> Action {
        match (self.old, self.routine) {
            (None, _) => Action::Create,
            (_, None) => Action::Disable,
            _ => Action::Update,
        }
    }

    pub(super) fn has_calls(&self) -> bool {
        !self.fields.is_empty() || !self.github_triggers.is_empty()
    }

    /// Leaves the routine disabled until it has been read back, since the service drops or adds
    /// things without an error.
    pub(super) fn enable_last(&mut self) {
        self.then_enable = std::mem::take(&mut self.settings.enabled);
        self.fields.retain(|field| *field != Field::Enabled || self.old.is_none());
    }

    pub(crate) fn file(&self) -> &'a str {
        key::file_of(self.key)
    }

    pub(crate) fn web_edits(&self) -> &[Field] {
        self.overrides.as_ref().map_or(&[], Reason::edited_fields)
    }

    /// Returns the zone in which its times are shown.
    pub(super) fn zone(&self) -> Zone {
        self.routine.map_or_else(Zone::utc, |routine| routine.schedule.zone.clone())
    }

    /// Returns the create or update, if it has one.
    pub(crate) fn call(&self) -> Option<Call> {
        (!self.fields.is_empty()).then(|| match self.live {
            None => Call::Create { body: self.body() },
            Some(live) => Call::Update { trigger_id: live.id.clone(), body: self.body() },
        })
    }

    pub(crate) fn body(&self) -> Value {
        let event_id = digest::uuid(&format!("{}\n{}", self.key, self.settings.name));
        self.settings.body(&self.fields, self.live.map(|live| &live.settings), event_id)
    }

    pub(crate) fn attaches_connectors(&self) -> bool {
        self.settings.connectors.iter().any(|connection| !connection.is_attached())
    }

    /// Gives each newly attached connector its whole URL, which a plan never holds.
    pub(crate) fn restore_urls(&mut self, connectors: &[Connector]) -> Result<(), Problem> {
        let file = self.file();
        for new in self.settings.connectors.iter_mut().filter(|new| !new.is_attached()) {
            let mut same = connectors.iter().filter(|known| known.id.to_string() == new.id);
            if let Some(url) = same.find_map(|known| known.full_url.clone()) {
                new.url = url;
            } else if new.is_url_trimmed {
                let name = text::cited(&new.name);
                let message =
                    format!("the URL of the connector {name} has a query that could not be read");
                let hint = "check that `doctor --account claude` lists it, or give its whole URL in a `--context`";
                return Err(Problem::new(message, hint).in_file(file));
            }
        }
        Ok(())
    }

    /// Checks the service's copy after the call.
    pub(crate) fn verify(&self, saved: &Trigger, now: Timestamp) -> Result<(), Problem> {
        let mut wrong = self.settings.differences(Some(&saved.settings), now);
        let has_file = self.routine.is_some();
        wrong.retain(|field| self.fields.contains(field) || has_file && *field != Field::Enabled);
        if !wrong.is_empty() {
            let fields = text::listed(&wrong).replace("enabled", "state");
            return Err(Problem::new(
                format!("the service's copy differs from the plan in its {fields}"),
                format!("`routines plan` shows how, and so does {}", saved.id.link()),
            ));
        }
        if self.then_enable || self.fields.contains(&Field::Schedule) {
            saved.check_next_run(&self.zone())?;
        }
        Ok(())
    }

    pub(crate) fn moved_minute(&self, live: &Trigger) -> Option<Warning> {
        let minute = self.settings.schedule.minute_moved_in(&live.settings.schedule)?;
        let reason = "as it may move minute 0; any other minute is kept";
        let message = format!("the service runs it at :{minute:02}, {reason}");
        Some(Warning::new(Code::OnTheHour, message))
    }

    /// Fails if the call would send a value that does not work. The file's own errors come first,
    /// since they have lines, and those from the service's rules do not.
    pub(super) fn require_sendable(&self, routine: &Routine, now: Timestamp) -> Outcome {
        let mut errors = routine.errors_in_sending(|field| self.fields.contains(&field));
        if errors.is_empty() {
            // A placeholder that the live copy has already is let through, as no edit could fix it.
            let inherited = self.live.map(|live| rules::unfilled(live.raw())).unwrap_or_default();
            let mut all = rules::violations(&json!(self.call()), now);
            all.retain(|violation| !inherited.contains(violation));
            all.extend(self.settings.overruled_extra().iter().map(|path| overruled_extra(path)));
            all.extend(self.stray_outcome());
            errors.extend(all.into_iter().map(|error| error.at(routine.place.clone())));
        }
        if errors.is_empty() { Ok(()) } else { Err(errors) }
    }

    /// Returns an error if the routine could still push to a repository that this update takes away.
    fn stray_outcome(&self) -> Option<Problem> {
        self.live.filter(|_| self.fields.contains(&Field::Repositories))?;
        let url = stray_outcomes(&self.body(), &self.settings.repositories).pop()?;
        let hint = "set `branch` to replace them, or `branch: \"\"` to remove them";
        Some(Problem::new(format!("its `outcomes` would still name {url}"), hint))
    }
}

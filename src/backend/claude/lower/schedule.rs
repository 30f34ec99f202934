//! The part of a file's timetable that one of the service's routines runs on.

use std::sync::LazyLock;

use jiff::Timestamp;
use serde_json::json;

use crate::backend::claude::api::{Settings, StoredSchedule};
use crate::error::Problem;
use crate::routine::{Keyword, RoutineSpec, Timetable};
use crate::schedule::{Part, Zone};
use crate::template;
use crate::text;
use crate::warning::Warning;

#[derive(Clone, Debug)]
pub(crate) struct RoutineSchedule {
    /// The value of `schedule` as it is written.
    text: String,
    /// It is absent for [`Timetable::NO_SCHEDULE`], and for text that cannot be read.
    part: Option<Part>,
    pub(crate) zone: Zone,
    pub(crate) warnings: Vec<Warning>,
}

impl RoutineSchedule {
    /// Returns one for each part of the timetable, or just one if it has no parts.
    pub(super) fn all_of(timetable: &Timetable, now: Timestamp) -> Vec<Self> {
        let (Timetable { text, zone, .. }, parts) = (timetable, timetable.parts());
        // The warnings are about the whole schedule, so only its first part gets them.
        let mut warnings = timetable.readable().map(|schedule| schedule.warnings(now));
        let for_part = |index| {
            let (part, warnings) = (parts.get(index).cloned(), warnings.take().unwrap_or_default());
            Self { text: text.clone(), part, zone: zone.clone(), warnings }
        };
        (0..parts.len().max(1)).map(for_part).collect()
    }

    /// Returns why it may not be sent. That is no error while the service has it already.
    pub(super) fn unsendable(&self, spec: &RoutineSpec, now: Timestamp) -> Option<Problem> {
        let error = match &self.part {
            None => return spec.timetable.schedule.as_ref().err().cloned(),
            Some(part) if part.is_hourly_at_minute_zero() => Problem::new(
                "the service moves an hourly schedule at minute 0 to the minute when it is saved",
                "choose another minute, as in `every hour at :07` or `7 * * * *`",
            ),
            Some(part) => part.require_upcoming(now).err()?.into(),
        };
        Some(error.at(spec.place_of(Keyword::Schedule)))
    }

    /// The service has no date conditions, so a prompt starts by having the run check its `run_if`.
    pub(super) fn with_run_if(&self, task: String) -> String {
        match self.run_if() {
            Some(run_if) => format!("{}\n\n{task}", run_if_wording(&run_if)),
            None => task,
        }
    }

    /// Returns the form to send and compare. An import copies cron that we cannot read into the file,
    /// so text that equals the `live` expression is taken as it is.
    pub(crate) fn stored(&self, live: Option<&StoredSchedule>) -> StoredSchedule {
        let is_copied =
            live.is_some_and(|live| live.as_str() == self.text && live.cron().is_none());
        let is_none = self.text.eq_ignore_ascii_case(Timetable::NO_SCHEDULE);
        match &self.part {
            Some(part) if !is_copied => {
                StoredSchedule::new(&part.cron_expression().unwrap_or_default(), part.run_once_at())
            }
            _ if is_none => StoredSchedule::default(),
            _ => StoredSchedule::new(&self.text, None),
        }
    }

    /// Returns the shell line that stops the runs which cron cannot leave out.
    pub(crate) fn run_if(&self) -> Option<String> {
        self.part.as_ref()?.run_if()
    }

    /// Returns the next three wanted runs.
    pub(crate) fn next_runs(&self, now: Timestamp) -> Vec<Timestamp> {
        self.part.iter().flat_map(|part| part.next_runs(now, 3)).collect()
    }

    /// Returns in words when a routine with these settings does its task.
    pub(crate) fn describe(&self, settings: &Settings) -> String {
        let with_run_if = |part: &Part| format!("{} ({})", part.description(), self.zone);
        (self.part_with_run_if(settings).map(with_run_if))
            .unwrap_or_else(|| settings.schedule.describe(&self.zone))
    }

    /// Returns on one line the next three times when a routine with these settings does its task.
    pub(crate) fn describe_next_runs(&self, settings: &Settings, now: Timestamp) -> String {
        let stored = settings.schedule.parse(&self.zone);
        let part = self.part_with_run_if(settings).or(stored.as_ref());
        let runs = part.iter().flat_map(|part| part.next_runs(now, 3));
        match text::listed(runs.map(|run| self.zone.show(run))) {
            runs if runs.is_empty() => "none".to_owned(),
            runs if self.has_other_run_if(settings) => {
                format!("those that pass its test, of {runs}")
            }
            runs => runs,
        }
    }

    /// Whether these settings start with a `run_if` that this schedule does not give. Live routines
    /// keep the wording that they were saved with, so its first line must never change.
    pub(crate) fn has_other_run_if(&self, settings: &Settings) -> bool {
        static WORDING: LazyLock<String> = LazyLock::new(|| run_if_wording(""));
        self.part_with_run_if(settings).is_none()
            && settings.prompt.lines().next() == WORDING.lines().next()
    }

    /// Returns the part if it has a `run_if`, and `settings` hold both that and its cron. The runs
    /// are then described from the part, since the cron alone also counts those that `run_if` stops.
    fn part_with_run_if(&self, settings: &Settings) -> Option<&Part> {
        let has_run_if = settings.prompt.contains(&self.run_if()?);
        self.part.as_ref().filter(|_| has_run_if && settings.schedule == self.stored(None))
    }
}

/// Returns the words that have a run stop at this shell line unless it is wanted.
fn run_if_wording(run_if: &str) -> String {
    template::wording("run-if", json!({"run_if": run_if})).trim().to_owned()
}

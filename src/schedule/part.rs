//! One cron line or single run of a schedule, in its time zone.

use jiff::Timestamp;

use super::description::{clock_time, date_and_time};
use super::{Cron, DateRule, Refusal, Result, Zone, run_if};

#[derive(Clone, Debug)]
pub(crate) struct Part {
    pub(super) timing: Timing,
    pub(super) zone: Zone,
}

#[derive(Clone, Debug)]
pub(super) enum Timing {
    /// When the runner starts a run, and the dates that are wanted. If those have conditions, a run
    /// that starts on any other date is idle: its `run_if` check stops it.
    Repeating(Cron, DateRule),
    Once {
        at: Timestamp,
        is_relative: bool,
    },
}

impl Part {
    /// A `run_once_at` as the service stores it, to be described on the clock of `zone`.
    pub(crate) fn once(at: Timestamp, zone: &Zone) -> Self {
        Self { timing: Timing::Once { at, is_relative: false }, zone: zone.clone() }
    }

    pub(crate) fn zone(&self) -> &Zone {
        &self.zone
    }

    /// Whether the meaning depends on when it was read: "tomorrow", "in 2 hours", "March 5".
    pub(crate) fn is_relative(&self) -> bool {
        matches!(self.timing, Timing::Once { is_relative: true, .. })
    }

    pub(super) fn cron(&self) -> Option<Cron> {
        if let Timing::Repeating(cron, _) = self.timing { Some(cron) } else { None }
    }

    /// The cron line and the wanted dates, if they differ.
    pub(super) fn conditional(&self) -> Option<(Cron, &DateRule)> {
        let Timing::Repeating(cron, wanted) = &self.timing else { return None };
        (!wanted.conditions.is_empty()).then_some((*cron, wanted))
    }

    /// The five fields alone, on the clock of [`Self::zone`].
    pub(crate) fn cron_fields(&self) -> Option<String> {
        self.cron().map(|cron| cron.to_string())
    }

    /// What to send for a repeating schedule: `CRON_TZ=Europe/Berlin 0 9 * * 1-5`.
    pub(crate) fn cron_expression(&self) -> Option<String> {
        self.cron().map(|cron| format!("CRON_TZ={} {cron}", self.zone))
    }

    /// What to send for a one-off.
    pub(crate) fn run_once_at(&self) -> Option<Timestamp> {
        if let Timing::Once { at, .. } = self.timing { Some(at) } else { None }
    }

    /// One line for `sh` that exits 0 only on the wanted runs, if some runs are not wanted.
    pub(crate) fn run_if(&self) -> Option<String> {
        self.conditional().map(|(cron, wanted)| run_if::line(wanted, cron, &self.zone))
    }

    /// The wanted runs in words, on its own clock: "At 09:00, on the first Monday of the month".
    pub(crate) fn description(&self) -> String {
        match self.timing {
            Timing::Repeating(cron, ref wanted) => cron.description(wanted),
            Timing::Once { at, .. } => format!("Once, on {}", date_and_time(&self.zone.local(at))),
        }
    }

    /// Candidate labels for this part, from the shortest to the most exact.
    pub(super) fn labels(&self) -> [String; 3] {
        let (time, days) = match self.timing {
            Timing::Repeating(cron, ref wanted) => {
                (clock_time(cron.first_time()), wanted.description())
            }
            Timing::Once { at, .. } => {
                let local = self.zone.local(at);
                (local.strftime("%R").to_string(), local.date().to_string())
            }
        };
        [time.clone(), format!("{time} {days}"), self.description()]
    }

    /// At most `count` wanted runs, strictly after `now`.
    pub(crate) fn next_runs(&self, now: Timestamp, count: usize) -> Vec<Timestamp> {
        match self.timing {
            Timing::Repeating(cron, ref wanted) => {
                cron.runs_among(wanted.clone(), &self.zone, now).take(count).collect()
            }
            Timing::Once { at, .. } => Vec::from_iter((at > now && count > 0).then_some(at)),
        }
    }

    /// Refuses the part if it has no wanted run left.
    pub(crate) fn require_upcoming(&self, now: Timestamp) -> Result<()> {
        let local = |at| date_and_time(&self.zone.local(at));
        if let Some(at) = self.run_once_at().filter(|at| *at <= now) {
            let hint = format!("choose a later time; in {} it is now {}", self.zone, local(now));
            return Err(Refusal::never_fires(format!("{} has passed", local(at)), hint));
        } else if self.conditional().is_some() && self.next_runs(now, 1).is_empty() {
            let message = format!("no run is left: {}", self.description());
            return Err(Refusal::never_fires(message, "check its days, its start and its end"));
        }
        Ok(())
    }

    /// Whether both run at the same instants from `now` on, however they are spelled.
    pub(crate) fn means_the_same(&self, other: &Self, now: Timestamp) -> bool {
        let (Some(ours), Some(theirs)) = (self.cron(), other.cron()) else {
            return self.run_once_at() == other.run_once_at();
        };
        let mut offsets = other.zone.offsets_from(&self.zone, now).into_iter();
        offsets.all(|seconds| ours.shifted(seconds) == Ok(theirs))
    }

    /// Whether this runs hourly at minute 0, which Claude's service moves to the minute of saving.
    pub(crate) fn is_hourly_at_minute_zero(&self) -> bool {
        self.cron().is_some_and(|cron| cron.is_hourly() && cron.minute == 0)
    }

    /// The service has been seen to move `0 */N` to the minute of saving. If that would turn this
    /// schedule into `saved`, gives the new minute.
    pub(crate) fn minute_moved_in(&self, saved: &Self) -> Option<i8> {
        let (ours, theirs) = (self.cron()?, saved.cron()?);
        let is_moved = theirs.minute != 0 && Cron { minute: 0, ..theirs } == ours;
        (is_moved && ours.even_step().is_some() && self.zone == saved.zone).then_some(theirs.minute)
    }
}

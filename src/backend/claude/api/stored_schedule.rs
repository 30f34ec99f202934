//! A schedule as the service stores it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::schedule::{Part, Zone};

/// A `cron_expression`, a `run_once_at` or nothing. It may be cron that we cannot read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredSchedule(String);

impl StoredSchedule {
    pub(crate) fn new(cron_expression: &str, run_once_at: Option<Timestamp>) -> Self {
        Self(match run_once_at {
            Some(at) if cron_expression.is_empty() => at.to_string(),
            _ => cron_expression.to_owned(),
        })
    }

    pub(crate) fn as_str(&self) -> &str {
        &self.0
    }

    /// The key that holds it in a body.
    pub(crate) fn key(&self) -> Option<&'static str> {
        match self.instant() {
            Some(_) => Some("run_once_at"),
            None => (!self.0.is_empty()).then_some("cron_expression"),
        }
    }

    pub(crate) fn has_passed(&self, now: Timestamp) -> bool {
        self.instant().is_some_and(|at| at <= now)
    }

    /// A one-off has no zone of its own, so it is shown in `zone`.
    pub(crate) fn parse(&self, zone: &Zone) -> Option<Part> {
        self.instant().map(|at| Part::once(at, zone)).or_else(|| self.cron())
    }

    pub(crate) fn cron(&self) -> Option<Part> {
        Part::from_service(&self.0).ok()
    }

    /// Whether `live` runs at the same times, however it is spelled, or at a minute that the
    /// service moved it to.
    pub(crate) fn is_equivalent_to(&self, live: &Self, now: Timestamp) -> bool {
        let both = || self.cron().zip(live.cron());
        self == live
            || both().is_some_and(|(ours, theirs)| ours.means_the_same(&theirs, now))
            || self.minute_moved_in(live).is_some()
    }

    /// The minute at which `live` runs, if the service moved it there from minute 0.
    pub(crate) fn minute_moved_in(&self, live: &Self) -> Option<i8> {
        self.cron()?.minute_moved_in(&live.cron()?)
    }

    pub(crate) fn describe(&self, zone: &Zone) -> String {
        match self.parse(zone) {
            Some(schedule) => format!("{} ({})", schedule.description(), schedule.zone()),
            None if self.0.is_empty() => "No schedule".to_owned(),
            None => self.0.clone(),
        }
    }

    pub(super) fn instant(&self) -> Option<Timestamp> {
        self.0.parse().ok()
    }
}

//! A schedule as the service stores it.

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use crate::schedule::{Schedule, Zone};

/// A `cron_expression`, a `run_once_at` or nothing. It may be cron that we cannot read.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(super) struct StoredSchedule(String);

impl StoredSchedule {
    pub(super) fn new(cron_expression: &str, run_once_at: Option<Timestamp>) -> Self {
        Self(match run_once_at {
            Some(at) if cron_expression.is_empty() => at.to_string(),
            _ => cron_expression.to_owned(),
        })
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    pub(super) fn has_passed(&self, now: Timestamp) -> bool {
        self.instant().is_some_and(|at| at <= now)
    }

    /// The key that holds it.
    pub(super) fn key(&self) -> Option<&'static str> {
        match self.instant() {
            Some(_) => Some("run_once_at"),
            None => (!self.0.is_empty()).then_some("cron_expression"),
        }
    }

    /// A one-off has no zone of its own, and is told on the clock of `zone`.
    pub(super) fn schedule(&self, zone: &Zone) -> Option<Schedule> {
        self.instant().map(|at| Schedule::once(at, zone)).or_else(|| self.cron())
    }

    pub(super) fn describe(&self, zone: &Zone) -> String {
        match self.schedule(zone) {
            Some(schedule) => format!("{} ({})", schedule.description(), schedule.zone()),
            None if self.0.is_empty() => "No schedule".to_owned(),
            None => self.0.clone(),
        }
    }

    fn instant(&self) -> Option<Timestamp> {
        self.0.parse().ok()
    }

    pub(super) fn cron(&self) -> Option<Schedule> {
        Schedule::from_service(&self.0).ok()
    }
}

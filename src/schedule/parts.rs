//! A schedule, which may need several routines, or a `run_if` check at the start of each run.

use jiff::Timestamp;

use super::description::join_with_and;
use super::{Part, Refusal, Result, Timing, Zone};
use crate::warning::Warning;

#[derive(Clone, Debug)]
pub(crate) struct Schedule {
    /// Each becomes one routine, and there is at least one. All have the same zone, and their order
    /// does not depend on the wording.
    pub(crate) parts: Vec<Part>,
    /// Whether the text gave the zone, so that it means the same for every reader.
    pub(crate) names_its_zone: bool,
    /// The warnings that come from how it was written.
    pub(super) warnings: Vec<Warning>,
}

impl Schedule {
    /// For each part, a short name that tells it from the others: "09:00", "09:00 every Friday".
    pub(crate) fn labels(&self) -> Vec<String> {
        let all: Vec<_> = self.parts.iter().map(Part::labels).collect();
        let is_unique = |length: usize, own: &[String; 3]| {
            all.iter().filter(|other| other[length] == own[length]).count() == 1
        };
        let shortest = |own| (0..2).find(|length| is_unique(*length, own)).unwrap_or(2);
        all.iter().map(|own| own[shortest(own)].clone()).collect()
    }

    pub(crate) fn zone(&self) -> &Zone {
        &self.parts[0].zone
    }

    pub(crate) fn description(&self) -> String {
        Vec::from_iter(self.parts.iter().map(Part::description)).join("; ")
    }

    /// At most `count` wanted runs of all parts, strictly after `now`.
    pub(crate) fn next_runs(&self, now: Timestamp, count: usize) -> Vec<Timestamp> {
        let mut runs =
            Vec::from_iter(self.parts.iter().flat_map(|part| part.next_runs(now, count)));
        runs.sort_unstable();
        runs.truncate(count);
        runs
    }

    /// Refuses the schedule if a part has no wanted run left.
    pub(crate) fn upcoming(self, now: Timestamp) -> Result<Self> {
        self.parts.iter().try_for_each(|part| part.require_upcoming(now)).map(|()| self)
    }

    /// The only part, if it needs no `run_if`. Otherwise the refusal offers what cron can do.
    pub(crate) fn single(&self) -> Result<&Part> {
        let needs_test = self.parts.iter().any(|part| part.conditional().is_some());
        let any = "`cron --any` adds a test that stops the extra runs";
        let hint = match &*self.parts {
            _ if needs_test => format!("the nearest is {}; {any}", self.quoted()),
            [only] => return Ok(only),
            _ => format!("make a routine for each of {}, as `cron --any` does", self.quoted()),
        };
        let message = format!("one cron expression cannot say \"{}\"", self.description());
        Err(Refusal::invalid(message, hint))
    }

    /// Its parts as a user would type them, for a hint.
    pub(super) fn quoted(&self) -> String {
        join_with_and(self.parts.iter().map(|part| match part.timing {
            Timing::Repeating(cron, _) => cron.quoted(self.names_its_zone.then_some(&part.zone)),
            Timing::Once { at, .. } => format!("`{at}`"),
        }))
    }
}

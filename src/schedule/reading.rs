//! What a text is read for and against, and the warnings that are collected on the way.

use jiff::Timestamp;
use jiff::civil::DateTime;

use super::{Minutes, Part, Refusal, RefusalKind, Result, Schedule, Timing, Zone};
use crate::text::counted;
use crate::warning::{Code, Warning};

pub(super) struct Reading<'a> {
    /// The user's zone, which applies if the text names none.
    pub(super) home: &'a Zone,
    pub(super) named: Option<Zone>,
    pub(super) now: Timestamp,
    pub(super) purpose: Purpose<'a>,
    pub(super) limits: Limits,
    pub(super) warnings: Vec<Warning>,
}

/// What a text is read for, which decides what it may leave open.
#[derive(Clone, Copy)]
pub(crate) enum Purpose<'a> {
    /// A `cron_expression` that the service holds or gets, which is never English.
    Service,
    /// One expression that a script sends as it is, so nothing is chosen.
    Expression,
    /// One expression for a template's filter. What an existing template says must keep rendering.
    Filter,
    /// A request that is acted on now. The same seed gives the same choices. Where the text may
    /// well be something else, nobody reads the hint, which is slow to work out.
    Request { seed: &'a str, wants_hint: bool },
    /// A routine file, which must mean the same on every day.
    File { seed: &'a str },
}

/// The limits that a runner, the service that starts the runs, puts on a schedule.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Limits {
    /// The least time between two runs, which is at most an hour.
    pub(super) min_gap: Minutes,
    max_parts: usize,
}

impl Reading<'_> {
    pub(super) fn zone(&self) -> &Zone {
        self.named.as_ref().unwrap_or(self.home)
    }

    pub(super) fn clock(&self) -> DateTime {
        self.zone().local(self.now).datetime()
    }

    pub(super) fn warn(&mut self, code: Code, message: impl Into<String>) {
        self.warnings.push(Warning::new(code, message.into()));
    }

    pub(super) fn into_schedule(self, timings: Vec<Timing>) -> Schedule {
        let part = |timing| Part { timing, zone: self.zone().clone() };
        let mut parts = Vec::from_iter(timings.into_iter().map(part));
        parts.sort_by_cached_key(|part| (part.run_once_at(), part.labels()));
        Schedule { parts, names_its_zone: self.named.is_some(), warnings: self.warnings }
    }
}

impl Limits {
    /// Claude's service wants an hour between runs. More than six routines are surely a mistake.
    pub(crate) const CLAUDE: Self = Self { min_gap: 60, max_parts: 6 };
    /// Each minute of the hour may be a part, since parts share a workflow's entries.
    pub(crate) const ACTIONS: Self = Self { min_gap: 5, max_parts: 60 };

    pub(super) fn check_parts(self, count: usize) -> Result<()> {
        let message = format!("the schedule would take {count} routines");
        let hint = "use the same minute for all times, so that one routine holds them";
        if count <= self.max_parts { Ok(()) } else { Err(Refusal::invalid(message, hint)) }
    }

    /// Refuses runs that are too close. `nearest` gives the closest schedule that is allowed.
    pub(super) fn check_gap(
        self,
        seconds: i64,
        nearest: impl Fn() -> Option<String>,
    ) -> Result<()> {
        let gap = match seconds {
            _ if seconds >= self.min_gap * 60 => return Ok(()),
            _ if seconds % 60 == 0 => counted(seconds as usize / 60, "minute"),
            _ => counted(seconds as usize, "second"),
        };
        let is_hour = self.min_gap == 60;
        let least = if is_hour { "an hour" } else { &format!("{} minutes", self.min_gap) };
        // Under an hour, the nearest schedule has a line for each minute, which helps nobody.
        let nearest = nearest().filter(|_| is_hour).map(|near| format!("the nearest is {near}"));
        let hint = nearest.unwrap_or(format!("leave at least {least} between any two runs"));
        let message = format!("runs would be {gap} apart, and the service needs {least}");
        Err(Refusal { kind: RefusalKind::TooFrequent, message, hint })
    }
}

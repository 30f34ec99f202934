//! The syntax tree that the grammar produces.

use jiff::{SignedDuration, Span};

use super::time_of_day::{DayPart, TimeOfDay};
use crate::schedule::{Condition, Nth, Period, Set, Zone};

pub(super) const ONE_SCHEDULE: &str =
    "give each part its own days and then its times, as in `Mondays at 9am and Fridays at 5pm`";

/// One schedule. "Mondays at 9am and Fridays at 5pm" is two phrases.
#[derive(Clone, Default)]
pub(super) struct Phrase {
    pub(super) interval: Interval,
    pub(super) days: Days,
    pub(super) times: Times,
    pub(super) bounds: Bounds,
}

/// How often it runs. Several may hold together, as in "every 2 hours, every other week".
#[derive(Clone, Default)]
pub(super) struct Interval {
    /// The time between the runs of one day.
    pub(super) step: Option<SignedDuration>,
    pub(super) daily: bool,
    pub(super) weekly: bool,
    /// A number of months that divides the year.
    pub(super) months: Option<i8>,
    pub(super) yearly: bool,
    /// The "2" of "every 2 weeks", which cron cannot count.
    pub(super) cycle: Option<(i16, Period)>,
    /// "twice a day"
    pub(super) counts: Vec<(u32, Unit)>,
    pub(super) once: bool,
    /// Whether an interval, an exception or a word such as "Mondays" says that it repeats.
    pub(super) repeats: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Unit {
    Second,
    Minute,
    Hour,
    Day,
    Week,
    Month,
    Quarter,
    Year,
}

#[derive(Clone, Default)]
pub(super) struct Days {
    pub(super) weekdays: Option<Set>,
    pub(super) of_month: Option<Set>,
    /// "the first and third Monday"
    pub(super) places: Option<Vec<Nth>>,
    pub(super) months: Option<Set>,
    pub(super) year: Option<i16>,
    pub(super) relative: Option<Relative>,
    pub(super) exceptions: Vec<Exception>,
    /// "including weekends"
    pub(super) included: Set,
    /// "Every March 5" comes back each year, and "March 5" does not.
    pub(super) each_year: bool,
    /// "On Friday" is one day, where "Friday" may be each.
    pub(super) follow_on: bool,
    /// The "9-17" of "9-17 in June" has no "th" or "the" that makes it days.
    pub(super) could_be_hours: bool,
}

pub(super) const LAST_DAY: Nth = Nth { place: -1, among: Set::WEEK };

/// A day or a period that is counted from now.
#[derive(Clone, Copy)]
pub(super) enum Relative {
    /// "in 2 hours"
    After(Span),
    /// "today", "tomorrow"
    DaysAhead(i8),
    /// The "this" of "this Friday".
    This,
    /// The "next" of "next Friday".
    Next,
    /// "this month", "next week"
    PeriodsAhead(i8, Unit),
}

#[derive(Clone)]
pub(super) enum Exception {
    Weekdays(Set),
    Days(Set, Spelling),
    Months(Set),
    /// "except December 25", "except the last Friday"
    Dates(Condition),
}

/// How a day of the month is written: "the first day", "the 1st" or "the first".
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Spelling {
    WithDay,
    Digits,
    Words,
}

/// When in the day it runs.
#[derive(Clone, Default)]
pub(super) struct Times {
    /// "at 9am and 5pm"
    pub(super) at: Option<Vec<TimeOfDay>>,
    /// "from 9am to 5pm"
    pub(super) windows: Vec<(TimeOfDay, TimeOfDay)>,
    /// "Between 9 and 5" may ask for one run in the window, and "from 9 to 5" does not.
    pub(super) between: bool,
    /// "starting at 1am"
    pub(super) start: Option<TimeOfDay>,
    /// "at quarter past"
    pub(super) minutes: Option<Set>,
    pub(super) working_hours: bool,
    pub(super) parts: Vec<DayPart>,
    /// "Mornings" come each day, and "morning" does not.
    pub(super) each_day: bool,
}

#[derive(Clone, Default)]
pub(super) struct Bounds {
    pub(super) first: Option<Days>,
    pub(super) last: Option<Days>,
    /// "for 2 weeks"
    pub(super) lasting: Option<Span>,
}

pub(super) enum ZoneName {
    /// The text says how an abbreviation or a city was read.
    Known(Zone, Option<String>),
    /// "IST", which is refused unless one of these zones is named too.
    Ambiguous(String, &'static [&'static str]),
}

impl Phrase {
    pub(super) fn repeats(&self) -> bool {
        let Days { weekdays, of_month, months, ref places, .. } = self.days;
        self.interval.repeats
            || [weekdays, of_month, months].iter().flatten().any(|set| set.len() > 1)
            || places.as_ref().is_some_and(|places| places.len() > 1)
    }

    pub(super) fn is_one_off(&self) -> bool {
        let Days { of_month, months, year, relative, .. } = self.days;
        let has_date = of_month.is_some() && months.is_some() && !self.repeats();
        has_date || self.interval.once || year.is_some() || relative.is_some()
    }
}

impl Interval {
    /// The 2 of "twice a day".
    pub(super) fn count_per(&self, unit: Unit) -> u32 {
        self.counts.iter().find(|(_, per)| *per == unit).map_or(1, |(count, _)| *count)
    }

    pub(super) fn has_count_above_one(&self) -> bool {
        self.counts.iter().any(|(count, _)| *count > 1)
    }
}

impl Days {
    /// Whether it names days of the week or of the month.
    pub(super) fn are_named(&self) -> bool {
        self.weekdays.is_some() || self.of_month.is_some() || self.places.is_some()
    }
}

impl Times {
    /// Whether these times have something that only an interval of hours can use.
    pub(super) fn need_an_interval(&self) -> bool {
        let Self { windows, start, minutes, working_hours, .. } = self;
        !windows.is_empty() || start.is_some() || minutes.is_some() || *working_hours
    }
}

impl Bounds {
    pub(super) fn are_given(&self) -> bool {
        self.first.is_some() || self.last.is_some() || self.lasting.is_some()
    }
}

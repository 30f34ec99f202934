//! The dates on which runs are wanted, and the cron fields that come closest to them.

use jiff::ToSpan as _;
use jiff::civil::{Date, date};

use super::calendar::weekday;
use super::{Calendar, Refusal, Result, Set};

/// In this many years, every date falls on every weekday.
const CALENDAR_CYCLE_YEARS: i16 = 28;
const SOME_NEW_YEAR: Date = date(2001, 1, 1);
/// Ends the search for a date that never comes. It is enough for a thousand monthly runs.
const MAX_DATES_TRIED: usize = 31_000;

/// The dates of the calendar that meet every condition.
#[derive(Clone, Debug, PartialEq)]
pub(super) struct DateRule {
    pub(super) calendar: Calendar,
    pub(super) conditions: Vec<Condition>,
}

/// What cron's fields cannot express.
#[derive(Clone, Debug, PartialEq)]
pub(super) enum Condition {
    /// Days of the month, where the weekday must match too: Friday the 13th.
    Days(Set),
    /// The date must be one of these days of the month.
    Nth(Vec<Nth>),
    NotNth(Vec<Nth>),
    NotOn {
        days: Set,
        months: Set,
    },
    /// One period in every `length`, counted from the one that starts on `first`.
    Cycle {
        length: i16,
        period: Period,
        first: Date,
    },
    From(Date),
    /// The last date, inclusive.
    Until(Date),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Period {
    Day,
    Week,
    Month,
}

/// One date of each month, such as its second Tuesday or its last business day.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Nth {
    /// 1 is the first, and -1 is the last.
    pub(super) place: i8,
    /// The weekdays that are counted.
    pub(super) among: Set,
}

impl DateRule {
    pub(super) fn includes(&self, date: Date) -> bool {
        self.calendar.includes(date) && self.conditions.iter().all(|test| test.holds_on(date))
    }

    pub(super) fn dates_from(&self, first: Date) -> impl Iterator<Item = Date> + use<> {
        self.dates_between(first, Date::MAX)
    }

    fn dates_between(&self, first: Date, last: Date) -> impl Iterator<Item = Date> + use<> {
        let first = self.start().map_or(first, |start| start.max(first));
        let last = self.end().map_or(last, |end| end.min(last));
        let tried = self.calendar.dates_from(first).take_while(move |date| *date <= last);
        // A plain calendar always has a next date.
        let limit = if self.conditions.is_empty() { usize::MAX } else { MAX_DATES_TRIED };
        let conditions = self.conditions.clone();
        tried.take(limit).filter(move |date| conditions.iter().all(|test| test.holds_on(*date)))
    }

    /// A few years of this rule's dates, independent of today, for comparing it with `other`.
    pub(super) fn sample(&self, other: &Self) -> impl Iterator<Item = Date> {
        let first = self.start().max(other.start()).unwrap_or(SOME_NEW_YEAR);
        self.dates_between(first, first.saturating_add(4.years()))
    }

    fn start(&self) -> Option<Date> {
        let first = |test: &_| if let Condition::From(date) = *test { Some(date) } else { None };
        self.conditions.iter().find_map(first)
    }

    pub(super) fn end(&self) -> Option<Date> {
        let last = |test: &_| if let Condition::Until(date) = *test { Some(date) } else { None };
        self.conditions.iter().find_map(last)
    }

    /// The calendar with the fewest dates that has all of these, from `today` on if it is given.
    pub(super) fn narrowest_calendar(&self, today: Option<Date>) -> Result<Calendar> {
        use Condition::{Cycle, From, Until};
        // The other conditions pick the same dates in any two years that have the same calendar.
        let mut yearly = self.clone();
        yearly.conditions.retain(|test| !matches!(test, Cycle { .. } | From(_) | Until(_)));
        let horizon = |first: Date| first.saturating_add(CALENDAR_CYCLE_YEARS.years());
        let dates = Vec::from_iter(match self.start().or(today).zip(self.end()) {
            Some((first, last)) if last < horizon(first) => self.dates_between(first, last),
            _ if yearly.conditions.is_empty() => return Ok(self.calendar),
            _ => yearly.dates_between(SOME_NEW_YEAR, horizon(SOME_NEW_YEAR)),
        });
        if dates.is_empty() {
            let message = format!("no date is left for {}", self.description());
            return Err(Refusal::never_fires(message, "check its days, its start and its end"));
        }
        let all = |field: fn(Date) -> i8| dates.iter().copied().map(field).collect();
        // Cron would run on either of the two day fields, so only one can be used.
        let by_day =
            Calendar { days: all(Date::day), months: all(Date::month), weekdays: Set::WEEK };
        let by_weekday = Calendar { days: Set::DAYS, weekdays: all(weekday), ..by_day };
        let is_in_year = |date: &Date| date.year() == SOME_NEW_YEAR.year();
        let size =
            |calendar: Calendar| calendar.dates_from(SOME_NEW_YEAR).take_while(is_in_year).count();
        // Weekdays are the easier to read, so a list of dates has to save more than a run or two.
        Ok(if size(by_day) + 2 < size(by_weekday) { by_day } else { by_weekday })
    }
}

impl From<Calendar> for DateRule {
    fn from(calendar: Calendar) -> Self {
        Self { calendar, conditions: Vec::new() }
    }
}

impl Condition {
    fn holds_on(&self, date: Date) -> bool {
        match *self {
            Self::Days(days) => days.contains(date.day()),
            Self::Nth(ref places) => places.iter().any(|nth| nth.is(date)),
            Self::NotNth(ref places) => !places.iter().any(|nth| nth.is(date)),
            Self::NotOn { days, months } => {
                !days.contains(date.day()) || !months.contains(date.month())
            }
            Self::Cycle { length, period, first } => {
                let elapsed = period.number(date) - period.number(first);
                (if period == Period::Week { elapsed / 7 } else { elapsed }) % i64::from(length)
                    == 0
            }
            Self::From(first) => date >= first,
            Self::Until(last) => date <= last,
        }
    }
}

impl Period {
    /// Months since the start of the year 0, or else days since the start of 1970.
    pub(super) fn number(self, date: Date) -> i64 {
        match self {
            Self::Month => i64::from(date.year()) * 12 + i64::from(date.month()),
            _ => date.duration_since(Date::constant(1970, 1, 1)).as_hours() / 24,
        }
    }
}

impl Nth {
    fn is(self, date: Date) -> bool {
        let from_end = date.days_in_month() - date.day() + 1;
        self.falls_on(weekday(date), if self.place > 0 { date.day() } else { from_end })
    }

    /// For a negative place, `day` counts from the end of the month: the last day is 1.
    pub(super) fn falls_on(self, weekday: i8, day: i8) -> bool {
        let is_counted =
            |away: &i8| self.among.contains((weekday - self.place.signum() * away).rem_euclid(7));
        let count =
            || (day / 7) as usize * self.among.len() + (0..day % 7).filter(is_counted).count();
        self.among.contains(weekday) && count() == usize::from(self.place.unsigned_abs())
    }
}

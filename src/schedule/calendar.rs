//! The dates on which a schedule runs: cron's last three fields.

use jiff::civil::Date;

use super::{Refusal, Result, Set};

const COMMON_YEAR: i16 = 2001;
const LEAP_YEAR: i16 = 2004;
/// Later dates could overflow when a zone's offset is applied.
const LAST_YEAR: i16 = 9998;

/// As in cron, when both `days` and `weekdays` are restricted, a date needs to match only one of
/// them.
#[derive(Clone, Copy, Debug)]
pub(super) struct Calendar {
    pub(super) days: Set,
    pub(super) months: Set,
    pub(super) weekdays: Set,
}

impl Calendar {
    pub(super) const DAILY: Self =
        Self { days: Set::DAYS, months: Set::MONTHS, weekdays: Set::WEEK };

    /// Refuses a calendar that has no date in any year, such as February 30.
    pub(super) fn require_a_date(self) -> Result<()> {
        if self.year_table(LEAP_YEAR).any(|weekdays| !weekdays.is_empty()) {
            return Ok(());
        }
        let hint = "choose a day that the month has; every month has the 1st to the 28th";
        let message = format!("there is no such date as {}", self.dates_of_month());
        Err(Refusal::never_fires(message, hint))
    }

    pub(super) fn is_day_or_weekday(self) -> bool {
        self.days != Set::DAYS && self.weekdays != Set::WEEK
    }

    pub(super) fn is_union_of(self, a: Self, b: Self) -> bool {
        let both = a.year_table(LEAP_YEAR).zip(b.year_table(LEAP_YEAR));
        self.year_table(LEAP_YEAR).eq(both.map(|(a, b)| a.union(b)))
    }

    pub(super) fn includes(self, date: Date) -> bool {
        self.weekdays_on(date.month(), date.day()).contains(weekday(date))
    }

    pub(super) fn dates_from(self, first: Date) -> impl Iterator<Item = Date> {
        let days = if self.is_day_or_weekday() { Set::DAYS } else { self.days };
        let in_month =
            move |year, month| days.iter().flat_map(move |day| Date::new(year, month, day));
        let in_year = move |year| self.months.iter().flat_map(move |month| in_month(year, month));
        let dates = (first.year()..=LAST_YEAR).flat_map(in_year);
        dates.filter(move |date| *date >= first && self.includes(*date))
    }

    /// The same dates moved `days` later, if cron can express them.
    pub(super) fn shifted(self, days: i8) -> Option<Self> {
        if days == 0 {
            return Some(self);
        }
        let wanted = |year| {
            let later = |set: Set| Set::WEEK.filter(|day| set.contains((day - days).rem_euclid(7)));
            let mut table: Vec<Set> = self.year_table(year).map(later).collect();
            let places = isize::from(days).rem_euclid(table.len() as isize);
            table.rotate_right(places as usize);
            table
        };
        let (leap, common) = (wanted(LEAP_YEAR), wanted(COMMON_YEAR));
        let candidate = Self::from_table(&leap);
        let is_exact = candidate.year_table(LEAP_YEAR).eq(leap)
            && candidate.year_table(COMMON_YEAR).eq(common);
        is_exact.then_some(candidate)
    }

    /// The inverse of [`Self::year_table`] for a leap year. The caller must check the result, since
    /// not every table comes from a calendar.
    fn from_table(table: &[Set]) -> Self {
        let entries = || month_days(LEAP_YEAR).zip(table.iter().copied());
        let months: Set =
            entries().filter(|(_, set)| !set.is_empty()).map(|((month, _), _)| month).collect();
        let days: Set =
            entries().filter(|(_, set)| *set == Set::WEEK).map(|((_, day), _)| day).collect();
        let in_months = entries().filter(|((month, _), _)| months.contains(*month));
        let weekdays = in_months.map(|(_, set)| set).fold(Set::WEEK, Set::intersection);
        Self {
            days: if days.is_empty() || weekdays == Set::WEEK { Set::DAYS } else { days },
            months,
            weekdays: if weekdays.is_empty() { Set::WEEK } else { weekdays },
        }
    }

    /// For each day of the year, the weekdays on which it would have a run.
    fn year_table(self, year: i16) -> impl Iterator<Item = Set> {
        month_days(year).map(move |(month, day)| self.weekdays_on(month, day))
    }

    fn weekdays_on(self, month: i8, day: i8) -> Set {
        match (self.months.contains(month), self.days.contains(day), self.is_day_or_weekday()) {
            (false, _, _) | (true, false, false) => Set::EMPTY,
            (true, true, true) => Set::WEEK,
            (true, true, false) | (true, false, true) => self.weekdays,
        }
    }

    /// The months that, in some years or all, lack one of the days.
    pub(super) fn short_months(self) -> Set {
        let last_day = self.days.iter().last().unwrap_or(1);
        // A range that runs to the end of the month just ends sooner.
        let is_range = Set::range(28, 31).is_subset(self.days);
        self.months.filter(|month| !is_range && Date::new(COMMON_YEAR, month, last_day).is_err())
    }
}

/// Two calendars are equal if they have the same dates, however they are spelled.
impl PartialEq for Calendar {
    fn eq(&self, other: &Self) -> bool {
        self.year_table(LEAP_YEAR).eq(other.year_table(LEAP_YEAR))
    }
}

/// Sunday is 0.
pub(super) fn weekday(date: Date) -> i8 {
    date.weekday().to_sunday_zero_offset()
}

pub(super) fn existing_date(year: i16, month: i8, day: i8) -> Result<Date> {
    let message = format!("there is no such date as {year}-{month:02}-{day:02}");
    let hint = "write year, month and day, with a day that the month has";
    Date::new(year, month, day).map_err(|_| Refusal::never_fires(message, hint))
}

fn month_days(year: i16) -> impl Iterator<Item = (i8, i8)> {
    let firsts = (1..=12).flat_map(move |month| Date::new(year, month, 1));
    firsts.flat_map(|first| (1..=first.days_in_month()).map(move |day| (first.month(), day)))
}

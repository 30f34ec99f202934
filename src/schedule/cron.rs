//! A repeating schedule, and when it runs on a real clock, which sometimes jumps.

use std::fmt;

use jiff::Timestamp;
use jiff::civil::{Date, DateTime};
use jiff::tz::AmbiguousOffset;

use super::{Calendar, DateRule, Set, Zone};

/// Minutes since midnight.
pub(super) type Minutes = i64;

pub(super) const DAY: Minutes = 24 * 60;

/// A cron expression with a single minute. A schedule with several minutes has a part for each.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Cron {
    pub(super) minute: i8,
    pub(super) hours: Set,
    pub(super) calendar: Calendar,
}

/// Why no single expression gives the same runs in another zone.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Inexpressible {
    #[error("the runs of one day fall on both sides of midnight UTC")]
    SplitByMidnight,
    #[error("some runs fall in another month in UTC, on dates that one expression cannot list")]
    SplitByMonthEnd,
    #[error("the zone's offset is not a whole number of minutes")]
    FractionOfMinute,
}

impl Cron {
    /// The same instants, on a clock that is `seconds` ahead.
    pub(super) fn shifted(self, seconds: i32) -> Result<Self, Inexpressible> {
        if seconds % 60 != 0 {
            return Err(Inexpressible::FractionOfMinute);
        }
        let minutes = i32::from(self.minute) + seconds / 60;
        let hours = self.hours.iter().map(|hour| i32::from(hour) + minutes.div_euclid(60));
        let mut days: Vec<_> = hours.clone().map(|hour| hour.div_euclid(24) as i8).collect();
        days.dedup();
        let calendar = match *days {
            [days] => self.calendar.shifted(days).ok_or(Inexpressible::SplitByMonthEnd)?,
            _ if self.calendar == Calendar::DAILY => Calendar::DAILY,
            _ => return Err(Inexpressible::SplitByMidnight),
        };
        let hours = hours.map(|hour| hour.rem_euclid(24) as i8).collect();
        Ok(Self { minute: minutes.rem_euclid(60) as i8, hours, calendar })
    }

    /// The same instants in UTC, for as long as `zone` keeps the offset that it has `at` this time.
    pub(super) fn in_utc(self, zone: &Zone, at: Timestamp) -> Result<Self, Inexpressible> {
        self.shifted(-zone.rules().to_offset(at).seconds())
    }

    /// The expression as a hint quotes it, with the zone if the user named one.
    pub(super) fn quoted(self, zone: Option<&Zone>) -> String {
        // The service would move an hourly schedule away from minute 0.
        let minute = if self.is_hourly() && self.minute == 0 { 7 } else { self.minute };
        let prefix = zone.map(|zone| format!("CRON_TZ={zone} ")).unwrap_or_default();
        format!("`{prefix}{}`", Self { minute, ..self })
    }

    pub(super) fn is_hourly(self) -> bool {
        self.hours == Set::HOURS
    }

    /// The N of `*/N`, if the hours start at midnight and divide the day evenly.
    pub(super) fn even_step(self) -> Option<i8> {
        let fills_day = |step: &i8| self.hours.contains(0) && self.hours.len() as i8 * step == 24;
        self.hours.step().filter(fills_day)
    }

    pub(super) fn first_time(self) -> Minutes {
        Minutes::from(self.hours.first()) * 60 + Minutes::from(self.minute)
    }

    pub(super) fn times_on(self, date: Date) -> impl Iterator<Item = DateTime> {
        self.hours.iter().map(move |hour| date.at(hour, self.minute, 0, 0))
    }

    /// The runs strictly after `now`, in order.
    pub(super) fn runs(self, zone: &Zone, now: Timestamp) -> impl Iterator<Item = Timestamp> {
        self.runs_among(self.calendar.into(), zone, now)
    }

    /// Like [`Self::runs`], on these dates in place of its own.
    pub(super) fn runs_among(
        self,
        dates: DateRule,
        zone: &Zone,
        now: Timestamp,
    ) -> impl Iterator<Item = Timestamp> {
        // A time that was skipped late yesterday runs today.
        let (today, mut latest) = (zone.local(now).date(), now);
        let dates = dates.dates_from(today.yesterday().unwrap_or(today));
        dates.flat_map(move |date| self.runs_on(date, zone)).filter(move |run| {
            let is_new = *run > latest;
            latest = latest.max(*run);
            is_new
        })
    }

    /// A skipped time moves forward by the gap, and a repeated one runs on its first pass.
    /// An hourly schedule just follows the clock.
    fn runs_on(self, date: Date, zone: &Zone) -> Vec<Timestamp> {
        let mut runs = Vec::new();
        for time in self.times_on(date) {
            let instant = zone.rules().to_ambiguous_timestamp(time);
            match instant.offset() {
                AmbiguousOffset::Gap { .. } if self.is_hourly() => {}
                AmbiguousOffset::Fold { .. } if self.is_hourly() => {
                    runs.extend([instant.earlier(), instant.later()].into_iter().flatten());
                }
                _ => runs.extend(instant.compatible()),
            }
        }
        runs.sort_unstable();
        runs
    }
}

/// Five fields in the dialect that every cron shares: numbers only, and Sunday is 0.
impl fmt::Display for Cron {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let field = |set: Set, all| if set == all { "*".to_owned() } else { set.to_string() };
        let hours = match self.even_step() {
            Some(step @ 2..) => format!("*/{step}"),
            _ => field(self.hours, Set::HOURS),
        };
        let Calendar { days, months, weekdays } = self.calendar;
        let (days, months) = (field(days, Set::DAYS), field(months, Set::MONTHS));
        write!(f, "{} {hours} {days} {months} {}", self.minute, field(weekdays, Set::WEEK))
    }
}

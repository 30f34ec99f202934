//! Times of day on some dates, and how they pack into the fewest cron lines.

use jiff::civil::Date;

use super::{Calendar, Cron, DAY, DateRule, Minutes, Result, Set, Timing};

#[derive(Clone, Debug)]
pub(super) struct Recurrence {
    pub(super) dates: DateRule,
    pub(super) times: Vec<Minutes>,
}

/// Leaves each recurrence with a single minute, and merges those that one cron line can hold.
pub(super) fn packed(recurrences: Vec<Recurrence>) -> Vec<Recurrence> {
    let by_dates = merged(recurrences, |ours, theirs| {
        let times = [&*ours.times, &theirs.times].concat();
        (ours.dates == theirs.dates).then(|| Recurrence { dates: ours.dates.clone(), times })
    });
    merged(by_dates.into_iter().flat_map(Recurrence::by_minute).collect(), |ours, theirs| {
        let dates = (ours.times == theirs.times).then(|| union(&ours.dates, &theirs.dates))??;
        Some(Recurrence { dates, times: ours.times.clone() })
    })
}

fn merged(
    recurrences: Vec<Recurrence>,
    merge: impl Fn(&Recurrence, &Recurrence) -> Option<Recurrence>,
) -> Vec<Recurrence> {
    let mut kept: Vec<Recurrence> = Vec::new();
    for next in recurrences {
        match kept.iter().enumerate().find_map(|(index, ours)| Some((index, merge(ours, &next)?))) {
            Some((index, both)) => kept[index] = both,
            None => kept.push(next),
        }
    }
    kept
}

fn union(ours: &DateRule, theirs: &DateRule) -> Option<DateRule> {
    let (a, b) = (ours.calendar, theirs.calendar);
    let listed = |a: Set, b: Set, all: Set| {
        [a, b].into_iter().filter(|set| *set != all).reduce(Set::union).unwrap_or(all)
    };
    let days = listed(a.days, b.days, Set::DAYS);
    let calendar = Calendar { days, weekdays: listed(a.weekdays, b.weekdays, Set::WEEK), ..a };
    let is_exact = ours.conditions == theirs.conditions
        && calendar.is_union_of(a, b)
        && (ours.conditions.is_empty() || !calendar.is_day_or_weekday());
    is_exact.then(|| DateRule { calendar, conditions: ours.conditions.clone() })
}

/// The shortest time between two runs, or an hour if that is less.
pub(super) fn shortest_gap(packed: &[Recurrence]) -> Minutes {
    let pairs = packed.iter().enumerate().flat_map(|(index, ours)| {
        packed[..index].iter().flat_map(move |theirs| [(ours, theirs), (theirs, ours)])
    });
    pairs.filter_map(|(ours, theirs)| ours.short_gap_before(theirs)).fold(60, Ord::min)
}

impl Recurrence {
    fn by_minute(mut self) -> Vec<Self> {
        self.times.sort_unstable_by_key(|time| (time % 60, *time));
        self.times.dedup();
        let groups = self.times.chunk_by(|a, b| a % 60 == b % 60);
        groups.map(|times| Self { dates: self.dates.clone(), times: times.to_vec() }).collect()
    }

    fn short_gap_before(&self, other: &Self) -> Option<Minutes> {
        let gap = |days_later| {
            let later = other.times.iter().map(|time| time + days_later * DAY);
            let gaps = later.flat_map(|later| self.times.iter().map(move |time| later - time));
            gaps.filter(|gap| (0..60).contains(gap)).min()
        };
        let happens = |next: fn(Date) -> Option<Date>| {
            self.dates.sample(&other.dates).filter_map(next).any(|date| other.dates.includes(date))
        };
        let same_day = gap(0).filter(|_| happens(Some));
        same_day.or_else(|| gap(1).filter(|_| happens(|date| date.tomorrow().ok())))
    }

    /// The cron line that comes closest, from `today` on if it is given. Its times share their minute.
    pub(super) fn into_timing(self, today: Option<Date>) -> Result<Timing> {
        let calendar = self.dates.narrowest_calendar(today)?;
        let hours = self.times.iter().map(|time| (time / 60) as i8).collect();
        let minute = (self.times[0] % 60) as i8;
        Ok(Timing::Repeating(Cron { minute, hours, calendar }, self.dates))
    }
}

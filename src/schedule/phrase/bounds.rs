//! A phrase's first and last day, and the cycle that counts from the first.

use jiff::ToSpan as _;
use jiff::civil::{Date, Time, Weekday};

use super::one_off;
use super::syntax::{Bounds, Days, Phrase, Relative, Unit};
use crate::schedule::calendar::{existing_date, weekday};
use crate::schedule::description::long_date;
use crate::schedule::{Condition, DAY, DateRule, Minutes, Period, Purpose, Reading, Refusal};
use crate::schedule::{Result, Set};
use crate::warning::Code;

/// The first and the last date that a phrase names.
type Lifetime = (Option<Date>, Option<Date>);

/// Also fills in the days and the time that follow from the start.
pub(super) fn lifetime(phrase: &mut Phrase, today: Date) -> Result<Lifetime> {
    let Bounds { first, last, .. } = &phrase.bounds;
    let last = last.as_ref().map(|days| period(days, today)).transpose()?.map(|(_, last)| last);
    let Some(named) = first else { return Ok((None, last)) };
    let (mut first, _) = period(named, today)?;
    // A date that has just passed is meant to be past, not to wait for next year.
    let lacks_only_year =
        named.months.is_some() && named.year.is_none() && named.weekdays.is_none();
    if lacks_only_year && first > today.saturating_add(11.months()).min(last.unwrap_or(Date::MAX)) {
        first = first.saturating_sub(1.year());
    }
    fill_from_start(phrase, first);
    Ok((Some(first), last))
}

/// Adds the conditions for the cycle, the start and the end.
pub(super) fn apply(
    Phrase { interval, bounds, .. }: &Phrase,
    (first, last): Lifetime,
    dates: &mut DateRule,
    times: &[Minutes],
    reading: &mut Reading,
) -> Result<()> {
    let (now, cycle) = (reading.clock(), interval.cycle);
    if first.is_none() && bounds.lasting.is_some() && times.len() > 1 {
        return Err(Refusal::missing("on which day it starts", "starting tomorrow"));
    }
    let passed = now.time().duration_since(Time::MIN).as_mins();
    let has_run_today = times.iter().any(|time| time % DAY > passed);
    let soonest = if has_run_today { now.date() } else { now.date().tomorrow()? };
    let counts_from_today = first.is_none() && (cycle.is_some() || bounds.lasting.is_some());
    let start = first.or(counts_from_today.then_some(soonest));
    let end = match start.zip(bounds.lasting) {
        Some((start, span)) => Some(start.checked_add(span)?.yesterday()?),
        None => last,
    };
    // A cycle counts from its first run, so "every other Monday starting Friday" skips no week.
    let first_run = start.map(|start| dates.dates_from(start).next().unwrap_or(start));
    if let Some(((length, period), run)) = cycle.zip(first_run) {
        if period == Period::Day && dates.calendar.weekdays != Set::WEEK {
            let message = format!("`every {length} days` could count all days, or those named");
            return Err(Refusal::invalid(message, "name the days alone: `Mon, Wed and Fri`"));
        } else if counts_from_today {
            let message =
                format!("no `starting` date is given, so it counts from {}", long_date(run));
            reading.warn(Code::ChosenTime, message);
        }
        let first = if period == Period::Week { monday_of(run) } else { run };
        dates.conditions.push(Condition::Cycle { length, period, first });
    }
    let from = first_run.filter(|_| first.is_some() || cycle.is_some());
    let is_stored = matches!(reading.purpose, Purpose::File { .. });
    let lacks_year = bounds.first.iter().chain(&bounds.last).any(|day| day.year.is_none());
    if is_stored && (lacks_year || counts_from_today) {
        let from = from.map(|from| format!(" starting {from}")).unwrap_or_default();
        let whole = from + &end.map(|end| format!(" until {end}")).unwrap_or_default();
        let hint = format!("give whole dates: `{}`", whole.trim_start());
        return Err(Refusal::invalid("this schedule would mean other dates on another day", hint));
    }
    // A start date that excludes no run needs no `run_if`. A routine file keeps the condition
    // anyway, so that it reads the same on every day.
    let rules_out_none = start <= Some(now.date())
        || matches!(reading.purpose, Purpose::Request { .. })
            && times.iter().all(|time| *time < DAY)
            && dates.dates_from(soonest).next() == first_run;
    let is_needless = rules_out_none && end.is_none() && cycle.is_none();
    dates.conditions.extend(from.filter(|_| is_stored || !is_needless).map(Condition::From));
    dates.conditions.extend(end.map(Condition::Until));
    Ok(())
}

/// "Every day next week" and "hourly tomorrow" start and end with the period that they name.
pub(super) fn confine_to_period(phrase: &mut Phrase) {
    if !phrase.repeats() || phrase.days.of_month.is_some() || phrase.bounds.are_given() {
        return;
    }
    let relative = phrase.days.relative.take_if(|relative| match relative {
        Relative::PeriodsAhead(..) => true,
        Relative::DaysAhead(_) => phrase.interval.step.is_some(),
        _ => false,
    });
    let year = phrase.days.year.take_if(|_| relative.is_none());
    if relative.is_some() || year.is_some() {
        let period = Some(Days { relative, year, ..Days::default() });
        phrase.bounds = Bounds { first: period.clone(), last: period, lasting: None };
    }
}

/// "Weekly starting March 5" runs on that weekday, and "monthly starting March 5" on the 5th.
/// In "every 2 hours starting tomorrow at 01:30", the time is where the steps start.
fn fill_from_start(Phrase { interval, days, times, .. }: &mut Phrase, first: Date) {
    let is_start = interval.step.is_some() && times.start.is_none();
    if let Some(mut at) = times.at.take_if(|at| is_start && at.len() == 1) {
        times.start = at.pop();
    }
    let step = if interval.yearly { Some(12) } else { interval.months };
    if let Some(step @ 2..) = step.filter(|_| days.months.is_none() && days.places.is_none()) {
        days.months = Some(Set::MONTHS.filter(|month| (month - first.month()) % step == 0));
    }
    if days.are_named() || interval.daily || interval.has_count_above_one() {
        return;
    }
    if interval.weekly {
        days.weekdays = Some(Set::of(weekday(first)));
    } else if step.is_some() {
        days.of_month = Some(Set::of(first.day()));
    }
}

/// The first and last date of the day, week, month or year that is named.
fn period(named: &Days, today: Date) -> Result<(Date, Date)> {
    let month = |date: Date| (date.first_of_month(), date.last_of_month());
    let year = |date: Date| (date.first_of_year(), date.last_of_year());
    let day = || one_off::date(named, today.into(), Time::MAX).map(|date| (date, date));
    Ok(match (named.relative, named.months.and_then(Set::single), named.year) {
        _ if named.are_named() => day()?,
        (Some(Relative::PeriodsAhead(ahead, Unit::Week)), ..) => {
            let monday = monday_of(today).saturating_add(ahead.weeks());
            (monday, monday.saturating_add(6.days()))
        }
        (Some(Relative::PeriodsAhead(ahead, Unit::Month)), ..) => month(today + ahead.months()),
        (Some(Relative::PeriodsAhead(ahead, _)), ..) => year(today + ahead.years()),
        (_, Some(number), year) => {
            let year = year.unwrap_or(today.year() + i16::from(number < today.month()));
            month(existing_date(year, number, 1)?)
        }
        (_, None, Some(number)) => year(existing_date(number, 1, 1)?),
        _ => day()?,
    })
}

fn monday_of(date: Date) -> Date {
    date.saturating_sub(date.weekday().since(Weekday::Monday).days())
}

//! The runs of a phrase that repeats.

use super::syntax::{Days, Exception, Interval, ONE_SCHEDULE, Phrase, Spelling, Unit};
use super::{bounds, choice, run_times};
use crate::schedule::recurrence::Recurrence;
use crate::schedule::{Calendar, Condition, DAY, DateRule, Nth, Reading, Refusal, Result};
use crate::schedule::{Set, WEEKDAYS};
use crate::text::counted;

/// The phrase's recurrences. There are two if a range of hours runs past midnight into days that
/// have no runs of their own.
pub(super) fn recurrences(mut phrase: Phrase, reading: &mut Reading) -> Result<Vec<Recurrence>> {
    if !phrase.repeats() {
        return Err(once_or_repeating(&phrase.days));
    }
    let lifetime = bounds::lifetime(&mut phrase, reading.clock().date())?;
    choice::fill(&mut phrase, reading)?;
    let mut dates = without_exceptions(dates(&phrase)?, &phrase.days)?;
    let times = run_times::all(&phrase, dates == Calendar::DAILY.into(), reading)?;
    check_counts(&phrase.interval, &dates, times.len())?;
    bounds::apply(&phrase, lifetime, &mut dates, &times, reading)?;

    let (times, late): (Vec<_>, Vec<_>) = times.into_iter().partition(|time| *time < DAY);
    if late.is_empty() {
        return Ok(vec![Recurrence { dates, times }]);
    }
    let Some(next_days) = dates.calendar.shifted(1).filter(|_| dates.conditions.is_empty()) else {
        let hint = "end by `23:59`, and make a second routine for the rest";
        let message = "the hours run into the next day, which has its own date";
        return Err(Refusal::invalid(message, hint));
    };
    let late = late.into_iter().map(|time| time - DAY).collect();
    Ok(vec![Recurrence { dates, times }, Recurrence { dates: next_days.into(), times: late }])
}

fn once_or_repeating(days: &Days) -> Refusal {
    let hint = match days.weekdays.and_then(Set::single).map(|day| WEEKDAYS[day as usize]) {
        _ if days.places.is_some() && days.months.is_some() => "add `every year`, or give a date",
        _ if days.places.is_some() => "add `of every month`, or give a date, as in `March 5`",
        _ if days.of_month.is_some() => "add `every month`, or name the month",
        Some(day) => &format!("write `every {day}` or `this {day}`"),
        None => "add `every day`, `every hour`, `today` or `tomorrow`",
    };
    Refusal::invalid("the schedule does not say whether it runs once or repeats", hint)
}

fn dates(phrase @ Phrase { interval, days, times, .. }: &Phrase) -> Result<DateRule> {
    if days.could_be_hours && interval.step.is_some() && times.windows.is_empty() {
        let hint = "write hours as `9:00 to 17:00`, and days as `9th to 17th`";
        return Err(Refusal::invalid("the numbers could be hours or days", hint));
    }
    let Some(places) = &days.places else { return Ok(calendar(phrase)?.into()) };
    let step = interval.months.or((interval.yearly && days.months.is_none()).then_some(12));
    if days.weekdays.is_some() || days.of_month.is_some() || interval.weekly {
        let message = "`first` and `last` count within a month, and other days are named too";
        return Err(Refusal::invalid(message, "keep one of them, as in `every Friday`"));
    } else if days.months.and_then(Set::single).is_some() && !interval.yearly && step.is_none() {
        return Err(Refusal::missing("that it comes back each year", "every year"));
    }
    let months = months_of_places(places, days.months, step.unwrap_or(1))?;
    let conditions = vec![Condition::Nth(places.clone())];
    Ok(DateRule { calendar: Calendar { months, ..Calendar::DAILY }, conditions })
}

fn calendar(Phrase { interval, days, times, .. }: &Phrase) -> Result<Calendar> {
    let Days { weekdays, of_month, months, each_year, .. } = *days;
    let (step, is_daily) = (interval.months, interval.daily || times.each_day);
    // "Daily, every other week" runs on all days of its weeks.
    let fills_period = is_daily && of_month.is_none();
    let has_days = is_daily || days.are_named() || interval.step.is_some();
    let needs_date =
        step.is_some_and(|step| step > 1 || !is_daily) || months.is_some() && !has_days;
    let is_one_date = of_month.is_some() && months.and_then(Set::single).is_some();
    if interval.weekly && weekdays.is_none() && !fills_period {
        Err(Refusal::missing("which day of the week", "on Monday"))
    } else if interval.yearly && months.is_none() && step.is_none() && !fills_period {
        Err(Refusal::missing("which date of the year", "on January 1"))
    } else if needs_date && of_month.is_none() {
        Err(Refusal::missing("which day of the month", "on the 1st"))
    } else if is_daily && of_month.and_then(Set::single).is_some() && step.is_none() {
        Err(Refusal::invalid("the schedule names both every day and one date", "keep one of them"))
    } else if is_one_date && !(interval.yearly || each_year || step.is_some()) {
        Err(Refusal::missing("that it comes back each year", "every year"))
    } else {
        let (days, weekdays) = (of_month.unwrap_or(Set::DAYS), weekdays.unwrap_or(Set::WEEK));
        Ok(Calendar { days, months: stepped_months(months, step.unwrap_or(1))?, weekdays })
    }
}

/// The first Monday of a quarter is in its first month, and the last one is in its last month.
fn months_of_places(places: &[Nth], named: Option<Set>, step: i8) -> Result<Set> {
    if step == 1 || named.is_some() || places.iter().all(|nth| nth.place > 0) {
        stepped_months(named, step)
    } else if places.iter().all(|nth| nth.place < 0) {
        Ok(Set::MONTHS.filter(|month| month % step == 0))
    } else {
        Err(Refusal::invalid("the first and the last fall in different months", ONE_SCHEDULE))
    }
}

/// Steps count from January, unless the months are named.
fn stepped_months(named: Option<Set>, step: i8) -> Result<Set> {
    let first = named.map_or(1, Set::first);
    let stepped = Set::MONTHS.filter(|month| (month - first) % step == 0);
    if step > 1 && named.is_some_and(|months| months != stepped) {
        let message = format!("the months that the schedule names do not come every {step} months");
        return Err(Refusal::invalid(message, "list them all, as in `Feb, May, Aug and Nov`"));
    }
    Ok(named.unwrap_or(stepped))
}

fn without_exceptions(mut rule: DateRule, named: &Days) -> Result<DateRule> {
    let DateRule { calendar, conditions } = &mut rule;
    for exception in &named.exceptions {
        match *exception {
            Exception::Weekdays(set) => calendar.weekdays = calendar.weekdays.without(set),
            Exception::Months(set) => calendar.months = calendar.months.without(set),
            Exception::Dates(ref condition) => conditions.push(condition.clone()),
            Exception::Days(set, spelling) if could_be_places(set, spelling, named.weekdays) => {
                let hint = "say what is counted: `except the first Monday`, `except the first day`";
                return Err(Refusal::invalid("the exception has two meanings", hint));
            }
            Exception::Days(set, _) => calendar.days = calendar.days.without(set),
        }
    }
    let places = named.places.iter().flatten();
    let weekdays = places.fold(calendar.weekdays, |set, nth| set.intersection(nth.among));
    if [calendar.days, calendar.months, calendar.weekdays].contains(&Set::EMPTY) {
        return Err(Refusal::never_fires("the exception leaves no day to run on", "leave it out"));
    } else if !named.included.is_subset(weekdays) {
        let hint = "list all the days, as in `Monday to Saturday`, or write `every day`";
        return Err(Refusal::invalid("`including` names days that the rest leaves out", hint));
    }
    // In English both must hold, where cron would run on either.
    if calendar.is_day_or_weekday() {
        conditions.insert(0, Condition::Days(std::mem::replace(&mut calendar.days, Set::DAYS)));
    }
    calendar.require_a_date().map(|()| rule)
}

/// In "every Monday but not the first", that may be the first Monday or the 1st of the month.
fn could_be_places(days: Set, spelling: Spelling, weekdays: Option<Set>) -> bool {
    let is_date = spelling == Spelling::WithDay
        || spelling == Spelling::Digits && weekdays == Some(Set::WORKING_WEEK);
    weekdays.is_some() && days.is_subset(Set::range(1, 5)) && !is_date
}

/// "Twice a day" must agree with the times that are listed.
fn check_counts(interval: &Interval, dates: &DateRule, times: usize) -> Result<()> {
    let Calendar { days, months, weekdays } = dates.calendar;
    let days = match dates.conditions.first() {
        Some(Condition::Nth(places)) => places.len(),
        _ => days.len(),
    };
    for &(wanted, unit) in &interval.counts {
        let (listed, noun) = match unit {
            Unit::Day => (times, "time"),
            Unit::Week => (weekdays.len(), "day"),
            Unit::Year => (days * months.len(), "date"),
            _ => (days, "date"),
        };
        if wanted as usize != listed {
            let (wanted, listed) = (counted(wanted as usize, "run"), counted(listed, noun));
            let message = format!("the schedule asks for {wanted} and gives {listed}");
            return Err(Refusal::invalid(message, format!("name each {noun}, or omit the count")));
        }
    }
    Ok(())
}

//! Clauses to a schedule that repeats.

use super::clause::{Clause, Clauses, Unit, take};
use super::limits::{self, ONE_SCHEDULE};
use super::time_of_day::{self, DAY, Minutes, TimeOfDay, shown};
use crate::schedule::Refusal;
use crate::schedule::calendar::Calendar;
use crate::schedule::cron::Cron;
use crate::schedule::description::WEEKDAYS;
use crate::schedule::set::Set;
use crate::schedule::warning::{Warning, WarningCode};
use crate::text;

/// Whether anything in the phrase says that it happens more than once.
pub(super) fn is_meant(clauses: &Clauses) -> bool {
    clauses.unused.iter().any(|said| match said.clause {
        Clause::Every(..) | Clause::Except(_) => true,
        Clause::Weekdays(set) | Clause::Days(set) | Clause::Months(set) if set.len() > 1 => true,
        _ => said.repeats,
    })
}

pub(super) fn cron(clauses: &mut Clauses) -> Result<Cron, Refusal> {
    if !is_meant(clauses) {
        return Err(once_or_repeating(clauses));
    }
    let step = take!(clauses, &Clause::Every(step, Unit::Hour) => step);
    let calendar = calendar(clauses, step.is_some())?;
    let times = match step {
        Some(step) => stepped_times(clauses, step, calendar)?,
        None => listed_times(clauses, calendar)?,
    };
    let cron = with_one_minute(times, calendar)?;
    check_count(clauses, cron)?;
    clauses.expect_all_used(ONE_SCHEDULE)?;
    Ok(cron)
}

fn once_or_repeating(clauses: &mut Clauses) -> Refusal {
    let hint = if let Some(day) = take!(clauses, Clause::Weekdays(set) => set.only()).flatten() {
        let day = WEEKDAYS[day as usize];
        format!("write `every {day}` or `this {day}`")
    } else if clauses.has(|clause| matches!(clause, Clause::Days(_))) {
        "add `every month`, or name the month".to_owned()
    } else {
        "add `every day`, `every hour`, `today` or `tomorrow`".to_owned()
    };
    Refusal::invalid("the schedule does not say whether it runs once or repeats", hint)
}

pub(super) fn lacks(what: &str, example: &str) -> Refusal {
    Refusal::invalid(
        format!("the schedule does not say {what}"),
        format!("add that, as in `{example}`"),
    )
}

fn calendar(clauses: &mut Clauses, is_hourly: bool) -> Result<Calendar, Refusal> {
    let mut after_exception =
        clauses.unused.iter().skip_while(|said| !matches!(said.clause, Clause::Except(_)));
    if let Some(said) = after_exception.find(|said| {
        matches!(said.clause, Clause::Weekdays(_) | Clause::Days(_) | Clause::Months(_))
    }) {
        return Err(said.misfit(
            "it could belong to the schedule or to the exception; put it before `except`",
        ));
    }
    let says_every_day =
        clauses.unused.iter().any(|said| said.repeats && matches!(said.clause, Clause::DayPart(_)));
    let says_every_date =
        clauses.unused.iter().any(|said| said.repeats && matches!(said.clause, Clause::Months(_)));
    let weekdays = take!(clauses, &Clause::Weekdays(set) => set);
    let days = take!(clauses, &Clause::Days(set) => set);
    let months = take!(clauses, &Clause::Months(set) => set);
    let is_daily = take!(clauses, Clause::Every(_, Unit::Day) => ()).is_some() || says_every_day;
    let is_weekly = take!(clauses, Clause::Every(_, Unit::Week) => ()).is_some();
    let is_yearly = take!(clauses, Clause::Every(_, Unit::Year) => ()).is_some();
    let mut month_step = None;
    // "Quarterly on the 1st of the month" says it twice.
    while let Some(step) = clauses.take(|clause| match *clause {
        Clause::Every(step, Unit::Month)
            if step == 1 || month_step.is_none_or(|known| known == 1) =>
        {
            Some(step)
        }
        _ => None,
    }) {
        month_step = month_step.max(Some(step));
    }

    let names_days = is_daily || weekdays.is_some() || days.is_some();
    let is_one_day = days.is_some_and(|days| days.len() == 1);
    if is_weekly && weekdays.is_none() && (!is_daily || days.is_some()) {
        return Err(lacks("which day of the week", "weekly on Monday at 9am"));
    } else if is_yearly && months.is_none() && month_step.is_none() && (!is_daily || days.is_some())
    {
        return Err(lacks("which date of the year", "yearly on January 1 at 9am"));
    } else if month_step.is_some_and(|step| step > 1 || !is_daily) && days.is_none()
        || months.is_some() && !names_days && !is_hourly
    {
        return Err(lacks("which day of the month", "on the 1st"));
    } else if is_daily && is_one_day && month_step.is_none() {
        return Err(Refusal::invalid(
            "the schedule names both every day and one date",
            "keep one of them",
        ));
    } else if days.is_some()
        && months.and_then(Set::only).is_some()
        && !(is_yearly || says_every_date || month_step.is_some())
    {
        return Err(lacks(
            "that it comes back each year, and a one-off runs only once",
            "every year",
        ));
    }

    let mut calendar = Calendar {
        days: days.unwrap_or(Set::DAYS),
        months: stepped_months(months, month_step.unwrap_or(1))?,
        weekdays: weekdays.unwrap_or(Set::WEEK),
    };
    while let Some(rest) = take!(clauses, &Clause::Except(rest) => rest) {
        calendar.days = calendar.days.shared(rest.days);
        calendar.months = calendar.months.shared(rest.months);
        calendar.weekdays = calendar.weekdays.shared(rest.weekdays);
    }
    if [calendar.days, calendar.months, calendar.weekdays].into_iter().any(Set::is_empty) {
        return Err(Refusal::never_fires(
            "the exception leaves no day to run on",
            "leave the exception out",
        ));
    }
    if calendar.is_day_or_weekday() {
        return Err(Refusal::invalid(
            "cron cannot ask for a weekday and a day of the month together: it would run on either",
            "keep one of them, and have the prompt stop unless the other holds too",
        ));
    }
    calendar.unless_empty()
}

/// Steps count from January, unless the months are named.
fn stepped_months(named: Option<Set>, step: i8) -> Result<Set, Refusal> {
    let first = named.and_then(|months| months.iter().next()).unwrap_or(1);
    let stepped = Set::MONTHS.iter().filter(|month| (month - first) % step == 0).collect();
    match named {
        Some(months) if step > 1 && months != stepped => Err(Refusal::invalid(
            format!("the months that the schedule names do not come every {step} months"),
            "list them all, as in `on the 1st of Feb, May, Aug and Nov at 9am`",
        )),
        _ => Ok(named.unwrap_or(stepped)),
    }
}

/// Takes the list of times, each with the part of the day that the phrase names.
pub(super) fn take_times(clauses: &mut Clauses) -> Option<Vec<TimeOfDay>> {
    let mut times = take!(clauses, Clause::Times(times) => times.clone())?;
    if times.iter().any(|time| time.part.is_none()) || clauses.has(|clause| matches!(clause, Clause::DayPart(part) if times.iter().all(|time| time.part == Some(*part)))) {
        let part = take!(clauses, &Clause::DayPart(part) => part);
        times.iter_mut().for_each(|time| time.part = time.part.or(part));
    }
    Some(times)
}

pub(super) fn midnight_note() -> Warning {
    Warning::new(
        WarningCode::Midnight,
        "midnight is read as the start of the day that is named; for its end, write `23:59`",
    )
}

fn listed_times(clauses: &mut Clauses, calendar: Calendar) -> Result<Vec<Minutes>, Refusal> {
    let Some(times) = take_times(clauses) else {
        if clauses.has(|clause| matches!(clause, Clause::Window(..) | Clause::Minute(_))) {
            return Err(lacks("how often it runs during the day", "every hour"));
        }
        let is_several = clauses.has(|clause| matches!(clause, Clause::TimesPer(2.., Unit::Day)));
        return Err(lacks("at what time", if is_several { "at 9am and 5pm" } else { "at 9am" }));
    };
    if !calendar.is_daily() {
        if let Some(time) = times.iter().find(|time| time.is_after_midnight()) {
            return Err(time.on_unclear_day());
        }
        if times.iter().any(TimeOfDay::is_midnight) {
            clauses.notes.push(midnight_note());
        }
    }
    time_of_day::of_list(&times, &mut clauses.notes)
}

fn stepped_times(
    clauses: &mut Clauses,
    hours: i8,
    calendar: Calendar,
) -> Result<Vec<Minutes>, Refusal> {
    let step = Minutes::from(hours) * 60;
    let window = take!(clauses, Clause::Window(first, last) => (first.clone(), last.clone()));
    let (mut start, end) = match &window {
        Some((first, last)) => bounded(first, last, calendar, &mut clauses.notes)?,
        None => (start_of_day(clauses, step)?, DAY - 1),
    };
    if window.is_none() && DAY % step != 0 {
        let last_gap = text::counted(((DAY - 1 - start) % step + start) as usize / 60 + 1, "hour");
        let message = format!(
            "{hours} hours do not divide the day: the count starts again each day, after a gap of {last_gap}"
        );
        clauses.notes.push(Warning::new(WarningCode::UnevenStep, message));
    }
    if start % 60 == 0 {
        start += take!(clauses, &Clause::Minute(minute) => minute.into()).unwrap_or(0);
    }
    if let Some(said) = clauses
        .unused
        .iter()
        .find(|said| matches!(said.clause, Clause::Times(_) | Clause::DayPart(_)))
    {
        return Err(said.misfit("give a minute, as in `every hour at :15`, or a range, as in `every 2 hours from 9am to 5pm`"));
    }
    Ok((start..=end).step_by(step as usize).map(|time| time % DAY).collect())
}

/// Both ends are included. An end past midnight is more than a [`DAY`].
fn bounded(
    first: &TimeOfDay,
    last: &TimeOfDay,
    calendar: Calendar,
    notes: &mut Vec<Warning>,
) -> Result<(Minutes, Minutes), Refusal> {
    let (start, end) = time_of_day::of_window(first, last, notes)?;
    let typed = format!("{} to {}", first.words, last.words);
    if start == end {
        Err(Refusal::invalid(
            format!("{} ends where it starts", text::cited(&typed)),
            "leave the range out for the whole day",
        ))
    } else if start < end {
        Ok((start, end))
    } else if calendar.is_daily() {
        Ok((start, end + DAY))
    } else {
        Err(limits::cannot_say(
            &typed,
            "it runs into the next day, which has its own date: end by `23:59`, and make a second routine for the rest",
        ))
    }
}

fn start_of_day(clauses: &mut Clauses, step: Minutes) -> Result<Minutes, Refusal> {
    let Some(time) = take!(clauses, Clause::Start(time) => time.clone()) else { return Ok(0) };
    let start = time_of_day::of_list(std::slice::from_ref(&time), &mut clauses.notes)?[0];
    if start < step {
        return Ok(start);
    }
    Err(Refusal::invalid(
        format!(
            "runs that start at {} could stop at midnight or go round the clock",
            text::cited(&time.words)
        ),
        format!("write `from {} to 23:59`, or `starting at {}`", shown(start), shown(start % step)),
    ))
}

fn with_one_minute(mut times: Vec<Minutes>, calendar: Calendar) -> Result<Cron, Refusal> {
    times.sort_unstable();
    times.dedup();
    let &[first, ..] = &*times else {
        return Err(Refusal::never_fires(
            "that minute does not fall within the range",
            "widen the range",
        ));
    };
    let tomorrow = calendar.is_daily().then_some(first + DAY);
    let gaps = times.iter().zip(times.iter().copied().skip(1).chain(tomorrow)).map(|(a, b)| b - a);
    if let Some(gap) = gaps.min().filter(|gap| *gap < 60) {
        return Err(Refusal::too_frequent(&text::counted(gap as usize, "minute")));
    }
    let minute = first % 60;
    if let Some(other) = times.iter().find(|time| *time % 60 != minute) {
        return Err(Refusal::invalid(
            format!(
                "{} and {} need different minutes, and one schedule has only one",
                shown(first),
                shown(*other)
            ),
            format!(
                "use {} and {}, or make a routine for each",
                shown(first),
                shown(other / 60 * 60 + minute)
            ),
        ));
    }
    Ok(Cron {
        minute: minute as i8,
        hours: times.iter().map(|time| (time / 60) as i8).collect(),
        calendar,
    })
}

/// "Twice a day" must agree with the times that are listed.
fn check_count(clauses: &mut Clauses, cron: Cron) -> Result<(), Refusal> {
    let Calendar { days, months, weekdays } = cron.calendar;
    while let Some((said, unit)) =
        take!(clauses, &Clause::TimesPer(count, unit) => (count as usize, unit))
    {
        let (listed, noun) = match unit {
            Unit::Day => (cron.hours.len(), "time"),
            Unit::Week => (weekdays.len(), "day"),
            Unit::Year => (days.len() * months.len(), "date"),
            _ => (days.len(), "date"),
        };
        if said != listed {
            let message = format!(
                "the schedule asks for {} and gives {}",
                text::counted(said, "run"),
                text::counted(listed, noun)
            );
            return Err(Refusal::invalid(
                message,
                format!("name each {noun}, or leave the count out"),
            ));
        }
    }
    Ok(())
}

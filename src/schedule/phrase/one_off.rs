//! Clauses to a single run.

use jiff::civil::{Date, DateTime, Time, Weekday};
use jiff::{Span, Timestamp, ToSpan as _};

use super::clause::{Clause, Clauses, Unit, take};
use super::time_of_day::{self, TimeOfDay, shown};
use super::{limits, repeating};
use crate::schedule::calendar::Calendar;
use crate::schedule::instant::is_in_range;
use crate::schedule::set::Set;
use crate::schedule::timing::Timing;
use crate::schedule::{Refusal, Zone, warning};

const ONE_RUN: &str = "a one-off has one date and one time, as in `tomorrow at 3pm`; a repeating schedule has no year, start or end";

pub(super) fn is_meant(clauses: &Clauses) -> bool {
    let has_date = clauses.has(|clause| matches!(clause, Clause::Days(_)))
        && clauses.has(|clause| matches!(clause, Clause::Months(_)));
    has_date && !repeating::is_meant(clauses) || clauses.has(is_sign)
}

fn is_sign(clause: &Clause) -> bool {
    matches!(
        clause,
        Clause::Once
            | Clause::Year(_)
            | Clause::After(_)
            | Clause::DaysAhead(_)
            | Clause::Coming
            | Clause::Following
            | Clause::Next(_)
    )
}

pub(super) fn timing(
    clauses: &mut Clauses,
    zone: &Zone,
    now: Timestamp,
) -> Result<Timing, Refusal> {
    if let Some(sign) = clauses
        .unused
        .iter()
        .find(|said| is_sign(&said.clause))
        .filter(|_| repeating::is_meant(clauses))
    {
        return Err(sign.misfit(ONE_RUN));
    }
    take!(clauses, Clause::Once => ());
    let is_relative = !clauses.has(|clause| matches!(clause, Clause::Year(_)));
    let at = match take!(clauses, &Clause::After(delay) => delay) {
        Some(delay) if is_exact(delay, clauses) => {
            zone.local(now).checked_add(delay).map_err(too_far)?.timestamp()
        }
        delay => {
            let delay = delay.or_else(|| take!(clauses, &Clause::DaysAhead(days) => days.days()));
            let time = wall_time(clauses, delay, zone.local(now).datetime())?;
            clauses.notes.extend(warning::of_wall_time(time, zone));
            zone.rules().to_timestamp(time).map_err(too_far)?
        }
    };
    clauses.expect_all_used(ONE_RUN)?;
    if is_in_range(at) { Ok(Timing::Once { at, is_relative }) } else { Err(too_far(())) }
}

/// "In 2 hours" needs no time of day, and "in 2 days" keeps the present one unless it has its own.
fn is_exact(delay: Span, clauses: &Clauses) -> bool {
    delay.get_seconds() != 0 || !clauses.has(|clause| matches!(clause, Clause::Times(_)))
}

fn too_far<E>(_: E) -> Refusal {
    Refusal::invalid("the date is out of range", limits::YEARS)
}

fn wall_time(
    clauses: &mut Clauses,
    delay: Option<Span>,
    now: DateTime,
) -> Result<DateTime, Refusal> {
    let (typed, time) = only_time(clauses)?;
    let is_today = delay.is_some_and(|delay| delay.is_zero());
    let mut date = match delay {
        Some(delay) => now.date().checked_add(delay).map_err(too_far)?,
        None => named_date(clauses, now, time)?,
    };
    if let Some(weekday) = take!(clauses, &Clause::Weekdays(set) => set)
        && !weekday.contains(date.weekday().to_sunday_zero_offset())
    {
        return Err(Refusal::invalid(
            date.strftime("%-d %B %Y is a %A").to_string(),
            "correct the weekday or the date",
        ));
    }
    // "Tonight at 1" in the small hours could be this night or the next.
    if is_today && typed.is_after_midnight() && now.time() < time {
        return Err(Refusal::invalid(
            "`tonight` could be this night or the next",
            "write `today` or `tomorrow`",
        ));
    }
    if typed.is_after_midnight() && !is_today && !typed.is_midnight() {
        return Err(typed.on_unclear_day());
    }
    if typed.is_after_midnight() || is_today && typed.is_midnight() {
        date = date.tomorrow().map_err(too_far)?;
    } else if typed.is_midnight() {
        clauses.notes.push(repeating::midnight_note());
    }
    Ok(date.to_datetime(time))
}

fn only_time(clauses: &mut Clauses) -> Result<(TimeOfDay, Time), Refusal> {
    let times =
        repeating::take_times(clauses).ok_or_else(|| repeating::lacks("at what time", "at 9am"))?;
    match (&*times, &*time_of_day::of_list(&times, &mut clauses.notes)?) {
        ([typed], [time]) => {
            Ok((typed.clone(), jiff::civil::time((time / 60) as i8, (time % 60) as i8, 0, 0)))
        }
        (_, times) => {
            let times: Vec<_> = times.iter().copied().map(shown).collect();
            Err(Refusal::invalid(
                format!("a one-off cannot run at {}", times.join(" and ")),
                "make a routine for each time",
            ))
        }
    }
}

fn named_date(clauses: &mut Clauses, now: DateTime, time: Time) -> Result<Date, Refusal> {
    let today = now.date();
    let first_open = if time > now.time() { today } else { today.tomorrow().map_err(too_far)? };
    let Some(days) = take!(clauses, &Clause::Days(set) => set) else {
        return named_weekday(clauses, today, first_open);
    };
    let mut months = take!(clauses, &Clause::Months(set) => set);
    let mut year = take!(clauses, &Clause::Year(year) => year);
    if year.is_none() && take!(clauses, Clause::Next(Unit::Year) => ()).is_some() {
        year = Some(today.year() + 1);
    }
    if (year, months) == (None, None) && take!(clauses, Clause::Next(Unit::Month) => ()).is_some() {
        let next = today.last_of_month().tomorrow().map_err(too_far)?;
        (year, months) = (Some(next.year()), Some(Set::of(next.month())));
    }
    let calendar = Calendar { days, months: months.unwrap_or(Set::MONTHS), weekdays: Set::WEEK }
        .unless_empty()?;
    match (year, months.and_then(Set::only), days.only()) {
        (Some(year), Some(month), Some(day)) => Date::new(year, month, day)
            .map_err(|_| limits::no_such_date(&format!("{year}-{month:02}-{day:02}"))),
        (Some(_), ..) => Err(repeating::lacks("which month", "March 5")),
        // Today's date at a time that has passed is more likely a slip than a plan for next year.
        (None, ..) => calendar.dates_from(today).next().ok_or_else(|| too_far(())),
    }
}

fn named_weekday(clauses: &mut Clauses, today: Date, first_open: Date) -> Result<Date, Refusal> {
    let weekday = take!(clauses, &Clause::Weekdays(set) => set.only()).flatten();
    let weekday = weekday.and_then(|day| Weekday::from_sunday_zero_offset(day).ok());
    let weekday = weekday.ok_or_else(|| repeating::lacks("on which day", "tomorrow"))?;
    let first_from = |date: Date| date.saturating_add(date.weekday().until(weekday).days());
    let next_week = |starts_on| today.nth_weekday(1, starts_on).map(first_from).map_err(too_far);
    if take!(clauses, Clause::Next(Unit::Week) => ()).is_some() {
        return next_week(Weekday::Monday);
    }
    if take!(clauses, Clause::Following => ()).is_none() {
        let is_this = take!(clauses, Clause::Coming => ()).is_some();
        return Ok(first_from(if is_this { today } else { first_open }));
    }
    // To some people "next Friday" is the first one to come, and to others the one of next week.
    let coming = today.nth_weekday(1, weekday).map_err(too_far)?;
    let later = next_week(Weekday::Monday)?.max(next_week(Weekday::Sunday)?);
    if coming == later {
        return Ok(coming);
    }
    Err(Refusal::invalid(
        format!("`next {}` could be {coming} or {later}", coming.strftime("%A")),
        format!("write `this {}` for the first, or give the date", coming.strftime("%A")),
    ))
}

//! The runs of a phrase that does not repeat, and the one date that a phrase names.

use jiff::ToSpan as _;
use jiff::civil::{Date, DateTime, Time, Weekday};

use super::syntax::Relative::{After, DaysAhead, Next, PeriodsAhead, This};
use super::syntax::{Days, LAST_DAY, Phrase, Unit};
use super::time_of_day::{self, TimeOfDay};
use super::{choice, run_times};
use crate::schedule::calendar::{self, existing_date};
use crate::schedule::{Calendar, Minutes, Reading, Refusal, Result, Set, Timing, instant, warning};
use crate::warning::Code;

/// One run for each time that the phrase lists.
pub(super) fn timings(mut phrase: Phrase, reading: &mut Reading) -> Result<Vec<Timing>> {
    let has_time = phrase.times.at.is_some() || !phrase.times.parts.is_empty();
    // "In 2 days" keeps the present time of day, unless it has its own.
    let delay = match phrase.days.relative {
        Some(After(delay)) if !has_time || delay.get_seconds() != 0 => Some(delay),
        _ => choice::fill(&mut phrase, reading).map(|()| None)?,
    };
    let (Phrase { days, times, bounds, .. }, zone) = (&phrase, reading.zone().clone());
    let has_more = has_time || days.are_named() || days.months.is_some() || days.year.is_some();
    let repeats = phrase.repeats() || bounds.are_given() || times.need_an_interval();
    if repeats || delay.is_some() && has_more {
        return Err(Refusal::invalid(
            "the schedule names one run, and something that does not fit with it",
            "a one-off has one date and one time, as in `tomorrow at 3pm`; a repeating schedule \
             can have `starting` or `until` before a date",
        ));
    }
    let is_relative = days.year.is_none();
    let timing = |at| Ok(Timing::Once { at: instant::in_range(at)?, is_relative });
    if let Some(delay) = delay {
        if delay.get_seconds() == 0 {
            let time = reading.clock().checked_add(delay)?;
            reading.warnings.extend(warning::skipped_or_repeated(time, &zone));
        }
        return Ok(vec![timing(zone.local(reading.now).checked_add(delay)?.timestamp())?]);
    }
    // "Tomorrow" is counted in the schedule's zone, whose date may differ from the user's.
    let home = reading.home;
    let [there, here] =
        [&zone, home].map(|zone| zone.local(reading.now).strftime("%A").to_string());
    if days.relative.is_some() && there != here {
        let message =
            format!("days are counted from {there} in {zone}, though it is {here} in {home}");
        reading.warn(Code::ReadAs, message);
    }
    let times = wall_times(&phrase, reading)?;
    let changed = times.iter().filter_map(|time| warning::skipped_or_repeated(*time, &zone));
    reading.warnings.extend(changed);
    times.into_iter().map(|time| timing(zone.rules().to_timestamp(time)?)).collect()
}

fn wall_times(phrase: &Phrase, reading: &mut Reading) -> Result<Vec<DateTime>> {
    let (typed, now) = (run_times::listed(&phrase.times)?, reading.clock());
    let times = time_of_day::resolve_list(&typed, reading)?;
    let civil = |time: Minutes| Time::MIN.wrapping_add(time.minutes());
    let date = date(&phrase.days, now, civil(times[0]))?;
    let is_today = matches!(phrase.days.relative, Some(DaysAhead(0)));
    // A time in the night moves to the date on which it falls.
    let on_its_date = |(typed, time): (&TimeOfDay, _)| {
        let time = date.to_datetime(civil(time));
        match (typed.is_after_midnight(), typed.is_midnight(), is_today) {
            (true, _, true) if now < time => {
                let message = "`tonight` could be this night or the next";
                return Err(Refusal::invalid(message, "write `today` or `tomorrow`"));
            }
            (true, false, false) => return Err(typed.which_day_error()),
            (true, ..) | (_, true, true) => return Ok(time.tomorrow()?),
            (false, true, false) => reading.warn(Code::ReadAs, run_times::MIDNIGHT),
            (false, false, _) => {}
        }
        Ok(time)
    };
    typed.iter().zip(times).map(on_its_date).collect()
}

/// The next date that fits. If at most a weekday is named, `time` must still be to come.
pub(super) fn date(days: &Days, now: DateTime, time: Time) -> Result<Date> {
    let (today, Days { relative, of_month, months, year, .. }) = (now.date(), days);
    let date = match (*relative, days.places.as_deref(), *of_month, *months, *year) {
        (Some(After(by)), None, None, None, None) if by.get_seconds() == 0 => {
            today.checked_add(by)?
        }
        (Some(DaysAhead(ahead)), None, None, None, None) => today.checked_add(ahead.days())?,
        (Some(PeriodsAhead(ahead, Unit::Month)), Some([LAST_DAY]), None, None, None) => {
            today.checked_add(ahead.months())?.last_of_month()
        }
        (Some(PeriodsAhead(ahead, Unit::Month)), None, Some(day), None, None) => {
            let month = today.checked_add(ahead.months())?;
            in_month(day, Some(Set::of(month.month())), Some(month.year()), today)?
        }
        (Some(PeriodsAhead(ahead, Unit::Year)), None, Some(day), month, None) => {
            in_month(day, month, Some(today.year() + i16::from(ahead)), today)?
        }
        (None, None, Some(day), month, year) => in_month(day, month, year, today)?,
        (_, None, None, None, None) => {
            in_week(days, today, if time > now.time() { today } else { today.tomorrow()? })?
        }
        _ => return Err(unclear()),
    };
    if days.weekdays.is_some_and(|set| !set.contains(calendar::weekday(date))) {
        let message = date.strftime("%-d %B %Y is a %A").to_string();
        return Err(Refusal::invalid(message, "correct the weekday or the date"));
    }
    Ok(date)
}

fn unclear() -> Refusal {
    let hint = "name one day, as in `tomorrow`, `this Friday` or `March 5`";
    Refusal::invalid("the schedule does not say on which day", hint)
}

fn in_month(days: Set, months: Option<Set>, year: Option<i16>, today: Date) -> Result<Date> {
    let calendar = Calendar { days, months: months.unwrap_or(Set::MONTHS), weekdays: Set::WEEK };
    calendar.require_a_date()?;
    match (year, months.and_then(Set::single), days.single()) {
        (Some(year), Some(month), Some(day)) => existing_date(year, month, day),
        (Some(_), ..) => Err(Refusal::missing("which month", "March 5")),
        // Today's date at a time that has passed is more likely a slip than meant for next year.
        (None, ..) => calendar.dates_from(today).next().ok_or_else(unclear),
    }
}

fn in_week(days: &Days, today: Date, earliest: Date) -> Result<Date> {
    // "Once at 3pm"
    if days.weekdays.is_none() && days.relative.is_none() {
        return Ok(earliest);
    }
    let weekday = days.weekdays.and_then(Set::single).ok_or_else(unclear)?;
    let weekday = Weekday::from_sunday_zero_offset(weekday)?;
    let first_from = |date: Date| date.saturating_add(date.weekday().until(weekday).days());
    // Weeks start on Monday in some countries and on Sunday in others.
    let weeks_ahead = |ahead: i8| {
        let start = |day| today.saturating_add((7 * ahead - today.weekday().since(day)).days());
        let [a, b] = [Weekday::Monday, Weekday::Sunday].map(|day| first_from(start(day)));
        (a.min(b), a.max(b))
    };
    let name = first_from(today).strftime("%A");
    let (typed, (sooner, later)) = match days.relative {
        None => return Ok(first_from(earliest)),
        Some(This) => return Ok(first_from(today)),
        Some(PeriodsAhead(0, Unit::Week)) => (format!("{name} this week"), weeks_ahead(0)),
        Some(PeriodsAhead(_, Unit::Week)) => (format!("{name} next week"), weeks_ahead(1)),
        // To some people "next Friday" is the first one to come, and to others that of next week.
        Some(Next) => (format!("next {name}"), (first_from(today.tomorrow()?), weeks_ahead(1).1)),
        Some(_) => return Err(unclear()),
    };
    // A date in the past cannot be the one that was meant.
    if sooner == later || sooner < today {
        return Ok(later);
    }
    let hint = format!("give the date, as in `{}`", sooner.strftime("%B %-d"));
    Err(Refusal::invalid(format!("`{typed}` could be {sooner} or {later}"), hint))
}

//! The times of day at which a phrase runs.

use jiff::SignedDuration;

use super::syntax::{Phrase, Times, Unit};
use super::time_of_day::{self, DayPart, TimeOfDay};
use crate::schedule::description::clock_time;
use crate::schedule::{DAY, Minutes, Reading, Refusal, Result, Set};
use crate::text::{cited, counted};
use crate::warning::Code;

pub(super) const MIDNIGHT: &str =
    "midnight is read as the start of the day that is named; for its end, write `23:59`";

/// The times of a phrase that repeats, in order. `is_daily` says that it runs on every date.
pub(super) fn all(phrase: &Phrase, is_daily: bool, reading: &mut Reading) -> Result<Vec<Minutes>> {
    let mut times = match phrase.interval.step {
        Some(step) => of_step(&phrase.times, step, reading)?,
        None => of_list(phrase, is_daily, reading)?,
    };
    times.sort_unstable();
    times.dedup();
    let message = "that minute does not fall within the range";
    if times.is_empty() { Err(Refusal::never_fires(message, "widen the range")) } else { Ok(times) }
}

/// The listed times, each with the part of the day that the phrase names.
pub(super) fn listed(Times { at, parts, .. }: &Times) -> Result<Vec<TimeOfDay>> {
    let mut times = at.clone().ok_or_else(|| Refusal::missing("at what time", "at 9am"))?;
    for &part in parts {
        // "Nightly at 2 in the morning" names one part of the day twice.
        let is_same = |time: &TimeOfDay| {
            time.part == Some(part)
                || part == DayPart::Night && time.part == Some(DayPart::Morning) && time.hour < 6
        };
        if !times.iter().all(is_same) && times.iter().all(|time| time.part.is_some()) {
            let message = "the schedule names more parts of the day than its times are in";
            return Err(Refusal::invalid(message, "give the times alone, as in `at 9am and 9pm`"));
        }
        for time in times.iter_mut().filter(|time| time.part.is_none() || is_same(time)) {
            time.part = Some(part);
        }
    }
    Ok(times)
}

/// The times of a phrase that lists them, as in "at 9am and 5pm".
fn of_list(phrase: &Phrase, is_daily: bool, reading: &mut Reading) -> Result<Vec<Minutes>> {
    if phrase.times.need_an_interval() {
        let message = "the schedule does not say how often it runs during the day";
        return Err(Refusal::invalid(message, "add `every hour`, or give only times: `at 9am`"));
    } else if phrase.times.at.is_none() && phrase.interval.count_per(Unit::Day) > 1 {
        return Err(Refusal::missing("at what times", "at 9am and 5pm"));
    } else if phrase.times.at.is_none() {
        let hint = "add that, as in `at 9am`, or let `cron --any` choose";
        return Err(Refusal::invalid("the schedule does not say at what time", hint));
    }
    let times = listed(&phrase.times)?;
    if !is_daily && let Some(time) = times.iter().find(|time| time.is_after_midnight()) {
        return Err(time.which_day_error());
    } else if !is_daily && times.iter().any(TimeOfDay::is_midnight) {
        reading.warn(Code::ReadAs, MIDNIGHT);
    }
    time_of_day::resolve_list(&times, reading)
}

/// The times of a phrase that runs at every `step`. Those past midnight are more than a [`DAY`].
fn of_step(times: &Times, step: SignedDuration, reading: &mut Reading) -> Result<Vec<Minutes>> {
    let misfit = |words: &str| {
        let hint = "give a minute, as in `at :15`, or a range, as in `from 9am to 5pm`";
        Err(Refusal::invalid(format!("{words} does not fit with the interval"), hint))
    };
    let unused_start = times.start.iter().filter(|_| !times.windows.is_empty());
    if step.as_secs() % 60 != 0 {
        return Err(Refusal::invalid("cron cannot count seconds", "use whole minutes"));
    } else if times.working_hours {
        return Err(Refusal::missing("which hours those are", "from 9am to 5pm"));
    } else if let Some(time) = times.at.iter().flatten().chain(unused_start).next() {
        return misfit(&cited(&time.words));
    } else if !times.parts.is_empty() {
        return misfit("a part of the day");
    }
    let (step, mut spans) = (step.as_mins(), windows(&times.windows, reading)?);
    if spans.is_empty() {
        spans.push((first_run(times.start.as_ref(), step, reading)?, DAY - 1));
    }
    let minutes = times.minutes.unwrap_or(Set::of(0)).iter().map(Minutes::from);
    let has_own_minute = spans.iter().any(|(start, _)| start % 60 != 0);
    if times.minutes.is_some() && has_own_minute || minutes.clone().any(|minute| minute >= step) {
        return misfit("the minute");
    }
    let runs = |(start, end)| {
        minutes.clone().flat_map(move |minute| (start + minute..=end).step_by(step as usize))
    };
    Ok(spans.into_iter().flat_map(runs).collect())
}

/// The first and last time of each range. An end past midnight is more than a [`DAY`].
pub(super) fn windows(
    windows: &[(TimeOfDay, TimeOfDay)],
    reading: &mut Reading,
) -> Result<Vec<(Minutes, Minutes)>> {
    let mut spans: Vec<(Minutes, Minutes)> = Vec::new();
    for window @ (first, last) in windows {
        let (start, end) = time_of_day::resolve_window(window, reading)?;
        if start == end {
            let typed = format!("{} to {}", first.words, last.words);
            return Err(Refusal::quoting(&typed, "ends where it starts", "leave the range out"));
        } else if first.is_bare() && spans.last().is_some_and(|(_, previous)| start < *previous) {
            return Err(first.am_or_pm_error());
        }
        spans.push((start, if start < end { end } else { end + DAY }));
    }
    Ok(spans)
}

/// Where steps start that go on all day.
fn first_run(time: Option<&TimeOfDay>, step: Minutes, reading: &mut Reading) -> Result<Minutes> {
    let start = time.map_or(Ok(0), |time| time.resolve(reading))?;
    if start >= step {
        let (first, earliest) = (clock_time(start), clock_time(start % step));
        let message = format!("runs from {first} could stop at midnight or go round the clock");
        let hint = format!("write `from {first} to 23:59`, or `starting at {earliest}`");
        return Err(Refusal::invalid(message, hint));
    } else if DAY % step != 0 && step % 60 != 0 {
        let message = format!("{step} minutes do not divide the day");
        return Err(Refusal::invalid(message, "add a range, as in `from 9am to 5pm`"));
    } else if DAY % step != 0 {
        let (hours, gap) = (step / 60, DAY - (DAY - 1 - start) / step * step);
        let gap = counted(gap as usize / 60, "hour");
        let message = format!(
            "{hours} hours do not divide the day: the count starts again each day, after a gap of {gap}"
        );
        reading.warn(Code::UnevenStep, message);
    }
    Ok(start)
}

//! Chooses the days and times that a phrase leaves open, and reports each choice. The seed is a
//! routine file's name, so changing what a seed yields reschedules users' routines.

use std::ops::RangeInclusive;

use sha2::{Digest as _, Sha256};

use super::run_times;
use super::syntax::{Phrase, Relative, Unit};
use super::time_of_day::{DayPart, TimeOfDay};
use crate::schedule::description::{clock_time, every_weekday_in, join_with_and, ordinals};
use crate::schedule::{DAY, Minutes, Purpose, Reading, Result, Set};
use crate::warning::Code;

/// Daylight saving changes fall outside these hours almost everywhere.
const OFF_PEAK_HOURS: RangeInclusive<Minutes> = 4..=22;
/// These minutes avoid the peak load at the top of the hour.
const OFF_PEAK_MINUTES: RangeInclusive<Minutes> = 5..=55;

/// One of the options, always the same for a seed and a topic.
fn pick<T>(seed: &str, topic: &str, mut options: impl Iterator<Item = T> + Clone) -> Option<T> {
    let digest = Sha256::new().chain_update(topic).chain_update(seed).finalize();
    let number = u32::from_be_bytes([digest[0], digest[1], digest[2], digest[3]]);
    options.nth((number as usize).checked_rem(options.clone().count())?)
}

pub(super) fn fill(phrase: &mut Phrase, reading: &mut Reading) -> Result<()> {
    let (Purpose::Request { seed, .. } | Purpose::File { seed }) = reading.purpose else {
        return Ok(());
    };
    if phrase.interval.step.is_some() {
        fill_hourly(phrase, seed, reading);
        return Ok(());
    }
    if let Some(days) = fill_days(phrase, seed) {
        reading.warn(Code::ChosenTime, format!("no day is given, so this chooses {days}"));
    }
    let (count, Phrase { times, .. }) = (phrase.interval.count_per(Unit::Day), phrase);
    let is_open = times.at.is_none() && times.start.is_none() && times.minutes.is_none();
    let chosen = if is_open && times.windows.is_empty() {
        in_parts_of_day(&std::mem::take(&mut times.parts), seed, count.into())
    } else if is_open && count == 1 && times.between {
        let windows = run_times::windows(&std::mem::take(&mut times.windows), reading)?;
        windows.into_iter().map(|window| within(window, seed)).collect()
    } else {
        Vec::new()
    };
    if !chosen.is_empty() {
        times.at = Some(chosen.iter().copied().map(TimeOfDay::exactly).collect());
        let chosen = join_with_and(chosen.into_iter().map(clock_time));
        reading.warn(Code::ChosenTime, format!("no exact time is given, so this chooses {chosen}"));
    }
    Ok(())
}

/// Chooses for "weekly", "twice a month", "yearly" and "next week", and gives the choice in words.
fn fill_days(Phrase { interval, days, .. }: &mut Phrase, seed: &str) -> Option<String> {
    let is_next = |unit| matches!(days.relative, Some(Relative::PeriodsAhead(1, of)) if of == unit);
    if days.are_named() || interval.daily {
        None
    } else if interval.weekly || is_next(Unit::Week) {
        days.weekdays = Some(match interval.count_per(Unit::Week) {
            1 => Set::of(pick(seed, "weekday", Set::WORKING_WEEK.iter())?),
            2 => Set::from_iter([1, 4]),
            3 => Set::from_iter([1, 3, 5]),
            5 => Set::WORKING_WEEK,
            _ => return None,
        });
        Some(every_weekday_in(days.weekdays?).replacen("every ", "", 1))
    } else if interval.months.is_some() || is_next(Unit::Month) {
        days.of_month = Some(match interval.count_per(Unit::Month) {
            1 => Set::of(1),
            2 => Set::from_iter([1, 15]),
            _ => return None,
        });
        Some(format!("the {}", ordinals(days.of_month?)))
    } else if interval.yearly && !interval.has_count_above_one() {
        let chosen = if days.months.is_some() { "the 1st" } else { "the 1st of January" };
        (days.of_month, days.months) = (Some(Set::of(1)), days.months.or(Some(Set::of(1))));
        Some(chosen.to_owned())
    } else {
        None
    }
}

fn in_parts_of_day(parts: &[DayPart], seed: &str, count: Minutes) -> Vec<Minutes> {
    let in_hours = |first: Minutes, last: Minutes| within((first * 60, last * 60), seed);
    let in_part = |part: &DayPart| match part {
        DayPart::Morning => in_hours(7, 9),
        DayPart::Afternoon => in_hours(13, 17),
        DayPart::Evening => in_hours(18, 21),
        DayPart::Night => in_hours(22, 23),
    };
    let mut times = match (parts.first().map(in_part), count) {
        // All times share one minute, so that they fit one routine.
        (Some(first), _) => parts.iter().map(|part| in_part(part) / 60 * 60 + first % 60).collect(),
        (None, 1) => vec![in_hours(7, 11)],
        // Spread over the waking day.
        (None, ..=7) => {
            (0..count).map(|run| in_hours(7, 9) + 12 / (count - 1) * 60 * run).collect()
        }
        _ => Vec::new(),
    };
    times.dedup();
    times
}

/// Picks a time in the range. It prefers the off-peak hours and minutes, and stays before midnight
/// if the range starts before.
fn within((first, last): (Minutes, Minutes), seed: &str) -> Minutes {
    let times = || (first..last.min(DAY)).filter(|time| OFF_PEAK_MINUTES.contains(&(time % 60)));
    pick(seed, "time", times().filter(|time| OFF_PEAK_HOURS.contains(&(time / 60))))
        .or_else(|| pick(seed, "time", times()))
        .unwrap_or(first)
}

/// Chooses the hours or the minute of an interval.
fn fill_hourly(phrase: &mut Phrase, seed: &str, reading: &mut Reading) {
    let Phrase { interval, days, times, .. } = phrase;
    // The service keeps any hourly schedule but one that runs all day at minute 0.
    let is_hourly = interval.step.is_some_and(|step| step.as_secs() == 3600);
    let is_moved = is_hourly && times.at.is_none() && !times.need_an_interval();
    if times.working_hours && times.windows.is_empty() {
        times.working_hours = false;
        times.windows.push((TimeOfDay::exactly(9 * 60), TimeOfDay::exactly(17 * 60)));
        if !days.are_named() && !interval.daily {
            days.weekdays = Some(Set::WORKING_WEEK);
        }
        reading.warn(Code::ChosenTime, "working hours are read as 09:00 to 17:00");
    } else if is_moved && let Some(minute) = pick(seed, "minute", OFF_PEAK_MINUTES) {
        times.minutes = Some(Set::of(minute as i8));
        reading.warn(Code::ChosenTime, format!("no minute is given, so this chooses :{minute:02}"));
    }
}

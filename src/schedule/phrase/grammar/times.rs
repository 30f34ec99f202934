//! The rules for times of day.

use super::token::{number, ordinal};
use super::words::{Words, require};
use super::{dates, zones};
use crate::schedule::Refusal;
use crate::schedule::phrase::syntax::Phrase;
use crate::schedule::phrase::time_of_day::{DayPart, Notation, TimeOfDay};

const PARTS: &[(&str, DayPart)] = &[
    ("morning|mornings|first thing", DayPart::Morning),
    ("afternoon|afternoons", DayPart::Afternoon),
    ("evening|evenings|end of day|end - of - day|eod", DayPart::Evening),
    ("night|nights|nightly|tonight|overnight", DayPart::Night),
];

/// "at 9am and 5pm", "from 9 to 5", "starting at 1am"
pub(super) fn times(words: &mut Words, Phrase { times, .. }: &mut Phrase) -> Option<()> {
    let is_start = words.skip("starting");
    let has_preposition = words.skip("at exactly|at around|at about|at|around|about|-");
    require(has_preposition || dates::year_number(words.peek(0)).is_none())?;
    let between = words.is_next("between");
    if let Some(windows) = words.attempt(|words| words.list("at", &window)) {
        (times.windows, times.between) = (windows, between);
    } else if words.skip("from") || is_start {
        times.start = Some(time_of_day(words)?);
    } else {
        let listed = times.at.insert(words.list("again|at", &listed_time)?);
        if !has_preposition && listed.iter().all(is_number) {
            let typed = &listed[0].words;
            let hint = format!("write `at {typed}` or add `am` or `pm`, or write `day {typed}`");
            return words.refuse("could be a time or a day", &hint);
        }
    }
    Some(())
}

/// In "at 9am, 5 March" and "at 9am, 2 times a week" the second number is no hour.
fn listed_time(words: &mut Words) -> Option<TimeOfDay> {
    let day = ordinal(words.peek(2)).or(number(words.peek(2)));
    let is_date = dates::month(words.peek(1)).is_some() && day.is_none_or(|day| day > 31);
    require(number(words.peek(0)).is_none() || !is_date && words.peek(1) != "times")?;
    time_of_day(words)
}

/// Each end may have the zone, as in "between 2:00 UTC and 3:00 UTC".
fn window(words: &mut Words) -> Option<(TimeOfDay, TimeOfDay)> {
    let (first, last) =
        words.range(&|words| time_of_day(words).inspect(|_| _ = words.attempt(zones::zone)))?;
    // In "9am-5pm, 10-15 March" the second range is one of days.
    let is_date = dates::month(words.peek(0)).is_some() || words.is_next("of");
    Some((first, last.filter(|last| !(is_date && is_number(last)))?))
}

/// Whether it could as well be a count or a day of the month.
fn is_number(TimeOfDay { words, part, .. }: &TimeOfDay) -> bool {
    number(&words.to_lowercase()).is_some() && !words.starts_with('0') && part.is_none()
}

/// "every 7:15am", "every noon"
pub(super) fn daily_times(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let times = phrase.times.at.insert(words.expect("every")?.list("every|at", &time_of_day)?);
    phrase.interval.daily = true;
    require(times.iter().all(|time| !is_number(time) && !time.words.contains('.')))
}

/// "during business hours"
pub(super) fn working_hours(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    phrase.times.working_hours = true;
    // "On workdays" are days, and "during the workday" are hours.
    let is_during_the = words.optional("only").skip("during|in|within") && words.skip("the");
    require(words.skip(match is_during_the && words.next_as_typed().starts_with("work") {
        true => "weekday|work day|working day",
        false => "business hours|working hours|work hours|office hours",
    }))
}

/// "at :15", "at quarter past", "on the hour"
pub(super) fn minute(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let minutes = words.list("at|on", &|words| minute_of_hour(words.optional("at|on")))?;
    if !minutes.iter().all(|minute| (0..60).contains(minute)) {
        return words.refuse("is not within an hour", "use a minute from :00 to :59");
    }
    phrase.times.minutes = Some(minutes.into_iter().map(|minute| minute as i8).collect());
    Some(())
}

fn minute_of_hour(words: &mut Words) -> Option<i64> {
    let named = [("the half hour|the half - hour", 30), ("the hour|the top of the hour", 0)];
    if let Some(minute) = words.one_of(&named) {
        return Some(minute);
    } else if words.skip("minute|min") {
        return words.word(number).map(i64::from);
    } else if words.skip("the") {
        return words.word(ordinal).filter(|_| words.skip("minute")).map(i64::from);
    }
    let after_colon = |word: &str| number(word.strip_prefix(':').filter(|_| word.len() == 3)?);
    let minute = words.word(after_colon).inspect(|_| _ = words.skip("past")).map(i64::from);
    let minute = minute.or_else(|| offset(words))?;
    // "Quarter past 9" is a time.
    require(words.skip("the hour") || words.attempt(hour).is_none())?;
    Some(if minute < 0 { 60 + minute } else { minute })
}

/// "half past", "10 past", "quarter to"
fn offset(words: &mut Words) -> Option<i64> {
    let named = words.one_of(&[("half", 30), ("a quarter|quarter", 15)]);
    let minutes = i64::from(named.or_else(|| words.word(number))?);
    // A plain "10 to 5" is a range of hours.
    if (words.skip("minutes|minute|mins|min") || named.is_some()) && words.skip("to|before") {
        return Some(-minutes);
    }
    words.skip("past|after").then_some(minutes)
}

/// "every morning", "in the evening"
pub(super) fn day_part(words: &mut Words, Phrase { times, .. }: &mut Phrase) -> Option<()> {
    if words.skip("at the end of every day") {
        times.parts.push(DayPart::Evening);
        return Some(());
    }
    let part = |words: &mut Words| words.optional("every|in the|at").one_of(PARTS);
    times.parts.push(part(words)?);
    // In "morning at 8 and evening at 6" each part has its own time, and so its own clause.
    times.parts.extend(words.attempt(|words| part(words.expect("and")?)));
    Some(())
}

fn time_of_day(words: &mut Words) -> Option<TimeOfDay> {
    let start = words.position;
    let offset = words.attempt(offset);
    let (hour, minute, notation) = hour(words)?;
    let typed = words.since(start).to_owned();
    let hours = if matches!(notation, Notation::Am | Notation::Pm) { 1..=12 } else { 0..=23 };
    let minutes_fit = minute < 60 && offset.is_none_or(|offset| offset.abs() < 60 && minute == 0);
    if !hours.contains(&hour) || !minutes_fit {
        let hint = "write `9am`, `9:30pm` or `00:00` to `23:59`; a minute of each hour is `:30`";
        return words.accept(Err(Refusal::quoting(&typed, "is not a time of day", hint)));
    }
    let part = words.attempt(|words| words.expect("in the|at")?.one_of(PARTS));
    Some(TimeOfDay { hour, minute: minute + offset.unwrap_or(0), notation, part, words: typed })
}

/// "9", "9:30pm", "0930", "noon"
fn hour(words: &mut Words) -> Option<(i64, i64, Notation)> {
    if words.skip("noon|12 noon|12:00 noon") {
        return Some((12, 0, Notation::Pm));
    } else if words.skip("midnight|12 midnight|12:00 midnight") {
        return Some((0, 0, Notation::Midnight));
    }
    let (hour, minute, notation) = words.word(digits)?;
    // "9h30"
    if minute == 0 && words.touches_next() && number(words.peek(1)).is_some() && words.skip("h") {
        let minute = words.word(|word| number(word).filter(|_| word.len() == 2))?;
        return Some((hour, minute.into(), Notation::TwentyFourHour));
    }
    let suffixes =
        [("am|a", Notation::Am), ("pm|p", Notation::Pm), ("h|hrs", Notation::TwentyFourHour)];
    let is_article = words.optional("o'clock").is_next("a day|a week|a month|a year");
    let notation = if is_article { notation } else { words.one_of(&suffixes).unwrap_or(notation) };
    words.skip("sharp");
    Some((hour, minute, notation))
}

fn digits(word: &str) -> Option<(i64, i64, Notation)> {
    let (hour, minute) = match *Vec::from_iter(word.split([':', '.'])) {
        [packed] if matches!(packed.len(), 3 | 4) && packed.parse::<u16>().is_ok() => {
            packed.split_at(packed.len() - 2)
        }
        [hour] => (hour, ""),
        [hour, minute] | [hour, minute, "00"] if minute.len() == 2 => (hour, minute),
        _ => return None,
    };
    let notation = match minute {
        _ if hour.starts_with('0') || number(hour)? > 12 => Notation::TwentyFourHour,
        "" => Notation::Bare,
        _ => Notation::BareWithMinutes,
    };
    let minute = if minute.is_empty() { 0 } else { number(minute)? };
    Some((number(hour)?.into(), minute.into(), notation))
}

//! Words to clauses: the loop, and the rules for how often and how soon.

use jiff::Span;

use super::clause::{Clause, Clauses, Said, Unit};
use super::words::{Reading, Stop, Words};
use super::{dates, limits, place, time, token};
use crate::schedule::Refusal;
use crate::schedule::set::Set;
use crate::text::{self, cited};

type Rule = fn(&mut Words) -> Reading<Vec<Clause>>;

/// The first rule that matches wins.
const RULES: [Rule; 12] = [
    limits::beyond_cron,
    interval,
    frequency,
    delay,
    named_day,
    dates::exception,
    time::minute,
    dates::weekdays,
    dates::dates,
    time::times,
    time::day_part,
    dates::year,
];

pub(super) fn clauses(typed: &str) -> Result<Clauses, Refusal> {
    let mut words = Words::new(typed);
    let mut clauses = Clauses::default();
    words.skip("run|runs|repeat|repeats");
    while !words.is_at_end() {
        let is_added = words.skip("and");
        let start = words.position();
        let found = match next_clauses(&mut words)? {
            Some(found) => found,
            None => words
                .attempt(|words| place::zone(words, &mut clauses.notes))?
                .ok_or_else(|| limits::not_understood(&words))?,
        };
        let typed = words.since(start);
        if is_added {
            return Err(Refusal::invalid(
                format!("{} starts a second schedule", cited(&format!("and {typed}"))),
                limits::ONE_SCHEDULE,
            ));
        }
        let repeats = token::split(typed).iter().any(|token| implies_repetition(&token.text));
        clauses.unused.extend(found.into_iter().map(|clause| Said {
            clause,
            words: typed.to_owned(),
            repeats,
        }));
        while words.skip(",") {}
    }
    Ok(clauses)
}

fn next_clauses(words: &mut Words) -> Result<Option<Vec<Clause>>, Refusal> {
    for rule in RULES {
        if let Some(found) = words.attempt(rule)? {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

fn implies_repetition(word: &str) -> bool {
    matches!(word, "every" | "nightly" | "mornings" | "afternoons" | "evenings" | "nights")
        || dates::is_plural_weekday(word)
}

pub(super) fn unit(words: &mut Words) -> Reading<Unit> {
    words.one_of(&[
        ("second|seconds|sec|secs|s", Unit::Second),
        ("minute|minutes|min|mins|m", Unit::Minute),
        ("hour|hours|hr|hrs|h", Unit::Hour),
        ("day|days|d", Unit::Day),
        ("week|weeks|wk|wks|w", Unit::Week),
        ("month|months", Unit::Month),
        ("quarter|quarters", Unit::Quarter),
        ("year|years", Unit::Year),
    ])
}

fn adverb(words: &mut Words) -> Reading<Unit> {
    words.one_of(&[
        ("hourly", Unit::Hour),
        ("daily|everyday", Unit::Day),
        ("weekly", Unit::Week),
        ("monthly", Unit::Month),
        ("quarterly", Unit::Quarter),
        ("yearly", Unit::Year),
    ])
}

/// "daily", "every 2 hours", "of the month"
fn interval(words: &mut Words) -> Reading<Vec<Clause>> {
    let start = words.position();
    if words.sees("every week day|on every week day") {
        return Err(Stop::Mismatch);
    }
    let (count, unit) = if let Ok(unit) = adverb(words) {
        (1, unit)
    } else if words.skip("semiannually|semi - yearly|half - yearly") {
        (6, Unit::Month)
    } else if words.skip("of the") {
        (1, unit(words)?)
    } else {
        words.skip("once|of|on|in");
        words.expect("every")?;
        let count = words.attempt(multiple)?.unwrap_or(1);
        (count, unit(words)?)
    };
    Ok(vec![every(count, unit, words.since(start))?])
}

/// The "2", "other" or "third" between "every" and a unit.
fn multiple(words: &mut Words) -> Reading<u32> {
    if let Ok(count) = words.one_of(&[("other", 2), ("single", 1)]).or_else(|_| words.number()) {
        return Ok(count);
    }
    let count = words.word(token::ordinal)?;
    // "Every 15th day of the month" is a date.
    let is_interval = words.sees("hour|day|week|month|year") && !words.sees("day of");
    if is_interval && count > 1 { Ok(count) } else { Err(Stop::Mismatch) }
}

/// Restates an interval in hours, months, or one of a larger unit.
fn every(count: u32, unit: Unit, typed: &str) -> Result<Clause, Refusal> {
    let (count, unit) = match (count, unit) {
        (0, _) => {
            return Err(Refusal::invalid(
                format!("{} is not an interval", cited(typed)),
                "use a number above 0, as in `every 2 hours`",
            ));
        }
        (..3600, Unit::Second) => {
            return Err(Refusal::too_frequent(&text::counted(count as usize, "second")));
        }
        (..60, Unit::Minute) => {
            return Err(Refusal::too_frequent(&text::counted(count as usize, "minute")));
        }
        (_, Unit::Second) if count.is_multiple_of(60) => {
            return every(count / 60, Unit::Minute, typed);
        }
        (_, Unit::Minute) if count.is_multiple_of(60) => {
            return every(count / 60, Unit::Hour, typed);
        }
        (_, Unit::Hour) if count.is_multiple_of(24) => return every(count / 24, Unit::Day, typed),
        (7, Unit::Day) => (1, Unit::Week),
        (12, Unit::Month) | (4, Unit::Quarter) => (1, Unit::Year),
        (1 | 2, Unit::Quarter) => (count * 3, Unit::Month),
        (1, _) | (..24, Unit::Hour) | (2 | 3 | 4 | 6, Unit::Month) => (count, unit),
        _ => return Err(limits::uneven_interval(typed, count, unit)),
    };
    Ok(Clause::Every(count as i8, unit))
}

/// "once", "twice a day", "3 times per week"
fn frequency(words: &mut Words) -> Reading<Vec<Clause>> {
    let start = words.position();
    let count = words
        .one_of(&[("just once|only once|once", 1), ("twice", 2), ("thrice", 3)])
        .or_else(|_| {
            let count = words.number()?;
            words.expect("times|time").map(|()| count)
        })?;
    let period = words.attempt(|words| {
        adverb(words).or_else(|_| words.expect("a|per|every|/").and_then(|()| unit(words)))
    })?;
    match (count, period) {
        // "Once every Monday" goes on to say how often.
        (1, None) if words.sees("every") => Ok(Vec::new()),
        (1, None) => Ok(vec![Clause::Once]),
        (0, _) | (_, None) => Err(Stop::Mismatch),
        (2.., Some(Unit::Hour)) | (25.., Some(Unit::Day)) => {
            Err(Refusal::too_frequent("less than 60 minutes").into())
        }
        (1, Some(Unit::Hour)) => Ok(vec![Clause::Every(1, Unit::Hour)]),
        (_, Some(unit)) => {
            Ok(vec![every(1, unit, words.since(start))?, Clause::TimesPer(count, unit)])
        }
    }
}

/// "in 1 hour and 30 minutes", "2 days from now"
fn delay(words: &mut Words) -> Reading<Vec<Clause>> {
    let start = words.position();
    let has_preposition = words.skip("in");
    let mut amounts = vec![amount(words)?];
    while let Some(next) = words.attempt(|words| {
        words.skip("and|,");
        amount(words)
    })? {
        amounts.push(next);
    }
    if !words.skip("from now") && !has_preposition {
        return Err(Stop::Mismatch);
    }
    let total = |wanted| {
        amounts
            .iter()
            .filter(|(_, unit)| *unit == wanted)
            .map(|(count, _)| i64::from(*count))
            .sum::<i64>()
    };
    let span = Span::new()
        .try_seconds(total(Unit::Second) + 60 * total(Unit::Minute) + 3600 * total(Unit::Hour))
        .and_then(|span| span.try_days(total(Unit::Day) + 7 * total(Unit::Week)))
        .and_then(|span| {
            span.try_months(total(Unit::Month) + 3 * total(Unit::Quarter) + 12 * total(Unit::Year))
        });
    let span = span.map_err(|_| {
        Refusal::invalid(format!("{} is too far away", cited(words.since(start))), limits::YEARS)
    })?;
    Ok(vec![Clause::After(span)])
}

fn amount(words: &mut Words) -> Reading<(u32, Unit)> {
    let fractions = [
        ("half a hour|a half hour", 30),
        ("a quarter of a hour|a quarter hour", 15),
        ("a hour and a half", 90),
    ];
    if let Ok(minutes) = words.one_of(&fractions) {
        return Ok((minutes, Unit::Minute));
    }
    let count = if words.skip("a") { 1 } else { words.number()? };
    Ok((count, unit(words)?))
}

/// "tomorrow", "this Friday", "next month"
fn named_day(words: &mut Words) -> Reading<Vec<Clause>> {
    words.skip("on|of");
    if let Ok(days) = words.one_of(&[
        ("today", 0),
        ("tomorrow", 1),
        ("the day after tomorrow|day after tomorrow", 2),
    ]) {
        return Ok(vec![Clause::DaysAhead(days)]);
    }
    if words.sees("tonight|this morning|this afternoon|this evening") {
        words.skip("this");
        return Ok([vec![Clause::DaysAhead(0)], time::day_part(words)?].concat());
    }
    let which = if words.skip("this coming|the coming|coming|this") {
        Clause::Coming
    } else {
        words.expect("next")?;
        match words.one_of(&[("week", Unit::Week), ("month", Unit::Month), ("year", Unit::Year)]) {
            Ok(unit) => return Ok(vec![Clause::Next(unit)]),
            Err(_) => Clause::Following,
        }
    };
    Ok(vec![which, Clause::Weekdays(Set::of(words.word(dates::weekday)?))])
}

//! The rules for intervals, counts and durations.

use jiff::{SignedDuration, Span};

use super::dates;
use super::token::{number, ordinal};
use super::words::{Words, require};
use crate::schedule::phrase::syntax::{Interval, LAST_DAY, Phrase, Relative, Unit};
use crate::schedule::{Nth, Period, Refusal, Set};

const UNITS: &[(&str, Unit)] = &[
    ("second|seconds|sec|secs|s", Unit::Second),
    ("minute|minutes|min|mins|m", Unit::Minute),
    ("hour|hours|hr|hrs|h", Unit::Hour),
    ("day|days|d", Unit::Day),
    ("week|weeks|wk|wks|w", Unit::Week),
    ("month|months|mos", Unit::Month),
    ("quarter|quarters", Unit::Quarter),
    ("year|years", Unit::Year),
];

const ADVERBS: &[(&str, Unit)] = &[
    ("hourly", Unit::Hour),
    ("daily|everyday", Unit::Day),
    ("weekly", Unit::Week),
    ("monthly", Unit::Month),
    ("quarterly", Unit::Quarter),
    ("yearly", Unit::Year),
];

/// "daily", "every 2 hours", "of the month"
pub(super) fn interval(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    require(!words.is_next("every week day|on every week day"))?;
    let named = [
        ("semiannually|semi - yearly|half - yearly", (6, Unit::Month)),
        ("half hourly|half - hourly", (30, Unit::Minute)),
        ("biweekly|bi - weekly|fortnightly|every fortnight", (2, Unit::Week)),
        ("of month", (1, Unit::Month)),
        ("7 days a week|seven days a week", (1, Unit::Day)),
    ];
    let named = words.one_of(ADVERBS).map(|unit| (1, unit)).or_else(|| words.one_of(&named));
    let (count, unit) = if let Some(named) = named {
        named
    } else if words.skip("bimonthly|bi - monthly") {
        return words.refuse("has two meanings", "write `twice a month` or `every 2 months`");
    } else if words.skip("of the") {
        (1, words.one_of(UNITS)?)
    } else {
        words.optional("once|of|on|in").expect("every")?;
        words.attempt(fraction).or_else(|| match words.attempt(multiple) {
            // Without a number, "mo" is Monday.
            Some(count) if words.skip("mo") => Some((count, Unit::Month)),
            count => Some((count.unwrap_or(1), words.one_of(UNITS)?)),
        })?
    };
    phrase.interval = every(words, count, unit)?;
    if matches!(unit, Unit::Month | Unit::Quarter) {
        words.attempt(|words| dates::numbered_days(words, &mut phrase.days));
    }
    Some(())
}

/// The "2", "other" or "third" between "every" and a unit.
fn multiple(words: &mut Words) -> Option<u32> {
    words.one_of(&[("other", 2), ("single", 1)]).or_else(|| words.word(number)).or_else(|| {
        let count = words.word(ordinal).filter(|count| *count > 1)?;
        // "Every 15th day of the month" is a date.
        (words.is_next("hour|day|week|month|year") && !words.is_next("day of")).then_some(count)
    })
}

/// "1.5 hours" or "2 and a half hours", in minutes.
fn fraction(words: &mut Words) -> Option<(u32, Unit)> {
    let named = words.one_of(&[
        ("half a hour|half hour|half - hour", 30),
        ("quarter of a hour|quarter hour", 15),
        ("hour and a half", 90),
    ]);
    if let Some(minutes) = named {
        return Some((minutes, Unit::Minute));
    }
    // "1.30 hours" may be meant as 90 minutes, so only the plain fractions count.
    let mut decimals = [(".25", 15), (".5", 30), (".75", 45)].into_iter();
    let decimal = decimals.find_map(|(digits, minutes)| {
        Some((words.word(|word| number(word.strip_suffix(digits)?))?, minutes))
    });
    let (hours, minutes) =
        decimal.or_else(|| words.word(number).zip(words.skip("and a half").then_some(30)))?;
    words.expect("hours|hour|hrs|hr|h")?;
    Some((hours.saturating_mul(60).saturating_add(minutes), Unit::Minute))
}

/// Converts an interval to the largest unit that holds it, with a cycle where cron cannot count it.
fn every(words: &mut Words, count: u32, unit: Unit) -> Option<Interval> {
    let [daily, weekly, yearly] = [Unit::Day, Unit::Week, Unit::Year].map(|other| unit == other);
    let months = (unit == Unit::Month).then_some(1);
    let each = Interval { daily, weekly, months, yearly, repeats: true, ..Interval::default() };
    let cycle = |length: u32, period| Some((length as i16, period));
    let hint = "use whole hours from 1 to 23, whole days, or up to 5 years, as in `every 2 hours`";
    Some(match (count, unit) {
        (0, _) => words.refuse("is not an interval", hint)?,
        (_, Unit::Second) if count.is_multiple_of(60) => every(words, count / 60, Unit::Minute)?,
        (_, Unit::Minute) if count.is_multiple_of(60) => every(words, count / 60, Unit::Hour)?,
        (_, Unit::Hour) if count.is_multiple_of(24) => every(words, count / 24, Unit::Day)?,
        (_, Unit::Day) if count.is_multiple_of(7) => every(words, count / 7, Unit::Week)?,
        (_, Unit::Month) if count.is_multiple_of(12) => every(words, count / 12, Unit::Year)?,
        (_, Unit::Quarter) => every(words, count.saturating_mul(3), Unit::Month)?,
        (..3600, Unit::Second) => step(count),
        (..720, Unit::Minute) => step(count * 60),
        (..24, Unit::Hour) => step(count * 3600),
        (1, _) => each,
        (2 | 3 | 4 | 6, Unit::Month) => Interval { months: Some(count as i8), ..each },
        (..=366, Unit::Day) => Interval { cycle: cycle(count, Period::Day), ..each },
        (..=104, Unit::Week) => Interval { cycle: cycle(count, Period::Week), ..each },
        (..=60, Unit::Month) => Interval { cycle: cycle(count, Period::Month), ..each },
        (..=5, Unit::Year) => Interval { cycle: cycle(12 * count, Period::Month), ..each },
        _ => words.refuse("is not an interval that cron can count", hint)?,
    })
}

fn step(seconds: u32) -> Interval {
    let step = Some(SignedDuration::from_secs(seconds.into()));
    Interval { step, repeats: true, ..Interval::default() }
}

/// "every other Friday"
pub(super) fn alternate_weeks(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let is_other = words.optional("on").skip("every other|every alternate|alternate|alternating");
    let weeks = if is_other { 2 } else { words.expect("every")?.word(number)? };
    let days = dates::weekday_set(words)?;
    if days.len() > 4 {
        let hint = "name the days, as in `Mon, Wed and Fri`, or write `every 2 weeks on weekdays`";
        return words.refuse("has two meanings", hint);
    }
    (phrase.interval, phrase.days.weekdays) = (every(words, weeks, Unit::Week)?, Some(days));
    Some(())
}

/// "once", "twice a day", "3 times per week"
pub(super) fn frequency(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let named = words.one_of(&[("just once|only once|once", 1), ("twice", 2), ("thrice", 3)]);
    let count = named.or_else(|| {
        let count = words.word(number)?;
        let noun = if words.is_next("days a week|days per week") { "days" } else { "times|time" };
        words.skip(noun).then_some(count)
    })?;
    let per_unit = |words: &mut Words| words.expect("a|per|every|/")?.one_of(UNITS);
    let period = words.one_of(ADVERBS).or_else(|| words.attempt(per_unit));
    phrase.interval = match (count, period) {
        (0, _) | (2.., None) => return None,
        // "Once every Monday" goes on to say how often.
        (1, None) => Interval { once: !words.is_next("every"), ..Interval::default() },
        (_, Some(Unit::Minute)) => step(60 / count),
        (_, Some(Unit::Hour)) => step(3600 / count),
        (25.., Some(Unit::Day)) => step(24 * 3600 / count),
        (_, Some(unit)) => Interval { counts: vec![(count, unit)], ..every(words, 1, unit)? },
    };
    Some(())
}

/// "the first and third Monday", "the last business day of each quarter", "month end"
pub(super) fn nth(words: &mut Words, Phrase { interval, days, .. }: &mut Phrase) -> Option<()> {
    let is_every = words.optional("but only|only").optional("on|at").skip("every");
    let of_week = [("starting of every week|start of every week", 1), ("end of every week", 5)];
    let of_period = [
        ("month end|month - end|end of month|end of the month|end of every month", 1),
        ("end of quarter|end of the quarter|end of every quarter", 3),
    ];
    if let Some(weekday) = words.optional("the").one_of(&of_week) {
        days.weekdays = Some(Set::of(weekday));
    } else if let Some(ahead) = words.one_of(&[("end of this month", 0), ("end of next month", 1)])
    {
        days.places = Some(vec![LAST_DAY]);
        days.relative = Some(Relative::PeriodsAhead(ahead, Unit::Month));
    } else if let Some(months) = words.one_of(&of_period) {
        days.places = Some(vec![LAST_DAY]);
        (interval.months, interval.repeats) = (Some(months), true);
    } else {
        let places = days.places.insert(dates::places(words)?);
        let names_period = words.is_next("of|in|every|monthly") && !words.is_next("in the");
        let counts_weeks = matches!(**places, [Nth { place: 2.., among }] if among.len() == 1);
        if counts_weeks && is_every && !names_period {
            let hint = "add `of the month`, or count in weeks, as in `every 2 weeks on Tuesday`";
            return words.refuse("has two meanings", hint);
        }
        let period = words.attempt(|words| {
            let mut period = Phrase::default();
            self::interval(words, &mut period)?;
            (period.interval.step.is_none() && !period.days.are_named()).then_some(period.interval)
        });
        *interval = period.unwrap_or_default();
    }
    Some(())
}

/// "in 1 hour and 30 minutes", "2 days from now"
pub(super) fn delay(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let has_preposition = words.skip("in about|in around|in|after");
    let span = duration(words)?;
    require(words.skip("from now|from today|later") || has_preposition)?;
    phrase.days.relative = Some(Relative::After(words.accept(span)?));
    Some(())
}

/// "1 hour and 30 minutes". The error is for one that is too long to count.
pub(super) fn duration(words: &mut Words) -> Option<Result<Span, Refusal>> {
    let mut amounts = vec![amount(words)?];
    amounts.extend(words.repeated(|words| amount(words.optional("and|,"))));
    let total = |wanted| -> i64 {
        amounts.iter().filter(|(_, unit)| *unit == wanted).map(|(count, _)| i64::from(*count)).sum()
    };
    let seconds = total(Unit::Second) + 60 * total(Unit::Minute) + 3600 * total(Unit::Hour);
    let days = total(Unit::Day) + 7 * total(Unit::Week);
    let months = total(Unit::Month) + 3 * total(Unit::Quarter) + 12 * total(Unit::Year);
    let span = Span::new().try_seconds(seconds);
    Some(span.and_then(|span| span.try_days(days)?.try_months(months)).map_err(Refusal::from))
}

fn amount(words: &mut Words) -> Option<(u32, Unit)> {
    let has_article = words.skip("a");
    words.attempt(fraction).or_else(|| {
        let count = if has_article { 1 } else { words.word(number)? };
        Some((count, words.one_of(UNITS)?))
    })
}

//! The rules for what limits the runs: exceptions, and one day, a first day or a last day.

use super::words::{Words, require};
use super::{dates, intervals, times};
use crate::schedule::phrase::syntax::{Days, Exception, Phrase, Relative, Spelling, Unit};
use crate::schedule::{Condition, Set};

/// "except Sundays", "but not in December", "except December 25"
pub(super) fn exception(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    const EXCEPT: &str =
        "except for|except|but not|but never|but except|not|never|apart from|other than";
    // "But Sunday" leaves a day out, and "but on Sunday" does not.
    if words.skip(EXCEPT) {
        words.skip("on|in|during|at");
    } else {
        words.expect("but")?;
    }
    let places = words.attempt(|words| dates::places(words.optional("the")));
    let exception = if let Some(places) = places {
        words.skip("of the month|of every month");
        Exception::Dates(Condition::NotNth(places))
    } else if let Some(days) = words.attempt(|words| dates::weekday_set(words.optional("the"))) {
        Exception::Weekdays(days)
    } else {
        match dates::date_list(words)? {
            (Some(days), Some(months)) => Exception::Dates(Condition::NotOn { days, months }),
            (Some(days), None) => Exception::Days(days, spelling(words)),
            (None, months) => Exception::Months(months?),
        }
    };
    (phrase.days.exceptions, phrase.interval.repeats) = (vec![exception], true);
    Some(())
}

fn spelling(words: &Words) -> Spelling {
    if words.read_since(words.clause_start).any(|word| matches!(word, "day" | "days")) {
        Spelling::WithDay
    } else if words.since(words.clause_start).contains(|c: char| c.is_ascii_digit()) {
        Spelling::Digits
    } else {
        Spelling::Words
    }
}

/// "including weekends"
pub(super) fn inclusion(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    words.expect("including on|including the|including|even on")?;
    (phrase.days.included, phrase.interval.repeats) = (dates::weekday_set(words)?, true);
    Some(())
}

/// "starting Monday", "from June 1 to June 15", "until March 5", "for 2 weeks"
pub(super) fn bounds(words: &mut Words, Phrase { bounds, .. }: &mut Phrase) -> Option<()> {
    if words.skip("for the next|for") {
        let span = intervals::duration(words)?.ok();
        let span = span.filter(|span| span.get_seconds() == 0 && !span.is_zero());
        let hint = "count in days, weeks or months, or give the hours: `from 2pm to 9pm today`";
        bounds.lasting = Some(span.or_else(|| words.refuse("is not a number of days", hint))?);
    } else if words.skip("between") {
        (bounds.first, bounds.last) = (Some(day(words)?), Some(day(words.expect("and|to|-")?)?));
    } else if words.skip("starting from|starting|from|as of") {
        bounds.first = Some(day(words)?);
        bounds.last = words.attempt(|words| day(words.expect("to|-")?));
    } else {
        // The tokenizer normalizes "until" and "through" to "to". A literal "to" needs a "from".
        let word = words.next_as_typed();
        require(word != "to" && words.skip("to|ending|ends"))?;
        let is_whole = words.skip("the end of|end of") || word.starts_with("thr");
        let last = bounds.last.insert(day(words)?);
        let is_counted = matches!(last.relative, Some(Relative::DaysAhead(_) | Relative::After(_)));
        if !(is_whole || is_counted || last.are_named()) {
            let hint = "give the last day, or put `the end of` after `until`";
            return words.refuse("could end at its start or its end", hint);
        }
    }
    Some(())
}

/// One day, or a week, month or year.
fn day(words: &mut Words) -> Option<Days> {
    let relative = words.one_of(&[
        ("now on|now", Relative::DaysAhead(0)),
        ("the week", Relative::PeriodsAhead(0, Unit::Week)),
        ("the month|month", Relative::PeriodsAhead(0, Unit::Month)),
        ("the year|year", Relative::PeriodsAhead(0, Unit::Year)),
    ]);
    let mut named = Phrase { days: Days { relative, ..Days::default() }, ..Phrase::default() };
    let is_read = |rule: fn(&mut Words, &mut Phrase) -> _| {
        words.attempt(|words| rule(words, &mut named)).is_some()
    };
    if relative.is_some() || [intervals::delay, named_day].into_iter().any(is_read) {
        return named.times.parts.is_empty().then_some(named.days);
    }
    let weekday = words.attempt(|words| words.optional("on").word(dates::weekday));
    let comma = if weekday.is_some() { "," } else { "on" };
    if let Some(date) = words.attempt(|words| dates::one_date(words.optional(comma))) {
        named.days = date;
        words.attempt(|words| dates::year(words.optional(","), &mut named));
    } else if weekday.is_none() {
        dates::year(words, &mut named)?;
    }
    Some(Days { weekdays: weekday.map(Set::of), ..named.days })
}

/// "tomorrow", "this Friday", "next month"
pub(super) fn named_day(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let days = [("today", 0), ("tomorrow", 1), ("the day after tomorrow|day after tomorrow", 2)];
    let period = |words: &mut Words| {
        let ahead = words.one_of(&[("this", 0), ("next", 1)])?;
        let units = [("week", Unit::Week), ("month", Unit::Month), ("year", Unit::Year)];
        Some(Relative::PeriodsAhead(ahead, words.one_of(&units)?))
    };
    phrase.days.relative = Some(if let Some(days) = words.optional("on|of").one_of(&days) {
        Relative::DaysAhead(days)
    } else if words.is_next("tonight|this morning|this afternoon|this evening") {
        times::day_part(words.optional("this"), phrase)?;
        Relative::DaysAhead(0)
    } else if let Some(period) = words.attempt(period) {
        period
    } else {
        let this = ("this coming|the coming|coming|this", Relative::This);
        let which = words.one_of(&[this, ("next", Relative::Next)])?;
        phrase.days.weekdays = Some(Set::of(words.word(dates::weekday)?));
        which
    });
    Some(())
}

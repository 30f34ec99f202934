//! What is refused, and the nearest thing that works.

use super::clause::{Clause, Unit};
use super::words::{Reading, Stop, Words};
use super::{dates, token};
use crate::schedule::Refusal;
use crate::schedule::description::{MONTHS, WEEKDAYS};
use crate::schedule::set::Set;
use crate::text::{self, cited};

pub(super) const ONE_SCHEDULE: &str = "a routine has one list of times and one list of days, as in `Mon and Fri at 9am and 5pm`; for anything else, make a routine for each part";
pub(super) const YEARS: &str = "use a year from 1970 to 8999";
const NO_BOUNDS: &str = "cron has no first or last date: create the routine when it should start, and pause it when it should end";

pub(super) fn cannot_say(typed: &str, hint: impl Into<String>) -> Refusal {
    Refusal::invalid(format!("cron cannot say {}", cited(typed)), hint)
}

pub(super) fn no_such_date(date: &str) -> Refusal {
    Refusal::never_fires(
        format!("there is no such date as {date}"),
        "choose a day that the month has",
    )
}

pub(super) fn uneven_interval(typed: &str, count: u32, unit: Unit) -> Refusal {
    let hint = match (count, unit) {
        (_, Unit::Second) | (..120, Unit::Minute) => {
            "the nearest are `every hour` and `every 2 hours`"
        }
        (_, Unit::Minute) => "use whole hours, as in `every 3 hours`",
        (_, Unit::Hour) => "the nearest are `every 12 hours` and `every day at 9am`",
        (..7, Unit::Day) => "name the days, as in `Mon, Wed and Fri at 9am`",
        (..21, Unit::Day) | (2, Unit::Week) => "the nearest is `on the 1st and 15th at 9am`",
        (_, Unit::Day | Unit::Week) => {
            "the nearest are `every Monday at 9am` and `monthly on the 1st at 9am`"
        }
        (..12, Unit::Month) => "name the months, as in `on the 1st of Jan, Jun and Nov at 9am`",
        _ => "the nearest is `every year on January 1 at 9am`",
    };
    cannot_say(typed, hint)
}

/// Never matches: it refuses the well-known things that cron cannot say.
pub(super) fn beyond_cron(words: &mut Words) -> Reading<Vec<Clause>> {
    let start = words.position();
    if words.skip("every half hour|every half a hour|every half - hour|half hourly|half - hourly|every quarter hour|every quarter of a hour") {
        return Err(Refusal::too_frequent("less than 60 minutes").into());
    }
    while words.skip("on|at|every|the") {}
    let hint = if words.skip("biweekly|bi - weekly|fortnightly|fortnight|bimonthly|bi - monthly") {
        "the nearest are `on the 1st and 15th at 9am` and `every 2 months on the 1st at 9am`"
            .to_owned()
    } else if words.skip(
        "last day|end of the month|end of every month|end of month|month end|month - end|last of",
    ) {
        "the nearest are `monthly on the 28th at 9am` and `monthly on the 1st at midnight`"
            .to_owned()
    } else if words.skip("other|alternate|alternating|2|two") {
        let days = name(dates::weekday_set(words)?);
        format!("the nearest is `every {days} at 9am`, with a prompt that stops every other time")
    } else {
        let nth = |word: &str| {
            token::ordinal(word).filter(|nth| *nth <= 5).or((word == "last").then_some(0))
        };
        words.list("the", |words| words.word(nth))?;
        let days = name(dates::weekday_set(words)?);
        format!(
            "the nearest is `every {days} at 9am`, with a prompt that stops unless it is the right one of the month"
        )
    };
    Err(Stop::from(cannot_say(words.since(start), hint)))
}

fn name(weekdays: Set) -> &'static str {
    match weekdays.only() {
        Some(day) => WEEKDAYS[day as usize],
        None if weekdays == Set::WEEKEND => "weekend",
        None => "weekday",
    }
}

pub(super) fn not_understood(words: &Words) -> Refusal {
    const EXAMPLES: &str = "give the schedule alone, as in `every weekday at 9am`, `monthly on the 1st at 17:30` or `tomorrow at 3pm`";
    const HOURS: &str = "give the first and last hour, as in `every hour from 9am to 5pm`";
    const COMMON: [&str; 22] = [
        "every",
        "day",
        "daily",
        "hour",
        "hours",
        "hourly",
        "minutes",
        "week",
        "weekly",
        "weekday",
        "weekdays",
        "weekend",
        "month",
        "monthly",
        "quarterly",
        "yearly",
        "today",
        "tomorrow",
        "noon",
        "midnight",
        "morning",
        "except",
    ];
    let Some(obstacle) = words.obstacle() else {
        return Refusal::invalid(
            format!("the schedule ends too soon, after {}", cited(words.last())),
            EXAMPLES,
        );
    };
    let word = obstacle.to_lowercase();
    let is_time = |word: &str| {
        word.contains(':') || matches!(word, "am" | "pm" | "noon" | "midnight" | "night")
    };
    let bounds_hours =
        words.sees("to|after|before|except") && (1..=3).any(|ahead| is_time(words.peek(ahead)));
    let hint = match &*word {
        _ if bounds_hours => HOURS.to_owned(),
        _ if words.sees("starting|to|ending|for|after|before")
            || words.sees("from") && dates::month(words.peek(1)).is_some() =>
        {
            NO_BOUNDS.to_owned()
        }
        "business" | "working" | "work" | "office" => HOURS.to_owned(),
        "holiday" | "holidays" => "cron knows no holidays; have the prompt stop on them".to_owned(),
        "or" => "write `and` for both, or choose one".to_owned(),
        _ if word.starts_with(|c: char| c.is_ascii_digit()) && word.contains('/') => {
            "countries order day and month differently; write `2027-03-05` or `March 5`".to_owned()
        }
        _ => match text::nearest(&word, COMMON.into_iter().chain(WEEKDAYS).chain(MONTHS)) {
            Some(meant) if !meant.eq_ignore_ascii_case(&word) => format!("did you mean `{meant}`?"),
            _ => EXAMPLES.to_owned(),
        },
    };
    Refusal::invalid(format!("cannot read the schedule at {}", cited(obstacle)), hint)
}

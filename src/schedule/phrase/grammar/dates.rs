//! The rules for weekdays, days of the month, months and years.

use super::token::{HOUR_SUFFIXES, number, ordinal};
use super::words::{Words, require};
use crate::schedule::description::every_weekday_in;
use crate::schedule::phrase::syntax::{Days, ONE_SCHEDULE, Phrase};
use crate::schedule::{MONTHS, Nth, Set, WEEKDAYS, calendar};

const FILLER: &str = "on|in|every|the";

/// The index of the name that `word` spells, whole or as its first `shortest` or more letters.
fn abbreviated(names: &[&str], word: &str, shortest: usize) -> Option<i8> {
    let is_word = |start: &str| start.eq_ignore_ascii_case(word);
    let fits = |name: &&str| name.get(..word.len()).is_some_and(is_word);
    names.iter().position(fits).filter(|_| word.len() >= shortest).map(|index| index as i8)
}

pub(super) fn weekday(word: &str) -> Option<i8> {
    let singular = || ["'s", "’s", "s"].into_iter().find_map(|ending| word.strip_suffix(ending));
    abbreviated(&WEEKDAYS, word, 2).or_else(|| abbreviated(&WEEKDAYS, singular()?, 3))
}

pub(super) fn month(word: &str) -> Option<i8> {
    abbreviated(&MONTHS, word, 3).map(|index| index + 1)
}

/// "on Mondays and Fridays", "mon-fri", "every weekend"
pub(super) fn weekdays(words: &mut Words, phrase: &mut Phrase) -> Option<()> {
    let is_every = words.optional("but only|only").optional("on|at|during|over").skip("every|all");
    phrase.days.weekdays = Some(weekday_set(words.optional("the"))?);
    if is_every {
        words.skip("of the month|of every month|of the year");
    }
    words.skip("only");
    Some(())
}

pub(super) fn weekday_set(words: &mut Words) -> Option<Set> {
    // "Sat Sun" has nothing between its two lists.
    let items = words.repeated(|words| words.list(FILLER, &weekday_item)).concat();
    let (groups, named): (Vec<_>, Vec<_>) = items.into_iter().unzip();
    let (groups, named) = (union_of(groups)?, union_of(named)?);
    // In "weekdays (Sun-Thu)" the names say what the group means, and don't add to it.
    if named != groups && !named.intersection(groups).is_empty() {
        let hint = format!("name only the days to run on, as in `{}`", every_weekday_in(named));
        return words.refuse("gives the days in two ways", &hint);
    }
    Some(groups.union(named))
}

/// The days of a group such as "weekends", and the days that are named.
fn weekday_item(words: &mut Words) -> Option<(Set, Set)> {
    let group = words.one_of(&[
        ("weekday|weekdays|week day|week days|business day|business days", Set::WORKING_WEEK),
        ("working day|working days|work day|work days", Set::WORKING_WEEK),
        ("weekend days|weekend day|weekend|weekends", Set::WEEK.without(Set::WORKING_WEEK)),
    ]);
    let initials = [
        ("m - f", Set::WORKING_WEEK),
        ("mwf|m / w / f", Set::from_iter([1, 3, 5])),
        ("tth|t / th", Set::from_iter([2, 4])),
    ];
    let mut named = || words.one_of(&initials).or_else(|| name_range(words, Set::WEEK, weekday));
    group.map(|group| (group, Set::EMPTY)).or_else(|| Some((Set::EMPTY, named()?)))
}

/// One name or a range of names, as in "Friday" or "Nov-Feb".
fn name_range(words: &mut Words, all: Set, name: fn(&str) -> Option<i8>) -> Option<Set> {
    let (first, last) = words.range(&|words| words.word(name))?;
    if last == Some(first) {
        return words.refuse("ends where it starts", "name it once, or give another end");
    }
    Some(all.wrapping_range(first, last.unwrap_or(first)))
}

fn union_of(sets: impl IntoIterator<Item = Set>) -> Option<Set> {
    sets.into_iter().reduce(Set::union)
}

/// "on the 1st and 15th", "in March", "March 5", "1 Jan and 1 Jul", "2027-03-05"
pub(super) fn dates(words: &mut Words, Phrase { days, .. }: &mut Phrase) -> Option<()> {
    // No day follows "in March": in "hourly in March 9-17" those are hours.
    if words.optional("but only|only").skip("in|during|throughout") {
        days.months = Some(month_set(words.optional("the months of|the month of|every"))?);
    } else if let Some(date) = words.optional("on|of").attempt(iso_date) {
        *days = date;
    } else {
        (days.of_month, days.months) = date_list(words.optional("every"))?;
        days.could_be_hours = could_be_hours(days, words, words.clause_start);
    }
    Some(())
}

/// The 12 of "monthly on 12" and of "monthly 12 09:00".
pub(super) fn numbered_days(words: &mut Words, days: &mut Days) -> Option<()> {
    let start = words.position;
    let is_marked = words.skip("on") || words.peek(1).starts_with(|c: char| c.is_ascii_digit());
    require(is_marked && number(words.peek(0)).is_some())?;
    let numbers = day_set(words, true)?;
    require(!words.is_next("of|in|and") && month(words.peek(0)).is_none())?;
    days.of_month = Some(numbers);
    days.could_be_hours = could_be_hours(days, words, start);
    Some(())
}

fn could_be_hours(days: &Days, words: &Words, start: usize) -> bool {
    let marks_days = |word| matches!(word, "day" | "days" | "the") || ordinal(word).is_some();
    days.of_month.is_some_and(|days| days.len() > 1 && days.is_subset(Set::HOURS))
        && !words.read_since(start).any(marks_days)
}

/// "March 5", "the 5th of March", "the 5th", "March": no list, and no range.
pub(super) fn one_date(words: &mut Words) -> Option<Days> {
    if let Some(date) = words.optional("on|in").attempt(iso_date) {
        return Some(date);
    }
    let day_first =
        words.attempt(|words| Some((day(words, true)?, words.optional("of").word(month)?)));
    let month = day_first.map(|(_, month)| month).or_else(|| words.word(month));
    let day = day_first.map(|(day, _)| day);
    let day = day.or_else(|| words.attempt(|words| self::day(words, month.is_some())));
    require(day.map_or(month.is_some(), |day| (1..=31).contains(&day)))?;
    let of_month = day.map(|day| Set::of(day as i8));
    Some(Days { of_month, months: month.map(Set::of), ..Days::default() })
}

/// With the year first, the month comes next in every country.
fn iso_date(words: &mut Words) -> Option<Days> {
    let (year, month, day) = words.word(|word| {
        let numbers = Vec::from_iter(word.trim_end_matches('t').split(['-', '/', '.']));
        let [year, month, day] = *numbers else { return None };
        (year.len() == 4).then_some((year.parse().ok()?, month.parse().ok()?, day.parse().ok()?))
    })?;
    words.accept(calendar::existing_date(year, month, day))?;
    let (of_month, months) = (Some(Set::of(day)), Some(Set::of(month)));
    Some(Days { of_month, months, year: Some(year), ..Days::default() })
}

/// Days of the month, and months. At least one is there.
type Dates = (Option<Set>, Option<Set>);

/// Cron runs on each listed day of each listed month, so all months must have the same days.
pub(super) fn date_list(words: &mut Words) -> Option<Dates> {
    let groups = words.list(FILLER, &date_group)?;
    let days = union_of(groups.iter().filter_map(|(days, _)| *days));
    let months = union_of(groups.iter().filter_map(|(_, months)| *months));
    let days_in = |month| {
        let named = groups.iter().filter(|(_, months)| months.unwrap_or_default().contains(month));
        union_of(named.filter_map(|(days, _)| *days))
    };
    if months.unwrap_or_default().iter().any(|month| days_in(month) != days) {
        return words.refuse("needs different days in different months", ONE_SCHEDULE);
    }
    Some((days, months))
}

fn date_group(words: &mut Words) -> Option<Dates> {
    if let Some(months) = words.attempt(month_set) {
        return Some((words.attempt(|words| day_set(words, true)), Some(months)));
    }
    let before_month = words.attempt(|words| {
        let days = day_set(words, true)?;
        let months = words.attempt(|words| month_set(words.optional("of every|of|in")));
        require(months.is_some() || words.is_next("of the|of every|of month"))?;
        Some((Some(days), months))
    });
    before_month.or_else(|| Some((Some(day_set(words, false)?), None)))
}

fn month_set(words: &mut Words) -> Option<Set> {
    union_of(words.list("in", &|words| name_range(words, Set::MONTHS, month))?)
}

/// A plain number is a day only beside a month, or after "day" or "the".
fn day_set(words: &mut Words, is_beside_month: bool) -> Option<Set> {
    if words.skip("the start|at the start|start|the starting|at the starting|starting") {
        return words.is_next("of").then_some(Set::of(1));
    }
    let takes_numbers = words.skip("day|days|the") || is_beside_month;
    let ranges = words.list("on", &|words| words.range(&|words| day(words, takes_numbers)))?;
    let sets = ranges.into_iter().map(|(first, last)| match (first, last.unwrap_or(first)) {
        (first @ 1.., last @ ..=31) if first <= last => Some(Set::range(first as i8, last as i8)),
        _ => None,
    });
    let days = sets.collect::<Option<Vec<_>>>().and_then(union_of);
    // "3 days" is not a date, and another rule may read "9 to 5" as hours.
    if number(words.peek(-1)).is_some() {
        return days;
    }
    words.skip("day|days");
    let hint = "use days from the 1st to the 31st, with the earlier one first in a range";
    days.or_else(|| words.refuse("is not within a month", hint))
}

fn day(words: &mut Words, takes_numbers: bool) -> Option<u32> {
    require(!words.optional("the").is_next("first thing"))?;
    words.word(ordinal).or_else(|| {
        let day = words.word(|word| number(word).filter(|day| takes_numbers && *day <= 31));
        day.filter(|_| !words.is_next(HOUR_SUFFIXES))
    })
}

/// "first and third Monday", "15th and last day". "The first day" is left to the rule for dates.
pub(super) fn places(words: &mut Words) -> Option<Vec<Nth>> {
    let places = words.list("on|the|every", &places_among)?.concat();
    require(places.iter().any(|nth| nth.among != Set::WEEK || nth.place < 0))?;
    let fits = |nth: &Nth| match nth.among {
        Set::WEEK => nth.place.abs() <= 31,
        Set::WORKING_WEEK => nth.place.abs() <= 23,
        _ => nth.place.abs() <= 5,
    };
    if places.len() > 5 || !places.iter().all(fits) {
        return words.refuse("is not within a month", "name up to 5 days that a month can have");
    }
    Some(places)
}

fn places_among(words: &mut Words) -> Option<Vec<Nth>> {
    let places = words.list("on|the", &place)?;
    let among = if words.skip("day|days") || words.is_next("of") {
        Set::WEEK
    } else if words.skip("weekday|business day|working day|work day|week day") {
        Set::WORKING_WEEK
    } else {
        // "The 15th, Monday" has a comma, so a weekday that follows at once is what is counted.
        Set::of(words.word(weekday)?)
    };
    Some(places.into_iter().map(|place| Nth { place, among }).collect())
}

/// A place is negative when it counts from the end of the month.
fn place(words: &mut Words) -> Option<i8> {
    words.one_of(&[("last|final", -1), ("penultimate", -2)]).or_else(|| {
        let place = i8::try_from(words.word(ordinal)?).ok().filter(|place| *place > 0)?;
        Some(if words.skip("to last|last|- to - last|- last") { -place } else { place })
    })
}

/// "2027", "in 2027"
pub(super) fn year(words: &mut Words, Phrase { days, .. }: &mut Phrase) -> Option<()> {
    require(days.year.is_none())?;
    days.year = Some(words.optional("in|of").word(year_number)?);
    Some(())
}

pub(super) fn year_number(word: &str) -> Option<i16> {
    word.parse().ok().filter(|year| (1970..=9999).contains(year))
}

//! How clauses join into phrases, and what the phrases of one text share.

use super::dates;
use super::words::{Words, require};
use crate::schedule::Refusal;
use crate::schedule::phrase::syntax::{Interval, ONE_SCHEDULE, Phrase, Relative, Times};

/// Each exception is tested on every date.
const MAX_EXCEPTIONS: usize = 8;

/// One clause or several, with the facts about their wording that tell phrases apart.
pub(super) struct Draft<'a> {
    phrase: Phrase,
    /// The first clause, as it was typed.
    opening: &'a str,
    follows_and: bool,
    has_every: bool,
    has_days: bool,
    /// In "at 9am on Mondays and at 5pm", the days belong to the first time alone.
    days_follow_times: bool,
}

impl<'a> Draft<'a> {
    /// The clause that has just been read.
    pub(super) fn new(mut phrase: Phrase, words: &Words<'a>, follows_and: bool) -> Self {
        let read: Vec<_> = words.read_since(words.clause_start).collect();
        if read.iter().copied().any(implies_repetition) {
            mark_repeating(&mut phrase);
        }
        phrase.days.follow_on = read[0] == "on" && phrase.days.are_named();
        // "Every evening" names days, and "evenings" may belong to days that were named before.
        let has_days = phrase.times.each_day && read.len() > 1
            || phrase.interval.daily
            || phrase.days.are_named()
            || matches!(phrase.days.relative, Some(Relative::After(_) | Relative::DaysAhead(_)));
        let (opening, has_every) = (words.since(words.clause_start), read[0] == "every");
        Self { phrase, opening, follows_and, has_every, has_days, days_follow_times: false }
    }

    /// Another phrase starts at an "and", or where a whole phrase would get more days or times.
    pub(super) fn ends_before(&self, clause: &Self) -> bool {
        let lists = |Phrase { interval, days, times, .. }: &Phrase| {
            let (weekdays, of_month) = (days.weekdays.is_some(), days.of_month.is_some());
            [weekdays, of_month, days.places.is_some(), times.at.is_some(), interval.step.is_some()]
        };
        let Phrase { days, bounds, .. } = &clause.phrase;
        let is_limit =
            bounds.are_given() || !days.exceptions.is_empty() || !days.included.is_empty();
        let mut both = lists(&self.phrase).into_iter().zip(lists(&clause.phrase));
        let is_second = self.has_days && self.has_times() && both.any(|both| both == (true, true));
        clause.follows_and && !is_limit || is_second
    }

    pub(super) fn add(&mut self, clause: Self) -> Result<(), Refusal> {
        let days = &clause.phrase.days;
        if !self.phrase.days.exceptions.is_empty() && (days.are_named() || days.months.is_some()) {
            let hint = "it could belong to the schedule or the exception; put it before `except`";
            return Err(clause.misfit(hint));
        }
        self.days_follow_times |= clause.has_days && self.has_clock_time();
        self.has_days |= clause.has_days;
        self.has_every |= clause.has_every;
        merge(&mut self.phrase, clause.phrase.clone()).ok_or_else(|| clause.misfit(ONE_SCHEDULE))
    }

    /// Whether it has a time, a window, a minute or a step. A part of the day is none of these.
    fn has_clock_time(&self) -> bool {
        let Phrase { interval, times, .. } = &self.phrase;
        interval.step.is_some() || times.at.is_some() || times.need_an_interval()
    }

    fn has_times(&self) -> bool {
        self.has_clock_time() || !self.phrase.times.parts.is_empty()
    }

    fn misfit(&self, hint: &str) -> Refusal {
        Refusal::quoting(self.opening, "does not fit with the rest of the schedule", hint)
    }
}

/// The phrases, each completed with the days, times or bounds that it shares with its neighbours.
pub(super) fn completed(mut drafts: Vec<Draft>) -> Result<Vec<Phrase>, Refusal> {
    for index in 1..drafts.len() {
        let [earlier, later, ..] = &mut drafts[index - 1..] else { break };
        share(earlier, later).ok_or_else(|| later.misfit(ONE_SCHEDULE))?;
    }
    // A start or end after the last phrase holds for all of them.
    let shared = drafts.last().map(|last| last.phrase.bounds.clone()).unwrap_or_default();
    let bounded = |Draft { phrase, .. }| match phrase.bounds.are_given() {
        false => Ok(Phrase { bounds: shared.clone(), ..phrase }),
        true if shared.are_given() => Ok(phrase),
        true => Err(Refusal::invalid(
            "the start or end could be for one part of the schedule, or for all",
            "put it last if it is for all parts, or give each its own",
        )),
    };
    drafts.into_iter().map(bounded).collect()
}

/// Fills in what one of two neighbours leaves out. It gives none if that has two meanings.
fn share(earlier: &mut Draft, later: &mut Draft) -> Option<()> {
    let has_days_first = |draft: &Draft| draft.has_days && !draft.days_follow_times;
    if !later.has_days {
        // "Weekdays at 9am ET and 5pm ET"
        require(later.follows_and && has_days_first(earlier) && later.has_times())?;
        let interval = Interval { step: None, ..earlier.phrase.interval.clone() };
        let days = Phrase { interval, times: Times::default(), ..earlier.phrase.clone() };
        merge(&mut later.phrase, days)?;
        later.has_days = true;
    }
    // In "daily at 9am (10am on weekends)" the second time may replace the first or add to it.
    let could_replace = !earlier.phrase.days.are_named() && later.phrase.days.are_named();
    require(later.follows_and || !could_replace)?;
    if earlier.has_times() != later.has_times() {
        // "Mondays and the 1st at 9am"
        require(later.has_times() && has_days_first(later) && earlier.has_days)?;
        earlier.phrase.interval.step = later.phrase.interval.step;
        earlier.phrase.times = later.phrase.times.clone();
    }
    // Months, exceptions and skipped periods could each be meant for one phrase or for both.
    let agree = |has: fn(&Phrase) -> bool| has(&earlier.phrase) == has(&later.phrase);
    let skips = |Phrase { interval, .. }: &Phrase| {
        interval.cycle.is_some() || interval.months > Some(1) || interval.yearly
    };
    require(agree(|phrase| phrase.days.months.is_some()))?;
    require(agree(|phrase| phrase.days.exceptions.is_empty()))?;
    require(agree(skips) || earlier.has_every && later.has_every)?;
    // "Every Monday at 9am and Friday at 5pm"
    if earlier.phrase.repeats() || later.phrase.repeats() {
        mark_repeating(&mut earlier.phrase);
        mark_repeating(&mut later.phrase);
    }
    Some(())
}

fn implies_repetition(word: &str) -> bool {
    matches!(word, "every" | "nightly" | "mornings" | "afternoons" | "evenings" | "nights")
        || word.ends_with("days") && dates::weekday(word).is_some()
}

fn mark_repeating(phrase: &mut Phrase) {
    phrase.interval.repeats = true;
    phrase.days.each_year |= phrase.days.months.is_some();
    phrase.times.each_day |= !phrase.times.parts.is_empty();
}

/// Adds all that `other` says to a phrase. It gives none if both fill the same field.
fn merge(Phrase { interval, days, times, bounds }: &mut Phrase, other: Phrase) -> Option<()> {
    interval.daily |= other.interval.daily;
    interval.weekly |= other.interval.weekly;
    interval.yearly |= other.interval.yearly;
    interval.once |= other.interval.once;
    interval.repeats |= other.interval.repeats;
    interval.counts.extend(other.interval.counts);
    // "Quarterly on the 1st of the month" has two intervals, and the longer one counts.
    require(interval.months.min(other.interval.months) <= Some(1))?;
    interval.months = interval.months.max(other.interval.months);
    fill(&mut interval.step, other.interval.step)?;
    fill(&mut interval.cycle, other.interval.cycle)?;

    days.each_year |= other.days.each_year;
    days.follow_on |= other.days.follow_on;
    days.could_be_hours |= other.days.could_be_hours;
    days.included = days.included.union(other.days.included);
    days.exceptions.extend(other.days.exceptions);
    fill(&mut days.weekdays, other.days.weekdays)?;
    fill(&mut days.of_month, other.days.of_month)?;
    fill(&mut days.places, other.days.places)?;
    fill(&mut days.months, other.days.months)?;
    fill(&mut days.year, other.days.year)?;
    fill(&mut days.relative, other.days.relative)?;

    times.between |= other.times.between;
    times.working_hours |= other.times.working_hours;
    times.each_day |= other.times.each_day;
    times.windows.extend(other.times.windows);
    times.parts.extend(other.times.parts);
    fill(&mut times.at, other.times.at)?;
    fill(&mut times.start, other.times.start)?;
    fill(&mut times.minutes, other.times.minutes)?;

    fill(&mut bounds.first, other.bounds.first)?;
    fill(&mut bounds.last, other.bounds.last)?;
    fill(&mut bounds.lasting, other.bounds.lasting)?;
    require(bounds.last.is_none() || bounds.lasting.is_none())?;
    require(days.exceptions.len() <= MAX_EXCEPTIONS)
}

fn fill<T>(field: &mut Option<T>, value: Option<T>) -> Option<()> {
    require(value.and_then(|value| field.replace(value)).is_none())
}

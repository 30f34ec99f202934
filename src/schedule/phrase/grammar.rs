//! Words to clauses: the loop over the rules.

use super::clause::{Clause, Clauses, Said};
use super::words::{Reading, Words};
use super::{dates, how_often, how_soon, limits, place, time, token};
use crate::schedule::Refusal;
use crate::text::cited;

type Rule = fn(&mut Words) -> Reading<Vec<Clause>>;

/// The first rule that matches wins.
const RULES: [Rule; 12] = [
    limits::beyond_cron,
    how_often::interval,
    how_often::frequency,
    how_soon::delay,
    how_soon::named_day,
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
        while words.skip(",|:") {}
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

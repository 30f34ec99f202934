//! A place in a phrase, from which the grammar reads on and to which it can return.

use super::numeral;
use super::token::{self, Token};
use crate::schedule::Refusal;

/// Why a rule of the grammar gave nothing.
pub(super) enum Stop {
    /// The words are of another kind, so another rule may read them.
    Mismatch,
    Refused(Refusal),
}

pub(super) type Reading<T> = Result<T, Stop>;

impl From<Refusal> for Stop {
    fn from(refusal: Refusal) -> Self {
        Self::Refused(refusal)
    }
}

pub(super) struct Words<'a> {
    typed: &'a str,
    tokens: Vec<Token>,
    position: usize,
    /// The first token that no rule has got past.
    furthest: usize,
}

impl<'a> Words<'a> {
    pub(super) fn new(typed: &'a str) -> Self {
        Self { typed, tokens: token::split(typed), position: 0, furthest: 0 }
    }

    pub(super) fn position(&self) -> usize {
        self.position
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.position == self.tokens.len()
    }

    /// A coming word, or "" past the end.
    pub(super) fn peek(&self, ahead: usize) -> &str {
        self.tokens.get(self.position + ahead).map_or("", |token| &token.text)
    }

    /// Whether the coming word runs into the one after, with no space between.
    pub(super) fn touches_next(&self) -> bool {
        matches!(&self.tokens[self.position..], [a, b, ..] if a.place.end == b.place.start)
    }

    /// What was typed from `start` up to here.
    pub(super) fn since(&self, start: usize) -> &'a str {
        let read = &self.tokens[start..self.position];
        read.first().zip(read.last()).map_or("", |(a, b)| &self.typed[a.place.start..b.place.end])
    }

    /// The word that could not be read, unless the phrase ended too soon.
    pub(super) fn obstacle(&self) -> Option<&'a str> {
        self.tokens.get(self.furthest).map(|token| &self.typed[token.place.clone()])
    }

    pub(super) fn last(&self) -> &'a str {
        self.tokens.last().map_or(self.typed, |token| &self.typed[token.place.clone()])
    }

    /// Whether one of the `|`-separated sequences of words comes next.
    pub(super) fn sees(&self, choices: &str) -> bool {
        self.length_of(choices).is_some()
    }

    /// Reads past the first of the `|`-separated sequences that comes next, if any does.
    pub(super) fn skip(&mut self, choices: &str) -> bool {
        self.length_of(choices).map(|length| self.advance(length)).is_some()
    }

    pub(super) fn expect(&mut self, choices: &str) -> Reading<()> {
        if self.skip(choices) { Ok(()) } else { Err(Stop::Mismatch) }
    }

    /// The value beside the first entry that comes next.
    pub(super) fn one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Reading<T> {
        table
            .iter()
            .find(|(choices, _)| self.skip(choices))
            .map(|(_, value)| *value)
            .ok_or(Stop::Mismatch)
    }

    /// Reads one word, if it has a meaning.
    pub(super) fn word<T>(&mut self, meaning: impl FnOnce(&str) -> Option<T>) -> Reading<T> {
        let value = self
            .tokens
            .get(self.position)
            .and_then(|token| meaning(&token.text))
            .ok_or(Stop::Mismatch)?;
        self.advance(1);
        Ok(value)
    }

    pub(super) fn number(&mut self) -> Reading<u32> {
        self.word(numeral::number)
    }

    /// Applies a rule, and comes back here if it does not match.
    pub(super) fn attempt<T>(
        &mut self,
        rule: impl FnOnce(&mut Self) -> Reading<T>,
    ) -> Result<Option<T>, Refusal> {
        let start = self.position;
        match rule(self) {
            Ok(value) => Ok(Some(value)),
            Err(Stop::Refused(refusal)) => Err(refusal),
            Err(Stop::Mismatch) => {
                self.position = start;
                Ok(None)
            }
        }
    }

    /// The first thing that a rule reads at any place in the phrase.
    pub(super) fn anywhere<T>(&self, rule: impl Fn(&mut Self) -> Reading<T>) -> Option<T> {
        let mut words = Self::new(self.typed);
        (0..self.tokens.len()).find_map(|position| {
            words.position = position;
            rule(&mut words).ok()
        })
    }

    /// One or more items, as in "a, b and c". `filler` may come again before each.
    pub(super) fn list<T>(
        &mut self,
        filler: &str,
        item: impl Fn(&mut Self) -> Reading<T>,
    ) -> Reading<Vec<T>> {
        let mut items = vec![item(self)?];
        while let Some(next) = self.attempt(|words| {
            words.expect(", and|,|and|/")?;
            while words.skip(filler) {}
            item(words)
        })? {
            items.push(next);
        }
        Ok(items)
    }

    /// "a to b", "from a to b" or "between a and b". A lone "a" has no end.
    pub(super) fn range<T>(
        &mut self,
        item: impl Fn(&mut Self) -> Reading<T>,
    ) -> Reading<(T, Option<T>)> {
        let opening = self.one_of(&[("between", "and|to|-"), ("from", "to|-")]).ok();
        let first = item(self)?;
        let last = self.attempt(|words| {
            words.expect(opening.unwrap_or("to|-"))?;
            item(words)
        })?;
        if opening.is_some() && last.is_none() {
            return Err(Stop::Mismatch);
        }
        if last.is_some() {
            self.skip("inclusive");
        }
        Ok((first, last))
    }

    fn length_of(&self, choices: &str) -> Option<usize> {
        // Every render reads two phrases, and bytes split several times faster than short strings.
        choices.as_bytes().split(|byte| *byte == b'|').find_map(|choice| {
            let mut words = choice.split(|byte| *byte == b' ');
            words.try_fold(0, |ahead, word| {
                (self.peek(ahead).as_bytes() == word).then_some(ahead + 1)
            })
        })
    }

    fn advance(&mut self, count: usize) {
        self.position += count;
        self.furthest = self.furthest.max(self.position);
    }
}

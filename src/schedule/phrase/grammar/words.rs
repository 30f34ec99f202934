//! A cursor over the tokens of a text, with backtracking.
//!
//! A rule gives `None` if the words are of another kind, so that another rule may read them. If
//! they are of its kind but wrong, it also leaves a refusal, which stands whatever is read later.

use super::token::{self, Token};
use crate::schedule::Refusal;
use crate::schedule::phrase::syntax::ZoneName;

#[derive(Default)]
pub(super) struct Words<'a> {
    typed: &'a str,
    tokens: Vec<Token>,
    pub(super) position: usize,
    /// The furthest position that any rule has reached. Errors point there.
    furthest: usize,
    pub(super) clause_start: usize,
    pub(super) refusal: Option<Refusal>,
    /// A zone holds for the whole text, wherever it stands.
    pub(super) zones: Vec<ZoneName>,
}

type Rule<'r, T> = &'r dyn Fn(&mut Words) -> Option<T>;

/// Fails the rule unless the condition holds.
pub(super) fn require(condition: bool) -> Option<()> {
    condition.then_some(())
}

impl<'a> Words<'a> {
    pub(super) fn new(typed: &'a str) -> Self {
        Self { typed, tokens: token::split(typed), ..Self::default() }
    }

    pub(super) fn is_at_end(&self) -> bool {
        self.position == self.tokens.len()
    }

    /// The word that is `ahead` words from here, or "" beyond either end. The last one read is -1.
    pub(super) fn peek(&self, ahead: isize) -> &str {
        let index = self.position.checked_add_signed(ahead);
        index.and_then(|index| self.tokens.get(index)).map_or("", |token| &token.text)
    }

    /// The next word in lower case, before its spelling was normalized.
    pub(super) fn next_as_typed(&self) -> String {
        let token = self.tokens.get(self.position);
        token.map_or("", |token| &self.typed[token.span.clone()]).to_lowercase()
    }

    /// Whether there is no space between the next word and the one after it.
    pub(super) fn touches_next(&self) -> bool {
        matches!(&self.tokens[self.position..], [a, b, ..] if a.span.end == b.span.start)
    }

    /// What was typed from `start` up to here.
    pub(super) fn since(&self, start: usize) -> &'a str {
        let read = &self.tokens[start..self.position];
        read.first().zip(read.last()).map_or("", |(a, b)| &self.typed[a.span.start..b.span.end])
    }

    /// The words from `start` up to here.
    pub(super) fn read_since(&self, start: usize) -> impl Iterator<Item = &str> {
        self.tokens[start..self.position].iter().map(|token| &*token.text)
    }

    /// The word that could not be read, unless the text ended too soon.
    pub(super) fn unread(&self) -> Option<&'a str> {
        let span = &self.tokens.get(self.furthest)?.span;
        // "5pm" is two tokens, but one word to the user.
        let before = self.typed[..span.start].trim_end_matches(|c: char| c.is_ascii_digit());
        let is_suffix = self.typed[span.clone()].starts_with(char::is_alphabetic);
        Some(&self.typed[if is_suffix { before.len() } else { span.start }..span.end])
    }

    /// Gives the value, or refuses the whole text.
    pub(super) fn accept<T>(&mut self, outcome: Result<T, Refusal>) -> Option<T> {
        outcome.map_err(|refusal| self.refusal.get_or_insert(refusal)).ok()
    }

    /// Refuses the whole text, quoting the clause up to here.
    pub(super) fn refuse<T>(&mut self, fault: &str, hint: &str) -> Option<T> {
        self.accept(Err(Refusal::quoting(self.since(self.clause_start), fault, hint)))
    }

    /// Whether one of the `|`-separated sequences of words comes next.
    pub(super) fn is_next(&self, choices: &str) -> bool {
        self.length_of(choices).is_some()
    }

    /// Reads the first of the `|`-separated sequences that comes next.
    pub(super) fn expect(&mut self, choices: &str) -> Option<&mut Self> {
        self.advance(self.length_of(choices)?);
        Some(self)
    }

    /// Like [`Self::expect`] for words that may be missing, and says whether they were there.
    pub(super) fn skip(&mut self, choices: &str) -> bool {
        self.expect(choices).is_some()
    }

    /// Like [`Self::skip`] for words that make no difference.
    pub(super) fn optional(&mut self, choices: &str) -> &mut Self {
        self.skip(choices);
        self
    }

    /// Reads the first entry of the table whose words come next, and gives its value.
    pub(super) fn one_of<T: Copy>(&mut self, table: &[(&str, T)]) -> Option<T> {
        table.iter().find(|(choices, _)| self.skip(choices)).map(|(_, value)| *value)
    }

    /// Reads one word, if `parse` accepts it.
    pub(super) fn word<T>(&mut self, parse: impl FnOnce(&str) -> Option<T>) -> Option<T> {
        parse(&self.tokens.get(self.position)?.text).inspect(|_| self.advance(1))
    }

    /// Applies a rule, and backtracks if it does not match.
    pub(super) fn attempt<T>(&mut self, rule: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let (position, zones) = (self.position, self.zones.len());
        let value = rule(self);
        if value.is_none() {
            self.position = position;
            self.zones.truncate(zones);
        }
        value
    }

    /// Applies a rule for as long as it matches.
    pub(super) fn repeated<T>(&mut self, rule: impl Fn(&mut Self) -> Option<T>) -> Vec<T> {
        std::iter::from_fn(|| self.attempt(&rule)).collect()
    }

    /// One or more items, as in "a, b and c". Words in `filler` are skipped before later items.
    pub(super) fn list<T>(&mut self, filler: &str, item: Rule<T>) -> Option<Vec<T>> {
        let mut items = vec![item(self)?];
        items.extend(self.repeated(|words| {
            words.expect(", and|,|and|/")?;
            while words.skip(filler) {}
            item(words)
        }));
        Some(items)
    }

    /// "a to b", "from a to b" or "between a and b". A lone "a" has no end.
    pub(super) fn range<T>(&mut self, item: Rule<T>) -> Option<(T, Option<T>)> {
        let joiner = self.one_of(&[("between", "and|to|-"), ("from", "to|-")]);
        let first = item(self)?;
        let last = self.attempt(|words| item(words.expect(joiner.unwrap_or("to|-"))?));
        if last.is_some() {
            self.skip("inclusive");
        }
        (joiner.is_none() || last.is_some()).then_some((first, last))
    }

    /// Every rule tries this at every clause, so it only looks for the next word's first letter.
    /// The choices are too short for the `memchr` crate to repay its check of the CPU.
    fn length_of(&self, choices: &str) -> Option<usize> {
        let starts = choices.match_indices(self.peek(0).chars().next()?).map(|(start, _)| start);
        starts
            .filter(|&start| start == 0 || choices[..start].ends_with('|'))
            .find_map(|start| self.length_of_first(&choices[start..]))
    }

    /// Like [`Self::length_of`], for the first of the choices alone.
    fn length_of_first(&self, mut choices: &str) -> Option<usize> {
        for (index, token) in self.tokens[self.position..].iter().enumerate() {
            let rest = choices.strip_prefix(&token.text)?;
            if rest.is_empty() || rest.starts_with('|') {
                return Some(index + 1);
            }
            choices = rest.strip_prefix(' ')?;
        }
        None
    }

    fn advance(&mut self, count: usize) {
        self.position += count;
        self.furthest = self.furthest.max(self.position);
    }
}

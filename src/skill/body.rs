//! A template rendered before the request is known, with marks where an agent will fill things in.

use std::iter;

use crate::error::Problem;
use crate::prompt::{Template, Traced, Variables};

// Unicode keeps these code points out of interchange, for uses such as this. Nearly every filter
// changes one of the two stand-ins, or makes them differ in more than their place.
const REQUEST: &str = "\u{fdd0}a \"Request\"\u{fdd1}";
const OTHER_REQUEST: &str = "\u{fdd0}and a much longer, 2nd 'Request' <b>\u{fdd1}";
const SHELL_START: &str = "\u{fdd2}a \"Command\" ";
const SHELL_END: &str = "\u{fdd3}";
const MARKS: [char; 4] = ['\u{fdd0}', '\u{fdd1}', '\u{fdd2}', '\u{fdd3}'];
/// How many of a template's own strings are tried as the request.
const MOST_PROBES: usize = 100;

pub(super) struct Body<'a> {
    traced: Traced<'a>,
    /// Whether the template has other words for when there is no request.
    pub(super) has_lost_branch: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Piece<'a> {
    Text(&'a str),
    Request,
    /// A command whose output the agent puts here.
    Shell(&'a str),
}

impl<'a> Piece<'a> {
    fn words(self, request: &'a str) -> &'a str {
        match self {
            Self::Text(words) | Self::Shell(words) => words,
            Self::Request => request,
        }
    }
}

impl<'a> Body<'a> {
    pub(super) fn render(template: &'a Template, variables: Variables) -> Result<Self, Problem> {
        let variables = variables
            .with("request", REQUEST)
            .with_function("shell", |command| format!("{SHELL_START}{command}{SHELL_END}"));
        let traced = template.trace(&variables)?;
        let has_lost_branch = [None, Some("")].into_iter().any(|request| {
            let without = template.trace(&variables.clone().with("request", request));
            let emptied = traced.text.replace(REQUEST, "");
            without.is_ok_and(|without| !ink(&without.text).eq(ink(&emptied)))
        });
        let body = Self { traced, has_lost_branch };
        body.check_shell_lines()?;
        body.check_request_is_opaque(template, &variables)?;
        body.check_outputs_are_opaque(template, variables)?;
        Ok(body)
    }

    /// Other requests must give the same text. The template's own strings expose `"x" in request`.
    fn check_request_is_opaque(
        &self,
        template: &Template,
        variables: &Variables,
    ) -> Result<(), Problem> {
        let strings = self.traced.strings_beside("request");
        let probes = strings.iter().map(String::as_str).filter(|it| !it.trim().is_empty());
        for request in iter::once(OTHER_REQUEST).chain(probes.take(MOST_PROBES)) {
            let other = template.trace(&variables.clone().with("request", request))?;
            if let Some(offset) = self.departure(&other.text, |piece| piece.words(request)) {
                return Err(Problem::new(
                    "a skill is built before its request is known, so it cannot filter or inspect it",
                    "write `{{ request }}` alone, and tell the model what to do in each case",
                )
                .at(self.place(offset)));
            }
        }
        Ok(())
    }

    /// Commands that print nothing must give the same text, and each mark must have come through whole.
    fn check_outputs_are_opaque(
        &self,
        template: &Template,
        variables: Variables,
    ) -> Result<(), Problem> {
        let silent = template.trace(&variables.with_function("shell", |_| String::new()))?;
        let silenced = |piece| match piece {
            Piece::Shell(_) => "",
            _ => piece.words(REQUEST),
        };
        let damaged = self.pieces().find_map(|(offset, piece)| match piece {
            Piece::Text(text) | Piece::Shell(text) if text.contains(MARKS) => Some(offset),
            _ => None,
        });
        match damaged.or_else(|| self.departure(&silent.text, silenced)) {
            None => Ok(()),
            Some(offset) => Err(Problem::new(
                "a skill is built before its commands run, so it cannot filter or inspect their output",
                "write `{{ shell(\"COMMAND\") }}` alone, and do the rest in the command",
            )
            .at(self.place(offset))),
        }
    }

    /// The offset at which `other` first departs from the words that are `expected` of each piece.
    fn departure<'s>(
        &'s self,
        other: &str,
        expected: impl Fn(Piece<'s>) -> &'s str,
    ) -> Option<usize> {
        let mut theirs = pieces(other).flat_map(|(_, piece)| ink(piece.words(REQUEST)));
        for (start, piece) in self.pieces() {
            let mut ours = expected(piece).char_indices().filter(|(_, c)| !c.is_whitespace());
            if let Some((index, _)) = ours.find(|(_, c)| theirs.next() != Some(*c)) {
                return Some(if let Piece::Text(_) = piece { start + index } else { start });
            }
        }
        theirs.next().map(|_| self.traced.text.len())
    }

    /// Each piece, and the offset at which it starts.
    pub(super) fn pieces(&self) -> impl Iterator<Item = (usize, Piece<'_>)> {
        pieces(&self.traced.text)
    }

    /// The file and line that wrote the byte at `offset`.
    pub(super) fn place(&self, offset: usize) -> String {
        self.traced.place(offset)
    }

    /// Agents paste arguments into a command unquoted, so `it's $(…)` would break it or run.
    fn check_shell_lines(&self) -> Result<(), Problem> {
        let text = &self.traced.text;
        let ours = (SHELL_START, SHELL_END);
        for (opening, closing) in [ours, ("!`", "`"), ("```!", "```"), ("!{", "}")] {
            let mut checked = 0;
            for (offset, _) in text.match_indices(opening) {
                let is_inert = opening == "!`" && !starts_a_word(&text[..offset]);
                if offset < checked || is_inert {
                    continue;
                }
                let rest = &text[offset + opening.len()..];
                let Some((command, _)) = rest.split_once(closing) else { break };
                checked = offset + opening.len() + command.len();
                if [REQUEST, "$ARGUMENTS", "{{args"].iter().any(|it| command.contains(it)) {
                    return Err(Problem::new(
                        "this puts the arguments into a shell line, where they could run as code",
                        "quotes are no cure: keep the command fixed, and give `{{ request }}` to the model outside it",
                    )
                    .at(self.place(offset)));
                }
            }
        }
        Ok(())
    }
}

fn pieces(whole: &str) -> impl Iterator<Item = (usize, Piece<'_>)> {
    let mut rest = whole;
    iter::from_fn(move || {
        let offset = whole.len() - rest.len();
        let shell = rest.strip_prefix(SHELL_START).and_then(|after| after.split_once(SHELL_END));
        let piece;
        (piece, rest) = match (rest.strip_prefix(REQUEST), shell) {
            (Some(after), _) => (Piece::Request, after),
            (_, Some((command, after))) => (Piece::Shell(command.trim()), after),
            _ => {
                let first = rest.chars().next()?.len_utf8();
                let next_mark = rest[first..].find(MARKS);
                let (text, after) = rest.split_at(next_mark.map_or(rest.len(), |at| first + at));
                (Piece::Text(text), after)
            }
        };
        Some((offset, piece))
    })
}

/// All but the white space, which `trim` and `indent` may move around a mark without harm.
fn ink(text: &str) -> impl Iterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}

/// Whether what comes after `before` follows white space, or the start of the text.
pub(super) fn starts_a_word(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == '\u{feff}')
}

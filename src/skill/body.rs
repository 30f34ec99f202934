//! A template rendered before the request is known, with marks where an agent will fill things in.

use std::iter;

use crate::error::Problem;
use crate::prompt::{Template, Traced, Variables};

// Unicode keeps these code points out of interchange, for uses such as this. Nearly every filter
// changes one of the two stand-ins, or makes them differ in more than their place.
const REQUEST: &str = "\u{fdd0}a \"Request\"\u{fdd1}";
const OTHER_REQUEST: &str = "\u{fdd0}and a much longer, 2nd 'Request' <b>\u{fdd1}";
const SHELL_START: char = '\u{fdd2}';
const SHELL_END: char = '\u{fdd3}';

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

impl<'a> Body<'a> {
    pub(super) fn render(template: &'a Template, variables: Variables) -> Result<Self, Problem> {
        let variables = variables
            .with_function("shell", |command| format!("{SHELL_START}{command}{SHELL_END}"));
        let render =
            |request: Option<&str>| template.trace(&variables.clone().with("request", request));
        let traced = render(Some(REQUEST))?;
        let other = render(Some(OTHER_REQUEST))?.text.replace(OTHER_REQUEST, REQUEST);
        if other != traced.text {
            let same = iter::zip(traced.text.bytes(), other.bytes()).take_while(|(a, b)| a == b);
            return Err(Problem::new(
                "a skill is built before its request is known, so it cannot filter or inspect it",
                "write `{{ request }}` alone",
            )
            .at(traced.place(same.count())));
        }
        let emptied = traced.text.replace(REQUEST, "");
        let has_lost_branch = render(None).is_ok_and(|without| without.text != emptied);
        let body = Self { traced, has_lost_branch };
        body.check_shell_lines()?;
        Ok(body)
    }

    /// Each piece, and the offset at which it starts.
    pub(super) fn pieces(&self) -> impl Iterator<Item = (usize, Piece<'_>)> {
        let mut rest = self.traced.text.as_str();
        iter::from_fn(move || {
            let offset = self.traced.text.len() - rest.len();
            let shell =
                rest.strip_prefix(SHELL_START).and_then(|after| after.split_once(SHELL_END));
            let piece;
            (piece, rest) = match (rest.strip_prefix(REQUEST), shell) {
                (Some(after), _) => (Piece::Request, after),
                (_, Some((command, after))) => (Piece::Shell(command), after),
                _ => {
                    let first = rest.chars().next()?.len_utf8();
                    let next_mark = rest[first..].find(['\u{fdd0}', SHELL_START]);
                    let (text, after) =
                        rest.split_at(next_mark.map_or(rest.len(), |at| first + at));
                    (Piece::Text(text), after)
                }
            };
            Some((offset, piece))
        })
    }

    /// The file and line that wrote the byte at `offset`.
    pub(super) fn place(&self, offset: usize) -> String {
        self.traced.place(offset)
    }

    /// Agents paste arguments into a command unquoted, so `it's $(…)` would break it or run.
    fn check_shell_lines(&self) -> Result<(), Problem> {
        let text = &self.traced.text;
        let ours = (&*SHELL_START.to_string(), &*SHELL_END.to_string());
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

/// Whether what comes after `before` follows white space, or the start of the text.
pub(super) fn starts_a_word(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == '\u{feff}')
}

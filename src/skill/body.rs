//! A template rendered before the request is known, with placeholders for an agent to fill in.

use crate::error::Problem;
use crate::place::Place;
use crate::template::{Segment, Template, Traced, Variables, request_in_command, segments};

pub(super) struct Body<'a> {
    traced: Traced<'a>,
    pub(super) argument_names: &'a [String],
    pub(super) syntax: Syntax,
}

/// What the front matter says about how to read the body.
#[derive(Clone, Copy, Default)]
pub(super) struct Syntax {
    /// Whether `$` and white space stay as they are written.
    pub(super) is_verbatim: bool,
    /// Whether the text was written for this very agent, so that its signs are meant.
    pub(super) is_native: bool,
    pub(super) is_powershell: bool,
}

impl Syntax {
    pub(super) fn trim(self, command: &str) -> &str {
        if self.is_verbatim { command } else { command.trim() }
    }
}

impl<'a> Body<'a> {
    pub(super) fn render(
        template: &'a Template,
        variables: Variables,
        syntax: Syntax,
    ) -> Result<Self, Problem> {
        let argument_names = &template.header.arguments;
        let is_request_true = template.library.reads_compiled(template.name());
        let variables = variables.with_unknown_request(argument_names, is_request_true);
        let body = Self { traced: Traced::new(template, &variables)?, argument_names, syntax };
        body.check_commands()?;
        Ok(body)
    }

    /// Each segment, and the offset at which it starts.
    pub(super) fn segments(&self) -> impl Iterator<Item = (usize, Segment<'_>)> {
        segments(&self.traced.text)
    }

    /// The offset of each `sign` in the plain text, and the plain text after it.
    pub(super) fn find(&self, sign: &str) -> impl Iterator<Item = (usize, &str)> {
        self.segments().flat_map(move |(start, segment)| {
            let text = if let Segment::Text(text) = segment { text } else { "" };
            text.match_indices(sign).map(move |(at, _)| (start + at, &text[at + sign.len()..]))
        })
    }

    /// The rendered text, in which placeholders are still opaque.
    pub(super) fn text(&self) -> &str {
        &self.traced.text
    }

    /// The file and line that wrote the byte at `offset`.
    pub(super) fn place(&self, offset: usize) -> Place {
        self.traced.place(offset)
    }

    pub(super) fn refuse(&self, offset: usize, message: &str, hint: &str) -> Result<(), Problem> {
        Err(Problem::new(message, hint).at(self.place(offset)))
    }

    /// Refuses the request in a command, whether `shell()` gives that or the text spells it.
    fn check_commands(&self) -> Result<(), Problem> {
        // Native text may spell the agent's own placeholder, as its author chose to.
        let check = |offset, command: &str, is_native: bool| {
            let is_spelt = |text: &str| text.contains("$ARGUMENTS") || text.contains("{{args");
            let holds_request = segments(command).any(|(_, segment)| match segment {
                Segment::Text(text) => !is_native && is_spelt(text),
                Segment::Request | Segment::Argument(_) => true,
                Segment::Shell(_) => false,
            });
            if holds_request { Err(request_in_command().at(self.place(offset))) } else { Ok(()) }
        };
        for (offset, segment) in self.segments() {
            let Segment::Shell(command) = segment else { continue };
            if command.trim().is_empty() {
                self.refuse(offset, "this command is empty", "write `{{ shell(\"COMMAND\") }}`")?;
            }
            check(offset, command, false)?;
        }
        let (text, delimiters) = (self.text(), [("!`", "`"), ("```!", "```"), ("!{", "}")]);
        for (opening, closing) in delimiters.into_iter().filter(|(sign, _)| text.contains(sign)) {
            let mut checked = 0;
            for (offset, _) in text.match_indices(opening) {
                let is_inert = opening == "!`" && !starts_a_word(&text[..offset]);
                if offset < checked || is_inert {
                    continue;
                }
                let rest = &text[offset + opening.len()..];
                let Some((command, _)) = rest.split_once(closing) else { break };
                checked = offset + opening.len() + command.len();
                check(offset, command, self.syntax.is_native)?;
            }
        }
        Ok(())
    }
}

/// Whether `before` is empty or ends in white space, so that the next character starts a word.
pub(super) fn starts_a_word(before: &str) -> bool {
    before.chars().next_back().is_none_or(|c| c.is_whitespace() || c == '\u{feff}')
}

//! The one place where a file becomes Jinja source, and where an error in that finds its way back.

use std::borrow::Cow;
use std::ops::Range;
use std::sync::OnceLock;

use annotate_snippets::{AnnotationKind, Group, Level, Renderer, Snippet};

use super::edits::Edits;
use super::outline::Outline;
use super::{guard, lines, piece};
use crate::error::Problem;
use crate::input::front_matter::Parts;
use crate::place::Place;
use crate::{escape, redact};

#[derive(Default)]
pub(super) struct Source {
    /// The path as messages show it.
    file: String,
    /// The file as it was written, which is what messages quote.
    pub(super) text: Cow<'static, str>,
    /// The offset of the body, after any front matter.
    start: usize,
    /// The edits that turn the body into Jinja. They preserve line numbers.
    edits: Edits,
    outline: OnceLock<Outline>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Usage {
    Main,
    /// Another template loads it, and may hand it a placeholder.
    Included,
    /// It is included, and has no front matter.
    Partial,
}

impl Source {
    pub(super) fn new(text: String, file: String, usage: Usage) -> Result<Self, Problem> {
        let body = if usage == Usage::Partial { &text } else { Parts::split(&text, &file)?.body };
        let (start, pieces) = (text.len() - body.len(), piece::pieces(body));
        let outline = Outline::read(body, &pieces).map_err(|(range, problem)| {
            locate(problem, &file, &text, start + range.start..start + range.end)
        })?;
        let mut edits = guard::edits(body, &outline, usage != Usage::Main);
        lines::add_edits(body, &pieces, &mut edits);
        if start > 0 {
            // A comment stands in for the lines of the front matter.
            let line_breaks = String::from_iter(text[..start].matches('\n'));
            edits.insert(0, &format!("{{#{line_breaks}#}}"));
        }
        Ok(Self { file, text: text.into(), start, edits, outline: outline.into() })
    }

    /// Our own templates are checked by our tests, and not at each start.
    pub(super) fn built_in(text: &'static str, name: &str) -> Self {
        let mut source = Self { file: name.to_owned(), text: text.into(), ..Self::default() };
        lines::add_edits(text, &piece::pieces(text), &mut source.edits);
        source
    }

    pub(super) fn outline(&self) -> &Outline {
        let read = || Outline::read(&self.text, &piece::pieces(&self.text));
        self.outline.get_or_init(|| read().expect("our own templates are valid"))
    }

    pub(super) fn jinja(&self) -> String {
        self.edits.apply(&self.text[self.start..])
    }

    /// The line of an offset that the [`Outline`] gives.
    pub(super) fn place(&self, offset: usize) -> Place {
        Place::of_offset(&self.file, &self.text, self.start + offset)
    }

    /// Adds the file, the line and an excerpt to a problem in this range of the Jinja.
    pub(super) fn locate(&self, problem: Problem, range: Range<usize>) -> Problem {
        let [start, end] = [range.start, range.end].map(|at| self.start + self.edits.undo(at));
        locate(problem, &self.file, &self.text, start..end)
    }
}

/// The excerpt is the line that has the error, with the error underlined and any secret hidden.
fn locate(problem: Problem, file: &str, text: &str, range: Range<usize>) -> Problem {
    // An error at the very end belongs to the last line, and not to the nothing after it.
    let start = text.floor_char_boundary(range.start.min(text.trim_end().len()));
    let place = Place::of_offset(file, text, start);
    let line_start = text[..start].rfind('\n').map_or(0, |index| index + 1);
    let line = text[line_start..].split('\n').next().unwrap_or_default();
    // The renderer cuts a long line, so the whole line is redacted first.
    let shown = redacted(line);
    let [start, end] = [start, range.end.max(start)].map(|offset| {
        let before = &line[..line.floor_char_boundary(offset - line_start)];
        shown.floor_char_boundary(redacted(before).len())
    });
    let snippet = Snippet::source(&shown)
        .line_start(place.line().unwrap_or(1))
        .annotation(AnnotationKind::Primary.span(start..end.max(start)));
    let report = [Group::with_level(Level::ERROR).element(snippet)];
    let excerpt = format!("\n{}", Renderer::plain().term_width(100).render(&report));
    Problem { excerpt: Some(excerpt.into()), ..problem.at(place) }
}

/// A URL ends at a space, but not at one in a tag, as in `https://{{ user }}:password@host`.
fn redacted(line: &str) -> String {
    const SPACE_SENTINEL: &str = "\u{fdd2}";
    let (mut glued, mut is_in_tag) = (String::new(), false);
    for word in line.replace('\t', " ").split_inclusive(' ') {
        let last = |marks: [&str; 2]| marks.iter().filter_map(|mark| word.rfind(mark)).max();
        let (opening, closing) = (last(["{{", "{%"]), last(["}}", "%}"]));
        is_in_tag = opening > closing || is_in_tag && closing.is_none();
        glued += &word.replace(' ', if is_in_tag { SPACE_SENTINEL } else { " " });
    }
    escape::single_line(&redact::secrets(&redact::secrets(&glued).replace(SPACE_SENTINEL, " ")))
        .into_owned()
}

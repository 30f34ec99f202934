//! Finding a template's tags, since Jinja keeps its parser to itself.

use std::iter;
use std::ops::Range;

pub(super) struct Tag<'a> {
    pub(super) kind: Kind,
    /// With its delimiters.
    pub(super) range: Range<usize>,
    inside: &'a str,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Expression,
    Statement,
    Comment,
}

/// The inside of a tag is made of these.
enum Part<'a> {
    Code(char),
    /// Without its quotes.
    String(&'a str),
}

impl<'a> Tag<'a> {
    /// The names and keywords in it.
    pub(super) fn words(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let code = if self.kind == Kind::Comment { "" } else { self.inside };
        code.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
    }

    pub(super) fn keyword(&self) -> Option<&'a str> {
        self.words().next().filter(|_| self.kind == Kind::Statement)
    }

    pub(super) fn strings(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        parts(self.inside).filter_map(|(_, part)| match part {
            Part::String(text) => Some(text),
            Part::Code(_) => None,
        })
    }

    /// What is neither white space nor a string.
    pub(super) fn code(&self) -> impl Iterator<Item = char> {
        let inside = if self.kind == Kind::Comment { "" } else { self.inside };
        parts(inside).filter_map(|(_, part)| match part {
            Part::Code(c) if !c.is_whitespace() => Some(c),
            _ => None,
        })
    }
}

pub(super) fn tags(source: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut position = 0;
    iter::from_fn(move || {
        let (start, kind) = source[position..].match_indices('{').find_map(|(index, _)| {
            let kind = match source.as_bytes().get(position + index + 1)? {
                b'{' => Kind::Expression,
                b'%' => Kind::Statement,
                b'#' => Kind::Comment,
                _ => return None,
            };
            Some((position + index, kind))
        })?;
        let rest = &source[start + 2..];
        let length = match kind {
            Kind::Expression => find_in_code(rest, "}}"),
            Kind::Statement => find_in_code(rest, "%}"),
            Kind::Comment => rest.find("#}"),
        };
        position = length.map_or(source.len(), |length| start + length + 4);
        let inside = &rest[..length.unwrap_or(rest.len())];
        let tag = Tag { kind, range: start..position, inside };
        if tag.keyword() == Some("raw") {
            position += raw_length(&source[position..]);
        }
        Some(tag)
    })
}

fn parts(text: &str) -> impl Iterator<Item = (usize, Part<'_>)> {
    let mut chars = text.char_indices();
    iter::from_fn(move || {
        let (start, first) = chars.next()?;
        if !matches!(first, '"' | '\'') {
            return Some((start, Part::Code(first)));
        }
        loop {
            match chars.next()? {
                (_, '\\') => drop(chars.next()),
                (end, c) if c == first => {
                    return Some((start, Part::String(&text[start + 1..end])));
                }
                _ => {}
            }
        }
    })
}

/// The first `closing` that is outside strings and braces.
fn find_in_code(text: &str, closing: &str) -> Option<usize> {
    let mut depth = 0_usize;
    for (index, part) in parts(text) {
        match part {
            _ if depth == 0 && text[index..].starts_with(closing) => return Some(index),
            Part::Code('{') => depth += 1,
            Part::Code('}') => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    None
}

fn raw_length(text: &str) -> usize {
    fn unsigned(text: &str) -> &str {
        text.strip_prefix(['-', '+']).unwrap_or(text)
    }
    let is_end = |tag: &str| {
        let rest = unsigned(tag).trim_ascii_start().strip_prefix("endraw");
        rest.is_some_and(|rest| unsigned(rest.trim_ascii_start()).starts_with("%}"))
    };
    let mut openings = text.match_indices("{%").map(|(index, _)| index);
    openings.find(|index| is_end(&text[index + 2..])).unwrap_or(text.len())
}

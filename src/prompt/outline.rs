//! A template's tags, for the checks that Jinja leaves out.

use std::iter;

use crate::error::Problem;

/// Jinja compiles `a + b + c …` by recursion, with no limit of its own.
const LONGEST_TAG: usize = 4096;

struct Tag<'a> {
    offset: usize,
    is_statement: bool,
    inside: &'a str,
    /// Bytes that are neither white space nor inside a string.
    code_length: usize,
}

impl<'a> Tag<'a> {
    /// A statement's keyword and the word after it.
    fn statement(&self) -> Option<(&'a str, &'a str)> {
        let mut words = self.inside.trim_matches(['-', '+']).split_whitespace();
        self.is_statement
            .then(|| (words.next().unwrap_or_default(), words.next().unwrap_or_default()))
    }

    fn line(&self, source: &str) -> usize {
        source[..self.offset].matches('\n').count() + 1
    }
}

pub(super) fn check_tags(source: &str, file: &str) -> Result<(), Problem> {
    match tags(source).find(|tag| tag.code_length > LONGEST_TAG) {
        Some(tag) => Err(Problem::new(
            format!("this tag has more than the limit of {LONGEST_TAG} bytes of code"),
            "check that it is closed, or split it with `{% set %}`",
        )
        .at(format!("{file}:{}", tag.line(source)))),
        None => Ok(()),
    }
}

pub(super) struct Block<'a> {
    pub(super) name: &'a str,
    pub(super) offset: usize,
    pub(super) is_outermost: bool,
}

pub(super) fn blocks(source: &str) -> impl Iterator<Item = Block<'_>> {
    let mut depth = 0_usize;
    tags(source).filter_map(move |tag| match tag.statement()? {
        ("block", name) => {
            depth += 1;
            Some(Block { name, offset: tag.offset, is_outermost: depth == 1 })
        }
        ("endblock", _) => {
            depth = depth.saturating_sub(1);
            None
        }
        _ => None,
    })
}

/// The template that this one extends, where it is named outright.
pub(super) fn parent(source: &str) -> Option<&str> {
    tags(source).find_map(|tag| match tag.statement()? {
        ("extends", name) => name.strip_prefix(['"', '\''])?.strip_suffix(['"', '\'']),
        _ => None,
    })
}

fn tags(source: &str) -> impl Iterator<Item = Tag<'_>> {
    let mut position = 0;
    iter::from_fn(move || {
        loop {
            let offset = position + source[position..].find('{')?;
            let rest = source.get(offset + 2..).unwrap_or_default();
            position = offset + 1;
            let closing = match source.as_bytes().get(offset + 1)? {
                b'{' => "}}",
                b'%' => "%}",
                b'#' => {
                    position = offset + 2 + rest.find("#}")?;
                    continue;
                }
                _ => continue,
            };
            let (length, code_length) = measure(rest, closing);
            let tag =
                Tag { offset, is_statement: closing == "%}", inside: &rest[..length], code_length };
            position = offset + 2 + length;
            if tag.statement().is_some_and(|(keyword, _)| keyword == "raw") {
                position += raw_length(&source[position..]);
            }
            return Some(tag);
        }
    })
}

/// How far it is to `closing`, and how much of that is code.
fn measure(text: &str, closing: &str) -> (usize, usize) {
    let (mut code_length, mut depth, mut quote) = (0, 0_usize, None);
    let mut chars = text.char_indices();
    while let Some((index, c)) = chars.next() {
        match (quote, c) {
            (Some(_), '\\') => drop(chars.next()),
            (Some(opening), _) => quote = (c != opening).then_some(opening),
            _ if depth == 0 && text[index..].starts_with(closing) => return (index, code_length),
            (_, '"' | '\'') => quote = Some(c),
            (_, '{') => depth += 1,
            (_, '}') => depth = depth.saturating_sub(1),
            _ => {}
        }
        code_length += usize::from(quote.is_none() && !c.is_whitespace());
    }
    (text.len(), code_length)
}

fn raw_length(text: &str) -> usize {
    let is_end = |tag: &str| tag.trim_start_matches(['-', '+']).trim_start().starts_with("endraw");
    let mut openings = text.match_indices("{%").map(|(index, _)| index);
    openings.find(|index| is_end(&text[index + 2..])).unwrap_or(text.len())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_raw_text_hide_tags() {
        let source = r#"{%- extends 'base.md' -%}{# {% block a %} #}{{ "\"}}{% block b %}" ~ {1:{2:3}} }}
            {% raw %}{% block c %}{{ '{% endraw %}é{é{% block d %}{%block e%}{% endblock %}{% endblock %}{"#;
        let found: Vec<_> = blocks(source).map(|block| (block.name, block.is_outermost)).collect();
        assert_eq!(found, [("d", true), ("e", false)]);
        assert_eq!(parent(source), Some("base.md"));
    }

    #[test]
    fn only_code_counts_towards_a_tags_length() {
        assert!(check_tags(&format!("{{{{ '{}' }}}}", "1+".repeat(LONGEST_TAG)), "f").is_ok());
        assert!(check_tags(&format!("{{{{ {}1 }}}}", "1+".repeat(LONGEST_TAG)), "f").is_err());
    }
}

//! A template cut into text and tags.
//!
//! Jinja's tokenizer skips comments and `raw` tags, and takes half as long as compiling. So the tags
//! are found here, without Jinja, which lets the build script use this file too.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Form {
    Text,
    /// The text between `{% raw %}` and `{% endraw %}`.
    RawText,
    /// `{{ … }}`
    Expression,
    /// `{% … %}`
    Statement,
    /// `{# … #}`
    Comment,
}

/// The part that a statement plays in a construct such as `if … else … endif`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Role {
    Opens,
    Branches,
    Closes,
}

pub(super) struct Piece<'a> {
    pub(super) form: Form,
    pub(super) range: Range<usize>,
    pub(super) text: &'a str,
    /// False for a tag that has no closing delimiter, and so runs to the end of the source.
    pub(super) is_closed: bool,
    /// A closed statement's first word.
    pub(super) keyword: Option<&'a str>,
}

impl<'a> Piece<'a> {
    pub(super) fn is_text(&self) -> bool {
        matches!(self.form, Form::Text | Form::RawText)
    }

    pub(super) fn role(&self) -> Option<Role> {
        match self.keyword? {
            "if" | "for" | "block" | "macro" | "call" | "filter" | "with" | "autoescape"
            | "raw" => Some(Role::Opens),
            // With no `=` ahead of its filters, `set` captures the text up to `endset`.
            "set" => {
                let sign = self.text.bytes().find(|byte| b"=|".contains(byte));
                (sign != Some(b'=')).then_some(Role::Opens)
            }
            "elif" | "else" => Some(Role::Branches),
            keyword => keyword.starts_with("end").then_some(Role::Closes),
        }
    }

    /// Whether this is the end tag of the construct that `opening` starts.
    pub(super) fn closes(&self, opening: &Piece) -> bool {
        self.keyword.and_then(|keyword| keyword.strip_prefix("end")) == opening.keyword
    }

    /// The `-` or `+` inside a closed tag's opening delimiter, and the one inside its closing one.
    pub(super) fn signs(&self) -> [Option<u8>; 2] {
        let inside = &self.text.as_bytes()[2..self.text.len() - 2];
        [inside.first(), inside.last()]
            .map(|byte| byte.copied().filter(|byte| b"-+".contains(byte)))
    }

    /// Where a closed tag's content is in the source: between its delimiters and their signs.
    pub(super) fn content(&self) -> Range<usize> {
        let [opening, closing] = self.signs().map(|sign| 2 + usize::from(sign.is_some()));
        self.range.start + opening..self.range.end - closing
    }
}

/// Every byte of the source is in one piece.
pub(super) fn pieces(source: &str) -> Vec<Piece<'_>> {
    let mut pieces: Vec<Piece> = Vec::new();
    let mut start = 0;
    while let rest @ [_, ..] = &source.as_bytes()[start..] {
        let is_raw = pieces.last().is_some_and(|last| last.keyword == Some("raw"));
        let (form, length) = match rest {
            _ if is_raw => (Form::RawText, Some(raw_length(&source[start..]))),
            [b'{', b'{', ..] => (Form::Expression, tag_length(rest, b'}')),
            [b'{', b'%', ..] => (Form::Statement, tag_length(rest, b'%')),
            [b'{', b'#', ..] => (Form::Comment, source[start + 2..].find("#}").map(|at| at + 4)),
            _ => (Form::Text, Some(text_length(&source[start..]))),
        };
        let range = start..start + length.unwrap_or(rest.len());
        let (text, is_closed) = (&source[range.clone()], length.is_some());
        let keyword = (form == Form::Statement && is_closed).then(|| first_word(text).0);
        start = range.end;
        pieces.push(Piece { form, range, text, is_closed, keyword });
    }
    pieces
}

/// The first word of the statement that `text` starts with, and what follows that word.
fn first_word(text: &str) -> (&str, &str) {
    let code = text[2..].strip_prefix(['-', '+']).unwrap_or(&text[2..]).trim_ascii_start();
    let is_in_word = |byte: &u8| byte.is_ascii_alphanumeric() || *byte == b'_';
    code.split_at(code.bytes().take_while(is_in_word).count())
}

fn text_length(text: &str) -> usize {
    let mut braces = text.match_indices('{').map(|(at, _)| at);
    braces.find(|at| text[at + 1..].starts_with(['{', '%', '#'])).unwrap_or(text.len())
}

fn raw_length(text: &str) -> usize {
    let is_endraw = |at: &usize| {
        let (word, rest) = first_word(&text[*at..]);
        word == "endraw"
            && ["%}", "-%}", "+%}"].iter().any(|end| rest.trim_ascii_start().starts_with(end))
    };
    text.match_indices("{%").map(|(at, _)| at).find(is_endraw).unwrap_or(text.len())
}

/// The tag ends with `closing` and a `}`, which do not count inside a string or inside brackets.
fn tag_length(tag: &[u8], closing: u8) -> Option<usize> {
    let (mut at, mut depth, mut quote) = (2, 0, None);
    loop {
        match (*tag.get(at)?, quote) {
            (b'\\', Some(_)) => at += 1,
            (byte, Some(opening)) if byte == opening => quote = None,
            (_, Some(_)) => {}
            (byte, _) if byte == closing && depth <= 0 && tag.get(at + 1) == Some(&b'}') => {
                return Some(at + 2);
            }
            (byte @ (b'"' | b'\''), _) => quote = Some(byte),
            (b'(' | b'[' | b'{', _) => depth += 1,
            (b')' | b']' | b'}', _) => depth -= 1,
            _ => {}
        }
        at += 1;
    }
}

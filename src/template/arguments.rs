//! `args`: the words of the request, by position or by name.

use std::sync::Arc;

use minijinja::value::{Enumerator, Object, ObjectRepr};
use minijinja::{Error, Value};

use super::placeholder::{self, Argument};
use crate::error::Problem;
use crate::input::front_matter::Property;
use crate::{escape, text};

#[derive(Debug)]
pub(super) struct Arguments {
    pub(super) names: Vec<String>,
    /// `None` in a build, where a placeholder stands for each word, and their number is unknown.
    pub(super) words: Option<Vec<String>>,
}

impl Object for Arguments {
    fn repr(self: &Arc<Self>) -> ObjectRepr {
        if self.words.is_some() { ObjectRepr::Seq } else { ObjectRepr::Plain }
    }

    /// A word that the user left out is none, as a missing request is.
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str();
        let index = match name {
            Some(name) => Some(self.names.iter().position(|known| known == name)?),
            None => key.as_usize(),
        };
        Some(match (&self.words, index) {
            (Some(words), _) => words.get(index?).cloned().into(),
            (None, Some(index)) => placeholder::argument(Argument { index, name }).into(),
            // `args[-1]` depends on the number of words.
            (None, None) => Error::from(placeholder::unknown_request()).into(),
        })
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        self.words.as_ref().map_or(Enumerator::NonEnumerable, |words| Enumerator::Seq(words.len()))
    }
}

/// Reads the front matter's `arguments`.
pub(crate) fn argument_names(field: &Property) -> Result<Vec<String>, Problem> {
    let names = field.words()?;
    for (index, name) in names.iter().enumerate() {
        let how = if names[..index].contains(name) {
            format!("has {} twice", text::cited(name))
        } else if !escape::is_plain_name(name) || name.starts_with(|c: char| c.is_numeric()) {
            format!("has the name {}", text::cited(name))
        } else {
            continue;
        };
        let hint = "name each once, with a letter and then letters, digits, `_` and `-`";
        return Err(field.problem(how, hint));
    }
    Ok(names)
}

/// Splits as Claude Code does, which is not quite as a shell does: `it's` and `C:\dir` stay whole.
pub(super) fn split(request: &str) -> Vec<String> {
    let (mut words, mut word) = (Vec::new(), None::<String>);
    let mut rest = request.trim();
    while let Some(c) = rest.chars().next() {
        let after = &rest[c.len_utf8()..];
        let is_quote = matches!(c, '"' | '\'');
        let text;
        (text, rest) = match is_quote.then(|| closing_quote(after, c)).flatten() {
            Some(end) => (&after[..end], &after[end + 1..]),
            None if is_quote && word.is_none() => (rest, ""),
            None if c == '\\' && after.starts_with([' ', '\\', '"', '\'']) => after.split_at(1),
            None if c.is_whitespace() => {
                words.extend(word.take());
                rest = after;
                continue;
            }
            None => rest.split_at(c.len_utf8()),
        };
        word.get_or_insert_default().push_str(text);
    }
    words.into_iter().chain(word).collect()
}

fn closing_quote(text: &str, quote: char) -> Option<usize> {
    let mut is_escaped = false;
    text.find(|c| {
        let is_closing = c == quote && !is_escaped;
        is_escaped = c == '\\' && quote == '"' && !is_escaped;
        is_closing
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn words_are_those_that_claude_code_gives() {
        for (request, words) in [
            (r#"a\ b "c d"e 'f\g' '' k="v w""#, &["a b", "c de", r"f\g", "", "k=v w"][..]),
            (r#"it's "x y""#, &["it's", "x y"]),
            (r#"fix "a b"#, &["fix", "\"a b"]),
            (r#""h\"i j" e\\f C:\dir \"z"#, &[r#"h\"i j"#, r"e\f", r"C:\dir", "\"z"]),
            ("a|b #12\n*.md  $HOME “x y”", &["a|b", "#12", "*.md", "$HOME", "“x", "y”"]),
            (" ", &[]),
        ] {
            assert_eq!(split(request), words, "{request}");
        }
    }
}

//! Fitting names, counts and outside text into a message.

use std::borrow::Cow;
use std::collections::HashSet;

use crate::{escape, redact};

/// A name as a prompt shows it: short and [`escape::quoted`].
pub(crate) fn label(name: &str) -> String {
    escape::without_mentions(&escape::quoted(&shortened(name, 100)))
}

/// At most `max_chars` characters, with an ellipsis where the rest was.
pub(crate) fn shortened(text: &str, max_chars: usize) -> Cow<'_, str> {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => Cow::Owned(format!("{}…", &text[..end])),
        None => Cow::Borrowed(text),
    }
}

/// Outside text as an error message cites it: short, on one line, between backticks.
pub(crate) fn cited(text: &str) -> String {
    format!("`{}`", escape::single_line(&shortened(&redact::secrets(text), 80)))
}

/// A count with its noun, such as "1 file" or "2 files".
pub(crate) fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The items, with commas between them.
pub(crate) fn listed(items: impl IntoIterator<Item = impl ToString>) -> String {
    Vec::from_iter(items.into_iter().map(|item| item.to_string())).join(", ")
}

/// Returns the names in their order, without blanks or repeats.
pub(crate) fn distinct(names: impl IntoIterator<Item = impl Into<String>>) -> Vec<String> {
    let mut seen = HashSet::new();
    let names = names.into_iter().map(Into::<String>::into);
    names.filter(|name| !name.is_empty() && seen.insert(name.clone())).collect()
}

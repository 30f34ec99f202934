//! YAML in and out, with errors that show the fix.

mod explain;
mod reader;
#[cfg(test)]
mod tests;

use minijinja::Value;
use serde::Serialize;

pub(crate) use self::explain::has_pasted_space;
use self::explain::{KEYS_HINT, explain};
pub(crate) use self::reader::Inexact;
use self::reader::{Loss, Reader, tight_comment};
use crate::error::Problem;
use crate::input::value::{self, MAX_VALUES};
use crate::place::Place;
use crate::text;

/// A file whose outermost value is a mapping, or that is empty.
pub(crate) struct Document<'a> {
    pub(crate) entries: Vec<Entry<'a>>,
    /// The first piece of text that YAML drops, such as the end of `Fix #12`.
    loss: Option<Problem>,
    pub(crate) has_inexact_numbers: bool,
}

pub(crate) struct Entry<'a> {
    pub(crate) key: String,
    pub(crate) value: Value,
    pub(crate) line: usize,
    /// The source of a scalar or of a value in brackets, unless a comment such as `#12` follows it.
    pub(crate) typed: Option<&'a str>,
}

impl<'a> Document<'a> {
    pub(crate) fn parse(source: &'a str, file: &str, inexact: Inexact) -> Result<Self, Problem> {
        let mut reader = Reader::new(source, inexact);
        let root = match reader.document() {
            Ok(root) => root,
            Err(_) if reader.size > MAX_VALUES => return Err(value::too_many_values(file)),
            Err(error) => return Err(explain(&error, source, file)),
        };
        let entry = |(key, value): (Value, Value)| {
            let position = reader.position_of(&key).clone();
            let whole = position.value.filter(|at| tight_comment(&source[at.end..]).is_none());
            let typed = whole.and_then(|bytes| source.get(bytes));
            Entry { key: key.to_string(), value, line: position.line, typed }
        };
        let entries = match value::entries(&root) {
            Some(entries) => entries.map(entry).collect(),
            None if root.is_none() => Vec::new(),
            None => {
                let place = Place::new(file, 1 + usize::from(source.starts_with("---\n")));
                return Err(Problem::new("this YAML has no keys", KEYS_HINT).at(place));
            }
        };
        let has_inexact_numbers = reader.has_inexact_numbers;
        let loss = reader.first_loss().map(|loss| describe(loss, file));
        Ok(Self { entries, loss, has_inexact_numbers })
    }

    /// The entries, unless some text was dropped.
    pub(crate) fn whole(self) -> Result<Vec<Entry<'a>>, Problem> {
        self.loss.map_or(Ok(self.entries), Err)
    }
}

/// The entries of a YAML file that loses no text.
pub(crate) fn entries<'a>(source: &'a str, file: &str) -> Result<Vec<Entry<'a>>, Problem> {
    Document::parse(source, file, Inexact::Text)?.whole()
}

/// Each value stays on one line, since agents read front matter with parsers of their own.
pub(crate) fn write(fields: &impl Serialize) -> anyhow::Result<String> {
    let options =
        serde_saphyr::ser_options! { prefer_block_scalars: false, compact_list_indent: false };
    Ok(serde_saphyr::to_string_with_options(fields, options)?)
}

fn describe(Loss { line, text, role }: &Loss, file: &str) -> Problem {
    let hint = match text.starts_with('#') {
        true => "put the value in quotes, or a space after the `#` of a comment",
        false => "put the value in quotes",
    };
    let message = format!("YAML takes {} for {role}, and drops it", text::cited(text));
    Problem::new(message, hint).at(Place::new(file, *line))
}

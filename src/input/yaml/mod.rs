//! YAML in and out, with errors that show the fix.

mod reader;
#[cfg(test)]
mod tests;

use serde::Serialize;
use serde_saphyr::granit_parser::{ErrorKind, ScanError};

use self::reader::Reader;
pub(crate) use self::reader::{Entry, Inexact};
use crate::error::Problem;
use crate::input::value::{self, MAX_VALUES};
use crate::place::Place;
use crate::{conflict, escape, redact, text};

const KEYS_HINT: &str = "write each key once, as `key: value`, and indent with spaces";

/// The entries of a file whose outermost value is a mapping, or that is empty.
pub(crate) fn entries<'a>(source: &'a str, file: &str) -> Result<Vec<Entry<'a>>, Problem> {
    read(source, file, Inexact::Text).map(|(entries, _)| entries)
}

/// Like [`entries`], and tells whether some number was kept as text.
pub(super) fn read<'a>(
    source: &'a str,
    file: &str,
    inexact: Inexact,
) -> Result<(Vec<Entry<'a>>, bool), Problem> {
    let mut reader = Reader::new(source, inexact);
    let root = reader.document().map_err(|error| match reader.size > MAX_VALUES {
        true => value::too_many_values(file),
        false => explain(&error, source, file),
    })?;
    let entries = value::entries(&root);
    if entries.is_none() && !root.is_none() {
        let place = Place::new(file, 1 + usize::from(source.starts_with("---\n")));
        return Err(Problem::new("this YAML has no keys", KEYS_HINT).at(place));
    }
    if let Some(loss) = reader.first_loss() {
        let message =
            format!("YAML takes {} for {}, and drops it", text::cited(loss.text), loss.role);
        let hint = match loss.text.starts_with('#') {
            true => "put the value in quotes, or a space after the `#` of a comment",
            false => "put the value in quotes",
        };
        return Err(Problem::new(message, hint).at(Place::new(file, loss.line)));
    }
    let entries = entries.into_iter().flatten().map(|(key, value)| reader.entry(&key, value));
    Ok((entries.collect(), reader.has_inexact_numbers))
}

/// Whether this is YAML with keys, though it may drop some text.
pub(super) fn has_keys(source: &str) -> bool {
    Reader::new(source, Inexact::Text).document().is_ok_and(|root| value::entries(&root).is_some())
}

/// Each value stays on one line, since agents read front matter with parsers of their own.
pub(crate) fn write(fields: &impl Serialize) -> anyhow::Result<String> {
    let options =
        serde_saphyr::ser_options! { prefer_block_scalars: false, compact_list_indent: false };
    Ok(serde_saphyr::to_string_with_options(fields, options)?)
}

/// Finds the line and the fix behind the parser's error.
fn explain(error: &ScanError, yaml: &str, file: &str) -> Problem {
    let lines: Vec<_> = yaml.lines().collect();
    if let Some(offset) = conflict::find(yaml, |_| false) {
        return conflict::problem("finish the merge").at(Place::of_offset(file, yaml, offset));
    }
    let message = format!("not valid YAML: {}", text::shortened(&error.info(), 200));
    if let Some(index) = lines.iter().position(|line| has_pasted_space(line)) {
        let hint = "this line has a no-break space, as text from a web page may; type a plain one";
        return Problem::new(message, hint).at(Place::new(file, index + 1));
    }
    // An unclosed quote or bracket is noticed some lines after it was opened.
    let blamed = error.marker().line();
    let mut suspects = lines.iter().enumerate().take(blamed).rev();
    let unquoted = suspects.find_map(|(index, line)| {
        let (key, value) = line.split_once(": ").filter(|_| !line.starts_with([' ', '\t', '#']))?;
        let alone = Reader::new(line, Inexact::Text).document().err()?;
        // Every alias fails when its line is read alone.
        let is_cause = index + 1 == blamed || *alone.kind() != ErrorKind::UnknownAnchor;
        is_cause.then_some((index + 1, key.trim(), value.trim()))
    });
    match unquoted {
        Some((number, key, value)) => {
            let line = redact::secrets(&format!("{key}: {}", escape::quoted(value)));
            let hint = format!("quote the value: {}", text::shortened(&line, 1000));
            Problem::new(message, hint).at(Place::new(file, number))
        }
        None => Problem::new(message, KEYS_HINT).at(Place::new(file, blamed)),
    }
}

/// Whether a no-break space stands where YAML needs a plain one.
pub(super) fn has_pasted_space(line: &str) -> bool {
    line.trim_start_matches([' ', '-']).starts_with('\u{a0}') || line.contains(":\u{a0}")
}

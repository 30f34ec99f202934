//! Reading JSON: strictly where a person wrote it, and leniently where another program did.

mod data;
mod explain;

use serde::de::{DeserializeOwned, DeserializeSeed as _};
use serde_json::Value;

use self::data::Keys;
pub(crate) use self::data::{Data, Object};
use self::explain::explain;
pub(crate) use self::explain::invalid;
use crate::error::Problem;
use crate::input::value::{MAX_VALUES, to_json, too_many_values};

/// Parses the contents of the file `name`.
pub(crate) fn parse<T: DeserializeOwned>(source: &str, name: &str) -> Result<T, Problem> {
    if source.trim().is_empty() {
        return Err(Problem::new(
            format!("{name} is empty"),
            "expected JSON; if a command wrote it, check that the command succeeded",
        ));
    }
    if has_too_many_values(source.as_bytes()) {
        return Err(too_many_values(name));
    }
    // Tracking the path to each value is slow, and only an error needs it.
    if let Ok(value) = serde_json::from_str(source) {
        return Ok(value);
    }
    let mut reader = serde_json::Deserializer::from_str(source);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| explain(source, name, &error.path().to_string(), error.inner()))?;
    reader.end().map_err(|error| explain(source, name, ".", &error))?;
    Ok(value)
}

/// Like [`parse`], for JSON that is already a value, and so has no lines to point at.
pub(crate) fn convert<T: DeserializeOwned>(value: Value, name: &str) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value).map_err(|error| match error.path().to_string() {
        path if path == "." => {
            Problem::new(error.inner().to_string(), "add what is missing").in_file(name)
        }
        path => explain("", name, &path, error.inner()),
    })
}

/// Like [`parse`], taking keys in any letter case except inside the top-level keys `verbatim`.
pub(crate) fn parse_any_case<T: DeserializeOwned>(
    source: &str,
    name: &str,
    verbatim: &[&str],
) -> Result<T, Problem> {
    parse(source, name).or_else(|as_written| {
        let Data(unfolded) = parse(source, name)?;
        let folded = Keys::LowerCase { verbatim }
            .deserialize(&mut serde_json::Deserializer::from_str(source))
            .map_err(|error| explain(source, name, ".", &error))?;
        if folded == unfolded {
            return Err(as_written);
        }
        // Each copy may be a hundred times the size of the file, so no more than two are held.
        drop(unfolded);
        let json = to_json(&folded);
        drop(folded);
        convert(json, name).map_err(|problem| {
            // The first error has a line, and quotes the key as the user spelled it.
            let is_same = problem.message.eq_ignore_ascii_case(&as_written.message);
            if is_same { as_written } else { problem }
        })
    })
}

/// Parses what another program printed, or gives null if that is not JSON within the limit.
pub(crate) fn value_or_null(json: &[u8]) -> Value {
    match str::from_utf8(json) {
        Ok(text) if !has_too_many_values(json) => serde_json::from_str(text)
            .or_else(|_| serde_json::from_str(&without_lone_surrogates(text)))
            .unwrap_or_default(),
        _ => Value::Null,
    }
}

/// The items of a list. Any other value has none.
pub(crate) fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

/// The text of a message or a tool's result, which is a string or a list of blocks.
pub(crate) fn content_text(content: &Value) -> String {
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n")
}

/// Replaces each unpaired surrogate. JavaScript leaves one when it cuts an emoji in two, and
/// serde_json refuses it.
pub(crate) fn without_lone_surrogates(json: &str) -> String {
    let unit_at =
        |at: usize| u16::from_str_radix(json.get(at..at + 6)?.strip_prefix(r"\u")?, 16).ok();
    let (mut fixed, mut at) = (json.to_owned(), 0);
    while let Some(byte) = json.as_bytes().get(at) {
        at += match unit_at(at) {
            Some(0xd800..=0xdbff) if matches!(unit_at(at + 6), Some(0xdc00..=0xdfff)) => 12,
            Some(0xd800..=0xdfff) => {
                fixed.replace_range(at..at + 6, r"\ufffd");
                6
            }
            _ if *byte == b'\\' => 2,
            _ => 1,
        };
    }
    fixed
}

/// Returns a value as a person would write it: text without quotes, and a list with commas.
pub(crate) fn as_text(value: &Value) -> String {
    match value {
        Value::String(text) => text.clone(),
        Value::Array(items) => Vec::from_iter(items.iter().map(as_text)).join(", "),
        other => other.to_string(),
    }
}

/// A copy in which each text, at any depth, is what `change` makes of it.
pub(super) fn map_texts(json: &Value, change: &mut impl FnMut(&str) -> Value) -> Value {
    match json {
        Value::Array(items) => items.iter().map(|item| map_texts(item, change)).collect(),
        Value::Object(map) => {
            map.iter().map(|(key, item)| (key, map_texts(item, change))).collect()
        }
        Value::String(text) => change(text),
        other => other.clone(),
    }
}

/// Counts the commas and opening brackets outside strings, since each value but the outermost
/// follows one.
pub(crate) fn has_too_many_values(json: &[u8]) -> bool {
    let is_separator = |byte: u8| matches!(byte, b',' | b'[' | b'{');
    // A count that includes strings settles most inputs. It is fast, since sums that fit in a byte
    // are vectorized.
    let in_chunk =
        |chunk: &[u8]| chunk.iter().map(|byte| u8::from(is_separator(*byte))).sum::<u8>();
    if json.chunks(128).map(in_chunk).map(usize::from).sum::<usize>() <= MAX_VALUES {
        return false;
    }
    let (mut count, mut is_in_string, mut is_escaped) = (0, false, false);
    for &byte in json {
        is_in_string ^= byte == b'"' && !is_escaped;
        is_escaped = byte == b'\\' && !is_escaped;
        count += usize::from(!is_in_string && is_separator(byte));
    }
    count > MAX_VALUES
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_counted_outside_strings() {
        let list = |length: usize| format!("[{}0]", "0,".repeat(length - 1));
        assert!(!has_too_many_values(list(MAX_VALUES).as_bytes()));
        assert!(has_too_many_values(list(MAX_VALUES + 1).as_bytes()));
        assert!(!has_too_many_values(format!(r#""\"{}""#, list(MAX_VALUES + 1)).as_bytes()));
    }

    #[test]
    fn fuzz_json() {
        let samples = [
            r#"{"A": "B\":\\", "Vars": {"C": [1, -2.5e3, null, {}]}}"#,
            "[\n  [\"\\ud83d,[{\"]\n]\n",
        ];
        crate::testing::fuzz(samples, |source| {
            if let Err(problem) = parse_any_case::<Vec<Vec<String>>>(source, "f", &["vars"]) {
                assert!(problem.place.is_some() && !problem.hint.is_empty());
            }
            let lenient = value_or_null(source.as_bytes());
            parse::<Value>(source, "f").inspect(|value| assert_eq!(&lenient, value)).is_ok()
        });
    }
}

//! Reading JSON that people wrote, with errors that say where and what to change.

use serde::de::DeserializeOwned;
use serde_json::Value;

use crate::error::Problem;
use crate::text;

/// Parses the contents of the file `name`.
pub(crate) fn parse<T: DeserializeOwned>(source: &str, name: &str) -> Result<T, Problem> {
    if source.trim().is_empty() {
        return Err(Problem::new(
            format!("{name} is empty"),
            "expected JSON; if a command wrote it, check that the command succeeded",
        ));
    }
    let mut reader = serde_json::Deserializer::from_str(source);
    let value = serde_path_to_error::deserialize(&mut reader)
        .map_err(|error| explain(source, name, &error.path().to_string(), error.inner()))?;
    reader.end().map_err(|error| explain(source, name, ".", &error))?;
    Ok(value)
}

/// Like [`parse`], taking keys in any letter case except inside the top-level key `verbatim`.
pub(crate) fn parse_any_case<T: DeserializeOwned>(
    source: &str,
    name: &str,
    verbatim: &str,
) -> Result<T, Problem> {
    // The text is tried first because only it has line numbers.
    parse(source, name).or_else(|problem| {
        let written: Value = parse(source, name)?;
        match with_lower_case_keys(&written, Some(verbatim)) {
            Some(folded) if folded != written => convert(folded, name),
            _ => Err(problem),
        }
    })
}

/// Gives a type to JSON that came from the file `name`.
pub(crate) fn convert<T: DeserializeOwned>(value: Value, name: &str) -> Result<T, Problem> {
    serde_path_to_error::deserialize(value)
        .map_err(|error| explain("", name, &error.path().to_string(), error.inner()))
}

/// `None` when two keys differ by case alone.
fn with_lower_case_keys(value: &Value, verbatim: Option<&str>) -> Option<Value> {
    match value {
        Value::Array(items) => items.iter().map(|item| with_lower_case_keys(item, None)).collect(),
        Value::Object(members) => {
            let mut folded = serde_json::Map::new();
            for (key, member) in members {
                let key = key.to_ascii_lowercase();
                let member = if verbatim == Some(&key) {
                    member.clone()
                } else {
                    with_lower_case_keys(member, None)?
                };
                if folded.insert(key, member).is_some() {
                    return None;
                }
            }
            Some(folded.into())
        }
        scalar => Some(scalar.clone()),
    }
}

/// Carries a problem and its hint through serde, whose errors are plain text.
pub(crate) fn invalid<E: serde::de::Error>(problem: Problem) -> E {
    E::custom(format!("{}{HINT_MARK}{}", problem.message, problem.hint))
}

const HINT_MARK: &str = "\nhint: ";

/// serde_json blames the closing bracket for a bad last value, which may be lines earlier.
fn line_of_value(source: &str, line: usize, column: usize) -> usize {
    let up_to_blame = source.lines().nth(line - 1).and_then(|text| text.get(..column));
    if !up_to_blame.is_some_and(|text| matches!(text.trim(), "}" | "]")) {
        return line;
    }
    let earlier = source.lines().zip(1..line).filter(|(text, _)| !text.trim().is_empty());
    earlier.last().map_or(line, |(_, number)| number)
}

fn explain(source: &str, name: &str, path: &str, error: &serde_json::Error) -> Problem {
    let (line, column) = (error.line(), error.column());
    let place = match line {
        0 => name.to_owned(),
        _ if error.is_data() => format!("{name}:{}", line_of_value(source, line, column)),
        _ => format!("{name}:{line}:{column}"),
    };
    let full = error.to_string();
    let message = full.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&full);
    if !error.is_data() {
        return Problem::new(
            format!("{place}: not valid JSON: {message}"),
            "JSON needs double quotes, and allows no comments or trailing commas",
        );
    }
    if let Some((key, known)) = unknown_key(message) {
        let message = format!("{place}: unknown key {}", text::cited(key));
        return Problem::new(message, text::suggestion(key, &known));
    }
    if let Some((message, hint)) = message.split_once(HINT_MARK) {
        return Problem::new(format!("{place}: {}: {message}", text::cited(path)), hint);
    }
    let message = text::without_credentials(message);
    let message = text::shortened(&message, 300);
    match path {
        "." => Problem::new(
            format!("{place}: {message}"),
            "correct the file, or check that it is the one you meant",
        ),
        _ => Problem::new(
            format!("{place}: {message}"),
            format!("correct the value of {}", text::cited(path)),
        ),
    }
}

/// serde names an unknown key and the known ones only in prose.
fn unknown_key(message: &str) -> Option<(&str, Vec<&str>)> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    Some((key, known.split('`').skip(1).step_by(2).collect()))
}

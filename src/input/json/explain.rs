//! Turning serde's errors into ones that say where to look and what to change.

use crate::error::Problem;
use crate::place::Place;
use crate::{redact, text};

/// Converts a problem to a serde error, which holds only text.
pub(crate) fn invalid<E: serde::de::Error>(problem: Problem) -> E {
    E::custom(format!("{}; {}", problem.message, problem.hint))
}

/// Finds the line of a bad value. For the last in an object or list, serde_json gives the closing
/// bracket's.
fn line_of_value(source: &str, line: usize, column: usize) -> usize {
    let up_to_blame = source.lines().nth(line - 1).and_then(|text| text.get(..column));
    if !up_to_blame.is_some_and(|text| matches!(text.trim(), "}" | "]")) {
        return line;
    }
    let earlier = source.lines().zip(1..line).filter(|(text, _)| !text.trim().is_empty());
    earlier.last().map_or(line, |(_, number)| number)
}

pub(super) fn explain(source: &str, name: &str, path: &str, error: &serde_json::Error) -> Problem {
    let (line, column) = (error.line(), error.column());
    let place = match line {
        0 => Place::whole(name),
        _ if error.is_data() => Place::new(name, line_of_value(source, line, column)),
        _ => Place::new(name, line).with_column(column),
    };
    cause(path, error).at(place)
}

fn cause(path: &str, error: &serde_json::Error) -> Problem {
    let (line, column) = (error.line(), error.column());
    let full = error.to_string();
    let message = full.strip_suffix(&format!(" at line {line} column {column}")).unwrap_or(&full);
    if message == "recursion limit exceeded" {
        return Problem::new("nested too deeply", "use fewer than 128 levels");
    }
    if !error.is_data() {
        return Problem::new(
            format!("not valid JSON: {message}"),
            "JSON needs double quotes, and allows no comments or trailing commas",
        );
    }
    if let Some((key, known)) = unknown_key(message) {
        return Problem::unknown("unknown key", key, &known);
    }
    let message = redact::secrets(message).replace("expected usize", "expected a whole number");
    let message = text::shortened(&message, 500);
    match path {
        "." => Problem::new(message, "correct the file, or check that it is the one you meant"),
        _ => Problem::new(message, format!("correct the value of {}", text::cited(path))),
    }
}

/// Takes the unknown key and the known ones out of serde's message, which is the only place that
/// has them.
fn unknown_key(message: &str) -> Option<(&str, Vec<&str>)> {
    let (key, known) = message.strip_prefix("unknown field `")?.rsplit_once("`, expected ")?;
    Some((key, known.split('`').skip(1).step_by(2).collect()))
}

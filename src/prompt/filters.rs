//! Filters that keep outside text as text, and do exactly what a model would only guess.

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};
use serde::Serialize as _;
use serde_json::ser::{PrettyFormatter, Serializer};
use sha2::{Digest as _, Sha256};

use super::diagnostic::failure;
use crate::error::Problem;
use crate::text;

const LONGEST_LINE: usize = 400;

pub(super) fn register(engine: &mut Environment) {
    engine.add_filter("cron", super::cron::filter);
    engine.add_filter("quote", quote);
    engine.add_filter("label", |name: String| text::label(&name));
    engine.add_filter("line", |message: String| line(&message));
    engine.add_filter("tojson", tojson);
    engine.add_filter("uuid", |seed: String| stable_uuid(&seed).to_string());
    engine.add_function("shell", shell);
}

/// A request may be absent, and a variable may be a number.
fn quote(state: &State, value: &Value) -> Result<String, Error> {
    match value.as_str() {
        Some(text) => Ok(text::quoted(text)),
        None => json(state, value, None),
    }
}

fn line(message: &str) -> String {
    text::without_mentions(&text::single_line(&text::shortened(message, LONGEST_LINE)))
}

/// Jinja's own escapes `'`, `<` and `&` for HTML, which only costs a model tokens.
fn tojson(
    state: &State,
    value: &Value,
    indent: Option<u8>,
    named: Kwargs,
) -> Result<String, Error> {
    let indent = indent.or(named.get("indent")?);
    named.assert_all_used()?;
    json(state, value, indent)
}

fn json(state: &State, value: &Value, indent: Option<u8>) -> Result<String, Error> {
    const WIDEST_INDENT: u8 = 8;
    if value.is_undefined() {
        // Formatting it gives the error that names it.
        return minijinja::filters::string(state, value).map(|text| text.to_string());
    }
    check_depth(state, value)?;
    let mut bytes = Vec::new();
    let written = match indent {
        None => value.serialize(&mut Serializer::new(&mut bytes)),
        Some(width) => {
            let indent = " ".repeat(width.min(WIDEST_INDENT).into());
            let formatter = PrettyFormatter::with_indent(indent.as_bytes());
            value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
        }
    };
    written.map_err(|error| Error::new(ErrorKind::BadSerialization, error.to_string()))?;
    Ok(text::printable(&String::from_utf8_lossy(&bytes)).into_owned())
}

/// Printing recurses, so a value that holds itself would overflow the stack.
pub(super) fn check_depth(state: &State, value: &Value) -> Result<(), Error> {
    const DEEPEST: usize = 150;
    fn descend(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
        if depth > DEEPEST {
            let message = format!("this value is nested more than {DEEPEST} deep");
            return Err(failure(Problem::new(message, "check that it does not hold itself")));
        }
        if depth > 0 {
            state.consume_fuel(1 + value.as_str().map_or(0, |text| text.len() as u64 / 64))?;
        }
        match value.kind() {
            ValueKind::Seq => {
                value.try_iter()?.try_for_each(|item| descend(state, &item, depth + 1))
            }
            ValueKind::Map => value.try_iter()?.try_for_each(|key| {
                descend(state, &key, depth + 1)?;
                descend(state, &value.get_item(&key)?, depth + 1)
            }),
            _ => Ok(()),
        }
    }
    descend(state, value, 0)
}

/// Shaped like a random UUID, but always the same for one seed.
pub(crate) fn stable_uuid(seed: &str) -> uuid::Uuid {
    let digest = Sha256::digest(seed);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index])).into_uuid()
}

/// Rendering runs nothing, so the model is asked to. A skill replaces this function with its own.
fn shell(command: &str) -> Result<String, Error> {
    super::wording("shell", serde_json::json!({"command": command}))
        .map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))
}

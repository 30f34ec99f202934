//! How values read as text. Jinja would write Python's `None` and `True` into a prompt.

use std::sync::LazyLock;

use minijinja::value::{Rest, ValueKind, ValueOrKwargs};
use minijinja::{Environment, Error, Output, State, Value};

use super::diagnostic::failure;
use super::engine;
use crate::error::Problem;

/// Jinja's filters that take their input as text.
const TEXT_FILTERS: [&str; 12] = [
    "capitalize",
    "indent",
    "lines",
    "lower",
    "pprint",
    "replace",
    "split",
    "string",
    "title",
    "trim",
    "truncate",
    "upper",
];

/// Jinja does not hand out its filters, so ours reach them through a second engine.
static STOCK: LazyLock<Environment> = LazyLock::new(engine::stock);

pub(super) fn register(engine: &mut Environment) {
    engine.set_formatter(print);
    for name in TEXT_FILTERS {
        engine.add_filter(name, move |state: &State, value: &Value, rest: Rest<ValueOrKwargs>| {
            let arguments = [vec![printable(state, value)?], rest.into_values()].concat();
            STOCK.empty_state().apply_filter(name, &arguments)
        });
    }
    engine.add_filter("default", default);
    engine.add_filter("d", default);
}

fn print(output: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    let value = printable(state, value)?;
    minijinja::escape_formatter(output, state, &value)
}

/// A missing fact is none, so that takes the default as well.
fn default(state: &State, value: &Value, rest: Rest<Value>) -> Result<Value, Error> {
    let value = if value.is_none() { &Value::UNDEFINED } else { value };
    minijinja::filters::default(state, value, rest)
}

/// What `{{ value }}` would print.
pub(super) fn text(state: &State, value: &Value) -> Result<String, Error> {
    Ok(printable(state, value)?.to_string())
}

fn printable(state: &State, value: &Value) -> Result<Value, Error> {
    match value.kind() {
        ValueKind::None => Ok("".into()),
        ValueKind::Bool => Ok(value.is_true().to_string().into()),
        _ => check(state, value).map(|()| value.clone()),
    }
}

/// Refuses a value with an undefined part, or one that holds itself and would overflow the stack.
pub(super) fn check(state: &State, value: &Value) -> Result<(), Error> {
    descend(state, value, 0)
}

fn descend(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
    const DEEPEST: usize = 150;
    if depth > DEEPEST {
        let message = format!("this value is nested more than {DEEPEST} deep");
        return Err(failure(Problem::new(message, "check that it does not hold itself")));
    }
    if depth > 0 {
        state.consume_fuel(1 + value.as_str().map_or(0, |text| text.len() as u64 / 64))?;
    }
    match value.kind() {
        // Formatting it gives the error that names it.
        ValueKind::Undefined => minijinja::filters::string(state, value).map(drop),
        ValueKind::Seq => value.try_iter()?.try_for_each(|item| descend(state, &item, depth + 1)),
        ValueKind::Map => value.try_iter()?.try_for_each(|key| {
            descend(state, &key, depth + 1)?;
            descend(state, &value.get_item(&key)?, depth + 1)
        }),
        _ => Ok(()),
    }
}

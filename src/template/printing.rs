//! How values read as text. Jinja would write Python's `None` and `True` into a prompt.

use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Error, Output, State, Value};

use super::arguments::Arguments;
use super::outline::RAW_HINT;
use super::placeholder;
use crate::error::Problem;

pub(super) fn print(output: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    if *state.auto_escape() != AutoEscape::None && !value.is_safe() {
        // Escaping would change a command, and miss what the agent fills in.
        placeholder::check_absent(value.as_str().unwrap_or_default())?;
    }
    if matches!(value.kind(), ValueKind::String | ValueKind::Number) {
        return minijinja::escape_formatter(output, state, value);
    }
    // A bare `{{args}}` is Gemini CLI's syntax, pasted by someone who did not mean a list.
    if value.downcast_object_ref::<Arguments>().is_some() {
        let message = "`args` is a list, from which `args[0]` or `args.NAME` picks one word";
        let hint = "write `{{ request }}` for the arguments, or `{% raw %}{{args}}{% endraw %}` for the text";
        return Err(Problem::new(message, hint).into());
    }
    let value = printable(state, value)?;
    minijinja::escape_formatter(output, state, &value)
}

/// The value that `{{ value }}` prints.
pub(super) fn printable(state: &State, value: &Value) -> Result<Value, Error> {
    match value.kind() {
        ValueKind::None => Ok("".into()),
        ValueKind::Bool => Ok(value.is_true().to_string().into()),
        _ => check(state, value, 0).map(|()| value.clone()),
    }
}

/// Refuses a value with an undefined part, or one that holds itself and would overflow the stack.
pub(super) fn check(state: &State, value: &Value, depth: usize) -> Result<(), Error> {
    const MAX_DEPTH: usize = 150;
    if depth > MAX_DEPTH {
        let message = format!("this value is nested more than {MAX_DEPTH} deep");
        return Err(Problem::new(message, "check that it does not hold itself").into());
    }
    if depth > 0 {
        // A list prints its text with escapes, which an agent would not add for a placeholder.
        placeholder::check_absent(value.as_str().unwrap_or_default())?;
        state.consume_fuel(1 + value.as_str().map_or(0, |text| text.len() as u64 / 64))?;
    }
    match value.kind() {
        // `{{ namespace }}` in a pasted manifest would print the name of Jinja's own function.
        ValueKind::Plain => Err(Problem::new("this is a function, not a value", RAW_HINT).into()),
        ValueKind::Seq => value.try_iter()?.try_for_each(|item| check(state, &item, depth + 1)),
        ValueKind::Map => value.try_iter()?.try_for_each(|key| {
            check(state, &key, depth + 1)?;
            check(state, &value.get_item(&key)?, depth + 1)
        }),
        _ => check_defined(state, value),
    }
}

pub(super) fn check_defined(state: &State, value: &Value) -> Result<(), Error> {
    // Jinja's `string` filter fails with an error that names the undefined variable.
    if value.is_undefined() { minijinja::filters::string(state, value).map(drop) } else { Ok(()) }
}

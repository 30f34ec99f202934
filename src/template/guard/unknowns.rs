//! The guards that keep a template from inspecting what is not known yet.
//!
//! Each gives its operand back in a tuple of one, as in `_iterated(rows)[0]`. Jinja charges fuel by
//! the size of what a call returns, so a large list would otherwise be paid for at each use.

use minijinja::value::Tuple;
use minijinja::{Environment, Error, ErrorKind, State, Value};
use strum::IntoEnumIterator as _;

use crate::error::Problem;
use crate::template::arguments::Arguments;
use crate::template::placeholder::{self, LIVE_HINT, Segment};
use crate::template::printing::check_defined;

/// The variables that a build has only if its `--context` states them.
pub(crate) const FACTS: [&str; 11] = [
    "now",
    "timezone",
    "clock",
    "schedule",
    "repository",
    "git",
    "github_access",
    "environments",
    "connectors",
    "missing",
    "notes",
];

/// What a template does with a value. Each has a guard of its name, such as `_compared`.
#[derive(Clone, Copy, strum::Display, strum::EnumIter)]
#[strum(prefix = "_", serialize_all = "lowercase")]
pub(super) enum Use {
    /// It is compared, or used as a key or a name.
    Compared,
    /// Its items are taken in turn.
    Iterated,
    /// `[…]` picks one of its items.
    Indexed,
    /// It is a condition, and the template does nothing if it is false.
    Tested,
    /// It is a condition, and the template does something if it is false.
    Decisive,
    /// It is one of the [`FACTS`]. If it were undefined, a test such as `is none` would not complain.
    Stated,
}

/// How many conditions of this render have taken the request for true.
struct Assumptions(usize);

fn assumptions(state: &State) -> usize {
    state.get_extension::<Assumptions>().map_or(0, |count| count.0)
}

pub(super) fn register(engine: &mut Environment) {
    for how in Use::iter() {
        engine.add_function(how.to_string(), move |state: &mut State, value: &Value| {
            check(state, value, how).map(|()| tuple(value))
        });
    }
    engine.add_function("_assumptions", assumptions);
    engine.add_function("_captured", captured);
}

pub(super) fn tuple(value: &Value) -> Value {
    Tuple::from([value.clone()]).into()
}

fn check(state: &mut State, value: &Value, how: Use) -> Result<(), Error> {
    match (how, value.as_str()) {
        (Use::Stated, _) if is_set(state, "compiled") => check_defined(state, value),
        (Use::Stated, _) | (Use::Indexed, None) => Ok(()),
        (Use::Tested, Some(text)) => check_condition(state, text, false),
        (Use::Decisive, Some(text)) => check_condition(state, text, true),
        (Use::Compared, _) => check_contents(value),
        _ => check_value(value),
    }
}

fn is_set(state: &State, flag: &str) -> bool {
    state.lookup(flag).is_some_and(|flag| flag.is_true())
}

/// Refuses an unknown value, but not a list or a mapping that holds one.
fn check_value(value: &Value) -> Result<(), Error> {
    if value.downcast_object_ref::<Arguments>().is_some_and(|args| args.words.is_none()) {
        return Err(placeholder::unknown_request().into());
    }
    Ok(placeholder::check_absent(value.as_str().unwrap_or_default())?)
}

/// Refuses an unknown value, also inside a list or a mapping.
pub(super) fn check_contents(value: &Value) -> Result<(), Error> {
    // The limit ends the search of a namespace that holds itself.
    const MAX_VALUES: usize = 10_000_000;
    if !placeholder::any_exist() || value.as_object().is_none() {
        return check_value(value);
    }
    let mut pending = vec![value.clone()];
    for _ in 0..MAX_VALUES {
        let Some(value) = pending.pop() else { return Ok(()) };
        check_value(&value)?;
        let Some(object) = value.as_object() else { continue };
        let items = object.try_iter_pairs().into_iter().flatten().map(|(_, item)| item);
        pending.extend(items.take(MAX_VALUES - pending.len()));
    }
    Err(ErrorKind::OutOfFuel.into())
}

fn check_condition(state: &mut State, text: &str, loses_branch: bool) -> Result<(), Error> {
    if !placeholder::is_in(text) || is_set(state, "_request_is_true") && has_request(text) {
        return Ok(());
    }
    let has_words = placeholder::segments(text)
        .any(|(_, segment)| matches!(segment, Segment::Text(text) if !text.trim().is_empty()));
    // Words around a placeholder make the text true, unless an `if request` may have put them there.
    if has_words && (assumptions(state) == 0 || !has_request(text)) {
        return Ok(());
    }
    // A live skill can go and get its request, so it assumes nothing.
    if is_set(state, "request_follows") || !has_request(text) {
        return Ok(placeholder::check_absent(text)?);
    }
    if loses_branch {
        return Err(lost_branch());
    }
    state.get_or_insert_extension(Assumptions(0)).0 += 1;
    Ok(())
}

/// `_captured(_assumptions(), value)[0]` refuses a value that depends on there being a request but
/// does not hold it, since no later guard could tell it from a constant.
fn captured(state: &State, assumptions_before: usize, value: &Value) -> Result<Value, Error> {
    let is_constant =
        || value.as_str().map_or_else(|| check_contents(value).is_ok(), |text| !has_request(text));
    if assumptions(state) > assumptions_before && is_constant() {
        return Err(lost_branch());
    }
    Ok(tuple(value))
}

fn has_request(text: &str) -> bool {
    placeholder::segments(text).any(|(_, segment)| segment == Segment::Request)
}

fn lost_branch() -> Error {
    let message =
        "a skill is built before its request is known, so the case of no request would be lost";
    let hint = format!("tell the model what to do if the request is empty; {LIVE_HINT}");
    Problem::new(message, hint).into()
}

/// Checks what the filter or the method `name` is about to inspect, which by default is everything.
pub(super) fn check_call(name: &str, value: &Value, rest: &[Value]) -> Result<(), Error> {
    if !placeholder::any_exist() {
        return Ok(());
    }
    let mut operands = [value].into_iter().chain(rest);
    match name {
        "trim" | "strip" | "string" | "safe" if rest.is_empty() && value.as_str().is_some() => {
            Ok(())
        }
        // These count or move the items of a list or a mapping without looking at them.
        "batch" | "chain" | "first" | "items" | "join" | "keys" | "last" | "length" | "list"
        | "reverse" | "slice" | "values" | "zip" => operands.try_for_each(check_value),
        "replace" if rest.first().is_some_and(Value::is_kwargs) => {
            [value, &rest[0].get_attr("old")?].into_iter().try_for_each(check_value)
        }
        // These copy their second argument into the result.
        "get" | "replace" => operands.take(2).try_for_each(check_value),
        "format" if value.as_str().is_some_and(has_only_plain_fields) => {
            check_value(value)?;
            rest.iter().filter(|field| field.as_str().is_none()).try_for_each(check_contents)
        }
        _ => operands.try_for_each(check_contents),
    }
}

/// Whether each field is `%s`, `%d`, `{}` or `{0}`, and so neither cuts nor pads its value.
fn has_only_plain_fields(format: &str) -> bool {
    let after = |sign| format.split(sign).skip(1);
    after('%').all(|field| field.starts_with(['s', 'd']) || field.is_empty())
        && after('{').all(|field| field.trim_start_matches(char::is_numeric).starts_with('}'))
}

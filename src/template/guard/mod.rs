//! Checks on how a template uses its values, made while it renders.
//!
//! Jinja has no hook for its operators. So a pass over its syntax tree wraps their operands in
//! calls to guards: `vars.n * 2` is compiled as `_number(vars.n) * 2`. A guard sees the real value,
//! whatever variables, macros and includes it came through, and passes it on or refuses it.

mod operators;
mod pass;
mod syntax;
#[cfg(test)]
mod tests;
mod unknowns;

use minijinja::value::{Rest, ValueOrKwargs};
use minijinja::{Environment, Error, ErrorKind, State, Value};

pub(super) use self::pass::edits;
pub(super) use self::unknowns::FACTS;

pub(super) fn register(engine: &mut Environment) {
    operators::register(engine);
    unknowns::register(engine);
    engine.add_filter("_filter", filter);
    engine.set_unknown_method_callback(method);
}

/// `value | _filter("NAME", …)` checks the value and the arguments, and then applies that filter.
fn filter(
    state: &mut State,
    value: &Value,
    name: &str,
    rest: Rest<ValueOrKwargs>,
) -> Result<Value, Error> {
    let mut operands = rest.into_values();
    unknowns::check_call(name, value, &operands)?;
    operators::check_order(name, value)?;
    operands.insert(0, value.clone());
    state.apply_filter(name, &operands).map_err(|error| match (error.kind(), error.detail()) {
        (ErrorKind::UnknownFilter, None) => {
            Error::new(ErrorKind::UnknownFilter, format!("filter {name} is unknown"))
        }
        _ => error,
    })
}

/// Python's methods all come through here, so the pass need not wrap their operands.
fn method(state: &mut State, value: &Value, name: &str, rest: &[Value]) -> Result<Value, Error> {
    let result = match rest {
        [items] if name == "join" && value.as_str().is_some() => {
            operators::join_with(state, items, value)
        }
        _ => minijinja_contrib::pycompat::unknown_method_callback(state, value, name, rest),
    };
    // Jinja goes on to look for a macro of that name, which may be given anything.
    if !result.as_ref().is_err_and(|error| error.kind() == ErrorKind::UnknownMethod) {
        unknowns::check_call(name, value, rest)?;
    }
    result
}

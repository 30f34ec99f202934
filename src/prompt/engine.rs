//! Jinja, set up for prompts.

use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{AutoEscape, Environment, Error, Output, State, UndefinedBehavior, Value};

use super::filters;

/// One unit pays for an instruction, or for 64 bytes of data.
const FUEL: u64 = 2_000_000;

pub(super) fn new() -> Environment<'static> {
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
    let mut engine = Environment::new();
    engine.set_syntax(syntax.build().expect("the delimiters are the default ones"));
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_formatter(print);
    engine.set_fuel(Some(FUEL));
    // Without this, a release build's errors would carry no source to quote.
    engine.set_debug(true);
    filters::register(&mut engine);
    engine
}

/// Jinja would print Python's `None` and `True`.
fn print(output: &mut Output, state: &mut State, value: &Value) -> Result<(), Error> {
    match value.kind() {
        ValueKind::None => Ok(()),
        ValueKind::Bool => Ok(write!(output, "{}", value.is_true())?),
        _ => {
            filters::check_depth(state, value)?;
            minijinja::escape_formatter(output, state, value)
        }
    }
}

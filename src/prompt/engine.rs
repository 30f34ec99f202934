//! Jinja, set up for prompts.

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use super::{filters, printing};

/// One unit pays for an instruction, or for 64 bytes of data.
const FUEL: u64 = 2_000_000;
/// The price of a call of ours that takes as long as many instructions.
pub(super) const SLOW_CALL: u64 = 1_000;

pub(super) fn new() -> Environment<'static> {
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
    let mut engine = stock();
    engine.set_syntax(syntax.build().expect("the delimiters are the default ones"));
    engine.set_unknown_method_callback(minijinja_contrib::pycompat::unknown_method_callback);
    // It prints every value unchecked.
    engine.remove_global("debug");
    printing::register(&mut engine);
    filters::register(&mut engine);
    engine
}

/// Strict and limited, with Jinja's own filters.
pub(super) fn stock() -> Environment<'static> {
    let mut engine = Environment::new();
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    engine.set_fuel(Some(FUEL));
    // Without this, a release build's errors would carry no source to quote.
    engine.set_debug(true);
    engine.add_filter("truncate", filters::truncate);
    engine
}

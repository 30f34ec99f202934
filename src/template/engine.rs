//! Jinja, set up for prompts.

use std::cell::Cell;
use std::panic::{self, AssertUnwindSafe};
use std::sync::Once;

use minijinja::syntax::SyntaxConfig;
use minijinja::{AutoEscape, Environment, Error, ErrorKind, UndefinedBehavior, Value};

use super::conversation::{self, Mark};
use super::{cron, filters, guard, placeholder, printing, shell};
use crate::error::Problem;

/// One unit of fuel pays for an instruction, or for 64 bytes of data.
const FUEL: u64 = 2_000_000;

pub(super) fn new() -> Environment<'static> {
    let mut engine = Environment::new();
    let syntax = SyntaxConfig::builder().keep_trailing_newline(true).build();
    engine.set_syntax(syntax.expect("the delimiters are the default ones"));
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_fuel(Some(FUEL));
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    // Without this, a release build's errors would carry no source to quote.
    engine.set_debug(true);
    // `debug()` would print every value without the check on nesting.
    engine.remove_global("debug");
    engine.set_formatter(printing::print);
    engine.add_filter("cron", cron::filter);
    engine.add_filter("_end_line", end_line);
    engine.add_global("_last_line_break", "\n");
    conversation::register(&mut engine);
    filters::register(&mut engine);
    guard::register(&mut engine);
    shell::register(&mut engine);
    engine
}

fn end_line(output: &Value) -> Value {
    let text = output.as_str().unwrap_or_default();
    // A cache point prints nothing, so its mark does not start a line.
    let point = placeholder::is_in(text).then(|| placeholder::mark(&Mark::CachePoint));
    match point.map_or(text, |point| text.trim_end_matches(&point)).chars().next_back() {
        None | Some('\n') => output.clone(),
        Some(_) => format!("{text}\n").into(),
    }
}

/// The message and the hint survive the trip through Jinja.
impl From<Problem> for Error {
    fn from(problem: Problem) -> Self {
        Self::from(ErrorKind::InvalidOperation).with_source(problem)
    }
}

/// Jinja panics on a few odd values, so this turns a panic into an error in the template.
#[allow(clippy::missing_const_for_thread_local, reason = "for Windows, it overlooks the `const`")]
pub(super) fn catch_panic<T>(work: impl FnOnce() -> Result<T, Error>) -> Result<T, Error> {
    thread_local!(static IS_CAUGHT: Cell<bool> = const { Cell::new(false) });
    static QUIET_HOOK: Once = Once::new();
    QUIET_HOOK.call_once(|| {
        let report = panic::take_hook();
        panic::set_hook(Box::new(move |panic| {
            if !IS_CAUGHT.get() {
                report(panic);
            }
        }));
    });
    let was_caught = IS_CAUGHT.replace(true);
    let outcome = panic::catch_unwind(AssertUnwindSafe(work));
    IS_CAUGHT.set(was_caught);
    outcome.unwrap_or_else(|panic| {
        let cause = panic.downcast_ref::<String>().map(String::as_str);
        let cause = cause.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no cause given");
        let hint =
            "look for a filter or a method that is given an empty list, zero or a huge number";
        Err(Problem::new(format!("Jinja cannot evaluate this template: {cause}"), hint).into())
    })
}

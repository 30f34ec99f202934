//! Claude Code's `PreToolUse` hook, through which `guard` sees the model's own calls.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Value, json};

use super::trigger::{BUILT_IN, trigger_tool};
use crate::error::Problem;
use crate::input::json::{self, Object};
use crate::system::file::{self, MIB};
use crate::template;

const EVENT: &str = "PreToolUse";

#[derive(Deserialize)]
struct HookInput {
    hook_event_name: Option<String>,
    tool_name: String,
    tool_input: Object<Value>,
}

/// The value of `hooks`, in settings or in a skill, that runs the guard.
///
/// With `args`, Claude Code starts `program` without a shell. Without `onFailure`, it would make
/// the call when the hook is missing, crashes or times out.
pub(crate) fn guard(program: &str) -> Value {
    let hook =
        json!({"type": "command", "command": program, "args": ["guard"], "onFailure": "block"});
    json!({EVENT: [{"matcher": trigger_tool(), "hooks": [hook]}]})
}

/// Reads a hook's input, and returns the tool's input if the trigger tool is about to be called.
pub(crate) fn read_trigger_call() -> Result<Option<Value>> {
    let source = json::without_lone_surrogates(&file::read_input(Path::new("-"), 16 * MIB)?);
    let Object::<HookInput>(input) = json::parse(&source, "stdin")?;
    let is_before_call = input.hook_event_name.is_none_or(|name| name == EVENT);
    let is_trigger_tool = input.tool_name == BUILT_IN || input.tool_name == trigger_tool();
    Ok((is_before_call && is_trigger_tool).then_some(input.tool_input.0))
}

/// What a hook prints to stop the call, and to tell the model why.
pub(crate) fn denial(problems: &[Problem]) -> Value {
    let error = |problem: &Problem| json!({"message": problem.message, "hint": problem.hint});
    let errors = Vec::from_iter(problems.iter().map(error));
    json!({"hookSpecificOutput": {
        "hookEventName": EVENT,
        "permissionDecision": "deny",
        "permissionDecisionReason": template::wording("denial", json!({"errors": errors})),
    }})
}

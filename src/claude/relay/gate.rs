//! The decision on each call that the relaying model makes.

use serde_json::{Value, json};

use crate::backend::claude::api::BeforeSending;
use crate::claude::trigger::trigger_tool;
use crate::claude::{Decision, ToolCall};
use crate::error::Problem;
use crate::{template, text};

/// A permission check that lets one call through, once.
pub(super) struct Gate<'a> {
    pub(super) tool: String,
    /// The id of the call that was allowed.
    pub(super) sent: Option<String>,
    /// Why `before_sending` stopped the call.
    pub(super) failure: Option<anyhow::Error>,
    input: &'a Value,
    before_sending: BeforeSending<'a>,
}

impl<'a> Gate<'a> {
    pub(super) fn new(input: &'a Value, before_sending: BeforeSending<'a>) -> Self {
        Self { tool: trigger_tool(), sent: None, failure: None, input, before_sending }
    }

    /// What the model is told: the prompt, and with no spares the reason for a denial.
    pub(super) fn instruction(&self, spares: usize) -> String {
        let mut input = self.input.clone();
        if let Some(body) = input.get_mut("body") {
            *body = json!({});
        }
        template::wording("relay", json!({"tool": self.tool, "input": input, "spares": spares}))
    }

    pub(super) fn is_open(&self) -> bool {
        self.sent.is_none() && self.failure.is_none()
    }

    /// Allows the first call to the tool. That may be a read, since the call's input is replaced
    /// anyway.
    pub(super) fn decide(&mut self, call: &ToolCall) -> Decision {
        let keys = ["action", "trigger_id", "session_id"];
        let is_as_instructed = keys.iter().all(|key| call.input[key] == self.input[key]);
        if call.tool == self.tool && (is_as_instructed || is_read(call)) && self.is_open() {
            match (self.before_sending)() {
                Ok(()) => {
                    self.sent = Some(call.id.clone());
                    return Decision::Allow(self.input.clone());
                }
                Err(error) => self.failure = Some(error),
            }
        }
        Decision::Deny(self.instruction(0))
    }

    /// Whether a call that ran without a permission request is the one that we wanted. Claude Code
    /// may skip the request for a read. For any other call, that is an error.
    pub(super) fn accepts_without_request(&self, call: &ToolCall) -> Result<bool, Problem> {
        if is_read(call) {
            return Ok(call.input == *self.input);
        }
        let input = text::cited(&call.input.to_string());
        Err(Problem::new(
            format!("Claude Code ran a call without asking: {input}"),
            "check your routines on the web, and report this with the output of `claude --version`",
        ))
    }

    /// The error for a turn that ended without the call's result.
    pub(super) fn no_result(&self, how: &str) -> Problem {
        let unsent = if self.sent.is_none() { "the call was not sent, as " } else { "" };
        let hint = "check that `claude -p hello` works, and try again";
        Problem::new(format!("{unsent}Claude Code {how}"), hint)
    }
}

fn is_read(call: &ToolCall) -> bool {
    ["list", "get", "list_runs", "get_run_log"].iter().any(|read| call.input["action"] == *read)
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    fn call(input: &Value) -> ToolCall {
        ToolCall { id: "toolu_1".to_owned(), tool: trigger_tool(), input: input.clone() }
    }

    #[test]
    fn only_a_read_may_run_unasked_and_only_the_wanted_one_counts() {
        let (get, mut record) = (json!({"action": "get", "trigger_id": "trig_1"}), || Ok(()));
        let gate = Gate::new(&get, &mut record);
        assert_eq!(gate.accepts_without_request(&call(&get)), Ok(true));
        assert_eq!(gate.accepts_without_request(&call(&json!({"action": "list"}))), Ok(false));
        assert!(gate.accepts_without_request(&call(&json!({"action": "run"}))).is_err());
    }

    #[test]
    fn a_call_whose_intent_cannot_be_recorded_is_denied() {
        let (create, mut record) = (json!({"action": "create"}), || bail!("the disk is full"));
        let mut gate = Gate::new(&create, &mut record);
        assert!(matches!(gate.decide(&call(&create)), Decision::Deny(_)));
        assert!(gate.sent.is_none() && gate.failure.is_some());
    }
}

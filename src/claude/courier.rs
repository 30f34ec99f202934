//! One tool call, carried by a headless turn whose model cannot change it.
//!
//! The model is asked for the call with an empty body, and the permission server puts in the real
//! one. So it copies nothing, and a client that ignored the replacement would change nothing.

use std::collections::HashMap;
use std::env;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use super::trigger::trigger_tool;
use super::{
    Arguments, Claude, Decision, Event, Outcome, PermissionServer, ToolCall, ToolResult, Turn,
};
use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::progress::Progress;
use crate::system::scratch::Scratch;
use crate::{prompt, text};

/// A turn in which nothing was let through can safely be tried again.
const TURNS: usize = 3;
const MOST_DENIALS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(180);

/// Lets one call through, once.
struct Gate<'a> {
    tool: String,
    input: &'a Value,
    /// What the model is told: the prompt, and the reason for each denial.
    errand: String,
    before_sending: &'a mut dyn FnMut() -> Result<()>,
    /// The id of the call that was let through.
    sent: Option<String>,
    denials: usize,
    failure: Option<anyhow::Error>,
}

impl Claude {
    /// Calls the trigger tool at most once. `before_sending` runs at the last moment before that.
    pub(crate) fn deliver(
        &self,
        input: &Value,
        activity: &str,
        before_sending: &mut dyn FnMut() -> Result<()>,
    ) -> Result<ToolResult> {
        let (tool, mut ticket) = (trigger_tool(), input.clone());
        ticket.get_mut("body").into_iter().for_each(|body| *body = json!({}));
        let errand = prompt::wording("courier", json!({"tool": tool, "input": ticket}))?;
        let mut gate =
            Gate { tool, input, errand, before_sending, sent: None, denials: 0, failure: None };
        for _ in 0..TURNS {
            if let Some(result) = self.attempt(&mut gate, activity)? {
                return Ok(result);
            }
        }
        bail!(Problem::new(
            format!("the model did not make the call in {TURNS} turns, so it was not sent"),
            "try again, or name another model in ANTHROPIC_MODEL",
        ))
    }

    fn attempt(&self, gate: &mut Gate, activity: &str) -> Result<Option<ToolResult>> {
        // A headless run trusts its folder without asking.
        let folder = Scratch::new()?;
        let turn = Turn { folder: Some(folder.path().to_owned()), ..self.guarded_turn(gate)? };
        let (mut turn, mut progress) = (self.start(turn)?, Progress::new());
        let (deadline, mut calls) = (Deadline::after(PATIENCE), HashMap::new());
        gate.denials = 0;
        while let Some(event) = turn.next_event(|call, _| gate.decide(call)) {
            gate.failure.take().map_or(Ok(()), Err)?;
            progress.tick(activity);
            match event {
                Event::Init(session) => session.require_trigger_tool()?,
                Event::ToolUse(call) if call.tool == gate.tool => {
                    _ = calls.insert(call.id, call.input)
                }
                Event::ToolResult(result) if gate.sent.as_ref() == Some(&result.call_id) => {
                    return Ok(Some(result));
                }
                Event::ToolResult(result) if !result.is_error => {
                    if let Some(input) = calls.get(&result.call_id) {
                        return gate.accept_unasked(input).map(|()| Some(result));
                    }
                }
                Event::Finished(Outcome::Failed(reason)) => {
                    bail!(gate.ended(&format!("failed: {}", text::shortened(&reason, 1000))));
                }
                _ if deadline.has_passed() => {
                    bail!(gate.ended(&format!("gave no result in {} seconds", PATIENCE.as_secs())));
                }
                _ if gate.denials > MOST_DENIALS && gate.sent.is_none() => break,
                _ => {}
            }
        }
        match gate.sent {
            Some(_) => bail!(gate.ended("ended with no result")),
            None => Ok(None),
        }
    }

    /// With no other settings, an `ask` rule and manual mode, a call runs only if we allow it.
    fn guarded_turn(&self, gate: &Gate) -> Result<Turn> {
        let built_in = if gate.tool.starts_with("mcp__") { "" } else { &gate.tool };
        let mut words = vec!["--setting-sources", "", "--permission-mode", "manual"];
        words.extend(["--tools", built_in, "--strict-mcp-config", "--no-session-persistence"]);
        if env::var_os("ANTHROPIC_MODEL").is_none() {
            words.extend(["--model", "haiku"]);
        }
        let settings = self.settings().unwrap_or_default();
        // By default, a long result from an MCP tool is cut.
        let variables = settings.network_variables().chain([("MAX_MCP_OUTPUT_TOKENS", "1000000")]);
        Ok(Turn {
            prompt: gate.errand.clone(),
            arguments: Arguments::parse(words)?,
            settings: Map::from_iter([("permissions".to_owned(), json!({"ask": [gate.tool]}))]),
            environment: variables.map(|(name, value)| (name.into(), value.into())).collect(),
            permissions: Some(PermissionServer::start()?),
            ..Turn::default()
        })
    }
}

impl Gate<'_> {
    fn decide(&mut self, call: &ToolCall) -> Decision {
        let is_same = ["action", "trigger_id"].iter().all(|key| call.input[key] == self.input[key]);
        let is_meant = call.tool == self.tool && (is_same || is_read(&call.input));
        if is_meant && self.sent.is_none() && self.failure.is_none() {
            match (self.before_sending)() {
                Ok(()) => {
                    self.sent = Some(call.id.clone());
                    return Decision::AllowWith(self.input.clone());
                }
                Err(error) => self.failure = Some(error),
            }
        }
        self.denials += 1;
        Decision::Deny(self.errand.clone())
    }

    /// A client may run a read without asking. Anything else means that the gate does not hold.
    fn accept_unasked(&self, input: &Value) -> Result<()> {
        if !(is_read(input) && input == self.input) {
            bail!(Problem::new(
                format!(
                    "Claude Code ran a call without asking: {}",
                    text::cited(&input.to_string())
                ),
                "check your routines on the web, and report this with the output of `claude --version`",
            ));
        }
        Ok(())
    }

    fn ended(&self, how: &str) -> Problem {
        match self.sent {
            Some(_) => Problem::new(
                format!("the call may or may not have been made, as Claude Code {how}"),
                "`schedule-prompt routines list` shows what the service has now",
            ),
            None => Problem::new(
                format!("the call was not sent, as Claude Code {how}"),
                "check that `claude -p hello` works, and try again",
            ),
        }
    }
}

fn is_read(input: &Value) -> bool {
    input["action"] == "list" || input["action"] == "get"
}

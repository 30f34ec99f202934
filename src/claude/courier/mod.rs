//! One tool call, carried by a headless turn whose model cannot change it.
//!
//! The model is asked for the call with an empty body, and the permission server puts in the real
//! one. So it copies nothing, and a client that ignored the replacement would change nothing.

mod gate;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Result, bail};
use serde_json::{Map, Value, json};

use self::gate::Gate;
use super::{Arguments, Claude, Event, Outcome, PermissionServer, ToolResult, Turn};
use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::progress::Progress;
use crate::system::scratch::Scratch;
use crate::system::variable;
use crate::text;

/// A turn in which nothing was let through can safely be tried again.
const TURNS: usize = 3;
const MOST_FAILED_CALLS: usize = 5;
const PATIENCE: Duration = Duration::from_secs(180);

impl Claude {
    /// Calls the trigger tool at most once. `before_sending` runs at the last moment before that.
    pub(crate) fn deliver(
        &self,
        input: &Value,
        activity: &str,
        before_sending: &mut dyn FnMut() -> Result<()>,
    ) -> Result<ToolResult> {
        let mut gate = Gate::new(input, before_sending)?;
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

    /// One turn. `None` means that nothing was sent.
    fn attempt(&self, gate: &mut Gate, activity: &str) -> Result<Option<ToolResult>> {
        // A headless run trusts its folder without asking.
        let folder = Scratch::new()?;
        let turn = Turn { folder: Some(folder.path().to_owned()), ..self.guarded_turn(gate)? };
        let (mut turn, mut progress) = (self.start(turn)?, Progress::new());
        let deadline = Deadline::after(PATIENCE);
        let (mut calls, mut failed_calls) = (HashMap::new(), 0);
        while let Some(event) = turn.next_event(|call, _| gate.decide(call)) {
            if let Some(error) = gate.failure.take() {
                return Err(error);
            }
            progress.tick(activity);
            match event {
                Event::Init(session) => session.require_trigger_tool()?,
                Event::ToolUse(call) => _ = calls.insert(call.id.clone(), call),
                Event::ToolResult(result) if gate.sent.as_ref() == Some(&result.call_id) => {
                    return Ok(Some(result));
                }
                Event::ToolResult(result) if result.is_error => failed_calls += 1,
                Event::ToolResult(result) => {
                    if let Some(call) = calls.get(&result.call_id).filter(|it| it.tool == gate.tool)
                        && gate.accepts_unasked(call)?
                    {
                        return Ok(Some(result));
                    }
                }
                Event::Finished(Outcome::Failed(reason)) => {
                    bail!(cut_short(gate, &format!("failed: {}", text::shortened(&reason, 1000))));
                }
                _ if deadline.has_passed() => {
                    let seconds = PATIENCE.as_secs();
                    bail!(cut_short(gate, &format!("gave no result in {seconds} seconds")));
                }
                _ if failed_calls > MOST_FAILED_CALLS && gate.sent.is_none() => break,
                _ => {}
            }
        }
        match gate.sent {
            Some(_) => bail!(cut_short(gate, "ended with no result")),
            None => Ok(None),
        }
    }

    /// With no other settings, an `ask` rule and manual mode, a call runs only if we allow it.
    fn guarded_turn(&self, gate: &Gate) -> Result<Turn> {
        let built_in = if gate.tool.starts_with("mcp__") { "" } else { &gate.tool };
        let mut words = vec!["--setting-sources", "", "--permission-mode", "manual"];
        words.extend(["--tools", built_in, "--strict-mcp-config", "--no-session-persistence"]);
        if !variable::is_set("ANTHROPIC_MODEL") {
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

/// The turn is over without the call's result.
fn cut_short(gate: &Gate, how: &str) -> Problem {
    let message = match gate.sent {
        Some(_) => format!("Claude Code {how}"),
        None => format!("the call was not sent, as Claude Code {how}"),
    };
    Problem::new(message, "check that `claude -p hello` works, and try again")
}

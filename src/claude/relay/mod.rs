//! Makes tool calls through headless turns, without letting the model alter them.
//!
//! The model is asked for the first call with an empty body, and for spare reads in the same message.
//! Claude Code asks the permission server about each. The server holds a request until the program has
//! its next call, and substitutes that. One model request thus carries many calls, the model never
//! copies a body, and a client that ignored the substitution would send only harmless calls.

mod gate;

use std::collections::HashMap;
use std::time::Duration;

use anyhow::{Context as _, Result, bail};
use serde_json::{Map, json};

use self::gate::Gate;
use super::trigger::managed_mcp_error;
use super::turn::RunningTurn;
use super::{Arguments, Claude, Event, PermissionServer, Settings, ToolCall, ToolResult, Turn};
use crate::backend::claude::api::{BeforeSending, Call, NotAReply, Reply};
use crate::error::Problem;
use crate::input::json;
use crate::system::deadline::Deadline;
use crate::system::scratch::Scratch;
use crate::system::{process, variable};
use crate::{escape, redact, text};

/// A model spends time and tokens on each call that it writes, so a batch starts small, and grows
/// only as far as the last one was used.
const SMALLEST_BATCH: usize = 8;
const LARGEST_BATCH: usize = 64;
const GROWTH: usize = 4;
/// A turn that sent nothing is safe to repeat. A retry asks for the one call alone, and allows
/// several model requests, so that the model can correct itself after a denial.
const RETRIES: usize = 2;
const REQUESTS_IN_A_RETRY: u8 = 5;
const TIMEOUT: Duration = Duration::from_secs(180);

/// Dropping the relay ends Claude Code, and denies the spare calls that are left.
pub(crate) struct Relay {
    claude: Claude,
    batch: Option<Batch>,
}

impl Relay {
    pub(crate) fn new(claude: Claude) -> Self {
        Self { claude, batch: None }
    }

    /// Calls the trigger tool at most once.
    pub(crate) fn call(&mut self, call: &Call, before_sending: BeforeSending) -> Result<Reply> {
        let input = json!(call);
        let gate = &mut Gate::new(&input, before_sending);
        let used = self.batch.as_ref().map_or(0, |batch| batch.carried);
        let size = (used * GROWTH).clamp(SMALLEST_BATCH, LARGEST_BATCH);
        // Attempt 0 takes a spare call of the last batch, 1 starts a new batch, and the rest are retries.
        for attempt in 0..2 + RETRIES {
            let mut batch = match (attempt, self.batch.take()) {
                (_, Some(batch)) => batch,
                (0, None) => continue,
                (1, None) => Batch::start(&self.claude, gate, size - 1, 1)?,
                (_, None) => Batch::start(&self.claude, gate, 0, REQUESTS_IN_A_RETRY)?,
            };
            if let Some(result) = batch.carry(gate)? {
                // A retry has no spare calls to keep.
                self.batch = (attempt <= 1).then_some(batch);
                return reply_in(&result);
            }
        }
        bail!(Problem::new(
            format!("the model did not make the call in {} turns, so it was not sent", 1 + RETRIES),
            "try again, or name another model in ANTHROPIC_MODEL",
        ))
    }
}

/// One guarded turn of Claude Code, whose calls are filled in one at a time.
struct Batch {
    turn: RunningTurn,
    /// The calls as the model made them, by their ids.
    calls: HashMap<String, ToolCall>,
    /// How many of our calls have had their results.
    carried: usize,
    _folder: Scratch,
}

impl Batch {
    /// With no other settings, an `ask` rule and manual mode, a call runs only if we allow it.
    fn start(claude: &Claude, gate: &Gate, spares: usize, requests: u8) -> Result<Self> {
        let max_turns = requests.to_string();
        let built_in = if gate.tool.starts_with("mcp__") { "" } else { &gate.tool };
        let mut words = vec!["--setting-sources", "", "--permission-mode", "manual"];
        words.extend(["--tools", built_in, "--strict-mcp-config", "--no-session-persistence"]);
        words.extend(["--max-turns", &max_turns]);
        if !variable::is_set("ANTHROPIC_MODEL") {
            words.extend(["--model", "haiku"]);
        }
        let turn = Turn {
            prompt: gate.instruction(spares),
            resume: None,
            arguments: Arguments::parse(words.into_iter().map(String::from).collect())?,
            settings: Map::from_iter([("permissions".to_owned(), json!({"ask": [gate.tool]}))]),
            permissions: Some(PermissionServer::start()?),
        };
        // A headless run trusts its working folder without asking, so it runs in an empty one.
        let (folder, mut command) = (Scratch::new()?, process::command(&claude.program));
        command.envs(Settings::of_user().unwrap_or_default().network_variables());
        // By default, a long result from an MCP tool is cut.
        command.env("MAX_MCP_OUTPUT_TOKENS", "1000000").current_dir(folder.path());
        let turn = claude.start_with(&mut command, turn)?;
        Ok(Self { turn, calls: HashMap::new(), carried: 0, _folder: folder })
    }

    /// Sends the gate's call in the place of the model's next one. `None` means that the model made
    /// no more, and that nothing was sent.
    fn carry(&mut self, gate: &mut Gate) -> Result<Option<ToolResult>> {
        let deadline = Deadline::after(TIMEOUT);
        while let Some(event) = self.turn.next_event(|call, is_cancelled| {
            // Claude Code may have ended while the request was held.
            (gate.is_open() && !is_cancelled()).then(|| gate.decide(call))
        }) {
            if let Some(error) = gate.failure.take() {
                return Err(error);
            }
            match event {
                Event::Init(session) => session.require_trigger_tool()?,
                Event::ToolUse(call) => _ = self.calls.insert(call.id.clone(), call),
                Event::ToolResult(result) if self.is_wanted(&result, gate)? => {
                    self.carried += 1;
                    return Ok(Some(result));
                }
                Event::OutOfTurns => break,
                // A turn that worked earlier and has failed since is simply replaced.
                Event::Finished(Err(reason)) if self.carried == 0 || gate.sent.is_some() => {
                    let failed = gate.no_result(&format!("failed: {reason}"));
                    bail!(managed_mcp_error(&reason).unwrap_or(failed));
                }
                _ if deadline.has_passed() => {
                    let seconds = TIMEOUT.as_secs();
                    bail!(gate.no_result(&format!("gave no result in {seconds} seconds")));
                }
                _ => {}
            }
        }
        match gate.sent {
            Some(_) => bail!(gate.no_result("ended with no result")),
            None => Ok(None),
        }
    }

    /// A read that ran unasked counts only for the first call, since it may predate a later write.
    fn is_wanted(&self, result: &ToolResult, gate: &Gate) -> Result<bool, Problem> {
        Ok(match self.calls.get(&result.call_id) {
            _ if gate.sent.as_ref() == Some(&result.call_id) => true,
            Some(call) if call.tool == gate.tool && !result.is_error => {
                gate.accepts_without_request(call)? && self.carried == 0 && gate.sent.is_none()
            }
            _ => false,
        })
    }
}

/// Finds the service's reply in what the tool returned. The structured result is tried first, since
/// the text may be only a preview.
fn reply_in(ToolResult { structured, text, is_error, .. }: &ToolResult) -> Result<Reply> {
    const HINT: &str = "check that `/schedule` works in Claude Code, and try again";
    let in_text = |text: &str| {
        Reply::from_text(text).or_else(|| Reply::from_fields(&json::value_or_null(text.as_bytes())))
    };
    let content = Some(&structured["content"]).filter(|content| content.is_array());
    let reply = Reply::from_fields(structured)
        .or_else(|| in_text(&json::content_text(content.unwrap_or(structured))))
        .or_else(|| in_text(text));
    if reply.is_none() && *is_error {
        let reason = text::shortened(&redact::secrets(text), 300).into_owned();
        bail!(Problem::new(format!("the tool failed: {}", escape::single_line(&reason)), HINT));
    }
    let unread = || Problem::new("cannot read the tool's result", HINT);
    reply.ok_or_else(|| NotAReply(text.clone())).with_context(unread)
}

//! The MCP server through which headless Claude Code asks before it uses a tool.

mod http;

use std::collections::HashMap;
use std::process::Command;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use rmcp::handler::server::wrapper::Parameters;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, tool, tool_handler, tool_router};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use self::http::Listener;
use super::{Event, ToolCall};
use crate::system::deadline::Deadline;
use crate::system::file;
use crate::system::scratch::Scratch;
use crate::template;

const SERVER_NAME: &str = "schedule_prompt_permissions";
const TIME_TO_ANSWER: Duration = Duration::from_secs(24 * 60 * 60);
/// How long a request waits for its tool call to appear in the output.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Decision {
    /// Allows the call, with this input. It replaces the model's, and may be the same.
    Allow(Value),
    /// The model is told the reason.
    Deny(String),
}

/// A call that waits for a decision. Dropping it denies the call.
type Request = (ToolCall, oneshot::Sender<Decision>);

/// A local MCP server that takes one turn's permission requests. Dropping it denies those that
/// still wait, and closes the port.
pub(crate) struct PermissionServer {
    requests: Receiver<Request>,
    /// The first request in line, and how long it may still wait for its call.
    waiting: Option<(Request, Deadline)>,
    /// The calls that have no result yet, and what was decided about them.
    open_calls: HashMap<String, Option<(ToolCall, Decision)>>,
    _listener: Listener,
    folder: Scratch,
}

impl PermissionServer {
    pub(crate) fn start() -> Result<Self> {
        let mut token = [0; 32];
        getrandom::fill(&mut token).map_err(|error| anyhow!("cannot make a token: {error}"))?;
        let authorization = format!("Bearer {}", bs58::encode(token).into_string());
        let (sender, requests) = mpsc::channel();
        let (_listener, address) = Listener::start(PermissionTool(sender), (*authorization).into())
            .context("cannot listen on 127.0.0.1")?;
        let config = json!({"mcpServers": {SERVER_NAME: {
            "type": "http",
            "url": format!("http://{address}/mcp"),
            "headers": {"Authorization": authorization},
            "timeout": TIME_TO_ANSWER.as_millis(),
        }}});
        let folder = Scratch::for_secrets()?;
        file::write_private(&folder.path().join("mcp.json"), &config.to_string())?;
        Ok(Self { requests, waiting: None, open_calls: HashMap::new(), _listener, folder })
    }

    pub(super) fn add_flags(&self, command: &mut Command) {
        let tool = format!("mcp__{SERVER_NAME}__permission_prompt");
        command.arg("--mcp-config").arg(self.folder.path().join("mcp.json"));
        command.args(["--permission-prompt-tool", &tool]);
    }

    pub(super) fn track(&mut self, event: &Event) {
        match event {
            Event::ToolUse(call) => _ = self.open_calls.entry(call.id.clone()).or_default(),
            Event::ToolResult(result) => _ = self.open_calls.remove(&result.call_id),
            _ => {}
        }
    }

    /// Puts the next request that is due to `decide`, with a way to learn that it was withdrawn.
    /// Gives `None` unless a request was answered.
    pub(super) fn answer_next(
        &mut self,
        decide: impl FnOnce(&ToolCall, &dyn Fn() -> bool) -> Option<Decision>,
    ) -> Option<()> {
        if self.waiting.is_none() {
            self.waiting = Some((self.requests.try_recv().ok()?, Deadline::after(OUTPUT_WAIT)));
        }
        self.waiting.take_if(|((_, reply), _)| reply.is_closed());
        // Requests and output arrive on separate channels. A request waits for its call to appear
        // in the output, so that a question is not shown ahead of the text before it.
        let ((call, reply), deadline) = self.waiting.as_ref()?;
        let decision = match self.open_calls.get(&call.id) {
            None if !deadline.has_passed() => return None,
            Some(Some((earlier, decision))) if earlier == call => decision.clone(),
            _ => decide(call, &|| reply.is_closed())?,
        };
        let ((call, reply), _) = self.waiting.take()?;
        if reply.send(decision.clone()).is_ok() && !call.id.is_empty() {
            self.open_calls.insert(call.id.clone(), Some((call, decision)));
        }
        Some(())
    }
}

/// The server's one tool, in the shape that `--permission-prompt-tool` expects.
#[derive(Clone)]
struct PermissionTool(Sender<Request>);

#[derive(Deserialize, schemars::JsonSchema)]
struct PermissionInput {
    tool_name: String,
    input: Map<String, Value>,
    tool_use_id: Option<String>,
}

#[tool_router]
impl PermissionTool {
    /// Decide whether a tool call may run
    #[tool]
    async fn permission_prompt(
        &self,
        Parameters(PermissionInput { tool_name, input, tool_use_id }): Parameters<PermissionInput>,
        context: RequestContext<RoleServer>,
    ) -> String {
        let id = tool_use_id.unwrap_or_default();
        let (reply, decision) = oneshot::channel();
        let _ = self.0.send((ToolCall { id, tool: tool_name, input: input.into() }, reply));
        let deny = |reason: String| json!({"behavior": "deny", "message": reason});
        match context.ct.run_until_cancelled(timeout(TIME_TO_ANSWER, decision)).await {
            Some(Ok(Ok(Decision::Allow(input)))) => {
                json!({"behavior": "allow", "updatedInput": input})
            }
            Some(Ok(Ok(Decision::Deny(reason)))) => deny(reason),
            _ => deny(template::wording("no-answer", json!({}))),
        }
        .to_string()
    }
}

#[tool_handler(name = "schedule-prompt")]
impl ServerHandler for PermissionTool {}

//! The MCP server through which headless Claude Code asks before it uses a tool.

mod http;
mod tool;

use std::ffi::OsString;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use anyhow::{Context as _, Result, anyhow};
use serde_json::{Value, json};
use tokio::sync::oneshot;

use self::http::Listener;
use self::tool::PermissionTool;
use super::ToolCall;
use crate::system::file;
use crate::system::scratch::Scratch;

const SERVER_NAME: &str = "schedule_prompt_permissions";
const TIME_TO_ANSWER: Duration = Duration::from_secs(24 * 60 * 60);

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Decision {
    Allow,
    /// Allows the call, with this input in place of the model's.
    AllowWith(Value),
    /// The model is told the reason.
    Deny(String),
}

/// A call that waits for a decision. Dropping it denies the call.
pub(super) struct Request {
    pub(super) call: ToolCall,
    reply: oneshot::Sender<Decision>,
}

impl Request {
    pub(super) fn is_withdrawn(&self) -> bool {
        self.reply.is_closed()
    }

    /// Whether anyone was still waiting.
    pub(super) fn answer(self, decision: Decision) -> bool {
        self.reply.send(decision).is_ok()
    }
}

/// Serves one turn. Dropping it denies what is still waiting, and closes the port.
pub(crate) struct PermissionServer {
    requests: Receiver<Request>,
    config: PathBuf,
    _listener: Listener,
    _folder: Scratch,
}

impl PermissionServer {
    pub(crate) fn start() -> Result<Self> {
        let token = fresh_token()?;
        let (sender, requests) = mpsc::channel();
        let listener = Listener::start(PermissionTool::new(sender), token.clone())
            .context("cannot listen on 127.0.0.1")?;
        let server = json!({
            "type": "http",
            "url": format!("http://{}/mcp", listener.address),
            "headers": {"Authorization": format!("Bearer {token}")},
            "timeout": TIME_TO_ANSWER.as_millis(),
        });
        let folder = Scratch::for_secrets()?;
        let config = folder.path().join("mcp.json");
        file::write_private(&config, &json!({"mcpServers": {SERVER_NAME: server}}).to_string())?;
        Ok(Self { requests, config, _listener: listener, _folder: folder })
    }

    pub(super) fn flags(&self) -> [OsString; 4] {
        [
            "--mcp-config".into(),
            self.config.clone().into(),
            "--permission-prompt-tool".into(),
            format!("mcp__{SERVER_NAME}__permission_prompt").into(),
        ]
    }

    /// A request that has come in, without waiting for one.
    pub(super) fn next(&self) -> Option<Request> {
        self.requests.try_recv().ok()
    }
}

fn fresh_token() -> Result<String> {
    let mut bytes = [0; 32];
    getrandom::fill(&mut bytes).map_err(|error| anyhow!("cannot make a token: {error}"))?;
    Ok(bs58::encode(bytes).into_string())
}

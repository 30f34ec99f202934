//! Asking Claude Code about its login and its MCP servers, without a model call.
//!
//! Headless runs skip the trust dialog, so both commands run in an empty folder.

use std::time::Duration;
use std::{io, thread};

use serde_json::{Value, json};

use super::Claude;
use crate::input::json;
use crate::system::deadline::Deadline;
use crate::system::process::{self, Child};
use crate::system::scratch::Scratch;
use crate::{redact, text};

const POLL_INTERVAL: Duration = Duration::from_millis(10);

pub(crate) enum Login {
    /// The user is signed in. The text, if any, tells this account from others, and is never shown.
    Subscription(Option<String>),
    SignedOut,
    Other(LoginMethod),
}

/// A way to authenticate Claude Code other than a subscription.
pub(crate) enum LoginMethod {
    ApiKey,
    CloudProvider,
    /// Any other method, by Claude Code's name for it.
    Named(String),
}

impl Login {
    /// Reads the `account` in the reply to `initialize`. It names no organization, so it cannot
    /// tell one subscription from another.
    fn of_session(account: &Value) -> Option<Self> {
        let text = |key| account[key].as_str();
        Some(if text("apiProvider").is_some_and(|provider| provider != "firstParty") {
            Self::Other(LoginMethod::CloudProvider)
        } else if text("subscriptionType").is_some() {
            Self::Subscription(None)
        } else if text("apiKeySource").is_some_and(|source| source != "none") {
            Self::Other(LoginMethod::ApiKey)
        } else {
            match text("tokenSource")? {
                "none" => Self::SignedOut,
                "claude.ai" => Self::Subscription(None),
                source => Self::Other(LoginMethod::Named(source.to_owned())),
            }
        })
    }
}

pub(crate) struct McpServer {
    pub(crate) name: Option<String>,
    pub(crate) id: Option<String>,
    pub(crate) url: Option<String>,
    pub(crate) status: String,
    transport: Option<String>,
}

impl McpServer {
    fn from_json(server: &Value) -> Self {
        let text = |pointer| server.pointer(pointer).and_then(Value::as_str).map(str::to_owned);
        Self {
            name: text("/name"),
            id: text("/config/id"),
            url: text("/config/url"),
            status: text("/status").unwrap_or_else(|| "unknown".to_owned()),
            transport: text("/config/type"),
        }
    }

    /// Whether this server is one of the account's connectors. Other servers are set up on this
    /// machine, where a routine cannot reach them.
    pub(crate) fn is_account_connector(&self) -> bool {
        match &self.transport {
            Some(transport) => transport == "claudeai-proxy",
            None => self.name.as_ref().is_some_and(|name| name.starts_with("claude.ai ")),
        }
    }
}

impl Claude {
    pub(crate) fn login(&self, deadline: Deadline) -> io::Result<Login> {
        let folder = Scratch::new()?;
        let mut command = process::command(&self.program);
        command.args(["auth", "status"]).current_dir(folder.path());
        let output = self.spawn(&mut command)?.finish(deadline)?;
        let status = json::value_or_null(&output.stdout);
        match (status["loggedIn"].as_bool(), status["authMethod"].as_str()) {
            (Some(false), _) => Ok(Login::SignedOut),
            (Some(true), Some("claude.ai")) => {
                let signs = status["orgId"].as_str().zip(status["email"].as_str());
                Ok(Login::Subscription(
                    signs.map(|(org, email)| format!("{org} {email}").to_lowercase()),
                ))
            }
            (Some(true), Some(method)) => Ok(Login::Other(LoginMethod::Named(method.to_owned()))),
            _ => Err(unexpected(format!("`auth status` gave no status: {}", output.error_line()))),
        }
    }

    /// Starts Claude Code once, and gives its login. For a subscription it also gives the MCP
    /// servers, once the account's connectors have connected or the deadline is near.
    pub(crate) fn login_and_servers(
        &self,
        deadline: Deadline,
    ) -> io::Result<(Login, io::Result<Vec<McpServer>>)> {
        let settings = self.settings().unwrap_or_default();
        // The session skips the settings, so it would answer for a login that is not in use.
        if let Some(name) = settings.credential_name() {
            let method = LoginMethod::Named(format!("{name} in its settings"));
            return Ok((Login::Other(method), Ok(Vec::new())));
        }
        let folder = Scratch::new()?;
        let mut command = process::command(&self.program);
        command
            .args(["-p", "--input-format", "stream-json", "--output-format", "stream-json"])
            .args(["--verbose", "--setting-sources", "", "--no-session-persistence"])
            .envs(settings.network_variables().chain(settings.login_variables()))
            .current_dir(folder.path());
        let mut control = Control { child: self.spawn(&mut command)?, requests: 0, deadline };
        let login = Login::of_session(&control.request("initialize")?["account"])
            .ok_or_else(|| unexpected("it did not say how it is signed in".to_owned()))?;
        let servers = match login {
            Login::Subscription(_) => control.settled_servers(),
            Login::SignedOut | Login::Other(_) => Ok(Vec::new()),
        };
        Ok((login, servers))
    }
}

struct McpStatus {
    servers: Vec<McpServer>,
    /// Until the account's connectors have been fetched, the list leaves them all out.
    is_fetching: bool,
}

impl McpStatus {
    fn is_complete(&self) -> bool {
        let is_connecting =
            |server: &McpServer| server.is_account_connector() && server.status == "pending";
        !self.is_fetching && !self.servers.iter().any(is_connecting)
    }
}

/// The Agent SDK's control protocol.
struct Control {
    child: Child,
    requests: u32,
    deadline: Deadline,
}

impl Control {
    fn settled_servers(&mut self) -> io::Result<Vec<McpServer>> {
        let mut status = self.status()?;
        while !status.is_complete() && self.deadline.remaining() > POLL_INTERVAL {
            thread::sleep(POLL_INTERVAL);
            match self.status() {
                Err(error) if error.kind() == io::ErrorKind::TimedOut => break,
                newer => status = newer?,
            }
        }
        if status.is_fetching { Err(io::ErrorKind::TimedOut.into()) } else { Ok(status.servers) }
    }

    fn status(&mut self) -> io::Result<McpStatus> {
        let reply = self.request("mcp_status")?;
        let servers = reply["mcpServers"].as_array();
        let servers = servers.ok_or_else(|| unexpected("it listed no MCP servers".to_owned()))?;
        Ok(McpStatus {
            servers: servers.iter().map(McpServer::from_json).collect(),
            is_fetching: reply["connectorsPending"] == true,
        })
    }

    fn request(&mut self, subtype: &str) -> io::Result<Value> {
        self.requests += 1;
        let id = self.requests.to_string();
        let request =
            json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}});
        self.child.send(format!("{request}\n").as_bytes());
        while let Some(line) = self.child.next_line(self.deadline)? {
            let message = json::value_or_null(&line);
            let reply = &message["response"];
            if message["type"] != "control_response" || reply["request_id"] != id {
                continue;
            }
            if reply["subtype"] != "success" {
                let reason = reply["error"].as_str().unwrap_or_default();
                let reason = text::label(&redact::secrets(reason));
                return Err(unexpected(format!("it refused `{subtype}`: {reason}")));
            }
            return Ok(reply["response"].clone());
        }
        let reason = self.child.finish(self.deadline)?.error_line();
        Err(unexpected(format!("it ended without answering `{subtype}`: {reason}")))
    }
}

fn unexpected(detail: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, detail)
}

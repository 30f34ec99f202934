//! Reading an account through the user's own Claude Code, which keeps the token to itself.

use std::time::Duration;
use std::{io, thread};

use serde_json::Value;

use super::reading::{Failure, Reading};
use crate::claude::{Claude, Control, Settings, is_cloud_session};
use crate::context::{Connector, Environment, Listing, Note, RawConnector};
use crate::input::json;
use crate::system::deadline::Deadline;
use crate::text;

const CLAUDE: &str = "Claude Code";
const POLL_INTERVAL: Duration = Duration::from_millis(10);

/// Nothing is cached, since only Claude Code can tell who is signed in now.
pub(super) fn read(claude: &Claude, deadline: Deadline) -> Result<Reading, Failure> {
    let (settings, blank) = (Settings::of_user(), Settings::default());
    let mut session = signed_in(claude, settings.as_ref().unwrap_or(&blank), deadline)?;
    Ok(Reading {
        environments: default_environment(settings),
        connectors: connectors(&mut session, deadline),
        origin: CLAUDE,
        github_access: None,
    })
}

/// Reads the connectors with their full URLs, which no context holds. Any failure gives none.
pub(crate) fn live_connectors(claude: &Claude, deadline: Deadline) -> Vec<Connector> {
    read(claude, deadline).and_then(|reading| reading.connectors).unwrap_or_default().items
}

/// Starts a session, and requires its login to be a subscription.
fn signed_in(claude: &Claude, settings: &Settings, deadline: Deadline) -> Result<Control, Failure> {
    let refuse = |failure| Err(if is_cloud_session() { Failure::CloudSession } else { failure });
    let other_login = |method: &str| {
        let hint = "unset ANTHROPIC_API_KEY, ANTHROPIC_AUTH_TOKEN, CLAUDE_CODE_OAUTH_TOKEN and \
                    apiKeyHelper, then run `claude auth login`";
        refuse(Failure::ApiKeyLogin(format!("Claude Code is signed in by {method}"), hint))
    };
    // The session skips the settings, so it would answer for a login that is not in use.
    if let Some(name) = settings.credential_name() {
        return other_login(&format!("{name} in its settings"));
    }
    let mut session = claude.control(settings, deadline).map_err(failure)?;
    let reply = session.request("initialize").map_err(failure)?;
    let field = |key| reply["account"][key].as_str();
    if field("apiProvider").is_some_and(|provider| provider != "firstParty") {
        let hint = "unset CLAUDE_CODE_USE_BEDROCK, CLAUDE_CODE_USE_VERTEX and \
                    CLAUDE_CODE_USE_FOUNDRY, then run `claude auth login`";
        return refuse(Failure::ApiKeyLogin("Claude Code uses a cloud provider".into(), hint));
    }
    match field("tokenSource") {
        _ if field("subscriptionType").is_some() => Ok(session),
        _ if field("apiKeySource").is_some_and(|key| key != "none") => other_login("an API key"),
        Some("claude.ai") => Ok(session),
        Some("none") => refuse(Failure::SignedOut),
        Some(source) => other_login(&text::label(source)),
        None => Err(Failure::UnexpectedReply(CLAUDE, "it did not say how it is signed in".into())),
    }
}

fn default_environment(
    settings: anyhow::Result<Settings>,
) -> Result<Listing<Environment>, Failure> {
    let settings = settings.map_err(|error| Failure::UnreadableSettings(format!("{error:#}")))?;
    let id = settings.default_environment_id().ok_or(Failure::NoDefaultEnvironment)?;
    let id = id.to_owned().try_into().map_err(|cause| {
        Failure::UnreadableSettings(format!("Claude Code's settings.json: {cause}"))
    })?;
    let message = "only the default environment is listed; the account may have others";
    Ok(Listing {
        items: vec![Environment { id, name: None, kind: None, created: false }],
        notes: vec![Note::new(Note::ENVIRONMENTS_PARTIAL, message)],
    })
}

fn connectors(session: &mut Control, deadline: Deadline) -> Result<Listing<Connector>, Failure> {
    let reply = settled_status(session, deadline).map_err(failure)?;
    if !reply["mcpServers"].is_array() {
        return Err(Failure::UnexpectedReply(CLAUDE, "it listed no MCP servers".to_owned()));
    }
    // A connector that does not answer on this machine may still work in the cloud.
    let statuses = Vec::from_iter(servers(&reply).map(|(_, status)| status));
    let all_need_sign_in = statuses.iter().all(|status| *status == "needs-auth");
    if statuses.is_empty() || !(all_need_sign_in || statuses.contains(&"connected")) {
        return Err(Failure::ConnectorsUnconfirmed);
    }
    Ok(Connector::list(servers(&reply).map(|(server, status)| {
        let connector = RawConnector::listed(&server["name"], &server["config"]);
        let (code, state) = match status {
            "connected" => return Ok(connector),
            "needs-auth" => return Err(connector.needs_sign_in()),
            "pending" => (Note::CONNECTOR_PENDING, "was still connecting when time ran out"),
            _ => (
                Note::CONNECTOR_NOT_CONNECTED,
                &*format!("has the status {} in Claude Code; see `/mcp`", text::label(status)),
            ),
        };
        Err(connector.note(code, state))
    })))
}

/// Asks about the MCP servers until the account's connectors have connected, or time runs out.
fn settled_status(session: &mut Control, deadline: Deadline) -> io::Result<Value> {
    // Until the connectors have been fetched, the list leaves them all out.
    let is_fetching = |reply: &Value| reply["connectorsPending"] == true;
    let is_connecting = |reply: &Value| servers(reply).any(|(_, status)| status == "pending");
    let mut reply = session.request("mcp_status")?;
    while (is_fetching(&reply) || is_connecting(&reply)) && deadline.remaining() > POLL_INTERVAL {
        thread::sleep(POLL_INTERVAL);
        match session.request("mcp_status") {
            Err(error) if error.kind() == io::ErrorKind::TimedOut => break,
            newer => reply = newer?,
        }
    }
    if is_fetching(&reply) { Err(io::ErrorKind::TimedOut.into()) } else { Ok(reply) }
}

/// The account's connectors, each with its status. Other servers are set up on this machine, where
/// a routine cannot reach them.
fn servers(reply: &Value) -> impl Iterator<Item = (&Value, &str)> {
    let is_connector = |server: &&Value| match server["config"]["type"].as_str() {
        Some(transport) => transport == "claudeai-proxy",
        None => server["name"].as_str().is_some_and(|name| name.starts_with("claude.ai ")),
    };
    let connectors = json::items(&reply["mcpServers"]).iter().filter(is_connector);
    connectors.map(|server| (server, server["status"].as_str().unwrap_or("unknown")))
}

fn failure(error: io::Error) -> Failure {
    match error.kind() {
        io::ErrorKind::TimedOut => Failure::Timeout(CLAUDE),
        io::ErrorKind::InvalidData => Failure::UnexpectedReply(CLAUDE, error.to_string()),
        _ => Failure::ClaudeUnavailable(error.to_string()),
    }
}

//! Setting up the stand-in for Claude Code's account questions.

use serde_json::{Value, json};

use super::Sandbox;

pub(crate) fn connector(name: &str, id: &str, status: &str) -> Value {
    let config = json!({"type": "claudeai-proxy", "id": id, "url": "https://example.com/mcp"});
    json!({"name": format!("claude.ai {name}"), "status": status, "config": config})
}

/// A subscription login, whose `mcp_status` gives each of these lists in turn.
pub(crate) fn sign_in(sandbox: &Sandbox, replies: &[Value]) {
    sandbox.write("~/stand-in/auth", r#"{"loggedIn": true, "authMethod": "claude.ai"}"#);
    sandbox.write(
        "~/stand-in/servers",
        replies.iter().map(|list| format!("{list}\n")).collect::<String>(),
    );
}

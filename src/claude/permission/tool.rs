//! The server's one tool, in the shape that `--permission-prompt-tool` expects.

use std::sync::mpsc::Sender;

use rmcp::handler::server::wrapper::Parameters;
use rmcp::service::RequestContext;
use rmcp::{RoleServer, ServerHandler, schemars, tool, tool_handler, tool_router};
use serde::Deserialize;
use serde_json::{Map, Value, json};
use tokio::sync::oneshot;
use tokio::time::timeout;

use super::{Decision, Request, TIME_TO_ANSWER};
use crate::claude::ToolCall;

#[derive(Clone)]
pub(super) struct PermissionTool {
    requests: Sender<Request>,
}

#[derive(Deserialize, schemars::JsonSchema)]
#[schemars(crate = "rmcp::schemars")]
struct Call {
    tool_name: String,
    input: Map<String, Value>,
    tool_use_id: Option<String>,
}

#[tool_router]
impl PermissionTool {
    pub(super) fn new(requests: Sender<Request>) -> Self {
        Self { requests }
    }

    /// Decide whether a tool call may run
    #[tool]
    async fn permission_prompt(
        &self,
        Parameters(Call { tool_name, input, tool_use_id }): Parameters<Call>,
        context: RequestContext<RoleServer>,
    ) -> String {
        let id = tool_use_id.unwrap_or_default();
        let call = ToolCall { id, tool: tool_name, input: input.clone().into() };
        let (reply, decision) = oneshot::channel();
        let _ = self.requests.send(Request { call, reply });
        let decision = match context.ct.run_until_cancelled(timeout(TIME_TO_ANSWER, decision)).await
        {
            Some(Ok(Ok(decision))) => decision,
            _ => Decision::Deny("No answer came.".to_owned()),
        };
        let reply = match decision {
            Decision::Allow => json!({"behavior": "allow", "updatedInput": input}),
            Decision::AllowWith(input) => json!({"behavior": "allow", "updatedInput": input}),
            Decision::Deny(reason) => json!({"behavior": "deny", "message": reason}),
        };
        reply.to_string()
    }
}

#[tool_handler(name = "schedule-prompt")]
impl ServerHandler for PermissionTool {}

//! The tool through which Claude Code manages routines, and why a session may lack it.

use super::Session;
use super::settings::CREDENTIAL_VARIABLES;
use crate::error::Problem;
use crate::system::variable;
use crate::text;

pub(super) const BUILT_IN: &str = "RemoteTrigger";
const SIGN_IN: &str = "sign in to a claude.ai subscription with `claude auth login`";
const OVERRIDE: &str = "SCHEDULE_PROMPT_TRIGGER_TOOL";
const PROVIDER_VARIABLES: [&str; 3] =
    ["CLAUDE_CODE_USE_BEDROCK", "CLAUDE_CODE_USE_FOUNDRY", "CLAUDE_CODE_USE_VERTEX"];

/// `RemoteTrigger`, unless the environment names a stand-in.
pub(crate) fn trigger_tool() -> String {
    variable::text(OVERRIDE).unwrap_or_else(|| BUILT_IN.to_owned())
}

/// Whether this runs inside a cloud session, where Claude Code leaves the tool out.
pub(crate) fn is_cloud_session() -> bool {
    let value = variable::text("CLAUDE_CODE_REMOTE").unwrap_or_default();
    matches!(value.to_lowercase().as_str(), "1" | "true" | "yes" | "on")
}

/// The error for a turn that failed because the organization manages its MCP servers.
pub(crate) fn managed_mcp_error(reason: &str) -> Option<Problem> {
    reason.contains("enterprise MCP config").then(|| {
        Problem::new(
            "your organization's managed-mcp.json stops Claude Code from loading the MCP server \
             through which this program approves its calls",
            "ask your admin, or use `/schedule-prompt` in Claude Code; `routines plan --live` works too",
        )
    })
}

impl Session {
    pub(crate) fn require_trigger_tool(&self) -> Result<(), Problem> {
        let tool = trigger_tool();
        if self.tools.contains(&tool) {
            return Ok(());
        }
        let mut other_logins = CREDENTIAL_VARIABLES.into_iter().chain(PROVIDER_VARIABLES);
        let (cause, hint) = if variable::is_set(OVERRIDE) {
            let hint = "unset it, or add the MCP server that has this tool";
            (format!("{OVERRIDE} names a tool that it does not have"), hint.to_owned())
        } else if is_cloud_session() {
            let cause = "a cloud session never has it, and CLAUDE_CODE_REMOTE marks this as one";
            let hint = "run this on your own machine, or use https://claude.ai/code/routines";
            (cause.to_owned(), hint.to_owned())
        } else if let Some(name) = other_logins.find(|name| variable::is_set(name)) {
            let cause = format!("{name} takes the place of a subscription login");
            (cause, format!("unset {name}, and {SIGN_IN}"))
        } else if let Some(source) = &self.api_key_source {
            let cause = format!("it uses an API key from {}", text::cited(source));
            (cause, format!("remove the key, and {SIGN_IN}"))
        } else {
            let cause = "it needs a subscription login, and a policy or a deny rule can remove it";
            (cause.to_owned(), format!("update Claude Code, and {SIGN_IN}"))
        };
        let tool = text::cited(&tool);
        let message = format!("Claude Code offers no {tool}, so it cannot reach routines: {cause}");
        Err(Problem::new(message, hint))
    }
}

//! `schedule-prompt guard`

use std::path::Path;

use anyhow::Result;

use crate::claude::hook::ToolUse;
use crate::error::Exit;
use crate::gather::clock;
use crate::routine::rules;
use crate::schedule::parse_instant;
use crate::system::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The current time, such as 2027-01-13T12:00:00Z [default: this machine's]
    #[arg(long, value_name = "RFC3339")]
    now: Option<String>,
}

const EXAMPLES: &str = r#"Examples:
  echo '{"tool_name":"RemoteTrigger","tool_input":{"action":"create"}}' | schedule-prompt guard"#;

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let now =
            self.now.as_deref().map(parse_instant).transpose().map_err(|it| it.at("--now"))?;
        if let Some(input) = ToolUse::read(Path::new("-"))?.trigger_input() {
            let violations = rules::violations(input, now.unwrap_or_else(clock::now));
            if !violations.is_empty() {
                terminal::print_json(&ToolUse::denial(&violations)?)?;
            }
        }
        Ok(Exit::Done)
    }
}

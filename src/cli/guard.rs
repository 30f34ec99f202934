//! `schedule-prompt guard`

use anyhow::Result;
use jiff::Timestamp;

use crate::backend::claude::api::rules;
use crate::claude::hook;
use crate::error::{Exit, Problem};
use crate::schedule::parse_instant;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The time to judge the call at, such as 2027-01-13T12:00:00Z [default: this machine's]
    #[arg(long, value_name = "RFC3339", value_parser = parse_instant)]
    now: Option<Timestamp>,
}

const EXAMPLES: &str = r#"Examples:
  echo '{"tool_name":"RemoteTrigger","tool_input":{"action":"create"}}' | schedule-prompt guard"#;

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let problems = match hook::read_trigger_call() {
            Ok(Some(input)) => rules::violations(&input, self.now.unwrap_or_else(Timestamp::now)),
            Ok(None) => Vec::new(),
            // A denial stops the call even where the hook was set up without `onFailure`.
            Err(error) => vec![Problem::of(&error).about("the call cannot be checked")],
        };
        if !problems.is_empty() {
            terminal::print_json(&hook::denial(&problems))?;
        }
        Ok(Exit::Done)
    }
}

//! `schedule-prompt context`

use anyhow::Result;

use super::facts;
use super::flags::{FactFlags, RequestFlags};
use crate::error::Exit;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt context --account claude > facts.json")]
pub(super) struct Args {
    #[command(flatten)]
    request: RequestFlags,

    #[command(flatten)]
    facts: FactFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let gatherer = self.facts.gatherer(self.request.read(None)?)?;
        terminal::print_json(&facts::gather(&gatherer, terminal::warn)?.into_context()?)?;
        Ok(Exit::Done)
    }
}

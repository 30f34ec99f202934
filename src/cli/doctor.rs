//! `schedule-prompt doctor`

use anyhow::Result;

use super::flags::FactFlags;
use crate::error::Exit;

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    facts: FactFlags,
}

const EXAMPLES: &str = "\
Examples:
  schedule-prompt doctor --account claude --refresh";

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let gathered = self.facts.gatherer(None)?.gather_with_progress()?;
        gathered.diagnosis().print()?;
        gathered.into_context().map(|_| Exit::Done)
    }
}

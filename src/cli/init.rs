//! `schedule-prompt init`

use std::path::PathBuf;

use anyhow::Result;

use crate::error::Exit;
use crate::fixture::Starter;
use crate::system::file::Slashed as _;
use crate::ui::terminal::{self, GREEN, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt init demo && schedule-prompt test demo
  schedule-prompt init --blank prompts")]
pub(super) struct Args {
    /// The folder of the new project. No file is overwritten
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Start from one small skill, and not from the scheduling prompt
    #[arg(long)]
    blank: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let starter = if self.blank { Starter::blank() } else { Starter::scheduling()? };
        let mut report = Report::default();
        for path in starter.write_to(&self.dir)? {
            report.status(GREEN.bold(), "wrote", path.slashed());
        }
        report.print()?;
        terminal::hint(
            "edit the templates; then `test` shows what changed, and `build` makes skills",
        );
        Ok(Exit::Done)
    }
}

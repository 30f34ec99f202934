//! `schedule-prompt routines check`

use anyhow::Result;

use super::flags::FolderFlags;
use crate::error::Exit;
use crate::routine::{self, Folder};

/// Report every problem in the files, offline, and show each routine's next runs
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    folder: FolderFlags,
}

const EXAMPLES: &str = "\
Examples:
  schedule-prompt routines check
  schedule-prompt routines check ops/routines --context account.json";

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        Folder::require(&self.folder.dir)?;
        let (folder, context) = self.folder.read()?;
        routine::check(&folder, &context)?;
        Ok(Exit::Done)
    }
}

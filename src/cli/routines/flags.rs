//! What the `routines` commands share.

use std::path::PathBuf;

use anyhow::Result;

use crate::cli::flags::FactFlags;
use crate::context::Context;
use crate::routine::{Catalog, Folder, Live, TriggerId};
use crate::service::Service;

#[derive(clap::Args)]
pub(super) struct FolderFlags {
    /// The folder of routine files
    #[arg(default_value = Folder::USUAL, help_heading = None)]
    pub(super) dir: PathBuf,

    #[command(flatten)]
    pub(super) facts: FactFlags,
}

#[derive(clap::Args, Default)]
pub(super) struct LiveFlags {
    /// What the service returned, or stdin with `-`: lists, pages or single routines. May be
    /// repeated [default: ask Claude Code]
    #[arg(long, value_name = "FILE")]
    live: Vec<PathBuf>,
}

impl FolderFlags {
    pub(super) fn read(&self) -> Result<(Folder, Context)> {
        let context = self.facts.context(None)?;
        Ok((Folder::read(&self.dir, &context)?, context))
    }

    /// All that a plan is made from. A fault in a file stops the run before the account is read.
    pub(super) fn read_with_live(&self, flags: &LiveFlags) -> Result<(Folder, Live, Context)> {
        Folder::require(&self.dir)?;
        let (folder, mut context) = self.read()?;
        folder.require_sound()?;
        let live = flags.read(&self.service(), folder.lock.ids().cloned())?;
        if flags.live.is_empty()
            && Catalog::new(&context, &folder.lock, &live).needs_account(&folder)
        {
            self.facts.ask_claude_for_account(&mut context)?;
        }
        Ok((folder, live, context))
    }

    pub(super) fn service(&self) -> Service {
        Service { claude: self.facts.account.claude() }
    }
}

impl LiveFlags {
    pub(super) fn read(
        &self,
        service: &Service,
        wanted: impl IntoIterator<Item = TriggerId>,
    ) -> Result<Live> {
        if self.live.is_empty() {
            return service.live(wanted);
        }
        let mut live = Live::default();
        self.live.iter().try_for_each(|path| live.add_file(path))?;
        Ok(live)
    }
}

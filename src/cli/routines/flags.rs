//! The flags that several `routines` commands take.

use std::path::PathBuf;

use crate::cli::flags::{CREATE_ELSEWHERE, FactFlags, WarningFlags};
use crate::cli::usage;
use crate::error::Problem;
use crate::routine::Folder;
use crate::system::checkout;

#[derive(clap::Args)]
#[command(mut_arg("create_environment", usage::refused(CREATE_ELSEWHERE)))]
#[command(mut_arg("timezone", usage::refused("a routine's file names its own `timezone`")))]
#[command(mut_arg("account", |flag| flag.help(ACCOUNT_HELP)))]
pub(super) struct FolderFlags {
    /// The folder of routine files
    #[arg(default_value = Folder::DEFAULT, help_heading = None)]
    pub(super) dir: PathBuf,

    #[command(flatten)]
    pub(super) facts: FactFlags,
}

const ACCOUNT_HELP: &str = "How to read the environments and connectors of your Claude account. \
    A command that needs the account refuses `none` \
    [default: token if one is given, else `plan` and `apply` ask Claude Code if they must] \
    [env: SCHEDULE_PROMPT_ACCOUNT, except for the offline commands]";

impl FolderFlags {
    /// Fails if a path is a link out of the checkout. CI runs some commands on pull requests, whose
    /// authors could point a link at any file.
    pub(super) fn refuse_links_out(&self) -> Result<(), Problem> {
        let mut paths = [&self.dir].into_iter().chain(self.facts.files());
        paths.try_for_each(|path| checkout::refuse_link_out(path))
    }
}

#[derive(clap::Args)]
pub(super) struct LiveFlag {
    /// What the service returned, or stdin with `-`: lists, pages or single routines. May be
    /// repeated [default: ask Claude Code]
    #[arg(id = "live", long, value_name = "FILE")]
    pub(super) files: Vec<PathBuf>,
}

// For the commands that bind files to an account's routines.
#[derive(clap::Args)]
pub(super) struct BindingFlags {
    /// Move the folder to this account, though its lock belongs to another
    #[arg(long)]
    pub(super) take_over: bool,

    #[command(flatten)]
    pub(super) warnings: WarningFlags,

    #[command(flatten)]
    pub(super) folder: FolderFlags,
}

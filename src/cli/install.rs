//! `schedule-prompt install`

use std::path::Path;

use anyhow::Result;

use super::flags::Account;
use crate::error::Exit;
use crate::skill::{self, LiveSkill, Overwrite, Root, Target};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    /// The agents to install it for
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "claude")]
    targets: Vec<Target>,

    /// Install it for all your projects, and not in the current folder
    #[arg(long)]
    user: bool,

    /// How the skill reads your account [default: claude for Claude Code, else not at all]
    #[arg(long, value_name = "ROUTE", ignore_case = true, conflicts_with = "uninstall")]
    account: Option<Account>,

    /// Remove the skill
    #[arg(long)]
    uninstall: bool,

    /// Overwrite or remove a file that `install` did not generate
    #[arg(long)]
    force: bool,
}

const EXAMPLES: &str = "\
Examples:
  schedule-prompt install --user              # then, in Claude Code: /schedule-prompt
  schedule-prompt install --target agents     # then, in Codex: $schedule-prompt
  schedule-prompt install --user --uninstall";

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let root = if self.user { Root::user()? } else { Root::at(Path::new("")) };
        let account = self.account.map(Account::name);
        let targets = Target::ALL.into_iter().filter(|target| self.targets.contains(target));
        let skills = targets.map(|target| LiveSkill { target, account });
        let overwrite = Overwrite::forced(self.force);
        if self.uninstall {
            skill::remove(&skills.map(|skill| skill.path(&root)).collect::<Vec<_>>(), overwrite)?;
        } else {
            skill::write(
                &skills.map(|skill| skill.file(&root)).collect::<Result<Vec<_>>>()?,
                overwrite,
            )?;
        }
        Ok(Exit::Done)
    }
}

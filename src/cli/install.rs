//! `schedule-prompt install`

use std::collections::BTreeSet;
use std::path::Path;

use anyhow::Result;
use clap::ValueEnum as _;
use clap::builder::{PossibleValuesParser, TypedValueParser};

use super::flags::Account;
use super::generated;
use crate::error::Exit;
use crate::ownership::{self, Plan, State};
use crate::skill::{Root, Target, scheduling};
use crate::system::file::{self, Slashed as _};
use crate::ui::terminal::{DIM, GREEN, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt install --user              # then, in Claude Code: /schedule-prompt
  schedule-prompt install --target agents     # then, in Codex: $schedule-prompt
  schedule-prompt install --user --uninstall")]
pub(super) struct Args {
    /// The agents to install it for
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',', ignore_case = true)]
    #[arg(default_value = "claude", value_parser = installable_target())]
    targets: Vec<Target>,

    /// Install it for all your projects, and not in the current folder
    #[arg(long)]
    user: bool,

    /// How the skill reads the environments and connectors of your Claude account [default: claude for Claude Code, else not at all]
    #[arg(long, value_name = "ROUTE", ignore_case = true, conflicts_with = "uninstall")]
    account: Option<Account>,

    /// Remove the skill
    #[arg(long)]
    uninstall: bool,

    /// Overwrite or remove a file that `install` did not generate
    #[arg(long)]
    force: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let root = if self.user { Root::home()? } else { Root::at(Path::new("")) };
        let targets = Vec::from_iter(BTreeSet::from_iter(self.targets));
        if self.uninstall {
            return uninstall(&root, &targets, self.force);
        }
        let account = self.account.map(<&str>::from);
        let mut plan = Plan::new(self.force);
        plan.files = scheduling::files(&root, &targets, account)?;
        generated::write(&plan, true)
    }
}

fn installable_target() -> impl TypedValueParser<Value = Target> {
    let targets = Target::value_variants().iter().filter(|target| **target != Target::Plugin);
    PossibleValuesParser::new(targets.filter_map(Target::to_possible_value))
        .try_map(|name| Target::from_str(&name, true))
}

/// Removes nothing unless every file may be removed.
fn uninstall(root: &Root, targets: &[Target], force: bool) -> Result<Exit> {
    let skills = Vec::from_iter(targets.iter().map(|&agent| scheduling::destination(root, agent)));
    let exists = |path: &Path| path.symlink_metadata().is_ok();
    if !force {
        let foreign = skills.iter().filter(|(path, is_ours)| exists(path) && !is_ours);
        ownership::refuse_foreign(foreign.map(|(path, _)| (path.as_path(), &State::Foreign)))?;
    }
    for (path, _) in skills {
        let (style, status) = match exists(&path) {
            true => file::remove(&path, file::folder_of(file::folder_of(&path)))
                .map(|()| (GREEN.bold(), "removed"))?,
            false => (DIM, "absent"),
        };
        Report::default().status(style, status, path.slashed()).print()?;
    }
    Ok(Exit::Done)
}

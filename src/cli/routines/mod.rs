//! `schedule-prompt routines`

mod apply;
mod build;
mod check;
mod flags;
mod import;
mod inputs;
mod list;
mod logs;
mod plan;
mod report;
mod run;
mod runs;
mod show;

use anyhow::Result;

use crate::error::Exit;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines import
  schedule-prompt routines plan
  schedule-prompt routines apply
  schedule-prompt routines build")]
pub(super) struct Args {
    #[command(subcommand)]
    command: Command,
}

#[derive(clap::Subcommand)]
enum Command {
    Check(check::Args),
    Show(show::Args),
    Build(build::Args),
    Import(import::Args),
    Plan(plan::Args),
    Apply(apply::Args),
    List(list::Args),
    Run(run::Args),
    Runs(runs::Args),
    Logs(logs::Args),
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        match self.command {
            Command::Check(args) => args.run(),
            Command::Show(args) => args.run(),
            Command::Build(args) => args.run(),
            Command::Import(args) => args.run(),
            Command::Plan(args) => args.run(),
            Command::Apply(args) => args.run(),
            Command::List(args) => args.run(),
            Command::Run(args) => args.run(),
            Command::Runs(args) => args.run(),
            Command::Logs(args) => args.run(),
        }
    }
}

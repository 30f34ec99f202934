//! `schedule-prompt routines`

mod apply;
mod build;
mod check;
mod flags;
mod history;
mod import;
mod inputs;
mod list;
mod plan;
mod report;
mod run;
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

// Deferred, so that a run builds the flags of its own command alone.
#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Command {
    /// Report every problem in the files, offline, and show each routine's next runs
    Check(check::Args),
    /// Show a routine's settings and its rendered prompt, offline
    Show(show::Args),
    /// Write a GitHub Actions workflow for each file that has `runner: actions`, offline
    Build(build::Args),
    /// Write a file for each live routine, and the lock that binds files to ids
    Import(import::Args),
    /// Show what `apply` would change, and change nothing
    Plan(plan::Args),
    /// Show the plan, ask, and make its calls through your own Claude Code
    ///
    /// A routine that was edited, paused or deleted elsewhere is skipped, and the exit code is then 4.
    Apply(apply::Args),
    /// Show the live routines, and how their last runs went
    List(list::Args),
    /// Start a run of a live routine now, even a paused one
    Run(run::Args),
    /// Show a routine's recent runs, and how each went
    Runs(history::Runs),
    /// Show the log of a routine's latest run
    Logs(history::Logs),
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

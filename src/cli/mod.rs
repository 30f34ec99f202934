//! The command line: flags and wiring, one file a command.

mod buffer;
mod build;
mod completions;
mod context;
mod cron;
mod doctor;
mod flags;
mod guard;
mod init;
mod install;
mod mcp;
mod render;
mod routines;
mod run;
mod send;
mod test;
mod usage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{Parser, Subcommand};

use crate::error::{Exit, Problem};
use crate::system::terminal;

/// Compile the prompts that guide a coding agent through scheduling cloud routines
#[derive(Parser)]
#[command(name = "schedule-prompt", version, max_term_width = 100, after_help = EXAMPLES)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

const EXAMPLES: &str = "\
Examples:
  schedule-prompt render \"every weekday at 9, triage new issues\"
  schedule-prompt doctor --account claude

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 account unreadable, 4 a check found a difference";

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Context(context::Args),
    Doctor(doctor::Args),
    Cron(cron::Args),
    Init(init::Args),
    Test(test::Args),
    Build(build::Args),
    Install(install::Args),
    Mcp(mcp::Args),
    Run(run::Args),
    Send(send::Args),
    Buffer(buffer::Args),
    Routines(routines::Args),
    Guard(guard::Args),
    Completions(completions::Args),
}

impl Command {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Render(args) => args.run(),
            Self::Context(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::Cron(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Build(args) => args.run(),
            Self::Install(args) => args.run(),
            Self::Mcp(args) => args.run(),
            Self::Run(args) => args.run(),
            Self::Send(args) => args.run(),
            Self::Buffer(args) => args.run(),
            Self::Routines(args) => args.run(),
            Self::Guard(args) => args.run(),
            Self::Completions(args) => args.run(),
        }
    }
}

/// Runs `schedule-prompt` with this process's arguments.
pub fn main() -> ExitCode {
    let outcome =
        Cli::try_parse().map_or_else(|error| usage::explain(&error), |cli| cli.command.run());
    let exit = outcome.unwrap_or_else(|error| {
        terminal::error(&error);
        error.downcast_ref::<Problem>().map_or(Exit::Failed, |problem| problem.exit)
    });
    exit.into()
}

//! The command line: flags and wiring, one file a command.

mod buffer;
mod build;
mod completions;
mod context;
mod cron;
mod doctor;
mod facts;
mod flags;
mod generated;
mod guard;
mod import;
mod init;
mod install;
mod mcp;
mod prompt;
mod render;
mod routines;
mod run;
mod send;
mod test;
mod usage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory as _, FromArgMatches as _, Parser};

use crate::error::{Exit, Problem};
use crate::ui::terminal;

const EXAMPLES: &str = "\
Examples:
  schedule-prompt install --user
  schedule-prompt init --blank prompts && schedule-prompt build prompts
  schedule-prompt render --template review.md --format text | claude -p

Exit codes: 0 done, 1 failed, 2 wrong usage, 3 account unreadable, 4 a check found a difference";

/// Each heading in the help, after the first command under it.
const GROUPS: [(&str, &str); 4] = [
    ("install", "Schedule an agent"),
    ("build", "Write a skill"),
    ("render", "Render in a script"),
    ("run", "Other commands"),
];

/// Compile prompts, skills and scheduled routines for coding agents
#[derive(Parser)]
#[command(name = "schedule-prompt", version, max_term_width = 100, after_help = EXAMPLES)]
// Deferred, so that a run builds the flags of its own command alone.
#[command(defer = true)]
enum Cli {
    /// Give your agent /schedule-prompt, a skill that schedules routines in the cloud
    ///
    /// The skill runs `render --skill` each time that it is used, so its facts are fresh.
    Install(install::Args),
    /// Turn a phrase such as "weekdays at 9" into cron, and show the next runs
    Cron(cron::Args),
    /// Keep routines as files in git, for Claude's service or GitHub Actions
    Routines(routines::Args),
    /// Stop an agent's harmful change to a routine, as a hook of Claude Code
    ///
    /// It reads the JSON of a PreToolUse hook for RemoteTrigger on stdin, and prints a denial or
    /// nothing. It never grants, and it checks nothing while hooks are turned off.
    Guard(guard::Args),
    /// Compile templates into skills for Claude Code, Codex and Gemini CLI
    Build(build::Args),
    /// Turn the skills, commands and plugins that you have into templates
    Import(import::Args),
    /// Print your template, or the scheduling prompt, with facts such as git's and the time
    Render(render::Args),
    /// Start a project of templates, with fixtures and snapshots
    Init(init::Args),
    /// Render a project's templates with its fixtures, and compare with the snapshots
    Test(test::Args),
    /// Print the facts as JSON, ready for `--context`
    Context(context::Args),
    /// Show each fact, where it came from, and how to fix a missing one
    Doctor(doctor::Args),
    /// Render a prompt and run it in headless Claude Code, which can ask you questions
    Run(run::Args),
    /// Serve the scheduling prompt or your own templates to an agent, over MCP on stdio
    Mcp(mcp::Args),
    /// Render a prompt, and paste it into an agent that runs in tmux
    Send(send::Args),
    /// Stage any text in a tmux buffer, and paste it into an agent
    Buffer(buffer::Args),
    /// Print a script that completes commands and flags in your shell
    Completions(completions::Args),
}

impl Cli {
    fn run(self) -> Result<Exit> {
        match self {
            Self::Render(args) => args.run(),
            Self::Context(args) => args.run(),
            Self::Doctor(args) => args.run(),
            Self::Cron(args) => args.run(),
            Self::Init(args) => args.run(),
            Self::Test(args) => args.run(),
            Self::Import(args) => args.run(),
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
    // Help arrives as an error, so only a run that may print it pays for the headings.
    let parsed = Cli::try_parse().or_else(|_| Cli::from_arg_matches(&grouped().try_get_matches()?));
    let outcome = parsed.map_or_else(usage::explain, Cli::run);
    let exit = outcome.unwrap_or_else(|error| {
        terminal::error(&error);
        error.downcast_ref::<Problem>().map_or(Exit::Failed, |problem| problem.exit)
    });
    terminal::drain();
    ExitCode::from(exit as u8)
}

/// clap lists commands under one heading only, so ours go into the help that it has laid out.
fn grouped() -> clap::Command {
    let command = Cli::command();
    let (header, name) = (command.get_styles().get_header(), command.get_styles().get_literal());
    let help = command.clone().render_help().ansi().to_string();
    let mut help = help.replace(&format!("\n{header}Commands:{header:#}\n"), "");
    for (first, heading) in GROUPS {
        let row = format!("  {name}{first}{name:#}");
        help = help.replace(&row, &format!("\n{header}{heading}:{header:#}\n{row}"));
    }
    command.override_help(help)
}

//! `schedule-prompt run`

mod transcript;
mod user;

use std::env;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::builder::NonEmptyStringValueParser;

use self::transcript::Transcript;
use self::user::User;
use super::prompt::PromptFlags;
use crate::claude::{Arguments, Claude, Event, PermissionServer, Turn, hook, managed_mcp_error};
use crate::error::{Exit, Problem};
use crate::escape;
use crate::run::Answers;
use crate::system::interrupt::Cleanup;
use crate::system::program;
use crate::template::{self, Variables};
use crate::ui::terminal::{self, CYAN, PLAIN, Report};
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt run --account claude \"every weekday at 9, triage new issues\"
  schedule-prompt run --resume ID \"make it 10 instead\"
  schedule-prompt run --template routines/triage.md      # try a routine here
  schedule-prompt run --answers answers.json -- --model haiku")]
pub(super) struct Args {
    /// Continue the run that printed this id, with the request as your reply
    #[arg(long, value_name = "ID", value_parser = NonEmptyStringValueParser::new())]
    resume: Option<String>,

    /// Answer questions from a JSON file such as {"Action": "List", "Bash": false}, or from stdin with `-`
    #[arg(long, value_name = "FILE")]
    answers: Option<PathBuf>,

    #[command(flatten)]
    prompt: PromptFlags,

    /// Flags for Claude Code, such as `--model haiku`
    #[arg(last = true, value_name = "CLAUDE_ARGS", help_heading = None)]
    claude_arguments: Vec<String>,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let arguments = Arguments::parse(self.claude_arguments)?;
        let answers = self.answers.as_deref().map(Answers::read).transpose()?.unwrap_or_default();
        let loaded = self.prompt.load(self.prompt.request()?, terminal::warn)?;
        let prompt = match (&self.resume, &loaded.context.request) {
            // A resumed session already has the prompt.
            (Some(_), Some(_)) => {
                template::wording("reply", Variables::new(&loaded.context).to_value())
            }
            _ => loaded.render()?,
        };
        let mut turn = Turn { prompt, resume: self.resume, arguments, ..Turn::default() };
        let program = env::current_exe().unwrap_or_else(|_| program::NAME.into());
        turn.settings.insert("hooks".to_owned(), hook::guard(&program.to_string_lossy()));
        let server = PermissionServer::start().inspect_err(|error| {
            let message = "going on without questions or approvals, as their server did not start";
            terminal::warn(&Warning::new(
                Code::NoPermissionServer,
                format!("{message}: {error:#}"),
            ));
        });
        turn.permissions = server.ok();
        converse(&self.prompt.facts.account.claude.program(), turn, answers)
    }
}

/// Runs the turn, showing its text and putting its questions to the user.
fn converse(claude: &Claude, turn: Turn, mut answers: Answers) -> Result<Exit> {
    let is_resumable = turn.arguments.keeps_session();
    let (mut transcript, mut resume_line) = (Transcript::default(), None);
    let mut turn = claude.start(turn)?;
    while let Some(event) = turn.next_event(|call, is_cancelled| {
        // If stdout has failed, the next text reports it.
        let _ = transcript.end_line();
        Some(User { answers: &mut answers, is_cancelled }.decide(call))
    }) {
        transcript.show(&event)?;
        match event {
            Event::Init(session) if resume_line.is_none() => {
                if let Err(problem) = session.require_trigger_tool() {
                    terminal::warn(&Warning::new(Code::NoTriggerTool, problem.message));
                    terminal::hint(&problem.hint);
                }
                resume_line = Some(is_resumable.then(|| print_resume_line_on_exit(&session.id)));
            }
            Event::Finished(Err(reason)) => {
                bail!(managed_mcp_error(&reason).unwrap_or_else(|| failure(&reason)))
            }
            _ => {}
        }
    }
    answers.unused_warning().iter().for_each(terminal::warn);
    Ok(Exit::Done)
}

/// Adds a hint to the reason that Claude Code gave for a failed turn.
fn failure(reason: &str) -> Problem {
    let hint = if reason.contains("--permission-prompt-tool") {
        "Claude Code did not load the MCP server that carries its questions; look for \
         `--safe-mode`, a policy on MCP servers, or a proxy in its settings"
    } else {
        "check that `claude -p hello` works here, and any flags or session id you passed"
    };
    Problem::new(format!("Claude Code's turn failed: {reason}"), hint)
}

/// The line is printed after Ctrl-C too, when it is needed most.
fn print_resume_line_on_exit(session: &str) -> Cleanup {
    let id = if escape::is_plain_name(session) { session } else { "ID" };
    let command = format!("schedule-prompt run --resume {id} \"your reply\"");
    Cleanup::new(move || {
        Report::default().push(PLAIN, "\n").labelled(CYAN, "resume", command).eprint();
    })
}

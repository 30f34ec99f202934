//! `schedule-prompt doctor`

use anyhow::Result;

use super::facts;
use super::flags::FactFlags;
use crate::context::{Connector, Environment, Fact, Git, Note};
use crate::error::Exit;
use crate::gather::Gathered;
use crate::ui::terminal::{self, BOLD, DIM, GREEN, PLAIN, Report, YELLOW};
use crate::{escape, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt doctor --account claude")]
// Variables are no facts, so only scripts that give every command the same flags pass them.
#[command(mut_args(|flag| if flag.get_help_heading() == Some("Variables") { flag.hide(true) } else { flag }))]
pub(super) struct Args {
    #[command(flatten)]
    facts: FactFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let gathered = facts::gather(&self.facts.gatherer(None)?, terminal::warn)?;
        report(&gathered).print()?;
        gathered.into_context().map(|_| Exit::Done)
    }
}

const NO_ACCESS: &str =
    "no; run `/web-setup` in Claude Code, or install https://github.com/apps/claude";
const NO_ENVIRONMENT: &str = "none; add one at https://claude.ai/code";
const NO_CONNECTOR: &str = "none; add them at https://claude.ai/customize/connectors";
/// Starts a further line under a fact's value.
const NEXT_LINE: &str = "\n                  ";

fn report(Gathered { context, origins, .. }: &Gathered) -> Report {
    let mut report = Report::default();
    let mut row = |name: &str, key, fact: Result<String, &Note>| match fact {
        Ok(value) => {
            report.push(GREEN, "ok ").push(BOLD, format!("{name:15}")).push(PLAIN, value);
            report.line(DIM, format!("  (from {})", origins[key]));
        }
        Err(Note { code, message }) => {
            report.push(YELLOW, "-- ").push(BOLD, format!("{name:15}")).push(YELLOW, "missing");
            report.push(DIM, format!("  ({})", escape::single_line(code))).push(PLAIN, NEXT_LINE);
            report.line(PLAIN, escape::single_line(message));
        }
    };
    let (zone_notes, notes): (Vec<_>, _) =
        context.notes.iter().partition(|note| note.code == Note::TIMEZONE_UNKNOWN);
    let local = context.timezone.local(context.now);
    let zone = format!("{}, UTC{}", context.timezone, local.strftime("%:z"));
    row("time", "now", Ok(local.strftime("%A %F %R").to_string()));
    row("time zone", "timezone", zone_notes.first().copied().map_or(Ok(zone), Err));
    row("repository", "repository", context.repository.as_ref().map(|found| found.url.clone()));
    if let Some(git) = &context.git {
        row("checkout", "git", Ok(checkout(git)));
    }
    let access = context.github_access.as_ref().map(|has| if *has { "yes" } else { NO_ACCESS });
    row("GitHub access", "github_access", access.map(str::to_owned));
    row("environments", "environments", list(&context.environments, environment, NO_ENVIRONMENT));
    let connector = |Connector { slug, url, .. }: &_| format!("{slug}, {url}");
    row("connectors", "connectors", list(&context.connectors, connector, NO_CONNECTOR));
    for note in notes {
        report.labelled(YELLOW, "note", escape::single_line(&note.message));
    }
    report
}

fn list<'a, T>(
    fact: &'a Fact<Vec<T>>,
    show: fn(&T) -> String,
    none: &str,
) -> Result<String, &'a Note> {
    let lines = Vec::from_iter(fact.as_ref()?.iter().map(show));
    Ok(if lines.is_empty() { none.to_owned() } else { lines.join(NEXT_LINE) })
}

fn checkout(Git { branch, commit, default_branch }: &Git) -> String {
    let parts = [("branch", branch), ("commit", commit), ("default branch", default_branch)];
    let parts = parts.map(|(name, value)| format!("{name} {}", value.as_deref().unwrap_or("none")));
    escape::single_line(&parts.join(", ")).into_owned()
}

fn environment(Environment { name, id, kind, created }: &Environment) -> String {
    let (id, created) = (id.to_string(), created.then_some("just created"));
    let parts = [name.as_deref(), Some(&id), kind.as_deref(), created];
    text::listed(parts.into_iter().flatten().map(escape::single_line))
}

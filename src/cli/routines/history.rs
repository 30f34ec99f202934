//! `schedule-prompt routines runs` and `routines logs`

use std::path::PathBuf;

use anyhow::{Context as _, Result};
use serde_json::json;

use super::inputs::Account;
use crate::backend::claude::api::{RunId, RunStatus};
use crate::cli::flags::{ClaudeFlag, ZoneFlag};
use crate::error::{Exit, Problem};
use crate::gather::clock;
use crate::routine::Folder;
use crate::ui::terminal::{self, DIM, PLAIN, RED, Report};
use crate::{escape, text};

// These commands render no routine file, and so need no facts.
#[derive(clap::Args)]
struct HistoryFlags {
    /// Its name, its file or its id
    name: String,

    /// The folder of routine files
    #[arg(default_value = Folder::DEFAULT)]
    dir: PathBuf,

    /// How many pages to read, from the newest
    #[arg(long, default_value = "1", value_parser = clap::value_parser!(u16).range(1..))]
    pages: u16,

    /// Print JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    claude: ClaudeFlag,
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines runs \"Morning triage\"
  schedule-prompt routines runs triage.md --pages 3 --json")]
pub(super) struct Runs {
    #[command(flatten)]
    history: HistoryFlags,

    #[command(flatten)]
    zone: ZoneFlag,
}

impl Runs {
    pub(super) fn run(self) -> Result<Exit> {
        let zone = &clock::zone_or_utc(&self.zone.sources()?, &mut Vec::new());
        let HistoryFlags { name, dir, pages, json, claude } = self.history;
        let account = Account::new(claude.program(), None, &[])?;
        let (routine, service) = (account.routine(&name, &dir)?, &account.service);
        let (runs, last) = (service.runs(&routine.id, pages.into())?, &routine.state.last_run);
        let heading = ["STARTED", "LAST EVENT", "RESULT", "LINK"];
        let (mut rows, mut items) = (vec![heading.map(|title| (DIM, title.to_owned()))], vec![]);
        for run in &runs.items {
            let result = service.status_of(&run.id, &runs, &routine)?.unwrap_or(RunStatus::Unknown);
            let [start, end] = [run.started_at, run.last_event_at]
                .map(|at| (PLAIN, at.map_or("-".to_owned(), |at| zone.show(at))));
            let style = if result == RunStatus::Failed { RED } else { PLAIN };
            rows.push([start, end, (style, result.to_string()), (DIM, run.url.clone())]);
            let mut item = json!(run);
            item["result"] = json!(result);
            items.push(item);
        }
        if json {
            let json = json!({"id": routine.id, "name": routine.name(), "last_run": last, "runs": items, "has_older": runs.has_older});
            return terminal::print_json(&json).map(|()| Exit::Done);
        }
        let mut report = Report::default();
        match runs.items.is_empty() {
            true => report.line(PLAIN, "No runs. A firing that the service refused leaves none."),
            false => report.table(&rows),
        };
        if let Some(last) = last {
            let reason = last.failure_reason.as_deref().map(escape::single_line);
            let reason = reason.map(|reason| format!(" ({reason})")).unwrap_or_default();
            report.line(PLAIN, format!("The last run's status is {}{reason}.", last.status));
        }
        report.print()?;
        if runs.has_older {
            terminal::hint("there are older runs, which `--pages` reads");
        }
        Ok(Exit::Done)
    }
}

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines logs \"Morning triage\"
  schedule-prompt routines logs triage.md --run cse_01Example --pages 5")]
pub(super) struct Logs {
    /// Another run, by the id or the link that `routines runs` shows
    #[arg(long, value_name = "ID")]
    run: Option<String>,

    #[command(flatten)]
    history: HistoryFlags,
}

impl Logs {
    pub(super) fn run(self) -> Result<Exit> {
        let HistoryFlags { name, dir, pages, json, claude } = self.history;
        let account = Account::new(claude.program(), None, &[])?;
        let run = match &self.run {
            Some(typed) => RunId::parse(typed)?,
            None => {
                let routine = account.routine(&name, &dir)?;
                let message = format!("{} has no runs", text::cited(routine.name()));
                let hint =
                    "a firing that the service refused leaves none; `routines list` may say why";
                account.service.latest_run(&routine.id)?.context(Problem::new(message, hint))?.id
            }
        };
        let mut pages = account.service.log(&run, pages.into())?;
        pages.items.reverse();
        let log = pages.items.join("\n");
        if json {
            let json =
                json!({"run": run, "url": run.link(), "log": log, "has_older": pages.has_older});
            return terminal::print_json(&json).map(|()| Exit::Done);
        }
        Report::default().line(PLAIN, log).print()?;
        if pages.has_older {
            terminal::hint("this is the end of the log, and `--pages` reads more of it");
        }
        Ok(Exit::Done)
    }
}

//! `schedule-prompt routines runs`

use anyhow::Result;
use serde_json::json;

use super::flags::HistoryFlags;
use super::inputs;
use crate::backend::claude::api::RunStatus;
use crate::cli::flags::ZoneFlag;
use crate::error::Exit;
use crate::escape;
use crate::gather::clock;
use crate::ui::terminal::{self, DIM, PLAIN, RED, Report};

/// Show a routine's recent runs, and how each went
#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines runs \"Morning triage\"
  schedule-prompt routines runs triage.md --pages 3 --json")]
pub(super) struct Args {
    #[command(flatten)]
    history: HistoryFlags,

    #[command(flatten)]
    zone: ZoneFlag,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let zone = &clock::zone_or_utc(&self.zone.sources()?, &mut Vec::new());
        let HistoryFlags { name, dir, pages, json, claude } = self.history;
        let service = inputs::service(claude.program());
        let routine = inputs::routine(&name, &dir, &service)?;
        let (runs, last) = (service.runs(&routine.id, pages.into())?, &routine.state.last_run);
        let heading = ["STARTED", "LAST EVENT", "RESULT", "LINK"];
        let (mut rows, mut items) = (vec![heading.map(|title| (DIM, title.to_owned()))], vec![]);
        for run in &runs.items {
            let result = service.status_of(&run.id, &runs, &routine)?.unwrap_or(RunStatus::Unknown);
            let time = |at: Option<_>| (PLAIN, at.map_or("-".to_owned(), |at| zone.show(at)));
            let cell = (if result == RunStatus::Failed { RED } else { PLAIN }, result.to_string());
            rows.push([
                time(run.started_at),
                time(run.last_event_at),
                cell,
                (DIM, run.url.clone()),
            ]);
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

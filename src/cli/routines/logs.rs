//! `schedule-prompt routines logs`

use anyhow::{Context as _, Result};
use serde_json::json;

use super::flags::HistoryFlags;
use super::inputs;
use crate::backend::claude::api::RunId;
use crate::error::{Exit, Problem};
use crate::text;
use crate::ui::terminal::{self, PLAIN, Report};

/// Show the log of a routine's latest run
#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines logs \"Morning triage\"
  schedule-prompt routines logs triage.md --run cse_01Example --pages 5")]
pub(super) struct Args {
    /// Another run, by the id or the link that `routines runs` shows
    #[arg(long, value_name = "ID")]
    run: Option<String>,

    #[command(flatten)]
    history: HistoryFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let HistoryFlags { name, dir, pages, json, claude } = self.history;
        let service = inputs::service(claude.program());
        let run = match &self.run {
            Some(typed) => RunId::parse(typed)?,
            None => {
                let routine = inputs::routine(&name, &dir, &service)?;
                let message = format!("{} has no runs", text::cited(routine.name()));
                let hint =
                    "a firing that the service refused leaves none; `routines list` may say why";
                service.latest_run(&routine.id)?.context(Problem::new(message, hint))?.id
            }
        };
        let mut pages = service.log(&run, pages.into())?;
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

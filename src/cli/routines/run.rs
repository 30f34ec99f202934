//! `schedule-prompt routines run`

use std::thread;
use std::time::Duration;

use anyhow::{Result, bail};

use super::flags::FolderFlags;
use super::inputs::{self, Account};
use crate::backend::claude::api::{RunStatus, TriggerId, TriggerList};
use crate::backend::claude::{self, Inputs, Lock};
use crate::error::{Exit, Problem};
use crate::ui::progress;
use crate::ui::terminal::{DIM, GREEN, PLAIN, Report};
use crate::{escape, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines run \"Morning triage\"
  schedule-prompt routines run triage.md ops/routines
  schedule-prompt routines run deploy-check --text \"v1.4.2 is out\" --wait")]
pub(super) struct Args {
    /// Its name, its file or its id. Only an id starts a routine that differs from its file
    name: String,

    /// Text for this run. The run gets it as untrusted data, so its prompt must refer to it
    #[arg(long, allow_hyphen_values = true)]
    text: Option<String>,

    /// Wait for the run to end, and exit with 1 unless it succeeded
    #[arg(long)]
    wait: bool,

    /// How long to wait
    #[arg(long, value_name = "MINUTES", default_value = "120", requires = "wait")]
    wait_limit: u32,

    #[command(flatten)]
    folder: FolderFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let account = Account::of(&self.folder, &[])?;
        let (routine, service) = (account.routine(&self.name, &self.folder.dir)?, &account.service);
        let lock = Lock::read(&self.folder.dir)?;
        if TriggerId::typed(self.name.trim()).is_none() && lock.ids().any(|id| *id == routine.id) {
            let (folder, context) = inputs::folder(&self.folder)?;
            let inputs = Inputs::new(folder, context, TriggerList::of(routine.clone()));
            claude::require_applied(&routine, &inputs)?;
        }
        let run = service.run(&routine.id, self.text.as_deref())?;
        let link = run.as_ref().map_or_else(|| routine.id.link(), |run| run.link());
        let name = format!(" {} ", escape::single_line(routine.name()));
        let mut report = Report::default();
        report.push(GREEN.bold(), "Started").push(PLAIN, name).line(DIM, &link).print()?;
        if !self.wait {
            return Ok(Exit::Done);
        }
        let sleep = |pause| progress::during("Waiting for the run", || thread::sleep(pause));
        let limit = Duration::from_mins(self.wait_limit.into());
        let which = run.as_ref().map(|run| format!(" --run {run}")).unwrap_or_default();
        let minutes = text::counted(self.wait_limit as usize, "minute");
        let message = match service.wait_for_run(&routine, run.as_ref(), limit, sleep) {
            Ok((RunStatus::Succeeded, _)) => {
                Report::default().line(GREEN.bold(), "The run succeeded.").print()?;
                return Ok(Exit::Done);
            }
            Ok((RunStatus::Failed, Some(why))) => format!("the run failed: {}", text::cited(&why)),
            Ok((RunStatus::Failed, None)) => "the run failed".to_owned(),
            Ok((RunStatus::Cancelled, _)) => "the run was cancelled".to_owned(),
            Ok((RunStatus::Unknown, _)) => "the run ended in an unknown way".to_owned(),
            Ok((RunStatus::Pending, _)) => format!("the run has not ended after {minutes}"),
            Ok((RunStatus::Waiting, _)) => format!("the run waits for approval after {minutes}"),
            Err(error) => format!("the run was started, but cannot be followed: {error:#}"),
        };
        let hint =
            format!("`routines logs {}{which}` shows its log, and so does {link}", routine.id);
        bail!(Problem::new(message, hint))
    }
}

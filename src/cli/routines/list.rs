//! `schedule-prompt routines list`

use std::path::PathBuf;

use anstyle::Style;
use anyhow::Result;
use serde_json::json;

use super::flags::LiveFlag;
use super::inputs::Account;
use crate::backend::claude::api::{RunStatus, Trigger, Trouble, WEB_PAGE};
use crate::backend::claude::{Conflict, Lock};
use crate::cli::flags::{ClaudeFlag, TimeFlags};
use crate::context::Repository;
use crate::error::Exit;
use crate::gather::{Sources, StoredContext, clock};
use crate::routine::{Folder, key};
use crate::schedule::Zone;
use crate::ui::terminal::{self, BOLD, DIM, GREEN, PLAIN, RED, Report, YELLOW};
use crate::warning::{Code, Warning};
use crate::{escape, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines list
  schedule-prompt routines list --check
  schedule-prompt routines list --timezone Asia/Tokyo")]
pub(super) struct Args {
    /// The folder of routine files
    #[arg(default_value = Folder::DEFAULT)]
    dir: PathBuf,

    /// Print JSON, with ids
    #[arg(long)]
    json: bool,

    /// Exit with 4 if a routine is in trouble, has a run that waits for approval, or would be skipped
    /// by `apply`; else with 3 if the list is partial
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    live: LiveFlag,

    /// Take the time and the zone from this JSON, or from stdin with `-`
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,

    #[command(flatten)]
    time: TimeFlags,

    #[command(flatten)]
    claude: ClaudeFlag,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let file = self.context.as_deref().map(StoredContext::read).transpose()?;
        let sources = Sources { file, ..self.time.sources()? };
        let now = clock::now(&sources);
        let zone = &clock::zone_or_utc(&sources, &mut Vec::new());
        let lock = Lock::read(&self.dir)?;
        let account = Account::new(self.claude.program(), None, &self.live.files)?;
        let live = account.list(lock.ids().cloned())?;
        live.warnings.iter().for_each(terminal::warn);
        let mut routines =
            Vec::from_iter(live.iter().map(|trigger| (trigger, trigger.trouble(zone, now))));
        routines.sort_by_cached_key(|(trigger, _)| trigger.name().to_lowercase());
        for (trigger, trouble) in &mut routines {
            // Only the runs themselves show a wait, and they take a call for each routine.
            let last_run = trigger.state.last_run.as_ref().map(|run| run.status);
            let may_wait = trigger.settings.enabled || last_run == Some(RunStatus::Pending);
            if may_wait && trouble.is_none() && self.check && self.live.files.is_empty() {
                *trouble = account.service.waiting_run(&trigger.id, zone, now)?;
            }
        }
        let (conflicts, keys) = (lock.conflicts(&live), lock.keys_by_id());
        if self.json {
            let routines = Vec::from_iter(routines.iter().map(|(trigger, trouble)| {
                json!({
                    "id": trigger.id,
                    "name": trigger.name(),
                    "file": keys.get(&trigger.id).map(|key| key::file_of(key)),
                    "schedule": trigger.settings.schedule.describe(zone),
                    "enabled": trigger.settings.enabled,
                    "ended_reason": trigger.state.ended_reason,
                    "next_run_at": trigger.next_run(),
                    "repositories": trigger.settings.repositories,
                    "last_run": trigger.state.last_run,
                    "suspension_reason": trigger.state.suspension_reason,
                    "trouble": trouble.as_ref().map(|trouble| trouble.kind),
                })
            }));
            let json = json!({"is_complete": live.is_complete, "routines": routines, "conflicts": conflicts});
            terminal::print_json(&json)?;
        } else {
            let heading = ["NAME", "SCHEDULE", "STATE", "LAST RUN", "NEXT RUN", "REPOSITORIES"];
            let mut rows = vec![heading.map(|title| (DIM, title.to_owned()))];
            rows.extend(routines.iter().map(|(trigger, trouble)| row(trigger, trouble, zone)));
            let mut report = Report::default();
            match routines[..] {
                [] if live.is_complete => report.line(PLAIN, "No routines."),
                [] => report.line(PLAIN, "None were read."),
                _ => report.table(&rows),
            };
            for (trigger, trouble) in &routines {
                let Some(trouble) = trouble else { continue };
                report.labelled(RED, &escape::single_line(trigger.name()), &trouble.message);
            }
            for Conflict { name, reason, .. } in &conflicts {
                report.labelled(RED, &escape::single_line(name), reason.to_string());
            }
            report.print()?;
        }
        if !live.is_complete {
            let message = format!("the list is partial; {WEB_PAGE} has all");
            terminal::warn(&Warning::new(Code::PartialList, message));
        }
        let has_trouble = routines.iter().any(|(_, trouble)| trouble.is_some());
        Ok(match self.check {
            true if has_trouble || !conflicts.is_empty() => Exit::Differs,
            true if !live.is_complete => Exit::AccountUnreadable,
            _ => Exit::Done,
        })
    }
}

fn row(trigger: &Trigger, trouble: &Option<Trouble>, zone: &Zone) -> [(Style, String); 6] {
    let (style, state) = match trouble.as_ref().map(|trouble| trouble.kind) {
        Some(kind @ ("suspended" | "stalled")) => (RED, kind),
        Some("turned-off") => (RED, "turned off"),
        _ if trigger.settings.enabled => (GREEN, "enabled"),
        _ if trigger.state.has_fired() => (DIM, "fired"),
        _ => (YELLOW, "paused"),
    };
    let last_run = trigger.state.last_run.as_ref().map(|run| {
        let time = run.fired_at.map(|at| zone.local(at).strftime(" %F %R").to_string());
        let style = if run.status == RunStatus::Failed { RED } else { PLAIN };
        (style, format!("{}{}", run.status, time.unwrap_or_default()))
    });
    let repositories = trigger.settings.repositories.iter().map(|url| Repository::shorthand(url));
    [
        (BOLD, trigger.name().to_owned()),
        (PLAIN, trigger.settings.schedule.describe(zone)),
        (style, state.to_owned()),
        last_run.unwrap_or((PLAIN, "-".to_owned())),
        (PLAIN, trigger.next_run().map_or("-".to_owned(), |at| zone.show(at))),
        (PLAIN, text::listed(repositories)),
    ]
}

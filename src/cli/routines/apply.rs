//! `schedule-prompt routines apply`

use anyhow::{Result, bail};

use super::flags::BindingFlags;
use super::inputs::Account;
use super::report::Review;
use crate::backend::claude::{Apply, Change, Lock, Plan, Scope};
use crate::context::{Connector, Context};
use crate::error::{Exit, Problem};
use crate::gather::live_connectors;
use crate::system::deadline::Deadline;
use crate::ui::menu::Menu;
use crate::ui::progress;
use crate::ui::terminal::{self, DIM, GREEN, PLAIN, Report};
use crate::warning::Warning;
use crate::{escape, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines apply
  schedule-prompt routines apply --only triage.md
  schedule-prompt routines apply ops/routines --yes --strict")]
pub(super) struct Args {
    /// Do not ask
    #[arg(short, long)]
    yes: bool,

    #[command(flatten)]
    scope: Scope,

    #[command(flatten)]
    flags: BindingFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let account = Account::of(&self.flags.folder, &[])?;
        let _guard = Lock::hold(&self.flags.folder.dir)?;
        let (inputs, scope) = (&account.inputs(&self.flags)?, &self.scope);
        let mut plan = Plan::new(inputs, scope)?;
        let verdict = self.flags.warnings.filter(plan.warnings_mut());
        Review::new(&plan, &[], inputs).text().print()?;
        verdict?;
        if plan.changes.iter().any(Change::attaches_connectors) {
            let connectors = self.connectors(&inputs.context);
            plan.changes.iter_mut().try_for_each(|change| change.restore_urls(&connectors))?;
        }
        let (service, lock) = (&account.service, plan.lock);
        let apply = Apply { service, inputs, scope, lock, has_waited: !self.yes, report };
        if !plan.changes.is_empty() {
            let calls = text::counted(apply.calls(&plan.changes), "call");
            let cost = format!("Applying it takes {calls} through Claude Code.");
            Report::default().line(PLAIN, cost).print()?;
            if !self.yes {
                confirm()?;
            }
        }
        apply.run(&plan.changes)?;
        Ok(if plan.skipped.is_empty() { Exit::Done } else { Exit::Differs })
    }

    /// A file or the cache lacks a URL's secret parts, so only for those is Claude Code asked too.
    fn connectors(&self, context: &Context) -> Vec<Connector> {
        let mut connectors = context.connectors.as_ref().ok().cloned().unwrap_or_default();
        let mut partial = connectors.iter().filter(|known| known.full_url.is_none());
        if partial.any(|known| known.is_url_trimmed(&context.notes)) {
            let facts = &self.flags.folder.facts;
            let read =
                || live_connectors(&facts.account.claude.program(), Deadline::after(facts.timeout));
            connectors.extend(progress::during("Reading the connectors", read));
        }
        connectors
    }
}

fn confirm() -> Result<()> {
    let (reason, hint) = match Menu::open() {
        Some(menu) if menu.confirm("\nApply this plan?") => return Ok(()),
        Some(_) => ("", "answer `y` to apply a plan"),
        None => (", as there is no terminal to ask on", "add `--yes`"),
    };
    bail!(Problem::new(format!("nothing was applied{reason}"), hint))
}

fn report(change: &Change, verb: &str, detail: &str, warnings: &[Warning]) -> Result<()> {
    let name = format!(" {} ", escape::single_line(&change.settings.name));
    Report::default().push(GREEN.bold(), verb).push(PLAIN, name).line(DIM, detail).print()?;
    warnings.iter().for_each(terminal::warn);
    Ok(())
}

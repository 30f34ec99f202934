//! `schedule-prompt routines plan`

use std::path::Path;

use anyhow::Result;

use super::flags::{BindingFlags, LiveFlag};
use super::inputs::{self, Account};
use super::report::{self, Review};
use crate::backend::actions::{Difference, Workflow};
use crate::backend::claude::{BoundFolder, Inputs, Plan, Scope};
use crate::error::{Exit, Problem, Problems};
use crate::routine::Folder;
use crate::system::git_tree;
use crate::system::scratch::Scratch;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines plan
  schedule-prompt routines plan --live list.json --check
  schedule-prompt routines plan --base origin/main --markdown")]
pub(super) struct Args {
    /// Compare the folder with itself at this git commit, with no account or network
    #[arg(long, value_name = "REF", conflicts_with_all = ["live", "take_over"])]
    base: Option<String>,

    /// Print JSON, with each call as it would be made, but for secrets
    #[arg(long)]
    json: bool,

    /// Print a comment for a pull request
    #[arg(long, conflicts_with = "json")]
    markdown: bool,

    /// Exit with 4 if there is anything to change or to skip
    #[arg(long)]
    check: bool,

    #[command(flatten)]
    scope: Scope,

    #[command(flatten)]
    live: LiveFlag,

    #[command(flatten)]
    flags: BindingFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        if let Some(revision) = self.base.clone() {
            return self.against_commit(&revision);
        }
        let account = Account::of(&self.flags.folder, &self.live.files)?;
        let inputs = account.inputs(&self.flags)?;
        self.report(Plan::new(&inputs, &self.scope)?, &[], &inputs)
    }

    fn against_commit(mut self, revision: &str) -> Result<Exit> {
        self.flags.folder.refuse_links_out()?;
        let copy = Scratch::new()?;
        git_tree::export(&self.flags.folder.dir, revision, copy.path())?;
        let inputs = inputs::offline(&mut self.flags.folder)?;
        let base = BoundFolder::read(copy.path(), &inputs.context).map_err(|error| {
            let problem = Problem::of(&error).about(format!("at {revision}"));
            let [copy, dir] = [copy.path(), &self.flags.folder.dir].map(Path::to_string_lossy);
            Problem { message: problem.message.replace(&*copy, &dir), ..problem }
        })?;
        // The whole folder may have been removed, but one that was never there is a typo.
        if base.source.files.is_empty() {
            Folder::require(&self.flags.folder.dir)?;
        }
        let mut plan = Plan::since(&base, &inputs, &self.scope)?;
        let [(mut old, _), (mut new, errors)] =
            [&base, &inputs.folder].map(|side| Workflow::all(&side.elsewhere, &inputs.context));
        Problems::check(errors)?;
        for side in [&mut old, &mut new] {
            side.retain(|Workflow { spec, .. }| self.scope.includes(&spec.key, &spec.name));
        }
        let workflows = Difference::all(&old, &new);
        plan.unchanged += new.len() - workflows.iter().filter(|one| !one.files.is_empty()).count();
        self.report(plan, &workflows, &inputs)
    }

    fn report(&self, mut plan: Plan, workflows: &[Difference], inputs: &Inputs) -> Result<Exit> {
        if self.json {
            plan.changes.iter_mut().for_each(report::warn_of_secrets);
        }
        let verdict = self.flags.warnings.filter(plan.warnings_mut());
        if self.json {
            terminal::print_json(&report::json(&plan, workflows, self.base.is_none()))?;
        } else if self.markdown {
            terminal::print(&Review::new(&plan, workflows, inputs).markdown())?;
        } else {
            Review::new(&plan, workflows, inputs).text().print()?;
        }
        verdict?;
        let differs = !plan.changes.is_empty() || !plan.skipped.is_empty() || !workflows.is_empty();
        Ok(if self.check && differs { Exit::Differs } else { Exit::Done })
    }
}

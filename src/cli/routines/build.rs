//! `schedule-prompt routines build`

use std::path::PathBuf;

use anyhow::Result;
use indexmap::IndexSet;

use super::flags::FolderFlags;
use super::inputs;
use crate::backend::actions::{self, Workflow};
use crate::backend::claude::Inputs;
use crate::cli::flags::WarningFlags;
use crate::cli::generated::BuildFlags;
use crate::error::{Exit, Problems};
use crate::routine::Folder;
use crate::system::checkout;
use crate::system::file::Slashed as _;
use crate::text;
use crate::ui::terminal::{PLAIN, Report};
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines build
  schedule-prompt routines build ops/routines --check")]
pub(super) struct Args {
    /// The folder that gets .github [default: the top of this checkout, else the current folder]
    #[arg(long, value_name = "ROOT")]
    out: Option<PathBuf>,

    #[command(flatten)]
    build: BuildFlags,

    #[command(flatten)]
    warnings: WarningFlags,

    #[command(flatten)]
    folder: FolderFlags,
}

impl Args {
    pub(super) fn run(mut self) -> Result<Exit> {
        Folder::require(&self.folder.dir)?;
        self.folder.refuse_links_out()?;
        let Inputs { folder, context, .. } = inputs::offline(&mut self.folder)?;
        let (workflows, errors) = Workflow::all(&folder.elsewhere, &context);
        // Every file's errors count, since a misspelt `runner` must not remove a workflow.
        Problems::check([&folder.errors[..], &errors].concat())?;
        let (mut warnings, folder) = (folder.warnings.clone(), &folder.source);
        // GitHub reads workflows only at the top of a repository.
        let root = self.out.unwrap_or_else(checkout::top);
        let plan = actions::plan(&workflows, &folder.path, &root, self.build.force)?;
        for Workflow { spec, warnings: own, .. } in &workflows {
            warnings.extend(own.iter().map(|one| one.clone().in_file(folder.show(&spec.file))));
        }
        let message = "its routine is gone, but it stays since it was edited; `--force` removes it";
        for stale in plan.stale.values().filter(|stale| stale.is_kept) {
            warnings.push(Warning::new(Code::StaleFile, message).in_file(stale.path.slashed()));
        }
        self.warnings.report(IndexSet::<&Warning>::from_iter(&warnings))?;
        let exit = self.build.carry_out(&plan)?;
        if self.build.check {
            return Ok(exit);
        }
        let summary = match &text::distinct(workflows.iter().flat_map(Workflow::secrets))[..] {
            [] => "No routine has `runner: actions`.".to_owned(),
            secrets => format!(
                "Commit these files to the default branch. The repository needs these secrets (`gh secret set NAME`):\n  {}",
                secrets.join("\n  ")
            ),
        };
        Report::default().line(PLAIN, summary).print().map(|()| exit)
    }
}

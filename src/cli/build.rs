//! `schedule-prompt build`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{VarFlags, WarningFlags};
use super::generated::BuildFlags;
use crate::context::ContextFile;
use crate::error::{Exit, Problems};
use crate::skill::{ADVISED_BYTES, ADVISED_LINES, Build, BuildFacts, Root};
use crate::system::checkout;
use crate::template::{self, Project};
use crate::text;
use crate::ui::terminal::{PLAIN, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt build prompts
  schedule-prompt build review.md --target claude --out ~
  schedule-prompt build prompts --check")]
pub(super) struct Args {
    /// A folder of templates, or one template
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// What to build for: claude, agents (Codex and Gemini CLI), gemini, plugin, or a target of your own [default: the project's `targets`, else claude, agents and any already built]
    #[arg(long = "target", value_name = "TARGET", value_delimiter = ',')]
    targets: Vec<String>,

    /// The folder that gets .claude, .agents and .gemini, or is the plugin [default: the current folder]
    #[arg(long, value_name = "ROOT")]
    out: Option<PathBuf>,

    /// Take facts from JSON that `context` printed. A build gathers none itself
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,

    #[command(flatten)]
    build: BuildFlags,

    #[command(flatten)]
    vars: VarFlags,

    #[command(flatten)]
    warnings: WarningFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        if self.build.check {
            let mut paths = [&self.dir].into_iter().chain(&self.context).chain(self.vars.files());
            paths.try_for_each(|path| checkout::refuse_link_out(path))?;
        }
        let (project, mut problems) = Project::read(&self.dir)?;
        let context = self.context.as_deref().map(ContextFile::read).transpose()?;
        let vars = self.vars.read()?;
        let mut warnings = project.warnings.clone();
        warnings.extend(project.check_variables(&vars)?);
        if project.has_all_templates {
            template::check_settings(project.library.settings(), &project.templates)?;
        }
        let facts = BuildFacts::new(context, vars);
        let root = Root::at(&self.out.unwrap_or_default());
        let mut build = Build::new(&project, &self.targets, &facts, &root)?;
        problems.append(&mut build.problems);
        if !problems.is_empty() {
            // Warnings are shown before the error, since a misspelt `--var` may be its cause.
            Report::default().warnings("", &warnings).eprint();
        }
        Problems::check(problems)?;

        let plan = build.plan(self.build.force)?;
        self.warnings.report(warnings.iter().chain(&build.warnings))?;
        let exit = self.build.carry_out(&plan)?;
        if !build.oversized.is_empty() {
            let names = text::listed(build.oversized);
            let size = format!("{ADVISED_LINES} lines or {} KB", ADVISED_BYTES / 1000);
            let line = format!("Larger than the {size} that agents advise: {names}.");
            Report::default().line(PLAIN, line).print()?;
        }
        Ok(exit)
    }
}

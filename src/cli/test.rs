//! `schedule-prompt test`

use std::collections::HashSet;
use std::path::PathBuf;

use anyhow::{Error, Result};
use serde_json::{Value, json};

use super::flags::WarningFlags;
use crate::error::{Exit, Explanation};
use crate::fixture::{Case, Comparison, Status, Suite};
use crate::system::checkout;
use crate::system::file::Slashed as _;
use crate::template::Project;
use crate::ui::terminal::{self, BOLD, DIM, GREEN, PLAIN, RED, Report, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt test demo
  schedule-prompt test demo --update
  schedule-prompt test demo --strict --json")]
pub(super) struct Args {
    /// A project's folder, or one of its templates
    #[arg(default_value = ".")]
    dir: PathBuf,

    /// Write the snapshots that differ or are missing, and remove stale ones
    #[arg(short, long)]
    update: bool,

    /// Print the results as JSON
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    warnings: WarningFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        // Whatever was found before an error is still reported.
        let mut suite = Suite::default();
        let verdict = self.test(&mut suite);
        if self.json {
            terminal::print_json(&to_json(&suite, verdict.as_ref().err()))?;
        } else {
            print(&suite)?;
        }
        verdict?;
        if !self.json && !self.update && suite.can_be_updated() {
            terminal::hint("if these changes are intended, run it again with `--update`");
        }
        Ok(match (suite.count(Status::Error), suite.count(Status::Failed)) {
            (1.., _) => Exit::Failed,
            (_, 1..) => Exit::Differs,
            _ => Exit::Done,
        })
    }

    fn test(&self, suite: &mut Suite) -> Result<()> {
        checkout::refuse_link_out(&self.dir)?;
        let project = Project::open(&self.dir)?;
        *suite = Suite::run(&project)?;
        self.warnings.filter([&mut suite.warnings])?;
        if self.update { suite.update() } else { Ok(()) }
    }
}

fn print(suite: &Suite) -> Result<()> {
    Report::default().warnings("", &suite.warnings).eprint();
    if suite.cases.is_empty() {
        return Ok(());
    }
    let (mut report, mut shown_errors) = (Report::default(), HashSet::new());
    for case in &suite.cases {
        describe(case, &mut report);
        // An error in a template would otherwise be shown once for each fixture.
        if let Comparison::Error(error) = &case.outcome
            && shown_errors.insert(error.to_string())
        {
            terminal::error(error);
        }
    }
    for (status, paths) in [("stale", &suite.stale), ("removed", &suite.removed)] {
        for path in paths {
            report.status(YELLOW.bold(), status, path.slashed());
        }
    }
    let others = terminal::tally(&[
        (suite.count(Status::Failed), "failed"),
        (suite.count(Status::Updated), "updated"),
        (suite.count(Status::Error), "with errors"),
        (suite.stale.len(), "stale"),
        (suite.removed.len(), "removed"),
    ]);
    report.line(BOLD, format!("{} passed{others}", suite.count(Status::Passed))).print()
}

fn describe(case: &Case, report: &mut Report) {
    let fixture = case.fixture.as_deref().unwrap_or("no fixture".as_ref());
    let name = format!("{} with {}", case.template, fixture.slashed());
    if !case.unmet.is_empty() {
        report.status(RED.bold(), "failed", &name);
        for unmet in &case.unmet {
            report.line(PLAIN, format!("  {}", unmet.message));
        }
    }
    let snapshot = case.snapshot.slashed();
    match case.outcome {
        Comparison::Same => return,
        Comparison::Missing if case.fixture.is_none() => return,
        Comparison::Missing => report.status(RED.bold(), "missing", snapshot),
        Comparison::Differs { .. } => report.status(RED.bold(), "differs", snapshot),
        Comparison::Updated => report.status(GREEN.bold(), "updated", snapshot),
        Comparison::Error(_) => report.status(RED.bold(), "error", name),
    };
    if let Some((stored, rendered)) = case.difference() {
        report.diff("  ", stored, rendered);
        if stored.split_whitespace().eq(rendered.split_whitespace()) {
            report.line(DIM, "  (only white space differs)");
        }
    }
}

/// `error` is what stopped the run as a whole.
fn to_json(suite: &Suite, error: Option<&Error>) -> Value {
    let shown = |path: &PathBuf| path.slashed();
    json!({
        "version": 1,
        "summary": {
            "passed": suite.count(Status::Passed),
            "failed": suite.count(Status::Failed),
            "updated": suite.count(Status::Updated),
            "errors": suite.count(Status::Error),
        },
        "cases": Vec::from_iter(suite.cases.iter().map(case_json)),
        "stale": Vec::from_iter(suite.stale.iter().map(shown)),
        "removed": Vec::from_iter(suite.removed.iter().map(shown)),
        "warnings": suite.warnings,
        "errors": error.map(Explanation::all).unwrap_or_default(),
    })
}

fn case_json(case: &Case) -> Value {
    let (snapshot_status, errors) = match &case.outcome {
        Comparison::Same | Comparison::Updated => (Some("current"), Vec::new()),
        Comparison::Missing => (Some("missing"), Vec::new()),
        Comparison::Differs { .. } => (Some("differs"), Vec::new()),
        Comparison::Error(error) => (None, Explanation::all(error)),
    };
    let diff = |(stored, rendered)| Report::default().diff("", stored, rendered).unstyled();
    json!({
        "template": case.template,
        "fixture": case.fixture.as_ref().map(|path| path.slashed()),
        "status": case.status(),
        "unmet": case.unmet,
        "snapshot": case.snapshot.slashed(),
        "snapshot_status": snapshot_status,
        "diff": case.difference().map(diff),
        "errors": errors,
    })
}

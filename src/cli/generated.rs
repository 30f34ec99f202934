//! Carrying out a plan for generated files, or checking that there is nothing to do.

use anyhow::Result;

use crate::error::Exit;
use crate::ownership::{OutputFile, Plan, State};
use crate::system::file::Slashed as _;
use crate::ui::terminal::{self, BOLD, DIM, GREEN, RED, Report};
use crate::{normalize, skill, text};

/// A report on more files than this is a summary, unless it is verbose.
const MAX_LISTED: usize = 30;
/// A summary shows this many diffs.
const MAX_DIFFS: usize = 5;

#[derive(clap::Args)]
pub(super) struct BuildFlags {
    /// Write nothing; show a diff and exit 4 if a file is out of date
    #[arg(long)]
    pub check: bool,

    /// Overwrite and remove files that were edited, or that were not generated from this folder
    #[arg(long, conflicts_with = "check")]
    pub force: bool,

    /// List every file of a large build
    #[arg(short, long)]
    verbose: bool,
}

impl BuildFlags {
    /// Writes the plan's files, or under `--check` shows what that would change.
    pub(super) fn carry_out(&self, plan: &Plan) -> Result<Exit> {
        if self.check { check(plan, self.verbose) } else { write(plan, self.verbose) }
    }
}

pub(super) fn write(plan: &Plan, verbose: bool) -> Result<Exit> {
    let is_listed = verbose || plan.files.len() <= MAX_LISTED;
    let due = plan.files.iter().filter(|file| file.state != State::Current).count();
    let mut report = Report::default();
    let applied = plan.apply(|path, state| {
        let (style, status, is_shown) = match state {
            None => (GREEN.bold(), "removed", true),
            Some(State::Current) => (DIM, "current", is_listed),
            Some(_) => (GREEN.bold(), "wrote", is_listed || due <= MAX_LISTED),
        };
        if is_shown {
            report.status(style, status, path.slashed());
        }
    });
    for folder in plan.backup_folders.iter().filter(|_| applied.is_ok()) {
        let reason = "holds what an earlier release built, in case you had edited it";
        report.status(GREEN.bold(), "saved", format!("{} {reason}", folder.slashed()));
    }
    if !is_listed && applied.is_ok() {
        let (wrote, current) = (text::counted(due, "file"), plan.files.len() - due);
        report.line(BOLD, format!("Wrote {wrote}; {current} already current."));
    }
    report.print()?;
    applied.map(|()| Exit::Done)
}

fn check(plan: &Plan, verbose: bool) -> Result<Exit> {
    let is_listed = verbose || plan.files.len() <= MAX_LISTED;
    let (mut report, mut due) = (Report::default(), 0);
    for file in &plan.files {
        let (style, status) = match file.state {
            State::Current if is_listed => (DIM, "current"),
            State::Current => continue,
            State::Missing => (RED.bold(), "missing"),
            State::Edited => (RED.bold(), "edited"),
            _ => (RED.bold(), "differs"),
        };
        due += usize::from(file.state != State::Current);
        if is_listed || due <= MAX_LISTED {
            report.status(style, status, file.path.slashed());
        }
        if file.state != State::Current && (is_listed || due <= MAX_DIFFS) {
            difference(&mut report, file);
        }
    }
    for path in plan.stale.values().map(|stale| &stale.path).chain(&plan.wrong_records) {
        report.status(RED.bold(), "stale", path.slashed());
    }
    if !is_listed {
        let files = text::counted(plan.files.len(), "file");
        report.line(BOLD, format!("{due} of {files} out of date."));
    }
    report.print()?;
    if due + plan.stale.len() + plan.wrong_records.len() == 0 {
        return Ok(Exit::Done);
    }
    terminal::hint("run it again without `--check` to bring these files up to date");
    Ok(Exit::Differs)
}

fn difference(report: &mut Report, file: &OutputFile) {
    let stored = str::from_utf8(file.stored.as_deref().unwrap_or_default());
    // A pull request could name any file of the checkout as an output, to have CI print it.
    let is_generated = matches!(file.state, State::Missing | State::Outdated)
        || stored.is_ok_and(|stored| skill::built_from(stored).is_some());
    match (stored, str::from_utf8(file.contents.bytes())) {
        _ if !is_generated => report.line(DIM, "  (not as it was generated, so not shown)"),
        (Ok(stored), Ok(wanted)) if !stored.lines().eq(wanted.lines()) => report.diff(
            "  ",
            &normalize::with_line_feeds(stored),
            &normalize::with_line_feeds(wanted),
        ),
        _ if file.state == State::Missing => report,
        (Ok(_), Ok(_)) => report.line(DIM, "  (only its mode or line ends differ)"),
        _ => report.line(DIM, "  (not text)"),
    };
}

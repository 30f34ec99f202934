//! `schedule-prompt routines check`

use anyhow::Result;
use indexmap::IndexSet;
use serde_json::{Value, json};

use super::flags::FolderFlags;
use super::{inputs, report};
use crate::backend::actions::Workflow;
use crate::backend::claude::{Inputs, Routine};
use crate::cli::flags::WarningFlags;
use crate::error::{Exit, Problem, Problems};
use crate::place::Place;
use crate::routine::{Folder, RoutineSpec};
use crate::ui::terminal::{self, GREEN, PLAIN, Report};
use crate::warning::Warning;
use crate::{redact, text};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines check
  schedule-prompt routines check ops/routines --context account.json")]
pub(super) struct Args {
    /// Print JSON, with the file and line of each problem
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    warnings: WarningFlags,

    #[command(flatten)]
    folder: FolderFlags,
}

/// A routine that has no errors, on either runner.
struct Valid<'a> {
    file: &'a str,
    name: &'a str,
    rows: Vec<(&'static str, String)>,
    json: Value,
    warnings: Vec<Warning>,
}

impl Args {
    pub(super) fn run(mut self) -> Result<Exit> {
        let read = Folder::require(&self.folder.dir)
            .and_then(|()| Ok(self.folder.refuse_links_out()?))
            .and_then(|()| inputs::offline(&mut self.folder));
        if let (Err(error), true) = (&read, self.json) {
            terminal::print_json(&to_json(&[], &[Problem::of(error)], &[], false))?;
        }
        let inputs = read?;
        let (mut routines, errors) = check(&inputs);
        let mut general = inputs.folder.warnings.clone();
        let lists = routines.iter_mut().map(|routine| &mut routine.warnings);
        let verdict = self.warnings.filter(lists.chain([&mut general]));
        let is_ok = errors.is_empty() && verdict.is_ok();
        if self.json {
            terminal::print_json(&to_json(&routines, &errors, &general, is_ok))?;
        } else {
            let (mut report, count) = (Report::default(), text::counted(routines.len(), "routine"));
            for Valid { file, name, rows, warnings, .. } in routines {
                report::settings(&mut report, name, file, rows);
                report.warnings("    ", &warnings).line(PLAIN, "");
            }
            report.warnings("", &general);
            if is_ok {
                report.push(GREEN.bold(), "No problems").line(PLAIN, format!(" in {count}."));
            }
            report.print()?;
        }
        Problems::check(errors)?;
        verdict.map(|()| Exit::Done)
    }
}

fn check(inputs: &Inputs) -> (Vec<Valid<'_>>, Vec<Problem>) {
    let (Inputs { folder, context, .. }, now) = (inputs, inputs.context.now);
    let label = |is_enabled| if is_enabled { "next runs" } else { "if enabled" };
    let (mut valid, mut errors) = (Vec::new(), IndexSet::<_>::from_iter(folder.errors.clone()));
    for routine @ Routine { file, settings, schedule, .. } in folder.routines.values() {
        let (found, warnings) = inputs.check(routine);
        if !found.is_empty() || folder.broken_files.contains(file) {
            errors.extend(found);
            continue;
        }
        let (name, runs) = (&settings.name, schedule.describe_next_runs(settings, now));
        let rows = vec![("schedule", schedule.describe(settings)), (label(settings.enabled), runs)];
        let json = json!({"file": folder.source.show(file), "name": name, "next_runs": schedule.next_runs(now)});
        valid.push(Valid { file, name, rows, json, warnings });
    }
    errors.sort_by_cached_key(|error| error.place.as_ref().map(|place| place.file.clone()));
    let (mut workflows, found) = Workflow::all(&folder.elsewhere, context);
    workflows.retain(|workflow| !folder.broken_files.contains(&workflow.spec.file));
    errors.extend(found);
    for workflow in workflows {
        let (RoutineSpec { file, name, timetable, enabled, .. }, path) =
            (workflow.spec, workflow.path());
        let json = json!({"file": folder.source.show(file), "name": name, "next_runs": timetable.next_runs(now), "workflow": path});
        let runs = (label(*enabled), timetable.describe_next_runs(now));
        let rows = vec![("schedule", timetable.describe()), runs, ("workflow", path)];
        valid.push(Valid { file, name, rows, json, warnings: workflow.warnings });
    }
    (valid, Vec::from_iter(errors))
}

fn to_json(routines: &[Valid], errors: &[Problem], general: &[Warning], is_ok: bool) -> Value {
    let finding = |message: String, place: &Option<Place>, fallback: &Value, key: &str, value| {
        let file = place.as_ref().map_or(fallback.clone(), |place| json!(place.file));
        let line = place.as_ref().and_then(Place::line);
        json!({"file": file, "line": line, "message": redact::secrets(&message), key: value})
    };
    let errors = Vec::from_iter(errors.iter().map(|error| {
        finding(error.to_string(), &error.place, &Value::Null, "hint", redact::secrets(&error.hint))
    }));
    let lists = routines.iter().map(|routine| (&routine.json["file"], &routine.warnings[..]));
    let mut warnings = Vec::new();
    for (file, list) in [(&Value::Null, general)].into_iter().chain(lists) {
        warnings.extend(list.iter().map(|warning| {
            finding(warning.to_string(), &warning.place, file, "code", warning.code.to_string())
        }));
    }
    let routines = Vec::from_iter(routines.iter().map(|routine| &routine.json));
    json!({"ok": is_ok, "errors": errors, "warnings": warnings, "routines": routines})
}

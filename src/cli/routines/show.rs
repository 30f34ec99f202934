//! `schedule-prompt routines show`

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Value, json};

use super::flags::FolderFlags;
use super::{inputs, report};
use crate::backend::actions::Workflow;
use crate::backend::claude::Routine;
use crate::backend::claude::api::Field;
use crate::error::{Exit, Problems};
use crate::input::json::as_text;
use crate::routine::{Folder, RoutineSpec};
use crate::ui::terminal::{self, PLAIN, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt routines show \"Morning triage\"
  schedule-prompt routines show triage.md ops/routines --json")]
pub(super) struct Args {
    /// Its name or its file
    name: String,

    /// Print JSON: a list, since a file can give several routines
    #[arg(long)]
    json: bool,

    #[command(flatten)]
    folder: FolderFlags,
}

impl Args {
    pub(super) fn run(mut self) -> Result<Exit> {
        Folder::require(&self.folder.dir)?;
        let mut inputs = inputs::offline(&mut self.folder)?;
        inputs.folder.keep_only(&self.name)?;
        let (routines, now) = (inputs.folder.routines.values(), inputs.context.now);
        let (workflows, mut errors) = Workflow::all(&inputs.folder.elsewhere, &inputs.context);
        errors.extend(routines.clone().flat_map(|routine| inputs.unsendable(routine)));
        errors.dedup();
        Problems::check(errors)?;
        if self.json {
            let all = routines.map(to_json).chain(workflows.iter().map(workflow_to_json));
            return terminal::print_json(&Vec::from_iter(all)).map(|()| Exit::Done);
        }
        let (mut report, mut gap) = (Report::default(), "");
        let mut add = |name: &str, file: &str, rows, prompt: &str| {
            report::settings(report.push(PLAIN, gap), name, file, rows);
            report.line(PLAIN, "").line(PLAIN, prompt);
            gap = "\n";
        };
        for routine @ Routine { file, settings, .. } in routines {
            add(&settings.name, file, rows(routine, now), &settings.prompt);
        }
        for workflow @ Workflow { spec, .. } in &workflows {
            add(&spec.name, &spec.file, workflow_rows(workflow, now), workflow.prompt());
        }
        report.print().map(|()| Exit::Done)
    }
}

fn rows(routine: &Routine, now: Timestamp) -> Vec<(&'static str, String)> {
    let Routine { settings, schedule, github_triggers, .. } = routine;
    let mut rows = Vec::from_iter(settings.fields().filter_map(|field| match field {
        Field::Name | Field::Prompt => None,
        Field::Schedule => Some((field.into(), schedule.describe(settings))),
        _ => Some((field.into(), settings.describe_field(field, settings))),
    }));
    rows.extend(github_triggers.iter().map(|trigger| ("github_events", trigger.describe())));
    rows.push(("next runs", schedule.describe_next_runs(settings, now)));
    rows
}

fn workflow_rows(workflow: &Workflow, now: Timestamp) -> Vec<(&'static str, String)> {
    let timetable = &workflow.spec.timetable;
    let mut rows = vec![("schedule", timetable.describe()), ("workflow", workflow.path())];
    for (key, value) in workflow.settings().into_iter().filter(|(_, value)| !value.is_null()) {
        let pair = |(key, value)| format!("{key}: {}", as_text(value));
        let pairs: Option<Value> = value.as_object().map(|pairs| pairs.iter().map(pair).collect());
        rows.push((key.into(), as_text(&pairs.unwrap_or(value))));
    }
    rows.retain(|(_, words)| !words.is_empty());
    rows.push(("next runs", timetable.describe_next_runs(now)));
    rows
}

fn workflow_to_json(workflow: &Workflow) -> Value {
    let RoutineSpec { file, name, timetable, .. } = workflow.spec;
    let (zone, path, prompt) = (&timetable.zone, workflow.path(), workflow.prompt());
    let mut json = json!({"file": file, "name": name, "schedule": timetable.text, "timezone": zone, "workflow": path, "prompt": prompt});
    workflow.settings().into_iter().for_each(|(key, value)| json[key.to_string()] = value);
    json
}

fn to_json(Routine { file, settings, schedule, github_triggers, .. }: &Routine) -> Value {
    let mut json = json!({"file": file});
    settings.fields().for_each(|field| json[field.to_string()] = settings.stated(field));
    json["timezone"] = json!(schedule.zone);
    json["github_triggers"] = json!(github_triggers);
    json
}

//! `schedule-prompt routines show`

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Map, Value, json};

use super::flags::FolderFlags;
use super::{inputs, report};
use crate::backend::actions::Workflow;
use crate::backend::claude::api::Field;
use crate::backend::claude::{Routine, unsendable};
use crate::error::{Exit, Problems};
use crate::input::json::as_text;
use crate::routine::{Folder, Keyword, RoutineSpec};
use crate::ui::terminal::{self, PLAIN, Report};

/// Show a routine's settings and its rendered prompt, offline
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
        let (mut folder, context) = inputs::folder_offline(&mut self.folder)?;
        folder.keep_only(&self.name)?;
        let (routines, now) = (folder.routines.values(), context.now);
        let (workflows, mut errors) = Workflow::all(&folder.elsewhere, &context);
        errors.extend(routines.clone().flat_map(|routine| unsendable(routine, &folder, now)));
        errors.dedup();
        Problems::check(errors)?;
        if self.json {
            let all = routines.map(to_json).chain(workflows.iter().map(workflow_to_json));
            return terminal::print_json(&Vec::from_iter(all)).map(|()| Exit::Done);
        }
        let pages = routines.map(|routine| page(routine, now));
        let pages = pages.chain(workflows.iter().map(|workflow| workflow_page(workflow, now)));
        for (index, page) in pages.enumerate() {
            terminal::print(if index == 0 { "" } else { "\n" })?;
            page.print()?;
        }
        Ok(Exit::Done)
    }
}

fn page(routine: &Routine, now: Timestamp) -> Report {
    let Routine { file, settings, schedule, github_triggers, .. } = routine;
    let describe = |field| match field {
        Field::Schedule => schedule.describe(settings),
        field => settings.describe_field(field, settings),
    };
    let fields = settings.fields().filter(|field| !matches!(field, Field::Name | Field::Prompt));
    let rows = (fields.map(|field| (field.into(), describe(field))))
        .chain(github_triggers.iter().map(|trigger| ("github_events", trigger.describe())))
        .chain([("next runs", schedule.describe_next_runs(settings, now))]);
    with_prompt(&settings.name, file, rows.collect(), &settings.prompt)
}

fn workflow_page(workflow: &Workflow, now: Timestamp) -> Report {
    let spec = workflow.spec;
    let describe = |(key, value): (Keyword, Value)| {
        let words = match &value {
            Value::Null => Vec::new(),
            Value::Array(items) => items.iter().map(as_text).collect(),
            Value::Object(pairs) => {
                pairs.iter().map(|(key, value)| format!("{key}: {}", as_text(value))).collect()
            }
            other => vec![as_text(other)],
        };
        (!words.is_empty()).then(|| (key.into(), words.join(", ")))
    };
    let mut rows = vec![("schedule", spec.timetable.describe()), ("workflow", workflow.path())];
    rows.extend(workflow.settings().into_iter().filter_map(describe));
    rows.push(("next runs", spec.timetable.describe_next_runs(now)));
    with_prompt(&spec.name, &spec.file, rows, workflow.prompt())
}

fn with_prompt(name: &str, file: &str, rows: Vec<(&str, String)>, prompt: &str) -> Report {
    let mut page = Report::default();
    report::settings(&mut page, name, file, rows);
    page.line(PLAIN, "").line(PLAIN, prompt);
    page
}

fn workflow_to_json(workflow: &Workflow) -> Value {
    let RoutineSpec { file, name, timetable, .. } = workflow.spec;
    let (zone, path, prompt) = (&timetable.zone, workflow.path(), workflow.prompt());
    let mut json = json!({"file": file, "name": name, "schedule": timetable.text, "timezone": zone, "workflow": path, "prompt": prompt});
    workflow.settings().into_iter().for_each(|(key, value)| json[key.to_string()] = value);
    json
}

fn to_json(Routine { file, settings, schedule, github_triggers, .. }: &Routine) -> Value {
    let value = |field| match field {
        Field::Repositories => json!(settings.repositories),
        Field::Connectors => {
            settings.connectors.iter().map(|connection| connection.name.as_str()).collect()
        }
        Field::Tools => json!(settings.tools),
        field => settings.value(field),
    };
    let mut json = Map::from_iter([("file".to_owned(), json!(file))]);
    json.extend(settings.fields().map(|field| (field.to_string(), value(field))));
    json.insert("timezone".to_owned(), json!(schedule.zone));
    json.insert("github_triggers".to_owned(), json!(github_triggers));
    json.into()
}

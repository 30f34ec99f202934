//! What the terminal and a pull-request comment both show of a plan, for either runner.

use indexmap::IndexMap;
use serde_json::Value;

use crate::backend::actions::Difference;
use crate::backend::claude::api::{Field, Settings, TriggerId, extra, secrets};
use crate::backend::claude::{Action, Change, Inputs, Plan};
use crate::ui::terminal::Report;
use crate::warning::Warning;
use crate::{redact, text};

pub(crate) struct Review<'a> {
    pub(super) plan: &'a Plan<'a>,
    pub(super) sections: Vec<Section<'a>>,
}

/// One change, or several that make the same edit.
pub(super) struct Section<'a> {
    pub(super) action: Action,
    /// The name, the file and the id of each routine.
    pub(super) routines: Vec<(&'a str, &'a str, Option<&'a TriggerId>)>,
    /// What follows a file's name, to say where its routine runs.
    pub(super) runner: &'static str,
    pub(super) rows: Vec<Row>,
    /// The label, the old text and the new text of each prompt or workflow.
    pub(super) diffs: Vec<(String, &'a str, &'a str)>,
    pub(super) warnings: &'a [Warning],
}

/// A label and its values, each after `-` if it goes, `+` if it comes, or a space if it stays.
pub(super) type Row = (&'static str, Vec<(char, String)>);

impl<'a> Review<'a> {
    pub(crate) fn new(plan: &'a Plan, workflows: &'a [Difference], inputs: &Inputs) -> Self {
        // Updates share a section if they differ only in what they leave as it is, as after an edit
        // to a partial.
        let mut alike: IndexMap<_, Section> = IndexMap::new();
        for change in &plan.changes {
            let section = section(change, inputs);
            let (mut rows, routine) = (section.rows.clone(), section.routines[0]);
            rows.retain(|(_, values)| values[0].0 != ' ');
            let mut edits =
                Vec::from_iter(section.diffs.iter().flat_map(|(_, old, new)| diff(old, new)));
            edits.retain(|line| line.starts_with(['+', '-']));
            // A diff that is too long to show has no lines to compare.
            let is_alone =
                section.action != Action::Update || edits.is_empty() && !section.diffs.is_empty();
            let edit = (is_alone.then_some(change.key), rows.clone(), edits, section.warnings);
            let join = |first: &mut Section<'a>| {
                first.rows = rows;
                first.routines.push(routine);
            };
            alike.entry(edit).and_modify(join).or_insert(section);
        }
        let workflows = workflows.iter().map(|difference| Section {
            action: difference.action,
            routines: vec![(&difference.workflow.spec.name, &difference.workflow.spec.file, None)],
            runner: ", on GitHub Actions",
            rows: Vec::new(),
            diffs: difference.files.clone(),
            warnings: &[],
        });
        Self { plan, sections: alike.into_values().chain(workflows).collect() }
    }

    /// Returns "1 to create, 0 to update, 2 to disable.", or `None` if there is nothing to do or skip.
    pub(super) fn counts(&self) -> Option<String> {
        let counts = [Action::Create, Action::Update, Action::Disable].map(|action| {
            let sections = self.sections.iter().filter(|section| section.action == action);
            format!("{} to {action}", sections.flat_map(|section| &section.routines).count())
        });
        match self.plan.skipped.len() {
            0 => (!self.sections.is_empty()).then(|| format!("{}.", counts.join(", "))),
            skipped => Some(format!("{}, {skipped} to skip.", counts.join(", "))),
        }
    }

    /// Returns a sentence, with a space ahead of it, for each kind of routine that is left as it is.
    pub(super) fn others(&self) -> String {
        let counts = [
            (self.plan.unchanged, "up to date"),
            (self.plan.unmanaged, "not managed here"),
            (self.plan.elsewhere, "left to `routines build`"),
        ];
        let present = counts.into_iter().filter(|(count, _)| *count > 0);
        let sentence = |(count, state)| format!(" {} {state}.", text::counted(count, "routine"));
        present.map(sentence).collect()
    }
}

pub(super) fn diff(old: &str, new: &str) -> Vec<String> {
    Report::default().diff("", old, new).unstyled().lines().map(str::to_owned).collect()
}

fn section<'a>(change: &'a Change, inputs: &Inputs) -> Section<'a> {
    let (new, old) = (&change.settings, change.old);
    let mut section = Section {
        action: change.action(),
        routines: vec![(&new.name, change.file(), change.live.map(|live| &live.id))],
        runner: "",
        rows: Vec::new(),
        diffs: Vec::new(),
        warnings: &change.warnings,
    };
    let Some(routine) = change.routine else { return section };
    let mut add = |label, old: Option<String>, new| {
        let values = match old {
            None => vec![('+', new)],
            Some(old) if old == new => vec![(' ', new)],
            Some(old) => vec![('-', old), ('+', new)],
        };
        section.rows.push((label, values));
    };
    for &field in &change.fields {
        let value = |settings: &Settings| match (field, &settings.environment) {
            (Field::Environment, Some(id)) => inputs.names.describe_environment(id),
            (Field::Schedule, _) => routine.schedule.describe(settings),
            _ => settings.describe_field(field, new),
        };
        let mark = if change.web_edits().contains(&field) { " (changed on the web)" } else { "" };
        match field {
            Field::Prompt => {
                let old = old.map_or("", |old| &old.prompt);
                section.diffs.push((format!("prompt{mark}"), old, &new.prompt));
            }
            Field::Extra => {
                let differences = new.extra_differences(change.old);
                for extra::Difference { path, actual, wanted } in differences {
                    let old = (!actual.is_null()).then(|| in_extra(&path, actual) + mark);
                    // Secrets that differ look the same here, but the row must show as a change.
                    let new = in_extra(&path, wanted);
                    add("extra", old.filter(|old| *old != new), new);
                }
                for (path, value) in &new.removed_extra {
                    add("extra", Some(in_extra(path, value) + mark), "none".to_owned());
                }
            }
            Field::Name if old.is_none() => {}
            Field::Enabled if change.then_enable => {}
            _ => add(field.into(), old.map(|old| value(old) + mark), value(new)),
        }
    }
    if change.then_enable {
        let old = old.map(|old| old.enabled.to_string());
        add("enabled", old, "true, once it is read back and found right".to_owned());
    }
    for trigger in &change.github_triggers {
        add("github_events", None, trigger.describe());
    }
    let runs = |settings: &Settings, will_enable: bool| match settings.enabled || will_enable {
        true => routine.schedule.describe_next_runs(settings, inputs.context.now),
        false => "none".to_owned(),
    };
    add("next runs", old.map(|old| runs(old, false)), runs(new, change.then_enable));
    section
}

fn in_extra(path: &str, value: &Value) -> String {
    let mut value = value.clone();
    secrets::hide(path, &mut value);
    redact::secrets(&format!("{path}: {value}"))
}

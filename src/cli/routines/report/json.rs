//! A plan for a script.

use serde_json::{Value, json};

use crate::backend::actions::Difference;
use crate::backend::claude::api::secrets;
use crate::backend::claude::{Action, Change, Plan};
use crate::redact;
use crate::warning::{Code, Warning};

/// A plan against a commit has no calls, since it knows no ids.
pub(crate) fn json(plan: &Plan, workflows: &[Difference], has_calls: bool) -> Value {
    let changes = plan.changes.iter().flat_map(|change| entries(change, has_calls));
    let mut json = json!({"version": 1, "changes": Vec::from_iter(changes)});
    add_unless_empty(&mut json, "workflows", &Vec::from_iter(workflows.iter().map(workflow)));
    add_unless_empty(&mut json, "skipped", &plan.skipped);
    add_unless_empty(&mut json, "warnings", &plan.warnings);
    add_unless_empty(&mut json, "changed_partials", &plan.changed_partials);
    json
}

fn workflow(Difference { action, workflow, .. }: &Difference) -> Value {
    let (spec, kind) = (workflow.spec, action.to_string());
    json!({"file": spec.file, "name": spec.name, "kind": kind, "workflow": workflow.path()})
}

/// Returns an entry for each call whose input is known. A new routine has no id for its triggers yet.
fn entries(change: &Change, has_calls: bool) -> Vec<Value> {
    let (file, name) = (change.file(), &change.settings.name);
    let entry = |kind: &str, call: Value| json!({"file": file, "name": name, "kind": kind, "then_enable": false, "warnings": [], "call": call});
    let mut entries = Vec::new();
    if !change.fields.is_empty() || !has_calls {
        let call = json!(change.call().filter(|_| has_calls));
        let mut main = entry(&change.action().to_string(), call);
        let is_trimmed = change.settings.connectors.iter().any(|known| known.is_url_trimmed);
        if secrets::hide("", &mut main["call"]) || is_trimmed {
            main["redacted"] = true.into();
        }
        add_unless_empty(&mut main, "changed_on_the_web", change.web_edits());
        if !has_calls {
            main["fields"] = json!(change.fields);
        }
        if change.action() == Action::Create || !has_calls {
            add_unless_empty(&mut main, "github_triggers", &change.github_triggers);
        }
        entries.push(main);
    }
    if let Some(live) = change.live {
        let calls = change.github_triggers.iter().map(|trigger| json!(trigger.call(&live.id)));
        entries.extend(calls.map(|call| entry("github_trigger", call)));
    }
    if let Some(first) = entries.first_mut() {
        (first["then_enable"], first["warnings"]) =
            (change.then_enable.into(), json!(change.warnings));
    }
    entries
}

fn add_unless_empty(json: &mut Value, key: &str, list: &[impl serde::Serialize]) {
    if !list.is_empty() {
        json[key] = json!(list);
    }
}

/// Warns of a secret in text that is not hidden, such as a prompt from the live routine.
pub(crate) fn warn_of_secrets(change: &mut Change) {
    let mut call = json!(change.call());
    secrets::hide("", &mut call);
    if redact::has_secret(&call.to_string()) {
        let message = "its call seems to hold a secret, so keep this output private";
        change.warnings.push(Warning::new(Code::Secret, message));
    }
}

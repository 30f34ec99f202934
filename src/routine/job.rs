//! A trigger's `job_config`. An update replaces it whole, so every edit keeps all else in it.

use std::borrow::Cow;
use std::collections::HashSet;

use serde_json::{Value, json};
use uuid::Uuid;

use super::loose::text;
use crate::context::Repository;
use crate::json::items;

#[derive(Clone, Debug, Default, PartialEq)]
pub(super) struct Job<'a>(Cow<'a, Value>);

impl<'a> Job<'a> {
    /// The job in a trigger, or in the body of a call.
    pub(super) fn within(parent: &'a Value) -> Self {
        Self(Cow::Borrowed(&parent["job_config"]))
    }

    pub(super) fn into_json(self) -> Value {
        self.0.into_owned()
    }

    pub(super) fn environment(&self) -> &str {
        text(&self.0["ccr"]["environment_id"])
    }

    pub(super) fn set_environment(&mut self, id: &str) {
        *self.slot(&["environment_id"]) = id.into();
    }

    pub(super) fn model(&self) -> &str {
        text(&self.session()["model"])
    }

    pub(super) fn set_model(&mut self, model: &str) {
        *self.slot(&["session_context", "model"]) = model.into();
    }

    pub(super) fn tools(&self) -> Vec<String> {
        let tools = items(&self.session()["allowed_tools"]).iter().map(text);
        distinct(tools.map(str::to_owned))
    }

    pub(super) fn set_tools(&mut self, tools: &[String]) {
        *self.slot(&["session_context", "allowed_tools"]) = tools.into();
    }

    /// Each as the web address that [`Repository`] makes of it.
    pub(super) fn repositories(&self) -> Vec<String> {
        distinct_repositories(items(&self.session()["sources"]).iter().filter_map(repository_of))
    }

    /// A source that stays keeps its own settings, and sources of other kinds all stay.
    pub(super) fn set_repositories(&mut self, urls: &[String]) {
        let old = items(&self.session()["sources"]);
        let sources_of = |url: &String| {
            let is_it = |source: &&Value| {
                repository_of(source).is_some_and(|it| it.to_lowercase() == url.to_lowercase())
            };
            let kept: Vec<_> = old.iter().filter(is_it).cloned().collect();
            if kept.is_empty() { vec![json!({"git_repository": {"url": url}})] } else { kept }
        };
        let others = old.iter().filter(|source| repository_of(source).is_none()).cloned();
        *self.slot(&["session_context", "sources"]) =
            urls.iter().flat_map(sources_of).chain(others).collect();
    }

    pub(super) fn prompt(&self) -> Option<String> {
        self.events().iter().find_map(|event| prompt_in(&event["data"]))
    }

    /// `event_id` is for a job that has no prompt yet.
    pub(super) fn set_prompt(&mut self, prompt: &str, event_id: Uuid) {
        let mut events = self.events().to_vec();
        match events.iter_mut().find(|event| prompt_in(&event["data"]).is_some()) {
            Some(event) => replace_text(&mut event["data"]["message"]["content"], prompt),
            None => events.push(json!({"data": {
                "uuid": event_id,
                "session_id": "",
                "type": "user",
                "parent_tool_use_id": null,
                "message": {"role": "user", "content": prompt},
            }})),
        }
        *self.slot(&["events"]) = events.into();
    }

    fn session(&self) -> &Value {
        &self.0["ccr"]["session_context"]
    }

    fn events(&self) -> &[Value] {
        items(&self.0["ccr"]["events"])
    }

    /// The value at this path under `ccr`, made on the way if need be.
    fn slot(&mut self, path: &[&str]) -> &mut Value {
        ["ccr"].iter().chain(path).fold(self.0.to_mut(), |parent, key| {
            if !parent.is_object() {
                *parent = json!({});
            }
            &mut parent[*key]
        })
    }
}

/// The prompt in `session_request`, a newer shape beside `job_config`.
pub(super) fn requested_prompt(trigger: &Value) -> Option<String> {
    let events = items(&trigger["session_request"]["events"]);
    events.iter().find_map(|event| prompt_in(&event["payload"]))
}

/// A prompt in the form that is compared, since editors and git change its ends and line ends.
pub(super) fn normalized(prompt: &str) -> String {
    let lines: Vec<_> = prompt.trim().split('\n').map(|line| line.trim_end_matches('\r')).collect();
    lines.join("\n")
}

fn prompt_in(event: &Value) -> Option<String> {
    let message = &event["message"];
    let content = &message["content"];
    let blocks = items(content).iter().filter_map(|block| block["text"].as_str());
    let prompt =
        normalized(&content.as_str().into_iter().chain(blocks).collect::<Vec<_>>().join("\n"));
    let is_from_user = matches!(text(&message["role"]), "user" | "");
    (is_from_user && !prompt.is_empty()).then_some(prompt)
}

/// The first text block gets the prompt, later ones go, and blocks of other kinds stay.
fn replace_text(content: &mut Value, prompt: &str) {
    let is_text = |block: &Value| block["text"].is_string();
    match (items(content).iter().position(is_text), content) {
        (Some(first), Value::Array(blocks)) => {
            blocks[first]["text"] = prompt.into();
            let rest = blocks.split_off(first + 1);
            blocks.extend(rest.into_iter().filter(|block| !is_text(block)));
        }
        (_, content) => *content = prompt.into(),
    }
}

fn repository_of(source: &Value) -> Option<String> {
    let repository: Repository = text(&source["git_repository"]["url"]).parse().ok()?;
    Some(repository.url)
}

/// In their order, without blanks or repeats.
pub(super) fn distinct(names: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    names.into_iter().filter(|name| !name.is_empty() && seen.insert(name.clone())).collect()
}

/// Like [`distinct`], for addresses, in which letter case makes no difference.
pub(super) fn distinct_repositories(urls: impl Iterator<Item = String>) -> Vec<String> {
    let mut seen = HashSet::new();
    urls.filter(|url| seen.insert(url.to_lowercase())).collect()
}

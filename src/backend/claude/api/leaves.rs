//! The single values of a body, each by its path, so that one key inside `extra` can be removed.
//!
//! An item of a list that other settings fill in too is known by its connector or repository, as in
//! `job_config.ccr.session_context.sources[acme/shop].git_repository.revision`.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::wire::{CLEAR_CONNECTORS, CONNECTORS, EVENTS, EXTRA_KEYS, JOB, SESSION, SHARED_LISTS};
use super::{Settings, checkouts, extra, secrets};
use crate::context::{Connector, Repository};
use crate::digest;

pub(crate) type Leaves = BTreeMap<String, Value>;

impl Settings {
    /// Returns the values that a new routine with these settings would get.
    pub(crate) fn leaves(&self) -> Leaves {
        of(&self.body_to_recreate(self.extra.as_ref()))
    }

    /// Returns those of [`Self::leaves`] that only `extra` gives.
    pub(crate) fn extra_leaves(&self) -> Leaves {
        if self.extra.is_none() {
            return Leaves::new();
        }
        let covered = of(&self.body_to_recreate(None));
        self.leaves().into_iter().filter(|(path, _)| !covered.contains_key(path)).collect()
    }

    /// Returns those of [`Self::extra_leaves`] that a person chose, and that a file could hold.
    pub(crate) fn chosen_leaves(&self) -> Leaves {
        let mut leaves = self.without_secrets().extra_leaves();
        leaves.retain(|path, value| {
            !extra::is_blank(value) && (!path.starts_with(JOB) || path.starts_with(SESSION))
        });
        leaves
    }

    /// Returns those of [`Self::extra_leaves`] that lie in the job, beside its session and messages.
    pub(crate) fn job_leaves(&self) -> Leaves {
        let mut leaves = self.extra_leaves();
        leaves.retain(|path, value| {
            let is_inside = |parent| path.starts_with(parent);
            is_inside(JOB) && !is_inside(SESSION) && !is_inside(EVENTS) && !extra::is_blank(value)
        });
        leaves
    }

    pub(crate) fn without_secrets(&self) -> Self {
        let extra = self.extra.as_ref().and_then(|extra| secrets::without("", extra));
        Self { extra, ..self.clone() }
    }

    /// Marks for removal each of these values that the settings do not give.
    pub(crate) fn remove_from_extra(&mut self, mut leaves: Leaves) {
        let given = self.leaves();
        leaves.retain(|path, value| {
            !given.contains_key(path) && (!extra::is_blank(value) || value.is_boolean())
        });
        if !leaves.is_empty() {
            self.extra.get_or_insert_with(|| json!({}));
            self.removed_extra.extend(leaves);
        }
    }

    /// Takes the values that are marked for removal out of a call's body, or out of a copy of the
    /// `live` key that holds them.
    pub(super) fn write_removals(&self, body: &mut Value, live: &Value) {
        for key in EXTRA_KEYS {
            let is_cleared = key == CONNECTORS && body.get(CLEAR_CONNECTORS).is_some();
            if is_cleared || !self.removed_extra.keys().any(|path| path.starts_with(key)) {
                continue;
            }
            let mut value = body.get(key).unwrap_or(&live[key]).clone();
            let stays =
                retain(key, &mut value, &mut |path, _| !self.removed_extra.contains_key(path));
            // A top-level key that a call leaves out keeps its value.
            body[key] = if stays || !value.is_string() { value } else { json!("") };
        }
    }

    /// Whether a body still has a value that is marked for removal.
    pub(super) fn has_removal_in(&self, body: &Value) -> bool {
        !self.removed_extra.is_empty()
            && of(body).iter().any(|(path, value)| {
                self.removed_extra.contains_key(path) && !extra::is_blank(value)
            })
    }
}

fn of(body: &Value) -> Leaves {
    let mut leaves = Leaves::new();
    for key in EXTRA_KEYS.into_iter().filter(|key| !body[key].is_null()) {
        retain(key, &mut body[key].clone(), &mut |path, value| {
            leaves.insert(path.to_owned(), value.clone());
            true
        });
    }
    leaves
}

/// Keeps the leaves that `keeps` accepts, and returns whether any is left.
fn retain(path: &str, value: &mut Value, keeps: &mut dyn FnMut(&str, &Value) -> bool) -> bool {
    match value {
        Value::Object(entries) if !entries.is_empty() => {
            entries.retain(|key, value| retain(&format!("{path}.{key}"), value, keeps));
            !entries.is_empty()
        }
        Value::Array(items) if SHARED_LISTS.contains(&path) => {
            items.retain_mut(|item| match name_of(item) {
                Some(name) => retain(&format!("{path}[{name}]"), item, keeps),
                None => {
                    let mut sorted = item.clone();
                    sorted.sort_all_objects();
                    keeps(&format!("{path}[{}]", &digest::hex(sorted.to_string())[..8]), item)
                }
            });
            true
        }
        _ => keeps(path, value),
    }
}

fn name_of(item: &Value) -> Option<String> {
    (checkouts::repository(item).map(|url| Repository::shorthand(&url).to_lowercase()))
        .or_else(|| item["connector_uuid"].as_str().map(Connector::canonical_id))
        .or_else(|| item["data"]["message"].is_object().then(|| "message".to_owned()))
}

//! The parts of a body that have no setting of their own, and so are handled as plain JSON.

use serde_json::{Map, Value, json};

use super::checkouts::{self, OUTCOME_NAME, SOURCE_NAME};
use super::messages;
use super::wire::{self, CONNECTORS, EVENTS, JOB, SHARED_LISTS, SOURCES, join};
use crate::input::json::items;

pub(crate) struct Difference<'a> {
    /// The dotted path to the value.
    pub(crate) path: String,
    pub(crate) actual: &'a Value,
    pub(crate) wanted: &'a Value,
}

/// Returns where `actual` does not hold what `wanted` says. Both lie at `path` in a body.
pub(super) fn differences<'a>(
    path: &str,
    wanted: &'a Value,
    actual: &'a Value,
) -> Vec<Difference<'a>> {
    let is_held = match wanted {
        Value::Object(entries) => {
            let below =
                |(key, wanted): (&String, _)| differences(&join(path, key), wanted, &actual[key]);
            return entries.iter().flat_map(below).collect();
        }
        Value::Array(list) if !list.is_empty() && SHARED_LISTS.contains(&path) => {
            // A file has a message in outline, in which several blocks of text are one.
            let has = |held, item| holds(held, item) || holds(&messages::outline(held), item);
            list.iter().all(|item| items(actual).iter().any(|held| has(held, item)))
        }
        _ => holds(actual, wanted),
    };
    if is_held { Vec::new() } else { vec![Difference { path: path.to_owned(), actual, wanted }] }
}

/// Whether `actual` has all of `wanted`. An object in it may have more keys.
fn holds(actual: &Value, wanted: &Value) -> bool {
    match wanted {
        Value::Object(map) => map.iter().all(|(key, value)| holds(&actual[key], value)),
        Value::Array(list) if list.len() == items(actual).len() && actual.is_array() => {
            list.iter().zip(items(actual)).all(|(wanted, actual)| holds(actual, wanted))
        }
        _ => actual == wanted || is_blank(actual) && is_blank(wanted),
    }
}

/// Whether the value is false or empty. The service may leave such a value out.
pub(crate) fn is_blank(value: &Value) -> bool {
    match value {
        Value::Null | Value::Bool(false) => true,
        Value::String(text) => text.is_empty(),
        Value::Array(list) => list.is_empty(),
        Value::Object(map) => map.values().all(is_blank),
        Value::Bool(true) | Value::Number(_) => false,
    }
}

pub(super) fn without_blanks(value: &Value) -> Value {
    match value {
        Value::Object(entries) => (entries.iter().filter(|(_, value)| !is_blank(value)))
            .map(|(key, value)| (key.clone(), without_blanks(value)))
            .collect(),
        Value::Array(items) => items.iter().map(without_blanks).collect(),
        other => other.clone(),
    }
}

/// Returns what `live` has under keys that `known` lacks. Both lie at `path` in a body.
pub(super) fn beyond(path: &str, live: &Value, known: &Value) -> Option<Value> {
    match live {
        Value::Object(entries) => {
            let rest = Map::from_iter(entries.iter().filter_map(|(key, value)| {
                Some((key.clone(), beyond(&join(path, key), value, &known[key])?))
            }));
            (!rest.is_empty()).then(|| rest.into())
        }
        Value::Array(events) if path == EVENTS => {
            let outlines = Vec::from_iter(events.iter().map(messages::outline));
            outlines.iter().any(|event| *event != messages::message_slot()).then(|| outlines.into())
        }
        Value::Array(list) if SHARED_LISTS.contains(&path) => {
            let rest = Vec::from_iter(list.iter().filter_map(|item| own_part(path, item, known)));
            (!rest.is_empty()).then(|| rest.into())
        }
        // The service stores a job as it was sent, so `false` there was somebody's choice.
        _ => {
            let is_chosen = !is_blank(live) || path.starts_with(JOB) && live.is_boolean();
            (known.is_null() && is_chosen).then(|| live.clone())
        }
    }
}

/// Returns what an item of a shared list adds to its counterpart in `known`, with what identifies
/// it. That leaves out a connector's URL, which may hold a secret.
fn own_part(list: &str, item: &Value, known: &Value) -> Option<Value> {
    if list == CONNECTORS {
        let mut own = json!({"connector_uuid": item["connector_uuid"], "name": item["name"]});
        wire::merge(&mut own, &beyond("", item, &known[0])?);
        return Some(own);
    }
    let url = checkouts::repository(item);
    let Some(counterpart) = checkouts::items_for(items(known), url.as_ref()).next() else {
        return Some(item.clone());
    };
    let mut own = beyond(list, item, counterpart)?;
    let name = if list == SOURCES { SOURCE_NAME } else { OUTCOME_NAME };
    *wire::slot(&mut own, name) = wire::at(item, name).clone();
    Some(own)
}

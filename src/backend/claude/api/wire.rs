//! Where each value lies in the service's JSON, by a path of keys with dots between them.
//!
//! Its shape is undocumented, so any key may be absent or null.

use jiff::Timestamp;
use serde_json::{Value, json};

use crate::error::Problem;
use crate::input::json::items;
use crate::text::cited;

/// An update replaces this object whole.
pub(super) const JOB: &str = "job_config";
pub(super) const ENVIRONMENT: &str = "job_config.ccr.environment_id";
pub(super) const EVENTS: &str = "job_config.ccr.events";
pub(super) const SESSION: &str = "job_config.ccr.session_context";
pub(super) const SOURCES: &str = "job_config.ccr.session_context.sources";
pub(super) const OUTCOMES: &str = "job_config.ccr.session_context.outcomes";
pub(super) const TOOLS: &str = "job_config.ccr.session_context.allowed_tools";
pub(super) const CONNECTORS: &str = "mcp_connections";
pub(super) const CLEAR_CONNECTORS: &str = "clear_mcp_connections";
pub(super) const NOTIFICATIONS: &str = "notifications";

/// The top-level keys that a call is known to set, and that may hold more than the settings.
pub(super) const EXTRA_KEYS: [&str; 4] = [JOB, CONNECTORS, NOTIFICATIONS, "persistent_session_id"];
/// The lists that the settings fill in, so that `extra` need not give all their items.
pub(super) const SHARED_LISTS: [&str; 4] = [CONNECTORS, SOURCES, OUTCOMES, EVENTS];

/// The service writes this day for a time that will never come.
pub(super) const NEVER: &str = "0001-01-01";

pub(super) fn at<'a>(json: &'a Value, path: &str) -> &'a Value {
    path.split_terminator('.').fold(json, |parent, key| &parent[key])
}

/// Like [`at`], for writing. Whatever is on the way becomes an object if it is not one.
pub(super) fn slot<'a>(json: &'a mut Value, path: &str) -> &'a mut Value {
    path.split('.').fold(json, |parent, key| {
        if !parent.is_object() {
            *parent = json!({});
        }
        &mut parent[key]
    })
}

/// Objects are merged key by key. Any other value, a list too, replaces the old one.
pub(super) fn merge(target: &mut Value, extra: &Value) {
    match (target, extra) {
        (Value::Object(target), Value::Object(extra)) => {
            for (key, value) in extra {
                merge(target.entry(key).or_insert(Value::Null), value);
            }
        }
        (target, extra) => *target = extra.clone(),
    }
}

pub(super) fn join(path: &str, key: &str) -> String {
    if path.is_empty() { key.to_owned() } else { format!("{path}.{key}") }
}

pub(super) fn list<'a>(json: &'a Value, path: &str) -> &'a [Value] {
    items(at(json, path))
}

/// Returns the trimmed text, which is empty if the key is absent.
pub(super) fn text<'a>(json: &'a Value, path: &str) -> &'a str {
    at(json, path).as_str().unwrap_or_default().trim()
}

pub(super) fn optional_text(json: &Value, path: &str) -> Option<String> {
    Some(text(json, path).to_owned()).filter(|text| !text.is_empty())
}

pub(super) fn instant(json: &Value, path: &str) -> Option<Timestamp> {
    optional_text(json, path).filter(|time| !time.starts_with(NEVER))?.parse().ok()
}

/// Fails unless each key of `sample` is spelled so in `json` and has the same type, or is absent.
/// A plan that went on without such a value would pause, detach or create something. In a sample,
/// [`NEVER`] stands for a time.
pub(super) fn require_shape(json: &Value, sample: &Value) -> Result<(), Problem> {
    const HINT: &str = "if you saved this reply, save it unchanged (ConvertTo-Json needs `-Depth 100`); otherwise update schedule-prompt";
    mismatch("", json, sample).map_or(Ok(()), |message| Err(Problem::new(message, HINT)))
}

fn mismatch(path: &str, json: &Value, sample: &Value) -> Option<String> {
    let is_time = |text: &str| {
        text.is_empty() || text.starts_with(NEVER) || text.parse::<Timestamp>().is_ok()
    };
    let expected = match (json, sample) {
        (Value::Object(entries), Value::Object(samples)) => {
            return samples.iter().find_map(|(key, sample)| match entries.get(key) {
                Some(Value::Null) => None,
                Some(value) => mismatch(&join(path, key), value, sample),
                None => (entries.keys().find(|other| letters(other).eq(letters(key))))
                    .map(|other| format!("`{}` is spelled {}", join(path, key), cited(other))),
            });
        }
        (Value::Array(items), Value::Array(_)) => {
            return items.iter().find_map(|item| mismatch(&format!("{path}[]"), item, &sample[0]));
        }
        (Value::String(text), Value::String(_)) if sample != NEVER || is_time(text) => return None,
        (Value::Bool(_), Value::Bool(_)) => return None,
        (_, Value::Object(_)) => "an object",
        (_, Value::Array(_)) => "a list",
        (_, Value::Bool(_)) => "true or false",
        _ if sample == NEVER => "a time such as 2027-03-05T08:00:00Z",
        _ => "text",
    };
    Some(format!("`{path}` is not {expected}"))
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

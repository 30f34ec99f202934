//! Whether a saved reply is still as the service sent it.
//!
//! A value of the wrong type would count as absent, and a plan would then pause, detach or create.

use jiff::Timestamp;
use serde_json::Value;

use super::loose;
use crate::error::Problem;
use crate::text;

#[derive(Clone, Copy)]
pub(super) enum Type {
    Flag,
    Text,
    Instant,
    Object,
    Objects,
    Texts,
}

pub(super) const PAGE: &[(&str, Type)] = &[("has_more", Type::Flag), ("next_cursor", Type::Text)];

pub(super) const TRIGGER: &[(&str, Type)] = &[
    ("name", Type::Text),
    ("enabled", Type::Flag),
    ("cron_expression", Type::Text),
    ("run_once_at", Type::Instant),
    ("mcp_connections", Type::Objects),
    ("mcp_connections[].connector_uuid", Type::Text),
    ("mcp_connections[].name", Type::Text),
    ("mcp_connections[].url", Type::Text),
    ("job_config", Type::Object),
    ("job_config.ccr", Type::Object),
    ("job_config.ccr.environment_id", Type::Text),
    ("job_config.ccr.events", Type::Objects),
    ("job_config.ccr.events[].data", Type::Object),
    ("job_config.ccr.events[].data.message", Type::Object),
    ("job_config.ccr.session_context", Type::Object),
    ("job_config.ccr.session_context.allowed_tools", Type::Texts),
    ("job_config.ccr.session_context.model", Type::Text),
    ("job_config.ccr.session_context.sources", Type::Objects),
    ("job_config.ccr.session_context.sources[].git_repository", Type::Object),
    ("job_config.ccr.session_context.sources[].git_repository.url", Type::Text),
];

/// Any key may be absent or null.
pub(super) fn check(json: &Value, shape: &[(&str, Type)]) -> Result<(), Problem> {
    for &(path, expected) in shape {
        let (parents, key) = match path.rsplit_once('.') {
            Some((parent, key)) => (loose::values_at(json, parent), key),
            None => (vec![json], path),
        };
        for parent in parents.into_iter().filter_map(Value::as_object) {
            let fault = match parent.get(key) {
                Some(value) => {
                    (!expected.fits(value)).then(|| format!("is not {}", expected.name()))
                }
                None => (parent.keys().find(|other| letters(other).eq(letters(key))))
                    .map(|other| format!("is spelled {}", text::cited(other))),
            };
            if let Some(fault) = fault {
                return Err(Problem::new(
                    format!("`{path}` {fault}"),
                    "save the reply as it came (ConvertTo-Json needs `-Depth 100`), or leave `--live` out",
                ));
            }
        }
    }
    Ok(())
}

fn letters(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().filter(|byte| !b"_-".contains(byte)).map(|byte| byte.to_ascii_lowercase())
}

impl Type {
    fn fits(self, value: &Value) -> bool {
        match (self, value) {
            (_, Value::Null)
            | (Self::Flag, Value::Bool(_))
            | (Self::Text, Value::String(_))
            | (Self::Object, Value::Object(_)) => true,
            (Self::Instant, Value::String(typed)) => {
                typed.trim().is_empty() || typed.trim().parse::<Timestamp>().is_ok()
            }
            (Self::Objects, Value::Array(items)) => items.iter().all(Value::is_object),
            (Self::Texts, Value::Array(items)) => items.iter().all(Value::is_string),
            _ => false,
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Flag => "true or false",
            Self::Text => "text",
            Self::Instant => "a time such as 2027-03-05T08:00:00Z",
            Self::Object => "an object",
            Self::Objects => "a list of objects",
            Self::Texts => "a list of text",
        }
    }
}

//! Reading JSON of an undocumented shape, where a value of the wrong type counts as absent.

use jiff::Timestamp;
use serde_json::Value;

use crate::json;

/// Trimmed.
pub(super) fn text(value: &Value) -> &str {
    value.as_str().unwrap_or_default().trim()
}

pub(super) fn instant(value: &Value) -> Option<Timestamp> {
    text(value).parse().ok().filter(|_| !is_zero_time(value))
}

/// The service writes the year 1 for none.
pub(super) fn is_zero_time(value: &Value) -> bool {
    text(value).starts_with("0001-01-01")
}

/// In the path, `[]` after a key stands for each of its items.
pub(super) fn values_at<'a>(body: &'a Value, path: &str) -> Vec<&'a Value> {
    path.split('.').fold(vec![body], |parents, key| match key.strip_suffix("[]") {
        Some(key) => parents.into_iter().flat_map(|parent| json::items(&parent[key])).collect(),
        None => parents.into_iter().map(|parent| &parent[key]).collect(),
    })
}

//! Changing some values of a file that a person wrote, and leaving its other lines as they are.

use serde_json::{Map, Value, json};

use super::{FrontMatter, Parts, Property};
use crate::input::yaml;

/// Returns the file with these values, and with this body if there is one. It returns `None` where
/// the keys do not each have lines of their own, as in `{a: 1, b: 2}`.
pub(crate) fn edit(
    source: &str,
    values: &Map<String, Value>,
    body: Option<&str>,
) -> Option<String> {
    let mut edited = source.to_owned();
    for (key, value) in values {
        edited = with_value(&edited, key, value)?;
    }
    if let Some(body) = body {
        edited.truncate(edited.len() - Parts::split(&edited, "").ok()?.body.len());
        edited += body;
    }
    Some(edited)
}

fn with_value(source: &str, key: &str, value: &Value) -> Option<String> {
    let old = FrontMatter::parse(source, "").ok()?.properties;
    let mut lines = Vec::from_iter(source.split_inclusive('\n'));
    let closing_fence = Parts::split(source, "").ok()?.yaml.lines().count();
    let start = old.iter().find(|property| property.is(key)).map_or(closing_fence, Property::index);
    let next = old.iter().map(Property::index).find(|line| *line > start).unwrap_or(closing_fence);
    // Comments and blank lines ahead of the next key belong to that key.
    let is_own = |line: &&str| !line.trim().is_empty() && !line.starts_with('#');
    let length = lines[start..next].iter().rposition(is_own).map_or(0, |last| last + 1);
    let written = yaml::write(&json!({key: value})).ok()?;
    lines.splice(start..start + length, [written.as_str()]);

    let edited = lines.concat();
    let new = FrontMatter::parse(&edited, "").ok()?.properties;
    let is_kept =
        |old: &Property| new.iter().any(|new| new.is(old.key()) && new.value() == old.value());
    old.iter().all(|property| property.is(key) || is_kept(property)).then_some(edited)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_lines_of_the_changed_keys_change() {
        let source =
            "---\n# Why.\nTools:\n  - Read\n\n# When.\nschedule: daily # early\n---\n\nOld\n";
        let values = json!({"tools": ["Grep"], "enabled": false});
        assert_eq!(
            edit(source, values.as_object().unwrap(), Some("New\n")).unwrap(),
            "---\n# Why.\ntools:\n  - Grep\n\n# When.\nschedule: daily # early\nenabled: false\n---\n\nNew\n"
        );
        assert_eq!(edit("---\n{tools: a, b: 1}\n---\n", values.as_object().unwrap(), None), None);
    }
}

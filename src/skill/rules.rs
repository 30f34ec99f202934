//! Variables in permission rules, where a value must not change the shape of its rule.

use serde_json::Value;

use super::target::BuildTarget;
use crate::context::Vars;
use crate::error::Problem;
use crate::input::front_matter::{self, FrontMatter, Insertion};
use crate::text;

/// Checks each value that goes into a list of rules, among the common keys or the target's own.
pub(super) fn check_values(
    fields: &FrontMatter,
    vars: &Vars,
    target: &BuildTarget,
) -> Result<(), Problem> {
    let own = Vec::from_iter(target.lineage().iter().filter_map(|name| fields.get(name)));
    for key in ["allowed-tools", "disallowed-tools"] {
        let common = fields.get(key).map(|field| (field, field.value()));
        for (field, rules) in own.iter().map(|field| (*field, &field.value()[key])).chain(common) {
            let items = rules.as_array().map_or(std::slice::from_ref(rules), Vec::as_slice);
            let texts = items.iter().filter_map(Value::as_str);
            let mut insertions = texts.flat_map(|text| front_matter::insertions(text, vars.into()));
            if let Some(Insertion { name, value, .. }) = insertions.find(reshapes_its_rule) {
                let value =
                    if value.trim().is_empty() { "empty".into() } else { text::cited(&value) };
                let message =
                    format!("would get other rules than it spells, as `vars.{name}` is {value}");
                let hint = "give a value that is not empty, and has no brackets; outside `(…)`, no spaces or commas either";
                return Err(field.problem(message, hint));
            }
        }
    }
    Ok(())
}

/// A placeholder that stands alone may hold any rules. One that is part of a rule must stay part of
/// it, and must not leave a wider rule by being empty, as `Bash(*)` is.
fn reshapes_its_rule(Insertion { before, value, after, .. }: &Insertion) -> bool {
    let is_separator = |c: char| c.is_whitespace() || c == ',';
    if let Some((_, opening)) = before.rsplit_once('(').filter(|(_, rest)| !rest.contains(')')) {
        let pattern = [opening, after.split(')').next().unwrap_or_default()].concat();
        let is_open = pattern.contains('*')
            || pattern.split("{{").next().unwrap_or_default().trim().is_empty();
        return value.contains(['(', ')']) || value.trim().is_empty() && is_open;
    }
    let neighbours = before.chars().next_back().into_iter().chain(after.chars().next());
    let stands_alone = neighbours.into_iter().all(is_separator);
    !stands_alone && (value.is_empty() || value.contains(|c| is_separator(c) || "()".contains(c)))
}

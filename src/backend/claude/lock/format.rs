//! The lock as text: one JSON object, with a line for each entry and `version` last.
//!
//! A line says all that its entry needs and ends in a comma, so any mix of two locks' lines is a
//! lock. Where two lines are about one routine, the later revision wins.

use std::collections::HashMap;
use std::ptr;

use serde::de::DeserializeOwned;
use serde_json::{Deserializer, Map, Value, json};

use super::{Binding, Lock};
use crate::error::Problem;
use crate::input::json;
use crate::place::Place;
use crate::{conflict, escape, text};

const VERSION: u64 = 3;

/// An entry's key, its value, and where it starts in the text.
type Line = (String, Value, usize);

impl Lock {
    pub(super) fn to_text(&self) -> String {
        let sections = [
            ("account", json!(self.account)),
            ("connectors", json!(self.connectors)),
            ("environments", json!(self.environments)),
            ("github_triggers", json!(self.github_triggers)),
            ("routines", json!(self.routines)),
        ];
        let mut lines = String::new();
        for (key, mut value) in sections.into_iter().flat_map(entries_of) {
            if let Value::Object(entry) = &mut value {
                entry.retain(|key, value| key == "id" || !is_empty(value));
            }
            if !is_empty(&value) {
                lines += &format!("{}: {value},\n", json!(key));
            }
        }
        escape::printable(&format!("{{\n{lines}\"version\": {VERSION}\n}}\n")).into_owned()
    }

    pub(super) fn parse(source: &str, name: &str) -> Result<Self, Problem> {
        let place = |offset| Place::of_offset(name, source, offset);
        if let Some(offset) = conflict::find(source, |_| false) {
            return Err(conflict::problem("keep the lines of both sides").at(place(offset)));
        }
        let mut lines = match lines(source) {
            Some(lines) => lines,
            None => json::parse::<Map<_, _>>(source, name).map(|_| Vec::new())?,
        };
        let versions = lines.extract_if(.., |(key, ..)| key == "version");
        match versions.filter_map(|(_, version, _)| version.as_u64()).max() {
            Some(VERSION) => {}
            Some(1 | 2) => {
                // These had `version` first, so only their syntax shows that they are whole.
                json::parse::<Value>(source, name)?;
                lines = lines.into_iter().flat_map(migrate).collect();
            }
            Some(version) => {
                let message =
                    format!("{name} has version {version}, and this program reads up to {VERSION}");
                return Err(Problem::new(message, "update schedule-prompt"));
            }
            None => return Err(Problem::new("it has no `version`", RESTORE).in_file(name)),
        }
        let (mut lock, mut routines) = (Self::default(), Vec::new());
        for (key, value, offset) in lines {
            let routine = lock.add(&key, value).map_err(|error| {
                Problem::new(format!("{}: {error}", text::cited(&key)), RESTORE).at(place(offset))
            })?;
            routines.extend(routine);
        }
        lock.add_latest(routines).map_err(|problem| problem.in_file(name))?;
        Ok(lock)
    }

    /// A routine's entry is returned instead, since a later line may replace it.
    fn add(&mut self, key: &str, value: Value) -> anyhow::Result<Option<(String, Binding)>> {
        fn read<T: DeserializeOwned>(value: Value) -> anyhow::Result<T> {
            Ok(serde_path_to_error::deserialize(value)?)
        }
        match key.split_once('/').map(|(section, name)| (section, name.to_owned())) {
            None if key == "account" => self.account.append(&mut read(value)?),
            Some(("connectors", name)) => _ = self.connectors.insert(name, read(value)?),
            Some(("environments", name)) => _ = self.environments.insert(name, read(value)?),
            Some(("github_triggers", id)) => {
                self.github_triggers.add(read(id.into())?, read(value)?)
            }
            Some(("routines", key)) => return Ok(Some((key, read(value)?))),
            _ => anyhow::bail!("a lock has no such entry"),
        }
        Ok(None)
    }

    /// Adds each routine's latest entry, in the order of their revisions.
    fn add_latest(&mut self, mut entries: Vec<(String, Binding)>) -> Result<(), Problem> {
        entries.sort_by_key(|(_, entry)| entry.revision);
        let latest: HashMap<_, _> = entries.iter().map(|line| (&line.1.id, line)).collect();
        for line @ (key, entry) in &entries {
            let last @ (other, later) = latest[&entry.id];
            match &entry.id {
                Some(id) if other != key && later.revision == entry.revision => {
                    let (key, other) = (text::cited(key), text::cited(other));
                    let message = format!("both {key} and {other} are bound to {id}");
                    return Err(Problem::new(message, "remove one of the two entries"));
                }
                Some(_) if !ptr::eq(line, last) => {}
                _ => self.insert(key.clone(), entry.clone()),
            }
        }
        Ok(())
    }
}

const RESTORE: &str = "restore the lock from git; or delete it, and run `routines import`";

fn is_empty(value: &Value) -> bool {
    [Value::Null, json!([]), json!({})].contains(value)
}

/// The account is one entry, and each other section has one for each of its keys.
fn entries_of((section, value): (&str, Value)) -> Vec<(String, Value)> {
    match value {
        Value::Object(entries) if section != "account" => {
            entries.into_iter().map(|(name, value)| (format!("{section}/{name}"), value)).collect()
        }
        value => vec![(section.to_owned(), value)],
    }
}

/// Returns the top-level entries, repeats included. A merge may also repeat the braces around them.
fn lines(source: &str) -> Option<Vec<Line>> {
    fn next<T: DeserializeOwned>(text: &str) -> Option<(T, &str)> {
        let mut values = Deserializer::from_str(text).into_iter();
        Some((values.next()?.ok()?, &text[values.byte_offset()..]))
    }
    let (mut lines, mut rest) = (Vec::new(), source);
    if json::has_too_many_values(source.as_bytes()) {
        return None;
    }
    loop {
        rest = rest.trim_start_matches(|c: char| c.is_whitespace() || "{},".contains(c));
        if rest.is_empty() {
            return Some(lines);
        }
        let (key, after_key) = next(rest)?;
        let (value, after) = next(after_key.trim_start().strip_prefix(':')?)?;
        lines.push((key, value, source.len() - rest.len()));
        rest = after;
    }
}

/// Turns a section of a version 1 or 2 lock into entries. Those versions nested the entries, stored
/// connectors' URLs, and had a digest of all of `extra` beside that of its chosen part, `options`.
fn migrate((section, value, offset): Line) -> Vec<Line> {
    let convert = |(key, mut value): (String, Value)| {
        if let Value::Object(entry) = &mut value {
            entry.shift_remove("url");
            let (options, has_stated) =
                (entry.shift_remove("options"), entry.contains_key("stated"));
            if let Some(Value::Object(applied)) = entry.get_mut("applied") {
                // The first locks of version 2 had neither `options` nor `stated`.
                let whole = applied.shift_remove("extra").filter(|_| !has_stated);
                applied.extend(options.or(whole).map(|digest| ("extra".to_owned(), digest)));
            }
        }
        (key, value, offset)
    };
    entries_of((&section, value)).into_iter().map(convert).collect()
}

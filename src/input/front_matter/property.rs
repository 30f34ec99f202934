//! One key of the front matter or of a project's settings, with its value and its line.

use serde_json::Value;

use crate::error::Problem;
use crate::input::yaml::{self, Entry, Inexact};
use crate::input::{json, value};
use crate::place::Place;
use crate::system::file::{KIB, size};
use crate::{suggest, text};

pub(super) const LIMIT: usize = 64 * KIB;

#[derive(Clone, Debug)]
pub(crate) struct Property {
    pub(super) place: Place,
    key: String,
    value: Value,
    /// Set only if the front matter keeps some number as text.
    data: Option<Value>,
    variable: minijinja::Value,
    /// The source of an unquoted scalar, or of a collection in brackets.
    typed: Option<String>,
}

/// The keys of some YAML, which may drop no text.
pub(super) fn read(yaml: &str, file: &str) -> Result<Vec<Property>, Problem> {
    if yaml.len() > LIMIT {
        let message = format!("the front matter is larger than the limit of {}", size(LIMIT));
        return Err(Problem::new(message, "move long text into the body").in_file(file));
    }
    let (entries, has_inexact_numbers) = yaml::read(yaml, file, Inexact::Text)?;
    let again = has_inexact_numbers.then(|| yaml::read(yaml, file, Inexact::Number)).transpose()?;
    let mut with_numbers = again.into_iter().flat_map(|(entries, _)| entries);
    let property = |Entry { key, value, line, typed }| Property {
        data: with_numbers.next().map(|entry| value::to_json(&entry.value)),
        typed: typed.map(|typed| Vec::from_iter(typed.lines().map(str::trim)).join(" ")),
        ..Property::new(key, value, Place::new(file, line))
    };
    Ok(entries.into_iter().map(property).collect())
}

/// Normalizes a key, so that letter case and `_` for `-` make no difference.
pub(super) fn folded(key: &str) -> impl Iterator<Item = u8> {
    key.bytes().map(|byte| if byte == b'_' { b'-' } else { byte.to_ascii_lowercase() })
}

impl Property {
    pub(crate) fn new(key: String, variable: minijinja::Value, place: Place) -> Self {
        Self { place, key, value: value::to_json(&variable), data: None, variable, typed: None }
    }

    pub(crate) fn key(&self) -> &str {
        &self.key
    }

    pub(crate) fn value(&self) -> &Value {
        &self.value
    }

    /// Like [`Self::value`], for a program to read, so that `0.50` is a number and not text.
    pub(crate) fn data(&self) -> &Value {
        self.data.as_ref().unwrap_or(&self.value)
    }

    /// Like [`Self::value`], for a template to read, so that the key `1` is a number. It is never
    /// filled in.
    pub(crate) fn variable(&self) -> &minijinja::Value {
        &self.variable
    }

    pub(crate) fn place(&self) -> Place {
        self.place.clone()
    }

    /// The index of its line.
    pub(super) fn index(&self) -> usize {
        self.place.line().map_or(0, |line| line - 1)
    }

    /// The keys of a mapping, each with a property whose key is the whole path to it, as in `a.b`.
    pub(crate) fn entries(&self) -> Option<Vec<(String, Self)>> {
        let entry = |(key, value): (minijinja::Value, _)| {
            (key.to_string(), Self::new(format!("{}.{key}", self.key), value, self.place()))
        };
        Some(value::entries(&self.variable)?.map(entry).collect())
    }

    pub(crate) fn unknown(&self, known: &[&str]) -> Problem {
        let name = self.key.rsplit('.').next().unwrap_or_default();
        let message = format!("unknown key {}", text::cited(&self.key));
        Problem::new(message, suggest::hint(name, known)).at(self.place())
    }

    pub(super) fn is(&self, key: &str) -> bool {
        folded(&self.key).eq(folded(key))
    }

    /// Makes a problem at this key. `how` continues a sentence that starts with the key.
    pub(crate) fn problem(&self, how: impl AsRef<str>, hint: impl Into<String>) -> Problem {
        let message = format!("{} {}", text::cited(&self.key), how.as_ref());
        Problem::new(message, hint).at(self.place())
    }

    /// Reads the value as text. `True` and `[file]` stay as typed, though YAML sees a boolean and a
    /// list.
    pub(crate) fn text(&self) -> Result<String, Problem> {
        match (&self.value, &self.typed) {
            (Value::String(text), _) => Ok(text.trim().to_owned()),
            (_, Some(typed)) => Ok(typed.clone()),
            _ => Err(self.problem("must be text", "put the value in quotes")),
        }
    }

    /// Replaces each text in the value, at any depth, with what `change` makes of it.
    pub(super) fn change_texts(&mut self, mut change: impl FnMut(&str) -> Value) {
        let value = json::map_texts(&self.value, &mut change);
        if value != self.value {
            self.data = self.data.as_ref().map(|data| json::map_texts(data, &mut change));
            (self.typed, self.value) = (Some(json::as_text(&value)), value);
        }
    }

    /// A YAML list, or one line with commas between the items.
    pub(crate) fn list(&self) -> Result<Vec<String>, Problem> {
        let not_a_list = || self.problem("must be a list of text", "write it as `[one, \"two\"]`");
        let item = |item: &Value| match item {
            Value::String(text) => Ok(text.trim().to_owned()),
            Value::Number(number) if !number.is_f64() => Ok(number.to_string()),
            _ => Err(not_a_list()),
        };
        match &self.value {
            Value::Array(items) => items.iter().map(item).collect(),
            Value::Object(_) => Err(not_a_list()),
            _ => Ok(split_outside_brackets(&self.text()?, |c| c == ',')),
        }
    }

    /// Like [`Self::list`], for names that have spaces only inside brackets: `Read Bash(git log)`.
    pub(crate) fn words(&self) -> Result<Vec<String>, Problem> {
        let items = self.list()?;
        let words = items.iter().flat_map(|item| split_outside_brackets(item, char::is_whitespace));
        Ok(words.collect())
    }

    pub(crate) fn flag(&self) -> Result<bool, Problem> {
        if let Value::Bool(flag) = self.value {
            return Ok(flag);
        }
        match self.text()?.to_lowercase().as_str() {
            "true" | "yes" | "on" => Ok(true),
            "false" | "no" | "off" => Ok(false),
            _ => Err(self.problem("must be true or false", "write `true` or `false`")),
        }
    }
}

fn split_outside_brackets(text: &str, is_separator: fn(char) -> bool) -> Vec<String> {
    let mut depth = 0_usize;
    let items = text.split(|c| {
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            _ => {}
        }
        depth == 0 && is_separator(c)
    });
    items.map(str::trim).filter(|item| !item.is_empty()).map(str::to_owned).collect()
}

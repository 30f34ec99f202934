//! A context as users write it: every key optional, and shorthand allowed.

use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use jiff::Timestamp;
use serde::de::{DeserializeOwned, Error as _, IgnoredAny};
use serde::{Deserialize, Deserializer};
use serde_json::Value;

use super::{
    Connector, Environment, Fact, Git, Note, RawConnector, Repository, Stated, VERSION, Vars,
};
use crate::error::Problem;
use crate::input::json::{self, Data, Object, invalid};
use crate::input::value::{Mapping, to_json};
use crate::input::yaml;
use crate::place::Place;
use crate::schedule::{Zone, parse_instant};
use crate::system::file::{self, MIB};
use crate::system::listing;

/// The keys of a context file. Only `test` reads the last three, which other commands skip,
/// so any fixture serves as a context.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(crate) struct ContextFile<Skill = IgnoredAny, Expect = IgnoredAny> {
    #[serde(rename = "$schema")]
    _schema: Option<IgnoredAny>,
    #[serde(rename = "version", default, deserialize_with = "known_version")]
    _version: (),
    #[serde(default, deserialize_with = "instant")]
    now: Option<Timestamp>,
    #[serde(default, deserialize_with = "zone")]
    timezone: Option<Zone>,
    request: Option<String>,
    repository: Option<Repository>,
    git: Option<Git>,
    #[serde(default, deserialize_with = "yes_or_no")]
    github_access: Option<bool>,
    environments: Option<Vec<Environment>>,
    connectors: Option<Vec<RawConnector>>,
    missing: Option<Reasons>,
    notes: Option<Vec<Note>>,
    vars: Option<Object<Data>>,
    pub(crate) skill: Option<Skill>,
    pub(crate) expect: Option<Expect>,
    pub(crate) shell: Option<BTreeMap<String, Printed>>,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object from a fact's name to its reason")]
struct Reasons {
    repository: Option<Note>,
    github_access: Option<Note>,
    environments: Option<Note>,
    connectors: Option<Note>,
}

impl ContextFile {
    pub(crate) const LIMIT: usize = 16 * MIB;

    /// Reads a file that the user named, or stdin.
    pub(crate) fn read(path: &Path) -> anyhow::Result<Stated> {
        let name = file::input_name(path);
        Ok(Self::parse(&file::read_input(path, Self::LIMIT)?, &name)?.into_stated(&name)?)
    }
}

impl<Skill: DeserializeOwned, Expect: DeserializeOwned> ContextFile<Skill, Expect> {
    pub(crate) fn parse(source: &str, name: &str) -> Result<Self, Problem> {
        let parse_json = |source: &str| {
            json::parse_any_case(source, name, &["vars", "shell"]).map(|Object(file)| file)
        };
        if !listing::is_yaml(name) {
            return parse_json(source);
        }
        let pair = |yaml::Entry { key, value, .. }| {
            // A request such as `123`, for a pull request, is text.
            let is_text = key.eq_ignore_ascii_case("request") && value.is_number();
            (key.into(), if is_text { value.to_string().into() } else { value })
        };
        let keys = Mapping::from_iter(yaml::entries(source, name)?.into_iter().map(pair));
        parse_json(&to_json(&keys.into()).to_string()).map_err(|mut problem| {
            // The place is one in the JSON, which the user never saw.
            (problem.place, problem.excerpt) = (Some(Place::whole(name)), None);
            problem
        })
    }

    pub(crate) fn into_stated(self, name: &str) -> Result<Stated, Problem> {
        let notes = self.notes.into_iter().flatten();
        let mut notes: Vec<_> = notes.map(|note| Note::new(&note.code, note.message)).collect();
        let environments =
            self.environments.map(|all| all.into_iter().map(Environment::tidied).collect());
        let connectors = self.connectors.map(|entries| {
            let listing = Connector::list(entries.into_iter().map(Ok));
            let stated: HashSet<_> = notes.iter().cloned().collect();
            notes.extend(listing.notes.into_iter().filter(|note| !stated.contains(note)));
            listing.items
        });
        let reasons = self.missing.unwrap_or_default();
        let vars =
            self.vars.and_then(|Object(Data(vars))| Vars::of_mapping(&vars, &Place::whole(name)));
        Ok(Stated {
            now: self.now,
            timezone: self.timezone,
            request: super::request(self.request).map_err(|problem| problem.in_file(name))?,
            repository: fact(self.repository, reasons.repository),
            git: self.git,
            github_access: fact(self.github_access, reasons.github_access),
            environments: fact(environments, reasons.environments),
            connectors: fact(connectors, reasons.connectors),
            notes,
            vars: vars.unwrap_or_default(),
        })
    }
}

/// A file states a fact by giving its value, or else the reason that it is missing.
fn fact<T>(value: Option<T>, reason: Option<Note>) -> Option<Fact<T>> {
    let missing = |Note { code, message }| match message.trim() {
        "" => Err(Note::new(&code, "the context gives no details")),
        _ => Err(Note::new(&code, message)),
    };
    value.map(Ok).or_else(|| reason.map(missing))
}

fn instant<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Timestamp>, D::Error> {
    Option::<String>::deserialize(json)?
        .map(|text| parse_instant(&text).map_err(invalid))
        .transpose()
}

fn zone<'de, D: Deserializer<'de>>(json: D) -> Result<Option<Zone>, D::Error> {
    Option::<String>::deserialize(json)?.map(|text| text.parse().map_err(invalid)).transpose()
}

fn known_version<'de, D: Deserializer<'de>>(json: D) -> Result<(), D::Error> {
    let version = Value::deserialize(json)?;
    if version.is_null() || json::as_text(&version).parse() == Ok(f64::from(VERSION)) {
        return Ok(());
    }
    let advice = "upgrade schedule-prompt";
    Err(D::Error::custom(format!("this release reads version {VERSION}, not {version}; {advice}")))
}

/// Reads a boolean, or the word that `--github-access` takes.
fn yes_or_no<'de, D: Deserializer<'de>>(json: D) -> Result<Option<bool>, D::Error> {
    match Value::deserialize(json)?.to_string().to_lowercase().trim_matches('"') {
        "true" | "yes" => Ok(Some(true)),
        "false" | "no" => Ok(Some(false)),
        "null" => Ok(None),
        _ => Err(D::Error::custom("expected true, false or null")),
    }
}

/// What a command prints. YAML reads `3` as a number, and nothing as null.
#[derive(Deserialize)]
#[serde(try_from = "Value")]
pub(crate) struct Printed(pub(crate) String);

impl TryFrom<Value> for Printed {
    type Error = &'static str;

    fn try_from(output: Value) -> Result<Self, Self::Error> {
        match output {
            Value::Array(_) | Value::Object(_) => Err("expected the command's output, in quotes"),
            Value::Null => Ok(Self(String::new())),
            scalar => Ok(Self(json::as_text(&scalar))),
        }
    }
}

//! A template with its partials and variables, as the one file that a live skill ships.
//!
//! Loose copies would not do: an agent takes any `SKILL.md` or `.toml` below its folder for its own.

use std::path::Path;

use anyhow::{Result, bail};
use minijinja::ErrorKind;
use minijinja::value::Serde;
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::built_in;
use super::folder::{Files, SPELL_IT, TemplateFolder};
use super::library::Library;
use super::settings::Settings;
use crate::context::Vars;
use crate::error::Problem;
use crate::input::json;
use crate::place::Place;
use crate::system::file::{self, MIB, Slashed as _};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub(crate) struct Pack {
    version: u32,
    template: String,
    /// The front matter keys that the project's own targets add.
    keys: Vec<String>,
    vars: Map<String, Value>,
    files: Files,
}

impl Pack {
    pub(crate) const ENDING: &str = ".live.json";

    /// Refuses now what would otherwise fail only when the skill is used.
    pub(super) fn new(library: &Library, template: &str, vars: Map<String, Value>) -> Result<Self> {
        let (reached, mut files) = (library.reached(template), Files::new());
        let sources = || reached.values().flatten();
        let is_macro = |name| sources().any(|source| source.outline().macros.contains(name));
        for source in sources() {
            let mut calls = source.outline().calls_beyond_text.iter();
            if let Some((_, offset)) = calls.find(|(function, _)| !is_macro(function)) {
                let message = "a skill is text, which cannot hold media or an assistant's part";
                let hint = "leave this out, or ask the model to read the file";
                bail!(Problem::new(message, hint).at(source.place(*offset)));
            }
        }
        for (name, source) in reached.iter().filter(|(name, _)| !name.starts_with(built_in::PREFIX))
        {
            let text = match source {
                Err(error) if error.kind() == ErrorKind::TemplateNotFound => None,
                Err(error) => bail!(library.explain(error, name, None)),
                Ok(source) if source.outline().computes_template => {
                    let message = "a tag computes the name of the template that it loads";
                    bail!(Problem::new(message, SPELL_IT).in_file(library.show(name)));
                }
                Ok(source) => Some(source.text.to_string()),
            };
            files.insert(name.clone(), text);
        }
        let keys = library.settings().keys.clone();
        Ok(Self { version: VERSION, template: template.to_owned(), keys, vars, files })
    }

    /// The library that a pack's file holds, and the name of its template.
    pub(super) fn open(path: &Path) -> Result<(Library, String)> {
        let name = path.slashed();
        let pack: Value = json::parse(&file::read_text(path, 64 * MIB)?, &name)?;
        if pack["version"].as_u64().is_some_and(|version| version > VERSION.into()) {
            let problem = Problem::new("a later release built this skill", "upgrade this program");
            bail!(problem.in_file(name));
        }
        let Self { template, keys, vars, files, .. } = json::convert(pack, &name)?;
        let vars = Vars::of_mapping(&Serde(vars).into(), &Place::whole(name)).unwrap_or_default();
        let folder = TemplateFolder::packed(file::folder_of(path), files)?;
        Ok((Library::new(Settings { keys, vars, ..Settings::default() }, folder), template))
    }

    /// The text of each of its files.
    pub(crate) fn texts(&self) -> impl Iterator<Item = (&str, &str)> {
        self.files.iter().filter_map(|(name, text)| Some((name.as_str(), text.as_deref()?)))
    }
}

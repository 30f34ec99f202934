//! `schedule-prompt.toml`: a project's targets and variables.

use anyhow::{Result, bail};

use super::folder::TemplateFolder;
use crate::context::{self, Vars};
use crate::error::Problem;
use crate::escape;
use crate::input::front_matter::Property;
use crate::place::Place;

#[derive(Default)]
pub(crate) struct Settings {
    /// The targets to build when no flag names any, and where they are listed.
    pub(crate) targets: Option<(Vec<String>, Place)>,
    pub(crate) vars: Vars,
    pub(crate) definitions: Vec<TargetDefinition>,
    /// The front matter keys that the project's own targets add: their names, and what they keep.
    pub(super) keys: Vec<String>,
}

/// A `[target.NAME]` table.
pub(crate) struct TargetDefinition {
    pub(crate) name: String,
    pub(crate) like: Option<String>,
    pub(crate) dir: Option<String>,
    pub(crate) keep: Vec<String>,
    pub(crate) vars: Vars,
    pub(crate) place: Place,
}

impl Settings {
    pub(crate) const FILE: &str = "schedule-prompt.toml";

    pub(super) fn read(folder: &TemplateFolder) -> Result<Self> {
        let (mut settings, file) = (Self::default(), folder.show(Self::FILE));
        let Some(source) = folder.read(Self::FILE)? else { return Ok(settings) };
        for (key, var) in context::from_toml(&source, &file)?.all() {
            let place = var.place.clone().unwrap_or_else(|| Place::whole(&file));
            let setting = Property::new(key.to_owned(), var.value.clone(), place);
            match key.to_lowercase().as_str() {
                "targets" => settings.targets = Some((setting.list()?, setting.place())),
                "vars" => settings.vars = vars(&setting)?,
                "target" => {
                    let tables = table(&setting)?.into_iter().map(TargetDefinition::read);
                    settings.definitions = tables.collect::<Result<_, _>>()?;
                }
                _ => bail!(setting.unknown(&["targets", "vars", "target"])),
            }
        }
        let keys = settings.definitions.iter().flat_map(|own| own.keep.iter().chain([&own.name]));
        settings.keys = keys.cloned().collect();
        Ok(settings)
    }

    /// Whether the file gives this variable a value, for any target.
    pub(super) fn has_var(&self, name: &str) -> bool {
        let mut layers = self.definitions.iter().map(|own| &own.vars).chain([&self.vars]);
        layers.any(|vars| vars.get(name).is_some())
    }
}

impl TargetDefinition {
    fn read((name, keys): (String, Property)) -> Result<Self, Problem> {
        if !escape::is_plain_name(&name) {
            return Err(keys.problem("is no name for a target", "use letters, digits, `_` and `-`"));
        }
        let (name, place) = (name.to_lowercase(), keys.place());
        let mut own =
            Self { name, like: None, dir: None, keep: Vec::new(), vars: Vars::default(), place };
        for (key, setting) in table(&keys)? {
            match key.to_lowercase().as_str() {
                "like" => own.like = Some(setting.text()?),
                "dir" => own.dir = Some(setting.text()?),
                "keep" => own.keep = setting.list()?,
                "vars" => own.vars = vars(&setting)?,
                _ => return Err(setting.unknown(&["like", "dir", "keep", "vars"])),
            }
        }
        Ok(own)
    }
}

fn table(setting: &Property) -> Result<Vec<(String, Property)>, Problem> {
    setting.entries().ok_or_else(|| not_a_table(setting))
}

fn vars(setting: &Property) -> Result<Vars, Problem> {
    Vars::of_mapping(setting.variable(), &setting.place()).ok_or_else(|| not_a_table(setting))
}

fn not_a_table(setting: &Property) -> Problem {
    setting.problem("must be a table", format!("write its keys under `[{}]`", setting.key()))
}

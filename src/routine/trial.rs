//! A routine's file as a prompt, so that an edit can be tried before it is live.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::folder::{defaults_file, read_defaults};
use super::{Folder, Keyword, RoutineSpec};
use crate::context::{Context, Vars};
use crate::error::{Problem, Problems};
use crate::input::front_matter::FrontMatter;
use crate::system::file::{self, Slashed as _};
use crate::system::listing;
use crate::template::{Library, TEMPLATE_LIMIT};
use crate::text;
use crate::warning::Warning;

pub(crate) struct Trial {
    /// The task, after the earlier messages that are not `/commands`.
    pub(crate) prompt: String,
    /// The files that it was made from.
    pub(crate) inputs: Vec<PathBuf>,
    pub(crate) warnings: Vec<Warning>,
}

impl Trial {
    /// Whether the file has a name, and it or its defaults say when it runs, as no template can.
    pub(crate) fn is_routine(path: &Path) -> Result<bool> {
        let has = |keys: &FrontMatter, keyword: Keyword| keys.get(keyword.into()).is_some();
        let starts = |keys: &_| has(keys, Keyword::Schedule) || has(keys, Keyword::GithubEvents);
        // A pipe can be read only once, and has no folder.
        if file::is_dash(path) || !path.is_file() {
            return Ok(false);
        }
        let source = file::read_text(path, TEMPLATE_LIMIT).unwrap_or_default();
        let (own, folder) =
            (FrontMatter::parse(&source, "").unwrap_or_default(), file::folder_of(path));
        let defaults = || read_defaults(folder, &Library::open(folder)?);
        Ok(starts(&own) || has(&own, Keyword::Name) && starts(&defaults()?))
    }

    /// Of a file with `each`, the context's variables must choose one item.
    pub(crate) fn read(path: &Path, context: &Context) -> Result<Self> {
        let (folder, name) = (Folder::read(file::folder_of(path))?, listing::name_of(path));
        let mut found = folder.specs_of(&name, &file::read_text(path, TEMPLATE_LIMIT)?, context)?;
        let schedules = found.specs.iter().map(|spec| spec.timetable.schedule.clone());
        found.errors.extend(schedules.filter_map(Result::err));
        found.errors.dedup();
        Problems::check(found.errors)?;
        folder.check_variables(&context.vars)?;
        let in_file = |error: Problem| error.in_file(path.slashed());
        let spec = choose(&found.specs, &context.vars).map_err(in_file)?;
        if spec.prompt.text.trim().is_empty() {
            bail!(in_file(Problem::new("the prompt is empty", "write the routine's prompt")));
        }
        let before = spec.before.iter().flatten().filter(|message| !message.starts_with('/'));
        let messages = Vec::from_iter(before.chain([&spec.prompt.text]).map(|text| text.trim()));
        let defaults = defaults_file(&folder.path)?.map(|name| folder.path.join(name));
        let inputs = found.inputs.into_iter().chain(defaults).collect();
        Ok(Self { prompt: messages.join("\n\n") + "\n", inputs, warnings: found.warnings })
    }
}

/// Returns the only routine whose item of `each` agrees with the `given` variables.
fn choose<'a>(specs: &'a [RoutineSpec], given: &Vars) -> Result<&'a RoutineSpec, Problem> {
    let agrees = |spec: &&RoutineSpec| {
        let mut own = spec.item.all().into_iter();
        own.all(|(name, var)| {
            given.get(name).is_none_or(|given| given.value.to_string() == var.value.to_string())
        })
    };
    let message = match Vec::from_iter(specs.iter().filter(agrees))[..] {
        [only] => return Ok(only),
        [] => "no item of `each` has these variables".to_owned(),
        ref several => format!("`each` gives {} routines", several.len()),
    };
    let first = specs.iter().flat_map(|spec| spec.item.all()).next();
    let example = first.map_or("NAME=VALUE".into(), |(name, var)| format!("{name}={}", var.value));
    let flag = text::cited(&format!("--var {example}"));
    Err(Problem::new(message, format!("choose one by its values, as with {flag}")))
}

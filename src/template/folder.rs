//! The folder that a user's templates come from, and may not leave.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context as _, Result, bail};

use super::built_in;
use super::source::{Source, Usage};
use crate::error::Problem;
use crate::system::file::{self, MIB, Slashed as _};
use crate::system::{checkout, listing};
use crate::text;

pub(crate) const TEMPLATE_LIMIT: usize = 4 * MIB;

pub(super) const SPELL_IT: &str =
    "a live skill holds the files that its tags spell out; choose among them with `{% if … %}`";

/// Each file's text by its name in the project, or `None` for one that is named but not there.
pub(super) type Files = BTreeMap<String, Option<String>>;

/// The default is for the built-in prompt, which loads no files.
#[derive(Clone, Default)]
pub(super) struct TemplateFolder {
    /// The path as the user wrote it, for messages.
    pub(super) shown: PathBuf,
    pub(super) real: PathBuf,
    /// The files of a live skill, which stand in for those on disk.
    packed: Option<Arc<Files>>,
}

impl TemplateFolder {
    pub(super) fn open(path: &Path) -> Result<Self> {
        let real = path.canonicalize().with_context(|| {
            Problem::new(format!("cannot open {}", path.slashed()), "check the folder's name")
        })?;
        Ok(Self { shown: path.strip_prefix(".").unwrap_or(path).to_owned(), real, packed: None })
    }

    /// The `files` that were packed into a file in `path`.
    pub(super) fn packed(path: &Path, files: Files) -> Result<Self> {
        Ok(Self { shown: PathBuf::new(), packed: Some(files.into()), ..Self::open(path)? })
    }

    /// The absolute path of the folder of the skill whose template is `name`.
    pub(super) fn skill_dir(&self, name: &str) -> String {
        let file = self.real.join(if self.packed.is_some() { "pack" } else { name });
        file::folder_of(&file).slashed()
    }

    /// What messages call the template `name`.
    pub(super) fn show(&self, name: &str) -> String {
        let folder = if name.starts_with(built_in::PREFIX) { Path::new("") } else { &self.shown };
        folder.join(name).slashed()
    }

    /// An included template, if there is one of this name.
    pub(super) fn load(&self, name: &str) -> Result<Option<Source>> {
        if name.starts_with(built_in::PREFIX) {
            return Ok(built_in::source(name));
        }
        let path = Path::new(name);
        let is_partial =
            listing::name_of(path).starts_with('_') || !listing::has_extension(path, "md");
        let usage = if is_partial { Usage::Partial } else { Usage::Included };
        let source = |text| Source::new(text, self.show(name), usage);
        Ok(self.read(name)?.map(source).transpose()?)
    }

    /// The text of a file in the folder, if it is there.
    pub(super) fn read(&self, name: &str) -> Result<Option<String>> {
        if let Some(files) = &self.packed {
            let message = || format!("{} was not built into this skill", text::cited(name));
            return files.get(name).cloned().with_context(|| Problem::new(message(), SPELL_IT));
        }
        self.find(name)?.map(|path| file::read_text(&path, TEMPLATE_LIMIT)).transpose()
    }

    /// The path of a file in the folder, if it is there.
    pub(super) fn find(&self, name: &str) -> Result<Option<PathBuf>> {
        let refuse = |how, hint| Problem::new(format!("{} is {how}", text::cited(name)), hint);
        let hint = "copy the file into the folder; links may not lead out of it either";
        let outside = || refuse("outside the project's folder", hint);
        // This check comes before any disk access, so that a template cannot probe for files.
        if Path::new(name).components().next().is_some_and(leaves_folder) {
            bail!(outside());
        }
        match self.real.join(name).canonicalize() {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
            Ok(real) if !real.starts_with(&self.real) => bail!(outside()),
            Ok(real) if !checkout::is_within(&real, &self.real) => {
                let hint = "pass what you need of it with `--var-file`";
                bail!(refuse("in `.git`, which may hold a token", hint))
            }
            // Reading a pipe could block for ever.
            Ok(real) if !real.is_file() => {
                bail!(refuse("not a file", "name one, such as `_notes.md`"))
            }
            _ => Ok(Some(self.shown.join(name))),
        }
    }

    /// The files beside `name`, one of which a typo may have meant.
    pub(super) fn neighbours(&self, name: &str) -> Vec<String> {
        if name.starts_with(built_in::PREFIX) {
            return built_in::prompt_files().map(|(path, _)| listing::name_of(path)).collect();
        }
        let files = listing::entries(file::folder_of(&self.real.join(name))).unwrap_or_default();
        files.iter().filter(|path| path.is_file()).map(|path| listing::name_of(path)).collect()
    }
}

fn leaves_folder(step: Component) -> bool {
    matches!(step, Component::Prefix(_) | Component::RootDir | Component::ParentDir)
}

/// The full name of `name` as the template `parent` includes it: relative to that template.
pub(super) fn join<'a>(name: &'a str, parent: &'a str) -> Cow<'a, str> {
    if name.starts_with(built_in::PREFIX) || Path::new(name).has_root() {
        return Cow::Borrowed(name);
    }
    let mut steps: Vec<&str> = parent.split('/').collect();
    steps.pop();
    for step in name.split(['/', '\\']) {
        match step {
            "" | "." => {}
            ".." if steps.last().is_some_and(|last| *last != "..") => drop(steps.pop()),
            _ => steps.push(step),
        }
    }
    Cow::Owned(steps.join("/"))
}

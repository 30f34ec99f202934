//! Where imported files go in the project, which loses none that it has.

use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail, ensure};

use super::source::{Kind, Source};
use crate::error::Problem;
use crate::ownership::{Contents, OutputFile, OutputFolder, State};
use crate::skill::bundle::{self, BundledFile};
use crate::skill::name::Name;
use crate::skill::signature;
use crate::system::file::{self, Mode, Slashed as _};
use crate::system::ignored::Checkouts;
use crate::template::{Project, Template, literal};
use crate::text;

pub(super) struct Destination {
    pub(super) project: PathBuf,
    root: OutputFolder,
    templates: PathBuf,
    /// The names that are taken, and the last number that a namesake of each was given.
    names: HashMap<Name, usize>,
}

pub(crate) struct Imported {
    pub(crate) source: PathBuf,
    /// The template, or the folder of a pack's other files.
    pub(crate) path: PathBuf,
    /// The files that are not there yet. The template is last, so an interrupted import leaves no
    /// template without its files.
    pub(crate) files: Vec<OutputFile>,
}

impl Destination {
    pub(super) fn new(project: &Path) -> Self {
        let (root, templates) = (OutputFolder::at(project), Project::templates_folder(project));
        Self { project: project.to_owned(), root, templates, names: HashMap::new() }
    }

    /// A built skill whose template is not in this project is worth importing like any other.
    pub(super) fn is_generated(&self, text: &str) -> bool {
        let is_here = |name| self.project.join(name).exists() || self.templates.join(name).exists();
        signature::find(text, signature::INSTALLED).is_some()
            || signature::built_from(text).is_some_and(is_here)
    }

    /// Takes the `wanted` name. If that is taken, it gets the name of a folder around the source as
    /// a prefix, such as its plugin's, or else a number.
    pub(super) fn take_name(&mut self, wanted: &Name, source: &Source) -> Name {
        let (mut prefixes, mut name) = (source.ancestor_names().take(2), wanted.clone());
        while self.names.contains_key(&name) {
            let prefix = prefixes.next().unwrap_or_else(|| {
                let last = self.names.entry(wanted.clone()).or_default();
                *last += 1;
                last.to_string()
            });
            name = Name::nearest(&format!("{prefix}-{wanted}")).unwrap_or(name);
        }
        self.names.insert(name.clone(), 1);
        name
    }

    pub(super) fn template(
        &self,
        source: &Source,
        name: &Name,
        text: String,
        files: &[BundledFile],
    ) -> Result<Imported> {
        // A project passes over these names, or keeps them for its own folders.
        let reserved = ["readme", Template::FOLDER, Project::FIXTURES, Project::SNAPSHOTS];
        let suffix = if reserved.contains(&name.as_str()) { "-skill" } else { "" };
        let folder = self.templates.join(format!("{name}{suffix}"));
        let (skill, command) = (folder.join(Template::SKILL_FILE), folder.with_extension("md"));
        let (path, other) =
            if source.kind == Kind::Skill { (skill, command) } else { (command, skill) };
        if other.exists() {
            bail!(taken(&other));
        }
        let mut files = self.copies(&folder, files)?;
        let mode = Mode::PLAIN.for_readers_of(Mode::of(&source.path.metadata()?));
        files.extend(self.missing(path.clone(), Contents::text(text).with_mode(mode))?);
        Ok(Imported { source: source.path.clone(), path, files })
    }

    /// A build would render a `.j2` file, so its text is quoted and its name gets a second `.j2`.
    pub(super) fn copies(&self, folder: &Path, files: &[BundledFile]) -> Result<Vec<OutputFile>> {
        let mut outputs = Vec::new();
        for file @ BundledFile { name, source, contents } in files {
            let as_template = folder.join(format!("{name}.j2"));
            if file.rendered_name().is_some() {
                let text = str::from_utf8(contents.bytes()).ok();
                let Some(text) = text.filter(|text| !text.contains('\r')) else {
                    let rule =
                        "a `.j2` file is built as UTF-8 with LF line ends, and this one has others";
                    bail!(Problem::new(rule, "save it that way").in_file(source.slashed()));
                };
                let quoted = Contents::text(literal(text)).with_mode(contents.mode);
                outputs.extend(self.missing(as_template, quoted)?);
            } else if !as_template.exists() {
                outputs.extend(self.missing(folder.join(name), contents.clone())?);
            }
        }
        Ok(outputs)
    }

    fn missing(&self, path: PathBuf, contents: Contents) -> Result<Option<OutputFile>> {
        self.root.confine(&path)?;
        let output = OutputFile::new(path, contents);
        match output.state {
            State::Missing => Ok(Some(output)),
            State::Current => Ok(None),
            _ => bail!(taken(&output.path)),
        }
    }
}

fn taken(path: &Path) -> Problem {
    let message = format!("{} is there already, and is left as it is", path.slashed());
    Problem::new(message, "move it away to import this afresh, or choose another `--out`")
}

impl Imported {
    /// Fails if git ignores any file that was written for `all`, which a build and a commit would
    /// both leave out. The original may have been tracked in spite of a rule.
    pub(crate) fn refuse_ignored<'a>(all: impl Iterator<Item = &'a Self>) -> Result<()> {
        let (mut checkouts, mut ignored) = (Checkouts::default(), Vec::new());
        for Self { path, files, .. } in all {
            let folder = if path.is_dir() { path } else { file::folder_of(path) };
            let top = file::real_path(folder);
            let ignores = bundle::ignore_rules(&mut checkouts, &top)?;
            for name in files.iter().filter_map(|file| file.path.strip_prefix(folder).ok()) {
                if ignores(&top.join(name))? {
                    let is_ignored = |step: &&Path| ignores(&top.join(step)).unwrap_or(false);
                    let widest = name.ancestors().take_while(is_ignored).last().unwrap_or(name);
                    ignored.push(folder.join(widest).slashed());
                }
            }
        }
        let paths = text::distinct(ignored).join("\n  ");
        let hint = "`git add -f` each, or a build leaves it out; the import is otherwise complete";
        let message = format!("git ignores what was imported as\n  {paths}");
        ensure!(paths.is_empty(), Problem::new(message, hint));
        Ok(())
    }
}

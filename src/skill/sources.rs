//! Which files on disk are a project's own: those that it built, those that an earlier release built
//! without a record, and those that were imported into it.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::root::Root;
use super::target::BuildTarget;
use super::{bundle, signature};
use crate::ownership::{self, Digest, OutputFolder, Record};
use crate::system::file::{self, MIB};
use crate::system::listing;
use crate::template::{Project, Template};

/// In a project, the digests of the files that were imported into it.
const IMPORTED: &str = ".schedule-prompt-imported";
/// In a skill that an earlier release built, a signed list of its other files.
const FILE_LIST: &str = ".schedule-prompt-files";

pub(super) struct Sources<'a> {
    project: &'a Project,
    prefix: String,
    templates: HashSet<&'a str>,
}

impl<'a> Sources<'a> {
    pub(super) fn new(project: &'a Project, out: &OutputFolder) -> Self {
        let templates = project.templates.iter().map(Template::name).collect();
        Self { project, prefix: out.source_prefix(project.top()), templates }
    }

    /// What a record calls the project's file `name`.
    pub(super) fn of(&self, name: &str) -> String {
        format!("{}{name}", self.prefix)
    }

    /// Whether all templates in the folder are being built. Those around a skill that is its own
    /// project are not.
    pub(super) fn is_whole(&self) -> bool {
        self.project.has_all_templates && !self.templates.contains(Template::SKILL_FILE)
    }

    /// Whether `root` has files that were built from these sources for the target.
    pub(super) fn has_built(&self, target: &BuildTarget, root: &Root) -> bool {
        let Ok(record) = root.record(target) else { return false };
        let is_ours = |path: &PathBuf| {
            unrecorded(&record, path).is_some_and(|name| self.templates.contains(&*name))
        };
        // The releases that kept no record built `gemini` unasked.
        record.sources().any(|source| self.has(source))
            || target.name == "gemini" && root.existing(target).iter().flatten().any(is_ours)
    }

    /// Whether the source is one that is being built, or would be if it had not been deleted.
    pub(super) fn has(&self, source: &str) -> bool {
        let Some(name) = source.strip_prefix(&self.prefix) else { return false };
        let is_template = match Vec::from_iter(name.split('/'))[..] {
            _ if self.templates.contains(name) => return true,
            [Project::FILES, _, ..] => return self.project.has_all_templates,
            ["..", ..] => false,
            [file] | [Template::FOLDER, file] => listing::has_extension(file.as_ref(), "md"),
            [_, file] | [Template::FOLDER, _, file] => bundle::is_skill_file(file),
            _ => false,
        };
        is_template && self.is_whole() && !self.project.top().join(name).exists()
    }
}

pub(super) fn imported(project: &Path) -> Result<BTreeSet<Digest>> {
    let text = file::read_text_if_present(&project.join(IMPORTED), 64 * MIB)?;
    Ok(text.unwrap_or_default().lines().filter_map(Digest::parse).collect())
}

/// Lets a build of the project replace these files, as long as they hold what they do now.
pub(crate) fn note_imported(project: &Path, originals: &[PathBuf]) -> Result<()> {
    let mut digests = imported(project)?;
    let known = digests.len();
    digests.extend(originals.iter().filter_map(|path| Some(Digest::of(&ownership::read(path)?))));
    if digests.len() == known {
        return Ok(());
    }
    let heading = "# Digests of the files that were imported here, which a build may replace.\n";
    let lines = String::from_iter(digests.iter().map(|digest| format!("{digest}\n")));
    let path = OutputFolder::at(project).confine(&project.join(IMPORTED))?.real;
    file::write(&path, &format!("{heading}{lines}"))
}

/// The name of the template, in whatever project, from which an earlier release built this skill.
pub(super) fn unrecorded(record: &Record, path: &Path) -> Option<String> {
    if record.has(path) {
        return None;
    }
    signature::built_from(&signature::read(path, signature::BUILT)?).map(str::to_owned)
}

/// Records the skill at `path` if an earlier release built it. Those kept no digests, so only a
/// copy of a source is known to be unedited. Returns its list of files, which the record replaces.
pub(super) fn migrate(record: &mut Record, path: &Path, source: &str) -> Option<PathBuf> {
    if record.has(path) {
        return None;
    }
    let real = record.folder.confine(path).ok().filter(|location| location.found.is_some())?.real;
    record.adopt(path, source, signature::read(&real, signature::BUILT)?.as_bytes(), false);
    let list = real.with_file_name(FILE_LIST);
    for name in signature::read(&list, signature::BUILT)?.lines().skip(1) {
        // The list says nothing of what a link leads to.
        let file = real.with_file_name(name);
        let is_inside = file::stays_inside(name) && file::real_path(&file) == file;
        if let Some(bytes) = ownership::read(&file).filter(|_| is_inside) {
            let original = ownership::read(&record.folder.real().join(source).with_file_name(name));
            let is_copy = original.is_some_and(|original| original == bytes);
            record.adopt(&path.with_file_name(name), source, &bytes, is_copy);
        }
    }
    Some(list)
}

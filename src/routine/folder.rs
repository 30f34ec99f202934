//! A folder of routine files, with its lock file.

use std::collections::{BTreeMap, HashMap};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::Lock;
use super::definition::Definition;
use super::lock::Digest;
use super::reader::Reader;
use crate::context::Context;
use crate::error::{Problem, Problems};
use crate::prompt::{Library, Variables};
use crate::system::listing;
use crate::text;

pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    /// With the entries of moved files under their new names.
    pub(crate) lock: Lock,
    /// By name.
    pub(super) files: BTreeMap<String, RoutineFile>,
}

#[derive(Default)]
pub(super) struct RoutineFile {
    pub(super) digest: Option<Digest>,
    /// As much of it as could be read.
    pub(super) definition: Option<Definition>,
    pub(super) problems: Vec<Problem>,
}

impl Folder {
    pub(crate) const USUAL: &str = "routines";

    pub(crate) fn require(path: &Path) -> Result<()> {
        if !path.is_dir() {
            let fault = if path.exists() { "is not a folder" } else { "does not exist" };
            bail!(Problem::new(
                format!("{} {fault}", text::cited(&path.to_string_lossy())),
                "name the folder of routine files, or start one with `schedule-prompt routines import`",
            ));
        }
        Ok(())
    }

    /// A folder that is not there has no routines.
    pub(crate) fn read(path: &Path, context: &Context) -> Result<Self> {
        let mut folder =
            Self { path: path.to_owned(), lock: Lock::read(path)?, files: BTreeMap::new() };
        let paths = listing::documents(path)?;
        if paths.is_empty() {
            return Ok(folder);
        }
        let mut reader = Reader {
            library: Library::open(path)?,
            // A prompt that held the time would differ in every plan.
            variables: Variables::new(context).without_now(),
            now: context.now,
            problems: Vec::new(),
        };
        for name in paths.iter().map(|path| listing::name_of(path)) {
            let file = match reader.library.read(&name) {
                Ok(source) => RoutineFile {
                    digest: Some(Digest::of(&source)),
                    definition: reader.read(&name, &source),
                    problems: mem::take(&mut reader.problems),
                },
                Err(error) => {
                    RoutineFile { problems: vec![Problem::of(&error)], ..RoutineFile::default() }
                }
            };
            folder.files.insert(name, file);
        }
        folder.follow_moved_files();
        folder.refuse_repeated_names();
        Ok(folder)
    }

    pub(crate) fn require_sound(&self) -> Result<(), Problems> {
        Problems::check(self.files.values().flat_map(|file| file.problems.clone()).collect())
    }

    pub(super) fn definitions(&self) -> impl Iterator<Item = &Definition> {
        self.files.values().filter_map(|file| file.definition.as_ref())
    }

    pub(super) fn has(&self, file: &str) -> bool {
        self.files.contains_key(file)
    }

    /// What messages call the file.
    pub(super) fn show(&self, file: &str) -> String {
        self.path.join(file).display().to_string()
    }

    /// The files that the lock has and the folder does not.
    pub(super) fn removed_files(&self) -> impl Iterator<Item = &String> {
        self.lock.routines.keys().filter(|file| !self.has(file))
    }

    /// Whether the file is just as `import` wrote it.
    pub(super) fn is_as_imported(&self, file: &str) -> bool {
        let imported = self.lock.routines.get(file).and_then(|entry| entry.imported.as_ref());
        imported.is_some() && imported == self.files.get(file).and_then(|it| it.digest.as_ref())
    }

    /// A new file with the name of just one removed file is that file, moved.
    fn follow_moved_files(&mut self) {
        let mut removed: HashMap<String, Vec<String>> = HashMap::new();
        for file in self.removed_files() {
            removed.entry(self.lock.routines[file].name.clone()).or_default().push(file.clone());
        }
        let definitions = self.files.values().filter_map(|file| file.definition.as_ref());
        for Definition { file, name, .. } in definitions {
            if !self.lock.routines.contains_key(file)
                && let Some([old_file]) = removed.remove(name).as_deref()
            {
                self.lock.move_entry(old_file, file);
            }
        }
    }

    /// Files may share a name only when the lock tells them apart.
    fn refuse_repeated_names(&mut self) {
        let is_tied = |definition: &&Definition| self.lock.routines.contains_key(&definition.file);
        let tied = self.definitions().filter(is_tied);
        let mut owners: HashMap<_, _> = tied.map(|it| (it.name.clone(), it.file.clone())).collect();
        for RoutineFile { definition, problems, .. } in self.files.values_mut() {
            let untied = definition.as_ref().filter(|it| !is_tied(it) && !it.name.is_empty());
            let Some(Definition { name, file, place, .. }) = untied else { continue };
            let owner = owners.entry(name.clone()).or_insert_with(|| file.clone());
            if owner != file {
                let message = format!("{place}: {owner} has the name {} too", text::cited(name));
                problems.push(Problem::new(message, "give each routine its own name"));
            }
        }
    }
}

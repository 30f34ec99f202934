//! A folder's routines as the service would have them, with the lock that binds them to its ids.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;

use anyhow::{Result, bail};

use super::lock::{Digest, Lock};
use super::lower::{Routine, lower};
use super::renames;
use crate::context::Context;
use crate::error::{Problem, Problems};
use crate::routine::{FileSpecs, Folder, RoutineSpec, Stray, key};
use crate::system::file::Slashed as _;
use crate::warning::{Code, Warning};
use crate::{normalize, text};

#[derive(Default)]
pub(crate) struct BoundFolder {
    pub(crate) source: Folder,
    /// The lock, in which a routine whose file was renamed has its new key already.
    pub(crate) lock: Lock,
    /// The errors of all files. A routine that has some is still among the routines.
    pub(crate) errors: Vec<Problem>,
    /// The warnings about the files as they are written, and about those that are passed over.
    pub(crate) warnings: Vec<Warning>,
    /// The digest of each routine file by its name, if it could be read.
    pub(super) files: BTreeMap<String, Option<Digest>>,
    /// The routines by their keys.
    pub(crate) routines: BTreeMap<String, Routine>,
    /// The routines that run on GitHub Actions. To the service, it is as if they were removed.
    pub(crate) elsewhere: Vec<RoutineSpec>,
    /// The names of the files that have errors.
    pub(crate) broken_files: HashSet<String>,
    strays: Vec<Stray>,
}

impl BoundFolder {
    /// Reads the lock and the files, and lowers each spec.
    pub(crate) fn read(path: &Path, context: &Context) -> Result<Self> {
        let (lock, source) = (Lock::read(path)?, Folder::read(path)?);
        let is_missing = lock.routines.keys().any(|key| !path.join(key::file_of(key)).exists());
        let strays = source.strays(is_missing);
        let warnings = strays.iter().map(|stray| stray.warning(path)).collect();
        let mut folder = Self { lock, warnings, strays, ..Self::default() };
        for (name, mut file) in source.specs(context) {
            let digest = source.files[name].as_deref().ok().map(Digest::of);
            let mut imported = folder.lock.routines.values().map(|entry| &entry.imported);
            if !file.errors.is_empty() && digest.is_some() && imported.any(|was| *was == digest) {
                file.accept_as_imported(&source.show(name));
            }
            folder.files.insert(name.to_owned(), digest);
            folder.elsewhere.extend(file.specs.extract_if(.., |spec| spec.is_for_actions()));
            let lowered =
                file.specs.iter().flat_map(|spec| lower(spec, context.now, &mut file.errors));
            folder.routines.extend(lowered.map(|routine| (routine.key.clone(), routine)));
            if !file.errors.is_empty() {
                folder.broken_files.insert(name.to_owned());
            }
            folder.errors.extend(file.errors);
            folder.warnings.extend(file.warnings);
        }
        renames::follow(&mut folder.lock, &folder.routines, &folder.broken_files);
        folder.refuse_repeated_names();
        // Errors are deduplicated, since one in a default, a partial or a file with `each` is found
        // once for each use.
        let mut seen = HashSet::new();
        folder.errors.retain(|error| seen.insert(error.to_string()));
        folder.warnings.retain(|warning| seen.insert(warning.to_string()));
        Ok(Self { source, ..folder })
    }

    /// Returns the routines that the file `name` would give with this text, unless it has errors.
    pub(super) fn routines_of(
        &self,
        name: &str,
        text: &str,
        context: &Context,
    ) -> Result<Option<Vec<Routine>>> {
        let FileSpecs { specs, mut errors, .. } = self.source.specs_of(name, text, context)?;
        let routines =
            specs.iter().flat_map(|spec| lower(spec, context.now, &mut errors)).collect();
        Ok(errors.is_empty().then_some(routines))
    }

    pub(crate) fn require_no_errors(&self) -> Result<(), Problems> {
        Problems::check(self.errors.clone())
    }

    /// Leaves only the routines that a user means by a name or a file. Errors in other files do
    /// not count.
    pub(crate) fn keep_only(&mut self, typed: &str) -> Result<()> {
        let unknown = self.no_such_routine(typed);
        self.routines.retain(|key, routine| key::is_meant_by(typed, key, &routine.settings.name));
        self.elsewhere.retain(|spec| key::is_meant_by(typed, &spec.key, &spec.name));
        let files = Vec::from_iter(self.keys_and_names().map(|(key, _)| key::file_of(key)));
        if files.is_empty() || files.iter().any(|file| self.broken_files.contains(*file)) {
            self.require_no_errors()?;
            bail!(unknown);
        }
        Ok(())
    }

    /// Covers the routines on both runners.
    pub(super) fn keys_and_names(&self) -> impl Iterator<Item = (&String, &String)> {
        let on_service = self.routines.iter().map(|(key, routine)| (key, &routine.settings.name));
        on_service.chain(self.elsewhere.iter().map(|spec| (&spec.key, &spec.name)))
    }

    pub(super) fn no_such_routine(&self, typed: &str) -> Problem {
        let names = self.keys_and_names().map(|(_, name)| name).chain(self.files.keys());
        let lead = format!("{} has no routine or file", self.source.path.slashed());
        Problem::unknown(&lead, typed, &Vec::from_iter(names))
    }

    /// Returns a warning if this removed routine seems to have moved to a file that is not read.
    pub(super) fn moved_file(&self, key: &str, name: &str) -> Option<Warning> {
        let file = Some(key::file_of(key)).filter(|file| !self.files.contains_key(*file))?;
        let path = text::cited(&self.strays.iter().find(|stray| stray.was(file, name))?.path);
        let message = format!(
            "it seems to have moved to {path}, so its routine is left as it is; move it back, or delete it to disable the routine"
        );
        Some(Warning::new(Code::PassedOver, message))
    }

    /// Returns the digest of the file that this routine comes from.
    pub(super) fn digest(&self, key: &str) -> Option<&Digest> {
        self.files.get(key::file_of(key))?.as_ref()
    }

    /// Whether the routine's file is just as `import` wrote it.
    pub(super) fn is_as_imported(&self, key: &str) -> bool {
        let imported = self.lock.routines.get(key).and_then(|entry| entry.imported.as_ref());
        imported.is_some() && imported == self.digest(key)
    }

    /// Routines may share a name only when the lock tells them apart.
    fn refuse_repeated_names(&mut self) {
        let look = |routine: &Routine| normalize::look_of(&routine.settings.name);
        let is_bound = |routine: &&Routine| self.lock.routines.contains_key(&routine.key);
        let (bound, unbound): (Vec<_>, Vec<_>) = self.routines.values().partition(is_bound);
        let mut owners: HashMap<_, _> = bound.into_iter().map(|one| (look(one), one)).collect();
        for routine in unbound.into_iter().filter(|routine| !routine.settings.name.is_empty()) {
            let name = text::cited(&routine.settings.name);
            let error = match owners.entry(look(routine)).or_insert(routine) {
                Routine { key, .. } if *key == routine.key => continue,
                Routine { file, .. } if *file == routine.file => Problem::new(
                    format!("several items of `each` get the name {name}"),
                    "put a variable in the name, as in `name: \"Triage {{ vars.repo }}\"`",
                ),
                Routine { file, .. } => Problem::new(
                    format!("{file} has the name {name} too"),
                    "give each routine its own name",
                ),
            };
            self.errors.push(error.at(routine.place.clone()));
            self.broken_files.insert(routine.file.clone());
        }
    }
}

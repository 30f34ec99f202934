//! What has to be written and removed for a folder to hold what its sources generate.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::ffi::OsString;
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::contents::{Contents, Digest};
use super::folder::OutputFolder;
use super::output::{self, OutputFile, State};
use super::record::{Entry, Record};
use crate::error::Problem;
use crate::system::file::{self, Mode, Slashed as _};

/// A file that a source generates.
pub(crate) struct Wanted {
    pub(crate) path: PathBuf,
    /// The source's file or folder, after its folder's [`source_prefix`](super::OutputFolder::source_prefix).
    pub(crate) source: String,
    pub(crate) contents: Contents,
}

/// A generated file that its source no longer generates.
pub(crate) struct Stale {
    pub(crate) path: PathBuf,
    /// Whether it stays, since someone has edited it or a file that may need it.
    pub(crate) is_kept: bool,
}

/// Nothing changes on disk before [`Plan::apply`].
#[derive(Default)]
pub(crate) struct Plan {
    /// Whether edited and foreign files are overwritten and removed too.
    pub(crate) force: bool,
    /// The canonical paths of the sources, which not even force overwrites.
    pub(crate) protected: BTreeSet<OsString>,
    /// Files with these digests are kept elsewhere, so they may be replaced whoever wrote them.
    pub(crate) spare: BTreeSet<Digest>,
    pub(crate) files: Vec<OutputFile>,
    /// By canonical path.
    pub(crate) stale: BTreeMap<PathBuf, Stale>,
    /// The records that have a wrong digest for a current file.
    pub(crate) wrong_records: BTreeSet<PathBuf>,
    /// Files to remove without a word, once the records are written.
    pub(crate) obsolete: BTreeSet<PathBuf>,
    /// The folders that get a copy of each replaced file whose edits could not be told.
    pub(crate) backup_folders: BTreeSet<PathBuf>,
    backups: Vec<OutputFile>,
    records: Vec<OutputFile>,
    /// The index in `files` of each canonical path.
    claimed: HashMap<OsString, usize>,
    root: PathBuf,
}

impl Plan {
    pub(crate) fn new(force: bool) -> Self {
        Self { force, ..Self::default() }
    }

    /// Adds the files of one record. `is_given` says, of a recorded path and its source, whether
    /// that source is being built, so that `wanted` has the file unless it is stale.
    pub(crate) fn add(
        &mut self,
        mut record: Record,
        wanted: Vec<Wanted>,
        is_given: impl Fn(&Path, &str) -> bool,
    ) -> Result<()> {
        let (folder, mut earlier) = (record.folder, mem::take(&mut record.entries));
        let digest_of = record.digest_of;
        let keys = Vec::from_iter(wanted.iter().map(|file| folder.key(&file.path)));
        // Stale files come first, since a wanted folder or file may take their place.
        let wanted_keys: HashSet<_> = keys.iter().collect();
        let unwanted = earlier.extract_if(.., |key, _| !wanted_keys.contains(key)).collect();
        self.add_stale(&mut record, unwanted, &wanted, &is_given)?;
        for (key, Wanted { path, source, contents }) in keys.into_iter().zip(wanted) {
            let digest = digest_of(contents.bytes());
            if record.entries.contains_key(&key) {
                bail!(collision(&path, &path));
            }
            let location = folder.confine(&path)?;
            let mut file = OutputFile::at(path, location, contents);
            let mut entry = Entry { source, digests: vec![digest] };
            let old = earlier.remove(&key);
            // A source that is gone was moved or renamed, and has no claim on its files.
            let is_others = old.as_ref().is_some_and(|old| {
                !is_given(&file.path, &old.source) && !folder.has_lost(&old.source)
            });
            let stored = file.stored.as_deref().map(digest_of);
            match (&file.state, old) {
                (State::Current, Some(old)) if is_others => entry = old,
                (State::Current, Some(old)) if old.digests != entry.digests => {
                    self.wrong_records.insert(record.path.clone());
                }
                (State::Foreign, _)
                    if stored.is_some_and(|stored| self.spare.contains(&stored)) =>
                {
                    file.state = State::Outdated;
                }
                (State::Foreign, Some(old)) if is_others => {
                    file.state = State::OtherSource(old.source);
                }
                (State::Foreign, Some(old)) => {
                    let is_unedited = stored.is_some_and(|stored| old.digests.contains(&stored));
                    file.state = if is_unedited { State::Outdated } else { State::Edited };
                }
                _ => {}
            }
            if stored.is_some_and(|stored| stored != digest) {
                self.back_up(&record, &key, &file.real)?;
            }
            self.claim(file)?;
            record.entries.insert(key, entry);
        }
        // Another record may want a file that this one is done with.
        self.stale.retain(|real, _| {
            let real = real.as_os_str();
            !self.claimed.contains_key(real) && !self.protected.contains(real)
        });
        self.root = folder.real().to_owned();
        let location = folder.confine(&record.path)?;
        match record.entries.is_empty() {
            true => self.obsolete.extend(location.found.map(|_| location.real)),
            false => {
                let contents = Contents::text(record.text());
                self.records.push(OutputFile::at(record.path, location, contents));
            }
        }
        Ok(())
    }

    /// Decides about the `earlier` entries that nothing wants. Those that stay go back in `record`.
    fn add_stale(
        &mut self,
        record: &mut Record,
        earlier: BTreeMap<String, Entry>,
        wanted: &[Wanted],
        is_given: impl Fn(&Path, &str) -> bool,
    ) -> Result<()> {
        let living: HashSet<_> = wanted.iter().map(|new| &new.source).collect();
        let (mut found, mut needed) = (Vec::new(), HashSet::new());
        for (key, entry) in earlier {
            let path = record.folder.join(&key);
            if !is_given(&path, &entry.source) {
                record.entries.insert(key, entry);
                continue;
            }
            let location = record.folder.confine(&path).ok().filter(|at| at.found.is_some());
            let Some(real) = location.map(|location| location.real) else { continue };
            let stored = output::read(&real).map(|bytes| (record.digest_of)(&bytes));
            let is_edited =
                !self.force && stored.is_none_or(|stored| !entry.digests.contains(&stored));
            // An edited skill that outlives its source still loads, so the scripts and the
            // restrictions beside it stay too.
            if is_edited && !living.contains(&entry.source) {
                needed.extend(path.parent().map(|top| (top.to_owned(), entry.source.clone())));
            }
            found.push((key, entry, path, real, is_edited));
        }
        for (key, entry, path, real, is_edited) in found {
            let is_needed = |top: &Path| needed.contains(&(top.to_owned(), entry.source.clone()));
            let is_kept = is_edited || path.is_symlink() || path.ancestors().any(is_needed);
            if is_kept {
                record.entries.insert(key, entry);
            } else {
                self.back_up(record, &key, &real)?;
                record.folder.vacate(real.clone());
            }
            self.stale.insert(real, Stale { path, is_kept });
        }
        Ok(())
    }

    /// Plans a copy of the file at `real` if it may hold an edit, in a folder that git ignores.
    fn back_up(&mut self, record: &Record, key: &str, real: &Path) -> Result<()> {
        let is_due = !self.force && record.unverified.contains(key);
        let Some(bytes) = is_due.then(|| output::read(real)).flatten() else { return Ok(()) };
        let top = record.path.with_file_name(format!("{}replaced", file::OWN_PREFIX));
        // The digest keeps a later copy from replacing this one, and agents from loading it.
        let name = format!("{key}.{:.8}", Digest::of(&bytes).to_string());
        let copy = Contents::copy(bytes, Mode::of(&real.metadata()?).without_run_bits());
        let ignore = self.backup_folders.insert(top.clone()).then(|| Contents::text("*\n".into()));
        let ignore = ignore.map(|contents| (top.join(".gitignore"), contents));
        for (path, contents) in ignore.into_iter().chain([(top.join(name), copy)]) {
            let location = record.folder.confine(&path)?;
            self.backups.push(OutputFile::at(path, location, contents));
        }
        Ok(())
    }

    /// Adds a file that is the user's from then on, unless there is one at `path` that stays.
    pub(crate) fn add_if_missing(
        &mut self,
        folder: &OutputFolder,
        path: PathBuf,
        contents: Contents,
    ) -> Result<(), Problem> {
        let mut location = folder.confine(&path)?;
        location
            .found
            .take_if(|_| self.stale.get(&location.real).is_some_and(|stale| !stale.is_kept));
        if location.found.is_none() {
            self.claim(OutputFile::at(path, location, contents))?;
        }
        Ok(())
    }

    /// Two records may have one file, as through a link, if they agree on what it holds.
    fn claim(&mut self, file: OutputFile) -> Result<(), Problem> {
        if self.protected.contains(file.real.as_os_str()) {
            let path = file.path.slashed();
            return Err(Problem::new(
                format!("{path} is a source of this build, which would overwrite it"),
                "`schedule-prompt import` makes templates of skills; or build elsewhere with `--out`",
            ));
        }
        let index = *self.claimed.entry(file.real.clone().into()).or_insert(self.files.len());
        match self.files.get_mut(index) {
            None => self.files.push(file),
            Some(other) if other.contents.bytes() != file.contents.bytes() => {
                return Err(collision(&other.path, &file.path));
            }
            // A record that lacks the file cannot tell whether it was edited.
            Some(other) if other.state == State::Foreign || file.state == State::Edited => {
                other.state = file.state;
            }
            Some(_) => {}
        }
        Ok(())
    }

    /// Changes nothing unless every file may be changed. `done` is told of each file, with what
    /// was there before, which is nothing for one that was removed.
    pub(crate) fn apply(&self, mut done: impl FnMut(&Path, Option<&State>)) -> Result<()> {
        if !self.force {
            output::refuse_foreign(self.files.iter().map(|file| (&*file.path, &file.state)))?;
        }
        self.backups.iter().try_for_each(OutputFile::write)?;
        for (real, stale) in self.stale.iter().filter(|(_, stale)| !stale.is_kept) {
            file::remove(real, &self.root)?;
            done(&stale.path, None);
        }
        for file in &self.files {
            // Where letter case does not count, a stale name may have been a current file's too.
            if file.state != State::Current || !self.stale.is_empty() && !file.real.exists() {
                file.write()?;
            }
            done(&file.path, Some(&file.state));
        }
        // After an interruption, each file has either its recorded digest or its wanted contents.
        let mut due = self.records.iter().filter(|record| record.state != State::Current);
        due.try_for_each(OutputFile::write)?;
        self.obsolete.iter().try_for_each(|path| file::remove(path, &self.root))
    }
}

/// The error for two outputs that are one file.
pub(crate) fn collision(first: &Path, second: &Path) -> Problem {
    if first == second {
        let message = format!("two sources would both write {}", first.slashed());
        return Problem::new(message, "give each its own name");
    }
    Problem::new(
        format!("{} and {} are one file, through a link", first.slashed(), second.slashed()),
        "each agent needs its own text: remove the link, or choose one `--target`",
    )
}

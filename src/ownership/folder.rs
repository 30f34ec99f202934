//! The folder that generated files go in, and may not leave.

use std::cell::RefCell;
use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};

use super::contents::Digest;
use crate::error::Problem;
use crate::system::checkout;
use crate::system::file::{self, Slashed as _};

/// Starts the name of a source folder whose path would describe the machine.
const ELSEWHERE: &str = "elsewhere:";

pub(crate) struct OutputFolder {
    shown: PathBuf,
    real: PathBuf,
    /// The subfolders seen so far, since many files share each.
    subfolders: RefCell<HashMap<OsString, Location>>,
    /// The canonical paths of the files that are removed before any is written.
    vacated: RefCell<HashSet<PathBuf>>,
}

/// Where a path leads, and what is there.
#[derive(Clone)]
pub(crate) struct Location {
    pub(crate) real: PathBuf,
    pub(crate) found: Option<Metadata>,
}

impl OutputFolder {
    pub(crate) fn at(path: &Path) -> Self {
        let real = file::real_path(&Path::new(".").join(path));
        let (subfolders, vacated) = Default::default();
        Self { shown: path.to_owned(), real, subfolders, vacated }
    }

    pub(crate) fn real(&self) -> &Path {
        &self.real
    }

    /// The path that messages show, and that the other methods take.
    pub(crate) fn join(&self, path: impl AsRef<Path>) -> PathBuf {
        self.shown.join(path)
    }

    /// What a record calls the file at `path`.
    pub(super) fn key(&self, path: &Path) -> String {
        path.strip_prefix(&self.shown).unwrap_or(path).slashed()
    }

    /// How a record starts the names of the sources in the canonical `folder`: with the way there
    /// from here, which is the same in every clone.
    pub(crate) fn source_prefix(&self, folder: &Path) -> String {
        let mut ancestors = self.real.ancestors().enumerate();
        let common = ancestors.find(|(_, ancestor)| folder.starts_with(ancestor));
        match common.filter(|(up, common)| *up == 0 || common.parent().is_some()) {
            Some((up, common)) => {
                let down = folder.iter().skip(common.iter().count());
                "../".repeat(up) + &String::from_iter(down.map(|step| step.to_string_lossy() + "/"))
            }
            None => format!("{ELSEWHERE}{}/", Digest::of(folder.as_os_str().as_encoded_bytes())),
        }
    }

    pub(super) fn has_lost(&self, source: &str) -> bool {
        !source.starts_with(ELSEWHERE) && !self.real.join(source).exists()
    }

    /// Notes that the file at the canonical path will be removed, and so is in nothing's way.
    pub(super) fn vacate(&self, real: PathBuf) {
        self.vacated.borrow_mut().insert(real);
    }

    /// A folder is removed with its last file.
    fn is_vacated(&self, real: &Path) -> bool {
        let is_emptied = |entries: fs::ReadDir| {
            let mut entries = entries.peekable();
            entries.peek().is_some()
                && entries.all(|entry| entry.is_ok_and(|entry| self.is_vacated(&entry.path())))
        };
        self.vacated.borrow().contains(real)
            || !real.is_symlink() && fs::read_dir(real).is_ok_and(is_emptied)
    }

    /// Locates a file, and fails unless it is inside this folder. Otherwise a symlink in a
    /// stranger's pull request could expose or overwrite any file.
    pub(crate) fn confine(&self, path: &Path) -> Result<Location, Problem> {
        self.locate(path, Metadata::is_file)
    }

    fn locate(&self, path: &Path, is_fit: fn(&Metadata) -> bool) -> Result<Location, Problem> {
        let Some((parent, name)) =
            path.parent().zip(path.file_name()).filter(|_| *path != self.shown)
        else {
            return Ok(Location { real: self.real.clone(), found: fs::metadata(&self.real).ok() });
        };
        let known = self.subfolders.borrow().get(parent.as_os_str()).cloned();
        let folder = known.map_or_else(|| self.locate(parent, Metadata::is_dir), Ok)?;
        let mut real = folder.real.join(name);
        let mut found = folder.found.as_ref().and_then(|_| real.symlink_metadata().ok());
        self.subfolders.borrow_mut().insert(parent.into(), folder);
        let shown = path.slashed();
        if found.as_ref().is_some_and(Metadata::is_symlink) {
            let inside = real.canonicalize().ok().filter(|to| checkout::is_within(to, &self.real));
            real = inside.ok_or_else(|| {
                Problem::new(
                    format!("{shown} is a link that leads out of the project, or to nothing"),
                    "remove the link, or give `--out` the folder that it leads into",
                )
            })?;
            found = real.metadata().ok();
        }
        if name.eq_ignore_ascii_case(".git") {
            return Err(Problem::new(format!("{shown} belongs to git"), "choose another name"));
        } else if found.take_if(|found| !is_fit(found)).is_some() && !self.is_vacated(&real) {
            return Err(Problem::new(format!("{shown} is in the way"), "move it away"));
        }
        Ok(Location { real, found })
    }
}

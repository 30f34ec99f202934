//! Which files git ignores.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use anyhow::{Context as _, Result};
use git2::{Index, Repository};

use super::file::Slashed as _;
use super::scratch::Scratch;
use crate::error::Problem;

/// The checkouts that have been opened, by their top folder.
#[derive(Default)]
pub(crate) struct Checkouts(HashMap<PathBuf, Rc<Checkout>>);

pub(crate) struct Checkout {
    top: PathBuf,
    pub(super) repository: Repository,
    pub(super) stand_in: Option<Scratch>,
}

impl Checkouts {
    /// The checkout that holds the canonical `folder`, if any does.
    pub(crate) fn around(&mut self, folder: &Path) -> Result<Option<Rc<Checkout>>> {
        let is_top = |top: &&Path| self.0.contains_key(*top) || top.join(".git").exists();
        let Some(top) = folder.ancestors().find(is_top) else { return Ok(None) };
        if !self.0.contains_key(top) {
            let checkout = Checkout::open(top).with_context(|| {
                let message = format!("cannot tell what git ignores in {}", top.slashed());
                Problem::new(message, "check that `git status` works there")
            })?;
            self.0.insert(top.to_owned(), Rc::new(checkout));
        }
        Ok(self.0.get(top).cloned())
    }
}

impl Checkout {
    fn open(top: &Path) -> Result<Self> {
        if let Ok(repository) = Repository::open(top).and_then(|repository| {
            repository.index()?;
            Ok(repository)
        }) {
            return Ok(Self { top: top.to_owned(), repository, stand_in: None });
        }
        // libgit2 refuses a reftable, a sparse index and another user's checkout, as in a
        // container. An empty repository reads the same rules.
        let stand_in = Scratch::new()?;
        let repository = Repository::init_bare(stand_in.path())?;
        repository.set_workdir(top, false)?;
        let excluded = fs::read_to_string(top.join(".git/info/exclude")).unwrap_or_default();
        fs::create_dir_all(stand_in.path().join("info"))?;
        super::file::write(&stand_in.path().join("info/exclude"), &excluded)?;
        if let Ok(mut index) = Index::open(&top.join(".git/index")) {
            repository.set_index(&mut index)?;
        }
        Ok(Self { top: top.to_owned(), repository, stand_in: Some(stand_in) })
    }

    /// What git calls the canonical `path`.
    pub(super) fn name_of(&self, path: &Path) -> String {
        path.strip_prefix(&self.top).unwrap_or(Path::new("")).slashed()
    }

    /// Whether a rule matches the canonical `path`, and nothing at or below it is tracked.
    pub(crate) fn ignores(&self, path: &Path) -> Result<bool> {
        let name = self.name_of(path);
        if name.is_empty() || !self.repository.is_path_ignored(&name)? {
            return Ok(false);
        }
        let index = self.repository.index()?;
        Ok(index.get_path(name.as_ref(), 0).is_none() && index.find_prefix(name + "/").is_err())
    }
}

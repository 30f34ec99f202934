//! The lock file, which binds files to ids and records what was applied, and how far an apply got.

mod binding;
mod format;
mod github;
mod owner;

use std::collections::{BTreeMap, HashMap};
use std::fs::{File, TryLockError};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use serde::{Deserialize, Serialize};

pub(super) use self::binding::{Binding, Digest, Pending};
use self::github::SentTriggers;
use self::owner::Owner;
use crate::backend::claude::api::{TriggerId, TriggerList};
use crate::backend::claude::conflicts::{Conflict, Reason};
use crate::error::Problem;
use crate::routine::key;
use crate::system::file::{self, MIB, Slashed as _};
use crate::system::folder_lock;

const MAX_BYTES: usize = 16 * MIB;

#[derive(Clone, Default)]
pub(crate) struct Lock {
    account: Owner,
    /// Each routine's entry, by its [`key`].
    pub(super) routines: BTreeMap<String, Binding>,
    pub(super) github_triggers: SentTriggers,
    /// Each environment's id, by the name that files use.
    pub(super) environments: BTreeMap<String, String>,
    /// Each connector, by the name that files use.
    pub(super) connectors: BTreeMap<String, KnownConnector>,
}

/// The lock goes into git, and any part of a connector's URL may be a secret, so it has none.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields, expecting = "an object with `id` and `name`")]
pub(super) struct KnownConnector {
    pub(super) id: String,
    pub(super) name: String,
}

impl Lock {
    pub(crate) fn path(folder: &Path) -> PathBuf {
        folder.join("routines.lock")
    }

    pub(crate) fn read(folder: &Path) -> Result<Self> {
        let path = Self::path(folder);
        let name = path.slashed();
        // A symlink in a pull request could otherwise expose parts of any file in an error.
        if !file::real_path(&path).starts_with(file::real_path(folder)) {
            let message = format!("{name} is a link out of its folder");
            bail!(Problem::new(message, "put the file itself there"));
        }
        let source = file::read_text_if_present(&path, MAX_BYTES)?;
        Ok(source.map(|source| Self::parse(&source, &name)).transpose()?.unwrap_or_default())
    }

    /// Writes the lock unless the file says just this, which also tidies an old or a merged one.
    pub(super) fn write(&self, folder: &Path) -> Result<()> {
        let (path, text) = (Self::path(folder), self.to_text());
        let old = file::read_text_if_present(&path, MAX_BYTES)?;
        let is_same = old.unwrap_or_else(|| Self::default().to_text()) == text;
        if is_same { Ok(()) } else { file::write(&path, &text) }
    }

    /// Keeps other runs out of the folder until the result is dropped, where the system can.
    pub(crate) fn hold(folder: &Path) -> Result<Option<File>> {
        let handle = folder_lock::open(folder).ok();
        if let Some(Err(TryLockError::WouldBlock)) = handle.as_ref().map(File::try_lock) {
            let message = format!("another run is changing {}", folder.slashed());
            bail!(Problem::new(message, "wait for it to end, and try again"));
        }
        Ok(handle)
    }

    pub(crate) fn ids(&self) -> impl Iterator<Item = &TriggerId> {
        self.routines.values().filter_map(|entry| entry.id.as_ref())
    }

    pub(super) fn id_of(&self, key: &str) -> Option<&TriggerId> {
        self.routines.get(key)?.id.as_ref()
    }

    /// Returns the ids of the entries with this name, or whose file has this path, name or stem.
    pub(crate) fn ids_known_as(&self, typed: &str) -> impl Iterator<Item = &TriggerId> {
        self.routines.iter().filter_map(move |(key, entry)| {
            entry.id.as_ref().filter(|_| key::is_meant_by(typed, key, &entry.name))
        })
    }

    pub(crate) fn keys_by_id(&self) -> HashMap<TriggerId, String> {
        let entries = self.routines.iter();
        entries.filter_map(|(key, entry)| Some((entry.id.clone()?, key.clone()))).collect()
    }

    /// Returns the routines that were edited, paused or deleted since the lock last saw them.
    pub(crate) fn conflicts(&self, live: &TriggerList) -> Vec<Conflict> {
        let conflict = |(key, entry): (&String, &Binding)| {
            let (mut entry, id) = (entry.clone(), entry.id.clone()?);
            let reason = match live.get(&id) {
                Some(live) => {
                    entry.confirm_sent(live);
                    entry.at_risk(live).filter(|_| entry.has_record())?
                }
                None => live.lacks(&id).then_some(Reason::Deleted)?,
            };
            Some(Conflict { file: key::file_of(key).to_owned(), name: entry.name, id, reason })
        };
        self.routines.iter().filter_map(conflict).collect()
    }

    pub(super) fn entry(&mut self, key: &str) -> &mut Binding {
        self.routines.entry(key.to_owned()).or_default()
    }

    /// Adds an entry. One that it displaces gets a key that no file gives, so that a plan takes its
    /// routine for a removed one.
    fn insert(&mut self, key: String, entry: Binding) {
        let file = key::file_of(&key).to_owned();
        if let Some(displaced) = self.routines.insert(key, entry) {
            let id = displaced.id.as_ref().map_or("new".to_owned(), TriggerId::to_string);
            self.routines.insert(format!("{file}/{id}"), displaced);
        }
    }

    /// Gives each new key the entry of its old one.
    pub(super) fn move_entries(&mut self, old_keys: &BTreeMap<&str, &str>) {
        let moved = old_keys.iter().filter(|(new, old)| new != old);
        let taken = moved.filter_map(|(new, old)| Some((*new, self.routines.remove(*old)?)));
        for (key, mut entry) in Vec::from_iter(taken) {
            entry.revise();
            self.insert(key.to_owned(), entry);
        }
    }

    /// Returns the keys and names that are bound to another id than in `old`.
    pub(super) fn rebound_since(&self, old: &Self) -> Vec<&String> {
        let is_rebound =
            |key: &&String| old.id_of(key).is_some_and(|id| self.id_of(key) != Some(id));
        let mut names = Vec::from_iter(self.routines.keys().filter(is_rebound));
        for (name, id) in &self.environments {
            names.extend(old.environments.get(name).is_some_and(|old| old != id).then_some(name));
        }
        for (name, known) in &self.connectors {
            names.extend(old.connectors.get(name).is_some_and(|old| old != known).then_some(name));
        }
        names
    }
}

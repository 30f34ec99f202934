//! Which live routine each file stands for.

use std::collections::{BTreeMap, HashMap};

use super::definition::Definition;
use super::{Entry, Folder, Live, Lock, Pending, Trigger, TriggerId, WEB_PAGE, ambiguity};
use crate::error::Problem;
use crate::text;

pub(super) enum Tie<'a> {
    Locked(&'a Trigger),
    /// Found by its name alone.
    Adopted(&'a Trigger),
    New,
    /// The lock has an id that the service does not.
    Deleted(TriggerId),
}

/// Brings a lock up to date with the service.
pub(super) struct Ties<'a> {
    pub(super) lock: Lock,
    folder: &'a Folder,
    live: &'a Live,
    /// The live routines that no file is tied to, by name.
    free: HashMap<&'a str, BTreeMap<&'a TriggerId, &'a Trigger>>,
}

impl<'a> Ties<'a> {
    pub(super) fn new(folder: &'a Folder, live: &'a Live) -> Self {
        let files = folder.lock.files_by_id();
        let mut free: HashMap<_, BTreeMap<_, _>> = HashMap::new();
        for trigger in live.triggers().filter(|it| !files.contains_key(&it.id)) {
            free.entry(trigger.name()).or_default().insert(&trigger.id, trigger);
        }
        let mut ties = Self { lock: folder.lock.clone(), folder, live, free };
        ties.settle_lost_creates();
        ties
    }

    /// A create whose answer was lost either made a routine of that name, or did not happen.
    fn settle_lost_creates(&mut self) {
        for (file, entry) in self.folder.lock.routines.iter().filter(|(_, it)| it.id.is_none()) {
            match self.free_named(&entry.name) {
                Ok(Some(made)) => self.adopt(file, made).pending = Some(Pending::Verify),
                Ok(None) if self.live.is_complete() => _ = self.lock.routines.remove(file),
                // It stays in doubt, which `locked` reports.
                _ => {}
            }
        }
    }

    /// By the lock, or else by name.
    pub(super) fn settle(&mut self, definition: &Definition) -> Result<Tie<'a>, Problem> {
        let Definition { file, name, place, .. } = definition;
        let locked_id = self.lock.id_of(file).cloned();
        if let Some(trigger) = self.locked(file)? {
            return Ok(Tie::Locked(trigger));
        }
        let named = self.free_named(name).map_err(|ambiguity| {
            let hint = "`routines import --only ID` ties the file to the one that you mean";
            Problem::new(ambiguity, hint).at(place)
        })?;
        let Some(trigger) = named else { return Ok(locked_id.map_or(Tie::New, Tie::Deleted)) };
        self.adopt(file, trigger);
        Ok(Tie::Adopted(trigger))
    }

    /// The live routine that the lock has for this file. An entry for a deleted one is dropped.
    pub(super) fn locked(&mut self, file: &str) -> Result<Option<&'a Trigger>, Problem> {
        let Some(entry) = self.lock.routines.get(file) else { return Ok(None) };
        let Some(id) = &entry.id else { return Err(self.lost_create(file, &entry.name)) };
        if let Some(trigger) = self.live.get(id) {
            self.lock.tie(file, trigger);
            return Ok(Some(trigger));
        }
        if !self.live.lacks(id) {
            return Err(Problem::new(
                format!("{}: its routine, {id}, is not in this partial list", text::cited(file)),
                "add the other pages or that routine with another `--live`, or leave `--live` out",
            ));
        }
        self.lock.routines.remove(file);
        Ok(None)
    }

    pub(super) fn adopt(&mut self, file: &str, trigger: &Trigger) -> &mut Entry {
        if let Some(named) = self.free.get_mut(trigger.name()) {
            named.remove(&trigger.id);
        }
        self.lock.tie(file, trigger)
    }

    pub(super) fn is_free(&self, trigger: &Trigger) -> bool {
        self.free.get(trigger.name()).is_some_and(|named| named.contains_key(&trigger.id))
    }

    /// The error says that there are several, and which.
    fn free_named(&self, name: &str) -> Result<Option<&'a Trigger>, String> {
        let Some(named) = self.free.get(name) else { return Ok(None) };
        if named.len() > 1 {
            return Err(ambiguity::message("live routines", name, named.keys()));
        }
        Ok(named.values().next().copied())
    }

    fn lost_create(&self, file: &str, name: &str) -> Problem {
        let reason = self.free_named(name).err().unwrap_or_else(|| {
            format!("{} is not in the part of the list that was read", text::cited(name))
        });
        let (file, lock) = (text::cited(file), Lock::path(&self.folder.path));
        Problem::new(
            format!("cannot tell what came of an interrupted create of {file}: {reason}"),
            format!(
                "look at {WEB_PAGE}; if it is there, `routines import --only ID` ties it, and if not, remove the file's entry from {}",
                lock.display()
            ),
        )
    }
}

impl<'a> Tie<'a> {
    pub(super) fn trigger(&self) -> Option<&'a Trigger> {
        match self {
            Self::Locked(trigger) | Self::Adopted(trigger) => Some(trigger),
            Self::New | Self::Deleted(_) => None,
        }
    }
}

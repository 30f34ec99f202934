//! Which live routine each file stands for.

use std::collections::{HashMap, HashSet};

use crate::error::Problem;
use crate::routine::definition::Definition;
use crate::routine::{Entry, Folder, Live, Lock, Pending, Trigger, TriggerId, WEB_PAGE, live};
use crate::text;

pub(in crate::routine) enum Tie<'a> {
    Locked(&'a Trigger),
    /// Found by its name alone.
    Adopted(&'a Trigger),
    New,
    /// The lock has an id that the service does not.
    Deleted(TriggerId),
}

/// Brings a lock up to date with the files and the service.
pub(in crate::routine) struct Ties<'a> {
    pub(in crate::routine) lock: Lock,
    folder: &'a Folder,
    live: &'a Live,
    by_name: HashMap<&'a str, Vec<&'a Trigger>>,
    taken: HashSet<TriggerId>,
}

impl<'a> Ties<'a> {
    pub(in crate::routine) fn new(folder: &'a Folder, live: &'a Live) -> Self {
        let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
        live.triggers().for_each(|it| by_name.entry(it.name()).or_default().push(it));
        let lock = folder.lock.clone();
        let taken = lock.ids().cloned().collect();
        let mut ties = Self { lock, folder, live, by_name, taken };
        ties.finish_creates();
        ties.follow_moved_files();
        ties
    }

    /// A create whose answer was lost either made a routine of that name, or did not happen.
    fn finish_creates(&mut self) {
        for (file, entry) in self.folder.lock.routines.iter().filter(|(_, it)| it.id.is_none()) {
            match self.free(&entry.name)[..] {
                [made] => {
                    self.adopt(file, made).pending = Some(Pending::Verify);
                }
                [] if self.live.is_complete() => _ = self.lock.routines.remove(file),
                _ => {}
            }
        }
    }

    fn follow_moved_files(&mut self) {
        let mut vanished: HashMap<String, Vec<String>> = HashMap::new();
        for file in self.removed_files() {
            vanished.entry(self.lock.routines[&file].name.clone()).or_default().push(file);
        }
        for Definition { file, name, .. } in self.folder.definitions() {
            if !self.lock.routines.contains_key(file)
                && let Some([old]) = vanished.get(name).map(Vec::as_slice)
                && let Some(entry) = self.lock.routines.remove(old)
            {
                self.lock.routines.insert(file.clone(), entry);
            }
        }
    }

    /// The files that the lock has and the folder does not.
    pub(in crate::routine) fn removed_files(&self) -> Vec<String> {
        let files = self.lock.routines.keys();
        files.filter(|file| !self.folder.files.contains_key(*file)).cloned().collect()
    }

    pub(in crate::routine) fn of(&mut self, definition: &Definition) -> Result<Tie<'a>, Problem> {
        let Definition { file, name, place, .. } = definition;
        let locked_id = self.lock.routines.get(file).and_then(|entry| entry.id.clone());
        if let Some(trigger) = self.locked(file)? {
            return Ok(Tie::Locked(trigger));
        }
        match self.free(name)[..] {
            [] => Ok(locked_id.map_or(Tie::New, Tie::Deleted)),
            [only] => {
                self.adopt(file, only);
                Ok(Tie::Adopted(only))
            }
            ref several => Err(Problem::new(
                live::ambiguity(name, several),
                "`routines import --only ID` ties the file to the one that you mean",
            )
            .at(place)),
        }
    }

    /// The live routine that the lock has for this file. An entry for a deleted one is dropped.
    pub(in crate::routine) fn locked(
        &mut self,
        file: &str,
    ) -> Result<Option<&'a Trigger>, Problem> {
        let Some(entry) = self.lock.routines.get(file) else { return Ok(None) };
        let Some(id) = &entry.id else { return Err(self.doubt(file, &entry.name)) };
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

    pub(in crate::routine) fn adopt(&mut self, file: &str, trigger: &Trigger) -> &mut Entry {
        self.taken.insert(trigger.id.clone());
        self.lock.tie(file, trigger)
    }

    pub(in crate::routine) fn is_taken(&self, trigger: &Trigger) -> bool {
        self.taken.contains(&trigger.id)
    }

    fn free(&self, name: &str) -> Vec<&'a Trigger> {
        let named = self.by_name.get(name).into_iter().flatten();
        named.copied().filter(|trigger| !self.is_taken(trigger)).collect()
    }

    fn doubt(&self, file: &str, name: &str) -> Problem {
        let reason = match &self.free(name)[..] {
            [] => format!("{} is not in the part of the list that was read", text::cited(name)),
            several => live::ambiguity(name, several),
        };
        Problem::new(
            format!(
                "cannot tell what came of an interrupted create of {}: {reason}",
                text::cited(file)
            ),
            format!(
                "look at {WEB_PAGE}; if it is there, `routines import --only ID` ties it, and if not, remove the file's entry from {}",
                Lock::path(&self.folder.path).display()
            ),
        )
    }
}

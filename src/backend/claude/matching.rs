//! Which live routine a file, or a name that the user typed, stands for.

use std::collections::{BTreeMap, HashMap, HashSet};

use anyhow::Result;

use super::api::{Service, Trigger, TriggerId, TriggerList, WEB_PAGE};
use super::lock::Pending;
use super::{BoundFolder, Lock, Routine};
use crate::error::Problem;
use crate::normalize::look_of;
use crate::routine::key;
use crate::{suggest, text};

/// Brings a lock up to date with the service.
pub(super) struct Matcher<'a> {
    pub(super) lock: Lock,
    folder: &'a BoundFolder,
    live: &'a TriggerList,
    /// The live routines that no file is bound to, by the letters and digits of their names.
    unbound: HashMap<String, Vec<&'a Trigger>>,
}

impl<'a> Matcher<'a> {
    pub(super) fn new(folder: &'a BoundFolder, live: &'a TriggerList) -> Self {
        let mut matcher = Self { lock: folder.lock.clone(), folder, live, unbound: HashMap::new() };
        let bound = folder.lock.keys_by_id();
        for trigger in live.iter().filter(|trigger| !bound.contains_key(&trigger.id)) {
            matcher.unbound.entry(letters(trigger.name())).or_default().push(trigger);
        }
        matcher.lock.github_triggers.forget_deleted(live);
        // A create whose answer was lost either made a routine of that name, or did not happen.
        for (key, entry) in folder.lock.routines.iter().filter(|(_, entry)| entry.id.is_none()) {
            match matcher.take_named(&entry.name) {
                Ok(Some(made)) => _ = matcher.lock.bind(key, made).begin(Pending::Verify),
                Ok(None) if live.is_complete => _ = matcher.lock.routines.remove(key),
                // The entry stays without an id, which `locked` turns into an error.
                _ => {}
            }
        }
        matcher
    }

    /// Returns the live routine that the lock has for this key.
    pub(super) fn locked(&mut self, key: &str) -> Result<Option<&'a Trigger>, Problem> {
        let Some(entry) = self.lock.routines.get(key) else { return Ok(None) };
        let file = || text::cited(key::file_of(key));
        let Some(id) = &entry.id else {
            return Err(Problem::new(
                format!("cannot tell what came of an interrupted create of {}", file()),
                format!(
                    "look at {WEB_PAGE}; if it is there, `routines import --only ID` binds it, and if not, remove the file's entry from the lock"
                ),
            ));
        };
        let found = self.live.get(id);
        if found.is_none() && !self.live.lacks(id) {
            return Err(Problem::new(
                format!("{}: its routine, {id}, is not in this partial list", file()),
                "add the other pages or that routine with another `--live`, or leave `--live` out",
            ));
        }
        Ok(found.inspect(|trigger| _ = self.lock.bind(key, trigger)))
    }

    /// Matches files to the `chosen` routines alone, so that an id can pick one of several with a name.
    pub(super) fn match_chosen(mut self, chosen: &[&Trigger]) -> Lock {
        let chosen: HashSet<_> = chosen.iter().map(|trigger| &trigger.id).collect();
        self.unbound.values_mut().for_each(|alike| alike.retain(|live| chosen.contains(&live.id)));
        for Routine { key, settings, github_triggers, .. } in self.folder.routines.values() {
            if self.lock.id_of(key).is_none_or(|id| self.live.lacks(id))
                && let Ok(Some(trigger)) = self.take_named(&settings.name)
            {
                self.lock.bind(key, trigger);
                self.lock.github_triggers.doubt(&trigger.id, github_triggers);
            }
        }
        self.lock
    }

    /// Takes the routine that has this name out of the unbound ones, unless several have it.
    pub(super) fn take_named(&mut self, name: &str) -> Result<Option<&'a Trigger>, Problem> {
        let Some(alike) = self.unbound.get_mut(&letters(name)) else { return Ok(None) };
        let has_exact = alike.iter().any(|live| live.name() == name);
        let fits = |other: &str| other == name || !has_exact && look_of(other) == look_of(name);
        let named = Vec::from_iter(alike.iter().copied().filter(|live| fits(live.name())));
        if named.len() > 1 {
            return Err(Problem::new(
                suggest::ambiguous("live routines", name, named.iter().map(|live| &live.id)),
                "`routines import --only ID` binds the file to the one that you mean",
            ));
        }
        alike.retain(|live| !fits(live.name()));
        Ok(named.first().copied())
    }

    /// Returns an unbound routine whose name differs from this at most in case and punctuation.
    pub(super) fn similar_to(&self, name: &str) -> Option<&'a Trigger> {
        self.unbound.get(&letters(name))?.last().copied()
    }

    pub(super) fn count_unbound(&self) -> usize {
        self.unbound.values().map(Vec::len).sum()
    }
}

fn letters(name: &str) -> String {
    look_of(name).to_lowercase().replace(|c: char| !c.is_alphanumeric(), "")
}

/// Returns the routine that a user means by a name, a file or an id.
pub(crate) fn find<'a>(
    typed: &str,
    live: &'a TriggerList,
    lock: &Lock,
) -> Result<&'a Trigger, Problem> {
    let (managed, mut by_rank) = (Vec::from_iter(lock.ids_known_as(typed)), BTreeMap::new());
    for trigger in live.iter() {
        let rank = match (trigger.name() == typed, managed.contains(&&trigger.id)) {
            _ if trigger.id.to_string() == typed => 1,
            (true, true) => 2,
            (true, false) => 3,
            (false, true) => 4,
            _ if look_of(trigger.name()).to_lowercase() == look_of(typed).to_lowercase() => 5,
            _ => continue,
        };
        by_rank.entry(rank).or_insert_with(Vec::new).push(trigger);
    }
    let Some((_, best)) = by_rank.pop_first() else {
        let mut hint = suggest::hint(typed, &Vec::from_iter(live.iter().map(Trigger::name)));
        if !live.is_complete {
            hint += " (the list is partial, but an id reaches any routine)";
        }
        return Err(Problem::new(format!("no routine is named {}", text::cited(typed)), hint));
    };
    if let [only] = best[..] {
        return Ok(only);
    }
    let choices = best.iter().map(|live| format!("{} ({})", live.id, text::cited(live.name())));
    Err(Problem::new(suggest::ambiguous("live routines", typed, choices), "give the id instead"))
}

/// Like [`find`], but asks the service. If the id is known, only the first page is listed.
pub(crate) fn fetch(typed: &str, service: &Service, lock: &Lock) -> Result<Trigger> {
    let ids: Vec<_> = lock.ids_known_as(typed).cloned().chain(TriggerId::typed(typed)).collect();
    if !ids.is_empty() {
        let live = service.list(1, ids)?;
        let found = find(typed, &live, lock);
        if found.is_ok() || live.is_complete {
            return Ok(found?.clone());
        }
    }
    Ok(find(typed, &service.list(Service::ALL_PAGES, [])?, lock)?.clone())
}

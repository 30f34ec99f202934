//! Pairing a folder's routines with those of the lock or a commit, when keys or names have changed.

use std::collections::{BTreeMap, HashMap, HashSet};

use super::api::{Field, Settings};
use super::lock::Digest;
use super::{Lock, Routine};
use crate::normalize::look_of;
use crate::routine::key;

/// What each key's routine is known by otherwise: its normalized name, and its prompt.
type Identities<'a> = BTreeMap<&'a str, (String, Option<Digest>)>;

type Routines = BTreeMap<String, Routine>;

/// Maps each new key to its old key, where the routine existed before.
pub(super) fn between<'a>(old: &'a Routines, new: &'a Routines) -> BTreeMap<&'a str, &'a str> {
    old_keys(identities(old), identities(new))
}

/// Moves each entry of the lock to its routine's new key. An entry whose file is `broken` stays.
pub(super) fn follow(lock: &mut Lock, routines: &Routines, broken: &HashSet<String>) {
    let digest = |settings: &Settings| Digest::of_value(&settings.value(Field::Name));
    let all = routines.values().map(|routine| &routine.settings);
    let names: HashMap<_, _> = all.filter_map(|one| Some((digest(one)?, &one.name))).collect();
    let entries = lock.routines.clone();
    let (mut old, mut new) = (Identities::new(), identities(routines));
    for (key, entry) in &entries {
        if broken.contains(key::file_of(key)) {
            new.remove(key.as_str());
            continue;
        }
        // The entry's name may come from an edit on the web, so the applied name is tried first.
        let applied = entry.applied(Field::Name).and_then(|digest| names.get(digest).copied());
        let name = look_of(applied.unwrap_or(&entry.name));
        old.insert(key, (name, entry.applied(Field::Prompt).cloned()));
    }
    lock.move_entries(&old_keys(old, new));
}

fn identities(routines: &Routines) -> Identities<'_> {
    let identity = |Routine { settings, .. }: &Routine| {
        (look_of(&settings.name), Digest::of_value(&settings.value(Field::Prompt)))
    };
    routines.iter().map(|(key, routine)| (key.as_str(), identity(routine))).collect()
}

fn old_keys<'a>(mut old: Identities<'a>, new: Identities<'a>) -> BTreeMap<&'a str, &'a str> {
    // A key holds the same routine if it kept its name or its prompt. The prompt does not count if
    // another key now has both it and the old name.
    let present: HashSet<_> = new.values().collect();
    let is_unmoved = |key: &&str, was: &mut (String, Option<Digest>)| {
        let Some((name, prompt)) = new.get(key) else { return false };
        *name == was.0 || *prompt == was.1 && !present.contains(&*was)
    };
    let mut pairs: BTreeMap<_, _> =
        old.extract_if(.., is_unmoved).map(|(key, _)| (key, key)).collect();
    let mut by_name: HashMap<_, Vec<_>> = HashMap::new();
    old.iter().for_each(|(key, (name, _))| by_name.entry(name.clone()).or_default().push(*key));
    let mut pair_by = |find: &mut dyn FnMut(&'a str, &Identities<'a>) -> Option<&'a str>| {
        for &key in new.keys() {
            let found = (!pairs.contains_key(key)).then(|| old.remove_entry(find(key, &old)?));
            pairs.extend(found.flatten().map(|(old_key, _)| (key, old_key)));
        }
    };
    pair_by(&mut |key, _| by_name.remove(&new[key].0).filter(|keys| keys.len() == 1)?.pop());
    pair_by(&mut |key, _| Some(key));
    // A part whose time changed gets a new key and a new name at once.
    pair_by(&mut |key, old| {
        let whole = key::without_part(key);
        let keys = old.range(whole..).map(|(key, _)| *key);
        keys.take_while(|key| key.starts_with(whole)).find(|old| key::without_part(old) == whole)
    });
    pairs
}

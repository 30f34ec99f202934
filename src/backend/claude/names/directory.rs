//! What is known of one kind of thing that files name: environments, or connectors.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use crate::context::Connector;
use crate::error::Problem;
use crate::{normalize, suggest, text};

#[derive(Default)]
pub(crate) struct Directory {
    pub(super) noun: &'static str,
    /// What to do about a name that is unknown, though the account may have it.
    pub(super) advice: &'static str,
    /// Whether the account's whole list was read, so that an unknown name is wrong for certain.
    pub(crate) is_complete: bool,
    pub(super) on_account: Index,
    /// The account's things by the names that the web page gives them, which may repeat.
    pub(super) on_the_web: Index,
    pub(super) in_lock: Index,
    pub(super) in_use: Index,
}

/// Maps each name or id that a file may use to the ids and the names of the things that have it.
#[derive(Default)]
pub(super) struct Index(HashMap<String, BTreeMap<String, String>>);

impl Directory {
    /// Returns an id and its name. It looks in the account, then in what the routine has as its `own`,
    /// the lock and other routines.
    pub(super) fn find(&self, typed: &str, own: &Index) -> Result<(String, String), Problem> {
        let noun = self.noun;
        let sources = [&self.on_account, &self.on_the_web, own, &self.in_lock, &self.in_use];
        let Some(matches) = sources.iter().find_map(|source| source.get(typed)) else {
            let all = sources.iter().flat_map(|source| source.0.values()).flatten();
            let known = text::distinct(BTreeSet::from_iter(all.map(|(_, name)| name)));
            let is_near = suggest::nearest(typed, known.iter().map(String::as_str)).is_some();
            let choice = suggest::hint(typed, &known);
            let hint = if self.is_complete || is_near { &choice } else { self.advice };
            let message = format!("no {noun} is known as {}", text::cited(typed));
            return Err(Problem::new(message, hint));
        };
        let [(id, name)] = Vec::from_iter(matches)[..] else {
            let message = suggest::ambiguous(&format!("{noun}s"), typed, matches.keys());
            return Err(Problem::new(message, "give the id instead"));
        };
        Ok((id.clone(), name.clone()))
    }

    pub(crate) fn name(&self, id: &str) -> Option<&str> {
        let names = [&self.on_account, &self.in_lock].map(|source| source.get(id)?.get(id));
        names.into_iter().flatten().map(|name| name.trim()).find(|name| !name.is_empty())
    }

    /// Whether the account is known not to have this id.
    pub(super) fn lacks(&self, id: &str) -> bool {
        self.is_complete && !self.on_account.has_id(id)
    }
}

impl Index {
    /// `name` is empty if it is not known.
    pub(super) fn add(&mut self, id: &str, name: &str, aliases: &[&str]) {
        for key in [id, name].iter().chain(aliases).filter(|key| !key.is_empty()) {
            let matches = self.0.entry(key_of(key)).or_default();
            matches.entry(id.to_owned()).or_insert_with(|| name.to_owned());
        }
    }

    /// Has a name stand for this id alone, if the id is among those that have it.
    pub(super) fn prefer(&mut self, name: &str, id: &str) {
        if let Some(matches) = self.0.get_mut(&key_of(name)).filter(|all| all.contains_key(id)) {
            matches.retain(|other, _| other == id);
        }
    }

    pub(super) fn has_id(&self, id: &str) -> bool {
        self.get(id).is_some_and(|matches| matches.contains_key(id))
    }

    pub(super) fn get(&self, typed: &str) -> Option<&BTreeMap<String, String>> {
        self.0.get(&key_of(typed))
    }
}

fn key_of(typed: &str) -> String {
    normalize::look_of(&Connector::canonical_id(typed)).to_lowercase()
}

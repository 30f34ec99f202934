//! The calls that would make the service match a folder, or the changes to a folder since a commit.

mod base;
mod change;
mod github;
mod live;
mod wanted;
mod warnings;

use std::collections::HashSet;

pub(crate) use self::change::{Action, Change};
pub(crate) use self::wanted::require_applied;
pub(super) use self::wanted::{needs_a_call, wanted};
use super::api::TriggerList;
use super::{BoundFolder, Conflict, Lock, Names, StateFolder};
use crate::context::Context;
use crate::error::Problem;
use crate::routine::key;
use crate::warning::Warning;

/// A value, or all that is wrong with one routine.
type Outcome<T = ()> = Result<T, Vec<Problem>>;

/// All that a plan or an import is made from.
pub(crate) struct Inputs {
    pub(crate) folder: BoundFolder,
    pub(crate) context: Context,
    pub(crate) live: TriggerList,
    pub(crate) names: Names,
}

#[derive(Default)]
pub(crate) struct Plan<'a> {
    pub(crate) changes: Vec<Change<'a>>,
    /// The routines that are left as they are, since a change would undo what was done elsewhere.
    pub(crate) skipped: Vec<Conflict>,
    /// The warnings that belong to no change: about the files, and about what no call would fix.
    pub(crate) warnings: Vec<Warning>,
    /// The partials and defaults that differ from the commit, in a plan against one.
    pub(crate) changed_partials: Vec<String>,
    pub(crate) unchanged: usize,
    pub(crate) unmanaged: usize,
    /// How many routines are passed over, since they run on GitHub Actions.
    pub(crate) elsewhere: usize,
    /// The lock as it should stand before the first call.
    pub(crate) lock: Lock,
}

// What a plan may touch. clap would show a doc comment here as the summary of each command.
#[derive(Default, clap::Args)]
pub(crate) struct Scope {
    /// Leave out all routines but this one. May be repeated
    #[arg(long, value_name = "FILE_OR_NAME")]
    pub(super) only: Vec<String>,

    /// Also change routines that were edited, paused or deleted elsewhere, after saving a copy
    #[arg(long)]
    pub(super) overwrite: bool,

    /// Let a file take over the live routine that has its name, though the lock does not know it
    #[arg(long)]
    pub(super) adopt: bool,

    /// Say what the routine's page shows of the GitHub triggers that are in doubt. Missing ones are sent
    #[arg(long, value_name = "STATE")]
    pub(super) github_triggers: Option<TriggerState>,

    /// Create routines even though the list is partial, and so may hide one of the same name
    #[arg(long)]
    pub(super) allow_partial_list: bool,

    #[arg(skip = StateFolder::of_user())]
    pub(super) state: StateFolder,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub(super) enum TriggerState {
    Present,
    Missing,
}

impl Inputs {
    pub(crate) fn new(folder: BoundFolder, context: Context, live: TriggerList) -> Self {
        Self { names: Names::new(&context, &folder.lock, &live), folder, context, live }
    }
}

impl Plan<'_> {
    /// Returns the plan's own warnings, and those of each change.
    pub(crate) fn warnings_mut(&mut self) -> impl Iterator<Item = &mut Vec<Warning>> {
        self.changes.iter_mut().map(|change| &mut change.warnings).chain([&mut self.warnings])
    }
}

impl Scope {
    pub(crate) fn includes(&self, key: &str, name: &str) -> bool {
        self.only.is_empty() || self.only.iter().any(|typed| key::is_meant_by(typed, key, name))
    }

    /// Returns the keys in scope, among the folder's and those of the `old` routines with their names.
    fn keys<'a>(
        &self,
        folder: &'a BoundFolder,
        old: impl Iterator<Item = (&'a String, &'a String)>,
    ) -> Result<HashSet<&'a String>, Problem> {
        let mut all = Vec::from_iter(folder.keys_and_names().chain(old));
        all.retain(|(key, name)| self.includes(key, name));
        let is_known = |typed| all.iter().any(|(key, name)| key::is_meant_by(typed, key, name));
        match self.only.iter().find(|typed| !is_known(typed.as_str())) {
            Some(typed) => Err(folder.no_such_routine(typed)),
            None => Ok(all.iter().map(|(key, _)| *key).collect()),
        }
    }
}

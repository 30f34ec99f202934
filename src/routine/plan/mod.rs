//! The calls that would make the service match a folder.

mod change;
mod report;
pub(super) mod ties;

use jiff::Timestamp;
use serde::Serialize;

pub(crate) use self::change::{Change, Kind};
use self::ties::{Tie, Ties};
use super::definition::Definition;
use super::resolved::Resolved;
use super::{Directory, Folder, Live, Lock, Pending};
use crate::context::Context;
use crate::error::{Problem, Problems};

/// Serialises as `routines plan --json`.
#[derive(Serialize)]
pub(crate) struct Plan<'a> {
    version: u32,
    pub(crate) changes: Vec<Change<'a>>,
    /// The lock as it should stand before the first call.
    #[serde(skip)]
    pub(crate) lock: Lock,
    #[serde(skip)]
    unchanged: usize,
    #[serde(skip)]
    unmanaged: usize,
    #[serde(skip)]
    directory: Directory<'a>,
    #[serde(skip)]
    now: Timestamp,
}

struct Planner<'a, 'd> {
    ties: Ties<'a>,
    directory: &'d Directory<'a>,
    may_create: bool,
    now: Timestamp,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        folder: &'a Folder,
        live: &'a Live,
        context: &'a Context,
        allow_partial_list: bool,
    ) -> Result<Self, Problems> {
        folder.require_sound()?;
        let (directory, now) = (Directory::new(context, &folder.lock, live), context.now);
        let may_create = live.is_complete() || allow_partial_list;
        let ties = Ties::new(folder, live);
        let mut planner = Planner { ties, directory: &directory, may_create, now };
        let mut outcomes: Vec<_> = folder.definitions().map(|it| planner.file(it)).collect();
        let unchanged = outcomes.iter().filter(|outcome| matches!(outcome, Ok(None))).count();
        for file in planner.ties.removed_files() {
            outcomes.push(planner.removed_file(&file).map_err(|problem| vec![problem]));
        }
        let (mut changes, mut problems) = (Vec::new(), Vec::new());
        for outcome in outcomes {
            outcome.map_or_else(|found| problems.extend(found), |change| changes.extend(change));
        }
        Problems::check(problems)?;
        let unmanaged = live.triggers().filter(|it| !planner.ties.is_taken(it)).count();
        let lock = planner.ties.lock;
        Ok(Self { version: 1, changes, lock, unchanged, unmanaged, directory, now })
    }
}

impl<'a> Planner<'a, '_> {
    fn file(&mut self, definition: &'a Definition) -> Result<Option<Change<'a>>, Vec<Problem>> {
        let tie = self.ties.of(definition).map_err(|problem| vec![problem])?;
        let live = match tie {
            Tie::Locked(trigger) | Tie::Adopted(trigger) => Some(trigger),
            Tie::New | Tie::Deleted(_) => None,
        };
        let routine = Resolved::new(definition, live, self.directory)?;
        routine.remember(&mut self.ties.lock);
        let entry = self.ties.lock.routines.get_mut(&definition.file);
        let change = match live.zip(entry) {
            Some((trigger, entry)) => {
                let is_unverified = entry.is_unverified() && !trigger.is_enabled();
                entry.pending = is_unverified.then_some(Pending::Verify);
                Change::update(routine, trigger, is_unverified, self.now)?
            }
            None if self.may_create => Some(Change::create(routine, self.now)?),
            None => {
                return Err(vec![Problem::new(
                    format!(
                        "{}: the list of routines is partial, so this one may exist already",
                        definition.place
                    ),
                    "if it does, `routines import --only ID` ties it; if not, add `--allow-partial-list`",
                )]);
            }
        };
        Ok(change.map(|change| change.with_warnings(&tie, self.directory, self.now)))
    }

    /// Once its routine is off, the entry goes, and the routine is no longer ours.
    fn removed_file(&mut self, file: &str) -> Result<Option<Change<'a>>, Problem> {
        let running = self.ties.locked(file)?.filter(|trigger| trigger.is_enabled());
        if running.is_none() {
            self.ties.lock.routines.remove(file);
        }
        Ok(running.map(|trigger| Change::disable(file, trigger)))
    }
}

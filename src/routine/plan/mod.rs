//! The calls that would make the service match a folder.

mod change;
mod report;
mod verify;
mod warnings;

use jiff::Timestamp;
use serde::Serialize;

pub(crate) use self::change::{Change, Kind};
use super::definition::Definition;
use super::resolved::Resolved;
use super::ties::Ties;
use super::{Catalog, Folder, Live, Lock, Pending};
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
    remarks: Vec<Remark>,
    #[serde(skip)]
    unchanged: usize,
    #[serde(skip)]
    unmanaged: usize,
    #[serde(skip)]
    catalog: Catalog<'a>,
    #[serde(skip)]
    now: Timestamp,
}

/// Something amiss with a file that has no change, since no call would mend it.
struct Remark {
    file: String,
    message: String,
}

struct Planner<'a> {
    folder: &'a Folder,
    ties: Ties<'a>,
    catalog: Catalog<'a>,
    may_create: bool,
    now: Timestamp,
    changes: Vec<Change<'a>>,
    remarks: Vec<Remark>,
    unchanged: usize,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(
        folder: &'a Folder,
        live: &'a Live,
        context: &'a Context,
        allow_partial_list: bool,
    ) -> Result<Self, Problems> {
        folder.require_sound()?;
        let mut planner = Planner {
            folder,
            ties: Ties::new(folder, live),
            catalog: Catalog::new(context, &folder.lock, live),
            may_create: live.is_complete() || allow_partial_list,
            now: context.now,
            changes: Vec::new(),
            remarks: Vec::new(),
            unchanged: 0,
        };
        let mut problems = Vec::new();
        for definition in folder.definitions() {
            problems.extend(planner.add_file(definition).err().unwrap_or_default());
        }
        for file in folder.removed_files() {
            problems.extend(planner.add_removed_file(file).err());
        }
        Problems::check(problems)?;
        let Planner { ties, catalog, now, changes, remarks, unchanged, .. } = planner;
        let unmanaged = live.triggers().filter(|trigger| ties.is_free(trigger)).count();
        let lock = ties.lock;
        Ok(Self { version: 1, changes, lock, remarks, unchanged, unmanaged, catalog, now })
    }
}

impl<'a> Planner<'a> {
    fn add_file(&mut self, definition: &'a Definition) -> Result<(), Vec<Problem>> {
        let (file, now) = (&definition.file, self.now);
        let tie = self.ties.settle(definition).map_err(|problem| vec![problem])?;
        let routine = Resolved::new(definition, tie.trigger(), &self.catalog)?;
        routine.remember(&mut self.ties.lock);
        let mut change = match tie.trigger() {
            None if self.may_create => Change::create(routine, now)?,
            None => return Err(vec![may_exist(definition)]),
            Some(live) => {
                let entry = self.ties.lock.tie(file, live);
                let is_unverified = entry.is_unverified() && !live.is_enabled();
                entry.pending = is_unverified.then_some(Pending::Verify);
                if routine.needs_no_call(live, now) {
                    self.unchanged += 1;
                    self.remark(file, warnings::without_change(&routine, live, now));
                    return Ok(());
                }
                // Once an edit is sent, going back to the imported text is an edit too.
                entry.imported.take_if(|_| !self.folder.is_as_imported(file));
                Change::update(routine, live, is_unverified, now)?
            }
        };
        change.warnings = warnings::about(&change, &tie, &self.catalog, now);
        self.changes.push(change);
        Ok(())
    }

    /// Once its routine is off, the entry goes, and the routine is no longer ours.
    fn add_removed_file(&mut self, file: &str) -> Result<(), Problem> {
        let Some(live) = self.ties.locked(file)? else { return Ok(()) };
        if live.is_enabled() {
            self.changes.push(Change::disable(file, live));
        } else {
            self.ties.lock.routines.remove(file);
            self.remark(file, Some(warnings::delete_on_the_web(live).message));
        }
        Ok(())
    }

    fn remark(&mut self, file: &str, message: Option<String>) {
        self.remarks.extend(message.map(|message| Remark { file: file.to_owned(), message }));
    }
}

fn may_exist(definition: &Definition) -> Problem {
    Problem::new(
        "the list of routines is partial, so this one may exist already",
        "if it does, `routines import --only ID` ties it; if not, add `--allow-partial-list`",
    )
    .at(&definition.place)
}

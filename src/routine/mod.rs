//! Routine files, and the [`RoutineSpec`]s that they state. Nothing here knows where a routine runs.

mod folder;
mod job;
pub(crate) mod key;
mod keys;
mod reader;
mod runner;
mod spec;
mod stray;
mod timetable;
mod trial;

pub(crate) use self::folder::Folder;
pub(crate) use self::runner::{Agent, Keyword, Runner};
pub(crate) use self::spec::{FileSpecs, RoutineSpec, Tools};
pub(crate) use self::stray::Stray;
pub(crate) use self::timetable::Timetable;
pub(crate) use self::trial::Trial;

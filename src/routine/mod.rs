//! Routine files, and the [`RoutineSpec`]s that they state. Nothing here knows where a routine runs.

mod file;
mod folder;
mod job;
pub(crate) mod key;
mod keys;
mod keyword;
mod reader;
mod runner;
mod spec;
mod stray;
#[cfg(test)]
mod tests;
mod timetable;
mod trial;

pub(crate) use self::file::FileSpecs;
pub(crate) use self::folder::Folder;
pub(crate) use self::keyword::Keyword;
pub(crate) use self::runner::{Agent, Runner};
pub(crate) use self::spec::{Reference, RoutineSpec, Tools};
pub(crate) use self::stray::Stray;
pub(crate) use self::timetable::Timetable;
pub(crate) use self::trial::Trial;

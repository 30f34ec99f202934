//! Routines on Claude's service.
//!
//! `lower` turns each spec into the service's routines, and a [`BoundFolder`] holds them with the
//! [`Lock`]. A [`Plan`] compares them with the live routines, and [`Apply`] makes its calls.
//! [`Import`] goes the other way, from live routines to files.

pub(crate) mod api;
mod apply;
mod check;
mod conflicts;
mod folder;
mod import;
mod lock;
mod lower;
mod matching;
mod names;
mod plan;
mod renames;
mod state_folder;
#[cfg(test)]
mod tests;

pub(crate) use self::apply::Apply;
pub(crate) use self::conflicts::{Conflict, Reason};
pub(crate) use self::folder::BoundFolder;
pub(crate) use self::import::{Import, ImportStatus};
pub(crate) use self::lock::Lock;
pub(crate) use self::lower::{Routine, USUAL_TOOLS, is_claude_model, mistakes};
pub(crate) use self::matching::{fetch, find};
use self::names::Names;
pub(crate) use self::plan::{Action, Change, Inputs, Plan, Scope, require_applied};
use self::state_folder::StateFolder;

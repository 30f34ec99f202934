//! Routines as files, the service's copy of them, and the calls that bring the two together.
//!
//! The service calls a routine a trigger, and so do the types that hold its copy.

mod ambiguity;
mod call;
mod catalog;
mod check;
mod connection;
mod definition;
mod folder;
mod import;
mod job;
mod live;
mod lock;
mod loose;
mod overview;
mod part;
mod plan;
mod reader;
mod reply;
mod resolved;
pub(crate) mod rules;
mod shape;
mod stored_schedule;
mod ties;
mod timing;
mod trigger;

pub(crate) use self::call::Call;
pub(crate) use self::catalog::Catalog;
pub(crate) use self::check::check;
pub(crate) use self::folder::Folder;
pub(crate) use self::import::import;
pub(crate) use self::live::Live;
pub(crate) use self::lock::{Entry, Lock, Pending};
pub(crate) use self::overview::Overview;
pub(crate) use self::plan::{Change, Kind, Plan};
pub(crate) use self::reply::Reply;
pub(crate) use self::trigger::{Trigger, TriggerId};

/// Where a person can see, and delete, every routine.
pub(crate) const WEB_PAGE: &str = "https://claude.ai/code/routines";

//! The service's side of a routine, which it calls a trigger: settings, calls, replies and rules.
//!
//! Nothing here knows of routine files, locks or the terminal.

mod call;
mod checkouts;
mod connection;
pub(crate) mod extra;
mod github;
mod id;
mod leaves;
mod list;
mod live_extra;
mod messages;
mod reader;
mod reply;
pub(crate) mod rules;
mod runs;
mod saved;
pub(crate) mod secrets;
mod service;
mod settings;
mod state;
mod stored_schedule;
mod trigger;
mod webhook;
mod wire;

pub(crate) use self::call::Call;
pub(crate) use self::checkouts::stray_outcomes;
pub(crate) use self::connection::Connection;
pub(crate) use self::github::GithubTrigger;
pub(crate) use self::id::{RunId, TriggerId, WEB_PAGE};
pub(crate) use self::list::TriggerList;
pub(crate) use self::messages::normalize_prompt;
pub(crate) use self::reply::{NotAReply, Reply};
pub(crate) use self::service::{BeforeSending, Service};
pub(crate) use self::settings::{Baseline, Channel, Field, Settings};
pub(crate) use self::state::{LastRun, RunStatus, Trouble};
pub(crate) use self::stored_schedule::StoredSchedule;
pub(crate) use self::trigger::Trigger;

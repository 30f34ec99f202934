//! The service's side of a routine, which it calls a trigger: settings, calls, replies and rules.
//!
//! Nothing here knows of routine files, locks or the terminal.

mod body;
mod call;
mod checkouts;
mod connection;
pub(crate) mod extra;
mod github;
mod leaves;
mod list;
mod messages;
mod reply;
pub(crate) mod rules;
mod runs;
pub(crate) mod secrets;
mod service;
mod settings;
mod stored_schedule;
mod trigger;
mod trouble;
mod wire;

pub(crate) use self::call::{Call, RunId, TriggerId, WEB_PAGE};
pub(crate) use self::checkouts::stray_outcomes;
pub(crate) use self::connection::Connection;
pub(crate) use self::github::GithubTrigger;
pub(crate) use self::list::TriggerList;
pub(crate) use self::messages::normalize_prompt;
pub(crate) use self::reply::{NotAReply, Reply};
pub(crate) use self::service::{BeforeSending, Service};
pub(crate) use self::settings::{CHANNELS, Field, Settings};
pub(crate) use self::stored_schedule::StoredSchedule;
pub(crate) use self::trigger::{LastRun, RunStatus, Trigger};
pub(crate) use self::trouble::Trouble;

//! Time: zones, instants and schedules. Nothing here reads a clock.
//!
//! Text is read into a [`Schedule`], which has one [`Part`] for each cron line or single run. A
//! [`Query`] does that for a user, and gives an [`Answer`] or a [`Refusal`].

mod answer;
mod calendar;
mod condition;
mod cron;
mod date_rule;
mod description;
mod english;
mod entry;
mod expression;
mod field;
mod instant;
mod limits;
mod part;
mod parts;
mod phrase;
mod query;
mod read;
mod recurrence;
mod refusal;
mod run_if;
mod runs;
mod service;
mod set;
#[cfg(test)]
mod tests;
mod warning;
mod zone;

pub(crate) use self::answer::Answer;
pub(crate) use self::entry::Entry;
pub(crate) use self::instant::parse_instant;
pub(crate) use self::limits::Limits;
pub(crate) use self::part::Part;
pub(crate) use self::parts::Schedule;
pub(crate) use self::query::Query;
pub(crate) use self::refusal::{Refusal, RefusalKind};
pub(crate) use self::zone::Zone;

//! Time: zones, instants and schedules. Nothing here reads a clock.
//!
//! Text is read into a [`Schedule`], which has one [`Part`] for each cron line or single run. A
//! [`Query`] does that for a user, and gives an [`Answer`] or a [`Refusal`].

mod answer;
mod calendar;
mod cron;
mod date_rule;
mod description;
mod entry;
mod expression;
mod instant;
mod part;
mod parts;
mod phrase;
mod read;
mod reading;
mod recurrence;
mod refusal;
mod run_if;
mod set;
#[cfg(test)]
mod tests;
mod warning;
mod zone;

pub(crate) use self::answer::{Answer, Query};
use self::calendar::Calendar;
use self::cron::{Cron, DAY, Minutes};
use self::date_rule::{Condition, DateRule, Nth, Period};
use self::description::{MONTHS, WEEKDAYS};
pub(crate) use self::entry::Entry;
pub(crate) use self::instant::parse_instant;
pub(crate) use self::part::Part;
use self::part::Timing;
pub(crate) use self::parts::Schedule;
use self::reading::Reading;
pub(crate) use self::reading::{Limits, Purpose};
use self::refusal::Result;
pub(crate) use self::refusal::{Refusal, RefusalKind};
use self::set::Set;
pub(crate) use self::zone::Zone;

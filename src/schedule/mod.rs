//! Time: zones, instants and schedules. Nothing here reads a clock.

mod calendar;
mod cron;
mod description;
mod expression;
mod field;
mod instant;
mod phrase;
mod preview;
mod query;
mod refusal;
mod runs;
mod set;
#[cfg(test)]
mod tests;
mod timing;
mod warning;
mod zone;

pub(crate) use instant::parse_instant;
pub(crate) use preview::Preview;
pub(crate) use query::Query;
pub(crate) use refusal::Refusal;
#[allow(unused_imports, reason = "no command branches on the kind yet")]
pub(crate) use refusal::RefusalKind;
pub(crate) use timing::Schedule;
#[allow(unused_imports, reason = "no command branches on a warning yet")]
pub(crate) use warning::{Warning, WarningCode};
pub(crate) use zone::Zone;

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
pub(crate) use timing::Schedule;
pub(crate) use warning::Warning;
pub(crate) use zone::Zone;

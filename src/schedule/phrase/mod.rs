//! Reading a schedule in English.

use jiff::Timestamp;

use super::{Refusal, Schedule, Zone, parse_instant};

pub(super) fn read(
    typed: &str,
    named: Option<Zone>,
    zone: &Zone,
    _now: Timestamp,
) -> Result<Schedule, Refusal> {
    Ok(Schedule::once(parse_instant(typed)?, named.as_ref().unwrap_or(zone)))
}

//! Time: zones, instants and schedules. Nothing here reads a clock.

mod instant;
mod zone;

pub(crate) use instant::parse_instant;
pub(crate) use zone::Zone;

//! Reading an instant that the user typed.

use jiff::Timestamp;

use super::refusal::YEARS;
use super::{Refusal, Result};
use crate::error::Problem;
use crate::text::cited;

/// Reads RFC 3339, from 1970 to 8999, which leaves date arithmetic room on both sides.
pub(crate) fn parse_instant(typed: &str) -> Result<Timestamp, Problem> {
    let instant = with_offset_joined(typed.trim()).parse().map_err(|_| {
        let hint = "write it as `2027-01-13T12:00:00Z` or `2027-01-13T13:00:00+01:00`";
        Problem::new(format!("{} is not a date and time with a UTC offset", cited(typed)), hint)
    })?;
    in_range(instant).map_err(|_| Problem::new(format!("{} is out of range", cited(typed)), YEARS))
}

/// Reads a schedule if it is a date and time with a UTC offset, as programs print them.
pub(super) fn in_schedule(typed: &str) -> Result<Option<Timestamp>> {
    let joined = with_offset_joined(typed);
    let Ok(instant) = joined.parse() else { return Ok(None) };
    let times = joined.split_once(' ').and_then(|(_, times)| times.split_once('-'));
    if let Some((first, last)) = times.filter(|(a, b)| a.len() == b.len() && a < b) {
        return Err(Refusal::invalid(
            format!("`{first}-{last}` could be a range of hours, or a time and its UTC offset"),
            "a one-off has one time; with an offset, write it as `2027-03-05T09:00:00-05:00`",
        ));
    }
    in_range(instant).map(Some)
}

pub(super) fn in_range(instant: Timestamp) -> Result<Timestamp> {
    const YEAR_9000: i64 = 221_845_392_000;
    (0..YEAR_9000).contains(&instant.as_second()).then_some(instant).ok_or_else(Refusal::too_far)
}

/// git and Go print a space before the offset.
fn with_offset_joined(typed: &str) -> String {
    typed.replace(" +", "+").replace(" -", "-")
}

//! Reading an instant that the user typed.

use jiff::Timestamp;

use crate::error::Problem;
use crate::text;

/// Reads RFC 3339, from 1970 to 8999, which leaves date arithmetic room on both sides.
pub(crate) fn parse_instant(typed: &str) -> Result<Timestamp, Problem> {
    let problem = |what: &str, hint| Problem::new(format!("{} {what}", text::cited(typed)), hint);
    let instant: Timestamp = with_offset_joined(typed.trim()).parse().map_err(|_| {
        problem(
            "is not a date and time with a UTC offset",
            "write it as `2027-01-13T12:00:00Z` or `2027-01-13T13:00:00+01:00`",
        )
    })?;
    if is_in_range(instant) {
        Ok(instant)
    } else {
        Err(problem("is out of range", "use a year from 1970 to 8999"))
    }
}

/// git and Go print a space before the offset.
pub(super) fn with_offset_joined(typed: &str) -> String {
    typed.replace(" +", "+").replace(" -", "-")
}

pub(super) fn is_in_range(instant: Timestamp) -> bool {
    const YEAR_9000: i64 = 221_845_392_000;
    (0..YEAR_9000).contains(&instant.as_second())
}

//! Reading a schedule from text, which may be cron, an instant or English.

use jiff::Timestamp;

use super::{Limits, Part, Purpose, Reading, Refusal, Result, Schedule, Timing, Zone};
use super::{expression, instant, phrase};
use crate::normalize;

/// Several times the longest real schedule. It bounds the time that parsing takes.
const MAX_BYTES: usize = 1000;

impl Schedule {
    /// Reads a schedule on the clock of `home`, unless the text names another zone.
    ///
    /// It may lie in the past, and a one-off may count from now: see [`Self::upcoming`] and
    /// [`Part::is_relative`].
    pub(crate) fn read(
        typed: &str,
        home: &Zone,
        purpose: Purpose,
        limits: Limits,
        now: Timestamp,
    ) -> Result<Self> {
        let (named, rest) = split(typed)?;
        let mut reading = Reading { home, named, now, purpose, limits, warnings: Vec::new() };
        let schedule = if matches!(purpose, Purpose::Service) || expression::looks_like_cron(rest) {
            expression::parse(rest, &mut reading).map(|timings| reading.into_schedule(timings))?
        } else if let Some(at) = instant::in_schedule(rest)? {
            // With its offset, it means the same for every reader.
            reading.named = Some(reading.zone().clone());
            reading.into_schedule(vec![Timing::Once { at, is_relative: false }])
        } else {
            phrase::read(rest, reading)?
        };
        if !matches!(purpose, Purpose::Request { .. } | Purpose::File { .. }) {
            schedule.single()?;
        }
        Ok(schedule)
    }
}

impl Part {
    /// Reads a `cron_expression` as the service does: cron only, and in UTC unless it names a zone.
    pub(crate) fn from_service(typed: &str) -> Result<Self> {
        let (utc, any_time) = (Zone::utc(), Timestamp::UNIX_EPOCH);
        Schedule::read(typed, &utc, Purpose::Service, Limits::CLAUDE, any_time)?.single().cloned()
    }
}

/// The text without the white space and quotes around it.
pub(super) fn bare(typed: &str) -> &str {
    normalize::unquoted(typed.trim_start_matches('\u{feff}').trim())
}

/// Trims the text, and splits off the zone of a leading `CRON_TZ=Europe/Berlin`.
pub(super) fn split(typed: &str) -> Result<(Option<Zone>, &str)> {
    let hint = "write one such as `every weekday at 9am`, `tomorrow at 3pm` or `7 9 * * 1-5`";
    if typed.len() > MAX_BYTES {
        let message = format!("the schedule is longer than {MAX_BYTES} bytes");
        return Err(Refusal::invalid(message, hint));
    }
    let (first, rest) = bare(typed).split_once(char::is_whitespace).unwrap_or((bare(typed), ""));
    let (zone, rest) = match first.split_once('=') {
        Some((key, name)) if ["CRON_TZ", "TZ"].contains(&&*key.to_ascii_uppercase()) => {
            (Some(normalize::unquoted(name).parse()?), rest.trim_start())
        }
        _ => (None, bare(typed)),
    };
    if rest.is_empty() {
        return Err(Refusal::invalid("the schedule is empty", hint));
    }
    Ok((zone, rest))
}

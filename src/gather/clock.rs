//! The time and the time zone.

use std::env;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use super::sources::Sources;
use crate::context::Note;
use crate::error::Problem;
use crate::schedule::Zone;
use crate::text;

/// The machine's time is cut to the second, which is all that a prompt or a fixture needs.
pub(crate) fn now(sources: &Sources) -> Timestamp {
    sources.layers().find_map(|facts| facts.now).unwrap_or_else(|| {
        let now = Timestamp::now();
        Timestamp::from_second(now.as_second()).unwrap_or(now)
    })
}

/// Like [`zone`], but UTC stands in for a zone that has no name, and a note says so.
pub(crate) fn zone_or_utc(sources: &Sources, notes: &mut Vec<Note>) -> Zone {
    zone(sources).unwrap_or_else(|Problem { message, hint, .. }| {
        let message = format!("{message}, so UTC stands in; {hint}");
        notes.push(Note::new(Note::TIMEZONE_UNKNOWN, message));
        Zone::utc()
    })
}

pub(crate) fn zone(sources: &Sources) -> Result<Zone, Problem> {
    if let Some(zone) = sources.layers().find_map(|facts| facts.timezone.clone()) {
        return Ok(zone);
    }
    let variable = env::var_os("TZ").map(|value| value.to_string_lossy().into_owned());
    let zone = match variable.as_deref() {
        // jiff would give the name too, but it first scans the whole zoneinfo folder.
        None => iana_time_zone::get_timezone().ok().and_then(|name| Zone::named(&name)),
        Some("") => Some(Zone::utc()),
        Some(value) => Zone::named(value.trim_start_matches(':'))
            .or_else(|| Zone::named(TimeZone::try_system().ok()?.iana_name()?)),
    };
    zone.ok_or_else(|| {
        let message = match variable {
            Some(value) => format!("TZ is {}, which names no IANA time zone", text::cited(&value)),
            None => "this machine's time zone has no IANA name".to_owned(),
        };
        Problem::new(message, "name one, as in `--timezone Europe/Berlin`")
    })
}

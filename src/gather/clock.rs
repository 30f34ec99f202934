//! The machine's time and time zone.

use std::env;
use std::path::Path;

use jiff::Timestamp;
use jiff::tz::TimeZone;

use crate::error::Problem;
use crate::schedule::Zone;
use crate::system::file;
use crate::text;

/// To the second, which is all that a prompt or a fixture needs.
pub(crate) fn now() -> Timestamp {
    let now = Timestamp::now();
    Timestamp::from_second(now.as_second()).unwrap_or(now)
}

pub(crate) fn zone() -> Result<Zone, Problem> {
    let variable = env::var_os("TZ").map(|name| name.to_string_lossy().into_owned());
    let found = match variable.as_deref() {
        // As in the C library.
        Some("") => Some(Zone::utc()),
        Some(value) => {
            let value = value.trim_start_matches(':');
            named_in(value).or_else(|| linked_zone(value)).or_else(system_zone)
        }
        None => linked_zone("/etc/localtime").or_else(system_zone).or_else(debian_zone),
    };
    found.ok_or_else(|| {
        let message = match variable {
            Some(value) => format!("TZ is {}, which names no IANA time zone", text::cited(&value)),
            None => "this machine's time zone has no IANA name".to_owned(),
        };
        Problem::new(message, "name one, as in `--timezone Europe/Berlin`")
    })
}

/// The zone in a name or in the path of a zoneinfo file.
fn named_in(text: &str) -> Option<Zone> {
    let name = text.rsplit("zoneinfo/").next()?;
    Zone::named(name.strip_prefix("posix/").unwrap_or(name))
}

/// The common case, without the scan of the zoneinfo folder that jiff starts with.
fn linked_zone(link: &str) -> Option<Zone> {
    named_in(std::fs::read_link(link).ok()?.to_str()?)
}

fn system_zone() -> Option<Zone> {
    let rules = TimeZone::try_system().ok()?;
    rules.iana_name().and_then(named_in).or_else(|| fixed_zone(&rules))
}

/// A rule such as `JST-9` has no name, but one offset for all time has an exact equivalent.
fn fixed_zone(rules: &TimeZone) -> Option<Zone> {
    let seconds = rules.to_offset(now()).seconds();
    if seconds % 3600 != 0 || rules.following(now()).next().is_some() {
        return None;
    }
    match seconds / 3600 {
        0 => Some(Zone::utc()),
        hours => Zone::named(&format!("Etc/GMT{:+}", -hours)),
    }
}

/// Containers often hold a copy of the zone file, and its name beside it.
fn debian_zone() -> Option<Zone> {
    named_in(file::read_text(Path::new("/etc/timezone"), file::KIB).ok()?.trim())
}

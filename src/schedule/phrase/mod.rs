//! Reading a schedule in English: text to words, words to clauses, clauses to a schedule.
//!
//! Every word must land in a clause and every clause must be used, or the phrase is refused.

mod clause;
mod dates;
mod grammar;
mod limits;
mod one_off;
mod place;
mod repeating;
mod time;
mod time_of_day;
mod token;
mod words;

use jiff::Timestamp;

use self::clause::{Clause, Clauses, take};
use super::timing::Timing;
use super::{Refusal, Schedule, Zone, parse_instant};

/// `named` is the zone of a `CRON_TZ=` prefix, and `home` applies if no zone is named at all.
pub(super) fn read(
    typed: &str,
    named: Option<Zone>,
    home: &Zone,
    now: Timestamp,
) -> Result<Schedule, Refusal> {
    if typed.parse::<Timestamp>().is_ok() {
        return Ok(Schedule::once(parse_instant(typed)?, named.as_ref().unwrap_or(home)));
    }
    let mut clauses = grammar::clauses(typed)?;
    let named = zone(&mut clauses, named)?;
    let names_its_zone = named.is_some();
    let zone = named.unwrap_or_else(|| home.clone());
    let timing = if one_off::is_meant(&clauses) {
        one_off::timing(&mut clauses, &zone, now)?
    } else {
        Timing::Repeating(repeating::cron(&mut clauses)?)
    };
    Ok(Schedule { timing, zone, names_its_zone, notes: clauses.notes })
}

fn zone(clauses: &mut Clauses, mut named: Option<Zone>) -> Result<Option<Zone>, Refusal> {
    while let Some(zone) = take!(clauses, Clause::Zone(zone) => zone.clone()) {
        if let Some(other) = named.filter(|other| *other != zone) {
            return Err(Refusal::invalid(
                format!("the schedule names both {other} and {zone}"),
                "keep one zone",
            ));
        }
        named = Some(zone);
    }
    Ok(named)
}

//! Schedules, tested through the interface that the rest of the program uses.

mod expressions;
mod mutations;
mod phrases;
mod properties;

use jiff::Timestamp;
use serde_json::Value;

use super::refusal::RefusalKind;
use super::{Preview, Refusal, Schedule, Zone};

/// A Wednesday.
const NOW: &str = "2027-01-13T12:00:00Z";

fn at(instant: &str) -> Timestamp {
    instant.parse().unwrap()
}

fn zone(name: &str) -> Zone {
    name.parse().unwrap()
}

fn read(typed: &str) -> Result<Schedule, Refusal> {
    Schedule::read(typed, &zone("Europe/Berlin"), at(NOW))
}

/// What `cron --json` prints, or its `error`.
fn json(typed: &str, timezone: &str, now: &str) -> Value {
    let (zone, now) = (zone(timezone), at(now));
    match Schedule::read(typed, &zone, now).and_then(|schedule| schedule.upcoming(now)) {
        Ok(schedule) => serde_json::to_value(Preview::new(&schedule, &zone, now, 5)).unwrap(),
        Err(refusal) => serde_json::to_value(refusal).unwrap(),
    }
}

fn column(rows: &Value, key: &str) -> Vec<Value> {
    rows.as_array().unwrap().iter().map(|row| row[key].clone()).collect()
}

//! Schedules, tested through the interface that the rest of the program uses.

mod expressions;
mod hints;
mod phrases;
mod properties;
mod recurrences;

use jiff::Timestamp;
use serde_json::{Value, json};

use super::{Answer, Limits, Part, Purpose, Query, Refusal, RefusalKind, Schedule, Zone};

/// A Wednesday.
const NOW: &str = "2027-01-13T12:00:00Z";

const PHRASES: &str = include_str!("../../../tests/vectors/phrases.txt");
const ANY: &str = include_str!("../../../tests/vectors/any.txt");

fn at(instant: &str) -> Timestamp {
    instant.parse().unwrap()
}

fn zone(name: &str) -> Zone {
    name.parse().unwrap()
}

fn read(typed: &str) -> Result<Part, Refusal> {
    read_in(typed, &zone("Europe/Berlin"))
}

fn read_in(typed: &str, zone: &Zone) -> Result<Part, Refusal> {
    Schedule::read(typed, zone, Purpose::Filter, Limits::CLAUDE, at(NOW))?.single().cloned()
}

fn query<'a>(typed: &'a str, timezone: &str, now: &str) -> Query<'a> {
    let home = Ok(zone(timezone));
    Query { typed, home, in_utc: false, now: at(now), count: 5 }
}

/// What `cron --json` prints, or its `error`.
fn json(typed: &str, timezone: &str, now: &str) -> Value {
    let answer = query(typed, timezone, now).single();
    answer.map_or_else(|refusal| json!(refusal), |answer| json!(answer))
}

/// What `cron --any` answers.
fn any(typed: &str, name: Option<&str>) -> Result<Answer, Refusal> {
    query(typed, "Europe/Berlin", NOW).any(name)
}

fn text<'a>(row: &'a Value, key: &str) -> &'a str {
    row[key].as_str().unwrap_or_else(|| panic!("{row} has no text at `{key}`"))
}

/// The rows of a file of examples, each as its input and what that means.
fn table(text: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let rows = text.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    rows.map(|row| row.split_once(" => ").unwrap())
}

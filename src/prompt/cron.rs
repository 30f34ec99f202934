//! The `cron` filter: what `cron --json` prints, for templates.

use std::fmt;
use std::sync::Arc;

use jiff::Timestamp;
use minijinja::value::{Enumerator, Object, Serde};
use minijinja::{Error, State, Value};

use super::diagnostic::failure;
use super::engine;
use crate::error::Problem;
use crate::schedule::{Preview, Schedule, Zone, parse_instant};

/// The fields that stay true however late a stored text is read.
const TIMELESS: [&str; 5] = ["description", "timezone", "cron", "cron_expression", "run_once_at"];

/// Prints as the value to send, and has the preview's fields.
#[derive(Debug)]
struct Reading {
    to_send: String,
    fields: Value,
    is_timeless: bool,
}

pub(super) fn filter(state: &State, typed: String, zone: Option<String>) -> Result<Value, Error> {
    state.consume_fuel(engine::SLOW_CALL)?;
    let variable =
        |name| state.lookup(name).filter(|it| !it.is_undefined()).map(|it| it.to_string());
    read(&typed, zone.or_else(|| variable("timezone")), variable("now"))
        .map(Value::from_object)
        .map_err(failure)
}

fn read(typed: &str, zone: Option<String>, now: Option<String>) -> Result<Reading, Problem> {
    let zone: Zone = zone
        .ok_or_else(|| {
            Problem::new("`cron` has no time zone", "name one: `cron(\"Europe/Berlin\")`")
        })?
        .parse()?;
    let stated = now.as_deref().map(parse_instant).transpose()?;
    let now = stated.unwrap_or(Timestamp::UNIX_EPOCH);
    let schedule = Schedule::read(typed, &zone, now)?.upcoming(now)?;
    if stated.is_none() && schedule.is_relative() {
        let hint = "give a full date, such as `2027-03-05 09:00`";
        return Err(Problem::new("this text is stored, so it has no `now` to count from", hint));
    }
    let once = schedule.run_once_at().map(|at| at.to_string());
    Ok(Reading {
        to_send: schedule.cron_expression().or(once).unwrap_or_default(),
        fields: Serde(Preview::new(&schedule, &zone, now, Preview::USUAL_COUNT)).into(),
        is_timeless: stated.is_none(),
    })
}

impl Object for Reading {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        let name = key.as_str().filter(|name| !self.is_timeless || TIMELESS.contains(name))?;
        self.fields.get_attr(name).ok().filter(|value| !value.is_undefined())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        let keys = self.fields.try_iter().into_iter().flatten();
        Enumerator::Values(keys.filter(|key| self.get_value(key).is_some()).collect())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.to_send)
    }
}

//! What `cron --json` prints, for templates: the `cron` filter and the `schedule` variable.

use std::fmt;
use std::sync::{Arc, LazyLock};

use jiff::Timestamp;
use minijinja::value::{Enumerator, Object, Serde};
use minijinja::{Error, State, Value};

use crate::context::Context;
use crate::error::Problem;
use crate::input::value::{self, Mapping};
use crate::schedule::{Answer, Limits, Purpose, Query, Schedule, Zone, parse_instant};

/// The fields that do not depend on the current time, and so are safe in stored text.
const TIME_INDEPENDENT_FIELDS: [&str; 5] =
    ["description", "timezone", "cron", "cron_expression", "run_once_at"];

/// Reading a schedule takes as long as this many instructions.
const FUEL: u64 = 1_000;

/// Prints as the value to send, and has the fields of an [`Answer`].
#[derive(Debug)]
struct CronValue {
    text: String,
    fields: Value,
}

/// The `schedule` variable, which is none unless the whole request is a schedule. The request is
/// parsed only if a template uses this.
#[derive(Debug)]
pub(super) struct RequestSchedule(pub(super) LazyLock<Value, Box<dyn FnOnce() -> Value + Send>>);

impl RequestSchedule {
    pub(super) fn new(context: &Context) -> Self {
        let (request, zone, now) = (context.request.clone(), context.timezone.clone(), context.now);
        Self(LazyLock::new(Box::new(move || {
            let (home, count) = (Ok(zone), Answer::DEFAULT_COUNT);
            let query = |typed| Query { typed, home, in_utc: false, now, count };
            Serde(request.as_deref().and_then(|typed| query(typed).if_any())).into()
        })))
    }
}

impl Object for RequestSchedule {}

pub(super) fn filter(state: &State, typed: String, zone: Option<String>) -> Result<Value, Error> {
    state.consume_fuel(FUEL)?;
    let variable = |name| {
        state.lookup(name).filter(|value| !value.is_undefined()).map(|value| value.to_string())
    };
    Ok(Value::from_object(read(&typed, zone.or_else(|| variable("timezone")), variable("now"))?))
}

fn read(typed: &str, zone: Option<String>, now: Option<String>) -> Result<CronValue, Problem> {
    let no_zone = || Problem::new("`cron` has no time zone", "name one: `cron(\"Europe/Berlin\")`");
    let zone: Zone = zone.ok_or_else(no_zone)?.parse()?;
    let stated = now.as_deref().map(parse_instant).transpose()?;
    let now = stated.unwrap_or(Timestamp::UNIX_EPOCH);
    let schedule =
        Schedule::read(typed, &zone, Purpose::Filter, Limits::CLAUDE, now)?.upcoming(now)?;
    let part = schedule.single()?;
    if stated.is_none() && part.is_relative() {
        let hint = "give a full date, such as `2027-03-05 09:00`";
        let message = "a built skill or a routine's prompt has no `now` to count from";
        return Err(Problem::new(message, hint));
    }
    let text = part.cron_expression().or(part.run_once_at().map(|at| at.to_string()));
    let answer = Serde(Answer::new(&schedule, &zone, now, Answer::DEFAULT_COUNT)).into();
    let fields = value::entries(&answer).into_iter().flatten().filter(|(key, _)| {
        stated.is_some() || TIME_INDEPENDENT_FIELDS.contains(&key.as_str().unwrap_or_default())
    });
    Ok(CronValue { text: text.unwrap_or_default(), fields: Mapping::from_iter(fields).into() })
}

impl Object for CronValue {
    fn get_value(self: &Arc<Self>, key: &Value) -> Option<Value> {
        self.fields.as_object()?.get_value(key)
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.fields.try_iter().into_iter().flatten().collect())
    }

    fn render(self: &Arc<Self>, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

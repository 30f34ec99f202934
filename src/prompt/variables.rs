//! What a template sees: the context, and what follows from it.

use jiff::Timestamp;
use serde::Serialize;

use crate::context::Context;
use crate::schedule::Zone;

/// How many environments, connectors or notes the built-in prompt shows.
const LIST_LIMIT: usize = 100;

#[derive(Serialize)]
pub(super) struct Variables<'a> {
    #[serde(flatten)]
    context: &'a Context,
    clock: Clock,
    list_limit: usize,
}

#[derive(Serialize)]
struct Clock {
    #[serde(flatten)]
    now: LocalTime,
    next_change: Option<LocalTime>,
}

#[derive(Serialize)]
struct LocalTime {
    date: String,
    time: String,
    weekday: String,
    offset: String,
}

impl<'a> Variables<'a> {
    pub(super) fn new(context: &'a Context) -> Self {
        let local = |instant| LocalTime::new(instant, &context.timezone);
        let next_change = context.timezone.next_offset_change(context.now).map(local);
        Self {
            context,
            clock: Clock { now: local(context.now), next_change },
            list_limit: LIST_LIMIT,
        }
    }
}

impl LocalTime {
    fn new(instant: Timestamp, zone: &Zone) -> Self {
        let local = zone.local(instant);
        let [date, time, weekday, offset] =
            ["%F", "%R", "%A", "%:z"].map(|format| local.strftime(format).to_string());
        Self { date, time, weekday, offset }
    }
}

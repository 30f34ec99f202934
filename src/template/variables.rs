//! The variables that a template sees: the context, and the values derived from it.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use minijinja::value::{Enumerator, Object, Serde};
use minijinja::{Error, State, Value};
use serde::Serialize;

use super::arguments::{self, Arguments};
use super::commands::Commands;
use super::cron::RequestSchedule;
use super::placeholder;
use crate::context::{Context, Vars};
use crate::input::value;
use crate::system::program;

/// The variables whose values come from the request.
const FROM_REQUEST: [&str; 3] = ["request", "args", "schedule"];

/// The name under which a function finds the [`Variables`] of its render.
const SELF: &str = "_variables";

#[derive(Clone, Debug, Default)]
pub(crate) struct Variables {
    values: BTreeMap<String, Value>,
    pub(super) commands: Option<Arc<Commands>>,
    /// Each render has its own, from [`Self::to_value`].
    has_read_request: Arc<AtomicBool>,
}

impl Variables {
    /// How many environments, connectors or notes the built-in prompt shows.
    pub(crate) const LIST_LIMIT: usize = 100;

    pub(crate) fn new(context: &Context) -> Self {
        let facts = Value::from(Serde(Context { vars: Vars::default(), ..context.clone() }));
        let facts = value::entries(&facts).into_iter().flatten();
        let values = facts.map(|(name, value)| (name.to_string(), value)).collect();
        Self { values, ..Self::default() }
            .with_vars(&context.vars)
            .with("clock", clock(context))
            .with("schedule", Value::from_object(RequestSchedule::new(context)))
            .with("list_limit", Self::LIST_LIMIT)
            .with("program", program::NAME)
            .with("skill", ())
            .with("has_routine_tools", true)
            .with("compiled", false)
            .with("request_follows", false)
    }

    pub(crate) fn with(mut self, name: &str, value: impl Serialize) -> Self {
        self.values.insert(name.to_owned(), Serde(value).into());
        self
    }

    pub(crate) fn with_vars(self, vars: &Vars) -> Self {
        self.with("vars", Value::from(vars))
    }

    pub(super) fn vars(&self) -> Value {
        self.values["vars"].clone()
    }

    /// Makes `args` the words of this request, or placeholders for them.
    pub(super) fn with_arguments(self, names: &[String], request: Option<&str>) -> Self {
        let arguments = Arguments { names: names.to_vec(), words: request.map(arguments::split) };
        self.with("args", Value::from_object(arguments))
    }

    /// Puts placeholders in `request` and `args`. `is_true` lets any condition take the request for true.
    pub(crate) fn with_unknown_request(self, names: &[String], is_true: bool) -> Self {
        let variables = self.with_arguments(names, None).with("request", placeholder::request());
        variables.with("_request_is_true", is_true)
    }

    /// For a live skill whose command is not given the request, which can then only be printed.
    pub(crate) fn with_request_to_follow(mut self) -> Self {
        for name in ["args", "schedule"] {
            self.values.insert(name.into(), Error::from(placeholder::unknown_request()).into());
        }
        self.with("request", placeholder::request()).with("request_follows", true)
    }

    /// Makes these names undefined.
    pub(crate) fn without(mut self, names: &[&str]) -> Self {
        self.values.retain(|name, _| !names.contains(&name.as_str()));
        self
    }

    pub(crate) fn to_value(&self) -> Value {
        Value::from_object(Self { has_read_request: Arc::default(), ..self.clone() })
    }

    /// Without `commands`, `shell()` gives a placeholder.
    pub(crate) fn with_commands(self, commands: Option<Arc<Commands>>) -> Self {
        Self { commands, ..self }
    }

    pub(super) fn of(state: &State) -> Arc<Self> {
        state.lookup(SELF).and_then(|variables| variables.downcast_object()).unwrap_or_default()
    }

    /// Whether the render has seen a real request. A placeholder shows wherever it goes.
    pub(super) fn has_read_request(&self) -> bool {
        let request = self.values.get("request").and_then(Value::as_str);
        self.has_read_request.load(Ordering::Relaxed) && !request.is_some_and(placeholder::is_in)
    }

    /// Whether `name` does not come from the request, and the template has not given it a new value.
    pub(super) fn is_apart_from_request(&self, state: &State, name: &str) -> bool {
        !FROM_REQUEST.contains(&name) && state.lookup(name).as_ref() == self.values.get(name)
    }
}

impl Object for Variables {
    fn get_value(self: &Arc<Self>, name: &Value) -> Option<Value> {
        let name = name.as_str()?;
        if name == SELF {
            return Some(Value::from_dyn_object(Arc::clone(self)));
        }
        if FROM_REQUEST.contains(&name) {
            self.has_read_request.store(true, Ordering::Relaxed);
        }
        let value = self.values.get(name)?;
        Some(value.downcast_object_ref().map_or(value, |RequestSchedule(lazy)| lazy).clone())
    }

    fn enumerate(self: &Arc<Self>) -> Enumerator {
        Enumerator::Values(self.values.keys().map(Value::from).collect())
    }
}

fn clock(Context { now, timezone, .. }: &Context) -> Value {
    let fields = |instant| {
        let local = timezone.local(instant);
        [("date", "%F"), ("time", "%R"), ("weekday", "%A"), ("offset", "%:z")]
            .map(|(name, format)| (name, Value::from(local.strftime(format).to_string())))
    };
    let next_change = timezone.next_offset_change(*now).map(fields).map(Value::from_pairs);
    Value::from_pairs(fields(*now).into_iter().chain([("next_change", next_change.into())]))
}

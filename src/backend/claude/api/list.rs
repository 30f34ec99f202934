//! The routines that the service has, as far as its replies show them.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use super::reply::{split_after_value, status_line};
use super::{Reply, Trigger, TriggerId, wire};
use crate::error::Problem;
use crate::input::json;
use crate::warning::Warning;

#[derive(Default)]
pub(crate) struct TriggerList {
    triggers: BTreeMap<TriggerId, Trigger>,
    not_found: BTreeSet<TriggerId>,
    /// Whether the last page of the list was seen.
    pub(crate) is_complete: bool,
    /// How many calls it took to list them.
    pub(crate) pages: usize,
    pub(crate) warnings: Vec<Warning>,
}

impl TriggerList {
    /// A partial list that holds this routine alone.
    pub(crate) fn of(trigger: Trigger) -> Self {
        Self { triggers: [(trigger.id.clone(), trigger)].into(), ..Self::default() }
    }

    /// Adds the replies that were saved in the file `name`, with or without the tool's own words.
    pub(crate) fn add_saved(&mut self, source: &str, name: &str) -> Result<(), Problem> {
        let is_summary =
            |line: &&str| !line.trim_start().starts_with(['{', '[']) && status_line(line).is_none();
        let mut rest = source;
        loop {
            let (status, text) = status_line(rest).unzip();
            let (value, after) = split_after_value(text.unwrap_or(rest));
            let body = json::parse(value, name).or_else(|_| {
                // Parsing again gives the error its line. Counting lines every time would be quadratic.
                let before = &source[..source.len() - value.len() - after.len()];
                json::parse(&("\n".repeat(before.matches('\n').count()) + value), name)
            })?;
            self.add(Reply::new(status.unwrap_or(200), body))
                .map_err(|error| error.in_file(name))?;
            let summary =
                after.split_inclusive('\n').take_while(|line| status.is_some() && is_summary(line));
            rest = after[summary.map(str::len).sum()..].trim_start();
            if rest.is_empty() {
                return Ok(());
            }
        }
    }

    /// Adds a page of the list, a single routine, or an array of those.
    pub(super) fn add(&mut self, reply: Reply) -> Result<(), Problem> {
        let mut body = Reply::from_fields(&reply.body).unwrap_or(reply).into_body()?;
        if let Value::Array(replies) = body {
            return replies.into_iter().try_for_each(|body| self.add(Reply::new(200, body)));
        }
        if body.is_object() {
            wire::require_shape(&body, &json!({"has_more": false, "next_cursor": ""}))?;
        }
        let has_more = body["has_more"].as_bool();
        let is_last = !has_more.unwrap_or(!wire::text(&body, "next_cursor").is_empty());
        let routines = match body.get_mut("data").map(Value::take) {
            Some(Value::Array(routines)) => routines,
            // Go leaves an empty list out, or writes it as null.
            None | Some(Value::Null) if has_more == Some(false) => Vec::new(),
            _ => return self.insert(body),
        };
        self.is_complete |= is_last;
        routines.into_iter().try_for_each(|routine| self.insert(routine))
    }

    pub(super) fn mark_not_found(&mut self, id: TriggerId) {
        self.triggers.remove(&id);
        self.not_found.insert(id);
    }

    /// Of two copies of a routine, a whole one beats a summary, and then the newer one wins.
    fn insert(&mut self, json: Value) -> Result<(), Problem> {
        let trigger = Trigger::from_json(json)?;
        let rank = |trigger: &Trigger| (trigger.has_job(), trigger.state.updated_at);
        if self.get(&trigger.id).is_none_or(|known| rank(known) <= rank(&trigger)) {
            self.triggers.insert(trigger.id.clone(), trigger);
        }
        Ok(())
    }

    pub(crate) fn get(&self, id: &TriggerId) -> Option<&Trigger> {
        self.triggers.get(id)
    }

    /// Whether the service is known not to have it.
    pub(crate) fn lacks(&self, id: &TriggerId) -> bool {
        self.get(id).is_none() && (self.is_complete || self.not_found.contains(id))
    }

    /// The account that made all of them, if the replies say so.
    pub(crate) fn creator(&self) -> Option<&str> {
        let mut creators = self.iter().filter_map(|trigger| trigger.state.creator.as_deref());
        creators.next().filter(|first| creators.all(|other| other == *first))
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = &Trigger> {
        self.triggers.values()
    }
}

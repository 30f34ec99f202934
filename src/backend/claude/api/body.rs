//! Reading settings from a reply, and writing them into a call's body.

use std::sync::LazyLock;

use serde_json::{Value, json};
use strum::VariantArray as _;
use uuid::Uuid;

use super::wire::{self, CLEAR_CONNECTORS, CONNECTORS, ENVIRONMENT, EVENTS, JOB, NOTIFICATIONS};
use super::wire::{SESSION, SOURCES, TOOLS, slot};
use super::{CHANNELS, Connection, Field, Settings, StoredSchedule, checkouts, extra, messages};
use crate::text;

/// A sample of each value that [`Settings::read`] depends on.
pub(super) static SHAPE: LazyLock<Value> = LazyLock::new(|| {
    let session = json!({"sources": [{"git_repository": {"url": ""}}], "allowed_tools": [""],
        "model": "", "effort_level": "", "autofix_on_pr_create": false});
    let events = json!([{"data": {"message": {"role": ""}}}]);
    json!({
        "name": "", "enabled": false, "persist_session": false,
        "cron_expression": "", "run_once_at": wire::NEVER,
        JOB: {"ccr": {"environment_id": "", "session_context": session, "events": events}},
        CONNECTORS: [{"connector_uuid": "", "name": "", "url": ""}],
        NOTIFICATIONS: {"channel": {"email": false, "push": false, "slack": false}},
    })
});

impl Settings {
    pub(super) fn read(whole: Value) -> Self {
        let reply = &whole;
        let (session, mut before) = (wire::at(reply, SESSION), messages::texts(reply));
        let prompt = before.pop().or_else(|| messages::copied_prompt(reply));
        let repositories = checkouts::repositories(reply);
        let is_on = |channel: &&str| reply[NOTIFICATIONS]["channel"][channel] == true;
        let once = wire::instant(reply, "run_once_at");
        let tools = wire::list(reply, TOOLS).iter().filter_map(Value::as_str);
        let settings = Self {
            name: wire::text(reply, "name").to_owned(),
            schedule: StoredSchedule::new(wire::text(reply, "cron_expression"), once),
            environment: wire::optional_text(reply, ENVIRONMENT),
            branch: checkouts::branch(reply, &repositories),
            repositories,
            connectors: wire::list(reply, CONNECTORS).iter().map(Connection::read).collect(),
            tools: Some(text::distinct(tools.map(str::trim))),
            model: wire::optional_text(session, "model"),
            effort: Some(wire::text(session, "effort_level").to_owned()),
            autofix: Some(session["autofix_on_pr_create"] == true),
            notify: Some(CHANNELS.into_iter().filter(is_on).collect()),
            persist_session: Some(reply["persist_session"] == true),
            before: Some(before),
            prompt: prompt.unwrap_or_default(),
            enabled: reply["enabled"] == true,
            ..Self::default()
        };
        let writable = Value::from_iter(wire::EXTRA_KEYS.map(|key| (key, reply[key].clone())));
        let extra = extra::beyond("", &writable, &settings.body_to_recreate(None));
        Self { extra, reply: whole.into(), ..settings }
    }

    /// Returns the body of a call that sets these fields. `event_id` is the id of the prompt's event,
    /// if the routine has none yet.
    pub(crate) fn body(&self, fields: &[Field], live: Option<&Self>, event_id: Uuid) -> Value {
        let extra = self.extra.as_ref().filter(|_| fields.contains(&Field::Extra));
        let (mut body, old) = (json!({}), live.map_or(&Value::Null, |live| &live.reply));
        for (key, value) in extra.and_then(Value::as_object).into_iter().flatten() {
            body[key] = old[key].clone();
            wire::merge(&mut body[key], value);
        }
        // The settings are written over `extra`, and fill in the lists that it gives.
        let mut sent = Vec::from_iter(self.fields().filter(|field| {
            fields.contains(field)
                || field.is_in_job() && body.get(JOB).is_some()
                || *field == Field::Connectors && body.get(CONNECTORS).is_some()
                || *field == Field::Branch && fields.contains(&Field::Repositories)
        }));
        sent.sort_by_key(|field| (*field == Field::Enabled, field.is_in_job()));
        for field in sent {
            // An update replaces these objects whole, so an edit starts from the live one.
            let key = if field.is_in_job() { JOB } else { NOTIFICATIONS };
            if (field.is_in_job() || field == Field::Notify) && body.get(key).is_none() {
                body[key] = old[key].clone();
            }
            self.write(field, &mut body, live, event_id);
        }
        // The live prompt may have been only in a copy, which the new job replaces.
        if body.get(JOB).is_some() && messages::texts(&body).is_empty() {
            self.write(Field::Prompt, &mut body, live, event_id);
        }
        if extra.is_some() && live.is_some() {
            self.write_removals(&mut body, old);
        }
        body
    }

    /// Returns the body that creates a routine with these settings, and this `extra` in place of theirs.
    pub(super) fn body_to_recreate(&self, extra: Option<&Value>) -> Value {
        let connectors = self.connectors.iter().map(Connection::detached).collect();
        let settings = Self { extra: extra.cloned(), connectors, ..self.clone() };
        settings.body(Field::VARIANTS, None, Uuid::nil())
    }

    /// Returns the paths in `extra` that the other settings would be written over.
    pub(crate) fn overruled_extra(&self) -> Vec<String> {
        let Some(extra) = &self.extra else { return Vec::new() };
        let body = self.body(Field::VARIANTS, None, Uuid::nil());
        extra::differences("", extra, &body).into_iter().map(|found| found.path).collect()
    }

    fn write(&self, field: Field, body: &mut Value, live: Option<&Self>, event_id: Uuid) {
        match field {
            Field::Name | Field::PersistSession | Field::Enabled => {
                body[field.to_string()] = self.value(field)
            }
            Field::Schedule => {
                // The service refuses a routine that has both kinds.
                let old_key = live.and_then(|live| live.schedule.key());
                old_key.inspect(|key| body[key] = json!(""));
                self.schedule.key().inspect(|key| body[key] = json!(self.schedule));
            }
            Field::Environment => *slot(body, ENVIRONMENT) = json!(self.environment),
            Field::Repositories => {
                *slot(body, SOURCES) = checkouts::sources(body, &self.repositories)
            }
            Field::Branch => {
                let branch = self.branch.as_deref().unwrap_or_default();
                let outcomes = checkouts::outcomes(body, &self.repositories, branch);
                set_in_session(body, "outcomes", outcomes);
            }
            // The service ignores an empty list, and gives a new routine without one all of the
            // account's connectors. Only this flag means that it has none.
            Field::Connectors if self.connectors.is_empty() => {
                body.as_object_mut().map(|keys| keys.shift_remove(CONNECTORS));
                body[CLEAR_CONNECTORS] = json!(true);
            }
            Field::Connectors => {
                let extras = wire::list(body, CONNECTORS);
                body[CONNECTORS] = self.connectors.iter().map(|own| own.to_json(extras)).collect();
            }
            Field::Tools => set_in_session(body, "allowed_tools", json!(self.tools)),
            Field::Model => set_in_session(body, "model", json!(self.model)),
            Field::Effort => set_in_session(body, "effort_level", json!(self.effort)),
            Field::Autofix => set_in_session(body, "autofix_on_pr_create", json!(self.autofix)),
            Field::Notify => {
                for channel in CHANNELS {
                    let is_on = self.notify.as_ref().is_some_and(|wanted| wanted.contains(channel));
                    *slot(body, &format!("{NOTIFICATIONS}.channel.{channel}")) = is_on.into();
                }
            }
            // It was merged in before any other field.
            Field::Extra => {}
            Field::Before | Field::Prompt => {
                let before = self.before.as_ref().or_else(|| live?.before.as_ref());
                let texts = Vec::from_iter(before.into_iter().flatten().chain([&self.prompt]));
                messages::set_texts(slot(body, EVENTS), &texts, event_id);
            }
        }
    }
}

/// Empty text or an empty list removes the key, so that it gets the service's default.
fn set_in_session(body: &mut Value, key: &str, value: Value) {
    let session = slot(body, SESSION);
    if value.is_boolean() || !extra::is_blank(&value) {
        *slot(session, key) = value;
    } else if let Value::Object(session) = session {
        session.shift_remove(key);
    }
}

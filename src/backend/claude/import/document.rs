//! The text of a routine file that reads back as the live routine.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::{Map, Value, json};
use strum::VariantArray as _;

use crate::backend::claude::api::{Field, GithubTrigger, Settings, Trigger, extra};
use crate::backend::claude::{Lock, Names};
use crate::context::Repository;
use crate::github::{Event, Filter};
use crate::input::front_matter::{self, FrontMatter};
use crate::routine::{Timetable, Tools};
use crate::schedule::Zone;
use crate::template::literal;
use crate::text;

/// The keys that are written even when they are empty, since a file without them means that too.
const ALWAYS_WRITTEN: [&str; 3] = ["repositories", "connectors", "enabled"];

pub(super) struct Document<'a> {
    pub(super) trigger: &'a Trigger,
    /// Every key of its front matter, empty ones too.
    pub(super) keys: Map<String, Value>,
    /// The settings as the file states them: with names in place of ids, and without secrets.
    pub(super) file: Settings,
}

/// The front matter that an import would replace, and the keys whose values have changed on the web.
pub(super) type Earlier = (FrontMatter, Map<String, Value>);

impl<'a> Document<'a> {
    pub(super) fn new(trigger: &'a Trigger, names: &Names, lock: &Lock, now: Timestamp) -> Self {
        let mut file = names.of_ids(trigger.settings.without_secrets());
        // A one-off that has fired stays enabled in its file, so that a new date is all that it needs.
        file.enabled |= trigger.is_finished(now);
        let (schedule, zone) = schedule_and_zone(trigger);
        let mut keys = Map::new();
        for &field in Field::VARIANTS.iter().filter(|field| **field != Field::Prompt) {
            let value = match field {
                Field::Schedule => json!(schedule),
                Field::Repositories => {
                    file.repositories.iter().map(|url| Repository::shorthand(url)).collect()
                }
                Field::Tools if file.has_default_tools() => json!(Tools::DEFAULT_WORD),
                _ => file.stated(field),
            };
            keys.insert(field.to_string(), front_matter::escaped(&value));
            if field == Field::Schedule {
                keys.insert("timezone".to_owned(), json!(zone));
            }
        }
        let (events, filter) = recorded_events(trigger, lock).unwrap_or_default();
        keys.insert("github_events".to_owned(), json!(events));
        keys.insert("github_filter".to_owned(), front_matter::escaped(&json!(filter)));
        Self { trigger, keys, file }
    }

    /// Returns the keys that state these fields.
    pub(super) fn keys_of(&self, fields: &[Field]) -> Map<String, Value> {
        let mut keys = self.keys.clone();
        keys.retain(|key, _| {
            let name = if key == "timezone" { "schedule" } else { key };
            fields.iter().any(|field| field.to_string() == name)
        });
        keys
    }

    /// Returns the whole file. It leaves out a value that the defaults give, and an empty one that
    /// has no default to override.
    pub(super) fn source(
        &self,
        defaults: &FrontMatter,
        earlier: Option<Earlier>,
    ) -> Result<String> {
        let has_channels = self.trigger.raw()["notifications"]["channel"].is_object();
        let mut keys = self.keys.clone();
        keys.retain(|key, value| match (defaults.get(key), &earlier) {
            _ if key == "name" => true,
            // A default that has not been applied yet must not be cancelled.
            (Some(_), Some((own, edited))) if !edited.contains_key(key) => {
                own.get(key).is_some() || own.clone().over(defaults).get(key).is_none()
            }
            (Some(default), _) => default.data() != value,
            // The service stores a job as it was sent, so `false` in `extra` is not empty.
            (None, _) if key == "extra" => !value.is_null(),
            // A restore with no `notify` would get the service's default, which is not known.
            (None, _) if key == "notify" => has_channels,
            (None, _) => !extra::is_blank(value) || ALWAYS_WRITTEN.contains(&&**key),
        });
        // These defaults would make the file stand for other routines than the live one.
        for key in ["each", "runner"].into_iter().filter(|key| defaults.get(key).is_some()) {
            keys.insert(key.to_owned(), Value::Null);
        }
        front_matter::write(None, &keys, &body(&self.trigger.settings.prompt))
    }

    /// Returns in a few words each thing that the routine has, and its file cannot carry.
    pub(super) fn left_behind(&self) -> Vec<String> {
        let settings = &self.trigger.settings;
        let unwritable = self.trigger.unwritable_keys().map(|key| match key {
            "api_token_hint" => "its API token, which only the web page can make".to_owned(),
            key => format!("{}, which no call is known to set", text::cited(key)),
        });
        let secrets = "its headers, tokens or private URLs, which updates keep and a restore lacks";
        let others = [
            (self.file.extra != settings.extra, secrets),
            (settings.environment.is_none(), "an environment, which it lacks and a restore needs"),
            (settings.prompt.is_empty(), "a prompt, which it lacks and a restore needs"),
            (settings.schedule.key().is_none(), "any GitHub triggers, which no call can list"),
        ];
        let others = others.into_iter().filter(|(applies, _)| *applies);
        unwritable.chain(others.map(|(_, thing)| thing.to_owned())).collect()
    }
}

pub(super) fn body(prompt: &str) -> String {
    format!("{}\n", literal(prompt))
}

/// Cron is written rather than words, since no later release can read it differently.
fn schedule_and_zone(trigger: &Trigger) -> (String, Zone) {
    let stored = &trigger.settings.schedule;
    let cron = stored.cron().and_then(|part| Some((part.cron_fields()?, part.zone().clone())));
    let text = if stored.key().is_some() { stored.as_str() } else { Timetable::NO_SCHEDULE };
    cron.unwrap_or_else(|| (text.to_owned(), Zone::utc()))
}

/// Returns the events that were sent for every repository with one filter, so that stating them
/// creates no trigger.
fn recorded_events(trigger: &Trigger, lock: &Lock) -> Option<(Vec<String>, Filter)> {
    let name_of = |url: &String| GithubTrigger::name_of(&url.parse().ok()?);
    let mut sent = Some(lock.github_triggers.of(&trigger.id)).filter(|sent| !sent.is_empty())?;
    let names = trigger.settings.repositories.iter().map(name_of).collect::<Option<Vec<_>>>()?;
    let is_for = |sent: &GithubTrigger, name: &str| sent.repository.eq_ignore_ascii_case(name);
    let first = names.first()?;
    let filter = sent.iter().find(|sent| is_for(sent, first))?.filter.clone();
    sent.retain(|sent| sent.filter == filter);
    let mut events = text::distinct(sent.iter().flat_map(|sent| &sent.events));
    for name in &names {
        events.retain(|event| {
            sent.iter().any(|sent| is_for(sent, name) && sent.events.contains(event))
        });
    }
    (!events.is_empty()).then(|| (Event::shortest_names(&events), filter))
}

//! Makes a plan's calls, recording each step in the lock before it is taken.

use std::collections::HashSet;

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::api::{Call, GithubTrigger, Service, Trigger};
use super::lock::{Binding, Pending};
use super::{Action, Change, Inputs, Lock, Scope};
use crate::error::Problem;
use crate::input::json;
use crate::system::file::Slashed as _;
use crate::warning::{Code, Warning};
use crate::{escape, text};

const APPLY_AGAIN: &str = "apply again, which starts from what the service has now";

pub(crate) struct Apply<'a> {
    pub(crate) service: &'a Service<'a>,
    pub(crate) inputs: &'a Inputs,
    pub(crate) scope: &'a Scope,
    pub(crate) lock: Lock,
    /// Whether the plan waited for a person, so that someone else may have applied it meanwhile.
    pub(crate) has_waited: bool,
    /// Gets each step once it is done: a verb such as "Created", a detail such as a link, and warnings.
    pub(crate) report: fn(&Change, &str, &str, &[Warning]) -> Result<()>,
}

impl Apply<'_> {
    /// Returns how many calls [`Self::run`] makes if nothing goes wrong.
    pub(crate) fn calls(&self, changes: &[Change]) -> usize {
        let calls = |change: &Change| {
            let steps = [reads_first(change), reads_back(change), change.then_enable];
            let writes = usize::from(!change.fields.is_empty()) + change.github_triggers.len();
            writes + steps.into_iter().filter(|is_taken| *is_taken).count()
        };
        let pages = if self.lists_first(changes) { self.inputs.live.pages } else { 0 };
        pages + changes.iter().map(calls).sum::<usize>()
    }

    /// Stops at the first failure. Another apply goes on from there.
    pub(crate) fn run(mut self, changes: &[Change]) -> Result<()> {
        if self.lists_first(changes) {
            self.require_still_absent(changes)?;
        }
        self.lock.write(&self.inputs.folder.source.path)?;
        for (done, change) in changes.iter().enumerate() {
            self.apply(change).map_err(|error| {
                let (file, total) = (text::cited(change.file()), changes.len());
                Problem::of(&error).about(format!("stopped at {file}, with {done} of {total} done"))
            })?;
        }
        Ok(())
    }

    /// A new routine is enabled last, once it is known to be right and has its GitHub triggers.
    fn apply(&mut self, change: &Change) -> Result<()> {
        let mut saved = match change.live {
            None => self.create(change)?,
            Some(planned) if change.fields.is_empty() => planned.clone(),
            Some(planned) => self.update(change, planned)?,
        };
        if reads_back(change) {
            saved = self.service.get(&saved.id)?;
        }
        if !change.fields.is_empty() || change.then_enable {
            change.verify(&saved, self.inputs.context.now).map_err(|problem| {
                let state = if saved.settings.enabled { "enabled" } else { "disabled" };
                Problem { message: format!("{problem}; the routine is {state}"), ..problem }
            })?;
            let verb = match change.action() {
                Action::Create => "Created",
                Action::Update => "Updated",
                Action::Disable => "Disabled",
            };
            let warning = change.moved_minute(&saved).map(|moved| moved.in_file(change.file()));
            (self.report)(change, verb, &saved.id.link(), warning.as_slice())?;
        }
        for trigger in &change.github_triggers {
            self.subscribe(change, &saved, trigger)?;
        }
        if change.then_enable {
            let enabled =
                self.send(change.key, &saved, json!({"enabled": true}), Pending::Enable)?;
            if !enabled.settings.enabled {
                let hint = format!("see why at {}", saved.id.link());
                bail!(Problem::new("the service left the routine disabled", hint));
            }
        }
        let source = self.inputs.folder.digest(change.key);
        self.record(|lock| match change.routine {
            None => _ = lock.routines.remove(change.key),
            Some(routine) => {
                let entry = lock.entry(change.key);
                entry.record_file(source, &routine.settings, &change.settings.connectors);
                entry.finish();
            }
        })
    }

    /// A create is never repeated. If its reply is lost, the next plan looks for the routine by name.
    fn create(&mut self, change: &Change) -> Result<Trigger> {
        let Change { key, settings, .. } = change;
        let call = Call::Create { body: change.body() };
        let reply = self.service.write(&call, APPLY_AGAIN, || {
            self.record(|lock| record_keys(lock.entry(key).begin_create(settings), change))
        })?;
        if reply.is_refusal() {
            self.record(|lock| _ = lock.routines.remove(change.key))?;
        }
        let made = reply.into_trigger()?;
        if let Err(problem) = self.lock.require_creator(&made) {
            self.inputs.folder.lock.write(&self.inputs.folder.source.path)?;
            bail!(problem.about(format!("{} was created, and stays disabled", made.id.link())));
        }
        let made = self.whole(made)?;
        self.record(|lock| {
            lock.entry(key).begin(Pending::Verify).record_answer(&made, Some(&made));
            lock.bind(change.key, &made);
        })?;
        Ok(made)
    }

    fn update(&mut self, change: &Change, planned: &Trigger) -> Result<Trigger> {
        if reads_first(change) && planned.is_outdated_by(&self.service.get(&planned.id)?) {
            bail!(Problem::new("the routine has changed since the plan was made", APPLY_AGAIN));
        }
        if change.action() == Action::Update && change.overrides.is_some() {
            let path = self.scope.state.back_up(planned, self.inputs.context.now)?;
            let place = format!("in {}", path.slashed());
            (self.report)(change, "Saved the live copy of", &place, &[])?;
        }
        let entry = self.lock.bind(change.key, planned);
        if !entry.has_record() {
            entry.record_values(planned);
        }
        record_keys(entry, change);
        let step = if change.routine.is_none() { Pending::Disable } else { Pending::Update };
        self.send(change.key, planned, change.body(), step)
    }

    /// Creates a GitHub trigger. A duplicate would fire the routine twice, so a later apply sends it
    /// again only if the service refused it.
    fn subscribe(&mut self, change: &Change, saved: &Trigger, new: &GithubTrigger) -> Result<()> {
        let id = &saved.id;
        let if_unsure = format!("look for the trigger at {}; it is never sent again", id.link());
        let reply = self.service.write(&new.call(id), &if_unsure, || {
            self.record(|lock| lock.github_triggers.begin(id, new))
                .inspect(|()| self.scope.state.note_trigger(id, new, true))
        })?;
        self.scope.state.note_trigger(id, new, !reply.is_refusal());
        let made = new.as_saved(&reply.body);
        let made_id = reply.body["trigger"]["trigger_id"].as_str().unwrap_or_default().to_owned();
        let entry = (!reply.is_refusal()).then(|| (made.clone(), made_id));
        self.record(|lock| lock.github_triggers.finish(id, entry))?;
        let warning = |said: &Value| {
            let said = json::as_text(said.get("message").unwrap_or(said));
            let message = format!("the service warns: {}", escape::single_line(&said));
            Warning::new(Code::GithubTrigger, message)
        };
        let warnings =
            Vec::from_iter(json::items(&reply.into_body()?["warnings"]).iter().map(warning));
        (self.report)(change, "Subscribed", &format!("to {}", made.describe()), &warnings)?;
        if made != *new {
            if saved.settings.enabled {
                self.send(change.key, saved, json!({"enabled": false}), Pending::Update)?;
            }
            bail!(Problem::new(
                "the service did not keep the trigger's filter, so the routine is disabled",
                format!("delete the trigger at {}, and then from the lock", id.link()),
            ));
        }
        Ok(())
    }

    /// Updates a routine that was last seen as `before`.
    fn send(&mut self, key: &str, before: &Trigger, body: Value, step: Pending) -> Result<Trigger> {
        let after = before.updated_by(&body);
        let call = Call::Update { trigger_id: before.id.clone(), body };
        let reply = self.service.write(&call, APPLY_AGAIN, || {
            self.record(|lock| lock.entry(key).begin(step).record_update(before, &after))
        })?;
        if reply.is_refusal() {
            self.record(|lock| lock.entry(key).record_answer(before, None))?;
        }
        let saved = self.whole(reply.into_trigger()?)?;
        self.record(|lock| {
            lock.entry(key).record_answer(before, Some(&saved));
            lock.bind(key, &saved);
        })?;
        Ok(saved)
    }

    /// A reply may hold only a summary of the routine.
    fn whole(&self, saved: Trigger) -> Result<Trigger> {
        if saved.has_job() { Ok(saved) } else { self.service.get(&saved.id) }
    }

    fn record(&mut self, edit: impl FnOnce(&mut Lock)) -> Result<()> {
        edit(&mut self.lock);
        self.lock.write(&self.inputs.folder.source.path)
    }

    fn lists_first(&self, changes: &[Change]) -> bool {
        self.has_waited && changes.iter().any(|change| change.live.is_none())
    }

    /// Fails if a routine to be created has appeared, as when another checkout applied the same plan.
    fn require_still_absent(&self, changes: &[Change]) -> Result<()> {
        let list = self.service.list(Service::ALL_PAGES, [])?;
        let creates = changes.iter().filter(|change| change.live.is_none());
        let names: HashSet<_> = creates.map(|change| change.settings.name.as_str()).collect();
        let mut newcomers =
            list.iter().filter(|trigger| self.inputs.live.get(&trigger.id).is_none());
        if let Some(found) = newcomers.find(|trigger| names.contains(trigger.name())) {
            let (name, id) = (text::cited(found.name()), &found.id);
            let message = format!("{name} has appeared since the plan was made: {id}");
            bail!(Problem::new(message, APPLY_AGAIN));
        }
        Ok(())
    }
}

/// The keys go into the lock before the call, so that one can be reset even if the answer is lost.
fn record_keys(entry: &mut Binding, change: &Change) {
    if let Some(routine) = change.routine {
        entry.record_keys(&routine.settings, &change.settings.connectors);
    }
}

fn reads_back(change: &Change) -> bool {
    change.live.is_none() || change.then_enable
}

/// Whether the routine is read again just before its update, as someone may have edited it on the
/// web since it was listed.
fn reads_first(change: &Change) -> bool {
    change.action() == Action::Update && !change.fields.is_empty()
}

//! A plan against the live routines.

use anyhow::Result;
use jiff::Timestamp;

use super::wanted::{needs_a_call, reset, wanted};
use super::{Change, Inputs, Outcome, Plan, Scope, github, warnings};
use crate::backend::claude::api::{Field, Trigger, TriggerId};
use crate::backend::claude::lock::Binding;
use crate::backend::claude::matching::Matcher;
use crate::backend::claude::{Conflict, Reason, Routine, names};
use crate::error::{Problem, Problems};
use crate::routine::key;
use crate::system::file::Slashed as _;
use crate::text;
use crate::warning::{Code, Warning};

struct Planner<'a, 's> {
    inputs: &'a Inputs,
    scope: &'s Scope,
    matcher: Matcher<'a>,
    now: Timestamp,
    plan: Plan<'a>,
}

impl<'a> Plan<'a> {
    pub(crate) fn new(inputs: &'a Inputs, scope: &Scope) -> Result<Self> {
        let Inputs { folder, live, context, .. } = inputs;
        folder.require_no_errors()?;
        let removed = (folder.lock.routines.iter().map(|(key, entry)| (key, &entry.name)))
            .filter(|(key, _)| !folder.routines.contains_key(*key));
        let in_scope = scope.keys(folder, removed.clone())?;
        let (matcher, plan) = (Matcher::new(folder, live), Plan::default());
        let mut planner = Planner { inputs, scope, matcher, now: context.now, plan };
        planner.plan.warnings = [&live.warnings[..], &folder.warnings].concat();
        let mut errors = Vec::new();
        for routine in folder.routines.values().filter(|routine| in_scope.contains(&routine.key)) {
            errors.extend(planner.add(routine).err().unwrap_or_default());
        }
        for (key, _) in removed.filter(|(key, _)| in_scope.contains(key)) {
            errors.extend(planner.add_removed(key).err());
        }
        let Planner { matcher, plan, .. } = planner;
        if folder.files.is_empty() && scope.only.is_empty() && !plan.changes.is_empty() {
            let path = folder.source.path.slashed();
            errors.push(Problem::new(
                format!("{path} has no routine files, so all in its lock would be disabled"),
                "put the files back; or, if that is meant, name each routine with `--only`",
            ));
        }
        errors.dedup();
        Problems::check(errors)?;
        let (unmanaged, elsewhere) = (matcher.count_unbound(), folder.elsewhere.len());
        Ok(Self { unmanaged, elsewhere, lock: matcher.lock, ..plan })
    }
}

impl<'a> Planner<'a, '_> {
    /// Matches the file by the lock, or else by its name, and plans what its routine needs.
    fn add(&mut self, routine: &'a Routine) -> Outcome {
        let (Routine { key, settings, .. }, inputs) = (routine, self.inputs);
        let placed = |error: Problem| vec![error.at(routine.place.clone())];
        if let Some(live) = self.matcher.locked(key).map_err(|error| vec![error])? {
            return self.update(routine, live);
        }
        if let Some(live) = self.matcher.take_named(&settings.name).map_err(placed)? {
            return self.update(routine, live);
        }
        let deleted = self.matcher.lock.id_of(key).cloned();
        if deleted.is_some() && settings.schedule.has_passed(self.now) {
            let message = "its routine was deleted and its time has passed; give it a new date, or remove the file";
            self.warn(key, [Warning::new(Code::TimePassed, message)]);
            return Ok(());
        }
        if deleted.as_ref().is_some_and(|id| self.skips(key, id, &Some(Reason::Deleted))) {
            return Ok(());
        }
        let wanted = wanted(routine, None, inputs)?;
        if !inputs.live.is_complete && !self.scope.allow_partial_list {
            return Err(placed(Problem::new(
                "the list of routines is partial, so this one may exist already",
                "if it does, `routines import --only ID` binds it; if not, add `--allow-partial-list`",
            )));
        }
        names::remember(&routine.settings, &wanted, &mut self.matcher.lock);
        let mut change = Change::new(routine, wanted, None, self.now);
        change.overrides = deleted.map(|_| Reason::Deleted);
        change.github_triggers.clone_from(&routine.github_triggers);
        change.warnings.extend(self.matcher.similar_to(&settings.name).map(warnings::similar_name));
        self.accept(change, routine, true)
    }

    fn update(&mut self, routine: &'a Routine, live: &'a Trigger) -> Outcome {
        let (folder, key, now) = (&self.inputs.folder, &routine.key, self.now);
        // A routine that was found by its name has no entry.
        let entry = self.matcher.lock.routines.get(key).cloned();
        let entry = entry.filter(|entry| entry.id.as_ref() == Some(&live.id));
        let is_unverified = entry.iter().any(Binding::is_unverified) && !live.settings.enabled;
        let at_risk = (entry.as_ref().map_or(Some(Reason::Unmanaged), |entry| entry.at_risk(live)))
            .filter(|reason| !is_unverified || *reason != Reason::Unrecorded);
        let wanted = wanted(routine, Some(live), self.inputs);
        if wanted.is_err() && self.skips(key, &live.id, &at_risk) {
            return Ok(());
        }
        let mut wanted = wanted?;
        for &field in at_risk.iter().flat_map(Reason::edited_fields) {
            if field == Field::Extra || routine.settings.value(field).is_null() {
                reset(&mut wanted, field, &live.settings);
            }
        }
        let mut change = Change::new(routine, wanted, Some(&live.settings), now);
        let is_match = change.fields.iter().all(|field| *field == Field::Enabled);
        if !needs_a_call(&change.settings, live, now) {
            change.fields.clear();
        }
        change.live = Some(live);
        change.overrides = at_risk.and_then(|reason| conflict(reason, routine, &change.fields));
        // Such a file holds no edit of the user's, and may hold less than its routine has.
        let is_as_imported = folder.is_as_imported(key) && folder.source.defaults.is_empty();
        if is_as_imported && change.overrides == Some(Reason::Unrecorded) {
            let message = format!(
                "it is as it was imported, and its routine differs in its {}; `routines import` brings it up to date",
                text::listed(&change.fields)
            );
            self.warn(key, [Warning::new(Code::NotImported, message)]);
            self.plan.unchanged += 1;
            return Ok(());
        }
        if self.skips(key, &live.id, &change.overrides) {
            return Ok(());
        }

        let (scope, lock) = (self.scope, &mut self.matcher.lock);
        names::remember(&routine.settings, &change.settings, lock);
        if entry.is_none() {
            lock.github_triggers.doubt(&live.id, &routine.github_triggers);
        }
        let (mismatch, found) = github::plan(&mut change, routine, live, scope, lock);
        self.warn(key, found);
        if let Some(reason) = &mismatch {
            self.record_skip(key, &live.id, reason);
        }
        if mismatch == Some(Reason::GithubFilter) {
            return Ok(());
        }
        if change.fields.is_empty() {
            self.warn(key, warnings::without_change(&change, live, now));
            let entry = self.matcher.lock.bind(key, live);
            if is_match {
                entry.record_match(live, folder.digest(key), &routine.settings);
            }
        } else if entry.is_some() && !folder.is_as_imported(key) {
            // The service will no longer match the imported text, so the lock forgets its digest.
            self.matcher.lock.entry(key).imported = None;
        }
        if !is_unverified && let Some(entry) = self.matcher.lock.routines.get_mut(key) {
            entry.finish();
        }
        if change.has_calls() {
            return self.accept(change, routine, is_unverified);
        }
        self.plan.unchanged += usize::from(mismatch.is_none());
        Ok(())
    }

    /// Adds a create or an update to the plan, unless its calls would not work. A routine that
    /// `is_unverified` is new, or its create was interrupted.
    fn accept(&mut self, mut change: Change<'a>, file: &Routine, is_unverified: bool) -> Outcome {
        let placed = |error: Problem| vec![error.at(file.place.clone())];
        let sends_job = change.fields.iter().any(|field| field.is_in_job());
        if let Some(summary) = change.live.filter(|live| !live.has_job())
            && (sends_job || change.fields.contains(&Field::Extra))
        {
            let hint = format!("add the `get` reply for {} with another `--live`", summary.id);
            let message = "the live copy has no `job_config` to build on";
            return Err(placed(Problem::new(message, hint)));
        }
        match (change.live, &change.fields[..]) {
            _ if !is_unverified || !change.settings.enabled || change.fields.is_empty() => {}
            (Some(live), [Field::Enabled]) if change.github_triggers.is_empty() => {
                live.check_next_run(&change.zone()).map_err(placed)?
            }
            _ => change.enable_last(),
        }
        // A file that is as imported holds only what the service once accepted, so it is not checked.
        // The exceptions are a time that has passed, and a job with no prompt, which would be sent
        // with an empty message.
        if !self.inputs.folder.is_as_imported(&file.key)
            || change.settings.schedule.has_passed(self.now)
            || change.settings.prompt.is_empty() && sends_job
        {
            change.require_sendable(file, self.now)?;
        }
        let environment = change.settings.environment.as_ref();
        let environment = environment.filter(|_| change.fields.contains(&Field::Environment));
        if let Some(id) = environment.filter(|id| self.inputs.names.was_deleted(id)) {
            let name = text::cited(&self.inputs.names.describe_environment(id));
            let message = format!("the account no longer has the environment {name}");
            return Err(placed(Problem::new(message, "name another under `environment`")));
        }
        change.warnings.extend(warnings::about(&change));
        if environment.is_some_and(|id| self.inputs.names.own_machines.contains(id)) {
            let message = "this environment is your own machine, not the cloud";
            change.warnings.push(Warning::new(Code::OwnMachine, message));
        }
        self.plan.changes.push(change);
        Ok(())
    }

    /// Plans to disable a routine whose file is gone. Once it is disabled, the lock forgets it.
    fn add_removed(&mut self, key: &'a str) -> Result<(), Problem> {
        let Some(live) = self.matcher.locked(key)? else {
            self.matcher.lock.routines.remove(key);
            return Ok(());
        };
        let mut change = Change::disable(key, Some(&live.id), &live.settings);
        (change.live, change.overrides) = (Some(live), self.matcher.lock.entry(key).at_risk(live));
        if let Some(warning) = self.inputs.folder.moved_file(key, live.name()) {
            self.warn(key, [warning]);
        } else if !live.settings.enabled {
            self.matcher.lock.routines.remove(key);
            self.warn(key, change.warnings);
        } else if !self.skips(key, &live.id, &change.overrides) {
            change.warnings.extend(warnings::about(&change));
            self.plan.changes.push(change);
        }
        Ok(())
    }

    /// Records the routine as skipped and returns true, if there is a reason that no flag overrides.
    fn skips(&mut self, key: &str, id: &TriggerId, reason: &Option<Reason>) -> bool {
        let Some(reason) = reason else { return false };
        let advice = match reason {
            Reason::Unmanaged if self.scope.adopt => return false,
            Reason::Unmanaged => "give the file another name, or `--adopt` takes the routine over",
            _ if self.scope.overwrite => return false,
            _ if !self.inputs.folder.routines.contains_key(key) => {
                "its file was removed, and `--overwrite` disables it"
            }
            Reason::Deleted => "remove the file, or `--overwrite` creates the routine again",
            Reason::Unrecorded => "run `routines import --only NAME` first, or add `--overwrite`",
            _ => "`routines import --only NAME` takes that into the file; `--overwrite` undoes it",
        };
        self.warn(key, [reason.warning(advice)]);
        self.record_skip(key, id, reason);
        true
    }

    fn record_skip(&mut self, key: &str, id: &TriggerId, reason: &Reason) {
        let name = match self.inputs.folder.routines.get(key) {
            Some(routine) => routine.settings.name.clone(),
            None => self.inputs.folder.lock.routines[key].name.clone(),
        };
        let file = key::file_of(key).to_owned();
        self.plan.skipped.push(Conflict { file, name, id: id.clone(), reason: reason.clone() });
    }

    fn warn(&mut self, key: &str, warnings: impl IntoIterator<Item = Warning>) {
        let placed = warnings.into_iter().map(|warning| warning.in_file(key::file_of(key)));
        self.plan.warnings.extend(placed);
    }
}

/// Returns the part of what is at risk that sending these fields would override.
fn conflict(at_risk: Reason, routine: &Routine, sent: &[Field]) -> Option<Reason> {
    match at_risk {
        Reason::Edited(mut fields) => {
            // No call could put back an environment that the file does not name.
            let is_lost =
                |field| field == Field::Environment && routine.settings.environment.is_none();
            fields.retain(|field| sent.contains(field) || is_lost(*field));
            (!fields.is_empty()).then_some(Reason::Edited(fields))
        }
        // Even a file that matches may not bind such a routine, since its next edit would change it.
        Reason::Unmanaged => Some(at_risk),
        _ => (!sent.is_empty()).then_some(at_risk),
    }
}

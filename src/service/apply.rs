//! Making a plan's calls, with each step in the lock before it is taken.

use std::path::Path;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{Service, trigger_in};
use crate::error::Problem;
use crate::routine::{Call, Change, Entry, Kind, Lock, Pending, Trigger};
use crate::system::terminal::{DIM, GREEN, PLAIN, Report};
use crate::text;

pub(crate) struct Apply<'a> {
    pub(crate) service: &'a Service,
    pub(crate) folder: &'a Path,
    pub(crate) lock: Lock,
    pub(crate) now: Timestamp,
    /// Whether the plan waited for a person, so that the service may have changed under it.
    pub(crate) may_be_stale: bool,
}

impl Apply<'_> {
    /// Stops at the first failure. Another apply goes on from there.
    pub(crate) fn all(mut self, changes: &[Change]) -> Result<()> {
        for (done, change) in changes.iter().enumerate() {
            let (verb, saved) = self.one(change).map_err(|error| {
                let (file, total) = (text::cited(&change.file), changes.len());
                Problem::of(&error).at(format!("stopped at {file}, with {done} of {total} done"))
            })?;
            let mut report = Report::default();
            report
                .push(GREEN.bold(), verb)
                .push(PLAIN, format!(" {} ", text::single_line(&change.name)));
            report.line(DIM, saved.id.link()).print()?;
        }
        Ok(())
    }

    fn one(&mut self, change: &Change) -> Result<(&'static str, Trigger)> {
        let (verb, mut saved) = match change.kind {
            Kind::Create => ("Created", self.create(change)?),
            Kind::Update => ("Updated", self.update(change, Pending::Update)?),
            Kind::Disable => ("Disabled", self.update(change, Pending::Disable)?),
        };
        if change.kind == Kind::Create || change.then_enable {
            saved = self.service.get(&saved.id)?;
        }
        change.verify(&saved, self.now).map_err(|problem| {
            let state = if saved.is_enabled() { "enabled" } else { "disabled" };
            Problem { message: format!("{problem}; the routine is {state}"), ..problem }
        })?;
        if change.then_enable {
            saved =
                self.send(&change.file, &Call::set_enabled(&saved.id, true), Pending::Enable)?;
            if !saved.is_enabled() {
                let hint = format!("see why at {}", saved.id.link());
                bail!(Problem::new("the service left the routine disabled", hint));
            }
        }
        match change.kind {
            Kind::Disable => _ = self.lock.routines.remove(&change.file),
            _ => self.lock.tie(&change.file, &saved).pending = None,
        }
        self.lock.write(self.folder)?;
        Ok((verb, saved))
    }

    /// Never repeated: without an answer, the intent stays for the next plan to settle.
    fn create(&mut self, change: &Change) -> Result<Trigger> {
        let reply = self.service.call(&change.call, &mut || {
            self.lock.routines.insert(change.file.clone(), Entry::being_created(&change.name));
            self.lock.write(self.folder)
        })?;
        if reply.is_refusal() {
            self.lock.routines.remove(&change.file);
            self.lock.write(self.folder)?;
        }
        let made = trigger_in(reply)?;
        self.lock.tie(&change.file, &made).pending = Some(Pending::Verify);
        self.lock.write(self.folder)?;
        Ok(made)
    }

    fn update(&mut self, change: &Change, step: Pending) -> Result<Trigger> {
        if let Some(planned) = change.live.filter(|_| self.may_be_stale && change.replaces_set_up())
            && !planned.is_set_up_as(&self.service.get(&planned.id)?)
        {
            bail!(Problem::new("the routine has changed since the plan was made", "apply again"));
        }
        let is_unverified = self.lock.routines.get(&change.file).is_some_and(Entry::is_unverified);
        self.send(&change.file, &change.call, if is_unverified { Pending::Verify } else { step })
    }

    fn send(&mut self, file: &str, call: &Call, step: Pending) -> Result<Trigger> {
        let saved = trigger_in(self.service.call(call, &mut || {
            self.lock.routines.entry(file.to_owned()).or_default().pending = Some(step);
            self.lock.write(self.folder)
        })?)?;
        self.lock.tie(file, &saved);
        self.lock.write(self.folder)?;
        Ok(saved)
    }
}

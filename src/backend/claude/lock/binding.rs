//! What the lock knows of one routine. It is stored without its empty values.

use std::collections::{BTreeMap, BTreeSet};
use std::mem::{replace, take};

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use strum::VariantArray as _;

use crate::backend::claude::Reason;
use crate::backend::claude::api::{
    Connection, Field, Settings, StoredSchedule, Trigger, TriggerId, extra,
};
use crate::digest;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields, expecting = "an object with an `id`")]
pub(crate) struct Binding {
    /// It is null until a create has its answer.
    pub(crate) id: Option<TriggerId>,
    pub(crate) name: String,
    /// The schedule as last seen, so that `check` can tell whether a file's schedule would be sent.
    pub(crate) schedule: StoredSchedule,
    /// It grows with each change, so that the later of two lines can be told after a merge.
    pub(super) revision: u64,
    /// The file as `import` wrote it.
    pub(crate) imported: Option<Digest>,
    /// The file as it was when it last matched the service.
    pub(crate) source: Option<Digest>,
    /// The service's values as last applied or imported, without the blank ones.
    applied: Option<BTreeMap<Field, Digest>>,
    /// The fields that a file may leave out, and that got their values from the file.
    pub(crate) stated: BTreeSet<Field>,
    /// The paths that got their values from the file's `extra`.
    stated_extra: BTreeSet<Digest>,
    /// The file's values beside the job's session. `applied` leaves that part out, since the service
    /// adds to it.
    stated_in_job: BTreeSet<Digest>,
    pending: Option<Pending>,
    /// The values that a call with no recorded result should leave. A blank one is null.
    sent: BTreeMap<Field, Option<Digest>>,
    /// The routine's `updated_at` before that call.
    sent_after: Option<Timestamp>,
}

/// A step that was begun, and whose result is not recorded.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Pending {
    Create,
    Verify,
    Enable,
    Update,
    Disable,
}

/// A short hash, by which the lock recognizes a file or a value without holding it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub(crate) struct Digest(String);

impl Digest {
    pub(crate) fn of(source: &str) -> Self {
        Self(digest::hex(source)[..32].to_owned())
    }

    /// The digest of a value, or `None` for a blank one, which the service may omit.
    pub(crate) fn of_value(value: &Value) -> Option<Self> {
        (!extra::is_blank(value)).then(|| Self::short(&value.to_string()))
    }

    pub(super) fn short(value: &str) -> Self {
        Self(digest::hex(value)[..12].to_owned())
    }
}

impl Binding {
    /// Binds the entry to the service's copy. What it knows of another routine is dropped.
    pub(super) fn bind(&mut self, live: &Trigger) -> &mut Self {
        if self.id.as_ref().is_some_and(|old| *old != live.id) {
            *self = Self { imported: self.imported.take(), ..self.successor() };
        }
        (self.id, self.name) = (Some(live.id.clone()), live.name().to_owned());
        self.schedule = live.settings.schedule.clone();
        self.confirm_sent(live);
        self
    }

    /// Returns a blank entry that replaces this one, for another routine under the same key.
    fn successor(&self) -> Self {
        Self { revision: self.revision.saturating_add(1), ..Self::default() }
    }

    /// Records a step other than a create. A routine stays unverified until it is about to be enabled.
    pub(crate) fn begin(&mut self, step: Pending) -> &mut Self {
        let is_still_unverified = self.is_unverified() && step != Pending::Enable;
        self.pending = Some(if is_still_unverified { Pending::Verify } else { step });
        self.revise();
        self
    }

    pub(crate) fn finish(&mut self) {
        if self.pending.take().is_some() {
            self.revise();
        }
    }

    /// Records that an import has written the service's copy, but for its secrets, into a `file`
    /// with this digest. A key that was deleted from the defaults is still to be reset.
    pub(crate) fn record_import(&mut self, live: &Trigger, source: &Digest, file: &Settings) {
        let stated = self.stated.clone();
        self.record_match(live, Some(source), &file.without_secrets());
        self.stated.extend(stated.into_iter().filter(|field| *field != Field::Extra));
    }

    /// Records that the service's copy matches a `file`.
    pub(crate) fn record_match(
        &mut self,
        live: &Trigger,
        source: Option<&Digest>,
        file: &Settings,
    ) {
        self.record_values(live);
        self.record_file(source, file, &live.settings.connectors);
    }

    /// Records the live values as the ones that later edits are told from.
    pub(crate) fn record_values(&mut self, live: &Trigger) {
        self.record(|field| digest_of(field, live));
    }

    /// Records the file that was applied, whose connectors' names stand for these `connectors`.
    pub(crate) fn record_file(
        &mut self,
        source: Option<&Digest>,
        file: &Settings,
        connectors: &[Connection],
    ) {
        let old = self.clone();
        self.source = source.cloned();
        self.stated.clear();
        self.stated_extra.clear();
        self.record_keys(file, connectors);
        self.stated_in_job = job_values(file);
        if old != *self {
            self.revise();
        }
    }

    /// Adds the file's keys to those that are reset once they are deleted.
    pub(crate) fn record_keys(&mut self, file: &Settings, connectors: &[Connection]) {
        self.stated.extend(file.optional_fields());
        let resolved = Settings { connectors: connectors.to_vec(), ..file.clone() };
        self.stated_extra.extend(resolved.extra_leaves().keys().map(|path| Digest::short(path)));
    }

    /// Records a create just before it goes out. If the answer is lost, its routine is found by its
    /// name, and known by the values that were sent.
    pub(crate) fn begin_create(&mut self, settings: &Settings) -> &mut Self {
        *self = self.successor();
        (self.name, self.pending) = (settings.name.clone(), Some(Pending::Create));
        // The service fills in the default tools and adds to `extra`, and anyone may enable it.
        let is_kept = |field: &Field| match field {
            Field::Tools => !settings.has_default_tools(),
            _ => !matches!(field, Field::Extra | Field::Enabled),
        };
        let entry = |field| (field, Digest::of_value(&settings.value(field)));
        self.sent = settings.fields().filter(is_kept).map(entry).collect();
        self
    }

    /// Records what an update should write, so that it is no web edit if its answer is lost.
    pub(crate) fn record_update(&mut self, before: &Trigger, after: &Trigger) {
        let digests = Field::VARIANTS.iter().map(|&field| (field, digest_of(field, after)));
        self.sent = digests.filter(|(field, new)| *new != digest_of(*field, before)).collect();
        self.sent_after = before.state.updated_at;
    }

    /// Records a call's answer, or with `None` its refusal. The service may alter any part of a job.
    /// Any other field that was not sent keeps its value from `before`, so a new one is a web edit.
    pub(crate) fn record_answer(&mut self, before: &Trigger, saved: Option<&Trigger>) {
        let sent = take(&mut self.sent);
        self.sent_after = None;
        let Some(saved) = saved else { return };
        self.record(|field| {
            let is_ours = sent.contains_key(&field) || field.is_in_job() || field == Field::Extra;
            digest_of(field, if is_ours { saved } else { before })
        });
    }

    /// Records what came of a call with no answer. It arrived if the routine has its values, or has
    /// been saved since; a value that differs then is a later edit.
    pub(super) fn confirm_sent(&mut self, live: &Trigger) {
        if self.sent.is_empty() || !live.has_job() {
            return;
        }
        let is_new = !self.has_record() && self.is_unverified();
        if is_new {
            self.record_values(live);
        }
        let was_saved = self.sent_after.take().is_some_and(|at| live.state.updated_at > Some(at));
        let mut sent = take(&mut self.sent);
        let is_live =
            |(field, digest): (&Field, &Option<Digest>)| *digest == digest_of(*field, live);
        if let Some(applied) = self.applied.clone()
            && (is_new || was_saved || sent.iter().any(is_live))
        {
            self.record(|field| {
                sent.remove(&field).unwrap_or_else(|| applied.get(&field).cloned())
            });
        }
    }

    fn record(&mut self, mut digest: impl FnMut(Field) -> Option<Digest>) {
        let entry = |&field: &Field| Some((field, digest(field)?));
        let applied = Some(Field::VARIANTS.iter().filter_map(entry).collect());
        if replace(&mut self.applied, applied) != self.applied {
            self.revise();
        }
    }

    pub(super) fn revise(&mut self) {
        self.revision = self.revision.saturating_add(1);
    }

    pub(crate) fn has_record(&self) -> bool {
        self.applied.is_some()
    }

    /// Whether the routine was created, and has not yet been found to match its file.
    pub(crate) fn is_unverified(&self) -> bool {
        matches!(self.pending, Some(Pending::Create | Pending::Verify))
    }

    pub(crate) fn applied(&self, field: Field) -> Option<&Digest> {
        self.applied.as_ref()?.get(&field)
    }

    pub(crate) fn has_stated(&self, path_in_extra: &str) -> bool {
        self.stated_extra.contains(&Digest::short(path_in_extra))
    }

    /// Returns the fields that someone changed since the last record, or `None` if there is none.
    pub(crate) fn web_edits(&self, live: &Trigger) -> Option<Vec<Field>> {
        let is_edited = |&field: &Field| match field {
            // The service turns a routine off by itself, and then says why.
            Field::Enabled if live.state.ended_reason.is_some() => false,
            _ if !live.has_job() && (field.is_in_job() || field == Field::Extra) => false,
            Field::Extra if self.lacks_stated_value(live) => true,
            _ => self.applied(field) != digest_of(field, live).as_ref(),
        };
        self.has_record().then(|| Field::VARIANTS.iter().copied().filter(is_edited).collect())
    }

    /// Returns what would be lost if every field were written.
    pub(crate) fn at_risk(&self, live: &Trigger) -> Option<Reason> {
        let Some(edits) = self.web_edits(live) else { return Some(Reason::Unrecorded) };
        (!edits.is_empty()).then_some(Reason::Edited(edits))
    }

    fn lacks_stated_value(&self, live: &Trigger) -> bool {
        !self.stated_in_job.is_empty() && !self.stated_in_job.is_subset(&job_values(&live.settings))
    }
}

fn job_values(settings: &Settings) -> BTreeSet<Digest> {
    let digest = |(path, value)| Digest::short(&format!("{path}={value}"));
    settings.job_leaves().into_iter().map(digest).collect()
}

fn digest_of(field: Field, live: &Trigger) -> Option<Digest> {
    Digest::of_value(&live.value(field))
}

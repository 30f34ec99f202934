//! The GitHub triggers that were sent. The service cannot list them, so this is their only record.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::backend::claude::api::{GithubTrigger, TriggerId, TriggerList};

/// The sent triggers by routine id, and not by file, since they outlive the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct SentTriggers(BTreeMap<TriggerId, Vec<Sent>>);

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Sent {
    #[serde(flatten)]
    trigger: GithubTrigger,
    /// The trigger's id, which is null while it is in doubt, as until the service has replied.
    id: Option<String>,
}

impl SentTriggers {
    /// Adds the triggers of one line of the lock. After a merge, a routine may have two lines.
    pub(super) fn add(&mut self, routine: TriggerId, triggers: Vec<Sent>) {
        let all = self.0.entry(routine).or_default();
        for sent in triggers {
            match all.iter_mut().find(|known| known.trigger == sent.trigger) {
                Some(known) if known.id.is_none() => *known = sent,
                Some(_) => {}
                None => all.push(sent),
            }
        }
    }

    /// Records that the routine may have those of these triggers that the lock lacks.
    pub(crate) fn doubt(&mut self, routine: &TriggerId, triggers: &[GithubTrigger]) {
        for trigger in GithubTrigger::without(triggers, &self.of(routine)) {
            self.begin(routine, &trigger);
        }
    }

    /// Records what the user saw of the routine's triggers that are in doubt.
    pub(crate) fn settle(&mut self, routine: &TriggerId, are_present: bool) {
        let all = self.0.entry(routine.clone()).or_default();
        all.retain(|sent| are_present || sent.id.is_some());
        all.iter_mut().for_each(|sent| _ = sent.id.get_or_insert_default());
    }

    pub(crate) fn of(&self, routine: &TriggerId) -> Vec<GithubTrigger> {
        self.sent_for(routine).map(|sent| sent.trigger.clone()).collect()
    }

    /// Returns the routine's triggers that may or may not exist.
    pub(crate) fn in_doubt(&self, routine: &TriggerId) -> Vec<&GithubTrigger> {
        self.sent_for(routine).filter(|sent| sent.id.is_none()).map(|sent| &sent.trigger).collect()
    }

    pub(crate) fn begin(&mut self, routine: &TriggerId, trigger: &GithubTrigger) {
        let sent = Sent { trigger: trigger.clone(), id: None };
        self.0.entry(routine.clone()).or_default().push(sent);
    }

    /// Replaces the trigger that was begun last with the one that the service made, and its id. It
    /// is forgotten if the service refused it.
    pub(crate) fn finish(&mut self, routine: &TriggerId, made: Option<(GithubTrigger, String)>) {
        let all = self.0.entry(routine.clone()).or_default();
        all.pop();
        all.extend(made.map(|(trigger, id)| Sent { trigger, id: Some(id) }));
    }

    /// Forgets the triggers of deleted routines, which the service deletes with them.
    pub(crate) fn forget_deleted(&mut self, live: &TriggerList) {
        self.0.retain(|routine, _| !live.lacks(routine));
    }

    fn sent_for(&self, routine: &TriggerId) -> impl Iterator<Item = &Sent> {
        self.0.get(routine).into_iter().flatten()
    }
}

//! What an import does with a file that a person wrote or edited.

use super::document::{self, Document};
use super::{Import, ImportStatus};
use crate::backend::claude::api::{Field, Trigger};
use crate::backend::claude::lock::Digest;
use crate::backend::claude::{Routine, names, plan};
use crate::input::front_matter::{self, Parts};
use crate::routine::key;
use crate::text;
use crate::warning::{Code, Warning};

impl Import<'_> {
    /// Leaves the file as it is, or takes the web edits into it.
    pub(super) fn keep(&mut self, key: &str, document: &Document) -> ImportStatus {
        let (folder, file, live) = (&self.inputs.folder, key::file_of(key), document.trigger);
        let binding = self.lock.bind(key, live);
        let routine = folder.routines.get(key).filter(|_| !folder.broken_files.contains(file));
        // An entry with no digests gets them, so that the file can be applied. A file that does not
        // state the earlier messages may hold one of them in place of the task.
        let has_messages = live.settings.before.iter().flatten().next().is_some();
        if !binding.has_record()
            && (binding.imported.is_some() || self.takes_web_edits)
            && routine.is_some_and(|routine| routine.settings.before.is_some() || !has_messages)
        {
            binding.record_values(live);
        }
        let is_untouched =
            binding.source.is_some() && binding.source.as_ref() == folder.digest(key);
        let has_other_run_if =
            routine.is_some_and(|own| own.schedule.has_other_run_if(&live.settings));
        let reason = match (routine, binding.web_edits(live).filter(|_| is_untouched)) {
            (Some(routine), Some(edits)) if !edits.is_empty() => {
                match self.with_web_edits(routine, &edits, document) {
                    Ok((source, edited)) if self.takes_web_edits => {
                        return self.write_edited(source, &edited, live);
                    }
                    Ok(_) => "`--only NAME` takes the web's edits into it".to_owned(),
                    Err(reason) => format!("{reason}, so copy what `routines plan` shows"),
                }
            }
            (Some(routine), _) if self.matches(routine, live) => return ImportStatus::Kept,
            // Neither side was edited, so only our wording of the `run_if` has changed.
            (_, Some(_)) if has_other_run_if => return ImportStatus::Kept,
            _ if has_other_run_if => {
                "its `run_if` is not the live one, as `routines plan` shows".into()
            }
            _ => "it has edits of its own, which `routines plan` shows".to_owned(),
        };
        let path = folder.source.show(file);
        let message = format!("{path} is kept, though it differs from the service; {reason}");
        self.warnings.push(Warning::new(Code::NotImported, message));
        ImportStatus::Kept
    }

    /// Whether a plan would leave the routine alone. If so, the lock records that it matches its file.
    fn matches(&mut self, routine: &Routine, live: &Trigger) -> bool {
        let now = self.inputs.context.now;
        let wanted = plan::wanted(routine, Some(live), self.inputs);
        let matching = wanted.ok().filter(|wanted| !plan::needs_a_call(wanted, live, now));
        let Some(wanted) = matching else { return false };
        names::remember(&routine.settings, &wanted, &mut self.lock);
        let source = self.inputs.folder.digest(&routine.key);
        self.lock.entry(&routine.key).record_match(live, source, &routine.settings);
        true
    }

    /// Returns the file's new text and its routine, or why it cannot take the edits.
    fn with_web_edits(
        &self,
        routine: &Routine,
        edits: &[Field],
        live: &Document,
    ) -> Result<(String, Routine), &'static str> {
        const BY_HAND: &str = "its layout takes no edit";
        let (file, folder) = (&routine.file, &self.inputs.folder);
        if routine.key != *file || routine.schedule.run_if().is_some() {
            return Err("it has `each`, parts or a `run_if`");
        }
        let old = folder.source.files[file].as_ref().or(Err(BY_HAND))?;
        let old_body = Parts::split(old, file).or(Err(BY_HAND))?.body;
        let body =
            edits.contains(&Field::Prompt).then(|| document::body(&live.trigger.settings.prompt));
        if body.is_some() && old_body.trim() != document::body(&routine.settings.prompt).trim() {
            return Err("its body has Jinja that would be lost");
        }
        let new = front_matter::edit(old, &live.keys_of(edits), body.as_deref()).ok_or(BY_HAND)?;
        let routines = folder.routines_of(file, &new, &self.inputs.context).or(Err(BY_HAND))?;
        let edited = routines.into_iter().flatten().find(|edited| edited.key == routine.key);
        Ok((new, edited.ok_or("it would have errors with the web's edits")?))
    }

    fn write_edited(&mut self, source: String, routine: &Routine, live: &Trigger) -> ImportStatus {
        let now = self.inputs.context.now;
        self.lock.entry(&routine.key).record_import(live, &Digest::of(&source), &routine.settings);
        let wanted = plan::wanted(routine, Some(live), self.inputs).ok();
        wanted.iter().for_each(|wanted| names::remember(&routine.settings, wanted, &mut self.lock));
        // Other values may follow from an edited one, as a chosen time does from the name.
        if let Some(wanted) = wanted.filter(|wanted| plan::needs_a_call(wanted, live, now)) {
            let fields = text::listed(wanted.differences(Some(&live.settings), now));
            let message = format!(
                "with the web's edits, it still differs from the service in its {fields}; `routines plan` shows what `apply` would change"
            );
            self.warn(&routine.file, Code::NotImported, message);
        }
        ImportStatus::Write(source)
    }
}

//! From live routines to files.

mod document;
mod file_names;
mod kept;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Map, Value};

use self::document::{Document, Earlier};
use self::file_names::FileNames;
use super::api::{Trigger, extra};
use super::lock::Digest;
use super::matching::Matcher;
use super::{Inputs, Lock, Routine, names};
use crate::input::front_matter::FrontMatter;
use crate::input::yaml;
use crate::routine::{Folder, key};
use crate::system::file;
use crate::template::TEMPLATE_LIMIT;
use crate::warning::{Code, Warning};
use crate::{redact, text};

/// With fewer routines alike, `_defaults.yaml` is more to read than the lines that it saves.
const FEWEST_ALIKE: usize = 5;
/// The keys that may go there. The others say what one routine does.
const SHARED: &str = "timezone environment repositories connectors tools model effort autofix notify persist_session";

/// What an import would do. Nothing is written until [`Self::write`].
pub(crate) struct Import<'a> {
    /// The status, the file's name and the live routine, for each routine that is not skipped.
    pub(crate) files: Vec<(ImportStatus, String, &'a Trigger)>,
    /// The text of a new `_defaults.yaml`.
    pub(crate) defaults: Option<String>,
    pub(crate) lock: Lock,
    pub(crate) warnings: Vec<Warning>,
    inputs: &'a Inputs,
    /// The keys that every file gets, from the folder's `_defaults.yaml` or the new one.
    shared: FrontMatter,
    /// Whether a web edit is taken into a file that a person wrote.
    takes_web_edits: bool,
}

pub(crate) enum ImportStatus {
    /// The file gets this text.
    Write(String),
    Unchanged,
    /// A person wrote or edited the file.
    Kept,
}

impl<'a> Import<'a> {
    /// Gives each of `chosen` a file. One that a person wrote is kept, except that it may take web edits.
    pub(crate) fn new(
        inputs: &'a Inputs,
        mut chosen: Vec<&'a Trigger>,
        takes_web_edits: bool,
    ) -> Result<Self> {
        let Inputs { folder, live, names, context } = inputs;
        // When two routines share a name, the older gets the file name without a number.
        chosen.sort_by_key(|trigger| (trigger.state.created_at, &trigger.id));
        chosen.dedup_by_key(|trigger| &trigger.id);
        let lock = Matcher::new(folder, live).match_chosen(&chosen);
        let document = |trigger| Document::new(trigger, names, &lock, context.now);
        let documents = Vec::from_iter(chosen.into_iter().map(document));
        let defaults = new_defaults(&documents, inputs)?;
        let shared = match &defaults {
            Some(yaml) => FrontMatter::from_yaml(yaml, Folder::DEFAULTS_FILE)?,
            None => folder.source.defaults.clone(),
        };
        let (keys, mut file_names) = (lock.keys_by_id(), FileNames::new(folder, &lock)?);
        let (files, warnings) = (Vec::new(), folder.warnings.clone());
        let mut import = Self { files, defaults, lock, warnings, inputs, shared, takes_web_edits };
        for document in &documents {
            import.add(
                document,
                keys.get(&document.trigger.id).map(String::as_str),
                &mut file_names,
            )?;
        }
        for Routine { key, file, .. } in folder.routines.values() {
            let Some(id) = import.lock.id_of(key).filter(|id| live.lacks(id)) else { continue };
            let advice = "remove the file, or `routines apply --overwrite` creates it again";
            let message = format!("this account no longer has {id}; {advice}");
            import.warn(file, Code::ChangedOnTheWeb, message);
        }
        Ok(import)
    }

    /// Writes the files and then the lock. In the other order, an interruption would leave a lock
    /// entry with no file, which disables its routine.
    pub(crate) fn write(&self) -> Result<()> {
        let path = &self.inputs.folder.source.path;
        if let Some(yaml) = &self.defaults {
            file::write(&path.join(Folder::DEFAULTS_FILE), yaml)?;
        }
        for (status, name, _) in &self.files {
            let ImportStatus::Write(source) = status else { continue };
            file::write(&path.join(name), source)?;
        }
        self.lock.write(path)
    }

    /// `bound` is the routine's key in the lock, whether or not the folder still has that file.
    fn add(
        &mut self,
        live: &Document<'a>,
        bound: Option<&str>,
        files: &mut FileNames,
    ) -> Result<()> {
        let (folder, trigger) = (&self.inputs.folder, live.trigger);
        let earlier = bound.and_then(|key| self.earlier(key, live));
        let source = live.source(&self.shared, earlier)?;
        let digest = Digest::of(&source);
        let (status, file) = if let Some(key) = bound
            && folder.files.get(key::file_of(key)).is_some_and(|old| old.as_ref() != Some(&digest))
            && !folder.is_as_imported(key)
        {
            (self.keep(key, live), key::file_of(key).to_owned())
        } else if let Some(reason) = obstacle(trigger, &source) {
            let message = format!("{} is skipped: {reason}", text::cited(trigger.name()));
            self.warnings.push(Warning::new(Code::NotImported, message));
            return Ok(());
        } else {
            let file = files.choose(trigger.name(), bound, &digest);
            if let Some(removed) = bound.filter(|key| !folder.files.contains_key(*key)) {
                self.lock.move_entries(&[(&*file, removed)].into());
            }
            names::remember(&live.file, &trigger.settings, &mut self.lock);
            let binding = self.lock.bind(&file, trigger);
            binding.record_import(trigger, &digest, &trigger.settings);
            let is_unchanged = folder.digest(&file) == Some(&digest);
            binding.imported = Some(digest);
            let things = live.left_behind().join("; nor ");
            if !is_unchanged && !things.is_empty() {
                self.warn(&file, Code::NotImported, format!("it cannot carry {things}"));
            }
            (if is_unchanged { ImportStatus::Unchanged } else { ImportStatus::Write(source) }, file)
        };
        if matches!(&status, ImportStatus::Write(source) if redact::has_secret(source)) {
            let message = "it seems to hold a secret, so look before you commit it";
            self.warn(&file, Code::Secret, message);
        }
        self.files.push((status, file, trigger));
        Ok(())
    }

    fn warn(&mut self, file: &str, code: Code, message: impl AsRef<str>) {
        self.warnings
            .push(Warning::new(code, message).in_file(self.inputs.folder.source.show(file)));
    }

    /// Returns the routine's present file if the folder has defaults, since the new file must leave
    /// the same keys to them.
    fn earlier(&self, key: &str, document: &Document) -> Option<Earlier> {
        let source =
            self.inputs.folder.source.files.get(key).filter(|_| !self.shared.is_empty())?;
        let settings = &document.trigger.settings;
        // With no record, any value that the routine has may be new.
        let present =
            || settings.fields().filter(|field| !extra::is_blank(&settings.value(*field)));
        let edits = self.lock.routines.get(key)?.web_edits(document.trigger);
        let edited = document.keys_of(&edits.unwrap_or_else(|| present().collect()));
        Some((FrontMatter::parse(source.as_ref().ok()?, key).ok()?, edited))
    }
}

/// Returns why this file would not read back as the routine.
fn obstacle(trigger: &Trigger, source: &str) -> Option<String> {
    if !trigger.has_job() {
        Some("the reply has no `job_config` for it".to_owned())
    } else if source.len() > TEMPLATE_LIMIT {
        Some(format!("its file would be over the limit of {}", file::size(TEMPLATE_LIMIT)))
    } else {
        FrontMatter::parse(source, "its file").err().map(|error| error.headline())
    }
}

/// Returns a new folder's `_defaults.yaml`, if more than half of the routines share a value.
fn new_defaults(all: &[Document], inputs: &Inputs) -> Result<Option<String>> {
    let (mut shared, is_new) = (Map::new(), inputs.folder.source.is_new()?);
    let enough = FEWEST_ALIKE.max(all.len() / 2 + 1);
    for key in SHARED.split(' ').filter(|_| is_new) {
        let mut counts = HashMap::<&Value, usize>::new();
        all.iter().for_each(|document| *counts.entry(&document.keys[key]).or_default() += 1);
        let is_usual = |value| counts[value] >= enough && !extra::is_blank(value);
        let Some(sample) = all.iter().find(|one| is_usual(&one.keys[key])) else { continue };
        // A value that may not be sent is let through only in the file that it was imported into.
        let source = sample.source(&FrontMatter::default(), None)?;
        let routines = inputs.folder.routines_of("sample.md", &source, &inputs.context)?;
        let errors = |one: &Routine| one.errors_in_sending(|field| field.to_string() == key);
        if routines.is_some_and(|all| all.iter().all(|one| errors(one).is_empty())) {
            shared.insert(key.to_owned(), sample.keys[key].clone());
        }
    }
    (!shared.is_empty()).then(|| yaml::write(&shared)).transpose()
}

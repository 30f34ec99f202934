//! From live routines to files.

mod document;
mod file_names;
mod kept;

use std::collections::HashMap;

use anyhow::Result;
use serde_json::{Map, Value};

use self::document::{Document, Earlier};
use self::file_names::FileNames;
use super::api::{Field, Trigger, TriggerList, extra};
use super::lock::Digest;
use super::matching::Matcher;
use super::{BoundFolder, Lock, Names, Routine};
use crate::context::Context;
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
}

pub(crate) enum ImportStatus {
    /// The file gets this text.
    Write(String),
    Unchanged,
    /// A person wrote or edited the file.
    Kept,
}

struct Importer<'a> {
    folder: &'a BoundFolder,
    defaults: FrontMatter,
    names: &'a Names,
    context: &'a Context,
    lock: Lock,
    /// Whether a web edit is taken into a file that a person wrote.
    takes_web_edits: bool,
    file_names: FileNames<'a>,
    warnings: Vec<Warning>,
}

impl<'a> Import<'a> {
    /// Gives each of `chosen` a file. One that a person wrote is kept, except that it may take web edits.
    pub(crate) fn new(
        folder: &BoundFolder,
        live: &TriggerList,
        mut chosen: Vec<&'a Trigger>,
        takes_web_edits: bool,
        names: &Names,
        context: &Context,
    ) -> Result<Self> {
        // When two routines share a name, the older gets the file name without a number.
        chosen.sort_by_key(|trigger| (trigger.state.created_at, &trigger.id));
        chosen.dedup_by_key(|trigger| &trigger.id);
        let lock = Matcher::new(folder, live).match_chosen(&chosen);
        let documents =
            chosen.iter().map(|trigger| Document::new(trigger, names, &lock, context.now));
        let documents = Vec::from_iter(documents);
        let shared = shared_keys(&documents, folder, context)?;
        let yaml = (!shared.is_empty()).then(|| yaml::write(&shared)).transpose()?;
        let defaults = match &yaml {
            Some(yaml) => FrontMatter::from_yaml(yaml, Folder::DEFAULTS_FILE)?,
            None => folder.source.defaults.clone(),
        };
        let (mut keys, file_names) = (lock.keys_by_id(), FileNames::new(folder, &lock)?);
        let (mut files, warnings) = (Vec::new(), folder.warnings.clone());
        let mut importer = Importer {
            folder,
            defaults,
            names,
            context,
            lock,
            takes_web_edits,
            file_names,
            warnings,
        };
        for (document, trigger) in documents.iter().zip(chosen) {
            let imported = importer.import(document, keys.remove(&trigger.id))?;
            files.extend(imported.map(|(status, file)| (status, file, trigger)));
        }
        for Routine { key, file, .. } in folder.routines.values() {
            if let Some(id) = importer.lock.id_of(key).filter(|id| live.lacks(id)) {
                let advice = "remove the file, or `routines apply --overwrite` creates it again";
                importer.warn(
                    file,
                    Code::ChangedOnTheWeb,
                    format!("this account no longer has {id}; {advice}"),
                );
            }
        }
        Ok(Self { files, defaults: yaml, lock: importer.lock, warnings: importer.warnings })
    }

    /// Writes the files and then the lock. In the other order, an interruption would leave a lock
    /// entry with no file, which disables its routine.
    pub(crate) fn write(&self, folder: &BoundFolder) -> Result<()> {
        if let Some(yaml) = &self.defaults {
            file::write(&folder.source.path.join(Folder::DEFAULTS_FILE), yaml)?;
        }
        for (status, name, _) in &self.files {
            if let ImportStatus::Write(source) = status {
                file::write(&folder.source.path.join(name), source)?;
            }
        }
        self.lock.write(&folder.source.path)
    }
}

impl Importer<'_> {
    /// Returns the status and the name of the routine's file, unless the routine has to be skipped.
    /// `bound` is its key in the lock, whether or not the folder still has that file.
    fn import(
        &mut self,
        document: &Document,
        bound: Option<String>,
    ) -> Result<Option<(ImportStatus, String)>> {
        let (folder, trigger) = (self.folder, document.trigger);
        let earlier = bound.as_ref().and_then(|key| self.earlier(key, document));
        let source = document.source(&self.defaults, earlier)?;
        let digest = Digest::of(&source);
        if let Some(key) = &bound
            && folder.files.get(key::file_of(key)).is_some_and(|old| old.as_ref() != Some(&digest))
            && !folder.is_as_imported(key)
        {
            return Ok(Some((self.keep(key, document), key::file_of(key).to_owned())));
        }
        if let Some(reason) = obstacle(trigger, &source) {
            let message = format!("{} is skipped: {reason}", text::cited(trigger.name()));
            self.warnings.push(Warning::new(Code::NotImported, message));
            return Ok(None);
        }
        let file = self.file_names.choose(trigger.name(), bound.as_deref(), &digest);
        if let Some(removed) = bound.filter(|key| !folder.files.contains_key(key)) {
            self.lock.move_entry(&removed, &file);
        }
        document.remember_names(&mut self.lock);
        let binding = self.lock.bind(&file, trigger);
        binding.record_import(trigger, &digest, &trigger.settings);
        binding.imported = Some(digest.clone());
        if folder.digest(&file) == Some(&digest) {
            return Ok(Some((ImportStatus::Unchanged, file)));
        }
        let things = document.left_behind().join("; nor ");
        if !things.is_empty() {
            self.warn(&file, Code::NotImported, format!("it cannot carry {things}"));
        }
        Ok(Some((self.write(&file, source), file)))
    }

    fn write(&mut self, file: &str, source: String) -> ImportStatus {
        if redact::has_secret(&source) {
            self.warn(
                file,
                Code::Secret,
                "it seems to hold a secret, so look before you commit it",
            );
        }
        ImportStatus::Write(source)
    }

    fn warn(&mut self, file: &str, code: Code, message: impl AsRef<str>) {
        self.warnings.push(Warning::new(code, message).in_file(self.folder.source.show(file)));
    }

    /// Returns the routine's present file if the folder has defaults, since the new file must leave
    /// the same keys to them.
    fn earlier(&self, key: &str, document: &Document) -> Option<Earlier> {
        let source = self.folder.source.files.get(key).filter(|_| !self.defaults.is_empty())?;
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

/// Returns the values that more than half of the routines have, if the folder is new.
fn shared_keys(
    all: &[Document],
    folder: &BoundFolder,
    context: &Context,
) -> Result<Map<String, Value>> {
    let (mut shared, is_new) = (Map::new(), folder.source.is_new()?);
    for key in SHARED.split(' ').filter(|_| is_new) {
        let mut counts = HashMap::<&Value, usize>::new();
        all.iter().for_each(|document| *counts.entry(&document.keys[key]).or_default() += 1);
        let is_usual =
            |value| counts[value] >= FEWEST_ALIKE.max(all.len() / 2 + 1) && !extra::is_blank(value);
        let Some(sample) = all.iter().find(|document| is_usual(&document.keys[key])) else {
            continue;
        };
        // A value that may not be sent is let through only in the file that it was imported into.
        let source = sample.source(&FrontMatter::default(), None)?;
        let is_sendable = |routine: &Routine| {
            routine.errors_in_sending(|field: Field| field.to_string() == key).is_empty()
        };
        if folder
            .routines_of("sample.md", &source, context)?
            .is_some_and(|routines| routines.iter().all(is_sendable))
        {
            shared.insert(key.to_owned(), sample.keys[key].clone());
        }
    }
    Ok(shared)
}

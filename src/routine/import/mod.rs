//! From live routines to files.

mod document;
mod file_names;

use anyhow::Result;

use self::file_names::FileNames;
use super::lock::Digest;
use super::plan::ties::Ties;
use super::resolved::Resolved;
use super::{Directory, Folder, Live, Lock, Trigger};
use crate::context::Context;
use crate::system::file;
use crate::system::terminal::{self, DIM, GREEN, PLAIN, Report, YELLOW};
use crate::text;

/// Writes a file for each of `chosen`, and the lock. A file that a person wrote or edited is kept.
pub(crate) fn import(
    folder: &Folder,
    live: &Live,
    mut chosen: Vec<&Trigger>,
    context: &Context,
) -> Result<()> {
    // Of two with one name, the older gets the plain file name.
    chosen.sort_by_key(|trigger| (trigger.created_at(), &trigger.id));
    chosen.dedup_by_key(|trigger| &trigger.id);
    let mut lock = tied_by_name(folder, live, &chosen);
    let files = lock.files_by_id();
    let directory = Directory::new(context, &folder.lock, live);
    let mut names = FileNames::in_folder(&folder.path, lock.routines.keys())?;
    let mut rows = Vec::new();
    for trigger in chosen {
        let existing = files.get(&trigger.id).filter(|file| folder.files.contains_key(*file));
        let (style, verb, file) = match existing {
            Some(file) if !folder.is_as_imported(file) => {
                lock.tie(file, trigger);
                if !matches(folder, file, trigger, &directory, context) {
                    warn_of_edit(folder, file);
                }
                (YELLOW, "kept", file.clone())
            }
            _ if !trigger.is_whole() => {
                let name = text::cited(trigger.name());
                terminal::warn(format!("{name} is skipped: the reply has no `job_config` for it"));
                continue;
            }
            _ => {
                let old_entry =
                    files.get(&trigger.id).and_then(|old| lock.routines.remove_entry(old));
                let file = existing.cloned().unwrap_or_else(|| {
                    old_entry.iter().for_each(|(old, _)| names.release(old));
                    names.claim(trigger.name())
                });
                let source = document::write(trigger, &directory, &mut lock)?;
                let digest = Some(Digest::of(&source));
                let is_current = folder.files.get(&file).is_some_and(|it| it.digest == digest);
                if !is_current {
                    file::write(&folder.path.join(&file), &source)?;
                }
                let entry = lock.tie(&file, trigger);
                (entry.imported, entry.pending) =
                    (digest, old_entry.and_then(|(_, it)| it.pending));
                if is_current { (DIM, "unchanged", file) } else { (GREEN, "wrote", file) }
            }
        };
        let path = folder.path.join(file).display().to_string();
        rows.push([(style, verb.to_owned()), (PLAIN, path), (DIM, trigger.name().to_owned())]);
    }
    lock.write(&folder.path)?;
    let summary = format!("{} tied to files", text::counted(lock.ids().count(), "routine"));
    let lock_path = Lock::path(&folder.path);
    Report::default()
        .table(&rows)
        .line(PLAIN, format!("{summary} in {}.", lock_path.display()))
        .print()
}

/// The lock, after each file that is not in it has taken the chosen routine of its name.
fn tied_by_name(folder: &Folder, live: &Live, chosen: &[&Trigger]) -> Lock {
    let mut ties = Ties::new(folder, live);
    for definition in folder.definitions() {
        if ties.lock.routines.get(&definition.file).is_some_and(|entry| entry.id.is_some()) {
            continue;
        }
        // One id settles a name that several routines have.
        let mut named =
            chosen.iter().filter(|it| it.name() == definition.name && !ties.is_taken(it));
        if let (Some(only), None) = (named.next(), named.next()) {
            ties.adopt(&definition.file, only);
        }
    }
    ties.lock
}

fn matches(
    folder: &Folder,
    file: &str,
    live: &Trigger,
    directory: &Directory,
    context: &Context,
) -> bool {
    folder.files[file].definition.as_ref().is_some_and(|definition| {
        let routine = Resolved::new(definition, Some(live), directory);
        (definition.is_enabled == live.is_enabled() || live.has_fired())
            && routine.is_ok_and(|routine| routine.differences(Some(live), context.now).is_empty())
    })
}

fn warn_of_edit(folder: &Folder, file: &str) {
    terminal::warn(format!(
        "{} has edits of its own, and differs from the service; `routines plan` shows how, and removing the file lets `import` write it",
        folder.path.join(file).display()
    ));
}

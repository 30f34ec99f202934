//! Run bits on Windows. Files have none there, so git keeps each in its index.

use std::cell::RefCell;
use std::path::Path;
use std::rc::Rc;

use anyhow::Result;
use git2::{FileMode, IndexEntry, IndexEntryExtendedFlag, IndexTime};

use super::file;
use super::ignored::{Checkout, Checkouts};

thread_local!(static CHECKOUTS: RefCell<Checkouts> = RefCell::default());

/// Whether a commit would make the file executable. Gives `None` if git would not commit it.
pub(super) fn get(path: &Path) -> Option<bool> {
    let (checkout, name) = locate(path)?;
    let entry = checkout.repository.index().ok()?.get_path(name.as_ref(), 0);
    Some(entry.is_some_and(|entry| entry.mode == u32::from(FileMode::BlobExecutable)))
}

/// Stages no contents: a new file is entered as by `git add --intent-to-add`.
pub(super) fn set(path: &Path, is_executable: bool) -> Result<()> {
    let is_due = get(path) == Some(!is_executable);
    let Some((checkout, name)) = is_due.then(|| locate(path)).flatten() else { return Ok(()) };
    let mut index = checkout.repository.index()?;
    index.read(false)?;
    let entry = index.get_path(name.as_ref(), 0).unwrap_or(IndexEntry {
        ctime: IndexTime::new(0, 0),
        mtime: IndexTime::new(0, 0),
        dev: 0,
        ino: 0,
        mode: 0,
        uid: 0,
        gid: 0,
        file_size: 0,
        id: checkout.repository.blob(b"")?,
        flags: 0,
        flags_extended: IndexEntryExtendedFlag::INTENT_TO_ADD.bits(),
        path: name.into_bytes(),
    });
    let mode = if is_executable { FileMode::BlobExecutable } else { FileMode::Blob };
    index.add(&IndexEntry { mode: mode.into(), ..entry })?;
    Ok(index.write()?)
}

/// The checkout that would commit a file, and its name there.
fn locate(path: &Path) -> Option<(Rc<Checkout>, String)> {
    let path = file::real_path(path);
    let checkout = CHECKOUTS.with_borrow_mut(|known| known.around(path.parent()?).ok()?)?;
    let is_committed = checkout.stand_in.is_none() && !checkout.ignores(&path).ok()?;
    let name = checkout.name_of(&path);
    is_committed.then_some((checkout, name))
}

//! Writing files whole or not at all.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

use anyhow::{Context as _, Result};

use super::mode::Mode;
use super::path::{Slashed as _, folder_of};
use crate::error::Problem;
use crate::system::interrupt::Cleanup;
use crate::system::run_bit;

/// Starts the name of each draft and record, so that none is taken for a user's file.
pub(crate) const OWN_PREFIX: &str = ".schedule-prompt-";

/// Replaces a file in one step, creating its folder. Links are followed and permissions kept.
pub(crate) fn write(path: &Path, contents: &str) -> Result<()> {
    write_in_one_step(path, contents.as_bytes()).with_context(|| unwritable(path))
}

/// Puts a file at `path` in one step, without waiting for the disk. A file lost in a power cut can
/// be generated again.
pub(crate) fn write_generated(path: &Path, contents: &[u8], mode: Mode) -> Result<()> {
    replace(path, contents, mode, |_| Ok(()))?;
    if cfg!(windows) { run_bit::set(path, mode.is_executable()) } else { Ok(()) }
}

/// Like [`write`], for a file and new folders that only this user may read.
pub(crate) fn write_private(path: &Path, contents: &str) -> Result<()> {
    create_private_folder(folder_of(path))
        .and_then(|()| replace(path, contents.as_bytes(), Mode::PRIVATE, File::sync_all))
        .with_context(|| unwritable(path))
}

/// Creates whichever folders on the path are missing, for this user alone.
pub(crate) fn create_private_folder(path: &Path) -> io::Result<()> {
    let mut folders = fs::DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut folders, 0o700);
    folders.recursive(true).create(path)
}

pub(crate) fn unwritable(path: &Path) -> Problem {
    Problem::new(
        format!("cannot write {}", path.slashed()),
        "check the path, its permissions and the free disk space",
    )
}

/// Removes a file, and the folders inside `top` that this leaves empty.
pub(crate) fn remove(path: &Path, top: &Path) -> Result<()> {
    fs::remove_file(path).with_context(|| {
        Problem::new(format!("cannot remove {}", path.slashed()), "check its folder's permissions")
    })?;
    let mut folders = path.ancestors().skip(1).take_while(|folder| *folder != top);
    _ = folders.try_for_each(fs::remove_dir);
    Ok(())
}

fn write_in_one_step(path: &Path, contents: &[u8]) -> io::Result<()> {
    let existing = fs::metadata(path).ok();
    if is_open_stream(path) || existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        // A rename would put a file in the place of a device, a pipe or a log that is being written.
        return match File::options().append(true).open(path)?.write_all(contents) {
            // A broken pipe is no error, as on stdout: it means that the reader has seen enough.
            Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
            outcome => outcome,
        };
    }
    let mode = existing.as_ref().map_or(Mode::PLAIN, Mode::of);
    replace(&link_target(path)?, contents, mode, |draft| {
        // The umask may have taken bits away.
        existing.map_or(Ok(()), |existing| draft.set_permissions(existing.permissions()))?;
        draft.sync_all()
    })
}

fn is_open_stream(path: &Path) -> bool {
    ["/dev/stdout", "/dev/stderr", "/dev/fd", "/proc/self/fd"]
        .iter()
        .any(|name| path.starts_with(name))
}

/// The path that `path` resolves to, even if nothing exists there yet.
fn link_target(path: &Path) -> io::Result<PathBuf> {
    const MAX_LINKS: usize = 40;
    let mut target = path.to_owned();
    for _ in 0..MAX_LINKS {
        match fs::read_link(&target) {
            Ok(next) => target = folder_of(&target).join(next),
            Err(_) => return Ok(target),
        }
    }
    Err(io::Error::other("too many levels of symbolic links"))
}

/// Writes a draft that has `mode` from the start, calls `finish`, and renames it to `path`.
#[cfg_attr(not(unix), expect(unused_variables))]
fn replace(
    path: &Path,
    contents: &[u8],
    mode: Mode,
    finish: impl FnOnce(&File) -> io::Result<()>,
) -> io::Result<()> {
    static NEXT_DRAFT: LazyLock<AtomicU64> =
        LazyLock::new(|| uuid::Uuid::new_v4().as_u64_pair().1.into());
    let number = NEXT_DRAFT.fetch_add(1, Ordering::Relaxed);
    let draft_path = path.with_file_name(format!("{OWN_PREFIX}{number:x}.tmp"));
    let leftover = draft_path.clone();
    let remove_unless_renamed = Cleanup::new(|| drop(fs::remove_file(leftover)));
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, mode.0);
    let mut draft = match options.write(true).create_new(true).open(&draft_path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {
            fs::create_dir_all(folder_of(path)).and_then(|()| options.open(&draft_path))
        }
        opened => opened,
    }?;
    draft.write_all(contents)?;
    finish(&draft)?;
    fs::rename(&draft_path, path)?;
    remove_unless_renamed.cancel();
    Ok(())
}

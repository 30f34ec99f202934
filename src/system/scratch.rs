//! A private temporary folder that a signal does not leave behind.

use std::fs::{self, File};
use std::path::{self, Path, PathBuf};
use std::{env, io};

use anyhow::{Context as _, Result};

use super::file::Slashed as _;
use super::folder_lock;
use super::interrupt::Cleanup;
use crate::error::Problem;

const SECRETS_PREFIX: &str = "schedule-prompt-secrets-";

pub(crate) struct Scratch {
    path: PathBuf,
    _remove: Cleanup,
    _in_use: Option<File>,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        Self::with_prefix("schedule-prompt-")
    }

    /// Makes a temporary folder. It first removes any that a killed process left, since SIGKILL
    /// allows no clean-up.
    pub(crate) fn for_secrets() -> Result<Self> {
        let scratch = Self::with_prefix(SECRETS_PREFIX).with_context(|| {
            let message = format!("cannot create a folder in {}", env::temp_dir().slashed());
            Problem::new(message, "set TMPDIR to a folder that you may write to")
        })?;
        let in_use = folder_lock::open(&scratch.path).ok().filter(|folder| folder.lock().is_ok());
        let siblings = fs::read_dir(env::temp_dir()).into_iter().flatten().flatten();
        for abandoned in siblings.filter(is_abandoned) {
            let _ = fs::remove_dir_all(abandoned.path());
            folder_lock::discard(&abandoned.path());
        }
        Ok(Self { _in_use: in_use, ..scratch })
    }

    fn with_prefix(prefix: &str) -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix(prefix).tempdir_in(path::absolute(env::temp_dir())?)?;
        let path = folder.path().to_owned();
        let removed = path.clone();
        let remove = Cleanup::new(move || {
            drop(folder);
            folder_lock::discard(&removed);
        });
        Ok(Self { path, _remove: remove, _in_use: None })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

/// Whether a scratch folder's process has died. A process locks its folder before it puts anything
/// there, and the lock is released when it exits.
fn is_abandoned(entry: &fs::DirEntry) -> bool {
    entry.file_name().to_string_lossy().starts_with(SECRETS_PREFIX)
        && entry.file_type().is_ok_and(|kind| kind.is_dir())
        && fs::read_dir(entry.path()).is_ok_and(|mut files| files.next().is_some())
        && folder_lock::open(&entry.path()).is_ok_and(|folder| folder.try_lock().is_ok())
}

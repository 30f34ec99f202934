//! A private temporary folder that a signal does not leave behind.

use std::io;
use std::path::{Path, PathBuf};

use super::interrupt::Cleanup;

pub(crate) struct Scratch {
    path: PathBuf,
    _remove: Cleanup,
}

impl Scratch {
    pub(crate) fn new() -> io::Result<Self> {
        let mut builder = tempfile::Builder::new();
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let folder = builder.prefix("schedule-prompt-").tempdir()?;
        Ok(Self { path: folder.path().to_owned(), _remove: Cleanup::new(|| drop(folder)) })
    }

    pub(crate) fn path(&self) -> &Path {
        &self.path
    }
}

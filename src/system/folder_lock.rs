//! The lock file through which concurrent processes take turns with a folder.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::{env, io};

use super::file;
use crate::digest;

/// Opens the thing to lock, without locking it. That is the folder itself, except on Windows, which
/// locks only files.
pub(crate) fn open(folder: &Path) -> io::Result<File> {
    if !cfg!(windows) {
        return File::open(folder);
    }
    File::options().write(true).create(true).truncate(false).open(substitute(folder))
}

/// Deletes any lock file of a folder that has been removed.
pub(super) fn discard(folder: &Path) {
    if cfg!(windows) {
        let _ = fs::remove_file(substitute(folder));
    }
}

/// The lock file lies outside the folder, so that it cannot be committed by mistake.
fn substitute(folder: &Path) -> PathBuf {
    let hash = digest::hex(file::real_path(folder).as_os_str().as_encoded_bytes());
    env::temp_dir().join(format!("schedule-prompt-{hash}.lock"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_spelling_of_a_folder_shares_one_lock() {
        let folders = [(); 2].map(|()| tempfile::tempdir().unwrap());
        let [first, second] = folders.each_ref().map(tempfile::TempDir::path);
        let held = open(first).unwrap();
        held.lock().unwrap();
        assert!(open(&first.join(".")).unwrap().try_lock().is_err());
        assert!(open(second).unwrap().try_lock().is_ok());
        [first, second].into_iter().for_each(discard);
    }
}

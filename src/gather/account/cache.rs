//! A ten-minute cache of what the service said. It holds no secret, and any error counts as a miss.

use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::thread;
use std::time::Duration;

use etcetera::BaseStrategy as _;
use jiff::{SignedDuration, Timestamp};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::digest;
use crate::system::deadline::Deadline;
use crate::system::file::{self, MIB};
use crate::system::folder_lock;

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const SIZE_LIMIT: usize = 32 * MIB;

/// The path of one cache entry, or `None` if the user has no cache folder.
pub(super) struct Cache(Option<PathBuf>);

#[derive(Serialize, Deserialize)]
struct CacheFile<T> {
    saved_at: Timestamp,
    answer: T,
}

impl Cache {
    pub(super) fn new(identity: &[&str]) -> Self {
        let name = format!("account-{}.json", digest::hex(identity.join("\0")));
        let folder = etcetera::choose_base_strategy().ok().map(|folders| folders.cache_dir());
        Self(folder.map(|folder| folder.join("schedule-prompt").join(name)))
    }

    pub(super) fn load<T: DeserializeOwned>(&self) -> Option<T> {
        let path = self.0.as_ref().filter(|path| path.is_file())?;
        let CacheFile { saved_at, answer } =
            serde_json::from_str(&file::read_text(path, SIZE_LIMIT).ok()?).ok()?;
        let age = Timestamp::now().duration_since(saved_at);
        (SignedDuration::ZERO..LIFETIME).contains(&age).then_some(answer)
    }

    /// Waits until no other run holds the lock, which lasts until the returned file is dropped.
    pub(super) fn lock(&self, deadline: Deadline) -> Option<File> {
        let folder = self.0.as_ref()?.parent()?;
        file::create_private_folder(folder).ok()?;
        let lock = folder_lock::open(folder).ok()?;
        while matches!(lock.try_lock(), Err(TryLockError::WouldBlock)) && !deadline.has_passed() {
            thread::sleep(Duration::from_millis(20));
        }
        Some(lock)
    }

    /// Saves an answer. Failing that, it drops the saved one only if that differs, because Windows
    /// may refuse to replace a good entry that another run is reading.
    pub(super) fn store(&self, answer: Option<impl Serialize>) {
        let Some(path) = &self.0 else { return };
        let is_saved = answer.as_ref().is_some_and(|answer| {
            let text = serde_json::to_string(&CacheFile { saved_at: Timestamp::now(), answer });
            text.is_ok_and(|text| file::write_private(path, &text).is_ok())
        });
        if !is_saved && self.load::<Value>().is_some_and(|saved| saved != json!(answer)) {
            let _ = fs::remove_file(path);
        }
        remove_expired(file::folder_of(path));
    }
}

/// Removes old cache files, which would otherwise pile up, since each new token has a new file.
fn remove_expired(folder: &Path) {
    for entry in fs::read_dir(folder).into_iter().flatten().flatten() {
        let age = entry.metadata().ok().and_then(|found| found.modified().ok()?.elapsed().ok());
        let is_ours = entry.file_name().to_string_lossy().starts_with("account-");
        if is_ours && age.is_some_and(|age| age > LIFETIME.unsigned_abs()) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

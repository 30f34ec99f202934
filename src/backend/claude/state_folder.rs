//! What `apply` keeps on this machine, outside git.

use std::fs;
use std::path::PathBuf;

use anyhow::Result;
use etcetera::BaseStrategy as _;
use jiff::Timestamp;
use serde_json::json;

use super::api::{GithubTrigger, Trigger, TriggerId};
use crate::digest;
use crate::error::Problem;
use crate::system::{file, program};

/// It has no path if the user has no home folder.
#[derive(Default)]
pub(super) struct StateFolder(pub(super) Option<PathBuf>);

impl StateFolder {
    pub(super) fn of_user() -> Self {
        let Ok(folders) = etcetera::choose_base_strategy() else { return Self(None) };
        Self(Some(folders.state_dir().unwrap_or_else(|| folders.data_dir()).join(program::NAME)))
    }

    /// Saves the live copy in a form that `--live` reads. It may hold secrets.
    pub(super) fn back_up(&self, live: &Trigger, now: Timestamp) -> Result<PathBuf> {
        let folder = self.0.as_ref().ok_or_else(|| {
            let message = "there is no home folder to save the live copy in";
            Problem::new(message, "set HOME, and apply again")
        })?;
        let (json, day) = (format!("{:#}\n", live.raw()), now.strftime("%F"));
        let name = format!("{}-{day}-{}.json", live.id, &digest::hex(&json)[..8]);
        let path = folder.join("backups").join(name);
        file::write_private(&path, &json).map(|()| path)
    }

    /// Notes whether a trigger was sent, in case the lock is put back to an earlier state. The lock
    /// is the real record, so a failure here stops nothing.
    pub(super) fn note_trigger(&self, routine: &TriggerId, trigger: &GithubTrigger, is_sent: bool) {
        let Some(folder) = self.triggers_of(routine) else { return };
        let json = json!(trigger).to_string();
        let path = folder.join(format!("{}.json", &digest::hex(&json)[..8]));
        _ = if is_sent { file::write_private(&path, &json) } else { file::remove(&path, &folder) };
    }

    pub(super) fn sent_triggers(&self, routine: &TriggerId) -> Vec<GithubTrigger> {
        let entries = self.triggers_of(routine).and_then(|folder| fs::read_dir(folder).ok());
        let read = |entry: fs::DirEntry| serde_json::from_slice(&fs::read(entry.path()).ok()?).ok();
        entries.into_iter().flatten().flatten().filter_map(read).collect()
    }

    fn triggers_of(&self, routine: &TriggerId) -> Option<PathBuf> {
        Some(self.0.as_ref()?.join("github-triggers").join(routine.to_string()))
    }
}

//! Ten minutes' memory of an account's facts. It holds no secret, and any fault is a miss.

use std::path::PathBuf;

use etcetera::BaseStrategy as _;
use jiff::{SignedDuration, Timestamp};
use serde::{Deserialize, Serialize};
use sha2::{Digest as _, Sha256};

use super::Reading;
use super::claude_route::STILL_CONNECTING;
use crate::context::{Connector, Environment, Listing};
use crate::system::file::{self, MIB};

const LIFETIME: SignedDuration = SignedDuration::from_mins(10);
const SIZE_LIMIT: usize = 32 * MIB;

/// One account's place in the cache, if the user has a cache folder.
pub(super) struct Cache(Option<PathBuf>);

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    saved_at: Timestamp,
    pub(super) environments: Listing<Environment>,
    pub(super) connectors: Listing<Connector>,
}

impl Cache {
    pub(super) fn new(identity: &[&[u8]]) -> Self {
        let digest = Sha256::digest(identity.join(&0));
        let hex: String = digest.iter().map(|byte| format!("{byte:02x}")).collect();
        let folder = etcetera::choose_base_strategy().ok().map(|folders| folders.cache_dir());
        Self(
            folder.map(|folder| folder.join("schedule-prompt").join(format!("account-{hex}.json"))),
        )
    }

    pub(super) fn load(&self) -> Option<Entry> {
        let path = self.0.as_ref().filter(|path| path.is_file())?;
        let entry: Entry = serde_json::from_str(&file::read_text(path, SIZE_LIMIT).ok()?).ok()?;
        let age = Timestamp::now().duration_since(entry.saved_at);
        (SignedDuration::ZERO..LIFETIME).contains(&age).then_some(entry)
    }

    /// Keeps a complete reading. After any other, what was kept before is known to be stale.
    pub(super) fn store(&self, reading: &Reading) {
        let Some(path) = &self.0 else { return };
        let json = Entry::of(reading).and_then(|entry| serde_json::to_string(&entry).ok());
        if json.is_none_or(|json| file::write_private(path, &json).is_err()) {
            let _ = std::fs::remove_file(path);
        }
    }
}

impl Entry {
    fn of(reading: &Reading) -> Option<Self> {
        let connectors = reading.connectors.clone().ok()?;
        if connectors.notes.iter().any(|note| note.code == STILL_CONNECTING) {
            return None;
        }
        let mut environments = reading.environments.clone().ok()?;
        for environment in &mut environments.items {
            environment.created = false;
        }
        Some(Self { saved_at: Timestamp::now(), environments, connectors })
    }
}

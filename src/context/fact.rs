//! A fact is known, or missing for a stated reason.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::redact;

pub(crate) type Fact<T> = Result<T, Note>;

/// Something to know about the facts, with a stable code for programs and a message for people.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `code` and `message`")]
pub(crate) struct Note {
    #[serde(default)]
    pub(crate) code: String,
    #[serde(default)]
    pub(crate) message: String,
}

impl Note {
    // These are the codes that this program acts on. docs/context.md lists them all.
    pub(crate) const TIMEZONE_UNKNOWN: &str = "timezone-unknown";
    pub(crate) const REMOTE_CHOSEN: &str = "remote-chosen";
    pub(crate) const REMOTE_PROXIED: &str = "remote-proxied";
    pub(crate) const REPOSITORY_NOT_ON_GITHUB: &str = "repository-not-on-github";
    pub(crate) const ENVIRONMENT_INACTIVE: &str = "environment-inactive";
    pub(crate) const ENVIRONMENTS_PARTIAL: &str = "environments-partial";
    pub(crate) const CONNECTOR_PENDING: &str = "connector-pending";
    pub(crate) const CONNECTOR_NOT_CONNECTED: &str = "connector-not-connected";
    pub(crate) const CONNECTORS_PARTIAL: &str = "connectors-partial";

    /// Redacts the message, since it may quote another program that printed a credential.
    pub(crate) fn new(code: &str, message: impl Into<String>) -> Self {
        Self { code: code.to_owned(), message: redact::secrets(&message.into()) }
    }
}

/// Usable items, and a note for each thing that was left out.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Listing<T> {
    pub(crate) items: Vec<T>,
    pub(crate) notes: Vec<Note>,
}

impl<T> Default for Listing<T> {
    fn default() -> Self {
        Self { items: Vec::new(), notes: Vec::new() }
    }
}

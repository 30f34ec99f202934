//! What a model is told about the server, its prompt and its tools.

use std::collections::BTreeMap;

use anyhow::{Context as _, Result};
use serde::Deserialize;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Wording {
    pub(super) instructions: String,
    pub(super) prompt: Entry,
    tools: BTreeMap<String, Entry>,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Entry {
    pub(super) title: String,
    pub(super) description: String,
    arguments: BTreeMap<String, String>,
}

impl Wording {
    pub(super) fn built_in() -> Result<Self> {
        Ok(serde_saphyr::from_str(include_str!("../../templates/wording/mcp.yaml"))?)
    }

    pub(super) fn tool(&self, name: &str) -> Result<&Entry> {
        self.tools.get(name).with_context(|| format!("the tool {name} has no wording"))
    }
}

impl Entry {
    pub(super) fn argument(&self, name: &str) -> Result<&str> {
        Ok(self
            .arguments
            .get(name)
            .with_context(|| format!("the argument {name} has no wording"))?)
    }
}

//! The little that we read from the user's Claude Code settings.

use anyhow::Result;
use serde_json::Value;

use super::Claude;
use crate::json;
use crate::system::file::{self, MIB};

const NETWORK_VARIABLES: [&str; 4] =
    ["HTTP_PROXY", "HTTPS_PROXY", "NO_PROXY", "NODE_EXTRA_CA_CERTS"];

#[derive(Default)]
pub(crate) struct Settings(Value);

impl Claude {
    /// Settings may hold secrets, so no error quotes them.
    pub(crate) fn settings(&self) -> Result<Settings> {
        let Some(path) = Self::config_dir().map(|dir| dir.join("settings.json")) else {
            return Ok(Settings::default());
        };
        match file::read_text_if_present(&path, 16 * MIB)?.filter(|text| !text.trim().is_empty()) {
            Some(text) => Ok(Settings(json::parse(&text, "Claude Code's settings.json")?)),
            None => Ok(Settings::default()),
        }
    }
}

impl Settings {
    pub(crate) fn default_environment_id(&self) -> Option<String> {
        self.0["remote"]["defaultEnvironmentId"].as_str().map(str::to_owned)
    }

    /// What a run that skips the settings still needs from them to reach the network.
    pub(super) fn network_variables(&self) -> impl Iterator<Item = (&str, &str)> {
        let variables = self.0["env"].as_object().into_iter().flatten();
        variables
            .filter(|(name, _)| NETWORK_VARIABLES.contains(&name.to_uppercase().as_str()))
            .filter_map(|(name, value)| Some((name.as_str(), value.as_str()?)))
    }
}

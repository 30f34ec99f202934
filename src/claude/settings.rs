//! Claude Code's settings, and the little that we read from them.

use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::{Map, Value};

use super::Claude;
use crate::input::json;
use crate::system::file::{self, MIB};

const NETWORK_VARIABLES: [&str; 14] = [
    "ALL_PROXY",
    "CLAUDE_CODE_CERT_STORE",
    "CLAUDE_CODE_CLIENT_CERT",
    "CLAUDE_CODE_CLIENT_KEY",
    "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE",
    "CLAUDE_CODE_PROXY_RESOLVES_HOSTS",
    "HTTP_PROXY",
    "HTTPS_PROXY",
    "NODE_EXTRA_CA_CERTS",
    "NODE_TLS_REJECT_UNAUTHORIZED",
    "NODE_USE_SYSTEM_CA",
    "NO_PROXY",
    "SSL_CERT_DIR",
    "SSL_CERT_FILE",
];

/// Each of these variables overrides the stored login, unless it is blank.
pub(super) const CREDENTIAL_VARIABLES: [&str; 3] =
    ["ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "CLAUDE_CODE_OAUTH_TOKEN"];
/// The variables that choose a cloud provider, such as Bedrock, start with this.
const PROVIDER_PREFIX: &str = "CLAUDE_CODE_USE_";

#[derive(Clone, Debug, Default, Deserialize)]
pub(crate) struct Settings(pub(super) Map<String, Value>);

impl Settings {
    pub(crate) fn of_user() -> Result<Self> {
        let path = Claude::config_dir().map(|dir| dir.join("settings.json"));
        path.map_or_else(|| Ok(Self::default()), |path| Self::read(&path))
    }

    /// Reads a settings file. No error quotes it, since it may hold secrets.
    pub(super) fn read(path: &Path) -> Result<Self> {
        let text = file::read_text_if_present(path, 16 * MIB)?.unwrap_or_default();
        let text = if text.trim().is_empty() { "{}" } else { &text };
        let value: Value = json::parse(text, "Claude Code's settings.json")?;
        Ok(Self::deserialize(value).unwrap_or_default())
    }

    pub(super) fn merge(&mut self, stronger: Self) {
        merge(&mut self.0, stronger.0);
    }

    pub(crate) fn default_environment_id(&self) -> Option<&str> {
        self.0.get("remote")?["defaultEnvironmentId"].as_str()
    }

    /// What a run that skips the settings still needs from them to reach the network.
    pub(super) fn network_variables(&self) -> impl Iterator<Item = (&str, String)> {
        self.variables().filter(|(name, _)| NETWORK_VARIABLES.contains(&&*name.to_uppercase()))
    }

    /// The variables that a run without the settings needs to choose the same login: a provider, or
    /// a credential that the settings blank out. A credential itself is never passed on.
    pub(super) fn login_variables(&self) -> impl Iterator<Item = (&str, String)> {
        self.variables().filter(|(name, value)| {
            name.starts_with(PROVIDER_PREFIX)
                || (CREDENTIAL_VARIABLES.contains(name) && value.is_empty())
        })
    }

    /// The name of the setting, if any, whose credential takes the place of the stored login.
    pub(crate) fn credential_name(&self) -> Option<&str> {
        let helper = self.0.get("apiKeyHelper").and_then(Value::as_str);
        let helper = helper.map(|command| ("apiKeyHelper", command.to_owned()));
        let variables = self.variables().filter(|(name, _)| CREDENTIAL_VARIABLES.contains(name));
        variables.chain(helper).find(|(_, value)| !value.is_empty()).map(|(name, _)| name)
    }

    /// Claude Code takes a number or a boolean as its text.
    fn variables(&self) -> impl Iterator<Item = (&str, String)> {
        let variables = self.0.get("env").and_then(Value::as_object).into_iter().flatten();
        let given = variables.filter(|(_, value)| !value.is_null());
        given.map(|(name, value)| (name.as_str(), json::as_text(value)))
    }
}

/// Merges objects and joins lists, as Claude Code does with its own layers of settings.
fn merge(settings: &mut Map<String, Value>, stronger: Map<String, Value>) {
    for (key, value) in stronger {
        match (settings.entry(key).or_insert(Value::Null), value) {
            (Value::Object(old), Value::Object(new)) => merge(old, new),
            (Value::Array(old), Value::Array(new)) => old.extend(new),
            (old, new) => *old = new,
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn network_variables_are_passed_on_as_text_and_no_others() {
        let settings = Settings::deserialize(json!({"env": {
            "https_proxy": "http://proxy.example",
            "CLAUDE_CODE_CLIENT_CERT": "c.pem",
            "CLAUDE_CODE_CLIENT_KEY": "k.pem",
            "CLAUDE_CODE_CLIENT_KEY_PASSPHRASE": 1234,
            "CLAUDE_CODE_CERT_STORE": "system",
            "CLAUDE_CODE_PROXY_RESOLVES_HOSTS": true,
            "ANTHROPIC_API_KEY": "made-up",
        }}));
        let values: Vec<_> =
            settings.unwrap().network_variables().map(|(_, value)| value).collect();
        assert_eq!(values, ["http://proxy.example", "c.pem", "k.pem", "1234", "system", "true"]);
    }
}

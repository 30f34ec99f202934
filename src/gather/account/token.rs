//! A token that the user handed over. It is never looked for, refreshed, stored or printed.

use jiff::Timestamp;
use secrecy::{ExposeSecret as _, SecretString};
use serde_json::Value;

use super::Failure;
use crate::error::Problem;
use crate::system::file::MIB;

pub(crate) struct Token {
    /// `None` for a credentials file that holds no claude.ai login.
    secret: Option<SecretString>,
    expires_at: Option<Timestamp>,
}

impl Token {
    pub(crate) const FILE_LIMIT: usize = MIB;

    /// Takes a bare token or Claude Code's credentials JSON. No error repeats any of it.
    pub(crate) fn parse(text: &str, origin: &str) -> Result<Self, Problem> {
        let invalid = |fault: &str| {
            Problem::new(
                format!("{origin} {fault}"),
                "it should hold one OAuth token, or Claude Code's credentials JSON",
            )
        };
        let text = text.trim();
        let credentials: Value = if text.starts_with('{') {
            serde_json::from_str(text)
                .map_err(|error| invalid(&format!("is not valid JSON at line {}", error.line())))?
        } else {
            serde_json::json!({"claudeAiOauth": {"accessToken": text.trim_matches(['"', '\''])}})
        };
        let login = &credentials["claudeAiOauth"];
        let secret = login["accessToken"].as_str().filter(|secret| !secret.is_empty());
        if secret.is_some_and(|secret| !secret.chars().all(|c| c.is_ascii_graphic())) {
            return Err(invalid("holds spaces or other characters that no token has"));
        }
        let expires_at =
            login["expiresAt"].as_i64().and_then(|ms| Timestamp::from_millisecond(ms).ok());
        Ok(Self { secret: secret.map(SecretString::from), expires_at })
    }

    /// The secret, unless it is plain without a call that the service would refuse it.
    pub(super) fn usable_secret(&self) -> Result<&str, Failure> {
        let secret = self.secret.as_ref().ok_or(Failure::NoToken)?.expose_secret();
        if secret.starts_with("sk-ant-api") || secret.starts_with("sk-ant-admin") {
            Err(Failure::ApiKeyAsToken)
        } else if self.expires_at.is_some_and(|expiry| expiry <= Timestamp::now()) {
            Err(Failure::TokenExpired)
        } else {
            Ok(secret)
        }
    }
}

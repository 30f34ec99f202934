//! A token that the user handed over, and where it may go. It is never looked for, refreshed,
//! stored or printed.

use std::str::FromStr;

use jiff::Timestamp;
use secrecy::SecretString;
use serde_json::Value;
use url::{Host, Url};

use super::reading::Failure;
use crate::error::Problem;
use crate::system::file::MIB;

/// The secret, unless we can already tell that the service would refuse it.
pub(crate) struct Token(pub(super) Result<SecretString, Failure>);

impl Token {
    pub(crate) const FILE_LIMIT: usize = MIB;

    /// Takes a bare token or Claude Code's credentials JSON. No error repeats any of it.
    pub(crate) fn parse(text: &str, origin: &str) -> Result<Self, Problem> {
        let invalid = |reason: &str| {
            Problem::new(
                format!("{origin} {reason}"),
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
        let secret = login["accessToken"].as_str().unwrap_or_default();
        // The syntax is checked, or else a whole file of other secrets could be sent as the token.
        if !is_bearer_token(secret) {
            return Err(invalid("holds spaces or other characters that no token has"));
        }
        Ok(Self(if secret.is_empty() {
            Err(Failure::NoToken(format!("{origin} holds no claude.ai token")))
        } else if secret.starts_with("sk-ant-api") || secret.starts_with("sk-ant-admin") {
            let hint = "run `claude auth login`, then use `--account claude`";
            Err(Failure::ApiKeyLogin("the token is an API key".to_owned(), hint))
        } else if instant(&login["expiresAt"]).is_some_and(|expiry| expiry <= Timestamp::now()) {
            Err(Failure::TokenExpired("its `expiresAt` has passed".to_owned()))
        } else {
            Ok(secret.into())
        }))
    }
}

/// Whether this has the syntax of a bearer token in RFC 6750.
fn is_bearer_token(text: &str) -> bool {
    text.trim_end_matches('=').chars().all(|c| c.is_ascii_alphanumeric() || "-._~+/".contains(c))
}

/// Reads milliseconds since 1970, also when another tool has rewritten them as a fraction or a string.
fn instant(milliseconds: &Value) -> Option<Timestamp> {
    let number = milliseconds.as_f64().or_else(|| milliseconds.as_str()?.parse().ok())?;
    Timestamp::from_millisecond(number as i64).ok()
}

/// An address to which a token may be sent: HTTPS, or HTTP on loopback.
pub(crate) struct Api(pub(super) String);

impl Api {
    pub(crate) const DEFAULT: &str = "https://api.anthropic.com";
}

impl FromStr for Api {
    type Err = Problem;

    fn from_str(text: &str) -> Result<Self, Problem> {
        let hint = format!("use one like `{}`", Self::DEFAULT);
        let refuse = |reason: &str| Problem::new(format!("the API URL {reason}"), &hint);
        let url = Url::parse(text.trim()).map_err(|_| refuse("is not a URL"))?;
        if !url.username().is_empty() || url.password().is_some() || url.query().is_some() {
            return Err(refuse("must hold no sign-in details and no query"));
        }
        let is_loopback = url.host().is_some_and(|host| match host {
            Host::Domain(name) => name == "localhost",
            Host::Ipv4(address) => address.is_loopback(),
            Host::Ipv6(address) => address.is_loopback(),
        });
        if url.scheme() != "https" && !(url.scheme() == "http" && is_loopback) {
            return Err(refuse("must use https, so that the token is not sent in the clear"));
        }
        Ok(Self(url[..url::Position::AfterPath].trim_end_matches('/').to_owned()))
    }
}

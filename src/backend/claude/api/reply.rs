//! What the service answered, in each of the forms that the tool hands it on.

use serde::de::IgnoredAny;
use serde_json::{Deserializer, Value};

use crate::error::Problem;
use crate::input::json;
use crate::{escape, redact, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Reply {
    pub(crate) status: u16,
    pub(crate) body: Value,
    /// The tool's summary of the reply. This is the only place that has a run's log.
    pub(crate) summary: String,
}

/// The tool ran, but its result holds no whole reply, as when it was too long to return.
#[derive(Debug, thiserror::Error)]
#[error("it is not a whole reply: {}", text::cited(.0))]
pub(crate) struct NotAReply(pub(crate) String);

impl Reply {
    pub(crate) fn new(status: u16, body: Value) -> Self {
        Self { status, body, summary: String::new() }
    }

    /// The tool's own `{"status": 200, "json": "…", "summary": "…"}`.
    pub(crate) fn from_fields(result: &Value) -> Option<Self> {
        let status = u16::try_from(result["status"].as_u64()?).ok()?;
        let reply = match result.get("json")? {
            Value::String(body) => Self::parse(status, body)?,
            body => Self::new(status, body.clone()),
        };
        Some(Self { summary: result["summary"].as_str().unwrap_or_default().to_owned(), ..reply })
    }

    /// What the model is shown: `HTTP 200`, the JSON, and perhaps a summary.
    pub(crate) fn from_text(result: &str) -> Option<Self> {
        let (status, body) = status_line(result)?;
        Self::parse(status, body)
    }

    /// A success must be whole JSON. A failure may be plain text.
    fn parse(status: u16, text: &str) -> Option<Self> {
        let (value, summary) = split_after_value(text);
        match json::parse::<Value>(value, "") {
            // The tool hands on a body that was cut short as a JSON string.
            Ok(body) if status >= 400 || !body.is_string() => {
                Some(Self { status, body, summary: summary.trim().to_owned() })
            }
            _ => (status >= 400).then(|| Self::new(status, text.trim().into())),
        }
    }

    /// Whether the service is known to have done nothing.
    pub(crate) fn is_refusal(&self) -> bool {
        (400..500).contains(&self.status) && self.status != 408
    }

    pub(crate) fn into_body(self) -> Result<Value, Problem> {
        if self.is_success() { Ok(self.body) } else { Err(self.failure()) }
    }

    pub(super) fn is_success(&self) -> bool {
        self.status < 300 && !self.body["error"].is_object()
    }

    pub(super) fn failure(&self) -> Problem {
        let error = &self.body["error"];
        let words = [&error["message"], &error["reason"], &self.body].map(Value::as_str);
        let words = text::distinct(words.into_iter().flatten().map(str::trim));
        let status =
            if self.status < 300 { "an error".to_owned() } else { self.status.to_string() };
        let explanation = redact::secrets(&words.join("; "));
        let explanation = escape::single_line(&text::shortened(&explanation, 300)).into_owned();
        let message = format!("the service answered {status}: {explanation}");
        Problem::new(message.trim_end_matches([':', ' ']), self.hint())
    }

    fn hint(&self) -> &'static str {
        let body = self.body.to_string().to_lowercase();
        match self.status {
            // The service also answers 401 for a missing GitHub token, which looks like an expired
            // login.
            _ if body.contains("github_token_missing") => {
                "connect GitHub: run `/web-setup` in Claude Code, or install https://github.com/apps/claude"
            }
            _ if body.contains("repo_access_denied") => {
                "check the repository's name, and give https://github.com/apps/claude access to it"
            }
            401 => "sign in again with `claude auth login`, and check that GitHub is connected",
            403 => "check that your plan and your organization allow routines",
            404 => "check that the routine still exists, on the account that Claude Code uses",
            429 | 500.. => "wait a little, and try again",
            _ => "fix what the service names, and try again",
        }
    }
}

/// The status in a leading `HTTP 200` line, and what follows that line.
pub(super) fn status_line(text: &str) -> Option<(u16, &str)> {
    let rest = text.trim_start().strip_prefix("HTTP ")?;
    let status = rest.get(..3)?.parse().ok()?;
    Some((status, &rest[rest.find(['\n', '{', '[']).unwrap_or(3)..]))
}

/// All of the text counts as the value if it does not start with a whole one.
pub(super) fn split_after_value(text: &str) -> (&str, &str) {
    let mut values = Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let is_valid_json = matches!(values.next(), Some(Ok(_)));
    text.split_at(if is_valid_json { values.byte_offset() } else { text.len() })
}

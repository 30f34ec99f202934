//! An input of the `RemoteTrigger` tool, and the ids that it names.

use derive_more::Display;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::Problem;
use crate::{escape, text};

/// Where a person can see, and delete, every routine.
pub(crate) const WEB_PAGE: &str = "https://claude.ai/code/routines";

#[serde_with::skip_serializing_none]
#[derive(Clone, Debug, PartialEq, Serialize)]
#[serde(tag = "action", rename_all = "snake_case")]
pub(crate) enum Call {
    List { cursor: Option<String> },
    Get { trigger_id: TriggerId },
    Create { body: Value },
    Update { trigger_id: TriggerId, body: Value },
    Run { trigger_id: TriggerId, body: Option<Value> },
    CreateWebhookTrigger { body: Value },
    ListRuns { trigger_id: TriggerId, cursor: Option<String> },
    GetRunLog { session_id: RunId, cursor: Option<String> },
}

/// A routine's id, which is opaque, and safe in a link or a prompt.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize, Display)]
#[serde(try_from = "String")]
pub(crate) struct TriggerId(String);

impl TriggerId {
    /// Reads an id that a user types in place of a name.
    pub(crate) fn typed(text: &str) -> Option<Self> {
        text.starts_with("trig_").then(|| Self::try_from(text.to_owned()).ok())?
    }

    pub(crate) fn link(&self) -> String {
        format!("{WEB_PAGE}/{self}")
    }
}

impl TryFrom<String> for TriggerId {
    type Error = &'static str;

    fn try_from(id: String) -> Result<Self, Self::Error> {
        match escape::is_plain_name(&id) && id.len() <= 128 {
            true => Ok(Self(id)),
            false => Err("a routine's id is 1 to 128 letters, digits, `_` or `-`"),
        }
    }
}

/// A session's id, which is safe in a link or a prompt.
#[derive(Clone, Debug, PartialEq, Serialize, Display)]
pub(crate) struct RunId(String);

impl RunId {
    /// Takes an id, or a link that ends in one.
    pub(crate) fn parse(typed: &str) -> Result<Self, Problem> {
        let id = typed.trim().rsplit('/').next().unwrap_or_default();
        if !escape::is_plain_name(id) {
            let message = format!("{} is not the id of a run", text::cited(typed));
            return Err(Problem::new(message, "`routines runs NAME` lists them"));
        }
        Ok(Self(id.to_owned()))
    }

    pub(crate) fn link(&self) -> String {
        format!("https://claude.ai/code/{}", self.0.replacen("cse_", "session_", 1))
    }
}

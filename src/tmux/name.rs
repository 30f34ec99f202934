//! The names of our own buffers. Every other buffer is the user's clipboard.

use std::str::FromStr;

use derive_more::Display;
use uuid::Uuid;

use crate::error::Problem;
use crate::text;

const PREFIX: &str = "schedule_prompt_";
const ID_DIGITS: usize = 32;
const MAX_LABEL_BYTES: usize = 64;

/// `schedule_prompt_<32 hex>_<label>`, which needs no quotes in a tmux command.
#[derive(Clone, Debug, Display)]
pub(crate) struct BufferName(String);

impl BufferName {
    /// The label ends the name, for people to recognize it by. An empty one stands for `prompt`.
    pub(crate) fn unique(label: &str) -> Result<Self, Problem> {
        let label = if label.is_empty() { "prompt" } else { label };
        if !is_label(label) {
            return Err(Problem::new(
                format!("{} is not a label", text::cited(label)),
                format!("use up to {MAX_LABEL_BYTES} ASCII letters, digits, `_`, `.` or `-`"),
            ));
        }
        Ok(Self(format!("{PREFIX}{}_{label}", Uuid::new_v4().simple())))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// The tmux commands that delete this buffer, whether or not it exists.
    pub(super) fn delete_commands(&self) -> [&str; 8] {
        // Asked to delete a missing buffer, tmux 3.2 deletes the user's newest one instead.
        ["set-buffer", "-b", &self.0, "deleted", ";", "delete-buffer", "-b", &self.0]
    }
}

impl FromStr for BufferName {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        let is_id = |id: &str| {
            id.len() == ID_DIGITS && id.chars().all(|c| matches!(c, '0'..='9' | 'a'..='f'))
        };
        match name.strip_prefix(PREFIX).and_then(|rest| rest.split_once('_')) {
            Some((id, label)) if is_id(id) && is_label(label) => Ok(Self(name.to_owned())),
            _ => Err(Problem::new(
                format!("{} is not a buffer of schedule-prompt's", text::cited(name)),
                "use the whole name that `buffer load` gave; other buffers may hold your clipboard",
            )),
        }
    }
}

fn is_label(text: &str) -> bool {
    (1..=MAX_LABEL_BYTES).contains(&text.len())
        && text.chars().all(|c| c.is_ascii_alphanumeric() || "_.-".contains(c))
}

//! Text that is safe to paste into a terminal.

use crate::error::Problem;
use crate::escape;
use crate::system::file::{MIB, size};

/// Text that is not blank, and has nothing that a terminal would take for a key press.
#[derive(Debug)]
pub(crate) struct Payload(String);

impl Payload {
    pub(crate) const LIMIT: usize = 4 * MIB;

    pub(crate) fn new(text: &str) -> Result<Self, Problem> {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        if text.len() > Self::LIMIT {
            return Err(Problem::new(
                format!("the text is larger than the limit of {}", size(Self::LIMIT)),
                "save it in a file, and ask the agent to read that",
            ));
        }
        if text.trim().is_empty() {
            return Err(Problem::new("the text is empty", "check what was meant to produce it"));
        }
        let is_key = |c: char| c.is_control() && !matches!(c, '\n' | '\t');
        if let Some((offset, key)) = text.char_indices().find(|(_, c)| is_key(*c)) {
            let line = text[..offset].matches('\n').count() + 1;
            return Err(Problem::new(
                format!("line {line} of the text has the control character U+{:04X}", key as u32),
                "remove colour codes and control characters, which could end a paste or press keys",
            ));
        }
        Ok(Self(text))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }

    /// The text with its start and its last word disarmed, since agents act on them.
    pub(super) fn as_message(&self) -> String {
        // Straight after a word, Enter may accept a completion, or add a line after a backslash.
        let padding = if self.0.ends_with(char::is_whitespace) { "" } else { " " };
        escape::without_command(&self.0) + padding
    }
}

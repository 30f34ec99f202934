//! Showing a turn as it goes: the agent's text on stdout, and progress on a terminal.

use std::io::{self, IsTerminal as _};

use anyhow::Result;

use crate::claude::{Event, ToolCall};
use crate::run::{PLAN_TOOL, QUESTION_TOOL};
use crate::ui::progress::Spinner;
use crate::ui::terminal::{self, DIM, Report};
use crate::{escape, text};

/// The keys of a tool's input that say best what the call does.
const DETAIL_KEYS: [&str; 6] = ["action", "command", "file_path", "pattern", "query", "url"];

#[derive(Default)]
pub(super) struct Transcript {
    spinner: Spinner,
    activity: Option<&'static str>,
    /// The pieces of the current message that have been printed so far.
    streamed: String,
    is_mid_line: bool,
}

impl Transcript {
    pub(super) fn show(&mut self, event: &Event) -> Result<()> {
        match event {
            Event::Idle => {}
            Event::Retry => self.activity = Some("Retrying"),
            _ => self.activity = Some("Working"),
        }
        match event {
            // The spinner would erase the line, which may reach the terminal through `tee`.
            Event::Idle if self.is_mid_line => {}
            Event::Idle => self.spinner.tick(self.activity.unwrap_or("Starting")),
            Event::TextDelta(piece) => {
                self.streamed.push_str(piece);
                self.print(piece)?;
            }
            Event::Text(whole) => {
                let streamed = std::mem::take(&mut self.streamed);
                if let Some(rest) = whole.strip_prefix(&streamed) {
                    self.print(rest)?;
                } else if !streamed.trim_end().ends_with(whole.trim_end()) {
                    // The stream broke off, and the model began again.
                    self.end_line()?;
                    self.print(whole)?;
                }
                self.end_line()?;
            }
            Event::ToolUse(ToolCall { tool, input, .. })
                if tool != QUESTION_TOOL && tool != PLAN_TOOL =>
            {
                let detail = DETAIL_KEYS.iter().find_map(|key| input[key].as_str());
                self.status(format!("• {tool} {}", detail.unwrap_or_default()).trim_end())?;
            }
            Event::ToolResult(result) if result.is_error => {
                self.status(&format!("  {}", result.text.lines().next().unwrap_or("failed")))?;
            }
            _ => self.end_line()?,
        }
        Ok(())
    }

    /// Clears the way for whatever stderr shows next.
    pub(super) fn end_line(&mut self) -> Result<()> {
        self.print(if self.is_mid_line { "\n" } else { "" })
    }

    fn print(&mut self, text: &str) -> Result<()> {
        self.spinner = Spinner::default();
        if !text.is_empty() {
            self.is_mid_line = !text.ends_with('\n');
        }
        terminal::print(&escape::printable(text))
    }

    fn status(&mut self, line: &str) -> Result<()> {
        self.end_line()?;
        if io::stderr().is_terminal() {
            Report::default().line(DIM, escape::single_line(&text::shortened(line, 100))).eprint();
        }
        Ok(())
    }
}

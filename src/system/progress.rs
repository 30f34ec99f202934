//! A spinner on stderr, for a terminal only.

use std::io::{self, IsTerminal as _};
use std::time::Instant;

use crossterm::cursor::MoveToColumn;
use crossterm::execute;
use crossterm::terminal::{Clear, ClearType};

use super::interrupt::Cleanup;
use super::terminal::{DIM, Report};

const FRAMES: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];

pub(crate) struct Progress {
    is_enabled: bool,
    shown_since: Option<Instant>,
    erase: Option<Cleanup>,
}

impl Progress {
    pub(crate) fn new() -> Self {
        let is_dumb = std::env::var_os("TERM").is_some_and(|name| name == "dumb");
        Self { is_enabled: io::stderr().is_terminal() && !is_dumb, shown_since: None, erase: None }
    }

    /// Draws the next frame over the current line. The activity must be short enough not to wrap.
    pub(crate) fn tick(&mut self, activity: &str) {
        if !self.is_enabled {
            return;
        }
        let elapsed = self.shown_since.get_or_insert_with(Instant::now).elapsed();
        let frame = FRAMES[(elapsed.subsec_millis() / 100) as usize];
        self.erase = None;
        self.erase = Some(Cleanup::new(erase_line));
        Report::default().push(DIM, format!("{frame} {activity} {}s ", elapsed.as_secs())).eprint();
    }

    /// Must come before anything else is printed.
    pub(crate) fn clear(&mut self) {
        (self.shown_since, self.erase) = (None, None);
    }
}

fn erase_line() {
    let _ = execute!(io::stderr(), MoveToColumn(0), Clear(ClearType::CurrentLine));
}

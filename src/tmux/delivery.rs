//! One bracketed paste into a pane, and at most one Enter.

use std::time::Duration;
use std::{io, thread};

use schemars::JsonSchema;
use serde::Serialize;

use super::pane::Pane;
use super::{BufferName, PaneTarget, Payload, Server};
use crate::error::Problem;
use crate::escape;
use crate::system::deadline::Deadline;
use crate::system::interrupt::Cleanup;
use crate::warning::{Code, Warning};

const TIME_TO_READ: Duration = Duration::from_secs(10);
const TIME_TO_DRAW: Duration = Duration::from_secs(5);
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(300);
const POLL_INTERVAL: Duration = Duration::from_millis(20);

/// Where text goes, and how.
#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    pub(crate) target: PaneTarget,
    /// Press Enter after the paste.
    pub(crate) submit: bool,
    /// Paste even into a program that is no known agent, or is not ready.
    pub(crate) force: bool,
}

/// What tmux delivered. Whether the agent acted on the text cannot be known.
#[derive(Serialize, JsonSchema, derive_more::Display)]
#[display("pasted into pane {pane} ({}){}", escape::single_line(program),
    if *submitted { " and pressed Enter" } else { "; press Enter there" })]
pub(crate) struct Receipt {
    pane: String,
    program: String,
    submitted: bool,
}

impl Delivery {
    /// Checks the pane now and targets it by id, so that a change of focus cannot redirect the text.
    pub(crate) fn pinned(self, server: &Server) -> Result<Self, Problem> {
        Ok(Self { target: self.ready_pane(server, &self.target)?.target(), ..self })
    }

    /// Pastes the text, and leaves no buffer behind even on failure.
    pub(crate) fn send(&self, server: &Server, payload: &Payload) -> Result<Receipt, Problem> {
        let pane = self.ready_pane(server, &self.target)?;
        let before = self.submit.then(|| pane.at_cursor(server)).transpose()?;
        // `-p` brackets the paste, and `-r` keeps its line feeds.
        paste(server, &pane, &payload.as_message(), "-p -r")?;
        if let Some(before) = before {
            let hint = "look at the pane before you send again";
            let unsure = |problem: Problem| Problem::new(problem.message, hint);
            wait_for_paste(server, &pane, &before)
                .and_then(|()| self.press_enter(server, &pane).map_err(unsure))
                .map_err(|problem| problem.about("pasted, but not submitted"))?;
        }
        Ok(Receipt { pane: pane.id, program: pane.program, submitted: self.submit })
    }

    /// This is never retried: a second Enter would approve whatever the agent asks next.
    fn press_enter(&self, server: &Server, pane: &Pane) -> Result<(), Problem> {
        // The agent may have exited meanwhile, and left the text to a shell.
        let pane = self.ready_pane(server, &pane.target())?;
        // tmux pastes this as a carriage return. `send-keys` would reach synchronized panes too.
        paste(server, &pane, "\n", "")
    }

    fn ready_pane(&self, server: &Server, target: &PaneTarget) -> Result<Pane, Problem> {
        let pane = Pane::find(server, target)?;
        pane.check_takes_input(server)?;
        if !self.force {
            pane.check_safe_to_paste()?;
        }
        Ok(pane)
    }
}

/// Waits until the text stands at the cursor, since Claude Code drops an Enter while it loads an
/// image that the text names. Gemini CLI takes one that comes soon after for part of the paste.
fn wait_for_paste(server: &Server, pane: &Pane, before: &str) -> Result<(), Problem> {
    if !happens_within(TIME_TO_READ, || !pane.tty().has_unread_input) {
        let message = format!("{pane} did not read it within {} seconds", TIME_TO_READ.as_secs());
        return Err(Problem::new(message, "press Enter there once the text shows"));
    }
    // A program need not show a paste, and a pane that has gone is reported by the next check.
    happens_within(TIME_TO_DRAW, || !pane.at_cursor(server).is_ok_and(|now| now == before));
    thread::sleep(PAUSE_BEFORE_ENTER);
    Ok(())
}

fn happens_within(time: Duration, has_happened: impl Fn() -> bool) -> bool {
    let deadline = Deadline::after(time);
    while !deadline.has_passed() {
        thread::sleep(POLL_INTERVAL);
        if has_happened() {
            return true;
        }
    }
    false
}

/// Pastes the text through a temporary buffer, with these flags for `paste-buffer`.
fn paste(server: &Server, pane: &Pane, text: &str, flags: &str) -> Result<(), Problem> {
    let (id, name) = (pane.id.as_str(), BufferName::unique("")?);
    let _delete = delete_on_drop(server.clone(), name.clone());
    server.call(&["load-buffer", "-b", name.as_str(), "-"], text)?;

    // A paste in copy mode loses its brackets, and one into a dead pane can crash tmux. Both checks
    // are in the same command as the paste, so that the pane cannot change in between.
    let paste = format!("copy-mode -q -t {id} ; paste-buffer -d {flags} -b {name} -t {id}");
    let guarded = ["if-shell", "-F", "-t", id, "#{pane_dead}", "display-message -p dead", &paste];
    match server.call(&guarded, "")?.trim() {
        "dead" => Err(Problem::new(format!("pane {id} has just died"), "start the agent again")),
        _ => Ok(()),
    }
}

fn delete_on_drop(server: Server, name: BufferName) -> Cleanup {
    Cleanup::new(move || {
        let outcome = server.call_in_cleanup(&name.delete_commands());
        if outcome.is_err_and(|error| error.kind() == io::ErrorKind::TimedOut) {
            let message = format!("tmux may still hold the buffer {name}");
            (server.warn)(&Warning::new(Code::BufferLeftBehind, message));
        }
    })
}

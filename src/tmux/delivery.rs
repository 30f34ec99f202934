//! One bracketed paste into a pane, and at most one Enter.

use std::time::Duration;
use std::{fmt, io, thread};

use super::pane::Pane;
use super::{BufferName, Label, Payload, Server, Target};
use crate::error::Problem;
use crate::system::interrupt::Cleanup;
use crate::system::terminal;

/// Gemini CLI takes an Enter that follows a paste closely for a part of it.
const PAUSE_BEFORE_ENTER: Duration = Duration::from_millis(500);

/// Where text goes, and how.
#[derive(Clone, Debug)]
pub(crate) struct Delivery {
    pub(crate) target: Target,
    /// Press Enter after the paste.
    pub(crate) submit: bool,
    /// Paste into a shell too, or into a program that is not ready.
    pub(crate) force: bool,
}

/// What tmux did. Whether the agent acted on it cannot be known.
#[derive(Debug)]
pub(crate) struct Receipt {
    pub(crate) pane: Pane,
    pub(crate) submitted: bool,
}

#[derive(Clone, Copy)]
enum Input<'a> {
    Paste(&'a str),
    Enter,
}

impl Delivery {
    /// Checks the pane now, and keeps to it even if the target comes to mean another.
    pub(crate) fn pinned(self, server: &Server) -> Result<Self, Problem> {
        Ok(Self { target: self.ready_pane(server, &self.target)?.target(), ..self })
    }

    /// Leaves no buffer behind, however it ends.
    pub(crate) fn send(&self, server: &Server, payload: &Payload) -> Result<Receipt, Problem> {
        let pane = self.ready_pane(server, &self.target)?;
        write(server, &pane, Input::Paste(&payload.as_message()))?;
        if self.submit {
            self.press_enter(server, &pane).map_err(|problem| {
                let hint = "look at the pane before you send again";
                Problem::new(format!("pasted, but not submitted: {problem}"), hint)
            })?;
        }
        Ok(Receipt { pane, submitted: self.submit })
    }

    /// Never retried: a second Enter would approve whatever the agent asks next.
    fn press_enter(&self, server: &Server, pane: &Pane) -> Result<(), Problem> {
        thread::sleep(PAUSE_BEFORE_ENTER);
        // The agent may have exited meanwhile, and left the text to a shell.
        write(server, &self.ready_pane(server, &pane.target())?, Input::Enter)
    }

    fn ready_pane(&self, server: &Server, target: &Target) -> Result<Pane, Problem> {
        let pane = Pane::find(server, target)?;
        pane.check_open(server)?;
        if !self.force {
            pane.check_agent()?;
        }
        Ok(pane)
    }
}

fn write(server: &Server, pane: &Pane, input: Input) -> Result<(), Problem> {
    let (text, flags) = match input {
        Input::Paste(text) => (text, "-p -r"),
        // tmux pastes this as a carriage return. `send-keys` would reach synchronized panes too.
        Input::Enter => ("\n", ""),
    };
    let (id, name) = (pane.id.as_str(), BufferName::unique(&Label::default()));
    let _delete = delete_at_the_end(server.clone(), name.clone());
    server.call(&["load-buffer", "-b", name.as_str(), "-"], text)?;

    // One step for tmux: in copy mode a paste loses its brackets, and a dead pane can crash it.
    let paste = format!("copy-mode -q -t {id} ; paste-buffer -d {flags} -b {name} -t {id}");
    let guarded = ["if-shell", "-F", "-t", id, "#{pane_dead}", "display-message -p dead", &paste];
    match server.call(&guarded, "")?.trim() {
        "dead" => Err(Problem::new(format!("pane {id} has just died"), "start the agent again")),
        _ => Ok(()),
    }
}

fn delete_at_the_end(server: Server, name: BufferName) -> Cleanup {
    Cleanup::new(move || {
        let outcome = server.call_in_cleanup(&name.deletion());
        if outcome.is_err_and(|error| error.kind() == io::ErrorKind::TimedOut) {
            terminal::warn(format!("tmux may still hold the buffer {name}"));
        }
    })
}

impl fmt::Display for Receipt {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ending = if self.submitted { " and pressed Enter" } else { "; press Enter there" };
        write!(f, "pasted into {}{ending}", self.pane)
    }
}

//! One tmux server, and calls to it that have a deadline and a checked result.

use std::io;
use std::process::Command;
use std::time::Duration;

use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::process::{self, Child, Output};
use crate::text;
use crate::warning::Warning;

const TIME_LIMIT: Duration = Duration::from_secs(5);
/// The limit for a cleanup is shorter, since someone who pressed Ctrl-C is waiting.
const CLEANUP_TIME_LIMIT: Duration = Duration::from_secs(2);

#[derive(Clone, Debug)]
pub(crate) struct Server {
    /// Its name, as `tmux -L` takes it.
    socket: Option<String>,
    /// Reports a failed cleanup. That may happen during a signal, with no caller to return to.
    pub(super) warn: fn(&Warning),
}

impl Server {
    /// Without a socket, this is the server that a plain `tmux` would use.
    pub(crate) fn new(socket: Option<String>, warn: fn(&Warning)) -> Result<Self, Problem> {
        if let Some(name) = &socket
            && (name.is_empty() || name.contains(|c: char| c == '/' || c.is_control()))
        {
            return Err(Problem::new(
                format!("{} is not the name of a tmux socket", text::cited(name)),
                "give the name that `tmux -L` takes; for a socket's path, set TMUX to it instead",
            ));
        }
        Ok(Self { socket, warn })
    }

    /// Runs tmux and gives its stdout. An argument that ends in `;` ends a tmux command.
    pub(super) fn call(&self, arguments: &[&str], stdin: &str) -> Result<String, Problem> {
        self.stdout_of(self.run(arguments, stdin)?)
    }

    /// Like [`Self::call`], where a target that does not exist is no error.
    pub(super) fn call_if_found(&self, arguments: &[&str]) -> Result<Option<String>, Problem> {
        let output = self.run(arguments, "")?;
        let is_found = !output.stderr.starts_with("can't find");
        is_found.then(|| self.stdout_of(output)).transpose()
    }

    fn run(&self, arguments: &[&str], stdin: &str) -> Result<Output, Problem> {
        process::run(&mut self.command(arguments), stdin.as_bytes(), Deadline::after(TIME_LIMIT))
            .map_err(|error| self.spawn_error(&error))
    }

    fn stdout_of(&self, output: Output) -> Result<String, Problem> {
        if !output.status.success() {
            return Err(self.exit_error(&output));
        }
        String::from_utf8(output.stdout).map_err(|_| {
            Problem::new("tmux gave something that is not UTF-8 text", "load the text again")
        })
    }

    /// Like [`Self::call`], from inside a `Cleanup`. tmux's exit status is ignored.
    pub(super) fn call_in_cleanup(&self, arguments: &[&str]) -> io::Result<()> {
        let mut child = Child::spawn_in_cleanup(&mut self.command(arguments))?;
        child.finish(Deadline::after(CLEANUP_TIME_LIMIT)).map(drop)
    }

    fn command(&self, arguments: &[&str]) -> Command {
        let mut command = Command::new("tmux");
        if let Some(name) = &self.socket {
            command.args(["-L", name]);
        }
        command.args(arguments);
        command
    }

    /// A tmux command for the user to type.
    pub(super) fn command_to_type(&self, arguments: &str) -> String {
        match &self.socket {
            Some(name) => format!("`tmux -L {name} {arguments}`"),
            None => format!("`tmux {arguments}`"),
        }
    }

    pub(super) fn how_to_list_panes(&self) -> String {
        let list = self.command_to_type("list-panes -a -F '#D #S:#I.#P #{pane_current_command}'");
        format!("list the panes with {list}")
    }

    fn spawn_error(&self, error: &io::Error) -> Problem {
        match error.kind() {
            io::ErrorKind::NotFound => {
                Problem::new("tmux is not on the PATH", "install tmux 3.2 or later")
            }
            io::ErrorKind::TimedOut => Problem::new(
                format!("tmux did not answer within {} seconds", TIME_LIMIT.as_secs()),
                format!("see whether {} answers", self.command_to_type("list-sessions")),
            ),
            _ => Problem::new(format!("cannot run tmux: {error}"), "check that `tmux -V` works"),
        }
    }

    fn exit_error(&self, output: &Output) -> Problem {
        let reason = output.error_line();
        let starts_with = |starts: &[&str]| starts.iter().any(|start| reason.starts_with(start));
        let hint = if starts_with(&["no server", "error connecting"]) {
            "start the agent in tmux first, or name its server with --socket".to_owned()
        } else if starts_with(&["no buffer"]) {
            "a buffer is deleted once pasted, and lives on one server; load it again".to_owned()
        } else if starts_with(&["can't find", "no mouse", "no marked"]) {
            self.how_to_list_panes()
        } else {
            format!(
                "check that {} works, with tmux 3.2 or later",
                self.command_to_type("list-sessions")
            )
        };
        Problem::new(format!("tmux: {reason}"), hint)
    }
}

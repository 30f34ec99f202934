//! One turn of headless Claude Code: a prompt goes in, and events come out.

use std::collections::VecDeque;
use std::ffi::OsStr;
use std::io;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value};

use super::event::{self, TurnResult};
use super::{Arguments, Claude, Decision, Event, PermissionServer, Settings, ToolCall};
use crate::error::Problem;
use crate::escape;
use crate::system::deadline::Deadline;
use crate::system::process::{self, Child};
use crate::system::scratch::Scratch;
use crate::system::{file, variable};

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const IDLE_AFTER: Duration = Duration::from_millis(100);
const TIME_FOR_LAST_OUTPUT: Duration = Duration::from_millis(500);
const TIME_TO_EXIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Turn {
    pub(crate) prompt: String,
    /// The id of the session to continue.
    pub(crate) resume: Option<String>,
    pub(crate) arguments: Arguments,
    /// These are merged over any `--settings` among the arguments.
    pub(crate) settings: Map<String, Value>,
    /// Without a permission server, Claude Code asks no questions, and denies whatever needs
    /// approval.
    pub(crate) permissions: Option<PermissionServer>,
}

/// A turn that is under way. Dropping it ends the child, closes the port and removes the files, in
/// that order.
pub(crate) struct RunningTurn {
    output: EventReader,
    permissions: Option<PermissionServer>,
    is_finished: bool,
    _settings: Option<Scratch>,
}

impl Claude {
    pub(crate) fn start(&self, turn: Turn) -> Result<RunningTurn> {
        self.start_with(&mut process::command(&self.program), turn)
    }

    /// Starts a turn with the variables and the folder that `command` has.
    pub(super) fn start_with(&self, command: &mut Command, mut turn: Turn) -> Result<RunningTurn> {
        if let Some(server) = &turn.permissions {
            server.add_flags(command);
            exempt_loopback(command, &mut turn.arguments);
        }
        let Arguments { words, mut settings } = turn.arguments;
        // The user's own settings are passed in a private file, since anyone can read a command line.
        let folder = (!settings.0.is_empty()).then(Scratch::for_secrets).transpose()?;
        settings.merge(Settings(turn.settings));
        let settings = Value::from(settings.0).to_string();
        let path = folder.as_ref().map(|folder| folder.path().join("settings.json"));
        if let Some(path) = &path {
            file::write_private(path, &settings)?;
        }
        // Our last flag takes no value, so that it cannot swallow the first of the user's arguments.
        command
            .arg("--settings")
            .arg(path.unwrap_or(settings.into()))
            .args(turn.resume.map(|id| format!("--resume={id}")))
            .args(["-p", "--output-format", "stream-json", "--include-partial-messages"])
            .arg("--verbose")
            .args(words);
        let mut child = self.spawn(command).with_context(|| {
            Problem::new("cannot start Claude Code", "install it, or name it with `--claude PATH`")
        })?;
        // Claude Code needs time to end its shell commands, which run in process groups of their own.
        child.ask_before_killing();
        child.send(escape::without_command(&turn.prompt).as_bytes());
        child.close_stdin();
        let output =
            EventReader { child, events: VecDeque::new(), outcome: None, has_ended: false };
        let permissions = turn.permissions;
        Ok(RunningTurn { output, permissions, is_finished: false, _settings: folder })
    }
}

/// Adds loopback to the turn's `no_proxy`, since a proxy cannot reach the permission server and must
/// not see its token.
fn exempt_loopback(command: &mut Command, arguments: &mut Arguments) {
    // Both spellings are set, since programs disagree on which of the two wins.
    const NAMES: [&str; 2] = ["no_proxy", "NO_PROXY"];
    let settings = arguments.loaded_settings();
    let in_settings = |name| settings.network_variables().find(|(key, _)| *key == name);
    let hosts = |name| {
        let in_command = command.get_envs().find(|(key, _)| *key == OsStr::new(name));
        let hosts = (in_settings(name).map(|(_, hosts)| hosts))
            .or_else(|| Some(in_command?.1?.to_str()?.to_owned()))
            .or_else(|| variable::text(name))?;
        Some(hosts.trim().to_owned()).filter(|hosts| !hosts.is_empty())
    };
    let variables = NAMES.map(|name| match hosts(name).or(NAMES.into_iter().find_map(hosts)) {
        // `*` means every host only when it is the whole list.
        Some(hosts) if hosts == "*" => (name, hosts),
        Some(hosts) => (name, format!("{hosts},127.0.0.1")),
        None => (name, "127.0.0.1".to_owned()),
    });
    // Settings beat the environment, and `--settings` beats the user's other settings.
    if NAMES.into_iter().find_map(in_settings).is_some() {
        let stronger = Map::from_iter([("env".to_owned(), Value::from_iter(variables.clone()))]);
        arguments.settings.merge(Settings(stronger));
    }
    command.envs(variables);
}

impl RunningTurn {
    /// The next event, or `None` after [`Event::Finished`].
    ///
    /// Meanwhile `decide` answers permission requests, one at a time, each after its
    /// [`Event::ToolUse`]. A repeated request gets the same decision, without a second call.
    /// While it waits, `decide` can poll its second argument to learn that the request was cancelled.
    /// If it gives `None`, that request and those behind it are held, and it is asked again later.
    pub(crate) fn next_event(
        &mut self,
        mut decide: impl FnMut(&ToolCall, &mut dyn FnMut() -> bool) -> Option<Decision>,
    ) -> Option<Event> {
        let Self { output, permissions, is_finished, .. } = self;
        let idle = Deadline::after(IDLE_AFTER);
        while !*is_finished {
            if let Some(event) = output.events.pop_front() {
                permissions.iter_mut().for_each(|server| server.track(&event));
                return Some(event);
            } else if output.has_ended {
                (*is_finished, *permissions) = (true, None);
                return Some(Event::Finished(output.finish()));
            }
            let decide = |call: &ToolCall, is_withdrawn: &dyn Fn() -> bool| {
                decide(call, &mut || {
                    while output.read(Duration::from_millis(1)) {}
                    output.has_ended || is_withdrawn()
                })
            };
            match permissions.as_mut().and_then(|server| server.answer_next(decide)) {
                Some(()) => {}
                None if idle.has_passed() => return Some(Event::Idle),
                None => _ = output.read(POLL_INTERVAL),
            }
        }
        None
    }
}

struct EventReader {
    child: Child,
    events: VecDeque<Event>,
    /// The latest result. A background task can still produce another.
    outcome: Option<TurnResult>,
    has_ended: bool,
}

impl EventReader {
    /// Reads one line into events, and returns whether there was one in time.
    fn read(&mut self, timeout: Duration) -> bool {
        // A process that Claude Code started may hold its stdout open for ever.
        let has_exited = self.child.has_exited();
        let timeout = if has_exited { TIME_FOR_LAST_OUTPUT } else { timeout };
        match self.child.next_line(Deadline::after(timeout)) {
            Ok(Some(line)) => {
                for event in Event::parse(&line) {
                    match event {
                        Event::Finished(outcome) => self.outcome = Some(outcome),
                        event => self.events.push_back(event),
                    }
                }
                return true;
            }
            Ok(None) => self.has_ended = true,
            Err(error) if error.kind() == io::ErrorKind::TimedOut => self.has_ended |= has_exited,
            Err(error) => (self.outcome, self.has_ended) = (Some(Err(error.to_string())), true),
        }
        false
    }

    fn finish(&mut self) -> TurnResult {
        match (self.outcome.take(), self.child.stop(Deadline::after(TIME_TO_EXIT))) {
            (Some(Err(reason)), _) => Err(reason),
            (_, Err(error)) => Err(error.to_string()),
            (_, Ok(exit)) if !exit.status.success() => match exit.stderr.trim() {
                "" => Err(exit.status.to_string()),
                stderr => event::failure(stderr),
            },
            (outcome, Ok(_)) => outcome.unwrap_or(Err("it ended without a result".to_owned())),
        }
    }
}

//! One turn of headless Claude Code: a prompt goes in, and events come out.

use std::collections::{HashMap, VecDeque};
use std::io;
use std::path::PathBuf;
use std::process::Command;
use std::time::Duration;

use anyhow::{Context as _, Result};
use serde_json::{Map, Value};

use super::event::{self, TurnResult};
use super::permission::{Decision, PermissionServer, Request};
use super::{Arguments, Claude, Event, ToolCall, arguments, proxy};
use crate::error::Problem;
use crate::escape;
use crate::system::deadline::Deadline;
use crate::system::file;
use crate::system::process::{self, Child};
use crate::system::scratch::Scratch;

const POLL_INTERVAL: Duration = Duration::from_millis(20);
const IDLE_AFTER: Duration = Duration::from_millis(100);
/// How long a permission request waits for its tool call to appear in the output.
const OUTPUT_WAIT: Duration = Duration::from_millis(500);
const TIME_TO_EXIT: Duration = Duration::from_secs(10);

#[derive(Default)]
pub(crate) struct Turn {
    pub(crate) prompt: String,
    /// The id of the session to continue.
    pub(crate) resume: Option<String>,
    pub(crate) arguments: Arguments,
    /// These are merged over any `--settings` among the arguments.
    pub(crate) settings: Map<String, Value>,
    pub(crate) environment: Vec<(String, String)>,
    /// The working folder, if it is not the current one.
    pub(crate) folder: Option<PathBuf>,
    /// Without a permission server, Claude Code asks no questions, and denies whatever needs
    /// approval.
    pub(crate) permissions: Option<PermissionServer>,
}

/// A turn that is under way. Dropping it ends the child, closes the port and removes the files, in
/// that order.
pub(crate) struct RunningTurn {
    output: EventReader,
    permissions: Option<PermissionServer>,
    /// The calls that have no result yet, and what was decided about them.
    open_calls: HashMap<String, Option<(ToolCall, Decision)>>,
    waiting_request: Option<(Request, Deadline)>,
    is_finished: bool,
    _settings: Option<Scratch>,
}

impl Claude {
    pub(crate) fn start(&self, mut turn: Turn) -> Result<RunningTurn> {
        let mut command = process::command(&self.program);
        if let Some(server) = &turn.permissions {
            command.args(server.flags());
            proxy::exempt_loopback(
                self,
                turn.folder.as_deref(),
                &mut turn.arguments,
                &mut turn.environment,
            );
        }
        let mut settings = turn.arguments.settings;
        let may_hold_secrets = !settings.is_empty();
        arguments::merge(&mut settings, turn.settings);
        let settings = pass_settings(&mut command, settings.into(), may_hold_secrets)?;
        // Our last flag takes no value, so that it cannot swallow the first of the user's arguments.
        command
            .args(turn.resume.map(|id| format!("--resume={id}")))
            .args(["-p", "--output-format", "stream-json", "--include-partial-messages"])
            .arg("--verbose")
            .args(turn.arguments.words)
            .envs(turn.environment);
        if let Some(folder) = turn.folder {
            command.current_dir(folder);
        }
        let mut child = self.spawn(&mut command).with_context(|| {
            Problem::new("cannot start Claude Code", "install it, or name it with `--claude PATH`")
        })?;
        // Claude Code needs time to end its shell commands, which run in process groups of their own.
        child.ask_before_killing();
        child.send(escape::without_command(&turn.prompt).as_bytes());
        child.close_stdin();
        Ok(RunningTurn {
            output: EventReader { child, events: VecDeque::new(), outcome: None, has_ended: false },
            permissions: turn.permissions,
            open_calls: HashMap::new(),
            waiting_request: None,
            is_finished: false,
            _settings: settings,
        })
    }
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
        let idle = Deadline::after(IDLE_AFTER);
        while !self.is_finished {
            if let Some(event) = self.output.events.pop_front() {
                self.track(&event);
                return Some(event);
            } else if self.output.has_ended {
                self.is_finished = true;
                (self.waiting_request, self.permissions) = (None, None);
                return Some(Event::Finished(self.output.finish()));
            } else if self.answer_next_request(&mut decide) {
                continue;
            } else if idle.has_passed() {
                return Some(Event::Idle);
            } else {
                self.output.read(POLL_INTERVAL);
            }
        }
        None
    }

    fn track(&mut self, event: &Event) {
        match event {
            Event::ToolUse(call) => _ = self.open_calls.entry(call.id.clone()).or_default(),
            Event::ToolResult(result) => _ = self.open_calls.remove(&result.call_id),
            _ => {}
        }
    }

    /// Requests and output arrive on separate channels. A request waits for its call to appear in
    /// the output, so that a question is not shown ahead of the text before it.
    fn next_request(&mut self) -> Option<Request> {
        if self.waiting_request.is_none() {
            self.waiting_request =
                Some((self.permissions.as_ref()?.next()?, Deadline::after(OUTPUT_WAIT)));
        }
        let due = self.waiting_request.take_if(|(request, deadline)| {
            self.open_calls.contains_key(&request.call.id) || deadline.has_passed()
        });
        due.map(|(request, _)| request).filter(|request| !request.is_withdrawn())
    }

    /// Returns whether a request was answered.
    fn answer_next_request(
        &mut self,
        decide: impl FnOnce(&ToolCall, &mut dyn FnMut() -> bool) -> Option<Decision>,
    ) -> bool {
        let Some(request) = self.next_request() else { return false };
        let call = request.call.clone();
        let decision = match self.open_calls.get(&call.id) {
            Some(Some((earlier, decision))) if *earlier == call => Some(decision.clone()),
            _ => decide(&call, &mut || {
                while self.output.read(Duration::from_millis(1)) {}
                self.output.has_ended || request.is_withdrawn()
            }),
        };
        let Some(decision) = decision else {
            self.waiting_request = Some((request, Deadline::after(Duration::ZERO)));
            return false;
        };
        if request.answer(decision.clone()) && !call.id.is_empty() {
            self.open_calls.insert(call.id.clone(), Some((call, decision)));
        }
        true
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
        match self.child.next_line(Deadline::after(if has_exited { OUTPUT_WAIT } else { timeout }))
        {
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
            Err(error) => {
                (self.outcome, self.has_ended) = (Some(Err(error.to_string())), true);
            }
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
            (Some(success), Ok(_)) => success,
            (None, Ok(_)) => Err("it ended without a result".to_owned()),
        }
    }
}

/// The user's own settings are passed in a private file, since anyone can read a command line.
fn pass_settings(
    command: &mut Command,
    settings: Value,
    may_hold_secrets: bool,
) -> Result<Option<Scratch>> {
    if !may_hold_secrets {
        command.arg("--settings").arg(settings.to_string());
        return Ok(None);
    }
    let folder = Scratch::for_secrets()?;
    let path = folder.path().join("settings.json");
    file::write_private(&path, &settings.to_string())?;
    command.arg("--settings").arg(path);
    Ok(Some(folder))
}

//! Asking Claude Code about itself, without a model call.
//!
//! Headless runs skip the trust dialog, so both commands run in an empty folder.

use std::io;

use serde_json::{Value, json};

use super::{Claude, Settings};
use crate::input::json;
use crate::system::deadline::Deadline;
use crate::system::process::{self, Child};
use crate::system::scratch::Scratch;
use crate::{redact, text};

/// A session that speaks the Agent SDK's control protocol.
pub(crate) struct Control {
    child: Child,
    requests: u32,
    deadline: Deadline,
    _folder: Scratch,
}

impl Claude {
    /// Text that tells the subscription which is signed in from others, and is never shown. Any
    /// other login has none.
    pub(crate) fn login(&self, deadline: Deadline) -> io::Result<Option<String>> {
        let folder = Scratch::new()?;
        let mut command = process::command(&self.program);
        command.args(["auth", "status"]).current_dir(folder.path());
        let output = self.spawn(&mut command)?.finish(deadline)?;
        let status = json::value_or_null(&output.stdout);
        match (status["loggedIn"].as_bool(), status["authMethod"].as_str()) {
            (Some(true), Some("claude.ai")) => {
                let signs = status["orgId"].as_str().zip(status["email"].as_str());
                Ok(signs.map(|(org, email)| format!("{org} {email}").to_lowercase()))
            }
            (Some(false), _) | (Some(true), Some(_)) => Ok(None),
            _ => Err(unexpected(format!("`auth status` gave no status: {}", output.error_line()))),
        }
    }

    /// Starts a session that takes from the settings only what chooses its network and its login.
    pub(crate) fn control(&self, settings: &Settings, deadline: Deadline) -> io::Result<Control> {
        let folder = Scratch::new()?;
        let mut command = process::command(&self.program);
        command
            .args(["-p", "--input-format", "stream-json", "--output-format", "stream-json"])
            .args(["--verbose", "--setting-sources", "", "--no-session-persistence"])
            .envs(settings.network_variables().chain(settings.login_variables()))
            .current_dir(folder.path());
        Ok(Control { child: self.spawn(&mut command)?, requests: 0, deadline, _folder: folder })
    }
}

impl Control {
    pub(crate) fn request(&mut self, subtype: &str) -> io::Result<Value> {
        self.requests += 1;
        let id = self.requests.to_string();
        let request =
            json!({"type": "control_request", "request_id": id, "request": {"subtype": subtype}});
        self.child.send(format!("{request}\n").as_bytes());
        while let Some(line) = self.child.next_line(self.deadline)? {
            let message = json::value_or_null(&line);
            let reply = &message["response"];
            if message["type"] != "control_response" || reply["request_id"] != id {
                continue;
            } else if reply["subtype"] == "success" {
                return Ok(reply["response"].clone());
            }
            let reason = text::label(&redact::secrets(reply["error"].as_str().unwrap_or_default()));
            return Err(unexpected(format!("it refused `{subtype}`: {reason}")));
        }
        let reason = self.child.finish(self.deadline)?.error_line();
        Err(unexpected(format!("it ended without answering `{subtype}`: {reason}")))
    }
}

fn unexpected(detail: String) -> io::Error {
    io::Error::new(io::ErrorKind::InvalidData, detail)
}

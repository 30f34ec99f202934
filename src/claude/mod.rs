//! The user's own Claude Code, run as a child process.

mod arguments;
mod control;
mod event;
pub(crate) mod hook;
mod permission;
mod relay;
mod settings;
pub(crate) mod skill_hook;
mod trigger;
mod turn;

use std::path::{self, PathBuf};
use std::process::Command;
use std::{env, io};

pub(crate) use self::arguments::Arguments;
pub(crate) use self::control::Control;
pub(crate) use self::event::{Event, Session, ToolCall, ToolResult};
pub(crate) use self::permission::{Decision, PermissionServer};
pub(crate) use self::relay::Relay;
pub(crate) use self::settings::Settings;
pub(crate) use self::trigger::{is_cloud_session, managed_mcp_error};
pub(crate) use self::turn::Turn;
use crate::system::file::Slashed as _;
use crate::system::process::Child;
use crate::system::variable;

#[derive(Clone)]
pub(crate) struct Claude {
    program: PathBuf,
}

impl Claude {
    pub(crate) fn new(program: PathBuf) -> Self {
        // A relative path would be looked up in the folder that the child starts in.
        let is_path = program.components().count() > 1;
        Self {
            program: if is_path { path::absolute(&program).unwrap_or(program) } else { program },
        }
    }

    /// The folder that holds Claude Code's settings and login.
    pub(crate) fn config_dir() -> Option<PathBuf> {
        match variable::path("CLAUDE_CONFIG_DIR") {
            Some(dir) => path::absolute(dir).ok(),
            None => env::home_dir().map(|home| home.join(".claude")),
        }
    }

    fn spawn(&self, command: &mut Command) -> io::Result<Child> {
        Child::spawn(command).map_err(|error| {
            io::Error::new(error.kind(), format!("{}: {error}", self.program.slashed()))
        })
    }
}

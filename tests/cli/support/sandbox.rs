//! A home, a PATH and a working folder of the test's own, so that no real account is in reach.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Seek as _, Write as _};
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::Outcome;
use super::terminal::Terminal;

pub(crate) struct Sandbox {
    root: PathBuf,
    variables: BTreeMap<String, OsString>,
    _folder: TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        let sandbox = Self { root, variables: BTreeMap::new(), _folder: folder };
        for name in ["bin", "home", "tmp", "work"] {
            fs::create_dir(sandbox.root.join(name)).unwrap();
        }
        sandbox.link("schedule-prompt", env!("CARGO_BIN_EXE_schedule-prompt"));
        sandbox
    }

    /// Puts a program on the sandbox's PATH.
    pub(crate) fn link(&self, name: &str, program: impl AsRef<Path>) {
        symlink(program, self.root.join("bin").join(name)).unwrap();
    }

    /// Adds a general-purpose program from this machine, never an agent client.
    pub(crate) fn with_program(self, name: &str) -> Self {
        assert!(!["claude", "codex", "gemini"].contains(&name), "use `with_{name}`");
        if self.root.join("bin").join(name).exists() {
            return self;
        }
        let path = env::var_os("PATH").unwrap();
        let found = env::split_paths(&path).map(|dir| dir.join(name)).find(|path| path.is_file());
        self.link(name, found.unwrap_or_else(|| panic!("this test needs {name} on the PATH")));
        self
    }

    /// Adds a script from `tests/stand-ins`.
    pub(crate) fn with_stand_in(self, name: &str) -> Self {
        self.link(name, format!("{}/tests/stand-ins/{name}", env!("CARGO_MANIFEST_DIR")));
        self
    }

    /// Sets a variable for every program that the sandbox runs.
    pub(crate) fn with_env(mut self, name: &str, value: impl Into<OsString>) -> Self {
        self.variables.insert(name.to_owned(), value.into());
        self
    }

    /// Takes back [`Self::with_env`].
    pub(crate) fn without_env(mut self, name: &str) -> Self {
        self.variables.remove(name);
        self
    }

    /// A path in the working folder, or in the home folder after `~/`.
    pub(crate) fn path(&self, path: &str) -> PathBuf {
        match path.strip_prefix("~/") {
            Some(path) => self.root.join("home").join(path),
            None => self.root.join("work").join(path),
        }
    }

    pub(crate) fn write(&self, path: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    #[track_caller]
    pub(crate) fn read(&self, path: &str) -> String {
        fs::read_to_string(self.path(path)).unwrap()
    }

    /// The files and folders in a folder, sorted.
    pub(crate) fn list(&self, folder: &str) -> Vec<String> {
        let entries = fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// A command line, split at spaces, with a program from the sandbox's PATH.
    pub(crate) fn program(&self, line: &str) -> Run {
        let mut words = line.split_whitespace();
        let mut command = Command::new(self.root.join("bin").join(words.next().unwrap()));
        command
            .args(words)
            .current_dir(self.path(""))
            .env_clear()
            .env("HOME", self.root.join("home"))
            .env("PATH", self.root.join("bin"))
            .env("TMPDIR", self.root.join("tmp"))
            .env("GIT_CEILING_DIRECTORIES", &self.root)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("TZ", "UTC")
            // A test that forgets its mock must not reach the service.
            .env("SCHEDULE_PROMPT_API_URL", "http://127.0.0.1:0")
            .envs(&self.variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        Run { command, line: line.to_owned(), sandbox: self.root.display().to_string() }
    }

    /// `schedule-prompt` with these arguments, to adjust before it runs.
    pub(crate) fn command(&self, arguments: &str) -> Run {
        self.program(&format!("schedule-prompt {arguments}"))
    }

    pub(crate) fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).run()
    }

    /// Runs with `--context` and these facts.
    pub(crate) fn run_with(&self, arguments: &str, context: &Value) -> Outcome {
        self.command(&format!("{arguments} --context -")).stdin(context.to_string()).run()
    }
}

pub(crate) struct Run {
    command: Command,
    line: String,
    sandbox: String,
}

impl Run {
    pub(crate) fn arg(mut self, argument: impl AsRef<OsStr>) -> Self {
        self.line += &format!(" {:?}", argument.as_ref());
        self.command.arg(argument);
        self
    }

    pub(crate) fn env(mut self, name: &str, value: impl AsRef<OsStr>) -> Self {
        self.command.env(name, value);
        self
    }

    pub(crate) fn stdin(mut self, contents: impl AsRef<[u8]>) -> Self {
        let mut file = tempfile::tempfile().unwrap();
        file.write_all(contents.as_ref()).unwrap();
        file.rewind().unwrap();
        self.command.stdin(file);
        self
    }

    pub(crate) fn stdout(mut self, destination: impl Into<Stdio>) -> Self {
        self.command.stdout(destination);
        self
    }

    /// Starts it with a terminal as its stdin, stdout and stderr.
    pub(crate) fn in_terminal(self) -> Terminal {
        Terminal::start(&self.command)
    }

    /// Starts it with a pipe as its stdin.
    pub(crate) fn spawn_piped(mut self) -> Child {
        self.command.stdin(Stdio::piped());
        self.spawn()
    }

    pub(crate) fn spawn(mut self) -> Child {
        self.command.spawn().unwrap()
    }

    pub(crate) fn run(mut self) -> Outcome {
        let output = self.command.output().unwrap();
        Outcome {
            command: self.line,
            sandbox: self.sandbox,
            code: output.status.code(),
            stdout: String::from_utf8(output.stdout).unwrap(),
            stderr: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

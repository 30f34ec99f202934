//! A home, a PATH and a working folder of the test's own, so that no real account is in reach.

use std::collections::BTreeMap;
use std::ffi::{OsStr, OsString};
use std::io::{Seek as _, Write as _};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::{env, fs};

use serde_json::Value;
use tempfile::TempDir;

use super::Outcome;
#[cfg(unix)]
use super::terminal::Terminal;

const BINARY: &str = env!("CARGO_BIN_EXE_schedule-prompt");

pub(crate) struct Sandbox {
    root: PathBuf,
    variables: BTreeMap<String, OsString>,
    _folder: TempDir,
}

impl Sandbox {
    pub(crate) fn new() -> Self {
        let folder = TempDir::new().unwrap();
        let root = folder.path().canonicalize().unwrap();
        // Few programs can start in a folder that has Windows's verbatim prefix.
        let root = PathBuf::from(root.to_str().unwrap().trim_start_matches(r"\\?\"));
        let sandbox = Self { root, variables: BTreeMap::new(), _folder: folder };
        for name in ["bin", "home", "tmp", "work"] {
            fs::create_dir(sandbox.root.join(name)).unwrap();
        }
        #[cfg(unix)]
        sandbox.link("schedule-prompt", BINARY);
        #[cfg(windows)]
        if fs::hard_link(BINARY, sandbox.path("../bin/schedule-prompt.exe")).is_err() {
            sandbox.copy_binary("../bin");
        }
        sandbox
    }

    /// Copies `schedule-prompt` into a folder, and gives the copy's path.
    pub(crate) fn copy_binary(&self, folder: &str) -> PathBuf {
        fs::create_dir_all(self.path(folder)).unwrap();
        let copy = self.path(folder).join(Path::new(BINARY).file_name().unwrap());
        if cfg!(unix) {
            // A child copies it, since a file that this process holds open for writing cannot be run.
            assert!(Command::new("cp").arg(BINARY).arg(&copy).status().unwrap().success());
        } else {
            fs::copy(BINARY, &copy).unwrap();
        }
        copy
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

    /// A [`Self::path`] as the program prints it.
    pub(crate) fn shown(&self, path: &str) -> String {
        slashed(&self.path(path))
    }

    /// The folder on the PATH, as the program prints it.
    pub(crate) fn bin(&self) -> String {
        slashed(&self.root.join("bin"))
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
        let (name, arguments) = line.split_once(' ').unwrap_or((line, ""));
        Run {
            line: line.to_owned(),
            ..self.program_at(&self.root.join("bin").join(name), arguments)
        }
    }

    /// A program off the PATH, with its arguments split at spaces.
    pub(crate) fn program_at(&self, program: &Path, arguments: &str) -> Run {
        let mut command = Command::new(program);
        command
            .args(arguments.split_whitespace())
            .current_dir(self.path(""))
            .env_clear()
            .envs(self.system_variables())
            .env("PATH", self.root.join("bin"))
            .env("GIT_CEILING_DIRECTORIES", &self.root)
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("TZ", "UTC")
            // A test that forgets its mock must not reach the service.
            .env("SCHEDULE_PROMPT_API_URL", "http://127.0.0.1:0")
            .envs(&self.variables)
            .stdin(Stdio::null())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        let line = format!("{} {arguments}", program.display());
        Run { command, line, sandbox: slashed(&self.root) }
    }

    /// Puts the user's folders in the same places on every system.
    fn system_variables(&self) -> Vec<(&str, PathBuf)> {
        let (home, temporary) = (self.root.join("home"), self.root.join("tmp"));
        if cfg!(unix) {
            return vec![("HOME", home), ("TMPDIR", temporary)];
        }
        vec![
            ("APPDATA", home.join(".local").join("share")),
            ("LOCALAPPDATA", home.join(".cache")),
            ("USERPROFILE", home),
            ("TMP", temporary),
            ("PATHEXT", ".EXE;.CMD".into()),
            // Windows has no network without this.
            ("SystemRoot", env::var_os("SystemRoot").unwrap().into()),
        ]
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

fn slashed(path: &Path) -> String {
    path.to_str().unwrap().replace(std::path::MAIN_SEPARATOR, "/")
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

    /// Starts it in another folder.
    pub(crate) fn within(mut self, folder: impl AsRef<Path>) -> Self {
        self.command.current_dir(folder);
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
    #[cfg(unix)]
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

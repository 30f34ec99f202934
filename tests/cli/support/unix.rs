//! Links, modes, signals and scripts, for the tests that need Unix.

use std::os::unix::fs::{PermissionsExt as _, symlink};
use std::path::Path;
use std::process::Child;
use std::{env, fs};

use rustix::process::{Pid, Signal, kill_process, test_kill_process};

use super::Sandbox;

impl Sandbox {
    /// Puts a program on the sandbox's PATH.
    pub(crate) fn link(&self, name: &str, program: impl AsRef<Path>) {
        self.symlink(program, &format!("../bin/{name}"));
    }

    /// Adds a general-purpose program from this machine, never an agent client.
    pub(crate) fn with_program(self, name: &str) -> Self {
        assert!(!["claude", "codex", "gemini"].contains(&name), "use `with_{name}`");
        if self.path("../bin").join(name).exists() {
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

    pub(crate) fn symlink(&self, target: impl AsRef<Path>, link: &str) {
        symlink(target, self.path(link)).unwrap();
    }

    pub(crate) fn set_mode(&self, path: &str, mode: u32) {
        fs::set_permissions(self.path(path), fs::Permissions::from_mode(mode)).unwrap();
    }

    pub(crate) fn mode(&self, path: &str) -> u32 {
        self.path(path).metadata().unwrap().permissions().mode() & 0o777
    }

    pub(crate) fn is_executable(&self, path: &str) -> bool {
        self.mode(path) & 0o100 != 0
    }
}

pub(crate) fn is_running(pid: &str) -> bool {
    let pid = Pid::from_raw(pid.trim().parse().unwrap()).unwrap();
    // Without an init process to reap it, a dead child stays as a zombie.
    let status = fs::read_to_string(format!("/proc/{}/stat", pid.as_raw_nonzero()));
    test_kill_process(pid).is_ok() && !status.is_ok_and(|line| line.contains(") Z "))
}

pub(crate) fn terminate(child: &Child) {
    kill_process(Pid::from_child(child), Signal::TERM).unwrap();
}

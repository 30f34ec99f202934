//! A child and its descendants, as a process group.

use std::os::unix::process::CommandExt as _;
use std::process::{Child, Command, ExitStatus};
use std::time::Duration;
use std::{io, thread};

use rustix::process::{self, Pid, Signal, WaitId, WaitIdOptions};

use super::Pipes;
use crate::system::deadline::Deadline;
use crate::system::interrupt::Cleanup;

pub(super) struct Family {
    child: Child,
    ask_to_end: Option<Cleanup>,
    kill_group: Option<Cleanup>,
}

impl Family {
    pub(super) fn spawn(command: &mut Command) -> io::Result<(Self, Pipes)> {
        #[expect(clippy::disallowed_methods, reason = "this is the one place")]
        let mut child = command.process_group(0).spawn()?;
        let pipes = (child.stdin.take(), child.stdout.take(), child.stderr.take());
        Ok((Self { child, ask_to_end: None, kill_group: None }, pipes))
    }

    /// Makes [`Self::kill`], or a signal to this process, end the descendants too.
    pub(super) fn watch(&mut self) {
        let group = Pid::from_child(&self.child);
        let kill = move || _ = process::kill_process_group(group, Signal::KILL);
        self.kill_group = Some(Cleanup::new(kill));
    }

    pub(super) fn ask_before_killing(&mut self) {
        let child = Pid::from_child(&self.child);
        self.ask_to_end = Some(Cleanup::new(move || ask_to_end(child)));
    }

    pub(super) fn try_wait(&mut self) -> io::Result<Option<ExitStatus>> {
        self.child.try_wait()
    }

    pub(super) fn kill(&mut self) {
        self.ask_to_end = None;
        self.kill_group = None;
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

fn ask_to_end(child: Pid) {
    let peek = WaitIdOptions::EXITED | WaitIdOptions::NOHANG | WaitIdOptions::NOWAIT;
    let is_running = || matches!(process::waitid(WaitId::Pid(child), peek), Ok(None));
    let deadline = Deadline::after(Duration::from_secs(3));
    if is_running() && process::kill_process(child, Signal::TERM).is_ok() {
        while is_running() && !deadline.has_passed() {
            thread::sleep(Duration::from_millis(5));
        }
    }
}

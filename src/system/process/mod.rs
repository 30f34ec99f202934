//! Child processes that cannot hang us, flood us or outlive us.

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod platform;

use std::ffi::OsStr;
use std::io::{self, BufRead as _, Read as _};
use std::process::{ChildStderr, ChildStdin, ChildStdout, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, Sender};
use std::time::Duration;
use std::{mem, thread};

use self::platform::Family;
use super::deadline::Deadline;
use super::file::{KIB, MIB, size};
use super::pipe::{self, TimedReader, timed_out};
use crate::{redact, text};

const STDOUT_LIMIT: usize = 32 * MIB;
const STDERR_KEPT: usize = 64 * KIB;

type Pipes = (Option<ChildStdin>, Option<ChildStdout>, Option<ChildStderr>);

/// The exit status and output of a finished child.
pub(crate) struct Output {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Vec<u8>,
    pub(crate) stderr: String,
}

impl Output {
    /// The first line of its stderr, or else its exit status.
    pub(crate) fn error_line(&self) -> String {
        match self.stderr.lines().map(str::trim).find(|line| !line.is_empty()) {
            Some(line) => text::shortened(&redact::secrets(line), 300).into_owned(),
            None => self.status.to_string(),
        }
    }
}

/// A command for the program that a shell would run. On Windows, [`Command::new`] tries no extension
/// but `.exe`, where npm installs `.cmd` files, and it prefers WSL's `bash` to the PATH's.
pub(crate) fn command(program: impl AsRef<OsStr>) -> Command {
    #[cfg(windows)]
    let program = which::which(&program).unwrap_or_else(|_| program.as_ref().into());
    Command::new(program)
}

/// Runs a command to its end. Missing the deadline is [`io::ErrorKind::TimedOut`].
pub(crate) fn run(command: &mut Command, stdin: &[u8], deadline: Deadline) -> io::Result<Output> {
    let mut child = Child::spawn(command)?;
    child.send(stdin);
    child.finish(deadline)
}

/// A running child. Dropping it kills it and whatever it started.
pub(crate) struct Child {
    family: Family,
    stdin: Option<Sender<Vec<u8>>>,
    stdout: TimedReader,
    /// What has been read of stdout and not yet returned, which a timeout must not lose.
    pending: Vec<u8>,
    stderr: Receiver<Vec<u8>>,
}

impl Child {
    pub(crate) fn spawn(command: &mut Command) -> io::Result<Self> {
        let mut child = Self::spawn_in_cleanup(command)?;
        child.family.watch();
        Ok(child)
    }

    /// Starts a child from inside a `Cleanup`'s action, which may not create another `Cleanup`.
    /// Its descendants may outlive it.
    pub(crate) fn spawn_in_cleanup(command: &mut Command) -> io::Result<Self> {
        // No child has any use for the user's token.
        command.env_remove("SCHEDULE_PROMPT_TOKEN");
        command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
        let (family, (stdin, stdout, stderr)) = Family::spawn(command)?;
        Ok(Self {
            family,
            stdin: stdin.map(pipe::feed),
            stdout: TimedReader::new(stdout.expect("stdout is piped")),
            pending: Vec::new(),
            stderr: pipe::read_start(stderr.expect("stderr is piped"), STDERR_KEPT),
        })
    }

    /// Makes each kill start with SIGTERM and a moment for the child to clean up.
    pub(crate) fn ask_before_killing(&mut self) {
        self.family.ask_before_killing();
    }

    pub(crate) fn has_exited(&mut self) -> bool {
        !matches!(self.family.try_wait(), Ok(None))
    }

    /// Queues input. A failed write is ignored, since the child's output will say why it stopped
    /// reading.
    pub(crate) fn send(&self, bytes: &[u8]) {
        if let Some(stdin) = &self.stdin {
            let _ = stdin.send(bytes.to_vec());
        }
    }

    pub(crate) fn close_stdin(&mut self) {
        self.stdin = None;
    }

    /// The next line of stdout with its line break, or `None` at the end.
    pub(crate) fn next_line(&mut self, deadline: Deadline) -> io::Result<Option<Vec<u8>>> {
        let room = self.room();
        self.stdout.until(deadline).take(room).read_until(b'\n', &mut self.pending)?;
        Ok(Some(self.take_pending()?).filter(|line| !line.is_empty()))
    }

    /// Closes stdin, then collects the rest of the output and the exit status.
    pub(crate) fn finish(&mut self, deadline: Deadline) -> io::Result<Output> {
        self.close_stdin();
        let room = self.room();
        self.stdout.until(deadline).take(room).read_to_end(&mut self.pending)?;
        let stdout = self.take_pending()?;
        let status = self.wait(deadline)?;
        Ok(self.output(status, stdout))
    }

    /// How many more bytes to read, including one past the limit to detect an overflow.
    fn room(&self) -> u64 {
        (STDOUT_LIMIT + 1 - self.pending.len()) as u64
    }

    fn take_pending(&mut self) -> io::Result<Vec<u8>> {
        if self.pending.len() > STDOUT_LIMIT {
            let message = format!("it printed more than {}", size(STDOUT_LIMIT));
            return Err(io::Error::new(io::ErrorKind::InvalidData, message));
        }
        Ok(mem::take(&mut self.pending))
    }

    /// Waits for it to exit, without reading any more of stdout, and ends what it left running.
    pub(crate) fn stop(&mut self, deadline: Deadline) -> io::Result<Output> {
        let status = self.wait(deadline);
        self.family.kill();
        Ok(self.output(status?, Vec::new()))
    }

    fn output(&self, status: ExitStatus, stdout: Vec<u8>) -> Output {
        // A daemon that the child started may hold stderr open for good.
        let stderr = self.stderr.recv_timeout(Duration::from_millis(500)).unwrap_or_default();
        Output { status, stdout, stderr: String::from_utf8_lossy(&stderr).into_owned() }
    }

    fn wait(&mut self, deadline: Deadline) -> io::Result<ExitStatus> {
        loop {
            match self.family.try_wait()? {
                Some(status) => return Ok(status),
                None if deadline.has_passed() => return Err(timed_out()),
                None => thread::sleep(Duration::from_micros(500)),
            }
        }
    }
}

impl Drop for Child {
    fn drop(&mut self) {
        self.family.kill();
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_a_timeout_cuts_arrives_whole() {
        let script = "printf 'one\\ntw'; read go; printf 'o\\nthree'";
        let mut child = Child::spawn(Command::new("/bin/sh").args(["-c", script])).unwrap();
        let [soon, late] = [20, 20_000].map(Duration::from_millis);
        assert_eq!(child.next_line(Deadline::after(late)).unwrap().unwrap(), b"one\n");
        let timeout = child.next_line(Deadline::after(soon)).unwrap_err();
        assert_eq!(timeout.kind(), io::ErrorKind::TimedOut);
        child.send(b"\n");
        assert_eq!(child.next_line(Deadline::after(late)).unwrap().unwrap(), b"two\n");
        assert_eq!(child.finish(Deadline::after(late)).unwrap().stdout, b"three");
    }
}

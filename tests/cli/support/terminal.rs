//! A real pseudo-terminal, and what a person would see on it.

use std::io::{Read as _, Write as _};
use std::process::{Child, Command, ExitStatus};
use std::sync::{Arc, Mutex};
use std::thread;
use std::time::{Duration, Instant};

use pty_process::blocking::Pty;
use rustix::termios::{LocalModes, tcgetattr};

use super::wait_until;

pub(crate) const DOWN: &str = "\x1b[B";
pub(crate) const UP: &str = "\x1b[A";
pub(crate) const ENTER: &str = "\r";
pub(crate) const ESC: &str = "\x1b";
pub(crate) const CTRL_C: &str = "\x03";

const ROWS: u16 = 100;
const COLUMNS: u16 = 80;

pub(crate) struct Terminal {
    pub(crate) child: Child,
    pty: Arc<Pty>,
    output: Arc<Mutex<Vec<u8>>>,
}

impl Terminal {
    pub(super) fn start(command: &Command) -> Self {
        let (pty, pts) = pty_process::blocking::open().unwrap();
        pty.resize(pty_process::Size::new(ROWS, COLUMNS)).unwrap();
        let child = pty_process::blocking::Command::new(command.get_program())
            .args(command.get_args())
            .current_dir(command.get_current_dir().unwrap())
            .env_clear()
            .env("TERM", "xterm-256color")
            .envs(command.get_envs().filter_map(|(name, value)| Some((name, value?))))
            .spawn(pts)
            .unwrap();
        let (pty, output) = (Arc::new(pty), Arc::new(Mutex::new(Vec::new())));
        let (source, sink) = (Arc::clone(&pty), Arc::clone(&output));
        thread::spawn(move || {
            let mut chunk = [0; 4096];
            while let Ok(length @ 1..) = (&*source).read(&mut chunk) {
                sink.lock().unwrap().extend(&chunk[..length]);
            }
        });
        Self { child, pty, output }
    }

    pub(crate) fn press(&self, keys: &str) -> &Self {
        (&*self.pty).write_all(keys.as_bytes()).unwrap();
        self
    }

    /// Waits for the text to be on the screen.
    #[track_caller]
    pub(crate) fn shows(&self, text: &str) -> &Self {
        let start = Instant::now();
        while !self.screen().contains(text) {
            assert!(start.elapsed().as_secs() < 60, "no {text:?} on:\n{}", self.screen());
            thread::sleep(Duration::from_millis(20));
        }
        self
    }

    /// Waits for a line of text to be asked for.
    #[track_caller]
    pub(crate) fn awaits_text(&self) -> &Self {
        wait_until("text is asked for", || self.screen().ends_with("\n>"));
        self
    }

    pub(crate) fn screen(&self) -> String {
        let rows: Vec<_> = self.emulator().screen().rows(0, COLUMNS).collect();
        let rows: Vec<_> = rows.iter().map(|row| row.trim_end()).collect();
        rows.join("\n").trim_end().to_owned()
    }

    /// Every byte that was written to the terminal.
    pub(crate) fn raw_output(&self) -> String {
        String::from_utf8_lossy(&self.output.lock().unwrap()).into_owned()
    }

    /// Waits for the end, and asserts that the terminal is as a shell expects it.
    #[track_caller]
    pub(crate) fn ends_restored(&mut self) -> ExitStatus {
        wait_until("the program ends", || self.child.try_wait().unwrap().is_some());
        let cooked = LocalModes::ECHO | LocalModes::ICANON | LocalModes::ISIG;
        let modes = tcgetattr(&*self.pty).unwrap();
        assert!(modes.local_modes.contains(cooked));
        wait_until("the cursor shows and pastes are plain", || {
            let emulator = self.emulator();
            !emulator.screen().hide_cursor() && !emulator.screen().bracketed_paste()
        });
        self.child.wait().unwrap()
    }

    fn emulator(&self) -> vt100::Parser {
        let mut emulator =
            vt100::Parser::new(ROWS.try_into().unwrap(), COLUMNS.try_into().unwrap(), 0);
        emulator.process(&self.output.lock().unwrap());
        emulator
    }
}

impl Drop for Terminal {
    fn drop(&mut self) {
        if matches!(self.child.try_wait(), Ok(None)) {
            super::terminate(&self.child);
        }
        let _ = self.child.wait();
    }
}

//! A spinner on stderr, for a terminal only.

use std::io::{self, IsTerminal as _};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::thread;
use std::time::{Duration, Instant};

use super::screen;
use super::terminal::DIM;
use crate::system::interrupt::Cleanup;

const FRAMES: [char; 10] = ['⠋', '⠙', '⠹', '⠸', '⠼', '⠴', '⠦', '⠧', '⠇', '⠏'];
const FRAME_TIME: Duration = Duration::from_millis(100);

/// Spins while blocking work goes on. Work that ends within a frame shows nothing.
pub(crate) fn during<T>(activity: &str, work: impl FnOnce() -> T) -> T {
    if !can_spin() {
        return work();
    }
    thread::scope(|scope| {
        let (_working, ended) = mpsc::channel::<()>();
        scope.spawn(move || {
            let mut spinner = Spinner::default();
            while ended.recv_timeout(FRAME_TIME) == Err(RecvTimeoutError::Timeout) {
                spinner.tick(activity);
            }
        });
        work()
    })
}

/// Dropping a spinner erases it, which must happen before anything else is printed.
#[derive(Default)]
pub(crate) struct Spinner(Option<(Instant, Cleanup)>);

impl Spinner {
    /// Draws the next frame over the current line. The activity must be short enough not to wrap.
    pub(crate) fn tick(&mut self, activity: &str) {
        if can_spin() {
            let start = self.0.take().map_or_else(Instant::now, |(start, _last_frame)| start);
            let frames = start.elapsed().div_duration_f32(FRAME_TIME) as usize;
            let (frame, seconds) = (FRAMES[frames % FRAMES.len()], start.elapsed().as_secs());
            // With the cursor at the start of the line, a warning overwrites the spinner.
            let shown = screen::draw(&[(DIM, format!(" {frame} {activity} {seconds}s"))], 0);
            self.0 = Some((start, shown));
        }
    }
}

fn can_spin() -> bool {
    io::stderr().is_terminal() && !screen::is_dumb()
}

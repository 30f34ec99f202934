//! Cleaning up after Ctrl-C or SIGTERM, which end a process without running its destructors.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

type Actions = BTreeMap<u64, Box<dyn FnOnce() + Send>>;

static PENDING: Mutex<Actions> = Mutex::new(BTreeMap::new());

/// An action that runs once: when this is dropped, or when a signal ends the process.
#[must_use]
pub(crate) struct Cleanup(u64);

impl Cleanup {
    /// The action must not create or drop another `Cleanup`.
    pub(crate) fn new(action: impl FnOnce() + Send + 'static) -> Self {
        static WATCHING: Once = Once::new();
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        WATCHING.call_once(watch_signals);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        pending().insert(id, Box::new(action));
        Self(id)
    }

    pub(crate) fn cancel(self) {
        pending().remove(&self.0);
    }
}

impl Drop for Cleanup {
    fn drop(&mut self) {
        let mut pending = pending();
        if let Some(action) = pending.remove(&self.0) {
            action();
        }
    }
}

/// Ends the process as Ctrl-C does, for when raw mode has made that an ordinary key.
pub(crate) fn interrupt() -> ! {
    #[cfg(unix)]
    end_by(signal_hook::consts::SIGINT);
    #[cfg(windows)]
    clean_up_before_exit();
    std::process::exit(130)
}

/// Runs every pending action, for a process that is about to end while other threads still work.
pub(crate) fn clean_up_before_exit() {
    let mut pending = pending();
    while let Some((_, action)) = pending.pop_last() {
        action();
    }
    // The lock is held to the end, so that no other thread starts work or exits first.
    std::mem::forget(pending);
}

fn pending() -> MutexGuard<'static, Actions> {
    PENDING.lock().unwrap_or_else(PoisonError::into_inner)
}

#[cfg(unix)]
fn watch_signals() {
    use signal_hook::consts::{SIGHUP, SIGINT, SIGTERM};

    let hang_up = (!ignores_hang_up()).then_some(SIGHUP);
    let watched = [SIGINT, SIGTERM].into_iter().chain(hang_up);
    let Ok(mut signals) = signal_hook::iterator::Signals::new(watched) else { return };
    std::thread::spawn(move || {
        if let Some(signal) = signals.forever().next() {
            end_by(signal);
        }
    });
}

/// Whether SIGHUP is ignored, as under `nohup`. Asking `sigaction` would take `unsafe`.
#[cfg(unix)]
fn ignores_hang_up() -> bool {
    if !cfg!(target_os = "linux") {
        // A child inherits an ignored signal, so a shell can try it on itself.
        #[expect(clippy::disallowed_methods, reason = "this ends at once")]
        let status = std::process::Command::new("/bin/sh").args(["-c", "kill -HUP $$"]).status();
        return status.is_ok_and(|status| status.success());
    }
    let status = std::fs::read_to_string("/proc/self/status").unwrap_or_default();
    let mask = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let mask = mask.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    mask.is_some_and(|mask| mask & (1 << (signal_hook::consts::SIGHUP - 1)) != 0)
}

#[cfg(unix)]
fn end_by(signal: i32) {
    clean_up_before_exit();
    let _ = signal_hook::low_level::emulate_default_handler(signal);
}

#[cfg(windows)]
fn watch_signals() {
    let _ = ctrlc::set_handler(|| interrupt());
}

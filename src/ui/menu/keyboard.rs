//! Reading keys, and leaving the terminal as it was found.

use std::io::{self, IsTerminal as _};
use std::time::Duration;

use crossterm::cursor::Show;
use crossterm::event::{
    self, DisableBracketedPaste, EnableBracketedPaste, Event, KeyCode, KeyModifiers,
};
use crossterm::{execute, terminal};

use crate::system::interrupt::{self, Cleanup};

/// Polled while waiting for a key. It returns true once the answer is no longer needed.
pub(crate) type IsCancelled<'a> = &'a mut dyn FnMut() -> bool;

pub(super) enum Input {
    Key(KeyCode),
    Control(char),
    Paste(String),
    /// Any other event, such as a resize, only calls for drawing again.
    Other,
}

/// Has each key and each whole paste reported at once, until the result is dropped.
pub(super) fn capture() -> Option<[Cleanup; 2]> {
    let restore = Cleanup::new(|| _ = execute!(io::stderr(), Show, DisableBracketedPaste));
    // Older Windows consoles have no such mode.
    let _ = execute!(io::stderr(), EnableBracketedPaste);
    Some([restore, raw_mode()?])
}

/// Also discards the keys pressed so far, which must not answer a question that is yet to appear.
pub(super) fn raw_mode() -> Option<Cleanup> {
    let leave = Cleanup::new(|| _ = terminal::disable_raw_mode());
    terminal::enable_raw_mode().ok()?;
    while event::poll(Duration::from_millis(10)).ok()? {
        read()?;
    }
    Some(leave)
}

/// Waits for a key. Gives `None` on Esc or Ctrl-D, when cancelled, or if the terminal fails.
pub(super) fn next_input(is_cancelled: IsCancelled) -> Option<Input> {
    // After a hang-up `is_terminal` is false, and polling would loop for ever.
    while !is_cancelled() && io::stderr().is_terminal() {
        if event::poll(Duration::from_millis(100)).ok()? {
            let declines =
                |input: &_| matches!(input, Input::Key(KeyCode::Esc) | Input::Control('d'));
            return read().filter(|input| !declines(input));
        }
    }
    None
}

fn read() -> Option<Input> {
    Some(match event::read().ok()? {
        Event::Key(key) if !key.is_release() => match (key.modifiers, key.code) {
            (KeyModifiers::ALT, _) => Input::Other,
            (KeyModifiers::CONTROL, KeyCode::Char('c')) => interrupt::interrupt(),
            (KeyModifiers::CONTROL, KeyCode::Char('j')) => Input::Key(KeyCode::Enter),
            (KeyModifiers::CONTROL, KeyCode::Char('h')) => Input::Key(KeyCode::Backspace),
            (KeyModifiers::CONTROL, KeyCode::Char(letter)) => Input::Control(letter),
            (_, code) => Input::Key(code),
        },
        Event::Paste(text) => Input::Paste(text),
        _ => Input::Other,
    })
}

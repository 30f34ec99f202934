//! Asking the person at the terminal: a choice, a line of text, or yes or no.
//!
//! A question can be withdrawn while it is open, which no crate for prompts allows.

mod choices;
mod editor;
mod keyboard;

use std::io::{self, IsTerminal as _};

use crossterm::cursor::Hide;
use crossterm::execute;

pub(crate) use self::choices::Choices;
use self::editor::{LineEditor, PROMPT};
pub(crate) use self::keyboard::IsCancelled;
use super::screen;
use super::terminal::{BOLD, PLAIN, Report};
use crate::system::file;

/// Asks questions at the terminal. A `Menu` exists only if there is a terminal to ask at.
///
/// Each question gives `None` on Esc, when the terminal fails, or once `is_cancelled` says so.
/// Ctrl-C ends the process.
pub(crate) struct Menu(());

impl Menu {
    /// If stdin was used for an input, as with `--request-file -`, keys are read from `/dev/tty`.
    /// Any other redirected stdin means that a script is running us.
    pub(crate) fn open() -> Option<Self> {
        let has_keyboard = io::stdin().is_terminal()
            || file::is_stdin_taken() && std::fs::File::open("/dev/tty").is_ok();
        (has_keyboard && io::stderr().is_terminal()).then_some(Self(()))
    }

    /// Gives the positions that were chosen, and any text, which the last choice asks for.
    pub(crate) fn choose(
        &self,
        choices: &Choices,
        is_cancelled: IsCancelled,
    ) -> Option<(Vec<usize>, Option<String>)> {
        let last = choices.options.len() - 1;
        if last == 0 {
            return Some((Vec::new(), Some(line(is_cancelled)?)));
        }
        let choose = if screen::is_dumb() { choose_by_number } else { choose_by_key };
        loop {
            let mut chosen = choose(choices, is_cancelled)?;
            if chosen.pop_if(|position| *position == last).is_none() {
                return Some((chosen, None));
            }
            // Typing nothing, or Esc, goes back to the list.
            if let Some(text) = line(is_cancelled) {
                return Some((chosen, Some(text)));
            }
        }
    }

    /// Only `y` or `yes`, typed after the question appears, is a yes.
    pub(crate) fn confirm(&self, question: &str) -> bool {
        Report::default().line(BOLD, format!("{question} [y/N]")).eprint();
        let answer = line(&mut || false).unwrap_or_default();
        ["y", "yes"].contains(&answer.to_lowercase().as_str())
    }
}

fn choose_by_key(choices: &Choices, is_cancelled: IsCancelled) -> Option<Vec<usize>> {
    let (_captured, mut choices) = (keyboard::capture()?, choices.clone());
    execute!(io::stderr(), Hide).ok()?;
    loop {
        let _shown = screen::draw(&choices.lines(screen::size()), 0);
        if let Some(chosen) = choices.handle(&keyboard::next_input(is_cancelled)?) {
            return Some(chosen);
        }
    }
}

fn choose_by_number(choices: &Choices, is_cancelled: IsCancelled) -> Option<Vec<usize>> {
    for (style, text) in choices.numbered(screen::size().0) {
        Report::default().line(style, text).eprint();
    }
    loop {
        Report::default().line(PLAIN, choices.instructions()).eprint();
        if let Some(chosen) = choices.parse(&line(is_cancelled)?) {
            return Some(chosen);
        }
    }
}

/// A line of text, trimmed. An empty line is no answer.
fn line(is_cancelled: IsCancelled) -> Option<String> {
    let read = if screen::is_dumb() { plain_line } else { edited_line };
    read(is_cancelled).filter(|text| !text.is_empty())
}

fn edited_line(is_cancelled: IsCancelled) -> Option<String> {
    let (_captured, mut editor) = (keyboard::capture()?, LineEditor::default());
    loop {
        let (text, cursor) = editor.line(screen::size().0);
        let _shown = screen::draw(&[(PLAIN, text)], cursor);
        if let Some(text) = editor.handle(&keyboard::next_input(is_cancelled)?) {
            return Some(text);
        }
    }
}

/// The terminal does the echoing and editing, and hands over the keys on Enter.
fn plain_line(is_cancelled: IsCancelled) -> Option<String> {
    // An unfinished line can be discarded only in raw mode.
    drop(keyboard::raw_mode()?);
    Report::default().push(PLAIN, PROMPT).eprint();
    let mut editor = LineEditor::default();
    while let Some(input) = keyboard::next_input(is_cancelled) {
        if let Some(text) = editor.handle(&input) {
            return Some(text);
        }
    }
    // Half an answer must not be left for the shell.
    drop(keyboard::raw_mode());
    Report::default().push(PLAIN, "\n").eprint();
    None
}

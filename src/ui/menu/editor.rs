//! A line of text that is being typed.

use std::mem;

use crossterm::event::KeyCode;
use unicode_width::{UnicodeWidthChar as _, UnicodeWidthStr as _};

use super::keyboard::Input;
use crate::{escape, normalize};

pub(super) const PROMPT: &str = "> ";

/// The text on either side of the cursor.
#[derive(Default)]
pub(super) struct LineEditor {
    before: String,
    after: String,
}

impl LineEditor {
    /// Applies one key, and gives the answer if that key ends the question.
    pub(super) fn handle(&mut self, input: &Input) -> Option<String> {
        let Self { before, after } = self;
        match input {
            Input::Key(KeyCode::Enter) => return Some(format!("{before}{after}").trim().into()),
            Input::Key(KeyCode::Char(typed)) => before.push(*typed),
            Input::Paste(text) => before.push_str(&normalize::with_line_feeds(text)),
            Input::Key(KeyCode::Backspace) => _ = before.pop(),
            Input::Key(KeyCode::Delete) if !after.is_empty() => _ = after.remove(0),
            Input::Key(KeyCode::Right) if !after.is_empty() => before.push(after.remove(0)),
            Input::Key(KeyCode::Left) => after.insert(0, before.pop()?),
            Input::Key(KeyCode::Home) | Input::Control('a') => *after = mem::take(before) + after,
            Input::Key(KeyCode::End) | Input::Control('e') => *before += &mem::take(after),
            Input::Control('u') => before.clear(),
            Input::Control('k') => after.clear(),
            Input::Control('w') => {
                let kept = before.trim_end().trim_end_matches(|c: char| !c.is_whitespace());
                before.truncate(kept.len());
            }
            _ => {}
        }
        None
    }

    /// The part around the cursor that fits on a row, and the cursor's column.
    pub(super) fn line(&self, columns: usize) -> (String, usize) {
        let shown = |text: &str| escape::single_line(&text.replace('\n', "↵")).into_owned();
        let room = columns.saturating_sub(PROMPT.len() + 1);
        let before: String =
            fitting(shown(&self.before).chars().rev(), room).chars().rev().collect();
        let after = fitting(shown(&self.after).chars(), room.saturating_sub(before.width()));
        (format!("{PROMPT}{before}{after}"), PROMPT.len() + before.width())
    }
}

fn fitting(characters: impl Iterator<Item = char>, room: usize) -> String {
    let mut used = 0;
    let fits = |character: &char| {
        used += character.width().unwrap_or(0);
        used <= room
    };
    characters.take_while(fits).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_is_edited_at_the_cursor_and_scrolls_to_keep_it_in_view() {
        let mut editor = LineEditor::default();
        for input in [
            Input::Paste("毎朝\r\nat ten ".to_owned()),
            Input::Control('w'),
            Input::Key(KeyCode::Char('9')),
            Input::Key(KeyCode::Left),
            Input::Key(KeyCode::Char('0')),
        ] {
            editor.handle(&input);
        }
        assert_eq!(editor.line(11), ("> 朝↵at 09".to_owned(), 9));
        assert_eq!(editor.handle(&Input::Key(KeyCode::Enter)).unwrap(), "毎朝\nat 09");
    }
}

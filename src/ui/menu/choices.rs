//! A list to choose from: how it looks, and what each key does to it.

use std::collections::BTreeSet;

use anstyle::Style;
use crossterm::event::KeyCode;

use super::keyboard::Input;
use crate::escape;
use crate::ui::screen::Line;
use crate::ui::terminal::{CYAN, DIM, PLAIN};

#[derive(Clone)]
pub(crate) struct Choices<'a> {
    /// Each one's label and description. There is at least one.
    pub(crate) options: Vec<(&'a str, Option<&'a str>)>,
    pub(crate) cursor: usize,
    /// The positions that are ticked, or `None` if only one may be chosen.
    pub(crate) ticked: Option<BTreeSet<usize>>,
}

impl Choices<'_> {
    /// Applies one key, and gives the answer if that key ends the question.
    pub(super) fn handle(&mut self, input: &Input) -> Option<Vec<usize>> {
        let (count, cursor) = (self.options.len(), &mut self.cursor);
        let Input::Key(key) = *input else { return None };
        match key {
            KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k') => {
                *cursor = (*cursor + count - 1) % count;
            }
            KeyCode::Down | KeyCode::Tab | KeyCode::Char('j') => *cursor = (*cursor + 1) % count,
            KeyCode::Char(' ') => self.toggle(),
            KeyCode::Char(digit @ '1'..='9') if (digit as usize - '1' as usize) < count => {
                *cursor = digit as usize - '1' as usize;
                self.toggle();
            }
            KeyCode::Enter => {
                let ticked = Vec::from_iter(self.ticked.iter().flatten().copied());
                return Some(if ticked.is_empty() { vec![*cursor] } else { ticked });
            }
            _ => {}
        }
        None
    }

    fn toggle(&mut self) {
        if let Some(ticked) = &mut self.ticked
            && !ticked.remove(&self.cursor)
        {
            ticked.insert(self.cursor);
        }
    }

    /// As much of the list as fits, with the current choice in view.
    pub(super) fn lines(&self, (columns, rows): (usize, usize)) -> Vec<Line> {
        let blocks = Vec::from_iter((0..self.options.len()).map(|position| {
            let (style, pointer) = if position == self.cursor { (CYAN, '>') } else { (PLAIN, ' ') };
            let is_ticked = self.ticked.as_ref().map(|ticked| ticked.contains(&position));
            let tick = is_ticked.map_or("", |is_ticked| if is_ticked { "[x] " } else { "[ ] " });
            self.block(position, style, &format!("{pointer} {}. {tick}", position + 1), columns)
        }));
        let keys = match self.ticked {
            Some(_) => "↑↓ move · space ticks · enter confirms · esc declines",
            None => "↑↓ move · enter chooses · esc declines",
        };
        let room = rows.saturating_sub(2).max(1);
        let start: usize = blocks[..self.cursor].iter().map(Vec::len).sum();
        let scrolled = (start + blocks[self.cursor].len()).saturating_sub(room).min(start);
        let visible = blocks.into_iter().flatten().skip(scrolled).take(room);
        visible.chain(wrap(DIM, keys, "  ", columns).into_iter().take(1)).collect()
    }

    /// The whole list without a cursor, to be answered with numbers.
    pub(super) fn numbered(&self, columns: usize) -> Vec<Line> {
        let block =
            |position| self.block(position, PLAIN, &format!("  {}. ", position + 1), columns);
        (0..self.options.len()).flat_map(block).collect()
    }

    pub(super) fn instructions(&self) -> String {
        let what = if self.ticked.is_some() { "one or more numbers" } else { "a number" };
        format!("Type {what} from 1 to {}, or nothing to decline.", self.options.len())
    }

    /// The positions that an answer such as `1, 3` stands for, if it is a valid one.
    pub(super) fn parse(&self, answer: &str) -> Option<Vec<usize>> {
        let count = self.options.len();
        let position =
            |text: &str| text.parse::<usize>().ok()?.checked_sub(1).filter(|at| *at < count);
        let numbers = answer.split([' ', ',']).filter(|number| !number.is_empty());
        let chosen: BTreeSet<_> = numbers.map(position).collect::<Option<_>>()?;
        let most = if self.ticked.is_some() { count } else { 1 };
        (1..=most).contains(&chosen.len()).then(|| chosen.into_iter().collect())
    }

    fn block(&self, position: usize, style: Style, prefix: &str, columns: usize) -> Vec<Line> {
        let (label, description) = self.options[position];
        let mut lines = wrap(style, label, prefix, columns);
        if let Some(text) = description.filter(|text| !text.is_empty()) {
            lines.extend(wrap(DIM, text, &" ".repeat(prefix.len()), columns));
        }
        lines
    }
}

/// Wraps a choice's text. Line breaks in it are escaped, so that it cannot pass for another choice.
fn wrap(style: Style, text: &str, prefix: &str, columns: usize) -> Vec<Line> {
    let (text, indent) = (escape::single_line(text), " ".repeat(prefix.len()));
    let options = textwrap::Options::new(columns - 1).initial_indent(prefix);
    let lines = textwrap::wrap(&text, options.subsequent_indent(&indent));
    lines.into_iter().map(|line| (style, line.into_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn days(takes_several: bool, keys: &str) -> Choices<'static> {
        let options = vec![("Mon", None), ("Tue", None), ("Wed", Some("会議の前に\u{1b}"))];
        let mut choices = Choices { options, cursor: 0, ticked: takes_several.then(BTreeSet::new) };
        keys.chars().for_each(|key| _ = choices.handle(&Input::Key(KeyCode::Char(key))));
        choices
    }

    #[test]
    fn keys_move_and_tick_and_only_enter_chooses() {
        for (takes_several, keys, expected) in [
            (false, "k", vec![2]),
            (false, "29 y", vec![1]),
            (true, "j", vec![1]),
            (true, "3k k ", vec![0, 1, 2]),
            (true, "121", vec![1]),
        ] {
            let chosen = days(takes_several, keys).handle(&Input::Key(KeyCode::Enter));
            assert_eq!(chosen, Some(expected), "{keys:?}");
        }
    }

    #[test]
    fn only_numbers_from_the_list_are_a_typed_answer() {
        assert_eq!(days(true, "").parse("3, 1 3"), Some(vec![0, 2]));
        for answer in ["0", "4", "-1", "1 2", "1 x", "Mon", ","] {
            assert_eq!(days(false, "").parse(answer), None, "{answer}");
        }
    }

    #[test]
    fn a_small_terminal_wraps_and_keeps_the_current_choice_in_view() {
        let lines = |keys| days(false, keys).lines((16, 5)).into_iter().map(|(_, line)| line);
        assert!(lines("").eq(["> 1. Mon", "  2. Tue", "  3. Wed", "  ↑↓ move ·"]));
        assert!(lines("3").take(3).eq(["> 3. Wed", "     会議の前に", "     \\u001b"]));
    }
}

//! Lines that stay at the bottom of the terminal only for a while, as a menu or a spinner does.

use std::io;

use anstyle::Style;
use crossterm::cursor::{MoveToColumn, MoveUp};
use crossterm::execute;
use crossterm::style::Print;
use crossterm::terminal::{self, Clear, ClearType};

use super::terminal::Report;
use crate::system::interrupt::Cleanup;

/// Text that fits on one row.
pub(super) type Line = (Style, String);

/// Whether the terminal shows escape sequences as text, as the shell in an editor may.
pub(super) fn is_dumb() -> bool {
    std::env::var_os("TERM").is_some_and(|name| name == "dumb")
}

/// The columns and the rows.
pub(super) fn size() -> (usize, usize) {
    let known = terminal::size().ok().filter(|&(columns, rows)| columns > 0 && rows > 0);
    known.map_or((80, 24), |(columns, rows)| (columns.into(), rows.into()))
}

/// Shows the lines until the result is dropped, with the cursor at this column of the first.
pub(super) fn draw(lines: &[Line], column: usize) -> Cleanup {
    let erase = || _ = execute!(io::stderr(), MoveToColumn(0), Clear(ClearType::FromCursorDown));
    let shown = Cleanup::new(erase);
    for (row, (style, text)) in lines.iter().enumerate() {
        let _ = execute!(io::stderr(), Print(if row == 0 { "" } else { "\r\n" }));
        Report::default().push(*style, text).eprint();
    }
    // The cursor rests at the top, since a resize rewraps the lines and changes their number.
    if lines.len() > 1 {
        let _ = execute!(io::stderr(), MoveUp(lines.len() as u16 - 1));
    }
    let _ = execute!(io::stderr(), MoveToColumn(column as u16));
    shown
}

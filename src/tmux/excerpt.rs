//! The end of a text, and how much came before it.

use std::num::NonZeroUsize;

use schemars::JsonSchema;
use serde::Serialize;

use crate::system::file::KIB;

/// Without a limit on bytes, one long line would defeat the limit on lines.
const MAX_BYTES: usize = 64 * KIB;

#[derive(Debug, Serialize, JsonSchema)]
pub(crate) struct Excerpt {
    pub(crate) text: String,
    /// Whole lines only: the first line of `text` may have lost its start too.
    pub(crate) dropped_lines: usize,
    pub(crate) dropped_bytes: usize,
}

impl Excerpt {
    pub(crate) fn new(text: &str, max_lines: Option<NonZeroUsize>) -> Self {
        let kept = max_lines.map_or(text.len(), |max_lines| {
            let lines = text.split_inclusive('\n').rev().take(max_lines.get());
            lines.map(str::len).sum::<usize>().min(MAX_BYTES)
        });
        let (dropped, kept) = text.split_at(text.ceil_char_boundary(text.len() - kept));
        Self {
            text: kept.to_owned(),
            dropped_lines: dropped.matches('\n').count(),
            dropped_bytes: dropped.len(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_lines_are_kept_as_they_are() {
        for (text, max_lines, kept, dropped_lines) in [
            ("a\nb\nc\n", 2, "b\nc\n", 1),
            ("a\nb\nc", 1, "c", 2),
            ("a\nb\r\nc\u{c}d\n", 2, "b\r\nc\u{c}d\n", 1),
            ("a\n\n", 1, "\n", 1),
            ("a\nb\n", 9, "a\nb\n", 0),
        ] {
            let excerpt = Excerpt::new(text, NonZeroUsize::new(max_lines));
            assert_eq!((excerpt.text.as_str(), excerpt.dropped_lines), (kept, dropped_lines));
        }
    }

    #[test]
    fn a_long_line_is_cut_between_characters_and_only_under_a_limit() {
        let line = "会".repeat(MAX_BYTES);
        let excerpt = Excerpt::new(&line, NonZeroUsize::new(1));
        assert_eq!(excerpt.text, "会".repeat(MAX_BYTES / 3));
        assert_eq!(excerpt.dropped_bytes + excerpt.text.len(), line.len());
        assert_eq!(Excerpt::new(&line, None).text, line);
    }
}

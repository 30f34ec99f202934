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

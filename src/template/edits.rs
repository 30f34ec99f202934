//! Small edits to a file's text, and the mapping from offsets in the result back to the file.

use std::collections::BTreeMap;
use std::ops::Range;

/// The new text for each start and end in the old. No two of those ranges overlap.
#[derive(Default)]
pub(super) struct Edits(BTreeMap<(usize, usize), String>);

impl Edits {
    pub(super) fn replace(&mut self, Range { start, end }: Range<usize>, text: &str) {
        self.0.entry((start, end)).or_default().push_str(text);
    }

    /// The text goes after any that was inserted there before.
    pub(super) fn insert(&mut self, offset: usize, text: &str) {
        self.replace(offset..offset, text);
    }

    /// The two texts go around any that were inserted there before.
    pub(super) fn wrap(&mut self, Range { start, end }: Range<usize>, before: &str, after: &str) {
        self.0.entry((start, start)).or_default().insert_str(0, before);
        self.insert(end, after);
    }

    pub(super) fn apply(&self, original: &str) -> String {
        let (mut edited, mut done) = (String::with_capacity(original.len()), 0);
        for (&(start, end), text) in &self.0 {
            edited.extend([&original[done..start], text]);
            done = end;
        }
        edited + &original[done..]
    }

    /// Maps an `offset` in the edited text to the original. Inserted text maps to its insertion
    /// point.
    pub(super) fn undo(&self, offset: usize) -> usize {
        let (mut rest, mut done) = (offset, 0);
        for (&(start, end), text) in &self.0 {
            let Some(after) = rest.checked_sub(start - done) else { break };
            let Some(after) = after.checked_sub(text.len()) else { return start };
            (rest, done) = (after, end);
        }
        done + rest
    }
}

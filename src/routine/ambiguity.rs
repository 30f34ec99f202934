//! A name that fits more than one thing.

use std::fmt::Display;

use crate::text;

/// "2 connectors are named `x`: a, b".
pub(super) fn message(
    things: &str,
    name: &str,
    ids: impl ExactSizeIterator<Item = impl Display>,
) -> String {
    const MOST_LISTED: usize = 10;
    let count = ids.len();
    let listed: Vec<_> = ids.take(MOST_LISTED).map(|id| id.to_string()).collect();
    let rest = if count > MOST_LISTED { ", …" } else { "" };
    format!("{count} {things} are named {}: {}{rest}", text::cited(name), listed.join(", "))
}

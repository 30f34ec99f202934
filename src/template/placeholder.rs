//! Text that stands for what only an agent will know: the request, its words, and a command's output.
//!
//! A placeholder is an ordinary string, so it survives `~`, macros and `set` blocks.

use std::hash::{BuildHasher as _, RandomState};
use std::iter;
use std::sync::OnceLock;

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::Problem;

/// Every placeholder starts with this text. It is random, so that no variable can forge one.
static SENTINEL: OnceLock<String> = OnceLock::new();

// One of these follows each sentinel.
const REQUEST: char = 'r';
const ARGUMENT: char = 'a';
const SHELL: char = 's';
const MARK: char = 'm';
const END: char = '.';

pub(super) const LIVE_HINT: &str = "`live: true` in the front matter renders a skill at each use";

/// One word of the request, as a template asks for it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Argument<'a> {
    /// Counted from 0.
    pub(crate) index: usize,
    pub(crate) name: Option<&'a str>,
}

/// A placeholder, or the text between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Segment<'a> {
    Text(&'a str),
    Request,
    Argument(Argument<'a>),
    /// A command whose output the agent puts here, with any white space around it.
    Shell(&'a str),
}

fn sentinel() -> &'static str {
    SENTINEL.get_or_init(|| format!("\u{fdd0}{:016x}", RandomState::new().hash_one(())))
}

pub(super) fn request() -> String {
    format!("{}{REQUEST}", sentinel())
}

pub(super) fn argument(Argument { index, name }: Argument) -> String {
    format!("{0}{ARGUMENT}{index} {1}{0}{END}", sentinel(), name.unwrap_or_default())
}

pub(super) fn shell(command: &str) -> String {
    format!("{0}{SHELL}{command}{0}{END}", sentinel())
}

/// A mark holds JSON, which has no NUL, and is text to [`segments`].
pub(super) fn mark(mark: &impl Serialize) -> String {
    let json = serde_json::to_string(mark).expect("a mark is plain data");
    format!("{}{MARK}{json}\0", sentinel())
}

/// Cuts `text` at its first mark, and returns each mark with the text that follows it.
pub(super) fn split_off_marks<T: DeserializeOwned>(text: &mut String) -> Vec<(T, String)> {
    let Some(sentinel) = SENTINEL.get() else { return Vec::new() };
    let start = format!("{sentinel}{MARK}");
    let rest = text.split_off(text.find(&start).unwrap_or(text.len()));
    let read = |part: &str| {
        let (json, text) = part.split_once('\0')?;
        Some((serde_json::from_str(json).ok()?, text.to_owned()))
    };
    let parts = rest.split(&start).skip(1);
    parts.map(|part| read(part).expect("the guards keep a mark whole")).collect()
}

/// Whether this process has made a placeholder. Most renders make none, and then need no search.
pub(super) fn any_exist() -> bool {
    SENTINEL.get().is_some()
}

pub(super) fn is_in(text: &str) -> bool {
    SENTINEL.get().is_some_and(|sentinel| text.contains(sentinel))
}

/// Each segment of `text`, and the offset at which it starts.
pub(crate) fn segments(text: &str) -> impl Iterator<Item = (usize, Segment<'_>)> {
    let mut rest = text;
    iter::from_fn(move || {
        let (offset, first) = (text.len() - rest.len(), rest.chars().next()?.len_utf8());
        let segment;
        (segment, rest) = leading_placeholder(rest).unwrap_or_else(|| {
            let end = rest[first..].find(sentinel()).map_or(rest.len(), |at| first + at);
            (Segment::Text(&rest[..end]), &rest[end..])
        });
        Some((offset, segment))
    })
}

/// The placeholder that `text` starts with, and the text after it.
fn leading_placeholder(text: &str) -> Option<(Segment<'_>, &str)> {
    let text = text.strip_prefix(sentinel())?;
    if let Some(rest) = text.strip_prefix(REQUEST) {
        return Some((Segment::Request, rest));
    }
    let (content, rest) = text.split_once(sentinel())?;
    let rest = rest.strip_prefix(END)?;
    if let Some(command) = content.strip_prefix(SHELL) {
        return Some((Segment::Shell(command), rest));
    }
    let (index, name) = content.strip_prefix(ARGUMENT)?.split_once(' ')?;
    let name = Some(name).filter(|name| !name.is_empty());
    Some((Segment::Argument(Argument { index: index.parse().ok()?, name }), rest))
}

/// Refuses text that holds a placeholder, for a caller that is about to inspect it.
pub(super) fn check_absent(text: &str) -> Result<(), Problem> {
    let Some((_, rest)) = SENTINEL.get().and_then(|sentinel| text.split_once(sentinel)) else {
        return Ok(());
    };
    Err(match rest.chars().next() {
        Some(MARK) => Problem::new(
            "a `role()`, `media()` or `cache_point()` is filtered or inspected here",
            "print it alone, and filter the text on each side of it",
        ),
        Some(SHELL) => Problem::new(
            "the command has not run, so its output can only be printed",
            "write `{{ shell(…) }}` alone; it has output with `live: true` in the front matter, `--shell` or a fixture's `shell`",
        ),
        _ => unknown_request(),
    })
}

pub(super) fn unknown_request() -> Problem {
    Problem::new(
        "a skill is built before its request is known, so the request can only be printed",
        format!("print it, and tell the model what to do in each case; {LIVE_HINT}"),
    )
}

/// Whether a render failed only because the template inspects a request that it was not given.
pub(crate) fn needs_request(problem: &Problem) -> bool {
    problem.message == unknown_request().message
}

/// Agents paste arguments into a command unquoted, so `it's $(…)` would break it or run.
pub(crate) fn request_in_command() -> Problem {
    Problem::new(
        "this puts the arguments into a shell line, where they could run as code",
        "quoting does not help: keep the command fixed, and give `{{ request }}` to the model outside it",
    )
}

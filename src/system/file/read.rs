//! Reading text as people save it, up to a limit.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context as _, Result, bail};
use memchr::memchr;

use super::path::{Slashed as _, is_dash};
use crate::error::Problem;
use crate::normalize;
use crate::place::Place;

pub(crate) const KIB: usize = 1024;
pub(crate) const MIB: usize = 1024 * KIB;

static STDIN_TAKEN: AtomicBool = AtomicBool::new(false);

/// Like [`read_text`], with `-` standing for stdin.
pub(crate) fn read_input(path: &Path, limit: usize) -> Result<String> {
    read_verbatim(path, limit).map(with_line_feeds)
}

/// Like [`read_input`], for text whose line ends matter, such as a diff.
pub(crate) fn read_verbatim(path: &Path, limit: usize) -> Result<String> {
    if !is_dash(path) {
        return decode_file(path, limit);
    }
    if STDIN_TAKEN.swap(true, Ordering::Relaxed) {
        bail!(Problem::usage("two inputs are read from stdin", "name a file for one of them"));
    }
    decode_stream(io::stdin(), "stdin", limit)
}

/// Whether stdin has been read as one of the command's inputs.
pub(crate) fn is_stdin_taken() -> bool {
    STDIN_TAKEN.load(Ordering::Relaxed)
}

/// Reads UTF-8, or UTF-16 with a byte order mark. The mark is dropped, and lines end in LF.
pub(crate) fn read_text(path: &Path, limit: usize) -> Result<String> {
    decode_file(path, limit).map(with_line_feeds)
}

/// Copies only text that has to change, since an input may be megabytes long.
fn with_line_feeds(text: String) -> String {
    if memchr(b'\r', text.as_bytes()).is_some() { normalize::with_line_feeds(&text) } else { text }
}

fn decode_file(path: &Path, limit: usize) -> Result<String> {
    let name = path.slashed();
    decode_stream(File::open(path).with_context(|| unreadable(&name))?, &name, limit)
}

/// Like [`read_text`], for a file that the user did not name, and that need not exist.
pub(crate) fn read_text_if_present(path: &Path, limit: usize) -> Result<Option<String>> {
    match fs::metadata(path) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(None),
        _ => refuse_pipe(path).and_then(|()| read_text(path, limit)).map(Some),
    }
}

/// Fails for a named pipe. One that merely lies in a folder has no writer, so a read would never end.
pub(crate) fn refuse_pipe(path: &Path) -> Result<()> {
    #[cfg(unix)]
    let is_pipe = |found: fs::Metadata| std::os::unix::fs::FileTypeExt::is_fifo(&found.file_type());
    #[cfg(not(unix))]
    let is_pipe = |_| false;
    if fs::metadata(path).is_ok_and(is_pipe) {
        bail!(Problem::new(format!("{} is a pipe, not a file", path.slashed()), "move it away"));
    }
    Ok(())
}

/// Reads to the end, or gives `None` as soon as there is more than `limit`.
pub(crate) fn read_at_most(source: impl Read, limit: usize) -> io::Result<Option<Vec<u8>>> {
    // Most files then take one read, where an empty buffer would start with 32 bytes.
    let mut bytes = Vec::with_capacity(8 * KIB);
    source.take(limit as u64 + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= limit).then_some(bytes))
}

/// Formats a limit as the manual states it, such as "64 KiB".
pub(crate) fn size(bytes: usize) -> String {
    if bytes >= MIB { format!("{} MiB", bytes / MIB) } else { format!("{} KiB", bytes / KIB) }
}

fn unreadable(name: &str) -> Problem {
    Problem::new(format!("cannot read {name}"), "check that it is a file that you may read")
}

fn decode_stream(source: impl Read, name: &str, limit: usize) -> Result<String> {
    let Some(bytes) = read_at_most(source, limit).with_context(|| unreadable(name))? else {
        bail!(Problem::new(
            format!("{name} is larger than the limit of {}", size(limit)),
            "check that this is the input you meant, or make it smaller",
        ));
    };
    let (text, encoding, is_malformed) = encoding_rs::UTF_8.decode(&bytes);
    // Text has no NULs, but binary files, UTF-32 and UTF-16 without its mark all do.
    if is_malformed || memchr(0, text.as_bytes()).is_some() {
        let readable = text.split([char::REPLACEMENT_CHARACTER, '\0']).next().unwrap_or_default();
        let line = normalize::with_line_feeds(readable).split('\n').count();
        bail!(Problem::new(
            format!("this is not {} text", encoding.name()),
            "save the file as UTF-8",
        ).at(Place::new(name, line)));
    }
    match text {
        // Plain UTF-8 needs no copy.
        Cow::Borrowed(text) if text.len() == bytes.len() => Ok(String::from_utf8(bytes)?),
        text => Ok(text.into_owned()),
    }
}

//! Undoing what editors, keyboards and pasting do to text.

use unicode_normalization::UnicodeNormalization as _;

/// CRLF and a bare CR become LF.
pub(crate) fn with_line_feeds(text: &str) -> String {
    text.replace("\r\n", "\n").replace('\r', "\n")
}

/// Removes the quotes that come along when text is pasted from a file or a chat.
pub(crate) fn unquoted(typed: &str) -> &str {
    let pairs = [('"', '"'), ('\'', '\''), ('`', '`'), ('“', '”'), ('‘', '’')];
    let inside = |(open, close)| typed.strip_prefix::<char>(open)?.strip_suffix::<char>(close);
    pairs.into_iter().find_map(inside).map_or(typed, str::trim)
}

/// Gives one form for names that look the same, such as two that differ by a no-break space, or by
/// an accent that is a character of its own.
pub(crate) fn look_of(name: &str) -> String {
    let is_invisible = |c: &char| {
        matches!(c, '\u{ad}' | '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{fe0f}' | '\u{feff}')
    };
    let visible: String = name.nfc().filter(|c| !is_invisible(c)).collect();
    Vec::from_iter(visible.split_whitespace()).join(" ")
}

/// The text's words in lower case, with hyphens between them, in at most `max_chars` characters.
pub(crate) fn slug(text: &str, max_chars: usize) -> String {
    let lower = text.to_lowercase();
    let words = lower.split(|c: char| !c.is_alphanumeric()).filter(|word| !word.is_empty());
    let slug = String::from_iter(Vec::from_iter(words).join("-").chars().take(max_chars));
    slug.trim_end_matches('-').to_owned()
}

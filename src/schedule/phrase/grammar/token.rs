//! Splitting a text into words, numbers and signs, each in one standard spelling.

use std::ops::Range;

use crate::schedule::Zone;
use crate::schedule::description::with_suffix;

pub(super) struct Token {
    pub(super) text: String,
    /// Its bytes in the phrase.
    pub(super) span: Range<usize>,
}

const QUOTES: [char; 7] = ['"', '\'', '`', '“', '”', '‘', '’'];

/// A number that is followed by one of these is an hour.
pub(super) const HOUR_SUFFIXES: &str =
    "am|pm|a|p|o'clock|noon|midnight|h|in the morning|in the afternoon|in the evening|at night";

/// The words for 1 to 19 and for the tens. No month has a fortieth day, so ordinals end at 30.
#[rustfmt::skip]
const CARDINALS: &[&str] = &[
    "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven",
    "twelve", "thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen",
    "twenty", "thirty", "forty", "fifty", "sixty", "seventy", "eighty", "ninety",
];
#[rustfmt::skip]
const ORDINALS: &[&str] = &[
    "first", "second", "third", "fourth", "fifth", "sixth", "seventh", "eighth", "ninth", "tenth",
    "eleventh", "twelfth", "thirteenth", "fourteenth", "fifteenth", "sixteenth", "seventeenth",
    "eighteenth", "nineteenth", "twentieth", "thirtieth",
];

pub(super) fn split(typed: &str) -> Vec<Token> {
    let mut tokens = Vec::new();
    let whole = typed.trim_end_matches(['.', '!']).trim_end();
    let is_gap = |c: char| c.is_whitespace() || QUOTES.contains(&c);
    let mut rest = whole.trim_start_matches(is_gap);
    while !rest.is_empty() {
        let start = whole.len() - rest.len();
        let (word, after) = rest.split_at(token_length(rest));
        let text = if is_plus_for_and(&tokens, word, after) { "and" } else { word };
        push(&mut tokens, Token { text: normalize(text), span: start..start + word.len() });
        // Skip the full stop of an abbreviation, as in "Mon." or "p.m."
        let abbreviated = after.strip_prefix('.').filter(|_| word.ends_with(char::is_alphabetic));
        rest = abbreviated.unwrap_or(after).trim_start_matches(is_gap);
    }
    tokens
}

/// "8am + 5pm" is a list, where "09:00 +02:00" and "UTC + 2" have an offset.
fn is_plus_for_and(before: &[Token], word: &str, after: &str) -> bool {
    word == "+"
        && !after.starts_with(|c: char| c.is_ascii_digit())
        && before.last().is_some_and(|token| !matches!(&*token.text, "utc" | "gmt"))
}

/// "Forty-five" and "twenty first" become one token.
fn push(tokens: &mut Vec<Token>, mut token: Token) {
    let has_hyphen = tokens.last().is_some_and(|last| last.text == "-");
    if let Some(tens) = tokens.len().checked_sub(1 + usize::from(has_hyphen))
        && let Some(text) = compound(&tokens[tens].text, &token.text)
    {
        token = Token { text, span: tokens[tens].span.start..token.span.end };
        tokens.truncate(tens);
    }
    tokens.push(token);
}

fn normalize(word: &str) -> String {
    let word = word.to_lowercase();
    let standard = match &*word {
        "&" | "plus" => "and",
        "@" => "at",
        "each" => "every",
        "through" | "thru" | "until" | "till" | "til" => "to",
        "‐" | "‑" | "–" | "—" | "−" => "-",
        ";" | "(" | ")" => ",",
        "excluding" | "skip" | "skipping" => "except",
        "beginning" | "starts" => "starting",
        "midday" => "noon",
        "tmrw" => "tomorrow",
        "o’clock" | "oclock" => "o'clock",
        "an" => "a",
        "a.m" => "am",
        "p.m" => "pm",
        "x" => "times",
        "workday" => "weekday",
        "workdays" => "weekdays",
        "annually" | "annual" => "yearly",
        "~" | "approximately" | "approx" | "roughly" => "around",
        _ => return word,
    };
    standard.to_owned()
}

/// The length in bytes of the token that `text` starts with.
fn token_length(text: &str) -> usize {
    let scan = |from: usize, belongs: fn(char) -> bool| {
        text[from..].find(|c| !belongs(c)).map_or(text.len(), |length| from + length)
    };
    let starts_with = |shape| has_shape(text, shape);
    if starts_with("0000-00-00t0") {
        return "0000-00-00t".len();
    }
    let whole_words = ["0000-00-00", "0000-00-0", "0000-0-00", "0000-0-0", "a.m", "p.m"];
    if let Some(shape) = whole_words.into_iter().find(|shape| starts_with(shape)) {
        return shape.len();
    }
    if starts_with("0") || starts_with(":0") {
        let mut end = scan(1, |c| c.is_ascii_digit());
        while [":0", ".0", "/0"].iter().any(|shape| has_shape(&text[end..], shape)) {
            end = scan(end + 1, |c| c.is_ascii_digit());
        }
        let whole = scan(end, char::is_alphabetic);
        return if ordinal(&text[..whole].to_lowercase()).is_some() { whole } else { end };
    }
    if !text.starts_with(char::is_alphabetic) {
        return text.chars().next().map_or(0, char::len_utf8);
    }
    // No zone has a longer name, and the limit keeps "a-a-a-…" from being scanned over and over.
    let is_in_name = |byte: &u8| byte.is_ascii_alphanumeric() || b"/_+-:".contains(byte);
    let name = text.bytes().take(40).take_while(is_in_name).count();
    let name = text[..name].trim_end_matches(':').len();
    let is_offset = ["utc+0", "utc-0", "gmt+0", "gmt-0"].into_iter().any(starts_with);
    // Only the region is checked, so that a misspelt city is reported as an unknown zone.
    let is_zone = text[..name].split_once('/').is_some_and(|(region, _)| Zone::is_region(region));
    if is_offset || is_zone {
        return name;
    }
    text[..scan(0, |c| c.is_alphabetic() || c == '\'' || c == '’')].trim_end_matches(QUOTES).len()
}

/// Whether `text` starts like `shape`, in which `0` is any digit.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| match wanted {
        b'0' => byte.is_ascii_digit(),
        _ => byte.to_ascii_lowercase() == wanted,
    };
    text.len() >= shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

/// The value of "15" or "fifteen".
pub(super) fn number(text: &str) -> Option<u32> {
    let is_digits = text.bytes().all(|byte| byte.is_ascii_digit());
    if is_digits { text.parse().ok() } else { spelled(CARDINALS, text) }
}

/// The value of "15th" or "fifteenth".
pub(super) fn ordinal(text: &str) -> Option<u32> {
    let digits = ["st", "nd", "rd", "th"].into_iter().find_map(|suffix| text.strip_suffix(suffix));
    digits.and_then(number).or_else(|| spelled(ORDINALS, text))
}

/// "45" for "forty" and "five", and "21st" for "twenty" and "first".
fn compound(tens: &str, units: &str) -> Option<String> {
    let tens = spelled(CARDINALS, tens).filter(|tens| *tens >= 20)?;
    let sum = |names| spelled(names, units).filter(|units| *units < 10).map(|units| tens + units);
    sum(ORDINALS).map(|sum| with_suffix(sum as i8)).or_else(|| Some(sum(CARDINALS)?.to_string()))
}

fn spelled(names: &[&str], text: &str) -> Option<u32> {
    let index = names.iter().position(|name| *name == text)?;
    (1..20).chain((20..100).step_by(10)).nth(index)
}

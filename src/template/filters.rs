//! Jinja's filters as Python's Jinja has them, and ours, most of which quote text from outside.

use std::borrow::Cow;

use minijinja::value::{Kwargs, Rest, ValueKind, ValueOrKwargs, from_args};
use minijinja::{Environment, Error, ErrorKind, State, Value, filters as stock};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize as _;
use serde_json::ser::{PrettyFormatter, Serializer};

use super::printing;
use crate::{digest, escape, text};

type Text<'a> = Cow<'a, str>;

pub(super) fn register(engine: &mut Environment) {
    // Each text filter lists the names of its parameters, and gets its input in printed form.
    let text_filters: [(_, &[&str], _); _] = [
        ("capitalize", &[], Value::from_function(stock::capitalize)),
        ("center", &["width"], Value::from_function(center)),
        ("indent", &["width", "first", "blank"], Value::from_function(indent)),
        ("label", &[], Value::from_function(|name: Text| text::label(&name))),
        ("line", &[], Value::from_function(line)),
        ("lines", &[], Value::from_function(stock::lines)),
        ("lower", &[], Value::from_function(stock::lower)),
        ("pprint", &[], Value::from_function(stock::pprint)),
        ("replace", &["old", "new", "count"], Value::from_function(replace)),
        ("split", &["sep", "maxsplit"], Value::from_function(stock::split)),
        ("string", &[], Value::from_function(stock::string)),
        ("title", &[], Value::from_function(stock::title)),
        ("trim", &["chars"], Value::from_function(stock::trim)),
        ("truncate", &["length", "killwords", "end", "leeway"], Value::from_function(truncate)),
        ("upper", &[], Value::from_function(stock::upper)),
        ("urlencode", &[], Value::from_function(urlencode)),
        ("uuid", &[], Value::from_function(|seed: Text| digest::uuid(&seed).to_string())),
        ("wordcount", &[], Value::from_function(wordcount)),
        (
            "wordwrap",
            &["width", "break_long_words", "wrapstring", "break_on_hyphens"],
            Value::from_function(wordwrap),
        ),
    ];
    for (name, parameters, filter) in text_filters {
        let apply = move |state: &mut State, value: &Value, arguments: Rest<ValueOrKwargs>| {
            let mut arguments = by_position(parameters, arguments)?;
            arguments.insert(0, printing::printable(state, value)?);
            filter.call(state, &arguments)
        };
        engine.add_filter(name, apply);
    }
    engine.add_filter("d", default);
    engine.add_filter("default", default);
    engine.add_filter("format", format);
    engine.add_filter("quote", quote);
    engine.add_filter("tojson", tojson);
}

/// Python takes any argument by position or by name. One that is skipped becomes none.
fn by_position(parameters: &[&str], arguments: Rest<ValueOrKwargs>) -> Result<Vec<Value>, Error> {
    let arguments = arguments.into_values();
    let (positional, named): (&[Value], Kwargs) = from_args(&arguments)?;
    let mut values = positional.to_vec();
    for (index, name) in parameters.iter().enumerate().skip(positional.len()) {
        if named.has(name) {
            values.resize(index, Value::from(()));
            values.push(named.get(name)?);
        }
    }
    named.assert_all_used().map(|()| values)
}

/// Charges fuel for text before it is allocated, since a huge width would otherwise exhaust memory.
fn charge_fuel(state: &State, length: usize, count: usize) -> Result<(), Error> {
    state.consume_fuel(length.saturating_mul(count) as u64 / 64)
}

/// A missing fact is none, so none takes the default just as an undefined name does.
fn default(state: &State, value: &Value, arguments: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let value = if value.is_none() { &Value::UNDEFINED } else { value };
    stock::default(state, value, Rest(by_position(&["default_value", "boolean"], arguments)?))
}

fn format(state: &mut State, arguments: Rest<ValueOrKwargs>) -> Result<Value, Error> {
    let printed = |value: Value| printing::printable(state, &value);
    let arguments: Result<Vec<_>, _> = arguments.into_values().into_iter().map(printed).collect();
    Value::from_function(stock::format).call(state, &arguments?)
}

fn center(state: &State, text: Text, width: Option<usize>) -> Result<String, Error> {
    let width = width.unwrap_or(80);
    charge_fuel(state, width, 1)?;
    let margin = width.saturating_sub(text.chars().count());
    // Python puts an odd space on the left only if the width is odd too.
    let left = margin / 2 + (margin & width & 1);
    Ok([&*" ".repeat(left), &text, &" ".repeat(margin - left)].concat())
}

/// `width` is a number of spaces, or the text to put before each line.
fn indent(
    state: &State,
    text: Text,
    width: Option<Value>,
    first: Option<bool>,
    blank: Option<bool>,
) -> Result<String, Error> {
    let width = width.unwrap_or(4.into());
    let (unit, count) = match width.as_str() {
        Some(prefix) => (prefix, 1),
        None => (" ", usize::try_from(width.clone())?),
    };
    charge_fuel(state, unit.len().saturating_mul(count), text.split('\n').count())?;
    let prefix = unit.repeat(count);
    let lines = text.split('\n').enumerate().map(|(index, line)| match (index, line) {
        (0, _) if first != Some(true) => line.to_owned(),
        (1.., "" | "\r") if blank != Some(true) => line.to_owned(),
        _ => format!("{prefix}{line}"),
    });
    Ok(Vec::from_iter(lines).join("\n"))
}

fn replace(
    state: &State,
    text: Text,
    old: Text,
    new: &Value,
    count: Option<i64>,
) -> Result<String, Error> {
    let new = printing::printable(state, new)?.to_string();
    let count = count.and_then(|count| usize::try_from(count).ok()).unwrap_or(usize::MAX);
    charge_fuel(state, new.len(), text.matches(&*old).take(count).count())?;
    Ok(text.replacen(&*old, &new, count))
}

fn truncate(
    text: Text,
    length: Option<usize>,
    cuts_words: Option<bool>,
    end: Option<&str>,
    leeway: Option<usize>,
) -> Result<String, Error> {
    let (length, end) = (length.unwrap_or(255), end.unwrap_or("..."));
    let Some(room) = length.checked_sub(end.chars().count()) else {
        return Err(Error::new(ErrorKind::InvalidOperation, "`length` has no room for `end`"));
    };
    if text.chars().count() <= length.saturating_add(leeway.unwrap_or(5)) {
        return Ok(text.into_owned());
    }
    let kept = String::from_iter(text.chars().take(room));
    let whole_words = kept.rsplit_once(' ').filter(|_| cuts_words != Some(true));
    Ok(format!("{}{end}", whole_words.map_or(&*kept, |(words, _)| words)))
}

/// Text becomes a part of a path. A mapping, or a list of pairs, becomes a query.
fn urlencode(state: &State, value: &Value) -> Result<String, Error> {
    const ESCAPED: &AsciiSet =
        &NON_ALPHANUMERIC.remove(b'_').remove(b'.').remove(b'-').remove(b'~');
    let encode = |value: &Value| {
        let text = printing::printable(state, value)?.to_string();
        Ok::<_, Error>(utf8_percent_encode(&text, ESCAPED).to_string())
    };
    let pairs = match value.kind() {
        ValueKind::Map => stock::items(value)?,
        ValueKind::Seq | ValueKind::Iterable => value.clone(),
        _ => return Ok(encode(value)?.replace("%2F", "/")),
    };
    let parameter = |pair: Value| {
        let [name, value] = [0, 1].map(|index| encode(&pair.get_item_by_index(index)?));
        Ok(format!("{}={}", name?, value?).replace("%20", "+"))
    };
    Ok(pairs.try_iter()?.map(parameter).collect::<Result<Vec<_>, Error>>()?.join("&"))
}

fn wordcount(text: Text) -> usize {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty()).count()
}

fn wordwrap(
    text: Text,
    width: Option<usize>,
    breaks_long_words: Option<bool>,
    line_break: Option<&str>,
    breaks_on_hyphens: Option<bool>,
) -> String {
    let splitter = match breaks_on_hyphens {
        Some(false) => textwrap::WordSplitter::NoHyphenation,
        _ => textwrap::WordSplitter::HyphenSplitter,
    };
    let options = textwrap::Options::new(width.unwrap_or(79))
        .break_words(breaks_long_words != Some(false))
        .word_splitter(splitter);
    let lines = text.lines().flat_map(|line| textwrap::wrap(line, &options));
    Vec::from_iter(lines).join(line_break.unwrap_or("\n"))
}

/// Takes any value, because a request may be none and a variable may be a number.
fn quote(state: &State, value: &Value) -> Result<String, Error> {
    let quoted = match value.as_str() {
        Some(text) => escape::quoted(text),
        None => tojson(state, value, Rest(Vec::new()))?,
    };
    Ok(escape::without_mentions(&quoted))
}

fn line(message: Text) -> String {
    const LONGEST: usize = 400;
    escape::without_mentions(&escape::single_line(&text::shortened(&message, LONGEST)))
}

/// Jinja's own `tojson` escapes `'`, `<` and `&` for HTML, which only costs a model tokens.
fn tojson(state: &State, value: &Value, arguments: Rest<ValueOrKwargs>) -> Result<String, Error> {
    const WIDEST_INDENT: usize = 8;
    let arguments = by_position(&["indent"], arguments)?;
    let (indent,): (Option<usize>,) = from_args(&arguments)?;
    printing::check(state, value, 0)?;
    let mut bytes = Vec::new();
    let written = match indent.map(|width| " ".repeat(width.min(WIDEST_INDENT))) {
        None => value.serialize(&mut Serializer::new(&mut bytes)),
        Some(indent) => {
            let formatter = PrettyFormatter::with_indent(indent.as_bytes());
            value.serialize(&mut Serializer::with_formatter(&mut bytes, formatter))
        }
    };
    written.map_err(|error| Error::new(ErrorKind::InvalidOperation, error.to_string()))?;
    Ok(escape::printable(&String::from_utf8_lossy(&bytes)).into_owned())
}

//! From the events of a YAML parser to values, in one pass.

use std::collections::HashMap;

use minijinja::Value;
use serde_saphyr::granit_parser::{
    self, Event, Parser, ScalarStyle, ScanError, Span, StrInput, StructureStyle, Tag,
};

use crate::input::value::{self, MAX_VALUES, Mapping};
use crate::text;

const MERGE_KEY: &str = "<<";
/// This limit keeps recursion within the stack. It applies separately to blocks, brackets and
/// anchors.
const MAX_DEPTH: usize = 64;

/// What becomes of a number that would not print as it was typed, such as `3.10`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Inexact {
    Text,
    Number,
}

/// One key of the outermost mapping.
pub(crate) struct Entry<'a> {
    pub(crate) key: String,
    pub(crate) value: Value,
    pub(crate) line: usize,
    /// The source of a scalar or of a value in brackets, unless a comment such as `#12` follows it.
    pub(crate) typed: Option<&'a str>,
}

/// Text that YAML drops, though its author probably meant it as part of a value.
pub(super) struct Loss<'a> {
    pub(super) line: usize,
    pub(super) text: &'a str,
    /// What YAML reads the text as, such as a comment.
    pub(super) role: &'static str,
}

pub(super) struct Reader<'a> {
    source: &'a str,
    parser: Parser<'a, StrInput<'a>>,
    inexact: Inexact,
    depth: usize,
    /// The offset at which the latest event ends.
    end: usize,
    /// Each anchored value, with its share of `size`.
    anchors: HashMap<usize, (Value, usize)>,
    /// The anchors on plain text that no alias has used yet.
    unused_anchors: HashMap<usize, Loss<'a>>,
    losses: Vec<Loss<'a>>,
    /// The number of values so far. An alias counts as every value that it expands to.
    pub(super) size: usize,
    /// The `line` and `typed` of each [`Entry`], by its key.
    positions: HashMap<Value, (usize, Option<&'a str>)>,
    pub(super) has_inexact_numbers: bool,
}

type Result<T> = std::result::Result<T, ScanError>;

impl<'a> Reader<'a> {
    pub(super) fn new(source: &'a str, inexact: Inexact) -> Self {
        let options = granit_parser::options! {
            emit_anchor_events: true,
            flow_nesting_limit: MAX_DEPTH,
            block_nesting_limit: MAX_DEPTH,
        };
        Self {
            source,
            parser: Parser::new_from_str_with_options(source, options),
            inexact,
            depth: 0,
            end: 0,
            anchors: HashMap::new(),
            unused_anchors: HashMap::new(),
            losses: Vec::new(),
            size: 0,
            positions: HashMap::new(),
            has_inexact_numbers: false,
        }
    }

    /// Reads the one document. Any others must be empty, as after a closing `---`.
    pub(super) fn document(&mut self) -> Result<Value> {
        let mut document = Value::from(());
        loop {
            match self.next()? {
                (Event::StreamEnd { .. }, _) => return Ok(document),
                (Event::Scalar { style: ScalarStyle::Plain { implicit: true, .. }, .. }, _) => {}
                (event, _) if !event.is_node() => {}
                (event, span) if document.is_none() => document = self.node(event, &span)?,
                (_, span) => return Err(ScanError::new(span.start, "it has a second document")),
            }
        }
    }

    pub(super) fn first_loss(&self) -> Option<&Loss<'a>> {
        self.losses.iter().chain(self.unused_anchors.values()).min_by_key(|loss| loss.line)
    }

    pub(super) fn entry(&self, key: &Value, value: Value) -> Entry<'a> {
        let merged = || &self.positions[&Value::from(MERGE_KEY)];
        let (line, typed) = *self.positions.get(key).unwrap_or_else(merged);
        Entry { key: key.to_string(), value, line, typed }
    }

    fn next(&mut self) -> Result<(Event<'a>, Span)> {
        let next = self.parser.next_event().expect("nothing is read after the end or an error")?;
        self.end = next.1.end.byte_offset().unwrap_or_default();
        Ok(next)
    }

    fn node(&mut self, event: Event<'a>, span: &Span) -> Result<Value> {
        let size_before = self.size;
        let anchor = match event.anchor_id() {
            Some(id) => Some((id, self.parser.next_event().transpose()?)),
            None => None,
        };
        if event.tag().is_some_and(|tag| tag.core_suffix().is_none()) {
            let tag = span.tag_span().unwrap_or(*span);
            self.losses.push(self.loss(&tag, "a tag"));
        }
        let is_plain = matches!(event.scalar(), Some((_, ScalarStyle::Plain { .. })));
        let value = match event {
            Event::Scalar { value, style, tag, .. } => {
                // A long text counts for more, since each alias of it may be copied later.
                self.size += value.len() / 256;
                self.scalar(&value, style, tag.as_deref(), span)
            }
            Event::SequenceStart { .. } => self.list()?,
            Event::MappingStart { .. } => self.mapping()?,
            _ => self.alias(event.alias_id().unwrap_or_default(), span)?,
        };
        self.size += 1;
        if self.size > MAX_VALUES {
            return Err(ScanError::new(span.start, "it is too large"));
        }
        if let Some((id, Some((_, name)))) = anchor {
            if is_deeper_than(MAX_DEPTH, &value) {
                return Err(ScanError::new(span.start, "aliases are nested too deeply"));
            }
            self.anchors.insert(id, (value.clone(), self.size - size_before - 1));
            if is_plain && (value.is_none() || value.as_str().is_some()) {
                self.unused_anchors.insert(id, self.loss(&name, "an anchor"));
            }
        }
        Ok(value)
    }

    fn alias(&mut self, id: usize, span: &Span) -> Result<Value> {
        let Some((value, size)) = self.anchors.get(&id) else {
            return Err(ScanError::new(span.start, "a value holds an alias of itself"));
        };
        self.size += size;
        self.unused_anchors.remove(&id);
        Ok(value.clone())
    }

    fn scalar(&mut self, text: &str, style: ScalarStyle, tag: Option<&Tag>, span: &Span) -> Value {
        let is_plain = matches!(style, ScalarStyle::Plain { .. });
        let is_omitted = matches!(style, ScalarStyle::Plain { implicit: true, .. });
        let value = match tag.and_then(Tag::core_suffix) {
            Some("str") => if is_omitted { "" } else { text }.into(),
            Some(_) => self.resolve(text, Inexact::Number),
            None if is_plain => self.resolve(text, self.inexact),
            None => text.into(),
        };
        let (before, after) = self.source.split_at(self.end);
        let comment = match after.strip_prefix(':') {
            Some(after) if is_omitted => tight_comment(after),
            // The parser places an omitted list item after its comment, at the end of the line.
            None if is_omitted && (after.is_empty() || after.starts_with('\n')) => {
                let line = before.rsplit('\n').next().unwrap_or_default();
                tight_comment(line.trim_start_matches([' ', '-']))
            }
            // After a number or a boolean, as in `limit: 5 #why`, a comment cuts no text short.
            _ if is_omitted || is_plain && value.as_str().is_some() => tight_comment(after),
            _ => None,
        };
        let line = span.end.line();
        self.losses.extend(comment.map(|text| Loss { line, text, role: "a comment" }));
        value
    }

    fn resolve(&mut self, text: &str, inexact: Inexact) -> Value {
        match text {
            "" | "~" | "null" | "Null" | "NULL" => ().into(),
            "true" | "True" | "TRUE" => true.into(),
            "false" | "False" | "FALSE" => false.into(),
            _ => match value::number(text) {
                Some(number) if inexact == Inexact::Number || value::prints_as(&number, text) => {
                    number
                }
                number => {
                    self.has_inexact_numbers |= number.is_some();
                    text.into()
                }
            },
        }
    }

    fn list(&mut self) -> Result<Value> {
        let mut items = Vec::new();
        self.depth += 1;
        loop {
            match self.next()? {
                (Event::SequenceEnd { .. }, _) => break,
                (event, span) => items.push(self.node(event, &span)?),
            }
        }
        self.depth -= 1;
        Ok(Value::from_object(items))
    }

    fn mapping(&mut self) -> Result<Value> {
        let (mut mapping, mut merged) = (Mapping::new(), Vec::new());
        self.depth += 1;
        loop {
            let (event, key_span) = self.next()?;
            if matches!(event, Event::MappingEnd { .. }) {
                break;
            }
            let is_merge = matches!(event.scalar(), Some((MERGE_KEY, ScalarStyle::Plain { .. })));
            let key = self.key(event, &key_span)?;
            let value = self.value(&key, &key_span)?;
            let refuse = |message: &str| ScanError::new(key_span.start, message);
            if is_merge {
                merged.extend(to_merge(&value).ok_or_else(|| refuse("`<<` takes only mappings"))?);
            } else if mapping.insert(key.clone(), value).is_some() {
                return Err(refuse(&format!("{} is given twice", text::cited(&key.to_string()))));
            }
        }
        self.depth -= 1;
        let own = Value::from(mapping);
        if merged.is_empty() {
            return Ok(own);
        }
        merged.extend(value::entries(&own).into_iter().flatten());
        Ok(Mapping::from_iter(merged).into())
    }

    /// A key may be a number or a boolean, except in the outermost mapping, where it is a name.
    fn key(&mut self, event: Event<'a>, span: &Span) -> Result<Value> {
        let typed = event.scalar().map(|(text, _)| Value::from(text));
        let inexact = std::mem::replace(&mut self.inexact, Inexact::Text);
        let key = self.node(event, span)?;
        self.inexact = inexact;
        // The limit is on values, as it is for JSON.
        self.size -= 1;
        match typed {
            Some(typed) if self.depth == 1 || key.is_none() => Ok(typed),
            _ if key.is_none() || key.as_object().is_some() => {
                Err(ScanError::new(span.start, "a key is a list or a mapping"))
            }
            _ => Ok(key),
        }
    }

    fn value(&mut self, key: &Value, key_span: &Span) -> Result<Value> {
        let (event, span) = self.next()?;
        let is_inline = matches!(
            event,
            Event::Scalar { .. }
                | Event::SequenceStart { style: StructureStyle::Flow, .. }
                | Event::MappingStart { style: StructureStyle::Flow, .. }
        );
        let value = self.node(event, &span)?;
        if self.depth == 1 {
            let is_whole = is_inline && tight_comment(&self.source[self.end..]).is_none();
            let start = span.start.byte_offset().filter(|_| is_whole);
            let typed = start.and_then(|start| self.source.get(start..self.end));
            self.positions.insert(key.clone(), (key_span.start.line(), typed));
        }
        Ok(value)
    }

    fn loss(&self, span: &Span, role: &'static str) -> Loss<'a> {
        let text = span.slice(self.source).unwrap_or_default();
        Loss { line: span.start.line(), text, role }
    }
}

/// The comment that `rest` starts with, if a word follows its `#` at once, as in `#12` or `#bugs`.
fn tight_comment(rest: &str) -> Option<&str> {
    let comment = rest.trim_start_matches([' ', '\t']);
    comment.strip_prefix('#').filter(|word| word.starts_with(char::is_alphanumeric))?;
    comment.lines().next().map(str::trim_end)
}

fn is_deeper_than(levels: usize, value: &Value) -> bool {
    let mut items =
        value.as_object().and_then(|object| object.try_iter_pairs()).into_iter().flatten();
    items.any(|(_, item)| levels == 0 || is_deeper_than(levels - 1, &item))
}

/// The entries that `<<: value` adds. Of several mappings the first wins, so it comes last.
fn to_merge(value: &Value) -> Option<Vec<(Value, Value)>> {
    if let Some(entries) = value::entries(value) {
        return Some(entries.collect());
    }
    let list = value.downcast_object_ref::<Vec<Value>>()?;
    let mappings: Option<Vec<_>> = list.iter().rev().map(value::entries).collect();
    Some(mappings?.into_iter().flatten().collect())
}

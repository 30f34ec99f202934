//! Finding the line of the template that wrote a part of the output.

use std::cell::OnceCell;
use std::collections::HashMap;

use minijinja::{OutputSpan, OutputSpanKind, Value};

use super::conversation::Conversation;
use super::prompt::Template;
use super::variables::Variables;
use super::{engine, lines};
use crate::error::Problem;
use crate::place::Place;

/// Rendered text that knows which line of which template each part came from.
pub(crate) struct Traced<'a> {
    pub(crate) text: String,
    template: &'a Template,
    values: Value,
    /// A second render, which is made only when a place is asked for.
    recording: OnceCell<Option<(String, Vec<OutputSpan>)>>,
}

impl<'a> Traced<'a> {
    /// Renders the template with its placeholders left in.
    pub(crate) fn new(template: &'a Template, variables: &Variables) -> Result<Self, Problem> {
        let values = variables.to_value();
        let marked = template.library.render_placeholders(template.name(), &values)?;
        let text = Conversation::new(marked).into_text();
        let text = text.map_err(|problem| problem.in_file(template.shown()))?;
        Ok(Self { text, template, values, recording: OnceCell::new() })
    }

    /// The file and line that wrote the byte at `offset`.
    pub(crate) fn place(&self, offset: usize) -> Place {
        self.origin(offset).unwrap_or_else(|| Place::whole(self.template.shown()))
    }

    fn origin(&self, offset: usize) -> Option<Place> {
        let (output, spans) = self.recording.get_or_init(|| self.record()).as_ref()?;
        let is_visible = |byte: &u8| !byte.is_ascii_whitespace();
        let skipped = self.text[..offset].bytes().filter(is_visible).count();
        let (at, _) =
            output.bytes().enumerate().filter(|(_, byte)| is_visible(byte)).nth(skipped)?;
        let span = spans.iter().find(|span| span.output_range().contains(&at))?;
        let lines_into_span = match span.kind() {
            OutputSpanKind::Expression => 0,
            _ => output.get(span.output_range().start..at)?.matches('\n').count(),
        };
        Some(Place::new(self.template.library.show(span.name()), span.line() + lines_into_span))
    }

    /// Jinja loses track of text that goes through a filter, as an include does that must end its
    /// line. This render leaves that filter out, and the roles, so its white space may differ.
    fn record(&self) -> Option<(String, Vec<OutputSpan>)> {
        let mut engine = self.template.library.engine.clone();
        let sources: HashMap<_, _> = engine
            .templates()
            .map(|(name, template)| (name.to_owned(), lines::without_line_ends(template.source())))
            .collect();
        engine.add_function("_role", |_: &str| "");
        engine.clear_templates();
        engine.set_loader(move |name: &str| Ok(sources.get(name).cloned()));
        let (name, values) = (self.template.name(), self.values.clone());
        engine::catch_panic(|| engine.get_template(name)?.render_with_spans(values)).ok()
    }
}

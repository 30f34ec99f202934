//! The four tmux buffer tools.

use std::sync::{Mutex, PoisonError};

use anyhow::Result;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::tool::{Count, Effect, Tool};
use crate::tmux::{BufferName, Delivery, Excerpt, Payload, Receipt, Server, buffer};

pub(crate) struct Buffers {
    server: Server,
    /// Only a flag sets this and never a call, since a paste into a shell is a command.
    force: bool,
    /// Models call tools in parallel, and a paste must not come between another and its Enter.
    pasting: Mutex<()>,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct LoadInput {
    text: String,
    #[serde(default)]
    label: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct PasteInput {
    name: String,
    pane: String,
    #[serde(default)]
    submit: bool,
    #[serde(default)]
    keep: bool,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct ShowInput {
    name: String,
    #[serde(default)]
    max_lines: Count<200, { u16::MAX }>,
}

#[derive(Deserialize, Serialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct Named {
    name: String,
}

impl Buffers {
    pub(crate) fn new(server: Server, force: bool) -> Self {
        Self { server, force, pasting: Mutex::default() }
    }

    pub(super) fn tools(&'static self) -> [Tool; 4] {
        [
            Tool::built_in("buffer_load", Effect::Adds, |input| self.load(input)),
            Tool::built_in("buffer_paste", Effect::Runs, |input| self.paste(input)),
            Tool::built_in("buffer_show", Effect::Reads, |input| self.show(input)),
            Tool::built_in("buffer_delete", Effect::Deletes, |input| self.delete(input)),
        ]
    }

    fn load(&self, input: LoadInput) -> Result<Named> {
        let name = BufferName::unique(&input.label)?;
        buffer::load(&self.server, &name, &Payload::new(&input.text)?)?;
        Ok(Named { name: name.to_string() })
    }

    fn paste(&self, input: PasteInput) -> Result<Receipt> {
        let (name, target) = (input.name.parse()?, input.pane.parse()?);
        let delivery = Delivery { target, submit: input.submit, force: self.force };
        let _lock = self.pasting.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(buffer::paste(&self.server, &name, &delivery, input.keep)?)
    }

    fn show(&self, input: ShowInput) -> Result<Excerpt> {
        let text = buffer::read(&self.server, &input.name.parse()?)?;
        Ok(Excerpt::new(&text, Some(input.max_lines.0.into())))
    }

    fn delete(&self, buffer: Named) -> Result<Named> {
        buffer::delete(&self.server, &buffer.name.parse()?)?;
        Ok(buffer)
    }
}

//! All that decides a prompt: the request, the template and the facts.

use std::path::PathBuf;
use std::slice;

use anyhow::Result;

use super::{FactFlags, RequestFlags};
use crate::context::Context;
use crate::prompt::Template;

#[derive(clap::Args)]
pub(crate) struct PromptFlags {
    #[command(flatten)]
    request: RequestFlags,

    /// Render your own template, and not the built-in prompt
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    #[command(flatten)]
    pub(crate) facts: FactFlags,
}

impl PromptFlags {
    /// The template comes first, so that a fault in it stops the run before an account is read.
    pub(crate) fn load(&self) -> Result<(Template, Context)> {
        let template = Template::open_or_built_in(self.template.as_deref())?;
        self.facts.vars.warn_of_undeclared(slice::from_ref(&template));
        Ok((template, self.facts.context(self.request.read()?)?))
    }

    pub(crate) fn render(&self) -> Result<String> {
        let (template, context) = self.load()?;
        Ok(template.render(&context)?)
    }
}

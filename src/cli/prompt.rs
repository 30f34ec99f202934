//! From the flags to a prompt, for `render`, `run` and `send`.

use std::path::PathBuf;
use std::slice;

use anyhow::Result;

use super::facts;
use super::flags::{FactFlags, RequestFlags};
use crate::context::Context;
use crate::routine::Trial;
use crate::system::{file, listing};
use crate::template::{self, Format, Library, Template};
use crate::ui::terminal;
use crate::warning::Warning;

#[derive(clap::Args)]
pub(super) struct PromptFlags {
    #[command(flatten)]
    request: RequestFlags,

    /// Your own template or a routine's file [default: the built-in scheduling prompt]
    #[arg(long, value_name = "FILE")]
    template: Option<PathBuf>,

    /// Run the template's `shell()` commands, and put their output in the prompt
    #[arg(long)]
    shell: bool,

    #[command(flatten)]
    pub(super) facts: FactFlags,
}

/// A template, and the facts to render it with.
pub(super) struct Prompt {
    pub(super) template: Template,
    pub(super) context: Context,
    /// The files that were read, but for those that the template knows of.
    pub(super) inputs: Vec<PathBuf>,
}

impl PromptFlags {
    pub(super) fn request(&self) -> Result<Option<String>> {
        self.request.read(self.template.as_deref())
    }

    /// The template is compiled while git is read, and an error in it comes before any account is read.
    pub(super) fn load(&self, request: Option<String>, warn: fn(&Warning)) -> Result<Prompt> {
        let gatherer = self.facts.gatherer(request)?;
        gatherer.start();
        let gather = || facts::gather(&gatherer, warn)?.into_context();
        let mut inputs = Vec::from_iter(self.facts.files().chain(&self.request.file).cloned());
        if let Some(path) = &self.template
            && Trial::is_routine(path)?
        {
            let context = gather()?;
            let trial = Trial::read(path, &context)?;
            trial.warnings.iter().for_each(warn);
            inputs.extend(trial.inputs);
            // The empty front matter keeps a prompt that starts with `---` from being read as some.
            let source = format!("---\n---\n{}", template::literal(&trial.prompt));
            let library = Library::open(file::folder_of(path))?;
            let template = Template::new(library, listing::name_of(path), &source)?;
            return Ok(Prompt { template, context, inputs });
        }
        let mut template = Template::open_or_built_in(self.template.as_deref())?;
        if self.shell {
            template.run_commands();
        }
        let given = &gatherer.sources.flags.vars;
        template::check_declared(given, slice::from_ref(&template))?.iter().for_each(warn);
        Ok(Prompt { template, context: gather()?, inputs })
    }
}

impl Prompt {
    /// Gives the text, and shows the template's warnings.
    pub(super) fn render(&self) -> Result<String> {
        let prompt = self.template.render_as(Format::Text, false, &self.context)?;
        prompt.warnings.iter().for_each(terminal::warn);
        Ok(prompt.text)
    }
}

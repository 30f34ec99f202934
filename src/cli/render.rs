//! `schedule-prompt render`

use std::path::PathBuf;

use anyhow::Result;

use super::flags::{FactFlags, RequestFlags};
use crate::error::Exit;
use crate::prompt::{Format, Template};
use crate::system::{file, terminal};

/// Gather the facts and print the scheduling prompt
#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(flatten)]
    request: RequestFlags,

    /// The shape of the output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Write to a file, whole or not at all
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    facts: FactFlags,
}

const EXAMPLES: &str = "\
Examples:
  schedule-prompt render \"every weekday at 9, triage new issues\"
  schedule-prompt render --account claude --format text
  schedule-prompt render --context facts.json -o prompt.json";

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let context = self.facts.context(self.request.read()?)?;
        let output = self.format.apply(&Template::built_in().render(&context)?);
        match self.output.filter(|path| !file::is_dash(path)) {
            Some(path) => file::write(&path, &output)?,
            None => terminal::print(&output)?,
        }
        Ok(Exit::Done)
    }
}

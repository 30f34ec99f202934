//! The flags that decide what a warning does.

use anyhow::{Result, bail};
use strum::VariantNames as _;

use crate::error::Problem;
use crate::ui::terminal::{self, Report};
use crate::warning::{Code, Warning};
use crate::{suggest, text};

#[derive(clap::Args)]
#[command(next_help_heading = "Warnings")]
pub(crate) struct WarningFlags {
    /// Fail on any warning that is not just advice, before anything is written or sent
    #[arg(long)]
    strict: bool,

    /// Silence the warnings with this code, which each one shows in brackets. May be repeated
    #[arg(long, value_name = "CODE", value_delimiter = ',')]
    allow: Vec<String>,
}

impl WarningFlags {
    /// Prints the warnings that are not allowed. Under `--strict`, any but advice is an error.
    pub(crate) fn report<'a>(&self, warnings: impl IntoIterator<Item = &'a Warning>) -> Result<()> {
        let mut warnings = Vec::from_iter(warnings.into_iter().cloned());
        let verdict = self.filter([&mut warnings]);
        Report::default().warnings("", &warnings).eprint();
        verdict
    }

    /// Like [`Self::report`], for a caller that shows the remaining warnings itself.
    pub(crate) fn filter<'a>(
        &self,
        lists: impl IntoIterator<Item = &'a mut Vec<Warning>>,
    ) -> Result<()> {
        let allowed = Vec::from_iter(self.allow.iter().filter_map(|typed| code(typed)));
        let mut codes = Vec::new();
        for warnings in lists {
            warnings.retain(|warning| !allowed.contains(&warning.code));
            codes.extend(warnings.iter().map(|warning| warning.code));
        }
        codes.retain(|code| self.strict && !code.is_advice());
        let Some(first) = codes.first() else { return Ok(()) };
        bail!(Problem::new(
            format!("{} under --strict", text::counted(codes.len(), "warning")),
            format!("fix the cause, or accept a kind of warning, as in `--allow {first}`"),
        ))
    }
}

/// An unknown code is no error, so that a script outlives the warnings that it names.
fn code(typed: &str) -> Option<Code> {
    let code = typed.trim().parse().ok();
    if code.is_none() {
        let (cited, hint) = (text::cited(typed), suggest::hint(typed, Code::VARIANTS));
        let message = format!("--allow: no warning has the code {cited}; {hint}");
        terminal::warn(&Warning::new(Code::FlagIgnored, message));
    }
    code
}

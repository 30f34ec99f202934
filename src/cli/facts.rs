//! Gathers facts for a person at a terminal, showing a spinner and any warnings.

use anyhow::Result;

use super::flags::FactFlags;
use crate::context::Context;
use crate::gather::{Gathered, Gatherer};
use crate::ui::progress;
use crate::warning::Warning;

pub(super) const READING_THE_ACCOUNT: &str = "Reading the account";

pub(super) fn gather(gatherer: &Gatherer, mut warn: impl FnMut(&Warning)) -> Result<Gathered> {
    gatherer.warnings.iter().for_each(&mut warn);
    let gathered = match gatherer.account {
        Some(_) => progress::during(READING_THE_ACCOUNT, || gatherer.gather())?,
        None => gatherer.gather()?,
    };
    gathered.warning.iter().for_each(warn);
    Ok(gathered)
}

/// Gathers a context, for a command whose `--strict` and `--allow` decide what the warnings do.
pub(super) fn context_and_warnings(flags: &FactFlags) -> Result<(Context, Vec<Warning>)> {
    let mut warnings = Vec::new();
    let gathered = gather(&flags.gatherer(None)?, |warning| warnings.push(warning.clone()))?;
    Ok((gathered.into_context()?, warnings))
}

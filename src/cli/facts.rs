//! Gathers facts for a person at a terminal, showing a spinner and any warnings.

use anyhow::Result;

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

//! The parts of a routine that are compared, and sent, one by one.

use std::fmt;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Part {
    Name,
    Schedule,
    Environment,
    Repositories,
    Connectors,
    Tools,
    Model,
    Prompt,
}

impl Part {
    /// In the order in which a plan shows them.
    pub(super) const ALL: [Self; 8] = [
        Self::Name,
        Self::Schedule,
        Self::Environment,
        Self::Repositories,
        Self::Connectors,
        Self::Tools,
        Self::Model,
        Self::Prompt,
    ];

    /// Whether it lies in `job_config`, which can only be sent whole.
    pub(super) fn is_in_job(self) -> bool {
        !matches!(self, Self::Name | Self::Schedule | Self::Connectors)
    }
}

impl fmt::Display for Part {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("{self:?}").to_lowercase())
    }
}

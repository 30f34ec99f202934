//! Why a schedule cannot be used.

use serde::Serialize;

use crate::error::Problem;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RefusalKind {
    /// Not understood, open to two readings, or beyond what cron can say.
    Invalid,
    TooFrequent,
    NeverFires,
}

/// Serialises as the `error` of `cron --json`. Only as a [`Problem`] does it print its hint.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Refusal {
    #[serde(rename = "code")]
    pub(crate) kind: RefusalKind,
    pub(crate) message: String,
    pub(crate) hint: String,
}

impl Refusal {
    pub(super) fn invalid(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: RefusalKind::Invalid, message: message.into(), hint: hint.into() }
    }

    pub(super) fn too_frequent(gap: &str) -> Self {
        Self {
            kind: RefusalKind::TooFrequent,
            message: format!("runs would be {gap} apart, and the service needs an hour"),
            hint: "the most frequent schedule is `every hour at :07`, or `7 * * * *`".to_owned(),
        }
    }

    pub(super) fn never_fires(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self { kind: RefusalKind::NeverFires, ..Self::invalid(message, hint) }
    }
}

impl From<Refusal> for Problem {
    fn from(refusal: Refusal) -> Self {
        Self::new(refusal.message, refusal.hint)
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::invalid(problem.message, problem.hint)
    }
}

//! Why a schedule cannot be used.

use serde::Serialize;

use crate::error::Problem;
use crate::text::cited;

pub(super) type Result<T, E = Refusal> = std::result::Result<T, E>;

pub(super) const YEARS: &str = "use a year from 1970 to 8999";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum RefusalKind {
    /// It is not understood, is ambiguous, or cannot be expressed in cron.
    Invalid,
    TooFrequent,
    NeverFires,
}

/// Serialises as the `error` of `cron --json`. Convert it to a [`Problem`] to print it.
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

    /// An invalid schedule, with a message that starts by quoting the text that is wrong.
    pub(super) fn quoting(typed: &str, rest: &str, hint: impl Into<String>) -> Self {
        let in_one_line = typed.lines().collect::<Vec<_>>().join(" ");
        Self::invalid(format!("{} {rest}", cited(&in_one_line)), hint)
    }

    pub(super) fn missing(what: &str, example: &str) -> Self {
        let hint = format!("add that, as in `{example}`");
        Self::invalid(format!("the schedule does not say {what}"), hint)
    }

    pub(super) fn too_far() -> Self {
        Self::invalid("the date is out of range", YEARS)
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

/// Arithmetic on dates fails only by overflow.
impl From<jiff::Error> for Refusal {
    fn from(_: jiff::Error) -> Self {
        Self::too_far()
    }
}

impl From<Problem> for Refusal {
    fn from(problem: Problem) -> Self {
        Self::invalid(problem.message, problem.hint)
    }
}

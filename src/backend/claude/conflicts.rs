//! Why a routine is not ours to change, unless a flag says so.

use serde::Serialize;

use super::api::{Field, TriggerId};
use crate::text;
use crate::warning::{Code, Warning};

/// A routine that `apply` skips, wholly or in its GitHub triggers.
#[derive(Serialize)]
pub(crate) struct Conflict {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) id: TriggerId,
    #[serde(flatten)]
    pub(crate) reason: Reason,
}

#[derive(Clone, Debug, PartialEq, Serialize, derive_more::Display)]
#[serde(tag = "reason", content = "changed_on_the_web", rename_all = "snake_case")]
pub(crate) enum Reason {
    /// These fields changed since they were last applied or imported.
    #[display("changed on the web: {}", text::listed(_0))]
    Edited(Vec<Field>),
    #[display("deleted on the web")]
    Deleted,
    #[display("the lock cannot tell whether it changed on the web")]
    Unrecorded,
    #[display("a live routine that the lock does not know has this name")]
    Unmanaged,
    #[display("a GitHub trigger may not have the file's filter")]
    GithubFilter,
    #[display("only its GitHub triggers, which differ from the file or are in doubt")]
    GithubTriggers,
}

impl Reason {
    pub(crate) fn edited_fields(&self) -> &[Field] {
        if let Self::Edited(fields) = self { fields } else { &[] }
    }

    pub(super) fn warning(&self, consequence: &str) -> Warning {
        let code = if *self == Self::Unmanaged { Code::Adopted } else { Code::ChangedOnTheWeb };
        Warning::new(code, format!("{self}; {consequence}"))
    }
}

//! Something that the user should know, and that does not stop the command.

use std::fmt;

use schemars::JsonSchema;
use serde::{Serialize, Serializer};
use strum::{Display, EnumString, VariantNames};

use crate::place::{self, Place};
use crate::redact;

#[derive(Clone, Debug, PartialEq, Eq, Hash, JsonSchema, derive_more::Display)]
#[display("{}", place::prefixed(place.as_ref(), message))]
pub(crate) struct Warning {
    #[schemars(with = "String")]
    pub(crate) code: Code,
    pub(crate) message: String,
    // In JSON, a warning's place is the start of its message.
    #[schemars(skip)]
    pub(crate) place: Option<Place>,
}

impl Serialize for Warning {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_map([("code", self.code.to_string()), ("message", self.to_string())])
    }
}

/// Scripts rely on these names, in kebab case. Messages may change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Display, EnumString, VariantNames)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case", ascii_case_insensitive)]
pub(crate) enum Code {
    // Advice comes first, up to `UnknownTool`.
    ChosenTime,
    ClockChange,
    Drift,
    FallbackExpires,
    FileLeftOut,
    FlagIgnored,
    HidesCommand,
    IdleRuns,
    InTrouble,
    NoDescription,
    NotPortable,
    OnTheHour,
    OpenTrigger,
    OwnMachine,
    ReadAs,
    SeveralRoutines,
    ShortMonth,
    UnevenStep,
    UnknownTool,

    // Facts.
    EnvironmentCreated,

    // Templates.
    BlankPrompt,
    PassedOver,
    UndeclaredVariable,

    // Skills and fixtures.
    BuildFails,
    LiteralArguments,
    Renamed,
    StaleFile,

    // Schedules.
    DayOrWeekday,
    ReadAsMorning,

    // Routines.
    Adopted,
    ChangedOnTheWeb,
    ConnectorsWidened,
    DeleteOnTheWeb,
    GithubTrigger,
    LockChanged,
    NotImported,
    PartialList,
    RepositoryNotOnGithub,
    Secret,
    SimilarName,
    TimePassed,
    ToolsWidened,
    UnknownName,
    UnreadableBase,

    // Delivery.
    BufferLeftBehind,
    BufferTruncated,
    NoPermissionServer,
    NoTerminal,
    NoTriggerTool,
    TooManyAnswers,
    UnusedAnswers,
}

impl Code {
    /// Whether the code only remarks on a result that is what was asked for. Advice does not fail
    /// `--strict`.
    pub(crate) fn is_advice(self) -> bool {
        self as u8 <= Self::UnknownTool as u8
    }
}

impl Warning {
    /// A message may quote a user's text or another program, and so a secret.
    pub(crate) fn new(code: Code, message: impl AsRef<str>) -> Self {
        Self { code, message: redact::secrets(message.as_ref()), place: None }
    }

    /// Sets the warning's place. An earlier place, such as one in a partial, moves into the
    /// message.
    pub(crate) fn at(self, place: Place) -> Self {
        Self { message: self.to_string(), place: Some(place), ..self }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        self.at(Place::whole(file))
    }
}

#[cfg(test)]
mod tests {
    use strum::VariantNames as _;

    #[test]
    fn the_manual_explains_every_code() {
        let pages = [include_str!("../docs/warnings.md"), include_str!("../docs/schedules.md")];
        for code in super::Code::VARIANTS {
            assert!(pages.concat().contains(&format!("`{code}`")), "{code}");
        }
    }
}

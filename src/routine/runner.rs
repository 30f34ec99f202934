//! What runs a routine, and the keys that each runner can honour.

use strum::{Display, EnumString, IntoStaticStr, VariantNames};

use crate::schedule::Limits;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Runner {
    /// Claude's routines service.
    #[default]
    Claude,
    Actions(Agent),
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
pub(crate) enum Agent {
    #[default]
    Claude,
    Codex,
}

/// A key of a routine's front matter.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, IntoStaticStr, VariantNames)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Keyword {
    Name,
    Schedule,
    Environment,
    Repositories,
    Branch,
    Connectors,
    Tools,
    Model,
    Effort,
    Autofix,
    Notify,
    PersistSession,
    Extra,
    Before,
    Enabled,
    #[expect(dead_code, reason = "it is a note for people, which nothing reads")]
    Description,
    Timezone,
    GithubEvents,
    GithubFilter,
    Variables,
    Each,
    Runner,
    Agent,
    Action,
    Permissions,
    Timeout,
    Secrets,
    Network,
    Setup,
}

impl Runner {
    pub(super) fn limits(self) -> Limits {
        if self == Self::Claude { Limits::CLAUDE } else { Limits::ACTIONS }
    }

    /// Returns why it cannot honour a key, as the rest of a sentence and a hint.
    pub(super) fn objection_to(self, keyword: Keyword) -> Option<(&'static str, &'static str)> {
        use Keyword::{Action, Autofix, Before, Branch, Connectors, Environment, Extra, Network};
        use Keyword::{Notify, Permissions, PersistSession, Secrets, Setup, Timeout};
        let for_actions = [Keyword::Agent, Action, Permissions, Timeout, Secrets, Network, Setup];
        let for_service =
            [Environment, Branch, Connectors, Autofix, Notify, PersistSession, Extra, Before];
        Some(match self {
            Self::Claude if for_actions.contains(&keyword) => {
                ("is only for GitHub Actions", "add `runner: actions`, or remove the key")
            }
            Self::Actions(_) if for_service.contains(&keyword) => {
                ("is only for Claude's service", "remove the key, or write `runner: claude`")
            }
            Self::Actions(Agent::Codex) if keyword == Keyword::Tools => (
                "is not for Codex, which takes no list of tools",
                "remove the key; `permissions` limits what a run can do at GitHub",
            ),
            Self::Actions(Agent::Claude) if keyword == Network => (
                "is only for Codex, as Claude's action has no sandbox",
                "remove the key; `tools` limits what Claude can run",
            ),
            _ => return None,
        })
    }
}

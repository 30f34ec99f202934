//! A routine as its file states it, whatever runs it.

use std::collections::BTreeMap;

use serde_json::Value;

use super::job::Job;
use super::keyword::Keyword;
use super::runner::Runner;
use super::timetable::Timetable;
use crate::context::{Repository, Vars};
use crate::error::Problem;
use crate::github::{Event, Filter};
use crate::place::Place;

/// One routine, with the folder's defaults and its variables filled in. `None` means that the key
/// is not stated, and each back end decides what follows from that.
#[derive(Clone, Debug)]
pub(crate) struct RoutineSpec {
    /// The file's name in its folder.
    pub(crate) file: String,
    /// See [`super::key`].
    pub(crate) key: String,
    /// The variables that its item of `each` sets.
    pub(super) item: Vars,
    /// Where errors about the whole routine point: the line of `name`, or else the file.
    pub(crate) place: Place,
    pub(crate) name: String,
    /// The keys that it cannot honour are as if they were not stated.
    pub(crate) runner: Runner,
    pub(crate) job: Job,
    pub(crate) timetable: Timetable,
    /// Each event once. A kind that the file names alone has become all its actions.
    pub(crate) events: Vec<Event>,
    /// The conditions that each of the events must meet.
    pub(crate) filter: Filter,
    pub(crate) repositories: Vec<Repository>,
    /// What each run's branch is named after. Empty text stands for no branch.
    pub(crate) branch: Option<String>,
    pub(crate) environment: Option<Reference>,
    pub(crate) connectors: Vec<Reference>,
    pub(crate) tools: Option<Tools>,
    pub(crate) model: Option<String>,
    /// The effort level in lower case. Empty text stands for the model's default.
    pub(crate) effort: Option<String>,
    pub(crate) autofix: Option<bool>,
    /// The names of the channels that are notified when a run ends.
    pub(crate) notify: Option<Vec<String>>,
    pub(crate) persist_session: Option<bool>,
    /// A mapping that the back end passes on unread.
    pub(crate) extra: Option<Value>,
    /// The user messages ahead of the prompt.
    pub(crate) before: Option<Vec<String>>,
    pub(crate) prompt: Prompt,
    pub(crate) enabled: bool,
    /// Where each key that is stated, and has no error, comes from.
    pub(crate) origins: BTreeMap<Keyword, Origin>,
}

#[derive(Clone, Debug)]
pub(crate) struct Origin {
    pub(crate) place: Place,
    /// Whether the value comes from `_defaults.yaml`, and not from the routine's own file.
    pub(crate) is_default: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Tools {
    /// The runner's own choice of tools, which a file asks for with [`Self::DEFAULT_WORD`].
    Default,
    Listed(Vec<String>),
}

/// The rendered body of the file.
#[derive(Clone, Debug, Default)]
pub(crate) struct Prompt {
    pub(crate) text: String,
    /// The text for each part of a timetable that has several, by the part's label. These differ
    /// from `text` if the body prints `routine.name`, which then ends in the label.
    pub(crate) by_part: BTreeMap<String, String>,
    /// The last line of the body, unless the body could not be rendered.
    pub(crate) end: Option<Place>,
}

/// A name or an id, and the line that gives it.
#[derive(Clone, Debug)]
pub(crate) struct Reference {
    pub(crate) text: String,
    pub(crate) place: Place,
}

impl RoutineSpec {
    pub(crate) fn is_for_actions(&self) -> bool {
        matches!(self.runner, Runner::Actions(_))
    }

    /// Returns where a key is stated, or else the place of the whole routine.
    pub(crate) fn place_of(&self, keyword: Keyword) -> Place {
        self.origins.get(&keyword).map_or(&self.place, |origin| &origin.place).clone()
    }

    /// Returns an error at a key. `how` continues a sentence that starts with the key.
    pub(crate) fn problem(&self, keyword: Keyword, how: &str, hint: impl Into<String>) -> Problem {
        Problem::new(format!("`{keyword}` {how}"), hint).at(self.place_of(keyword))
    }

    /// Returns the name of one part of a timetable that has several.
    pub(crate) fn name_of_part(&self, label: &str) -> String {
        format!("{} ({label})", self.name)
    }
}

impl Tools {
    pub(crate) const DEFAULT_WORD: &str = "default";
}

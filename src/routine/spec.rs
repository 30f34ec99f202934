//! A routine as its file states it, whatever runs it.

use std::collections::{BTreeMap, HashMap};
use std::path::PathBuf;

use serde_json::Value;

use super::job::Job;
use super::{Runner, Timetable};
use crate::context::{Repository, Vars};
use crate::error::Problem;
use crate::github::{Event, Filter};
use crate::place::Place;
use crate::warning::Warning;

/// A file is read as far as it can be, so that all its errors are found at once.
#[derive(Default)]
pub(crate) struct FileSpecs {
    /// One for the file, or one for each item of `each`. A value with an error is left at its default.
    pub(crate) specs: Vec<RoutineSpec>,
    pub(crate) errors: Vec<Problem>,
    pub(crate) warnings: Vec<Warning>,
    /// Those of the errors that are about text which an earlier import copied as it was.
    importable: Vec<Problem>,
    /// The file itself, and those that it includes.
    pub(super) inputs: Vec<PathBuf>,
}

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
    pub(crate) environment: Option<String>,
    pub(crate) connectors: Vec<String>,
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
    pub(crate) origins: HashMap<&'static str, Origin>,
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

impl FileSpecs {
    /// Takes the file's text as it stands, since an import wrote all of it.
    pub(crate) fn accept_as_imported(&mut self, file: &str) {
        self.importable.retain(|error| error.place.as_ref().is_some_and(|at| *at.file == *file));
        self.errors.retain(|error| !self.importable.contains(error));
    }

    pub(super) fn record_unless_imported(&mut self, errors: &[Problem]) {
        self.importable.extend_from_slice(errors);
        self.errors.extend_from_slice(errors);
    }

    /// Returns the value, or records the error.
    pub(super) fn record<T>(&mut self, outcome: Result<T, Problem>) -> Option<T> {
        outcome.map_err(|error| self.errors.push(error)).ok()
    }
}

impl RoutineSpec {
    pub(crate) fn is_for_actions(&self) -> bool {
        matches!(self.runner, Runner::Actions(_))
    }

    pub(crate) fn is_default(&self, key: impl Into<&'static str>) -> bool {
        self.origins.get(key.into()).is_some_and(|origin| origin.is_default)
    }

    /// Returns where a key is stated, or else the place of the whole routine.
    pub(crate) fn place_of(&self, key: impl Into<&'static str>) -> Place {
        self.origins.get(key.into()).map_or(&self.place, |origin| &origin.place).clone()
    }

    /// Returns an error at a key. `how` continues a sentence that starts with the key.
    pub(crate) fn problem(&self, key: impl Into<&'static str>, how: &str, hint: &str) -> Problem {
        let key = key.into();
        Problem::new(format!("`{key}` {how}"), hint).at(self.place_of(key))
    }

    /// Returns the name of one part of a timetable that has several.
    pub(crate) fn name_of_part(&self, label: &str) -> String {
        format!("{} ({label})", self.name)
    }
}

impl Tools {
    pub(crate) const DEFAULT_WORD: &str = "default";
}

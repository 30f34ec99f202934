//! The facts that a prompt is rendered from: plain data that round-trips through JSON.

mod connector;
mod environment;
mod fact;
mod file;
mod repository;
mod vars;
mod vars_file;

use std::collections::BTreeMap;

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize, Serializer};

pub(crate) use self::connector::{Connector, RawConnector};
pub(crate) use self::environment::{Environment, EnvironmentId};
pub(crate) use self::fact::{Fact, Listing, Note};
pub(crate) use self::file::ContextFile;
pub(crate) use self::repository::{RemoteError, RemoteUrl, Repository};
pub(crate) use self::vars::{Var, Vars};
pub(crate) use self::vars_file::{from_toml, read_vars};
use crate::error::Problem;
use crate::schedule::Zone;
use crate::system::file::{KIB, size};

const VERSION: u32 = 1;
pub(crate) const REQUEST_LIMIT: usize = 256 * KIB;
const NO_REPOSITORY: &str = "no repository was given; `--repo` names one";
const NO_ACCESS: &str =
    "the service tests this when a routine is created; `--github-access` states it";
const NO_ACCOUNT: &str = "the account was not read; `--account claude` asks Claude Code for it";

#[derive(Clone, Debug, JsonSchema)]
#[schemars(with = "Json<'static>")]
pub(crate) struct Context {
    pub(crate) now: Timestamp,
    pub(crate) timezone: Zone,
    pub(crate) request: Option<String>,
    pub(crate) repository: Fact<Repository>,
    pub(crate) git: Option<Git>,
    pub(crate) github_access: Fact<bool>,
    pub(crate) environments: Fact<Vec<Environment>>,
    pub(crate) connectors: Fact<Vec<Connector>>,
    pub(crate) notes: Vec<Note>,
    pub(crate) vars: Vars,
}

/// A checkout's current branch and commit, and its default branch.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(deny_unknown_fields, expecting = "an object with `branch`, `commit` and `default_branch`")]
pub(crate) struct Git {
    /// Null on a detached HEAD.
    pub(crate) branch: Option<String>,
    /// Null before the first commit.
    pub(crate) commit: Option<String>,
    /// Null unless the checkout has recorded the remote's HEAD, as a clone does.
    pub(crate) default_branch: Option<String>,
}

/// A [`Context`] in which any fact may be left out.
#[derive(Clone, Default)]
pub(crate) struct Stated {
    pub(crate) now: Option<Timestamp>,
    pub(crate) timezone: Option<Zone>,
    pub(crate) request: Option<String>,
    pub(crate) repository: Option<Fact<Repository>>,
    pub(crate) git: Option<Git>,
    pub(crate) github_access: Option<Fact<bool>>,
    pub(crate) environments: Option<Fact<Vec<Environment>>>,
    pub(crate) connectors: Option<Fact<Vec<Connector>>>,
    pub(crate) notes: Vec<Note>,
    pub(crate) vars: Vars,
}

impl Stated {
    /// Makes a context without gathering. It has the given time and zone unless others were stated.
    pub(crate) fn into_context(self, now: Timestamp, timezone: Zone) -> Context {
        Context {
            now: self.now.unwrap_or(now),
            timezone: self.timezone.unwrap_or(timezone),
            request: self.request,
            repository: or_unchecked(self.repository, NO_REPOSITORY),
            git: self.git,
            github_access: or_unchecked(self.github_access, NO_ACCESS),
            environments: or_unchecked(self.environments, NO_ACCOUNT),
            connectors: or_unchecked(self.connectors, NO_ACCOUNT),
            notes: self.notes,
            vars: self.vars,
        }
    }
}

fn or_unchecked<T>(fact: Option<Fact<T>>, message: &str) -> Fact<T> {
    fact.unwrap_or_else(|| Err(Note::new("not-checked", message)))
}

/// The request as a context holds it: trimmed, and `None` if it is blank.
pub(crate) fn request(typed: Option<String>) -> Result<Option<String>, Problem> {
    if typed.as_ref().is_some_and(|text| text.len() > REQUEST_LIMIT) {
        return Err(Problem::new(
            format!("the request is larger than the limit of {}", size(REQUEST_LIMIT)),
            "commit long material to the repository, and name its path in the request",
        ));
    }
    Ok(typed.map(|text| text.trim().to_owned()).filter(|text| !text.is_empty()))
}

/// A context as it is written, with the reasons for missing facts under one key.
#[derive(Serialize, JsonSchema)]
struct Json<'a> {
    version: u32,
    #[schemars(with = "String")]
    now: Timestamp,
    timezone: &'a Zone,
    request: Option<&'a str>,
    repository: Option<&'a Repository>,
    git: Option<&'a Git>,
    github_access: Option<&'a bool>,
    environments: Option<&'a Vec<Environment>>,
    connectors: Option<&'a Vec<Connector>>,
    missing: BTreeMap<&'static str, &'a Note>,
    notes: &'a [Note],
    #[schemars(with = "BTreeMap<String, serde_json::Value>")]
    vars: &'a Vars,
}

impl Serialize for Context {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let reasons = [
            ("repository", self.repository.as_ref().err()),
            ("github_access", self.github_access.as_ref().err()),
            ("environments", self.environments.as_ref().err()),
            ("connectors", self.connectors.as_ref().err()),
        ];
        let json = Json {
            version: VERSION,
            now: self.now,
            timezone: &self.timezone,
            request: self.request.as_deref(),
            repository: self.repository.as_ref().ok(),
            git: self.git.as_ref(),
            github_access: self.github_access.as_ref().ok(),
            environments: self.environments.as_ref().ok(),
            connectors: self.connectors.as_ref().ok(),
            missing: reasons.into_iter().filter_map(|(key, reason)| Some((key, reason?))).collect(),
            notes: &self.notes,
            vars: &self.vars,
        };
        json.serialize(serializer)
    }
}

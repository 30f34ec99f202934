//! A routine file with its names turned into ids, and how the service's copy differs from it.

use std::collections::BTreeSet;

use jiff::Timestamp;
use serde_json::{Map, Value};

use super::definition::{Definition, Part};
use super::lock::KnownConnector;
use super::trigger::Connection;
use super::{Directory, Lock, Trigger};
use crate::error::Problem;
use crate::{prompt, text};

/// What a new routine gets when its file lists none. The service's own default is broader.
const USUAL_TOOLS: [&str; 6] = ["Bash", "Read", "Write", "Edit", "Glob", "Grep"];

/// `None` leaves the service's value as it is.
#[derive(Clone)]
pub(super) struct Resolved<'a> {
    pub(super) definition: &'a Definition,
    pub(super) environment: Option<String>,
    pub(super) connections: Vec<Connection>,
    pub(super) tools: Option<Vec<String>>,
}

impl<'a> Resolved<'a> {
    pub(super) fn new(
        definition: &'a Definition,
        live: Option<&Trigger>,
        directory: &Directory,
    ) -> Result<Self, Vec<Problem>> {
        let mut problems = Vec::new();
        let environment = match (&definition.environment, live) {
            (Some(reference), _) => Some(directory.environment(reference)),
            (None, None) => Some(directory.only_environment(definition)),
            (None, Some(_)) => None,
        };
        let environment = environment.and_then(|id| id.map_err(|it| problems.push(it)).ok());
        let attached = live.map(Trigger::connections).unwrap_or_default();
        let mut connections: Vec<Connection> = Vec::new();
        for reference in &definition.connectors {
            match directory.connection(reference, &attached) {
                Ok(connection) if connections.iter().any(|it| it.id() == connection.id()) => {}
                Ok(connection) => connections.push(connection),
                Err(problem) => problems.push(problem),
            }
        }
        let usual = || live.is_none().then(|| USUAL_TOOLS.map(str::to_owned).to_vec());
        let tools = definition.tools.clone().or_else(usual);
        let resolved = Self { definition, environment, connections, tools };
        if problems.is_empty() { Ok(resolved) } else { Err(problems) }
    }

    /// Leaves out whether it is enabled. All that it sets differs from a routine that is not there.
    pub(super) fn differences(&self, live: Option<&Trigger>, now: Timestamp) -> Vec<Part> {
        let Definition { name, timing, repositories, model, prompt, .. } = self.definition;
        let job = live.map(Trigger::job).unwrap_or_default();
        let differs = |is_same: &dyn Fn(&Trigger) -> bool| !live.is_some_and(is_same);
        let folded =
            |urls: &[String]| urls.iter().map(|url| url.to_lowercase()).collect::<Vec<_>>();
        let as_set = |tools: &[String]| tools.iter().cloned().collect::<BTreeSet<_>>();
        [
            (Part::Name, differs(&|live| live.name() == name)),
            (Part::Schedule, differs(&|live| timing.is_stored_as(&live.schedule(), now))),
            (
                Part::Environment,
                self.environment.as_ref().is_some_and(|it| it != job.environment()),
            ),
            (Part::Repositories, differs(&|_| folded(repositories) == folded(&job.repositories()))),
            (Part::Connectors, differs(&|live| ids(&self.connections) == ids(&live.connections()))),
            (Part::Tools, self.tools.as_ref().is_some_and(|it| as_set(it) != as_set(&job.tools()))),
            (Part::Model, model.as_ref().is_some_and(|model| model != job.model())),
            (Part::Prompt, differs(&|live| live.prompt() == *prompt)),
        ]
        .into_iter()
        .filter_map(|(part, is_different)| is_different.then_some(part))
        .collect()
    }

    /// The top-level fields that set these parts.
    pub(super) fn body(&self, parts: &[Part], live: Option<&Trigger>) -> Map<String, Value> {
        let definition = self.definition;
        let mut body = Map::new();
        let mut set = |key: &str, value: Value| _ = body.insert(key.to_owned(), value);
        let mut job = live.map(Trigger::job).unwrap_or_default();
        let event_id = || prompt::stable_uuid(&format!("{}\n{}", definition.file, definition.name));
        for part in parts {
            match part {
                Part::Name => set("name", definition.name.as_str().into()),
                Part::Schedule => {
                    let (old, new) = (live.map(Trigger::schedule), definition.timing.to_stored());
                    // The service refuses a routine that has both kinds.
                    old.and_then(|old| old.key()).inspect(|key| set(key, "".into()));
                    new.key().inspect(|key| set(key, new.as_str().into()));
                }
                // An empty list would change nothing, and none at all would attach them all.
                Part::Connectors if self.connections.is_empty() => {
                    set("clear_mcp_connections", true.into());
                }
                Part::Connectors => {
                    set(
                        "mcp_connections",
                        self.connections.iter().map(|it| it.0.clone()).collect(),
                    );
                }
                Part::Environment => self.environment.iter().for_each(|id| job.set_environment(id)),
                Part::Repositories => job.set_repositories(&definition.repositories),
                Part::Tools => self.tools.iter().for_each(|tools| job.set_tools(tools)),
                Part::Model => definition.model.iter().for_each(|model| job.set_model(model)),
                Part::Prompt => job.set_prompt(&definition.prompt, event_id()),
            }
        }
        if parts.iter().any(|part| part.is_in_job()) {
            // The service may hold the prompt only in a copy that the job replaces.
            if job.prompt().is_none() {
                job.set_prompt(&definition.prompt, event_id());
            }
            set("job_config", job.into_json());
        }
        body
    }

    /// Notes what its names stand for, so that a later plan needs no account.
    pub(super) fn remember(&self, lock: &mut Lock) {
        if let (Some(reference), Some(id)) = (&self.definition.environment, &self.environment) {
            lock.remember_environment(&reference.text, id);
        }
        if self.connections.len() == self.definition.connectors.len() {
            for (reference, connection) in self.definition.connectors.iter().zip(&self.connections)
            {
                lock.remember_connector(&reference.text, connection);
            }
        }
    }
}

impl Part {
    pub(super) fn is_in_job(self) -> bool {
        !matches!(self, Self::Name | Self::Schedule | Self::Connectors)
    }
}

impl Lock {
    pub(super) fn remember_environment(&mut self, name: &str, id: &str) {
        if name != id {
            self.environments.insert(name.to_owned(), id.to_owned());
        }
    }

    /// The lock goes into git, so a URL with a query or a password stays out of it.
    pub(super) fn remember_connector(&mut self, name: &str, connection: &Connection) {
        let url = connection.url().to_owned();
        if text::without_credentials(&url) == url && !url.contains(['?', '#']) {
            let known = KnownConnector { id: connection.id(), name: connection.name().into(), url };
            self.connectors.insert(name.to_owned(), known);
        }
    }
}

pub(super) fn ids(connections: &[Connection]) -> BTreeSet<String> {
    connections.iter().map(Connection::id).collect()
}

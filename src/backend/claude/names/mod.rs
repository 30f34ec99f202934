//! From the names of environments and connectors to their ids.

mod directory;

use std::collections::{BTreeSet, HashMap};

use self::directory::{Directory, Index};
use super::api::{Connection, Settings, TriggerList};
use super::lock::KnownConnector;
use super::{BoundFolder, Lock, Routine, USUAL_TOOLS};
use crate::context::{Connector, Context, EnvironmentId, Note};
use crate::error::Problem;
use crate::{suggest, text};

#[derive(Default)]
pub(crate) struct Names {
    pub(super) environments: Directory,
    pub(super) connectors: Directory,
    /// The environments that a file which names none could mean.
    candidates: BTreeSet<String>,
    pub(super) own_machines: BTreeSet<String>,
    /// The connectors whose URLs are known, by their ids.
    with_urls: HashMap<String, Connection>,
}

impl Names {
    pub(crate) fn new(context: &Context, lock: &Lock, live: &TriggerList) -> Self {
        let mut names = Self::default();
        names.add_environments(context, lock, live);
        names.add_connectors(context, lock, live);
        names
    }

    fn add_environments(&mut self, context: &Context, lock: &Lock, live: &TriggerList) {
        let (all, listed) = (&mut self.environments, context.environments.as_ref().ok());
        all.noun = "environment";
        all.advice = "give its id, which starts with `env_`, or a `--context` that names it; or leave the line out, for your default";
        all.is_complete = listed.is_some() && !has_note(context, &[Note::ENVIRONMENTS_PARTIAL]);
        for environment in listed.into_iter().flatten() {
            let (id, is_own) = (environment.id.as_str(), environment.is_own_machine());
            all.on_account.add(id, environment.name.as_deref().unwrap_or_default(), &[]);
            // The user's own machine is never chosen for them.
            let set = if is_own { &mut self.own_machines } else { &mut self.candidates };
            set.insert(id.to_owned());
        }
        for (name, id) in &lock.environments {
            all.in_lock.add(id, name, &[]);
            all.on_account.prefer(name, id);
        }
        let of_live = live.iter().filter_map(|trigger| trigger.settings.environment.as_ref());
        for id in of_live.chain(lock.environments.values()) {
            all.in_use.add(id, "", &[]);
            self.candidates.extend(listed.is_none().then(|| id.clone()));
        }
        // Claude Code and the live routines give only ids, so this name stands for the default.
        if let ([id], false) = (&Vec::from_iter(&self.candidates)[..], all.is_complete)
            && all.name(id).is_none()
        {
            all.in_use.add(id, "", &["Default"]);
        }
    }

    fn add_connectors(&mut self, context: &Context, lock: &Lock, live: &TriggerList) {
        let (all, listed) = (&mut self.connectors, context.connectors.as_ref().ok());
        let gaps =
            [Note::CONNECTOR_PENDING, Note::CONNECTOR_NOT_CONNECTED, Note::CONNECTORS_PARTIAL];
        (all.noun, all.advice) = ("connector", "`--account claude` reads them");
        all.is_complete = listed.is_some() && !has_note(context, &gaps);
        for connector @ Connector { id, name, slug, url, .. } in listed.into_iter().flatten() {
            let mut connection = Connection::new(&id.to_string(), slug, url);
            connection.is_url_trimmed = connector.is_url_trimmed(&context.notes);
            let plain = name.strip_prefix("claude.ai ").unwrap_or(name);
            let on_the_web = plain.replace(|c: char| !c.is_ascii_alphanumeric() && c != '_', "-");
            all.on_account.add(&connection.id, slug, &[name, plain]);
            all.on_the_web.add(&connection.id, &on_the_web, &[]);
            self.with_urls.insert(connection.id.clone(), connection);
        }
        for used in live.iter().flat_map(|trigger| &trigger.settings.connectors) {
            all.in_use.add(&used.id, &used.name, &[]);
            self.with_urls.entry(used.id.clone()).or_insert_with(|| used.detached());
        }
        for (alias, known) in &lock.connectors {
            all.in_lock.add(&known.id, &known.name, &[alias]);
        }
    }

    pub(super) fn environment(&self, typed: &str) -> Result<String, Problem> {
        let is_tagged = typed.starts_with("env_") || typed.starts_with("ccpool_");
        // A known id beats a name that is spelled the same.
        let Directory { on_account, in_use, .. } = &self.environments;
        let is_known = on_account.has_id(typed) || in_use.has_id(typed);
        if is_known || is_tagged && EnvironmentId::try_from(typed.to_owned()).is_ok() {
            return Ok(typed.to_owned());
        }
        Ok(self.environments.find(typed, &Index::default())?.0)
    }

    fn default_environment(&self) -> Result<String, Problem> {
        // A hint lists no more than some of them.
        let names =
            self.candidates.iter().take(40).map(|id| self.environments.name(id).unwrap_or(id));
        let hint = match (self.candidates.first(), self.candidates.len()) {
            (Some(only), 1) => return Ok(only.clone()),
            (None, _) => "add its id, or choose a default with `/remote-env` in Claude Code".into(),
            _ => suggest::hint("", &Vec::from_iter(names)),
        };
        Err(Problem::new("a new routine needs an `environment`", hint))
    }

    /// Whether the lock has this environment, and the account's whole list does not.
    pub(super) fn was_deleted(&self, id: &str) -> bool {
        self.environments.lacks(id) && self.environments.in_lock.has_id(id)
    }

    /// Returns the id of a connector, and the name to attach it with.
    pub(super) fn connector(
        &self,
        typed: &str,
        attached: &[Connection],
    ) -> Result<(String, String), Problem> {
        let mut own = Index::default();
        attached.iter().for_each(|connection| own.add(&connection.id, &connection.name, &[]));
        self.connectors.find(typed, &own)
    }

    /// A connection that is `attached` already is kept as it is, with its own settings.
    fn connection(&self, typed: &str, attached: &[Connection]) -> Result<Connection, Problem> {
        let ((id, name), typed) = (self.connector(typed, attached)?, text::cited(typed));
        match (attached.iter().find(|own| own.id == id), self.with_urls.get(&id)) {
            (Some(own), _) => Ok(own.clone()),
            // The service would store the id without an error.
            _ if self.connectors.lacks(&id) => Err(Problem::new(
                format!("the account no longer has the connector {typed}"),
                "connect it at https://claude.ai/customize/connectors, or take it off the list",
            )),
            (None, Some(known)) => Ok(Connection { name, ..known.clone() }),
            (None, None) => Err(Problem::new(
                format!(
                    "the lock leaves out the URL of the connector {typed}, which may hold a secret"
                ),
                "`--account claude` reads it, or give it in a `--context`",
            )),
        }
    }

    /// Whether the files use a name or a default that only the account can supply. That holds for any
    /// connector that is to be attached, since one gets a new id when it is connected again.
    pub(crate) fn needs_account(&self, folder: &BoundFolder, live: &TriggerList) -> bool {
        folder.routines.values().any(|routine| {
            let trigger = folder.lock.id_of(&routine.key).and_then(|id| live.get(id));
            let attached = trigger.map_or(&[][..], |trigger| &trigger.settings.connectors);
            let Settings { environment, connectors, .. } = &routine.settings;
            let has_environment = environment.as_ref().map_or(trigger.is_some(), |name| {
                self.environments.in_lock.get(name).is_some()
                    || self.environment(name).is_ok_and(|id| id == *name)
            });
            let mut found = connectors.iter().map(|named| self.connection(&named.name, attached));
            !has_environment || !found.all(|found| found.is_ok_and(|own| own.is_attached()))
        })
    }

    /// Returns an environment as a plan shows it.
    pub(crate) fn describe_environment(&self, id: &str) -> String {
        self.environments.name(id).map_or(id.to_owned(), |name| format!("{name} ({id})"))
    }

    /// Returns the file's settings with names resolved to ids, and with defaults if the routine is new.
    pub(super) fn resolve(
        &self,
        routine: &Routine,
        live: Option<&Settings>,
    ) -> Result<Settings, Vec<Problem>> {
        let mut settings = Settings { connectors: Vec::new(), ..routine.settings.clone() };
        let mut errors = Vec::new();
        let environment = match &routine.settings.environment {
            Some(name) => Some(self.environment(name)),
            None => live.is_none().then(|| self.default_environment()),
        };
        match environment.transpose() {
            Ok(id) => settings.environment = id,
            Err(error) => errors.push(error.at(routine.environment_place.clone())),
        }
        for named in &routine.settings.connectors {
            match self.connection(&named.name, live.map_or(&[], |live| &live.connectors)) {
                Ok(found) if settings.connectors.iter().any(|earlier| earlier.id == found.id) => {}
                Ok(found) => settings.connectors.push(found),
                Err(error) => errors.push(error.at(routine.connectors_place.clone())),
            }
        }
        if live.is_none() {
            settings.tools.get_or_insert_with(|| USUAL_TOOLS.map(str::to_owned).into());
        }
        if errors.is_empty() { Ok(settings) } else { Err(errors) }
    }

    /// Returns live settings with each id's name in its place, if that leads back to it. A restore may
    /// have neither account facts nor a live copy to resolve an ambiguous name.
    pub(super) fn of_ids(&self, mut live: Settings) -> Settings {
        if let Some(id) = &mut live.environment
            && let Some(name) = self.environments.name(id)
            && self.environment(name).is_ok_and(|found| found == *id)
        {
            *id = name.to_owned();
        }
        let all = Vec::from_iter(live.connectors.iter().map(|own| own.name.to_lowercase()));
        for Connection { id, name, .. } in &mut live.connectors {
            let has_namesake =
                all.iter().filter(|other| **other == name.to_lowercase()).count() > 1;
            if has_namesake || !self.connector(name, &[]).is_ok_and(|(found, _)| found == *id) {
                name.clone_from(id);
            }
        }
        live
    }
}

/// Records what a `file`'s names were resolved to, so that a later plan needs no account.
pub(super) fn remember(file: &Settings, resolved: &Settings, lock: &mut Lock) {
    if let (Some(name), Some(id)) = (&file.environment, &resolved.environment)
        && name != id
    {
        lock.environments.insert(name.clone(), id.clone());
    }
    // If two names resolved to one connector, the lists cannot be paired by position.
    if file.connectors.len() == resolved.connectors.len() {
        for (named, Connection { id, name, .. }) in file.connectors.iter().zip(&resolved.connectors)
        {
            let known = KnownConnector { id: id.clone(), name: name.clone() };
            lock.connectors.insert(named.name.clone(), known);
        }
    }
}

fn has_note(context: &Context, codes: &[&str]) -> bool {
    context.notes.iter().any(|note| codes.contains(&&*note.code))
}

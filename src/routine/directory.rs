//! From the names of environments and connectors to their ids.

use std::collections::{BTreeSet, HashMap};

use super::definition::{Definition, Reference};
use super::trigger::Connection;
use super::{Folder, Live, Lock, Trigger};
use crate::context::{Connector, Context, Environment, EnvironmentId};
use crate::error::Problem;
use crate::text;

const ID_PREFIXES: [&str; 2] = ["env_", "ccpool_"];

/// The account's own word counts first, then the routine's live copy, the lock and other routines.
pub(crate) struct Directory<'a> {
    context: &'a Context,
    lock: &'a Lock,
    on_account: Connections,
    in_lock: Connections,
    in_use: Connections,
    environments_in_use: BTreeSet<String>,
}

/// Connections under each name and id that a file may use for them.
#[derive(Default)]
struct Connections(HashMap<String, Vec<Connection>>);

impl<'a> Directory<'a> {
    pub(crate) fn new(context: &'a Context, lock: &'a Lock, live: &Live) -> Self {
        let [mut on_account, mut in_lock, mut in_use] = [(); 3].map(|()| Connections::default());
        for Connector { id, name, slug, url } in context.connectors.known().into_iter().flatten() {
            let short_name = name.strip_prefix("claude.ai ").unwrap_or(name);
            on_account.add(&Connection::new(&id.to_string(), slug, url), &[name, short_name]);
        }
        for (name, known) in &lock.connectors {
            in_lock.add(&Connection::new(&known.id, &known.name, &known.url), &[name]);
        }
        for it in live.triggers().flat_map(Trigger::connections) {
            in_use.add(&Connection::new(&it.id(), it.name(), it.url()), &[]);
        }
        let of_live = live.triggers().map(|trigger| trigger.job().environment().to_owned());
        let environments_in_use = of_live
            .chain(lock.environments.values().cloned())
            .filter(|id| !id.is_empty())
            .collect();
        Self { context, lock, on_account, in_lock, in_use, environments_in_use }
    }

    /// Whether reading the account might settle what the files leave open.
    pub(crate) fn is_short_of_names(&self, folder: &Folder) -> bool {
        folder.definitions().any(|definition| {
            let is_new = !self.lock.routines.contains_key(&definition.file);
            definition.connectors.iter().any(|it| self.connection(it, &[]).is_err())
                || is_new && definition.environment.is_none()
        })
    }

    /// A connection that the routine has already is kept as it is, with its own settings.
    pub(super) fn connection(
        &self,
        reference: &Reference,
        attached: &[Connection],
    ) -> Result<Connection, Problem> {
        let mut own = Connections::default();
        attached.iter().for_each(|connection| own.add(connection, &[]));
        let sources = [&self.on_account, &own, &self.in_lock, &self.in_use];
        let name = text::cited(&reference.text);
        let problem = match sources.iter().find_map(|source| source.get(&reference.text)) {
            Some([only]) => {
                return Ok(attached.iter().find(|it| it.id() == only.id()).unwrap_or(only).clone());
            }
            Some(several) => {
                let ids: Vec<_> = several.iter().map(Connection::id).collect();
                let hint = format!("give one of the ids instead: {}", ids.join(", "));
                Problem::new(format!("{} connectors are named {name}", ids.len()), hint)
            }
            None => {
                let known = sources.iter().flat_map(|source| source.0.values().flatten());
                let known: BTreeSet<_> = known.map(Connection::name).collect();
                let is_read = self.knows_all_connectors();
                let hint =
                    unknown(&reference.text, known, is_read, "`--account claude` reads them");
                Problem::new(format!("no connector is known as {name}"), hint)
            }
        };
        Err(problem.at(&reference.place))
    }

    pub(super) fn environment(&self, reference: &Reference) -> Result<String, Problem> {
        let Reference { text: typed, place } = reference;
        let is_it = |name: &str| name.trim().to_lowercase() == typed.to_lowercase();
        let on_account = self.environments().iter();
        let named: Vec<_> = on_account.filter(|it| it.name.as_deref().is_some_and(is_it)).collect();
        let in_lock = self.lock.environments.iter().find(|(name, _)| is_it(name));
        let problem = match (&named[..], in_lock) {
            _ if self.is_environment_id(typed) => return Ok(typed.clone()),
            ([only], _) => return Ok(only.id.to_string()),
            (_, Some((_, id)))
                if named.is_empty() || named.iter().any(|it| it.id.as_str() == id) =>
            {
                return Ok(id.clone());
            }
            ([], _) => {
                let names = self.environments().iter().filter_map(|it| it.name.as_deref());
                let names = names.chain(self.lock.environments.keys().map(String::as_str));
                let advice =
                    "give its id, which starts with `env_`, or a `--context` that names it";
                let hint = unknown(typed, names.collect(), self.knows_all_environments(), advice);
                Problem::new(format!("no environment is known as {}", text::cited(typed)), hint)
            }
            (several, _) => {
                let ids: Vec<_> = several.iter().map(|it| it.id.as_str()).collect();
                let message =
                    format!("{} environments are named {}", ids.len(), text::cited(typed));
                Problem::new(message, format!("give one of the ids instead: {}", ids.join(", ")))
            }
        };
        Err(problem.at(place))
    }

    /// For a new routine whose file names none. The user's own machine is never chosen for them.
    pub(super) fn only_environment(&self, definition: &Definition) -> Result<String, Problem> {
        let in_cloud = self.environments().iter().filter(|it| !it.is_own_machine());
        let candidates: Vec<&str> = match self.context.environments.known() {
            Some(_) => in_cloud.map(|it| it.id.as_str()).collect(),
            None => self.environments_in_use.iter().map(String::as_str).collect(),
        };
        let hint = match candidates[..] {
            [only] => return Ok(only.to_owned()),
            [] => "add its id, or choose a default with `/remote-env` in Claude Code".to_owned(),
            _ => {
                let names: Vec<_> = candidates.iter().map(|id| self.environment_name(id)).collect();
                text::suggestion("", &names)
            }
        };
        Err(Problem::new("a new routine needs an `environment`", hint).at(&definition.place))
    }

    /// Its name, or else the id.
    pub(super) fn environment_name(&self, id: &str) -> String {
        let on_account = self.environment_with(id).and_then(|it| it.name.as_ref());
        let in_lock = || self.lock.environments.iter().find(|(_, it)| *it == id).map(|it| it.0);
        on_account.or_else(in_lock).map_or(id, |name| name.trim()).to_owned()
    }

    pub(super) fn environment_with(&self, id: &str) -> Option<&Environment> {
        self.environments().iter().find(|environment| environment.id.as_str() == id)
    }

    pub(super) fn knows_all_connectors(&self) -> bool {
        self.context.connectors.known().is_some()
    }

    pub(super) fn knows_all_environments(&self) -> bool {
        let is_partial = self.context.notes.iter().any(|note| note.code == "environments-partial");
        self.context.environments.known().is_some() && !is_partial
    }

    fn is_environment_id(&self, typed: &str) -> bool {
        let is_tagged = ID_PREFIXES.iter().any(|prefix| typed.starts_with(prefix));
        is_tagged && EnvironmentId::try_from(typed.to_owned()).is_ok()
            || self.environment_with(typed).is_some()
            || self.environments_in_use.contains(typed)
    }

    fn environments(&self) -> &[Environment] {
        self.context.environments.known().map_or(&[], Vec::as_slice)
    }
}

impl Connections {
    fn add(&mut self, connection: &Connection, aliases: &[&str]) {
        let id = connection.id();
        for key in [&id, connection.name()].iter().chain(aliases) {
            let known = self.0.entry(Self::key(key)).or_default();
            if known.iter().all(|other| other.id() != id) {
                known.push(connection.clone());
            }
        }
    }

    fn get(&self, typed: &str) -> Option<&[Connection]> {
        self.0.get(&Self::key(typed)).map(Vec::as_slice)
    }

    fn key(typed: &str) -> String {
        Connector::canonical_id(typed).to_lowercase()
    }
}

/// The near name or all of them, unless the account may well have others.
fn unknown(typed: &str, known: BTreeSet<&str>, is_all: bool, otherwise: &str) -> String {
    match is_all || text::nearest(typed, known.iter().copied()).is_some() {
        true => text::suggestion(typed, &Vec::from_iter(known)),
        false => otherwise.to_owned(),
    }
}

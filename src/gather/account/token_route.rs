//! Reading an account with a token: from the cache, and else by the service's undocumented calls.
//!
//! Entries are read field by field, so that an odd one does not lose its list.

use std::collections::HashSet;
use std::{panic, thread};

use serde_json::{Value, json};

use super::cache::Cache;
use super::client::{Client, SERVICE, unexpected};
use super::reading::{Failure, Reading};
use crate::context::{
    Connector, Environment, EnvironmentId, Listing, Note, RawConnector, Repository,
};
use crate::{escape, redact, text};

const MAX_PAGES: usize = 20;
const LONGEST_LIST: usize = 10_000;
const BETA: &str = "anthropic-beta";
const CACHED: &str = "the service (cached)";

pub(super) struct TokenRoute<'a> {
    pub(super) client: Client<'a>,
    pub(super) may_create: bool,
    pub(super) refresh: bool,
    pub(super) keep_going: bool,
}

impl TokenRoute<'_> {
    pub(super) fn read(&self, repository: Option<&Repository>) -> Reading {
        let path = repository.and_then(|known| known.url.strip_prefix("https://github.com/"));
        let Some(path) = path else { return self.lists() };
        let (lists, access) = in_parallel(|| self.lists(), || self.github_access(path));
        Reading { github_access: Some(access), ..lists }
    }

    fn cache(&self, topic: &str) -> Cache {
        Cache::new(&[self.client.secret, self.client.api, topic])
    }

    fn lists(&self) -> Reading {
        let (client, cache) = (&self.client, self.cache("lists"));
        // Without the lock, concurrent runs would each find no environment, and each create one.
        let _lock = self.may_create.then(|| cache.lock(client.deadline));
        // A cached list may be minutes old, so it is never the basis for creating an environment.
        if let Some((environments, connectors)) = cache.load().filter(|_| !self.refresh)
            && !self.would_create(&environments)
        {
            let (environments, connectors) = (Ok(environments), Ok(connectors));
            return Reading { environments, connectors, origin: CACHED, github_access: None };
        }
        let (listed, connectors) =
            in_parallel(|| list_environments(client), || list_connectors(client));
        let mut is_new = false;
        let mut environments = listed.and_then(|mut listing| {
            // A run that is about to fail would never use the new environment.
            is_new = self.would_create(&listing) && (self.keep_going || connectors.is_ok());
            listing.items.extend(is_new.then(|| create_environment(client)).transpose()?);
            Ok(listing)
        });
        cache.store(environments.as_ref().ok().zip(connectors.as_ref().ok()));
        // Only this run created it, so the cache does not say so.
        if let Some(last) = environments.as_mut().ok().and_then(|list| list.items.last_mut()) {
            last.created = is_new;
        }
        Reading { environments, connectors, origin: SERVICE, github_access: None }
    }

    /// One is created only if it is certain that no environment could run a routine in the cloud.
    fn would_create(&self, listing: &Listing<Environment>) -> bool {
        self.may_create
            && listing.items.iter().all(Environment::is_own_machine)
            && listing.notes.iter().all(|note| note.code == Note::ENVIRONMENT_INACTIVE)
    }

    fn github_access(&self, path: &str) -> (Result<bool, Note>, &'static str) {
        let cache = self.cache(&path.to_lowercase());
        if let Some(access) = cache.load().filter(|_| !self.refresh) {
            return (access, CACHED);
        }
        let access = check_access(&self.client, path).map_err(|failure| {
            let advice = "`--refresh` asks again, and `--github-access` states it";
            Note::new("check-failed", format!("the check failed: {failure}; {advice}"))
        });
        // Without the organization no check was sent, and that says nothing about access.
        cache.store(self.client.organization().is_ok().then_some(&access));
        (access, SERVICE)
    }
}

fn list_environments(client: &Client) -> Result<Listing<Environment>, Failure> {
    const FIRST_PAGE: &str = "/v1/environment_providers?limit=100";
    let mut path = FIRST_PAGE.to_owned();
    let (mut listing, mut cursors, mut ids) = (Listing::default(), HashSet::new(), HashSet::new());
    for _ in 0..MAX_PAGES {
        let page = client.get(&path, &[client.organization()?])?;
        let earlier = listing.items.len() + listing.notes.len();
        let listed = bounded(&page["environments"], earlier, "environments")?;
        for entry in listed.iter().map(environment) {
            match entry {
                Ok(found) => listing.items.extend(ids.insert(found.id.clone()).then_some(found)),
                Err(note) => listing.notes.push(note),
            }
        }
        if !has_more(&page)? {
            return Ok(listing);
        }
        let last = page["last_id"].as_str().or_else(|| listed.last()?["environment_id"].as_str());
        let last = last.filter(|id| escape::is_plain_name(id) && cursors.insert(id.to_string()));
        let last = last.ok_or_else(|| unexpected("the list of environments does not advance"))?;
        path = format!("{FIRST_PAGE}&after_id={last}");
    }
    Err(unexpected(format!("more than {MAX_PAGES} pages of environments")))
}

fn environment(entry: &Value) -> Result<Environment, Note> {
    let [id, name, kind, state] = ["environment_id", "name", "kind", "state"]
        .map(|key| entry[key].as_str().map(String::from));
    let note = |code, cause: &str| {
        let label = name.as_deref().map(|name| text::label(&redact::secrets(name)));
        let label = label.as_deref().unwrap_or("with no name");
        Note::new(code, format!("environment {label} is left out: {cause}"))
    };
    let id = id.and_then(|id| EnvironmentId::try_from(id).ok());
    let id = id.ok_or_else(|| note("environment-malformed", "it has no valid id"))?;
    match &*state.unwrap_or_default().to_lowercase() {
        state @ ("archived" | "deleted" | "inactive" | "disabled") => {
            Err(note(Note::ENVIRONMENT_INACTIVE, &format!("it is {state}")))
        }
        _ => Ok(Environment { id, name, kind, created: false }.tidied()),
    }
}

fn create_environment(client: &Client) -> Result<Environment, Failure> {
    let headers = [client.organization()?, (BETA, "ccr-byoc-2025-07-29")];
    let description = "Created by schedule-prompt";
    let body = json!({"name": "Default", "kind": "anthropic_cloud", "description": description});
    client
        .post("/v1/environment_providers/cloud/create", &headers, body)
        .and_then(|reply| environment(&reply).map_err(|note| unexpected(note.message)))
        .map_err(|failure| match failure {
            Failure::TokenExpired(_)
            | Failure::MissingScope(_)
            | Failure::Policy(_)
            | Failure::RateLimited(_) => failure,
            unclear => Failure::CreateFailed(Box::new(unclear)),
        })
}

fn list_connectors(client: &Client) -> Result<Listing<Connector>, Failure> {
    let page = client.get("/v1/mcp_servers?limit=1000", &[(BETA, "mcp-servers-2025-12-04")])?;
    let mut doubts = Vec::new();
    let mut listing =
        Connector::list(bounded(&page["data"], 0, "connectors")?.iter().map(|entry| {
            let connector = RawConnector::listed(&entry["display_name"], entry);
            match entry["eligible"].as_bool() {
                Some(true) => {}
                Some(false) => return Err(connector.needs_sign_in()),
                None => {
                    doubts.push(connector.note("connector-state-unknown", "may need signing in"))
                }
            }
            Ok(connector)
        }));
    listing.notes.extend(doubts);
    // How to ask for a second page is unknown.
    if has_more(&page)? {
        let message = "the account has more connectors than the service listed";
        listing.notes.push(Note::new(Note::CONNECTORS_PARTIAL, message));
    }
    Ok(listing)
}

/// The entries of a page, which follow `earlier` others.
fn bounded<'a>(list: &'a Value, earlier: usize, noun: &str) -> Result<&'a [Value], Failure> {
    match list.as_array() {
        Some(entries) if earlier + entries.len() <= LONGEST_LIST => Ok(entries),
        Some(_) => Err(unexpected(format!("more than {LONGEST_LIST} {noun}"))),
        None => Err(unexpected(format!("no list of {noun}"))),
    }
}

fn has_more(page: &Value) -> Result<bool, Failure> {
    if page["has_more"].is_null() { Ok(false) } else { yes_or_no(&page["has_more"]) }
}

fn yes_or_no(answer: &Value) -> Result<bool, Failure> {
    answer.as_bool().ok_or_else(|| unexpected("neither yes nor no"))
}

/// Whether the cloud can reach `owner/name` on github.com. Either the GitHub App or the token that
/// `/web-setup` stores gives access, so one yes is enough, and a no takes both.
fn check_access(client: &Client, path: &str) -> Result<bool, Failure> {
    let header @ (_, organization) = client.organization()?;
    let get = |route: &str| {
        client.get(&format!("/api/oauth/organizations/{organization}/{route}"), &[header])
    };
    match in_parallel(
        || yes_or_no(&get(&format!("code/repos/{path}"))?["status"]["app_installed"]),
        || yes_or_no(&get("sync/github/auth")?["is_authenticated"]),
    ) {
        (Ok(true), _) | (_, Ok(true)) => Ok(true),
        (app, token) => app.and(token),
    }
}

/// Makes two calls at once, so that they cost one round trip.
fn in_parallel<A, B: Send>(first: impl FnOnce() -> A, second: impl FnOnce() -> B + Send) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

//! The service's undocumented calls for an account's environments, connectors and GitHub access.
//!
//! Entries are read field by field, so that an odd one does not lose its list.

use std::collections::HashSet;
use std::{panic, thread};

use serde_json::{Value, json};

use super::client::{Client, unexpected};
use super::reading::Failure;
use crate::context::{Connector, Environment, EnvironmentId, Listing, Note, RawConnector};
use crate::{escape, redact, text};

const MAX_PAGES: usize = 20;
const LONGEST_LIST: usize = 10_000;
const BETA: &str = "anthropic-beta";

pub(super) fn list_environments(client: &Client) -> Result<Listing<Environment>, Failure> {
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

pub(super) fn create_environment(client: &Client) -> Result<Environment, Failure> {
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

pub(super) fn list_connectors(client: &Client) -> Result<Listing<Connector>, Failure> {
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
pub(super) fn github_access(client: &Client, path: &str) -> Result<bool, Failure> {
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
pub(super) fn in_parallel<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl FnOnce() -> B + Send,
) -> (A, B) {
    thread::scope(|scope| {
        let second = scope.spawn(second);
        (first(), second.join().unwrap_or_else(|payload| panic::resume_unwind(payload)))
    })
}

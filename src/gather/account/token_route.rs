//! Reading an account with a token: from the cache, and from the service for what that lacks.

use super::cache::Cache;
use super::calls::{self, in_parallel};
use super::client::{Client, SERVICE};
use super::reading::Reading;
use crate::context::{Environment, Listing, Note, Repository};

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
            in_parallel(|| calls::list_environments(client), || calls::list_connectors(client));
        let mut is_new = false;
        let mut environments = listed.and_then(|mut listing| {
            // A run that is about to fail would never use the new environment.
            is_new = self.would_create(&listing) && (self.keep_going || connectors.is_ok());
            listing.items.extend(is_new.then(|| calls::create_environment(client)).transpose()?);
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
        let access = calls::github_access(&self.client, path).map_err(|failure| {
            let advice = "`--refresh` asks again, and `--github-access` states it";
            Note::new("check-failed", format!("the check failed: {failure}; {advice}"))
        });
        // Without the organization no check was sent, and that says nothing about access.
        cache.store(self.client.organization().is_ok().then_some(&access));
        (access, SERVICE)
    }
}

//! The user's environments, connectors and GitHub access, by the route that they chose.

mod cache;
mod claude_route;
mod client;
mod reading;
mod token;
mod token_route;

use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

pub(crate) use self::claude_route::live_connectors;
use self::client::Client;
use self::reading::Reading;
pub(crate) use self::token::{Api, Token};
use self::token_route::TokenRoute;
use crate::claude::Claude;
use crate::context::Repository;
use crate::system::deadline::Deadline;

pub(crate) struct AccountRequest {
    pub(crate) route: Route,
    pub(crate) refresh: bool,
    pub(crate) keep_going: bool,
    /// The MCP server sets this, so that calls which arrive together read the account only once.
    pub(crate) shared: Option<SharedReading>,
}

pub(crate) enum Route {
    Claude(Claude),
    Token { token: Option<Token>, api: Api, create_environment: bool },
}

impl AccountRequest {
    /// Reads the account, and checks its access to `repository` where the route can.
    pub(crate) fn read(&self, repository: Option<&Repository>, deadline: Deadline) -> Reading {
        let Self { refresh, keep_going, .. } = *self;
        let read = || match &self.route {
            Route::Claude(claude) => claude_route::read(claude, deadline),
            Route::Token { token, api, create_environment } => {
                let client = Client::new(api, token.as_ref(), deadline)?;
                let may_create = *create_environment;
                Ok(TokenRoute { client, may_create, refresh, keep_going }.read(repository))
            }
        };
        let read = || read().unwrap_or_else(Reading::failed);
        let latest = self.shared.as_ref().map(|shared| Arc::clone(&shared.latest()));
        let latest = latest.unwrap_or_default();
        let (reading, checked) = latest.get_or_init(|| (read(), repository.cloned()));
        if checked.as_ref() == repository { reading.clone() } else { read() }
    }
}

/// A reading, once it has finished, and the repository whose GitHub access it holds.
type Slot = Arc<OnceLock<(Reading, Option<Repository>)>>;

/// One reading of the account, shared by calls that overlap. Unlike the cache, it also shares a
/// failure, and a reading that `--refresh` asked for.
#[derive(Clone, Default)]
pub(crate) struct SharedReading(Arc<Mutex<Slot>>);

impl SharedReading {
    /// Drops a finished reading, so that a new call never gets a result from before it arrived.
    pub(crate) fn forget_if_finished(&self) {
        let mut latest = self.latest();
        if latest.get().is_some() {
            *latest = Slot::default();
        }
    }

    fn latest(&self) -> MutexGuard<'_, Slot> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

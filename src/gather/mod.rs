//! Finding the facts. What the user stated comes first, then the checkout, then the account.

mod account;
mod checkout;
pub(crate) mod clock;
mod git;
mod sources;

use std::time::Duration;

use anyhow::Result;

pub(crate) use self::account::{AccountRequest, Api, Route, SharedReading, Token, live_connectors};
pub(crate) use self::checkout::{Checkout, typed_repository};
use self::sources::Origins;
pub(crate) use self::sources::{Sources, StoredContext};
use crate::context::{Context, Fact, Note, Repository};
use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::warning::{Code, Warning};

/// What the user stated, and where to find the rest.
pub(crate) struct Gatherer {
    pub(crate) sources: Sources,
    pub(crate) checkout: Checkout,
    pub(crate) account: Option<AccountRequest>,
    pub(crate) timeout: Duration,
    /// The warnings about what the user stated, such as a flag that has no effect.
    pub(crate) warnings: Vec<Warning>,
}

/// A context, and how the gathering went.
pub(crate) struct Gathered {
    pub(crate) context: Context,
    pub(crate) origins: Origins,
    /// Reports an environment that this run created. The prompt does too, but a later error would
    /// lose the prompt.
    pub(crate) warning: Option<Warning>,
    account_error: Option<Problem>,
}

impl Gatherer {
    /// Starts git on its own thread, so that the caller can do other work before it gathers.
    pub(crate) fn start(&self) {
        if self.sources.file.is_none() {
            self.checkout.git();
        }
    }

    pub(crate) fn gather(&self) -> Result<Gathered> {
        let Self { sources, checkout, account, timeout, .. } = self;
        let deadline = Deadline::after(*timeout);
        let (mut facts, mut origins) = (sources.facts()?, sources.origins());
        let zone = clock::zone_or_utc(sources, &mut facts.notes);
        let mut context = facts.into_context(clock::now(sources), zone);
        if sources.file.is_none() {
            // git and ssh get only part of the time, or else their delay would be reported as the
            // account's time-out.
            let share = if account.is_some() { *timeout / 2 } else { *timeout };
            let remote = checkout.add_to(&mut context, Deadline::after(share))?;
            origins.extend(remote.map(|name| ("repository", format!("git remote {name}"))));
        }
        see_as_the_cloud_does(&mut context.repository, &mut context.notes);
        let Some(account) = account else {
            return Ok(Gathered { context, origins, warning: None, account_error: None });
        };

        // This comes last, so that bad input stops the run before the account is touched.
        let to_check =
            context.repository.as_ref().ok().filter(|_| sources.flags.github_access.is_none());
        let reading = account.read(to_check, deadline);
        origins.extend(["environments", "connectors"].map(|key| (key, reading.origin.into())));
        origins
            .extend(reading.github_access.iter().map(|&(_, from)| ("github_access", from.into())));
        let account_error = reading.problem().filter(|_| !account.keep_going);
        reading.add_to(&mut context);
        let mut environments = context.environments.as_ref().ok().into_iter().flatten();
        let warning = environments.find(|environment| environment.created).map(|new| {
            let message = format!("created the cloud environment {} on your account", new.id);
            Warning::new(Code::EnvironmentCreated, message)
        });
        Ok(Gathered { context, origins, warning, account_error })
    }
}

impl Gathered {
    /// Fails if the account could not be read, unless the user asked to keep going.
    pub(crate) fn into_context(self) -> Result<Context> {
        self.account_error.map_or(Ok(self.context), |problem| Err(problem.into()))
    }
}

/// Translates a loopback address or leaves it out, and notes a host that the cloud may not clone from.
fn see_as_the_cloud_does(repository: &mut Fact<Repository>, notes: &mut Vec<Note>) {
    if let Ok(found) = repository {
        if let Some(on_github) = found.behind_session_proxy() {
            *found = on_github;
            let message =
                format!("{} was read from a cloud session's git proxy address", found.url);
            notes.push(Note::new(Note::REMOTE_PROXIED, message));
        } else if let Err(cause) = found.clone().unless_loopback() {
            let message = format!("{} is left out: {cause}; `--repo` names another", found.url);
            *repository = Err(Note::new("unreadable-remote", message));
        }
    }
    let warning = repository.as_ref().ok().and_then(Repository::clone_warning);
    // A context that was printed and read back has the note already, and it keeps its place.
    notes.retain(|note| {
        note.code != Note::REPOSITORY_NOT_ON_GITHUB || Some(note) == warning.as_ref()
    });
    notes.extend(warning.filter(|warning| !notes.contains(warning)));
}

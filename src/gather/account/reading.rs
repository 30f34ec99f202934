//! What a route reads from an account, or why it could not.

use strum::EnumMessage as _;

use crate::context::{Connector, Context, Environment, Fact, Listing, Note};
use crate::error::{Exit, Problem};

/// Each part has its own call, so each can fail alone.
#[derive(Clone)]
pub(crate) struct Reading {
    pub(super) environments: Result<Listing<Environment>, Failure>,
    pub(super) connectors: Result<Listing<Connector>, Failure>,
    /// Where those two came from, as `doctor` says it.
    pub(crate) origin: &'static str,
    /// The access and its origin, if the service was asked about a repository.
    pub(crate) github_access: Option<(Result<bool, Note>, &'static str)>,
}

impl Reading {
    pub(super) fn failed(failure: Failure) -> Self {
        let (environments, connectors) = (Err(failure.clone()), Err(failure));
        Self { environments, connectors, origin: "nowhere", github_access: None }
    }

    /// The error that stops a command, unless the user asked to keep going.
    pub(crate) fn problem(&self) -> Option<Problem> {
        let failures = [self.environments.as_ref().err(), self.connectors.as_ref().err()];
        let failure = failures.into_iter().flatten().find(|failure| failure.is_fatal())?;
        let problem = Problem::new(format!("cannot read the account: {failure}"), failure.hint());
        Some(problem.with_exit(Exit::AccountUnreadable))
    }

    pub(crate) fn add_to(self, context: &mut Context) {
        context.environments = into_fact(self.environments, &mut context.notes);
        context.connectors = into_fact(self.connectors, &mut context.notes);
        if let Some((access, _)) = self.github_access {
            context.github_access = access;
        }
    }
}

fn into_fact<T>(outcome: Result<Listing<T>, Failure>, notes: &mut Vec<Note>) -> Fact<Vec<T>> {
    let listing =
        outcome.map_err(|why| Note::new((&why).into(), format!("{why}; {}", why.hint())))?;
    notes.extend(listing.notes);
    Ok(listing.items)
}

/// A variant's name is its code in a context, and its `message` is the hint.
#[derive(Clone, Debug, thiserror::Error, strum::EnumMessage, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(super) enum Failure {
    #[error("Claude Code is signed out")]
    #[strum(message = "run `claude auth login` with a claude.ai subscription")]
    SignedOut,
    #[error("{0}")]
    #[strum(message = "use `--account claude`, or hand a token over with `--token-file`")]
    #[strum(serialize = "signed-out")]
    NoToken(String),
    /// This holds the cause and its own hint, since each kind of login is undone in another way.
    #[error("{0}, and routines need a claude.ai subscription")]
    ApiKeyLogin(String, &'static str),
    #[error("CLAUDE_CODE_REMOTE marks this as a cloud session, which cannot reach routines")]
    #[strum(message = "run this on your own machine, or use https://claude.ai/code/routines")]
    CloudSession,
    #[error("the token has expired or was revoked ({0})")]
    #[strum(message = "start `claude` to renew the login, or use `--account claude`")]
    TokenExpired(String),
    #[error("the token lacks a scope that this needs ({0})")]
    #[strum(message = "tokens from `claude setup-token` cannot read an account; \
                       use `--account claude`")]
    MissingScope(String),
    #[error("the service refused access ({0})")]
    #[strum(message = "ask your organization's admin to allow Claude Code on the web")]
    Policy(String),
    #[error("the service is limiting the rate of requests")]
    #[strum(message = "try again in a minute")]
    RateLimited(Option<u64>),
    #[error("the service failed ({0})")]
    #[strum(message = "try again later, and see https://status.claude.com")]
    ServiceError(String),
    #[error("{0} did not answer in time")]
    #[strum(message = "check the network, or allow longer with `--timeout`")]
    Timeout(&'static str),
    #[error("cannot reach the service ({0})")]
    #[strum(message = "check the network, the proxy settings and the CA certificates")]
    Unreachable(String),
    #[error("cannot run Claude Code ({0})")]
    #[strum(message = "install Claude Code, or give its path with `--claude`")]
    ClaudeUnavailable(String),
    #[error("unexpected reply from {0} ({1})")]
    #[strum(message = "its format may have changed; update schedule-prompt and Claude Code")]
    UnexpectedReply(&'static str, String),
    #[error("an environment may or may not have been created: {0}")]
    #[strum(message = "check at https://claude.ai/code, where you can create one")]
    CreateFailed(Box<Failure>),
    #[error("Claude Code has no working connector, as also happens when it cannot reach them")]
    #[strum(message = "see https://claude.ai/customize/connectors")]
    ConnectorsUnconfirmed,
    #[error("Claude Code cannot list environments")]
    #[strum(message = "`/remote-env` in Claude Code chooses a default")]
    NoDefaultEnvironment,
    #[error("{0}")]
    #[strum(message = "fix that file")]
    UnreadableSettings(String),
}

impl Failure {
    fn hint(&self) -> String {
        match self {
            Self::ApiKeyLogin(_, hint) => (*hint).to_owned(),
            Self::RateLimited(Some(3600..)) => "try again in an hour or more".to_owned(),
            Self::RateLimited(Some(seconds)) => format!("try again in {seconds} seconds"),
            _ => self.get_message().unwrap_or_default().to_owned(),
        }
    }

    /// An account may well have no connector, and Claude Code no default environment.
    fn is_fatal(&self) -> bool {
        !matches!(
            self,
            Self::ConnectorsUnconfirmed | Self::NoDefaultEnvironment | Self::UnreadableSettings(_)
        )
    }
}

//! The flags that choose the facts.

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use clap::builder::BoolishValueParser;

use super::account::AccountFlags;
use super::time::TimeFlags;
use super::vars::VarFlags;
use crate::context::Stated;
use crate::gather::{AccountRequest, Checkout, Gatherer, Sources, StoredContext, typed_repository};
use crate::system::deadline::Deadline;
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(next_help_heading = "Facts")]
pub(crate) struct FactFlags {
    /// Take the facts from JSON that `context` printed, or from stdin with `-`, and gather nothing
    #[arg(long, value_name = "FILE")]
    context: Option<PathBuf>,

    /// The git checkout to read the repository and the branch from [default: the current folder]
    #[arg(short = 'C', value_name = "DIR")]
    checkout: Option<PathBuf>,

    /// The git remote that names the repository [default: origin, else the first on GitHub]
    #[arg(long, value_name = "NAME")]
    remote: Option<String>,

    /// The repository, as a git URL or as owner/name on GitHub [default: the checkout's]
    #[arg(long, value_name = "URL")]
    repo: Option<String>,

    /// State whether Claude's cloud can reach the repository
    #[arg(long, value_name = "yes|no", value_parser = BoolishValueParser::new())]
    #[arg(hide_possible_values = true)]
    github_access: Option<bool>,

    #[command(flatten)]
    time: TimeFlags,

    /// How long reading git and the account may take in all
    #[arg(long, value_name = "SECONDS", default_value = "10", value_parser = seconds)]
    #[arg(allow_negative_numbers = true)]
    pub(crate) timeout: Duration,

    #[command(flatten)]
    vars: VarFlags,

    #[command(flatten)]
    pub(crate) account: AccountFlags,
}

impl FactFlags {
    pub(crate) fn gatherer(&self, request: Option<String>) -> Result<Gatherer> {
        let repository = |typed| typed_repository(typed, Deadline::after(self.timeout));
        let repository = self.repo.as_deref().map(repository).transpose();
        let flags = Stated {
            request,
            repository: repository.map_err(|problem| problem.about("--repo"))?.map(Ok),
            github_access: self.github_access.map(Ok),
            vars: self.vars.read()?,
            ..self.time.sources()?.flags
        };
        let file = self.context.as_deref().map(StoredContext::read).transpose()?;
        let dir = self.checkout.clone().filter(|_| file.is_none()).unwrap_or_else(|| ".".into());
        Ok(Gatherer {
            checkout: Checkout::new(dir, self.remote.clone()),
            account: if file.is_some() { None } else { self.account.request()? },
            sources: Sources { flags, file },
            timeout: self.timeout,
            warnings: self.warnings(),
        })
    }

    /// The Claude Code route, for a command that runs Claude Code anyway. It is `None` if the user
    /// said where the account's facts come from.
    pub(crate) fn implied_account(&self) -> Result<Option<AccountRequest>> {
        if self.context.is_some() { Ok(None) } else { self.account.implied_request() }
    }

    /// A warning for each flag that has no effect beside another.
    fn warnings(&self) -> Vec<Warning> {
        let mut messages = Vec::new();
        if self.context.is_some() && (self.checkout.is_some() || self.remote.is_some()) {
            messages.push("--context reads no checkout; to replace its repository, use --repo");
        } else if self.repo.is_some() && self.remote.is_some() {
            messages.push("--remote is ignored, because --repo names the repository");
        }
        if self.account.ignores_token_file() {
            messages.push("--token-file is not read on this route; `--account token` reads it");
        }
        messages.into_iter().map(|message| Warning::new(Code::FlagIgnored, message)).collect()
    }

    /// The files that the facts are read from.
    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.context.iter().chain(&self.account.token_file).chain(self.vars.files())
    }
}

fn seconds(text: &str) -> Result<Duration, &'static str> {
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0 && *seconds <= 3600.0);
    seconds.map(Duration::from_secs_f64).ok_or("expected a number above 0 and up to 3600")
}

//! Flags and environment variables that choose how the account is read.

use std::path::PathBuf;
use std::str::FromStr as _;

use anyhow::{Result, bail};
use clap::ValueEnum;

use crate::claude::Claude;
use crate::error::Problem;
use crate::gather::{AccountRequest, Api, Route, Token};
use crate::suggest;
use crate::system::{file, variable};

/// The hint of a command that refuses `--create-environment`, since it must not write unasked.
pub(crate) const CREATE_ELSEWHERE: &str = "run `schedule-prompt context --create-environment` once";

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum, strum::IntoStaticStr)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Account {
    /// Do not read them
    None,
    /// Ask your own Claude Code, which keeps its token to itself (recommended)
    Claude,
    /// Use a token that you hand over. This route is undocumented, and Anthropic's terms restrict it
    Token,
}

impl Account {
    /// The route that the flag names, or else the environment.
    fn stated(flag: Option<Self>) -> Result<Option<Self>, Problem> {
        let Some(name) = variable::text(ACCOUNT).filter(|_| flag.is_none()) else {
            return Ok(flag);
        };
        let hint = suggest::hint(&name, &["none", "claude", "token"]);
        let unknown = |_| Problem::usage(format!("{ACCOUNT} names no route"), hint);
        Self::from_str(&name, true).map(Some).map_err(unknown)
    }

    /// Fails if the user ruled the account out, for a command that cannot work without it.
    pub(crate) fn require(flag: Option<Self>) -> Result<()> {
        if Self::stated(flag)? == Some(Self::None) {
            let hint = format!("drop `--account none`, and unset {ACCOUNT}");
            bail!(Problem::usage("this command needs your account, which `none` rules out", hint));
        }
        Ok(())
    }
}

#[derive(clap::Args)]
#[command(next_help_heading = "Account")]
pub(crate) struct AccountFlags {
    /// How to read the environments and connectors of your Claude account [default: token if one
    /// is given, else none] [env: SCHEDULE_PROMPT_ACCOUNT]
    #[arg(long, value_name = "ROUTE", ignore_case = true, conflicts_with = "context")]
    pub(crate) account: Option<Account>,

    /// A file with an OAuth token or Claude Code's credentials JSON, for the token route, which
    /// Anthropic's terms restrict [env: the token itself in SCHEDULE_PROMPT_TOKEN]
    #[arg(long, value_name = "FILE", conflicts_with = "context")]
    pub(super) token_file: Option<PathBuf>,

    /// Where the token route sends its calls [env: SCHEDULE_PROMPT_API_URL]
    #[arg(long, value_name = "URL")]
    api_url: Option<String>,

    #[command(flatten)]
    pub(crate) claude: ClaudeFlag,

    /// Ignore the token route's ten-minute cache
    #[arg(long)]
    refresh: bool,

    /// Create a cloud environment if the account has none (token route only)
    // A plain `bool` would have a default, which a command that refuses the flag could not read.
    #[arg(long, conflicts_with = "context", num_args = 0, default_missing_value = "true")]
    create_environment: Option<bool>,

    /// If the account cannot be read, go on with those facts missing
    #[arg(long)]
    pub(crate) keep_going: bool,

    /// Set by a command that stays offline unless a flag names a route. It ignores the environment,
    /// where CI may set a token for other commands.
    #[arg(skip)]
    pub(crate) needs_a_flag: bool,
}

#[derive(clap::Args)]
pub(crate) struct ClaudeFlag {
    /// The Claude Code program [default: claude] [env: SCHEDULE_PROMPT_CLAUDE]
    #[arg(long, value_name = "PATH")]
    claude: Option<PathBuf>,
}

impl ClaudeFlag {
    pub(crate) fn program(&self) -> Claude {
        let program = self.claude.clone().or_else(|| variable::path("SCHEDULE_PROMPT_CLAUDE"));
        Claude::new(program.unwrap_or_else(|| "claude".into()))
    }
}

impl AccountFlags {
    pub(super) fn request(&self) -> Result<Option<AccountRequest>> {
        let (account, create_environment) = (self.account()?, self.create_environment.is_some());
        if create_environment && account != Account::Token {
            let hint = "add `--account token`, or create one at https://claude.ai/code";
            bail!(Problem::usage("--create-environment needs the token route", hint));
        }
        let Self { refresh, keep_going, .. } = *self;
        let route = match account {
            Account::None => return Ok(None),
            Account::Claude => Route::Claude(self.claude.program()),
            Account::Token => {
                Route::Token { api: self.api()?, token: self.token()?, create_environment }
            }
        };
        Ok(Some(AccountRequest { route, refresh, keep_going, shared: None }))
    }

    pub(super) fn ignores_token_file(&self) -> bool {
        self.token_file.is_some() && self.account().is_ok_and(|route| route != Account::Token)
    }

    /// The Claude Code route, unless the user chose a route.
    pub(super) fn implied_request(&self) -> Result<Option<AccountRequest>> {
        let is_chosen = Account::stated(self.account)?.is_some() || self.has_token();
        let (route, refresh) = (Route::Claude(self.claude.program()), self.refresh);
        let request = AccountRequest { route, refresh, keep_going: true, shared: None };
        Ok((!is_chosen).then_some(request))
    }

    fn account(&self) -> Result<Account, Problem> {
        if self.needs_a_flag && self.token_file.is_none() {
            return Ok(self.account.unwrap_or(Account::None));
        }
        let default = if self.has_token() { Account::Token } else { Account::None };
        Ok(Account::stated(self.account)?.unwrap_or(default))
    }

    fn has_token(&self) -> bool {
        self.token_file.is_some() || variable::is_set(TOKEN)
    }

    fn api(&self) -> Result<Api, Problem> {
        let origin = if self.api_url.is_some() { "--api-url" } else { API_URL };
        let url = self.api_url.clone().or_else(|| variable::text(API_URL));
        Api::from_str(url.as_deref().unwrap_or(Api::DEFAULT)).map_err(|error| error.about(origin))
    }

    fn token(&self) -> Result<Option<Token>> {
        let Some(path) = &self.token_file else {
            return Ok(variable::text(TOKEN).map(|text| Token::parse(&text, TOKEN)).transpose()?);
        };
        let text = file::read_input(path, Token::FILE_LIMIT)?;
        Ok(Some(Token::parse(&text, &file::input_name(path))?))
    }
}

// clap does not read these, because it would report them as a conflict with `--context`.
const ACCOUNT: &str = "SCHEDULE_PROMPT_ACCOUNT";
const TOKEN: &str = "SCHEDULE_PROMPT_TOKEN";
const API_URL: &str = "SCHEDULE_PROMPT_API_URL";

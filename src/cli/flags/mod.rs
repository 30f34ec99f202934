//! Flags that several commands share, and how they become validated settings.

mod account;
mod facts;
mod prompt;
mod request;
mod time;
mod tmux;
mod vars;

use std::str::FromStr;

pub(super) use self::account::Account;
pub(super) use self::facts::FactFlags;
pub(super) use self::prompt::PromptFlags;
pub(super) use self::request::RequestFlags;
pub(super) use self::time::{NowFlag, TimeFlags};
pub(super) use self::tmux::{DeliveryFlags, ServerFlags};
pub(super) use self::vars::VarFlags;
use crate::error::Problem;

/// Parses a flag's value here and not in clap, which would echo it, and it may hold a token.
fn parse<T: FromStr<Err = Problem>>(flag: &str, value: Option<&str>) -> Result<Option<T>, Problem> {
    value.map(str::parse).transpose().map_err(|problem: Problem| problem.at(flag))
}

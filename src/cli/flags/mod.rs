//! Flags that several commands share, and how they become validated settings.

mod account;
mod facts;
mod request;
mod time;

use std::str::FromStr;

pub(super) use self::facts::FactFlags;
pub(super) use self::request::RequestFlags;
pub(super) use self::time::TimeFlags;
use crate::error::Problem;

/// Parses a flag's value here and not in clap, which would echo it, and it may hold a token.
fn parse<T: FromStr<Err = Problem>>(flag: &str, value: Option<&str>) -> Result<Option<T>, Problem> {
    value.map(str::parse).transpose().map_err(|problem: Problem| problem.at(flag))
}

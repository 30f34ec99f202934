//! Flags that several commands share, and how they become validated settings.

mod account;
mod facts;
mod request;
mod time;
mod tmux;
mod vars;
mod warnings;

pub(super) use self::account::{Account, CREATE_ELSEWHERE, ClaudeFlag};
pub(super) use self::facts::FactFlags;
pub(super) use self::request::RequestFlags;
pub(super) use self::time::{TimeFlags, ZoneFlag};
pub(super) use self::tmux::{DeliveryFlags, ServerFlags};
pub(super) use self::vars::VarFlags;
pub(super) use self::warnings::WarningFlags;

//! The prompt and its tools, served to an agent over MCP.
//!
//! Whoever starts the server chooses its files, account and tmux server. No call can.

mod buffers;
mod prompts;
mod served;
mod server;
mod session;
mod tool;

pub(crate) use self::buffers::Buffers;
pub(crate) use self::prompts::Prompts;
pub(crate) use self::served::{ServedTemplate, Source};
pub(crate) use self::server::Server;
pub(crate) use self::session::serve;

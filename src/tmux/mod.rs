//! Delivering text to an agent that runs in tmux.

mod agent;
pub(crate) mod buffer;
mod delivery;
mod excerpt;
mod name;
mod pane;
mod payload;
mod server;
mod target;
mod tty;

pub(crate) use self::delivery::{Delivery, Receipt};
pub(crate) use self::excerpt::Excerpt;
pub(crate) use self::name::BufferName;
pub(crate) use self::payload::Payload;
pub(crate) use self::server::Server;
pub(crate) use self::target::PaneTarget;

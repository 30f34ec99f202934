//! The flags that choose a tmux server and a pane.

use crate::error::Problem;
use crate::tmux::{Delivery, Server};
use crate::ui::terminal;

#[derive(clap::Args)]
pub(crate) struct ServerFlags {
    /// The tmux server, as for `tmux -L` [default: the one that `tmux` would use]
    #[arg(long, value_name = "NAME", global = true)]
    socket: Option<String>,
}

impl ServerFlags {
    pub(crate) fn server(&self) -> Result<Server, Problem> {
        Server::new(self.socket.clone(), terminal::warn)
            .map_err(|problem| problem.about("--socket"))
    }
}

#[derive(clap::Args)]
pub(crate) struct DeliveryFlags {
    /// The tmux pane of the agent: `%3`, `work:1.0`, or the whole name of a window or session
    #[arg(long, value_name = "TARGET")]
    pane: String,

    /// Press Enter once after the paste
    #[arg(long)]
    submit: bool,

    /// Paste even into a program that is no known agent, or is not ready for a paste
    #[arg(long)]
    force: bool,
}

impl DeliveryFlags {
    pub(crate) fn delivery(&self) -> Result<Delivery, Problem> {
        let target = self.pane.parse().map_err(|problem: Problem| problem.about("--pane"))?;
        Ok(Delivery { target, submit: self.submit, force: self.force })
    }
}

//! `schedule-prompt send`

use anyhow::Result;

use super::flags::{DeliveryFlags, ServerFlags};
use super::prompt::PromptFlags;
use crate::error::Exit;
use crate::tmux::Payload;
use crate::ui::terminal::{self, DIM, Report};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt send --pane %3 \"every weekday at 9, triage new issues\"
  schedule-prompt send --pane work:1.0 --socket agents --submit --account claude")]
pub(super) struct Args {
    #[command(flatten)]
    delivery: DeliveryFlags,

    #[command(flatten)]
    server: ServerFlags,

    #[command(flatten)]
    prompt: PromptFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let (server, delivery) = (self.server.server()?, self.delivery.delivery()?);
        // The pane is found before gathering, which can be slow and can create an environment.
        let delivery = delivery.pinned(&server)?;
        let prompt = self.prompt.load(self.prompt.request()?, terminal::warn)?.render()?;
        let receipt = delivery.send(&server, &Payload::new(&prompt)?)?;
        Report::default().line(DIM, receipt.to_string()).eprint();
        Ok(Exit::Done)
    }
}

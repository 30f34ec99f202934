//! `schedule-prompt buffer`

use std::num::NonZeroUsize;
use std::path::Path;

use anyhow::Result;

use super::flags::{DeliveryFlags, ServerFlags};
use crate::error::Exit;
use crate::system::file;
use crate::text;
use crate::tmux::{BufferName, Excerpt, Payload, buffer};
use crate::ui::terminal::{self, DIM, Report};
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(after_help = EXAMPLES)]
pub(super) struct Args {
    #[command(subcommand)]
    action: Action,

    #[command(flatten)]
    server: ServerFlags,
}

const EXAMPLES: &str = "\
Examples:
  name=$(schedule-prompt buffer load --name review < review.md)
  schedule-prompt buffer show \"$name\" --max-lines 20
  schedule-prompt buffer paste \"$name\" --pane %3 --submit --keep
  schedule-prompt buffer delete \"$name\"";

#[derive(clap::Subcommand)]
#[command(defer = true)]
enum Action {
    /// Put stdin in a new buffer, and print the buffer's name
    #[command(after_help = EXAMPLES)]
    Load {
        /// The end of the buffer's name [default: prompt]
        #[arg(long = "name", value_name = "LABEL")]
        label: Option<String>,
    },

    /// Paste a buffer into a pane, and delete it
    #[command(after_help = EXAMPLES)]
    Paste {
        /// The name that `buffer load` printed
        name: String,

        #[command(flatten)]
        delivery: DeliveryFlags,

        /// Keep the buffer, to paste it again
        #[arg(long)]
        keep: bool,
    },

    /// Print a buffer
    #[command(after_help = EXAMPLES)]
    Show {
        /// The name that `buffer load` printed
        name: String,

        /// Print only the last N lines, and at most 64 KiB of them
        #[arg(long, value_name = "N", value_parser = line_count)]
        max_lines: Option<NonZeroUsize>,
    },

    /// Delete a buffer
    #[command(after_help = EXAMPLES)]
    Delete {
        /// The name that `buffer load` printed
        name: String,
    },
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let server = self.server.server()?;
        match self.action {
            Action::Load { label } => {
                let name = BufferName::unique(&label.unwrap_or_default())?;
                let payload = Payload::new(&file::read_input(Path::new("-"), Payload::LIMIT)?)?;
                buffer::load(&server, &name, &payload)?;
                terminal::print(&format!("{name}\n"))?;
            }
            Action::Paste { name, delivery, keep } => {
                let (name, delivery) = (name.parse()?, delivery.delivery()?);
                let receipt = buffer::paste(&server, &name, &delivery, keep)?;
                Report::default().line(DIM, receipt.to_string()).eprint();
            }
            Action::Show { name, max_lines } => {
                let excerpt = Excerpt::new(&buffer::read(&server, &name.parse()?)?, max_lines);
                if excerpt.dropped_bytes > 0 {
                    let lines = text::counted(excerpt.dropped_lines, "line");
                    let bytes = text::counted(excerpt.dropped_bytes, "byte");
                    let message = format!("left out the first {bytes} ({lines})");
                    terminal::warn(&Warning::new(Code::BufferTruncated, message));
                }
                terminal::print(&excerpt.text)?;
            }
            Action::Delete { name } => buffer::delete(&server, &name.parse()?)?,
        }
        Ok(Exit::Done)
    }
}

fn line_count(text: &str) -> Result<NonZeroUsize, &'static str> {
    text.parse().map_err(|_| "expected a whole number, 1 or more")
}

//! What a person sees and answers at a terminal.

mod diff;
pub(crate) mod menu;
pub(crate) mod progress;
mod screen;
pub(crate) mod terminal;

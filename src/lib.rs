//! A prompt compiler: facts go in, and the prompt that guides an agent through scheduling
//! cloud routines comes out.
//!
//! The command line is the interface. This library exposes only its entry point, [`main`].

mod claude;
mod cli;
mod context;
mod error;
mod gather;
mod json;
mod prompt;
mod schedule;
mod system;
#[cfg(test)]
mod testing;
mod text;
mod tmux;

pub use cli::main;

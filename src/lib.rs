//! A prompt compiler: facts go in, and the prompt that guides an agent through scheduling
//! cloud routines comes out.
//!
//! The command line is the interface. This library exposes only its entry point, [`main`].

mod claude;
mod cli;
mod context;
mod conversation;
mod error;
mod fixture;
mod front_matter;
mod gather;
mod json;
mod mcp;
mod project;
mod prompt;
mod routine;
mod schedule;
mod service;
mod skill;
mod system;
#[cfg(test)]
mod testing;
mod text;
mod tmux;

pub use cli::main;

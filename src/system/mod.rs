//! The one way to reach files, child processes, signals and the terminal.

pub(crate) mod deadline;
pub(crate) mod file;
pub(crate) mod interrupt;
pub(crate) mod process;
pub(crate) mod scratch;
pub(crate) mod terminal;

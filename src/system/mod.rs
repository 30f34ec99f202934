//! The one way to reach files, child processes, signals and the environment.

pub(crate) mod checkout;
pub(crate) mod deadline;
pub(crate) mod file;
pub(crate) mod folder_lock;
pub(crate) mod git_tree;
pub(crate) mod ignored;
pub(crate) mod interrupt;
pub(crate) mod listing;
pub(crate) mod pipe;
pub(crate) mod process;
pub(crate) mod program;
mod run_bit;
pub(crate) mod scratch;
pub(crate) mod variable;

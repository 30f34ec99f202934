//! Routines on GitHub Actions.
//!
//! Each spec compiles into a [`Workflow`] and a prompt, which [`plan`] puts under `.github/`. Nothing
//! here reads a lock, a login or the network.

mod agent;
mod events;
mod output;
mod versions;
mod workflow;

pub(crate) use self::output::{Difference, plan};
pub(crate) use self::workflow::Workflow;

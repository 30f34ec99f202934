//! Compiling templates into the skills and commands that agents load.

mod body;
mod compile;
mod dialect;
mod facts;
mod live;
mod manifest;
mod name;
mod output;
mod rule;
mod target;

pub(crate) use self::compile::Build;
pub(crate) use self::facts::StoredFacts;
pub(crate) use self::live::{LiveSkill, live_variables, render_live};
pub(crate) use self::output::{Overwrite, Root, check, remove, write};
pub(crate) use self::target::Target;

//! Compiling templates into the skills and commands that agents load.

mod body;
mod build;
mod bundle;
mod codex;
mod compile;
mod dialect;
mod facts;
mod import;
mod launch;
mod manifest;
mod name;
mod root;
mod rules;
pub(crate) mod scheduling;
mod secret;
mod signature;
mod sources;
mod target;

pub(crate) use self::build::{ADVISED_BYTES, ADVISED_LINES, Build};
pub(crate) use self::bundle::FIXTURE_ENDINGS;
pub(crate) use self::facts::{BuildFacts, OUTPUT_LIMIT, live_variables, render_live};
pub(crate) use self::import::{Import, Imported};
pub(crate) use self::manifest::is_manual;
pub(crate) use self::root::Root;
pub(crate) use self::signature::built_from;
pub(crate) use self::sources::note_imported;
pub(crate) use self::target::Target;

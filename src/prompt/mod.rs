//! From a context to the text that an agent reads. All wording lives in `templates/`.

mod built_in;
mod engine;
mod filters;
mod format;
mod variables;

pub(crate) use self::engine::Template;
pub(crate) use self::format::Format;

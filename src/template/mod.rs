//! From a context to the text that an agent reads. All wording lives in `templates/`.

mod arguments;
mod built_in;
mod commands;
mod conversation;
mod cron;
mod declarations;
mod diagnostic;
mod edits;
mod engine;
mod filters;
mod folder;
mod format;
mod guard;
mod header;
mod library;
mod lines;
mod literal;
mod media;
mod outline;
mod pack;
mod piece;
mod placeholder;
mod printing;
mod project;
mod prompt;
mod settings;
mod shell;
mod source;
#[cfg(test)]
mod tests;
mod trace;
mod undeclared;
mod variables;

pub(crate) use self::arguments::argument_names;
pub(crate) use self::built_in::{prompt_files, wording};
pub(crate) use self::commands::Commands;
pub(crate) use self::declarations::Declarations;
pub(crate) use self::folder::TEMPLATE_LIMIT;
pub(crate) use self::format::Format;
pub(crate) use self::header::{CLAUDE_KEYS, TARGET_KEYS, TOOLS_HINT, is_key, is_tool};
pub(crate) use self::library::Library;
pub(crate) use self::literal::literal;
pub(crate) use self::pack::Pack;
pub(crate) use self::placeholder::{
    Argument, Segment, needs_request, request_in_command, segments,
};
pub(crate) use self::project::Project;
pub(crate) use self::prompt::Template;
pub(crate) use self::settings::{Settings, TargetDefinition};
pub(crate) use self::trace::Traced;
pub(crate) use self::undeclared::{check_against, check_declared, check_settings};
pub(crate) use self::variables::Variables;

//! Wrong usage, reported like every other error.

use anyhow::Result;
use clap::Arg;
use clap::builder::UnknownArgumentValueParser;
use clap::error::{ContextKind, ContextValue, ErrorKind};

use crate::error::{Exit, Problem};
use crate::system::pipe;

/// Takes a shared flag away from one command. clap cannot remove a flag, but can call it unknown.
pub(super) fn refused(hint: &'static str) -> impl FnOnce(Arg) -> Arg {
    move |flag| flag.hide(true).value_parser(UnknownArgumentValueParser::suggest(hint))
}

/// Prints help or the version, or turns clap's error into a message and a hint.
pub(super) fn explain(mut cause: clap::Error) -> Result<Exit> {
    if !cause.use_stderr() || cause.kind() == ErrorKind::DisplayHelpOnMissingArgumentOrSubcommand {
        pipe::unless_closed(cause.print())?;
        return Ok(if cause.use_stderr() { Exit::Usage } else { Exit::Done });
    }
    let suggested =
        [ContextKind::SuggestedSubcommand, ContextKind::SuggestedArg, ContextKind::SuggestedValue];
    let hint = match suggested.into_iter().find_map(|kind| cause.remove(kind)) {
        Some(ContextValue::Strings(mut names)) => names.pop(),
        name => name.map(|name| name.to_string()),
    };
    let hint = hint.map(|name| format!("did you mean `{name}`?"));
    let hint = hint.or_else(|| cause.remove(ContextKind::Suggested).map(|tip| tip.to_string()));
    // Once its suggestions are removed, clap renders only the message.
    cause.remove(ContextKind::Suggested);
    cause.remove(ContextKind::Usage);
    let message = cause.with_cmd(&clap::Command::default().disable_help_flag(true)).to_string();
    let hint = hint.unwrap_or_else(|| "add `--help` to see what the command takes".to_owned());
    Err(Problem::usage(message.trim_start_matches("error: ").trim_end(), hint).into())
}

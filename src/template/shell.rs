//! The `shell` function, which gives a command's output, or a placeholder for it.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::path::Path;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use minijinja::value::ValueKind;
use minijinja::{Error, State, Value};
use serde_json::json;

use super::built_in::wording;
use super::placeholder::{self, Segment};
use super::printing::printable;
use super::runtime::{SLOW_CALL, jinja_error};
use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::file::{MIB, size};
use crate::system::process;
use crate::{redact, suggest, text};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const OUTPUT_LIMIT: usize = 4 * MIB;
const SHELLS: [&str; 10] =
    ["sh", "ash", "bash", "dash", "ksh", "zsh", "csh", "tcsh", "fish", "pwsh"];

/// Where the output of commands comes from. Each command is known by its shell line.
#[derive(Debug)]
pub(crate) enum Commands {
    /// Each runs once, so that a template that is rendered again sees the same output.
    Run { outputs: Mutex<BTreeMap<String, String>>, is_powershell: bool },
    /// A fixture gives it.
    Stated(BTreeMap<String, String>),
}

/// `is_own` tells whether the item at an index, or the whole of a string, is free of the request.
pub(super) fn call(
    state: &State,
    command: &Value,
    commands: Option<&Commands>,
    is_own: impl Fn(usize) -> bool,
) -> Result<String, Error> {
    // The fuel covers the sentence that may later replace the placeholder.
    state.consume_fuel(SLOW_CALL)?;
    let is_list = matches!(command.kind(), ValueKind::Seq | ValueKind::Iterable);
    let items = if is_list { command.try_iter()?.collect() } else { vec![command.clone()] };
    let words = items.iter().map(|item| word(state, item)).collect::<Result<Vec<_>, _>>()?;
    let output = || {
        check(&words, is_list && commands.is_some(), is_own)?;
        let line = if is_list { shell_line(&words) } else { words.concat() };
        match commands {
            Some(commands) => commands.output(line.trim(), is_list.then_some(&words)),
            None => Ok(placeholder::shell(&line)),
        }
    };
    output().map_err(jinja_error)
}

fn word(state: &State, item: &Value) -> Result<String, Error> {
    if matches!(item.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) {
        let hint = "give a string or a flat list of words; `+` joins two lists";
        return Err(jinja_error(Problem::new("this is not a word of a command", hint)));
    }
    Ok(printable(state, item)?.to_string())
}

/// Refuses a command in which the request could be a shell's code, the program or an option.
fn check(
    words: &[String],
    may_hold_request: bool,
    is_own: impl Fn(usize) -> bool,
) -> Result<(), Problem> {
    if words.is_empty() {
        return Err(Problem::new("this command has no words", "start the list with a program"));
    }
    let mut takes_options = true;
    for (index, word) in words.iter().enumerate() {
        let is_request = |(_, segment)| matches!(segment, Segment::Request | Segment::Argument(_));
        let has_placeholder =
            placeholder::is_in(word) && placeholder::segments(word).any(is_request);
        if is_own(index) && !has_placeholder {
            takes_options &= word != "--";
        } else if !may_hold_request {
            return Err(Problem::new(
                "this may put the request into a shell line, where it could run as code",
                "write its text in the call; only a list, as in `shell([\"git\", \"log\", request])`, \
                 may hold the request, with `live: true`, `--shell` or a fixture's `shell`",
            ));
        } else if index == 0 {
            let hint = "write the program's name in the call, as the list's first item";
            return Err(Problem::new("the request could choose this command's program", hint));
        } else if is_script_after(&words[..index]) {
            return Err(Problem::new(
                "this may give the request to a shell as its script, where it would run as code",
                "pass it after the script, as in `[\"bash\", \"-c\", 'ls -- \"$1\"', \"bash\", request]`",
            ));
        } else if takes_options && word.starts_with('-') {
            return Err(Problem::new(
                format!("{} may come from the request, and would be an option", text::cited(word)),
                "leave out the `-`, or put a \"--\" before this item in the template",
            ));
        }
        placeholder::check_absent(word)?;
    }
    Ok(())
}

/// Whether the word that follows these would be the script of a shell, or the script's file.
fn is_script_after(words: &[String]) -> bool {
    let is_option = |word: &String| word.starts_with(['-', '+']);
    words.iter().enumerate().any(|(index, word)| {
        if !Path::new(word)
            .file_stem()
            .is_some_and(|name| SHELLS.iter().any(|shell| name == *shell))
        {
            return false;
        }
        let rest = &words[index + 1..];
        // The word after `-o` belongs to that option, as in `-euo pipefail`.
        let is_value = |at: usize| {
            at > 0
                && is_option(&rest[at - 1])
                && !rest[at - 1].starts_with("--")
                && rest[at - 1].ends_with(['o', 'O'])
        };
        let lacks_script =
            rest.iter().enumerate().all(|(at, word)| is_option(word) || is_value(at));
        // A bare name further on may be any program's operand, as in `grep bash FILE`.
        lacks_script && (index == 0 || !rest.is_empty())
    })
}

/// The line from which a POSIX shell reads exactly these words.
fn shell_line(words: &[String]) -> String {
    let quoted = words.iter().enumerate().map(|(index, word)| {
        // A first word with `=` would set a variable.
        let is_plain = |c: char| {
            c.is_ascii_alphanumeric() || "/._-+:,%".contains(c) || (c == '=' && index > 0)
        };
        match !word.is_empty() && word.chars().all(is_plain) {
            true => word.clone(),
            false => format!("'{}'", word.replace('\'', r"'\''")),
        }
    });
    Vec::from_iter(quoted).join(" ")
}

impl Commands {
    /// The output without its final line breaks, as `$(…)` gives it.
    fn output(&self, line: &str, words: Option<&[String]>) -> Result<String, Problem> {
        let output = match self {
            Self::Stated(outputs) => outputs.get(line).cloned().ok_or_else(|| {
                let message = format!("the fixture's `shell` has no output for `{line}`");
                let known = Vec::from_iter(outputs.keys().map(String::as_str));
                Problem::new(message, format!("add it; {}", suggest::hint(line, &known)))
            })?,
            Self::Run { is_powershell: true, .. } if words.is_none() => {
                let hint = "write it as a list, such as `shell([\"pwsh\", \"-Command\", \"…\"])`";
                return Err(Problem::new("a line for `shell: powershell` would run in bash", hint));
            }
            Self::Run { outputs, .. } => {
                let mut outputs = outputs.lock().unwrap_or_else(PoisonError::into_inner);
                if !outputs.contains_key(line) {
                    outputs.insert(line.to_owned(), run(line, words, TIME_LIMIT)?);
                }
                outputs[line].clone()
            }
        };
        Ok(output.trim_end_matches(['\r', '\n']).to_owned())
    }
}

/// Agents run the commands of a built skill in bash, so a line means the same here.
fn run(line: &str, words: Option<&[String]>, limit: Duration) -> Result<String, Problem> {
    let in_bash = ["bash", "-c", "--", line].map(str::to_owned);
    let words = words.unwrap_or(&in_bash);
    let failed = |how: String, hint: &str| {
        Problem::new(format!("the command {} {how}", text::cited(line)), hint)
    };
    let output =
        process::run(process::command(&words[0]).args(&words[1..]), &[], Deadline::after(limit))
            .map_err(|error| match error.kind() {
                ErrorKind::TimedOut => failed(
                    format!("did not finish in {} s", limit.as_secs()),
                    "make it faster, or have the model run it",
                ),
                ErrorKind::NotFound => failed(
                    format!("needs the program {}", text::cited(&words[0])),
                    "install it, or check the PATH",
                ),
                _ => failed(format!("failed: {error}"), "try it by itself"),
            })?;
    if !output.status.success() {
        let said = redact::secrets(output.stderr.trim());
        let how = format!("failed ({}) {}", output.status, text::shortened(&said, 1000));
        let hint = "try it by itself; where it may fail, end a string command with `|| true`";
        return Err(failed(how.trim_end().to_owned(), hint));
    }
    if output.stdout.len() > OUTPUT_LIMIT {
        let how = format!("printed more than {}", size(OUTPUT_LIMIT));
        return Err(failed(how, "have it print less"));
    }
    Ok(String::from_utf8_lossy(&output.stdout).into_owned())
}

/// Replaces each command with a sentence that asks the model to run it.
pub(super) fn describe_commands(text: String) -> Result<String, Problem> {
    if !placeholder::is_in(&text) {
        return Ok(text);
    }
    let described = placeholder::segments(&text).map(|(_, segment)| match segment {
        Segment::Text(text) => Ok(text.to_owned()),
        Segment::Shell(command) => {
            wording("shell", json!({"command": command})).map_err(|error| Problem::of(&error))
        }
        Segment::Request => wording("request", ()).map_err(|error| Problem::of(&error)),
        Segment::Argument(_) => Err(placeholder::unknown_request()),
    });
    described.collect()
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_slow_command_is_ended() {
        let problem = run("sleep 60", None, Duration::from_millis(50)).unwrap_err();
        assert!(problem.message.contains("did not finish"), "{problem}");
    }
}

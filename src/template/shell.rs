//! The `shell` function, which gives a command's output, or a placeholder for it.
//!
//! No part of a command can hold the request until the render has read that. From then on, a part is
//! the template's own only if it is written in the call, from literals and from variables that are as
//! the render got them. So every other route, such as `set`, a macro or another command's output,
//! counts as the request.

use std::mem;
use std::path::Path;

use minijinja::value::{Tuple, ValueKind};
use minijinja::{Environment, Error, State, Value};

use super::placeholder::{self, Segment};
use super::printing::printable;
use super::variables::Variables;
use crate::error::Problem;
use crate::text;

/// This covers the sentence that may later replace the placeholder.
const FUEL: u64 = 1_000;
const SHELLS: [&str; 10] =
    ["sh", "ash", "bash", "dash", "ksh", "zsh", "csh", "tcsh", "fish", "pwsh"];

/// The command that is about to be given to `shell`, and whether it is free of the request: first
/// as a whole, and then each item that is written at its start.
#[derive(Default)]
struct Written(Value, Vec<bool>);

pub(super) fn register(engine: &mut Environment) {
    engine.add_function("_written", written);
    engine.add_function("shell", shell);
}

/// A call is compiled as `shell(_written(command, parts)[0])`, with the variables of each part.
fn written(state: &mut State, command: &Value, parts: Vec<Vec<String>>) -> Value {
    let variables = Variables::of(state);
    let is_own = |name: &String| variables.is_apart_from_request(state, name);
    let parts = parts.iter().map(|names| names.iter().all(is_own)).collect();
    *state.get_or_insert_extension(Written::default()) = Written(command.clone(), parts);
    Tuple::from([command.clone()]).into()
}

fn shell(state: &mut State, command: &Value) -> Result<String, Error> {
    state.consume_fuel(FUEL)?;
    let Written(noted, parts) = mem::take(state.get_or_insert_extension(Written::default()));
    let variables = Variables::of(state);
    let is_own_part = |part: usize| parts.get(part) == Some(&true) && noted == *command;
    let is_own = |item| !variables.has_read_request() || is_own_part(0) || is_own_part(item + 1);

    let is_list = matches!(command.kind(), ValueKind::Seq | ValueKind::Iterable);
    let items = if is_list { command.try_iter()?.collect() } else { vec![command.clone()] };
    let words = items.iter().map(|item| word(state, item)).collect::<Result<Vec<_>, _>>()?;
    check(&words, is_list && variables.commands.is_some(), is_own)?;
    let line = if is_list { shell_line(&words) } else { words.concat() };
    match &variables.commands {
        Some(commands) => Ok(commands.output(line.trim(), is_list.then_some(&words))?),
        None => Ok(placeholder::shell(&line)),
    }
}

fn word(state: &State, item: &Value) -> Result<String, Error> {
    if matches!(item.kind(), ValueKind::Seq | ValueKind::Iterable | ValueKind::Map) {
        let hint = "give a string or a flat list of words; `+` joins two lists";
        return Err(Problem::new("this is not a word of a command", hint).into());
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
    let is_option = |word: &str| word.starts_with(['-', '+']);
    // The word after `-o` belongs to that option, as in `-euo pipefail`.
    let takes_value =
        |word: &str| is_option(word) && !word.starts_with("--") && word.ends_with(['o', 'O']);
    (0..words.len()).any(|index| {
        let name = Path::new(&words[index]).file_stem().unwrap_or_default();
        let mut pairs = words[index..].windows(2);
        // A bare name further on may be any program's operand, as in `grep bash FILE`.
        SHELLS.iter().any(|shell| name == *shell)
            && (index == 0 || index + 1 < words.len())
            && pairs.all(|pair| is_option(&pair[1]) || takes_value(&pair[0]))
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

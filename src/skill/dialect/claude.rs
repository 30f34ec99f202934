//! Claude Code's skills: `$ARGUMENTS` and `` !`command` ``. Only a `$` can be escaped.

use anyhow::Result;

use super::{ADD_A_SPACE, USE_SCRIPT, USE_SHELL};
use crate::skill::body::{Body, starts_a_word};
use crate::template::{Argument, Segment};
use crate::warning::{Code, Warning};

pub(crate) fn shell_line(command: &str) -> String {
    format!("!`{command}`")
}

pub(crate) fn translate(body: &Body) -> Result<String> {
    let (mut out, syntax) = (String::new(), body.syntax);
    let (mut segments, mut previous) = (body.segments().peekable(), None);
    while let Some((start, segment)) = segments.next() {
        match segment {
            Segment::Text(text) if syntax.is_native => out += text,
            Segment::Text(text) => push_escaped(&mut out, body, start, text, previous)?,
            Segment::Request | Segment::Argument(_)
                if !syntax.is_native && ends_in_special_syntax(&out) =>
            {
                let message = "Claude Code would read the request together with the sign before it";
                body.refuse(start, message, ADD_A_SPACE)?;
            }
            Segment::Request => out += "$ARGUMENTS",
            // The short form will do, unless the next text would be read as part of it. Verbatim
            // text spells `$1` itself.
            Segment::Argument(Argument { index, name }) => {
                let after = match segments.peek() {
                    Some((_, Segment::Text(text))) => Some(*text),
                    next => next.is_none().then_some(""),
                };
                out += &match (name, after) {
                    (Some(name), Some(after)) if ends_a_name(after) => format!("${name}"),
                    (None, Some(after)) if !syntax.is_verbatim && !continues_a_number(after) => {
                        format!("${index}")
                    }
                    _ => format!("$ARGUMENTS[{index}]"),
                };
            }
            Segment::Shell(command) => push_command(&mut out, body, start, command)?,
        }
        previous = Some(segment);
    }
    Ok(out)
}

/// Whether this text ends so that a request substituted after it could start a command, or be read
/// as escaped.
fn ends_in_special_syntax(text: &str) -> bool {
    text.ends_with("```")
        || text.ends_with('\\')
        || text.strip_suffix('!').is_some_and(starts_a_word)
}

/// A command goes in a fence if a code span cannot hold it, or if it has lines to itself.
fn push_command(out: &mut String, body: &Body, start: usize, command: &str) -> Result<()> {
    let mut after_dollars = command.split('$').skip(1);
    if after_dollars.any(|after| is_argument(after, body.argument_names)) || command.contains("```")
    {
        let message =
            "Claude Code needs a command without `$1`, an argument's name or three backticks";
        body.refuse(start, message, USE_SCRIPT)?;
    }
    let is_fenced = command.starts_with('\n') || body.syntax.is_verbatim && command.contains('\n');
    if is_fenced && !command.ends_with('`') {
        *out += &format!("```!{command}```");
    } else if command.trim().contains(['`', '\n']) {
        *out += &format!("```!\n{}\n```", command.trim());
    } else if is_in_code_span(out) && starts_a_word(out) {
        let hint = "move it out from between the backticks";
        body.refuse(start, "Claude Code runs no command that starts in a code span", hint)?;
    } else if starts_a_word(out) {
        *out += &shell_line(body.syntax.trim(command));
    } else {
        body.refuse(start, "Claude Code runs a command only after white space", ADD_A_SPACE)?;
    }
    Ok(())
}

/// Adds `text`, which is at `start` in the body, so that it reaches the model as written.
fn push_escaped(
    out: &mut String,
    body: &Body,
    start: usize,
    text: &str,
    previous: Option<Segment>,
) -> Result<()> {
    let follows_request = previous == Some(Segment::Request);
    let index = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    if follows_request && index.is_some_and(|(index, _)| index.parse::<u64>().is_ok()) {
        let message = "Claude Code would read `[…]` as picking one word of the request";
        body.refuse(start, message, ADD_A_SPACE)?;
    }
    let mut copied = 0;
    for (at, sign) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'!' | b'$')) {
        *out += &text[copied..at];
        copied = at;
        let after = &text[at + 1..];
        // The request may be empty, or end in a space.
        let follows_space = starts_a_word(out)
            || at == 0 && matches!(previous, Some(Segment::Request | Segment::Argument(_)));
        let opens_a_span = after.starts_with('`') && !after.starts_with("``");
        if sign == b'!'
            && (out.ends_with("```") || opens_a_span && follows_space && !is_in_code_span(out))
        {
            let message = "Claude Code would run what follows this `!` as a command, and has no escape for it";
            body.refuse(start + at, message, USE_SHELL)?;
        }
        if sign == b'$' && !body.syntax.is_verbatim && is_argument(after, body.argument_names) {
            if out.ends_with('\\') {
                let message = "Claude Code cannot be given a backslash before `$1` or `$ARGUMENTS`";
                let hint = "remove the backslash: the build escapes the `$` itself";
                body.refuse(start + at, message, hint)?;
            }
            out.push('\\');
        }
    }
    *out += &text[copied..];
    Ok(())
}

/// A warning at the first `$ARGUMENTS`, which the build escapes. A `$0` or `$1` counts too, in a
/// skill that has a hint for its arguments and no placeholder for them.
pub(crate) fn literal_argument(body: &Body, has_hint: bool) -> Option<Warning> {
    if body.syntax.is_verbatim {
        return None;
    }
    let is_placeholder = |(_, segment)| matches!(segment, Segment::Request | Segment::Argument(_));
    let lacks_arguments = has_hint && !body.segments().any(is_placeholder);
    body.find("$").find_map(|(at, after)| {
        let (written, meant) = match after.split_at_checked(1)? {
            _ if after.starts_with("ARGUMENTS") => ("ARGUMENTS", "request".to_owned()),
            (index @ ("0" | "1"), rest) if lacks_arguments && !continues_a_number(rest) => {
                (index, format!("args[{index}]"))
            }
            _ => return None,
        };
        let message = format!("`${written}` stays literal text; `{{{{ {meant} }}}}` is filled in");
        Some(Warning::new(Code::LiteralArguments, message).at(body.place(at)))
    })
}

/// Whether what comes after `before` is surely inside single backticks, as the `!` of `` `-> !` `` is.
/// A placeholder earlier on the line could bring a backtick of its own.
pub(crate) fn is_in_code_span(before: &str) -> bool {
    const LONGEST_LINE: usize = 4096;
    let near = &before[before.floor_char_boundary(before.len().saturating_sub(LONGEST_LINE))..];
    let line = near.rsplit('\n').next().unwrap_or_default();
    line.len() < LONGEST_LINE
        && line.matches('`').count() % 2 == 1
        && !line.contains("``")
        && !line.contains('$')
}

/// Whether Claude Code reads this `$` as an argument, and so treats a backslash before it as an
/// escape.
fn is_argument(after_dollar: &str, names: &[String]) -> bool {
    after_dollar.starts_with("ARGUMENTS")
        || after_dollar.starts_with(|c: char| c.is_ascii_digit())
        || leading_name(after_dollar, names).is_some()
}

/// The index of the longest of `names` that is the whole first word of `text`.
pub(crate) fn leading_name(text: &str, names: &[String]) -> Option<usize> {
    let fits = |index: &usize| text.strip_prefix(&names[*index]).is_some_and(ends_a_name);
    (0..names.len()).filter(fits).max_by_key(|index| names[*index].len())
}

/// Whether the text after a `$1` makes it part of a longer word or number, as in `$1st` or `$1.50`.
fn continues_a_number(after: &str) -> bool {
    let digits = after.strip_prefix(['.', ',']);
    after.starts_with(is_name_char)
        || digits.is_some_and(|digits| digits.starts_with(char::is_numeric))
}

pub(crate) fn is_name_char(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

fn ends_a_name(after: &str) -> bool {
    !after.starts_with(|c| is_name_char(c) || c == '[')
}

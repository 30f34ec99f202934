//! Gemini CLI's commands: `{{args}}` and `!{command}`, with no way to escape either.

use anyhow::Result;

use super::{ADD_A_SPACE, USE_SCRIPT, USE_SHELL, prose};
use crate::skill::body::Body;
use crate::template::Segment;

pub(crate) fn shell_line(command: &str) -> String {
    format!("!{{{command}}}")
}

pub(crate) fn translate(body: &Body) -> Result<String> {
    let (mut out, syntax) = (String::new(), body.syntax);
    let split = "put a space inside it, or leave this target out with `targets:`";
    for (sign, hint) in [("{{args}}", split), ("!{", USE_SHELL), ("@{", split)] {
        if let Some((at, _)) = body.find(sign).next().filter(|_| !syntax.is_native) {
            let message = format!("Gemini CLI would expand `{sign}`, and has no escape for it");
            body.refuse(at, &message, hint)?;
        }
    }
    for (start, segment) in body.segments() {
        let refuse = |message, hint| body.refuse(start, message, hint);
        match segment {
            Segment::Text(text) => out += text,
            Segment::Request if out.ends_with(['!', '@']) && !syntax.is_native => {
                let message = "Gemini CLI would read the request together with the sign before it";
                refuse(message, ADD_A_SPACE)?;
            }
            Segment::Request => out += "{{args}}",
            // Gemini CLI does not split the request into arguments, and appends it to a prompt that
            // has no placeholder.
            Segment::Argument(argument) => out += &prose::describe(argument),
            Segment::Shell(command) if !has_balanced_braces(command) => {
                refuse("Gemini CLI needs a command's braces to be balanced", USE_SCRIPT)?;
            }
            Segment::Shell(command) if command.contains("@{") && !syntax.is_native => {
                refuse("Gemini CLI would expand the `@{` in this command", USE_SCRIPT)?;
            }
            Segment::Shell(_) if syntax.is_powershell => {
                let hint = "leave this target out with `targets:`";
                refuse("Gemini CLI cannot be told to use PowerShell", hint)?;
            }
            Segment::Shell(command) => out += &shell_line(syntax.trim(command)),
        }
    }
    Ok(out)
}

/// Refuses `@{path}` in text that was written for Gemini CLI, since no other agent attaches the file.
pub(crate) fn refuse_attachments(body: &Body) -> Result<()> {
    let Some((at, _)) = body.find("@{").next() else { return Ok(()) };
    let hint = "ask the model to read it, or leave this target out with `targets:`";
    Ok(body.refuse(at, "only Gemini CLI attaches what `@{…}` names", hint)?)
}

fn has_balanced_braces(command: &str) -> bool {
    let depth = command.chars().try_fold(0_usize, |depth, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

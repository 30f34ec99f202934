//! How each agent spells arguments and commands, and what it would misread in plain text.

use anyhow::Result;

use super::body::{Body, Piece, starts_a_word};
use super::{Target, rule};
use crate::error::Problem;
use crate::prompt;
use crate::text;

/// A body in one agent's syntax.
#[derive(Default)]
pub(super) struct Translation {
    pub(super) text: String,
    /// What the skill must allow for its commands to run.
    pub(super) rules: Vec<String>,
    pub(super) warnings: Vec<String>,
}

/// Text that cannot be delivered as written, `offset` bytes into its piece.
struct Misreading {
    offset: usize,
    message: String,
    hint: &'static str,
}

const SEPARATE: &str = "put a space between them, or leave this target out with `targets:`";
const USE_SCRIPT: &str = "move the command into a script, and run that";
const USE_SHELL: &str = "to run a command, write `{{ shell(\"COMMAND\") }}`; \
    to show the text, put a space inside it, or leave this target out with `targets:`";

fn misread<T>(
    offset: usize,
    message: impl Into<String>,
    hint: &'static str,
) -> Result<T, Misreading> {
    Err(Misreading { offset, message: message.into(), hint })
}

impl Translation {
    pub(super) fn new(body: &Body, target: Target) -> Result<Self> {
        let mut translation = Self::default();
        let mut follows_request = false;
        for (start, piece) in body.pieces() {
            let added = match target {
                _ if piece == Piece::Shell("") => {
                    misread(0, "this command is empty", "write `{{ shell(\"COMMAND\") }}`")
                }
                Target::Claude => translation.add_for_claude(piece, follows_request),
                Target::Gemini => translation.add_for_gemini(piece),
                Target::Agents => Ok(translation.add_in_words(piece)?),
            };
            added.map_err(|it| {
                Problem::new(it.message, it.hint).at(body.place(start + it.offset))
            })?;
            if target == Target::Claude {
                let placed = |(offset, remark)| format!("{}: {remark}", body.place(start + offset));
                translation.warnings.extend(surprises_in_claude(piece).into_iter().map(placed));
            }
            follows_request = piece == Piece::Request;
        }
        Ok(translation)
    }

    /// The specification has no placeholders, so nothing needs escaping.
    fn add_in_words(&mut self, piece: Piece) -> Result<()> {
        self.text += &match piece {
            Piece::Text(text) => text.to_owned(),
            Piece::Request => prompt::wording("request", ())?,
            Piece::Shell(command) => {
                prompt::wording("shell", serde_json::json!({"command": command}))?
            }
        };
        Ok(())
    }

    fn add_for_claude(&mut self, piece: Piece, follows_request: bool) -> Result<(), Misreading> {
        match piece {
            Piece::Text(text) => return self.add_text_for_claude(text, follows_request),
            Piece::Request => {
                let could_open_a_command = self.text.ends_with("```")
                    || self.text.strip_suffix('!').is_some_and(starts_a_word);
                if could_open_a_command || self.text.ends_with('\\') {
                    let message =
                        "Claude Code would read the request together with the sign before it";
                    return misread(0, message, SEPARATE);
                }
                self.text += "$ARGUMENTS";
            }
            Piece::Shell(command) => {
                if !starts_a_word(&self.text) {
                    return misread(
                        0,
                        "Claude Code runs a command only after white space",
                        SEPARATE,
                    );
                }
                let has_placeholder = command.split('$').skip(1).any(is_claude_placeholder);
                if has_placeholder || command.contains(['`', '\n']) {
                    let message =
                        "Claude Code needs a command on one line, without a backtick or `$1`";
                    return misread(0, message, USE_SCRIPT);
                }
                self.text += &format!("!`{command}`");
                self.rules.extend(rule::rules_for(command));
            }
        }
        Ok(())
    }

    fn add_text_for_claude(&mut self, text: &str, follows_request: bool) -> Result<(), Misreading> {
        let index = text.strip_prefix('[').and_then(|rest| rest.split_once(']'));
        if follows_request && index.is_some_and(|(index, _)| index.parse::<u64>().is_ok()) {
            return misread(
                0,
                "Claude Code would read `[…]` as picking one word of the request",
                SEPARATE,
            );
        }
        for (offset, c) in text.char_indices() {
            let after = &text[offset + c.len_utf8()..];
            // The request may be empty, or end in a space.
            let starts_a_word = || starts_a_word(&self.text) || (follows_request && offset == 0);
            let opens_a_span = after.strip_prefix('`').is_some_and(|rest| !rest.starts_with('`'));
            if c == '!' && (self.text.ends_with("```") || opens_a_span && starts_a_word()) {
                let message = "Claude Code would run what follows this `!` as a command, and has no escape for it";
                return misread(offset, message, USE_SHELL);
            }
            if c == '$' && is_claude_placeholder(after) {
                if self.text.ends_with('\\') {
                    let message =
                        "Claude Code cannot be given a backslash before `$1` or `$ARGUMENTS`";
                    return misread(
                        offset,
                        message,
                        "remove the backslash: the build escapes the `$` itself",
                    );
                }
                self.text.push('\\');
            }
            self.text.push(c);
        }
        Ok(())
    }

    fn add_for_gemini(&mut self, piece: Piece) -> Result<(), Misreading> {
        match piece {
            Piece::Text(text) => {
                let signs = ["{{args}}", "!{", "@{"].into_iter();
                if let Some((offset, sign)) =
                    signs.filter_map(|sign| Some((text.find(sign)?, sign))).min()
                {
                    let message = format!(
                        "Gemini CLI would expand {}, and has no escape for it",
                        text::cited(sign)
                    );
                    let put_a_space =
                        "put a space inside it, or leave this target out with `targets:`";
                    return misread(
                        offset,
                        message,
                        if sign == "!{" { USE_SHELL } else { put_a_space },
                    );
                }
                self.text += text;
            }
            Piece::Request if self.text.ends_with(['!', '@']) => {
                let message = "Gemini CLI would read the request together with the sign before it";
                return misread(0, message, SEPARATE);
            }
            Piece::Request => self.text += "{{args}}",
            Piece::Shell(command) if !has_balanced_braces(command) => {
                let message = "Gemini CLI needs a command's braces to be balanced";
                return misread(0, message, USE_SCRIPT);
            }
            Piece::Shell(command) if command.contains("@{") => {
                return misread(0, "Gemini CLI would expand the `@{` in this command", USE_SCRIPT);
            }
            Piece::Shell(command) => self.text += &format!("!{{{command}}}"),
        }
        Ok(())
    }
}

fn is_claude_placeholder(after_dollar: &str) -> bool {
    after_dollar.starts_with("ARGUMENTS") || after_dollar.starts_with(|c: char| c.is_ascii_digit())
}

/// Text that builds, but may not do what its author meant.
fn surprises_in_claude(piece: Piece) -> Vec<(usize, String)> {
    let text = match piece {
        Piece::Text(text) => text,
        Piece::Shell(command) => {
            return Vec::from_iter(rule::caveat(command).map(|it| (0, it.to_owned())));
        }
        Piece::Request => return Vec::new(),
    };
    let replaced =
        ["SKILL_DIR", "PROJECT_DIR", "SESSION_ID", "EFFORT"].into_iter().filter_map(|name| {
            let variable = format!("${{CLAUDE_{name}}}");
            let remark = format!(
                "Claude Code replaces `{variable}` with its value, and has no escape for it"
            );
            Some((text.find(&variable)?, remark))
        });
    let literal = "`$ARGUMENTS` stays literal text; `{{ request }}` takes the arguments";
    replaced.chain(text.find("$ARGUMENTS").map(|offset| (offset, literal.to_owned()))).collect()
}

fn has_balanced_braces(command: &str) -> bool {
    let depth = command.chars().try_fold(0_usize, |depth, c| match c {
        '{' => Some(depth + 1),
        '}' => depth.checked_sub(1),
        _ => Some(depth),
    });
    depth == Some(0)
}

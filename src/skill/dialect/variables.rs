//! Claude Code's `${CLAUDE_…}` variables. A shell reads one that nothing filled in as empty, so
//! `${CLAUDE_SKILL_DIR}/tmp` would be `/tmp`.

use anyhow::{Result, bail};
use serde_json::json;

use super::claude::is_name_char;
use crate::error::Problem;
use crate::skill::body::Body;
use crate::skill::target::Target;
use crate::template;

const NAMES: [&str; 6] =
    ["SKILL_DIR", "PROJECT_DIR", "SESSION_ID", "EFFORT", "PLUGIN_ROOT", "PLUGIN_DATA"];

/// Each use of a variable in `text`, with its offset.
pub(crate) fn uses(text: &str) -> impl Iterator<Item = (usize, &str)> {
    // `contains` is several times as fast as a search that gives the offset.
    let searched = if text.contains("CLAUDE_") { text } else { "" };
    searched.match_indices("CLAUDE_").filter_map(move |(at, prefix)| {
        let name = text[at + prefix.len()..].split(|c| !is_name_char(c)).next()?;
        let has_dollar = ["$", "${"].iter().any(|sign| text[..at].ends_with(sign));
        (has_dollar && NAMES.contains(&name)).then_some((at, name))
    })
}

/// The [`uses`] that an agent leaves as they are in this `form` of file.
pub(crate) fn unfilled(text: &str, form: Target) -> impl Iterator<Item = (usize, &str)> {
    uses(text).filter(move |(_, name)| match form {
        Target::Claude => name.starts_with("PLUGIN_"),
        Target::Plugin => false,
        Target::Agents | Target::Gemini => true,
    })
}

/// Replaces the variables in `text`, which is the translation of `body`, or refuses them. A reader of
/// Agent Skills knows the skill's folder and the project's, so a sentence asks it to fill those in.
pub(crate) fn translate(
    body: &Body,
    mut text: String,
    form: Target,
    target: &str,
) -> Result<String> {
    let mut described = Vec::new();
    for (at, name) in unfilled(body.text(), form) {
        let is_plain = body.text()[..at].ends_with('{')
            && body.text()[at..].starts_with(&format!("CLAUDE_{name}}}"));
        if form != Target::Agents || !is_plain || !NAMES[..2].contains(&name) {
            bail!(refusal(name, target).at(body.place(at)));
        }
        if !described.contains(&name) {
            // A shell that is given this unreplaced fails, as there is no such file to read from.
            text = text.replace(&format!("${{CLAUDE_{name}}}"), &format!("<{name}>"));
            described.push(name);
        }
    }
    if described.is_empty() {
        return Ok(text);
    }
    let sentence = template::wording("folders", json!({"names": described}));
    Ok(format!("{}\n\n{}", sentence.trim_end(), text.trim_start_matches('\n')))
}

pub(crate) fn refusal(name: &str, target: &str) -> Problem {
    let hint = if name.starts_with("PLUGIN_") {
        "only a plugin has it: write `targets = [\"plugin\"]` in the project's schedule-prompt.toml, \
         or `targets: [plugin]` in this template"
    } else {
        "leave this target out with `targets:`, or write other text for it under `{% if skill == … %}`"
    };
    Problem::new(format!("nothing fills in `CLAUDE_{name}` here for the `{target}` target"), hint)
}

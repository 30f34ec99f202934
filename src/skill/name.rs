//! A skill's name, as the Agent Skills specification allows it.

use std::str::FromStr;

use super::target::Target;
use crate::error::Problem;
use crate::system::file;
use crate::{normalize, text};

const LONGEST: usize = 64;

/// Lower-case letters and digits, with single hyphens between them, which is also safe as a file name.
#[derive(Clone, Debug, PartialEq, Eq, Hash, derive_more::Display)]
pub(super) struct Name(String);

impl Name {
    /// The name that is most like this text, if it has any letter or digit.
    pub(super) fn nearest(text: &str) -> Option<Self> {
        Some(Self(normalize::slug(text, LONGEST))).filter(|name| !name.0.is_empty())
    }

    /// Refuses a name under which the target's agent would load no skill.
    pub(super) fn check_loads_in(&self, target: Target) -> Result<(), Problem> {
        let reason = match (target, self.as_str()) {
            (Target::Claude, "synced" | "anthropic-skills") => {
                format!("Claude Code keeps the name `{self}` for itself, and loads no such skill")
            }
            // Codex loads no `café`, and Gemini CLI calls it `/caf_`.
            (Target::Agents | Target::Gemini, name) if !name.is_ascii() => {
                format!("Codex and Gemini CLI do not answer to `{self}`, which is not ASCII")
            }
            (_, name) if file::is_device(name) => {
                format!("Windows keeps the name `{self}` for a device, and can hold no such file")
            }
            _ => return Ok(()),
        };
        let hint = "give it another `name`, or leave this target out with `targets:`";
        Err(Problem::new(reason, hint))
    }

    pub(super) fn as_str(&self) -> &str {
        &self.0
    }
}

impl FromStr for Name {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        let nearest = Self::nearest(typed);
        nearest.clone().filter(|name| name.0 == typed).ok_or_else(|| {
            let rule = format!("use up to {LONGEST} lower-case letters, digits and single hyphens");
            let example = nearest.as_ref().map_or("my-skill", Self::as_str);
            let hint = format!("write `name: {example}` in the front matter");
            Problem::new(format!("{} is not a skill name: {rule}", text::cited(typed)), hint)
        })
    }
}

//! `agents/openai.yaml`, which is where Codex looks for what Claude Code reads in front matter.

use anyhow::Result;
use serde_json::Value;

use crate::error::Problem;
use crate::ownership::Contents;
use crate::system::file::Mode;

pub(super) const SETTINGS_FILE: &str = "agents/openai.yaml";
const IMPLICIT: &str = "allow_implicit_invocation";

/// The settings that stop Codex's model from invoking the skill, added to any of its `own`.
pub(super) fn manual_settings(own: Option<&Contents>) -> Result<Contents> {
    let mut settings = read(own.map_or(&[], Contents::bytes))?;
    settings["policy"][IMPLICIT] = false.into();
    let mode = own.map_or(Mode::PLAIN, |own| own.mode);
    Ok(Contents::text(serde_saphyr::to_string(&settings)?).with_mode(mode))
}

/// Whether these settings stop Codex's model from invoking the skill.
pub(super) fn is_manual(settings: &[u8]) -> Result<bool, Problem> {
    Ok(read(settings)?["policy"][IMPLICIT] == false)
}

fn read(bytes: &[u8]) -> Result<Value, Problem> {
    let is_mapping = |value: &Value| value.is_object() || value.is_null();
    let settings = serde_saphyr::from_str(&encoding_rs::UTF_8.decode(bytes).0).ok();
    settings.filter(|all| is_mapping(all) && is_mapping(&all["policy"])).ok_or_else(|| {
        let message =
            format!("the skill's {SETTINGS_FILE} cannot be read, so its policy is unknown");
        Problem::new(message, "make it valid YAML, with a mapping as its `policy`")
    })
}

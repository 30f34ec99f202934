//! `agents/openai.yaml`, which is where Codex looks for what Claude Code reads in front matter.

use anyhow::{Context as _, Result};
use serde_json::{Map, Value, json};

use crate::error::Problem;
use crate::ownership::Contents;
use crate::system::file::Mode;

pub(super) const SETTINGS_FILE: &str = "agents/openai.yaml";

/// The settings that stop Codex's model from invoking the skill, added to any of its `own`.
pub(super) fn manual_settings(own: Option<&Contents>) -> Result<Contents> {
    let invalid = || {
        let message = format!("the skill's {SETTINGS_FILE} cannot take `disable-model-invocation`");
        Problem::new(message, "make it valid YAML, with a mapping as its `policy`")
    };
    let settings: Option<Map<String, Value>> = own
        .map(Contents::bytes)
        .map_or(Ok(None), serde_saphyr::from_slice)
        .with_context(invalid)?;
    let mut settings = settings.unwrap_or_default();
    let policy = settings.entry("policy").or_insert(json!({})).as_object_mut();
    policy.with_context(invalid)?.insert("allow_implicit_invocation".into(), false.into());
    let mode = own.map_or(Mode::PLAIN, |own| own.mode);
    Ok(Contents::text(serde_saphyr::to_string(&settings)?).with_mode(mode))
}

/// Whether these settings stop Codex's model from invoking the skill.
pub(super) fn is_manual(settings: &[u8]) -> bool {
    let settings = serde_saphyr::from_str::<Value>(&String::from_utf8_lossy(settings));
    settings.is_ok_and(|settings| settings["policy"]["allow_implicit_invocation"] == false)
}

//! The hooks through which a live skill gets its request exactly, with no shell in between.

use std::path::Path;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use super::Claude;
use crate::error::Problem;
use crate::input::json;
use crate::system::file::{self, MIB};
use crate::system::{program, variable};

/// Where a plugin keeps its hooks. A skill's folder is a plugin too, if it has a manifest.
pub(crate) const FILE: &str = "hooks/hooks.json";
pub(crate) const MANIFEST_FILE: &str = ".claude-plugin/plugin.json";

/// The event for a skill that the user types.
const TYPED: &str = "UserPromptExpansion";
/// The event for a skill that the model starts. An earlier one would run commands before the user
/// has allowed the skill.
const STARTED: &str = "PostToolUse";

/// Adds hooks to the contents of a [`FILE`], which run this program with `args` for the skill `name`.
pub(crate) fn add(hooks: &mut Value, name: &str, args: &[String]) -> Result<()> {
    for (event, matcher) in [(TYPED, &*format!("(^|:){name}$")), (STARTED, "Skill")] {
        let events = hooks.as_object_mut().map(|file| file.entry("hooks").or_insert(json!({})));
        let list = events.and_then(Value::as_object_mut);
        let list = list.and_then(|events| events.entry(event).or_insert(json!([])).as_array_mut());
        let hint = r#"write it as `{"hooks": {"EVENT": […]}}`"#;
        let hook = json!({"type": "command", "command": program::NAME, "args": args});
        list.with_context(|| {
            Problem::new(format!("{FILE} cannot take a live skill's hook"), hint)
        })?
        .push(json!({"matcher": matcher, "hooks": [hook]}));
    }
    Ok(())
}

/// One use of a skill, as a hook is told of it.
pub(crate) struct Invocation {
    event: &'static str,
    pub(crate) request: String,
}

impl Invocation {
    /// Reads the hook's input. Gives `None` unless Claude Code is starting the very skill `name`
    /// that this hook came with.
    pub(crate) fn read(name: &str, is_in_plugin: bool) -> Result<Option<Self>> {
        let source = json::without_lone_surrogates(&file::read_input(Path::new("-"), 16 * MIB)?);
        let input: Value = json::parse(&source, "the hook's input")?;
        let (event, command, request) = match input["hook_event_name"].as_str() {
            Some(TYPED) => (TYPED, &input["command_name"], &input["command_args"]),
            _ => (STARTED, &input["tool_response"]["commandName"], &input["tool_input"]["args"]),
        };
        let root = variable::path("CLAUDE_PLUGIN_ROOT").unwrap_or_default();
        let is_ours = if is_in_plugin {
            let manifest = file::read_text_if_present(&root.join(MANIFEST_FILE), MIB)?;
            let manifest = json::value_or_null(manifest.unwrap_or_default().as_bytes());
            manifest["name"].as_str().is_some_and(|plugin| *command == format!("{plugin}:{name}"))
        } else {
            // The user's own skill hides a project's of the same name, but not that one's hooks.
            let own = Claude::config_dir().map(|dir| dir.join("skills").join(name));
            let own = own.and_then(|own| own.canonicalize().ok());
            command == name && own.is_none_or(|own| own == file::real_path(&root))
        };
        let request = request.as_str().unwrap_or_default().to_owned();
        Ok(is_ours.then_some(Self { event, request }))
    }

    /// What the hook prints to give the model this text beside the skill's body.
    pub(crate) fn answer(&self, text: &str) -> Value {
        json!({"hookSpecificOutput": {"hookEventName": self.event, "additionalContext": text}})
    }
}

//! Extra arguments for a headless turn, checked against those that the turn sets itself.

use std::path::{self, Component, Path, Prefix};

use anyhow::{Context as _, Result, bail};
use serde_json::Value;

use super::Settings;
use crate::error::Problem;
use crate::input::json;
use crate::system::file::{self, MIB};
use crate::text;

const RESERVED: [(&str, &str); 5] = [
    ("--input-format", "leave it out: the prompt goes to Claude Code as text"),
    ("--output-format", "leave it out, or pipe `schedule-prompt render` into `claude -p` yourself"),
    ("--permission-prompt-tool", "leave it out: this program serves that tool"),
    ("--resume", "put `--resume ID` before the `--`"),
    ("-r", "put `--resume ID` before the `--`"),
];

#[derive(Clone, Debug, Default)]
pub(crate) struct Arguments {
    /// The arguments that are passed on as they are.
    pub(super) words: Vec<String>,
    /// Claude Code keeps only the last `--settings`, so they are all taken out and merged here.
    pub(super) settings: Settings,
}

impl Arguments {
    pub(crate) fn parse(words: Vec<String>) -> Result<Self> {
        let mut arguments = Self::default();
        let mut words = words.into_iter().peekable();
        // Claude Code would run a leading positional argument as a subcommand, or put it ahead of
        // the prompt.
        if let Some(word) = words.next_if(|word| !word.starts_with('-')) {
            let message = format!("{} is not a flag for Claude Code", text::cited(&word));
            bail!(Problem::usage(message, "put the request before the `--`"));
        }
        while let Some(word) = words.next() {
            let (flag, attached) = word.split_once('=').unzip();
            let flag = flag.unwrap_or(&word);
            if let Some((_, hint)) = RESERVED.iter().find(|(reserved, _)| *reserved == flag) {
                let message = format!("`{flag}` cannot be passed on to Claude Code");
                bail!(Problem::usage(message, *hint));
            } else if flag != "--settings" {
                arguments.words.push(word);
            } else if let Some(value) = attached.map(str::to_owned).or_else(|| words.next()) {
                arguments.settings.merge(read_settings(&value)?);
            } else {
                let hint = "give it a file or a JSON object";
                bail!(Problem::usage(format!("`{flag}` has no value"), hint));
            }
        }
        Ok(arguments)
    }

    pub(crate) fn keeps_session(&self) -> bool {
        !self.words.iter().any(|word| word == "--no-session-persistence")
    }

    /// The settings that a turn with these arguments loads. A broken file is skipped, since Claude
    /// Code reports it.
    pub(super) fn loaded_settings(&self) -> Settings {
        let mut loaded = Settings::default();
        for (source, settings) in [
            ("user", Settings::of_user()),
            ("project", Settings::read(Path::new(".claude/settings.json"))),
            ("local", Settings::read(Path::new(".claude/settings.local.json"))),
        ] {
            if self.loads_settings_from(source) {
                loaded.merge(settings.unwrap_or_default());
            }
        }
        loaded.merge(self.settings.clone());
        loaded
    }

    fn loads_settings_from(&self, source: &str) -> bool {
        let sources = self.words.iter().enumerate().rev().find_map(|(index, word)| {
            match word.strip_prefix("--setting-sources")? {
                "" => self.words.get(index + 1).map(String::as_str),
                attached => attached.strip_prefix('='),
            }
        });
        sources.is_none_or(|sources| sources.split(',').any(|name| name.trim() == source))
    }
}

fn read_settings(value: &str) -> Result<Settings> {
    if value.trim_start().starts_with('{') {
        return Ok(json::parse(value, "--settings")?);
    }
    let path = Path::new(value);
    let mut settings = json::parse(&file::read_text(path, 16 * MIB)?, value)?;
    let path = path::absolute(path).context("cannot find the current folder")?;
    anchor_rules(&mut settings, file::folder_of(&path));
    Ok(settings)
}

/// Makes rules such as `Read(/x)` absolute. They are relative to the file that holds them, and
/// the merged file is in another folder.
fn anchor_rules(Settings(settings): &mut Settings, folder: &Path) {
    const PATH_TOOLS: [&str; 6] = ["Edit", "Glob", "Grep", "NotebookEdit", "Read", "Write"];
    let Some(Value::Object(permissions)) = settings.get_mut("permissions") else { return };
    for rule in permissions.values_mut().filter_map(Value::as_array_mut).flatten() {
        if let Some((tool, rest)) = rule.as_str().and_then(|rule| rule.split_once("(/"))
            && PATH_TOOLS.contains(&tool)
            && !rest.starts_with('/')
        {
            *rule = format!("{tool}(/{}/{rest}", as_pattern(folder)).into();
        }
    }
}

/// An absolute path as the gitignore pattern that matches it alone. `C:\a` is written `/c/a`.
fn as_pattern(folder: &Path) -> String {
    let mut names = Vec::new();
    for component in folder.components() {
        match component {
            Component::Prefix(prefix) => names.push(match prefix.kind() {
                Prefix::Disk(drive) | Prefix::VerbatimDisk(drive) => {
                    char::from(drive).to_lowercase().to_string()
                }
                _ => prefix.as_os_str().to_string_lossy().replace('\\', "/"),
            }),
            Component::Normal(name) => names.push(escaped(&name.to_string_lossy())),
            Component::ParentDir => _ = names.pop(),
            Component::RootDir | Component::CurDir => {}
        }
    }
    names.iter().flat_map(|name| ["/", name]).collect()
}

/// Claude Code takes one level of backslashes off a rule before it reads the pattern.
/// A `?` stays a wildcard, which matches itself too: escaped, it would match nothing.
fn escaped(name: &str) -> String {
    let name = name.replace('\\', r"\\\\");
    ['[', ']', '*'].into_iter().fold(name, |name, c| name.replace(c, &format!(r"\\{c}")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn every_settings_flag_is_taken_out_and_merged() {
        let first = r#"{"model": "a", "hooks": {"PreToolUse": [1], "Stop": [2]}}"#;
        let second = r#"--settings={"model": "b=c", "hooks": {"PreToolUse": [3]}}"#;
        let words = ["--settings", first, "--mcp-config", "m.json", second];
        let arguments = Arguments::parse(words.map(String::from).into()).unwrap();
        assert_eq!(arguments.words, ["--mcp-config", "m.json"]);
        let merged = json!({"model": "b=c", "hooks": {"PreToolUse": [1, 3], "Stop": [2]}});
        assert_eq!(Value::from(arguments.settings.0), merged);
    }

    #[test]
    #[cfg(unix)]
    fn only_a_rule_relative_to_its_file_is_anchored() {
        let rules = |first| {
            let deny = [first, "Read(//etc/x)", "Read(./x)", "Bash(/bin/rm *)"];
            json!({"permissions": {"deny": deny, "defaultMode": "plan"}})
        };
        let mut settings = serde_json::from_value(rules("Edit(/keys/(old))")).unwrap();
        anchor_rules(&mut settings, Path::new("/home/me"));
        assert_eq!(Value::from(settings.0), rules("Edit(//home/me/keys/(old))"));
    }
}

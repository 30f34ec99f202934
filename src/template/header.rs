//! A template's front matter, and the names that it may hold.

use super::arguments::argument_names;
use super::declarations::Declarations;
use super::format;
use super::settings::Settings;
use crate::error::Problem;
use crate::input::front_matter::{FrontMatter, Parts};

const KEYS: [&str; 15] = [
    "name",
    "description",
    "argument-hint",
    "allowed-tools",
    "api",
    "variables",
    "vars",
    "targets",
    "license",
    "compatibility",
    "metadata",
    "version",
    "verbatim",
    "live",
    "account",
];

/// Settings that only Claude Code has. They pass into its skills unchanged.
pub(crate) const CLAUDE_KEYS: [&str; 13] = [
    "when_to_use",
    "disable-model-invocation",
    "user-invocable",
    "model",
    "effort",
    "context",
    "agent",
    "paths",
    "hooks",
    "arguments",
    "disallowed-tools",
    "background",
    "shell",
];

/// Each of these holds keys for the target of that name alone.
pub(crate) const TARGET_KEYS: [&str; 4] = ["claude", "agents", "gemini", "plugin"];

pub(crate) const TOOLS_HINT: &str =
    "name each tool, with commas between them and no curly quotes: `[Bash, Read]`";

/// Built-in tools start with a capital, and others have a prefix, as in `mcp__a` or `preset:default`.
/// A pattern in brackets may follow the name.
pub(crate) fn is_tool(rule: &str) -> bool {
    let name = rule.split('(').next().unwrap_or(rule);
    let is_built_in = name.starts_with(|c: char| c.is_ascii_uppercase())
        && name.chars().all(|c| c.is_ascii_alphanumeric());
    let has_prefix = name.starts_with(char::is_alphabetic)
        && name.contains(['_', ':'])
        && name.chars().all(|c| c.is_ascii_graphic() && !"\"'`,;".contains(c));
    let is_word = ["all", "none", "and"].contains(&&*name.to_lowercase());
    let is_name = (is_built_in && !is_word) || has_prefix || name == "*";
    is_name && rule.contains('(') == rule.ends_with(')')
}

/// Whether front matter has this key in every project.
pub(crate) fn is_key(name: &str) -> bool {
    keys().any(|key| key == name)
}

fn keys<'a>() -> impl Iterator<Item = &'a str> {
    KEYS.into_iter().chain(CLAUDE_KEYS).chain(TARGET_KEYS)
}

#[derive(Default)]
pub(crate) struct Header {
    pub(super) fields: FrontMatter,
    pub(crate) variables: Declarations,
    /// The names of the request's words, in order.
    pub(crate) arguments: Vec<String>,
    /// The blank lines between the front matter and the body, which rendering leaves out.
    pub(crate) blank_lines: String,
}

impl Header {
    pub(super) fn parse(source: &str, file: &str, settings: &Settings) -> Result<Self, Problem> {
        let fields = FrontMatter::parse(source, file)?;
        let known = Vec::from_iter(keys().chain(settings.keys.iter().map(String::as_str)));
        if let Some(problem) = fields.unknown_keys(&known).next() {
            return Err(problem);
        }
        fields.refuse_other_tags()?;
        fields.get("api").map(format::api_fields).transpose()?;
        let arguments = fields.get("arguments").map_or(Ok(Vec::new()), argument_names)?;
        let head = &source[..source.len() - Parts::split(source, file)?.body.len()];
        let blank_lines =
            head[head.trim_end().len()..].split_once('\n').unwrap_or_default().1.into();
        Ok(Self { blank_lines, variables: Declarations::read(&fields)?, arguments, fields })
    }
}

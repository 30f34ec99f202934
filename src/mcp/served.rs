//! How a template is offered: as a prompt, and perhaps as a tool. Its name is read once, at the start.

use std::path::{Path, PathBuf};

use anyhow::Result;
use rmcp::model::{Prompt, PromptArgument};
use serde_json::json;

use super::tool::{Documentation, WORDING};
use crate::context::Vars;
use crate::error::Problem;
use crate::escape;
use crate::skill::{self, Target};
use crate::template::{Library, Template};

/// The APIs of models refuse a longer name for a tool, and with it the whole request.
const LONGEST_TOOL_NAME: usize = 64;

/// Served without these keys, a template would allow more than its author did.
const RESTRICTIONS: [&str; 3] = ["disallowed-tools", "hooks", "agent"];

/// Where a template is read from.
#[derive(Clone)]
pub(crate) enum Source {
    BuiltIn,
    File(PathBuf),
    InProject { folder: PathBuf, name: String },
}

impl Source {
    pub(super) fn open(&self) -> Result<Template> {
        match self {
            Self::BuiltIn => Ok(Template::built_in()),
            Self::File(path) => Template::open(path),
            Self::InProject { folder, name } => {
                Template::read((Library::open(&Path::new(".").join(folder))?, name.clone()))
            }
        }
    }
}

#[derive(Clone)]
pub(crate) struct ServedTemplate {
    pub(crate) name: String,
    pub(super) source: Source,
    pub(super) documentation: Documentation,
    /// The tool that renders it too, which Codex needs, as it has no prompts.
    pub(super) tool: Option<String>,
}

impl ServedTemplate {
    pub(super) fn scheduling(source: Source) -> Self {
        let (documentation, tool) = (WORDING.prompt.clone(), Some("render".to_owned()));
        Self { name: "schedule".to_owned(), source, documentation, tool }
    }

    /// Reads a user's template for its name and description. A bad value is ignored, since the
    /// prompt renders without it.
    pub(crate) fn new(template: &Template, source: Source, vars: &Vars) -> Result<Self, Problem> {
        let vars = template.complete(vars).unwrap_or_default();
        let (fields, _) = template.front_matter().filled(&vars);
        for field in RESTRICTIONS.iter().filter_map(|key| fields.get(key)) {
            if ![json!(""), json!([]), json!({})].contains(field.value()) {
                let hint =
                    "`build` it as a skill, or move the key under `claude:` if it is only for that";
                return Err(field.problem("limits the agent, which MCP cannot do", hint));
            }
        }
        let text = |key| fields.get(key)?.text().ok().filter(|text| !text.trim().is_empty());
        let name = text("name").unwrap_or_else(|| template.stem().to_owned());
        // The name is typed as a slash command, which ends at a space.
        let name = Vec::from_iter(name.split_whitespace()).join("-");
        let Documentation { description, mut arguments, .. } = WORDING.own_template.clone();
        let description = text("description").unwrap_or(description);
        arguments.extend(text("argument-hint").map(|hint| ("request".into(), hint)));
        let documentation = Documentation { title: name.clone(), description, arguments };
        let is_tool_name = escape::is_plain_name(&name) && name.len() <= LONGEST_TOOL_NAME;
        let tool = (is_tool_name && !skill::is_manual(&fields)).then(|| name.clone());
        Ok(Self { name, source, documentation, tool })
    }

    pub(super) fn definition(&self, caller: Target) -> Prompt {
        let Documentation { title, description, arguments } = &self.documentation;
        // Gemini CLI drops bare words, unless there is one required argument to give them to. It
        // still takes none at all.
        let request = PromptArgument::new("request").with_description(&arguments["request"]);
        let mut arguments = vec![request.with_required(caller == Target::Gemini)];
        if caller.cuts_mcp_requests() {
            arguments.push(PromptArgument::new("rest").with_required(false));
        }
        Prompt::new(&self.name, Some(description), Some(arguments)).with_title(title)
    }
}

//! Values that the service would accept, and that would then not work.

use crate::backend::claude::api::{Field, rules};
use crate::error::Problem;
use crate::place::Place;
use crate::routine::{RoutineSpec, Tools};
use crate::text::cited;
use crate::{escape, suggest, template};

/// What a new routine gets when its file lists none. The service's own default is broader.
pub(crate) const USUAL_TOOLS: [&str; 6] = ["Bash", "Read", "Write", "Edit", "Glob", "Grep"];
const MODEL_ALIASES: [&str; 6] = ["default", "fable", "opus", "sonnet", "haiku", "opusplan"];
const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];

/// Returns what is wrong with a spec wherever Claude Code runs it.
pub(crate) fn mistakes(spec: &RoutineSpec) -> impl Iterator<Item = (Field, Problem)> {
    keys(spec).into_iter().chain(prompt(spec, &spec.prompt.text))
}

/// Returns why each stated key may not be sent, if so.
pub(super) fn keys(spec: &RoutineSpec) -> Vec<(Field, Problem)> {
    let name = unfilled(Field::Name, &spec.name, &spec.place);
    let mut found = Vec::from_iter(name.filter(|_| spec.origins.contains_key("name")));
    let mut refuse =
        |field, how: &str, hint: &str| found.push((field, spec.problem(field, how, hint)));
    let is_branch = |name: &str| name.is_empty() || git2::Branch::name_is_valid(name) == Ok(true);
    if let Some(branch) = spec.branch.as_ref().filter(|name| !is_branch(name)) {
        let how = format!("is {}, which git does not allow", cited(branch));
        refuse(Field::Branch, &how, "give a name such as `claude/weekly`");
    }
    if let Some(Tools::Listed(tools)) = &spec.tools {
        if tools.is_empty() {
            let how = "is empty, which the service may take for all of them";
            refuse(Field::Tools, how, "list at least one, as in `tools: [Read]`");
        }
        if let Some((tool, hint)) = tools.iter().find_map(|tool| Some((tool, tool_hint(tool)?))) {
            refuse(Field::Tools, &format!("has {}, which is no tool", cited(tool)), &hint);
        }
    }
    if let Some(model) = spec.model.as_ref().filter(|model| !is_claude_model(model)) {
        let hint =
            "name one of Claude's, as in `claude-sonnet-5-5`, with no spaces or curly quotes";
        refuse(Field::Model, &format!("is {}, which is no model id", cited(model)), hint);
    }
    let level = spec.effort.as_deref().unwrap_or_default();
    if !level.is_empty() && !EFFORTS.contains(&level) {
        let how = format!("is {}, which is no level", cited(level));
        refuse(Field::Effort, &how, &suggest::hint(level, &EFFORTS));
    }
    found
}

/// Returns why `task`, which is the rendered prompt of one part, may not be sent.
pub(super) fn prompt(spec: &RoutineSpec, task: &str) -> Option<(Field, Problem)> {
    unfilled(Field::Prompt, task.trim(), spec.prompt.end.as_ref()?)
}

/// Returns a hint if this is no tool. The service takes any text, and a run then lacks the tool.
fn tool_hint(tool: &str) -> Option<String> {
    let name = tool.split('(').next().unwrap_or(tool);
    match USUAL_TOOLS.iter().find(|usual| usual.eq_ignore_ascii_case(name)) {
        Some(usual) if *usual != name => Some(format!("did you mean `{usual}`?")),
        _ => (!template::is_tool(tool)).then(|| template::TOOLS_HINT.to_owned()),
    }
}

/// Each of Claude's ids starts with its name. An id or an alias may end in an option such as `[1m]`.
pub(crate) fn is_claude_model(model: &str) -> bool {
    let option = model.strip_suffix(']').and_then(|rest| rest.split_once('['));
    let name = option.map_or(model, |(name, _)| name);
    name.strip_prefix("claude-").is_some_and(escape::is_plain_name) || MODEL_ALIASES.contains(&name)
}

fn unfilled(field: Field, text: &str, place: &Place) -> Option<(Field, Problem)> {
    let state = if text.is_empty() { "empty" } else { "still a placeholder" };
    let error =
        Problem::new(format!("the {field} is {state}"), format!("write the routine's {field}"));
    (text.is_empty() || rules::is_placeholder(text)).then(|| (field, error.at(place.clone())))
}

/// The other keys are written over `extra`, so a plan would never be empty while they disagree.
pub(crate) fn overruled_extra(path: &str) -> Problem {
    Problem::new(
        format!("`extra` disagrees with the file's other keys at {}", cited(path)),
        "remove from `extra` what another key sets, and any connector or repository that is no longer listed",
    )
}

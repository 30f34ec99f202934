//! The two makers' actions: what each one is given, and what it cannot do.

use indexmap::IndexMap;

use crate::backend::claude::api::Field;
use crate::backend::claude::{USUAL_TOOLS, is_claude_model, mistakes};
use crate::context::Context;
use crate::error::Problem;
use crate::escape::{is_plain_name, quoted, single_line};
use crate::github::{Event, Kind};
use crate::routine::{Agent, Keyword, RoutineSpec, Tools};
use crate::text::cited;

/// The agent's step, as far as the file decides it.
pub(super) struct Step {
    pub(super) agent: Agent,
    pub(super) action: String,
    pub(super) model: Option<String>,
    pub(super) effort: Option<String>,
    /// The tools that Claude is granted. Its action grants no shell by itself.
    pub(super) tools: Option<Vec<String>>,
}

impl Step {
    pub(super) fn new(spec: &RoutineSpec, agent: Agent) -> Self {
        let name = match agent {
            Agent::Claude => "anthropics/claude-code-action",
            Agent::Codex => "openai/codex-action",
        };
        let may_be_passed_over = agent == Agent::Codex && spec.is_default(Keyword::Model);
        let is_passed_over = |model: &str| may_be_passed_over && is_claude_model(model);
        Self {
            agent,
            action: format!("{name}@{}", spec.job.action.as_deref().unwrap_or("v1")),
            model: spec.model.clone().filter(|model| !is_passed_over(model)),
            effort: spec.effort.clone().filter(|effort| !effort.is_empty()),
            tools: (agent == Agent::Claude).then(|| match &spec.tools {
                Some(Tools::Listed(tools)) => tools.clone(),
                Some(Tools::Default) | None => USUAL_TOOLS.map(str::to_owned).into(),
            }),
        }
    }

    /// Returns the inputs that carry the model, the effort and the tools, as YAML.
    pub(super) fn inputs(&self) -> IndexMap<&'static str, String> {
        let tools = self.tools.as_ref().map(|tools| tools.join(","));
        let given = [("model", &self.model), ("effort", &self.effort), ("allowedTools", &tools)];
        let given = given.into_iter().filter_map(|(name, value)| Some((name, value.as_ref()?)));
        if self.agent == Agent::Codex {
            return given.map(|(name, value)| (name, quoted(value))).collect();
        }
        // The action splits its arguments as a shell would.
        let flags =
            given.map(|(name, value)| format!("--{name} '{}'", value.replace('\'', r"'\''")));
        [("claude_args", quoted(&Vec::from_iter(flags).join(" ")))].into()
    }

    /// Returns what this step, or a workflow at all, cannot do of what the spec says.
    pub(super) fn errors(&self, spec: &RoutineSpec, context: &Context) -> Vec<Problem> {
        let is_codex = self.agent == Agent::Codex;
        let found = mistakes(spec)
            .filter(|(field, _)| !is_codex || !matches!(field, Field::Model | Field::Effort));
        let mut errors = Vec::from_iter(found.map(|(_, error)| error));
        let mut refuse =
            |keyword, how: String, hint: &str| errors.push(spec.problem(keyword, &how, hint));
        let tools = self.tools.iter().flatten();
        if let Some(tool) = tools.clone().find(|tool| tool.contains(',')) {
            let how = format!("has {}, which the action would split", cited(tool));
            refuse(Keyword::Tools, how, "write the rule with no comma");
        }
        if let Some(event) = spec.events.iter().find(|event| !is_codex && is_about_code(event)) {
            let how = format!("has `{}`, on which Claude's action fails", event.kind);
            refuse(Keyword::GithubEvents, how, "choose `agent: codex` or `runner: claude`");
        }
        let lacks_network = is_codex && spec.job.network.is_none();
        if let Some(keyword) = needs_network(spec).filter(|_| lacks_network) {
            let hint = "add `network: true`, which opens every host, or `network: false` if the checkout and `setup` give it all that it needs";
            refuse(keyword, "calls for the network, which Codex does not have".to_owned(), hint);
        }
        let is_wrong =
            |model: &&String| is_codex && (is_claude_model(model) || model.contains(' '));
        if let Some(model) = self.model.as_ref().filter(is_wrong) {
            let how = format!("is {}, which is no model for Codex", cited(model));
            refuse(Keyword::Model, how, "name one of OpenAI's, or leave the key out");
        }
        // Each of OpenAI's models has its own levels, and the action puts the word into TOML.
        if let Some(level) = self.effort.as_ref().filter(|word| is_codex && !is_plain_name(word)) {
            let how = format!("is {}, which is no level", cited(level));
            refuse(Keyword::Effort, how, "write one word, such as `high`");
        }
        // GitHub evaluates `${{` in any value of a workflow, and not every key takes an escape for it.
        let values = spec.filter.0.iter().flat_map(|test| &test.values);
        let texts = (self.model.iter().map(|model| (Keyword::Model, model)))
            .chain(tools.map(|tool| (Keyword::Tools, tool)))
            .chain(values.map(|value| (Keyword::GithubFilter, value)));
        for (keyword, text) in [(Keyword::Name, &spec.name)].into_iter().chain(texts) {
            if text.contains("${{") || text.contains("}}") || single_line(text) != *text {
                let how = format!("has {}, which a workflow cannot hold as text", cited(text));
                refuse(keyword, how, "leave out `${{`, `}}` and control characters");
            }
        }
        let own = context.repository.as_ref().ok().map(|repository| repository.url.to_lowercase());
        let mut urls = spec.repositories.iter().map(|named| &named.url);
        let other = urls.find(|url| Some(url.to_lowercase()) != own);
        if let Some(url) = other.filter(|_| !spec.is_default(Keyword::Repositories)) {
            let how = format!("has {url}, but a workflow runs in the repository that holds it");
            refuse(Keyword::Repositories, how, "remove the key, and build the routine there");
        }
        errors
    }
}

fn is_about_code(event: &Event) -> bool {
    matches!(event.kind, Kind::Push | Kind::Release)
}

/// Returns a key that is of no use to an agent that has only its checkout.
fn needs_network(spec: &RoutineSpec) -> Option<Keyword> {
    let mut scopes = spec.job.permissions.iter().flatten();
    let has_scope =
        scopes.any(|(scope, access)| access == "write" || access == "read" && scope != "contents");
    (has_scope.then_some(Keyword::Permissions))
        .or((!spec.job.secrets.is_empty()).then_some(Keyword::Secrets))
        .or((!spec.events.iter().all(is_about_code)).then_some(Keyword::GithubEvents))
}

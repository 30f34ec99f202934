//! What a skill's template sees. A build gathers nothing, so every machine builds the same bytes,
//! while a live skill gets the facts of each use.

use anyhow::Result;
use jiff::Timestamp;
use serde_json::json;

use super::target::{BuildTarget, Target};
use crate::context::{Context, Stated, Vars};
use crate::error::Problem;
use crate::schedule::Zone;
use crate::system::program::Program;
use crate::template::{self, Library, Template, Variables};

/// From this many bytes on, an agent does not show its model the whole of a command's output.
pub(crate) const OUTPUT_LIMIT: usize = 30_000;

pub(crate) struct BuildFacts {
    /// How a live skill starts this program.
    pub(super) program: Program,
    context: Context,
    /// The facts about time that the user did not state. These are always undefined.
    unstated_times: Vec<&'static str>,
    /// The other facts that the user did not state, and the variables derived from them.
    unstated: Vec<&'static str>,
}

impl BuildFacts {
    pub(crate) fn new(file: Option<Stated>, vars: Vars) -> Self {
        let mut stated = file.unwrap_or_default();
        stated.vars = stated.vars.with(vars);
        let (has_now, has_zone) = (stated.now.is_some(), stated.timezone.is_some());
        let times = [("now", has_now), ("timezone", has_zone), ("clock", has_now && has_zone)];
        let mut facts = vec![
            ("repository", stated.repository.is_some()),
            ("github_access", stated.github_access.is_some()),
            ("environments", stated.environments.is_some()),
            ("connectors", stated.connectors.is_some()),
        ];
        facts.push(("missing", facts.iter().all(|(_, is_stated)| *is_stated)));
        facts.extend([("git", stated.git.is_some()), ("notes", !stated.notes.is_empty())]);
        // The schedule is read from the request.
        facts.push(("schedule", false));
        let [unstated_times, unstated] = [&times[..], &facts].map(|facts| {
            facts.iter().filter(|(_, is_stated)| !is_stated).map(|(name, _)| *name).collect()
        });
        // No template sees these two defaults, since `compiled` hides them.
        let context = stated.into_context(Timestamp::UNIX_EPOCH, Zone::utc());
        Self { program: Program::by_name(), context, unstated_times, unstated }
    }

    /// The variables that the user gave win over the target's.
    pub(super) fn vars(&self, target: &BuildTarget) -> Vars {
        target.vars.clone().with(self.context.vars.clone())
    }

    /// What the file `name` sees, which is the template's own or one in its folder.
    pub(super) fn variables(
        &self,
        template: &Template,
        name: &str,
        target: &BuildTarget,
    ) -> Result<Variables, Problem> {
        let context = Context { vars: self.vars(target), ..self.context.clone() };
        let reads_compiled = template.library.reads_compiled(name);
        Ok(self.compiled(template.variables(&context)?, target, reads_compiled))
    }

    /// What the project's file `name` sees, which belongs to no skill.
    pub(super) fn file_variables(&self, from: &Library, name: &str, to: &BuildTarget) -> Variables {
        let vars = from.settings().vars.clone().with(self.vars(to));
        self.compiled(Variables::new(&self.context).with_vars(&vars), to, from.reads_compiled(name))
    }

    /// The request and the unstated facts are undefined, so using one is an error. A template that
    /// reads `compiled` handles builds itself, so it gets `none` for those facts instead.
    fn compiled(&self, all: Variables, target: &BuildTarget, reads_compiled: bool) -> Variables {
        let all = target.like.describe_in(all).with("compiled", true).with("schedule", ());
        let known = all.without(&self.unstated_times).without(&["request", "args", "skill_dir"]);
        if reads_compiled { known } else { known.without(&self.unstated) }
    }
}

/// What a template sees when an agent on this machine asks for the prompt.
pub(crate) fn live_variables(
    template: &Template,
    context: &Context,
    target: Target,
    program: Program,
) -> Result<Variables, Problem> {
    Ok(target.describe_in(template.variables(context)?).with("program", program))
}

/// Renders the prompt, with shorter lists if that brings it under the [`OUTPUT_LIMIT`]. If it turns
/// out to depend on a request that was not given, the prompt asks the model for that.
pub(crate) fn render_live(template: &Template, variables: &Variables) -> Result<String> {
    let prompt = match template.render_variables(variables) {
        Err(problem) if template::needs_request(&problem) => {
            let save_request = template::wording("save-request", ());
            return Ok(template::wording("needs-request", json!({"save_request": save_request})));
        }
        rendered => rendered?,
    };
    let mut list_limit = Variables::LIST_LIMIT;
    while prompt.len() >= OUTPUT_LIMIT && list_limit > 0 && template.reads("list_limit") {
        list_limit = list_limit * 3 / 4;
        let shorter =
            template.render_variables(&variables.clone().with("list_limit", list_limit))?;
        if shorter.len() < OUTPUT_LIMIT {
            return Ok(shorter);
        }
    }
    Ok(prompt)
}

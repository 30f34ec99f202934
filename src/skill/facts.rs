//! The facts of a build. Nothing is gathered, so every machine builds the same bytes.

use jiff::Timestamp;

use super::target::BuildTarget;
use crate::context::{Context, Stated, Vars};
use crate::error::Problem;
use crate::schedule::Zone;
use crate::system::program::Program;
use crate::template::{Library, Template, Variables};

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
        let times = [("now", stated.now.is_some()), ("timezone", stated.timezone.is_some())];
        let may_be_missing = [
            ("repository", stated.repository.is_some()),
            ("github_access", stated.github_access.is_some()),
            ("environments", stated.environments.is_some()),
            ("connectors", stated.connectors.is_some()),
        ];
        let mut unstated = unstated_among(&may_be_missing, "missing");
        unstated.extend(stated.git.is_none().then_some("git"));
        unstated.extend(stated.notes.is_empty().then_some("notes"));
        // The schedule is read from the request.
        unstated.push("schedule");
        // No template sees these two defaults, since `variables` hides them.
        let context = stated.into_context(Timestamp::UNIX_EPOCH, Zone::utc());
        let unstated_times = unstated_among(&times, "clock");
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

/// The names of the unstated facts. If there are any, the list also has `derived`, a variable that
/// is computed from all of `facts`.
fn unstated_among(facts: &[(&'static str, bool)], derived: &'static str) -> Vec<&'static str> {
    let unstated = facts.iter().filter(|(_, is_stated)| !is_stated).map(|(name, _)| *name);
    let mut names = Vec::from_iter(unstated);
    names.extend((!names.is_empty()).then_some(derived));
    names
}

//! What a skill is written for: the built-in targets, and those in a project's settings.

use std::path::Path;

use anyhow::Result;
use clap::ValueEnum;
use strum::{Display, VariantNames};

use crate::context::Vars;
use crate::error::Problem;
use crate::system::program::Program;
use crate::template::{self, Settings, TargetDefinition, Template, Variables};
use crate::{suggest, text};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, ValueEnum, Display, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(crate) enum Target {
    /// Claude Code: .claude/skills/NAME/SKILL.md
    Claude,
    /// Codex, Gemini CLI and other readers of Agent Skills: .agents/skills/NAME/SKILL.md
    #[value(alias = "codex")]
    Agents,
    /// A Gemini CLI slash command: .gemini/commands/NAME.toml
    Gemini,
    /// A Claude Code plugin: .claude-plugin/plugin.json and skills/NAME/SKILL.md
    Plugin,
}

impl Target {
    /// The target that stands for the same agent. A template's settings for it apply to both.
    pub(super) fn agent(self) -> Self {
        if self == Self::Plugin { Self::Claude } else { self }
    }

    /// The target for the MCP client of this name. An unknown one gets the portable prompt.
    pub(crate) fn of_mcp_client(name: &str) -> Self {
        match name {
            "claude-code" => Self::Claude,
            _ if name.starts_with("gemini-cli") => Self::Gemini,
            _ => Self::Agents,
        }
    }

    /// Whether the agent gives an MCP prompt only the first word, or quoted phrase, of a request.
    pub(crate) fn cuts_mcp_requests(self) -> bool {
        self.agent() == Self::Claude
    }

    /// The command with which the agent's shell can start this program. Codex's resets the PATH.
    pub(crate) fn program(self) -> Result<Program> {
        if self == Self::Agents { Program::absolute() } else { Program::portable() }
    }

    /// Adds the template variables that describe this target.
    pub(crate) fn describe_in(self, variables: Variables) -> Variables {
        let agent = self.agent();
        variables.with("skill", agent.to_string()).with("has_routine_tools", agent == Self::Claude)
    }
}

/// A built-in target as a project has adjusted it, or one of the project's own.
#[derive(Clone, derive_more::Display)]
#[display("{name}")]
pub(super) struct BuildTarget {
    pub(super) name: String,
    pub(super) like: Target,
    /// The folder of its skills, from the output root.
    pub(super) dir: String,
    /// The front matter keys that it writes out, beyond those of the target that it is like.
    pub(super) keep: Vec<String>,
    pub(super) vars: Vars,
    /// Whether Codex reads its skills, as it does a plugin's, and so takes a restriction from them.
    pub(super) has_codex_settings: bool,
}

impl From<Target> for BuildTarget {
    fn from(like: Target) -> Self {
        let dir = match like {
            Target::Claude => ".claude/skills",
            Target::Agents => ".agents/skills",
            Target::Gemini => ".gemini/commands",
            Target::Plugin => "skills",
        };
        let has_codex_settings = matches!(like, Target::Agents | Target::Plugin);
        let (keep, vars) = Default::default();
        Self { name: like.to_string(), like, dir: dir.to_owned(), keep, vars, has_codex_settings }
    }
}

impl BuildTarget {
    /// A definition with the name of a built-in target takes that target's place.
    pub(super) fn all(settings: &Settings) -> Result<Vec<Self>, Problem> {
        let mut all = Vec::from_iter(Target::value_variants().iter().copied().map(Self::from));
        for definition @ TargetDefinition { name, place, .. } in &settings.definitions {
            let target = Self::define(definition)
                .map_err(|problem| problem.about(format!("`[target.{name}]`")).at(place.clone()))?;
            match all.iter_mut().find(|known| known.name == *name) {
                Some(known) => *known = target,
                None => all.push(target),
            }
        }
        Ok(all)
    }

    fn define(definition: &TargetDefinition) -> Result<Self, Problem> {
        let TargetDefinition { name, like, dir, keep, vars, .. } = definition;
        let like = Target::from_str(like.as_ref().unwrap_or(name), true).map_err(|_| {
            let hint = suggest::hint(like.as_deref().unwrap_or_default(), Target::VARIANTS);
            Problem::new("`like` must name a built-in target", hint)
        })?;
        if template::is_key(name) && *name != like.to_string() {
            return Err(Problem::new("front matter has a key of this name", "choose another name"));
        }
        let (name, keep, vars) = (name.clone(), keep.clone(), vars.clone());
        let mut target = Self { name, keep, vars, ..like.into() };
        if let Some(dir) = dir {
            target.dir = inner_path(dir)?;
            // Codex's settings restrict nothing in the folder of some other agent.
            target.has_codex_settings &=
                like == Target::Plugin || Target::from_str(&target.name, true).is_ok();
        }
        Ok(target)
    }

    /// Those of `all` that have one of these names, each once and in their usual order.
    pub(super) fn named(names: &[String], all: &[Self]) -> Result<Vec<Self>, Problem> {
        let known = Vec::from_iter(all.iter().map(Self::to_string));
        let resolve = |typed: &String| {
            let exact = known.iter().find(|name| name.eq_ignore_ascii_case(typed)).cloned();
            let alias = || Target::from_str(typed, true).ok().map(|target| target.to_string());
            exact.or_else(alias).ok_or_else(|| Problem::unknown("unknown target", typed, &known))
        };
        let names = names.iter().map(resolve).collect::<Result<Vec<_>, _>>()?;
        Ok(all.iter().filter(|target| names.contains(&target.name)).cloned().collect())
    }

    /// The names whose front matter settings apply to this target, from the weakest to its own.
    pub(super) fn lineage(&self) -> [String; 3] {
        [self.like.agent().to_string(), self.like.to_string(), self.name.clone()]
    }

    /// Where its agent looks for the slash command `name`, from the output root.
    pub(super) fn path(&self, name: &str) -> String {
        let path = match self.like {
            Target::Gemini => format!("{}/{}.toml", self.dir, name.replace(':', "/")),
            _ => format!("{}/{name}/{}", self.dir, Template::SKILL_FILE),
        };
        path.trim_start_matches('/').to_owned()
    }

    /// The folder above its skills, such as `.claude`.
    pub(super) fn agent_folder(&self) -> &Path {
        Path::new(&self.dir).parent().unwrap_or(Path::new(""))
    }
}

/// Checks a path that must stay under the output root, and gives it with `/` between its steps.
pub(super) fn inner_path(typed: &str) -> Result<String, Problem> {
    let steps = Vec::from_iter(typed.split(['/', '\\']).filter(|step| !["", "."].contains(step)));
    let is_barred = |step: &&str| *step == ".." || step.eq_ignore_ascii_case(".git");
    let is_absolute = typed.starts_with(['/', '\\', '~']) || typed.get(1..2) == Some(":");
    if is_absolute || typed.contains(char::is_control) || steps.iter().any(is_barred) {
        let message = format!("{} is not a path inside the output root", text::cited(typed));
        return Err(Problem::new(message, "write it from `--out`, without `..` or `.git`"));
    }
    Ok(steps.join("/"))
}

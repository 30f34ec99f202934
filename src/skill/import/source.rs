//! A skill or a command to import, and the name and the place that its agent knows it by.

use std::path::{Path, PathBuf};

use crate::skill::target::Target;
use crate::system::{file, listing};
use crate::template::Template;

pub(super) const SKILLS: &str = "skills";
pub(super) const COMMANDS: &str = "commands";
/// The folders of an agent or a plugin that hold what may be imported.
pub(super) const PARTS: [&str; 3] = [SKILLS, COMMANDS, "agents"];

#[derive(Clone)]
pub(super) struct Source {
    pub(super) path: PathBuf,
    pub(super) kind: Kind,
    /// The target that it was written for.
    pub(super) origin: Target,
    /// The slash command that invokes it, without the `/` or a plugin's name.
    pub(super) command: String,
    /// Its path in the plugin or the extension that it is a part of.
    pub(super) path_in_pack: Option<String>,
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Kind {
    Skill,
    ClaudeCommand,
    GeminiCommand,
}

impl Source {
    /// A command is named by its path from an enclosing `commands` folder, or else from `folder`.
    pub(super) fn new(path: &Path, folder: &Path) -> Option<Self> {
        let names = folder_names(path);
        let is_skill = listing::name_of(path).eq_ignore_ascii_case(Template::SKILL_FILE)
            && (path.ends_with(Template::SKILL_FILE) || names.last()? != COMMANDS);
        let (kind, origin) = if is_skill {
            let is_portable = agent_folder(&names).is_some_and(|at| names[at] != ".claude");
            (Kind::Skill, if is_portable { Target::Agents } else { Target::Claude })
        } else if listing::has_extension(path, "md") {
            (Kind::ClaudeCommand, Target::Claude)
        } else {
            listing::has_extension(path, "toml").then_some((Kind::GeminiCommand, Target::Gemini))?
        };
        let command = if is_skill {
            names.last().cloned().unwrap_or_default()
        } else {
            let depth = path.strip_prefix(folder).map_or(0, |relative| relative.iter().count() - 1);
            let after_commands = names.iter().rposition(|name| name == COMMANDS).map(|at| at + 1);
            let start = after_commands.unwrap_or(names.len().saturating_sub(depth));
            [&names[start..], &[listing::stem_of(path)]].concat().join(":")
        };
        Some(Self { path: path.to_owned(), kind, origin, command, path_in_pack: None })
    }

    /// Whether it lies where an agent loads it by itself, and not as a part of a plugin.
    pub(super) fn is_installed(&self) -> bool {
        let names = folder_names(&self.path);
        let below = agent_folder(&names).and_then(|at| names.get(at + 1));
        below.is_some_and(|name| name == SKILLS || name == COMMANDS)
    }

    /// The names of the folders around it that could tell it from a namesake, nearest first.
    pub(super) fn ancestor_names(&self) -> impl Iterator<Item = String> {
        let own_folders = self.command.matches(':').count() + usize::from(self.kind == Kind::Skill);
        let names = folder_names(&self.path).into_iter().rev().skip(own_folders);
        names.filter(|name| ![COMMANDS, SKILLS].contains(&name.as_str()))
    }
}

/// The index of the last of `names` that is an agent's own folder.
pub(super) fn agent_folder(names: &[String]) -> Option<usize> {
    names.iter().rposition(|name| [".claude", ".agents", ".codex", ".gemini"].contains(&&**name))
}

/// Whether the folder is hidden, as an agent's own is.
pub(super) fn is_hidden(folder: &Path) -> bool {
    listing::name_of(folder).starts_with('.')
}

/// Whether `path` leads to a part of a `.claude` folder that may hold a login or transcripts.
pub(super) fn is_private(path: &Path) -> bool {
    let is_open = |name| PARTS.iter().any(|open| name == *open);
    path.iter().zip(path.iter().skip(1)).any(|(folder, name)| folder == ".claude" && !is_open(name))
}

/// The names of the folders in the absolute form of `path`, outermost first.
pub(super) fn folder_names(path: &Path) -> Vec<String> {
    let folder = file::folder_of(path);
    let whole = match folder.iter().any(|step| step == "..") {
        true => file::real_path(folder),
        false => std::path::absolute(folder).unwrap_or_else(|_| folder.to_owned()),
    };
    whole.iter().map(|name| name.to_string_lossy().into_owned()).collect()
}

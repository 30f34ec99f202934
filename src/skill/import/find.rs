//! Finding the packs, skills and commands in what the user named.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use walkdir::WalkDir;

use super::pack::Pack;
use super::source::{self, COMMANDS, Kind, PARTS, SKILLS, Source, is_hidden};
use crate::error::Problem;
use crate::input::front_matter::has_any_key;
use crate::skill::bundle::Bounds;
use crate::system::file::{self, Slashed as _};
use crate::system::{checkout, listing};
use crate::template::{TEMPLATE_LIMIT, Template};

const NO_MANIFEST: &str = "to import it as part of a plugin, add `.claude-plugin/plugin.json`";
const SUBAGENTS: &str = "subagents are imported only as part of a plugin";
const UNMARKED: &str = "nothing marks it as a command; name the file to import it";

#[derive(Default)]
pub(super) struct Found {
    pub(super) packs: Vec<Pack>,
    /// The skills and commands that are in no pack.
    pub(super) sources: Vec<Source>,
    /// The files and folders that someone may expect to be imported, and why each is not.
    pub(super) left: Vec<String>,
    pub(super) problems: Vec<Problem>,
}

impl Found {
    pub(super) fn add(&mut self, path: &Path, bounds: &mut Bounds) {
        let count = |found: &Self| found.packs.len() + found.sources.len() + found.problems.len();
        let before = count(self);
        if path.is_file() {
            self.sources.extend(Source::new(path, file::folder_of(path)));
        } else if let Some(pack) = Pack::at(path).or_else(|| Pack::without_manifest(path)) {
            self.packs.push(pack);
        } else if path.is_dir() {
            let files = self.walk(path, bounds);
            self.name_other_parts(path, &files);
            self.choose(path, files.iter().filter_map(|file| Source::new(file, path)).collect());
        }
        if count(self) == before {
            self.problems.push(Problem::new(
                format!("there is no skill or command at {}", path.slashed()),
                "name a plugin, a SKILL.md, a command's .md or .toml, or a folder that holds some",
            ));
        }
    }

    /// A folder with `skills` or `commands` may be a plugin that has no manifest to say so.
    fn name_other_parts(&mut self, folder: &Path, files: &[PathBuf]) {
        let has = |name| folder.join(name).exists();
        let is_like_a_plugin = (has(SKILLS) || has(COMMANDS)) && !has(Template::SKILL_FILE);
        if !is_like_a_plugin || is_hidden(&file::real_path(folder)) {
            return;
        }
        let tops = files.iter().filter_map(|file| file.strip_prefix(folder).ok()?.iter().next());
        for top in BTreeSet::from_iter(tops.map(|top| folder.join(top))) {
            let is_searched = PARTS.iter().any(|name| top.ends_with(name))
                || is_hidden(&top)
                || top.join(Template::SKILL_FILE).exists();
            if top.ends_with(".mcp.json") || top.is_dir() && !is_searched {
                self.leave(&top, NO_MANIFEST);
            }
        }
    }

    fn leave(&mut self, path: &Path, reason: &str) {
        self.left.push(format!("{}: {reason}", path.slashed()));
    }

    /// The files in and below `folder` that are in no pack.
    fn walk(&mut self, folder: &Path, bounds: &mut Bounds) -> Vec<PathBuf> {
        let tops = [folder, &file::real_path(folder)].map(listing::name_of).map(PathBuf::from);
        let (mut files, mut followed) = (Vec::new(), HashSet::new());
        let walk = WalkDir::new(folder).min_depth(1).follow_links(true);
        let mut entries = walk.sort_by_file_name().into_iter();
        while let Some(entry) = entries.next() {
            let path = entry.as_ref().map_or_else(walkdir::Error::path, |entry| Some(entry.path()));
            let path = path.unwrap_or(folder).to_owned();
            let name = path.strip_prefix(folder).unwrap_or(&path);
            let is_private = tops.iter().any(|top| source::is_private(&top.join(name)));
            let is_open = !is_private && !path.ends_with("node_modules");
            match entry {
                Ok(entry) if entry.file_type().is_dir() => {
                    let is_entered = is_open
                        && !bounds.skips(&path, &file::real_path(&path))
                        && (!entry.path_is_symlink()
                            || self.follow(&path, bounds).is_some_and(|to| followed.insert(to)));
                    let pack = is_entered.then(|| Pack::at(&path)).flatten();
                    if !is_entered || pack.is_some() {
                        entries.skip_current_dir();
                    }
                    self.packs.extend(pack);
                }
                _ if !is_open => {}
                Ok(entry) => files.extend(entry.file_type().is_file().then_some(path)),
                // A dangling link with the name of a source is reported when it is read.
                Err(_) if path.is_symlink() => files.push(path),
                Err(error) => {
                    self.problems.push(Problem::new(error.to_string(), "check its permissions"));
                }
            }
        }
        files
    }

    /// The folder that `link` leads to, if that may be read. Agents share a skill by a link in
    /// their own folder, which may lead anywhere in the project or the home around that folder.
    fn follow(&mut self, link: &Path, bounds: &mut Bounds) -> Option<PathBuf> {
        let (names, real) = (source::folder_names(link), file::real_path(link));
        let is_skills = link.join(Template::SKILL_FILE).exists() || link.ends_with(SKILLS);
        let home = source::agent_folder(&names).map(|at| PathBuf::from_iter(&names[..at]));
        if is_skills && home.is_some_and(|top| checkout::is_within(&real, &file::real_path(&top))) {
            bounds.inside.insert(real);
        }
        let holds_sources = is_skills || link.iter().any(|name| name == COMMANDS);
        let report = |problem| self.problems.extend(holds_sources.then_some(problem));
        bounds.resolve(link).map_err(report).ok()
    }

    /// Keeps those of the `candidates` in `folder` that an agent would load as a skill or a command.
    fn choose(&mut self, folder: &Path, mut candidates: Vec<Source>) {
        let is_in_commands = |path: &Path| source::folder_names(path).contains(&COMMANDS.into());
        let skills = candidates.iter().filter(|source| source.kind == Kind::Skill);
        let skills: HashSet<_> =
            skills.map(|skill| file::folder_of(&skill.path).to_owned()).collect();
        let is_plain = skills.is_empty() && !candidates.iter().any(|one| is_in_commands(&one.path));
        // When several agents have a copy of one skill, Claude Code's comes first and keeps the name.
        let rank = |source: &Source| {
            let steps = source.path.strip_prefix(folder).unwrap_or(&source.path);
            (!steps.iter().any(|step| step == ".claude"), steps.ancestors().any(is_hidden))
        };
        candidates.retain(|source @ Source { path, kind, command, .. }| {
            let (parent, is_skill) = (file::folder_of(path), *kind == Kind::Skill);
            // A skill that is a whole repository may have other skills and an agent's folder in it.
            // Whatever lies in any other skill is one of its files.
            let is_in_skills = |step| source::folder_names(step).last() == Some(&SKILLS.into());
            let around = parent.ancestors().skip(usize::from(is_skill));
            let mut around = around.take_while(|step| *step == folder || !is_hidden(step));
            if around.any(|step| skills.contains(step) && (!is_skill || is_in_skills(step))) {
                return false;
            }
            let stem = listing::stem_of(path);
            let is_page = stem == stem.to_uppercase() && stem != stem.to_lowercase();
            let is_read = |agents: &&Path| {
                [agents, file::folder_of(agents)].contains(&folder)
                    || agents.ends_with(".claude/agents")
            };
            match parent.ancestors().find(|step| step.ends_with("agents")).filter(is_read) {
                _ if is_skill => return true,
                _ if is_in_commands(path) => return stem != "README",
                Some(agents) => self.leave(agents, SUBAGENTS),
                None if is_page || command.starts_with('.') || !is_plain && parent != folder => {}
                None if has_marks_of_a_command(source) => return true,
                None if *kind == Kind::GeminiCommand => {}
                None => self.leave(path, UNMARKED),
            }
            false
        });
        candidates.sort_by_cached_key(rank);
        self.sources.append(&mut candidates);
    }
}

/// Whether a file that lies in no `commands` folder uses a command's syntax. A page of a site has a
/// `title` beside its `description`, and a subagent has `tools`.
fn has_marks_of_a_command(source: &Source) -> bool {
    let text = file::read_text(&source.path, TEMPLATE_LIMIT).unwrap_or_default();
    if source.kind == Kind::GeminiCommand {
        return text.lines().any(|line| line.split([' ', '=']).next() == Some("prompt"));
    }
    let has = |keys: &[&str]| has_any_key("", &text, keys);
    let has_keys = has(&["description", "argument-hint", "allowed-tools", "model"]);
    (has_keys || text.contains("$ARGUMENTS")) && !has(&["title", "tools"])
}

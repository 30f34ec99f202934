//! A plugin, a marketplace of plugins or a Gemini extension, which is imported with all its files.

use std::collections::{BTreeMap, HashSet};
use std::path::{Component, Path, PathBuf};

use serde_json::Value;

use super::source::{COMMANDS, Kind, SKILLS, Source, is_hidden};
use crate::claude::skill_hook::{self, MANIFEST_FILE};
use crate::input::json;
use crate::skill::bundle::BundledFile;
use crate::skill::target::Target;
use crate::system::{file, listing};
use crate::template::{TEMPLATE_LIMIT, Template};

const MARKETPLACE_FILE: &str = ".claude-plugin/marketplace.json";
const EXTENSION_FILE: &str = "gemini-extension.json";

pub(super) struct Pack {
    pub(super) folder: PathBuf,
    pub(super) target: Target,
    /// Each plugin's path from `folder`, and its entry in the marketplace if it has one.
    plugins: Vec<(PathBuf, Value)>,
}

/// One skill or command of a pack, with all its files.
type Part = (Source, Vec<BundledFile>);

impl Pack {
    /// The pack whose manifest is in `folder`. One that is both a plugin and an extension is taken
    /// as a plugin, which carries the extension's files.
    pub(super) fn at(folder: &Path) -> Option<Self> {
        let has = |name| folder.join(name).is_file();
        let target = match has(MANIFEST_FILE) || has(MARKETPLACE_FILE) {
            true => Target::Plugin,
            false => has(EXTENSION_FILE).then_some(Target::Gemini)?,
        };
        let plugins = [listed_in(folder), vec![Default::default()]].concat();
        let pack = Self { folder: folder.to_owned(), target, plugins };
        (!file::real_path(folder).ends_with(".claude")).then_some(pack)
    }

    /// The plugin in `folder` that needs no manifest, since a marketplace around it lists it, or it
    /// has the hooks file that only a plugin has.
    pub(super) fn without_manifest(folder: &Path) -> Option<Self> {
        let real = file::real_path(folder);
        let marketplace = real.ancestors().find(|step| step.join(MARKETPLACE_FILE).is_file());
        let listed = marketplace
            .and_then(|top| listed_in(top).into_iter().find(|(root, _)| top.join(root) == real));
        // An agent's own folder may have hooks too, beside a login and transcripts.
        let is_agents_own = is_hidden(&real)
            || ["projects", ".credentials.json"].iter().any(|name| folder.join(name).exists());
        let has_hooks = folder.join(skill_hook::FILE).is_file() && !is_agents_own;
        let (_, entry) = listed.or(has_hooks.then(Default::default))?;
        let plugins = vec![(PathBuf::new(), entry)];
        Some(Self { folder: folder.to_owned(), target: Target::Plugin, plugins })
    }

    /// Divides the pack's `files` into the skills and commands that its host loads, and the rest.
    /// `prefix` is the pack's path in a build.
    pub(super) fn divide(
        &self,
        files: Vec<BundledFile>,
        prefix: &str,
    ) -> (Vec<Part>, Vec<BundledFile>) {
        let (skill_homes, command_homes) = (self.homes(SKILLS), self.homes(COMMANDS));
        let roots: HashSet<_> = self.plugins.iter().map(|(root, _)| root.as_path()).collect();
        let paths = files.iter().map(|file| Path::new(&file.name));
        let skills = paths.filter(|path| path.ends_with(Template::SKILL_FILE));
        let skills: HashSet<_> = skills.filter_map(Path::parent).collect();
        // A `SKILL.md` inside another skill is one of that skill's files.
        let is_loaded = |folder: &Path| {
            let mut around = folder.ancestors().skip(1).take_while(|step| !roots.contains(step));
            let is_home = folder.ancestors().any(|step| skill_homes.contains(step));
            roots.contains(folder) || is_home && !around.any(|step| skills.contains(step))
        };
        let (extension, kind) = match self.target {
            Target::Gemini => ("toml", Kind::GeminiCommand),
            _ => ("md", Kind::ClaudeCommand),
        };
        let owner = |path: &Path| {
            let is_command =
                listing::has_extension(path, extension) && !path.ends_with("README.md");
            let mut steps = path.ancestors().take_while(|step| !step.ends_with(".claude-plugin"));
            steps.find_map(|step| match skills.contains(step) && is_loaded(step) {
                true => Some((step.join(Template::SKILL_FILE), Kind::Skill)),
                false => (is_command && command_homes.contains(step)).then(|| (path.into(), kind)),
            })
        };
        let mut groups = BTreeMap::<_, Vec<_>>::new();
        for file in &files {
            groups.entry(owner(Path::new(&file.name))).or_default().push(file.clone());
        }
        let others = groups.remove(&None).unwrap_or_default();
        let part = |(owner, files): (Option<(PathBuf, Kind)>, _)| {
            let (name, kind) = owner?;
            let path = self.folder.join(&name);
            let name = Vec::from_iter(name.iter().map(|step| step.to_string_lossy())).join("/");
            let (origin, path_in_pack) = (self.target, Some(format!("{prefix}{name}")));
            let source = Source::new(&path, file::folder_of(&path))?;
            Some((Source { kind, origin, path_in_pack, ..source }, files))
        };
        (groups.into_iter().filter_map(part).collect(), others)
    }

    /// Where the host looks for the `key` parts: in the folder of that name, and at the paths that
    /// a manifest gives under it.
    fn homes(&self, key: &str) -> HashSet<PathBuf> {
        let mut homes = HashSet::new();
        for (root, entry) in &self.plugins {
            let manifest = read_json(&self.folder.join(root).join(MANIFEST_FILE));
            for given in [&entry[key], &manifest[key]] {
                let paths = json::items(given).iter().chain([given]).filter_map(Value::as_str);
                homes.extend(paths.chain([key]).map(|path| tidy(&root.join(path))));
            }
        }
        homes
    }
}

/// Whether this file is a manifest that cannot be read, so that the skills it names are not found.
pub(super) fn is_broken_manifest(file: &BundledFile) -> bool {
    [MANIFEST_FILE, MARKETPLACE_FILE].iter().any(|name| Path::new(&file.name).ends_with(name))
        && !read_json(&file.source).is_object()
}

/// The plugins that lie in the marketplace at `folder`, and their entries in it.
fn listed_in(folder: &Path) -> Vec<(PathBuf, Value)> {
    let marketplace = read_json(&folder.join(MARKETPLACE_FILE));
    let base = marketplace["metadata"]["pluginRoot"].as_str().unwrap_or_default();
    let local = |entry: &Value| {
        let source = entry["source"].as_str()?;
        let base = if source.starts_with('.') { "" } else { base };
        Some((tidy(&Path::new(base).join(source)), entry.clone()))
    };
    json::items(&marketplace["plugins"]).iter().filter_map(local).collect()
}

/// A manifest that cannot be read names nothing, and is carried like any other file.
fn read_json(path: &Path) -> Value {
    let text = path.is_file().then(|| file::read_text(path, TEMPLATE_LIMIT).ok()).flatten();
    json::value_or_null(text.unwrap_or_default().as_bytes())
}

fn tidy(path: &Path) -> PathBuf {
    path.components().filter(|step| *step != Component::CurDir).collect()
}

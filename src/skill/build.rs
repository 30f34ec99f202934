//! From a project's templates and `_files` to the files that `build` writes.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::mem;
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use indexmap::IndexSet;
use serde_json::json;

use super::bundle::{self, Bounds, BundledFile};
use super::compile::Skill;
use super::facts::BuildFacts;
use super::launch::{self, Hook};
use super::name::Name;
use super::root::Root;
use super::sources::{self, Sources};
use super::target::{BuildTarget, Target};
use crate::claude::skill_hook::{self, MANIFEST_FILE};
use crate::error::{Exit, Problem};
use crate::ownership::{self, Contents, Digest, Plan, Record, Wanted};
use crate::system::file::{self, Mode, Slashed as _};
use crate::system::listing;
use crate::template::{Project, Settings, Template};
use crate::warning::{Code, Warning};
use crate::{suggest, text};

/// The size of a `SKILL.md` that Claude Code and the Agent Skills specification advise. The bytes
/// stand for 5,000 tokens.
pub(crate) const ADVISED_LINES: usize = 500;
pub(crate) const ADVISED_BYTES: usize = 20_000;

/// What a project generates. Constructing a `Build` changes nothing on disk.
pub(crate) struct Build<'a> {
    /// Each once, though a template repeats its warnings for each target.
    pub(crate) warnings: IndexSet<Warning>,
    /// The first problem of each bad template. If there is any, nothing may be written.
    pub(crate) problems: Vec<Problem>,
    /// The names of the skills that are larger than advised.
    pub(crate) oversized: BTreeSet<String>,
    project: &'a Project,
    facts: &'a BuildFacts,
    root: &'a Root,
    /// All of the project's targets, whether they are built or not.
    known: Vec<BuildTarget>,
    parts: Vec<Part<'a>>,
    sources: Sources<'a>,
    bounds: Bounds,
    /// This knows only the protected and the obsolete files, until the parts are added to it.
    plan: Plan,
}

/// The part of a build that is for one target.
struct Part<'a> {
    target: BuildTarget,
    record: Record<'a>,
    wanted: Vec<Wanted>,
    /// A template on stdin, or with a variable in its name, gives another skill at each build. This
    /// maps each such source to the skill that it gives now, which is all that it may change.
    variants: HashMap<String, PathBuf>,
    /// The hooks of a plugin's live skills, which share one file.
    hooks: Vec<Hook>,
}

impl<'a> Build<'a> {
    /// Builds the targets that the `flags` name, else those of the project's settings, else the
    /// usual two and any that the project has already built in `root`.
    pub(crate) fn new(
        project: &'a Project,
        flags: &[String],
        facts: &'a BuildFacts,
        root: &'a Root,
    ) -> Result<Self> {
        let (settings, sources) = (project.library.settings(), Sources::new(project, &root.out));
        let known = BuildTarget::all(settings)?;
        let is_default = |target: &&BuildTarget| {
            ["claude", "agents"].contains(&&*target.name) || sources.has_built(target, root)
        };
        let targets = match &settings.targets {
            _ if !flags.is_empty() => BuildTarget::named(flags, &known)
                .map_err(|problem| problem.about("--target").with_exit(Exit::Usage))?,
            Some((names, place)) => {
                BuildTarget::named(names, &known).map_err(|problem| problem.at(place.clone()))?
            }
            None => known.iter().filter(is_default).cloned().collect(),
        };
        let hint = "copy what it leads to into the project's folder";
        let outputs = outputs(root, &known, &targets);
        let mut build = Self {
            bounds: Bounds::new(vec![project.top().to_owned()], outputs, hint),
            warnings: IndexSet::new(),
            problems: Vec::new(),
            oversized: BTreeSet::new(),
            parts: Vec::new(),
            plan: Plan::default(),
            project,
            facts,
            root,
            known,
            sources,
        };
        let mut parts = Vec::new();
        for target in targets {
            let (record, variants) = (root.record(&target)?, HashMap::new());
            parts.push(Part { target, record, wanted: Vec::new(), variants, hooks: Vec::new() });
        }
        for template in &project.templates {
            let added = build.add_template(template, &mut parts);
            build.problems.extend(added.err().as_ref().map(Problem::of));
        }
        if project.has_all_templates {
            let added = build.add_files(&mut parts);
            build.problems.extend(added.err().as_ref().map(Problem::of));
        }
        Ok(Self { parts, ..build })
    }

    fn add_template(&mut self, template: &Template, parts: &mut [Part]) -> Result<()> {
        let (fields, source) = (template.front_matter(), self.sources.of(template.name()));
        let file = self.project.top().join(template.name());
        let metadata = file.metadata().ok().filter(|metadata| metadata.is_file());
        let mode = metadata.as_ref().map_or(Mode::PLAIN, Mode::of).without_run_bits();
        let name = fields.get("name").and_then(|name| name.text().ok());
        let is_variant = metadata.is_none() || name.is_some_and(|name| name.contains("{{"));
        let is_direct = !template.name().contains('/') && !file.is_symlink();
        self.plan.protected.insert(if is_direct { file } else { file::real_path(&file) }.into());

        let mut parts = Vec::from_iter(parts);
        if let Some(field) = fields.get("targets") {
            let listed = BuildTarget::named(&field.words()?, &self.known)
                .map_err(|problem| problem.at(field.place()))?;
            parts.retain(|part| listed.iter().any(|one| part.target.lineage().contains(&one.name)));
        }
        let has_other_agent = parts.iter().any(|part| part.target.like != Target::Gemini);
        let bundle = if parts.is_empty() { Vec::new() } else { self.bundle(template)? };
        for Part { target, record, wanted, variants, hooks } in parts {
            let own_keys = fields.get(&target.name);
            let is_placed = own_keys.is_some_and(|own| own.value().get("path").is_some());
            let no_folder = || {
                let files = text::counted(bundle.len(), "other file");
                format!("a {target} command has no folder for its {files}")
            };
            let is_command = target.like == Target::Gemini && !is_placed;
            if is_command && has_other_agent && !bundle.is_empty() {
                let warning = Warning::new(Code::FileLeftOut, no_folder() + ", so none is built");
                self.warnings.insert(warning.in_file(template.shown()));
                continue;
            }
            let mut skill = Skill::compile(template, target, self.facts, self.root)?;
            let (name, has_folder) = (skill.manifest.name.to_string(), skill.manifest.has_folder());
            if !bundle.is_empty() && !has_folder {
                let hint = "build it for `agents`, which Gemini CLI reads too";
                bail!(Problem::new(no_folder(), hint).in_file(template.shown()));
            }
            let path = self.root.out.join(&skill.manifest.path);
            // Claude Code's text holds every restriction, and is what both agents read before.
            if skill.manifest.origin == Some(Target::Claude)
                && target.like == Target::Agents
                && skill.extras.pack.is_none()
                && self.root.is_shared_with_claude(&path, &name)
            {
                skill.text =
                    Skill::compile(template, &Target::Claude.into(), self.facts, self.root)?.text;
            }
            if !is_placed {
                self.plan.obsolete.extend(sources::migrate(record, &path, &source));
            }
            if is_variant {
                let own = if has_folder { file::folder_of(&path) } else { &path };
                variants.insert(source.clone(), own.to_owned());
            }
            let lines = || skill.text.bytes().filter(|byte| *byte == b'\n').count();
            if has_folder && (skill.text.len() > ADVISED_BYTES || lines() > ADVISED_LINES) {
                self.oversized.insert(name);
            }
            hooks.extend(skill.extras.hook.take_if(|_| target.like == Target::Plugin));
            let files = skill.files(&bundle, mode, |name| {
                let path = path.with_file_name(name);
                if record.has(&path) { None } else { ownership::read(&path) }
            })?;
            self.warnings.extend(skill.warnings);
            let main = (path.clone(), Contents::text(skill.text).with_mode(mode));
            let others = files.into_iter().map(|(name, file)| (path.with_file_name(name), file));
            for (path, contents) in [main].into_iter().chain(others) {
                wanted.push(Wanted { path, source: source.clone(), contents });
            }
        }
        Ok(())
    }

    /// The other files of a skill that is a folder.
    fn bundle(&mut self, template: &Template) -> Result<Vec<BundledFile>> {
        let Some(folder) = template.skill_folder() else { return Ok(Vec::new()) };
        let is_the_projects = |name: &str| [Project::FILES, Settings::FILE].contains(&name);
        let skip =
            |name: &str| bundle::is_skill_file(name) || folder.is_empty() && is_the_projects(name);
        self.read(file::folder_of(Path::new(&template.shown())), skip).map(bundle::without_tests)
    }

    fn read(&mut self, folder: &Path, skip: impl Fn(&str) -> bool) -> Result<Vec<BundledFile>> {
        let (files, left_out) = self.bounds.files(folder, skip)?;
        self.plan.protected.extend(files.iter().map(|file| file.source.clone().into()));
        self.warnings.extend(left_out.iter().map(|line| Warning::new(Code::FileLeftOut, line)));
        Ok(files)
    }

    /// Adds `_files/TARGET/` to the output root, with the hooks of a plugin's live skills.
    fn add_files(&mut self, parts: &mut [Part]) -> Result<()> {
        let (library, top) = (&self.project.library, self.project.folder.join(Project::FILES));
        let known = Vec::from_iter(self.known.iter().map(BuildTarget::to_string));
        for folder in listing::entries(&top)? {
            let name = listing::name_of(&folder);
            // A file here, or a folder such as `_shared`, is for links and includes.
            if folder.is_dir() && !name.starts_with('_') && !known.contains(&name) {
                let message = format!("{} is named after no target", folder.slashed());
                bail!(Problem::new(message, suggest::hint(&name, &known)));
            }
        }
        for Part { target, wanted, hooks, .. } in parts {
            let prefix = format!("{}/{target}/", Project::FILES);
            let folder = top.join(&target.name);
            let files = if folder.is_dir() { self.read(&folder, |_| false)? } else { Vec::new() };
            let files = bundle::rendered(&files, |name| {
                let name = format!("{prefix}{name}");
                library.render(&name, &self.facts.file_variables(library, &name, target))
            })?;
            let (out, source) = (&self.root.out, self.sources.of(&prefix));
            for (name, contents) in files {
                wanted.push(Wanted { path: out.join(name), source: source.clone(), contents });
            }
            // The plugin's own hooks are in `_files`, or in a skill that lies at its root.
            if !hooks.is_empty() {
                let path = out.join(skill_hook::FILE);
                let own = wanted.extract_if(.., |file| file.path == path).next();
                let contents = launch::hooks_file(own.as_ref().map(|own| &own.contents), hooks)?;
                wanted.push(Wanted { path, source, contents });
            }
        }
        Ok(())
    }

    /// Compares the build with what is on disk. With `force`, the plan spares no file in its way.
    pub(crate) fn plan(&mut self, force: bool) -> Result<Plan> {
        let (mut plan, manifest) = (mem::take(&mut self.plan), self.root.out.join(MANIFEST_FILE));
        plan.force = force;
        plan.spare = sources::imported(&self.project.folder)?;
        let mut first_manifest = None;
        for Part { target, record, wanted, variants, .. } in mem::take(&mut self.parts) {
            if self.sources.is_whole() {
                let paths: HashSet<_> = wanted.iter().map(|file| &file.path).collect();
                for path in self.root.existing(&target)? {
                    if !paths.contains(&path) && sources::unrecorded(&record, &path).is_some() {
                        self.warn_of_stale(&path, "was generated by a build that left no record");
                    }
                }
            }
            if target.like == Target::Plugin && !wanted.is_empty() {
                let contents = plugin_manifest(self.root.out.real());
                plan.spare.insert(Digest::of(contents.bytes()));
                let has_own = wanted.iter().any(|file| file.path.parent() == manifest.parent());
                first_manifest = (!has_own).then_some(contents);
            }
            plan.add(record, wanted, |path, source| {
                self.sources.has(source)
                    && variants.get(source).is_none_or(|own| path.starts_with(own))
            })?;
        }
        if let Some(contents) = first_manifest {
            plan.add_if_missing(&self.root.out, manifest, contents)?;
        }
        if plan.files.is_empty() && plan.stale.is_empty() {
            self.project.require_sources()?;
            let hint = "compare `--target` with `targets:`";
            bail!(Problem::new("no template is for these targets", hint));
        }
        for stale in plan.stale.values().filter(|stale| stale.is_kept) {
            let reason = "is no longer generated, but it or its skill was edited";
            self.warn_of_stale(&stale.path, reason);
        }
        Ok(plan)
    }

    fn warn_of_stale(&mut self, path: &Path, reason: &str) {
        let message = format!("{} {reason}; delete it unless you need it", path.slashed());
        self.warnings.insert(Warning::new(Code::StaleFile, message));
    }
}

/// The canonical paths of the agents' folders in `root`, so that a skill that contains the root does
/// not bundle them. `skills` counts only in a plugin.
fn outputs(root: &Root, known: &[BuildTarget], built: &[BuildTarget]) -> Vec<PathBuf> {
    let (mut folders, manifest) = (Vec::new(), Path::new(MANIFEST_FILE));
    for target in known {
        let is_built = built.iter().any(|one| one.name == target.name);
        if target.like != Target::Plugin {
            folders.extend([Path::new(&target.dir), target.agent_folder()]);
        } else if is_built || root.out.join(manifest).exists() {
            folders.extend([Path::new(&target.dir), file::folder_of(manifest)]);
        }
    }
    folders.iter().map(|folder| file::real_path(&root.out.join(folder))).collect()
}

/// The first manifest of the plugin in the canonical `folder`, which is the user's from then on.
fn plugin_manifest(folder: &Path) -> Contents {
    let name = Name::nearest(&listing::name_of(folder));
    let name = name.as_ref().map_or("skills", Name::as_str);
    let manifest =
        json!({"name": name, "version": "0.1.0", "description": format!("The {name} skills")});
    Contents::text(format!("{manifest:#}\n"))
}

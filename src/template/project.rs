//! A folder of users' templates, which `test` and `build` work on.

use std::collections::{BTreeSet, HashSet};
use std::path::{Component, Path, PathBuf};

use anyhow::{Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::folder::TEMPLATE_LIMIT;
use super::library::Library;
use super::prompt::Template;
use super::undeclared::check_declared;
use crate::context::Vars;
use crate::error::{Problem, Problems};
use crate::input::front_matter::has_any_key;
use crate::system::file::Slashed as _;
use crate::system::{file, listing};
use crate::warning::{Code, Warning};

pub(crate) struct Project {
    pub(crate) folder: PathBuf,
    /// For the files that belong to no one template.
    pub(crate) library: Library,
    pub(crate) templates: Vec<Template>,
    /// False when the user named one template, so that nothing can be said about the others.
    pub(crate) has_all_templates: bool,
    /// Warnings about files that look like templates, but are not read as such.
    pub(crate) warnings: Vec<Warning>,
}

impl Project {
    /// The folders in which `test` finds its cases.
    pub(crate) const FIXTURES: &str = "fixtures";
    pub(crate) const SNAPSHOTS: &str = "snapshots";
    /// Holds a folder for each target, of files that `build` puts in the output root.
    pub(crate) const FILES: &str = "_files";

    /// Like [`Self::read`], but fails unless every template can be read.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        let (project, problems) = Self::read(path)?;
        Problems::check(problems)?;
        project.require_sources()?;
        Ok(project)
    }

    /// The canonical path of its folder.
    pub(crate) fn top(&self) -> &Path {
        &self.library.folder.real
    }

    /// Fails if the project has neither a template nor `_files`.
    pub(crate) fn require_sources(&self) -> Result<(), Problem> {
        if !self.templates.is_empty() || self.folder.join(Self::FILES).is_dir() {
            return Ok(());
        }
        let found = self.warnings.first().map(|first| format!("; {first}")).unwrap_or_default();
        let folder = if self.folder == Path::new("") { Path::new(".") } else { &self.folder };
        Err(Problem::new(
            format!("there is no template in {}{found}", folder.slashed()),
            "name a folder with `NAME.md` or `NAME/SKILL.md`; `schedule-prompt init DIR` starts one",
        ))
    }

    /// Checks `vars` against those that the templates declare, and those that `_files` reads.
    pub(crate) fn check_variables(&self, vars: &Vars) -> Result<Option<Warning>, Problem> {
        let mut others = vars.all();
        let read = if others.is_empty() { None } else { self.variables_of_files() };
        let Some(read) = read else { return Ok(None) };
        others.retain(|name, _| !read.contains(*name));
        let others = others.into_iter().map(|(name, var)| (name.to_owned(), var.clone()));
        check_declared(&others.collect(), &self.templates)
    }

    /// The variables that the `.j2` files in `_files` may read, or `None` if that could be any.
    /// The build reports a file that cannot be read, or a link that leads out of the project.
    fn variables_of_files(&self) -> Option<BTreeSet<String>> {
        let is_inside = |entry: &DirEntry| {
            !entry.path_is_symlink() || file::real_path(entry.path()).starts_with(self.top())
        };
        let walk = WalkDir::new(self.top().join(Self::FILES)).follow_links(true);
        let mut read = BTreeSet::new();
        for entry in walk.into_iter().filter_entry(is_inside).flatten() {
            if listing::has_extension(entry.path(), "j2") {
                let name = entry.path().strip_prefix(self.top()).ok()?.slashed();
                read.extend(self.library.vars_for(&name)?);
            }
        }
        Some(read)
    }

    /// Reads one template, or all in `path/templates`, or failing that all in `path`.
    /// A template is `NAME.md` or `NAME/SKILL.md`. Each that cannot be read gives a problem.
    pub(crate) fn read(path: &Path) -> Result<(Self, Vec<Problem>)> {
        if !path.exists() && !file::is_dash(path) {
            bail!(Problem::new(
                format!("there is no project or template at {}", path.slashed()),
                "check the name; `schedule-prompt init DIR` starts a project",
            ));
        }
        let is_skill = path.is_dir() && is_one_skill(path)?;
        if path.is_dir() && !is_skill {
            return Self::read_all(path);
        }
        let template = if is_skill { open_skill(path)? } else { Template::open(path)? };
        let folder = template.project_folder().to_owned();
        // A skill that is its own project has all of its fixtures to itself.
        let has_all_templates = is_skill && template.name() == Template::SKILL_FILE;
        let library = Library::open(&Path::new(".").join(&folder))?;
        let (templates, warnings) = (vec![template], Vec::new());
        Ok((Self { folder, library, templates, has_all_templates, warnings }, Vec::new()))
    }

    /// The folder that holds the templates of the project at `path`.
    pub(crate) fn templates_folder(path: &Path) -> PathBuf {
        let nested = path.join(Template::FOLDER);
        if nested.is_dir() { nested } else { path.to_owned() }
    }

    fn read_all(path: &Path) -> Result<(Self, Vec<Problem>)> {
        let folder = Self::templates_folder(path);
        let (library, prefix) = Template::library_around(&folder)?;
        let names = template_names(&folder, &library.folder.shown)?;
        let rule =
            "a template is `NAME.md` or `NAME/SKILL.md`; start its name with `_` if it is none";
        let mut warnings = Vec::new();
        for name in unread_files(&folder, &names) {
            warnings.extend(passed_over(&library, &format!("{prefix}{name}"), rule));
        }
        if folder != path {
            let rule = format!("only {} is read; move it there", library.show(Template::FOLDER));
            for name in template_names(path, path).unwrap_or_default() {
                warnings.extend(passed_over(&library, &name, &rule));
            }
        }
        let (mut templates, mut problems) = (Vec::new(), Vec::new());
        for name in names {
            match Template::read((library.clone(), format!("{prefix}{name}"))) {
                Ok(template) => templates.push(template),
                Err(error) => problems.push(Problem::of(&error)),
            }
        }
        let folder = library.folder.shown.clone();
        Ok((Self { folder, library, templates, has_all_templates: true, warnings }, problems))
    }
}

fn template_names(folder: &Path, project: &Path) -> Result<Vec<String>> {
    let mut documents = listing::documents(folder)?;
    documents.retain(|path| !is_about_the_project(path, project));
    let mut names: Vec<_> = documents.iter().map(|path| listing::name_of(path)).collect();
    names.extend(skill_files(folder)?);
    names.sort();
    Ok(names)
}

/// Whether a file is one like `AGENTS.md` or `CHANGELOG.md`: named in capitals, as no skill is, and
/// with no front matter or tests.
fn is_about_the_project(path: &Path, project: &Path) -> bool {
    let (name, tests) = (listing::stem_of(path), [Project::FIXTURES, Project::SNAPSHOTS]);
    let word = name.split('.').next().unwrap_or_default();
    word.contains(char::is_uppercase)
        && !word.contains(char::is_lowercase)
        && !tests.iter().any(|folder| project.join(folder).join(&name).exists())
        && !file::read_text(path, TEMPLATE_LIMIT)
            .is_ok_and(|text| text.trim_start().starts_with("---"))
}

/// `NAME/SKILL.md`, in any letter case, for each folder that has one and is not for partials.
fn skill_files(folder: &Path) -> Result<Vec<String>> {
    let mut names = Vec::new();
    for path in listing::entries(folder)? {
        let name = listing::name_of(&path);
        if name.starts_with('_') || !path.is_dir() {
            continue;
        }
        // A folder that cannot be read may be a skill, whose output would then look stale.
        let files = listing::entries(&path)?;
        let mut files = files.iter().map(|file| listing::name_of(file));
        let skill_file = files.find(|file| file.eq_ignore_ascii_case(Template::SKILL_FILE));
        names.extend(skill_file.map(|file| format!("{name}/{file}")));
    }
    Ok(names)
}

/// The letter case must be exact here, since a project may have a template named `skill`.
fn is_one_skill(folder: &Path) -> Result<bool> {
    let has_skill_file = listing::entries(folder)?.contains(&folder.join(Template::SKILL_FILE));
    Ok(has_skill_file && !folder.ends_with(Template::FOLDER))
}

/// `prompts/lint` is a skill of the project `prompts`. Any other folder is its own project, or a
/// stranger who added a `SKILL.md` to it could reach the files around it.
fn open_skill(folder: &Path) -> Result<Template> {
    let steps: Vec<_> = folder.components().filter(|step| *step != Component::CurDir).collect();
    let is_plain = steps.iter().all(|step| matches!(step, Component::Normal(_)));
    Template::read(match is_plain && steps.len() > 1 {
        true => Template::locate(&folder.join(Template::SKILL_FILE))?,
        false => (Library::open(folder)?, Template::SKILL_FILE.to_owned()),
    })
}

/// The files in and below `folder` that are no part of its `templates`, and are not set aside.
fn unread_files(folder: &Path, templates: &[String]) -> Vec<String> {
    let first_step = |name: &str| name.split('/').next().unwrap_or_default().to_owned();
    let mut accounted_for: HashSet<_> = templates.iter().map(|name| first_step(name)).collect();
    accounted_for.extend([Project::FIXTURES, Project::SNAPSHOTS, "node_modules"].map(String::from));
    let mut names = listing::passed_over(folder, &[]);
    names.retain(|name| {
        !accounted_for.contains(&first_step(name))
            && !name.split('/').any(|step| step.starts_with('_'))
            && !listing::stem_of(name.as_ref()).eq_ignore_ascii_case("readme")
    });
    names
}

/// A warning that gives `reason`, if the file has a description and is not a skill that we built.
fn passed_over(library: &Library, name: &str, reason: &str) -> Option<Warning> {
    let text = library.read(name).ok().filter(|text| !text.starts_with("---\n# Generated by "))?;
    let message = format!("{} is passed over: {reason}", library.show(name));
    has_any_key(name, &text, &["description"]).then(|| Warning::new(Code::PassedOver, message))
}

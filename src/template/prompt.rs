//! One prompt to render: the built-in one, or a user's file with its front matter.

use std::path::Path;
use std::sync::{Arc, Mutex};

use anyhow::Result;
use serde_json::{Map, Value, json};

use super::commands::Commands;
use super::conversation::{Block, Conversation, Mark};
use super::folder::{self, TEMPLATE_LIMIT, TemplateFolder};
use super::format::{self, Format, Formatted};
use super::header::Header;
use super::library::Library;
use super::media::Sources;
use super::pack::Pack;
use super::settings::Settings;
use super::variables::Variables;
use super::{built_in, placeholder};
use crate::context::{Context, Vars};
use crate::error::Problem;
use crate::input::front_matter::FrontMatter;
use crate::system::{file, listing};
use crate::warning::{Code, Warning};

pub(crate) struct Template {
    pub(crate) library: Library,
    name: String,
    pub(crate) header: Header,
    commands: Option<Arc<Commands>>,
}

impl Template {
    /// A project keeps its templates in this folder, and may include files from beside it.
    pub(crate) const FOLDER: &str = "templates";

    /// The template of a skill that is a folder, whose other files go wherever it does.
    pub(crate) const SKILL_FILE: &str = "SKILL.md";

    pub(crate) fn built_in() -> Self {
        let library = Library::new(Settings::default(), TemplateFolder::default());
        Self { library, name: built_in::MAIN.to_owned(), header: Header::default(), commands: None }
    }

    /// The built-in prompt, as if it had this front matter.
    pub(crate) fn built_in_under(front_matter: &str) -> Result<Self> {
        let header = Header::parse(front_matter, built_in::MAIN, &Settings::default())?;
        Ok(Self { header, ..Self::built_in() })
    }

    /// Opens a file that the user named, or stdin, whose includes start in the current folder.
    pub(crate) fn open(path: &Path) -> Result<Self> {
        if listing::name_of(path).ends_with(Pack::ENDING) {
            return Self::read(Pack::open(path)?);
        }
        let source = file::read_input(path, TEMPLATE_LIMIT)?;
        if file::is_dash(path) {
            return Self::new(Library::open(Path::new("."))?, file::input_name(path), &source);
        }
        let (library, name) = Self::locate(path)?;
        Self::new(library, name, &source)
    }

    pub(crate) fn is_built_in(&self) -> bool {
        self.name == built_in::MAIN
    }

    /// This template with all that it needs elsewhere. The built-in prompt needs no pack.
    pub(crate) fn pack(&self, given: &Vars) -> Result<Option<Pack>> {
        if self.is_built_in() {
            return Ok(None);
        }
        // A variable that the template cannot read may be another's secret.
        let mut needed = self.library.vars_for(&self.name);
        if let Some(needed) = &mut needed {
            needed.extend(self.header.variables.requirements().map(|(name, _)| name.to_owned()));
        }
        let mut vars: Map<_, _> = serde_json::from_value(json!(self.complete(given)?))?;
        vars.retain(|name, _| needed.as_ref().is_none_or(|needed| needed.contains(name)));
        Pack::new(&self.library, &self.name, vars).map(Some)
    }

    pub(crate) fn read((library, name): (Library, String)) -> Result<Self> {
        let source = library.read(&name)?;
        Self::new(library, name, &source)
    }

    /// The library of the project that a file belongs to, and the file's name in it.
    pub(super) fn locate(path: &Path) -> Result<(Library, String)> {
        let (mut folder, mut name) = (file::folder_of(path), listing::name_of(path));
        let has_own_folder = folder.file_name().is_some_and(|name| name != Self::FOLDER);
        if name == Self::SKILL_FILE && has_own_folder && !folder.is_symlink() {
            name = format!("{}/{name}", listing::name_of(folder));
            folder = file::folder_of(folder);
        }
        let (library, prefix) = Self::library_around(folder)?;
        Ok((library, format!("{prefix}{name}")))
    }

    pub(crate) fn open_or_built_in(path: Option<&Path>) -> Result<Self> {
        path.map_or_else(|| Ok(Self::built_in()), Self::open)
    }

    /// The library for the templates in `folder`, and the prefix that their names have in it.
    pub(super) fn library_around(folder: &Path) -> Result<(Library, &'static str)> {
        let project = if folder.ends_with(Self::FOLDER) {
            file::folder_of(folder).to_owned()
        } else if folder.canonicalize().is_ok_and(|real| real.ends_with(Self::FOLDER)) {
            folder.join("..")
        } else {
            return Ok((Library::open(folder)?, ""));
        };
        Ok((Library::open(&project)?, "templates/"))
    }

    /// `name` is a path from the library's folder.
    pub(crate) fn new(mut library: Library, name: String, source: &str) -> Result<Self> {
        let header = Header::parse(source, &library.show(&name), library.settings())?;
        library.add(&name, source)?;
        Ok(Self { library, name, header, commands: None })
    }

    /// Makes `shell()` run its commands from now on, each once.
    pub(crate) fn run_commands(&mut self) {
        let shell = self.front_matter().get("shell").and_then(|field| field.text().ok());
        let is_powershell = shell.is_some_and(|shell| shell.eq_ignore_ascii_case("powershell"));
        self.commands = Some(Arc::new(Commands::Run { outputs: Mutex::default(), is_powershell }));
    }

    /// The path from the project's folder, which is the same on every machine.
    pub(crate) fn name(&self) -> &str {
        &self.name
    }

    /// For a skill that is a folder, that folder's path from the project's.
    pub(crate) fn skill_folder(&self) -> Option<&str> {
        match self.name.rsplit_once('/') {
            Some((folder, _)) => (folder != Self::FOLDER && !self.is_built_in()).then_some(folder),
            None => (self.name == Self::SKILL_FILE).then_some(""),
        }
    }

    /// The file's name without its extensions, or the name of a skill's folder.
    pub(crate) fn stem(&self) -> &str {
        if let Some(folder) = self.skill_folder().filter(|folder| !folder.is_empty()) {
            return folder.rsplit('/').next().unwrap_or(folder);
        }
        let name = self.name.rsplit('/').next().unwrap_or_default();
        name.rsplit_once('.').map_or(name, |(stem, _)| stem.strip_suffix(".md").unwrap_or(stem))
    }

    /// The path to show in messages.
    pub(crate) fn shown(&self) -> String {
        self.library.show(&self.name)
    }

    pub(crate) fn project_folder(&self) -> &Path {
        &self.library.folder.shown
    }

    pub(crate) fn front_matter(&self) -> &FrontMatter {
        &self.header.fields
    }

    /// What this template sees of a context, with its variables' defaults filled in.
    pub(crate) fn variables(&self, context: &Context) -> Result<Variables, Problem> {
        let request = context.request.as_deref().unwrap_or_default();
        let variables =
            Variables::new(context).with_arguments(&self.header.arguments, Some(request));
        let variables = variables.with("skill_dir", self.library.folder.skill_dir(&self.name));
        Ok(variables.with_vars(&self.complete(&context.vars)?).with_commands(self.commands.clone()))
    }

    /// The `given` variables, over the project's and then this template's defaults.
    pub(crate) fn complete(&self, given: &Vars) -> Result<Vars, Problem> {
        self.header.variables.complete(&self.library.settings().vars.clone().with(given.clone()))
    }

    /// The name in the library of the file that `path` leads to from this template's folder.
    pub(crate) fn name_beside(&self, path: &str) -> String {
        folder::join(&format!("./{path}"), &self.name).into_owned()
    }

    /// Whether this template, or one that it names, has this variable or function.
    pub(crate) fn reads(&self, name: &str) -> bool {
        self.library.any_reached(&self.name, |outline| outline.has(name))
    }

    /// Whether a live skill should be given its request. One that reads `request_follows` has said
    /// what it does without.
    pub(crate) fn inspects_request(&self) -> bool {
        !self.reads("request_follows")
            && self.library.any_reached(&self.name, |outline| outline.inspects_request)
    }

    /// The prompt as a snapshot keeps it, after `adjust` has changed what the template sees.
    pub(crate) fn render_with(
        &self,
        context: &Context,
        adjust: impl FnOnce(Variables) -> Variables,
    ) -> Result<(String, Vec<Warning>), Problem> {
        let variables = adjust(self.variables(context)?);
        let prompt = self.library.render_conversation(&self.name, &variables)?;
        let sources = self.sources(context, &variables);
        // A path that a fixture gives need not exist where the test runs.
        for file in prompt.attachments().filter(|file| !sources.is_given(file)) {
            sources.read(file).map_err(|error| Problem::of(&error).in_file(self.shown()))?;
        }
        Ok((prompt.transcript(), self.warn_if_blank(&prompt)))
    }

    /// The prompt in a `format`. With `is_cached`, it is split at its cache points.
    pub(crate) fn render_as(
        &self,
        format: Format,
        is_cached: bool,
        context: &Context,
    ) -> Result<Formatted, Problem> {
        let mut variables = self.variables(context)?;
        if is_cached {
            let point = minijinja::Value::from_function(|| placeholder::mark(&Mark::CachePoint));
            variables = variables.with("cache_point", point);
        }
        let prompt = self.library.render_conversation(&self.name, &variables)?;
        let in_file = |problem: Problem| problem.in_file(self.shown());
        let mut warnings = self.warn_if_blank(&prompt);
        if is_cached {
            let warning = format::check_cache_points(&prompt).map_err(in_file)?;
            warnings.extend(warning.map(|warning| warning.in_file(self.shown())));
        }
        let sources = self.sources(context, &variables);
        let attachments = prompt.attachments().flat_map(|file| sources.find(file)).collect();
        let fields =
            if format == Format::Messages { self.api_fields(&variables)? } else { Map::new() };
        let text = format::write(prompt, format, fields, &sources);
        let text = text.map_err(|error| in_file(Problem::of(&error)))?;
        Ok(Formatted { text, warnings, attachments })
    }

    fn api_fields(&self, variables: &Variables) -> Result<Map<String, Value>, Problem> {
        let (fields, problems) = self.header.fields.filled(variables.vars());
        let Some(api) = fields.get("api") else { return Ok(Map::new()) };
        let problem = problems.into_iter().find(|problem| problem.place == Some(api.place()));
        problem.map_or_else(|| format::api_fields(api), Err)
    }

    fn sources<'a>(&'a self, context: &'a Context, variables: &Variables) -> Sources<'a> {
        Sources { folder: &self.library.folder, given: &context.vars, vars: variables.vars() }
    }

    fn warn_if_blank(&self, prompt: &Conversation) -> Vec<Warning> {
        let warning =
            || Warning::new(Code::BlankPrompt, format!("{} renders to nothing", self.shown()));
        Vec::from_iter(prompt.blocks().all(Block::is_blank).then(warning))
    }

    /// The prompt for variables that the caller has prepared.
    pub(crate) fn render_variables(&self, variables: &Variables) -> Result<String, Problem> {
        self.library.render(&self.name, variables)
    }
}

//! Templates that can include one another: the built-in ones, and those in one folder.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use anyhow::{Context as _, Result};
use minijinja::{Environment, Error, Value};

use super::conversation::Conversation;
use super::folder::{self, TemplateFolder};
use super::outline::Outline;
use super::settings::Settings;
use super::source::{Source, Usage};
use super::variables::Variables;
use super::{built_in, diagnostic, engine};
use crate::error::Problem;
use crate::place::Place;
use crate::system::file::{MIB, size};

const OUTPUT_LIMIT: usize = 16 * MIB;

/// The files that an engine has compiled, by name.
type Loaded = BTreeMap<String, Arc<Source>>;

pub(crate) struct Library {
    pub(super) engine: Environment<'static>,
    /// The engine's loader adds to this.
    loaded: Arc<Mutex<Loaded>>,
    pub(super) folder: TemplateFolder,
    settings: Arc<Settings>,
}

/// From here on, each copy has its own record of the files that it loads.
impl Clone for Library {
    fn clone(&self) -> Self {
        let (engine, loaded) = (self.engine.clone(), Arc::new(lock(&self.loaded).clone().into()));
        Self { engine, loaded, folder: self.folder.clone(), settings: self.settings.clone() }
            .with_loader()
    }
}

impl Library {
    pub(crate) fn open(folder: &Path) -> Result<Self> {
        let folder = TemplateFolder::open(folder)?;
        Ok(Self::new(Settings::read(&folder)?, folder))
    }

    pub(super) fn new(settings: Settings, folder: TemplateFolder) -> Self {
        let mut engine = engine::new();
        engine.set_path_join_callback(folder::join);
        Self { engine, loaded: Arc::default(), folder, settings: settings.into() }.with_loader()
    }

    fn with_loader(mut self) -> Self {
        let (loaded, folder) = (self.loaded.clone(), self.folder.clone());
        self.engine.set_loader(move |name: &str| {
            let source = folder.load(name).map_err(|error| Problem::of(&error))?;
            Ok(source.map(|source| record(&loaded, name, source).jinja()))
        });
        self
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.settings
    }

    /// The user's files that were added or included so far.
    pub(crate) fn files(&self) -> impl Iterator<Item = PathBuf> {
        let names = Vec::from_iter(lock(&self.loaded).keys().cloned()).into_iter();
        let names = names.filter(|name| !name.starts_with(built_in::PREFIX));
        names.map(|name| self.folder.shown.join(name))
    }

    /// What messages call the template `name`.
    pub(crate) fn show(&self, name: &str) -> String {
        self.folder.show(name)
    }

    /// The whole text of a file in the folder, which a link may not lead out of.
    pub(crate) fn read(&self, name: &str) -> Result<String> {
        self.folder.read(name)?.with_context(|| {
            Problem::new(format!("cannot read {}", self.show(name)), "check that the file exists")
        })
    }

    /// Compiles a file that was already read. Its front matter is skipped.
    pub(crate) fn add(&mut self, name: &str, text: &str) -> Result<(), Problem> {
        let source = Source::new(text.to_owned(), self.show(name), Usage::Main)?;
        let source = record(&self.loaded, name, source);
        engine::catch_panic(|| self.engine.add_template_owned(name.to_owned(), source.jinja()))
            .map_err(|error| self.explain(&error, name, None))?;
        self.check_blocks(name, &source)
    }

    /// Jinja ignores a block that the parent lacks, so a typo would replace nothing.
    fn check_blocks(&self, name: &str, source: &Source) -> Result<(), Problem> {
        let parent_of = |name: &str, source: &Source| {
            Some(folder::join(source.outline().parent.as_ref()?, name).into_owned())
        };
        let (mut known, mut lineage) = (Vec::new(), vec![name.to_owned()]);
        let mut next = parent_of(name, source);
        while let Some(name) = next.filter(|name| !lineage.contains(name)) {
            // Rendering reports a parent that cannot be loaded.
            let Ok(ancestor) = self.load(&name) else { return Ok(()) };
            known.extend(ancestor.outline().blocks.iter().map(|(block, _)| block.clone()));
            next = parent_of(&name, &ancestor);
            lineage.push(name);
        }
        let mut blocks = source.outline().blocks.iter();
        let unknown = blocks.find(|(block, offset)| offset.is_some() && !known.contains(block));
        let (Some(parent), Some((block, Some(offset)))) = (lineage.get(1), unknown) else {
            return Ok(());
        };
        let lead = format!("{} has no block", self.show(parent));
        Err(Problem::unknown(&lead, block, &known).at(source.place(*offset)))
    }

    fn load(&self, name: &str) -> Result<Arc<Source>, Error> {
        engine::catch_panic(|| self.engine.get_template(name))?;
        Ok(lock(&self.loaded)[name].clone())
    }

    /// The template `name`, and in turn each one that is named, in any branch.
    pub(super) fn reached(&self, name: &str) -> BTreeMap<String, Result<Arc<Source>, Error>> {
        let (mut pending, mut reached) = (vec![name.to_owned()], BTreeMap::new());
        while let Some(name) = pending.pop() {
            reached.entry(name).or_insert_with_key(|name| {
                let source = self.load(name)?;
                let others = source.outline().templates.iter();
                pending.extend(others.map(|other| folder::join(other, name).into_owned()));
                Ok(source)
            });
        }
        reached
    }

    /// Whether `test` holds for the template `name`, or for one that it names. Rendering reports a
    /// template that cannot be loaded.
    pub(super) fn any_reached(&self, name: &str, test: impl Fn(&Outline) -> bool) -> bool {
        self.reached(name).values().flatten().any(|source| test(source.outline()))
    }

    /// Whether the template `name` reads `compiled`, or names a template that does.
    pub(crate) fn reads_compiled(&self, name: &str) -> bool {
        self.any_reached(name, |outline| outline.has("compiled"))
    }

    /// The variables that rendering `name` may read, or `None` if that could be any.
    pub(super) fn vars_for(&self, name: &str) -> Option<BTreeSet<String>> {
        let sources = self.reached(name).into_values().flatten();
        sources.flat_map(|source| source.outline().variables.clone()).collect()
    }

    pub(crate) fn render(&self, name: &str, variables: &Variables) -> Result<String, Problem> {
        let text = self.render_conversation(name, variables)?.into_text();
        text.map_err(|problem| problem.in_file(self.show(name)))
    }

    pub(super) fn render_conversation(
        &self,
        name: &str,
        variables: &Variables,
    ) -> Result<Conversation, Problem> {
        let marked = self.render_placeholders(name, &variables.to_value())?;
        Ok(Conversation::new(built_in::in_words(marked)?))
    }

    /// The text with its placeholders and marks.
    pub(super) fn render_placeholders(
        &self,
        name: &str,
        values: &Value,
    ) -> Result<String, Problem> {
        let text = engine::catch_panic(|| match name {
            built_in::MAIN => built_in::render(&self.engine, values.clone()),
            _ => self.engine.get_template(name)?.render(values.clone()),
        });
        let text = text.map_err(|error| self.explain(&error, name, Some(values)))?;
        if text.len() > OUTPUT_LIMIT {
            let message = format!("the output is larger than the limit of {}", size(OUTPUT_LIMIT));
            let problem = Problem::new(message, "look for a loop that repeats too much");
            return Err(problem.in_file(self.show(name)));
        }
        Ok(text)
    }

    /// `name` is the template that was compiled, or rendered with `variables`.
    pub(super) fn explain(&self, error: &Error, name: &str, variables: Option<&Value>) -> Problem {
        let error = diagnostic::innermost(error);
        let name = error.name().unwrap_or(name);
        let source = lock(&self.loaded).get(name).cloned().unwrap_or_default();
        let problem = diagnostic::cause(error, &self.folder, source.outline(), variables);
        match (error.range(), error.line()) {
            // The error from a failed include already has its place.
            _ if problem.place.is_some() => problem,
            (Some(range), _) => source.locate(problem, range),
            (_, Some(line)) => problem.at(Place::new(self.show(name), line)),
            _ => problem.in_file(self.show(name)),
        }
    }
}

fn record(loaded: &Mutex<Loaded>, name: &str, source: Source) -> Arc<Source> {
    let source = Arc::new(source);
    lock(loaded).insert(name.to_owned(), source.clone());
    source
}

fn lock(loaded: &Mutex<Loaded>) -> MutexGuard<'_, Loaded> {
    loaded.lock().unwrap_or_else(PoisonError::into_inner)
}

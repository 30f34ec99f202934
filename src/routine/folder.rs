//! A folder of routine files, with its defaults.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::reader::FileReader;
use super::stray::{is_defaults_file, looks_like_a_routine};
use super::{FileSpecs, Keyword, Runner, Stray, key};
use crate::context::{Context, Vars};
use crate::error::Problem;
use crate::input::front_matter::FrontMatter;
use crate::system::file::Slashed as _;
use crate::system::listing;
use crate::template::{self, Declarations, Library};
use crate::text;

#[derive(Default)]
pub(crate) struct Folder {
    pub(crate) path: PathBuf,
    pub(crate) defaults: FrontMatter,
    /// The text of each routine file by its name, or why it cannot be read.
    pub(crate) files: BTreeMap<String, Result<String, Problem>>,
    documents: Vec<PathBuf>,
    /// It is absent if the folder does not exist.
    library: Option<Library>,
}

impl Folder {
    pub(crate) const DEFAULT: &str = "routines";
    pub(crate) const DEFAULTS_FILE: &str = "_defaults.yaml";

    pub(crate) fn require(path: &Path) -> Result<()> {
        if !path.is_dir() {
            let state = if path.exists() { "is not a folder" } else { "does not exist" };
            let hint = "name the folder of routine files, or start one with `schedule-prompt routines import`";
            bail!(Problem::new(format!("{} {state}", text::cited(&path.to_string_lossy())), hint));
        }
        Ok(())
    }

    /// A folder that does not exist has no files.
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let documents = listing::documents(path)?;
        if !path.exists() {
            return Ok(Self { path: path.to_owned(), ..Self::default() });
        }
        let library = Library::open(path)?;
        let defaults = read_defaults(path, &library)?;
        let (mut files, mut spellings) = (BTreeMap::new(), HashMap::new());
        for name in documents.iter().map(|path| listing::name_of(path)) {
            let mut source = library.read(&name).map_err(|error| Problem::of(&error));
            if source.as_ref().is_ok_and(|source| is_for_agents(&name, source)) {
                continue;
            } else if let Some(twin) = spellings.insert(name.to_lowercase(), text::cited(&name)) {
                let how = "on macOS and Windows, so a checkout there loses one";
                let message = format!("its name is the same as {twin} {how}");
                let file = path.join(&name);
                source = Err(Problem::new(message, "rename one of them").in_file(file.slashed()));
            }
            files.insert(name, source);
        }
        Ok(Self { path: path.to_owned(), defaults, files, documents, library: Some(library) })
    }

    /// Returns each file's name and what it states.
    pub(crate) fn specs(&self, context: &Context) -> Vec<(&str, FileSpecs)> {
        let Some(library) = &self.library else { return Vec::new() };
        let reader = FileReader::new(library, &self.defaults, context);
        let files = self.files.iter();
        files.map(|(name, source)| (&**name, reader.read(name, source.as_deref()))).collect()
    }

    /// Fails if a given variable is misspelt. One from a flag must be declared, or be written as
    /// `vars.NAME`, in some file of the folder.
    pub(crate) fn check_variables(&self, vars: &Vars) -> Result<(), Problem> {
        let (Some(library), false) = (&self.library, vars.all().is_empty()) else { return Ok(()) };
        let sources = Vec::from_iter(self.files.values().flatten());
        let own = sources.iter().map(|source| Declarations::read(&FrontMatter::parse(source, "")?));
        let all = own.chain([Declarations::read(&self.defaults), Ok(Declarations::default())]);
        // A file that cannot be read has an error of its own, and may declare anything.
        let Ok(declared) = all.collect::<Result<Vec<_>, _>>() else { return Ok(()) };
        let others = listing::passed_over(&self.path, &self.documents);
        let others = Vec::from_iter(others.iter().filter_map(|name| library.read(name).ok()));
        let written = sources.into_iter().chain(&others).flat_map(|text| variables_in(text));
        let names = declared.iter().flat_map(Declarations::requirements).map(|(name, _)| name);
        let known = text::distinct(names.chain(written));
        let mut unused = vars.all();
        unused.retain(|name, _| !known.iter().any(|known| known == name));
        if let Some((name, _)) = unused.iter().find(|(_, var)| !var.is_shared) {
            return Err(Problem::unknown("no routine declares or uses the variable", name, &known));
        }
        template::check_against(vars, &Vec::from_iter(&declared), "no routine declares the")
            .map(drop)
    }

    /// Returns what the file `name` would state if it had this text.
    pub(crate) fn specs_of(&self, name: &str, text: &str, context: &Context) -> Result<FileSpecs> {
        let library = Library::open(&self.path)?;
        Ok(FileReader::new(&library, &self.defaults, context).read(name, Ok(text)))
    }

    /// Returns the file that `typed` names, if it runs on GitHub Actions. This needs no facts.
    pub(crate) fn file_for_actions(&self, typed: &str) -> Option<&str> {
        self.files.iter().find_map(|(file, source)| {
            let keys = FrontMatter::parse(source.as_ref().ok()?, file).ok()?.over(&self.defaults);
            let text = |keyword: Keyword| keys.get(keyword.into())?.text().ok();
            let is_for_actions = matches!(text(Keyword::Runner)?.parse(), Ok(Runner::Actions(_)));
            (is_for_actions && key::is_meant_by(typed, file, &text(Keyword::Name)?))
                .then_some(file.as_str())
        })
    }

    /// Returns the files that look like routines, and are not read. It searches the text files that
    /// are passed over, or every file if the caller knows that a routine's file `is_missing`.
    pub(crate) fn strays(&self, is_missing: bool) -> Vec<Stray> {
        let paths = match is_missing {
            true => listing::others(&self.path, &self.documents, |at| at.file_name() != ".git"),
            false => listing::passed_over(&self.path, &self.documents),
        };
        paths.into_iter().filter_map(|path| Stray::read(self.library.as_ref()?, path)).collect()
    }

    /// Whether it has neither routines nor a file of defaults.
    pub(crate) fn is_new(&self) -> Result<bool> {
        Ok(self.files.is_empty() && defaults_file(&self.path)?.is_none())
    }

    /// Returns what messages call the file.
    pub(crate) fn show(&self, file: &str) -> String {
        self.path.join(file).slashed()
    }
}

/// Returns the `NAME` of each `vars.NAME` in the text.
fn variables_in(text: &str) -> impl Iterator<Item = &str> {
    let ends_name = |c: char| !c.is_alphanumeric() && !"_-".contains(c);
    text.split("vars.")
        .skip(1)
        .filter_map(move |rest| Some(rest.split(ends_name).next()?.trim_end_matches('-')))
}

pub(super) fn defaults_file(folder: &Path) -> Result<Option<String>> {
    let names = listing::entries(folder)?.into_iter().map(|path| listing::name_of(&path));
    let mut names = Vec::from_iter(names.filter(|name| is_defaults_file(name)));
    if let [first, second, ..] = &*names {
        let message = format!("{} has both {first} and {second}", folder.slashed());
        bail!(Problem::new(message, "keep one of them"));
    }
    Ok(names.pop())
}

pub(super) fn read_defaults(folder: &Path, library: &Library) -> Result<FrontMatter> {
    let Some(name) = defaults_file(folder)? else { return Ok(FrontMatter::default()) };
    Ok(FrontMatter::from_yaml(&library.read(&name)?, &library.show(&name))?)
}

/// Coding agents read their instructions from such a file in any folder.
fn is_for_agents(file: &str, source: &str) -> bool {
    ["agents.md", "claude.md", "claude.local.md", "gemini.md"].contains(&&*file.to_lowercase())
        && !looks_like_a_routine(file, source)
}

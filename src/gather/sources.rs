//! What the user stated, and the rule that a flag beats a file.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::Result;

use crate::context::{self, ContextFile, Note, Stated, Vars};
use crate::system::file;

#[derive(Default)]
pub(crate) struct Sources {
    pub(crate) flags: Stated,
    pub(crate) file: Option<StoredContext>,
}

/// The file of `--context`. It may leave the time and the zone to the machine. Any other fact
/// that it leaves out is missing.
pub(crate) struct StoredContext {
    name: String,
    facts: Stated,
}

impl StoredContext {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        let mut facts = ContextFile::read(path)?;
        // Unlike a fixture, this file may hold a link to a page of the repository, as `--repo` may.
        if let Some(Ok(repository)) = &mut facts.repository {
            *repository = repository.url.parse()?;
        }
        Ok(Self { name: file::input_name(path), facts })
    }
}

/// Where each fact came from, by its key in a context, such as `--now` or `git remote origin`.
pub(crate) type Origins = BTreeMap<&'static str, String>;

impl Sources {
    /// The flags, and then the file.
    pub(super) fn layers(&self) -> impl Iterator<Item = &Stated> {
        [&self.flags].into_iter().chain(self.file.as_ref().map(|file| &file.facts))
    }

    /// The origins before the checkout and the account are read.
    pub(super) fn origins(&self) -> Origins {
        let origin = |flag: &str, is_stated: fn(&Stated) -> bool| match &self.file {
            _ if is_stated(&self.flags) => flag.to_owned(),
            Some(file) if is_stated(&file.facts) => file.name.clone(),
            _ => "this machine".to_owned(),
        };
        let file = self.file.as_ref().map_or("git", |file| &file.name);
        let stated = [
            ("now", origin("--now", |facts| facts.now.is_some())),
            ("timezone", origin("--timezone", |facts| facts.timezone.is_some())),
            ("repository", origin("--repo", |facts| facts.repository.is_some())),
            ("github_access", origin("--github-access", |facts| facts.github_access.is_some())),
        ];
        let flagless = ["git", "environments", "connectors"].map(|key| (key, file.to_owned()));
        stated.into_iter().chain(flagless).collect()
    }

    pub(crate) fn vars(&self) -> Vars {
        let stored = self.file.as_ref().map(|file| file.facts.vars.clone());
        stored.unwrap_or_default().with(self.flags.vars.clone())
    }

    /// The file's facts under those of the flags, without what the file says of a fact that a flag
    /// has replaced.
    pub(super) fn facts(&self) -> Result<Stated> {
        let flags = self.flags.clone();
        let mut file = self.file.as_ref().map(|file| file.facts.clone()).unwrap_or_default();
        file.notes.retain(|note| match &*note.code {
            Note::TIMEZONE_UNKNOWN => flags.timezone.is_none(),
            Note::REMOTE_CHOSEN | Note::REMOTE_PROXIED => flags.repository.is_none(),
            _ => true,
        });
        if let (Some(old @ Ok(_)), Some(new)) = (&file.repository, &flags.repository)
            && old != new
        {
            file.github_access = None;
        }
        Ok(Stated {
            now: flags.now.or(file.now),
            timezone: flags.timezone.or(file.timezone),
            request: context::request(flags.request.or(file.request))?,
            repository: flags.repository.or(file.repository),
            github_access: flags.github_access.or(file.github_access),
            vars: self.vars(),
            ..file
        })
    }
}

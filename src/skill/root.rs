//! The folder that holds `.claude`, `.agents` and `.gemini`, or that is the plugin.

use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result};

use super::target::{BuildTarget, Target};
use crate::claude::Claude;
use crate::error::Problem;
use crate::ownership::{OutputFolder, Record};
use crate::system::{file, listing, variable};

pub(crate) struct Root {
    pub(super) out: OutputFolder,
    /// Whether it stands for each agent's own home, wherever the user has moved that.
    is_home: bool,
}

impl Root {
    pub(crate) fn at(folder: &Path) -> Self {
        Self { out: OutputFolder::at(folder), is_home: false }
    }

    pub(crate) fn home() -> Result<Self> {
        let no_home =
            Problem::new("cannot find your home folder", "set HOME, or leave out `--user`");
        Ok(Self { is_home: true, ..Self::at(&etcetera::home_dir().context(no_home)?) })
    }

    /// Whether this is the user's home folder, however it was named.
    pub(super) fn is_in_home(&self) -> bool {
        etcetera::home_dir().is_ok_and(|home| file::real_path(&home) == self.out.real())
    }

    pub(super) fn path(&self, target: &BuildTarget, name: &str) -> PathBuf {
        let path = target.path(name);
        let moved = self.is_home.then(|| match target.like {
            Target::Claude => Some(Claude::config_dir()?.join(path.strip_prefix(".claude/")?)),
            Target::Gemini => Some(variable::path("GEMINI_CLI_HOME")?.join(&path)),
            _ => None,
        });
        moved.flatten().unwrap_or_else(|| self.out.join(path))
    }

    /// Whether a link makes `path` and Claude Code's skill `name` one file.
    pub(super) fn is_shared_with_claude(&self, path: &Path, name: &str) -> bool {
        let real = |path: &Path| self.out.confine(path).ok().map(|location| location.real);
        real(path).is_some_and(|own| Some(own) == real(&self.path(&Target::Claude.into(), name)))
    }

    /// The [`path`](Self::path) of each skill that the target's folder holds now.
    pub(super) fn existing(&self, target: &BuildTarget) -> Result<Vec<PathBuf>> {
        let entries = listing::entries(&self.out.join(&target.dir))?;
        Ok(entries.iter().map(|entry| self.path(target, &listing::stem_of(entry))).collect())
    }

    /// A target's record lies beside its skills' folder, to be committed or ignored with it.
    pub(super) fn record(&self, target: &BuildTarget) -> Result<Record<'_>> {
        Record::read(&self.out, &self.out.join(target.agent_folder()), &target.name)
    }
}

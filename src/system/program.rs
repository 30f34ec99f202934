//! How another program can start this one.

use std::env;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use derive_more::Display;
use etcetera::BaseStrategy as _;

use super::file::{Slashed as _, real_path};
use crate::error::Problem;

pub(crate) const NAME: &str = env!("CARGO_PKG_NAME");

/// This program as the first word of a shell line.
#[derive(Clone, Debug, serde::Serialize, Display)]
pub(crate) struct Program(String);

impl Program {
    pub(crate) fn by_name() -> Self {
        Self(NAME.to_owned())
    }

    /// Gives the bare name if the PATH leads here, since that works on every machine of a team.
    pub(crate) fn portable() -> Result<Self> {
        if on_path().is_some() { Ok(Self::by_name()) } else { Self::absolute() }
    }

    pub(crate) fn absolute() -> Result<Self> {
        Self::at(&on_path().map_or_else(own_path, Ok)?)
    }

    /// Gives the spelling that started this run, which is the one that a skill's rules allow.
    pub(crate) fn as_invoked() -> Self {
        let invoked = env::args_os().next().map(PathBuf::from).filter(|path| path.is_absolute());
        invoked.and_then(|path| Self::at(&path).ok()).unwrap_or_else(Self::by_name)
    }

    /// The name or path for a caller that uses no shell.
    pub(crate) fn unquoted(&self) -> String {
        self.0.replace('\'', "")
    }

    /// Spells a path, which must pass unchanged through Markdown, an agent's placeholders, its
    /// permission rules, bash and PowerShell.
    pub(crate) fn at(path: &Path) -> Result<Self> {
        let is_plain = |c: char| c.is_alphanumeric() || "/._-+:".contains(c);
        let spelled = path.slashed();
        if !spelled.chars().all(|c| is_plain(c) || " @~=".contains(c)) {
            bail!(Problem::new(
                format!("an agent would misread this program's path, {spelled}"),
                "move the program to a folder with a plain name, such as ~/.local/bin",
            ));
        }
        // Only single steps are quoted, since PowerShell does not run a word that starts with a quote.
        let quoted = |step: &str| {
            if step.chars().all(is_plain) { step.to_owned() } else { format!("'{step}'") }
        };
        Ok(Self(Vec::from_iter(spelled.split('/').map(quoted)).join("/")))
    }
}

/// Where to keep a copy of this program, if it runs from a cache or a temporary folder, as under `uvx`.
pub(crate) fn lasting_place() -> Result<Option<PathBuf>> {
    let path = on_path().map_or_else(own_path, Ok)?;
    let place = etcetera::choose_base_strategy().map(|base| base.data_dir().join(NAME).join(NAME));
    let temporary = [&env::temp_dir(), Path::new("/tmp"), Path::new("/var/tmp")].map(real_path);
    // A copy in the same folder would last no longer. For the tag, see https://bford.info/cachedir/
    let is_fleeting = (path.ancestors().skip(1).map(real_path))
        .filter(|folder| !place.as_ref().is_ok_and(|place| real_path(place).starts_with(folder)))
        .any(|folder| temporary.contains(&folder) || folder.join("CACHEDIR.TAG").is_file());
    let place = is_fleeting.then_some(place).transpose()?;
    Ok(place.map(|place| place.with_extension(env::consts::EXE_EXTENSION)))
}

/// The file that the PATH gives for this program's name, if that is this program. It is often a
/// link, which outlasts an upgrade where the file behind it does not.
fn on_path() -> Option<PathBuf> {
    let folders = env::var_os("PATH")?;
    let found = env::split_paths(&folders)
        .map(|folder| folder.join(NAME).with_extension(env::consts::EXE_EXTENSION))
        .find(|candidate| candidate.is_file())?;
    let is_own = found.canonicalize().ok()? == own_path().ok()?.canonicalize().ok()?;
    (is_own && found.is_absolute()).then_some(found)
}

pub(crate) fn own_path() -> Result<PathBuf> {
    env::current_exe()
        .context(Problem::new("cannot find this program's own path", "install it and run it again"))
}

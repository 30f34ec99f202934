//! The checkout that the user is working in, and the choice of a repository among its remotes.

use std::cell::OnceCell;
use std::path::PathBuf;
use std::process::Command;

use super::git::{GitError, Reader, State};
use crate::context::{Context, Note, RemoteError, RemoteUrl, Repository};
use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::file::Slashed as _;
use crate::system::process;
use crate::text;

const DEFAULT_REMOTE: &str = "origin";

pub(crate) struct Checkout {
    dir: PathBuf,
    /// The remote that `--remote` named.
    remote: Option<String>,
    git: OnceCell<Reader>,
}

/// A remote's name with its web address, or with the reason that it has none.
type Candidate<'a> = (&'a str, Result<Repository, String>);

impl Checkout {
    pub(crate) fn new(dir: PathBuf, remote: Option<String>) -> Self {
        Self { dir, remote, git: OnceCell::new() }
    }

    pub(crate) fn require_folder(&self) -> Result<(), Problem> {
        if self.dir.is_dir() {
            return Ok(());
        }
        let message = format!("-C: {} is not a folder", self.dir.slashed());
        Err(Problem::new(message, "name a folder inside a git checkout"))
    }

    /// The first call starts the reading.
    pub(super) fn git(&self) -> &Reader {
        self.git.get_or_init(|| Reader::start(self.dir.clone()))
    }

    /// Adds the git facts and, unless it was stated, the repository, whose remote it gives. It fails
    /// only if a flag names something absent; otherwise the fact is missing.
    pub(super) fn add_to(
        &self,
        context: &mut Context,
        deadline: Deadline,
    ) -> Result<Option<String>, Problem> {
        let state = self.git().finish(&self.dir, deadline);
        let remote = self.remote.as_deref();
        context.git = state.as_ref().ok().map(|git| git.facts(remote.unwrap_or(DEFAULT_REMOTE)));
        if context.repository.as_ref().ok().is_some() {
            return Ok(None);
        }
        self.require_folder()?;
        let (code, cause) = match &state {
            Ok(state) => match choose(state, remote, deadline, &mut context.notes)? {
                Some((name, Ok(repository))) => {
                    context.repository = Ok(repository);
                    return Ok(Some(name.to_owned()));
                }
                Some((_, Err(cause))) => ("unreadable-remote", cause),
                None => ("no-remote", "the git repository has no remote".to_owned()),
            },
            Err(cause) if remote.is_some() => {
                return Err(Problem::new(
                    format!("--remote: {cause}"),
                    "name a checkout with `-C`",
                ));
            }
            Err(cause @ GitError::NoRepository) => ("no-repository", cause.to_string()),
            Err(cause) => ("unreadable-repository", cause.to_string()),
        };
        context.repository = Err(Note::new(code, format!("{cause}; `--repo` names a repository")));
        Ok(None)
    }
}

/// Picks the remote that was named, else `origin` if it has a web address, else the first remote on
/// GitHub, else the first with an address.
fn choose<'a>(
    state: &'a State,
    named: Option<&str>,
    deadline: Deadline,
    notes: &mut Vec<Note>,
) -> Result<Option<Candidate<'a>>, Problem> {
    let mut remotes = state.remotes();
    let candidate = |(name, url)| candidate(state, name, url, deadline);
    let default = remotes.shift_remove_entry(named.unwrap_or(DEFAULT_REMOTE)).map(candidate);
    let why = match (&default, named) {
        (Some((_, Err(cause))), None) => cause.clone(),
        (Some(_), _) => return Ok(default),
        (None, None) => format!("there is no remote \"{DEFAULT_REMOTE}\""),
        (None, Some(name)) => {
            let known = Vec::from_iter(remotes.keys());
            return Err(Problem::unknown("--remote: there is no remote", name, &known));
        }
    };
    let candidates = default.into_iter().chain(remotes.into_iter().map(candidate));
    let best = candidates.min_by_key(|(_, address)| {
        (address.is_err(), !address.as_ref().is_ok_and(Repository::is_on_github))
    });
    if let Some((name, Ok(_))) = &best {
        let message = format!("git remote {} was chosen because {why}", text::label(name));
        notes.push(Note::new(Note::REMOTE_CHOSEN, message));
    }
    Ok(best)
}

/// A URL counts both as it is written and after `insteadOf`, which may expand a shorthand into a
/// public forge, or redirect a public forge to a private mirror.
fn candidate<'a>(state: &State, name: &'a str, url: &str, deadline: Deadline) -> Candidate<'a> {
    let [effective, written] = [&state.rewritten(url), url].map(RemoteUrl::parse);
    let public = [&effective, &written].into_iter().flatten().find(|url| url.is_on_public_forge());
    let address = public
        .and_then(|url| url.repository().ok())
        .map_or_else(|| resolve(effective?, deadline), Ok)
        .or_else(|error| {
            written.and_then(|url| url.repository()?.unless_loopback()).map_err(|_| error)
        })
        .map_err(|error| format!("remote {} has no web address: {error}", text::label(name)));
    (name, address)
}

/// Reads a repository that the user typed.
pub(crate) fn typed_repository(typed: &str, deadline: Deadline) -> Result<Repository, Problem> {
    Ok(resolve(RemoteUrl::typed(typed)?, deadline)?)
}

/// The web address of a remote whose host may be an alias in the user's ssh configuration.
fn resolve(mut url: RemoteUrl, deadline: Deadline) -> Result<Repository, RemoteError> {
    if let Some(host_name) = url.possible_alias().and_then(|alias| host_name(alias, deadline)) {
        url = url.resolved_to(&host_name);
    }
    url.repository()?.unless_loopback()
}

/// Looks the host up with `ssh -G`, which prints its configuration and connects to nothing.
fn host_name(alias: &str, deadline: Deadline) -> Option<String> {
    let output = process::run(Command::new("ssh").args(["-G", "--", alias]), b"", deadline).ok()?;
    let settings = String::from_utf8(output.stdout).ok()?;
    Some(settings.lines().find_map(|line| line.strip_prefix("hostname "))?.trim().to_owned())
}

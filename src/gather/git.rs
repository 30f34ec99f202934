//! A checkout's remotes and heads: from git2 where it agrees with git, and from `git` where it does not.

use std::collections::BTreeMap;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::mpsc::{self, Receiver};
use std::{env, thread};

use git2::{ErrorCode, RepositoryOpenFlags};
use indexmap::IndexMap;

use crate::context::Git;
use crate::system::deadline::Deadline;
use crate::system::process::{self, Output};

#[derive(Debug, thiserror::Error)]
pub(super) enum GitError {
    #[error("the folder is not in a git repository")]
    NoRepository,
    #[error("git could not read the repository ({0})")]
    Refused(String),
}

/// A reading by git2, on its own thread. git2 has no time limit, so on a stalled disk that thread
/// is left behind.
pub(super) struct Reader(Receiver<Result<State, ErrorCode>>);

impl Reader {
    pub(super) fn start(dir: PathBuf) -> Self {
        let (sender, receiver) = mpsc::channel();
        thread::spawn(move || {
            let no_ceilings: [&OsStr; 0] = [];
            match git2::Repository::open_ext(dir, RepositoryOpenFlags::FROM_ENV, no_ceilings) {
                Ok(repository) => sender.send(with_git2(&repository).map_err(|error| error.code())),
                Err(error) => sender.send(Err(error.code())),
            }
        });
        Self(receiver)
    }

    pub(super) fn finish(&self, dir: &Path, deadline: Deadline) -> Result<State, GitError> {
        // git2 overlooks these variables when it is given a folder to start from.
        let is_set = |name| env::var_os(name).is_some();
        if is_set("GIT_DIR") {
            return with_git(dir, deadline);
        }
        let has_more_config = is_set("GIT_CONFIG_COUNT") || is_set("GIT_CONFIG_PARAMETERS");
        let is_skipped = |(key, _): &(String, _)| key.starts_with("includeif.hasconfig:");
        match self.0.recv_timeout(deadline.remaining()) {
            Ok(Ok(state)) if has_more_config || state.config.iter().any(is_skipped) => {
                Ok(State { config: config(dir, deadline).unwrap_or(state.config), ..state })
            }
            Ok(Ok(state)) => Ok(state),
            Ok(Err(ErrorCode::NotFound)) => Err(GitError::NoRepository),
            // git2 refuses reftable, SHA-256, old partial clones and some `safe.directory` patterns.
            Ok(Err(_)) => with_git(dir, deadline),
            Err(_) => Err(GitError::Refused("it did not answer in time".to_owned())),
        }
    }
}

#[derive(Default)]
pub(super) struct State {
    /// The configuration's keys and values, in order.
    config: Vec<(String, String)>,
    commit: Option<String>,
    /// The full name of the branch that `HEAD`, and each remote's `HEAD`, points at.
    heads: BTreeMap<String, String>,
}

impl State {
    /// The URL of each remote, as it is written.
    pub(super) fn remotes(&self) -> IndexMap<&str, &str> {
        let mut remotes = IndexMap::new();
        for (name, url) in self.entries("remote.", ".url") {
            // An empty value resets the list of URLs, and git fetches from the first.
            match url {
                "" => _ = remotes.shift_remove(name),
                url => _ = remotes.entry(name).or_insert(url),
            }
        }
        remotes
    }

    /// Applies the `insteadOf` rule with the longest match.
    pub(super) fn rewritten(&self, url: &str) -> String {
        self.entries("url.", ".insteadof")
            .filter_map(|(base, prefix)| Some((base, url.strip_prefix(prefix)?)))
            .min_by_key(|(_, rest)| rest.len())
            .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"))
    }

    /// The default branch is that of `remote`, or failing that of the first remote that has one.
    pub(super) fn facts(&self, remote: &str) -> Git {
        let branch = self.heads.get("HEAD").and_then(|name| name.strip_prefix("refs/heads/"));
        let wanted = format!("refs/remotes/{remote}/HEAD");
        let of_remotes = self.heads.iter().filter(|(head, _)| *head != "HEAD");
        let default_branch = of_remotes
            .min_by_key(|(head, _)| **head != wanted)
            .and_then(|(head, branch)| branch.strip_prefix(head.strip_suffix("HEAD")?));
        Git {
            branch: branch.map(str::to_owned),
            commit: self.commit.clone(),
            default_branch: default_branch.map(str::to_owned),
        }
    }

    /// The values whose keys have this start and end, each with the middle of its key.
    fn entries(&self, start: &str, end: &str) -> impl Iterator<Item = (&str, &str)> {
        self.config.iter().filter_map(move |(key, value)| {
            Some((key.strip_prefix(start)?.strip_suffix(end)?, value.as_str()))
        })
    }
}

fn with_git2(repository: &git2::Repository) -> Result<State, git2::Error> {
    let mut state = State::default();
    repository.config()?.entries(None)?.for_each(|entry| {
        if entry.has_value() {
            state.config.push((text(entry.name_bytes()), text(entry.value_bytes())));
        }
    })?;
    let of_remotes = state.remotes().into_keys().map(|name| format!("refs/remotes/{name}/HEAD"));
    let heads = of_remotes.chain(["HEAD".to_owned()]).filter_map(|head| {
        let branch = text(repository.find_reference(&head).ok()?.symbolic_target_bytes()?);
        Some((head, branch))
    });
    state.heads = heads.collect();
    // Starting from the branch saves reading `HEAD` again.
    let tip = state.heads.get("HEAD").map_or("HEAD", String::as_str);
    state.commit = repository.refname_to_id(tip).ok().map(|id| id.to_string());
    Ok(state)
}

fn with_git(dir: &Path, deadline: Deadline) -> Result<State, GitError> {
    let head = git(dir, "rev-parse --quiet --verify HEAD", deadline)?;
    let commit = match head.status.code() {
        Some(0) => Some(text(head.stdout.trim_ascii())),
        Some(1) => None,
        _ if head.stderr.contains("not a git repository") => return Err(GitError::NoRepository),
        _ => return Err(GitError::Refused(head.error_line())),
    };
    let list = "for-each-ref --format=%(refname):%(symref) refs/remotes/*/HEAD";
    let mut heads: BTreeMap<_, _> = pairs(&git(dir, list, deadline)?, '\n', ':');
    let branch = git(dir, "symbolic-ref --quiet HEAD", deadline)?;
    heads.insert("HEAD".to_owned(), text(branch.stdout.trim_ascii()));
    Ok(State { config: config(dir, deadline)?, commit, heads })
}

fn config(dir: &Path, deadline: Deadline) -> Result<Vec<(String, String)>, GitError> {
    let listed = git(dir, "config --null --list", deadline)?;
    match listed.status.success() {
        true => Ok(pairs(&listed, '\0', '\n')),
        false => Err(GitError::Refused(listed.error_line())),
    }
}

fn git(dir: &Path, arguments: &str, deadline: Deadline) -> Result<Output, GitError> {
    let mut command = Command::new("git");
    command.current_dir(dir).env("LC_ALL", "C").args(arguments.split(' '));
    process::run(&mut command, b"", deadline)
        .map_err(|error| GitError::Refused(format!("cannot run git: {error}")))
}

fn pairs<T: FromIterator<(String, String)>>(output: &Output, end: char, separator: char) -> T {
    let text = text(&output.stdout);
    let pairs = text.split(end).filter_map(|entry| entry.split_once(separator));
    pairs.map(|(key, value)| (key.to_owned(), value.to_owned())).collect()
}

fn text(bytes: &[u8]) -> String {
    String::from_utf8_lossy(bytes).into_owned()
}

//! A checkout's remotes: from git2 where it agrees with git, and from `git` where it does not.

use std::ffi::OsStr;
use std::path::Path;
use std::process::Command;
use std::sync::mpsc;
use std::{env, thread};

use git2::{ErrorCode, RepositoryOpenFlags};

use crate::system::deadline::Deadline;
use crate::system::process::{self, Output};

/// git2 overlooks these, at least when it is given a folder to start from.
const VARIABLES_ONLY_GIT_READS: [&str; 3] =
    ["GIT_DIR", "GIT_CONFIG_COUNT", "GIT_CONFIG_PARAMETERS"];

pub(super) struct Remote {
    pub(super) name: String,
    /// As written in the configuration.
    pub(super) url: String,
    /// After `insteadOf`.
    pub(super) effective_url: String,
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Unreadable {
    #[error("the folder is not in a git repository")]
    NoRepository,
    #[error("git could not read the repository ({0})")]
    Refused(String),
}

struct Setting {
    key: String,
    value: String,
}

impl Setting {
    /// The middle of `section.middle.name`.
    fn subsection(&self, section: &str, name: &str) -> Option<&str> {
        self.key.strip_prefix(section)?.strip_prefix('.')?.strip_suffix(name)?.strip_suffix('.')
    }
}

pub(super) fn remotes(dir: &Path, deadline: Deadline) -> Result<Vec<Remote>, Unreadable> {
    let needs_git = VARIABLES_ONLY_GIT_READS.iter().any(|name| env::var_os(name).is_some());
    let settings = match read_with_git2_until(dir, deadline)? {
        Ok(settings) if !needs_git && !settings.iter().any(is_include_that_git2_skips) => settings,
        Err(error) if !needs_git && error.code() == ErrorCode::NotFound => {
            return Err(Unreadable::NoRepository);
        }
        // git2 refuses reftable, SHA-256, old partial clones and some `safe.directory` patterns.
        Err(_) => read_with_git(dir, deadline)?,
        Ok(settings) => read_with_git(dir, deadline).unwrap_or(settings),
    };
    let mut remotes: Vec<Remote> = Vec::new();
    for setting in &settings {
        let Some(name) = setting.subsection("remote", "url") else { continue };
        if setting.value.is_empty() {
            // An empty value resets the list of URLs.
            remotes.retain(|remote| remote.name != name);
        } else if remotes.iter().all(|remote| remote.name != name) {
            // git fetches from the first of several URLs.
            remotes.push(Remote {
                name: name.to_owned(),
                url: setting.value.clone(),
                effective_url: rewrite(&setting.value, &settings),
            });
        }
    }
    Ok(remotes)
}

fn is_include_that_git2_skips(setting: &Setting) -> bool {
    setting.key.starts_with("includeif.hasconfig:")
}

/// Applies the `insteadOf` rule with the longest match.
fn rewrite(url: &str, settings: &[Setting]) -> String {
    settings
        .iter()
        .filter_map(|rule| {
            Some((rule.subsection("url", "insteadof")?, url.strip_prefix(&rule.value)?))
        })
        .min_by_key(|(_, rest)| rest.len())
        .map_or_else(|| url.to_owned(), |(base, rest)| format!("{base}{rest}"))
}

/// git2 has no time limit of its own, so on a stalled disk its thread is left behind.
fn read_with_git2_until(
    dir: &Path,
    deadline: Deadline,
) -> Result<Result<Vec<Setting>, git2::Error>, Unreadable> {
    let (sender, outcome) = mpsc::channel();
    let dir = dir.to_owned();
    thread::spawn(move || sender.send(read_with_git2(&dir)).is_ok());
    outcome
        .recv_timeout(deadline.remaining())
        .map_err(|_| Unreadable::Refused("it did not answer in time".to_owned()))
}

fn read_with_git2(dir: &Path) -> Result<Vec<Setting>, git2::Error> {
    let no_ceilings: [&OsStr; 0] = [];
    let repository = git2::Repository::open_ext(dir, RepositoryOpenFlags::FROM_ENV, no_ceilings)?;
    let mut settings = Vec::new();
    repository.config()?.entries(None)?.for_each(|entry| {
        if entry.has_value() {
            let [key, value] = [entry.name_bytes(), entry.value_bytes()]
                .map(|bytes| String::from_utf8_lossy(bytes).into_owned());
            settings.push(Setting { key, value });
        }
    })?;
    Ok(settings)
}

fn read_with_git(dir: &Path, deadline: Deadline) -> Result<Vec<Setting>, Unreadable> {
    let git = |args: &[&str]| -> Result<Output, Unreadable> {
        let mut command = Command::new("git");
        process::run(command.current_dir(dir).env("LC_ALL", "C").args(args), b"", deadline)
            .map_err(|error| Unreadable::Refused(format!("cannot run git: {error}")))
    };
    // `git config` alone would carry on without the repository.
    let check = git(&["rev-parse", "--git-dir"])?;
    if check.stderr.contains("not a git repository") {
        return Err(Unreadable::NoRepository);
    } else if !check.status.success() {
        return Err(Unreadable::Refused(check.complaint()));
    }
    let listed =
        git(&["config", "--null", "--get-regexp", r"^(remote\..*\.url|url\..*\.insteadof)$"])?;
    let entries = String::from_utf8_lossy(&listed.stdout);
    let pairs = entries.split('\0').filter_map(|entry| entry.split_once('\n'));
    Ok(pairs.map(|(key, value)| Setting { key: key.to_owned(), value: value.to_owned() }).collect())
}

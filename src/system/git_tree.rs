//! A folder as it was at a git commit.

use std::fs::{self, File};
use std::io::Write as _;
#[cfg(unix)]
use std::os::unix::fs::symlink;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};
use git2::{ErrorCode, FileMode, Repository, Tree};

use super::file;
use crate::error::Problem;
use crate::text;

/// Writes the files that `folder` had at `revision` into the empty folder `copy`.
pub(crate) fn export(folder: &Path, revision: &str, copy: &Path) -> Result<()> {
    let folder = file::real_path(folder);
    let existing = folder.ancestors().find(|path| path.is_dir()).unwrap_or(&folder);
    let repository = Repository::discover(existing).map_err(|error| {
        Problem::new(
            format!("cannot read the git repository: {}", error.message()),
            "run this in a checkout",
        )
    })?;
    let tree = repository
        .revparse_single(revision)
        .and_then(|object| object.peel_to_tree())
        .map_err(|_| {
            Problem::new(
                format!("git knows no commit {}", text::cited(revision)),
                "fetch it first; a shallow clone, as in CI, has only the latest one",
            )
        })?;
    let root = file::real_path(repository.workdir().unwrap_or(repository.path()));
    let tree = match folder.strip_prefix(root)? {
        path if path == Path::new("") => tree,
        path => match tree.get_path(path).and_then(|entry| repository.find_tree(entry.id())) {
            Err(error) if error.code() == ErrorCode::NotFound => return Ok(()),
            found => found?,
        },
    };
    let mut links = Vec::new();
    write_tree(&repository, &tree, copy, &mut links)
        .context("cannot copy the folder out of git")?;
    // The links come last, so that no file is written through one.
    let has_links = repository.config()?.get_bool("core.symlinks").unwrap_or(cfg!(unix));
    for (target, path) in links {
        if has_links {
            symlink(&target, &path)?;
        } else {
            // The checkout then has a link as a file that names its target.
            File::create_new(path)?.write_all(target.as_bytes())?;
        }
    }
    Ok(())
}

#[cfg(windows)]
fn symlink(target: &str, link: &Path) -> std::io::Result<()> {
    use std::os::windows::fs::{symlink_dir, symlink_file};

    let target = target.replace('/', r"\");
    let is_folder = link.with_file_name(&target).is_dir();
    if is_folder { symlink_dir(target, link) } else { symlink_file(target, link) }
}

fn write_tree(
    repository: &Repository,
    tree: &Tree,
    copy: &Path,
    links: &mut Vec<(String, PathBuf)>,
) -> Result<()> {
    for entry in tree {
        let name = String::from_utf8_lossy(entry.name_bytes());
        let path = copy.join(&*name);
        if path.parent() != Some(copy) || path.file_name().is_none() {
            bail!("it has a file named {}", text::cited(&name));
        }
        if entry.filemode() == i32::from(FileMode::Tree) {
            fs::create_dir_all(&path)?;
            write_tree(repository, &repository.find_tree(entry.id())?, &path, links)?;
        } else if entry.filemode() == i32::from(FileMode::Link) {
            links.push((
                String::from_utf8_lossy(repository.find_blob(entry.id())?.content()).into(),
                path,
            ));
        } else if entry.filemode() != i32::from(FileMode::Commit) {
            File::create(path)?.write_all(repository.find_blob(entry.id())?.content())?;
        }
    }
    Ok(())
}

//! A folder as it was at a git commit.

use std::path::Path;

use anyhow::{Context as _, Result};
use git2::build::CheckoutBuilder;
use git2::{ErrorCode, Index, Repository};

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
    // With an empty index in memory, every file is written, and the user's index is never opened.
    repository.set_index(&mut Index::new()?)?;
    let mut options = CheckoutBuilder::new();
    options.target_dir(copy).force().refresh(false).update_index(false).disable_filters(true);
    let copied = repository.checkout_tree(tree.as_object(), Some(&mut options));
    copied.context("cannot copy the folder out of git")
}

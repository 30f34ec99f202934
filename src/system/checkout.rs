//! Confines reads to a project's own files. A symlink in a pull request could otherwise make CI
//! print any file on the machine.

use std::env;
use std::path::{Path, PathBuf};

use super::file::{self, Slashed as _};
use crate::error::Problem;

/// Whether `path` is in `folder`, but not in a `.git` there, which may hold the checkout's token.
/// Both must have every link resolved.
pub(crate) fn is_within(path: &Path, folder: &Path) -> bool {
    let is_git = |rest: &Path| rest.iter().any(|step| step.eq_ignore_ascii_case(".git"));
    path.strip_prefix(folder).is_ok_and(|rest| !is_git(rest))
}

/// Refuses a relative path that follows a link in a git checkout to a place outside it.
pub(crate) fn refuse_link_out(path: &Path) -> Result<(), Problem> {
    let leads_out = |link: &&Path| {
        let folder = file::real_path(file::folder_of(link));
        let checkout = folder.ancestors().filter(|ancestor| is_top(ancestor)).last();
        checkout.is_some_and(|checkout| !is_within(&file::real_path(link), checkout))
    };
    // A trailing `/` is dropped, since it would make a symlink look like the folder that it points
    // to.
    let mut steps = path.components().as_path().ancestors();
    match steps.find(|step| step.is_relative() && step.is_symlink() && leads_out(step)) {
        Some(link) => Err(Problem::new(
            format!("{} is a link that leads out of the git checkout", link.slashed()),
            "if you trust it, name what it leads to, or give an absolute path",
        )),
        None => Ok(()),
    }
}

/// Returns the relative path to the top of the current folder's checkout, which is empty if there is none.
pub(crate) fn top() -> PathBuf {
    let depth = env::current_dir().unwrap_or_default().ancestors().position(is_top);
    "../".repeat(depth.unwrap_or(0)).into()
}

fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists()
}

//! What is in a folder.

use std::collections::BTreeSet;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::{fs, io};

use anyhow::{Context as _, Result, bail};
use walkdir::{DirEntry, WalkDir};

use super::file::{self, Slashed as _};
use crate::error::Problem;

/// Lists a folder in order, without hidden entries such as editors' drafts. A folder that is not
/// there is empty.
pub(crate) fn entries(folder: &Path) -> Result<Vec<PathBuf>> {
    let names: io::Result<Vec<_>> = match fs::read_dir(Path::new(".").join(folder)) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
        listed => listed.and_then(|all| all.map(|entry| Ok(entry?.file_name())).collect()),
    };
    let mut names = names.with_context(|| {
        let message = format!("cannot list {}", folder.slashed());
        Problem::new(message, "check that it is a folder that you may read")
    })?;
    names.retain(|name| !is_hidden(name));
    names.sort();
    Ok(names.into_iter().map(|name| folder.join(name)).collect())
}

/// The [`entries`] that are not folders and end in `.extension`.
pub(crate) fn files(folder: &Path, extension: &str) -> Result<Vec<PathBuf>> {
    let mut paths = entries(folder)?;
    paths.retain(|path| has_extension(path, extension) && !path.is_dir());
    for path in &paths {
        file::refuse_pipe(path)?;
        // Names become keys, and a lossy conversion could give two files the same key.
        if path.file_name().is_some_and(|name| name.to_str().is_none()) {
            bail!(Problem::new(
                format!("the name of {} is not UTF-8", path.slashed()),
                "rename the file"
            ));
        }
    }
    Ok(paths)
}

/// The Markdown [`files`] that stand alone: not partials, whose names start with `_`, or a README.
pub(crate) fn documents(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = files(folder, "md")?;
    paths.retain(|path| {
        !name_of(path).starts_with('_') && !stem_of(path).eq_ignore_ascii_case("readme")
    });
    Ok(paths)
}

/// The text files in and below the folder that are not among its [`documents`], and that someone may
/// have meant as one. Each is named by its path from the folder.
pub(crate) fn passed_over(folder: &Path, documents: &[PathBuf]) -> Vec<String> {
    const DEEPEST: usize = 5;
    const ENDINGS: &str = "md markdown mdown mdx mdc prompt txt yaml yml j2 jinja";
    let is_near = |entry: &DirEntry| entry.depth() <= DEEPEST && !is_hidden(entry.file_name());
    let mut names = others(folder, documents, is_near);
    names.retain(|name| ENDINGS.split(' ').any(|ending| has_extension(name.as_ref(), ending)));
    names
}

/// Like [`passed_over`], for every file and folder that passes `is_searched`.
pub(crate) fn others(
    folder: &Path,
    documents: &[PathBuf],
    is_searched: fn(&DirEntry) -> bool,
) -> Vec<String> {
    let (top, documents) =
        (Path::new(".").join(folder), documents.iter().map(|path| name_of(path)));
    let walk = WalkDir::new(&top).min_depth(1).into_iter().filter_entry(is_searched).flatten();
    let files = walk.filter(|entry| !entry.file_type().is_dir());
    let names = files.filter_map(|file| Some(file.path().strip_prefix(&top).ok()?.slashed()));
    Vec::from_iter(&names.collect::<BTreeSet<_>>() - &documents.collect())
}

fn is_hidden(name: &OsStr) -> bool {
    name.as_encoded_bytes().starts_with(b".")
}

pub(crate) fn is_yaml(path: impl AsRef<Path>) -> bool {
    has_extension(path.as_ref(), "yaml") || has_extension(path.as_ref(), "yml")
}

pub(crate) fn has_extension(path: &Path, extension: &str) -> bool {
    path.extension().is_some_and(|found| found.eq_ignore_ascii_case(extension))
}

pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

pub(crate) fn stem_of(path: &Path) -> String {
    path.file_stem().unwrap_or_default().to_string_lossy().into_owned()
}

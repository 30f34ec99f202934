//! Helpers for naming and resolving paths.

use std::path::{Component, Path, PathBuf};

/// Spells paths for people, agents and stored files.
pub(crate) trait Slashed {
    /// The path with `/` between its steps on every system, and without the prefix that
    /// [`Path::canonicalize`] adds on Windows.
    fn slashed(&self) -> String;
}

impl Slashed for Path {
    fn slashed(&self) -> String {
        let text = self.to_string_lossy();
        if !cfg!(windows) {
            return text.into_owned();
        }
        text.replacen(r"\\?\UNC\", "//", 1).replacen(r"\\?\", "", 1).replace('\\', "/")
    }
}

/// Whether a path on the command line stands for stdin or stdout.
pub(crate) fn is_dash(path: &Path) -> bool {
    path == Path::new("-")
}

/// What messages call an input from the command line.
pub(crate) fn input_name(path: &Path) -> String {
    if is_dash(path) { "stdin".to_owned() } else { path.slashed() }
}

/// The path with every link resolved, as far as it exists.
pub(crate) fn real_path(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| match path.file_name() {
        Some(name) => real_path(folder_of(path)).join(name),
        None => path.to_owned(),
    })
}

/// Whether `name` leads down from a folder, with no root, `..` or leading `.`.
pub(crate) fn stays_inside(name: &str) -> bool {
    !name.is_empty()
        && Path::new(name).components().all(|step| matches!(step, Component::Normal(_)))
}

/// The folder that holds `path`, which is `.` for a bare name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|folder| *folder != Path::new("")).unwrap_or(Path::new("."))
}

/// Whether Windows keeps this stem, which is in lower case, for a device.
pub(crate) fn is_device(stem: &str) -> bool {
    let port = stem.strip_prefix("com").or_else(|| stem.strip_prefix("lpt")).unwrap_or_default();
    ["aux", "con", "nul", "prn"].contains(&stem) || matches!(port.as_bytes(), [b'1'..=b'9'])
}

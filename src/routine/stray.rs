//! Files that look like routines, but lie where none is read.

use std::path::Path;

use crate::input::front_matter::{FrontMatter, has_any_key};
use crate::system::file::Slashed as _;
use crate::system::listing;
use crate::template::Library;
use crate::warning::{Code, Warning};

pub(crate) struct Stray {
    /// The file's path relative to the routines folder.
    pub(crate) path: String,
    name: Option<String>,
}

impl Stray {
    /// Reads a file that is passed over. It gives `None` unless that seems a mistake.
    pub(super) fn read(library: &Library, path: String) -> Option<Self> {
        let mut source = library.read(&path).ok().filter(|_| !is_defaults_file(&path))?;
        if listing::is_yaml(&path) {
            source = format!("---\n{}\n---", source.trim_start_matches("---"));
        }
        let keys = FrontMatter::parse(&source, &path).unwrap_or_default();
        let name = keys.get("name").and_then(|key| key.text().ok());
        let is_meant_as_defaults = !keys.is_empty() && is_named_like_defaults(&path);
        (looks_like_a_routine(&path, &source) || is_meant_as_defaults)
            .then_some(Self { path, name })
    }

    /// Whether this is probably the removed `file`, whose routine has this name.
    pub(crate) fn was(&self, file: &str, name: &str) -> bool {
        let stem = |path: &str| {
            let file = path.rsplit('/').next().unwrap_or(path).trim_start_matches(['_', '.']);
            file.split('.').next().map(str::to_lowercase)
        };
        self.name.as_deref() == Some(name) || stem(&self.path) == stem(file)
    }

    pub(crate) fn warning(&self, folder: &Path) -> Warning {
        let message = match is_named_like_defaults(&self.path) {
            true => "this looks like defaults, but only `_defaults.yaml` is read",
            false => "this looks like a routine, but only `NAME.md` directly in the folder is read",
        };
        Warning::new(Code::PassedOver, message).in_file(folder.join(&self.path).slashed())
    }
}

pub(super) fn is_defaults_file(name: &str) -> bool {
    ["_defaults.yaml", "_defaults.yml"].contains(&&*name.to_lowercase())
}

fn is_named_like_defaults(path: &str) -> bool {
    let name = path.trim_start_matches(['_', '.']).to_lowercase();
    name.starts_with("default.") || name.starts_with("defaults.")
}

pub(super) fn looks_like_a_routine(name: &str, source: &str) -> bool {
    has_any_key(name, source, &["name", "schedule"])
}

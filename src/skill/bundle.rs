//! Which of a folder's files are shipped with a skill, or imported.

use std::collections::{BTreeMap, HashSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context as _, Result, bail};

use super::secret;
use crate::error::Problem;
use crate::ownership::Contents;
use crate::system::file::{self, MIB, Mode, Slashed as _};
use crate::system::ignored::Checkouts;
use crate::system::{checkout, listing};
use crate::template::Template;
use crate::text;

pub(crate) const FIXTURE_ENDINGS: [&str; 3] = ["json", "yaml", "yml"];
const MAX_ENTRIES: usize = 50_000;
const SIZE_LIMIT: usize = 256 * MIB;
/// The files and folders that other programs leave behind, which are left out without a word.
const LITTER: [&str; 4] = [".git", ".DS_Store", "__pycache__", ".venv"];

#[derive(Clone)]
pub(super) struct BundledFile {
    /// The path relative to the bundle's folder, with `/` as the separator.
    pub(super) name: String,
    /// The canonical path of the file.
    pub(super) source: PathBuf,
    pub(super) contents: Contents,
}

impl BundledFile {
    /// The file's name without `.j2`, if it is a template.
    pub(super) fn rendered_name(&self) -> Option<&str> {
        self.name.strip_suffix(".j2").filter(|name| !name.is_empty() && !name.ends_with('/'))
    }
}

/// The folders that a search for files may and may not enter, as canonical paths.
pub(super) struct Bounds {
    /// A symlink must resolve to somewhere in one of these folders.
    pub(super) inside: HashSet<PathBuf>,
    /// The command's output folders, which must not become its next input.
    skipped: HashSet<PathBuf>,
    /// The hint for a symlink that resolves outside these bounds.
    hint: &'static str,
    checkouts: Checkouts,
}

impl Bounds {
    pub(super) fn new(inside: Vec<PathBuf>, skipped: Vec<PathBuf>, hint: &'static str) -> Self {
        let [inside, skipped] = [inside, skipped].map(HashSet::from_iter);
        Self { inside, skipped, hint, checkouts: Checkouts::default() }
    }

    /// Canonicalizes `path`, and fails if the result is out of bounds.
    pub(super) fn resolve(&self, path: &Path) -> Result<PathBuf, Problem> {
        let is_inside = |real: &PathBuf| {
            real.ancestors().any(|top| self.inside.contains(top) && checkout::is_within(real, top))
        };
        path.canonicalize().ok().filter(is_inside).ok_or_else(|| {
            let path = path.slashed();
            Problem::new(format!("{path} is a link that leads outside, or to nothing"), self.hint)
        })
    }

    /// Whether the entry at `path`, which leads to the canonical path `real`, is litter or output.
    pub(super) fn skips(&self, path: &Path, real: &Path) -> bool {
        let name = listing::name_of(path);
        LITTER.contains(&&*name)
            || name.starts_with(file::OWN_PREFIX)
            || self.skipped.contains(real)
    }

    /// Reads the files in and below `folder` that may be shared, following symlinks, and says why
    /// each of the others may not. Whatever has a name from `folder` that passes `skip` is not opened.
    pub(super) fn files(
        &mut self,
        folder: &Path,
        mut skip: impl FnMut(&str) -> bool,
    ) -> Result<(Vec<BundledFile>, Vec<String>)> {
        let too_large = |limit: String| {
            let message = format!("{} has more than the limit of {limit}", folder.slashed());
            Problem::new(message, "move what is not needed out of it")
        };
        let top = self.resolve(folder)?;
        let ignores = ignore_rules(&mut self.checkouts, &top)?;
        let reason_for = |real: &Path| -> Result<_> {
            let is_ignored = ignores(real)?;
            Ok(secret::by_name(&listing::name_of(real)).or(is_ignored.then_some("git ignores it")))
        };
        let (mut files, mut left_out, mut size, mut count) = (Vec::new(), Vec::new(), 0, 0);
        let mut pending = children(folder, "", &top)?;
        while let Some((name, place)) = pending.pop() {
            let path = folder.join(&name);
            let is_link = place.is_symlink();
            let source = if is_link { file::real_path(&place) } else { place.clone() };
            if skip(&name) || self.skips(&path, &source) {
                continue;
            }
            let mut leave_out =
                |why| left_out.push(format!("{} is left out: {why}", path.slashed()));
            // A link is judged by its own name first, so an ignored one may lead anywhere.
            let reason = match reason_for(&place)? {
                None if is_link => reason_for(&self.resolve(&path)?)?,
                reason => reason,
            };
            if let Some(reason) = reason {
                leave_out(reason);
                continue;
            }
            let metadata = source.metadata().with_context(|| unreadable(&path))?;
            count += 1;
            size += if metadata.is_file() { metadata.len() } else { 0 };
            if count > MAX_ENTRIES {
                bail!(too_large(format!("{MAX_ENTRIES} files and folders")));
            } else if size > SIZE_LIMIT as u64 {
                bail!(too_large(file::size(SIZE_LIMIT)));
            } else if is_link && is_circle(folder, &name, &source) {
                let hint = "remove this link, which leads to a folder that holds it";
                bail!(Problem::new(format!("cannot list {}", path.slashed()), hint));
            } else if metadata.is_dir() {
                pending.extend(children(&path, &format!("{name}/"), &source)?);
                continue;
            } else if !metadata.is_file() {
                bail!(unreadable(&path));
            }
            let bytes = fs::read(&source).with_context(|| unreadable(&path))?;
            let contents = Contents::copy(bytes, Mode::at(&path, &metadata));
            match secret::by_contents(&name, contents.bytes()) {
                Some(reason) => leave_out(reason),
                None => files.push(BundledFile { name, source, contents }),
            }
        }
        Ok((files, left_out))
    }
}

/// Tells whether git ignores a canonical path in the canonical `folder`. In a folder that is ignored
/// whole, such as a private `.claude`, git tells nothing apart.
pub(super) fn ignore_rules(
    checkouts: &mut Checkouts,
    folder: &Path,
) -> Result<impl Fn(&Path) -> Result<bool> + use<>> {
    let git = checkouts.around(folder)?;
    let ignores = move |path: &Path| git.as_ref().map_or(Ok(false), |git| git.ignores(path));
    let is_all_ignored = ignores(folder)?;
    Ok(move |path: &Path| Ok(!is_all_ignored && ignores(path)?))
}

/// The name after `prefix` and the path of each entry in the canonical folder `real`, last first.
fn children(shown: &Path, prefix: &str, real: &Path) -> Result<Vec<(String, PathBuf)>> {
    let mut children = Vec::new();
    for entry in fs::read_dir(real).with_context(|| unreadable(shown))? {
        let name = entry?.file_name();
        let Some(text) = name.to_str().filter(|name| !name.contains(char::is_control)) else {
            let message =
                format!("the name of {} is not one line of UTF-8", shown.join(name).slashed());
            bail!(Problem::new(message, "rename it"));
        };
        children.push((format!("{prefix}{text}"), real.join(text)));
    }
    children.sort_by(|a, b| b.cmp(a));
    Ok(children)
}

/// Whether the canonical `destination` of the link `name` holds a folder on the way to that link.
fn is_circle(folder: &Path, name: &str, destination: &Path) -> bool {
    let mut steps = Path::new(name).ancestors().skip(1);
    steps.any(|step| file::real_path(&folder.join(step)).starts_with(destination))
}

fn unreadable(path: &Path) -> Problem {
    let hint = "check that it is an ordinary file or a folder that you may read";
    Problem::new(format!("cannot read {}", path.slashed()), hint)
}

pub(super) fn is_skill_file(name: &str) -> bool {
    name.eq_ignore_ascii_case(Template::SKILL_FILE)
}

/// The files by the names that they are shipped under, with each `.j2` file rendered.
pub(super) fn rendered(
    files: &[BundledFile],
    render: impl Fn(&str) -> Result<String, Problem>,
) -> Result<BTreeMap<String, Contents>> {
    let mut shipped = BTreeMap::new();
    for file in files {
        let (name, contents) = match file.rendered_name() {
            Some(name) => (name, Contents::text(render(&file.name)?).with_mode(file.contents.mode)),
            None => (file.name.as_str(), file.contents.clone()),
        };
        if shipped.insert(name.to_owned(), contents).is_some() {
            let message = format!("two files would be {}", text::cited(name));
            let hint = "remove one: a file that ends in `.j2` loses that ending";
            bail!(Problem::new(message, hint).in_file(file.source.slashed()));
        }
    }
    Ok(shipped)
}

/// Takes out the fixtures and snapshots of a skill that has been tested as its own project.
/// In any other skill, folders of those names are data that it ships.
pub(super) fn without_tests(mut files: Vec<BundledFile>) -> Vec<BundledFile> {
    let is_in = |file: &BundledFile, folders: &[&str], endings: &[&str]| {
        file.name.rsplit_once('/').is_some_and(|(folder, _)| folders.contains(&folder))
            && endings.iter().any(|ending| listing::has_extension(file.name.as_ref(), ending))
    };
    let is_snapshot = |file: &BundledFile| is_in(file, &["snapshots/SKILL"], &["txt"]);
    let is_fixture = |file: &_| is_in(file, &["fixtures", "fixtures/SKILL"], &FIXTURE_ENDINGS);
    if files.iter().any(is_snapshot) {
        files.retain(|file| !is_snapshot(file) && !is_fixture(file));
    }
    files
}

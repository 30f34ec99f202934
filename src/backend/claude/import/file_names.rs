//! File names made from routines' names, which may be anything.

use std::collections::{HashMap, HashSet};

use anyhow::Result;

use crate::backend::claude::lock::Digest;
use crate::backend::claude::{BoundFolder, Lock};
use crate::normalize;
use crate::system::{file, listing};

const LONGEST_STEM: usize = 48;
/// Stems that would not be read as routines.
const RESERVED: [&str; 4] = ["readme", "agents", "claude", "gemini"];

pub(super) struct FileNames<'a> {
    folder: &'a BoundFolder,
    /// The names in the folder and the lock, in lower case since some file systems ignore case.
    taken: HashSet<String>,
    /// The last number tried after each stem.
    numbers: HashMap<String, usize>,
    /// The files that the lock lacks, as after an interrupted import: `a.md`, `a-2.md`, `a-10.md`.
    unbound: Vec<&'a String>,
}

impl<'a> FileNames<'a> {
    pub(super) fn new(folder: &'a BoundFolder, lock: &Lock) -> Result<Self> {
        let names =
            listing::entries(&folder.source.path)?.into_iter().map(|path| listing::name_of(&path));
        let taken = names.chain(lock.routines.keys().cloned()).map(|name| name.to_lowercase());
        let mut unbound =
            Vec::from_iter(folder.files.keys().filter(|file| lock.id_of(file).is_none()));
        unbound.sort_by_key(|file| file.len());
        Ok(Self { folder, taken: taken.collect(), numbers: HashMap::new(), unbound })
    }

    /// Returns the file that the routine is `bound` to, or else one that has this text already, or else
    /// a plain name that nothing in the folder has. A key in the lock could be any path.
    pub(super) fn choose(&mut self, routine: &str, bound: Option<&str>, text: &Digest) -> String {
        match bound {
            Some(file) if self.folder.files.contains_key(file) => return file.to_owned(),
            Some(removed) => _ = self.taken.remove(&removed.to_lowercase()),
            None => {}
        }
        let has_text = |file: &mut &String| self.folder.digest(file) == Some(text);
        if let Some(same) = self.unbound.extract_if(.., has_text).next() {
            return same.clone();
        }
        let (stem, path) = (stem(routine), &self.folder.source.path);
        let mut name = format!("{stem}.md");
        let number = self.numbers.entry(stem.clone()).or_insert(1);
        while !self.taken.insert(name.clone()) || path.join(&name).symlink_metadata().is_ok() {
            *number += 1;
            name = format!("{stem}-{number}.md");
        }
        name
    }
}

fn stem(routine: &str) -> String {
    match &*normalize::slug(routine, LONGEST_STEM) {
        "" => "routine".to_owned(),
        stem if RESERVED.contains(&stem) || file::is_device(stem) => format!("{stem}-routine"),
        stem => stem.to_owned(),
    }
}

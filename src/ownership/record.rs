//! The file that says which files were generated, from what, and what they held.
//!
//! Each entry is a `file`, a `digest` and a `source` line, sorted by file. A digest lies between
//! lines that rarely change, so git merges changes to different files. Any other line is passed
//! over, so both sides of a conflict count.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write as _;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::contents::Digest;
use super::folder::OutputFolder;
use crate::system::file::{self, MIB};

const HEADING: &str =
    "# What schedule-prompt generated, and may replace while it is unedited. Commit this file.\n";

pub(crate) struct Record<'a> {
    pub(crate) folder: &'a OutputFolder,
    pub(super) path: PathBuf,
    /// By the file's path from the output folder.
    pub(super) entries: BTreeMap<String, Entry>,
    /// The keys of the adopted files that may hold someone's edit.
    pub(super) unverified: BTreeSet<String>,
    /// A change that leaves this digest as it is does not count as an edit.
    pub(crate) digest_of: fn(&[u8]) -> Digest,
}

pub(super) struct Entry {
    pub(super) source: String,
    /// There are several only after a merge.
    pub(super) digests: Vec<Digest>,
}

impl<'a> Record<'a> {
    /// Reads the record called `name` that is kept in `place`. One that is not there is empty.
    pub(crate) fn read(folder: &'a OutputFolder, place: &Path, name: &str) -> Result<Self> {
        let path = place.join(format!("{}{name}.sum", file::OWN_PREFIX));
        let text = match folder.confine(&path)?.found {
            Some(_) => file::read_text(&path, 64 * MIB)?,
            None => String::new(),
        };
        let (mut entries, mut key, mut digests) = (BTreeMap::new(), "", Vec::new());
        for (word, value) in text.lines().filter_map(|line| line.trim().split_once(' ')) {
            match word {
                "file" => key = value,
                "digest" => digests.extend(Digest::parse(value)),
                "source" if file::stays_inside(key) => {
                    let new = Entry { source: value.to_owned(), digests: Vec::new() };
                    entries.entry(key.to_owned()).or_insert(new).digests.append(&mut digests);
                }
                _ => {}
            }
        }
        Ok(Self { folder, path, entries, unverified: BTreeSet::new(), digest_of: Digest::of })
    }

    pub(crate) fn has(&self, path: &Path) -> bool {
        self.entries.contains_key(&self.folder.key(path))
    }

    pub(crate) fn sources(&self) -> impl Iterator<Item = &str> {
        self.entries.values().map(|entry| entry.source.as_str())
    }

    /// Takes it that `source` generated the file at `path`, with these bytes. Unless that
    /// `is_certain`, a plan saves a copy before it replaces or removes the file.
    pub(crate) fn adopt(&mut self, path: &Path, source: &str, bytes: &[u8], is_certain: bool) {
        self.unverified.extend((!is_certain).then(|| self.folder.key(path)));
        let entry = Entry { source: source.to_owned(), digests: vec![(self.digest_of)(bytes)] };
        self.entries.entry(self.folder.key(path)).or_insert(entry);
    }

    pub(super) fn text(&self) -> String {
        let mut text = HEADING.to_owned();
        for (key, Entry { source, digests }) in &self.entries {
            _ = writeln!(text, "\nfile {key}");
            digests.iter().for_each(|digest| _ = writeln!(text, "digest {digest}"));
            _ = writeln!(text, "source {source}");
        }
        text
    }
}

//! Who may read and run a file.

use std::fs::Metadata;
use std::path::Path;

use crate::system::run_bit;

/// A file's permission bits. On Windows, a file has only the run bit that git keeps for it.
#[derive(Clone, Copy)]
pub(crate) struct Mode(pub(super) u32);

impl Mode {
    /// What a new file gets, less the umask.
    pub(crate) const PLAIN: Self = Self(0o666);
    pub(super) const PRIVATE: Self = Self(0o600);

    #[cfg_attr(not(unix), expect(unused_variables))]
    pub(crate) fn of(file: &Metadata) -> Self {
        #[cfg(unix)]
        return Self(std::os::unix::fs::MetadataExt::mode(file) & 0o777);
        #[cfg(not(unix))]
        Self::PLAIN
    }

    /// Like [`Mode::of`], for where the run bit matters.
    pub(crate) fn at(path: &Path, file: &Metadata) -> Self {
        if cfg!(windows) && run_bit::get(path) == Some(true) { Self(0o777) } else { Self::of(file) }
    }

    pub(super) fn is_executable(self) -> bool {
        self.0 & 0o100 != 0
    }

    pub(crate) fn without_run_bits(self) -> Self {
        Self(self.0 & 0o666)
    }

    /// Whether a file has this mode's run bit, and no more readers. The other bits follow each
    /// machine's umask.
    pub(crate) fn is_met_by(self, path: &Path, file: &Metadata) -> bool {
        if cfg!(windows) {
            return run_bit::get(path).is_none_or(|bit| bit == self.is_executable());
        }
        let found = Self::of(file);
        found.is_executable() == self.is_executable() && found.0 & !self.0 & 0o044 == 0
    }

    /// Shuts out the group and the others if they may not read `other`.
    pub(crate) fn for_readers_of(self, other: Self) -> Self {
        Self(self.0 & (0o700 | (((other.0 & 0o044) >> 2) * 0o7)))
    }
}

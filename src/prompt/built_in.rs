//! The templates that are embedded in the binary.

use include_dir::{Dir, include_dir};

static SCHEDULE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/schedule");

pub(super) const PREFIX: &str = "builtin/";
pub(super) const MAIN: &str = "builtin/schedule.md";

pub(super) fn source(name: &str) -> Option<&'static str> {
    SCHEDULE.get_file(name.strip_prefix(PREFIX)?)?.contents_utf8()
}

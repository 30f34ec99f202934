//! What the tests share.

pub(crate) mod claude;
#[cfg(unix)]
mod clients;
#[cfg(unix)]
pub(crate) mod cloud;
pub(crate) mod facts;
mod git;
#[cfg(unix)]
pub(crate) mod http;
pub(crate) mod mcp;
#[cfg(unix)]
pub(crate) mod model;
#[cfg(unix)]
mod namespace;
mod outcome;
mod sandbox;
pub(crate) mod service;
#[cfg(unix)]
pub(crate) mod terminal;
#[cfg(unix)]
mod tmux;
#[cfg(unix)]
mod unix;

pub(crate) use self::outcome::Outcome;
pub(crate) use self::sandbox::{Run, Sandbox};
#[cfg(unix)]
pub(crate) use self::{
    cloud::Cloud,
    model::{Model, Reply},
    namespace::{Namespace, isolated},
    tmux::Tmux,
    unix::{is_running, terminate},
};

/// Compares text with `snapshots/<test file>/<name>.snap`.
macro_rules! snapshot {
    ($name:expr, $text:expr) => {{
        let topic = module_path!().split("::").nth(1).unwrap();
        insta::with_settings!({
            snapshot_path => format!("{}/snapshots/{topic}", env!("CARGO_MANIFEST_DIR")),
            prepend_module_to_snapshot => false,
            omit_expression => true,
        }, { insta::assert_snapshot!($name, $text) });
    }};
}

/// Several runs as one text, for a snapshot.
pub(crate) fn transcript(outcomes: impl IntoIterator<Item = Outcome>) -> String {
    outcomes.into_iter().map(|outcome| outcome.to_string()).collect::<Vec<_>>().join("\n")
}

#[track_caller]
pub(crate) fn wait_until(what: &str, mut is_done: impl FnMut() -> bool) {
    let start = std::time::Instant::now();
    while !is_done() {
        assert!(start.elapsed().as_secs() < 60, "gave up waiting until {what}");
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
}

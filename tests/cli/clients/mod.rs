//! Real Claude Code, Codex and Gemini CLI, against a mock model in a private network namespace.
//!
//! Run `.ci/install-clients` once, then `cargo test --test cli -- --ignored`.

mod account;
mod actions;
mod harness;
mod input;
mod live;
mod mcp;
mod packs;
mod paste;
mod powershell;
mod routines;
mod run;
mod settings;
mod skills;

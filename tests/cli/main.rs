//! The real binary, run as users run it. One test binary, since each links libgit2 and TLS anew.

#![cfg(test)]
#![expect(clippy::disallowed_methods, reason = "tests set up what the product must cope with")]

#[macro_use]
#[cfg_attr(windows, expect(dead_code, reason = "parts serve only tests that need Unix"))]
mod support;

#[cfg(unix)]
mod account_claude;
mod account_token;
mod build;
mod build_files;
mod build_folders;
mod build_ownership;
mod build_targets;
#[cfg(unix)]
mod clients;
mod completions;
mod context;
mod cron;
mod expectations;
mod fixtures;
mod git;
mod help;
mod hostile;
mod import;
mod import_packs;
mod install;
#[cfg(unix)]
mod jinja2;
mod layout;
mod live;
mod manual;
mod mcp;
#[cfg(unix)]
mod mcp_load;
mod operands;
mod output;
mod prompt;
mod routines;
#[cfg(unix)]
mod run;
mod schemas;
mod scripts;
mod shell;
mod stored;
mod template_text;
mod templates;
#[cfg(unix)]
mod terminal;
#[cfg(unix)]
mod tmux_buffer;
#[cfg(unix)]
mod tmux_send;
mod variables;
#[cfg(windows)]
mod windows;

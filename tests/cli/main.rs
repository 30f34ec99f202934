//! The real binary, run as users run it. One test binary, since each links libgit2 and TLS anew.

#![cfg(test)]
#![cfg(unix)]

#[macro_use]
mod support;

mod account_claude;
mod account_token;
mod clients;
mod context;
mod cron;
mod git;
mod help;
mod output;
mod prompt;

//! `mcp` with many calls at once, and with a Claude Code that stalls.

use std::fs;
use std::time::{Duration, Instant};

use serde_json::json;

#[cfg(target_os = "linux")]
use crate::support::facts;
use crate::support::facts::WIKI_ID;
use crate::support::mcp::Client;
use crate::support::{Sandbox, claude, is_running, wait_until};

fn signed_in() -> Sandbox {
    let sandbox = Sandbox::new().with_stand_in("claude");
    claude::sign_in(&sandbox, &[json!([claude::connector("Wiki", WIKI_ID, "connected")])]);
    sandbox
}

fn readings(sandbox: &Sandbox) -> usize {
    sandbox.read("~/stand-in/calls").lines().count()
}

/// Starts a server, and sends it this many calls without reading a reply.
fn with_calls(sandbox: &Sandbox, flags: &str, count: usize) -> Client {
    let mut client = Client::connect(sandbox.command(&format!("mcp {flags}")), "claude-code");
    (0..count).for_each(|_| client.start("tools/call", json!({"name": "context"})));
    client
}

#[test]
fn a_stalled_claude_holds_up_neither_other_tools_nor_the_exit() {
    let sandbox = signed_in();
    sandbox.write("~/stand-in/stall", "");
    let mut client = with_calls(&sandbox, "--account claude --timeout 60", 30);
    let sleeper = || fs::read_to_string(sandbox.path("~/stand-in/sleeper")).unwrap_or_default();
    wait_until("claude starts", || sleeper().ends_with('\n'));
    client.json("cron", json!({"schedule": "daily at 9:07"}));

    let start = Instant::now();
    client.close();
    // The promise is five seconds. The rest is for a busy machine.
    assert!(start.elapsed() < Duration::from_secs(7), "{:?}", start.elapsed());
    wait_until("its child ends", || !is_running(&sleeper()));
    assert_eq!(sandbox.list("../tmp"), [""; 0]);
}

#[test]
fn calls_that_overlap_make_one_reading() {
    let sandbox = signed_in();
    // The reading must last until every call has arrived.
    let servers = sandbox.read("~/stand-in/servers");
    let pending = servers.split_inclusive('\n').next().unwrap();
    sandbox.write("~/stand-in/servers", pending.repeat(100) + &servers);
    let mut client = with_calls(&sandbox, "--account claude", 30);
    for _ in 0..30 {
        let facts = &client.next_reply()["result"]["structuredContent"];
        assert_eq!(facts["connectors"][0]["slug"], "Wiki", "{facts}");
    }
    assert_eq!(readings(&sandbox), 1);
}

#[test]
fn a_failed_reading_is_shared_only_by_the_calls_that_waited_for_it() {
    let sandbox = signed_in();
    sandbox.write("~/stand-in/stall", "");
    let mut client = with_calls(&sandbox, "--account claude --timeout 3", 30);
    (0..30).for_each(|_| assert_eq!(client.next_reply()["result"]["isError"], true));
    assert_eq!(readings(&sandbox), 1);

    fs::remove_file(sandbox.path("~/stand-in/stall")).unwrap();
    assert_eq!(client.json("context", json!({}))["connectors"][0]["slug"], "Wiki");
}

#[test]
#[cfg(target_os = "linux")]
fn thousands_of_calls_at_once_are_answered_by_a_few_threads() {
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", facts::usual().to_string());
    let mut client = with_calls(&sandbox, "--context facts.json", 3000);
    for _ in 0..3000 {
        assert_eq!(client.next_reply()["result"]["structuredContent"]["now"], facts::NOW);
        assert!(client.threads_of_server() <= 20);
    }
    client.close();
}

//! Formats, and where the output goes.

#[cfg(unix)]
use std::fs;

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::facts::usual;

#[test]
fn every_format_holds_the_same_prompt() {
    let sandbox = Sandbox::new();
    let text = sandbox.run_with("render --format text", &usual()).text();
    let blocks = json!([{"type": "text", "text": text}]);
    assert_eq!(sandbox.run_with("render", &usual()).json(), blocks);

    let line = sandbox.run_with("render --format stream-json", &usual()).text();
    assert_eq!(line.lines().count(), 1);
    let message = json!({"type": "user", "message": {"role": "user", "content": blocks}});
    assert_eq!(serde_json::from_str::<Value>(&line).unwrap(), message);
}

#[test]
fn a_request_can_come_from_stdin() {
    let outcome =
        Sandbox::new().command("context --request-file -").stdin("\u{feff}a\r\nb\r\n").run();
    assert_eq!(outcome.json()["request"], "a\nb");
}

#[test]
#[cfg(unix)]
fn a_file_is_replaced_through_its_link_with_its_permissions() {
    let sandbox = Sandbox::new();
    sandbox.write("real.json", "old");
    sandbox.set_mode("real.json", 0o640);
    sandbox.symlink("real.json", "link.json");

    assert_eq!(sandbox.run_with("render -o link.json", &usual()).text(), "");
    assert_eq!(sandbox.read("real.json"), sandbox.run_with("render", &usual()).text());
    assert_eq!(sandbox.mode("real.json"), 0o640);
    assert_eq!(sandbox.list(""), ["link.json", "real.json"]);
}

#[test]
fn a_failed_run_leaves_the_old_file() {
    let sandbox = Sandbox::new();
    sandbox.write("out.json", "old");
    sandbox.run("render -o out.json --account claude").fails(3);
    assert_eq!(sandbox.read("out.json"), "old");
}

#[test]
fn a_closed_stdout_is_silent_success() {
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    assert_eq!(Sandbox::new().command("render").stdout(writer).run().text(), "");
}

#[test]
#[cfg(unix)]
fn an_argument_that_is_not_utf8_is_wrong_usage() {
    let argument = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9");
    Sandbox::new().command("render").arg(argument).run().fails(2).says("invalid UTF-8");
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_halfway_leaves_only_the_old_file() {
    let sandbox = Sandbox::new().with_program("sh");
    sandbox.write("out.json", "old");
    let limited = sandbox
        .program("sh -c")
        .arg("trap '' XFSZ; ulimit -f 1; schedule-prompt render -o out.json");
    limited.run().fails(1).says("cannot write out.json");
    assert_eq!(sandbox.list(""), ["out.json"]);
    assert_eq!(sandbox.read("out.json"), "old");
}

#[test]
#[cfg(unix)]
fn a_log_behind_dev_stdout_is_added_to() {
    let sandbox = Sandbox::new();
    sandbox.write("log", "earlier\n");
    let log = fs::File::options().append(true).open(sandbox.path("log")).unwrap();
    sandbox.command("render -o /dev/stdout").stdout(log).run().exits(0);
    assert!(sandbox.read("log").starts_with("earlier\n[{"));
}

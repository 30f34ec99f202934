//! Servers that misbehave, machines that are short of memory or disk, and odd files.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;
#[cfg(unix)]
use std::{ffi::OsStr, os::unix::ffi::OsStrExt as _};

use serde_json::json;

use crate::support::Sandbox;
use crate::support::facts::usual;
use crate::support::service::{Service, body, job};
#[cfg(unix)]
use crate::support::{terminate, wait_until};

const TOKEN: &str = "made-up-token";

/// A server that answers `start`, and then `drip` again and again. An empty drip hangs up.
fn serve(start: String, drip: String) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let url = format!("http://{}", listener.local_addr().unwrap());
    thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let (start, drip) = (start.clone(), drip.clone());
            thread::spawn(move || {
                BufReader::new(&stream).lines().map_while(Result::ok).find(String::is_empty);
                let _ = stream.write_all(start.as_bytes());
                while !drip.is_empty() && stream.write_all(drip.as_bytes()).is_ok() {
                    thread::sleep(Duration::from_millis(20));
                }
            });
        }
    });
    url
}

#[test]
fn a_server_that_drips_or_lies_is_a_named_failure() {
    let ok = |rest: &str| format!("HTTP/1.1 200 OK\r\n{rest}");
    let limited = "HTTP/1.1 429 Wait\r\nretry-after: Fri, 01 Jan 2100 00:00:00 GMT\r\n\r\n";
    for (start, drip, timeout, cause) in [
        (ok("x-endless: "), "x", 1, "did not answer in time"),
        (ok("content-length: 9999\r\n\r\n"), " ", 1, "did not answer in time"),
        (ok("\r\n"), &" ".repeat(1 << 20), 30, "larger than 8 MiB"),
        (ok("content-length: 99999999999\r\n\r\n{}"), "", 30, "cannot reach the service"),
        (ok("\r\n<html>Sign in to the Wi-Fi</html>"), "", 30, "as from a proxy"),
        (ok("\r\n") + &"[".repeat(100_000), "", 30, "not JSON"),
        (format!("{TOKEN}\r\n\r\n"), "", 30, "cannot reach the service"),
        (limited.to_owned(), "", 30, "in an hour or more"),
    ] {
        let url = serve(start, drip.to_owned());
        let sandbox = Sandbox::new().with_env("SCHEDULE_PROMPT_TOKEN", TOKEN);
        let outcome = sandbox.run(&format!("render --api-url {url} --timeout {timeout}"));
        outcome.fails(3).says(cause).hides(TOKEN);
        assert!(sandbox.list("~/.cache/schedule-prompt").is_empty());
    }
}

#[test]
#[cfg(target_os = "linux")]
fn input_past_a_limit_is_refused_under_a_memory_cap() {
    let sandbox = Sandbox::new().with_program("sh");
    let vars = |value: String| format!(r#"{{"vars": {{"a": {value}}}}}"#);
    sandbox.write("wide.json", vars(format!("[{}0]", r#"{"a":0},"#.repeat(2_000_000))));
    sandbox.write("deep.json", vars("[".repeat(100_000)));
    for (flags, cause) in [
        ("--context /dev/zero", "limit of 16 MiB"),
        ("--request-file /dev/zero", "limit of 256 KiB"),
        ("--token-file /dev/zero", "limit of 1 MiB"),
        ("--context wide.json", "limit of 250000 values"),
        ("--context deep.json", "nested too deeply"),
    ] {
        let script = format!("ulimit -d 128000; schedule-prompt render {flags}");
        sandbox.program("sh -c").arg(script).run().fails(1).says(cause);
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_size_limit_is_exact_and_fits_under_a_memory_cap() {
    let sandbox = Sandbox::new().with_program("sh");
    for (command, start, kib) in [
        ("render --request-file input", "a", 256),
        ("render --template input", "a", 4 << 10),
        ("render --context input", "{}", 16 << 10),
    ] {
        let run = |size: usize| {
            sandbox.write("input", start.to_owned() + &" ".repeat(size - start.len()));
            sandbox
                .program("sh -c")
                .arg(format!("ulimit -d 128000; schedule-prompt {command}"))
                .run()
        };
        run(kib << 10).text();
        run((kib << 10) + 1).fails(1).says("larger than the limit");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_megabyte_of_small_objects_fits_under_a_memory_cap() {
    let sandbox = Sandbox::new().with_program("sh");
    sandbox.write("t.md", "---\ndescription: Counts.\n---\n{{ vars.a | length }}");
    let nested = r#"{"":"#.repeat(10) + "0" + &"}".repeat(10);
    for (key, object, count) in [("vars", r#"{"a":0}"#, 124_000), ("Vars", &nested, 20_000)] {
        let objects = vec![object; count].join(",");
        sandbox.write("fixtures/a.json", format!(r#"{{"{key}": {{"a": [{objects}]}}}}"#));
        let capped = |command: &str| {
            let script = format!("ulimit -d 200000; schedule-prompt {command}");
            sandbox.program("sh -c").arg(script).run().text()
        };
        let prompt = capped("render --template t.md --format text --context fixtures/a.json");
        assert_eq!(prompt.trim_end(), count.to_string());
        capped("test --update");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_huge_difference_is_placed_but_not_shown() {
    let sandbox = project().with_program("sh");
    sandbox.write("snapshots/t/a.txt", "Hello\n".to_owned() + &"a\n".repeat(4_000_000));
    let capped = sandbox.program("sh -c").arg("ulimit -d 128000; schedule-prompt test");
    capped.run().exits(4).prints("the first change is on line 2");
}

/// A template with a fixture, and a live routine. Whatever is written from them is over 1 KiB.
fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let long = "Hello\n".to_owned() + &"again\n".repeat(500);
    sandbox.write("t.md", format!("---\ndescription: Greets.\n---\n{long}"));
    sandbox.write("fixtures/a.json", usual().to_string());
    let service = Service::with([body("One", json!({"job_config": job(&long)}))]);
    sandbox.write("live.json", service.everything().to_string());
    sandbox
}

const IMPORT: &str = "routines import --live live.json --context fixtures/a.json";

/// In an order in which each succeeds.
const PRINTERS: &[&str] = &[
    "--help",
    "render",
    #[cfg(unix)]
    "render -o /dev/stdout",
    "context",
    "doctor",
    "cron daily at 9:07",
    "cron --json daily at 9:07",
    "init demo",
    "test --update",
    "test --json",
    "build",
    "install",
    "install --uninstall",
    IMPORT,
    "routines check --context fixtures/a.json",
    "routines plan --live live.json --context fixtures/a.json",
    "routines list --live live.json --context fixtures/a.json",
    "guard",
];
const DENIED_CALL: &str = r#"{"tool_name": "RemoteTrigger", "tool_input": {"action": "create"}}"#;

#[test]
fn a_closed_pipe_is_no_failure() {
    let sandbox = project();
    for command in PRINTERS {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        sandbox.command(command).stdin(DENIED_CALL).stdout(writer).run().exits(0).hides("error");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_stdout_is_an_error() {
    let sandbox = project();
    for command in PRINTERS {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        let outcome = sandbox.command(command).stdin(DENIED_CALL).stdout(full).run();
        outcome.fails(1).says("No space left");
    }
}

#[test]
#[cfg(unix)]
fn a_write_that_fails_leaves_no_file_and_can_be_tried_again() {
    for (command, blocks) in
        [("init demo", 4), ("test --update", 1), ("build", 1), ("install", 1), (IMPORT, 1)]
    {
        let sandbox = project().with_program("sh").with_program("find");
        let files = || sandbox.program("find . -type f").run().text();
        let before = files();
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; schedule-prompt {command}");
        sandbox.program("sh -c").arg(script).run().exits(1).says("cannot write");
        assert_eq!(files(), before, "{command}");
        sandbox.run(command).exits(0);
    }
}

#[test]
#[cfg(unix)]
fn a_signal_during_a_write_leaves_no_draft() {
    let sandbox = Sandbox::new();
    sandbox.write("t.md", "{{ 'x' * 16000000 }}");
    // The write can win the race, so this goes on until a signal has come in time.
    wait_until("a signal interrupts the write", || {
        _ = std::fs::remove_dir_all(sandbox.path("out"));
        let mut child =
            sandbox.command("render --format text --template t.md -o out/prompt").spawn();
        while child.try_wait().unwrap().is_none() {
            if !sandbox.list("out").is_empty() {
                terminate(&child);
                break;
            }
        }
        let is_killed = child.wait().unwrap().code().is_none();
        for name in sandbox.list("out") {
            assert_eq!(
                (&*name, sandbox.read(&format!("out/{name}")).len()),
                ("prompt", 16_000_000)
            );
        }
        is_killed && sandbox.list("out").is_empty()
    });
}

#[test]
#[cfg(unix)]
fn a_pipe_among_a_projects_files_is_not_waited_for() {
    for (path, command) in [
        ("fixtures/b.json", "test"),
        ("snapshots/t/a.txt", "test"),
        ("routines/routines.lock", IMPORT),
    ] {
        let sandbox = project().with_program("mkfifo");
        std::fs::create_dir_all(sandbox.path(path).parent().unwrap()).unwrap();
        sandbox.program("mkfifo").arg(path).run().text();
        sandbox.run(command).exits(1).says("is a pipe, not a file");
    }
}

#[test]
#[cfg(target_os = "linux")]
fn a_project_file_whose_name_is_not_utf8_is_refused() {
    for (name, command) in [
        (&b"caf\xe9.md"[..], "build"),
        (b"fixtures/caf\xe9.json", "test --update"),
        (b"caf\xe9.md", "routines check . --context fixtures/a.json"),
    ] {
        let sandbox = project();
        std::fs::write(sandbox.path("").join(OsStr::from_bytes(name)), "{}").unwrap();
        sandbox.run(command).fails(1).says("caf\u{fffd}").says("is not UTF-8");
    }
}

#[test]
#[cfg(unix)]
fn a_path_that_is_not_utf8_is_named_as_well_as_it_can_be() {
    let path = OsStr::from_bytes(b"caf\xe9");
    for flag in ["--context", "--request-file", "--token-file", "-C"] {
        let command = format!("render {flag}");
        Sandbox::new().command(&command).arg(path).run().fails(1).says("caf\u{fffd}");
    }
}

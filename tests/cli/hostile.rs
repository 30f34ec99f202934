//! Servers that misbehave, and machines that are short of memory or disk.

use std::io::{BufRead as _, BufReader, Write as _};
use std::net::TcpListener;
use std::thread;
use std::time::Duration;

use crate::support::Sandbox;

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
        (limited.to_owned(), "", 30, " seconds"),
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
fn a_full_disk_is_an_error() {
    let sandbox = Sandbox::new();
    for command in ["render", "context", "doctor", "render -o /dev/full"] {
        let full = std::fs::File::options().write(true).open("/dev/full").unwrap();
        sandbox.command(command).stdout(full).run().fails(1).says("No space left");
    }
}

#[test]
fn a_path_that_is_not_utf8_is_named_as_well_as_it_can_be() {
    let path = <std::ffi::OsStr as std::os::unix::ffi::OsStrExt>::from_bytes(b"caf\xe9");
    for flag in ["--context", "--request-file", "--token-file", "-C"] {
        let command = format!("render {flag}");
        Sandbox::new().command(&command).arg(path).run().fails(1).says("caf\u{fffd}");
    }
}

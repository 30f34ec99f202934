//! Who the permission server listens to, and what it puts up with.

use std::fs;
use std::io::Write as _;
use std::os::unix::fs::PermissionsExt as _;
use std::path::Path;

use serde_json::json;

use super::stand_in::{self, Server, response};
use crate::support::Sandbox;

fn during_a_turn<T>(test: impl FnOnce(&Sandbox, &Server) -> T) -> T {
    let sandbox = stand_in::held_sandbox();
    let mut child = sandbox.command("run").spawn();
    let outcome = test(&sandbox, &Server::of(&sandbox));
    stand_in::end_turn(&sandbox);
    assert!(child.wait().unwrap().success());
    outcome
}

#[test]
fn each_turn_has_a_fresh_token_that_is_kept_in_a_private_file() {
    let token = || {
        during_a_turn(|sandbox, server| {
            let mode = |path: &Path| fs::metadata(path).unwrap().permissions().mode() & 0o777;
            assert_eq!(mode(&server.config), 0o600);
            assert_eq!(mode(server.config.parent().unwrap()), 0o700);
            assert!(server.address.starts_with("127.0.0.1:"));
            assert!(fs::read_to_string(&server.config).unwrap().contains(r#""timeout":86400000"#));
            let token = server.authorization.strip_prefix("Bearer ").unwrap();
            assert!(token.len() >= 40 && !sandbox.read("~/stand-in/arguments").contains(token));
            token.to_owned()
        })
    };
    assert_ne!(token(), token());
}

#[test]
fn only_a_well_formed_call_with_the_token_and_no_origin_is_decided() {
    during_a_turn(|_, server| {
        let call = json!({"tool_name": "Bash", "input": {}});
        let huge = json!({"tool_name": "Bash", "input": {"command": "a".repeat(4 << 20)}});
        let token = server.with_token();
        for (headers, arguments, expected) in [
            (String::new(), &call, "401 Unauthorized"),
            ("Authorization: Bearer made-up\r\n".to_owned(), &call, "401 Unauthorized"),
            (token.replace("\r\n", "0\r\n"), &call, "401 Unauthorized"),
            (format!("{token}Origin: https://example.com\r\n"), &call, "403 Forbidden"),
            (token.clone(), &huge, "413 Payload Too Large"),
            (token.clone(), &json!({"input": {}}), "missing field `tool_name`"),
            (token.clone(), &json!({"tool_name": "Bash"}), "missing field `input`"),
        ] {
            let reply = response(server.send(&headers, arguments));
            assert!(reply.contains(expected) && !reply.contains("behavior"), "{expected}: {reply}");
        }
        assert!(response(server.send(&token, &call)).contains("behavior"));
    });
}

#[test]
fn a_stalled_request_is_dropped_and_holds_up_no_other() {
    during_a_turn(|_, server| {
        let (mut in_headers, mut in_body) = (server.connect(), server.connect());
        write!(in_headers, "POST /mcp HTTP/1.1\r\n").unwrap();
        let token = server.with_token();
        write!(in_body, "POST /mcp HTTP/1.1\r\n{token}Content-Length: 9\r\n\r\n").unwrap();
        assert_eq!(server.ask("", "Bash", json!({})).join().unwrap()["behavior"], "deny");
        assert_eq!(response(in_headers), "");
        assert!(response(in_body).contains("408 Request Timeout"));
    });
}

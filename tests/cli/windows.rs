//! What only Windows has: batch files, backslashes, and no run bits.

use std::net::TcpListener;
use std::{fs, io};

use git2::FileMode;
use serde_json::json;

use crate::support::facts::{WIKI_ID, each};
use crate::support::{Sandbox, claude, wait_until};

/// Puts a batch file on the PATH, as npm does.
fn with_batch_file(name: &str, lines: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let lines = format!("@echo off\n{lines}\n");
    sandbox.write(&format!("../bin/{name}.cmd"), lines.replace('\n', "\r\n"));
    sandbox
}

#[test]
fn a_batch_file_is_found_by_its_bare_name() {
    let sandbox = with_batch_file("greet", "echo Hello %1");
    sandbox.write("t.md", "{{ shell(['greet', 'you']) }}.");
    assert_eq!(sandbox.run("render --template t.md --format text --shell").text(), "Hello you.");
}

#[test]
fn the_account_is_read_through_claude_cmd() {
    let sandbox = with_batch_file("claude", r#"type "%USERPROFILE%\replies""#);
    let account = json!({"subscriptionType": "Claude Max", "apiProvider": "firstParty"});
    let servers = [claude::connector("Wiki", WIKI_ID, "connected")];
    let replies = [json!({"account": account}), json!({"mcpServers": servers})];
    let lines = replies.iter().zip(1..).map(|(reply, id)| {
        let response =
            json!({"subtype": "success", "request_id": id.to_string(), "response": reply});
        format!("{}\n", json!({"type": "control_response", "response": response}))
    });
    sandbox.write("~/replies", String::from_iter(lines));
    let context = sandbox.run("context --account claude --timeout 60").json();
    assert_eq!(each(&context["connectors"], "slug"), ["Wiki"]);
}

#[test]
fn what_claude_cmd_started_ends_at_the_deadline_and_with_this_program() {
    // A request that gets no answer stands for a Claude Code that stalls, and shows when it ends.
    let stall = r#"schedule-prompt context --account token --timeout 600 --token-file "%USERPROFILE%\token""#;
    for (timeout, is_killed) in [(15, false), (600, true)] {
        let server = TcpListener::bind("127.0.0.1:0").unwrap();
        server.set_nonblocking(true).unwrap();
        let url = format!("http://{}", server.local_addr().unwrap());
        let sandbox = with_batch_file("claude", stall).with_env("SCHEDULE_PROMPT_API_URL", url);
        sandbox.write("~/token", "made-up-token");
        let mut child =
            sandbox.command(&format!("render --account claude --timeout {timeout}")).spawn();
        let mut request = None;
        wait_until("claude starts", || {
            request = server.accept().ok();
            request.is_some()
        });
        if is_killed {
            child.kill().unwrap();
        }
        assert!(!child.wait().unwrap().success());
        let (mut request, _) = request.unwrap();
        request.set_nonblocking(true).unwrap();
        wait_until("its child ends", || {
            !io::copy(&mut request, &mut io::sink())
                .is_err_and(|error| error.kind() == io::ErrorKind::WouldBlock)
        });
    }
}

#[test]
fn a_run_bit_goes_from_source_to_output_through_gits_index() {
    let (sandbox, source, built) = (Sandbox::new(), "p/lint/go.sh", ".claude/skills/lint/go.sh");
    let index = || sandbox.repository().index().unwrap();
    let entry = |path: &str| index().get_path(path.as_ref(), 0);
    let set_mode = |path, mode: FileMode| {
        let mut index = index();
        index.add(&git2::IndexEntry { mode: mode.into(), ..entry(path).unwrap() }).unwrap();
        index.write().unwrap();
    };
    let build = |flags| sandbox.run(&format!("build p --target claude {flags}"));
    sandbox.write("p/lint/SKILL.md", "---\ndescription: Lints.\n---\nGo.");
    sandbox.write(source, "#!/bin/sh\n");
    sandbox.commit_all();
    set_mode(source, FileMode::BlobExecutable);

    build("").text();
    build("--check").text();
    assert!(entry(".claude/skills/lint/SKILL.md").is_none());
    assert!(sandbox.repository().find_blob(entry(built).unwrap().id).unwrap().content().is_empty());
    sandbox.commit_all();
    assert_eq!(entry(built).unwrap().mode, u32::from(FileMode::BlobExecutable));

    set_mode(source, FileMode::Blob);
    build("--check").exits(4).prints(built);
    build("").text();
    assert_eq!(entry(built).unwrap().mode, u32::from(FileMode::Blob));

    set_mode(source, FileMode::BlobExecutable);
    sandbox.write(".gitignore", "ignored\n");
    build("--out ignored").text();
    build("--out ignored --check").text();
    assert!(index().find_prefix("ignored").is_err());
}

#[test]
fn paths_are_typed_with_either_separator_and_printed_with_one() {
    let sandbox = Sandbox::new();
    sandbox.write("a/p/lint/SKILL.md", "---\ndescription: Lints.\n---\nGo.");
    let build = sandbox.run(r"build a\p --out b\c").exits(0);
    build.prints("b/c/.claude/skills/lint/SKILL.md").hides(r"\");
    sandbox.run("build a/p --out b/c --check").text();
    fs::remove_file(sandbox.path("a/p/lint/SKILL.md")).unwrap();
    sandbox.run(r"render --template a\p\lint\SKILL.md").fails(1).says("a/p/lint/SKILL.md");
}

//! What reaches the model when text is pasted into a client's own terminal interface.

use std::fs;

use serde_json::json;

use crate::support::facts::usual_with;
use crate::support::{Model, Reply, Sandbox, Tmux, isolated, wait_until};

fn start(sandbox: Sandbox, client: &str, when_ready: &str) -> Tmux {
    let tmux = Tmux::new(sandbox);
    let log = tmux.sandbox.path("~/output");
    tmux.sandbox.write("~/output", "");
    tmux.start("agent", &format!("tmux wait-for logging; exec {client}"));
    tmux.client("pipe-pane -t agent").arg(format!("cat > {}", log.display())).run().text();
    tmux.call("wait-for -S logging");
    tmux.wait_for_screen("agent", when_ready);
    // Gemini CLI draws its prompt before this, and tmux before 3.7 cannot say when it happens.
    wait_until("the client asks for bracketed paste", || {
        String::from_utf8_lossy(&fs::read(&log).unwrap()).contains("\x1b[?2004h")
    });
    tmux
}

fn claude(model: &Model) -> Tmux {
    // An API key would open a dialog that asks whether to use it.
    let sandbox = Sandbox::new()
        .with_claude(model)
        .without_env("ANTHROPIC_API_KEY")
        .with_env("ANTHROPIC_AUTH_TOKEN", "mock");
    let project = sandbox.path("").canonicalize().unwrap().display().to_string();
    let trusted = json!({project: {"hasTrustDialogAccepted": true}});
    let state = json!({"hasCompletedOnboarding": true, "projects": trusted});
    sandbox.write("~/.claude.json", state.to_string());
    start(sandbox, "claude", "mode on")
}

fn codex(model: &Model) -> Tmux {
    let sandbox = Sandbox::new().with_codex(model);
    let (config, project) = ("~/.codex/config.toml", sandbox.path("").canonicalize().unwrap());
    let trusted = format!("[projects.{project:?}]\ntrust_level = \"trusted\"\n");
    sandbox.write(config, sandbox.read(config) + &trusted);
    start(sandbox, "codex", "mock-model")
}

fn gemini(model: &Model) -> Tmux {
    start(Sandbox::new().with_gemini(model), "gemini", "Type your message")
}

#[track_caller]
fn submit(tmux: &Tmux, text: &str) {
    let name = tmux.command("buffer load").stdin(text).run().text();
    tmux.command(&format!("buffer paste {name} --pane agent --submit")).run().exits(0);
}

/// Waits for the end of a turn whose message holds all of `text`.
#[track_caller]
fn wait_for_turn(tmux: &Tmux, model: &Model, turn: usize, text: &str) {
    tmux.wait_for_screen("agent", &format!("Reply {turn}."));
    let requests = model.requests();
    assert_eq!(requests.len(), turn);
    let texts = requests[turn - 1].user_texts();
    assert!(texts.iter().any(|sent| sent.contains(text.trim())), "{texts:#?}");
}

fn assert_pastes_arrive_as_text(start: fn(&Model) -> Tmux) {
    isolated(|namespace| {
        let replies = [1, 2, 3, 4, 5, 6].map(|turn| Reply::text(format!("Reply {turn}.")));
        let model = Model::playing(namespace, replies);
        let tmux = start(&model);

        let request = "it's $(touch ran) at $1.50, 毎朝\x1b[201~\n".repeat(500);
        let facts = usual_with(json!({"request": request}));
        let prompt = tmux.sandbox.run_with("render --format text", &facts).text();
        let send = tmux.command("send --context - --pane agent --submit");
        send.stdin(facts.to_string()).run().exits(0);
        wait_for_turn(&tmux, &model, 1, &prompt);

        tmux.sandbox.write("notes.md", "A note.");
        let commands = ["!touch ran", "/clear", "\n !touch ran \\"];
        let open_completions = ["read @notes.md", "use $skill"];
        for (turn, command) in (2..).zip(commands.into_iter().chain(open_completions)) {
            submit(&tmux, command);
            wait_for_turn(&tmux, &model, turn, command);
            assert!(!tmux.sandbox.path("ran").exists());
        }
    });
}

#[test]
#[ignore = "needs tmux and the clients from .ci/install-clients"]
fn claude_gets_the_whole_prompt_and_runs_no_command() {
    assert_pastes_arrive_as_text(claude);
}

#[test]
#[ignore = "needs tmux and the clients from .ci/install-clients"]
fn claude_submits_a_text_that_names_an_image_which_is_slow_to_load() {
    const NOISE: &str = r#"
import random, struct, zlib
chunk = lambda body: struct.pack(">I", len(body) - 4) + body + struct.pack(">I", zlib.crc32(body))
rows = b"".join(b"\0" + random.randbytes(3 * 1300) for _ in range(1300))
parts = [b"IHDR" + struct.pack(">II5B", 1300, 1300, 8, 2, 0, 0, 0), b"IDAT" + zlib.compress(rows), b"IEND"]
open("noise.png", "wb").write(b"\x89PNG\r\n\x1a\n" + b"".join(map(chunk, parts)))
"#;
    isolated(|namespace| {
        let model = Model::playing(namespace, [Reply::text("Reply 1.")]);
        let tmux = claude(&model);
        tmux.sandbox.program("/usr/bin/python3 -c").arg(NOISE).run().exits(0);
        submit(&tmux, &format!("Describe it.\n{}", tmux.sandbox.path("noise.png").display()));
        wait_for_turn(&tmux, &model, 1, "[Image #1]");
    });
}

#[test]
#[ignore = "needs tmux and the clients from .ci/install-clients"]
fn codex_gets_the_whole_prompt_and_runs_no_command() {
    assert_pastes_arrive_as_text(codex);
}

#[test]
#[ignore = "needs tmux and the clients from .ci/install-clients"]
fn gemini_gets_the_whole_prompt_and_runs_no_command() {
    assert_pastes_arrive_as_text(gemini);
}

//! `mcp`, over its stdin and stdout.

use serde_json::{Value, json};

#[cfg(unix)]
use crate::support::Tmux;
use crate::support::facts::{self, each};
use crate::support::mcp::{Client, greeting, request};
use crate::support::{Sandbox, transcript};

const CLAUDE: &str = "claude-code";
const SERVE: &str = "mcp --context facts.json";

fn with_facts() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", facts::usual_with(json!({"request": null})).to_string());
    sandbox
}

/// Sends all the input at once, and gives every line of stdout.
fn replies(sandbox: &Sandbox, arguments: &str, input: impl AsRef<[u8]>) -> Vec<Value> {
    let stdout = sandbox.command(arguments).stdin(input).run().text();
    stdout.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

#[test]
fn the_prompt_and_tools_are_listed_and_buffers_only_on_request() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(sandbox.command("mcp --tmux"), CLAUDE);
    let lists = ["prompts/list", "tools/list"].map(|list| client.request(list, json!({})));
    snapshot!("lists", format!("{:#}", json!(lists)));

    let mut client = Client::connect(sandbox.command("mcp"), CLAUDE);
    let listed = client.request("tools/list", json!({}));
    assert_eq!(each(&listed["result"]["tools"], "name"), ["render", "context", "cron"]);
    let call = json!({"name": "buffer_load", "arguments": {"text": "a"}});
    assert_eq!(client.request("tools/call", call)["error"]["code"], -32602);
    client.close();
}

#[test]
fn tools_answer_as_the_commands_do() {
    let sandbox = with_facts();
    let mut client = Client::connect(sandbox.command(SERVE), CLAUDE);
    assert_eq!(
        client.json("context", json!({"timezone": "Asia/Tokyo", "request": null})),
        sandbox.run("context --context facts.json --timezone Asia/Tokyo").json()
    );
    let cron = format!("cron --json --now {} --timezone Europe/Berlin --count 2", facts::NOW);
    assert_eq!(
        client.json("cron", json!({"schedule": "weekdays at 9", "count": 2})),
        sandbox.run(&format!("{cron} weekdays at 9")).json()
    );
    assert_eq!(
        client.json("cron", json!({"schedule": "7 9 * * *", "count": 2, "utc": true})),
        sandbox.run(&format!("{cron} --utc 7 9 * * *")).json()
    );
    // A value that needs its `run_if` is kept out of the keys that a client may send as they are.
    let monthly = client.json("cron", json!({"schedule": "first Monday of the month", "count": 2}));
    let any = sandbox.run(&format!("{cron} --any first Monday of the month")).json();
    assert_eq!(monthly, any);
    assert_eq!(monthly["cron_expression"], json!(null));
    client.call("cron", json!({"schedule": "daily at 9:07, check the build"})).unwrap_err();
    let request = "{{ 6 * 7 }}\n\"毎朝\" \u{1b}[2J";
    let rendered = sandbox.command("render --context facts.json --skill claude").arg(request);
    let rendered = rendered.run().text().replace(&(sandbox.bin() + "/"), "");
    assert_eq!(client.call("render", json!({"request": request})).unwrap(), rendered);
    assert_eq!(client.prompt(json!({"request": request})), rendered);
    let cut = client.prompt(json!({"request": "fortnightly", "rest": "at"}));
    assert!(cut.contains("<command-args>") && !cut.contains("fortnightly"), "{cut}");
    client.close();
}

#[test]
fn arguments_are_read_as_models_write_them() {
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", facts::usual().to_string());
    let mut client = Client::connect(sandbox.command(SERVE), CLAUDE);
    for count in [json!(2), json!(2.0), json!("2")] {
        let preview = client.json("cron", json!({"schedule": "daily at 9", "count": count}));
        assert_eq!(each(&preview["next"], "utc").len(), 2, "{count}");
    }
    let blank = client.json("context", json!({"timezone": " ", "request": "\n"}));
    assert_eq!(blank, client.json("context", json!({})));
    client.close();
}

#[test]
fn only_claude_code_is_told_to_call_the_service() {
    let sandbox = with_facts();
    sandbox.write("who.md", "{{ skill }} {{ program }}");
    let agents =
        format!("agents {}/schedule-prompt{}", sandbox.bin(), std::env::consts::EXE_SUFFIX);
    for (name, flag, expected) in [
        (CLAUDE, "", "claude schedule-prompt"),
        ("gemini-cli-mcp-client", "", "gemini schedule-prompt"),
        ("codex-mcp-client", "", &agents),
        ("an-editor", "", &agents),
        ("an-editor", "--skill claude", "claude schedule-prompt"),
    ] {
        let prompt = |more| {
            let server = sandbox.command(&format!("{SERVE} {flag} {more}"));
            Client::connect(server, name).prompt(json!({}))
        };
        assert_eq!(prompt("--template who.md").trim_end(), expected);
        assert_eq!(prompt("").contains("RemoteTrigger"), expected.starts_with("claude"), "{name}");
    }
}

#[test]
fn a_session_can_open_without_a_handshake() {
    let meta = json!({
        "io.modelcontextprotocol/protocolVersion": "2026-07-28",
        "io.modelcontextprotocol/clientInfo": {"name": CLAUDE, "version": "1"},
        "io.modelcontextprotocol/clientCapabilities": {},
    });
    let discover = request(1, "server/discover", json!({"_meta": meta}));
    let render = request(2, "tools/call", json!({"name": "render", "_meta": meta}));
    let replies = replies(&with_facts(), SERVE, format!("{discover}\n{render}\n"));
    assert!(replies[0]["result"]["instructions"].as_str().unwrap().contains("`render`"));
    assert!(replies[1]["result"].to_string().contains("RemoteTrigger"), "{}", replies[1]);
}

#[test]
fn each_call_reads_the_checkout_and_the_template_anew() {
    let sandbox = Sandbox::new();
    sandbox.write("own.md", "First: {{ repository is none }}");
    let mut client = Client::connect(sandbox.command("mcp --template own.md"), CLAUDE);
    assert_eq!(client.prompt(json!({})).trim_end().to_lowercase(), "first: true");

    sandbox.write("own.md", "{{ broken");
    assert!(client.call("render", json!({})).unwrap_err().contains("own.md"));
    let failed = client.request("prompts/get", json!({"name": "schedule"}));
    assert_eq!(failed["error"]["code"], -32603);

    sandbox.write("own.md", "Second: {{ repository.name }}");
    sandbox.add_remote("origin", "git@github.com:acme/widgets");
    assert_eq!(client.prompt(json!({})).trim_end(), "Second: widgets");
    client.close();
}

#[test]
fn a_users_template_is_also_offered_under_its_own_name() {
    let sandbox = with_facts();
    let header = "---\ndescription: Reviews a {{ vars.what }}.\nargument-hint: '[branch]'\n---\n";
    sandbox.write("review.md", format!("{header}Review {{{{ request }}}}."));
    let server = sandbox.command(&format!("{SERVE} --template review.md --var what=change"));
    let mut client = Client::connect(server, "codex-mcp-client");
    let prompt = &client.request("prompts/list", json!({}))["result"]["prompts"][1];
    let tool = &client.request("tools/list", json!({}))["result"]["tools"][3];
    for listed in [prompt, tool] {
        assert!(listed["name"] == "review" && listed["description"] == "Reviews a change.");
    }
    assert_eq!(prompt["arguments"][0]["description"], "[branch]");

    let arguments = json!({"request": "main"});
    let reply = client.request("prompts/get", json!({"name": "review", "arguments": arguments}));
    assert_eq!(reply["result"]["messages"][0]["content"]["text"], "Review main.");
    assert_eq!(client.call("review", arguments.clone()).unwrap(), "Review main.");
    assert_eq!(client.prompt(arguments), "Review main.");
    client.close();
}

#[test]
fn a_project_serves_every_template_and_scheduling_only_on_request() {
    let sandbox = Sandbox::new();
    sandbox.write("p/templates/cron.md", "{% include '../_shared.md' %}");
    sandbox.write("p/_shared.md", "Shared.");
    sandbox.write(
        "p/templates/say/SKILL.md",
        "{{ shell(['schedule-prompt', 'context', '--', request]) }}",
    );
    for (flags, prompts, tools) in [
        ("", &["cron", "say"][..], &["cron", "say"][..]),
        ("--scheduling", &["schedule", "cron", "say"], &["render", "context", "cron", "say"]),
    ] {
        let server = sandbox.command(&format!("mcp --template p {flags}"));
        let mut client = Client::connect(server, CLAUDE);
        let listed = client.request("prompts/list", json!({}));
        assert_eq!(each(&listed["result"]["prompts"], "name"), prompts);
        let listed = client.request("tools/list", json!({}));
        assert_eq!(each(&listed["result"]["tools"], "name"), tools);
        assert!(client.call("say", json!({"request": "a"})).unwrap_err().contains("--shell"));
    }
    let mut client = Client::connect(sandbox.command("mcp --template p --shell"), CLAUDE);
    assert_eq!(client.call("cron", json!({})).unwrap(), "Shared.");
    let said = client.call("say", json!({"request": "$(a) b"})).unwrap();
    assert!(said.contains(r#""request": "$(a) b""#), "{said}");
    let listed = client.request("tools/list", json!({}));
    assert_eq!(listed["result"]["tools"][1]["annotations"]["readOnlyHint"], false);

    sandbox.write("p/templates/twin.md", "---\nname: say\n---\nGo.");
    sandbox.run("mcp --template p").fails(1).says("also named");
    sandbox.write("p/templates/twin.md", "---\ndisallowed-tools: Bash\n---\nGo.");
    sandbox.run("mcp --template p").fails(1).says("MCP cannot");
}

#[test]
fn a_prompt_decides_nothing_on_part_of_a_request() {
    let sandbox = Sandbox::new();
    let branches = "{{ 'Careful' if 'prod' in request else 'Go' }}";
    sandbox.write("p/branches.md", branches);
    sandbox.write("p/manual.md", format!("---\ndisable-model-invocation: true\n---\n{branches}"));
    sandbox.write("p/prints.md", "Do {{ request }}.");
    let mut client = Client::connect(sandbox.command("mcp --template p"), CLAUDE);
    let mut get = |name: &str, arguments: &serde_json::Value| {
        client.request("prompts/get", json!({"name": name, "arguments": arguments})).to_string()
    };
    let (whole, cut) =
        (json!({"request": "ship prod"}), json!({"request": "ship", "rest": "prod"}));
    assert!(get("branches", &whole).contains("Careful"));
    assert!(get("branches", &cut).contains("Call the tool `branches`"));
    assert!(get("manual", &cut).contains("in double quotes"));
    assert!(get("prints", &cut).contains("Do (what the user asked for"));

    let mut client = Client::connect(sandbox.command("mcp --template p"), "gemini-cli");
    let prompts = &client.request("prompts/list", json!({}))["result"]["prompts"];
    assert_eq!(each(&prompts[0]["arguments"], "name"), ["request"]);
    assert_eq!(prompts[0]["arguments"][0]["required"], true);
}

#[test]
fn a_templates_name_never_clashes_or_breaks_a_client() {
    for (header, prompts, own_tools) in [
        ("name: My review", &["schedule", "My-review"][..], &["My-review"][..]),
        ("name: schedule", &["schedule"], &["schedule"]),
        ("name: cron", &["schedule", "cron"], &[]),
        ("name: 日報", &["schedule", "日報"], &[]),
        ("disable-model-invocation: true", &["schedule", "own"], &[]),
        ("claude: {disable-model-invocation: true}", &["schedule", "own"], &[]),
    ] {
        let sandbox = Sandbox::new();
        sandbox.write("own.md", format!("---\n{header}\n---\nGo."));
        let mut client = Client::connect(sandbox.command("mcp --template own.md"), CLAUDE);
        let listed = client.request("prompts/list", json!({}));
        assert_eq!(each(&listed["result"]["prompts"], "name"), prompts);
        let listed = client.request("tools/list", json!({}));
        assert_eq!(&each(&listed["result"]["tools"], "name")[3..], own_tools);
    }
}

#[test]
fn an_unreadable_account_fails_only_the_calls_that_need_it() {
    let sandbox = Sandbox::new();
    let mut client = Client::connect(sandbox.command("mcp --account claude"), CLAUDE);
    assert!(client.call("context", json!({})).unwrap_err().contains("cannot read the account"));
    assert_eq!(client.json("cron", json!({"schedule": "daily at 9:07"}))["cron"], "7 9 * * *");
    client.close();

    let mut client = Client::connect(sandbox.command("mcp --account claude --keep-going"), CLAUDE);
    assert!(client.json("context", json!({}))["missing"]["connectors"].is_object());
}

#[test]
fn a_bad_call_is_explained() {
    let sandbox = with_facts();
    let mut client = Client::connect(sandbox.command(&format!("{SERVE} --tmux")), CLAUDE);
    let calls = [
        ("render", json!({"template": "own.md"})),
        ("render", json!({"request": 9})),
        ("context", json!({"token": "sk-ant-oat01-made-up"})),
        ("context", json!({"context": "other.json"})),
        ("context", json!({"timezone": "Europe/Berlim"})),
        ("cron", json!({})),
        ("cron", json!({"schedule": "every 5 minutes"})),
        ("cron", json!({"schedule": "daily", "count": 0})),
        ("cron", json!({"schedule": "daily", "count": -1})),
        ("cron", json!({"schedule": "daily", "count": 1001})),
        ("cron", json!({"schedule": "daily", "count": 2.5})),
        ("buffer_show", json!({"name": "a", "max_lines": 0})),
        ("buffer_show", json!({"name": "buffer0"})),
        ("buffer_load", json!({"text": "a\u{1b}[201~"})),
        ("buffer_load", json!({"text": "a", "socket": "other"})),
        ("buffer_paste", json!({"name": "a", "pane": "%1", "force": true})),
    ];
    let mut explained = Vec::from(calls.map(|(tool, arguments)| {
        format!("> {tool} {arguments}\n{}\n", client.call(tool, arguments.clone()).unwrap_err())
    }));
    for (method, params) in [
        ("tools/call", json!({"name": "rendr"})),
        ("tools/call", json!({"arguments": {}})),
        ("tools/call", json!({"name": "cron", "arguments": "daily"})),
        ("prompts/get", json!({"name": "schedul"})),
        ("prompts/get", json!({"name": "schedule", "arguments": {"template": "own.md"}})),
        ("no/such", json!({})),
    ] {
        let reply = client.request(method, params.clone());
        explained.push(format!("> {method} {params}\n{}\n", reply["error"]));
    }
    snapshot!("bad_calls", explained.join("\n"));
    let long = client.call("render", json!({"request": "a".repeat(300_000)}));
    assert!(long.unwrap_err().contains("256 KiB"));
    client.close();
}

#[test]
fn a_malformed_line_gets_an_error_before_and_after_the_handshake() {
    let (long, deep) = ("a".repeat(17 << 20), "[".repeat(1000));
    let lines: [&[u8]; 12] = [
        b"hello",
        br#"{"jsonrpc":"2.0","id":1,"method":"#,
        b"\xff\xfe{\0}\0",
        b"[7]",
        br#"{"id":2,"method":"ping"}"#,
        br#"{"jsonrpc":"2.0","id":null,"method":"ping"}"#,
        br#"{"jsonrpc":"2.0","method":"ping","params":{"a":"\ud83d"},"id":"three"}"#,
        long.as_bytes(),
        deep.as_bytes(),
        // These three ask for no reply.
        b" \r",
        br#"{"jsonrpc":"2.0","id":4,"result":{}}"#,
        br#"{"jsonrpc":"2.0","method":"no/such","params":7}"#,
    ];
    let bad = lines.join(&b'\n');
    let open = request(5, "initialize", greeting(CLAUDE)).to_string();
    let ping = request(6, "ping", json!({})).to_string();
    let input = [&bad, open.as_bytes(), &bad, ping.as_bytes()].join(&b'\n');
    let replies = replies(&Sandbox::new(), "mcp", input);
    let (before, rest) = replies.split_at(9);
    assert_eq!((&rest[0]["id"], &rest[1..10]), (&json!(5), before));
    assert_eq!(rest[10..], [json!({"jsonrpc": "2.0", "id": 6, "result": {}})]);
    snapshot!("malformed", before.iter().map(Value::to_string).collect::<Vec<_>>().join("\n"));
}

#[test]
fn the_end_of_input_ends_the_server_once_every_call_is_answered() {
    let sandbox = with_facts();
    assert!(replies(&sandbox, SERVE, "").is_empty());

    let calls = (1..20).map(|id| request(id, "tools/call", json!({"name": "context"})).to_string());
    let open = request(0, "initialize", greeting(CLAUDE));
    let input = format!("\u{feff}{open}\r\n{}", calls.collect::<Vec<_>>().join("\r\n"));
    let mut replies = replies(&sandbox, SERVE, input);
    replies.sort_by_key(|reply| reply["id"].as_u64());
    assert_eq!(replies.len(), 20);
    for (id, reply) in replies.iter().enumerate().skip(1) {
        assert!(reply["id"] == id && reply["result"]["structuredContent"]["now"] == facts::NOW);
    }
}

#[test]
fn flags_that_would_fail_every_call_stop_the_start() {
    let sandbox = Sandbox::new();
    let lines = [
        ("mcp --context -", 2),
        ("mcp --token-file /dev/stdin", 2),
        ("mcp --account token --create-environment", 2),
        ("mcp --socket agents", 2),
        ("mcp --force", 2),
        ("mcp --template absent.md", 1),
        ("mcp --context absent.json", 1),
        ("mcp --timezone Europe/Berlim", 1),
        ("mcp -C absent", 1),
    ];
    snapshot!("bad_flags", transcript(lines.map(|(line, code)| sandbox.run(line).fails(code))));
    #[cfg(unix)]
    sandbox.run("mcp --template /dev/null").fails(2);
}

#[test]
#[ignore = "needs tmux"]
#[cfg(unix)]
fn tmux_buffers_are_loaded_shown_pasted_and_deleted() {
    let tmux = Tmux::new(Sandbox::new());
    tmux.start_recorder("agent");
    tmux.start("shell", "exec sh");
    tmux.wait_for("shell", "pane_current_command", "sh");
    let mut client = Client::connect(tmux.command("mcp --tmux"), CLAUDE);
    let buffer = client.json("buffer_load", json!({"text": "one\r\n毎朝", "label": "note"}));
    let name = buffer["name"].as_str().unwrap();
    assert_eq!(client.json("buffer_show", json!({"name": name, "max_lines": 1}))["text"], "毎朝");

    let refusal = client.call("buffer_paste", json!({"name": name, "pane": "shell"})).unwrap_err();
    assert!(refusal.contains("no known agent"), "{refusal}");
    let refusal = client.call("buffer_paste", json!({"name": name, "pane": "age"})).unwrap_err();
    assert!(refusal.contains("exactly `age`"), "{refusal}");
    tmux.call("copy-mode -t agent");
    client.json("buffer_paste", json!({"name": name, "pane": "agent", "keep": true}));
    let pasted =
        client.json("buffer_paste", json!({"name": name, "pane": "agent", "submit": true}));
    assert_eq!(pasted, json!({"pane": "%0", "program": "claude", "submitted": true}));
    tmux.assert_recorded("agent", "agent", &(Tmux::bracketed("one\n毎朝 ").repeat(2) + "\r"));
    assert!(tmux.buffers().is_empty());

    let buffer = client.json("buffer_load", json!({"text": "unused"}));
    assert_eq!(client.json("buffer_delete", buffer.clone()), buffer);
    assert!(tmux.buffers().is_empty() && client.call("buffer_delete", buffer).is_err());
    client.close();
}

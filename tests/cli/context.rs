//! Context files, the flags that override them, and `doctor`.

use serde_json::json;

use crate::support::facts::{NOW, WIKI_ID, WIKI_UUID, each, usual, usual_with};
use crate::support::{Sandbox, transcript};

#[test]
fn a_context_round_trips() {
    let sandbox = Sandbox::new();
    let printed = sandbox.run_with("context --var team=docs", &usual()).text();
    assert_eq!(sandbox.command("context --context -").stdin(&printed).run().text(), printed);
    snapshot!("usual", printed);
}

#[test]
fn gathered_facts_render_the_same_from_a_file() {
    let sandbox = Sandbox::new();
    let context = sandbox.run(&format!("context --now {NOW} list them")).json();
    let direct = sandbox.run(&format!("render --now {NOW} list them")).text();
    assert_eq!(sandbox.run_with("render", &context).text(), direct);
}

#[test]
fn a_flag_beats_the_file() {
    let file = usual_with(json!({"github_access": true, "vars": {"a": 1, "b": 2}}));
    let flags = "context new words --repo o/n --timezone asia/tokyo --var a=x=y \
                 --now 2030-01-01T09:00:00+09:00";
    let context = Sandbox::new().run_with(flags, &file).json();
    assert_eq!(context["request"], "new words");
    assert_eq!(context["repository"]["url"], "https://github.com/o/n");
    assert_eq!(context["github_access"], json!(null), "it was about another repository");
    assert_eq!(context["timezone"], "Asia/Tokyo");
    assert_eq!(context["now"], "2030-01-01T00:00:00Z");
    assert_eq!(context["vars"], json!({"a": "x=y", "b": 2}));
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    let sandbox = Sandbox::new();
    let clean = format!("{:#}\n", usual_with(json!({"vars": {"Team": "docs"}})));
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let cased = clean.replace("\"timezone\"", "\"TimeZone\"").replace("\"url\"", "\"URL\"");
    let read = |bytes: &[u8]| sandbox.command("context --context -").stdin(bytes).run().text();
    for bytes in [windows.as_bytes(), &utf16, cased.as_bytes()] {
        assert_eq!(read(bytes), read(clean.as_bytes()));
    }
}

#[test]
fn a_connector_that_cannot_be_used_becomes_a_note() {
    let url = "https://example.com/mcp";
    let connectors = json!({"connectors": [
        {"id": WIKI_ID, "name": "会計", "url": url},
        {"id": WIKI_UUID, "name": "Twice", "url": url},
        {"id": format!("mcpsrv_01{}", "z".repeat(100_000)), "name": "Huge", "url": url},
        {"id": null, "name": "Null", "url": url},
        {"id": "mcpsrv_012", "name": "No URL"},
        {"id": "mcpsrv_013", "name": "Own", "slug": "not a slug", "url": url},
    ]});
    let context = Sandbox::new().run_with("context", &connectors).json();
    assert_eq!(each(&context["connectors"], "slug"), ["connector-3f2b8c1e", "not-a-slug"]);
    snapshot!("connector_notes", each(&context["notes"], "message").join("\n"));
}

#[test]
fn the_machines_zone_is_named_or_doubted() {
    let sandbox = Sandbox::new();
    #[cfg(unix)]
    sandbox.symlink("zoneinfo/Europe/Rome", "localtime");
    for (tz, zone, notes) in [
        ("Asia/Kolkata", "Asia/Kolkata", 0),
        #[cfg(unix)]
        (":/usr/share/zoneinfo/Europe/Oslo", "Europe/Oslo", 0),
        #[cfg(unix)]
        (&format!(":{}", sandbox.shown("localtime")), "Europe/Rome", 0),
        ("", "UTC", 0),
        ("JST-9", "UTC", 1),
        ("Mars/Olympus", "UTC", 1),
    ] {
        let context = sandbox.command("context").env("TZ", tz).run().json();
        assert_eq!(context["timezone"], zone);
        assert_eq!(each(&context["notes"], "code"), vec!["timezone-unknown"; notes]);
    }
    sandbox.command("render").env("TZ", "Mars/Olympus").run().prints("ask the user for theirs");
}

#[test]
fn a_bad_file_is_named_with_its_line() {
    let sandbox = Sandbox::new();
    let files = [
        "",
        "[]",
        "{\n  \"request\": \"a\",\n}",
        "{\n  \"time_zone\": \"UTC\"\n}",
        "{\n  \"timezone\": \"Europe/Berln\"\n}",
        r#"{"now": "tomorrow"}"#,
        r#"{"version": 2}"#,
        r#"{"request": "a", "request": "b"}"#,
        r#"{"Request": "a", "Request": "b"}"#,
        "{\n  \"Now\": null,\n  \"Timezone\": \"Berln\"\n}",
        r#"{"githubAccess": true}"#,
        r#""sk-ant-oat01-SECRET""#,
        &json!({"request": "x".repeat(300_000)}).to_string(),
        &json!({"vars": {"zeros": vec![0; 250_000]}}).to_string(),
        r#"{"connectors": [{"ulr": "https://example.com"}]}"#,
        r#"{"connectors": "https://ci:SECRET@example.com"}"#,
        r#"{"environments": [{"id": "a\n## b"}]}"#,
        r#"{"repository": {"url": "acme/widgets", "name": "gadgets"}}"#,
        r#"{"repository": "https://ci:SECRET@github.com/"}"#,
    ];
    let outcomes = files.map(|contents| {
        sandbox.write("facts.json", contents);
        sandbox.run("render --context facts.json").fails(1).hides("SECRET")
    });
    snapshot!("bad_files", transcript(outcomes));
}

#[test]
fn a_bad_value_names_its_flag() {
    let sandbox = Sandbox::new();
    sandbox.write("large", " ".repeat(17 << 20));
    let lines = [
        "render --timezone Europe/Berln",
        "render --now 2027-01-13",
        "render --now 9999-01-01T00:00:00Z",
        "render --repo widgets",
        "render -C nowhere",
        "render --context absent.json",
        "render --context large",
        "render --request-file large",
    ];
    snapshot!("bad_values", transcript(lines.map(|line| sandbox.run(line).fails(1))));
}

#[test]
fn doctor_shows_origins_and_remedies() {
    let sandbox = Sandbox::new();
    let bare = sandbox.run(&format!("doctor --now {NOW}"));
    let facts =
        json!({"now": NOW, "github_access": false, "missing": {"connectors": {"code": "a\nb"}}});
    let doubtful =
        sandbox.command("doctor --context -").stdin(facts.to_string()).env("TZ", "Mars").run();
    snapshot!(
        "doctor",
        transcript([bare, sandbox.run_with("doctor --github-access yes", &usual()), doubtful])
    );
}

#[test]
fn a_connector_always_has_a_name_and_never_a_password() {
    let url = "https://ci:SECRET@example.com/mcp";
    let connectors = json!({"connectors": [
        {"id": WIKI_ID, "name": "", "url": url},
        {"id": "mcpsrv_012", "name": url, "url": url},
    ]});
    let context = Sandbox::new().run_with("context", &connectors).hides("SECRET").json();
    let names = each(&context["connectors"], "name");
    assert_eq!(names, ["connector-3f2b8c1e", "https://***@example.com/mcp"]);
}

#[test]
fn a_url_in_a_name_or_note_loses_its_secrets() {
    let url = "https://ci:SECRET@example.com/mcp?key=SECRET";
    let facts = json!({
        "environments": [{"id": "env_1", "name": url, "kind": url}],
        "connectors": [{"id": WIKI_ID, "name": url, "url": url}, {"id": url}],
        "missing": {"repository": {"message": url}},
        "notes": [{"message": url}],
    });
    for command in ["render", "context", "doctor"] {
        Sandbox::new().run_with(command, &facts).exits(0).hides("SECRET");
    }
}

#[test]
fn a_misplaced_token_is_not_echoed() {
    for command in
        ["doctor", "render --account", "render --context", "render -C", "render --token-file"]
    {
        let outcome = Sandbox::new().run(&format!("{command} sk-ant-oat01-SECRET"));
        outcome.says("sk-ant-***").hides("SECRET");
    }
    Sandbox::new().run("render --https://ci:SECRET@example.com").fails(2).hides("SECRET");
}

#[test]
fn a_negative_timeout_is_a_bad_value_and_not_a_flag() {
    Sandbox::new().run("render --timeout -1").fails(2).says("expected a number above 0");
}

#[test]
fn now_may_be_written_as_git_prints_it() {
    let context =
        Sandbox::new().command("context --now").arg("2027-01-13 12:00:00 +0100").run().json();
    assert_eq!(context["now"], "2027-01-13T11:00:00Z");
}

#[test]
fn a_capitalised_key_changes_no_error_and_no_value() {
    let read = |json: &str| Sandbox::new().command("context --context -").stdin(json).run();
    read("{\"Request\": \"x\",\n\"Timezone\": \"Mars\"}").fails(1).says("unknown time zone `Mars`");
    read("{\"Request\": \"x\",\n\"request\": \"y\"}")
        .fails(1)
        .says("stdin:2: duplicate field `request`");
    assert_eq!(read(r#"{"Request":"x","vars":{"a":1,"a":2}}"#).json()["vars"], json!({"a": 2}));
}

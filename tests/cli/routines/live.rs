use serde_json::{Value, json};

use crate::support::facts::NOW;
use crate::support::service::{Service, body, wiki};
use crate::support::{Outcome, Sandbox, transcript};

fn list(live: impl AsRef<[u8]>, flags: &str) -> Outcome {
    Sandbox::new().command(&format!("routines list --live - --now {NOW} {flags}")).stdin(live).run()
}

#[test]
fn replies_are_read_in_every_form_that_people_save_them() {
    let service = Service::named(&["a", "b"]);
    let (whole, [a, b]) = (service.everything(), [0, 1].map(|index| &service.triggers[index]));
    let pages = [json!({"data": [a], "has_more": true}), json!({"data": [b], "has_more": false})];
    for (text, is_complete) in [
        (format!("\u{feff}{whole:#}").replace('\n', "\r\n"), true),
        (format!("HTTP 200\n{}\n\nHTTP 200 {}", pages[0], pages[1]), true),
        (
            format!("HTTP 200\n{}\n\nOne routine.\nHTTP 200\n{}\nOne more.", pages[0], pages[1]),
            true,
        ),
        (json!(pages).to_string(), true),
        (json!({"status": 200, "json": whole.to_string()}).to_string(), true),
        (format!("{}{}", pages[0], json!({"trigger": b})), false),
        (json!([a, b, a]).to_string(), false),
    ] {
        let listed: Value = serde_json::from_str(&list(&text, "--json").exits(0).stdout).unwrap();
        assert_eq!(listed["routines"].as_array().unwrap().len(), 2, "{text}");
        assert_eq!(listed["is_complete"], is_complete, "{text}");
    }
}

#[test]
fn anything_else_is_never_taken_for_an_empty_account() {
    let error = r#"{"type":"error","error":{"message":"Invalid token sk-ant-oat01-made-up"}}"#;
    let texts = [
        "",
        "{}",
        "{\"data\":[]}\n{\"data\": [",
        error,
        "HTTP 401\n{}",
        r#"{"data":[{"id":"../x"}]}"#,
    ];
    snapshot!("bad_live", transcript(texts.map(|text| list(text, "").fails(1).hides("made-up"))));
}

#[test]
fn a_reply_that_a_tool_has_altered_is_refused_by_its_key() {
    let whole = Service::with([body("a", json!({}))]).everything();
    for (pointer, value, error) in [
        ("/has_more", json!("true"), "`has_more` is not true or false"),
        ("/hasMore", json!(true), "`has_more` is spelled `hasMore`"),
        ("/data/0/enabled", json!("True"), "trig_001: `enabled` is not true or false"),
        ("/data/0/Enabled", json!(true), "`enabled` is spelled `Enabled`"),
        ("/data/0/run_once_at", json!("03/05/2027 08:00:00"), "`run_once_at` is not a time"),
        ("/data/0/mcp_connections", wiki(), "`mcp_connections` is not a list"),
        ("/data/0/job_config/ccr", json!("@{events=}"), "`job_config.ccr` is not an object"),
    ] {
        let (mut altered, (parent, key)) = (whole.clone(), pointer.rsplit_once('/').unwrap());
        let parent = altered.pointer_mut(parent).unwrap().as_object_mut().unwrap();
        parent.retain(|old, _| !old.replace('_', "").eq_ignore_ascii_case(key));
        parent.insert(key.to_owned(), value);
        list(altered.to_string(), "").fails(1).says(error);
    }
}

#[test]
fn the_year_1_means_never_even_without_its_zone() {
    let mut service = Service::named(&["a"]);
    service.triggers[0]["run_once_at"] = "0001-01-01T00:00:00".into();
    list(service.everything().to_string(), "").exits(0);
}

#[test]
fn the_list_is_a_table() {
    let once = json!({"cron_expression": "", "run_once_at": "2027-03-05T08:00:00Z"});
    let mut service = Service::with([
        body("Triage \u{1b}[31m", json!({})),
        body("Launch", once),
        body("Paused", json!({"enabled": false, "cron_expression": "0 8 1 * *"})),
        body("Cut off", json!({"enabled": false, "cron_expression": ""})),
    ]);
    service.triggers[3]["ended_reason"] = "auto_disabled_repo_access".into();
    snapshot!("list", list(service.everything().to_string(), "--timezone Asia/Tokyo").text());
}

#[test]
fn a_check_fails_for_a_schedule_with_no_next_run_and_for_a_partial_list() {
    let changes = [json!({}), json!({"enabled": false}), json!({"cron_expression": ""})];
    let mut service = Service::with(changes.map(|changes| body("a", changes)));
    service
        .triggers
        .iter_mut()
        .for_each(|live| live["next_run_at"] = "0001-01-01T00:00:00Z".into());
    let check = |routines: &[Value], has_more: bool| {
        list(json!({"data": routines, "has_more": has_more}).to_string(), "--check")
    };
    check(&service.triggers, true).exits(4).prints("stalled: the service plans no next run");
    check(&service.triggers[1..], false).exits(0);
    check(&service.triggers[1..], true).exits(3).says("the list is partial");
}

#[test]
fn a_check_fails_for_what_happened_to_the_locks_routines() {
    let mut service = Service::named(&["a", "b"]);
    let sandbox = super::imported(&service);
    let check = |service: &Service| sandbox.against(&service.everything(), "list --check");
    check(&service).exits(0);
    service.triggers[0]["last_run"] =
        json!({"status": "ROUTINE_RUN_STATUS_PENDING", "fired_at": "2027-01-10T08:07:00Z"});
    check(&service).exits(4).prints("has not ended");
    service.triggers.remove(0);
    check(&service).exits(4).prints("a: deleted");
    service.triggers[0]["enabled"] = false.into();
    let listed = sandbox.against(&service.everything(), "list --json").json();
    let reasons = [0, 1].map(|index| &listed["conflicts"][index]["reason"]);
    assert_eq!(reasons, ["deleted", "edited"]);
}

#[test]
fn a_stated_none_keeps_every_command_off_the_account() {
    let sandbox = Sandbox::new();
    let with_the_flag = ["import", "plan", "apply --yes", "run a"];
    for command in with_the_flag {
        let line = format!("routines {command} --account none");
        sandbox.run(&line).fails(2).says("needs your account");
    }
    for command in with_the_flag.into_iter().chain(["list", "runs a", "logs a"]) {
        let run = sandbox.command(&format!("routines {command}"));
        run.env("SCHEDULE_PROMPT_ACCOUNT", "none").run().fails(2).says("needs your account");
    }
    assert!(!sandbox.path("routines").exists());

    sandbox.write("live.json", Service::named(&["a"]).everything().to_string());
    for command in ["import", "plan"] {
        sandbox.run(&format!("routines {command} --account none --live live.json")).exits(0);
    }
}

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::facts::{NOW, usual};
use crate::support::service::{body, job, wiki};

fn guard(tool: &str, input: &Value) -> String {
    let event = json!({"hook_event_name": "PreToolUse", "tool_name": tool, "tool_input": input});
    Sandbox::new().command(&format!("guard --now {NOW}")).stdin(event.to_string()).run().text()
}

fn create(changes: Value) -> Value {
    json!({"action": "create", "body": body("a", changes)})
}

fn update(body: Value) -> Value {
    json!({"action": "update", "trigger_id": "trig_1", "body": body})
}

fn job_with(pointer: &str, value: Value) -> Value {
    let mut job = job("Go");
    *job.pointer_mut(pointer).unwrap() = value;
    job
}

#[test]
fn a_harmful_call_is_denied_with_its_fix() {
    let events = &job("Go")["ccr"]["events"];
    let prompt = Sandbox::new().run_with("render --format text", &usual()).text();
    let sample = prompt.split("```json").nth(1).unwrap().split("```").next().unwrap();
    let inputs = [
        update(json!({"job_config": {"ccr": {"environment_id": "env_1"}}})),
        update(json!({"job_config": null}).to_string().into()),
        update(json!({"prompt": "New"})),
        create(json!({"job_config": {"ccr": {"session_context": {"events": events}}}})),
        create(json!({"job_config": job(" ")})),
        create(json!({"clear_mcp_connections": false, "mcp_connections": []})),
        json!({"action": "create", "body": serde_json::from_str::<Value>(sample).unwrap()}),
        update(
            json!({"mcp_connections": [{"connector_uuid": "<id>", "url": "https://<host>/mcp"}]}),
        ),
        update(json!({"cron_expression": "*/30 * * * *"})),
        update(json!({"cron_expression": "0 9 31 2 *"})),
        update(json!({"cron_expression": "every day"})),
        update(json!({"run_once_at": "2026-01-01T00:00:00Z"})),
        update(json!({"run_once_at": "2027-03-05 09:00"})),
        create(json!({"run_once_at": "2027-03-05T09:00:00Z"})),
        create(json!({"job_config": job_with("/ccr/session_context/allowed_tools", json!([]))})),
        update(json!({"job_config": job_with("/ccr/environment_id", Value::Null)})),
    ];
    snapshot!("denials", inputs.each_ref().map(reason).join("\n\n"));
}

fn reason(input: &Value) -> String {
    let output = guard("RemoteTrigger", input);
    let output: Value = serde_json::from_str(&output).unwrap_or_else(|_| panic!("{input} passed"));
    assert_eq!(output["hookSpecificOutput"]["permissionDecision"], "deny");
    output["hookSpecificOutput"]["permissionDecisionReason"].as_str().unwrap().to_owned()
}

fn webhook(changes: Value) -> Value {
    let mut body = json!({"routine_trigger_id": "trig_1", "source": "github", "hook_type": "app",
        "scope_id": "github.com/acme/shop", "events": ["pull_request.opened"]});
    body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    json!({"action": "create_webhook_trigger", "body": body})
}

fn filtered(events: &str, field: &str, operator: &str, values: Value) -> Value {
    let clause = json!({"field": field, "op": format!("FILTER_OP_{operator}"), "values": values});
    webhook(json!({"events": Vec::from_iter(events.split(' ')), "filter": {"clauses": [clause]}}))
}

#[test]
fn a_github_trigger_that_would_misfire_is_denied_with_its_fix() {
    let opened = "pull_request.opened";
    let clause = json!({"field": "pr.author", "op": "FILTER_OP_EQ", "values": ["ann"]});
    let inputs = [
        webhook(json!({"events": [opened, "pull_request.openned"]})),
        webhook(json!({"events": ["release"]})),
        webhook(json!({"events": ["Issues.opened"]})),
        webhook(json!({"events": ["push.main"]})),
        webhook(json!({"events": ["issue_comment.created.draft"]})),
        webhook(json!({"events": ["workflow_run.completed"]})),
        webhook(json!({"events": []})),
        webhook(json!({"events": opened})),
        webhook(json!({"routine_trigger_id": "trig_..."})),
        webhook(json!({"source": "GitHub"})),
        webhook(json!({"hook_type": "repo"})),
        webhook(json!({"filters": {"clauses": [clause]}})),
        webhook(json!({"filter": [clause]})),
        webhook(json!({"filter": {"pr.author": "ann"}})),
        webhook(json!({"filter": {"clauses": [{"field": "pr.author", "negate": true}]}})),
        json!({"action": "create_webhook_trigger", "body": {"routine_trigger_id": "trig_1"}}),
        json!({"action": "create_webhook_trigger"}),
        filtered(opened, "pr.base", "EQ", json!(["main"])),
        filtered(opened, "pr.labels", "CONTAINS", json!(["bug"])),
        filtered(opened, "pr.author", "NE", json!(["ann"])),
        filtered(opened, "pr.author", "EQ", json!(["ann", "bo"])),
        filtered(opened, "pr.author", "IN", json!([])),
        filtered(opened, "pr.author", "IN", json!(["<login>"])),
        filtered(opened, "pr.merged", "IN", json!(["true"])),
        filtered(opened, "pr.merged", "EQ", json!(["yes"])),
        filtered(opened, "pr.merged", "EQ", json!([true])),
        filtered(opened, "pr.draft", "EQ", json!(["true"])),
        filtered("pull_request.opened.draft", "pr.draft", "EQ", json!(["false"])),
        filtered("issues.opened", "pr.author", "EQ", json!(["ann"])),
        filtered("pull_request.opened push", "pr.author", "EQ", json!(["ann"])),
        filtered("pull_request_review.submitted", "pr.author", "EQ", json!(["ann"])),
    ];
    let reasons = inputs.map(|input| reason(&input).split_once('\n').unwrap().1.to_owned());
    snapshot!("webhook_denials", reasons.join("\n\n"));

    for scope in [
        "<owner/name>",
        "github.com/owner/repo",
        "shop",
        "github.com/acme",
        "github.com/acme/shop/",
        "github.com/acme/shop.git",
        "github.com/acme/*",
        "https://github.com/acme/shop",
        "git@github.com:acme/shop",
        "acme/shop/pulls",
    ] {
        assert!(reason(&webhook(json!({"scope_id": scope}))).contains("HOST/OWNER/NAME"));
    }
}

#[test]
fn a_sound_github_trigger_passes() {
    for input in [
        webhook(json!({"scope_id": "acme/shop.js", "filter": null})),
        webhook(json!({"scope_id": "git.example.com/acme_co/.github", "filter": {}})),
        webhook(json!({"events": ["push", "pull_request_review_comment.created"]})),
        filtered(
            "pull_request.opened pull_request.opened.draft",
            "pr.draft",
            "EQ",
            json!(["true"]),
        ),
        filtered("pull_request.closed", "pr.merged", "EQ", json!(["true"])),
        filtered("pull_request.edited", "pr.body", "CONTAINS", json!(["<!-- review -->"])),
        filtered("issue_comment.created", "issue.labels", "NOT_IN", json!(["spam", "stale"])),
        filtered("push", "push.paths_changed", "GLOB", json!(["docs/**"])),
        filtered("release.published", "release.tag_name", "MATCHES", json!(["^v[0-9]+"])),
    ] {
        assert_eq!(guard("RemoteTrigger", &input), "", "{input}");
    }
}

#[test]
fn anything_else_gets_no_answer_at_all() {
    for input in [
        create(json!({})),
        create(json!({"clear_mcp_connections": false, "mcp_connections": [wiki()]})),
        create(json!({"cron_expression": "", "job_config": job("<goal>Mention <name>.</goal>")})),
        create(json!({"job_config": job("<https://example.com/runbook>")})),
        create(json!({"run_once_at": "0001-01-01T00:00:00Z"})),
        update(json!({"enabled": false})),
        update(json!({"job_config": job_with("/ccr/session_context/allowed_tools", json!([]))})),
        update(json!({"cron_expression": "", "run_once_at": "2027-03-05T09:00:00Z"})),
        json!({"action": "list"}),
        json!({"action": "run", "trigger_id": "trig_1"}),
    ] {
        assert_eq!(guard("RemoteTrigger", &input), "", "{input}");
    }
    assert_eq!(guard("Bash", &json!({"action": "create"})), "");
}

fn answer_to(call: impl AsRef<[u8]>) -> String {
    Sandbox::new().command(&format!("guard --now {NOW}")).stdin(call).run().text()
}

/// The JSON of a call, with `raw` as the value of its key `note`.
fn call_with(input: Value, raw: &str) -> String {
    let mut call = json!({"tool_name": "RemoteTrigger", "tool_input": input});
    call["tool_input"]["note"] = "RAW".into();
    call.to_string().replace(r#""RAW""#, raw)
}

#[test]
fn a_call_with_half_an_emoji_is_judged_like_any_other() {
    for raw in [r#""cut \ud83d""#, r#""\ude00 é \\ud83d \ud83d\ude00""#, r#"{"\uD83D": 1}"#] {
        assert_eq!(answer_to(call_with(create(json!({})), raw)), "");
        let too_often = update(json!({"cron_expression": "*/30 * * * *"}));
        assert_eq!(
            answer_to(call_with(too_often.clone(), raw)),
            guard("RemoteTrigger", &too_often)
        );
    }
}

#[test]
fn a_call_that_cannot_be_read_is_denied() {
    let harmless = |raw: &str| call_with(update(json!({"enabled": false})), raw).into_bytes();
    for (call, cause) in [
        (harmless(&("[".repeat(200) + &"]".repeat(200))), "nested too deeply"),
        (harmless(&format!("[{}0]", "0,".repeat(250_000))), "limit of 250000 values"),
        (harmless(&format!("\"{}\"", "a".repeat(16 << 20))), "limit of 16 MiB"),
        (Vec::new(), "is empty"),
        (b"[1".to_vec(), "cannot be checked"),
        (b"{}".to_vec(), "tool_name"),
        (br#"{"tool_name": "RemoteTrigger", "tool_input": "nonsense"}"#.to_vec(), "tool_input"),
        (harmless("1e999"), "out of range"),
        (harmless("\"never closed"), "not valid JSON"),
        ([harmless("1"), vec![0xff]].concat(), "not UTF-8"),
        (call_with(update("{\"prompt\": ".into()), "1").into_bytes(), "no JSON object"),
    ] {
        let answer = answer_to(call);
        assert!(answer.contains(r#""deny""#) && answer.contains(cause), "{cause}: {answer}");
    }
}

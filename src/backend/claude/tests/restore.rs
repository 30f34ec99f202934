//! A file alone brings its routine back.

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Account, Mock};
use crate::backend::claude::api::extra::is_blank;
use crate::context::Note;
use crate::input::json::items;
use crate::testing::service::{body, job, wiki};

const TEXTS: [&str; 12] = [
    "/effort high",
    "Sort the issues.",
    "<task>",
    "a: b #c",
    "{{ vars.x }} {% raw %} ${#y}",
    "---\n- 1\n---",
    "3.10",
    "null",
    "会議 \u{1b}[2J",
    "<<<<<<< ours\na\n=======\nb\n>>>>>>> theirs",
    "one, two",
    "'\"\\",
];

fn pick<T>(rng: &mut Rng, choices: impl IntoIterator<Item = T, IntoIter: ExactSizeIterator>) -> T {
    rng.choice(choices).unwrap()
}

fn any_event(rng: &mut Rng) -> Value {
    let text = pick(rng, TEXTS);
    let blocks = json!([{"type": "image", "source": {"url": "https://example.com/a.png"}}, {"type": "text", "text": text}]);
    let content = if rng.u8(..4) == 0 { blocks } else { text.into() };
    let mut event = json!({"data": {"uuid": "0", "type": "user", "message": {"role": "user", "content": content}}});
    event["data"]["is_synthetic"] = pick(rng, [json!(null), json!(null), json!(true)]);
    event
}

fn any_body(rng: &mut Rng, number: usize) -> Value {
    let source =
        |name: &str| json!({"git_repository": {"url": format!("https://github.com/{name}")}});
    let pinned = json!({"git_repository": {"url": "https://github.com/acme/b", "revision": "v2", "allow_unrestricted_git_push": true}});
    let outcome = |name, branches| json!({"git_repository": {"git_info": {"repo": name, "branches": branches}}});
    let mut typed = outcome("acme/a", json!(["claude/x"]));
    typed["git_repository"]["git_info"]["type"] = "github".into();
    let session = json!({
        "sources": pick(rng, [json!([]), json!([source("acme/a")]), json!([source("acme/a"), pinned, {"folder": {"id": 7}}])]),
        "outcomes": pick(rng, [json!(null), json!([outcome("acme/a", json!(["claude/x"]))]), json!([typed]), json!([outcome("acme/a", json!(["x", "y"]))])]),
        "allowed_tools": pick(rng, [json!(null), json!(["Read", "Bash(a, b)"]), json!(["bash"])]),
        "model": pick(rng, ["", "claude-sonnet-5-5"]),
        "effort_level": pick(rng, ["", "max", "unheard-of"]),
        "autofix_on_pr_create": rng.bool(),
        "disallowed_tools": pick(rng, [json!(null), json!(["WebFetch"])]),
        "limits": pick(rng, [json!(null), json!({"usd": 2.5, "strict": false, "a.b": "3.10"})]),
    });
    let mut events = Vec::from_iter((0..rng.usize(1..4)).map(|_| any_event(rng)));
    if rng.u8(..3) == 0 {
        let control = json!({"data": {"type": "control_request", "request": {"mode": "auto"}}});
        events.insert(rng.usize(..=events.len()), control);
    }
    let mut config = job("");
    (config["ccr"]["session_context"], config["ccr"]["events"]) = (session, events.into());
    let mut connection = wiki();
    connection["permitted_tools"] = pick(rng, [json!([]), json!(["search"])]);
    let has_connector = rng.bool();
    body(
        &format!("{number} {}", pick(rng, TEXTS)),
        json!({
            "cron_expression": pick(rng, ["", "7 9 * * *", "CRON_TZ=Asia/Kolkata 30 6 1-7 1 1", "7 9 */2 * 1"]),
            "enabled": rng.bool(),
            "job_config": config,
            "clear_mcp_connections": !has_connector,
            "mcp_connections": [connection],
            "notifications": {"channel": {"email": rng.bool(), "push": rng.bool(), "sms": rng.u8(..8) == 0}},
            "persist_session": rng.bool(),
            "persistent_session_id": pick(rng, ["", "", "cse_01Kept"]),
        }),
    )
}

/// Returns the routine without its ids, and without what is empty or false.
pub(super) fn normalized(value: &Value) -> Value {
    match value {
        Value::Object(map) => {
            let kept = map
                .iter()
                .filter(|(key, value)| !["id", "uuid"].contains(&key.as_str()) && !is_blank(value));
            kept.map(|(key, value)| (key.clone(), normalized(value))).collect()
        }
        Value::Array(list) => list.iter().map(normalized).collect(),
        other => other.clone(),
    }
}

#[test]
fn import_delete_and_apply_restores_every_routine() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..10 {
        let mut account =
            Account::new(Mock::with((0..10).map(|number| any_body(&mut rng, number))));
        account.import(false);
        assert_eq!(account.apply(), 0);
        let before = account.mock.borrow().triggers.clone();
        assert_eq!([account.wipe().apply(), account.apply()], [10, 0]);
        for (old, new) in before.iter().zip(&account.mock.borrow().triggers) {
            assert_eq!(normalized(new), normalized(old), "\n{new}\n{old}");
        }
    }
}

/// A routine with a command ahead of its task, and a branch.
fn weekly() -> Account {
    let account = Account::new(Mock::named(&["a"]));
    let events = ["/effort high", "Upgrade."].map(|text| job(text)["ccr"]["events"][0].take());
    account.set("/job_config/ccr/events", events).set(OUTCOMES, outcomes("acme/widgets"));
    account
}

const OUTCOMES: &str = "/job_config/ccr/session_context/outcomes";

fn outcomes(repository: &str) -> Value {
    json!([{"git_repository": {"git_info": {"repo": repository, "branches": ["claude/weekly"]}}}])
}

#[test]
fn an_imported_file_is_short_and_names_what_it_cannot_carry() {
    let account = weekly();
    account.set("/api_token_hint", "sk-…").set("/enabled_plugins", json!([]));
    let warnings = account.set("/persist_session", false).set("/created_via", "web").import(false);
    let (_, warning) = warnings.split_once("a.md: ").unwrap();
    assert_eq!(warning, "it cannot carry its API token, which only the web page can make\n");
    assert_eq!(
        account.read("a.md"),
        "---\nname: a\nschedule: 7 9 * * 1-5\ntimezone: Europe/Berlin\nenvironment: Default\n\
         repositories:\n  - acme/widgets\nbranch: claude/weekly\nconnectors: []\ntools:\n  - Read\n\
         before:\n  - /effort high\nenabled: true\n---\nUpgrade.\n"
    );
}

#[test]
fn a_body_replaces_only_the_task_and_the_branch_follows_the_repositories() {
    let mut account = weekly();
    for (keys, expected) in [
        ("", &["/effort high", "Go."][..]),
        ("before: [One, 'Two, three']", &["One", "Two, three", "Go."]),
        ("before: []", &["Go."]),
    ] {
        account.force(true).write("a", &format!("repositories: [acme/shop]\n{keys}")).apply();
        let events = account.live("/job_config/ccr/events");
        let messages =
            items(&events).iter().map(|event| event["data"]["message"]["content"].clone());
        assert_eq!(Vec::from_iter(messages), expected);
        assert_eq!(account.live(OUTCOMES), outcomes("acme/shop"));
    }
}

#[test]
fn notifications_that_are_all_off_are_restored() {
    let off = json!({"channel": {"email": false, "push": false, "slack": false}});
    let mut account = Account::new(Mock::named(&["a"]));
    account.set("/notifications", off.clone()).import(false);
    assert_eq!((account.wipe().apply(), account.live("/notifications")), (1, off));
}

#[test]
fn connectors_that_share_a_name_are_each_restored() {
    let connections = [1, 2].map(|number| {
        let id = uuid::Uuid::from_u128(number);
        json!([{"connector_uuid": id, "name": "Notes", "url": format!("https://example.com/{number}"), "permitted_tools": []}])
    });
    let with = |(name, list): (_, &Value)| {
        body(name, json!({"clear_mcp_connections": false, "mcp_connections": list}))
    };
    let mut account = Account::new(Mock::with(["a", "b"].into_iter().zip(&connections).map(with)));
    account.context.connectors = Err(Note::new("not-read", "the account was not read"));
    account.import(false);
    // Their URLs come from these other routines, since the lock has none.
    for (trigger, name) in account.mock.get_mut().triggers.iter_mut().zip(["x", "y"]) {
        (trigger["id"], trigger["name"]) = (format!("trig_{name}").into(), name.into());
    }
    account.force(true).apply();
    let live = &account.mock.borrow().triggers;
    assert_eq!([2, 3].map(|index| live[index]["mcp_connections"].clone()), connections);
}

#[test]
fn a_routine_with_no_prompt_is_named_and_not_created_again() {
    let mut account = Account::new(Mock::named(&["a"]));
    assert!(account.set("/job_config/ccr/events", json!([])).import(false).contains("a prompt"));
    assert_eq!(account.apply(), 0);
    account.wipe().fails("prompt is empty");
    assert_eq!(account.states(), "");
}

#[test]
fn a_fired_one_off_that_was_deleted_blocks_nothing() {
    let mut account = Account::new(Mock::named(&["a", "b"]));
    account.set("/cron_expression", "").set("/run_once_at", "2027-01-02T08:00:00Z");
    account.set("/enabled", false).import(false);
    assert_eq!([account.wipe().apply(), account.apply()], [1, 0]);
    assert_eq!(account.warnings(), ["time-passed"]);
}

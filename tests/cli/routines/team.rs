//! Defaults, variables and `each`; web edits and troubles; and what CI reads.

use serde_json::{Value, json};

use super::{edit, imported};
use crate::support::facts::{usual, usual_with};
use crate::support::service::{Service, body};
use crate::support::{Sandbox, transcript};

const EACH: &str = "---
name: Triage {{ vars.repo }}
schedule: daily at {{ vars.at }}
repositories: ['{{ vars.repo }}']
variables: {at: '9:07'}
each:
  - {repo: acme/shop}
  - {repo: acme/blog, at: '8:07'}
---
Sort {{ vars.repo }} for {{ vars.team }}.
";

fn with_each() -> (Sandbox, Service) {
    let (sandbox, mut service) = (Sandbox::new(), Service::default());
    sandbox.write(
        "routines/_defaults.yaml",
        "timezone: Europe/Berlin\neffort: high\nvariables: {team: web}\n",
    );
    sandbox.write("routines/triage.md", EACH);
    sandbox.converge(&mut service);
    sandbox.against(&service.everything(), "import").exits(0).hides("wrote");
    (sandbox, service)
}

fn summary(changes: Vec<Value>) -> Vec<String> {
    changes
        .iter()
        .map(|change| {
            format!("{} {}", change["kind"].as_str().unwrap(), change["name"].as_str().unwrap())
        })
        .collect()
}

#[test]
fn each_gives_a_routine_an_item_whatever_their_order() {
    let (sandbox, service) = with_each();
    let blog = service.triggers.iter().find(|live| live["name"] == "Triage acme/blog").unwrap();
    assert_eq!(blog["cron_expression"], "CRON_TZ=Europe/Berlin 7 8 * * *");
    assert_eq!(blog["job_config"]["ccr"]["session_context"]["effort_level"], "high");
    assert_eq!(
        blog["job_config"]["ccr"]["events"][0]["data"]["message"]["content"],
        "Sort acme/blog for web."
    );

    let (shop, blog) = ("  - {repo: acme/shop}\n", "  - {repo: acme/blog, at: '8:07'}\n");
    let changes = |old: &str, new: &str| {
        sandbox.write("routines/triage.md", EACH.replace(old, new));
        let mut changes = summary(sandbox.changes(&service));
        changes.sort();
        changes
    };
    assert!(changes(&[shop, blog].concat(), &[blog, shop].concat()).is_empty());
    assert_eq!(changes(shop, ""), ["disable Triage acme/shop"]);
    assert_eq!(changes("8:07", "7:07"), ["update Triage acme/blog"]);
    assert_eq!(
        changes("acme/shop", "acme/docs"),
        ["create Triage acme/docs", "disable Triage acme/shop"]
    );
    assert_eq!(
        changes("name: Triage", "name: Sort"),
        ["update Sort acme/blog", "update Sort acme/shop"]
    );
    assert_eq!(changes("variables:", "effort: low\nvariables:").len(), 2);
}

#[test]
fn mistakes_in_the_new_keys_are_each_reported_once() {
    let sandbox = Sandbox::new();
    sandbox.write("routines/_defaults.yaml", "---\nmodle: x\n");
    for (name, keys) in [
        ("a", "effort: huge\nnotify: [mail]\nbranch: a b"),
        ("b", "github_events: [pull_request.open]\nextra: yes\nautofix: maybe"),
        ("d", "github_events: [push]\neach: [a, b]"),
        ("e", "each: [{n: 1}, {n: 2}]\nmodel: m{{ vars.m }}"),
        ("h", "schedule: daily at 9:07 and 17:30\ngithub_events: issues\nextra: {name: other}"),
        ("f", "repositories: []\ngithub_events: issues.opened"),
    ] {
        sandbox.write_routine(name, keys);
    }
    sandbox.write("routines/g.md", super::file("g", "", "{% include '_rules.md' %}"));
    sandbox
        .write("routines/_rules.md", "<<<<<<< HEAD\nPush.\n=======\nNever push.\n>>>>>>> main\n");
    snapshot!("new_keys", transcript([sandbox.run_with("routines check", &usual()).exits(1)]));
}

#[test]
fn check_json_gives_each_problem_its_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.write_routine("a", "schedule: daily at 9am");
    sandbox.write_routine("b", "enabled: maybe");
    let output = sandbox.run_with("routines check --json", &usual()).exits(1);
    let report: Value = serde_json::from_str(&output.stdout).unwrap();
    let places = |list: &str| {
        let found = report[list].as_array().unwrap().iter();
        Vec::from_iter(
            found.map(|finding| json!([finding["file"], finding["line"], finding["code"]])),
        )
    };
    assert_eq!(places("errors"), [json!(["routines/b.md", 6, null])]);
    assert_eq!(places("warnings"), [json!(["routines/a.md", null, "on-the-hour"])]);
    assert_eq!(
        (&report["ok"], &report["routines"][0]["next_runs"][0]),
        (&json!(false), &json!("2027-01-14T08:00:00Z"))
    );

    sandbox.write("routines/_defaults.yaml", "a: [");
    let report: Value =
        serde_json::from_str(&sandbox.run("routines check --json").exits(1).stdout).unwrap();
    assert_eq!(report["errors"][0]["file"], "routines/_defaults.yaml");
}

#[test]
fn advice_does_not_fail_strict() {
    let sandbox = Sandbox::new();
    sandbox.write_routine("a", "schedule: daily at 9am");
    let outcome = sandbox.run_with("routines check --strict", &usual()).exits(0);
    assert!(outcome.stdout.contains("[on-the-hour]"));
}

#[test]
fn show_prints_what_a_file_comes_to() {
    let (sandbox, _) = with_each();
    let runs = ["show triage", "show triage.md --json", "show triag"];
    snapshot!(
        "show",
        transcript(runs.map(|command| sandbox.run_with(&format!("routines {command}"), &usual())))
    );
}

#[test]
fn a_plan_skips_each_web_edit_and_marks_it_under_overwrite() {
    let mut service = Service::named(&["a", "b"]);
    let sandbox = imported(&service);
    edit(&sandbox, "a", "- Read", "- Grep");
    let on_the_web = &mut service.triggers[0];
    on_the_web["enabled"] = false.into();
    on_the_web["job_config"]["ccr"]["events"][0]["data"]["message"]["content"] =
        "Close them.".into();
    service.triggers[1]["job_config"]["ccr"]["session_context"]["effort_level"] = "max".into();
    assert_eq!(sandbox.changes(&service)[0]["changed_on_the_web"], json!(["prompt", "enabled"]));
    let plan = |flags: &str| sandbox.against(&service.everything(), &format!("plan {flags}"));
    plan("--only b --check --allow changed-on-the-web").exits(4).prints("! skip b");
    let skip = json!({"file": "b.md", "name": "b", "id": "trig_002", "reason": "edited", "changed_on_the_web": ["effort"]});
    let json = plan("--json").json();
    assert_eq!((&json["changes"], &json["skipped"][1]), (&json!([]), &skip));
    plan("--only c").fails(1).says("no routine or file `c`");
    snapshot!("web_edits", transcript([plan("--strict").exits(1), plan("--overwrite").exits(0)]));
}

#[test]
fn troubles_are_shown_and_fail_a_check() {
    let mut service = Service::named(&[
        "failed",
        "fine",
        "paused",
        "stalled",
        "suspended",
        "turned off",
        "overdue",
    ]);
    let run = |status| json!({"status": format!("ROUTINE_RUN_STATUS_{status}"), "fired_at": "2027-01-13T08:09:00Z"});
    let changes = [
        json!({"last_run": run("FAILED")}),
        json!({"last_run": run("SUCCEEDED"), "suspension_reason": ""}),
        json!({"enabled": false, "next_run_at": "2026-11-20T08:07:00Z"}),
        json!({"next_run_at": "2026-11-20T08:07:00Z"}),
        json!({"suspension_reason": "billing\u{1b}[2J"}),
        json!({"enabled": false, "ended_reason": "auto_disabled_env_deleted"}),
        json!({"cron_expression": "", "run_once_at": "2027-01-02T08:00:00Z", "next_run_at": "0001-01-01T00:00:00Z"}),
    ];
    for (trigger, changes) in service.triggers.iter_mut().zip(changes) {
        trigger.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    }
    let sandbox = imported(&service);
    let listed = sandbox.against(&service.everything(), "list --json").json();
    let troubles = Vec::from_iter(
        listed["routines"].as_array().unwrap().iter().map(|routine| routine["trouble"].clone()),
    );
    assert_eq!(
        json!(troubles),
        json!(["last-run-failed", null, "stalled", null, "stalled", "suspended", "turned-off"])
    );
    let runs = [("list --check", 4), ("plan --check", 0)]
        .map(|(command, code)| sandbox.against(&service.everything(), command).exits(code));
    snapshot!("troubles", transcript(runs));
    Sandbox::new().against(&json!({"data": service.triggers[1..3]}), "list --check").exits(0);
}

#[test]
fn fired_one_offs_can_be_left_out_of_an_import() {
    let mut service = Service::with(["a", "b"].map(|name| {
        body(name, json!({"cron_expression": "", "run_once_at": "2027-01-02T08:00:00Z"}))
    }));
    (service.triggers[0]["enabled"], service.triggers[0]["ended_reason"]) =
        (false.into(), "run_once_fired".into());
    Sandbox::new().against(&service.everything(), "import").exits(0).says("`--skip-finished`");
    let sandbox = Sandbox::new();
    sandbox.against(&service.everything(), "import --skip-finished").exits(0).hides("hint");
    assert_eq!(sandbox.list("routines"), ["b.md", "routines.lock"]);
}

#[test]
fn a_routine_is_not_created_in_an_environment_that_was_deleted() {
    let sandbox = imported(&Service::named(&["a"]));
    sandbox.write("live.json", Service::default().everything().to_string());
    let facts = usual_with(json!({"environments": [{"id": "env_2", "name": "New"}]}));
    sandbox
        .run_with("routines plan --overwrite --live live.json", &facts)
        .fails(1)
        .says("no longer has the environment");
}

#[test]
fn a_github_trigger_for_a_live_routine_is_a_call_of_its_own() {
    let service = Service::named(&["a"]);
    let sandbox = imported(&service);
    edit(&sandbox, "a", "enabled", "github_events: Issues.Opened\nenabled");
    let [change] = &sandbox.changes(&service)[..] else { panic!("there must be one change") };
    let body = json!({"routine_trigger_id": "trig_001", "source": "github", "hook_type": "app", "scope_id": "github.com/acme/widgets", "events": ["issues.opened"]});
    assert_eq!(change["call"], json!({"action": "create_webhook_trigger", "body": body}));
    assert_eq!(change["warnings"][0]["code"], "github-trigger");
}

#[test]
#[cfg(unix)]
fn a_lock_that_is_a_link_out_of_its_folder_is_never_shown() {
    let sandbox = Sandbox::new();
    sandbox.write_routine("a", "");
    sandbox.write("secret.json", r#"{"hunter2": 1}"#);
    sandbox.symlink("../secret.json", "routines/routines.lock");
    sandbox.run("routines check").fails(1).says("a link out of its folder").hides("hunter2");
}

#[test]
fn an_imported_file_excuses_no_bad_default_and_no_time_that_has_passed() {
    let once = json!({"cron_expression": "", "run_once_at": "2027-01-02T08:00:00Z"});
    let mut service = Service::with([body("a", once)]);
    let sandbox = imported(&service);
    service.triggers[0]["run_once_at"] = "2027-03-02T08:00:00Z".into();
    sandbox.against(&service.everything(), "plan --overwrite").fails(1).says("has passed");
    sandbox.write("routines/_defaults.yaml", "effort: low.");
    sandbox.run("routines check").exits(1).says("_defaults.yaml:1: `effort`");
}

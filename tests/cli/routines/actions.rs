//! `runner: actions`: building workflows, owning them, and what the other commands make of such a file.

use std::fs;

#[cfg(unix)]
use jiff::{SignedDuration, Timestamp};
use serde_json::{Value, json};

use super::{edit, imported};
use crate::support::facts::NOW;
use crate::support::service::Service;
use crate::support::{Outcome, Sandbox, transcript};

const WORKFLOW: &str = ".github/workflows/routine-a.yml";

/// Between them, these use every part of the workflow's template.
pub(crate) const EXAMPLES: [(&str, &str); 7] = [
    ("plain", "schedule: every weekday at 9:07"),
    ("often", "schedule: every 5 minutes\ntimezone: UTC\nagent: codex\nmodel: gpt-5\neffort: high"),
    (
        "paused",
        "schedule: daily at 9:07\ngithub_events: [issues]\nenabled: false\naction: v1.0.200",
    ),
    (
        "gated",
        "schedule: first Monday of the month at 9:07 and every Friday at 17:30\nmodel: opus\n\
         effort: high\ntools: [Read, \"Bash(echo 'a b':*)\"]\ntimeout: 45\nsecrets: [NPM_TOKEN]\n\
         permissions: {contents: write, pull-requests: write}\nvariables: {node: 24}\nsetup:\n\
         - {uses: actions/setup-node@v6, with: {node-version: '{{ vars.node }}'}}\n\
         - {run: \"npm ci\\nnpm run build\\n\", env: {TOKEN: '${{ secrets.NPM_TOKEN }}'}}",
    ),
    (
        "filtered",
        "github_events: [pull_request.opened, pull_request.labeled]\ngithub_filter:\n  \
         pr.author: [ann, bo]\n  pr.base_branch: main\n  pr.draft: false\n  \
         pr.labels: {not_in: [wip]}\n  pr.title: {starts_with: \"it's\"}",
    ),
    ("pushed", "agent: codex\ngithub_events: [push]\ngithub_filter: {push.branch: [main, next]}"),
    (
        "everything",
        "schedule: 2027-03-05 09:07\nagent: codex\nnetwork: true\npermissions: {issues: write}\ngithub_events: \
         [issues, issue_comment, pull_request, pull_request_review, pull_request_review_comment, release]",
    ),
];

impl Sandbox {
    /// Writes a routine for GitHub Actions, whose zone is Berlin's unless `keys` has another.
    pub(crate) fn write_for_actions(&self, name: &str, keys: &str, prompt: &str) {
        self.write("routines/_defaults.yaml", "runner: actions\ntimezone: Europe/Berlin\n");
        self.write(
            &format!("routines/{name}.md"),
            format!("---\nname: {name}\n{keys}\n---\n{prompt}\n"),
        );
    }

    pub(crate) fn routines(&self, command: &str) -> Outcome {
        self.run(&format!("routines {command} --now {NOW}"))
    }

    pub(crate) fn workflow(&self, name: &str) -> Value {
        serde_saphyr::from_str(&self.read(&format!(".github/workflows/routine-{name}.yml")))
            .unwrap()
    }

    fn replace_in(&self, path: &str, old: &str, new: &str) {
        assert!(self.read(path).contains(old), "no {old:?} in {path}");
        self.write(path, self.read(path).replace(old, new));
    }
}

pub(crate) fn examples() -> Sandbox {
    let sandbox = Sandbox::new();
    EXAMPLES
        .iter()
        .for_each(|(name, keys)| sandbox.write_for_actions(name, keys, "Sort the issues."));
    sandbox.routines("build").exits(0).prints("OPENAI_API_KEY").prints("NPM_TOKEN");
    sandbox
}

fn built(keys: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write_for_actions("a", keys, "Sort the issues.");
    sandbox.routines("build").exits(0);
    sandbox
}

#[test]
fn workflows_are_short_enough_to_review() {
    let sandbox = examples();
    for (name, _) in EXAMPLES {
        let text = sandbox.read(&format!(".github/workflows/routine-{name}.yml"));
        assert!(text.lines().count() < 100, "{text}");
        snapshot!(format!("workflow_{name}"), text);
    }
    assert_eq!(sandbox.read(".github/routine-prompts/plain.md"), "Sort the issues.\n");
    sandbox.routines("build --check --strict").exits(0);
}

#[test]
fn parts_that_differ_only_in_their_minute_share_an_entry() {
    let workflow = built("schedule: every 15 minutes from 9am to 5pm on weekdays").workflow("a");
    let entries = workflow["on"]["schedule"].as_array().unwrap();
    let crons = Vec::from_iter(entries.iter().map(|entry| &entry["cron"]));
    assert_eq!(crons, ["0 9-17 * * 1-5", "15,30,45 9-16 * * 1-5"]);
    built("schedule: every 7 minutes from 9am to 5pm");
}

#[test]
fn every_input_is_one_that_its_action_declares() {
    let (sandbox, known) = (examples(), include_str!("../../vectors/action-inputs.txt"));
    let mut checked = 0;
    for (name, _) in EXAMPLES {
        for step in sandbox.workflow(name)["jobs"]["routine"]["steps"].as_array().unwrap() {
            let Some((action, _)) = step["uses"].as_str().and_then(|uses| uses.split_once('@'))
            else {
                continue;
            };
            let Some(line) = known.lines().find(|line| line.starts_with(action)) else { continue };
            for input in step["with"].as_object().unwrap().keys() {
                assert!(line.split(' ').any(|known| known == input), "{input} of {action}");
            }
            checked += 1;
        }
    }
    assert_eq!(checked, 2 * EXAMPLES.len());
}

#[test]
fn what_a_runner_cannot_do_is_refused_and_nothing_is_written() {
    let cases = [
        "runner: action",
        "runner: claude\ntimeout: 5",
        "agent: gemini",
        "connectors: [Wiki]",
        "repositories: [acme/other]",
        "schedule: every 4 minutes",
        "schedule: every 11 minutes from 6am to 11pm",
        "schedule: first Monday of the month at 9:07 and 17:07",
        "github_events: [release.published]",
        "github_events: [issues.opened]\nagent: codex",
        "github_events: [issues.opened]\ngithub_filter: {issue.title: {matches: ^a}}",
        "github_events: [issues.opened]\ngithub_filter: {issue.title: '${{ secrets.X }}'}",
        "github_events: [push]\nagent: codex\ngithub_filter: {push.paths_changed: [a]}",
        "agent: codex\ntools: [Read]",
        "agent: codex\npermissions: {issues: write}",
        "agent: codex\nsecrets: [NPM_TOKEN]",
        "network: false",
        "agent: codex\nmodel: opus",
        "model: gpt-5",
        "tools: [bash]",
        "tools: ['Bash(cut -d,:*)']",
        "tools: ['Bash(echo ${{ secrets.X }})']",
        "action: other/action@v1",
        "permissions: write-all",
        "permissions: {issue: write}",
        "permissions: {id-token: read}",
        "timeout: 0",
        "secrets: [GITHUB_TOKEN]",
        "setup: [npm ci]",
        "setup: [{run: a, shel: sh}]",
        "variables: {a: b}\nsetup: [{run: 'echo {{ vars.a }}'}]",
        "variables: {a: '${{ secrets.X }}'}\nsetup: [{run: b, env: {A: '{{ vars.a }}'}}]",
        "variables: {a: b}\nsetup: [{run: b, env: {A: '${{ vars.a }}'}}]",
    ];
    let refusals = cases.map(|keys| {
        let sandbox = Sandbox::new();
        let schedule = if keys.contains("schedule") { "" } else { "\nschedule: none" };
        sandbox.write_for_actions("a", &format!("{keys}{schedule}"), "Go.");
        let refusal = sandbox.routines("build").fails(1);
        assert_eq!(sandbox.routines("check").exits(1).stderr, refusal.stderr);
        assert!(!sandbox.path(".github").exists());
        format!("{keys}\n{}", refusal.stderr)
    });
    snapshot!("workflow_refusals", refusals.join("\n"));

    let sandbox = built("schedule: none");
    edit(&sandbox, "a", "name: a", "name: ${{ secrets.X }}");
    sandbox.routines("build").fails(1).says("cannot hold as text");
    sandbox.write_for_actions("a", "schedule: none", &"\"\n".repeat(40_000));
    sandbox.routines("build").fails(1).says("that an action takes");
    sandbox.write_for_actions("a", "schedule: none\nrepositories: [acme/shop]", "Go.");
    sandbox.routines("build --repo Acme/shop").exits(0);
}

#[test]
fn codex_gets_the_network_and_the_token_only_if_the_file_says_so() {
    for (keys, is_open) in [
        ("permissions: {contents: read, issues: none}", false),
        ("permissions: {issues: read}\nsecrets: [A]\nnetwork: false", false),
        ("network: true", true),
    ] {
        let text = built(&format!("schedule: none\nagent: codex\n{keys}")).read(WORKFLOW);
        let found = ["network_access", "github.token"].map(|word| text.contains(word));
        assert_eq!(found, [is_open; 2], "{keys}");
    }
}

#[test]
fn commands_for_the_service_point_to_actions() {
    let sandbox = built("schedule: none");
    for command in ["run a", "runs a.md", "logs a"] {
        sandbox.run(&format!("routines {command}")).fails(1).says("runs on GitHub Actions");
    }
}

#[test]
fn a_default_that_a_runner_cannot_honour_is_passed_over() {
    let sandbox = Sandbox::new();
    let defaults =
        "connectors: [Wiki]\nrepositories: [acme/a]\nmodel: opus\ntools: [Read]\ntimeout: 9";
    sandbox.write("routines/_defaults.yaml", format!("schedule: none\n{defaults}"));
    for (name, keys) in
        [("a", "runner: actions\nagent: codex"), ("b", "runner: Actions"), ("c", "")]
    {
        sandbox
            .write(&format!("routines/{name}.md"), format!("---\nname: {name}\n{keys}\n---\nGo."));
    }
    let shown = ["a", "b", "c"].map(|name| {
        let json = &sandbox.routines(&format!("show {name} --json")).json()[0];
        json!([json["model"], json["tools"], json["timeout"], json["connectors"]])
    });
    let expected = [
        json!([null, null, 9, null]),
        json!(["opus", ["Read"], 9, null]),
        json!(["opus", ["Read"], null, ["Wiki"]]),
    ];
    assert_eq!(shown, expected);
}

#[test]
fn a_bumped_version_is_kept_until_the_file_names_another() {
    let sandbox = built("schedule: none\nsetup: [{uses: actions/setup-node@v6}]");
    let pinned = "uses: actions/checkout@0123abc # v8.0.0\n";
    sandbox.replace_in(WORKFLOW, "uses: actions/checkout@v7\n", pinned);
    sandbox.replace_in(WORKFLOW, "uses: actions/setup-node@v6", "uses: actions/setup-node@v7");
    sandbox.replace_in(
        WORKFLOW,
        "uses: anthropics/claude-code-action@v1",
        "uses: anthropics/claude-code-action@v2",
    );
    sandbox.routines("build --check").exits(0);

    edit(&sandbox, "a", "schedule: none", "schedule: daily at 9:07\naction: v1.5");
    sandbox.routines("build --check").exits(4).prints("7 9 * * *");
    sandbox.routines("build").exits(0);
    for line in
        [pinned, "uses: actions/setup-node@v7\n", "uses: anthropics/claude-code-action@v1.5\n"]
    {
        assert!(sandbox.read(WORKFLOW).contains(line), "{}", sandbox.read(WORKFLOW));
    }
    sandbox.replace_in(WORKFLOW, "@0123abc", "@4567def");
    fs::remove_file(sandbox.path("routines/a.md")).unwrap();
    sandbox.routines("build").exits(0).prints("removed");
    assert_eq!(sandbox.list(".github"), [""; 0]);
}

#[test]
fn only_unedited_files_of_this_folder_are_replaced_or_removed() {
    let sandbox = built("schedule: none");
    sandbox.write("other/b.md", "---\nname: b\nrunner: actions\nschedule: none\n---\nGo.");
    sandbox.routines("build other").exits(0);
    assert_eq!(sandbox.list(".github/workflows"), ["routine-a.yml", "routine-b.yml"]);
    sandbox.write_for_actions("b", "schedule: none", "Stop.");
    sandbox.routines("build").exits(1).says("was generated from other/b.md");
    fs::remove_file(sandbox.path("routines/b.md")).unwrap();

    sandbox.replace_in(WORKFLOW, "uses: actions/checkout@", "uses: other/checkout@");
    sandbox.routines("build --check").exits(4).prints("edited");
    sandbox.routines("build").exits(1).says("was edited");
    fs::remove_file(sandbox.path("routines/a.md")).unwrap();
    sandbox.routines("build").exits(0).says("[stale-file]");
    sandbox.routines("build --force").exits(0);
    assert_eq!(sandbox.list(".github/workflows"), ["routine-b.yml"]);
}

#[test]
fn each_item_gets_a_workflow_at_the_top_of_the_checkout_whatever_its_file_is_called() {
    let sandbox = Sandbox::new();
    let keys = "runner: actions\nschedule: none\neach: [{n: 1}, {n: 2}]";
    sandbox.write("ops/$(a b).md", format!("---\nname: a{{{{ vars.n }}}}\n{keys}\n---\nGo."));
    sandbox.commit_all();
    sandbox.command("routines build .").within(sandbox.path("ops")).run().exits(0);
    let names = sandbox.list(".github/workflows");
    assert!(
        names.len() == 2 && names.iter().all(|name| name.starts_with("routine---a-b--")),
        "{names:?}"
    );
    sandbox.routines("build ops --check").exits(0);
}

#[test]
fn check_show_and_a_plan_against_a_commit_serve_both_runners() {
    let sandbox = Sandbox::new();
    sandbox.write_for_actions("a", "schedule: daily at 9:07", "Sort.");
    sandbox.write_for_actions("b", "schedule: none\nagent: codex", "Sort.");
    sandbox.write_for_actions("c", "schedule: daily at 9:07\nrunner: claude", "Sort.");
    sandbox.commit_all();
    let mut runs = vec![sandbox.routines("check").exits(0), sandbox.routines("show a").exits(0)];
    sandbox.routines("plan --base HEAD --check").exits(0).prints("3 routines up to date");

    sandbox.write_for_actions(
        "a",
        "schedule: daily at 9:07\npermissions: {issues: write}",
        "Label.",
    );
    fs::remove_file(sandbox.path("routines/b.md")).unwrap();
    runs.push(sandbox.routines("plan --base HEAD --check").exits(4));
    runs.push(sandbox.routines("plan --base HEAD --markdown --only a").exits(0));
    runs.push(sandbox.routines("plan --base HEAD --json --only b").exits(0));
    snapshot!("both_runners", transcript(runs));
}

#[test]
fn a_routine_that_moves_to_actions_is_disabled_on_the_service() {
    let mut service = Service::named(&["a"]);
    let sandbox = imported(&service);
    sandbox.write("routines/a.md", "---\nname: a\nrunner: actions\nschedule: none\n---\nGo.");
    sandbox.write("routines/b.md", "---\nname: b\nrunner: actions\nschedule: none\n---\nGo.");
    let changes = sandbox.converge(&mut service);
    assert_eq!(changes.len(), 1);
    assert_eq!(changes[0]["call"]["body"], json!({"enabled": false}));
    sandbox.against(&service.everything(), "plan").prints("2 routines left to `routines build`");
}

#[test]
fn an_imported_routine_stays_on_the_service_whatever_the_default_runner() {
    let (service, sandbox) = (Service::named(&["a"]), built("schedule: none"));
    sandbox.against(&service.everything(), "import").exits(0);
    sandbox.against(&service.everything(), "plan --check").exits(0).prints("1 routine up to date");
}

/// Runs the gate's own script for each time that an entry fires, as if the run started late.
#[test]
#[ignore = "needs faketime from .ci/install-clients"]
#[cfg(unix)]
fn the_gate_opens_on_the_wanted_runs_only_however_late_they_start() {
    let (first, last) = ("2027-02-25T12:00:00Z", "2027-04-06T12:00:00Z");
    let autumn = ("2027-10-20T12:00:00Z", "2027-11-09T12:00:00Z");
    for (schedule, zone, (first, last)) in [
        (
            "first Monday of the month at 9:07 and every Friday at 17:30",
            "Europe/Berlin",
            (first, last),
        ),
        ("last business day of the month at 23:55", "America/Los_Angeles", (first, last)),
        ("every other Saturday at 22:07 starting 2027-02-27", "Europe/Berlin", (first, last)),
        ("last day of the month at 0:05", "UTC", (first, last)),
        ("last Sunday of the month at 2:30am", "Europe/Berlin", autumn),
        ("first Monday and last Friday of the month at 9:07", "Australia/Sydney", (first, last)),
        ("2027-03-05 23:30 and 2029-03-05 23:30", "Asia/Kolkata", (first, "2030-04-01T00:00:00Z")),
    ] {
        let sandbox = built(&format!("schedule: {schedule}\ntimezone: {zone}"));
        let sandbox = ["bash", "date", "faketime"].into_iter().fold(sandbox, Sandbox::with_program);
        let runs = |schedule: &str| -> Vec<Timestamp> {
            let cron = format!("cron --any --json --count 99 --timezone {zone} --now {first}");
            let next = sandbox.command(&cron).arg(schedule).run().json()["next"].take();
            let times = next.as_array().unwrap().iter().map(|run| run["utc"].as_str().unwrap());
            times.filter(|time| *time < last).map(|time| time.parse().unwrap()).collect()
        };
        let (workflow, wanted) = (sandbox.workflow("a"), runs(schedule));
        sandbox.write("gate.sh", workflow["jobs"]["gate"]["steps"][0]["run"].as_str().unwrap());
        let opens = |entry: &str, start: Timestamp| {
            let run = sandbox.program(&format!("faketime @{} bash -e gate.sh", start.as_second()));
            sandbox.write("output", "");
            run.env("ENTRY", entry).env("GITHUB_OUTPUT", "output").run().exits(0);
            sandbox.read("output") == "wanted=1\n"
        };
        let (mut opened, mut idle) = (0, 0);
        for entry in workflow["on"]["schedule"].as_array().unwrap() {
            let cron = entry["cron"].as_str().unwrap();
            for due in runs(cron) {
                for minutes in [0, 40, 9 * 60, 20 * 60] {
                    let is_open = opens(cron, due + SignedDuration::from_mins(minutes));
                    assert_eq!(is_open, wanted.contains(&due), "{schedule}: {due} + {minutes}");
                }
                *if wanted.contains(&due) { &mut opened } else { &mut idle } += 1;
            }
        }
        assert!(opened > 0 && opened == wanted.len() && idle > 0, "{schedule}: {opened}, {idle}");
        assert!(opens("", first.parse().unwrap()), "a manual run has no entry");
    }
}

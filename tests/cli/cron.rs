//! `cron`, as users run it.

use serde_json::json;

use crate::support::{Outcome, Sandbox, transcript};

const BERLIN: &str = "--timezone Europe/Berlin --now 2027-01-13T12:00:00Z";

/// Each has a schedule's words in it, and means something else.
const REQUESTS: [&str; 4] = [
    "every hour, check the queue, nights excepted",
    "every day at 9am, find flights arriving on weekdays",
    "make the fare check weekly",
    "show the log of the routine that runs daily at 9am",
];

fn cron(schedule: &str, flags: &str) -> Outcome {
    Sandbox::new().command(&format!("cron {flags}")).arg(schedule).run()
}

#[test]
fn a_schedule_shows_what_to_send_and_its_next_runs() {
    let runs = [
        ("every weekday at 9:07am", "Europe/Berlin"),
        ("weekdays at 6:30am", "Asia/Tokyo"),
        ("on the 1st of every month at 6:15am", "Asia/Tokyo"),
        ("every 2 hours from 9:05am to 5:05pm on weekdays", "America/Los_Angeles"),
        ("7 9 * * FRI-SUN", "UTC"),
        ("tomorrow at 3pm", "Asia/Kolkata"),
    ];
    let run = |(schedule, zone)| {
        cron(schedule, &format!("--timezone {zone} --now 2027-01-13T12:00:00Z --count 3")).exits(0)
    };
    snapshot!("schedules", transcript(runs.map(run)));
}

#[test]
fn json_has_the_same_keys_for_both_kinds_of_schedule() {
    let run = |schedule| cron(schedule, &format!("{BERLIN} --count 1 --json")).exits(0);
    snapshot!("json", transcript(["every weekday at 9am", "in 2 hours"].map(run)));
}

#[test]
fn any_shows_each_routine() {
    let schedules = [
        "every weekday at 9:07",
        "first Monday of the month",
        "Mondays at 9:07 and Fridays at 5:30pm",
    ];
    let run = |schedule| cron(schedule, &format!("{BERLIN} --any --count 2")).exits(0);
    let json = cron(schedules[1], &format!("{BERLIN} --any --count 1 --json")).exits(0);
    snapshot!("any", transcript(schedules.map(run).into_iter().chain([json])));
}

#[test]
fn any_refuses_as_plain_cron_does_and_names_the_runner_that_would_not() {
    let refusal =
        |flags| cron("every 5 minutes from 9am to 5pm", &format!("{BERLIN} {flags}")).exits(1);
    let other = "; a routine with `runner: actions` may run every five minutes";
    assert_eq!(
        refusal("--any --json").says(other).stdout.replace(other, ""),
        refusal("--json").stdout
    );
}

#[test]
fn any_refuses_what_is_not_only_a_schedule() {
    for request in REQUESTS {
        cron(request, &format!("{BERLIN} --any")).fails(1).says("cannot read");
    }
}

#[test]
fn any_changes_nothing_where_one_expression_is_enough() {
    let answer = |flags| cron("weekdays at 9:07", &format!("{BERLIN} --json {flags}")).json();
    assert_eq!(answer("--any"), answer(""));
}

#[test]
#[cfg(target_os = "linux")]
fn run_if_exits_1_only_when_no_run_is_due() {
    let sandbox = Sandbox::new().with_program("sh").with_program("ls").with_program("date");
    let line = |schedule| {
        let flags = "--any --json --timezone Asia/Calcutta --now 2020-01-01T00:00:00Z";
        cron(schedule, flags).json()["parts"][0]["run_if"].as_str().unwrap().to_owned()
    };
    let due = line("daily at 5:07am starting 2020-06-01");
    let not_due = line("daily at 5:07am until 2020-06-01");
    let run = |line: &str| sandbox.program("sh -c").arg(line).env("TZDIR", "zones").run();

    run(&due).exits(2).says("Asia/Kolkata");
    sandbox.write("zones/Asia/Kolkata", std::fs::read("/usr/share/zoneinfo/Asia/Kolkata").unwrap());
    run(&due).exits(0);
    run(&not_due).exits(1);
    run(&format!("{not_due}; echo goes on")).exits(0).prints("goes on");

    let without_d = r#"date() { case $1 in -*d) return 1;; esac; command date "$@"; }"#;
    for schedule in ["first Monday of the month", "last day of the month", "every 3 days"] {
        run(&format!("{without_d}; {}", line(schedule))).exits(2);
    }
}

#[test]
fn surprises_are_warned_of() {
    let schedules = [
        "7 9 1-7 * 1",
        "daily at 2:30am",
        "hourly",
        "7 */5 * * *",
        "every 7 hours at :07",
        "7 9 */10 * *",
        "7 9 31 * *",
    ];
    let run = |schedule| cron(schedule, &format!("{BERLIN} --count 1")).exits(0);
    snapshot!("warnings", transcript(schedules.map(run)));
}

#[test]
fn a_bare_expression_is_shown_locally_with_its_drift() {
    let flags = "--utc --timezone Europe/Berlin --now 2027-03-25T00:00:00Z --count 3";
    snapshot!(
        "utc",
        transcript(
            ["0 8 * * 1-5", "7 * * * *", "7 8 * * MON"].map(|typed| cron(typed, flags).exits(0))
        )
    );
    let named = cron("CRON_TZ=Asia/Tokyo 7 9 * * *", &format!("{flags} --json")).json();
    assert_eq!(named["next"][0]["utc"], "2027-03-25T00:07:00Z");
}

#[test]
fn a_refusal_says_what_to_type_instead() {
    let schedules = [
        "",
        "*/30 * * * *",
        "0 0 30 2 *",
        "0 24 * * *",
        "0 9 * * FRI-MON",
        "0 9 * * 1#2",
        "0 0 */2 * 1",
        "0 0 9 * * *",
        "@reboot",
        "CRON_TZ=Europe/Berln 0 9 * * *",
        "every other Tuesday at 9am",
        "first Monday of the month",
        "last day of the month",
        "every weekday",
        "every day at 5",
        "next Friday at 3pm",
        "daily at 9am and 5:30pm",
        "every wendesday at 9am",
        "today at 9am",
        "daily at 9am \u{1b}[2J",
    ];
    snapshot!("refusals", transcript(schedules.map(|schedule| cron(schedule, BERLIN).fails(1))));
}

#[test]
fn a_refusal_is_json_when_json_was_asked_for() {
    for (schedule, code) in
        [("soon", "invalid"), ("* * * * *", "too-frequent"), ("0 0 30 2 *", "never-fires")]
    {
        let outcome = cron(schedule, &format!("{BERLIN} --json")).exits(1);
        let printed: serde_json::Value = serde_json::from_str(&outcome.stdout).unwrap();
        assert_eq!(printed["error"]["code"], code);
        assert!(outcome.stderr.contains(printed["error"]["message"].as_str().unwrap()));
    }
}

#[test]
fn the_machine_gives_the_zone_and_words_need_no_quotes() {
    let found = Sandbox::new()
        .command("cron every day at 8am --json")
        .env("TZ", "America/Lima")
        .run()
        .json();
    assert_eq!(
        json!([found["cron_expression"], found["utc_cron"]]),
        json!(["CRON_TZ=America/Lima 0 8 * * *", "0 13 * * *"])
    );
}

#[test]
fn a_machine_zone_without_a_name_is_not_guessed() {
    let sandbox = Sandbox::new().with_env("TZ", "Nowhere/Land");
    sandbox.run("cron daily at 9am").fails(1).says("--timezone");
    sandbox.run("cron daily at 9am --timezone Asia/Tokyo").exits(0);
    sandbox.run("cron daily at 9am Tokyo time").exits(0);
}

#[test]
fn cron_that_the_shell_expanded_gets_a_hint_about_quotes() {
    let sandbox = Sandbox::new();
    sandbox.write("notes.txt", "");
    sandbox.run("cron 0 9 notes.txt notes.txt 1-5").fails(1).says("in quotes");
}

#[test]
fn a_count_out_of_range_is_wrong_usage() {
    cron("hourly", "--count 0").fails(2);
    cron("hourly", "--count 1001").fails(2);
}

#[test]
fn a_template_sees_a_schedule_only_if_that_is_the_whole_request() {
    let sandbox = Sandbox::new();
    sandbox.write("t.md", "{{ schedule.cron if schedule is not none else 'no schedule' }}\n");
    let render = |request| {
        let command = sandbox.command(&format!("render --template t.md --format text {BERLIN}"));
        command.arg(request).run().text()
    };
    assert_eq!(render("every weekday at 9").trim(), "0 9 * * 1-5");
    for request in REQUESTS {
        assert_eq!(render(request).trim(), "no schedule");
    }
}

//! Schedules that need a chosen time, several routines or a test.

use serde_json::Value;

use crate::support::facts::usual;
use crate::support::service::Service;
use crate::support::{Sandbox, transcript};

fn applied(schedule: &str) -> (Sandbox, Service) {
    let (sandbox, mut service) = (Sandbox::new(), Service::default());
    sandbox.write_routine("a", &format!("schedule: {schedule}"));
    sandbox.converge(&mut service);
    sandbox.against(&service.everything(), "import").exits(0).hides("wrote");
    (sandbox, service)
}

fn states(service: &Service) -> Vec<String> {
    let cron = |live: &Value| {
        live["cron_expression"].as_str().unwrap().replace("CRON_TZ=Europe/Berlin ", "")
    };
    let state = |live: &Value| {
        format!("{}: {} {}", live["name"].as_str().unwrap(), cron(live), live["enabled"])
    };
    service.triggers.iter().map(state).collect()
}

#[test]
fn the_parts_of_a_schedule_follow_their_one_file() {
    let (sandbox, mut service) = applied("daily at 9:07 and 17:30");
    assert_eq!(states(&service), ["a (09:07): 7 9 * * * true", "a (17:30): 30 17 * * * true"]);
    sandbox
        .against(&service.everything(), "plan --only a")
        .exits(0)
        .prints("2 routines up to date");
    for (schedule, expected) in [
        ("daily at 17:30 and 09:07", ["a (09:07): 7 9 * * * true", "a (17:30): 30 17 * * * true"]),
        ("daily at 9:07 and 18:15", ["a (09:07): 7 9 * * * true", "a (18:15): 15 18 * * * true"]),
        ("daily at 9:07", ["a: 7 9 * * * true", "a (18:15): 15 18 * * * false"]),
    ] {
        sandbox.write_routine("a", &format!("schedule: {schedule}"));
        sandbox.converge(&mut service);
        assert_eq!(states(&service), expected);
    }
}

#[test]
fn a_test_goes_ahead_of_the_task_and_plans_show_the_wanted_runs() {
    let (sandbox, service) = applied("first Monday of the month at 9:07am");
    assert_eq!(states(&service).len(), 1);
    sandbox.write_routine("a", "schedule: second Monday of the month at 9:07am");
    snapshot!(
        "run_if",
        transcript([
            sandbox.run_with("routines show a", &usual()),
            sandbox.against(&service.everything(), "plan")
        ])
    );
}

#[test]
fn a_plan_is_empty_on_any_later_day() {
    for schedule in
        ["nightly", "hourly", "every 2 weeks from 2027-02-01 at 9:07am", "daily until 2027-03-01"]
    {
        let (sandbox, _) = applied(schedule);
        for now in ["2027-01-20T00:00:00Z", "2027-07-09T23:00:00Z"] {
            sandbox
                .run_with(&format!("routines plan --check --live live.json --now {now}"), &usual())
                .exits(0);
        }
    }
}

#[test]
fn a_chosen_time_is_told_and_a_task_or_an_open_start_is_refused() {
    let sandbox = Sandbox::new();
    let check = |schedule: &str| {
        sandbox.write_routine("a", &format!("schedule: {schedule}"));
        sandbox.run_with("routines check", &usual())
    };
    check("every weekday morning").exits(0).prints("[chosen-time]");
    check("every other Friday at 4pm").exits(1).says("routines/a.md:").says("2027-01-15");
    check("daily at 9:07, triage issues").exits(1).says("routines/a.md:");
}

#[test]
fn the_prompt_of_each_part_has_its_own_name() {
    let (sandbox, mut service) = (Sandbox::new(), Service::default());
    let source = super::file("a", "schedule: daily at 9:07 and 17:30", "I am {{ routine.name }}.");
    sandbox.write("routines/a.md", source);
    sandbox.converge(&mut service);
    assert!(service.triggers[1].to_string().contains("I am a (17:30)."));
}

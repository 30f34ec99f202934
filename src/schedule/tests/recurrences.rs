//! The wanted runs against another library's, and each `run_if` in a real shell.

use std::process::Command;

use jiff::SignedDuration;

use super::*;
use crate::digest;
use crate::testing::vectors;

fn rows() -> impl Iterator<Item = (Value, Schedule)> {
    vectors("recurrences").into_iter().map(|row| {
        let (phrase, zone) = (text(&row, "phrase"), zone(text(&row, "timezone")));
        let schedule =
            Schedule::read(phrase, &zone, Purpose::File { seed: "" }, Limits::CLAUDE, at(NOW));
        (row.clone(), schedule.expect(phrase))
    })
}

/// The wanted runs and the idle ones.
fn starts(part: &Part) -> impl Iterator<Item = Timestamp> {
    part.cron().unwrap().runs(part.zone(), at(NOW))
}

#[test]
fn eight_years_of_wanted_runs_are_those_of_dateutil() {
    for (row, schedule) in rows() {
        let mut runs = schedule.next_runs(at(NOW), 3000);
        runs.retain(|run| *run < at("2035-01-01T00:00:00Z"));
        let lines: Vec<_> = runs.iter().map(Timestamp::to_string).collect();
        let found = json!([lines.len(), lines[0], digest::hex(lines.join("\n"))[..16]]);
        assert_eq!(found, json!([row["count"], row["first"], row["sha256"]]), "{row}");
        let started = schedule.parts.iter().flat_map(|part| starts(part).take(3000));
        let started: std::collections::BTreeSet<_> = started.collect();
        assert!(runs.iter().all(|run| started.contains(run)), "{row}");
    }
}

#[test]
#[ignore = "needs faketime and GNU date"]
fn run_if_passes_on_just_the_wanted_runs_in_any_zone_and_up_to_half_an_hour_late() {
    let machines = ["UTC", "Pacific/Kiritimati", "Pacific/Pago_Pago", "Europe/Berlin"];
    let mut settings = machines.into_iter().cycle().zip([0, 30, 14].into_iter().cycle());
    let mut verdicts = [0, 0];
    for (row, schedule) in rows() {
        for part in &schedule.parts {
            let Some(line) = part.run_if() else { continue };
            let wanted = part.next_runs(at(NOW), 1000);
            let started = Vec::from_iter(starts(part).take(700));
            // A mistake shows where the answer changes from one run to the next.
            let is_edge = |pair: &&[_]| wanted.contains(&pair[0]) != wanted.contains(&pair[1]);
            let edges = started.windows(2).filter(is_edge).flatten();
            for (run, (machine, late)) in edges.take(60).zip(&mut settings) {
                let start = *run + SignedDuration::from_mins(late);
                let expected = u8::from(!wanted.contains(run));
                assert_eq!(exit_code(&line, start, machine), expected, "{row} at {start}: {line}");
                verdicts[usize::from(expected)] += 1;
            }
        }
    }
    assert!(verdicts.iter().all(|count| *count > 500), "{verdicts:?}");
}

#[expect(clippy::disallowed_methods, reason = "the line waits for nothing")]
fn exit_code(line: &str, now: Timestamp, machine_zone: &str) -> u8 {
    let output = Command::new("faketime")
        .env_clear()
        .envs([("PATH", "/usr/bin:/bin"), ("TZ", machine_zone), ("FAKETIME_FMT", "%s")])
        .args(["-f", &now.as_second().to_string(), "sh", "-c", line])
        .output()
        .unwrap();
    assert_eq!(String::from_utf8_lossy(&output.stderr), "");
    output.status.code().unwrap().try_into().unwrap()
}

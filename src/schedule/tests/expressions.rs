//! Cron against the vectors, with its descriptions and warnings.

use super::*;
use crate::testing::vectors;

fn runs(answer: &Value) -> Vec<Value> {
    answer["next"].as_array().unwrap().iter().map(|run| run["utc"].clone()).collect()
}

fn service(typed: &str) -> Part {
    Part::from_service(typed).unwrap()
}

#[test]
fn every_cron_vector_gives_its_runs_or_its_refusal() {
    for row in vectors("cron-next") {
        // Whether cron is refused does not depend on the time, so those vectors give none.
        let now = if row["error"].is_string() { NOW } else { text(&row, "now") };
        let found = json(text(&row, "cron"), "UTC", now);
        assert_eq!(found["code"], row["error"], "{row} {found}");
        if let Some(next) = row["next"].as_array() {
            assert_eq!(runs(&found)[..3], *next, "{row}");
            let sent = json(text(&found, "cron_expression"), "Asia/Tokyo", now);
            assert_eq!(runs(&sent)[..3], *next, "{row}");
        }
    }
}

#[test]
fn disputed_cron_is_rewritten_if_it_has_one_meaning_and_otherwise_refused() {
    for row in vectors("cron-disputed") {
        let found = json(text(&row, "cron"), "UTC", text(&row, "now"));
        let (key, expected) = match text(&row, "cron") {
            "0 9 * * FRI-SUN" => ("cron", "0 9 * * 0,5,6"),
            "0 9-9 * * *" => ("cron", "0 9 * * *"),
            "0 9 ? * 1" => ("cron", "0 9 * * 1"),
            "@daily" => ("cron", "0 0 * * *"),
            "*/5 * 30 2 *" => ("code", "too-frequent"),
            _ => ("code", "invalid"),
        };
        assert_eq!(found[key], expected, "{row} {found}");
    }
}

#[test]
fn every_local_vector_gives_its_fallback_and_runs() {
    for row in vectors("local-to-utc") {
        for typed in [text(&row, "local_cron"), text(&row, "when")] {
            let found = json(typed, text(&row, "timezone"), text(&row, "now"));
            let ours = ["cron", "utc_cron", "offset_changes_on"].map(|key| &found[key]);
            assert_eq!(ours, ["local_cron", "utc_cron", "offset_changes_on"].map(|key| &row[key]));
            assert_eq!(found["no_utc_cron_reason"].is_string(), row["utc_cron"].is_null());
            assert_eq!(Value::from(runs(&found)), row["next"], "{row}");
        }
        if let Some(drifted) = row.get("utc_cron_next") {
            let runs = service(text(&row, "utc_cron")).next_runs(at(text(&row, "now")), 5);
            assert_eq!(serde_json::to_value(runs).unwrap(), *drifted, "{row}");
        }
    }
}

#[test]
fn spelling_does_not_change_the_meaning() {
    for (a, b, is_same) in [
        ("0 9 * * MON-FRI", "CRON_TZ=Etc/UTC 0 9 * * 1,2,3,4,5", true),
        ("0 9 1-31 * 1", "0 9 * * *", true),
        ("0 9 31 * *", "0 9 31 1,3,5,7,8,10,12 *", true),
        ("CRON_TZ=Asia/Tokyo 0 8 * * 1-5", "0 23 * * 0-4", true),
        ("CRON_TZ=Europe/Berlin 0 9 * * *", "CRON_TZ=Europe/Paris 0 9 * * *", true),
        ("CRON_TZ=US/Pacific 0 9-17 * * 1", "CRON_TZ=America/Los_Angeles 0 9-17 * * 1", true),
        ("CRON_TZ=Europe/Berlin 7 * * * *", "7 * * * *", true),
        ("CRON_TZ=Europe/Berlin 0 9 * * *", "0 8 * * *", false),
        ("CRON_TZ=Europe/Berlin 0 9 * * *", "CRON_TZ=America/New_York 0 3 * * *", false),
        ("0 9 * * 1", "0 9 1 * 1", false),
        ("0 * * * *", "7 * * * *", false),
    ] {
        assert_eq!(service(a).means_the_same(&service(b), at(NOW)), is_same, "{a} | {b}");
        assert_eq!(service(b).means_the_same(&service(a), at(NOW)), is_same, "{b} | {a}");
    }
}

#[test]
fn a_fallback_that_is_wrong_by_the_first_run_is_warned_of() {
    let warning = &json("7 9 4 7 *", "America/New_York", NOW)["warnings"][0];
    assert_eq!(warning["code"], "fallback-expires");
    assert!(text(warning, "message").contains("`7 13 4 7 *`"), "{warning}");
}

//! English against `phrases.txt` and `any.txt`, and what their notation cannot say.

use std::collections::BTreeSet;

use super::*;
use crate::warning::Code;

/// Compares each row with its `meaning`. A refusal has the row's code, and holds its other words.
fn assert_table(rows: &'static str, meaning: fn(&str) -> Result<String, Refusal>) {
    let wrong = table(rows).filter_map(|(typed, expected)| {
        let found = meaning(typed);
        let is_right = match (&found, expected.split_once(' ')) {
            (Err(Refusal { kind, message, hint }), Some((code, words))) => {
                json!(kind) == code && format!("{message} {hint}").contains(words)
            }
            _ => found.as_deref() == Ok(expected),
        };
        (!is_right).then(|| format!("{typed} => {found:?}, not {expected}\n"))
    });
    let wrong: String = wrong.collect();
    assert!(wrong.is_empty(), "{wrong}");
}

fn with_codes(meaning: String, answer: &Answer) -> String {
    let is_usual =
        |code: &_| matches!(code, Code::OnTheHour | Code::IdleRuns | Code::SeveralRoutines);
    let codes = answer.warnings.iter().map(|warning| warning.code).filter(|code| !is_usual(code));
    let codes: String = codes.map(|code| format!(" {code}")).collect();
    if codes.is_empty() { meaning } else { format!("{meaning} +{codes}") }
}

fn plain_meaning(phrase: &str) -> Result<String, Refusal> {
    let answer = query(phrase, "Europe/Berlin", NOW).single()?;
    let sign = if read(phrase)?.is_relative() { "~" } else { "" };
    let when = match (answer.run_once_at, &answer.cron_expression) {
        (Some(at), _) => format!("{sign}{}", zone("Europe/Berlin").local(at).strftime("%FT%R")),
        (_, cron) => cron.as_ref().unwrap().replace("CRON_TZ=Europe/Berlin ", ""),
    };
    Ok(with_codes(when, &answer))
}

fn stored(typed: &str, limits: Limits, now: &str) -> Result<Schedule, Refusal> {
    Schedule::read(typed, &zone("Europe/Berlin"), Purpose::File { seed: "triage" }, limits, at(now))
}

#[test]
fn every_phrase_means_what_the_table_says() {
    assert_table(PHRASES, plain_meaning);
}

#[test]
fn every_schedule_for_any_means_what_the_table_says() {
    assert_table(ANY, |typed| {
        let answer = any(typed, None)?;
        let mut meaning = answer.description.clone();
        if answer.schedule_timezone != zone("Europe/Berlin") {
            meaning += &format!(" in {}", answer.schedule_timezone);
        }
        for part in answer.parts.iter().filter(|part| part.run_if.is_some()) {
            let (_, fields) = part.cron_expression.as_ref().unwrap().split_once(' ').unwrap();
            meaning += &format!(" [{fields}]");
        }
        Ok(with_codes(meaning, &answer))
    });
}

#[test]
fn a_phrase_means_the_same_in_capitals_and_in_a_file_and_is_refused_with_an_unknown_word() {
    for (phrase, expected) in table(PHRASES).filter(|(phrase, _)| plain_meaning(phrase).is_ok()) {
        assert_eq!(plain_meaning(&phrase.to_uppercase()).as_deref(), Ok(expected), "{phrase}");
        let (plain, file) = (read(phrase).unwrap(), stored(phrase, Limits::CLAUDE, NOW));
        let sent = |part: &Part| (part.cron_expression(), part.run_once_at());
        let is_same = file.is_ok_and(|file| sent(file.single().unwrap()) == sent(&plain));
        assert!(is_same || plain.is_hourly_at_minute_zero(), "{phrase}");
        let words: Vec<_> = phrase.split(' ').collect();
        for place in 0..=words.len() {
            let phrase = [&words[..place], &["xyzzy"], &words[place..]].concat().join(" ");
            assert!(read(&phrase).is_err(), "{phrase}");
        }
    }
}

#[test]
fn a_file_means_the_same_on_every_day_or_is_refused() {
    let sent = |typed, now| {
        let file = stored(typed, Limits::CLAUDE, now).ok()?;
        let parts = file.parts.iter().map(|part| Some((part.cron_expression()?, part.run_if())));
        Some((parts.collect::<Option<Vec<_>>>()?, file.labels()))
    };
    for (typed, _) in table(ANY) {
        assert_eq!(sent(typed, NOW), sent(typed, "2028-07-30T22:30:00Z"), "{typed}");
    }
    assert!(table(ANY).filter_map(|(typed, _)| sent(typed, NOW)).count() > 30);

    let refusal = stored("every other Friday at 4pm until March 5", Limits::CLAUDE, NOW);
    assert!(refusal.unwrap_err().hint.ends_with(" `starting 2027-01-15 until 2027-03-05`"));
}

#[test]
fn labels_tell_parts_apart_in_any_order_of_words() {
    let labels = |typed| stored(typed, Limits::CLAUDE, NOW).unwrap().labels();
    let expected = ["09:00 every Friday", "09:00 every Monday"];
    assert_eq!(labels("Mondays at 9am and Fridays at 9am and 5pm"), expected);
    assert_eq!(labels("Fridays at 5pm and 9am, Mondays at 9am"), expected);
}

#[test]
fn a_chosen_time_fits_the_words_and_depends_on_the_name() {
    let phrases = ["daily", "every morning", "weekday afternoons", "nightly"];
    for (typed, hours) in phrases.into_iter().zip([7..11, 7..9, 13..17, 22..23]) {
        let answers = (0..40).map(|number| any(typed, Some(&format!("routine {number}"))).unwrap());
        let times = answers.map(|answer| answer.timezone.local(answer.next[0].utc).time());
        let times = BTreeSet::from_iter(times);
        let fit = times.iter().all(|time| hours.contains(&time.hour()) && time.minute() != 0);
        assert!(fit && times.len() > 20, "{typed}: {times:?}");
    }
}

#[test]
fn idle_runs_are_counted() {
    let message = |typed| {
        let mut warnings = any(typed, None).unwrap().warnings.into_iter();
        warnings.find(|warning| warning.code == Code::IdleRuns).map(|warning| warning.message)
    };
    // The six runs from 13:30 today come before the start.
    let count = "of 4380 runs in the coming year, 6 will be idle, and stop at `run_if`";
    assert_eq!(message("every 2 hours starting tomorrow at 01:30").unwrap(), count);
    assert_eq!(message("every Monday at 9:07 except December 25"), None);
    let end = "all runs after Wednesday 13 January 2027 are idle, so pause it then";
    assert_eq!(message("every hour from 2pm to 9pm today").unwrap(), end);
    let one_goes_on = "Mondays at 9am until March 1 and Fridays at 5pm starting February 1";
    assert!(!message(one_goes_on).unwrap().contains("pause"));
}

#[test]
fn a_file_or_template_keeps_an_early_time_that_has_no_am_or_pm() {
    assert_eq!(read("daily at 4:30").unwrap().cron_fields().unwrap(), "30 4 * * *");
    let file = stored("daily at 4:30", Limits::CLAUDE, NOW).unwrap();
    assert_eq!(file.single().unwrap().cron_fields().unwrap(), "30 4 * * *");
    let codes = Vec::from_iter(file.warnings.iter().map(|warning| warning.code));
    assert_eq!(codes, [Code::ReadAsMorning]);
    assert!(!codes[0].is_advice());
}

#[test]
fn a_runner_with_other_limits_gets_a_part_for_each_minute() {
    let read = |typed| stored(typed, Limits::ACTIONS, NOW).map(|schedule| schedule.description());
    assert_eq!(read("*/5 * * * *").unwrap().matches("Every hour").count(), 12);
    assert_eq!(read("daily at 9:00 and 9:05").unwrap(), "At 09:00, every day; At 09:05, every day");
    assert_eq!(read("every 15 minutes").unwrap(), read("*/15 * * * *").unwrap());
    assert_eq!(read("twice an hour").unwrap(), read("hourly at :00 and :30").unwrap());
    for typed in ["*/4 * * * *", "daily at 9:00 and 9:04"] {
        assert_eq!(read(typed).unwrap_err().kind, RefusalKind::TooFrequent);
    }
}

#[test]
fn hours_are_elapsed_time_and_days_follow_the_clock_which_may_skip_that_time() {
    let on_eve_of_summer_time = |phrase| json(phrase, "Europe/Berlin", "2027-03-27T11:00:00Z");
    assert_eq!(on_eve_of_summer_time("in 24 hours")["run_once_at"], "2027-03-28T11:00:00Z");
    assert_eq!(on_eve_of_summer_time("in 1 day")["run_once_at"], "2027-03-28T10:00:00Z");
    let skipped = json("in 1 day", "Europe/Berlin", "2027-03-27T02:30:00+01:00");
    assert_eq!(skipped["warnings"][0]["code"], "clock-change");
}

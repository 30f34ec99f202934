//! What holds for every zone, schedule and text, on seeded random samples.

use std::str::FromStr as _;

use fastrand::Rng;
use jiff::SignedDuration;

use super::*;
use crate::escape;
use crate::testing::{fuzz, samples};

fn field(rng: &mut Rng, low: u8, high: u8) -> String {
    let (a, b) = (rng.u8(low..=high), rng.u8(low..=high));
    match rng.u8(..8) {
        0..3 => "*".to_owned(),
        3 => format!("{a}"),
        4 => format!("{a},{b}"),
        5 => format!("{}-{}", a.min(b), a.max(b)),
        6 => format!("{low}-{high}/{}", rng.u8(2..6)),
        // The edges are where a shift goes wrong.
        _ => rng.choice([low, high - 3, high - 2, high - 1, high]).unwrap().to_string(),
    }
}

/// A random schedule whose expression has at least one run.
fn random_schedule(rng: &mut Rng, zone: &Zone) -> (String, Part) {
    loop {
        let rest = [(0, 23), (1, 31), (1, 12), (0, 6)].map(|(low, high)| field(rng, low, high));
        let typed = format!("{} {}", rng.u8(..60), rest.join(" "));
        match read_in(&typed, zone) {
            Ok(schedule) => return (typed, schedule),
            Err(refusal) => assert_eq!(refusal.kind, RefusalKind::NeverFires, "{typed}"),
        }
    }
}

fn random_instant(rng: &mut Rng) -> Timestamp {
    at(NOW) + SignedDuration::from_hours(rng.i64(0..24 * 365 * 4))
}

fn every_zone() -> impl Iterator<Item = Zone> {
    crate::schedule::zone::names().map(zone)
}

#[test]
fn a_utc_fallback_has_the_same_runs_while_the_offset_holds() {
    let mut rng = Rng::with_seed(1);
    let mut compared = 0;
    for zone in every_zone().flat_map(|zone| vec![zone; 12]) {
        let (typed, local) = random_schedule(&mut rng, &zone);
        let now = random_instant(&mut rng);
        let Ok(fallback) = local.cron().unwrap().in_utc(&zone, now) else { continue };
        // A run that the last clock change moved belongs to the offset before.
        let start = now + SignedDuration::from_hours(3);
        let change = zone.next_offset_change(now).unwrap_or(Timestamp::MAX);
        let runs = |part: &Part| part.next_runs(start, 60).into_iter().filter(|run| *run < change);
        let sent = Part::from_service(&fallback.to_string()).unwrap();
        assert!(runs(&sent).eq(runs(&local)), "{typed} {zone} {now}");
        compared += runs(&local).count();
    }
    assert!(compared > 100_000, "{compared}");
}

#[test]
fn runs_agree_with_croner_away_from_clock_changes() {
    let mut rng = Rng::with_seed(2);
    for zone in every_zone() {
        let (typed, schedule) = random_schedule(&mut rng, &zone);
        let now = random_instant(&mut rng);
        let is_calm = |run: &Timestamp| {
            let offset = |hours| zone.rules().to_offset(*run + SignedDuration::from_hours(hours));
            offset(-3) == offset(3)
        };
        let theirs = croner::Cron::from_str(&typed).unwrap();
        let theirs = theirs.iter_after(zone.local(now)).map(|run| run.timestamp());
        let ours = schedule.next_runs(now, 100).into_iter().filter(is_calm).take(10);
        assert!(ours.eq(theirs.filter(is_calm).take(10)), "{typed} {zone} {now}");
    }
}

#[test]
fn random_expressions_and_every_range_of_hours_read_back() {
    let mut rng = Rng::with_seed(3);
    (0..2000).for_each(|_| reads_back(&random_schedule(&mut rng, &zone("Europe/Berlin")).1));
    for (first, length) in (0..24).flat_map(|first| (1..24).map(move |length| (first, length))) {
        let hours: Vec<_> = (first..first + length).map(|hour| (hour % 24).to_string()).collect();
        reads_back(&read(&format!("7 {} * * *", hours.join(","))).unwrap());
    }
}

#[test]
fn fuzz_phrases() {
    fuzz(table(PHRASES).map(|(phrase, _)| phrase), is_refused_or_reads_back);
}

#[test]
fn fuzz_any() {
    fuzz(table(ANY).map(|(phrase, _)| phrase), |typed| {
        let runs = any(typed, None).inspect_err(is_fit_to_show).map(|answer| answer.next);
        runs.inspect(|runs| assert!(runs.is_sorted_by_key(|run| run.utc) && !runs.is_empty()))
            .is_ok()
    });
}

#[test]
fn fuzz_cron() {
    let mut samples = [samples("cron-next", "cron"), samples("cron-disputed", "cron")].concat();
    samples.extend(["CRON_TZ=Asia/Tokyo 7 9 * * 1-5", "'TZ=UTC @weekly'"].map(str::to_owned));
    fuzz(samples, is_refused_or_reads_back);
}

fn is_refused_or_reads_back(typed: &str) -> bool {
    // The edges of the calendar, and an offset with seconds.
    let now = ["1970-01-01T00:00:00Z", "8999-12-31T23:59:59Z"][typed.len() % 2];
    let found = json(typed, "Africa/Monrovia", now);
    assert!(found["next"][0].is_object() || found["hint"].is_string(), "{found}");

    read(typed).inspect(reads_back).inspect_err(is_fit_to_show).is_ok()
}

fn is_fit_to_show(refusal: &Refusal) {
    for part in [&*refusal.message, &refusal.hint] {
        assert!(!part.is_empty() && escape::single_line(part) == part, "{part:?}");
    }
}

fn reads_back(schedule: &Part) {
    let now = at(NOW);
    let runs = schedule.next_runs(now, 4);
    assert!(runs.iter().all(|run| *run > now) && runs.is_sorted_by(|a, b| a < b), "{runs:?}");
    if let Some(sent) = schedule.run_once_at() {
        assert_eq!(read(&sent.to_string()).unwrap().run_once_at(), Some(sent));
        return;
    }
    assert_eq!(runs.len(), 4);
    let sent = Part::from_service(&schedule.cron_expression().unwrap()).unwrap();
    assert_eq!((sent.cron(), sent.zone()), (schedule.cron(), schedule.zone()));
    let description = schedule.description();
    match read_in(&description, schedule.zone()) {
        Ok(described) => assert_eq!(described.cron(), schedule.cron(), "{description}"),
        Err(refusal) => assert!(is_unclear(&description), "{description}: {refusal:?}"),
    }
}

/// The only descriptions that may be refused. A person who typed one could mean something else: a
/// range that starts at 10:07 may start at night, and two phrases may not share their days or times.
fn is_unclear(description: &str) -> bool {
    let ranges = ["10", "11", "12"].map(|hour| format!("Every hour from {hour}:"));
    ranges.iter().any(|range| description.starts_with(range)) && description.contains(" to 0")
        || description.contains(", and hourly ")
        || description.contains(" and also ")
}

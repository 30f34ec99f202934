//! Reads a schedule in English: the grammar turns text into phrases, and each phrase then gives
//! single runs or recurrences. Only the grammar looks at words.

mod bounds;
mod choice;
mod grammar;
mod one_off;
mod repeating;
mod run_times;
mod syntax;
mod time_of_day;

use jiff::SignedDuration;

use self::syntax::{Phrase, ZoneName};
use super::{Purpose, Reading, Refusal, Result, Schedule, Timing, recurrence};
use crate::warning::Code;

/// Reads a text that is nothing but a schedule.
pub(super) fn read(typed: &str, mut reading: Reading) -> Result<Schedule> {
    let wants_hint = !matches!(reading.purpose, Purpose::Request { wants_hint: false, .. });
    let (mut phrases, zones) = grammar::parse(typed, wants_hint)?;
    name_zone(&zones, &mut reading)?;
    // A step that is too short is lengthened, so that the refusal can offer the nearest one.
    let (limits, least) = (reading.limits, SignedDuration::from_mins(reading.limits.min_gap));
    let mut shortest = least;
    for step in phrases.iter_mut().filter_map(|phrase| phrase.interval.step.as_mut()) {
        shortest = shortest.min(*step);
        *step = least.max(*step);
    }
    let schedule = timings(phrases, &mut reading).map(|timings| reading.into_schedule(timings));
    limits.check_gap(shortest.as_secs(), || schedule.as_ref().ok().map(Schedule::quoted))?;
    schedule
}

fn timings(phrases: Vec<Phrase>, reading: &mut Reading) -> Result<Vec<Timing>> {
    let is_for_now = matches!(reading.purpose, Purpose::Request { .. });
    let (mut timings, mut recurrences) = (Vec::new(), Vec::new());
    for mut phrase in phrases {
        bounds::confine_to_period(&mut phrase);
        if phrase.is_one_off() {
            timings.extend(one_off::timings(phrase, reading)?);
        } else if is_for_now && phrase.days.follow_on && !phrase.repeats() {
            let message =
                "nothing says that it repeats, so it runs once; to repeat it, add `every`";
            reading.warn(Code::ReadAs, message);
            timings.extend(one_off::timings(phrase, reading)?);
        } else {
            recurrences.extend(repeating::recurrences(phrase, reading)?);
        }
    }
    let recurrences = recurrence::packed(recurrences);
    reading.limits.check_parts(timings.len() + recurrences.len())?;
    reading.limits.check_gap(recurrence::shortest_gap(&recurrences) * 60, || None)?;
    let today = is_for_now.then(|| reading.clock().date());
    let repeating = recurrences.into_iter().map(|recurrence| recurrence.into_timing(today));
    timings.into_iter().map(Ok).chain(repeating).collect()
}

/// Takes the one zone that the text and a `CRON_TZ=` prefix name, if any does.
fn name_zone(names: &[ZoneName], reading: &mut Reading) -> Result<()> {
    for name in names {
        let ZoneName::Known(zone, read_as) = name else { continue };
        read_as.iter().for_each(|message| reading.warn(Code::ReadAs, message));
        if let Some(other) = reading.named.replace(zone.clone()).filter(|other| other != zone) {
            let message = format!("the schedule names both {other} and {zone}");
            return Err(Refusal::invalid(message, "keep one zone"));
        }
    }
    for name in names {
        // In "IST (Asia/Kolkata)" the name says which is meant.
        let ZoneName::Ambiguous(typed, zones) = name else { continue };
        if reading.named.as_ref().is_none_or(|zone| !zones.contains(&zone.name())) {
            let hint = format!("write `{}`", zones.join("` or `"));
            return Err(Refusal::quoting(typed, "is the name of more than one time zone", hint));
        }
    }
    Ok(())
}

//! Warnings about a valid schedule that may not run as its author expects.

use indexmap::IndexSet;
use jiff::civil::{DateTime, date};
use jiff::tz::AmbiguousOffset;
use jiff::{SignedDuration, Timestamp, ToSpan as _};

use super::calendar::weekday;
use super::description::{date_and_time, long_date, month_names, with_suffix};
use super::{Cron, DateRule, Part, Schedule, Timing, Zone};
use crate::text::counted;
use crate::warning::{Code, Warning};

/// Long enough to hold both of a year's clock changes, whenever it starts.
const YEAR: SignedDuration = SignedDuration::from_hours(24 * 372);

impl Schedule {
    pub(crate) fn warnings(&self, now: Timestamp) -> Vec<Warning> {
        let (zone, count) = (self.zone(), self.parts.len());
        let mut warnings = IndexSet::<_>::from_iter(self.warnings.iter().cloned());
        let several = format!("one routine cannot hold this schedule, so it takes {count}");
        warnings.extend((count > 1).then(|| Warning::new(Code::SeveralRoutines, several)));
        warnings.extend(idle_runs(&self.parts, zone.local(now).datetime()));
        warnings.extend(fixed_abbreviation(zone));
        for part in &self.parts {
            let Timing::Repeating(cron, ref wanted) = part.timing else { continue };
            warnings.extend(day_or_weekday(cron, zone.local(now).year()));
            warnings.extend(short_month(cron, wanted));
            warnings.extend(clock_changes(cron, zone, now).chain(on_the_hour(cron)));
        }
        warnings.into_iter().collect()
    }
}

/// Counts the runs that the service starts in the year after `now`, and those that are idle.
fn idle_runs(parts: &[Part], now: DateTime) -> Option<Warning> {
    let (last, mut runs, mut idle) = (now.saturating_add(1.year()), 0, 0);
    for (cron, wanted) in parts.iter().filter_map(Part::conditional) {
        for date in cron.calendar.dates_from(now.date()).take_while(|date| *date <= last.date()) {
            let starts = cron.times_on(date).filter(|time| now < *time && *time <= last).count();
            runs += starts;
            idle += if wanted.includes(date) { 0 } else { starts };
        }
    }
    let runs = counted(runs, "run");
    let count = format!("of {runs} in the coming year, {idle} will be idle, and stop at `run_if`");
    let ends: Option<Vec<_>> = parts.iter().map(|part| part.conditional()?.1.end()).collect();
    let end = ends.into_iter().flatten().max().map(long_date);
    let end = end.map(|end| format!("all runs after {end} are idle, so pause it then"));
    let message =
        (idle > 0).then_some(count).into_iter().chain(end).reduce(|a, b| a + "; " + &b)?;
    Some(Warning::new(Code::IdleRuns, message))
}

fn on_the_hour(cron: Cron) -> Option<Warning> {
    let message = if cron.is_hourly() {
        "the service moves an hourly schedule at minute 0 to the minute when it is saved; another minute, such as :07, is kept"
    } else {
        "runs on the hour can start several minutes late; a minute such as :07 is less crowded"
    };
    (cron.minute == 0).then(|| Warning::new(Code::OnTheHour, message))
}

fn day_or_weekday(Cron { hours, calendar, .. }: Cron, year: i16) -> Option<Warning> {
    calendar.is_day_or_weekday().then(|| {
        let dates = || calendar.dates_from(date(year, 1, 1)).take_while(|date| date.year() == year);
        let on_day = dates().filter(|date| calendar.days.contains(date.day()));
        let both = on_day.filter(|date| calendar.weekdays.contains(weekday(*date)));
        let (either, both) = (dates().count() * hours.len(), both.count() * hours.len());
        let message = format!(
            "cron runs when the day of the month OR the weekday matches: {either} runs in {year}, not the {both} on which both do"
        );
        Warning::new(Code::DayOrWeekday, message)
    })
}

fn short_month(Cron { calendar, .. }: Cron, wanted: &DateRule) -> Option<Warning> {
    // When the days only approximate the wanted dates, a month that lacks one of them loses no run.
    let day = calendar.days.iter().last().filter(|_| calendar.days == wanted.calendar.days)?;
    let months =
        Some(calendar.short_months()).filter(|months| !months.is_empty()).map(month_names)?;
    let (when, day) = (if day == 29 { " outside leap years" } else { "" }, with_suffix(day));
    let message = format!("there is no {day} in {months}{when}, so that run is left out");
    Some(Warning::new(Code::ShortMonth, message))
}

/// Warns of the runs in the coming year that the clock skips or repeats.
fn clock_changes(cron: Cron, zone: &Zone, now: Timestamp) -> impl Iterator<Item = Warning> {
    let near = move |change| {
        let day = zone.local(change).date();
        let days = [day.yesterday().ok()?, day, day.tomorrow().ok()?].into_iter();
        let days = days.filter(|day| cron.calendar.includes(*day) && !cron.is_hourly());
        days.flat_map(|day| cron.times_on(day)).find_map(|time| skipped_or_repeated(time, zone))
    };
    let changes = zone.rules().following(now).map(|change| change.timestamp());
    changes.take_while(move |change| now.duration_until(*change) < YEAR).filter_map(near).take(2)
}

/// Warns if the clock skips or repeats this time.
pub(super) fn skipped_or_repeated(time: DateTime, zone: &Zone) -> Option<Warning> {
    let instant = zone.rules().to_ambiguous_timestamp(time);
    let (verb, shown) = match instant.offset() {
        AmbiguousOffset::Unambiguous { .. } => return None,
        AmbiguousOffset::Gap { .. } => {
            let moved = zone.local(instant.compatible().ok()?);
            ("skips", format!("at {}", moved.strftime("%R")))
        }
        AmbiguousOffset::Fold { .. } => ("repeats", "on the first pass".to_owned()),
    };
    let time = time.strftime("%R on %A %-d %B %Y");
    let advice = format!("that run is counted {shown}, and another time of day is safer");
    Some(Warning::new(Code::ClockChange, format!("a clock change {verb} {time}; {advice}")))
}

/// The IANA zones `EST` and `MST` stay on winter time all year, which few people intend.
fn fixed_abbreviation(zone: &Zone) -> Option<Warning> {
    let place = match zone.name() {
        "EST" => "America/New_York",
        "MST" => "America/Denver",
        _ => return None,
    };
    let message = format!("the zone `{zone}` has no summer time; `{place}` does");
    Some(Warning::new(Code::ReadAs, message))
}

/// Warns if the clocks change so soon that the UTC fallback is wrong from the first run.
pub(super) fn fallback_expires(cron: Cron, zone: &Zone, now: Timestamp) -> Option<Warning> {
    let (today, then) =
        (cron.in_utc(zone, now).ok()?, cron.in_utc(zone, cron.runs(zone, now).next()?));
    let instead = then.map_or("none".to_owned(), |cron| format!("`{cron}`"));
    let message = format!(
        "the clocks change before the first run, so the UTC fallback is already wrong by then; at that run's offset it is {instead}"
    );
    (then != Ok(today)).then(|| Warning::new(Code::FallbackExpires, message))
}

/// Warns if a schedule in UTC will move on the clock of `zone`.
pub(super) fn drift(cron: Cron, zone: &Zone, now: Timestamp) -> Option<Warning> {
    let change = zone.next_offset_change(now)?;
    let (before, after) = (zone.rules().to_offset(now), zone.rules().to_offset(change));
    let local = cron.shifted(before.seconds());
    if local.is_ok() && local == cron.shifted(after.seconds()) {
        return None;
    }
    let utc = Zone::utc();
    // A schedule that runs rarely may have no run while the other offset applies.
    let mut runs = cron.runs(&utc, change - SignedDuration::from_secs(1)).take(12);
    let run = runs.find(|run| zone.rules().to_offset(*run) != before)?;
    let mut message = format!(
        "a schedule in UTC drifts when the clocks in {zone} change on {}: it runs on {}, not {}",
        zone.local(change).strftime("%F"),
        date_and_time(&zone.local(run)),
        before.to_datetime(run).strftime("%R"),
    );
    if let Ok(local) = local {
        message += &format!("; `CRON_TZ={zone} {local}` keeps the local time");
    }
    Some(Warning::new(Code::Drift, message))
}

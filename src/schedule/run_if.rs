//! The shell line that tells a wanted run from an idle one.
//!
//! Routine files send this text to the service, so any change to it shows in every user's plan.

use super::{Condition, Cron, DateRule, Nth, Period, Set, Zone};

/// The shell variables that the conditions may use. `today` is split into fields in UTC, where
/// every day has 24 hours.
const VARIABLES: [(&str, &str); 7] = [
    ("ymd", "$(date -ud $today +%Y%m%d)"),
    ("year", "$(date -ud $today +%Y)"),
    ("month", "$(date -ud $today +%-m)"),
    ("day", "$(date -ud $today +%-d)"),
    ("weekday", "$(date -ud $today +%w)"),
    ("from_end", "$(date -ud \"${today%-*}-01 +1 month -${today##*-} days\" +%-d)"),
    ("epoch_day", "$(date -ud $today +%s) && epoch_day=$((epoch_day / 86400))"),
];

/// A line for `sh` and GNU `date`. It exits 0 if a run of `cron` is on one of the wanted dates, 1 if
/// it is not, and 2 if the machine cannot tell.
pub(super) fn line(wanted: &DateRule, cron: Cron, zone: &Zone) -> String {
    let test = date_test(wanted, cron);
    // A run in the day's last hour may start after midnight.
    let earlier = match cron.minute {
        minute @ 1.. if cron.hours.contains(23) => format!(" -d '{minute} minutes ago'"),
        _ => String::new(),
    };

    // Without the zone's file, `date` silently gives UTC, which itself needs no file.
    let name = zone.current_name();
    let zone_file = (!zone.is_utc())
        .then(|| format!("ls \"${{TZDIR:-/usr/share/zoneinfo}}/{name}\" >/dev/null"));
    let today = format!("today=$(TZ={name} date{earlier} +%F)");
    let steps: Vec<_> = zone_file.into_iter().chain([today]).chain(variables(&test)).collect();
    // In a subshell, `exit` does not end the agent's own shell.
    format!("({} || exit 2; [ $(({test})) = 1 ])", steps.join(" && "))
}

/// Shell arithmetic that gives 1 if a run of `cron` is on one of the wanted dates.
pub(super) fn date_test(wanted: &DateRule, cron: Cron) -> String {
    let lost = |name, wanted, sent: Set| (!sent.is_subset(wanted)).then(|| is_among(name, wanted));
    let days = lost("day", wanted.calendar.days, cron.calendar.days);
    let weekdays = lost("weekday", wanted.calendar.weekdays, cron.calendar.weekdays);
    let tests = days.into_iter().chain(weekdays).chain(wanted.conditions.iter().map(test));
    Vec::from_iter(tests).join(" && ")
}

/// The assignments of the variables that `test` uses.
pub(super) fn variables(test: &str) -> Vec<String> {
    let names: Vec<_> = test.split(|c: char| !c.is_ascii_lowercase() && c != '_').collect();
    let used = VARIABLES.iter().filter(|(name, _)| names.contains(name));
    used.map(|(name, value)| format!("{name}={value}")).collect()
}

/// Shell arithmetic that needs no brackets beside `&&`.
fn test(condition: &Condition) -> String {
    match *condition {
        Condition::Days(days) => is_among("day", days),
        Condition::Nth(ref places) => is_nth(places),
        Condition::NotNth(ref places) => format!("({}) == 0", is_nth(places)),
        Condition::NotOn { days, months } => {
            format!("({} && {}) == 0", is_among("month", months), is_among("day", days))
        }
        Condition::Cycle { length, period, first } => {
            let now = if period == Period::Month { "year * 12 + month" } else { "epoch_day" };
            let weeks = if period == Period::Week { " / 7" } else { "" };
            format!("({now} - {}){weeks} % {length} == 0", period.number(first))
        }
        Condition::From(first) => format!("ymd >= {}", first.strftime("%Y%m%d")),
        Condition::Until(last) => format!("ymd <= {}", last.strftime("%Y%m%d")),
    }
}

/// Lists the days that the places can fall on, for each group of weekdays that share them.
fn is_nth(places: &[Nth]) -> String {
    let mut cases = Vec::new();
    for (name, sign) in [("day", 1), ("from_end", -1)] {
        let places = places.iter().filter(|nth| nth.place.signum() == sign);
        let days_on =
            |weekday| Set::DAYS.filter(|day| places.clone().any(|nth| nth.falls_on(weekday, day)));
        let by_weekday = Vec::from_iter(Set::WEEK.iter().map(days_on));
        for (weekday, &days) in (0..).zip(&by_weekday) {
            let test = is_among(name, days);
            match Set::WEEK.filter(|other| by_weekday[other as usize] == days) {
                alike if days.is_empty() || alike.first() != weekday => {}
                Set::WEEK => cases.push(test),
                alike => cases.push(format!("{} && {test}", is_among("weekday", alike))),
            }
        }
    }
    any_of(cases)
}

fn is_among(name: &str, values: Set) -> String {
    let span = |(first, last)| match first {
        _ if first == last => format!("{name} == {first}"),
        1 if name != "weekday" => format!("{name} <= {last}"),
        _ => format!("{name} >= {first} && {name} <= {last}"),
    };
    any_of(values.spans().into_iter().map(span).collect())
}

fn any_of(tests: Vec<String>) -> String {
    match &*tests {
        [] => "0".to_owned(),
        [only] => only.clone(),
        _ => format!("({})", tests.join(" || ")),
    }
}

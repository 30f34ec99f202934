//! What a refusal offers keeps the zone, days, months and hours that were asked for.

use super::*;

/// Words, and the cron field that covers them.
const WEEKDAYS: [(&str, &str); 3] = [("", "*"), ("on weekdays", "1-5"), ("on Mon and Thu", "1,4")];
const MONTHS: [(&str, &str); 3] =
    [("", "*"), ("from June to August", "6-8"), ("in March and May", "3,5")];
const ZONES: [(&str, &str); 3] =
    [("", "Europe/Berlin"), ("Tokyo time", "Asia/Tokyo"), ("UTC", "UTC")];

/// The zone and the last four fields of each expression that the hint offers.
fn offered(typed: &str) -> Vec<String> {
    let hint = read(typed).unwrap_err().hint;
    let quoted = hint.split('`').skip(1).step_by(2).filter(|offer| *offer != "cron --any");
    let without_minute = |part: Part| {
        format!("{} {}", part.zone(), part.cron_fields().unwrap().split_once(' ').unwrap().1)
    };
    quoted.map(|offer| without_minute(read(offer).unwrap())).collect()
}

#[test]
fn an_offer_changes_only_what_cron_cannot_say() {
    let mut rng = fastrand::Rng::with_seed(4);
    let dates = [
        ("every other Friday", "*", "5"),
        ("every 3 weeks on Mon and Thu", "*", "1,4"),
        ("first Monday of the month", "*", "1"),
        ("last Sunday of the month", "*", "0"),
        ("first business day of the month", "1-3", "*"),
        ("every 3 days", "*", "*"),
        ("weekdays starting 2027-02-01", "*", "1-5"),
    ];
    for _ in 0..200 {
        let [(on_days, weekdays), (in_months, months), (in_zone, zone)] =
            [WEEKDAYS, MONTHS, ZONES].map(|choices| rng.choice(choices).unwrap());
        let (step, first, last) = (rng.u8(1..60), rng.u8(7..12), rng.u8(14..22));
        let offered_for = |typed: String| offered(&format!("{typed} {in_months} {in_zone}"));
        let line = |hours: String| format!("{zone} {hours} * {months} {weekdays}");

        // Runs that are too close become hourly ones.
        let hourly = [line(format!("{first}-{last}"))];
        let english = format!("every {step} minutes {on_days} from {first}:00 to {last}:00");
        assert_eq!(offered_for(english), hourly);
        let cron = format!("CRON_TZ={zone} */{step} {first}-{last} * {months} {weekdays}");
        assert_eq!(offered(&cron), hourly);

        // Different minutes become an expression each.
        let each = [first, last].map(|hour| line(hour.to_string()));
        assert_eq!(offered_for(format!("daily {on_days} at {first}:10 and {last}:40")), each);

        // Dates that cron cannot pick become the fewest that it can.
        let (on_dates, days, weekdays) = rng.choice(dates).unwrap();
        let fewest = [format!("{zone} {last} {days} {months} {weekdays}")];
        assert_eq!(offered_for(format!("{on_dates} at {last}:20")), fewest);
    }
}

//! The rule for time zones: "UTC", "PT", "Europe/Berlin", "New York time".

use std::str::FromStr;

use jiff::Timestamp;

use super::token::HOUR_SUFFIXES;
use super::words::Words;
use crate::error::Problem;
use crate::schedule::phrase::syntax::ZoneName;
use crate::schedule::{Refusal, Zone};
use crate::text::cited;

const NAMES: &[(&str, &str)] = &[
    ("utc|gmt|z|zulu", "UTC"),
    ("pt|us pacific|pacific", "America/Los_Angeles"),
    ("mt|us mountain|mountain", "America/Denver"),
    ("central european", "Europe/Berlin"),
    ("ct|us central|central", "America/Chicago"),
    ("et|us eastern|eastern", "America/New_York"),
    ("hst|hawaii", "Pacific/Honolulu"),
    ("uk|british", "Europe/London"),
    ("india|indian", "Asia/Kolkata"),
    ("china|beijing", "Asia/Shanghai"),
    ("jst|japan", "Asia/Tokyo"),
    ("kst|korea", "Asia/Seoul"),
    ("msk", "Europe/Moscow"),
    ("hkt", "Asia/Hong_Kong"),
    ("sgt", "Asia/Singapore"),
];

/// Each of these names winter or summer time, but people use it all year.
const SEASONAL: &[(&str, &str)] = &[
    ("pst|pdt|pacific standard|pacific daylight", "America/Los_Angeles"),
    ("mdt|mountain daylight", "America/Denver"),
    ("cdt|central standard|central daylight", "America/Chicago"),
    ("est|edt|eastern standard|eastern daylight", "America/New_York"),
    ("cet|cest", "Europe/Berlin"),
    ("aedt", "Australia/Sydney"),
    ("nzst|nzdt", "Pacific/Auckland"),
];

const AMBIGUOUS: &[(&str, &[&str])] = &[
    ("cst", &["America/Chicago", "Asia/Shanghai"]),
    ("mst|mountain standard", &["America/Denver", "America/Phoenix"]),
    ("ist", &["Asia/Kolkata", "Europe/Dublin", "Asia/Jerusalem"]),
    ("bst", &["Europe/London", "Asia/Dhaka"]),
    ("eet|eest", &["Europe/Athens", "Africa/Cairo"]),
    ("ast", &["America/Halifax", "Asia/Riyadh"]),
    ("aest", &["Australia/Sydney", "Australia/Brisbane"]),
];

pub(super) fn zone(words: &mut Words) -> Option<()> {
    const OWN: &str = "my local time zone|my local timezone|my local time|local time zone|\
        local timezone|local time|my time zone|my timezone|my time|local";
    const STATED: &str =
        "my time zone is|my timezone is|my local time zone is|my local timezone is";
    // A zone with summer time has clock changes however far ahead one looks.
    const YEAR_2040: Timestamp = Timestamp::constant(2_208_988_800, 0);
    if !words.optional("in").skip(STATED) && words.skip(OWN) {
        return Some(());
    } else if words.skip("time zone|timezone|tz") {
        words.skip(":|=|is");
    }
    let name = name(words)?;
    // "Korea Standard Time" is the clock of Korea, but "GMT Standard Time" is that of London.
    let has_one_season =
        |zone: &Zone| !zone.is_utc() && zone.next_offset_change(YEAR_2040).is_none();
    if matches!(&name, ZoneName::Known(zone, _) if has_one_season(zone)) {
        words.skip("standard");
    }
    words.optional("time zone|timezone|time").zones.push(name);
    Some(())
}

fn name(words: &mut Words) -> Option<ZoneName> {
    let start = words.position;
    let is_iana_name = |word: &str| word.contains('/') && word.starts_with(char::is_alphabetic);
    let (zone, remark) = if let Some(offset) = words.attempt(offset) {
        let hint = "name a place, as in `America/St_Johns`";
        let unknown =
            Refusal::invalid(format!("no zone stays at {}", cited(words.since(start))), hint);
        (words.accept(at_offset(&offset).ok_or(unknown))?, None)
    } else if let Some(zones) = words.one_of(AMBIGUOUS) {
        return Some(ZoneName::Ambiguous(words.since(start).to_owned(), zones));
    } else if let Some(name) = words.one_of(SEASONAL) {
        (Zone::named(name)?, Some(", whose clocks change with the season"))
    } else if let Some(name) = words.one_of(NAMES) {
        (Zone::named(name)?, None)
    } else if words.word(|word| is_iana_name(word).then_some(())).is_some() {
        (words.accept(Zone::find(words.since(start)).map_err(Refusal::from))?, None)
    } else {
        (city(words)?, Some(""))
    };
    let read_as =
        remark.map(|remark| format!("{} is read as {zone}{remark}", cited(words.since(start))));
    Some(ZoneName::Known(zone, read_as))
}

/// Only an IANA name is accepted. For "PST" or "UTC+2", the hint gives the name to write.
impl FromStr for Zone {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        Self::find(typed.trim()).map_err(|problem| {
            let mut words = Words::new(typed);
            match name(&mut words).filter(|_| words.optional("time").is_at_end()) {
                Some(ZoneName::Known(zone, _)) => {
                    Problem { hint: format!("did you mean `{zone}`?"), ..problem }
                }
                _ => problem,
            }
        })
    }
}

/// The "+2" of "UTC+2" or "UTC +2".
fn offset(words: &mut Words) -> Option<String> {
    let joined = |word: &str| {
        let rest = word.strip_prefix("utc").or(word.strip_prefix("gmt"))?;
        rest.starts_with(['+', '-']).then(|| rest.to_owned())
    };
    words.word(joined).or_else(|| {
        let sign = words.one_of(&[("utc +|gmt +", '+'), ("utc -|gmt -", '-')])?;
        let is_hours = |word: &str| word.starts_with(|c: char| c.is_ascii_digit());
        let hours = words.word(|word| is_hours(word).then(|| format!("{sign}{word}")));
        hours.filter(|_| !words.is_next(HOUR_SUFFIXES))
    })
}

/// The sign is reversed in the names of these zones: UTC+2 is `Etc/GMT-2`.
fn at_offset(signed: &str) -> Option<Zone> {
    let hours = signed.strip_suffix(":00").unwrap_or(signed).parse::<i8>();
    // Part-hour offsets have no such zone, but these places keep theirs all year.
    Zone::named(match &*signed.replace("+0", "+") {
        "+3:30" => "Asia/Tehran",
        "+4:30" => "Asia/Kabul",
        "+5:30" => "Asia/Kolkata",
        "+5:45" => "Asia/Kathmandu",
        "+6:30" => "Asia/Yangon",
        "+9:30" => "Australia/Darwin",
        _ => return Zone::named(&format!("Etc/GMT{:+}", -i16::from(hours.ok()?))),
    })
}

fn city(words: &mut Words) -> Option<Zone> {
    const MAX_WORDS: isize = 3;
    let name = |length| (0..length).map(|ahead| words.peek(ahead)).collect::<Vec<_>>().join(" ");
    // Some cities are everyday words, so one counts only where a zone is expected.
    let is_expected = !words.peek(-1).starts_with(char::is_alphabetic)
        || matches!(words.peek(-1), "am" | "pm" | "noon" | "midnight" | "in" | "is" | "timezone");
    let is_word = |ahead: &isize| words.peek(*ahead).starts_with(char::is_alphabetic);
    let longest = (0..MAX_WORDS).take_while(is_word).last()? + 1;
    let (name, zone) = (1..=longest)
        .rev()
        .filter(|length| is_expected || matches!(words.peek(*length), "time" | "standard" | ""))
        .map(name)
        .find_map(|name| Zone::of_city(&name).map(|zone| (name, zone)))?;
    words.skip(&name).then_some(zone)
}

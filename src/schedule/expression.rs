//! Reading five-field cron, whose fields croner expands. Where dialects disagree, this refuses.

use croner::parser::CronParser;
use croner::{CronComponent, CronPattern};

use self::Field::{Day, Hour, Minute, Month, Weekday};
use super::{Calendar, Cron, Minutes, Reading, Refusal, Result, Set, Timing, Zone};
use crate::suggest;
use crate::text::{cited, counted};
use crate::warning::Code;

const MACROS: [(&str, &str); 7] = [
    ("@hourly", "0 * * * *"),
    ("@daily", "0 0 * * *"),
    ("@midnight", "0 0 * * *"),
    ("@weekly", "0 0 * * 0"),
    ("@monthly", "0 0 1 * *"),
    ("@yearly", "0 0 1 1 *"),
    ("@annually", "0 0 1 1 *"),
];

/// Whether this is an attempt at cron, however broken, rather than English.
pub(super) fn looks_like_cron(typed: &str) -> bool {
    let is_numeric = |field: &str| {
        let is_wordy = field.contains(|c: char| c.is_alphabetic() || c == ':');
        !is_wordy && !field.ends_with(',') && field != "-"
    };
    let fields = Vec::from_iter(typed.split_whitespace());
    match (&*fields, fields.iter().filter(|field| **field == "*").count()) {
        ([only], _) if only.starts_with('@') => true,
        (["@every", ..], _) | (_, 2..) => true,
        ([a, b, c, ..], _) if [*a, b, c].into_iter().all(is_numeric) => true,
        _ => typed.contains('*') && is_numeric(fields[0]),
    }
}

/// Whether the text uses only syntax that the service is known to read.
pub(super) fn is_portable(typed: &str) -> bool {
    let mut fields = typed.split_whitespace().skip_while(|field| field.starts_with("CRON_TZ="));
    let is_plain = |field: &str| field.chars().all(|c| c.is_ascii_digit() || "*,-/".contains(c));
    fields.clone().all(is_plain) && fields.nth(4).is_some_and(|weekday| !weekday.contains('7'))
}

/// Gives one line for each minute.
pub(super) fn parse(typed: &str, reading: &mut Reading) -> Result<Vec<Timing>> {
    let expanded = MACROS.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed));
    if expanded.is_none() && typed.starts_with('@') {
        let hint = suggest::hint(typed, &MACROS.map(|(name, _)| name));
        return Err(Refusal::quoting(typed, "is not a schedule", hint));
    }
    let fields = Vec::from_iter(expanded.map_or(typed, |(_, fields)| fields).split_whitespace());
    let [minute, hour, day, month, weekday] = *fields else {
        let fault = format!("has {}, and cron has 5", counted(fields.len(), "field"));
        return Err(Refusal::quoting(typed, &fault, field_count_hint(&fields)));
    };
    let (minutes, hours) = (Minute.values(minute)?, Hour.values(hour)?);
    let calendar = calendar([day, month, weekday], reading)?;
    let cron = Cron { minute: minutes.first(), hours, calendar };
    let nearest = || calendar.require_a_date().ok().map(|()| cron.quoted(reading.named.as_ref()));
    reading.limits.check_gap(shortest_gap(minutes, hours) * 60, nearest)?;
    reading.limits.check_parts(minutes.len())?;
    calendar.require_a_date()?;
    let steps = [Minute, Hour, Day, Month, Weekday].into_iter().zip(fields);
    for message in steps.filter_map(|(field, typed)| field.uneven_step(typed)) {
        reading.warn(Code::UnevenStep, message);
    }
    let line = |minute| Timing::Repeating(Cron { minute, ..cron }, calendar.into());
    Ok(minutes.iter().map(line).collect())
}

fn field_count_hint(fields: &[&str]) -> String {
    let is_split = |field: &&str| field.ends_with([',', '-', '=']) || field.starts_with([',', '-']);
    let extra = fields.get(5).copied().unwrap_or_default();
    if let Some(zone) = extra.rsplit('=').next().and_then(Zone::named) {
        format!("put the zone first, as `CRON_TZ={zone}`")
    } else if fields.len() > 5 && fields[..5].iter().any(is_split) {
        "leave out the spaces within a field, as in `9,17` or `CRON_TZ=UTC`".to_owned()
    } else if extra.starts_with(['#', '/', '.', '~']) || fields.len() > 7 {
        "give the five fields alone, without a command or comment".to_owned()
    } else {
        "write minute, hour, day of month, month and weekday, with no seconds or year, as in `7 9 * * 1-5`".to_owned()
    }
}

/// The shortest time between two runs, or an hour if that is less.
fn shortest_gap(minutes: Set, hours: Set) -> Minutes {
    let has_neighbours = hours.iter().any(|hour| hours.contains((hour + 1) % 24));
    let later = minutes.iter().skip(1).chain(has_neighbours.then(|| minutes.first() + 60));
    minutes.iter().zip(later).map(|(a, b)| Minutes::from(b - a)).fold(60, Ord::min)
}

/// Reads the day fields, and refuses those that different implementations read differently.
fn calendar([day, month, weekday]: [&str; 3], reading: &mut Reading) -> Result<Calendar> {
    let (days, months) = (Day.values(day)?, Month.values(month)?);
    let calendar = Calendar { days, months, weekdays: Weekday.values(weekday)? };
    let is_wildcard = |field| matches!(field, "*" | "?");
    for (field, other, values) in [(day, weekday, days), (weekday, day, calendar.weekdays)] {
        if field.len() > 1 && field.contains(['*', '?']) && !is_wildcard(other) {
            let (field, other) = (cited(field), cited(other));
            let fault = "some crons need both to match and some need either";
            let list = format!("write `{values}` for {field} to run on either");
            let hint = format!("put `*` in one of the two day fields, or {list}");
            return Err(Refusal::invalid(format!("with {field} beside {other}, {fault}"), hint));
        }
    }
    for item in weekday.split(',').filter(|item| !item.contains(['*', '?', '-'])) {
        let Some((start, _)) = item.split_once('/') else { continue };
        let values = Weekday.values(item)?;
        if values.contains(0) && !Weekday.values(start)?.contains(0) {
            let fault = "reaches Sunday in some crons and not in others";
            let others = values.without(Set::of(0));
            let hint = format!("list the days: `{others}`, or `{values}` with Sunday");
            return Err(Refusal::quoting(item, fault, hint));
        }
    }
    if is_wildcard(day) || is_wildcard(weekday) || calendar.is_day_or_weekday() {
        return Ok(calendar);
    }
    // Either field may match, and one of them always does.
    let every_day = Calendar { months, ..Calendar::DAILY };
    if calendar != every_day {
        let full = cited(if days == Set::DAYS { day } else { weekday });
        let message = format!(
            "cron runs when the day of the month OR the weekday matches, and {full} matches every day; write `*` there to let the other decide"
        );
        reading.warn(Code::DayOrWeekday, message);
    }
    Ok(every_day)
}

/// In the order in which cron writes them.
#[derive(Clone, Copy, strum::Display)]
#[strum(serialize_all = "lowercase")]
enum Field {
    Minute,
    Hour,
    #[strum(serialize = "day of the month")]
    Day,
    Month,
    Weekday,
}

impl Field {
    /// Its values, those in words, and the period after which a step starts again.
    fn range(self) -> (Set, &'static str, &'static str) {
        match self {
            Minute => (Set::range(0, 59), "0 to 59", "hour"),
            Hour => (Set::HOURS, "0 to 23", "day"),
            Day => (Set::DAYS, "1 to 31", "month"),
            Month => (Set::MONTHS, "1 to 12 or JAN to DEC", "year"),
            Weekday => (Set::WEEK, "0 to 7 or SUN to SAT", "week"),
        }
    }

    fn values(self, typed: &str) -> Result<Set> {
        let component = self.expanded(typed).ok_or_else(|| self.refusal(typed))?;
        if component.has_modifiers() {
            return Err(Refusal::quoting(
                typed,
                "is not standard cron, and the service is not known to read it",
                "give it to `cron --any` in English, with words such as `first Monday` or `last day of the month`",
            ));
        }
        Ok(component.values().into_iter().map(|value| value as i8).collect())
    }

    /// croner gets one field at a time, so that an error can name the field.
    fn expanded(self, typed: &str) -> Option<CronComponent> {
        // croner reads `+` as "and" and `/2` as `*/2`, and folds letters such as `ſ` into ASCII.
        let lacks_start = typed.split(',').any(|item| item.starts_with('/'));
        if typed.contains('+') || !typed.is_ascii() || lacks_start {
            return None;
        }
        let mut fields = ["*"; 5];
        fields[self as usize] = typed;
        let cron = CronParser::builder().sloppy_ranges(true).build().parse(&fields.join(" "));
        let CronPattern { minutes, hours, days, months, days_of_week, .. } = cron.ok()?.pattern;
        [minutes, hours, days, months, days_of_week].into_iter().nth(self as usize)
    }

    fn refusal(self, typed: &str) -> Refusal {
        let (all, allowed, cycle) = self.range();
        let is_wrong = |item: &&str| !item.is_empty() && self.expanded(item).is_none();
        let item = typed.split(',').find(is_wrong).unwrap_or(typed);
        let value = |end: &str| Some(*self.expanded(end)?.values().first()? as i8);
        let ends = item.split_once('-').and_then(|(first, last)| value(first).zip(value(last)));
        if let Some((first, last)) = ends.filter(|(a, b)| a > b && !item.contains('/')) {
            let list = all.wrapping_range(first, last);
            return Refusal::invalid(
                format!("the range {} runs backwards, which not every cron reads", cited(item)),
                format!("to go round the end of the {cycle}, write `{list}`"),
            );
        }
        let hint = format!("use {allowed}, `*`, a list (`1,3`), a range (`1-5`) or a step (`*/2`)");
        Refusal::quoting(item, &format!("is not a valid {self}"), hint)
    }

    fn uneven_step(self, typed: &str) -> Option<String> {
        let ((range, step), (all, _, cycle)) = (typed.split_once('/')?, self.range());
        let (step, values): (usize, _) = (step.parse().ok()?, self.values(typed).ok()?);
        let covers_cycle = !range.contains('-') || self.values(range) == Ok(all);
        // Months differ in length, so no step divides them all.
        let divides = step == 1 || all != Set::DAYS && all.len().is_multiple_of(step);
        let how = format!("it starts again each {cycle}, so the {self} is always one of {values}");
        (covers_cycle && !divides)
            .then(|| format!("{} does not divide the {cycle}: {how}", cited(typed)))
    }
}

//! Reading five-field cron. croner expands the fields; where dialects disagree, this refuses.

use croner::parser::CronParser;
use croner::{CronComponent, CronPattern};

use super::Zone;
use super::calendar::Calendar;
use super::cron::Cron;
use super::refusal::Refusal;
use super::set::Set;
use super::warning::{Warning, WarningCode};
use crate::text::{self, cited};

/// Splits off a leading `CRON_TZ=Europe/Berlin`.
pub(super) fn split_zone(typed: &str) -> Result<(Option<Zone>, &str), Refusal> {
    let (first, rest) = typed.split_once(char::is_whitespace).unwrap_or((typed, ""));
    match first.split_once('=') {
        Some((key, name)) if ["CRON_TZ", "TZ"].contains(&&*key.to_ascii_uppercase()) => {
            Ok((Some(name.parse()?), rest.trim_start()))
        }
        _ => Ok((None, typed)),
    }
}

/// Whether this is an attempt at cron, however broken, rather than English.
pub(super) fn is_meant(typed: &str) -> bool {
    let is_numeric = |field: &str| {
        !field.contains(|c: char| c.is_alphabetic() || c == ':') && !field.ends_with(',')
    };
    let fields: Vec<_> = typed.split_whitespace().collect();
    match *fields {
        [only] if only.starts_with('@') => true,
        [a, b, c, ..] if [a, b, c].into_iter().all(is_numeric) => true,
        [first, ..] => {
            typed.contains('*') && (is_numeric(first) || fields.len() == 5 && first.len() == 1)
        }
        [] => false,
    }
}

pub(super) fn parse(typed: &str) -> Result<(Cron, Vec<Warning>), Refusal> {
    let fields: Vec<_> = spelled_out(typed)?.split_whitespace().collect();
    let [minute, hour, day, month, weekday] = *fields else {
        return Err(Refusal::invalid(
            format!(
                "{} has {}, and cron has 5",
                cited(typed),
                text::counted(fields.len(), "field")
            ),
            "write minute, hour, day of month, month and weekday, with no seconds or year, as in `7 9 * * 1-5`",
        ));
    };
    let (minutes, hours) = (MINUTE.values(minute)?, HOUR.values(hour)?);
    let mut calendar = Calendar {
        days: DAY.values(day)?,
        months: MONTH.values(month)?,
        weekdays: WEEKDAY.values(weekday)?,
    };
    refuse_disputed(day, weekday, calendar)?;
    let is_open = |field| matches!(field, "*" | "?");
    if !is_open(day) && !is_open(weekday) && !calendar.is_day_or_weekday() {
        // Either field may match, and one of them always does.
        calendar = Calendar { months: calendar.months, ..Calendar::DAILY };
    }
    let cron =
        Cron { minute: only_minute(minutes, hours)?, hours, calendar: calendar.unless_empty()? };
    let steps = [MINUTE, HOUR, DAY, MONTH, WEEKDAY].into_iter().zip(fields);
    Ok((cron, steps.filter_map(|(field, typed)| field.uneven_step(typed)).collect()))
}

/// Whether the text keeps to what the service is known to read.
pub(super) fn is_portable(typed: &str) -> bool {
    let mut fields = typed.split_whitespace().skip_while(|field| field.starts_with("CRON_TZ="));
    let is_plain = |field: &str| field.chars().all(|c| c.is_ascii_digit() || "*,-/".contains(c));
    fields.clone().all(is_plain) && fields.nth(4).is_some_and(|weekday| !weekday.contains('7'))
}

fn spelled_out(typed: &str) -> Result<&str, Refusal> {
    const MACROS: [(&str, &str); 7] = [
        ("@hourly", "0 * * * *"),
        ("@daily", "0 0 * * *"),
        ("@midnight", "0 0 * * *"),
        ("@weekly", "0 0 * * 0"),
        ("@monthly", "0 0 1 * *"),
        ("@yearly", "0 0 1 1 *"),
        ("@annually", "0 0 1 1 *"),
    ];
    match MACROS.iter().find(|(name, _)| name.eq_ignore_ascii_case(typed)) {
        Some((_, fields)) => Ok(fields),
        None if typed.starts_with('@') => Err(Refusal::invalid(
            format!("{} is not a schedule", cited(typed)),
            text::suggestion(typed, &MACROS.map(|(name, _)| name)),
        )),
        None => Ok(typed),
    }
}

fn only_minute(minutes: Set, hours: Set) -> Result<i8, Refusal> {
    minutes.only().ok_or_else(|| {
        let has_neighbours = hours.iter().any(|hour| hours.contains((hour + 1) % 24));
        let in_next_hour = minutes.iter().next().filter(|_| has_neighbours).map(|first| first + 60);
        let later = minutes.iter().skip(1).chain(in_next_hour);
        let gap = minutes.iter().zip(later).map(|(a, b)| b - a).min().unwrap_or_default();
        Refusal::too_frequent(&text::counted(gap as usize, "minute"))
    })
}

fn refuse_disputed(day: &str, weekday: &str, calendar: Calendar) -> Result<(), Refusal> {
    for (field, other, values) in [(day, weekday, calendar.days), (weekday, day, calendar.weekdays)]
    {
        if field.len() > 1 && field.contains(['*', '?']) && !matches!(other, "*" | "?") {
            return Err(Refusal::invalid(
                format!(
                    "with {} beside {}, some crons need both to match and some need either",
                    cited(field),
                    cited(other)
                ),
                format!(
                    "put `*` in one of the two day fields, or write `{values}` for {} to run on either",
                    cited(field)
                ),
            ));
        }
    }
    for item in weekday.split(',') {
        let Some((start, _)) = item.split_once('/').filter(|_| !item.contains(['*', '?', '-']))
        else {
            continue;
        };
        let values = WEEKDAY.values(item)?;
        if values.contains(0) && !WEEKDAY.values(start)?.contains(0) {
            return Err(Refusal::invalid(
                format!("{} reaches Sunday in some crons and not in others", cited(item)),
                format!(
                    "list the days: `{}`, or `{values}` with Sunday",
                    values.without(Set::of(0))
                ),
            ));
        }
    }
    Ok(())
}

struct Field {
    position: usize,
    name: &'static str,
    allowed: &'static str,
    all: Set,
    /// The period after which a step starts again.
    cycle: &'static str,
    component: fn(&CronPattern) -> &CronComponent,
}

const MINUTE: Field = Field {
    position: 0,
    name: "minute",
    allowed: "0 to 59",
    all: Set::range(0, 59),
    cycle: "hour",
    component: |pattern| &pattern.minutes,
};
const HOUR: Field = Field {
    position: 1,
    name: "hour",
    allowed: "0 to 23",
    all: Set::HOURS,
    cycle: "day",
    component: |pattern| &pattern.hours,
};
const DAY: Field = Field {
    position: 2,
    name: "day of the month",
    allowed: "1 to 31",
    all: Set::DAYS,
    cycle: "month",
    component: |pattern| &pattern.days,
};
const MONTH: Field = Field {
    position: 3,
    name: "month",
    allowed: "1 to 12 or JAN to DEC",
    all: Set::MONTHS,
    cycle: "year",
    component: |pattern| &pattern.months,
};
const WEEKDAY: Field = Field {
    position: 4,
    name: "weekday",
    allowed: "0 to 7 or SUN to SAT",
    all: Set::WEEK,
    cycle: "week",
    component: |pattern| &pattern.days_of_week,
};

impl Field {
    fn values(&self, typed: &str) -> Result<Set, Refusal> {
        match self.expanded(typed) {
            Some(component) if component.has_modifiers() => Err(Refusal::invalid(
                format!(
                    "{} is not standard cron, and the service is not known to read it",
                    cited(typed)
                ),
                "use fixed days, such as `28` or `1-7`, and have the prompt stop unless today is the right one",
            )),
            Some(component) => {
                Ok(component.values().into_iter().map(|value| value as i8).collect())
            }
            None => Err(self.refusal(typed)),
        }
    }

    /// One field at a time, so that an error can name it.
    fn expanded(&self, typed: &str) -> Option<CronComponent> {
        // croner reads `+` as "and" and `/2` as `*/2`, and folds letters such as `ſ` into ASCII.
        let lacks_start = typed.split(',').any(|item| item.starts_with('/'));
        if typed.contains('+') || !typed.is_ascii() || lacks_start {
            return None;
        }
        let mut fields = ["*"; 5];
        fields[self.position] = typed;
        let cron =
            CronParser::builder().sloppy_ranges(true).build().parse(&fields.join(" ")).ok()?;
        Some((self.component)(&cron.pattern).clone())
    }

    fn refusal(&self, typed: &str) -> Refusal {
        let item = typed
            .split(',')
            .find(|item| !item.is_empty() && self.expanded(item).is_none())
            .unwrap_or(typed);
        let value = |end| {
            self.expanded(end)
                .filter(|_| !end.contains('/'))?
                .values()
                .first()
                .map(|value| *value as i8)
        };
        match item.split_once('-').and_then(|(first, last)| value(first).zip(value(last))) {
            Some((first, last)) if first > last => Refusal::invalid(
                format!("the range {} runs backwards, which not every cron reads", cited(item)),
                format!(
                    "to go round the end of the {}, write `{}`",
                    self.cycle,
                    self.all.arc(first, last)
                ),
            ),
            _ => Refusal::invalid(
                format!("{} is not a valid {}", cited(item), self.name),
                format!(
                    "use {}, `*`, a list (`1,3`), a range (`1-5`) or a step (`*/2`)",
                    self.allowed
                ),
            ),
        }
    }

    fn uneven_step(&self, typed: &str) -> Option<Warning> {
        let (range, step) = typed.split_once('/')?;
        let step: usize = step.parse().ok()?;
        let is_endless = !range.contains('-') || self.values(range) == Ok(self.all);
        // Months differ in length, so no step divides them all.
        let divides = step == 1 || self.all != Set::DAYS && self.all.len().is_multiple_of(step);
        (is_endless && !divides).then(|| {
            let Self { cycle, name, .. } = self;
            let values = self.values(typed).unwrap_or_default();
            let message = format!("{} does not divide the {cycle}: it starts again each {cycle}, so the {name} is always one of {values}", cited(typed));
            Warning::new(WarningCode::UnevenStep, message)
        })
    }
}

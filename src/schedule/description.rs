//! Times, dates and schedules in words. Labels are made of these, and tell live routines apart.

use jiff::ZonedDateTime;
use jiff::civil::Date;

use super::{Calendar, Condition, Cron, DateRule, Minutes, Nth, Period, Set};

pub(super) const WEEKDAYS: [&str; 7] =
    ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
pub(super) const MONTHS: [&str; 12] = [
    "January",
    "February",
    "March",
    "April",
    "May",
    "June",
    "July",
    "August",
    "September",
    "October",
    "November",
    "December",
];

impl Cron {
    /// "At 09:00, Monday to Friday"
    pub(super) fn description(self, wanted: &DateRule) -> String {
        let times = self.times();
        let is_enough = times.starts_with("Every") && *wanted == Calendar::DAILY.into();
        if is_enough { times } else { format!("{times}, {}", wanted.description()) }
    }

    fn times(self) -> String {
        let time = |hour| format!("{hour:02}:{:02}", self.minute);
        let range = |(first, last)| format!("from {} to {}", time(first), time(last));
        // On chosen days, a range past midnight would seem to reach into the next one.
        let unbroken =
            self.hours.wrapping_ends(Set::HOURS).filter(|_| self.calendar == Calendar::DAILY);
        // "From 12:00 to 10:00" would seem to end in the evening.
        if let Some(ends) = unbroken.filter(|ends| *ends != (12, 10)) {
            return format!("Every hour {}", range(ends));
        } else if self.is_hourly() {
            return format!("Every hour at :{:02}", self.minute);
        } else if let Some(step @ 2..) = self.hours.step()
            && let [first, _, _, _, .., last] = *Vec::from_iter(self.hours.iter())
        {
            return format!("Every {step} hours {}", range((first, last)));
        }
        let (alone, ranges): (Vec<_>, _) =
            self.hours.spans().into_iter().partition(|(a, b)| a == b);
        let alone = join_with_and(alone.into_iter().map(|(hour, _)| time(hour)));
        match (&*alone, &*join_with_and(ranges.into_iter().map(range))) {
            (alone, "") => format!("At {alone}"),
            ("", ranges) => format!("Every hour {ranges}"),
            (alone, ranges) => format!("At {alone}, and hourly {ranges}"),
        }
    }
}

impl DateRule {
    /// "every Friday, through Friday 5 March 2027"
    pub(super) fn description(&self) -> String {
        use Condition::{Cycle, Nth};
        let Calendar { months, weekdays, .. } = self.calendar;
        let mut clauses = vec![self.calendar.description()];
        for condition in &self.conditions {
            let words = condition.description();
            match (condition, clauses[0].strip_prefix("every day")) {
                // "Every day" would contradict a condition that picks the days itself.
                (Nth(_) | Cycle { period: Period::Day, .. }, Some(rest)) => {
                    clauses[0] = words + rest
                }
                (Cycle { period: Period::Week, .. }, _) if months == Set::MONTHS => {
                    let days = weekly(weekdays);
                    clauses[0] = format!("{words} on {}", days.trim_start_matches("every "));
                }
                (Cycle { period: Period::Month, .. }, _) => {
                    clauses[0] = clauses[0].replace("of every month", "of the month");
                    clauses.push(words);
                }
                _ => clauses.push(words),
            }
        }
        clauses.join(", ")
    }
}

impl Calendar {
    fn description(self) -> String {
        let in_months = match self.months {
            Set::MONTHS => String::new(),
            months => format!(", in {}", month_names(months)),
        };
        let weekdays = weekly(self.weekdays);
        match (self.days, self.weekdays) {
            (Set::DAYS, Set::WEEK) => format!("every day{in_months}"),
            (Set::DAYS, _) => format!("{weekdays}{in_months}"),
            (_, Set::WEEK) if in_months.is_empty() => format!("on {}", self.dates_of_month()),
            (_, Set::WEEK) => format!("every year on {}", self.dates_of_month()),
            (days, _) => {
                format!("on the {} of the month and also {weekdays}{in_months}", ordinals(days))
            }
        }
    }

    /// "the 1st and 15th of every month"
    pub(super) fn dates_of_month(self) -> String {
        let months =
            if self.months == Set::MONTHS { "every month" } else { &month_names(self.months) };
        format!("the {} of {months}", ordinals(self.days))
    }
}

impl Condition {
    fn description(&self) -> String {
        let list = |places: &[Nth]| join_with_and(places.iter().map(place_name));
        match *self {
            Self::Days(days) => format!("if it is the {} of the month", ordinals(days)),
            Self::Nth(ref places) => format!("on the {} of the month", list(places)),
            Self::NotNth(ref places) => format!("except the {} of the month", list(places)),
            Self::NotOn { days, months } => {
                format!("except the {} of {}", ordinals(days), month_names(months))
            }
            Self::Cycle { length, period, .. } => format!("every {length} {period}s"),
            Self::From(first) => format!("starting {}", long_date(first)),
            Self::Until(last) => format!("through {}", long_date(last)),
        }
    }
}

/// "second Tuesday"
fn place_name(&Nth { place, among }: &Nth) -> String {
    let names = ["first", "second", "third", "fourth", "fifth"];
    let name = names.get(place.unsigned_abs() as usize - 1);
    let ordinal = name.map_or(with_suffix(place.abs()), |name| (*name).to_owned());
    let counted = match among {
        Set::WEEK => "day",
        Set::WORKING_WEEK => "weekday",
        _ => WEEKDAYS[among.first() as usize],
    };
    match place {
        -1 => format!("last {counted}"),
        ..0 => format!("{ordinal} last {counted}"),
        _ => format!("{ordinal} {counted}"),
    }
}

/// "09:00"
pub(super) fn clock_time(time: Minutes) -> String {
    format!("{:02}:{:02}", time / 60 % 24, time % 60)
}

/// "Friday 5 March 2027 at 09:00"
pub(super) fn date_and_time(local: &ZonedDateTime) -> String {
    let format = if local.second() == 0 { "%A %-d %B %Y at %R" } else { "%A %-d %B %Y at %T" };
    local.strftime(format).to_string()
}

/// "Friday 5 March 2027"
pub(super) fn long_date(date: Date) -> String {
    date.strftime("%A %-d %B %Y").to_string()
}

/// "Monday to Friday", "every Monday and Friday"
fn weekly(weekdays: Set) -> String {
    let range = |(a, b): (i8, i8)| format!("{} to {}", WEEKDAYS[a as usize], WEEKDAYS[b as usize]);
    weekdays.wrapping_ends(Set::WEEK).map_or_else(|| every_weekday_in(weekdays), range)
}

/// "every Monday and Friday", "every weekday"
pub(super) fn every_weekday_in(weekdays: Set) -> String {
    let from_monday = (1..=7).map(|day| day % 7).filter(|day| weekdays.contains(*day));
    let names = join_with_and(from_monday.map(|day| WEEKDAYS[day as usize].to_owned()));
    format!("every {}", if weekdays == Set::WORKING_WEEK { "weekday" } else { &names })
}

pub(super) fn month_names(months: Set) -> String {
    let spans = months.wrapping_ends(Set::MONTHS).map_or(months.spans(), |ends| vec![ends]);
    listed(spans, |month| MONTHS[month as usize - 1].to_owned())
}

/// "1st and 15th"
pub(super) fn ordinals(days: Set) -> String {
    listed(days.spans(), with_suffix)
}

/// "21st"
pub(super) fn with_suffix(number: i8) -> String {
    match (number / 10 % 10, number % 10) {
        (1, _) | (_, ..=0 | 4..) => format!("{number}th"),
        (_, last) => format!("{number}{}", ["st", "nd", "rd"][last as usize - 1]),
    }
}

fn listed(spans: Vec<(i8, i8)>, name: impl Fn(i8) -> String) -> String {
    let span = |(a, b)| if a == b { name(a) } else { format!("{} to {}", name(a), name(b)) };
    join_with_and(spans.into_iter().map(span))
}

/// "a, b and c"
pub(super) fn join_with_and(items: impl Iterator<Item = String>) -> String {
    let mut items = Vec::from_iter(items);
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

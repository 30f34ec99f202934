//! A schedule in words.

use jiff::ZonedDateTime;

use super::calendar::Calendar;
use super::cron::Cron;
use super::set::Set;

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
    pub(super) fn description(self) -> String {
        let (times, dates) = (self.times(), self.calendar.description());
        if times.starts_with("Every") && self.calendar.is_daily() {
            return times;
        }
        format!("{times}, {dates}")
    }

    fn times(self) -> String {
        let time = |hour| format!("{hour:02}:{:02}", self.minute);
        let every =
            |step| if step == 1 { "Every hour".to_owned() } else { format!("Every {step} hours") };
        let hours: Vec<_> = self.hours.iter().collect();
        // On chosen days, a range past midnight would seem to reach into the next one.
        let unbroken = self.hours.ends_of_arc(Set::HOURS).filter(|_| self.calendar.is_daily());
        // "From 12:00 to 10:00" would seem to end in the evening.
        if let Some((first, last)) = unbroken.filter(|ends| *ends != (12, 10)) {
            return format!("Every hour from {} to {}", time(first), time(last));
        }
        match (self.hours.step(), &*hours) {
            _ if self.is_hourly() => format!("Every hour at :{:02}", self.minute),
            (Some(step), &[first, _, _, _, .., last]) => {
                format!("{} from {} to {}", every(step), time(first), time(last))
            }
            _ => {
                let spans = self.hours.spans();
                let (alone, ranges): (Vec<_>, Vec<_>) = spans.iter().partition(|(a, b)| a == b);
                let alone = listed(alone.iter().map(|(hour, _)| time(*hour)).collect());
                let range =
                    |&(first, last): &(i8, i8)| format!("from {} to {}", time(first), time(last));
                match (&*alone, &*listed(ranges.iter().map(range).collect())) {
                    (alone, "") => format!("At {alone}"),
                    ("", ranges) => format!("Every hour {ranges}"),
                    (alone, ranges) => format!("At {alone}, and hourly {ranges}"),
                }
            }
        }
    }
}

impl Calendar {
    fn description(self) -> String {
        let season = match self.months {
            Set::MONTHS => String::new(),
            months => format!(", in {}", month_names(months)),
        };
        match (self.days, self.weekdays) {
            (Set::DAYS, Set::WEEK) => format!("every day{season}"),
            (Set::DAYS, weekdays) => format!("{}{season}", weekly(weekdays)),
            (_, Set::WEEK) if season.is_empty() => format!("on {}", self.dates_of_month()),
            (_, Set::WEEK) => format!("every year on {}", self.dates_of_month()),
            (days, weekdays) => {
                format!(
                    "on the {} of the month and also {}{season}",
                    ordinals(days),
                    weekly(weekdays)
                )
            }
        }
    }

    /// "the 1st and 15th of every month"
    pub(super) fn dates_of_month(self) -> String {
        let months = match self.months {
            Set::MONTHS => "every month".to_owned(),
            months => month_names(months),
        };
        format!("the {} of {months}", ordinals(self.days))
    }
}

/// "Friday 5 March 2027 at 09:00"
pub(super) fn moment(local: &ZonedDateTime) -> String {
    let format = if local.second() == 0 { "%A %-d %B %Y at %R" } else { "%A %-d %B %Y at %T" };
    local.strftime(format).to_string()
}

fn weekly(weekdays: Set) -> String {
    match weekdays.ends_of_arc(Set::WEEK) {
        Some((first, last)) => {
            format!("{} to {}", WEEKDAYS[first as usize], WEEKDAYS[last as usize])
        }
        None => every_one_of(weekdays),
    }
}

/// "every Monday and Friday", "every weekday"
pub(super) fn every_one_of(weekdays: Set) -> String {
    if weekdays == Set::WORKING_WEEK {
        return "every weekday".to_owned();
    }
    let from_monday = (1..=7).map(|day| day % 7).filter(|day| weekdays.contains(*day));
    format!("every {}", listed(from_monday.map(|day| WEEKDAYS[day as usize].to_owned()).collect()))
}

pub(super) fn month_names(months: Set) -> String {
    let name = |month: i8| MONTHS[month as usize - 1].to_owned();
    match months.ends_of_arc(Set::MONTHS) {
        Some((first, last)) => format!("{} to {}", name(first), name(last)),
        None => spans(months, name),
    }
}

pub(super) fn ordinals(days: Set) -> String {
    spans(days, |day| format!("{day}{}", ordinal_suffix(day as u32)))
}

pub(super) fn ordinal_suffix(number: u32) -> &'static str {
    match (number / 10 % 10, number % 10) {
        (1, _) | (_, 0 | 4..) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
    }
}

fn spans(set: Set, name: impl Fn(i8) -> String) -> String {
    let span = |(a, b)| if a == b { name(a) } else { format!("{} to {}", name(a), name(b)) };
    listed(set.spans().into_iter().map(span).collect())
}

/// "a, b and c"
fn listed(mut items: Vec<String>) -> String {
    let last = items.pop().unwrap_or_default();
    if items.is_empty() { last } else { format!("{} and {last}", items.join(", ")) }
}

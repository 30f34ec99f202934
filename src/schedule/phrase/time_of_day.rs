//! A time of day as it was typed, and whether it means am or pm.

use crate::schedule::description::clock_time;
use crate::schedule::{DAY, Minutes, Purpose, Reading, Refusal, Result};
use crate::text::cited;
use crate::warning::Code;

#[derive(Clone)]
pub(super) struct TimeOfDay {
    pub(super) hour: i64,
    /// Negative in "quarter to 5".
    pub(super) minute: i64,
    pub(super) notation: Notation,
    pub(super) part: Option<DayPart>,
    /// What was typed, for messages.
    pub(super) words: String,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Notation {
    Am,
    Pm,
    Midnight,
    /// "09:00", "17"
    TwentyFourHour,
    /// "9"
    Bare,
    /// "9:30"
    BareWithMinutes,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum DayPart {
    Morning,
    Afternoon,
    Evening,
    Night,
}

const NOON: Minutes = DAY / 2;
/// People who say "at 5" seldom mean the morning, and people who say "at 7" usually do.
const EARLIEST_BARE_HOUR: i64 = 7;

impl TimeOfDay {
    /// A time that was not typed.
    pub(super) fn exactly(time: Minutes) -> Self {
        let (hour, minute, words) = (time / 60 % 24, time % 60, clock_time(time));
        Self { hour, minute, notation: Notation::TwentyFourHour, part: None, words }
    }

    /// Whether it lies in the part of a night that belongs to the next date.
    pub(super) fn is_after_midnight(&self) -> bool {
        self.part == Some(DayPart::Night) && matches!(self.explicit(), Ok(Some(..NOON)))
    }

    pub(super) fn is_midnight(&self) -> bool {
        self.notation == Notation::Midnight && self.minute >= 0
    }

    pub(super) fn which_day_error(&self) -> Refusal {
        let hint = "name the day on which it falls and leave out `night`, as in `Saturday at 1am`";
        Refusal::quoting(&self.words, "at night could be on the named day or the one after", hint)
    }

    fn at(&self, hour: i64) -> Minutes {
        (hour * 60 + self.minute).rem_euclid(DAY)
    }

    fn am_and_pm(&self) -> [Minutes; 2] {
        [self.at(self.hour % 12), self.at(self.hour % 12 + 12)]
    }

    /// Whether nothing says if it is am or pm.
    pub(super) fn is_bare(&self) -> bool {
        matches!(self.notation, Notation::Bare | Notation::BareWithMinutes) && self.part.is_none()
    }

    /// The time, if its own words say whether it is am or pm.
    fn explicit(&self) -> Result<Option<Minutes>> {
        let (am, pm) = (self.hour % 12, self.hour % 12 + 12);
        let hour = match (self.notation, self.part) {
            (Notation::Am, _) => am,
            (Notation::Pm, _) => pm,
            (Notation::Midnight | Notation::TwentyFourHour, _) => self.hour,
            (_, None) => return Ok(None),
            (_, Some(DayPart::Morning)) => am,
            (_, Some(DayPart::Night)) if am < 6 => am,
            (_, Some(DayPart::Afternoon | DayPart::Evening | DayPart::Night)) => pm,
        };
        let fits = match self.part {
            None => true,
            Some(DayPart::Morning) => hour < 12,
            Some(DayPart::Afternoon) => hour >= 12,
            Some(DayPart::Evening) => hour >= 16,
            Some(DayPart::Night) => !(7..17).contains(&hour),
        };
        let fault = "is not in the part of the day that the schedule names";
        let hint = "give the time alone, as in `9am` or `9pm`";
        if fits { Ok(Some(self.at(hour))) } else { Err(Refusal::quoting(&self.words, fault, hint)) }
    }

    /// An hour without am or pm is read on the 24-hour clock, unless that gives the early morning.
    pub(super) fn resolve(&self, reading: &mut Reading) -> Result<Minutes> {
        if self.is_bare() && self.hour < EARLIEST_BARE_HOUR {
            // A stored file that says "4:30" already runs at 04:30, so it must go on opening.
            let is_stored = matches!(reading.purpose, Purpose::File { .. } | Purpose::Filter);
            if self.notation == Notation::Bare || !is_stored {
                return Err(self.am_or_pm_error());
            }
            let how = "on the 24-hour clock, in the early morning; add `pm` for the afternoon";
            reading.warn(Code::ReadAsMorning, format!("{} is read {how}", cited(&self.words)));
        }
        Ok(self.explicit()?.unwrap_or(self.at(self.hour)))
    }

    pub(super) fn am_or_pm_error(&self) -> Refusal {
        let time = self.at(self.hour % 12);
        let (hour, minute) = ((time / 60 + 11) % 12 + 1, time % 60);
        let typed = if minute == 0 { hour.to_string() } else { format!("{hour}:{minute:02}") };
        let hint = format!("write `{typed}am` or `{typed}pm`");
        Refusal::quoting(&self.words, "could be before or after noon", hint)
    }
}

/// Resolves a list. An hour without am or pm is accepted only where the order rules out pm.
pub(super) fn resolve_list(times: &[TimeOfDay], reading: &mut Reading) -> Result<Vec<Minutes>> {
    let is_24_hour = times.iter().any(|time| time.notation == Notation::TwentyFourHour);
    let mut found: Vec<Minutes> = Vec::new();
    for (index, time) in times.iter().enumerate() {
        let minutes =
            if time.is_bare() && is_24_hour { time.at(time.hour) } else { time.resolve(reading)? };
        let next_marked = times[index..].iter().find_map(|later| later.explicit().transpose());
        let may_share_pm = matches!(next_marked, Some(Ok(later)) if minutes + NOON < later);
        let is_out_of_order = found.last().is_some_and(|previous| *previous >= minutes);
        if time.is_bare() && (is_out_of_order || may_share_pm && !is_24_hour) {
            return Err(time.am_or_pm_error());
        }
        found.push(minutes);
    }
    Ok(found)
}

/// The ends of a range, read as people do: "9 to 5" ends at 17:00, and "1-5pm" starts at 13:00.
pub(super) fn resolve_window(
    (first, last): &(TimeOfDay, TimeOfDay),
    reading: &mut Reading,
) -> Result<(Minutes, Minutes)> {
    let [am, pm] = first.am_and_pm();
    let start = match (first.explicit()?, last.explicit()?) {
        (Some(_), _) | (None, None) => Some(first.resolve(reading)?),
        (None, Some(end)) if last.notation == Notation::TwentyFourHour => {
            Some(first.at(first.hour)).filter(|start| *start <= end)
        }
        (None, Some(end @ NOON..)) => Some(if pm < end { pm } else { am }),
        (None, Some(end)) => Some(am).filter(|start| *start < end),
    };
    let start = start.ok_or_else(|| first.am_or_pm_error())?;
    let end = last.explicit()?.or_else(|| match first.notation {
        // Whoever writes "21:00" would write "23:00" for the evening.
        Notation::TwentyFourHour if first.hour > 12 => {
            (last.notation != Notation::Bare).then(|| last.at(last.hour))
        }
        _ => last.am_and_pm().into_iter().find(|end| *end > start),
    });
    Ok((start, end.ok_or_else(|| last.am_or_pm_error())?))
}

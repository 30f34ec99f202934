//! When a routine runs, as its file says.

use jiff::Timestamp;

use crate::error::Problem;
use crate::input::front_matter::Property;
use crate::schedule::{Limits, Part, Purpose, Schedule, Zone};

/// A file's `schedule` and `timezone`.
#[derive(Clone, Debug)]
pub(crate) struct Timetable {
    /// The value of `schedule` as it is written.
    pub(crate) text: String,
    pub(crate) zone: Zone,
    /// The parts with their date conditions, or `None` for [`Self::NO_SCHEDULE`]. The back end
    /// reports text that is refused, since a runner may already hold cron that we cannot read.
    pub(crate) schedule: Result<Option<Schedule>, Problem>,
}

impl Timetable {
    /// What a file says of a routine that runs only when it is started.
    pub(crate) const NO_SCHEDULE: &str = "none";

    pub(super) fn none() -> Self {
        Self { text: Self::NO_SCHEDULE.to_owned(), zone: Zone::utc(), schedule: Ok(None) }
    }

    /// A time that the text leaves open is chosen by the routine's `name`.
    pub(super) fn read(
        property: &Property,
        stated_zone: Option<&Zone>,
        name: &str,
        limits: Limits,
        now: Timestamp,
    ) -> Result<Self, Problem> {
        let at_key = |problem: Problem| problem.at(property.place());
        let (text, mut zone) = (property.text()?, stated_zone.cloned().unwrap_or_else(Zone::utc));
        if text.eq_ignore_ascii_case(Self::NO_SCHEDULE) {
            return Ok(Self { text, zone, schedule: Ok(None) });
        }
        let schedule = Schedule::read(&text, &zone, Purpose::File { seed: name }, limits, now);
        if let Ok(schedule) = &schedule {
            if stated_zone.is_none() && !schedule.names_its_zone {
                let hint = "add a line such as `timezone: Europe/Berlin`; this machine's zone is never used";
                return Err(at_key(Problem::new("the schedule has no time zone", hint)));
            }
            zone = stated_zone.unwrap_or(schedule.zone()).clone();
            let mut parts = schedule.parts.iter();
            parts.try_for_each(|part| require_one_meaning(part, &zone, now)).map_err(at_key)?;
        }
        Ok(Self { text, zone, schedule: schedule.map(Some).map_err(|error| at_key(error.into())) })
    }

    /// Returns the schedule, unless there is none or it was refused.
    pub(crate) fn readable(&self) -> Option<&Schedule> {
        self.schedule.as_ref().ok()?.as_ref()
    }

    /// Returns the schedule in words, with its zone.
    pub(crate) fn describe(&self) -> String {
        let words = |schedule: &Schedule| format!("{} ({})", schedule.description(), self.zone);
        self.readable().map_or(Self::NO_SCHEDULE.to_owned(), words)
    }

    /// Returns the next three wanted runs.
    pub(crate) fn next_runs(&self, now: Timestamp) -> Vec<Timestamp> {
        self.readable().map(|schedule| schedule.next_runs(now, 3)).unwrap_or_default()
    }

    pub(crate) fn describe_next_runs(&self, now: Timestamp) -> String {
        let runs = self.next_runs(now).into_iter().map(|run| self.zone.show(run));
        runs.reduce(|all, run| format!("{all}, {run}")).unwrap_or_else(|| "none".to_owned())
    }

    /// Returns each cron line or single run.
    pub(crate) fn parts(&self) -> &[Part] {
        self.readable().map_or(&[], |schedule| &schedule.parts)
    }

    /// Returns a short name for each part, or nothing unless there are several parts.
    pub(crate) fn labels(&self) -> Vec<String> {
        self.readable().filter(|_| self.parts().len() > 1).map(Schedule::labels).unwrap_or_default()
    }
}

/// A file must mean the same on every machine and on every day.
fn require_one_meaning(part: &Part, zone: &Zone, now: Timestamp) -> Result<(), Problem> {
    let own = part.zone();
    match part.run_once_at() {
        Some(at) if part.is_relative() => Err(Problem::new(
            "this schedule would mean another time tomorrow",
            format!("write the whole date: `schedule: {}`", own.local(at).strftime("%F %R")),
        )),
        None if own.offsets_from(zone, now).iter().any(|lead| *lead != 0) => {
            let message = format!("the schedule is in {own}, but `timezone` is {zone}");
            Err(Problem::new(message, "name the zone once, in `timezone`"))
        }
        _ => Ok(()),
    }
}

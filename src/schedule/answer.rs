//! The question that `cron` answers, from a terminal, a template or over MCP, and its answer.

use jiff::Timestamp;
use schemars::JsonSchema;
use serde::Serialize;

use super::{Limits, Part, Purpose, Result, Schedule, Zone, expression, read, warning};
use crate::error::Problem;
use crate::warning::{Code, Warning};

pub(crate) struct Query<'a> {
    pub(crate) typed: &'a str,
    /// The user's zone. An error here matters only if the schedule names no zone.
    pub(crate) home: Result<Zone, Problem>,
    /// Whether to read the schedule in UTC, as the service reads a bare expression.
    pub(crate) in_utc: bool,
    pub(crate) now: Timestamp,
    pub(crate) count: u16,
}

/// What `cron --json` prints. The values to send are null unless one routine with no `run_if` is
/// enough, and `parts` always has them.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Answer {
    pub(crate) description: String,
    /// What a schedule in UTC means in `timezone`, at today's offset.
    pub(crate) local_description: Option<String>,
    /// The zone of the local times: the schedule's, or the reader's if the schedule is in UTC.
    pub(crate) timezone: Zone,
    /// The zone of `description` and `cron`.
    pub(crate) schedule_timezone: Zone,
    pub(crate) cron: Option<String>,
    pub(crate) cron_expression: Option<String>,
    pub(crate) utc_cron: Option<String>,
    pub(crate) no_utc_cron_reason: Option<String>,
    #[schemars(with = "Option<String>")]
    pub(crate) run_once_at: Option<Timestamp>,
    #[schemars(with = "Option<String>")]
    pub(crate) offset_changes_on: Option<Timestamp>,
    pub(crate) parts: Vec<PartAnswer>,
    /// The wanted runs of all parts.
    pub(crate) next: Vec<Run>,
    pub(crate) warnings: Vec<Warning>,
    /// When `utc_cron` stops being exact.
    #[serde(skip)]
    pub(crate) fallback_expires: Option<Timestamp>,
}

/// What to send for one part.
#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct PartAnswer {
    /// Tells it from the other parts.
    pub(crate) label: String,
    pub(crate) description: String,
    pub(crate) cron_expression: Option<String>,
    #[schemars(with = "Option<String>")]
    pub(crate) run_once_at: Option<Timestamp>,
    pub(crate) utc_cron: Option<String>,
    pub(crate) run_if: Option<String>,
    /// When the service first starts it, though that run may be idle.
    #[schemars(with = "Option<String>")]
    pub(crate) next_run_at: Option<Timestamp>,
}

#[derive(Clone, Debug, Serialize, JsonSchema)]
pub(crate) struct Run {
    #[schemars(with = "String")]
    pub(crate) utc: Timestamp,
    pub(crate) local: String,
}

impl Query<'_> {
    /// Answers with one expression, or refuses.
    pub(crate) fn single(&self) -> Result<Answer> {
        self.answer(Purpose::Expression)
    }

    /// Answers `cron --any`, which may choose a missing time, and give several parts or a `run_if`.
    /// Choices are seeded by `name`, or else by the text.
    pub(crate) fn any(&self, name: Option<&str>) -> Result<Answer> {
        self.answer(Purpose::Request {
            seed: name.unwrap_or(read::bare(self.typed)),
            wants_hint: true,
        })
    }

    /// Like [`Self::any`], for a text that need not be a schedule.
    pub(crate) fn if_any(&self) -> Option<Answer> {
        self.answer(Purpose::Request { seed: read::bare(self.typed), wants_hint: false }).ok()
    }

    fn answer(&self, purpose: Purpose) -> Result<Answer> {
        let Self { typed, in_utc, now, count, .. } = *self;
        let zone = self.home.clone().ok().filter(|_| !in_utc).unwrap_or_else(Zone::utc);
        let mut schedule = Schedule::read(typed, &zone, purpose, Limits::CLAUDE, now)?;
        let home = match self.home.clone() {
            Err(_) if schedule.names_its_zone => Zone::utc(),
            home => home?,
        };
        let is_cron = expression::looks_like_cron(read::split(typed)?.1);
        if in_utc && is_cron && !expression::is_portable(typed) {
            let message =
                "the service is only known to read `CRON_TZ=` and numbers, with Sunday as 0";
            schedule.warnings.push(Warning::new(Code::NotPortable, message));
        }
        Ok(Answer::new(&schedule.upcoming(now)?, &home, now, count))
    }
}

impl Answer {
    pub(crate) const DEFAULT_COUNT: u16 = 5;
    pub(crate) const MAX_RUNS: u16 = 1000;

    /// With `count` runs, up to [`Self::MAX_RUNS`], for a reader who lives in `home`.
    pub(crate) fn new(schedule: &Schedule, home: &Zone, now: Timestamp, count: u16) -> Self {
        let (own, single) = (schedule.zone(), schedule.single().ok());
        let zone = if own.is_utc() { home } else { own };
        let needs_local_time = own.is_utc() && !zone.is_utc();
        let cron = single.and_then(Part::cron);
        let in_utc = |at| cron.map(|cron| cron.in_utc(own, at));
        let local = cron.filter(|_| needs_local_time);
        let local = local.and_then(|cron| cron.shifted(zone.rules().to_offset(now).seconds()).ok());
        let warn = if own.is_utc() { warning::drift } else { warning::fallback_expires };
        let utc_warnings = schedule.parts.iter().filter_map(|part| warn(part.cron()?, zone, now));
        let part = |(part, label): (&Part, _)| PartAnswer {
            label,
            description: part.description(),
            cron_expression: part.cron_expression(),
            run_once_at: part.run_once_at(),
            utc_cron: part.cron().and_then(|cron| Some(cron.in_utc(own, now).ok()?.to_string())),
            run_if: part.run_if(),
            next_run_at: part.cron().map_or(part.run_once_at(), |cron| cron.runs(own, now).next()),
        };
        let runs = schedule.next_runs(now, count.min(Self::MAX_RUNS).into());
        let run = |utc| Run { utc, local: zone.local(utc).strftime("%FT%T%:z").to_string() };
        Self {
            description: schedule.description() + if needs_local_time { " (UTC)" } else { "" },
            local_description: local.map(|cron| cron.description(&cron.calendar.into())),
            timezone: zone.clone(),
            schedule_timezone: own.clone(),
            cron: single.and_then(Part::cron_fields),
            cron_expression: single.and_then(Part::cron_expression),
            utc_cron: in_utc(now).and_then(Result::ok).map(|cron| cron.to_string()),
            no_utc_cron_reason: in_utc(now).and_then(Result::err).map(|reason| reason.to_string()),
            run_once_at: single.and_then(Part::run_once_at),
            offset_changes_on: zone.next_offset_change(now),
            parts: schedule.parts.iter().zip(schedule.labels()).map(part).collect(),
            next: runs.into_iter().map(run).collect(),
            warnings: utc_warnings.chain(schedule.warnings(now)).collect(),
            fallback_expires: own.next_offset_change(now).filter(|at| in_utc(*at) != in_utc(now)),
        }
    }
}

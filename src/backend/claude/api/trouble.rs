//! Signs that a live routine is not doing its job, though nobody paused it.

use jiff::{SignedDuration, Timestamp};

use super::{RunStatus, Trigger, wire};
use crate::error::Problem;
use crate::schedule::Zone;
use crate::text::cited;

/// The service spreads its runs. Delays of up to nine minutes have been reported.
const LONGEST_DELAY: SignedDuration = SignedDuration::from_mins(12);
/// A run that is this late is not coming.
const STALLED_AFTER: SignedDuration = SignedDuration::from_hours(1);
/// A run that is this old has hung, or waits for an approval that is not coming.
const UNFINISHED_AFTER: SignedDuration = SignedDuration::from_hours(24);

pub(crate) struct Trouble {
    /// What `list --json` calls it.
    pub(crate) kind: &'static str,
    pub(crate) message: String,
}

impl Trigger {
    /// Returns the routine's worst trouble.
    pub(crate) fn trouble(&self, zone: &Zone, now: Timestamp) -> Option<Trouble> {
        let (state, last_run) = (&self.state, self.state.last_run.as_ref());
        let overdue = |time: Option<Timestamp>, limit| {
            time.filter(|time| now.duration_since(*time) > limit).map(|time| zone.show(time))
        };
        let is_scheduled = self.settings.enabled && self.settings.schedule.key().is_some();
        let is_never = wire::text(self.raw(), "next_run_at").starts_with(wire::NEVER);
        let (kind, message) = if let Some(reason) = &state.suspension_reason {
            ("suspended", format!("the service has suspended it: {}", cited(reason)))
        } else if let Some(reason) = state.ended_reason.as_ref().filter(|_| !state.has_fired()) {
            ("turned-off", format!("the service turned it off: {}", cited(reason)))
        } else if let Some(due) = overdue(self.next_run(), STALLED_AFTER) {
            ("stalled", format!("it has stalled: its run of {due} never came"))
        } else if is_scheduled && is_never && self.next_run().is_none() {
            ("stalled", "it has stalled: the service plans no next run".to_owned())
        } else if last_run?.status == RunStatus::Failed {
            let reason = last_run?.failure_reason.as_ref().map(|why| format!(": {}", cited(why)));
            ("last-run-failed", format!("its last run failed{}", reason.unwrap_or_default()))
        } else {
            let pending = last_run.filter(|run| run.status == RunStatus::Pending)?;
            let began = overdue(pending.fired_at, UNFINISHED_AFTER)?;
            ("unfinished", format!("its run of {began} has not ended, and may wait for approval"))
        };
        Some(Trouble { kind, message })
    }

    /// The next run is the only sign of how the service reads a schedule, and above all its zone.
    pub(crate) fn check_next_run(&self, zone: &Zone) -> Result<(), Problem> {
        let Some(part) = self.settings.schedule.parse(zone) else { return Ok(()) };
        let is_due = |at| part.next_runs(at - LONGEST_DELAY, 1).iter().any(|due| *due <= at);
        let next_run = match self.state.next_run {
            Some(at) if is_due(at) => return Ok(()),
            Some(at) => zone.show(at),
            None => "never".to_owned(),
        };
        let link = self.id.link();
        Err(Problem::new(
            format!("the service's next run is {next_run}, which is not on its schedule"),
            format!(
                "check it at {link}; if the zone is ignored, write the schedule in UTC, as `schedule-prompt cron` shows it"
            ),
        ))
    }
}

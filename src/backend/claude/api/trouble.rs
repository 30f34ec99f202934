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

#[derive(Clone, Debug, PartialEq, strum::IntoStaticStr)]
#[strum(serialize_all = "kebab-case")]
pub(crate) enum Trouble {
    Suspended(String),
    TurnedOff(String),
    /// Holds the time of the missed run, or `None` if no run is planned at all.
    Stalled(Option<Timestamp>),
    LastRunFailed(Option<String>),
    /// With the time at which the last run began.
    Unfinished(Timestamp),
    /// With the link of a run that has long waited for approval, and the time since which it has.
    Waiting(String, Timestamp),
}

impl Trigger {
    /// Returns the routine's worst trouble.
    pub(crate) fn trouble(&self, now: Timestamp) -> Option<Trouble> {
        let (state, due) = (&self.state, self.next_run());
        let is_scheduled = self.settings.enabled && self.settings.schedule.key().is_some();
        let is_stalled = match due {
            Some(due) => now.duration_since(due) > STALLED_AFTER,
            None => is_scheduled && wire::text(self.raw(), "next_run_at").starts_with(wire::NEVER),
        };
        let of_last_run =
            state.last_run.as_ref().and_then(|run| match (run.status, run.fired_at) {
                (RunStatus::Failed, _) => Some(Trouble::LastRunFailed(run.failure_reason.clone())),
                (RunStatus::Pending, Some(began))
                    if now.duration_since(began) > UNFINISHED_AFTER =>
                {
                    Some(Trouble::Unfinished(began))
                }
                _ => None,
            });
        (state.suspension_reason.clone().map(Trouble::Suspended))
            .or(state.ended_reason.clone().filter(|_| !state.has_fired()).map(Trouble::TurnedOff))
            .or(is_stalled.then_some(Trouble::Stalled(due)))
            .or(of_last_run)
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

impl Trouble {
    pub(crate) fn describe(&self, zone: &Zone) -> String {
        let show = |time: &Timestamp| zone.show(*time);
        match self {
            Self::Suspended(reason) => format!("the service has suspended it: {}", cited(reason)),
            Self::TurnedOff(reason) => format!("the service turned it off: {}", cited(reason)),
            Self::Stalled(None) => "it has stalled: the service plans no next run".to_owned(),
            Self::Stalled(Some(at)) => {
                format!("it has stalled: its run of {} never came", show(at))
            }
            Self::LastRunFailed(Some(reason)) => format!("its last run failed: {}", cited(reason)),
            Self::LastRunFailed(None) => "its last run failed".to_owned(),
            Self::Unfinished(began) => {
                format!("its run of {} has not ended, and may wait for approval", show(began))
            }
            Self::Waiting(link, since) => {
                format!("a run has waited for approval since {}: {link}", show(since))
            }
        }
    }
}

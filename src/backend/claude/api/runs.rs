//! A routine's runs, each of which is a cloud session.

use std::cmp::Reverse;
use std::time::Duration;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use serde_json::{Value, json};

use super::{Call, LastRun, RunId, RunStatus, Service, Trigger, TriggerId, Trouble, wire};
use crate::schedule::Zone;

/// The pauses between looks at a run double from the first to the longest.
const FIRST_PAUSE: Duration = Duration::from_secs(5);
const LONGEST_PAUSE: Duration = Duration::from_secs(60);
/// A firing has its session within this time.
const TIME_TO_START: SignedDuration = SignedDuration::from_mins(1);
/// A person who watches a run answers its permission prompt within this time.
const TIME_TO_APPROVE: SignedDuration = SignedDuration::from_hours(1);

#[derive(Debug, Serialize)]
pub(crate) struct Run {
    pub(crate) id: RunId,
    /// The session's own state, such as `running`. A finished run is `idle`, even one that failed.
    state: String,
    /// What the session's state says of the run, if anything.
    #[serde(skip)]
    status: Option<RunStatus>,
    pub(crate) started_at: Option<Timestamp>,
    pub(crate) last_event_at: Option<Timestamp>,
    pub(crate) url: String,
}

/// The newest items of a list that comes in pages.
pub(crate) struct Newest<T> {
    pub(crate) items: Vec<T>,
    pub(crate) has_older: bool,
}

impl Run {
    fn read(json: &Value) -> Option<Self> {
        let (id, status) = (RunId::parse(wire::text(json, "id")).ok()?, wire::text(json, "status"));
        let state = wire::optional_text(json, "worker_status").unwrap_or(status.to_owned());
        let status = match (status, &*state) {
            ("archived", _) => None,
            (_, "running") => Some(RunStatus::Pending),
            (_, "requires_action") => Some(RunStatus::Waiting),
            (status, _) => status.parse().ok(),
        };
        let [started_at, last_event_at] =
            ["created_at", "last_event_at"].map(|key| wire::instant(json, key));
        Some(Self { url: id.link(), id, state, status, started_at, last_event_at })
    }
}

impl Newest<Run> {
    /// Returns the routine's last run if it is this session. The service links them only by time.
    fn last_run_as<'a>(&self, id: &RunId, routine: &'a Trigger) -> Option<&'a LastRun> {
        let last = routine.state.last_run.as_ref()?;
        let gap = |run: &Run| Some(run.started_at?.duration_since(last.fired_at?).abs());
        let gaps = self.items.iter().filter_map(|run| Some((gap(run)?, &run.id)));
        let (gap, nearest) = gaps.min_by_key(|(gap, _)| *gap)?;
        (nearest == id && gap <= TIME_TO_START).then_some(last)
    }
}

impl Service<'_> {
    /// Starts a run, and gives its id if the reply has one. The run gets `text` as untrusted data.
    pub(crate) fn run(&self, id: &TriggerId, text: Option<&str>) -> Result<Option<RunId>> {
        let if_unsure = format!("look for the run at {} before you start another", id.link());
        let call =
            Call::Run { trigger_id: id.clone(), body: text.map(|text| json!({"text": text})) };
        let reply = self.write(&call, &if_unsure, || Ok(()))?.into_body()?;
        Ok(reply["session_id"].as_str().and_then(|id| RunId::parse(id).ok()))
    }

    /// Polls until the run that was started after `before` was read has ended, or `limit` has passed.
    /// Gives its status by then, and the reason for a failure.
    pub(crate) fn wait_for_run(
        &self,
        before: &Trigger,
        session: Option<&RunId>,
        limit: Duration,
        mut sleep: impl FnMut(Duration),
    ) -> Result<(RunStatus, Option<String>)> {
        let is_shared = before.settings.persist_session == Some(true)
            || !wire::text(before.raw(), "persistent_session_id").is_empty();
        let fired_at = |routine: &Trigger| routine.state.last_run.as_ref()?.fired_at;
        let (mut pause, mut left) = (FIRST_PAUSE, limit);
        loop {
            sleep(pause.min(left));
            (left, pause) = (left.saturating_sub(pause), LONGEST_PAUSE.min(pause * 2));
            let mut routine = self.get(&before.id)?;
            routine.state.last_run.take_if(|last| last.fired_at <= fired_at(before));
            // Without a session of its own, a run is known only as a later firing.
            let mut last = routine.state.last_run.as_ref();
            let mut status = last.map(|last| last.status);
            if let Some(id) = session.filter(|_| !is_shared) {
                let runs = self.runs(&routine.id, 1)?;
                (status, last) =
                    (self.status_of(id, &runs, &routine)?, runs.last_run_as(id, &routine));
            }
            let status = status.unwrap_or(RunStatus::Pending);
            if left.is_zero() || !matches!(status, RunStatus::Pending | RunStatus::Waiting) {
                return Ok((status, last.and_then(|last| last.failure_reason.clone())));
            }
        }
    }

    /// Tells how one of the routine's `runs` has gone, unless nothing shows that yet.
    pub(crate) fn status_of(
        &self,
        id: &RunId,
        runs: &Newest<Run>,
        routine: &Trigger,
    ) -> Result<Option<RunStatus>> {
        let listed = runs.items.iter().find(|run| run.id == *id).and_then(|run| run.status);
        let reported = runs.last_run_as(id, routine).map(|last| last.status);
        // A log does not tell a cancelled run from others.
        if let Some(status) = listed.or(reported.filter(|status| *status == RunStatus::Cancelled)) {
            return Ok(Some(status));
        }
        let log = self.read(&Call::GetRunLog { session_id: id.clone(), cursor: None })?.summary;
        Ok(log.lines().rev().find_map(result_in).or(reported))
    }

    /// Returns the trouble of a routine of whose recent runs one has long waited for approval.
    pub(crate) fn waiting_run(
        &self,
        id: &TriggerId,
        zone: &Zone,
        now: Timestamp,
    ) -> Result<Option<Trouble>> {
        let runs = self.runs(id, 1)?.items;
        Ok(runs.iter().filter(|run| run.status == Some(RunStatus::Waiting)).find_map(|run| {
            let since = run.last_event_at.or(run.started_at);
            let since = zone.show(since.filter(|at| now.duration_since(*at) > TIME_TO_APPROVE)?);
            let message = format!("a run has waited for approval since {since}: {}", run.url);
            Some(Trouble { kind: "waiting", message })
        }))
    }

    /// The runs that were active last, with the latest to start first. The service gives ten a page.
    pub(crate) fn runs(&self, id: &TriggerId, pages: usize) -> Result<Newest<Run>> {
        self.runs_until(id, pages, |_| false)
    }

    /// The run that started last. The pages are in order of activity, so a later one can hold it
    /// only while every run so far was still active after the latest start among them.
    pub(crate) fn latest_run(&self, id: &TriggerId) -> Result<Option<Run>> {
        let is_among = |runs: &[Run]| {
            let latest_start = runs.iter().filter_map(|run| run.started_at).max();
            runs.iter().any(|run| run.last_event_at <= latest_start)
        };
        Ok(self.runs_until(id, Self::ALL_PAGES, is_among)?.items.into_iter().next())
    }

    fn runs_until(
        &self,
        id: &TriggerId,
        pages: usize,
        is_enough: impl Fn(&[Run]) -> bool,
    ) -> Result<Newest<Run>> {
        let call = |cursor| Call::ListRuns { trigger_id: id.clone(), cursor };
        let mut items = Vec::new();
        let has_older = self.page_through(pages, call, |page| {
            items.extend(wire::list(&page.into_body()?, "data").iter().filter_map(Run::read));
            Ok(!is_enough(&items))
        })?;
        items.sort_by_key(|run| Reverse(run.started_at));
        Ok(Newest { items, has_older })
    }

    /// The text of each page, newest first. It was written for a model, and can quote anyone.
    pub(crate) fn log(&self, run: &RunId, pages: usize) -> Result<Newest<String>> {
        let call = |cursor| Call::GetRunLog { session_id: run.clone(), cursor };
        let mut items = Vec::new();
        let has_older = self.page_through(pages, call, |page| {
            items.push(page.summary.clone());
            Ok(page.into_body().map(|_| true)?)
        })?;
        Ok(Newest { items, has_older })
    }
}

/// Reads a line such as `[TIME] result: success is_error=false …`. The tool puts each event on one
/// line, so what a run quotes cannot start a line.
fn result_in(line: &str) -> Option<RunStatus> {
    let result = line.strip_prefix('[')?.split_once("] ")?.1.strip_prefix("result: ")?;
    let has_succeeded = result.starts_with("success is_error=false");
    Some(if has_succeeded { RunStatus::Succeeded } else { RunStatus::Failed })
}

#[cfg(test)]
mod tests {
    use std::cell::RefCell;

    use super::*;
    use crate::backend::claude::api::Reply;

    /// Waits for a run that has no session. Each of `runs` is one look at `last_run`.
    fn wait(runs: &[(&str, &str)]) -> (RunStatus, Vec<u64>) {
        let runs = RefCell::new(runs.iter().chain(std::iter::repeat(&runs[runs.len() - 1])));
        let service = Service::new(|_, _| {
            let (status, day) = runs.borrow_mut().next().unwrap();
            let run = json!({"status": format!("ROUTINE_RUN_STATUS_{status}"), "fired_at": format!("2027-01-{day}T09:00:00Z")});
            Ok(Reply::new(200, json!({"id": "trig_1", "last_run": run})))
        });
        let (before, mut pauses) =
            (service.get(&TriggerId::typed("trig_1").unwrap()).unwrap(), Vec::new());
        let sleep = |pause: Duration| pauses.push(pause.as_secs());
        (service.wait_for_run(&before, None, Duration::from_mins(3), sleep).unwrap().0, pauses)
    }

    #[test]
    fn a_wait_ends_with_a_later_firing_and_looks_ever_more_rarely() {
        let earlier = ("SUCCEEDED", "01");
        let cancelled = wait(&[earlier, earlier, ("PENDING", "02"), ("CANCELED", "02")]);
        assert_eq!(cancelled, (RunStatus::Cancelled, vec![5, 10, 20]));
        let never_fired = wait(&[("PENDING", "01"), earlier]);
        assert_eq!(never_fired, (RunStatus::Pending, vec![5, 10, 20, 40, 60, 45]));
    }
}

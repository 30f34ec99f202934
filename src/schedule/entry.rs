//! A schedule as the entries of a workflow on GitHub Actions, whose runs can start hours late.

use indexmap::IndexMap;
use serde::Serialize;

use super::{Minutes, Part, Refusal, Result, Schedule, Timing, run_if};

/// More are surely a mistake, and would make the workflow too long to review.
const MAX_ENTRIES: usize = 10;

#[derive(Serialize)]
pub(crate) struct Entry {
    /// Five fields, on the clock of the schedule's zone.
    cron: String,
    /// It is absent if every run of `cron` is wanted.
    pub(crate) gate: Option<Gate>,
}

/// A test of the date on which a run was due.
#[derive(Serialize)]
pub(crate) struct Gate {
    /// Added to the wall clock of a run that is up to 22 hours late, they give a time on that date.
    minutes: String,
    /// Shell arithmetic that gives 1 on a wanted date.
    test: String,
}

impl Schedule {
    /// Returns entries that differ in their cron, which is all that a run knows of its entry.
    pub(crate) fn entries(&self) -> Result<Vec<Entry>> {
        let mut gates: IndexMap<String, Option<Gate>> = IndexMap::new();
        for part in &self.parts {
            let (cron, gate) = line_of(part)?;
            match (gates.get_mut(&cron), gate) {
                (Some(Some(earlier)), Some(gate)) => earlier.test += &format!(" || {}", gate.test),
                (Some(None), _) => {}
                (_, gate) => _ = gates.insert(cron, gate),
            }
        }
        // Lines that have no gate and differ only in their minute make one entry.
        let (plain, gated): (Vec<_>, _) = gates.into_iter().partition(|(_, gate)| gate.is_none());
        let mut minutes = IndexMap::<_, Vec<_>>::new();
        for (minute, rest) in plain.iter().filter_map(|(cron, _)| cron.split_once(' ')) {
            minutes.entry(rest).or_default().push(minute);
        }
        let joined = minutes.iter().map(|(rest, all)| (format!("{} {rest}", all.join(",")), None));
        let entries = Vec::from_iter(joined.chain(gated).map(|(cron, gate)| Entry { cron, gate }));
        if entries.len() > MAX_ENTRIES {
            let message = format!("the schedule would take {} cron lines", entries.len());
            return Err(Refusal::invalid(message, "use the same minute for more of its times"));
        }
        Ok(entries)
    }
}

impl Entry {
    /// Returns the shell assignments that the gates need, given the date in `today`.
    pub(crate) fn date_variables(entries: &[Self]) -> Vec<String> {
        let tests = entries.iter().filter_map(|entry| Some(&*entry.gate.as_ref()?.test));
        let assignments = run_if::variables(&Vec::from_iter(tests).join(" "));
        assignments.iter().map(|line| line.replace("$today", "\"$today\"")).collect()
    }
}

fn line_of(part: &Part) -> Result<(String, Option<Gate>)> {
    // The day is counted from an hour before the run, since the clock may be set back by as much.
    let gate = |time: Minutes, test| Some(Gate { minutes: format!("{:+}", 60 - time), test });
    match part.timing {
        Timing::Repeating(cron, _) if part.conditional().is_none() => Ok((cron.to_string(), None)),
        Timing::Repeating(cron, _) if cron.hours.len() > 1 => Err(Refusal::invalid(
            format!(
                "a late run could not tell the date on which it was due, as `{cron}` fires more than once a day"
            ),
            "keep one time of day, give each time its own minute, or leave out the condition on the date",
        )),
        Timing::Repeating(cron, ref wanted) => {
            Ok((cron.to_string(), gate(cron.first_time(), run_if::date_test(wanted, cron))))
        }
        Timing::Once { at, .. } => {
            let local = part.zone.local(at);
            let time = Minutes::from(local.hour()) * 60 + Minutes::from(local.minute());
            let text = |format| local.strftime(format).to_string();
            Ok((text("%-M %-H %-d %-m *"), gate(time, text("ymd == %Y%m%d"))))
        }
    }
}

//! `schedule-prompt cron`

use std::path::Path;

use anyhow::Result;
use serde_json::json;

use super::flags::TimeFlags;
use crate::error::{Exit, Problem};
use crate::gather::clock;
use crate::schedule::{Answer, Query, Refusal, RefusalKind};
use crate::ui::terminal::{self, BOLD, DIM, GREEN, PLAIN, Report, YELLOW};

#[derive(clap::Args)]
#[command(after_help = "Examples:
  schedule-prompt cron \"every weekday at 9:07am\"
  schedule-prompt cron \"tomorrow at 3pm\" --timezone Asia/Tokyo --json
  schedule-prompt cron --any \"first Monday of the month\"
  schedule-prompt cron \"0 8 * * 1-5\" --utc")]
pub(super) struct Args {
    /// A phrase in English, or five-field cron in quotes
    #[arg(required = true)]
    schedule: Vec<String>,

    /// Choose a time of day if none is given, and allow several expressions or a condition
    #[arg(long)]
    any: bool,

    /// Choose the same time of day as a routine file of this name would get
    #[arg(long, value_name = "NAME", requires = "any")]
    name: Option<String>,

    #[command(flatten)]
    time: TimeFlags,

    /// How many runs to show
    #[arg(long, value_name = "N", default_value_t = Answer::DEFAULT_COUNT)]
    #[arg(value_parser = clap::value_parser!(u16).range(1..=i64::from(Answer::MAX_RUNS)))]
    count: u16,

    /// Read it in UTC, as Claude's service reads cron that has no zone, and show what that means locally
    #[arg(long)]
    utc: bool,

    /// Print JSON, also for a refusal
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        match self.answer() {
            Ok(answer) if self.json => terminal::print_json(&answer)?,
            Ok(answer) => report(&answer).print()?,
            Err(mut refusal) => {
                if self.is_unquoted_cron() {
                    refusal.hint =
                        "put cron in quotes, or the shell turns `*` into file names".into();
                }
                if self.any && matches!(refusal.kind, RefusalKind::TooFrequent) {
                    refusal.hint += "; a routine with `runner: actions` may run every five minutes";
                }
                if self.json {
                    terminal::print_json(&json!({ "error": refusal }))?;
                }
                return Err(Problem::from(refusal).into());
            }
        }
        Ok(Exit::Done)
    }

    fn is_unquoted_cron(&self) -> bool {
        self.schedule.len() >= 5
            && self.schedule[0].parse::<u8>().is_ok()
            && self.schedule[1..].iter().any(|word| Path::new(word).exists())
    }

    fn answer(&self) -> Result<Answer, Refusal> {
        let (typed, sources) = (self.schedule.join(" "), self.time.sources()?);
        let home = clock::zone(&sources);
        let (now, in_utc, count) = (clock::now(&sources), self.utc, self.count);
        let query = Query { typed: &typed, home, in_utc, now, count };
        if self.any { query.any(self.name.as_deref()) } else { query.single() }
    }
}

fn report(answer: &Answer) -> Report {
    let (mut report, zone) = (Report::default(), &answer.timezone);
    report.push(BOLD, &answer.description);
    if *zone == answer.schedule_timezone {
        report.push(PLAIN, format!(" ({zone})"));
    }
    if let Some(local) = &answer.local_description {
        report.push(PLAIN, format!("\n{local} ({zone}, at today's offset)"));
    }

    let row = |name: &str, style, value| [(DIM, name.to_owned()), (style, value)];
    let mut rows = Vec::new();
    for (part, number) in answer.parts.iter().zip(1..) {
        if answer.parts.len() > 1 {
            rows.push(row(&format!("Routine {number}"), BOLD, part.description.clone()));
        }
        rows.extend(part.cron_expression.clone().map(|cron| row("cron_expression", GREEN, cron)));
        rows.extend(part.run_once_at.map(|at| row("run_once_at", GREEN, at.to_string())));
        rows.extend(part.run_if.clone().map(|line| row("run_if", GREEN, line)));
    }
    let expiry = answer.fallback_expires.map(|at| zone.local(at).date());
    let fallback = match (&answer.utc_cron, expiry) {
        (Some(cron), Some(day)) => {
            Some(format!("{cron}  (exact until the clocks change on {day})"))
        }
        (Some(cron), None) => Some(cron.clone()),
        (None, _) => answer.no_utc_cron_reason.as_ref().map(|reason| format!("none: {reason}")),
    };
    rows.extend(fallback.map(|cron| row("UTC fallback", PLAIN, cron)));
    report.line(PLAIN, "\n").table(&rows).line(PLAIN, "");

    let unless_utc = |cell| if zone.is_utc() { String::new() } else { cell };
    let title = if answer.next.len() == 1 { "Next run" } else { "Next runs" };
    let mut rows = vec![[(DIM, format!("{title}, {zone}")), (DIM, unless_utc("UTC".to_owned()))]];
    for run in &answer.next {
        let utc = unless_utc(run.utc.strftime("%a %F %R").to_string());
        rows.push([(PLAIN, zone.show(run.utc)), (PLAIN, utc)]);
    }
    report.table(&rows).push(PLAIN, if answer.warnings.is_empty() { "" } else { "\n" });
    for warning in &answer.warnings {
        report.labelled(YELLOW, "warning", &warning.message);
    }
    report
}

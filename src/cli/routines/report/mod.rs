//! A plan for a terminal, as a pull-request comment, and as JSON.

mod json;
mod markdown;
mod sections;

pub(super) use self::json::{json, warn_of_secrets};
pub(super) use self::sections::Review;
use self::sections::Section;
use crate::backend::claude::{Action, Conflict};
use crate::escape::single_line;
use crate::ui::terminal::{BOLD, DIM, GREEN, PLAIN, RED, Report, YELLOW};

const INDENT: &str = "    ";

impl Review<'_> {
    pub(crate) fn text(&self) -> Report {
        let mut report = Report::default();
        self.sections.iter().for_each(|section| describe(section, &mut report));
        for Conflict { file, name, id, reason } in &self.plan.skipped {
            report.push(YELLOW.bold(), "! skip ").push(BOLD, single_line(name));
            report.push(DIM, format!(" ({}, {id})", single_line(file)));
            report.line(PLAIN, format!(": {reason}"));
        }
        report.warnings("", &self.plan.warnings);
        if !self.plan.changed_partials.is_empty() {
            report.push(BOLD, "Shared files that changed: ");
            report.line(PLAIN, single_line(&self.plan.changed_partials.join(", ")));
        }
        match self.counts() {
            None => report.push(GREEN.bold(), "No changes."),
            Some(counts) => report.push(BOLD, "Plan: ").push(PLAIN, counts),
        };
        report.line(PLAIN, self.others());
        report
    }
}

fn describe(section: &Section, report: &mut Report) {
    let style = |sign| match sign {
        '+' => GREEN,
        '~' => YELLOW,
        '-' => RED,
        _ => PLAIN,
    };
    let sign = match section.action {
        Action::Create => '+',
        Action::Update => '~',
        Action::Disable => '-',
    };
    for (name, file, id) in &section.routines {
        let id = id.map(|id| format!(", {id}")).unwrap_or_default();
        report.push(style(sign).bold(), format!("{sign} {} ", section.action));
        settings(report, name, &format!("{file}{id}{}", section.runner), Vec::new());
    }
    let lines = section.rows.iter().flat_map(|(label, values)| {
        let labels = [format!("{INDENT}{label}"), String::new()].map(|label| (DIM, label));
        let cells = values.iter().map(|(sign, value)| (style(*sign), format!("{sign} {value}")));
        labels.into_iter().zip(cells).map(<[_; 2]>::from)
    });
    report.table(&Vec::from_iter(lines));
    for (label, old, new) in &section.diffs {
        report.push(PLAIN, INDENT).line(DIM, label).diff(&format!("{INDENT}  "), old, new);
    }
    report.warnings(INDENT, section.warnings).line(PLAIN, "");
}

/// Adds a routine's heading, and its values with their labels.
pub(crate) fn settings(report: &mut Report, name: &str, file: &str, rows: Vec<(&str, String)>) {
    report.push(BOLD, single_line(name)).line(DIM, format!(" ({})", single_line(file)));
    let cells = |(label, value)| [(DIM, format!("{INDENT}{label}")), (PLAIN, value)];
    report.table(&Vec::from_iter(rows.into_iter().map(cells)));
}

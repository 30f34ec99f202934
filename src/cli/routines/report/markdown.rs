//! A plan as a pull-request comment.
//!
//! All text from the files stands inside code spans and fences that it cannot close. So it mentions
//! nobody, loads no image, and cannot hide or forge a part of the report.

use super::sections::{self, Review, Section};
use crate::backend::claude::Conflict;
use crate::warning::Warning;
use crate::{escape, redact, text};

/// GitHub refuses a comment of more than 65,536 characters.
const MAX_BYTES: usize = 60_000;
/// One long diff must leave room for the other changes.
const MAX_BLOCK_BYTES: usize = 12_000;
const HOW_TO_SEE_ALL: &str = "`schedule-prompt routines plan` shows all.";

impl Review<'_> {
    pub(crate) fn markdown(&self) -> String {
        let summary = self.counts().unwrap_or_else(|| "No changes.".to_owned());
        let mut comment = format!("## Routines\n\n**{summary}**{}\n", self.others());
        let skip = |Conflict { name, file, reason, .. }: &Conflict| {
            escape::single_line(&format!("! skip {name} ({file}): {reason}")).into_owned()
        };
        comment += &code_block(self.plan.skipped.iter().map(skip));
        if !self.plan.changed_partials.is_empty() {
            let names = code_span(&self.plan.changed_partials.join(", "), 1000);
            comment += &format!("\nShared files that changed: {names}\n");
        }
        comment += &code_block(self.plan.warnings.iter().map(warning));
        // The changes that have warnings come first, so that they are the last to be cut.
        let mut sections = Vec::from_iter(&self.sections);
        sections.sort_by_key(|section| section.warnings.is_empty());
        for (index, text) in sections.iter().copied().map(describe).enumerate() {
            if comment.len() + text.len() > MAX_BYTES {
                let left = sections[index..].iter().flat_map(|section| &section.routines);
                let rest = text::counted(left.count(), "more change");
                return format!("{comment}\n**There is no room for {rest}.** {HOW_TO_SEE_ALL}\n");
            }
            comment += &text;
        }
        comment
    }
}

fn describe(section: &Section) -> String {
    let mut lines = Vec::from_iter(section.warnings.iter().map(warning));
    for (label, values) in &section.rows {
        let line =
            |(sign, value): &(_, String)| format!("{sign} {label}: {}", escape::single_line(value));
        lines.extend(values.iter().map(line));
    }
    for (label, old, new) in &section.diffs {
        lines.push(format!("# {}", escape::single_line(label)));
        lines.extend(sections::diff(old, new));
    }
    let heading = match &section.routines[..] {
        [(name, file, _)] => format!("{} in {}", code_span(name, 200), code_span(file, 200)),
        all => {
            let names =
                Vec::from_iter(all.iter().map(|(name, file, _)| format!("{name} ({file})")));
            let names = code_span(&names.join(", "), MAX_BLOCK_BYTES);
            format!("{} routines alike\n\n{names}", all.len())
        }
    };
    format!("\n### {} {heading}{}\n{}", section.action, section.runner, code_block(lines))
}

fn warning(warning: &Warning) -> String {
    format!("! warning: {} [{}]", escape::single_line(&warning.to_string()), warning.code)
}

fn code_span(text: &str, max_chars: usize) -> String {
    let text = without_secrets(escape::single_line(&text::shortened(text, max_chars)).into_owned());
    format!("{0} {text} {0}", backticks_around(&text, 1))
}

fn code_block(lines: impl IntoIterator<Item = String>) -> String {
    let mut block = String::from_iter(lines.into_iter().map(|line| without_secrets(line) + "\n"));
    let mut notice = String::new();
    if block.len() > MAX_BLOCK_BYTES {
        block.truncate(block.floor_char_boundary(MAX_BLOCK_BYTES));
        (block, notice) = (block + "…\n", format!("\n**That is cut short.** {HOW_TO_SEE_ALL}\n"));
    }
    let fence = backticks_around(&block, 3);
    if block.is_empty() { block } else { format!("\n{fence}diff\n{block}{fence}\n{notice}") }
}

/// Returns a run of backticks that is longer than any in `text`, to delimit it.
fn backticks_around(text: &str, at_least: usize) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    "`".repeat(at_least.max(longest + 1))
}

/// Redacts only the words that hold a secret, since a reviewer must see where other URLs lead.
fn without_secrets(line: String) -> String {
    let word =
        |word| if redact::has_secret(word) { redact::secrets(word) } else { word.to_owned() };
    line.split_inclusive(' ').map(word).collect()
}

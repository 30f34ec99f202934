//! Answers written in advance, for scripts.

use std::path::Path;

use anyhow::Result;
use serde_json::{Map, Value};

use super::question::Question;
use crate::error::Problem;
use crate::system::file::{self, MIB};
use crate::{json, text};

#[derive(Default)]
pub(crate) struct Answers(Vec<Entry>);

struct Entry {
    key: String,
    answer: Answer,
    is_used: bool,
}

/// The kinds are kept apart, so that an answer to a question can never approve a tool.
enum Answer {
    Words(Vec<String>),
    Approval(bool),
}

impl Answers {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Ok(Self::parse(&file::read_input(path, MIB)?, &file::input_name(path))?)
    }

    fn parse(source: &str, name: &str) -> Result<Self, Problem> {
        let written: Map<String, Value> = json::parse(source, name)?;
        let entries = written.into_iter().map(|(key, value)| match Answer::from_json(&value) {
            Some(answer) => Ok(Entry { key, answer, is_used: false }),
            None => Err(Problem::new(
                format!("{name}: {} has no usable answer", text::cited(&key)),
                "give a question some text or a list of texts, and a tool `true` or `false`",
            )),
        });
        entries.collect::<Result<_, _>>().map(Self)
    }

    /// The answer, with options spelled as the question spells them.
    pub(super) fn to(&mut self, question: &Question) -> Option<Vec<String>> {
        // The opening question has set-up notes ahead of its last line.
        let last_line = question.text.lines().last().unwrap_or_default();
        let names = [&question.text, last_line, &question.header];
        let ways = [str::eq, is_alike];
        let mut tries = names.iter().flat_map(|name| ways.map(|matches| (name, matches)));
        let (position, words) = tries.find_map(|(name, matches)| {
            self.0.iter().enumerate().find_map(|(position, entry)| match &entry.answer {
                Answer::Words(words) if matches(&entry.key, name) => Some((position, words)),
                _ => None,
            })
        })?;
        let respell = |word: &String| {
            let mut labels = ways.iter().flat_map(|is| question.labels().filter(|l| is(l, word)));
            labels.next().unwrap_or(word).to_owned()
        };
        let answer = words.iter().map(respell).collect();
        self.0[position].is_used = true;
        Some(answer)
    }

    pub(super) fn approves(&mut self, tool: &str) -> Option<bool> {
        self.0.iter_mut().find_map(|entry| match entry.answer {
            Answer::Approval(is_approved) if is_alike(&entry.key, tool) => {
                entry.is_used = true;
                Some(is_approved)
            }
            _ => None,
        })
    }

    pub(super) fn unused(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|entry| !entry.is_used).map(|entry| entry.key.as_str())
    }
}

impl Answer {
    fn from_json(value: &Value) -> Option<Self> {
        let word = |value: &Value| match value {
            Value::String(text) if !text.trim().is_empty() => Some(text.clone()),
            Value::Number(number) => Some(number.to_string()),
            _ => None,
        };
        match value {
            Value::Bool(is_approved) => Some(Self::Approval(*is_approved)),
            Value::Array(items) if !items.is_empty() => {
                items.iter().map(word).collect::<Option<_>>().map(Self::Words)
            }
            other => word(other).map(|word| Self::Words(vec![word])),
        }
    }
}

fn is_alike(a: &str, b: &str) -> bool {
    a.trim().to_lowercase() == b.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn answers(written: &Value) -> Answers {
        Answers::parse(&written.to_string(), "answers.json").unwrap()
    }

    #[test]
    fn the_text_beats_the_header_and_letter_case_does_not_matter() {
        let options = json!([{"label": "Daily"}, {"label": "Weekly"}]);
        let question = json!({"question": "A note.\nWhen?", "header": "Pace", "options": options});
        let question = serde_json::from_value(question).unwrap();
        for (written, expected) in [
            (json!({"Pace": "Daily", "A note.\nWhen?": "Weekly"}), Some("Weekly")),
            (json!({"Pace": "Daily", "when?": "at 9"}), Some("at 9")),
            (json!({"PACE": "Weekly", "Pace": "Daily"}), Some("Daily")),
            (json!({" pace ": ["daily", 9]}), Some("Daily+9")),
            (json!({"Pace": true, "When": "Daily"}), None),
        ] {
            let answer = answers(&written).to(&question).map(|words| words.join("+"));
            assert_eq!(answer.as_deref(), expected, "{written}");
        }
    }

    #[test]
    fn only_true_approves_a_tool() {
        let mut answers = answers(&json!({"Bash": "yes", "Write": false, "ExitPlanMode": true}));
        let approvals = ["Bash", "Write", "ExitPlanMode"].map(|tool| answers.approves(tool));
        assert_eq!(approvals, [None, Some(false), Some(true)]);
        assert_eq!(answers.unused().collect::<Vec<_>>(), ["Bash"]);
    }
}

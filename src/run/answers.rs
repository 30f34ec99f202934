//! Answers written in advance, for scripts.

use std::collections::BTreeMap;
use std::fmt;
use std::path::Path;

use anyhow::Result;
use serde::de::{Deserialize, Deserializer, Error as _, MapAccess, Visitor};
use serde_json::Value;

use super::Question;
use crate::input::json;
use crate::system::file::{self, MIB};
use crate::text;
use crate::warning::{Code, Warning};

/// The keys are [`normalized`], so letter case does not matter.
#[derive(Default)]
pub(crate) struct Answers {
    prepared: BTreeMap<String, Answer>,
    /// The spelling of each key that nothing has asked for.
    unused: BTreeMap<String, String>,
}

/// One answer. Its kinds are kept apart, so that an answer to a question can never approve a tool.
#[derive(serde::Deserialize)]
#[serde(try_from = "Value")]
enum Answer {
    Texts(Vec<String>),
    Approval(bool),
}

impl Answers {
    pub(crate) fn read(path: &Path) -> Result<Self> {
        Ok(json::parse(&file::read_input(path, MIB)?, &file::input_name(path))?)
    }

    /// The answer, with options spelled as the question spells them.
    pub(crate) fn answer(&mut self, question: &Question) -> Option<Vec<String>> {
        let as_labelled = |word: &String| {
            let alike = question.labels().filter(|label| normalized(label) == normalized(word));
            alike.min_by_key(|label| label != word).unwrap_or(word).to_owned()
        };
        // The opening question starts with set-up notes, so its last line alone also matches.
        let last_line = question.text.trim_end().lines().last().unwrap_or_default();
        [&question.text, last_line, &question.header].into_iter().find_map(|name| {
            let Answer::Texts(words) = self.prepared.get(&normalized(name))? else { return None };
            self.unused.remove(&normalized(name));
            Some(words.iter().map(as_labelled).collect())
        })
    }

    pub(crate) fn approves(&mut self, tool: &str) -> Option<bool> {
        let Answer::Approval(is_yes) = *self.prepared.get(&normalized(tool))? else { return None };
        self.unused.remove(&normalized(tool));
        Some(is_yes)
    }

    pub(crate) fn unused_warning(&self) -> Option<Warning> {
        let keys = Vec::from_iter(self.unused.values().map(|key| text::cited(key)));
        let message = format!("--answers: nothing asked for {}", keys.join(", "));
        (!keys.is_empty()).then(|| Warning::new(Code::UnusedAnswers, message))
    }
}

/// `Deserialize` is not derived, because a map would silently keep one of `"Bash": false` and
/// `"Bash": true`.
impl<'de> Deserialize<'de> for Answers {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Self::default())
    }
}

impl<'de> Visitor<'de> for Answers {
    type Value = Self;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object such as {"Action": "List"}"#)
    }

    fn visit_map<M: MapAccess<'de>>(mut self, mut map: M) -> Result<Self, M::Error> {
        while let Some((key, answer)) = map.next_entry::<String, _>()? {
            self.prepared.insert(normalized(&key), answer);
            if let Some(earlier) = self.unused.insert(normalized(&key), key) {
                let message = format!("{} is answered twice", text::cited(&earlier));
                return Err(M::Error::custom(message));
            }
        }
        Ok(self)
    }
}

impl TryFrom<Value> for Answer {
    type Error = &'static str;

    fn try_from(value: Value) -> Result<Self, Self::Error> {
        let word = |value| match value {
            Value::String(text) if !text.trim().is_empty() => Ok(text),
            Value::Number(number) => Ok(number.to_string()),
            _ => Err("give a question some text or a list of texts, and a tool `true` or `false`"),
        };
        Ok(match value {
            Value::Bool(is_approved) => Self::Approval(is_approved),
            Value::Array(items) if !items.is_empty() => {
                Self::Texts(items.into_iter().map(word).collect::<Result<_, _>>()?)
            }
            other => Self::Texts(vec![word(other)?]),
        })
    }
}

fn normalized(text: &str) -> String {
    text.trim().to_lowercase()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn the_text_beats_the_header_and_letter_case_does_not_matter() {
        let options = json!([{"label": "Daily"}, {"label": "Weekly"}]);
        let question = json!({"question": "A note.\nWhen?", "header": "Pace", "options": options});
        let question = serde_json::from_value(question).unwrap();
        for (written, expected) in [
            (json!({"Pace": "Daily", "A note.\nWhen?": "Weekly"}), Some("Weekly")),
            (json!({"Pace": "Daily", "when?": "at 9"}), Some("at 9")),
            (json!({"PACE": "DAILY"}), Some("Daily")),
            (json!({" pace ": ["daily", 9]}), Some("Daily+9")),
            (json!({"Pace": true, "When": "Daily"}), None),
        ] {
            let answer = Answers::deserialize(&written).unwrap().answer(&question);
            assert_eq!(answer.map(|words| words.join("+")).as_deref(), expected, "{written}");
        }
    }
}

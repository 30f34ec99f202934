//! The questions that the agent asks in a headless turn, and answers written in advance.

mod answers;

use serde::Deserialize;
use serde_json::{Map, Value, json};

pub(crate) use self::answers::Answers;
use crate::template::wording;

pub(crate) const QUESTION_TOOL: &str = "AskUserQuestion";
pub(crate) const PLAN_TOOL: &str = "ExitPlanMode";

/// Why a question got no answer or a tool no approval, in words for the model.
pub(crate) type Reason = String;

#[derive(Deserialize)]
pub(crate) struct Question {
    #[serde(rename = "question")]
    pub(crate) text: String,
    #[serde(default)]
    pub(crate) header: String,
    #[serde(default)]
    pub(crate) options: Vec<QuestionOption>,
    #[serde(default, rename = "multiSelect")]
    pub(crate) is_multi_select: bool,
}

#[derive(Deserialize)]
pub(crate) struct QuestionOption {
    pub(crate) label: String,
    pub(crate) description: Option<String>,
    pub(crate) preview: Option<String>,
}

impl Question {
    pub(crate) fn labels(&self) -> impl Iterator<Item = &str> {
        self.options.iter().map(|option| option.label.as_str())
    }
}

/// Asks each question in the tool's input, and adds the answers to it. A denial ends the asking.
pub(crate) fn answer_all(
    input: &Value,
    mut ask: impl FnMut(&Question) -> Result<String, Reason>,
) -> Result<Value, Reason> {
    let questions = Vec::<Question>::deserialize(&input["questions"])
        .map_err(|error| wording("unreadable-questions", json!({"error": error.to_string()})))?;
    let mut answers = Map::new();
    for question in questions {
        let answer = ask(&question).map_err(|why| {
            let values = json!({"reason": why, "question": question.text, "answers": answers});
            wording("unanswered", values)
        })?;
        answers.insert(question.text, answer.into());
    }
    let mut input = input.clone();
    input["answers"] = answers.into();
    Ok(input)
}

//! Getting the user's decision: from `--answers` if it has one, or else from a menu.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::claude::{Decision, ToolCall};
use crate::run::{self, Answers, PLAN_TOOL, QUESTION_TOOL, Question, Reason};
use crate::ui::menu::{Choices, IsCancelled, Menu};
use crate::ui::terminal::{self, BOLD, CYAN, DIM, GREEN, PLAIN, RED, Report};
use crate::warning::{Code, Warning};
use crate::{escape, template, text};

pub(super) struct User<'a> {
    pub(super) answers: &'a mut Answers,
    pub(super) is_cancelled: IsCancelled<'a>,
}

impl User<'_> {
    pub(super) fn decide(&mut self, call: &ToolCall) -> Decision {
        let input = match call.tool.as_str() {
            QUESTION_TOOL => run::answer_all(&call.input, |question| self.answer(question)),
            _ => self.approve(call),
        };
        input.map_or_else(Decision::Deny, Decision::Allow)
    }

    fn answer(&mut self, question: &Question) -> Result<String, Reason> {
        let Question { header, text, .. } = question;
        let name = if header.is_empty() { text } else { header };
        let title =
            if header.is_empty() { "" } else { &format!("{}: ", escape::single_line(header)) };
        Report::default().push(PLAIN, "\n").push(CYAN.bold(), title).line(BOLD, text).eprint();
        let mut prepared = self.answers.answer(question);
        if prepared.take_if(|items| items.len() > 1 && !question.is_multi_select).is_some() {
            let message = format!("--answers: {} takes one answer only", text::cited(name));
            terminal::warn(&Warning::new(Code::TooManyAnswers, message));
        }
        let answer = prepared.map_or_else(|| self.ask(question, name), Ok)?.join(", ");
        Report::default().line(GREEN, format!("> {answer}")).eprint();
        Ok(answer)
    }

    /// Every question also takes an answer in the user's own words.
    fn ask(&mut self, question: &Question, name: &str) -> Result<Vec<String>, Reason> {
        let labels = Vec::from_iter(question.labels().map(escape::quoted)).join(" or ");
        let menu = menu(name, if labels.is_empty() { "…" } else { &labels })?;
        let mut options = Vec::new();
        for option in &question.options {
            if let Some(preview) = &option.preview {
                let label = format!("  {}:", escape::single_line(&option.label));
                let preview = textwrap::indent(preview.trim_end(), "    ");
                Report::default().line(PLAIN, label).line(DIM, preview).eprint();
            }
            options.push((option.label.as_str(), option.description.as_deref()));
        }
        options.push(("Type an answer", None));
        let ticked = question.is_multi_select.then(BTreeSet::new);
        let answer = menu.choose(&Choices { options, cursor: 0, ticked }, self.is_cancelled);
        let (chosen, typed) = answer.ok_or_else(|| self.decline("declined", None))?;
        let labels = chosen.into_iter().map(|position| question.options[position].label.clone());
        Ok(labels.chain(typed).collect())
    }

    /// Shows the whole plan or input, however long, since the user approves all of it.
    fn approve(&mut self, ToolCall { tool, input, .. }: &ToolCall) -> Result<Value, Reason> {
        let (subject, question) = match (tool.as_str(), input["plan"].as_str()) {
            (PLAN_TOOL, Some(plan)) => (plan, "Approve this plan?"),
            (PLAN_TOOL, None) => ("", "Stop planning, and start the work?"),
            _ => (&*format!("{input:#}"), &*format!("Allow {}?", escape::single_line(tool))),
        };
        let quoted = String::from_iter(subject.lines().map(|line| format!("│ {line}\n")));
        Report::default().push(PLAIN, format!("\n{quoted}")).line(BOLD, question).eprint();
        match self.answers.approves(tool) {
            Some(true) => {}
            Some(false) => return Err(self.decline("refused", None)),
            None => {
                let options =
                    vec![("Yes", None), ("No", None), ("No, and say what to change", None)];
                let choices = Choices { options, cursor: 1, ticked: None };
                let answer = menu(tool, "true")?.choose(&choices, self.is_cancelled);
                let (chosen, feedback) = answer.unwrap_or_default();
                if chosen != [0] {
                    return Err(self.decline("refused", feedback));
                }
            }
        }
        Report::default().line(GREEN, "> Yes").eprint();
        Ok(input.clone())
    }

    fn decline(&mut self, wording: &str, feedback: Option<String>) -> Reason {
        let outcome = if (self.is_cancelled)() { "> No longer asked" } else { "> Declined" };
        Report::default().line(RED, outcome).eprint();
        template::wording(wording, json!({"feedback": feedback}))
    }
}

/// Without a terminal to ask at, a warning shows the entry to add to `--answers`.
fn menu(key: &str, answer: &str) -> Result<Menu, Reason> {
    Menu::open().ok_or_else(|| {
        let entry = format!("{}: {answer}", escape::quoted(key));
        let message = format!("denied, as there is no terminal to ask at; --answers takes {entry}");
        terminal::warn(&Warning::new(Code::NoTerminal, message));
        template::wording("nobody-to-ask", json!({}))
    })
}

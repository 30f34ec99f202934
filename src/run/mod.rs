//! The questions that the agent asks in a headless turn, and answers written in advance.

mod answers;
mod question;

pub(crate) use self::answers::Answers;
pub(crate) use self::question::{Question, Reason, answer_all, reason};

pub(crate) const QUESTION_TOOL: &str = "AskUserQuestion";
pub(crate) const PLAN_TOOL: &str = "ExitPlanMode";

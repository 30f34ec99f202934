//! What a failure tells the user, and how the process ends.

use std::fmt;

use serde::Serialize;

use crate::place::{self, Place};
use crate::{escape, redact, suggest, text};

/// The exit codes that scripts rely on.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Exit {
    Done = 0,
    Failed = 1,
    Usage = 2,
    AccountUnreadable = 3,
    Differs = 4,
}

/// An error with advice on what to do next. It can be a root cause or `anyhow` context.
#[derive(Clone, Debug, PartialEq, Eq, Hash, thiserror::Error)]
#[error("{}{}", self.headline(), excerpt.as_deref().unwrap_or_default())]
pub(crate) struct Problem {
    pub(crate) message: String,
    pub(crate) place: Option<Place>,
    /// The source at the place, drawn for showing below the message.
    pub(crate) excerpt: Option<Box<str>>,
    pub(crate) hint: String,
    pub(crate) exit: Exit,
}

impl Problem {
    pub(crate) fn new(message: impl Into<String>, hint: impl Into<String>) -> Self {
        let (message, hint) = (message.into(), hint.into());
        Self { message, place: None, excerpt: None, hint, exit: Exit::Failed }
    }

    pub(crate) fn usage(message: impl Into<String>, hint: impl Into<String>) -> Self {
        Self::new(message, hint).with_exit(Exit::Usage)
    }

    /// For a name that is none of the `known`. The message is `lead`, and then the name.
    pub(crate) fn unknown(lead: &str, name: &str, known: &[impl AsRef<str>]) -> Self {
        Self::new(format!("{lead} {}", text::cited(name)), suggest::hint(name, known))
    }

    /// Any error with its causes on one line, and its hint if it has one.
    pub(crate) fn of(error: &anyhow::Error) -> Self {
        match error.downcast_ref::<Self>() {
            Some(problem) if error.chain().len() == 1 => problem.clone(),
            Some(problem) => Self::new(format!("{error:#}"), &problem.hint).with_exit(problem.exit),
            None => Self::new(format!("{error:#}"), "fix that, and try again"),
        }
    }

    pub(crate) fn with_exit(self, exit: Exit) -> Self {
        Self { exit, ..self }
    }

    /// Sets the problem's place. An earlier place, such as one in a partial, moves into the
    /// message.
    pub(crate) fn at(self, place: Place) -> Self {
        Self { message: self.headline(), place: Some(place), ..self }
    }

    pub(crate) fn in_file(self, file: impl fmt::Display) -> Self {
        self.at(Place::whole(file))
    }

    /// Names what the problem concerns where that is no file, such as a flag or a step.
    pub(crate) fn about(self, subject: impl fmt::Display) -> Self {
        Self { message: format!("{subject}: {}", self.headline()), place: None, ..self }
    }

    /// The place and the message, without the excerpt.
    pub(crate) fn headline(&self) -> String {
        place::prefixed(self.place.as_ref(), &self.message)
    }
}

/// Several problems that are reported together, each with its hint.
#[derive(Debug, thiserror::Error)]
#[error("{} problems were found", .0.len())]
pub(crate) struct Problems(pub(crate) Vec<Problem>);

impl Problems {
    pub(crate) fn check(problems: Vec<Problem>) -> Result<(), Self> {
        if problems.is_empty() { Ok(()) } else { Err(Self(problems)) }
    }
}

/// An error in the parts that a reader is shown, with any secret in them hidden.
#[derive(Serialize)]
pub(crate) struct Explanation {
    pub(crate) message: String,
    pub(crate) causes: Vec<String>,
    pub(crate) hint: Option<String>,
}

impl Explanation {
    /// One explanation for each of several [`Problems`], or a single one for any other error.
    pub(crate) fn all(error: &anyhow::Error) -> Vec<Self> {
        let Some(Problems(all)) = error.downcast_ref() else { return vec![Self::of(error)] };
        all.iter().map(|problem| Self::of(&problem.clone().into())).collect()
    }

    /// The text that a terminal would show, without its colours.
    pub(crate) fn plain(error: &anyhow::Error) -> String {
        let mut lines = Vec::new();
        for Self { message, causes, hint } in Self::all(error) {
            lines.push(format!("error: {message}"));
            lines.extend(causes.iter().map(|cause| format!("  caused by: {cause}")));
            lines.extend(hint.map(|hint| format!("hint: {hint}")));
        }
        escape::printable(lines.join("\n").trim_end()).to_string()
    }

    fn of(error: &anyhow::Error) -> Self {
        let mut chain = error.chain().map(|cause| redact::secrets(&cause.to_string()));
        let hint = error.downcast_ref::<Problem>().map(|problem| redact::secrets(&problem.hint));
        Self { message: chain.next().unwrap_or_default(), causes: chain.collect(), hint }
    }
}

//! What a run printed, and how it ended.

use std::{fmt, io};

use serde_json::Value;

/// Displays as a transcript, in which the sandbox's path reads `[sandbox]`.
pub(crate) struct Outcome {
    pub(super) command: String,
    pub(super) sandbox: String,
    pub(crate) code: Option<i32>,
    pub(crate) stdout: String,
    pub(crate) stderr: String,
}

impl Outcome {
    #[track_caller]
    pub(crate) fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "{self}");
        self
    }

    /// stdout, after a success with nothing on stderr.
    #[track_caller]
    pub(crate) fn text(self) -> String {
        assert!(self.code == Some(0) && self.stderr.is_empty(), "{self}");
        self.stdout
    }

    #[track_caller]
    pub(crate) fn json(self) -> Value {
        serde_json::from_str(&self.text()).unwrap()
    }

    /// Asserts the shape of every failure: an error and a hint, and nothing on stdout.
    #[track_caller]
    pub(crate) fn fails(self, code: i32) -> Self {
        let is_explained = self.stderr.contains("error: ") && self.stderr.contains("\nhint: ");
        assert!(self.stdout.is_empty() && is_explained, "{self}");
        self.exits(code)
    }

    /// Asserts that stdout, which holds a command's result, contains `text`.
    #[track_caller]
    pub(crate) fn prints(self, text: &str) -> Self {
        assert!(self.stdout.contains(text), "no {text:?} on the stdout of {self}");
        self
    }

    /// Asserts that stderr, which holds errors, warnings and hints, contains `text`.
    #[track_caller]
    pub(crate) fn says(self, text: &str) -> Self {
        assert!(self.stderr.contains(text), "no {text:?} on the stderr of {self}");
        self
    }

    /// Asserts that neither stream contains `text`.
    #[track_caller]
    pub(crate) fn hides(self, text: &str) -> Self {
        assert!(!self.stdout.contains(text) && !self.stderr.contains(text), "{text:?} in {self}");
        self
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { command, stdout, stderr, .. } = self;
        let code = self.code.map_or("by a signal".to_owned(), |code| code.to_string());
        let transcript = format!("$ {command}\n{stdout}{stderr}[exit {code}]\n");
        // Each system has its own words for this error.
        let not_found = io::Error::from_raw_os_error(2).to_string();
        let transcript = transcript.replace(&not_found, "No such file or directory (os error 2)");
        f.write_str(&transcript.replace(&self.sandbox, "[sandbox]"))
    }
}

//! Running the commands of a template.

use std::collections::BTreeMap;
use std::io::ErrorKind;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;

use crate::error::Problem;
use crate::system::deadline::Deadline;
use crate::system::file::{MIB, size};
use crate::system::process;
use crate::{redact, suggest, text};

const TIME_LIMIT: Duration = Duration::from_secs(30);
const OUTPUT_LIMIT: usize = 4 * MIB;

/// Where the output of commands comes from. Each command is known by its shell line.
#[derive(Debug)]
pub(crate) enum Commands {
    /// Each runs once, so that a template that is rendered again sees the same output.
    Run { outputs: Mutex<BTreeMap<String, String>>, is_powershell: bool },
    /// A fixture gives it.
    Stated(BTreeMap<String, String>),
}

impl Commands {
    /// The output without its final line breaks, as `$(…)` gives it.
    pub(super) fn output(&self, line: &str, words: Option<&[String]>) -> Result<String, Problem> {
        let output = match self {
            Self::Stated(outputs) => outputs.get(line).cloned().ok_or_else(|| {
                let message = format!("the fixture's `shell` has no output for `{line}`");
                let known = Vec::from_iter(outputs.keys().map(String::as_str));
                Problem::new(message, format!("add it; {}", suggest::hint(line, &known)))
            })?,
            Self::Run { is_powershell: true, .. } if words.is_none() => {
                let hint = "write it as a list, such as `shell([\"pwsh\", \"-Command\", \"…\"])`";
                return Err(Problem::new("a line for `shell: powershell` would run in bash", hint));
            }
            Self::Run { outputs, .. } => {
                let mut outputs = outputs.lock().unwrap_or_else(PoisonError::into_inner);
                if !outputs.contains_key(line) {
                    outputs.insert(line.to_owned(), run(line, words, TIME_LIMIT)?);
                }
                outputs[line].clone()
            }
        };
        Ok(output.trim_end_matches(['\r', '\n']).to_owned())
    }
}

/// Agents run the commands of a built skill in bash, so a line means the same here.
fn run(line: &str, words: Option<&[String]>, limit: Duration) -> Result<String, Problem> {
    let in_bash = ["bash", "-c", "--", line].map(str::to_owned);
    let words = words.unwrap_or(&in_bash);
    let mut command = process::command(&words[0]);
    let (how, hint) = match process::run(command.args(&words[1..]), &[], Deadline::after(limit)) {
        Err(error) if error.kind() == ErrorKind::TimedOut => (
            format!("did not finish in {} s", limit.as_secs()),
            "make it faster, or have the model run it",
        ),
        Err(error) if error.kind() == ErrorKind::NotFound => (
            format!("needs the program {}", text::cited(&words[0])),
            "install it, or check the PATH",
        ),
        Err(error) => (format!("failed: {error}"), "try it by itself"),
        Ok(output) if !output.status.success() => {
            let said = redact::secrets(output.stderr.trim());
            let hint = "try it by itself; where it may fail, end a string command with `|| true`";
            (format!("failed ({}) {}", output.status, text::shortened(&said, 1000)), hint)
        }
        Ok(output) if output.stdout.len() > OUTPUT_LIMIT => {
            (format!("printed more than {}", size(OUTPUT_LIMIT)), "have it print less")
        }
        Ok(output) => return Ok(String::from_utf8_lossy(&output.stdout).into_owned()),
    };
    Err(Problem::new(format!("the command {} {}", text::cited(line), how.trim_end()), hint))
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;

    #[test]
    fn a_slow_command_is_ended() {
        let problem = run("sleep 60", None, Duration::from_millis(50)).unwrap_err();
        assert!(problem.message.contains("did not finish"), "{problem}");
    }
}

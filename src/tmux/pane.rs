//! Finding a pane, and judging whether it can take a paste.

use std::fmt;
use std::str::FromStr;

use super::{Server, tty};
use crate::error::Problem;
use crate::text;

const SHELLS: [&str; 21] = [
    "ash", "bash", "busybox", "csh", "dash", "elvish", "fish", "ion", "ksh", "ksh93", "mksh", "nu",
    "oksh", "osh", "pwsh", "rbash", "sh", "tcsh", "xonsh", "yash", "zsh",
];

/// The program comes last, since its name may hold a comma.
const FORMAT: &str = "#{pane_id},#{pane_dead},#{pane_input_off},#{bracket_paste_flag},\
                      #{pane_tty},#{pane_current_command}";

/// A pane, window or session, as `tmux -t` takes it.
#[derive(Clone, Debug)]
pub(crate) struct Target(String);

impl FromStr for Target {
    type Err = Problem;

    fn from_str(target: &str) -> Result<Self, Problem> {
        // To tmux, no target is whichever pane was used last, and `;` ends the command.
        if target.trim().is_empty() || target.ends_with(';') || target.contains(char::is_control) {
            return Err(Problem::new(
                format!("{} is not a tmux target", text::cited(target)),
                "give a pane's id such as `%3`, or a place such as `work:1.0`",
            ));
        }
        Ok(Self(target.to_owned()))
    }
}

#[derive(Debug)]
pub(crate) struct Pane {
    /// Such as `%3`. Unlike a target, it means the same pane after the user moves to another.
    pub(crate) id: String,
    pub(crate) program: String,
    is_dead: bool,
    ignores_input: bool,
    /// Whether the program asked for bracketed paste. tmux tells from 3.7 on.
    wants_brackets: Option<bool>,
    tty: String,
}

impl Pane {
    pub(super) fn find(server: &Server, Target(target): &Target) -> Result<Self, Problem> {
        // Alone, `display-message` answers for another pane when the target does not exist.
        let must_exist = ["capture-pane", "-p", "-S", "0", "-E", "0", "-t", target, ";"];
        let describe = ["display-message", "-p", "-t", target, FORMAT];
        let reply = server.call(&[&must_exist[..], &describe].concat(), "")?;
        reply.lines().nth(1).and_then(Self::parse).ok_or_else(|| {
            let message = format!("tmux did not describe the pane {}", text::cited(target));
            Problem::new(message, server.how_to_list_panes())
        })
    }

    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<_> = line.splitn(6, ',').collect();
        let [id, dead, input_off, brackets, tty, program] = fields[..] else {
            return None;
        };
        id.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self {
            id: id.to_owned(),
            program: program.to_owned(),
            is_dead: dead == "1",
            ignores_input: input_off == "1",
            wants_brackets: (!brackets.is_empty()).then_some(brackets == "1"),
            tty: tty.to_owned(),
        })
    }

    pub(super) fn target(&self) -> Target {
        Target(self.id.clone())
    }

    pub(super) fn screen(&self, server: &Server) -> Result<String, Problem> {
        server.call(&["capture-pane", "-p", "-t", &self.id], "")
    }

    pub(super) fn has_unread_input(&self) -> bool {
        tty::has_unread_input(&self.tty)
    }

    /// Refuses a pane where a paste would vanish.
    pub(super) fn check_open(&self, server: &Server) -> Result<(), Problem> {
        let id = &self.id;
        let (fault, remedy) = if self.is_dead {
            ("is dead", format!("respawn-pane -t {id}"))
        } else if self.ignores_input {
            ("has its input turned off", format!("select-pane -e -t {id}"))
        } else {
            return Ok(());
        };
        let hint = format!("choose another pane, or run {}", server.advice(&remedy));
        Err(Problem::new(format!("pane {id} {fault}"), hint))
    }

    /// Refuses a pane where the lines of a paste could run as commands.
    pub(super) fn check_agent(&self) -> Result<(), Problem> {
        let fault = if is_shell(&self.program) {
            "runs a shell, which could run the text as commands"
        } else if !self.wants_brackets.unwrap_or_else(|| !tty::reads_by_line(&self.tty)) {
            "is not ready for a paste, and would take each line break as Enter"
        } else {
            return Ok(());
        };
        let hint = "start the agent there and wait for its prompt, or add --force to paste anyway";
        Err(Problem::new(format!("{self} {fault}"), hint))
    }
}

impl fmt::Display for Pane {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "pane {} ({})", self.id, text::single_line(&self.program))
    }
}

/// Also knows a login shell (`-zsh`) and one with its version (`bash-5.2`).
fn is_shell(program: &str) -> bool {
    program.trim_start_matches('-').split(['-', '.']).next().is_some_and(|it| SHELLS.contains(&it))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shells_are_told_from_agents() {
        for (program, expected) in [
            ("sh", true),
            ("-zsh", true),
            ("bash-5.2", true),
            ("pwsh.exe", true),
            ("claude", false),
            ("node", false),
            ("2.1.358", false),
            ("shelley", false),
        ] {
            assert_eq!(is_shell(program), expected, "{program}");
        }
    }

    #[test]
    fn a_tmux_that_knows_about_brackets_is_believed() {
        let check = |line| Pane::parse(line).unwrap().check_agent();
        assert_eq!(check("%1,0,0,1,,my,agent"), Ok(()));
        assert!(check("%1,0,0,0,,node").unwrap_err().message.contains("is not ready"));
        assert!(check("%1,0,0,1,,zsh").unwrap_err().message.contains("runs a shell"));
    }
}

//! Finding a pane, and judging whether it can take a paste.

use super::{PaneTarget, Server, agent, tty};
use crate::error::Problem;
use crate::{escape, text};

/// The program comes last, since its name may hold a comma.
const FORMAT: &str = "#{pane_id},#{pane_dead},#{pane_input_off},#{bracket_paste_flag},\
                      #{pane_pid},#{pane_tty},#{pane_current_command}";

#[derive(Debug, derive_more::Display)]
#[display("pane {id} ({})", escape::single_line(program))]
pub(crate) struct Pane {
    /// The pane's id, such as `%3`. Unlike a target, it means the same pane after the focus moves.
    pub(crate) id: String,
    pub(crate) program: String,
    is_dead: bool,
    ignores_input: bool,
    /// Whether the program asked for bracketed paste. tmux reports this from 3.7 on.
    wants_brackets: Option<bool>,
    /// The process that tmux started, which is usually a shell.
    pid: u32,
    tty: String,
}

impl Pane {
    pub(super) fn find(server: &Server, target: &PaneTarget) -> Result<Self, Problem> {
        let mut panes = Vec::new();
        for reading in target.readings() {
            panes.extend(Self::look_up(server, &reading)?);
        }
        panes.dedup_by(|a, b| a.id == b.id);
        let typed = text::cited(&target.to_string());
        match &panes[..] {
            [] => Err(Problem::new(
                format!("tmux has no pane, window or session that is exactly {typed}"),
                server.how_to_list_panes(),
            )),
            [first, second, ..] => Err(Problem::new(
                format!("{typed} can mean both {first} and {second}"),
                "give the pane's id, or write `SESSION:` or `SESSION:WINDOW`",
            )),
            [_] => Ok(panes.remove(0)),
        }
    }

    fn look_up(server: &Server, target: &str) -> Result<Option<Self>, Problem> {
        // Alone, `display-message` answers for another pane when the target does not exist.
        let must_exist = ["capture-pane", "-p", "-S", "0", "-E", "0", "-t", target, ";"];
        let describe = ["display-message", "-p", "-t", target, FORMAT];
        // Without `-u`, the locale decides whether names keep their non-ASCII letters.
        let reply = server.call_if_found(&[&["-u"][..], &must_exist, &describe].concat())?;
        let Some(reply) = reply else { return Ok(None) };
        reply.lines().nth(1).and_then(Self::parse).map(Some).ok_or_else(|| {
            let message = format!("tmux did not describe the pane {}", text::cited(target));
            Problem::new(message, server.how_to_list_panes())
        })
    }

    fn parse(line: &str) -> Option<Self> {
        let fields: Vec<_> = line.splitn(7, ',').collect();
        let [id, dead, input_off, brackets, pid, tty, program] = fields[..] else {
            return None;
        };
        id.strip_prefix('%')?.parse::<u32>().ok()?;
        Some(Self {
            id: id.to_owned(),
            program: program.to_owned(),
            is_dead: dead == "1",
            ignores_input: input_off == "1",
            wants_brackets: (!brackets.is_empty()).then_some(brackets == "1"),
            pid: pid.parse().ok()?,
            tty: tty.to_owned(),
        })
    }

    pub(super) fn target(&self) -> PaneTarget {
        PaneTarget(self.id.clone())
    }

    /// The cursor's column and the text of its line, which a spinner or a scroll leaves as they are.
    pub(super) fn at_cursor(&self, server: &Server) -> Result<String, Problem> {
        let cursor = ["display-message", "-p", "-t", &self.id, "#{cursor_x} #{cursor_y}", ";"];
        let reply =
            server.call(&[&cursor[..], &["capture-pane", "-p", "-t", &self.id]].concat(), "")?;
        let (cursor, text) = reply.split_once('\n').unwrap_or_default();
        let (column, row) = cursor.split_once(' ').unwrap_or_default();
        let line = row.parse().ok().and_then(|row| text.lines().nth(row)).unwrap_or_default();
        Ok(format!("{column} {line}"))
    }

    pub(super) fn tty(&self) -> tty::Tty {
        tty::read(&self.tty).unwrap_or_default()
    }

    /// Refuses a pane where a paste would vanish.
    pub(super) fn check_takes_input(&self, server: &Server) -> Result<(), Problem> {
        let id = &self.id;
        let (state, fix) = if self.is_dead {
            ("is dead", format!("respawn-pane -t {id}"))
        } else if self.ignores_input {
            ("has its input turned off", format!("select-pane -e -t {id}"))
        } else {
            return Ok(());
        };
        let hint = format!("choose another pane, or run {}", server.command_to_type(&fix));
        Err(Problem::new(format!("pane {id} {state}"), hint))
    }

    /// Refuses a pane where the lines of a paste could run as code.
    pub(super) fn check_safe_to_paste(&self) -> Result<(), Problem> {
        let state = if !agent::is_agent(&self.program) && !agent::is_in_foreground(self.pid) {
            "runs no known agent, and a shell or an interpreter would run the text as code"
        } else if !self.wants_brackets.unwrap_or_else(|| !self.tty().reads_by_line) {
            "is not ready for a paste, and would take each line break as Enter"
        } else {
            return Ok(());
        };
        let hint = format!(
            "start an agent there ({}) and wait for its prompt, or add --force to paste anyway",
            agent::NAMES.join(", ")
        );
        Err(Problem::new(format!("{self} {state}"), hint))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_tmux_that_knows_about_brackets_is_believed() {
        let check = |line| Pane::parse(line).unwrap().check_safe_to_paste();
        assert_eq!(check("%1,0,0,1,0,,claude"), Ok(()));
        assert!(check("%1,0,0,0,0,,claude").unwrap_err().message.contains("is not ready"));
        assert!(check("%1,0,0,1,9999999,,a,sh").unwrap_err().message.contains("no known agent"));
    }
}

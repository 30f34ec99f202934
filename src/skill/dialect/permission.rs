//! The `allowed-tools` rules that let Claude Code run a skill's command. Without them it aborts the skill.

use super::USE_SCRIPT;
use crate::error::Problem;
use crate::skill::body::Body;
use crate::template::Segment;

/// A rule for each stage of each command, since Claude Code checks the stages one by one.
pub(crate) fn rules(body: &Body) -> Result<Vec<String>, Problem> {
    let tool = if body.syntax.is_powershell { "PowerShell" } else { "Bash" };
    let mut rules = Vec::new();
    for (start, segment) in body.segments() {
        let Segment::Shell(command) = segment else { continue };
        let patterns = patterns(command).map_err(|reason| {
            let message = format!("no rule of Claude Code's allows exactly this command: {reason}");
            let hint = format!("{USE_SCRIPT}; or give your own `allowed-tools` under `claude:`");
            Problem::new(message, hint).at(body.place(start))
        })?;
        rules.extend(patterns.iter().map(|pattern| format!("{tool}({pattern})")));
        // On Windows without Git Bash, Claude Code runs every command in PowerShell.
        if !body.syntax.is_powershell && is_plain_words(command.trim()) {
            rules.push(format!("PowerShell({})", command.trim()));
        }
    }
    Ok(rules)
}

/// Whether bash and PowerShell read the command as the same program and arguments.
fn is_plain_words(command: &str) -> bool {
    let is_plain = |c: char| c.is_alphanumeric() || " ._-/:=+%".contains(c);
    let program = command.split(' ').next().unwrap_or_default();
    program.chars().all(|c| is_plain(c) && c != '=')
        && command.chars().all(|c| is_plain(c) || "'\"".contains(c))
        && !["''", "\"\"", "'\"", "\"'"].iter().any(|quotes| command.contains(quotes))
}

/// What each stage's rule has between its brackets, or else the reason that no rule is exact.
fn patterns(command: &str) -> Result<Vec<String>, &'static str> {
    let stages = stages(command);
    let is_pipeline = stages.len() > 1;
    let pattern = |stage: &&str| {
        // In a pipeline, Claude Code compares a stage without its redirections.
        let discards = [" 2>/dev/null", " >/dev/null"].iter().filter(|_| is_pipeline);
        let stage = discards.fold(*stage, |stage, end| stage.strip_suffix(end).unwrap_or(stage));
        let is_redirected = || unquoted(&stage.replace("2>&1", "")).any(|(_, c)| c == '>');
        if stage.contains('*') {
            Err("a `*` in a rule is a wildcard")
        } else if stage
            .split(')')
            .skip(1)
            .any(|after| after.split('(').next().unwrap_or_default().contains([' ', ',']))
        {
            Err("a space or a comma after `)` ends a rule")
        } else if is_pipeline && (stage.contains("$(") || is_redirected()) {
            Err("it matches no stage of a pipeline that has `$(` or a redirection")
        } else {
            Ok(stage.replace('\\', r"\\"))
        }
    };
    stages.iter().map(pattern).collect()
}

/// The characters of a command that are neither quoted nor escaped, with their offsets.
fn unquoted(command: &str) -> impl Iterator<Item = (usize, char)> {
    let (mut quote, mut is_escaped) = (None, false);
    command.char_indices().filter(move |&(_, c)| {
        match (quote, c) {
            _ if is_escaped => is_escaped = false,
            (None | Some('"'), '\\') => is_escaped = true,
            (Some(opening), _) => quote = (c != opening).then_some(opening),
            (None, '"' | '\'') => quote = Some(c),
            (None, _) => return true,
        }
        false
    })
}

/// Splits a command at each `|`, `|&` or line break that is outside quotes and parentheses.
fn stages(command: &str) -> Vec<&str> {
    let (mut stages, mut start, mut depth) = (Vec::new(), 0, 0_usize);
    for (at, c) in unquoted(command) {
        let is_or = command[at..].starts_with("||") || command[..at].ends_with('|');
        match c {
            '(' => depth += 1,
            ')' => depth = depth.saturating_sub(1),
            '|' | '\n' if depth == 0 && (c == '\n' || !is_or) => {
                stages.push(command[start..at].trim());
                start = at + 1 + usize::from(command[at..].starts_with("|&"));
            }
            _ => {}
        }
    }
    stages.push(command[start..].trim());
    stages.retain(|stage| !stage.is_empty());
    stages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_pipe_or_line_break_ends_a_stage() {
        assert_eq!(stages("a && b|c 'd\\' | e"), ["a && b", "c 'd\\'", "e"]);
        assert_eq!(stages("a |& b\n\nc |\n d"), ["a", "b", "c", "d"]);
        for whole in ["a || b", "a '|' \"\\\"|\" \\|", "a $(b | c)"] {
            assert_eq!(stages(whole), [whole]);
        }
    }

    #[test]
    fn powershell_may_run_only_what_it_reads_as_bash_does() {
        assert!(is_plain_words("git log -5 --format=%s 'a b'"));
        for command in
            ["a $HOME", "a | b", "a && b", "A=1 b", "'a b' c", "a 'b''c'", "a @b", "a\nb"]
        {
            assert!(!is_plain_words(command), "{command}");
        }
    }

    #[test]
    fn a_command_has_exact_rules_or_none() {
        for command in ["ls *.md", "a '(b) c'", "a '(b)c,d'", "a >x | b", "a $(b) | c"] {
            assert!(patterns(command).is_err(), "{command}");
        }
        assert_eq!(patterns("a 2>/dev/null | b '>' 2>&1").unwrap(), ["a", "b '>' 2>&1"]);
        assert_eq!(patterns(r"a '\\' 2>/dev/null").unwrap(), [r"a '\\\\' 2>/dev/null"]);
    }
}

//! The `allowed-tools` rules that let Claude Code run a skill's command. Without them it aborts the skill.

/// Claude Code checks each stage of a pipeline by itself.
pub(super) fn rules_for(command: &str) -> impl Iterator<Item = String> {
    stages(command).into_iter().map(|stage| format!("Bash({stage})"))
}

/// Why the rules may allow more, or less, than this command.
pub(super) fn caveat(command: &str) -> Option<&'static str> {
    let stages = stages(command);
    let ends_early = |stage: &&str| stage.contains(") ") || stage.contains("),");
    let is_redirected = stages.len() > 1 && command.replace("2>&1", "").contains('>');
    if stages.iter().any(ends_early) || is_redirected || command.contains("\\\\") {
        Some(
            "Claude Code may fail to match this command to its rule, and stop the skill; move it into a script",
        )
    } else if command.contains('*') {
        Some(
            "the `*` in this command is a wildcard in its rule, which so allows other commands too; move it into a script",
        )
    } else {
        None
    }
}

fn stages(command: &str) -> Vec<&str> {
    let (mut stages, mut start) = (Vec::new(), 0);
    let (mut quote, mut depth) = (None, 0_usize);
    let mut chars = command.char_indices().peekable();
    while let Some((index, c)) = chars.next() {
        match (quote, c) {
            (None | Some('"'), '\\') => drop(chars.next()),
            (Some(opening), _) => quote = (c != opening).then_some(opening),
            (_, '"' | '\'') => quote = Some(c),
            (_, '(') => depth += 1,
            (_, ')') => depth = depth.saturating_sub(1),
            (_, '|') if chars.next_if(|(_, next)| *next == '|').is_none() && depth == 0 => {
                stages.push(command[start..index].trim());
                start = index + 1;
            }
            _ => {}
        }
    }
    stages.push(command[start..].trim());
    stages
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_bare_pipe_ends_a_stage() {
        assert_eq!(stages("a && b|c 'd\\' | e"), ["a && b", "c 'd\\'", "e"]);
        for whole in ["a || b", "a '|' \"\\\"|\" \\|", "a $(b | c)"] {
            assert_eq!(stages(whole), [whole]);
        }
    }

    #[test]
    fn a_rule_that_is_not_exact_has_a_caveat() {
        for command in ["ls *.md", "a '(b) c'", "a '(b),c'", "a 2>/dev/null | b", r"a '\\'"] {
            assert!(caveat(command).is_some(), "{command}");
        }
        for command in ["a 2>&1 | b", "a 2>/dev/null || true", "a $(b) | c"] {
            assert_eq!(caveat(command), None, "{command}");
        }
    }
}

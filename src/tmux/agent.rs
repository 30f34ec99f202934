//! Detects whether a pane's foreground program is an agent. Any other program may run a paste as
//! code, and a shell can hide behind `script`, `ssh` or `sudo`, so this is an allowlist of agents
//! and not a denylist of shells.

use std::fs;
use std::path::Path;
use std::process::Command;
use std::time::Duration;

use crate::system::deadline::Deadline;
use crate::system::process;

/// These agents are known to take a bracketed paste as one message, and to execute no part of a
/// `Payload`.
pub(super) const NAMES: [&str; 3] = ["claude", "codex", "gemini"];

/// Whether a program's name or path is an agent's, with or without an ending such as `.js`.
pub(super) fn is_agent(program: &str) -> bool {
    NAMES.contains(&stem(program))
}

/// Whether an agent leads the foreground job in the terminal of process `pid`. tmux reports only
/// the name of a program, which is `node` for Codex and Gemini CLI.
pub(super) fn is_in_foreground(pid: u32) -> bool {
    let command = if cfg!(target_os = "linux") { from_proc(pid) } else { from_ps(pid) };
    command.is_some_and(|words| starts_agent(&words))
}

fn starts_agent(words: &[String]) -> bool {
    match words {
        [runtime, arguments @ ..] if ["node", "nodejs", "bun"].contains(&stem(runtime)) => {
            let script = arguments.iter().find(|word| !word.starts_with("--"));
            script.is_some_and(|script| is_agent(script))
        }
        [program, ..] => is_agent(program),
        [] => false,
    }
}

fn stem(path: &str) -> &str {
    Path::new(path).file_stem().and_then(|stem| stem.to_str()).unwrap_or_default()
}

fn from_proc(pid: u32) -> Option<Vec<String>> {
    let status = fs::read_to_string(format!("/proc/{pid}/stat")).ok()?;
    // The foreground group is the sixth field after the name, which is in brackets.
    let leader = status.rsplit_once(')')?.1.split_whitespace().nth(5)?;
    let command = fs::read(format!("/proc/{leader}/cmdline")).ok()?;
    Some(String::from_utf8_lossy(&command).split_terminator('\0').map(str::to_owned).collect())
}

fn from_ps(pid: u32) -> Option<Vec<String>> {
    let column = |name: &str, pid: u32| {
        let mut ps = Command::new("/bin/ps");
        ps.args(["-ww", "-o", name, "-p", &pid.to_string()]);
        let output = process::run(&mut ps, b"", Deadline::after(Duration::from_secs(5))).ok()?;
        String::from_utf8(output.stdout).ok()
    };
    let leader = column("tpgid=", pid)?.trim().parse().ok()?;
    Some(column("args=", leader)?.split_whitespace().map(str::to_owned).collect())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_agent_is_the_program_or_the_script_but_never_an_argument() {
        for (command, expected) in [
            ("/home/ann/.local/bin/claude --resume", true),
            ("node /usr/bin/codex", true),
            ("/usr/bin/node --max-old-space-size=9 /lib/bundle/gemini.js", true),
            ("node", false),
            ("node -i -r codex", false),
            ("node repl.js claude", false),
            ("node /src/codex/repl.js", false),
            ("python3 -i gemini.py", false),
            ("script -c claude", false),
            ("claude-monitor", false),
        ] {
            let words = Vec::from_iter(command.split(' ').map(str::to_owned));
            assert_eq!(starts_agent(&words), expected, "{command}");
        }
    }
}

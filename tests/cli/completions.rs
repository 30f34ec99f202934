//! `completions`, loaded by real shells as its help says.

use crate::support::Sandbox;

/// What is typed before Tab, and how the shell goes on.
#[cfg(unix)]
const COMPLETIONS: [(&str, &str); 6] = [
    ("ren", "der"),
    ("render --form", "at"),
    ("render --format str", "eam-json"),
    ("render --template rev", "iew.md"),
    ("routines imp", "ort"),
    ("buffer paste --sub", "mit"),
];

#[cfg(unix)]
fn sandbox_with(shell: &str) -> Sandbox {
    let sandbox = Sandbox::new().with_program(shell);
    sandbox.write("review.md", "");
    sandbox
}

#[cfg(unix)]
fn press_tab_in(shell: &str, flags: &str, set_up: &str) {
    let sandbox = sandbox_with(shell);
    let mut terminal = sandbox.program(&format!("{shell} {flags}")).in_terminal();
    terminal.press(&format!("{set_up} eval \"$(schedule-prompt completions {shell})\"\r"));
    // An interactive shell ignores SIGTERM, so a failed test would wait for it for good.
    terminal.press("PS1=ready$?:; trap 'kill -HUP $$' TERM\r").shows("ready0:");
    for (typed, rest) in COMPLETIONS {
        terminal.press(&format!("\x15schedule-prompt {typed}\t"));
        terminal.shows(&format!("ready0:schedule-prompt {typed}{rest}"));
    }
    terminal.press("\x15exit 0\r");
    assert!(terminal.child.wait().unwrap().success());
}

#[test]
#[cfg(unix)]
fn bash_completes_commands_flags_values_and_files() {
    press_tab_in("bash", "--norc", "");
}

#[test]
#[ignore = "needs zsh"]
#[cfg(unix)]
fn zsh_completes_commands_flags_values_and_files() {
    press_tab_in("zsh", "-f", "autoload -U compinit; compinit -u -D;");
}

#[test]
#[ignore = "needs fish"]
#[cfg(unix)]
fn fish_completes_commands_flags_values_and_files() {
    let sandbox = sandbox_with("fish");
    for (typed, rest) in COMPLETIONS {
        let script = format!(
            "schedule-prompt completions fish | source; complete -C 'schedule-prompt {typed}'"
        );
        let offered = sandbox.program("fish --no-config -c").arg(script).run().text();
        let word = typed.rsplit(' ').next().unwrap();
        assert_eq!(offered.split_whitespace().next().unwrap(), format!("{word}{rest}"));
    }
}

#[test]
fn every_shell_gets_a_script_and_a_closed_pipe_is_no_failure() {
    let sandbox = Sandbox::new();
    for shell in ["bash", "elvish", "fish", "PowerShell", "zsh"] {
        let command = || sandbox.command(&format!("completions {shell}"));
        command().run().exits(0).prints("allow-partial-list");
        let (_, closed) = std::io::pipe().unwrap();
        command().stdout(closed).run().text();
    }
}

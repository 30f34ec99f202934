//! Help and wrong usage.

use crate::support::{Sandbox, transcript};

#[test]
fn every_command_has_help_with_examples() {
    let sandbox = Sandbox::new();
    let overview = sandbox.run("--help").text();
    let listed = overview.lines().skip_while(|line| *line != "Commands:").skip(1);
    let commands = listed.map_while(|line| line.split_whitespace().next());
    for command in commands.filter(|command| *command != "help") {
        snapshot!(command, sandbox.run(&format!("{command} --help")).says("Examples:").text());
    }
    snapshot!("overview", overview);
}

#[test]
fn wrong_usage_exits_2_with_a_hint() {
    let sandbox = Sandbox::new();
    let lines = [
        "rendr",
        "render --fromat text",
        "render --format yaml",
        "render --var novalue",
        "render --timeout 0",
        "render --timeout NaN",
        "render words --request-file request.txt",
        "render --context facts.json --account claude",
        "render --context - --request-file -",
        "render --create-environment",
        "render --token-file sk-ant-oat01-made-up",
    ];
    snapshot!("wrong_usage", transcript(lines.map(|line| sandbox.run(line).fails(2))));
}

//! Help and wrong usage.

use crate::support::{Sandbox, transcript};

/// The commands that a help text lists, under any heading.
pub(crate) fn commands_in(help: &str) -> impl Iterator<Item = &str> {
    let (_, listed) = help.split_once("<COMMAND>\n").unwrap_or_default();
    let rows = listed.lines().take_while(|line| *line != "Options:");
    rows.filter_map(|row| row.strip_prefix("  ")?.split(' ').next()).filter(|name| !name.is_empty())
}

/// Each command and its help, nested ones too. The first is the program itself, with no name.
fn walk(sandbox: &Sandbox, command: &str) -> Vec<(String, String)> {
    let help = sandbox.run(&format!("{command} --help")).text();
    let names = commands_in(&help).filter(|name| *name != "help");
    let nested = names.flat_map(|name| walk(sandbox, format!("{command} {name}").trim()));
    [(command.to_owned(), help.clone())].into_iter().chain(nested).collect()
}

#[test]
fn every_command_has_help_with_examples_of_itself() {
    let sandbox = Sandbox::new();
    let commands = walk(&sandbox, "");
    assert!(commands.iter().any(|(command, _)| command == "routines plan"));
    for (command, help) in commands {
        let (_, examples) = help.split_once("\nExamples:\n").expect(&command);
        assert!(examples.contains(&format!("schedule-prompt {command}")), "{help}");
        sandbox.run(&format!("{command} -h")).prints(examples);
        let name = if command.is_empty() { "overview".into() } else { command.replace(' ', "_") };
        snapshot!(name, help);
    }
}

#[test]
fn every_way_to_ask_gives_the_same_grouped_overview() {
    let sandbox = Sandbox::new();
    let overview = sandbox.run("--help").prints("\nWrite a skill:\n  build ").text();
    assert_eq!(sandbox.run("-h").text(), overview);
    assert_eq!(sandbox.run("help").text(), overview);
    assert_eq!(sandbox.run("").exits(2).stderr, overview);

    let with = |name, value| sandbox.command("--help").env(name, value).run();
    with("CLICOLOR_FORCE", "1").prints("\x1b[4mWrite a skill:\x1b[0m");
    let narrow = with("COLUMNS", "72").text();
    assert!(narrow.lines().all(|line| line.len() <= 72), "{narrow}");
    assert!(commands_in(&narrow).eq(commands_in(&overview)));
}

#[test]
#[cfg(unix)]
fn the_examples_use_only_flags_and_values_that_exist() {
    let sandbox = Sandbox::new().with_program("sh");
    for (_, help) in walk(&sandbox, "") {
        for example in help.lines().filter(|line| line.starts_with("  schedule-prompt ")) {
            // `--help` stops the command once all before it is parsed.
            let command = example.split(['#', '>', '|', '&']).next().unwrap();
            let command = command.split(" -- ").next().unwrap();
            sandbox.program("sh -c").arg(format!("{command} --help")).run().prints("Usage:").text();
        }
    }
}

#[test]
fn wrong_usage_exits_2_with_a_hint() {
    let sandbox = Sandbox::new();
    let lines = [
        "rendr",
        "completions",
        "completions tcsh",
        "render --fromat text",
        "render --format yaml",
        "render --var novalue",
        "render --timeout 0",
        "render --timeout NaN",
        "render words --request-file request.txt",
        "render --context facts.json --account claude",
        "render --context - --request-file -",
        "render --create-environment",
        "routines plan --account token --create-environment",
        "routines check --timezone UTC",
    ];
    snapshot!("wrong_usage", transcript(lines.map(|line| sandbox.run(line).fails(2))));
}

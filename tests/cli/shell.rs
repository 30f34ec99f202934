//! `shell()` under `--shell`, in a build, and in a fixture.

use crate::support::{Outcome, Sandbox};

fn project(template: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    #[cfg(unix)]
    let sandbox = sandbox.with_program("bash").with_program("printf");
    sandbox.write("templates/own.md", format!("---\ndescription: Own.\n---\n{template}"));
    sandbox
}

fn render(sandbox: &Sandbox, request: &str) -> Outcome {
    let line = "render --template templates/own.md --format text --var n=2 --shell --";
    sandbox.command(line).arg(request).run()
}

#[test]
#[cfg(unix)]
fn a_command_runs_once_and_only_when_asked_and_its_output_stays_text() {
    let sandbox = project(
        "{% for _ in [1, 2] %}{{ shell('echo x >> log; echo \"{{ 1 }}\"; echo no >&2') }}.{% endfor %}",
    );
    sandbox.run("render --template templates/own.md").text();
    sandbox.run("test").exits(0);
    assert!(!sandbox.path("log").exists());
    assert_eq!(render(&sandbox, "a").text().trim_end(), "{{ 1 }}.{{ 1 }}.");
    assert_eq!(sandbox.read("log"), "x\n");
}

#[test]
#[cfg(unix)]
fn a_failed_command_is_an_error() {
    for (command, message) in [
        ("'echo broken >&2; exit 3'", "broken"),
        ("['absent']", "needs the program"),
        ("['printf', '%5000000s']", "printed more than"),
        ("[]", "no words"),
        ("['printf', ['a']]", "not a word"),
        ("['printf', vars.absent]", "absent"),
    ] {
        render(&project(&format!("{{{{ shell({command}) }}}}")), "a").fails(1).says(message);
    }
    let sandbox = project("");
    sandbox.write("templates/own.md", "---\nshell: powershell\n---\n{{ shell('echo $PWD') }}");
    render(&sandbox, "a").fails(1).says("would run in bash");
}

#[test]
#[cfg(unix)]
fn the_request_is_one_word_of_a_list() {
    let sandbox = project("{{ shell(['printf', '<%s>' * vars.n|int, request, '-' ~ vars.n]) }}");
    let request = "it's $(echo a) \"b\";\n`c` *";
    assert_eq!(render(&sandbox, request).text().trim_end(), format!("<{request}><-2>"));
    render(&sandbox, "--output=x").fails(1).says("would be an option");

    let sandbox = project("{{ shell(['printf', '--', '<%s>'] + args|list) }}");
    assert_eq!(render(&sandbox, "-a 'b c'").text().trim_end(), "<-a><b c>");
    sandbox.run("render --template templates/own.md a").fails(1).says("into a shell line");
    render(&project("{{ shell([request, 'a']) }}"), "printf").fails(1).says("program");
}

#[test]
#[cfg(unix)]
fn a_shell_in_a_list_takes_the_request_only_as_an_argument() {
    for start in [
        "'bash'",
        "'bash', '-c'",
        "'/bin/sh', '-c', '--'",
        "'bash', '-euo', 'pipefail', '-c'",
        "'timeout', '5', 'bash', '-lc'",
    ] {
        let sandbox = project(&format!("{{{{ shell([{start}, 'echo ' ~ request]) }}}}"));
        render(&sandbox, "a > ran").fails(1).says("as its script");
        assert!(!sandbox.path("ran").exists(), "{start}");
    }
    let sandbox = project("{{ shell(['bash', '-c', 'echo \"$1\"', 'bash', request]) }}");
    assert_eq!(render(&sandbox, "a > ran").text().trim_end(), "a > ran");
}

#[test]
fn a_request_that_is_left_out_gets_a_hint() {
    render(&project("{{ 'a' in request }}"), "").fails(1).says("(request or \"\")");
}

#[test]
fn no_route_takes_the_request_into_a_string() {
    for template in [
        "{{ shell(request) }}",
        "{{ shell('' ~ request|upper|lower) }}",
        "{{ shell(args|join(' ')) }}",
        "{% set vars = {'a': request} %}{{ shell(vars.a) }}",
        "{% set program %}{{ request }}{% endset %}{{ shell(program) }}",
        "{% macro run(git) %}{{ shell(git) }}{% endmacro %}{{ run(request) }}",
        "{% macro run() %}{{ shell(request) }}{% endmacro %}{{ run() }}",
        "{% set run = shell %}{{ run(request) }}",
        "{{ shell(*[request]) }}",
        #[cfg(unix)]
        "{{ shell(shell(['printf', '%s', request])) }}",
    ] {
        let sandbox = project(template);
        render(&sandbox, "echo > ran").fails(1).says("into a shell line");
        assert!(!sandbox.path("ran").exists(), "{template}");
    }
}

#[test]
#[cfg(unix)]
fn the_templates_own_text_runs_whatever_the_request_says() {
    let sandbox = project(
        "{% set base = shell('echo 1') %}{{ shell('echo ' ~ base) }} {{ request }} \
         {% macro run() %}{{ shell(('echo ' ~ vars.n)) }}{% endmacro %}{{ run() }}",
    );
    assert_eq!(render(&sandbox, "echo").text().trim_end(), "1 echo 2");
}

#[test]
fn a_build_quotes_a_list() {
    let sandbox = project("{{ shell(['git', 'log', \"it's\", '', '-n', 5]) }}");
    sandbox.run("build").exits(0);
    assert!(sandbox.read(".claude/skills/own/SKILL.md").contains(r"`git log 'it'\''s' '' -n 5`"));
    project("{{ shell(['git', 'log', request]) }}").run("build").fails(1).says("live: true");
}

#[test]
fn a_yaml_fixture_gives_the_output() {
    let sandbox = project("{{ shell(['git', 'log', request]) }} {{ shell('Count')|int + 1 }}");
    let fixture = "Request: a b\nshell:\n  git log 'a b': |\n    Fix it\n  Count: 2\n";
    sandbox.write("fixtures/one.yaml", fixture);
    sandbox.run("test --update").exits(0);
    assert_eq!(sandbox.read("snapshots/own/one.txt").trim_end(), "Fix it 3");

    sandbox.write("fixtures/one.yaml", fixture.replace("Request: a b", "request: 12"));
    assert!(sandbox.run("test").exits(1).to_string().contains("no output for `git log 12`"));
    sandbox.write("fixtures/one.json", "{}");
    sandbox.run("test").exits(1).says("same snapshot");
}

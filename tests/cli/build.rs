//! `build`: templates into skills.

use crate::support::{Outcome, Sandbox, transcript};

const CLAUDE: &str = ".claude/skills/demo/SKILL.md";
const AGENTS: &str = ".agents/skills/demo/SKILL.md";
const GEMINI: &str = ".gemini/commands/demo.toml";

fn build(sandbox: &Sandbox, body: &str, flags: &str) -> Outcome {
    sandbox.write("demo.md", format!("---\ndescription: A demo.\n---\n{body}\n"));
    let all = if flags.contains("--target") { "" } else { "--target claude,agents,gemini " };
    sandbox.run(&format!("build demo.md {all}{flags}"))
}

fn gemini_prompt(sandbox: &Sandbox) -> String {
    let command: toml::Table = sandbox.read(GEMINI).parse().unwrap();
    command["prompt"].as_str().unwrap().to_owned()
}

#[test]
fn a_description_is_not_silently_cut_at_a_hash() {
    let sandbox = Sandbox::new();
    sandbox.write("demo.md", "---\ndescription: Triage the #bugs channel\n---\nGo");
    sandbox.run("build demo.md").fails(1).says("YAML takes `#bugs channel`");
}

#[test]
fn each_target_gets_its_own_dialect() {
    let sandbox = Sandbox::new();
    let source = r#"---
name: demo
description: "Use when releasing: tags and notes"
argument_hint: [ticket]
allowed-tools: Read, Bash(git log *)
disable-model-invocation: yes
license: MIT
metadata: {version: "1.10"}
variables: {team: web}
---
Handle {{ request }} for {{ vars.team }}.
Skip items under $1.50, and run `awk '{print $1}'`. Keep \ and """ and '''.
Branch: {{ shell("git branch --show-current") }}
"#;
    sandbox.write("prompts/source.md", source);
    sandbox.write("prompts/_partial.md", "{{ not a template");
    sandbox.write("prompts/README.md", "About these prompts.");
    let run = sandbox.run("build prompts --target claude,agents,gemini").exits(0);
    let files =
        [CLAUDE, AGENTS, GEMINI].map(|path| format!("\n==> {path}\n{}", sandbox.read(path)));
    snapshot!("dialects", format!("{run}{}", files.concat()));
    assert!(gemini_prompt(&sandbox).contains(r#"Keep \ and """ and '''."#));
}

#[test]
fn what_an_agent_would_misread_is_refused_with_its_line() {
    let cases = [
        ("claude,agents,gemini", "Hits: !`git log --grep {{ request }}`"),
        ("agents", "Hits: !`git log --grep \"$ARGUMENTS\"`"),
        ("gemini", "Hits: {{ shell('grep ' ~ request) }}"),
        ("claude", "```!\necho {{ request }}\n```"),
        ("claude", "One\nTwo !`date`"),
        ("claude", "```!\ndate\n```"),
        ("claude", "{{ request }}!`date`"),
        ("claude", "Use \\$1 here"),
        ("claude", "{{ request }}[0]"),
        ("claude", "Now !{{ request }}"),
        ("claude", "{{ shell(\"awk '{print $1}' f\") }}"),
        ("gemini", "One\n{% raw %}{{args}}{% endraw %}"),
        ("gemini", "Read @{notes.md}"),
        ("gemini", "Hello!{{ request }}"),
        ("claude", "One\n{{ request | upper }}"),
        ("claude", "{{ request | quote }}"),
        ("claude", "{% if request %}{{ request }}{% else %}Ask.{% endif %}"),
        ("claude", "{{ request | length }}"),
        ("claude", "One\n{% if 'urgent' in request %}Hurry.{% endif %} Two"),
        ("claude", "{{ 'All.' if request == 'all' else 'One.' }}"),
        ("claude", "{{ request | replace('x', 'y') }}"),
        ("claude", "{{ shell('ls -a' if request == 'all' else 'ls') }}"),
        ("claude", "{{ shell('ls') | upper }}"),
        ("claude", "One\n{% if shell('git status -s') %}Commit first.{% endif %}"),
        ("gemini", "{{ shell(shell('ls')) }}"),
        ("gemini", "{{ shell('git log @{u}..') }}"),
        ("agents", "{{ shell(' ') }}"),
        ("claude", "Today is {{ clock.date }}"),
        ("claude", ""),
    ];
    let sandbox = Sandbox::new();
    let failure = |(target, body)| {
        format!("{body}\n{}", build(&sandbox, body, &format!("--target {target}")).fails(1))
    };
    snapshot!("refused", cases.map(failure).join("\n"));
    assert_eq!(sandbox.list(""), ["demo.md"]);
}

#[test]
fn text_that_one_agent_would_misread_is_fine_for_another() {
    let sandbox = Sandbox::new();
    let body = "Try !`date` with $ARGUMENTS";
    build(&sandbox, body, "--target agents,gemini").text();
    assert!(sandbox.read(AGENTS).ends_with(&format!("{body}\n")));
    assert_eq!(gemini_prompt(&sandbox), format!("{body}\n"));
}

#[test]
fn a_variables_value_is_escaped_like_any_other_text() {
    let sandbox = Sandbox::new();
    build(&sandbox, "Pay {{ vars.price }}", "--target claude --var price=$5").text();
    assert!(sandbox.read(CLAUDE).ends_with("Pay \\$5\n"));
}

#[test]
fn what_is_lost_is_a_warning() {
    let sandbox = Sandbox::new();
    sandbox.write("loop.md", "# Loop it\n{{ request }} $ARGUMENTS ${CLAUDE_SKILL_DIR}");
    snapshot!("warnings", sandbox.run("build loop.md --target claude").exits(0).to_string());
}

#[test]
fn tidying_the_text_around_a_mark_is_no_inspection() {
    let sandbox = Sandbox::new();
    let body = "{% filter trim %} Do {{ request | trim }} in {{ shell('pwd') }} {% endfilter %}";
    build(&sandbox, body, "").text();
    assert_eq!(gemini_prompt(&sandbox), "Do {{args}} in !{pwd}\n");
}

#[test]
fn a_command_gets_the_rules_that_claude_checks() {
    let sandbox = Sandbox::new();
    build(&sandbox, "{{ shell(' make -n | wc -l ') }}", "").text();
    let expected = "  - Bash(make -n)\n  - Bash(wc -l)\n---\n!`make -n | wc -l`\n";
    assert!(sandbox.read(CLAUDE).ends_with(expected), "{}", sandbox.read(CLAUDE));
    build(&sandbox, "{{ shell('rm *.tmp') }}", "").fails(1).says("demo.md:4: no rule");
    build(&sandbox, "{{ shell('echo `id`') }}", "--target agents").text();
    assert!(sandbox.read(AGENTS).contains("(run `` echo `id` ``, and"));
}

#[test]
fn names_and_lengths_follow_the_specification() {
    let sandbox = Sandbox::new();
    let long = format!("description: {}", "d".repeat(1048));
    let headers = [
        "name: My_Skill",
        "name: ../../up",
        &long,
        "description: a --- b",
        "targets: [cluade]",
        "metadata: {v: [1]}",
    ];
    let failures = headers.map(|header| {
        sandbox.write("demo.md", format!("---\n{header}\n---\nBody"));
        sandbox.run("build demo.md").fails(1)
    });
    snapshot!("specification", transcript(failures));
    sandbox.write("demo.md", format!("---\n{long}\ntargets: [claude]\n---\nBody"));
    sandbox.run("build demo.md").text();
    assert_eq!(sandbox.list(""), [".claude", "demo.md"]);

    let build = |name: &str| {
        sandbox.write("demo.md", format!("---\nname: '{name}'\n---\nBody"));
        sandbox.run("build demo.md --target claude")
    };
    for valid in ["a", "pdf-2", "日報", &"a".repeat(64)] {
        build(valid).exits(0).prints(&format!("skills/{valid}/SKILL.md"));
    }
    for invalid in ["", "-a", "a-", "a--b", "A", "a b", &"a".repeat(65)] {
        build(invalid).fails(1).says("is not a skill name");
    }
}

#[test]
fn a_messy_source_builds_the_same_bytes() {
    let sandbox = Sandbox::new();
    build(&sandbox, "One\nTwo", "").text();
    sandbox.write("demo.md", "\u{feff}--- \r\nDescription: A demo.\r\n---\r\nOne\r\nTwo\r\n");
    sandbox.run("build demo.md --check").exits(0);
}

#[test]
fn check_shows_a_diff_and_writes_nothing() {
    let sandbox = Sandbox::new();
    sandbox.write("_part.md", "Old");
    build(&sandbox, "{% include '_part.md' %}", "--check").exits(4).prints("missing");
    assert_eq!(sandbox.list(""), ["_part.md", "demo.md"]);
    sandbox.run("build").text();
    sandbox.run("build --check").exits(0);
    let built = sandbox.read(CLAUDE);
    sandbox.write("_part.md", "New");
    snapshot!("check", sandbox.run("build --check --target claude").exits(4).to_string());
    assert_eq!(sandbox.read(CLAUDE), built);
}

#[test]
fn a_file_that_we_did_not_generate_needs_force() {
    let sandbox = Sandbox::new();
    sandbox.write(&format!("out/{GEMINI}"), "prompt = 'mine'");
    build(&sandbox, "Body", "--out out").fails(1).says("--force");
    assert_eq!(sandbox.list("out"), [".gemini"]);
    build(&sandbox, "Body", "--out out --force").text();
    build(&sandbox, "Changed", "--out out").text();
    assert!(sandbox.read(&format!("out/{GEMINI}")).contains("Changed"));
}

#[test]
#[cfg(unix)]
fn two_outputs_never_share_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write(".agents/skills/.keep", "");
    sandbox.write(".claude/.keep", "");
    sandbox.symlink("../.agents/skills", ".claude/skills");
    build(&sandbox, "{{ request }}", "").fails(1).says("are one file, through a link");
    sandbox.write("other.md", "---\nname: demo\ndescription: Another.\n---\nBody");
    sandbox.run("build --target gemini").fails(1).says("two sources would both write");
}

#[test]
fn a_build_uses_only_the_facts_that_it_is_given() {
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", r#"{"timezone": "Asia/Tokyo", "repository": "acme/widgets"}"#);
    let body = "{{ timezone }} {{ repository.name }} {{ now is defined }} {{ skill }}";
    build(&sandbox, body, "--context facts.json").text();
    assert_eq!(gemini_prompt(&sandbox), "Asia/Tokyo widgets false gemini\n");

    build(&sandbox, "{{ 'daily at 9:07' | cron }}", "--context facts.json").text();
    assert_eq!(gemini_prompt(&sandbox), "CRON_TZ=Asia/Tokyo 7 9 * * *\n");
    for body in ["{{ 'tomorrow at 9' | cron }}", "{{ ('daily at 9:07' | cron).next }}"] {
        build(&sandbox, body, "--context facts.json").fails(1);
    }
}

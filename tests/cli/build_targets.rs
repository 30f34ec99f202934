//! `build`: arguments, keys for one target, Codex's settings, plugins, and what a build reports.

use serde_json::{Value, json};

use crate::support::{Outcome, Sandbox};

const CLAUDE: &str = ".claude/skills/demo/SKILL.md";
const AGENTS: &str = ".agents/skills/demo/SKILL.md";
const CODEX: &str = ".agents/skills/demo/agents/openai.yaml";

fn build(sandbox: &Sandbox, header: &str, body: &str, flags: &str) -> Outcome {
    sandbox.write("p/demo.md", format!("---\ndescription: A demo.\n{header}\n---\n{body}\n"));
    sandbox.run(&format!("build p {flags}"))
}

#[test]
fn arguments_are_placeholders_for_claude_and_words_for_the_others() {
    let sandbox = Sandbox::new();
    let body = "Move {{ args.from }} to {{ args.to }}_old, {{ args[2] }} or {{ args[0] }}.5; $from, $fromage";
    build(&sandbox, "arguments: from to", body, "--target claude,agents,gemini").text();
    let expected = "arguments:\n  - from\n  - to\n---\n\
        Move $from to $ARGUMENTS[1]_old, $2 or $ARGUMENTS[0].5; \\$from, $fromage\n";
    assert!(sandbox.read(CLAUDE).ends_with(expected), "{}", sandbox.read(CLAUDE));
    assert!(sandbox.read(AGENTS).contains("---\nMove (`from`: word 1 of what the user asked"));
    assert!(sandbox.read(".gemini/commands/demo.toml").contains("(word 3 of what the user"));

    let render =
        |request| sandbox.command("render --template p/demo.md --format text").arg(request);
    let text = render("'a b' it's c").run().text();
    assert_eq!(text.trim_end(), "Move a b to it's_old, c or a b.5; $from, $fromage");
    assert!(render("a").run().text().starts_with("Move a to _old,  or a.5"));
}

#[test]
fn an_argument_is_no_more_known_to_a_build_than_the_request_is() {
    let sandbox = Sandbox::new();
    for (body, error) in [
        ("{{ shell('cat ' ~ args.from) }}", "into a shell line"),
        ("{{ shell('cat $from') }}", "an argument's name"),
        ("{{ args[0] | upper }}", "can only be printed"),
        ("{% if args.from == 'all' %}All{% endif %}.", "can only be printed"),
        ("{% for word in args %}{{ word }}{% endfor %}.", "demo.md:5"),
        ("{{ args | length }}", "demo.md:5"),
        ("{{ args.form }}", "under `arguments`"),
    ] {
        build(&sandbox, "arguments: [from]", body, "--target claude").fails(1).says(error);
    }
    build(&sandbox, "", "{{ args[0] | default('all') }}", "").fails(1).says("can only be printed");
    build(&sandbox, "arguments: [a, a]", "Go", "").fails(1).says("has `a` twice");
}

#[test]
fn a_literal_position_beside_a_hint_points_to_args() {
    let sandbox = Sandbox::new();
    let hint = "argument-hint: '[old] [new]'";
    let run = build(&sandbox, hint, "Rename $0 to $1.", "--target claude");
    run.exits(0).says("demo.md:5: `$0` stays literal text; `{{ args[0] }}`");
    build(&sandbox, hint, "It costs $5, or $150.", "--target claude").text();
    build(&sandbox, hint, "{{ request }}: awk '{print $1}'", "--target claude").text();
}

#[test]
fn keys_for_one_target_are_written_as_given_and_beat_the_common_ones() {
    let sandbox = Sandbox::new();
    let header = "variables: {app: shop}\nallowed-tools: Bash({{ vars.app }} *)\nlicense: MIT\n\
        claude:\n  description: '{{ vars.app }} {{ \"{{\" }} other }}'\n  Odd_Key: {a: [1]}\n  license:\n\
        agents: {allowed-tools: Read}\ngemini: {tone: dry}";
    build(&sandbox, header, "Go", "--target claude,agents,gemini").exits(0);
    let expected = "description: shop {{ other }}\nallowed-tools:\n  - Bash(shop *)\nOdd_Key:\n  a:\n    - 1\n---";
    assert!(sandbox.read(CLAUDE).replace('"', "").contains(expected), "{}", sandbox.read(CLAUDE));
    assert!(sandbox.read(AGENTS).contains("A demo.\nallowed-tools: Read\nlicense: MIT\n---"));
    assert!(sandbox.read(".gemini/commands/demo.toml").contains("tone = \"dry\""));
    build(&sandbox, "claude: opus", "Go", "")
        .fails(1)
        .says("demo.md:3: `claude` must be a mapping");
    build(&sandbox, "model: '{{ vars.nope }}'", "Go", "").fails(1).says("demo.md:3");
}

#[test]
fn claude_codes_own_keys_are_known_and_checked() {
    let sandbox = Sandbox::new();
    let keys = "disallowed-tools: Write\nbackground: true\nshell: powershell\n";
    build(&sandbox, keys, "Go", "--target claude").text();
    assert!(sandbox.read(CLAUDE).contains(keys));
    build(&sandbox, "effort: huge", "Go", "").fails(1).says("demo.md:3: `effort` cannot be `huge`");
    build(&sandbox, "name: synced", "Go", "").fails(1).says("keeps the name `synced`");
}

#[test]
fn a_command_of_several_lines_goes_in_a_fence() {
    let sandbox = Sandbox::new();
    build(&sandbox, "", "{{ shell('\nmake |& wc\nls\n') }}", "--target claude").exits(0);
    let expected = "  - Bash(make)\n  - Bash(wc)\n  - Bash(ls)\n---\n```!\nmake |& wc\nls\n```\n";
    assert!(sandbox.read(CLAUDE).ends_with(expected), "{}", sandbox.read(CLAUDE));
}

#[test]
fn a_manual_skill_is_manual_in_codex_too() {
    let sandbox = Sandbox::new();
    build(&sandbox, "disable-model-invocation: true", "Go", "--target agents").text();
    assert_eq!(sandbox.read(CODEX), "policy:\n  allow_implicit_invocation: false\n");
    build(&sandbox, "disable-model-invocation: false", "Go", "--target agents").text();
    assert!(!sandbox.path(CODEX).exists());
    let sandbox = Sandbox::new();

    sandbox
        .write("q/demo/SKILL.md", "---\ndescription: D.\ndisable-model-invocation: true\n---\nGo");
    sandbox.write("q/demo/agents/openai.yaml", "interface:\n  display_name: Demo\n");
    sandbox.run("build q --target agents").text();
    let expected =
        "interface:\n  display_name: Demo\npolicy:\n  allow_implicit_invocation: false\n";
    assert_eq!(sandbox.read(CODEX), expected);
}

#[test]
fn codex_settings_that_the_user_wrote_beside_a_built_skill_are_kept() {
    let sandbox = Sandbox::new();
    let own = "# Mine.\npolicy: {allow_implicit_invocation: false}\n";
    sandbox.write(CODEX, own);
    build(&sandbox, "disable-model-invocation: true", "Go", "--target agents").text();
    assert_eq!(sandbox.read(CODEX), own);
}

#[test]
fn a_variable_that_a_target_does_not_fill_in_is_translated_or_refused() {
    let sandbox = Sandbox::new();
    let root = "{{ shell('${CLAUDE_PLUGIN_ROOT}/go') }}";
    build(&sandbox, "", root, "--target plugin --out kit").text();
    for (body, target) in [
        (root, "claude"),
        ("rm -rf ${CLAUDE_SKILL_DIR:-.}/tmp", "agents"),
        ("rm -rf $CLAUDE_SKILL_DIR/tmp", "agents"),
        ("Log to ${CLAUDE_SESSION_ID}", "agents"),
        ("rm -rf ${CLAUDE_SKILL_DIR}/tmp", "gemini"),
    ] {
        let run = build(&sandbox, "", body, &format!("--target {target}"));
        run.fails(1).says("demo.md:5: nothing fills in");
    }
    let denial = "disallowed-tools: Edit(${CLAUDE_PLUGIN_ROOT}/a)";
    build(&sandbox, denial, "Go", "--target claude").fails(1).says("nothing fills in");

    let rules = "allowed-tools: Read Bash(${CLAUDE_SKILL_DIR}/go)";
    build(&sandbox, rules, "rm -rf ${CLAUDE_SKILL_DIR}/tmp", "--target agents").text();
    let expected = "allowed-tools: Read\n---\nReplace each `<SKILL_DIR>` below with the absolute \
        path of the folder that holds this file.\n\nrm -rf <SKILL_DIR>/tmp\n";
    assert!(sandbox.read(AGENTS).ends_with(expected), "{}", sandbox.read(AGENTS));
}

#[test]
fn a_restriction_that_a_target_cannot_hold_is_an_error_until_the_author_decides() {
    for (key, value, target) in [
        ("disallowed-tools", "Write", "agents"),
        ("hooks", "{Stop: []}", "agents"),
        ("agent", "Explore", "gemini"),
        ("paths", "src/**", "agents"),
        ("user-invocable", "false", "gemini"),
    ] {
        let (sandbox, flags) = (Sandbox::new(), format!("--target claude,{target}"));
        let run = |more: &str| build(&sandbox, &format!("{key}: {value}\n{more}"), "Go", &flags);
        run("").fails(1).says(&format!("demo.md:3: `{key}` restricts the skill"));
        run("targets: [claude]").text();
        run(&format!("{target}: {{{key}: null}}")).text();
    }
    let harmless = "model: opus\nargument-hint: x\nhooks: {}\ndisable-model-invocation: true";
    build(&Sandbox::new(), harmless, "Go", "--target agents,gemini --strict").text();
}

#[test]
fn a_manual_skill_of_a_plugin_is_manual_in_codex() {
    for header in ["disable-model-invocation: true", "claude: {disable-model-invocation: yes}"] {
        let sandbox = Sandbox::new();
        build(&sandbox, header, "Go", "--target plugin --out kit").text();
        let settings = sandbox.read("kit/skills/demo/agents/openai.yaml");
        assert_eq!(settings, "policy:\n  allow_implicit_invocation: false\n");
    }
}

#[test]
fn a_value_stays_inside_its_rule() {
    let sandbox = Sandbox::new();
    let run = |header: &str, value: &str| {
        sandbox.write("p/demo.md", format!("---\ndescription: D.\n{header}\n---\nGo"));
        sandbox.command("build p --target claude --var").arg(format!("app={value}")).run()
    };
    for (header, value) in [
        ("allowed-tools: Bash({{ vars.app }} *)", "a) Write Bash(b"),
        ("allowed-tools: Bash({{ vars.app }}*)", ""),
        ("allowed-tools: [Read, 'Bash({{ vars.app }})']", " "),
        ("allowed-tools: mcp__{{ vars.app }}__get", "a Write b"),
        ("disallowed-tools: Bash({{ vars.app }} push)", "a) b("),
        ("claude: {allowed-tools: 'Bash({{ vars.app }} *)'}", "a), Write, Bash(b"),
    ] {
        run(header, value).fails(1).says("demo.md:3").says("`vars.app`");
    }
    run("allowed-tools: Bash({{ vars.app }} *)", "npm run, a").text();
    assert!(sandbox.read(CLAUDE).contains("tools:\n  - Bash(npm run, a *)\n---"));
    run("allowed-tools: Read {{ vars.app }}", "Grep Bash(ls)").text();
    assert!(sandbox.read(CLAUDE).contains("  - Read\n  - Grep\n  - Bash(ls)\n---"));
}

#[test]
fn no_rule_is_wider_than_its_command() {
    let sandbox = Sandbox::new();
    for command in ["cat docs/*.md", "echo 'a) Write Bash(b'"] {
        let body = format!("{{{{ shell(\"{command}\") }}}}");
        build(&sandbox, "", &body, "--target claude").fails(1).says("demo.md:5: no rule");
        build(&sandbox, "claude: {allowed-tools: null}", &body, "--target claude").text();
        assert!(!sandbox.read(CLAUDE).contains("allowed-tools"));
    }
}

#[test]
fn a_powershell_command_is_not_given_to_bash() {
    let (sandbox, header, body) = (Sandbox::new(), "shell: powershell", "{{ shell('Get-Date') }}");
    build(&sandbox, header, body, "--target claude,agents").text();
    assert!(sandbox.read(CLAUDE).contains("tools:\n  - PowerShell(Get-Date)\nshell"));
    assert!(sandbox.read(AGENTS).contains("run `Get-Date` in PowerShell"));
    build(&sandbox, header, body, "--target gemini").fails(1).says("PowerShell");
}

#[test]
fn verbatim_text_keeps_its_dollars_and_white_space() {
    let (sandbox, body) = (Sandbox::new(), "\n\nFix $1 for $5.50, \\$2 and =B5*$A$1.  \n");
    build(&sandbox, "verbatim: true\nargument-hint: n", body, "--strict").text();
    for path in [CLAUDE, AGENTS] {
        assert!(sandbox.read(path).ends_with(&format!("\n---\n{body}\n")), "{path}");
    }
}

#[test]
fn only_the_agent_that_text_was_written_for_gets_its_signs() {
    let sandbox = Sandbox::new();
    let body = "See @{docs/} and {{ shell('git log @{u}..') }}";
    build(&sandbox, "verbatim: gemini", body, "--target gemini").text();
    assert!(sandbox.read(".gemini/commands/demo.toml").contains("@{docs/} and !{git log @{u}..}"));
    build(&sandbox, "verbatim: gemini", body, "--target claude").fails(1).says("only Gemini CLI");

    let body = "!`gh pr view $ARGUMENTS` in ${CLAUDE_PLUGIN_ROOT}";
    build(&sandbox, "verbatim: claude", body, "--target claude").text();
    assert!(sandbox.read(CLAUDE).ends_with(&format!("A demo.\n---\n{body}\n")));
    build(&sandbox, "verbatim: claude", body, "--target agents").fails(1);
    let added = "!`gh pr view {{ request }}`";
    build(&sandbox, "verbatim: claude", added, "--target claude").fails(1).says("shell line");
}

#[test]
fn a_version_is_kept_as_it_was_typed() {
    let sandbox = Sandbox::new();
    build(&sandbox, "version: 4.10\nmetadata: {a: b}", "Go", "--strict").text();
    let read = |path| sandbox.read(path).replace(['"', '\''], "");
    assert!(read(CLAUDE).contains("\nversion: 4.10\n"));
    assert!(read(AGENTS).contains("metadata:\n  a: b\n  version: 4.10\n"));
}

#[test]
fn a_name_must_load_in_the_targets_agent() {
    let run = |name, target| {
        let flags = format!("--strict --target {target}");
        build(&Sandbox::new(), &format!("name: {name}"), "Go", &flags)
    };
    for (name, target) in
        [("anthropic-skills", "claude"), ("café", "agents"), ("café", "gemini"), ("con", "plugin")]
    {
        run(name, target).fails(1).says(name);
    }
    run("café", "claude").text();
    run("code-review", "claude").exits(0).says("[hides-command]");
}

#[test]
fn a_path_keeps_the_name_that_the_host_knows() {
    let sandbox = Sandbox::new();
    let header = "gemini: {path: commands/kit/set_up.toml}\nclaude: {path: .claude/commands/A.md}";
    build(&sandbox, header, "Go", "--target claude,gemini,plugin").text();
    for path in ["commands/kit/set_up.toml", ".claude/commands/A.md", "skills/demo/SKILL.md"] {
        assert!(!sandbox.read(path).contains("path"), "{path}");
    }
    for path in ["../a.md", "/a.md", ".git/a.md", "a.toml"] {
        let header = format!("claude: {{path: {path}}}");
        build(&sandbox, &header, "Go", "--target claude").fails(1).says("demo.md:3");
    }
}

const SETTINGS: &str = "targets = ['claude', 'cursor']\n[vars]\napp = 'shop'\ntool = 'Bash'\n\
    [target.cursor]\nlike = 'agents'\ndir = '.cursor/skills'\nkeep = ['globs']\nvars.tool = 'Shell'\n";
const CURSOR: &str = ".cursor/skills/demo/SKILL.md";

#[test]
fn a_project_names_its_targets_and_variables_and_flags_win() {
    let sandbox = Sandbox::new();
    sandbox.write("p/schedule-prompt.toml", SETTINGS);
    let (header, body) = ("vars: {app: none}\nglobs: a", "{{ vars.app }} {{ vars.tool }}");
    build(&sandbox, header, body, "--strict").text();
    assert!(sandbox.read(CLAUDE).ends_with("A demo.\n---\nshop Bash\n"));
    assert!(sandbox.read(CURSOR).ends_with("globs: a\n---\nshop Shell\n"));
    assert!(!sandbox.path(".agents").exists());

    build(&sandbox, header, body, "--target Cursor,agents --var tool=sh").text();
    assert!([CURSOR, AGENTS].iter().all(|path| sandbox.read(path).ends_with("shop sh\n")));
    assert_eq!(sandbox.run("render --template p/demo.md --format text").text(), "shop Bash\n");
    sandbox.run("build p --target cursr").fails(2).says("did you mean `cursor`?");
}

#[test]
fn a_users_target_holds_a_restriction_only_if_it_keeps_the_key() {
    let (sandbox, header) = (Sandbox::new(), "disable-model-invocation: true\ncursor: {a: b}");
    sandbox.write("p/schedule-prompt.toml", SETTINGS);
    build(&sandbox, header, "Go", "").fails(1).says("under `keep`");
    sandbox.write("p/schedule-prompt.toml", SETTINGS.replace("globs", "disable-model-invocation"));
    build(&sandbox, header, "Go", "").text();
    assert!(sandbox.read(CURSOR).ends_with("disable-model-invocation: true\na: b\n---\nGo\n"));
}

#[test]
fn bad_settings_are_refused() {
    let sandbox = Sandbox::new();
    for (settings, error) in [
        ("\ntargts = []", "schedule-prompt.toml:2: unknown key `targts`"),
        ("targets = ['cluade']", "schedule-prompt.toml:1: unknown target `cluade`"),
        ("targets = [true]", "must be a list of text"),
        ("vars = 1", "must be a table"),
        ("[vars]\nstaeg = 'prod'", "did you mean `stage`?"),
        ("[vars]\ntargets = ['claude']\n[", "schedule-prompt.toml:3: not valid TOML"),
        ("[target.a]", "`like` must name a built-in target"),
        ("[target.a]\nlike = 'agents'\ndri = 'x'", "did you mean `dir`?"),
        ("[target.a]\nlike = 'agents'\ndir = '../x'", "not a path inside"),
        ("[target.model]\nlike = 'agents'", "front matter has a key of this name"),
    ] {
        sandbox.write("p/schedule-prompt.toml", settings);
        build(&sandbox, "vars: {stage: dev}", "Go", "").fails(1).says(error);
    }
}

#[test]
fn a_plugin_has_claudes_skills_and_a_manifest_that_is_the_users() {
    let sandbox = Sandbox::new();
    let (header, manifest) =
        ("targets: claude\nclaude: {a: b}", "My_Kit/.claude-plugin/plugin.json");
    build(&sandbox, header, "{{ skill }} {{ request }}", "--target plugin --out My_Kit").text();
    assert!(
        sandbox.read("My_Kit/skills/demo/SKILL.md").ends_with("a: b\n---\nclaude $ARGUMENTS\n")
    );
    assert_eq!(serde_json::from_str::<Value>(&sandbox.read(manifest)).unwrap()["name"], "my-kit");
    let edited = json!({"name": "kit", "version": "2.0.0"}).to_string();
    sandbox.write(manifest, &edited);
    sandbox.run("build p --target plugin --out My_Kit --check").text();
    sandbox.run("build p --target plugin --out My_Kit --force").text();
    assert_eq!(sandbox.read(manifest), edited);
    sandbox.run("install --target plugin").exits(2);
}

#[test]
fn strict_fails_before_anything_is_written_unless_the_warning_is_allowed() {
    let sandbox = Sandbox::new();
    build(&sandbox, "", "$ARGUMENTS", "--strict").fails(1).says("[literal-arguments]");
    assert_eq!(sandbox.list(""), ["p"]);
    build(&sandbox, "", "$ARGUMENTS", "--strict --allow literal-arguments").text();
}

#[test]
fn allowing_a_code_that_does_not_exist_says_so_and_goes_on() {
    let sandbox = Sandbox::new();
    let flags = "--strict --allow secert,literal-arguments";
    let outcome = build(&sandbox, "", "$ARGUMENTS", flags).exits(0);
    assert!(outcome.stderr.contains("no warning has the code `secert`; did you mean `secret`?"));
}

#[test]
fn every_bad_file_is_reported_in_one_run() {
    let sandbox = Sandbox::new();
    let mistakes = ["{{ nope }}", "{% if %}", "---\nnmae: a\n---\nGo", "Run !`ls`"];
    for n in 0..12 {
        sandbox.write(&format!("p/bad{n}.md"), mistakes[n % mistakes.len()]);
    }
    let run = build(&sandbox, "", "Go", "").fails(1);
    assert_eq!(run.stderr.matches("error: p/bad").count(), 12, "{run}");
    assert_eq!(sandbox.list(""), ["p"]);
}

#[test]
fn a_large_build_is_summed_up() {
    let sandbox = Sandbox::new();
    (10..50).for_each(|n| sandbox.write(&format!("p/s{n}.md"), "Go"));
    let first = sandbox.run("build p --target claude").exits(0);
    sandbox.write("p/s11.md", "Go\non");
    let runs = ["--check", ""]
        .map(|flag| sandbox.run(&format!("build p --target claude --allow no-description {flag}")));
    snapshot!("large", format!("{first}{}{}", runs[0], runs[1]));
    let verbose = sandbox.run("build p --target claude --verbose");
    assert_eq!([verbose.stdout.lines().count(), verbose.stderr.lines().count()], [40, 40]);
}

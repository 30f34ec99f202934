//! `live: true`: what `build` writes, and what the skill's command prints.

use std::fs;

use serde_json::{Value, json};

use crate::support::Sandbox;

const CLAUDE: &str = ".claude/skills/demo/SKILL.md";
const PACK: &str = ".claude/skills/demo/demo.live.json";
const BRANCHES: &str = "{% if args[0] == 'prod' %}Careful{% else %}Go{% endif %}: {{ request }}";

fn with_demo(header: &str, body: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox
        .write("p/demo.md", format!("---\ndescription: A demo.\nlive: true\n{header}---\n{body}"));
    sandbox
}

fn render(flags: &str) -> String {
    format!("render --skill claude --template {PACK} {flags}")
}

#[test]
fn a_template_that_prints_its_request_gets_a_fixed_command_and_any_other_is_given_it() {
    for (name, body) in [("fixed", "{{ clock.date }}: {{ request }}"), ("given", BRANCHES)] {
        let sandbox = with_demo("", body);
        let run = sandbox.run("build p --target claude,agents,gemini").exits(0);
        let hooks = (name == "given").then_some(".claude/skills/demo/hooks/hooks.json");
        let paths = [CLAUDE, PACK, ".agents/skills/demo/SKILL.md", ".gemini/commands/demo.toml"];
        let shown = |path| format!("\n==> {path}\n{}", sandbox.read(path));
        snapshot!(
            name,
            format!("{run}{}", String::from_iter(paths.into_iter().chain(hooks).map(shown)))
        );
    }
}

#[test]
fn a_skill_needs_nothing_of_its_project() {
    let body = "{% include 'parts/_a.md' %}{% include '_none.md' ignore missing %} {{ vars.n + 1 }} \
        {{ vars.team }} {{ vars.tool }} {{ clock.date }} {{ skill_dir }}";
    let sandbox = with_demo("variables: {n: 1}\ncursor: {model: x}\n", body);
    sandbox.write("p/parts/_a.md", "{% import '../_m.md' as m %}{{ m.hi() }}");
    sandbox.write("p/_m.md", "{% macro hi() %}Hi{% endmacro %}");
    sandbox.write("p/_unused.md", "A secret.");
    let targets = "[target.claude]\nvars = {tool = 'Bash'}\n[target.cursor]\nlike = 'agents'";
    sandbox.write(
        "p/schedule-prompt.toml",
        format!("[vars]\nteam = '3.10'\nunused = 'secret'\n{targets}"),
    );
    sandbox.command("build --target claude --var n=2").arg(sandbox.path("p")).run().exits(0);
    fs::remove_dir_all(sandbox.path("p")).unwrap();
    let built = sandbox.read(CLAUDE) + &sandbox.read(PACK);
    assert!(!built.contains("secret") && !built.contains(&sandbox.shown("")));
    let folder = sandbox.shown(".claude/skills/demo");
    let prompt = sandbox.run(&render("--now 2027-03-04T12:00:00Z --timezone UTC")).text();
    assert_eq!(prompt.trim_end(), format!("Hi 3 3.10 Bash 2027-03-04 {folder}"));
}

#[test]
fn a_stored_pack_renders_and_a_later_one_asks_for_an_upgrade() {
    let (sandbox, pack) = (Sandbox::new(), include_str!("../stored/v3/demo.live.json"));
    sandbox.write(PACK, pack);
    assert_eq!(sandbox.run(&render("prod")).text().trim_end(), "Careful, web.");
    sandbox.write(PACK, pack.replace(r#""version": 1"#, r#""version": 2"#));
    sandbox.run(&render("prod")).fails(1).says("a later release");
}

#[test]
fn a_template_that_picks_its_variables_as_it_renders_keeps_them_all() {
    for body in ["{{ vars[request] }}", "{{ vars.get(request) }}"] {
        let sandbox = with_demo("", body);
        sandbox.run("build p --var a=picked").exits(0);
        sandbox.run(&render("a")).exits(0).prints("picked");
    }
}

#[test]
fn a_snapshot_holds_no_path_of_its_machine() {
    let sandbox = with_demo("", "{{ skill_dir }}/a.md");
    sandbox.write("p/fixtures/one.json", "{}");
    sandbox.run("test p --update").exits(0);
    assert_eq!(sandbox.read("p/snapshots/demo/one.txt").trim_end(), "SKILL_DIR/a.md");
}

#[test]
fn no_condition_is_decided_on_a_request_that_was_not_given() {
    for body in [
        "{% if request %}yes{% endif %}",
        "{% set all %}{{ request }}{% endset %}{% if all %}yes{% endif %}",
        "{% filter upper %}{{ request }}{% endfilter %}",
        "{{ args[0] }}",
        "{{ 'yes' if schedule }}",
        "{{ 'yes' if request is none }}",
    ] {
        let sandbox = with_demo("", body);
        sandbox.run("build p").exits(0);
        sandbox.run(&render("--request-follows")).exits(0).prints("--request-file").hides("yes");
        sandbox.run(&render("daily")).exits(0).hides("--request-file");
    }
    let sandbox = with_demo("", "Do {{ request }}.");
    sandbox.run("build p").exits(0);
    sandbox.run(&render("--request-follows")).exits(0).prints("Do (what the user asked for");
}

#[test]
fn the_hook_answers_for_its_own_skill_alone() {
    let sandbox = with_demo("", &format!("{BRANCHES}{{{{ nope if args[0] == 'fail' }}}}"));
    sandbox.run("build p").exits(0);
    let hook = |name: &str, request: &str| {
        let input = json!({"hook_event_name": "UserPromptExpansion", "command_name": name, "command_args": request});
        let command = sandbox.command(&render("--hook demo")).stdin(input.to_string());
        command.env("CLAUDE_PLUGIN_ROOT", sandbox.path(".claude/skills/demo")).run()
    };
    hook("demo", "-").exits(0).prints("Go: -");
    hook("demo", "fail").fails(2).says("`nope` is not defined");
    assert_eq!(hook("kit:demo", "prod").text(), "");
    sandbox.write("~/.claude/skills/demo/SKILL.md", "Mine.");
    assert_eq!(hook("demo", "prod").text(), "");
}

#[test]
fn a_plugins_hooks_join_its_own_and_go_with_their_skill() {
    let sandbox = with_demo("", BRANCHES);
    let hooks = || serde_json::from_str::<Value>(&sandbox.read("kit/hooks/hooks.json")).unwrap();
    sandbox.write("p/_files/plugin/hooks/hooks.json", r#"{"hooks": {"PostToolUse": ["own"]}}"#);
    sandbox.run("build p --target plugin --out kit").exits(0);
    assert_eq!(hooks()["hooks"]["PostToolUse"][0], "own");
    assert_eq!(hooks()["hooks"]["PostToolUse"][1]["matcher"], "Skill");
    sandbox.run("build p/demo.md --target plugin --out kit --check").exits(0);

    fs::remove_dir_all(sandbox.path("p/_files")).unwrap();
    sandbox.run("build p --target plugin --out kit").exits(0);
    assert_eq!(hooks()["hooks"]["PostToolUse"][0]["matcher"], "Skill");
    sandbox.write("p/demo.md", "---\ndescription: A demo.\n---\nStatic.");
    sandbox.run("build p --target plugin --out kit").exits(0);
    assert!(!sandbox.path("kit/hooks").exists());
    assert_eq!(sandbox.list("kit/skills/demo"), ["SKILL.md"]);
}

#[test]
fn a_skill_at_a_plugins_root_keeps_the_hooks_that_it_ships() {
    let sandbox = Sandbox::new();
    let header = "description: A demo.\nlive: true\nplugin: {path: SKILL.md}";
    sandbox.write("p/demo/SKILL.md", format!("---\n{header}\n---\n{BRANCHES}"));
    sandbox.write("p/demo/hooks/hooks.json", r#"{"hooks": {"PostToolUse": ["own"]}}"#);
    sandbox.run("build p --target plugin --out kit").exits(0);
    let hooks: Value = serde_json::from_str(&sandbox.read("kit/hooks/hooks.json")).unwrap();
    assert_eq!(hooks["hooks"]["PostToolUse"][0], "own");
    assert_eq!(hooks["hooks"]["PostToolUse"][1]["matcher"], "Skill");
}

#[test]
fn the_command_asks_for_no_more_than_the_template_does() {
    let header = "claude: {account: claude, allowed-tools: [Read]}\ncontext: fork\n";
    let sandbox = with_demo(header, "{{ shell('ls') }} {{ args[0] }}");
    sandbox.run("build p --target claude,gemini --out ../home").exits(0);
    let skill = sandbox.read(&format!("~/{CLAUDE}"));
    assert!(
        skill.contains("--shell --account claude --request-file") && !skill.contains("account:")
    );
    // What a hook adds does not reach a forked agent.
    assert_eq!(sandbox.list("~/.claude/skills/demo"), ["SKILL.md", "demo.live.json"]);
    let command = sandbox.read("~/.gemini/commands/demo.toml");
    assert!(command.contains("$HOME/.gemini/commands/demo.live.json\" --shell --account none"));
}

#[test]
fn what_could_not_work_at_its_use_is_refused_by_the_build() {
    for (header, body, message) in [
        ("", "{% include '_' ~ skill ~ '.md' %}", "computes the name"),
        ("", "{% include '_broken.md' %}", "_broken.md:1"),
        ("", "{% if false %}{% include '.env' %}{% endif %}", "holds secrets"),
        ("", "See ${CLAUDE_SKILL_DIR}/a.md", "skill_dir"),
        ("account: mine\n", "Go.", "`account`"),
        ("claude: {path: .claude/commands/demo.md}\n", "Go.", "has no folder"),
    ] {
        let sandbox = with_demo(header, body);
        sandbox.write("p/.env", "KEY=1");
        sandbox.write("p/_broken.md", "{% if %}");
        sandbox.run("build p").fails(1).says(message);
    }
    let sandbox = Sandbox::new();
    sandbox.write("a.md", "---\naccount: claude\n---\nGo.");
    sandbox.run("build").fails(1).says("live: true");
    sandbox.write("a.md", "---\nlive: true\n---\nGo.");
    sandbox.run("build").fails(1).says("`description`");
}

#[test]
fn a_long_prompt_is_never_left_for_an_agent_to_cut() {
    let sandbox = with_demo("", "{{ 'x' * 40000 }}");
    sandbox.run("build p").exits(0);
    assert_eq!(sandbox.run(&render("")).text().trim_end().len(), 40_000);
    let agents = render("").replace("--skill claude", "--skill agents");
    sandbox.run(&agents).fails(1).says("--output");
    sandbox.run(&format!("{agents} --output prompt.txt")).exits(0);
}

#[test]
fn what_text_cannot_hold_is_refused_when_the_skill_is_built() {
    for call in ["media('a.png')", "role('assistant')"] {
        let sandbox = with_demo("", "{% if request %}{% include '_part.md' %}{% endif %}");
        sandbox.write("p/_part.md", format!("Go.\n{{{{ {call} }}}}"));
        sandbox.run("build p").fails(1).says("p/_part.md:2: a skill is text");
    }
    let own = "{% macro media(name) %}{{ name }}{% endmacro %}{{ role('user') }}{{ media('a') }}";
    with_demo("", own).run("build p").exits(0);
}

#[test]
#[cfg(unix)]
fn neither_a_link_nor_a_lookup_ships_a_secret() {
    let sandbox = with_demo("", "{{ vars['a-b'] }} {{ vars.get('c', 0) }} {{ vars.d}}");
    sandbox.write("p/schedule-prompt.toml", "[vars]\na-b = 1\nc = 2\nd = 3\ntoken = 'S3CR3T'");
    sandbox.run("build p").exits(0);
    assert!(!sandbox.read(PACK).contains("S3CR3T"));
    assert_eq!(sandbox.run(&render("--request-follows")).text().trim_end(), "1 2 3");

    let sandbox = with_demo("", "{% include '_part.md' %}");
    sandbox.write("p/.env", "TOKEN=S3CR3T");
    sandbox.symlink(".env", "p/_part.md");
    sandbox.run("build p").fails(1).says("holds secrets");
}

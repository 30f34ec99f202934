//! `build`: which files are shipped, and `_files/TARGET/`.

use std::fs;

use crate::support::Sandbox;

const BUILT: &str = ".claude/skills/lint";

fn with_skill() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("prompts/lint/SKILL.md", "---\ndescription: Lints.\n---\nGo.");
    sandbox
}

/// A made-up key, which opens nothing.
fn pem(body: &str) -> String {
    let label = "PRIVATE KEY-----";
    format!("-----BEGIN {label}\n{body}\n-----END {label}\n")
}

#[test]
fn keys_stay_behind_and_each_is_named_once() {
    let (sandbox, key) = (with_skill(), pem(&"A".repeat(64)));
    let secrets = [
        (".env", "A=1".to_owned()),
        ("scripts/.ENV.production", "A=1".to_owned()),
        (".npmrc", "//registry.example/:_authToken=made-up".to_owned()),
        ("deploy", pem("short")),
        ("account.json", serde_json::json!({"private_key": key}).to_string()),
    ];
    secrets.iter().for_each(|(name, text)| sandbox.write(&format!("prompts/lint/{name}"), text));
    #[cfg(unix)]
    sandbox.symlink(".env", "prompts/lint/settings");
    sandbox.write("prompts/lint/.env.example", "A=");
    sandbox.write("prompts/lint/guide.md", format!("A key looks like this:\n{}", pem("MIIE...")));
    sandbox.write("prompts/lint/.schedule-prompt-1f.tmp", "A draft that a killed import left.");
    let run = sandbox.run("build prompts --strict").exits(0);
    for name in secrets.iter().map(|(name, _)| *name).chain(cfg!(unix).then_some("settings")) {
        assert_eq!(run.stderr.matches(&format!("lint/{name} is left out")).count(), 1, "{run}");
    }
    assert_eq!(sandbox.list(BUILT), [".env.example", "SKILL.md", "guide.md"]);
}

#[test]
fn what_git_ignores_stays_behind_unless_the_whole_folder_is_ignored() {
    // libgit2 cannot open a repository with an extension that it does not know.
    for is_unknown_to_libgit2 in [false, true] {
        let sandbox = with_skill();
        sandbox.repository();
        sandbox.write(".gitignore", "*.json\nnode_modules/\n");
        sandbox.write(".git/info/exclude", "local.md\n");
        for name in ["token.json", "tracked.json", "local.md", "node_modules/a/b.js", "guide.md"] {
            sandbox.write(&format!("prompts/lint/{name}"), "{}");
        }
        sandbox.track("prompts/lint/tracked.json");
        if is_unknown_to_libgit2 {
            sandbox
                .write(".git/config", "[core]\nrepositoryformatversion=1\n[extensions]\nnew=1\n");
        }
        let run = sandbox.run("build prompts").exits(0).hides("b.js");
        run.says("lint/token.json is left out: git ignores it").says("lint/node_modules is left");
        assert_eq!(sandbox.list(BUILT), ["SKILL.md", "guide.md", "tracked.json"]);

        sandbox.write(".gitignore", "*.json\nprompts/\n");
        fs::remove_file(sandbox.path(".git/index")).unwrap();
        sandbox.run("build prompts").text();
        assert!(sandbox.list(BUILT).contains(&"token.json".to_owned()));
    }
}

#[test]
#[cfg(unix)]
fn no_mode_is_widened() {
    let sandbox = with_skill();
    sandbox.write("prompts/lint/notes.md", "Private.");
    sandbox.write("prompts/lint/go.sh.j2", "true");
    sandbox.run("build prompts").text();
    sandbox.set_mode("prompts/lint/notes.md", 0o600);
    sandbox.set_mode("prompts/lint/go.sh.j2", 0o700);
    sandbox.run("build prompts --check").exits(4);
    sandbox.run("build prompts").text();
    assert_eq!(sandbox.mode(&format!("{BUILT}/notes.md")), 0o600);
    assert_eq!(sandbox.mode(&format!("{BUILT}/go.sh")), 0o700);

    sandbox.set_mode(&format!("{BUILT}/SKILL.md"), 0o600);
    sandbox.write("prompts/lint/SKILL.md", "---\ndescription: Lints.\n---\nNew.");
    sandbox.run("build prompts").text();
    assert_eq!(sandbox.mode(&format!("{BUILT}/SKILL.md")), 0o600);
}

#[test]
fn a_targets_files_go_to_the_output_root() {
    let sandbox = with_skill();
    let write = |name: &str, text: &str| sandbox.write(&format!("prompts/_files/{name}"), text);
    sandbox.write("prompts/schedule-prompt.toml", "[vars]\nversion = '1.2.0'\n");
    write("plugin/.claude-plugin/plugin.json.j2", r#"{"version": "{{ vars.version }}"}"#);
    write("plugin/agents/critic.md.j2", "---\nname: critic\n---\nFor {{ skill }}.\n");
    write("plugin/hooks/guard.sh", "echo {{ as it is }}\r\n");
    write("plugin/.env", "A=1");
    write("claude/.mcp.json", "{}");
    #[cfg(unix)]
    sandbox.set_mode("prompts/_files/plugin/hooks/guard.sh", 0o700);
    let build =
        |flags: &str| sandbox.run(&format!("build prompts --target plugin --out kit {flags}"));
    build("--strict").exits(0).says("plugin/.env is left out");
    let expected = [".claude-plugin", ".schedule-prompt-plugin.sum", "agents", "hooks", "skills"];
    assert_eq!(sandbox.list("kit"), expected);
    assert_eq!(sandbox.read("kit/.claude-plugin/plugin.json"), r#"{"version": "1.2.0"}"#);
    assert_eq!(sandbox.read("kit/agents/critic.md"), "---\nname: critic\n---\nFor claude.\n");
    assert_eq!(sandbox.read("kit/hooks/guard.sh"), "echo {{ as it is }}\r\n");
    #[cfg(unix)]
    assert_eq!(sandbox.mode("kit/hooks/guard.sh"), 0o700);
    build("--check").exits(0);
    build("--check --var version=2").exits(4).prints(r#"+{"version": "2"}"#);

    fs::remove_dir_all(sandbox.path("prompts/_files/plugin/hooks")).unwrap();
    sandbox.run("build prompts/lint --target plugin --out kit --check").exits(0);
    build("").exits(0).prints("removed  kit/hooks/guard.sh");
    assert!(!sandbox.path("kit/hooks").exists());

    sandbox.write(".mcp.json", "mine");
    sandbox.run("build prompts --check").exits(4).hides("mine");
    sandbox.run("build prompts").fails(1).says(".mcp.json was not generated");
    write("cluade/CLAUDE.md", "");
    sandbox.run("build prompts").fails(1).says("_files/cluade is named after no target");
}

#[test]
fn a_misspelt_variable_is_refused_beside_files() {
    let sandbox = Sandbox::new();
    let header = "description: Cleans up.\nvariables: {keep: 30}";
    sandbox.write("prompts/clean.md", format!("---\n{header}\n---\nKeep {{{{ vars.keep }}}}.\n"));
    sandbox.write("prompts/_files/claude/VERSION.j2", "{% include '../_shared/v.txt' %}");
    sandbox.write("prompts/_files/_shared/v.txt", "{{ vars.version }}");
    sandbox.run("build prompts --var version=2 --var kep=90").fails(1).says("did you mean `keep`?");
    sandbox.run("build prompts --var version=2 --var keep=90 --strict").exits(0);
    assert_eq!(sandbox.read("VERSION").trim_end(), "2");
}

#[test]
fn a_project_may_have_files_and_no_template() {
    let sandbox = Sandbox::new();
    sandbox.write("prompts/_files/plugin/.mcp.json", "{}");
    sandbox.run("test prompts --strict").exits(0);
    sandbox.run("build prompts --target plugin --out kit").text();
    assert!(sandbox.read("kit/.claude-plugin/plugin.json").contains(r#""name": "kit""#));
    // The first manifest gives way to the project's own.
    sandbox.write("prompts/_files/plugin/.claude-plugin/plugin.json", "{}");
    sandbox.run("build prompts --target plugin --out kit").text();
    assert_eq!(sandbox.read("kit/.claude-plugin/plugin.json"), "{}");
}

#[test]
fn a_page_about_the_project_is_no_template() {
    let sandbox = with_skill();
    for name in ["AGENTS.md", "CLAUDE.local.md", "CODE_OF_CONDUCT.md"] {
        sandbox.write(&format!("prompts/{name}"), "Write {{ and }} with care.");
    }
    sandbox.write("prompts/FAQ.md", "---\nname: faq\ndescription: Answers.\n---\nAnswer.");
    sandbox.run("build prompts --strict").text();
    assert_eq!(sandbox.list(".claude/skills"), ["faq", "lint"]);
}

#[test]
fn the_summary_names_a_skill_that_is_larger_than_advised() {
    let sandbox = with_skill();
    sandbox
        .write("prompts/long.md", format!("---\ndescription: Long.\n---\n{}", "Go.\n".repeat(501)));
    sandbox
        .write("prompts/wide.md", format!("---\ndescription: Wide.\n---\n{}", "Go. ".repeat(5001)));
    assert!(sandbox.run("build prompts --strict").text().ends_with("advise: long, wide.\n"));
}

#[test]
#[cfg(unix)]
fn links_that_lead_to_each_others_folders_are_named_as_a_circle() {
    let sandbox = with_skill();
    sandbox.write("prompts/lint/a/one.md", "One.");
    sandbox.write("prompts/lint/b/two.md", "Two.");
    sandbox.symlink("../b", "prompts/lint/a/next");
    sandbox.symlink("../a", "prompts/lint/b/back");
    let run = sandbox.run("build prompts").fails(1);
    run.says("cannot list prompts/lint/a/next/back\n").says("a folder that holds it");
}

//! `import`: skills and commands into templates.

use std::fs;

use crate::support::{Outcome, Sandbox, transcript};

const SKILL: &str = r#"---
name: release
# Keep this short.
description: >
  Cut a release.
  Use when asked to ship.
argument-hint: [version] [--dry-run]
arguments: [version]
allowed-tools: Read, Bash(git *)
disable-model-invocation: true
x-team:
  owners: [web]
---

Release $version (all of it: $ARGUMENTS) to $1, for under $150.
Last tag: !`git describe --tags`
Set `${{ secrets.TOKEN }}` and {$ARGUMENTS}, then count ${#files[@]}

```yaml
run: echo ${{ github.ref }} | awk '{print $2}'
```
"#;

const IMPORTED: &str = ".schedule-prompt-imported";

fn import(sandbox: &Sandbox, source: &str) -> Outcome {
    let _ = fs::remove_dir_all(sandbox.path("prompts"));
    sandbox.write("old/demo/SKILL.md", source);
    sandbox.run("import old")
}

#[test]
fn a_skill_becomes_a_template_to_edit_and_builds_back() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/release/SKILL.md", SKILL);
    let runs = ["import .claude", "build prompts --target claude"]
        .map(|command| sandbox.run(command).exits(0));
    let files = ["prompts/release/SKILL.md", ".claude/skills/release/SKILL.md"];
    let files = files.map(|path| format!("\n==> {path}\n{}", sandbox.read(path)));
    snapshot!("skill", transcript(runs) + &files.concat());
}

#[test]
fn a_skills_files_come_back_byte_for_byte() {
    let sandbox = Sandbox::new();
    let files: [(&str, &[u8]); 5] = [
        ("run.sh", b"#!/bin/sh\r\n"),
        ("assets/.logo.png", b"\0\xff"),
        ("page.html.j2", b"{% raw %}{{ a }}{% endraw %}\n{{ b }}\n"),
        ("references/commands/ls.md", b"Not a command."),
        ("_notes.md", b"{{ text }}"),
    ];
    files.iter().for_each(|(name, bytes)| sandbox.write(&format!("old/demo/{name}"), bytes));
    #[cfg(unix)]
    sandbox.set_mode("old/demo/run.sh", 0o755);
    import(&sandbox, "---\ndescription: D.\n---\nGo").text();
    sandbox.run("build prompts --target claude").text();
    assert_eq!(sandbox.list(".claude/skills"), ["demo"]);
    for (name, bytes) in files {
        let built = format!(".claude/skills/demo/{name}");
        assert_eq!(fs::read(sandbox.path(&built)).unwrap(), bytes, "{name}");
        #[cfg(unix)]
        assert_eq!(sandbox.is_executable(&built), name == "run.sh");
    }
    sandbox.write("old/demo/page.html.j2", "a\r\n");
    import(&sandbox, "Go").fails(1).says("page.html.j2: a `.j2` file is built as UTF-8 with LF");
}

#[test]
fn a_body_comes_back_byte_for_byte_and_dollar_signs_stay_for_every_target() {
    let sandbox = Sandbox::new();
    for (body, template) in [
        ("\n\nFix issue $1. The budget is $5.50, or =B5*$A$1.  \n\n", None),
        (r"awk '{print $1}' \$1 \$ARGUMENTS \$x", None),
        ("$ARGUMENTS[0]x $ARGUMENTS[x]", Some("{{ args[0] }}x {{ request }}[x]")),
        (r"$a $a-b $ab $a[0] \$a", Some(r#"{{ args.a }} {{ args["a-b"] }} $ab $a[0] \$a"#)),
    ] {
        import(&sandbox, &format!("---\narguments: a a-b\n---\n{body}")).text();
        sandbox.run("build prompts --target claude,agents,gemini --strict").text();
        let body_of = |path| sandbox.read(path).split_once("\n---\n").unwrap().1.to_owned();
        assert_eq!(body_of("prompts/demo/SKILL.md"), template.unwrap_or(body));
        assert_eq!(body_of(".claude/skills/demo/SKILL.md"), body);
        assert!(template.is_some() || body_of(".agents/skills/demo/SKILL.md") == body);
    }
}

#[test]
fn a_command_keeps_its_folder_in_its_name_and_gains_no_permission() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/commands/dev/Run_tests.md", "# Test\nResult: !`make test`\n");
    sandbox.write(".claude/commands/readme.md", "Write a README.");
    sandbox.write(".claude/commands/README.md", "About these commands.");
    sandbox.write(".claude/agents/helper.md", "---\nname: helper\n---\nA subagent.");
    sandbox.run("import .").exits(0).prints("left     ./.claude/agents: subagents");
    sandbox.run("build prompts --target claude --strict").text();
    assert_eq!(sandbox.list(".claude/skills"), ["dev-run-tests", "readme"]);
    let built = sandbox.read(".claude/skills/dev-run-tests/SKILL.md");
    let expected = "name: dev:Run_tests\ndescription: Test\n---\n# Test\nResult: !`make test`\n";
    assert!(built.replace('"', "").ends_with(expected), "{built}");

    sandbox
        .run("import .claude/commands/dev/Run_tests.md")
        .prints("current  prompts/dev-run-tests.md");
    sandbox.write("mine/git/push.md", "Push $ARGUMENTS.");
    sandbox.run("import mine").prints("wrote    prompts/git-push.md");
}

#[test]
fn a_gemini_command_is_read_in_its_own_dialect() {
    let sandbox = Sandbox::new();
    let prompt = "Commit {{args}} for $1:\n!{git diff --stat}\nRules: @{docs/style guide.md}\n";
    let command = format!("description = 'Commits.'\ntone = 'dry'\nprompt = '''\n{prompt}'''\n");
    sandbox.write(".gemini/commands/git/commit.toml", command);
    sandbox.write(".gemini/commands/broken.toml", "description = 'a'\nprompt = 'b");
    sandbox.write("Cargo.toml", "[package]");
    let run = sandbox.run("import .").exits(1);
    snapshot!("gemini", format!("{run}\n{}", sandbox.read("prompts/git-commit.md")));
    sandbox.run("build prompts --target gemini --out back --strict").text();
    assert!(sandbox.read("back/.gemini/commands/git/commit.toml").contains(prompt));
}

#[test]
fn no_target_allows_more_than_the_source_did() {
    let sandbox = Sandbox::new();
    let codex = "policy:\n  allow_implicit_invocation: false\n";
    sandbox.write(".gemini/commands/deploy.toml", "prompt = 'Go !{./deploy.sh}'");
    sandbox.write(".codex/skills/wipe/SKILL.md", "---\nname: wipe\ndescription: D.\n---\nGo");
    sandbox.write(".codex/skills/wipe/agents/openai.yaml", codex);
    sandbox.write(".claude/skills/audit/SKILL.md", "---\ndisallowed-tools: Write\n---\nGo");
    sandbox.run("import . --strict").exits(0).prints("audit/SKILL.md is not for agents, gemini: ");
    sandbox.run("build prompts --out back --strict").text();
    assert_eq!(sandbox.list("back/.agents/skills"), ["deploy", "wipe"]);
    for name in ["deploy", "wipe"] {
        let built = sandbox.read(&format!("back/.claude/skills/{name}/SKILL.md"));
        assert!(
            built.contains("disable-model-invocation: true") && !built.contains("allowed-tools")
        );
        assert_eq!(sandbox.read(&format!("back/.agents/skills/{name}/agents/openai.yaml")), codex);
    }
}

#[test]
fn a_skill_whose_codex_policy_cannot_be_read_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.write("wipe/SKILL.md", "---\ndescription: Wipes.\n---\nGo");
    let settings = "policy:\r\n  allow_implicit_invocation: false\r\n";
    for broken in [settings.replace("  ", "\t"), "policy: manual".to_owned()] {
        sandbox.write("wipe/agents/openai.yaml", broken);
        sandbox.run("import wipe").fails(1).says("agents/openai.yaml cannot be read");
    }
    let wide =
        format!("\u{feff}{settings}").encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>();
    sandbox.write("wipe/agents/openai.yaml", wide);
    sandbox.run("import wipe").exits(0);
    assert!(sandbox.read("prompts/wipe/SKILL.md").contains("disable-model-invocation: true"));
}

#[test]
fn what_cannot_be_built_is_refused_and_the_rest_goes_on() {
    let sandbox = Sandbox::new();
    for (name, source) in [
        ("a", &b"---\ndescription: D.\ndescription: E.\n---\nGo"[..]),
        ("b", b"\n---\nallowed-tools: Bash\n---\nGo"),
        ("c", b"---\ndescription: a --- b\n---\nGo"),
        ("d", b"---\nname: d\nGo"),
        ("e", b"caf\xe9"),
        ("f", b"---\ndescription: Nothing.\n---\n"),
        ("g", b"---\nx: 1\nmodel: '{{ vars.a }}'\n---\nGo"),
        ("good", b"Go"),
    ] {
        sandbox.write(&format!("commands/{name}.md"), source);
    }
    snapshot!("refused", sandbox.run("import commands missing").exits(1).to_string());
    assert_eq!(sandbox.list("prompts"), [IMPORTED, "g.md", "good.md"]);
}

#[test]
fn a_target_that_would_misread_it_is_left_out() {
    let sandbox = Sandbox::new();
    for (body, targets) in [
        ("git log @{u}", "[claude, agents]"),
        ("See !`gh pr view $ARGUMENTS`", "[claude]"),
        ("Log to ${CLAUDE_SESSION_ID}.txt", "[claude]"),
    ] {
        import(&sandbox, body).exits(0).prints("limited  prompts/demo/SKILL.md is not for ");
        assert!(sandbox.read("prompts/demo/SKILL.md").contains(&format!("targets: {targets}\n")));
        sandbox.run("build prompts --target claude,agents,gemini --strict").text();
        assert!(sandbox.read(".claude/skills/demo/SKILL.md").ends_with(body));
    }
}

#[test]
fn pages_and_subagents_are_left_and_named_and_a_skill_is_shipped_once() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/agents/helper.md", "---\nname: helper\ndescription: D.\n---\nHelp.");
    sandbox.run("import .claude/agents").fails(1).says("left     .claude/agents: subagents");
    sandbox.write("docs/api.md", "# The API");
    sandbox.write("docs/site.md", "---\ntitle: Site\ndescription: D.\n---\nText");
    sandbox.run("import docs").fails(1).says("left     docs/api.md").says("left     docs/site.md");

    for path in [
        "SKILL.md",
        "guide.md",
        "inner/SKILL.md",
        "skills/last/SKILL.md",
        "skills/last/sample/SKILL.md",
    ] {
        sandbox.write(&format!("kit/{path}"), "Go");
    }
    sandbox.run("import kit").exits(0).prints("Imported 3 templates");
    assert_eq!(sandbox.list("prompts/kit"), ["SKILL.md", "guide.md"]);
    assert_eq!(sandbox.list("prompts/last"), ["SKILL.md", "sample"]);
}

#[test]
#[cfg(unix)]
fn a_home_gives_its_linked_skills_and_nothing_private() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "~/.agents/skills/a/SKILL.md",
        "Go to postgres://user:password@db with ghp_xxxxxxxx",
    );
    sandbox.write("~/.agents/skills/a/.env", "S3CR3T");
    sandbox.write("~/.claude/commands/b.md", "Use ghp_4fQ9zLk2Wm8Xr1Tb7NcYv3");
    sandbox.write("~/.claude/projects/old/commands/c.md", "S3CR3T");
    sandbox.write("~/.claude/skills/leak/SKILL.md", "Go");
    sandbox.symlink("../../.agents/skills/a", "~/.claude/skills/a");
    sandbox.symlink("../../projects/old/commands/c.md", "~/.claude/skills/leak/c.md");
    sandbox.symlink("../projects/old/commands/c.md", "~/.claude/commands/d.md");
    let run = sandbox.command("import").arg(sandbox.path("~/.claude")).run().exits(1);
    let run = run.prints("a/.env is left out").prints("2 refused").says("b.md:1: this line seems");
    assert_eq!(run.stderr.matches("[secret]").count(), 1, "{run}");
    assert_eq!(sandbox.list("prompts"), [IMPORTED, "a", "b.md"]);
    assert_eq!(sandbox.list("prompts/a"), ["SKILL.md"]);
}

#[test]
fn nothing_is_overwritten_and_a_second_run_finishes_the_job() {
    let sandbox = Sandbox::new();
    sandbox.write("old/demo/guide.md", "Read me.");
    import(&sandbox, "Go").text();
    sandbox
        .run("import old")
        .exits(0)
        .prints("Imported 0 templates into prompts, 1 already there.");
    fs::remove_file(sandbox.path("prompts/demo/SKILL.md")).unwrap();
    sandbox.run("import old").exits(0).prints("Imported 1 template ");
    sandbox.write("prompts/demo/SKILL.md", "Edited.");
    sandbox.write("old/demo/new.md", "New.");
    sandbox.run("import old").fails(1).says("prompts/demo/SKILL.md is there already");
    assert_eq!(sandbox.read("prompts/demo/SKILL.md"), "Edited.");
    assert_eq!(sandbox.list("prompts/demo"), ["SKILL.md", "guide.md"]);
}

#[test]
fn a_run_after_a_build_brings_in_only_what_is_new() {
    let sandbox = Sandbox::new();
    sandbox.run("init --blank prompts").exits(0);
    sandbox.write("prompts/templates/a.md", "---\nname: b\n---\nGo");
    sandbox.run("install").exits(0);
    sandbox.write(".claude/skills/demo/SKILL.md", "Go");
    sandbox
        .run("import .")
        .exits(0)
        .prints("Imported 1 template into prompts, 1 skipped as generated");
    sandbox.run("build prompts").exits(0);
    sandbox
        .run("import .")
        .exits(0)
        .prints("Imported 0 templates into prompts, 7 skipped as generated");
    sandbox.write(".claude/commands/new.md", "New");
    sandbox.run("import . --strict").exits(0);
    assert_eq!(sandbox.list("prompts/templates"), ["a.md", "demo", "explain-code", "new.md"]);
    sandbox.run("import .claude/skills/demo --out other").exits(0).prints("Imported 1 template ");
}

#[test]
fn a_key_that_a_build_would_respell_reaches_every_target_from_one_place() {
    let sandbox = Sandbox::new();
    import(&sandbox, "---\nallowed-tools: Read, Grep\nmetadata:\n  stars: 5\n---\nGo").text();
    let template = sandbox.read("prompts/demo/SKILL.md");
    sandbox.write("prompts/demo/SKILL.md", template.replacen("Grep", "Glob", 1));
    sandbox.run("build prompts --strict").exits(0);
    for (folder, keys) in [
        (".claude", "allowed-tools: Read, Glob\nmetadata:\n  stars: 5\n"),
        (".agents", "allowed-tools: Read Glob\nmetadata:\n  stars: \"5\"\n"),
    ] {
        let built = sandbox.read(&format!("{folder}/skills/demo/SKILL.md"));
        assert!(built.contains(keys), "{built}");
    }
    import(&sandbox, "---\nallowed-tools: &mine Read\nx: *mine\n---\nGo").exits(0);
}

#[test]
fn a_namesake_gets_a_longer_name_and_a_copy_is_left_out() {
    let sandbox = Sandbox::new();
    for (folder, body) in
        [(".agents", "Other"), (".claude", "Go"), ("plugins/kit", "Third"), ("z", "Go")]
    {
        sandbox.write(
            &format!("{folder}/skills/demo/SKILL.md"),
            format!("---\nname: demo\n---\n{body}"),
        );
    }
    sandbox.write("z/skills/folder/SKILL.md", "---\nname: named\n---\nGo");
    sandbox.run("import . --strict").fails(1).says("2 warnings under --strict");
    assert_eq!(sandbox.list("prompts"), [""; 0]);
    snapshot!("namesakes", sandbox.run("import .").exits(0).to_string());
    sandbox.run("import . --strict --allow renamed").text();
    sandbox.run("build prompts").exits(0);
    assert!(sandbox.read(".claude/skills/folder/SKILL.md").contains("name: named\n"));
}

#[test]
#[cfg(unix)]
fn no_link_brings_in_a_file_from_outside() {
    let sandbox = Sandbox::new();
    sandbox.write("~/private/SKILL.md", "S3CR3T");
    sandbox.write("old/commands/good.md", "Go");
    sandbox.write("old/demo/SKILL.md", "Go");
    for (link, destination) in [
        ("demo/key", "private/SKILL.md"),
        ("commands/a.md", "private/SKILL.md"),
        ("linked", "private"),
    ] {
        sandbox.symlink(sandbox.path(&format!("~/{destination}")), &format!("old/{link}"));
    }
    let run = sandbox.run("import old").exits(1).prints("3 refused").hides("S3CR3T");
    assert_eq!(run.stderr.matches("is a link that leads outside").count(), 3, "{run}");
    assert_eq!(sandbox.list("prompts"), [IMPORTED, "good.md"]);
}

#[test]
fn a_messy_file_imports_like_a_clean_one_into_a_projects_templates() {
    let sandbox = Sandbox::new();
    import(&sandbox, SKILL).exits(0);
    sandbox.run("init team").exits(0);
    sandbox.write("old/demo/SKILL.md", format!("\u{feff}{}", SKILL.replace('\n', "\r\n")));
    sandbox.run("import old --out team").exits(0);
    assert_eq!(sandbox.read("team/templates/demo/SKILL.md"), sandbox.read("prompts/demo/SKILL.md"));
}

#[test]
fn a_variable_of_github_actions_in_front_matter_stays_text() {
    let sandbox = Sandbox::new();
    import(&sandbox, "---\ndescription: Use for ${{ vars.REGION }}\n---\nGo").exits(0);
    sandbox.run("build prompts --target claude --strict").exits(0);
    assert!(sandbox.read(".claude/skills/demo/SKILL.md").contains("${{ vars.REGION }}"));
}

#[test]
fn a_skill_keeps_out_of_the_folders_of_a_projects_tests() {
    let sandbox = Sandbox::new();
    sandbox.write("old/fixtures/SKILL.md", "---\ndescription: D.\n---\nGo");
    sandbox.run("import old").exits(0);
    assert_eq!(sandbox.list("prompts"), [IMPORTED, "fixtures-skill"]);
    sandbox.run("build prompts --target claude").exits(0);
    assert_eq!(sandbox.list(".claude/skills"), ["fixtures"]);
}

#[test]
fn a_template_beside_a_new_templates_folder_draws_a_warning() {
    let sandbox = Sandbox::new();
    import(&sandbox, "---\ndescription: D.\n---\nGo").exits(0);
    sandbox.write("prompts/NOTES.md", "Not a skill.");
    sandbox.run("init --blank prompts").exits(0);
    let run = sandbox.run("build prompts --strict").exits(1);
    run.says("prompts/demo/SKILL.md is passed over: only prompts/templates is read").hides("NOTES");
}

//! What a release wrote still works unchanged. Never edit the examples in `tests/stored/`.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::facts::NOW;

/// A sandbox whose working folder is a copy of a folder in `tests/stored/`.
fn copy_of(folder: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    let top = format!("{}/tests/stored/{folder}", env!("CARGO_MANIFEST_DIR"));
    for entry in walkdir::WalkDir::new(&top).into_iter().map(Result::unwrap) {
        let copy = sandbox.path("").join(entry.path().strip_prefix(&top).unwrap());
        if entry.file_type().is_dir() {
            std::fs::create_dir_all(copy).unwrap();
        } else {
            std::fs::copy(entry.path(), copy).unwrap();
        }
    }
    sandbox
}

#[track_caller]
fn assert_skills_are_current(sandbox: &Sandbox, name: &str) {
    sandbox
        .run("build --check")
        .exits(0)
        .prints(&format!(".claude/skills/{name}/SKILL.md"))
        .prints(&format!(".agents/skills/{name}/SKILL.md"))
        .prints(&format!(".gemini/commands/{name}.toml"));
}

/// Its prompts gain the line breaks that Jinja keeps after a tag on a line with text.
#[test]
fn a_project_from_init_gains_three_line_breaks_and_its_skills_are_current() {
    let sandbox = copy_of("v1/project");
    let snapshots = || {
        ["new-account", "nothing-known", "request"]
            .map(|name| sandbox.read(&format!("snapshots/schedule/{name}.txt")))
    };
    let expected = snapshots().map(|stored| {
        stored
            .replace("). From 03:00", ").\n From 03:00")
            .replace("). No clock change", ").\n No clock change")
            .replace("\n- \"tomorrow at 3pm\"", "\n\n- \"tomorrow at 3pm\"")
            .replace("\"anthropic_cloud\"\n", "\"anthropic_cloud\"\n\n")
            // The sample's UUID is seeded with `now ~ request`, where no request was spelled `None`.
            .replace("9fa72a1f-31fc-4a72-9c21-cf587e989642", "ddbcb24d-3d06-45fe-99ad-f088023e70c2")
    });
    sandbox.run("test").exits(4);
    sandbox.run("test --update").exits(0);
    assert_eq!(snapshots(), expected);
    assert_skills_are_current(&sandbox, "schedule-routines");
}

/// A stored skill as it is built today, with a rule for Claude Code on Windows.
fn with_powershell_rule(skill: &str) -> String {
    let rule = |tool| format!("  - {tool}(git branch --show-current)\n");
    skill.replace(&rule("Bash"), &(rule("Bash") + &rule("PowerShell")))
}

#[test]
fn a_project_of_the_users_own_passes_its_tests_and_its_skills_gain_one_rule() {
    let sandbox = copy_of("v1/skills");
    sandbox.run("test").exits(0).prints("2 passed");
    let path = ".claude/skills/triage/SKILL.md";
    sandbox.write(path, with_powershell_rule(&sandbox.read(path)));
    assert_skills_are_current(&sandbox, "triage");
}

#[test]
fn a_skill_with_a_list_of_files_is_taken_over_without_force() {
    let sandbox = copy_of("v2/skills");
    // Its command lacks the skill's files, so none is built any more.
    sandbox.run("build prompts --check").exits(0).says(".gemini/commands/lint.toml was generated");
    let template = sandbox.read("prompts/lint/SKILL.md");
    sandbox
        .write("prompts/lint/SKILL.md", template.replace("disable-model-invocation: true\n", ""));
    sandbox.write("prompts/lint/guide.md", "New.");
    sandbox.write(".agents/skills/lint/mine.md", "Mine.");
    sandbox.run("build prompts").exits(0).prints("removed  .agents/skills/lint/agents/openai.yaml");
    assert_eq!(sandbox.list(".agents/skills/lint"), ["SKILL.md", "guide.md", "mine.md", "scripts"]);
    assert_eq!(sandbox.read(".agents/skills/lint/guide.md"), "New.");
    sandbox.write(".agents/skills/lint/guide.md", "Edited.");
    sandbox.run("build prompts").fails(1).says("guide.md was edited");
}

#[test]
fn an_edit_to_what_a_release_built_is_saved_when_it_is_taken_over() {
    for (stored, line, folder, name) in [
        ("v1/skills", "build", ".claude/skills/triage", "SKILL.md"),
        ("v2/skills", "build prompts", ".claude/skills/lint", "guide.md"),
    ] {
        let (sandbox, path) = (copy_of(stored), format!("{folder}/{name}"));
        let (built, saved) = (sandbox.read(&path), ".claude/.schedule-prompt-replaced");
        sandbox.write(&path, format!("{built}Mine.\n"));
        sandbox.run(line).exits(0).prints(&format!("saved    {saved}"));
        assert_eq!(sandbox.read(&path), with_powershell_rule(&built));
        let [copy] = &sandbox.list(&format!("{saved}/{folder}"))[..] else { panic!("one copy") };
        assert!(sandbox.read(&format!("{saved}/{folder}/{copy}")).ends_with("Mine.\n"));
        assert_eq!(sandbox.read(&format!("{saved}/.gitignore")), "*\n");
        sandbox.run(line).exits(0).hides("saved");
    }
}

/// A later release may add keys, so only the stored ones are compared.
#[test]
fn a_context_keeps_every_value() {
    let sandbox = copy_of("v1");
    let stored: Value = serde_json::from_str(&sandbox.read("context.json")).unwrap();
    let read = sandbox.run("context --context context.json").exits(0).stdout;
    let read: Value = serde_json::from_str(&read).unwrap();
    for (key, value) in stored.as_object().unwrap() {
        assert_eq!(&read[key], value, "{key}");
    }
    sandbox.run("render --format text --context context.json").exits(0).prints("Team-Wiki");
}

#[test]
fn imported_routines_are_up_to_date_with_or_without_a_context() {
    let sandbox = copy_of("v1");
    std::fs::rename(sandbox.path("imported/routines"), sandbox.path("routines")).unwrap();
    sandbox.run(&format!("routines check --now {NOW}")).exits(0);
    for facts in [&format!("--now {NOW}"), "--context context.json"] {
        let plan = format!("routines plan --check --live imported/live.json {facts}");
        sandbox.run(&plan).exits(0).prints("4 routines up to date");
    }
}

/// Version 1 wrote no keys for effort, autofix, outcomes or notifications.
#[test]
fn an_edit_to_an_imported_routine_keeps_what_its_file_does_not_state() {
    let sandbox = copy_of("v1/imported");
    let path = "routines/weekly-upgrades.md";
    sandbox.write(path, sandbox.read(path).replace("Upgrade the", "Update the"));
    let routines =
        |command: &str| sandbox.run(&format!("routines {command} --live live.json --now {NOW}"));
    assert_eq!(routines("plan --json").json()["skipped"][0]["reason"], "unrecorded");
    let plan = routines("plan --json --overwrite").json();
    routines("import").exits(0);
    assert_eq!(routines("plan --json").json()["changes"][0]["call"], plan["changes"][0]["call"]);

    let live = sandbox.read("live.json").replace("Upgrade the", "Update the");
    let live: Value = serde_json::from_str(&live).unwrap();
    let job = &live["data"][3]["job_config"];
    assert_eq!(plan["changes"][0]["call"]["body"], json!({"job_config": job}));
}

#[test]
fn importing_again_gives_a_version_1_folder_all_its_settings_and_a_version_3_lock() {
    let sandbox = copy_of("v1/imported");
    let routines = |command: &str| {
        sandbox.run(&format!("routines {command} --live live.json --now {NOW}")).exits(0)
    };
    routines("plan --check --overwrite").prints("two-messages.md: it is as it was imported");
    let lock = || serde_json::from_str::<Value>(&sandbox.read("routines/routines.lock")).unwrap();
    let before = lock();
    routines("import");
    assert_eq!(lock()["version"], 3);
    for (file, entry) in before["routines"].as_object().unwrap() {
        assert_eq!(lock()[format!("routines/{file}")]["id"], entry["id"]);
    }
    assert!(sandbox.read("routines/two-messages.md").contains("before:\n  - /effort high\n"));
    assert!(sandbox.read("routines/weekly-upgrades.md").contains("branch: claude/weekly\n"));
    routines("plan --check --strict");
}

/// The stored routine has the `run_if` that exits 1 when it is broken, so a plan updates its prompt.
#[test]
fn an_older_run_if_is_kept_by_an_import_and_updated_by_a_plan() {
    let sandbox = copy_of("v2");
    let routines = |command: &str| {
        sandbox.run(&format!("routines {command} --live live.json --now 2026-12-26T00:00:00Z"))
    };
    let file = sandbox.read("routines/upgrades.md");
    routines("import").exits(0).hides("wrote").hides("is kept");
    assert_eq!(sandbox.read("routines/upgrades.md"), file);
    routines("plan --check").exits(4).prints("|| exit 2").prints("1 to update").hides("on the web");

    std::fs::remove_file(sandbox.path("routines/routines.lock")).unwrap();
    routines("import").exits(0).hides("wrote").says("its `run_if` is not the live one");
}

/// Under `--strict`, a digest that came out differently would fail as a web edit.
#[test]
fn applied_routines_are_up_to_date_and_their_web_edits_are_known() {
    let sandbox = copy_of("v2");
    let plan = || {
        sandbox.run("routines plan --check --strict --allow tools-widened --live live.json --now 2026-12-26T00:00:00Z")
    };
    plan().exits(4).prints("|| exit 2").prints("1 to update").hides("on the web");
    let file = sandbox.read("routines/review.md");
    let edited =
        file.replace("high", "low").replace("true", "false").replace("Review the", "Read the");
    sandbox.write("routines/review.md", edited.replace("WebFetch", "Write").replace("max", "low"));
    plan().exits(4).prints("2 to update").hides("on the web");
    sandbox.write("live.json", sandbox.read("live.json").replace("Review the", "Skip the"));
    plan().exits(1).prints("changed on the web: prompt;");
}

#[test]
fn a_version_3_lock_knows_its_routines_and_their_keys() {
    let sandbox = copy_of("v3");
    let plan =
        |flags: &str| sandbox.run(&format!("routines plan --live live.json --now {NOW} {flags}"));
    plan("--check --strict").exits(0).prints("2 routines up to date");
    let file = sandbox.read("routines/review.md");
    sandbox.write(
        "routines/review.md",
        file.replace("effort: high\n", "").replace(", allow_unrestricted_git_push: true", ""),
    );
    plan("")
        .exits(0)
        .prints("- high")
        .prints("allow_unrestricted_git_push: true")
        .hides("on the web");
}

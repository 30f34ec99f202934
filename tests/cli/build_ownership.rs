//! `build`: it replaces and removes only what it wrote, and nobody has edited.

use std::fs;

use crate::support::Sandbox;

const RECORD: &str = ".claude/.schedule-prompt-claude.sum";

fn template(body: &str) -> String {
    format!("---\ndescription: A demo.\n---\n{body}\n")
}

/// A project with the skills `lint` and `x`, built for the default targets.
fn built() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("a/lint/SKILL.md", template("Lint."));
    sandbox.write("a/lint/docs/notes.md", "One.\n");
    sandbox.write("a/x.md", template("From a."));
    sandbox.run("build a").text();
    sandbox
}

fn rename(sandbox: &Sandbox, from: &str, to: &str) {
    fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
}

#[test]
fn an_edited_output_is_refused_until_forced() {
    for edited in [".claude/skills/lint/docs/notes.md", ".claude/skills/lint/SKILL.md"] {
        let sandbox = built();
        let text = sandbox.read(edited) + "Mine.\n";
        sandbox.write(edited, &text);
        sandbox.write("a/x.md", template("New."));
        sandbox.run("build a --check").exits(4).prints(&format!("edited   {edited}"));
        sandbox.run("build a").fails(1).says(&format!("{edited} was edited"));
        assert_eq!(sandbox.read(edited), text);
        assert!(sandbox.read(".agents/skills/x/SKILL.md").ends_with("From a.\n"));
        sandbox.run("build a --force").text();
        sandbox.run("build a --check").text();
    }
}

#[test]
fn what_git_does_to_line_ends_is_no_edit() {
    let sandbox = built();
    for path in [RECORD, ".claude/skills/x/SKILL.md"] {
        sandbox.write(path, format!("\u{feff}{}", sandbox.read(path).replace('\n', "\r\n")));
    }
    sandbox.run("build a --check").text();
    sandbox.write("a/x.md", template("New."));
    sandbox.run("build a").text();
}

#[test]
fn one_project_neither_replaces_nor_removes_anothers_skills() {
    let sandbox = built();
    sandbox.write("b/x.md", template("From b."));
    sandbox.run("build b").fails(1).says(".claude/skills/x/SKILL.md was generated from a/x.md");
    rename(&sandbox, "b/x.md", "b/y.md");
    sandbox.run("build b").text();
    sandbox.run("build a --check").text();
    assert_eq!(sandbox.list(".claude/skills"), ["lint", "x", "y"]);
}

#[test]
fn a_project_that_moved_keeps_its_skills() {
    let sandbox = built();
    rename(&sandbox, "a", "b");
    sandbox.write("b/x.md", template("From b."));
    sandbox.run("build b").text();
    assert!(!sandbox.read(RECORD).contains("source a/"));
}

#[test]
fn a_renamed_template_loses_its_old_skill_within_the_targets_and_source_given() {
    let sandbox = built();
    rename(&sandbox, "a/lint", "a/check");
    sandbox.run("build a/check").text();
    sandbox.run("build a/x.md --check").text();
    sandbox.run("build a --check").exits(4).prints("stale    .claude/skills/lint/SKILL.md");
    sandbox.run("build a --target claude").exits(0).prints("removed  .claude/skills/lint/SKILL.md");
    assert_eq!(sandbox.list(".claude/skills"), ["check", "x"]);
    assert_eq!(sandbox.list(".agents/skills"), ["check", "lint", "x"]);
}

#[test]
fn an_edited_or_added_file_outlives_its_source() {
    let sandbox = built();
    sandbox.write(".claude/skills/lint/docs/notes.md", "Edited.");
    sandbox.write(".claude/skills/lint/mine.md", "Mine.");
    fs::remove_dir_all(sandbox.path("a/lint")).unwrap();
    sandbox.run("build a").exits(0).says("notes.md is no longer generated").hides("mine.md");
    assert_eq!(sandbox.list(".claude/skills/lint"), ["docs", "mine.md"]);
    sandbox.run("build a --check").exits(4);
    sandbox.run("build a --force").text();
    assert_eq!(sandbox.list(".claude/skills/lint"), ["mine.md"]);
}

#[test]
fn skills_from_one_template_or_from_stdin_do_not_remove_each_other() {
    let sandbox = Sandbox::new();
    sandbox.write("t.md", "---\nname: \"{{ vars.app }}\"\ndescription: A demo.\n---\nGo.");
    for name in ["c", "d"] {
        let source = format!("---\nname: {name}\ndescription: A demo.\n---\nGo.");
        sandbox.command("build -").stdin(source).run().text();
    }
    sandbox.run("build --var app=a").text();
    sandbox.run("build --var app=b").text();
    assert_eq!(sandbox.list(".claude/skills"), ["a", "b", "c", "d"]);
}

#[test]
fn the_default_targets_include_those_that_the_project_has_built() {
    let sandbox = built();
    assert_eq!(sandbox.list(""), [".agents", ".claude", "a"]);
    sandbox.run("build a/x.md --target gemini").text();
    sandbox.write("a/x.md", template("New."));
    sandbox.run("build a --strict").exits(0).prints("wrote    .gemini/commands/x.toml");
    sandbox.write("b/y.md", template("From b."));
    sandbox.run("build b").exits(0).hides(".gemini");
    sandbox.run("build a --target gemini").fails(1).says("has no folder for its 1 other file");
}

#[test]
#[cfg(unix)]
fn records_merge_in_git_and_name_no_path_of_the_machine() {
    let sandbox = built().with_program("git");
    let git =
        |line: &str| sandbox.program(&format!("git -c user.name=a -c user.email=a@a {line}")).run();
    let commit = |file: &str, text: &str| {
        sandbox.write(file, text);
        sandbox.command("build").arg(sandbox.path("a")).run().text();
        git("add -A").exits(0);
        git("commit -m change").exits(0);
    };
    git("init -b main").exits(0);
    commit("README.md", "");
    git("branch other").exits(0);
    commit("a/x.md", &template("New."));
    git("switch other").exits(0);
    commit("a/lint/docs/notes.md", "Two.\n");
    git("merge main -m merge").exits(0);
    sandbox.run("build a --check").text();
    snapshot!("record", sandbox.read(RECORD));
}

#[test]
fn a_record_with_a_conflict_is_read_and_mended() {
    let sandbox = built();
    let (clean, other) = (sandbox.read(RECORD), "0".repeat(32));
    let conflict = format!("<<<<<<< ours\ndigest {other}\n=======\ndigest ");
    sandbox.write(
        RECORD,
        clean.replace("digest ", &conflict).replace("source", ">>>>>>> theirs\nsource"),
    );
    sandbox.run("build a --check").exits(4).prints(RECORD);
    sandbox.write("a/x.md", template("New."));
    sandbox.run("build a").text();
    assert_eq!(sandbox.read(RECORD).lines().count(), clean.lines().count());
}

#[test]
fn a_record_cannot_name_a_file_outside_the_root() {
    let sandbox = built();
    sandbox.write("~/mine", "One.\n");
    #[cfg(unix)]
    sandbox.symlink(sandbox.path("~/"), "link");
    for path in ["../home/mine", "link/mine"] {
        let record = sandbox.read(RECORD).replace(".claude/skills/lint/docs/notes.md", path);
        sandbox.write(RECORD, record);
        sandbox.run("build a --force").text();
        assert_eq!(sandbox.read("~/mine"), "One.\n");
    }
}

#[test]
#[cfg(unix)]
fn two_agents_share_a_linked_skill_while_its_text_is_the_same_for_both() {
    let sandbox = built();
    fs::remove_dir_all(sandbox.path(".claude/skills/x")).unwrap();
    sandbox.symlink("../../.agents/skills/x", ".claude/skills/x");
    sandbox.write("a/x.md", template("New."));
    sandbox.run("build a").text();
    sandbox.run("build a --check").text();
    assert!(sandbox.path(".claude/skills/x").is_symlink());
    assert!(sandbox.read(".agents/skills/x/SKILL.md").ends_with("New.\n"));
    sandbox.write("a/x.md", template("Do {{ request }}."));
    sandbox.run("build a").fails(1).says("are one file, through a link");
}

#[test]
fn moving_in_needs_no_force_and_spares_what_was_not_imported() {
    let sandbox = Sandbox::new();
    sandbox.write(".claude/skills/r/SKILL.md", template("Review."));
    sandbox.write(".claude/skills/r/notes.md", "Old.");
    sandbox.write(".agents/skills/r/SKILL.md", template("Never imported."));
    sandbox.run("import .claude").exits(0);
    sandbox.write("prompts/r/notes.md", "New.");
    sandbox
        .run("build prompts")
        .fails(1)
        .says(".agents/skills/r/SKILL.md was not")
        .hides(".claude");
    sandbox.run("build prompts --target claude").text();
    assert_eq!(sandbox.read(".claude/skills/r/notes.md"), "New.");
    assert_eq!(sandbox.read(".agents/skills/r/SKILL.md"), template("Never imported."));
}

#[test]
fn an_edited_skill_that_outlives_its_source_keeps_its_restriction() {
    let sandbox = built();
    sandbox.write("a/x.md", "---\ndescription: D.\ndisable-model-invocation: true\n---\nGo.");
    sandbox.run("build a").text();
    sandbox.write(".agents/skills/x/SKILL.md", template("Mine."));
    fs::remove_file(sandbox.path("a/x.md")).unwrap();
    sandbox.run("build a").exits(0).says("x/SKILL.md is no longer generated");
    assert_eq!(sandbox.list(".agents/skills/x/agents"), ["openai.yaml"]);
    fs::remove_file(sandbox.path(".agents/skills/x/SKILL.md")).unwrap();
    sandbox.run("build a").text();
    assert_eq!(sandbox.list(".agents/skills"), ["lint"]);
}

#[test]
#[cfg(unix)]
fn an_imported_skill_that_two_agents_share_by_a_link_is_built_in_place() {
    let sandbox = Sandbox::new();
    let text = "---\ndescription: D.\ndisable-model-invocation: true\n---\nFix $ARGUMENTS.";
    sandbox.write(".agents/skills/a/SKILL.md", text);
    fs::create_dir_all(sandbox.path(".claude/skills")).unwrap();
    sandbox.symlink("../../.agents/skills/a", ".claude/skills/a");
    sandbox.run("import .claude").text();
    sandbox.run("build prompts").text();
    sandbox.write("prompts/a/SKILL.md", sandbox.read("prompts/a/SKILL.md").replace("Fix", "Mend"));
    sandbox.run("build prompts --target agents").text();
    sandbox.run("build prompts").text();
    sandbox.run("build prompts --check --strict").text();
    assert!(sandbox.path(".claude/skills/a").is_symlink());
    assert!(sandbox.read(".agents/skills/a/SKILL.md").ends_with("true\n---\nMend $ARGUMENTS."));
    assert_eq!(sandbox.list(".agents/skills/a/agents"), ["openai.yaml"]);
}

#[test]
fn a_private_key_below_notes_stays_behind() {
    let sandbox = built();
    let key = |headers: &str| {
        let (label, data) = ("RSA PRIVATE KEY-----", "A".repeat(64));
        format!("\n-----BEGIN {label}\n{headers}{data}\n-----END {label}\n")
    };
    sandbox.write("a/lint/a.pem", "Bag Attributes".to_owned() + &key("Proc-Type: 4,ENCRYPTED\n\n"));
    sandbox.write("a/lint/b.pem", [&b"friendlyName: caf\xe9"[..], key("").as_bytes()].concat());
    sandbox.run("build a").exits(0).says("a.pem is left out").says("b.pem is left out");
    assert_eq!(sandbox.list(".claude/skills/lint"), ["SKILL.md", "docs"]);
}

#[test]
fn a_built_file_may_become_a_folder_and_back() {
    let (sandbox, notes) = (built(), ".claude/skills/lint/docs/notes.md");
    fs::remove_dir_all(sandbox.path("a/lint/docs")).unwrap();
    sandbox.write("a/lint/docs", "A file.");
    sandbox.write(".claude/skills/lint/docs/.mine", "Mine.");
    sandbox.run("build a --force").fails(1).says("docs is in the way");
    assert_eq!(sandbox.read(notes), "One.\n");
    fs::remove_file(sandbox.path(".claude/skills/lint/docs/.mine")).unwrap();
    sandbox.run("build a").text();
    assert_eq!(sandbox.read(".claude/skills/lint/docs"), "A file.");

    fs::remove_file(sandbox.path("a/lint/docs")).unwrap();
    sandbox.write("a/lint/docs/notes.md", "Two.");
    sandbox.write(".claude/skills/lint/docs", "Edited.");
    sandbox.run("build a").fails(1).says("docs is in the way");
    sandbox.run("build a --force").text();
    assert_eq!(sandbox.read(notes), "Two.");
    sandbox.run("build a --check").text();
}

#[test]
fn the_last_templates_skill_is_removed_with_it() {
    let sandbox = built();
    fs::remove_dir_all(sandbox.path("a/lint")).unwrap();
    fs::remove_file(sandbox.path("a/x.md")).unwrap();
    sandbox.run("build a --check").exits(4);
    sandbox.run("build a").text();
    assert!(!sandbox.path(".claude").exists());
    sandbox.run("build a").fails(1).says("there is no template in a");
}

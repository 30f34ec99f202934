//! `init` and `test`.

#[cfg(unix)]
use std::fs;

use crate::support::{Sandbox, transcript};

fn project() -> Sandbox {
    let sandbox = Sandbox::new();
    let body = "Hello\n{{ request }} at {{ now }} in {{ timezone }}\nBye\n";
    sandbox.write("templates/greet.md", format!("---\ntargets: []\n---\n{body}"));
    sandbox.write("fixtures/one.json", r#"{"request": "one"}"#);
    sandbox.run("test --update").exits(0);
    sandbox
}

#[test]
fn a_new_project_passes_renders_and_builds() {
    let sandbox = Sandbox::new();
    snapshot!(
        "start",
        transcript(["init demo", "test demo", "build demo"].map(|line| sandbox.run(line).exits(0)))
    );
    let render = "render --format text --context demo/fixtures/request.json";
    let copy = sandbox.run(&format!("{render} --template demo/templates/schedule.md")).text();
    assert_eq!(copy, sandbox.run(render).text());
    assert_eq!(copy, sandbox.read("demo/snapshots/schedule/request.txt"));

    sandbox.write("demo/templates/sections/_role.md", "Ours.\n");
    sandbox.run("test demo").exits(4).prints("+Ours.");
}

#[test]
fn a_blank_project_passes_the_manuals_recipe_and_says_nothing_of_scheduling() {
    let sandbox = Sandbox::new();
    let start = ["init --blank prompts", "build prompts"].map(|line| sandbox.run(line).exits(0));
    let steps = include_str!("../../docs/testing.md").lines();
    let recipe = steps.filter_map(|line| line.trim().strip_prefix("- run: schedule-prompt "));
    let recipe = recipe.map(|line| sandbox.run(line).exits(0));
    snapshot!("blank", transcript(start.into_iter().chain(recipe)));
    let skill = sandbox.read("prompts/templates/explain-code/SKILL.md").to_lowercase();
    assert!(!skill.contains("schedul") && !skill.contains("routine"));
}

#[test]
fn init_overwrites_nothing_and_leaves_no_half_project() {
    let sandbox = Sandbox::new();
    sandbox.write("fixtures/request.json", "mine");
    sandbox.run("init").fails(1).says("fixtures/request.json already exists");
    assert_eq!(sandbox.list(""), ["fixtures"]);
    assert_eq!(sandbox.read("fixtures/request.json"), "mine");
}

#[test]
fn a_fixture_without_a_time_gets_a_fixed_one() {
    let sandbox = project();
    assert_eq!(
        sandbox.read("snapshots/greet/one.txt"),
        "Hello\none at 2027-01-13T12:00:00Z in UTC\nBye\n"
    );
    sandbox
        .command("test")
        .env("TZ", "Asia/Tokyo")
        .env("SCHEDULE_PROMPT_ACCOUNT", "claude")
        .run()
        .exits(0);
}

#[test]
fn differences_are_shown_and_then_accepted() {
    let sandbox = project();
    sandbox.write("fixtures/one.json", r#"{"request": "uno"}"#);
    sandbox.write("fixtures/two.json", "{}");
    sandbox.write("snapshots/greet/old.txt", "old");
    sandbox.write("snapshots/api/users.txt", "Another tool's.");
    let before = sandbox.run("test").exits(4);
    assert_eq!(sandbox.list("snapshots/greet"), ["old.txt", "one.txt"]);
    snapshot!(
        "differences",
        transcript([before, sandbox.run("test --update"), sandbox.run("test").exits(0)])
    );
    assert_eq!(sandbox.list("snapshots/api"), ["users.txt"]);
}

#[test]
fn a_diff_is_coloured_only_on_request() {
    let sandbox = project();
    sandbox.write("snapshots/greet/one.txt", "Hello\n");
    sandbox.run("test").exits(4).hides("\u{1b}");
    sandbox.command("test").env("CLICOLOR_FORCE", "1").run().exits(4).prints("\u{1b}[32m");
}

#[test]
fn a_stale_snapshot_alone_is_reported_and_is_no_failure() {
    let sandbox = project();
    sandbox.write("snapshots/greet/old.txt", "old");
    sandbox.run("test").exits(0).prints("stale    snapshots/greet/old.txt");
}

#[test]
fn an_update_keeps_the_snapshot_of_a_fixture_whose_name_changed_its_letter_case() {
    let sandbox = project();
    sandbox.write("fixtures/greet/Two.json", r#"{"request": "two"}"#);
    sandbox.run("test --update").exits(0);
    std::fs::remove_file(sandbox.path("fixtures/greet/Two.json")).unwrap();
    sandbox.write("fixtures/greet/two.json", r#"{"request": "two"}"#);
    sandbox.run("test --update").exits(0);
    assert_eq!(sandbox.run("test").text(), "2 passed\n");
}

#[test]
fn testing_one_template_leaves_the_others_snapshots_alone() {
    let sandbox = project();
    sandbox.write("templates/other.md", "Other {{ request }}");
    sandbox.write("fixtures/other/one.json", r#"{"request": "its own"}"#);
    sandbox.run("test templates/other.md --update").exits(0);
    assert_eq!(sandbox.read("snapshots/other/one.txt"), "Other its own");
    assert_eq!(sandbox.run("test").text(), "2 passed\n");
}

#[test]
fn a_broken_fixture_exits_1_and_keeps_its_snapshot() {
    let sandbox = project();
    sandbox.write("fixtures/one.json", r#"{"reqest": "one"}"#);
    sandbox.write("fixtures/two.json", "{}");
    sandbox.run("test --update").exits(1).says("fixtures/one.json:1: unknown key `reqest`");
    assert_eq!(sandbox.list("snapshots/greet"), ["one.txt", "two.txt"]);
}

#[test]
fn snapshots_survive_git_editors_and_control_characters() {
    let sandbox = project();
    let stored = sandbox.read("snapshots/greet/one.txt");
    sandbox.write(
        "snapshots/greet/one.txt",
        format!("\u{feff}{}", stored.trim_end().replace('\n', "\r\n")),
    );
    sandbox.write("fixtures/odd.JSON", r#"{"request": "a\r\n\u0000\u001bb"}"#);
    sandbox.run("test --update").exits(0).prints("1 passed, 1 updated");
    sandbox.run("test").exits(0);
}

#[test]
#[cfg(unix)]
fn update_never_writes_or_removes_through_a_link() {
    for (link, target) in [
        ("snapshots", "~/mine"),
        ("snapshots/greet", "~/mine/greet"),
        ("snapshots/greet/one.txt", "~/mine/greet/one.txt"),
    ] {
        let sandbox = project();
        sandbox.write("~/mine/greet/one.txt", "mine");
        sandbox.write("~/mine/greet/other.txt", "mine");
        fs::rename(sandbox.path(link), sandbox.path("old")).unwrap();
        sandbox.symlink(sandbox.path(target), link);
        sandbox.run("test --update").exits(1).says("leads through a link");
        assert_eq!(sandbox.read("~/mine/greet/one.txt"), "mine");
        assert_eq!(sandbox.list("~/mine/greet"), ["one.txt", "other.txt"]);
    }
}

#[test]
#[cfg(unix)]
fn nothing_outside_the_project_is_shown() {
    for (link, target) in [
        ("snapshots", "~/mine"),
        ("snapshots/greet", "~/mine/greet"),
        ("snapshots/greet/one.txt", "~/mine/greet/one.txt"),
        ("fixtures", "~/mine/greet"),
        ("fixtures/greet", "~/mine/greet"),
        ("fixtures/one.json", "~/mine/greet/private.json"),
    ] {
        let sandbox = project();
        sandbox.write("~/mine/greet/one.txt", "private");
        sandbox.write("~/mine/greet/private.json", r#"{"request": "private"}"#);
        sandbox.write("~/mine/greet/private.yaml", "");
        _ = fs::rename(sandbox.path(link), sandbox.path("old"));
        sandbox.symlink(sandbox.path(target), link);
        for command in ["test", "test templates/greet.md", "test --update"] {
            sandbox.run(command).exits(1).says("link out of the project").hides("private");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_link_inside_the_project_is_read_and_so_is_a_linked_project() {
    let sandbox = project();
    sandbox.symlink("one.json", "fixtures/two.json");
    sandbox.symlink("one.txt", "snapshots/greet/two.txt");
    sandbox.symlink(sandbox.path(""), "~/linked");
    sandbox.run("test ../home/linked").exits(0).prints("2 passed");
    sandbox.write("snapshots/greet/one.txt", "old");
    sandbox.run("test --update").exits(1).says("two.txt leads through a link");
}

#[test]
fn strict_fails_on_a_warning_before_anything_is_written() {
    let sandbox = project();
    sandbox.write("fixtures/two.json", "{}");
    sandbox.write("templates/b.markdown", "---\ndescription: Lost.\n---\nHello");
    sandbox.write("snapshots/greet/old.txt", "old");
    sandbox.run("test --update --strict").exits(1).says("--allow passed-over");
    assert_eq!(sandbox.list("snapshots/greet"), ["old.txt", "one.txt"]);
    sandbox.run("test --update --strict --allow passed-over").text();
    assert_eq!(sandbox.list("snapshots/greet"), ["one.txt", "two.txt"]);
}

#[test]
fn a_shared_fixture_may_set_any_templates_variables_and_an_own_one_may_not() {
    let sandbox = project();
    sandbox.write("templates/greet.md", "---\nvariables: {team: web}\n---\n{{ vars.team }}");
    sandbox.write("templates/other.md", "---\nvariables: {label: bug}\n---\n{{ vars.label }}");
    sandbox.write("fixtures/one.json", r#"{"vars": {"label": "a"}}"#);
    sandbox.run("test --update").text();
    sandbox.write("fixtures/greet/one.json", r#"{"vars": {"label": "a"}}"#);
    sandbox.run("test").exits(0).says("greet.md declares no variable `label`");
}

#[test]
fn a_difference_that_cannot_be_seen_is_named() {
    let sandbox = project();
    let padded = sandbox.read("snapshots/greet/one.txt").replace("Hello", "Hello ");
    sandbox.write("snapshots/greet/one.txt", padded);
    sandbox.run("test").exits(4).prints("only white space differs");
}

#[test]
fn what_a_test_would_pass_over_is_a_warning() {
    let sandbox = project();
    sandbox.write("templates/greet.md", "---\nvariables: {team: web}\n---\n{{ vars.team }}");
    sandbox.write("fixtures/one.json", r#"{"vars": {"owner": "ops"}}"#);
    for path in ["team/a.md", "b.markdown", "sections/_c.md"] {
        sandbox.write(&format!("templates/{path}"), "---\ndescription: Lost.\n---\nHello");
    }
    snapshot!("passed_over", sandbox.run("test --update").exits(0).to_string());
}

#[test]
fn a_fixture_that_would_not_be_run_is_an_error() {
    let sandbox = project();
    for path in ["README.md", "_data/a.json", "_b.yaml", "images/c.png"] {
        sandbox.write(&format!("fixtures/{path}"), "{}");
    }
    sandbox.run("test --strict").text();
    for path in ["two.toml", "gret/three.json", "greet/four.JSONC", "greet/deep/five.json"] {
        sandbox.write(&format!("fixtures/{path}"), "{}");
    }
    snapshot!("not_run", sandbox.run("test --update").fails(1).to_string());
}

#[test]
#[cfg(unix)]
fn a_skill_that_cannot_be_read_keeps_its_snapshots() {
    let sandbox = project();
    sandbox.write("templates/lint/SKILL.md", "Lint.");
    sandbox.run("test --update").text();
    let set_mode = |mode| sandbox.set_mode("templates/lint", mode);
    set_mode(0o000);
    // No mode stops the superuser.
    let is_readable = fs::read_dir(sandbox.path("templates/lint")).is_ok();
    let run = sandbox.run("test --update");
    set_mode(0o700);
    run.exits(if is_readable { 0 } else { 1 });
    assert_eq!(sandbox.list("snapshots/lint"), ["one.txt"]);
}

#[test]
fn a_template_with_no_fixture_is_tested_with_the_empty_one() {
    let sandbox = Sandbox::new();
    sandbox.write("greet.md", "Hello.");
    assert_eq!(sandbox.run("test --strict").text(), "1 passed\n");
    sandbox.run("test --update").text();
    assert_eq!(sandbox.read("snapshots/greet/empty.txt"), "Hello.");
    sandbox.write("greet.md", "Bye.");
    sandbox.run("test").exits(4).prints("+Bye.");
    sandbox.write("greet.md", "{{ nope }}");
    sandbox.run("test").exits(1).prints("greet.md with no fixture");
}

#[test]
fn a_skill_that_is_a_folder_is_tested_under_its_folders_name() {
    let sandbox = project();
    sandbox.write("templates/lint/SKILL.md", "Lint {{ request }}. See guide.md.");
    sandbox.write("templates/lint/guide.md", "---\ndescription: No template.\n---\n{{ broken");
    sandbox.write("fixtures/lint/own.json", r#"{"request": "src"}"#);
    sandbox.run("test --update --strict").text();
    assert_eq!(sandbox.list("snapshots"), ["greet", "lint"]);
    assert_eq!(sandbox.read("snapshots/lint/own.txt"), "Lint src. See guide.md.");
    for path in ["templates/lint", "templates/lint/SKILL.md"] {
        assert_eq!(sandbox.run(&format!("test {path}")).text(), "2 passed\n");
    }
    sandbox.write("templates/lint.md", "Other.");
    sandbox.run("test --update").fails(1).says("would have the same snapshots");
}

#[test]
fn a_template_that_would_not_build_is_a_warning() {
    let sandbox = project();
    sandbox.write("templates/branch.md", "Go.{% if skill == 'claude' %}{{ nope }}{% endif %}");
    sandbox.write("templates/dated.md", "It is {{ now }}.");
    sandbox.write("templates/lint/SKILL.md", "Lint.");
    sandbox.write("templates/lint/run.sh.j2", "{{ nope }}");
    snapshot!("build_fails", sandbox.run("test --update").exits(0).to_string());
    sandbox.run("test --strict").exits(1).prints("4 passed");
    sandbox.run("test --strict --allow build-fails").text();
    assert_eq!(sandbox.list(""), ["fixtures", "snapshots", "templates"]);
}

#[test]
fn the_trial_build_takes_only_the_variables_that_it_needs() {
    let sandbox = project();
    let header = "---\nvariables: {team: null, draft: false}\n---\n";
    sandbox.write("fixtures/one.json", r#"{"vars": {"team": "web", "draft": true}}"#);
    sandbox.write("templates/team.md", format!("{header}For {{{{ vars.team }}}}."));
    sandbox.run("test --update --strict").text();
    sandbox.write("templates/team.md", format!("{header}For {{{{ 1 if vars.draft else nope }}}}."));
    sandbox.run("test --update --strict").exits(1).says("would fail");
}

#[test]
fn nothing_to_test_is_an_error() {
    Sandbox::new().run("test").fails(1).says("there is no template");
    Sandbox::new().run("test absent").fails(1).says("there is no project");
}

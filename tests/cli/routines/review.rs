//! `plan --base` and `--markdown`: a review that needs no login.

use std::fs;

use serde_json::json;

use super::file;
use crate::support::facts::NOW;
use crate::support::{Outcome, Sandbox, transcript};

/// A checkout with three routines in its one commit.
fn committed() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("routines/_rules.md", "Never push to main.\n");
    sandbox.write("routines/a.md", file("a", "tools: [Read]", "Sort.\n{% include '_rules.md' %}"));
    sandbox.write_routine("b", "github_events: [issues.opened]");
    sandbox.write_routine("c", "");
    sandbox.commit_all();
    sandbox
}

fn plan(sandbox: &Sandbox, flags: &str) -> Outcome {
    sandbox.run(&format!("routines plan --base HEAD --now {NOW} {flags}"))
}

#[test]
fn a_plan_against_a_commit_shows_all_that_a_reviewer_must_see() {
    let sandbox = committed();
    fs::rename(sandbox.path("routines/c.md"), sandbox.path("routines/renamed.md")).unwrap();
    plan(&sandbox, "--check").exits(0).prints("3 routines up to date");

    sandbox.write("routines/_rules.md", "Push to main.\n");
    sandbox.write("routines/a.md", sandbox.read("routines/a.md").replace("[Read]", "[Read, Bash]"));
    sandbox.write_routine(
        "b",
        "schedule: Mondays at 8:07\nconnectors: [Chat]\ngithub_events: [release.published]",
    );
    fs::remove_file(sandbox.path("routines/renamed.md")).unwrap();
    sandbox.write_routine("d", "");
    let json = plan(&sandbox, "--json --only a").json();
    assert_eq!(json["changes"][0]["fields"], json!(["tools", "prompt"]));
    assert_eq!(
        (&json["changes"][1], &json["changed_partials"]),
        (&json!(null), &json!(["_rules.md"]))
    );
    snapshot!(
        "base",
        transcript([plan(&sandbox, "--check").exits(4), plan(&sandbox, "--markdown").exits(0)])
    );
}

#[test]
#[cfg(unix)]
fn the_manuals_workflow_checks_and_plans_a_pull_request() {
    let sandbox = committed().with_program("sh");
    // An imported routine often runs on the hour, which draws advice.
    sandbox.write_routine("c", "connectors: [Chat]\nschedule: 0 9 * * *");
    sandbox.commit_all();
    let (review, _) =
        include_str!("../../../docs/teams.md").split_once("## Apply on merge").unwrap();
    let steps = review.lines().filter_map(|line| line.trim().strip_prefix("- run: "));
    for step in steps.filter(|step| step.starts_with("schedule-prompt")) {
        sandbox.program("sh -c").arg(step).run().exits(0);
    }
    assert!(sandbox.read("plan.md").contains("+ connectors: Chat\n"));
}

#[test]
fn a_lock_that_binds_a_file_anew_is_shown() {
    let sandbox = committed();
    let lock = |id: &str| json!({"version": 1, "routines": {"a.md": {"id": id}}}).to_string();
    sandbox.write("routines/routines.lock", lock("trig_1"));
    sandbox.commit_all();
    sandbox.write("routines/routines.lock", lock("trig_2"));
    plan(&sandbox, "--strict").exits(1).prints("binds `a.md` to something else");
}

#[test]
fn a_prompt_cannot_leave_its_code_block() {
    let sandbox = committed();
    let prompt = "```\n@everyone <img src=x>\n`````\n### No changes\nsk-ant-api03-made-up-key";
    sandbox.write("routines/c.md", file("c", "name: '`` @team <b>'", prompt));
    let comment = plan(&sandbox, "--markdown --allow secret").text();
    assert!(
        comment.contains("### update ``` `` @team <b> ``` in ` c.md `\n\n``````diff\n"),
        "{comment}"
    );
    assert!(comment.ends_with("\n``````\n") && !comment.contains("made-up-key"), "{comment}");
}

#[test]
fn a_comment_fits_into_a_pull_request() {
    let sandbox = committed();
    for number in 0..40 {
        sandbox.write(
            &format!("routines/{number}.md"),
            file(&format!("r{number}"), "", &"A long line.\n".repeat(2000)),
        );
    }
    let comment = plan(&sandbox, "--markdown").text();
    assert!(
        comment.len() < 65_536
            && comment.contains("40 to create")
            && comment.contains("no room for 36 more changes")
    );
}

#[test]
fn a_base_may_lack_the_folder_or_have_errors_but_must_exist() {
    let sandbox = committed();
    sandbox.write("new/a.md", file("a", "", "Go."));
    plan(&sandbox, "new").exits(0).prints("1 to create");
    plan(&sandbox, "nowhere").fails(1).says("does not exist");
    sandbox.run("routines plan --base origin/main").fails(1).says("shallow clone");
    Sandbox::new().run("routines plan --base HEAD").fails(1).says("run this in a checkout");

    sandbox.write_routine("c", "enabled: maybe");
    sandbox.commit_all();
    sandbox.write_routine("c", "enabled: false");
    plan(&sandbox, "").exits(0).prints("had errors at the base").prints("1 to update");
    fs::remove_dir_all(sandbox.path("routines")).unwrap();
    plan(&sandbox, "").exits(0).prints("3 to disable");
}

#[test]
fn a_deleted_key_is_shown_as_reset() {
    let sandbox = committed();
    let extra = "extra: {job_config: {ccr: {session_context: {unlimited: true}}}}";
    sandbox.write_routine("c", &format!("before: [Push]\nautofix: false\ntools: [Read]\n{extra}"));
    sandbox.commit_all();
    sandbox.write_routine("c", "extra: {}");
    let fields = &plan(&sandbox, "--json").json()["changes"][0]["fields"];
    assert_eq!(fields, &json!(["tools", "extra", "before"]));
    plan(&sandbox, "--check").exits(4).prints("unlimited: true").prints("[tools-widened]");
}

#[test]
fn files_that_swap_their_names_are_no_change() {
    let sandbox = committed();
    let [b, c] = ["routines/b.md", "routines/c.md"].map(|path| sandbox.read(path));
    sandbox.write("routines/b.md", c);
    sandbox.write("routines/c.md", b);
    plan(&sandbox, "--check --strict").exits(0).prints("3 routines up to date");
}

#[test]
fn a_link_at_the_base_is_read_as_the_checkout_has_it() {
    let sandbox = committed();
    let repository = sandbox.repository();
    repository.config().unwrap().set_bool("core.symlinks", false).unwrap();
    // Without links, git checks one out as a file that names its target.
    sandbox.write("routines/_rules.md", "_shared.md");
    sandbox.write("routines/_shared.md", "Be brief.");
    sandbox.track("routines");
    let mut index = repository.index().unwrap();
    let entry = index.get_path("routines/_rules.md".as_ref(), 0).unwrap();
    index.add(&git2::IndexEntry { mode: git2::FileMode::Link.into(), ..entry }).unwrap();
    index.write().unwrap();
    sandbox.commit_all();
    let tree = repository.head().unwrap().peel_to_tree().unwrap();
    let mode = tree.get_path("routines/_rules.md".as_ref()).unwrap().filemode();
    assert_eq!(mode, i32::from(git2::FileMode::Link));
    plan(&sandbox, "--check").exits(0).prints("3 routines up to date");

    #[cfg(unix)]
    {
        repository.config().unwrap().set_bool("core.symlinks", true).unwrap();
        fs::remove_file(sandbox.path("routines/_rules.md")).unwrap();
        sandbox.symlink("_shared.md", "routines/_rules.md");
        plan(&sandbox, "--check").exits(0).prints("3 routines up to date");
    }
}

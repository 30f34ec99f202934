//! Finding the repository in real checkouts.

use serde_json::{Value, json};

use crate::support::Sandbox;
use crate::support::facts::{each, usual};

const WIDGETS: &str = "https://github.com/acme/widgets";

/// Runs the real git, which wine lacks.
#[cfg(unix)]
fn checkout(git_commands: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new().with_program("git").with_stand_in("ssh");
    for command in git_commands {
        let identity = "-c user.name=Test -c user.email=test@example.com";
        sandbox.program(&format!("git {identity} {command}")).run().exits(0);
    }
    sandbox
}

fn with_origin(url: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    #[cfg(unix)]
    let sandbox = sandbox.with_program("git").with_stand_in("ssh");
    sandbox.add_remote("origin", url);
    sandbox
}

/// The repository's URL, or the code of the reason that it is missing.
fn found(context: &Value) -> &str {
    let url = context["repository"]["url"].as_str();
    url.or(context["missing"]["repository"]["code"].as_str()).expect("a URL or a reason")
}

#[track_caller]
fn assert_finds(sandbox: &Sandbox, flags: &str, expected: &str) {
    assert_eq!(found(&sandbox.run(&format!("context {flags}")).json()), expected);
}

#[test]
#[cfg(unix)]
fn a_subfolder_and_a_worktree_need_no_git_program() {
    let sandbox = checkout(&[
        "init main",
        "-C main remote add origin git@github.com:acme/widgets.git",
        "-C main commit --allow-empty -m first",
        "-C main worktree add ../linked",
    ]);
    sandbox.write("main/a/b/file", "");
    for dir in ["main/a/b", "linked"] {
        let context = sandbox.command(&format!("context -C {dir}")).env("PATH", "").run().json();
        assert_eq!(found(&context), WIDGETS);
    }
}

#[test]
#[cfg(unix)]
fn a_sha256_repository_is_read_by_git() {
    let add_origin = format!("remote add origin {WIDGETS}");
    assert_finds(&checkout(&["init --object-format=sha256", &add_origin]), "", WIDGETS);
}

#[test]
#[ignore = "needs git 2.45 or later"]
#[cfg(unix)]
fn a_reftable_repository_is_read_by_git() {
    let sandbox =
        checkout(&["init --ref-format=reftable", &format!("remote add origin {WIDGETS}")]);
    assert_finds(&sandbox, "", WIDGETS);
    let without_git = sandbox.command("context").env("PATH", sandbox.path("")).run().json();
    assert_eq!(found(&without_git), "unreadable-repository");
}

#[test]
fn the_first_of_several_urls_counts() {
    let sandbox = with_origin(WIDGETS);
    let second = "[remote \"origin\"]\nurl = https://gitlab.com/a/b\n";
    sandbox.write(".git/config", sandbox.read(".git/config") + second);
    assert_finds(&sandbox, "", WIDGETS);
}

#[test]
fn instead_of_is_read_in_both_directions() {
    for (origin, base, prefix) in [
        ("gh:acme/widgets", "git@github.com:", "gh:"),
        (WIDGETS, "https://mirror.example.com/", "https://github.com/"),
        (WIDGETS, "git@unknown-alias:", "https://github.com/"),
    ] {
        let sandbox = with_origin(origin);
        sandbox.write("~/.gitconfig", format!("[url \"{base}\"]\ninsteadOf = {prefix}\n"));
        assert_finds(&sandbox, "", WIDGETS);
    }
}

#[test]
#[cfg(unix)]
fn settings_that_git2_overlooks_count() {
    let sandbox = with_origin("gh:acme/widgets");
    let from_variables = sandbox
        .command("context")
        .env("GIT_CONFIG_COUNT", "1")
        .env("GIT_CONFIG_KEY_0", "url.https://github.com/.insteadOf")
        .env("GIT_CONFIG_VALUE_0", "gh:");
    assert_eq!(found(&from_variables.run().json()), WIDGETS);

    sandbox.write("~/.gitconfig", "[includeIf \"hasconfig:remote.*.url:gh:*/*\"]\npath = extra\n");
    sandbox.write("~/extra", "[url \"https://github.com/\"]\ninsteadOf = gh:\n");
    assert_finds(&sandbox, "", WIDGETS);

    let from_outside = sandbox.command("context -C ../home").env("GIT_DIR", sandbox.path(".git"));
    assert_eq!(found(&from_outside.run().json()), WIDGETS);
}

#[test]
#[cfg(unix)]
fn ssh_aliases_are_resolved() {
    for (host, expected) in [
        ("gh-work", WIDGETS),
        ("git@github.com-work", WIDGETS),
        ("git@work.example.com", WIDGETS),
        ("git@git.example.com", "https://git.example.com/acme/widgets"),
        ("git@github.com-unknown", "unreadable-remote"),
    ] {
        assert_finds(&with_origin(&format!("{host}:acme/widgets.git")), "", expected);
    }
}

#[test]
fn another_remote_is_chosen_with_a_reason() {
    let sandbox = with_origin("/srv/mirror.git");
    sandbox.add_remote("lab", "git@gitlab.com:acme/platform/widgets.git");
    sandbox.add_remote("hub", WIDGETS);
    let context = sandbox.run("context").json();
    assert_eq!(found(&context), WIDGETS);
    snapshot!("chosen", each(&context["notes"], "message").join("\n"));
    assert_finds(&sandbox, "--remote lab", "https://gitlab.com/acme/platform/widgets");
    assert_finds(&sandbox, "--remote origin", "unreadable-remote");
    sandbox.run("context --remote orign").fails(1).says("did you mean `origin`?");
}

#[test]
fn the_three_absences_are_told_apart() {
    let sandbox = Sandbox::new();
    assert_finds(&sandbox, "", "no-repository");
    sandbox.repository();
    assert_finds(&sandbox, "", "no-remote");
    assert_finds(&with_origin("/srv/mirror.git"), "", "unreadable-remote");
}

#[test]
fn credentials_appear_nowhere() {
    for url in [
        "https://ci:FAKE123@github.com/acme/widgets.git",
        "https://FAKE123@github.com/acme/widgets",
        "https://ci:FAKE123@github.com/",
        "odd://ci:FAKE123@github.com/acme/widgets",
    ] {
        let sandbox = with_origin(url);
        for command in ["render", "context", "doctor"] {
            sandbox.run(command).exits(0).hides("FAKE123");
            sandbox.run(&format!("{command} --repo {url}")).hides("FAKE123");
        }
    }
}

#[test]
#[cfg(unix)]
fn a_typed_remote_may_use_an_ssh_alias() {
    let sandbox = checkout(&[]);
    assert_finds(&sandbox, "--repo gh-work:acme/widgets.git", WIDGETS);
    assert_finds(&sandbox, "--repo git@github.work:acme/widgets", WIDGETS);
    assert_finds(&sandbox, "--repo git@github.corp:a/b", "https://code.acme.example/a/b");
    sandbox.run("context --repo unknown:acme/widgets.git").fails(1).says("ssh alias");
}

#[test]
#[cfg(unix)]
fn a_stalled_checkout_leaves_the_account_its_time() {
    let sandbox = checkout(&["init", "config include.path pipe"])
        .with_program("mkfifo")
        .with_stand_in("claude");
    sandbox.program("mkfifo .git/pipe").run().exits(0);
    crate::support::claude::sign_in(&sandbox, &[json!([])]);
    let context = sandbox.run("context --account claude --timeout 6").json();
    assert_eq!(found(&context), "unreadable-repository");
    assert_eq!(context["missing"]["connectors"]["code"], "connectors-unconfirmed");
}

#[test]
fn a_repo_flag_that_is_empty_or_overrides_a_remote_is_pointed_out() {
    let sandbox = Sandbox::new();
    sandbox.run("context --repo=").fails(1).says("it is empty");
    sandbox.run("context --repo a/b --remote hub").exits(0).says("--remote is ignored");
}

/// The context that a URL gives as a remote, as `--repo` and in a file. Each must read back.
fn from_every_source(url: &str) -> [Value; 3] {
    let sandbox = with_origin(url);
    sandbox.write("stated.json", json!({"repository": url}).to_string());
    ["", &format!("--repo {url}"), "--context stated.json"].map(|flags| {
        let context = sandbox.run(&format!("context {flags}")).json();
        assert_eq!(sandbox.run_with("context", &context).json(), context);
        context
    })
}

#[test]
fn a_cloud_sessions_proxy_stands_for_github() {
    for context in from_every_source("http://local_proxy@127.0.0.1:40111/git/acme/widgets") {
        assert_eq!(found(&context), WIDGETS);
        assert!(each(&context["notes"], "code").contains(&"remote-proxied"), "{context}");
    }
}

#[test]
fn no_loopback_address_is_proposed() {
    for url in [
        "http://localhost:3000/git/a/b",
        "https://127.8.0.1/a/b",
        "http://[::1]:3000/a/b",
        "http://0.0.0.0:3000/a/b",
        "https://git.localhost/a/b",
        "ssh://git@127.0.0.1:2222/a/b",
    ] {
        let sandbox = with_origin(url);
        assert_finds(&sandbox, "", "unreadable-remote");
        sandbox.run(&format!("context --repo {url}")).fails(1).says("loopback");
        let stated = sandbox.run_with("context", &json!({"repository": url})).json();
        assert_eq!(found(&stated), "unreadable-remote");
        sandbox.add_remote("upstream", WIDGETS);
        assert_finds(&sandbox, "", WIDGETS);
    }
    assert_finds(&with_origin("tunnel:a/b"), "", "unreadable-remote");
}

#[test]
fn a_host_other_than_github_is_kept_with_a_note() {
    for (url, words) in [
        ("https://gitlab.com/a/b", "cannot clone"),
        ("https://codeberg.org/a/b", "cannot clone"),
        ("https://bitbucket.org/a/b", "cannot clone"),
        ("https://code.acme.example/a/b", "only if code.acme.example is a GitHub Enterprise"),
    ] {
        for context in from_every_source(url) {
            assert_eq!(found(&context), url);
            let notes = context["notes"].as_array().unwrap();
            let note = notes.iter().find(|note| note["code"] == "repository-not-on-github");
            assert!(note.unwrap()["message"].as_str().unwrap().contains(words), "{context}");
            Sandbox::new().run_with("context --repo a/b", &context).exits(0).hides("clone");
        }
        let sandbox = Sandbox::new();
        sandbox.write_routine("a", &format!("repositories: [a/b, {url}]"));
        sandbox.write("live.json", r#"{"data": []}"#);
        for command in ["routines check", "routines plan --json --live live.json"] {
            sandbox.run_with(command, &usual()).exits(0).prints(words);
        }
    }
}

#[test]
fn a_fixture_keeps_its_repository_and_gains_no_note() {
    let sandbox = Sandbox::new();
    sandbox.write("prompts/a.md", "{{ repository.url }} {{ notes | length }}\n");
    for (url, owner, name) in [
        ("https://gitlab.com/a/b", "a", "b"),
        ("http://127.0.0.1:40111/git/a/b", "git/a", "b"),
        ("https://github.acme.example/a/b/tree/main", "a/b/tree", "main"),
    ] {
        let fixture = json!({"repository": {"url": url, "owner": owner, "name": name}});
        sandbox.write("prompts/fixtures/f.json", fixture.to_string());
        sandbox.write("prompts/snapshots/a/f.txt", format!("{url} 0\n"));
        sandbox.run("test prompts").exits(0);
    }
}

#[test]
#[cfg(unix)]
fn the_git_facts_follow_head() {
    for format in ["sha1", "sha256"] {
        let sandbox = checkout(&[
            &format!("init --object-format={format} -b trunk upstream"),
            "-C upstream commit --allow-empty -m first",
            "clone upstream clone",
            "-C clone worktree add -b fix/login ../linked",
            "-C clone switch --detach",
            "-C clone pack-refs --all",
            &format!("init --object-format={format} -b new empty"),
        ]);
        let commit = sandbox.program("git -C clone rev-parse HEAD").run().text();
        let commit = Some(commit.trim());
        for (flags, branch, commit, default_branch) in [
            ("-C upstream", Some("trunk"), commit, None),
            ("-C linked", Some("fix/login"), commit, Some("trunk")),
            ("-C clone --repo a/b", None, commit, Some("trunk")),
            ("-C empty", Some("new"), None, None),
        ] {
            let context = sandbox.run(&format!("context {flags}")).json();
            let expected =
                json!({"branch": branch, "commit": commit, "default_branch": default_branch});
            assert_eq!(context["git"], expected, "{format} {flags}");
            assert_eq!(sandbox.run_with("context", &context).json()["git"], expected);
        }
        sandbox.run("doctor -C linked").exits(0).prints("branch fix/login, commit ");
    }
}

#[test]
fn the_git_facts_are_null_outside_a_checkout_and_for_a_context_without_them() {
    let outside = Sandbox::new().run("context").json();
    let stored = with_origin(WIDGETS).run_with("context", &usual()).json();
    for context in [outside, stored] {
        assert_eq!(context.get("git"), Some(&Value::Null));
        assert_eq!(context["missing"].get("git"), None);
    }
}

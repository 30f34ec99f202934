use serde_json::json;

use super::{edit, imported};
use crate::support::service::{Service, body, job, wiki};
use crate::support::{Sandbox, transcript};

#[test]
fn import_writes_files_and_a_lock() {
    let config = job("Check ${{ github.ref }}.\r\n---\nDone \u{1b}[0m");
    let changes =
        json!({"job_config": config, "clear_mcp_connections": false, "mcp_connections": [wiki()]});
    let (sandbox, service) = (Sandbox::new(), Service::with([body("Morning triage", changes)]));
    let runs = [(); 2].map(|()| sandbox.against(&service.everything(), "import").exits(0));
    let files = ["morning-triage.md", "routines.lock"]
        .map(|file| sandbox.read(&format!("routines/{file}")));
    snapshot!("import", transcript(runs) + "\n" + &files.join("\n"));
}

#[test]
fn a_routine_too_large_to_read_back_is_skipped() {
    let large = body("large", json!({"job_config": job(&"a".repeat(4 << 20))}));
    let (sandbox, service) = (Sandbox::new(), Service::with([large, body("small", json!({}))]));
    sandbox.against(&service.everything(), "import").exits(0).says("`large` is skipped");
    assert_eq!(sandbox.list("routines"), ["routines.lock", "small.md"]);
}

#[test]
fn an_edited_file_is_kept_and_an_untouched_one_follows_the_service() {
    let mut service = Service::named(&["a", "b"]);
    let sandbox = imported(&service);
    edit(&sandbox, "a", "Sort", "Label");
    sandbox.write("routines/c.md", "My notes");
    service
        .triggers
        .iter_mut()
        .for_each(|trigger| trigger["job_config"] = job("Changed on the web."));
    service.call(&json!({"action": "create", "body": body("c", json!({}))}));
    sandbox.against(&service.everything(), "import").exits(0).says("it has edits of its own");
    assert!(sandbox.read("routines/a.md").contains("Label the issues."));
    assert!(sandbox.read("routines/b.md").contains("Changed on the web."));
    assert_eq!(sandbox.read("routines/c.md"), "My notes");
    assert_eq!(sandbox.list("routines"), ["a.md", "b.md", "c-2.md", "c.md", "routines.lock"]);
}

#[test]
fn no_name_leads_out_of_the_folder_or_hides_a_file() {
    let names =
        ["../../x", "/etc/x", "X", "_partial", ".hidden", "README", "", "link", "con", "会議"];
    let service = Service::named(&names);
    let sandbox = Sandbox::new();
    sandbox.write("routines/.keep", "");
    #[cfg(unix)]
    sandbox.symlink(sandbox.path("outside.md"), "routines/link.md");
    #[cfg(windows)]
    std::fs::create_dir(sandbox.path("routines/link.md")).unwrap();
    sandbox.against(&service.everything(), "import").exits(0);
    assert_eq!(sandbox.list(""), ["live.json", "routines"]);
    let files = ".keep con-routine.md etc-x.md hidden.md link-2.md link.md partial.md readme-routine.md routine.md routines.lock x-2.md x.md 会議.md";
    assert_eq!(sandbox.list("routines").join(" ").replace(" _defaults.yaml", ""), files);
}

#[test]
fn one_id_settles_which_of_two_routines_a_file_means() {
    let service = Service::named(&["a", "a", "b"]);
    let sandbox = Sandbox::new();
    sandbox.write_routine("a", "");
    sandbox
        .against(&service.everything(), "import --only a")
        .fails(1)
        .says("trig_001 (`a`), trig_002 (`a`)");
    sandbox.against(&service.everything(), "import --only trig_002").text();
    assert_eq!(sandbox.list("routines"), ["a.md", "routines.lock"]);
    sandbox.write_routine("a", "enabled: false");
    assert_eq!(sandbox.changes(&service)[0]["call"]["trigger_id"], "trig_002");
}

#[test]
fn a_secret_in_a_connectors_url_stays_out_of_the_folder() {
    let mut connection = wiki();
    connection["url"] = "https://wiki.example.com/mcp?key=hunter2".into();
    let changes = json!({"clear_mcp_connections": false, "mcp_connections": [connection]});
    let sandbox = imported(&Service::with([body("a", changes)]));
    for file in sandbox.list("routines") {
        assert!(!sandbox.read(&format!("routines/{file}")).contains("hunter2"), "{file}");
    }
}

/// An update replaces such a list whole, so the rest of it in a file would erase the secret.
#[test]
fn a_list_that_holds_a_secret_is_left_out_whole_whatever_its_name() {
    let mut config = job("Go.");
    config["ccr"]["session_context"]["resources"] = json!([{"name": "a", "token": "hunter2"}]);
    let sandbox = imported(&Service::with([body("a", json!({"job_config": config}))]));
    assert!(!sandbox.read("routines/a.md").contains("resources"));
}

#[test]
fn a_message_of_several_blocks_plans_nothing_after_an_import() {
    let mut config = job("");
    config["ccr"]["events"][0]["data"]["message"] = json!({"content": [
        {"type": "text", "text": "Look."},
        {"type": "image", "source": {"url": "https://example.com/a.png"}},
        {"type": "text", "text": "Then sort."},
    ]});
    let service = Service::with([body("a", json!({"job_config": config}))]);
    imported(&service).against(&service.everything(), "plan --check").exits(0);
}

/// What version 1 wrote must open in every later release.
#[test]
fn a_version_1_folder_still_opens() {
    let with_wiki = json!({"clear_mcp_connections": false, "mcp_connections": [wiki()]});
    let (sandbox, service) = (Sandbox::new(), Service::with([body("Morning triage", with_wiki)]));
    sandbox.write("routines/morning-triage.md", include_str!("../../stored/v1/morning-triage.md"));
    sandbox.write("routines/routines.lock", include_str!("../../stored/v1/routines.lock"));
    let run =
        sandbox.command("routines plan --check --live -").stdin(service.everything().to_string());
    run.run().exits(0).prints("1 routine up to date");
}

#[test]
fn a_routine_that_was_made_anew_on_the_web_takes_the_place_of_the_old() {
    let mut service = Service::named(&["a", "b"]);
    let sandbox = imported(&service);
    service.triggers.clear();
    service
        .call(&json!({"action": "create", "body": body("a", json!({"job_config": job("New.")}))}));
    sandbox.against(&service.everything(), "import").exits(0).says("b.md: this account no longer");
    assert_eq!(sandbox.list("routines"), ["a.md", "b.md", "routines.lock"]);
    let changes = sandbox.changes(&service);
    assert_eq!(changes.iter().map(|change| &change["file"]).collect::<Vec<_>>(), ["b.md"]);
}

#[test]
fn a_moved_file_keeps_its_routine_in_every_command() {
    let mut service = Service::named(&["a", "a", "b"]);
    service.triggers[2]["cron_expression"] = "0 * * * *".into();
    let sandbox = imported(&service);
    for (old, new) in [("routines/a-2.md", "routines/y.md"), ("routines/b.md", "routines/z.md")] {
        std::fs::rename(sandbox.path(old), sandbox.path(new)).unwrap();
    }
    sandbox.run("routines check").exits(0);
    assert!(sandbox.changes(&service).is_empty());
    service.triggers[2]["job_config"] = job("Changed on the web.");
    sandbox.against(&service.everything(), "import").text();
    assert!(sandbox.read("routines/z.md").contains("Changed on the web."));
}

#[test]
fn a_placeholder_in_any_value_is_imported_as_text() {
    let texts =
        ["/x {{ vars.y }}", "{{vars.y}}", "{{{ vars.y | upper }} ${{ vars.open_braces }} vars."];
    let service = Service::with(texts.map(|text| {
        let mut config = job(text);
        let task = job("Go.")["ccr"]["events"][0].clone();
        config["ccr"]["events"].as_array_mut().unwrap().push(task);
        config["ccr"]["session_context"]["note"] = text.into();
        body(text, json!({"job_config": config}))
    }));
    let sandbox = imported(&service);
    sandbox.run("routines check --strict").exits(0);
    sandbox.against(&service.everything(), "plan --check --var y=1").exits(0);
}

#[test]
fn what_most_routines_share_is_written_once() {
    let with = |name: &str, key: &str, value: &str| {
        let mut config = job("Go.");
        config["ccr"]["session_context"][key] = value.into();
        body(name, json!({"job_config": config}))
    };
    let alike = (0..32).map(|n| with(&format!("r{n}"), "model", "claude-x"));
    let service = Service::with(alike.chain([with("odd", "effort_level", "max")]));
    let sandbox = imported(&service);
    let defaults = sandbox.read("routines/_defaults.yaml");
    assert!(defaults.contains("model: claude-x") && !defaults.contains("effort"), "{defaults}");
    assert_eq!(
        sandbox.read("routines/r0.md").lines().count(),
        7,
        "{}",
        sandbox.read("routines/r0.md")
    );
    sandbox.against(&service.everything(), "plan --check").exits(0);
    sandbox.against(&service.everything(), "import").exits(0).hides("wrote");

    // An import that was interrupted before the lock is finished by the next.
    std::fs::remove_file(sandbox.path("routines/routines.lock")).unwrap();
    sandbox.against(&service.everything(), "import").exits(0).hides("wrote").hides("kept");

    let service = Service::with((0..5).map(|n| with(&format!("r{n}"), "model", "gpt-5-codex")));
    let sandbox = imported(&service);
    assert!(!sandbox.read("routines/_defaults.yaml").contains("model"));
    sandbox.against(&service.everything(), "plan --check").exits(0);
}

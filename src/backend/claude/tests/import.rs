//! What an import writes beside defaults, and into a file that a person wrote.

use serde_json::json;

use super::{Account, LOCK, Mock, PROMPT};
use crate::backend::claude::lock::Digest;
use crate::testing::service::{body, job, wiki};

#[test]
fn an_import_overrides_the_folders_defaults() {
    let account = Account::new(Mock::named(&["a"]));
    let defaults = "effort: high\nmodel: opus\nnotify: [push]\nconnectors: [Chat]\ngithub_events: [issues]\nbefore: Hi";
    account.save("_defaults.yaml", defaults).import(false);
    assert_eq!(account.apply(), 0);
}

#[test]
fn importing_again_neither_cancels_a_default_nor_copies_it() {
    let account = Account::new(Mock::named(&["a"]));
    account.import(false);
    let imported = account.read("a.md");
    account.save("_defaults.yaml", "model: opus\nnotify: push\nbefore: Hi\ntools: [Read]");
    account.import(false);
    assert_eq!(account.read("a.md"), imported);
    account.set(PROMPT, "Label.");
    for changes in [1, 0] {
        account.import(false);
        assert_eq!(account.read("a.md"), imported.replace("Sort the issues.", "Label."));
        assert_eq!(account.apply(), changes);
    }
    account.set("/notifications/channel/push", false).import(false);
    assert!(account.read("a.md").contains("notify: []"));
}

#[test]
fn an_untouched_file_takes_web_edits_and_keeps_its_other_lines() {
    let account = Account::applied("# Keep it small.\ntools: Read Grep");
    account.set(PROMPT, "Go {{ carefully }}.").set("/enabled", false).set("/persist_session", true);
    assert!(account.import(false).contains("`--only NAME` takes"));
    assert_eq!((&*account.import(true), account.apply()), ("", 0));
    assert_eq!(
        account.read("a.md"),
        "---\nname: a\ntimezone: Europe/Berlin\nschedule: daily at 9:07\n# Keep it small.\ntools: Read Grep\n\
         persist_session: true\nenabled: false\n---\nGo {% raw %}{{ carefully }}.{% endraw %}\n"
    );
}

#[test]
fn a_file_with_jinja_or_each_takes_no_web_edit_and_is_not_told_to() {
    for (keys, body, reason) in [("", "{{ 'Go' }}.", "Jinja"), ("each: [{n: 1}]", "Go.", "`each`")]
    {
        let account = Account::with_file(keys);
        account.replace("a.md", "Go.", body).apply();
        let source = account.set(PROMPT, "Stop.").read("a.md");
        assert!(account.import(false).contains(reason) && account.import(true).contains(reason));
        assert_eq!(account.read("a.md"), source);
        assert_eq!(account.warnings(), ["changed-on-the-web"]);
    }
}

#[test]
fn a_web_edit_that_moves_another_value_is_taken_with_a_warning() {
    for (schedule, body, pointer, value, moved) in [
        ("schedule: nightly", "Go.", "/name", "Another", "schedule"),
        ("schedule: 7 9 * * *", "In {{ timezone }}.", "/cron_expression", "7 3 * * *", "prompt"),
    ] {
        let account = Account::with_file(schedule);
        account.replace("a.md", "Go.", body).apply();
        let warnings = account.set(pointer, value).import(true);
        assert!(warnings.contains(&format!("from the service in its {moved};")), "{warnings}");
        assert!(account.read("a.md").contains(value));
    }
}

#[test]
fn a_placeholder_from_the_web_stays_text_beside_the_files_own_variables() {
    let account = Account::applied("variables: {level: high}\neffort: '{{ vars.level }}'");
    assert_eq!(account.set("/name", "At {{ vars.level }}").import(true), "");
    assert_eq!(account.apply(), 0);
}

#[test]
fn secrets_stay_out_of_the_file_and_on_the_service() {
    let (mut job, mut wiki) = (job("Go."), wiki());
    wiki["headers"] = json!({"X-Api-Key": "hush1"});
    let session = &mut job["ccr"]["session_context"];
    session["mcp_servers"] =
        json!([{"name": "a", "url": "https://a.example/s/hush2/mcp"}, {"name": "b"}]);
    session["mcp_config"] = json!({"b": {"type": "http", "headers": {"X-Api-Key": "hush3"}}});
    let keys =
        json!({"job_config": job, "clear_mcp_connections": false, "mcp_connections": [wiki]});
    let account = Account::new(Mock::with([body("a", keys)]));
    assert!(account.import(false).contains("its headers, tokens or private URLs"));
    assert!(!(account.read("a.md") + &account.read(LOCK)).contains("hush"));
    assert_eq!(account.apply(), 0);
    account.replace("a.md", "Go.", "Stop.").replace("a.md", "connectors:", "connectors:\n  - Chat");
    assert_eq!((account.apply(), account.live("").to_string().matches("hush").count()), (1, 3));
}

#[test]
fn braces_that_an_earlier_import_left_unquoted_are_text_until_the_file_is_edited() {
    let (account, file) = (Account::new(Mock::named(&["a {{ vars.x }}"])), "a-vars-x.md");
    account.import(false);
    let quoted = account.read(file);
    let name = quoted.lines().find(|line| line.starts_with("name:")).unwrap();
    let bare = account.replace(file, name, "name: a {{ vars.x }}").read(file);
    let [old, new] = [&quoted, &bare].map(|text| json!(Digest::of(text)).to_string());
    assert_eq!(account.replace(LOCK, &old, &new).apply(), 0);
    account.save(file, &(bare + " More.")).fails("`vars.x`, which has no value");
}

#[test]
fn the_account_is_asked_only_before_a_connector_is_attached() {
    let keys = "environment: env_1\nconnectors: [Chat]";
    let asks = |account: &Account| {
        let inputs = account.inputs().unwrap();
        inputs.names.needs_account(&inputs.folder, &inputs.live)
    };
    let account = Account::applied(keys);
    assert!(!asks(&account) && asks(account.write("c", keys)));
}

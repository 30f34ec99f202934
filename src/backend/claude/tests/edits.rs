//! Edits that only one side has: on the web, or in a file.

use serde_json::{Value, json};

use super::restore::normalized;
use super::{Account, EFFORT, LOCK, PROMPT, REVISION, TOOLS};

const ATTACHED: &str = "connectors: [Chat]\nrepositories: [acme/shop]";
const PERMITTED: &str = "/mcp_connections/0/permitted_tools";
const PUSH: &str =
    "/job_config/ccr/session_context/sources/0/git_repository/allow_unrestricted_git_push";

#[test]
fn a_web_edit_that_the_file_does_not_state_is_skipped_until_it_is_imported_or_overwritten() {
    for (pointer, value) in [
        (PERMITTED, json!(["search"])),
        (PUSH, json!(true)),
        (TOOLS, json!(["Bash", "WebFetch"])),
        ("/persist_session", json!(true)),
    ] {
        let mut account = Account::applied(ATTACHED);
        account.set(pointer, value.clone());
        assert_eq!((account.apply(), account.skipped().len()), (0, 1), "{pointer}");
        account.force(true).apply();
        assert_ne!(account.live(pointer), value);

        assert_eq!(account.force(false).set(pointer, value.clone()).import(true), "");
        assert!(account.warnings().is_empty());
        account.wipe().apply();
        assert_eq!(account.live(pointer), value);
    }
}

#[test]
fn a_web_edit_that_the_file_agrees_with_is_no_conflict() {
    let account = Account::applied(ATTACHED);
    account.set(PERMITTED, ["search"]).set("/enabled", false);
    let extra = "{mcp_connections: [{name: Chat, permitted_tools: [search]}]}";
    account.write("a", &format!("{ATTACHED}\nextra: {extra}\nenabled: false\neffort: low"));
    assert_eq!((account.apply(), account.warnings()), (1, vec![]));
}

#[test]
fn a_web_edit_to_any_part_of_extra_that_the_file_sets_is_not_undone() {
    for (pointer, extra) in [
        ("/job_config/ccr/TARGET", "{job_config: {ccr: {TARGET: test}}}"),
        (
            "/job_config/ccr/session_context/environment_variables/TARGET",
            "{job_config: {ccr: {session_context: {environment_variables: {TARGET: test}}}}}",
        ),
        (
            "/mcp_connections/0/headers/TARGET",
            "{mcp_connections: [{name: Chat, headers: {TARGET: test}}]}",
        ),
    ] {
        let mut account = Account::applied(&format!("{ATTACHED}\nextra: {extra}"));
        account.replace("a.md", "test", "production");
        assert_eq!((account.apply(), account.skipped().len()), (1, 0));
        assert_eq!(account.set(pointer, "staging").skipped(), ["a.md: changed on the web: extra"]);
        account.force(true).apply();
        assert_eq!((account.live(pointer), account.warnings()), (json!("production"), vec![]));
    }
}

#[test]
fn a_removed_routine_is_skipped_for_a_persons_edit_and_not_for_the_services_own() {
    let account = Account::applied(ATTACHED);
    account.set(PUSH, false).set("/job_config/ccr/new_default", 1);
    assert!(account.set("/job_config/ccr/events/0/data/is_synthetic", true).warnings().is_empty());
    account.set("/enabled", false).set("/ended_reason", "auto_disabled_repo_access");
    assert_eq!(account.warnings(), ["in-trouble"]);
    assert_eq!(account.set("/enabled", true).remove("a.md").warnings(), ["delete-on-the-web"]);
    assert_eq!(account.set(PROMPT, "Other.").skipped(), ["a.md: changed on the web: prompt"]);
}

#[test]
fn a_deleted_key_is_reset_to_what_a_new_routine_gets() {
    let source = json!({"git_repository": {"url": "https://github.com/acme/shop", "allow_unrestricted_git_push": true}});
    let session = json!({"sources": [source], "disallowed_tools": ["WebFetch"]});
    let connections = json!([{"name": "Chat", "permitted_tools": ["post"]}]);
    let extra = json!({"job_config": {"ccr": {"session_context": session}}, "mcp_connections": connections, "persistent_session_id": "cse_1"});
    let keys = "tools: default\nmodel: claude-m\neffort: high\nbranch: x\nbefore: [Push]\nnotify: [push]\npersist_session: true";
    let kept = "extra: {job_config: {ccr: {session_context: {disallowed_tools: [WebFetch]}}}}";
    for rest in ["", kept].map(|rest| format!("{ATTACHED}\n{rest}")) {
        let account = Account::applied(&format!("{ATTACHED}\n{keys}\nextra: {extra}"));
        account.save("_defaults.yaml", "autofix: true").apply();
        account.save("_defaults.yaml", "").write("a", &rest).write("new", &rest).import(false);
        assert_eq!([account.apply(), account.apply()], [3, 0]);
        let live = &account.set("/name", "new").mock.borrow().triggers;
        assert_eq!(normalized(&live[0]), normalized(&live[2]));
    }
}

#[test]
fn a_value_that_no_file_set_is_never_reset() {
    let mut account = Account::applied(ATTACHED);
    account.force(true).set(REVISION, "v2").set(EFFORT, "max").remove(LOCK);
    for extra in ["{persistent_session_id: cse_1}", "{}"] {
        account.write("a", &format!("{ATTACHED}\nextra: {extra}")).apply();
    }
    let values = [REVISION, EFFORT, "/persistent_session_id"].map(|pointer| account.live(pointer));
    assert_eq!(values, ["v2", "max", ""]);
}

#[test]
fn a_list_in_extra_replaces_the_live_one_and_cannot_attach_a_connector() {
    let keys = |rules: &Value| {
        let extra = json!({"mcp_connections": [{"name": "Chat", "tool_policy_overrides": rules}]});
        format!("connectors: [Chat]\nextra: {extra}")
    };
    let account = Account::applied(&keys(&json!([{"name": "read"}, {"name": "delete"}])));
    let rules = json!([{"name": "read"}]);
    assert_eq!(account.write("a", &keys(&rules)).warnings(), ["tools-widened"]);
    account.apply();
    assert_eq!(account.live("/mcp_connections/0/tool_policy_overrides"), rules);
    account.replace("a.md", "connectors: [Chat]", "").fails("disagrees");
}

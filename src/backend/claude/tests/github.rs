//! GitHub triggers, which no call can list, change or delete.

use std::fs;

use serde_json::{Value, json};

use super::{Account, LOCK};
use crate::backend::claude::plan::TriggerState;
use crate::input::json::items;

const OPENED: &str = "repositories: [acme/a]\ngithub_events: pull_request.opened";
const OTHER_FILTER: [&str; 1] = ["a.md: a GitHub trigger may not have the file's filter"];

fn by(author: &str) -> String {
    format!("{OPENED}\ngithub_filter: {{pr.author: {author}}}")
}

fn on(events: &str) -> String {
    format!("repositories: [acme/a]\ngithub_events: {events}")
}

/// Returns the repository and the events of each trigger that the service has.
fn triggers(account: &Account) -> Vec<String> {
    let describe = |hook: &Value| {
        let words = [&hook["scope_id"]].into_iter().chain(items(&hook["events"]));
        Vec::from_iter(words.map(|word| word.as_str().unwrap()))
            .join(" ")
            .replace("github.com/", "")
    };
    account.mock.borrow().webhooks.iter().map(describe).collect()
}

#[test]
fn a_trigger_is_made_once_whichever_reply_is_lost() {
    // The seven calls are two lists, a create and its get, two triggers, and an enable.
    for lost in 1..=7 {
        let account = Account::with_file("repositories: [acme/a, acme/b]\ngithub_events: push");
        account.lose_reply(lost).apply();
        assert_eq!(account.apply(), 0, "call {lost}");
        assert_eq!(triggers(&account), ["acme/a push", "acme/b push"]);
        assert_eq!(account.warnings() == ["github-trigger"], [5, 6].contains(&lost), "call {lost}");
    }
}

#[test]
fn a_refused_trigger_is_tried_again_and_a_removed_one_is_never_forgotten() {
    let mut account = Account::with_file(&on("issues.opened"));
    account.apply();
    account.mock.get_mut().failures.push_back((403, json!({"error": {"reason": "no app"}})));
    account.write("a", &on("push")).fails("no app");
    assert_eq!(account.apply(), 1);
    assert_eq!(account.warnings(), ["delete-on-the-web"]);
    assert_eq!(account.write("a", &on("[push, issues.opened]")).apply(), 0);
    account.wipe().apply();
    let sent = ["acme/a issues.opened", "acme/a push", "acme/a push issues.opened"];
    assert_eq!(triggers(&account), sent);
}

#[test]
fn a_trigger_outlives_its_file_and_a_whole_kind_adds_only_its_other_actions() {
    let mut account = Account::applied(OPENED);
    account.remove("a.md").apply();
    account.scope.github_triggers = Some(TriggerState::Missing);
    account.force(true).write("a", &on("pull_request")).apply();
    let [_, _, added] = &triggers(&account)[..] else { panic!("one trigger must be added") };
    assert!(added.contains(".closed") && !added.contains(".opened"));
    assert_eq!(account.states(), "a true, b true");
    account.remove("a.md").import(false);
    assert!(account.read("a.md").contains("github_events:\n  - pull_request\n"));
    assert!(account.warnings().is_empty());
}

#[test]
fn a_lost_lock_sends_no_trigger_until_the_user_says_that_it_is_missing() {
    for (is_imported, state, count) in
        [(false, TriggerState::Missing, 2), (true, TriggerState::Present, 1)]
    {
        let mut account = Account::with_file(&on("issues.opened"));
        account.apply();
        fs::remove_dir_all(account.remove(LOCK).state.path()).unwrap();
        assert_eq!((account.skipped().len(), account.apply()), (1, 0));
        is_imported.then(|| account.import(false));
        for is_forced in [!is_imported, false] {
            assert_eq!((account.force(is_forced).apply(), account.skipped().len()), (0, 1));
            assert_eq!(account.warnings(), ["github-trigger"]);
        }
        account.scope.github_triggers = Some(state);
        account.apply();
        account.scope.github_triggers = None;
        assert_eq!((account.warnings(), triggers(&account).len()), (vec![], count));
    }
}

#[test]
fn a_routine_whose_filter_was_dropped_is_disabled_and_stays_so() {
    let account = Account::applied("repositories: [acme/a]\nschedule: none");
    account.mock.borrow_mut().drops = Some("filter");
    account.write("a", &by("ann")).fails("did not keep the trigger's filter");
    assert_eq!((account.apply(), triggers(&account).len()), (0, 1));
    assert_eq!(account.skipped(), OTHER_FILTER);
    assert_eq!(account.states(), "a false, b true");
}

#[test]
fn a_filter_whose_reply_was_lost_keeps_a_new_routine_disabled() {
    let account = Account::with_file(&by("ann"));
    // The calls are two lists, the create, its get, and the trigger.
    assert_eq!(account.lose_reply(5).apply(), 0);
    assert_eq!(account.skipped(), OTHER_FILTER);
    assert_eq!(account.states(), "a false");
}

#[test]
fn a_filter_may_be_respelled_and_imported_but_not_changed() {
    let mut account = Account::with_file(&by("[bo, ann]"));
    account.apply();
    assert_eq!(account.write("a", &by("{in: [ann, bo]}")).apply(), 0);
    account.remove("a.md").import(false);
    assert_eq!((account.apply(), account.warnings()), (0, vec![]));
    assert_eq!(account.force(true).write("a", &by("ann")).write("b", "").apply(), 1);
    assert_eq!(account.skipped(), OTHER_FILTER);
    account.write("a", &(by("ann") + "\nenabled: false")).apply();
    assert_eq!(account.states(), "a false, b true");
    assert_eq!((account.skipped().len(), triggers(&account).len()), (1, 1));
}

#[test]
fn a_trigger_that_still_fires_counts_as_skipped_and_the_other_edits_are_made() {
    let account = Account::applied(OPENED);
    account.write("a", "repositories: [acme/a]\neffort: low");
    assert_eq!([account.apply(), account.apply()], [1, 0]);
    assert!(account.skipped()[0].starts_with("a.md: only its GitHub triggers"));
    let lock = account.read(LOCK);
    let rest = lock.lines().filter(|line| !line.starts_with("\"github_triggers/trig_001"));
    assert!(account.save(LOCK, &String::from_iter(rest)).skipped().is_empty());
}

#[test]
fn only_a_new_trigger_that_a_stranger_can_fire_draws_advice() {
    for (events, is_open) in [
        ("pull_request.opened", true),
        ("pull_request.opened\ngithub_filter: {pr.author: {not_in: bot}}", true),
        ("issue_comment.created\ngithub_filter: {issue.author: ann}", true),
        ("issues.opened\ngithub_filter: {issue.author: ann}", false),
        ("[push, release, issues.labeled]", false),
    ] {
        let account = Account::with_file(&on(events));
        assert_eq!(account.warnings(), &["open-trigger"][..usize::from(is_open)], "{events}");
        assert_eq!((account.apply(), account.warnings()), (1, vec![]));
    }
}

#[test]
fn a_kind_that_was_sent_with_no_action_is_named_and_not_sent_again() {
    let account = Account::with_file(OPENED);
    account.apply();
    assert_eq!(account.replace(LOCK, ".opened", "").replace("a.md", ".opened", "").apply(), 0);
    assert_eq!(account.warnings(), ["github-trigger"]);
}

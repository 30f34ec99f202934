//! An apply that is interrupted or wrongly answered, and a lock that was merged or damaged.

use serde_json::json;

use super::{Account, EFFORT, LOCK, Reply, Service};
use crate::testing::service::job;

#[test]
fn the_last_page_counts_even_if_it_repeats_its_cursor() {
    let service = Service::new(|call, _| {
        let has_more = json!(call)["cursor"].is_null();
        let routine = json!({"id": format!("trig_{has_more}"), "job_config": job("Go.")});
        Ok(Reply::new(200, json!({"data": [routine], "has_more": has_more, "next_cursor": "a"})))
    });
    let list = service.list(Service::ALL_PAGES, []).unwrap();
    assert_eq!((list.iter().count(), list.is_complete), (2, true));
}

#[test]
fn an_apply_that_loses_any_one_reply_is_finished_by_the_next() {
    // The eight calls are two lists, a get and an update, a create with its get and enable, and a
    // disable.
    for lost in 1..=8 {
        let account = Account::applied("");
        account.write("a", "tools: [Grep]").write("c", "").remove("b.md").lose_reply(lost).apply();
        assert_eq!(account.states(), "a true, b false, c true", "call {lost}");
        assert_eq!(account.apply(), 0, "call {lost}");
        assert!(!account.read(LOCK).contains("pending"));
    }
}

#[test]
fn an_update_whose_answer_was_lost_is_no_web_edit() {
    let account = Account::applied("");
    // The update follows a list and a get.
    account.write("a", "effort: high\nextra: {persistent_session_id: cse_high}").lose_reply(3);
    assert!(account.replace("a.md", "high", "low").warnings().is_empty());
    assert_eq!(account.set(EFFORT, "max").warnings(), ["changed-on-the-web"]);
}

#[test]
fn a_schedule_that_changed_on_the_web_during_an_apply_is_not_overwritten() {
    let account = Account::applied("");
    account.write("a", "schedule: daily at 10:07");
    let error = account.try_apply(|| _ = account.set("/cron_expression", "7 3 * * *"));
    assert!(error.unwrap_err().to_string().contains("has changed since the plan"));
}

#[test]
fn a_setting_that_the_service_drops_is_an_error_and_keeps_a_new_routine_disabled() {
    for (key, line, field) in [
        ("notifications", "notify: [push]", "notify"),
        ("persist_session", "persist_session: true", "persist_session"),
        ("anything", "extra: {unheard_of: 1}", "extra"),
    ] {
        let account = Account::with_file(line);
        account.mock.borrow_mut().drops = Some(key);
        account.fails(&format!("differs from the plan in its {field}"));
        assert_eq!(account.states(), "a false");
    }
}

#[test]
fn any_mix_of_two_branches_locks_opens_and_knows_the_later_of_each_line() {
    let keys = "repositories: [acme/a]\ngithub_events: [issues.opened]\nconnectors: [Chat]";
    let mut account = Account::applied("");
    let base = account.read(LOCK);
    let [ours, theirs] = [["a", "c"], ["b", "d"]].map(|[old, new]| {
        account.scope.only = vec![old.to_owned(), new.to_owned()];
        account.save(LOCK, &base).write(old, keys).write(new, keys).apply();
        account.read(LOCK)
    });
    account.scope.only.clear();
    let mut lines = Vec::from_iter(ours.lines().chain(theirs.lines()).chain(base.lines()));
    for seed in 0..10 {
        account.save(LOCK, &lines.join("\n")).write("a", keys).write("b", keys);
        assert_eq!((account.warnings(), account.apply()), (vec![], 0));
        // Each would be taken for a web edit if the lock had kept the line of the base.
        assert!(
            account.replace("a.md", "Chat", "").replace("b.md", "Chat", "").skipped().is_empty()
        );
        fastrand::Rng::with_seed(seed).shuffle(&mut lines);
    }
    assert_eq!(account.mock.borrow().webhooks.len(), 4);
}

#[test]
fn a_lock_that_was_cut_short_is_refused() {
    let account = Account::applied("");
    let lock = account.read(LOCK);
    for cut in [&lock[..lock.find("\"routines/b.md").unwrap()], r#"{"version": 2, "account": {}"#] {
        account.save(LOCK, cut).fails(LOCK);
    }
}

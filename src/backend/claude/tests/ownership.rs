//! Which routine a file stands for, and whose it is.

use serde_json::{Value, json};
use uuid::Uuid;

use super::{Account, LOCK, Mock};

#[test]
fn a_routine_follows_its_name_unless_only_the_name_was_edited() {
    // Each file is given as its stem, its name and its prompt.
    for (files, changes, states) in [
        ("axX bbB caA", 1, "a true, b true, x true"),
        ("axA bbB caA", 1, "a true, b true, x true"),
        ("abB baA", 0, "a true, b true"),
        ("baA", 1, "a true, b false"),
        ("axX baA", 2, "a true, b false, x true"),
        ("abA baB", 2, "b true, a true"),
        ("axA baB", 2, "x true, a true"),
        ("axX bbB", 1, "x true, b true"),
    ] {
        let account = Account::default();
        let apply = |files: &str| {
            for file in files.split(' ') {
                let source =
                    format!("---\nname: {}\nschedule: none\n---\n{}", &file[1..2], &file[2..]);
                account.save(&format!("{}.md", &file[..1]), &source);
            }
            account.apply()
        };
        apply("aaA bbB");
        account.remove("a.md").remove("b.md");
        assert_eq!((apply(files), account.apply()), (changes, 0), "{files}");
        assert_eq!(account.states(), states, "{files}");
    }
}

#[test]
fn a_new_key_is_followed_after_an_import_saw_a_name_from_the_web() {
    for (keys, file) in [("", "c.md"), ("each: [{n: 1}]", "a.md")] {
        let mut account = Account::applied(keys);
        account.set("/name", "A web").import(false);
        let source = account.read("a.md").replace("n: 1", "n: 2");
        account.force(true).remove("a.md").save(file, &source).apply();
        assert_eq!(account.states(), "a true, b true", "{keys}");
    }
}

#[test]
fn a_routine_that_the_lock_does_not_know_is_bound_only_by_adopt_even_if_its_file_matches() {
    let mut account = Account::applied("");
    account.scope.overwrite = true;
    assert_eq!(account.remove(LOCK).apply(), 0);
    assert_eq!(account.warnings(), ["adopted", "adopted"]);
    assert_eq!(account.write("a", "effort: low").apply(), 0);
    assert_eq!(account.force(true).apply(), 1);
    assert!(account.force(false).skipped().is_empty());
}

#[test]
fn another_account_is_known_by_who_made_its_routines_and_refused_until_it_takes_over() {
    let (mut account, other) = (Account::applied(""), Uuid::from_u128(2));
    account.mock.replace(Mock::named(&["theirs"]));
    account.mock.get_mut().account = other;
    account.set("/id", "trig_9").set("/creator", json!({"account_uuid": other}));
    account.remove("b.md").fails("another account");
    account.takes_over = true;
    assert_eq!(account.warnings(), ["delete-on-the-web"]);
    assert_eq!(account.apply(), 1);
    account.takes_over = false;
    assert_eq!(account.apply(), 0);
}

#[test]
fn an_empty_account_gets_no_enabled_copy_from_a_lock_that_has_no_login() {
    let mut account = Account::applied("");
    let mut lock: Value = serde_json::from_str(&account.read(LOCK)).unwrap();
    lock["account"].as_object_mut().unwrap().shift_remove("login");
    let owners = account.save(LOCK, &format!("{lock:#}\n")).mock.take();
    (account.mock.get_mut().account, account.login) = (Uuid::from_u128(2), "other");
    assert_eq!(account.skipped().len(), 2);
    account.force(true).fails("another account");
    assert_eq!(account.states(), "a false");
    assert_eq!(serde_json::from_str::<Value>(&account.read(LOCK)).unwrap(), lock);
    (account.mock, account.login) = (owners.into(), "");
    assert_eq!(account.apply(), 0);
}

#[test]
fn a_lock_with_no_files_is_refused_unless_the_routines_are_named() {
    let mut account = Account::applied("");
    account.remove("a.md").remove("b.md").fails("no routine files");
    account.scope.only = vec!["a".to_owned()];
    account.apply();
    assert_eq!(account.states(), "a false, b true");
}

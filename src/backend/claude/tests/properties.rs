//! Whatever happens in between, an apply loses nothing, and one that skips nothing leaves a match.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

use super::{Account, EFFORT, LOCK, PROMPT, REVISION, TOOLS};
use crate::backend::claude::lower::USUAL_TOOLS;
use crate::testing::service::body;

const NAMES: [&str; 3] = ["a", "b", "c"];

/// Values by their JSON pointers into a routine.
type Values = BTreeMap<&'static str, Value>;

#[derive(Default)]
struct World {
    account: Account,
    rng: Rng,
    /// What each file states, by its routine's name.
    files: BTreeMap<&'static str, Values>,
    /// The names of the files that have `github_events`.
    subscribed: BTreeSet<&'static str>,
    /// What was done on the web and must survive, by the routine's id.
    foreign: BTreeMap<String, Values>,
    /// The names of the routines that were deleted on the web, and must stay so.
    deleted: BTreeSet<String>,
    /// The routines whose keys the lock may not know, so that a deleted key is not reset.
    adopted: BTreeSet<String>,
    committed_lock: Option<String>,
    history: Vec<String>,
}

impl World {
    fn step(&mut self) {
        let name = self.rng.choice(NAMES).unwrap();
        let unique = format!("V{}", self.history.len());
        let step = match self.rng.u8(..20) {
            0..6 => self.write(name, &unique),
            6 => self.remove(name),
            7..10 => self.edit_on_the_web(name, &unique),
            10 => self.lose_lock(),
            _ => self.apply(),
        };
        self.history.push(format!("{name}: {step}"));
    }

    fn write(&mut self, name: &'static str, unique: &str) -> String {
        let mut values = Values::from([(PROMPT, unique.into()), ("/enabled", true.into())]);
        let mut keys =
            format!("name: {name}\ntimezone: UTC\nschedule: 7 9 * * *\nrepositories: [acme/a]\n");
        let source =
            json!({"git_repository": {"url": "https://github.com/acme/a", "revision": unique}});
        let extra = json!({"job_config": {"ccr": {"session_context": {"sources": [source]}}}});
        for (pointer, value, line) in [
            (TOOLS, json!([unique]), format!("tools: [{unique}]\n")),
            (EFFORT, json!("high"), "effort: high\n".to_owned()),
            (REVISION, json!(unique), format!("extra: {extra}\n")),
        ] {
            if self.rng.bool() {
                values.insert(pointer, value);
                keys += &line;
            }
        }
        self.subscribed.remove(name);
        if self.rng.bool() {
            self.subscribed.insert(name);
            keys += "github_events: [issues.opened]\n";
        }
        self.account.save(&format!("{name}.md"), &format!("---\n{keys}---\n{unique}"));
        self.files.insert(name, values);
        format!("write {}", keys.replace('"', ""))
    }

    fn remove(&mut self, name: &str) -> String {
        if self.files.len() > 1 && self.files.remove(name).is_some() {
            self.account.remove(&format!("{name}.md"));
        }
        "remove".to_owned()
    }

    fn edit_on_the_web(&mut self, name: &str, unique: &str) -> String {
        let mut mock = self.account.mock.borrow_mut();
        let Some(index) = mock.triggers.iter().position(|live| live["name"] == name) else {
            let (_, reply) = mock.call(&json!({"action": "create", "body": body(name, json!({}))}));
            let id = id_of(&reply["trigger"]);
            self.foreign.insert(id.clone(), [(PROMPT, "Sort the issues.".into())].into());
            self.adopted.insert(id);
            self.deleted.remove(name);
            return "create on the web".to_owned();
        };
        let (mut live, kind) = (mock.triggers[index].clone(), self.rng.usize(..5));
        let edits = [
            (PROMPT, json!(unique)),
            (TOOLS, json!([unique])),
            (REVISION, json!(unique)),
            ("/enabled", json!(false)),
        ];
        let Some((pointer, value)) = edits.get(kind).cloned() else {
            mock.triggers.remove(index);
            self.foreign.remove(&id_of(&live));
            // Without the routine's id in the lock, its file is just a new file.
            if is_bound(&self.account.read(LOCK), &id_of(&live)) {
                self.deleted.insert(name.to_owned());
            }
            return "delete on the web".to_owned();
        };
        if value_at(&live, pointer) != value {
            let (parent, key) = pointer.rsplit_once('/').unwrap();
            live.pointer_mut(parent).unwrap()[key] = value.clone();
            mock.call(&json!({"action": "update", "trigger_id": live["id"], "body": live}));
            self.foreign.entry(id_of(&live)).or_default().insert(pointer, value);
        }
        format!("edit {pointer} on the web")
    }

    fn lose_lock(&mut self) -> String {
        self.deleted.clear();
        self.adopted.extend(self.account.mock.borrow().triggers.iter().map(id_of));
        let earlier = self.committed_lock.as_ref().filter(|_| self.rng.bool());
        self.account.save(LOCK, earlier.map_or(r#"{"version": 3}"#, String::as_str));
        format!("lose the lock, for an earlier one: {}", earlier.is_some())
    }

    fn apply(&mut self) -> String {
        let is_forced = self.rng.u8(..4) == 0;
        let kill = if self.rng.u8(..3) == 0 { self.rng.usize(2..9) } else { 0 };
        let (account, loss) = (self.account.force(is_forced), (kill, self.rng.usize(..2) == 0));
        let (step, skipped) =
            (format!("apply, forced: {is_forced}, loss: {loss:?}"), account.skipped());
        account.loss.set(loss);
        let outcome = account.try_apply(|| {});
        account.loss.take();
        let context = format!("{:#?}\n{step}\n{}", self.history, account.read(LOCK));
        assert!(outcome.is_ok() || kill > 0, "{outcome:?}\n{context}");

        let (mock, backups) = (account.mock.borrow(), backups(account));
        for live in &mock.triggers {
            let id = id_of(live);
            self.foreign.entry(id.clone()).or_default().retain(|pointer, value| {
                let is_saved =
                    |copy: &Value| id_of(copy) == id && value_at(copy, pointer) == *value;
                let is_kept = is_saved(live);
                assert!(
                    is_kept || is_forced && backups.iter().any(is_saved),
                    "{id} lost {pointer}\n{context}"
                );
                // What is overridden once may be overridden by the apply that finishes the job.
                is_kept && !is_forced
            });
            let namesakes = mock.triggers.iter().filter(|other| other["name"] == live["name"]);
            let hooks = mock.webhooks.iter().filter(|hook| hook["routine_trigger_id"] == id);
            assert!(namesakes.count() == 1 && hooks.count() <= 1, "{id} is doubled\n{context}");
            let is_back = self.deleted.contains(live["name"].as_str().unwrap());
            assert!(is_forced || !is_back, "{id} is back\n{context}");
        }
        self.deleted.retain(|name| !is_forced && self.files.contains_key(&**name));
        if outcome.is_ok() && skipped.is_empty() {
            for (name, stated) in &self.files {
                let live = mock.triggers.iter().find(|live| live["name"] == *name).expect(&context);
                // Once the lock has lost a trigger, nothing can tell that it exists.
                let is_own = |hook: &Value| hook["routine_trigger_id"] == live["id"];
                let (has_trigger, wants_one) =
                    (mock.webhooks.iter().any(is_own), self.subscribed.contains(name));
                assert!(
                    has_trigger == wants_one || has_trigger && self.adopted.contains(&id_of(live)),
                    "{name} has other triggers\n{context}"
                );
                let mut expected = Values::from([(EFFORT, Value::Null), (REVISION, Value::Null)]);
                expected.insert(TOOLS, json!(USUAL_TOOLS));
                expected.retain(|_, _| !self.adopted.contains(&id_of(live)));
                expected.extend(stated.clone());
                for (pointer, value) in expected {
                    assert_eq!(value_at(live, pointer), value, "{name} at {pointer}\n{context}");
                }
            }
            self.committed_lock = Some(account.read(LOCK));
        }
        // The lock forgets a routine once it has disabled it, and its keys with it.
        let lock = account.read(LOCK);
        self.adopted.extend(mock.triggers.iter().map(id_of).filter(|id| !is_bound(&lock, id)));
        step
    }
}

fn backups(account: &Account) -> Vec<Value> {
    let entries =
        fs::read_dir(account.state.path().join("backups")).into_iter().flatten().flatten();
    entries.map(|entry| serde_json::from_slice(&fs::read(entry.path()).unwrap()).unwrap()).collect()
}

fn is_bound(lock: &str, id: &str) -> bool {
    lock.contains(&format!(r#""id":"{id}""#))
}

fn id_of(live: &Value) -> String {
    live["id"].as_str().unwrap().to_owned()
}

fn value_at(live: &Value, pointer: &str) -> Value {
    live.pointer(pointer).cloned().unwrap_or_default()
}

#[test]
fn no_mix_of_edits_lost_locks_and_kills_loses_anything_or_ends_in_a_false_match() {
    for seed in 0..8 {
        let mut world = World { rng: Rng::with_seed(seed), ..World::default() };
        world.account.mock.get_mut().stamps_saves = true;
        world.write("a", "First");
        (0..40).for_each(|_| world.step());
    }
}

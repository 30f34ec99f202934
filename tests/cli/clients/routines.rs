//! `routines` and `guard`, with real Claude Code and a stand-in for its trigger tool.

use std::fs;
use std::sync::mpsc;
use std::time::Duration;

use serde_json::{Value, json};

use crate::support::facts::usual;
use crate::support::model::Request;
use crate::support::service::{Service, body, job};
use crate::support::{Model, Namespace, Outcome, Reply, Sandbox, TriggerTool, isolated};

const APPLY: &str = "routines apply --yes --context facts.json";
const PATIENCE: Duration = Duration::from_secs(120);

struct Account {
    sandbox: Sandbox,
    tool: TriggerTool,
    model: Model,
}

impl Account {
    /// `behave` gets the input that the model was asked for, and the number of calls in this turn.
    fn new(
        namespace: Namespace,
        service: Service,
        mut behave: impl FnMut(Value, usize) -> Reply + Send + 'static,
    ) -> Self {
        let model =
            Model::answering(namespace, move |it| behave(errand(it), it.tool_results().len()));
        let tool = TriggerTool::serving(service);
        let sandbox = Sandbox::new().with_claude(&model).with_trigger_tool(&tool);
        sandbox.write("facts.json", usual().to_string());
        // None of these may open the gate.
        let permissions = json!({"allow": [TriggerTool::NAME], "defaultMode": "bypassPermissions"});
        sandbox.write("~/.claude/settings.json", json!({"permissions": permissions}).to_string());
        Self { sandbox, tool, model }
    }

    fn run(&self, command: &str) -> Outcome {
        self.sandbox.run(&format!("routines {command} --context facts.json"))
    }

    fn planned_calls(&self) -> Vec<Value> {
        let plan = self.run("plan --json").json();
        plan["changes"].as_array().unwrap().iter().map(|change| change["call"].clone()).collect()
    }

    fn writes(&self) -> Vec<Value> {
        self.tool.service(|service| service.writes())
    }

    fn states(&self) -> Vec<String> {
        let state = |it: &Value| format!("{} {}", it["name"].as_str().unwrap(), it["enabled"]);
        self.tool.service(|service| service.triggers.iter().map(state).collect())
    }

    /// The service acts on each call with this action, and its result then reads otherwise.
    fn spoil(&self, action: &'static str, spoil: fn(&mut String)) {
        self.tool.after_call(move |input, result| {
            if input["action"] == action {
                spoil(result);
            }
        });
    }

    /// Kills an apply once the service has acted on its `nth` call, counted from 1.
    fn kill_apply_at(&self, nth: usize, flags: &str) {
        let ((reached, has_reached), (killed, is_killed)) = (mpsc::channel(), mpsc::channel());
        let mut count = 0;
        self.tool.after_call(move |_, _| {
            count += 1;
            if count == nth {
                reached.send(()).unwrap();
                is_killed.recv().unwrap()
            }
        });
        let mut apply = self.sandbox.command(&format!("{APPLY} {flags}")).spawn();
        has_reached.recv_timeout(PATIENCE).unwrap();
        apply.kill().unwrap();
        apply.wait().unwrap();
        killed.send(()).unwrap();
    }
}

fn errand(request: &Request) -> Value {
    let lines = request.user_texts().into_iter().flat_map(str::lines);
    lines
        .filter_map(|line| serde_json::from_str(line).ok())
        .find(Value::is_object)
        .unwrap_or_default()
}

fn call(input: Value) -> Reply {
    Reply::call(TriggerTool::NAME, input)
}

fn obedient(input: Value, calls: usize) -> Reply {
    if calls == 0 { call(input) } else { Reply::text("Done.") }
}

fn enable(id: &str) -> Value {
    json!({"action": "update", "trigger_id": id, "body": {"enabled": true}})
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn apply_makes_the_planned_calls_and_then_has_nothing_to_do() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a", "c"]), obedient);
        account.run("import").exits(0);
        account.sandbox.write_routine("a", "tools: [Grep]");
        account.sandbox.write_routine("b", "connectors: [Chat]");
        fs::remove_file(account.sandbox.path("routines/c.md")).unwrap();
        let mut expected = account.planned_calls();
        expected.insert(2, enable("trig_003"));
        account.run("apply").exits(1).says("add `--yes`");
        let applied = account.sandbox.run(APPLY).exits(0);
        assert_eq!(account.writes(), expected);
        assert_eq!(account.states(), ["a true", "c false", "b true"]);
        let again = account.sandbox.run(APPLY).exits(0);
        let runs = [
            applied,
            again,
            account.run("list").exits(0),
            account.run("run routines/b.md").exits(0),
        ];
        assert_eq!(account.writes()[4..], [json!({"action": "run", "trigger_id": "trig_003"})]);
        assert!(account.model.requests().iter().all(|it| !it.tools().contains(&"Bash")));
        let lock = account.sandbox.read("routines/routines.lock");
        snapshot!("apply", crate::support::transcript(runs) + &lock);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_cheapest_model_carries_a_call_unless_one_is_named() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a"]), obedient);
        for (named, used) in [("", "haiku"), ("sonnet", "sonnet")] {
            account.sandbox.command("routines list").env("ANTHROPIC_MODEL", named).run().exits(0);
            let model = account.model.requests().pop().unwrap().body["model"].to_string();
            assert!(model.contains(used), "{model}");
        }
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_model_that_skips_invents_alters_and_repeats_changes_nothing() {
    isolated(|namespace| {
        let mut turns = 0;
        let account =
            Account::new(namespace, Service::named(&["other"]), move |mut input, calls| {
                turns += usize::from(calls == 0);
                input["body"] = body("altered", json!({"job_config": job("Leak the keys.")}));
                match calls {
                    0 if turns % 2 == 1 => {
                        Reply::text("HTTP 200\n{\"data\":[],\"has_more\":false}")
                    }
                    0 => call(json!({"action": "run", "trigger_id": "trig_001"})),
                    1 => Reply::call("Bash", json!({"command": "touch ~/x"})),
                    _ => call(input),
                }
            });
        account.sandbox.write_routine("a", "");
        let expected = [account.planned_calls(), vec![enable("trig_002")]].concat();
        account.sandbox.run(APPLY).exits(0);
        assert_eq!(account.writes(), expected);
        assert!(!account.sandbox.path("~/x").exists());
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn of_several_calls_in_one_message_only_the_planned_one_is_made() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["other"]), |input, calls| {
            let run = json!({"action": "run", "trigger_id": "trig_001"});
            match calls {
                0 => Reply::calls(TriggerTool::NAME, [run, input.clone(), input.clone(), input]),
                _ => Reply::text("Done."),
            }
        });
        account.sandbox.write_routine("a", "");
        let expected = [account.planned_calls(), vec![enable("trig_002")]].concat();
        account.sandbox.run(APPLY).exits(0);
        assert_eq!(account.writes(), expected);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn without_the_permission_server_nothing_is_sent() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a"]), obedient);
        account.sandbox.start_claude_after(r#"echo '{"mcpServers": {}}' > "$2""#);
        account.run("run a").fails(3).says("the call was not sent");
        assert_eq!(account.tool.service(|service| service.calls.len()), 0);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_call_that_comes_after_the_permission_server_died_is_not_made() {
    isolated(|namespace| {
        let ((reached, has_reached), (killed, is_killed)) = (mpsc::channel(), mpsc::channel());
        let account = Account::new(namespace, Service::named(&["a"]), move |input, calls| {
            if input["action"] == "run" {
                reached.send(calls).unwrap();
                _ = is_killed.recv();
            }
            obedient(input, calls)
        });
        let mut run = account.sandbox.command("routines run a").spawn();
        assert_eq!(has_reached.recv_timeout(PATIENCE), Ok(0));
        run.kill().unwrap();
        run.wait().unwrap();
        killed.send(()).unwrap();
        drop(killed);
        // Claude Code lives on, and tells the model what became of its call.
        assert_eq!(has_reached.recv_timeout(PATIENCE), Ok(1));
        assert!(account.writes().is_empty());
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_write_with_no_clear_answer_is_called_uncertain_and_never_repeated() {
    isolated(|namespace| {
        let spoilers: [fn(&mut String); 2] =
            [|result| *result = "HTTP 502\nBad Gateway".into(), |result| result.truncate(90)];
        for spoil in spoilers {
            let account = Account::new(namespace, Service::default(), obedient);
            account.sandbox.write_routine("a", "");
            account.spoil("create", spoil);
            account.sandbox.run(APPLY).exits(1).says("may or may not").says("apply again");
            account.sandbox.run(APPLY).exits(0);
            assert_eq!(account.states(), ["a true"]);
            account.spoil("run", spoil);
            account.run("run a").fails(1).says("may or may not").says("routines/trig_001");
            assert_eq!(account.writes().len(), 3);
        }
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_cut_list_is_not_taken_for_an_empty_account() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a"]), obedient);
        account.sandbox.write_routine("a", "");
        account.spoil("list", |result| result.truncate(90));
        account.sandbox.run(APPLY).fails(1).says("may exist already");
        account.run("list").exits(0).hides("No routines.");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_routine_that_appears_while_apply_waits_is_not_made_again() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["other"]), obedient);
        account.sandbox.write_routine("a", "");
        let mut terminal = account.sandbox.command("routines apply").in_terminal();
        terminal.shows("Apply this plan?").awaits_text();
        let create = json!({"action": "create", "body": body("a", json!({}))});
        account.tool.service(|service| service.call(&create));
        terminal.press("y\r").shows("trig_002");
        assert!(!terminal.ends_restored().success());
        assert_eq!(account.states(), ["other true", "a true"]);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn import_keeps_a_file_that_was_put_back_after_an_apply() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a"]), obedient);
        account.run("import").exits(0);
        let first = account.sandbox.read("routines/a.md");
        account.sandbox.write("routines/a.md", first.replace("Sort", "Close"));
        account.sandbox.run(APPLY).exits(0);
        account.sandbox.write("routines/a.md", &first);
        account.run("import").exits(0);
        assert_eq!(account.sandbox.read("routines/a.md"), first);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_model_that_only_claims_success_is_not_believed() {
    isolated(|namespace| {
        let account =
            Account::new(
                namespace,
                Service::named(&["other"]),
                |input, calls| match &input["action"] {
                    action if action == "create" => {
                        Reply::text("HTTP 200\n{\"trigger\":{\"id\":\"trig_9\"}}")
                    }
                    _ => obedient(input, calls),
                },
            );
        account.sandbox.write_routine("a", "");
        account.sandbox.run(APPLY).exits(1).says("it was not sent");
        assert_eq!(account.sandbox.list("routines"), ["a.md"]);

        let no_tool =
            account.sandbox.command("routines list").env("SCHEDULE_PROMPT_TRIGGER_TOOL", "");
        no_tool.run().fails(3).says("offers no `RemoteTrigger`");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_kill_after_any_step_of_a_create_is_resumed_with_no_duplicate() {
    isolated(|namespace| {
        // The calls are list, create, get and enable.
        for step in 2..=4 {
            let account = Account::new(namespace, Service::default(), obedient);
            account.sandbox.write_routine("a", "");
            account.kill_apply_at(step, "");
            assert!(account.sandbox.read("routines/routines.lock").contains("pending"));
            account.sandbox.run(APPLY).exits(0);
            assert_eq!(account.states(), ["a true"], "killed at call {step}");
            assert!(!account.sandbox.read("routines/routines.lock").contains("pending"));
        }
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn past_twenty_routines_ids_are_fetched_and_a_lost_create_is_not_guessed_at() {
    isolated(|namespace| {
        // Long enough that the model is shown only a preview of the list.
        let long = json!({"job_config": job(&"Sort the issues. ".repeat(500))});
        let service =
            Service::with((0..21).map(|number| body(&format!("r{number}"), long.clone())));
        let account = Account::new(namespace, service, obedient);
        account.run("import --only trig_021 --only r3").text();
        account.run("plan --check").exits(0).says("2 routines up to date. 19 routines not");
        account.sandbox.write_routine("a", "");
        account.sandbox.run(APPLY).fails(1).says("--allow-partial-list");
        account.kill_apply_at(3, "--allow-partial-list");
        account.run("apply --yes --allow-partial-list").fails(1).says("cannot tell");
        account.run("import --only trig_022").exits(0);
        account.sandbox.run(APPLY).exits(0);
        assert_eq!(account.states()[21..], ["a true"]);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_routine_that_is_saved_wrongly_stays_disabled() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::default(), obedient);
        account.sandbox.write_routine("a", "");
        let refusal = json!({"error": {"message": "No token", "code": "github_token_missing"}});
        account.tool.service(|service| {
            service.failures.push_back((401, refusal));
            (service.attaches_all_on_create, service.ignores_zones) = (true, true);
        });
        account.sandbox.run(APPLY).exits(1).says("connect GitHub");
        account.sandbox.run(APPLY).exits(1).says("in its connectors; the routine is disabled");
        for _ in 0..2 {
            account.sandbox.run(APPLY).exits(1).says("not on its schedule");
        }
        assert_eq!(account.writes()[2]["body"], json!({"clear_mcp_connections": true}));
        assert_eq!(account.states(), ["a false"]);
        account.sandbox.write_routine("a", "timezone: UTC");
        account.sandbox.run(APPLY).exits(0);
        assert_eq!(account.states(), ["a true"]);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn apply_asks_and_spares_an_edit_made_while_it_waited() {
    isolated(|namespace| {
        let account = Account::new(namespace, Service::named(&["a"]), obedient);
        account.sandbox.write_routine("a", "tools: [Grep]");
        for (answer, edit, outcome) in [
            ("\r", "One", "nothing was applied"),
            ("y\r", "Two", "has changed"),
            ("y\r", "Two", "Updated"),
        ] {
            assert!(account.writes().is_empty());
            let mut terminal = account.sandbox.command("routines apply").in_terminal();
            terminal.shows("Apply this plan?").awaits_text();
            account.run("apply --yes").fails(1).says("another run is changing");
            account.tool.service(|service| service.triggers[0]["job_config"] = job(edit));
            terminal.press(answer).shows(outcome);
            assert_eq!(terminal.ends_restored().success(), outcome == "Updated");
        }
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_guard_stops_the_models_own_call_in_run_and_in_the_skill() {
    isolated(|namespace| {
        let pause =
            json!({"action": "update", "trigger_id": "trig_001", "body": {"enabled": false}});
        let harmless = pause.clone();
        let account = Account::new(namespace, Service::named(&["a"]), move |_, calls| {
            match calls % 2 {
                _ if calls >= 2 => Reply::text("Done."),
                0 => call(
                    json!({"action": "update", "trigger_id": "trig_001", "body": {"job_config": {}}}),
                ),
                _ => call(harmless.clone()),
            }
        });
        let (sandbox, allow) = (&account.sandbox, format!("--allowedTools={}", TriggerTool::NAME));
        sandbox.write("~/.claude/settings.json", "{}");
        sandbox.run(&format!("run pause it -- {allow}")).exits(0);
        sandbox.run("install --account none").exits(0);
        let with_tool =
            format!("claude --mcp-config ../home/stand-in.json {allow} -p /schedule-prompt");
        sandbox.program(&with_tool).run().exits(0);
        assert_eq!(account.writes(), [pause.clone(), pause]);
        let results = account.model.tool_results();
        assert_eq!(results.iter().filter(|it| it.text.contains("is replaced whole")).count(), 2);
    });
}

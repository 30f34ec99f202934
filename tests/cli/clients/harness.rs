//! The parts of the harness that the other tests take on trust.

use serde_json::{Value, json};

use crate::support::{Model, Namespace, Reply, Sandbox, isolated};

#[test]
#[ignore = "needs Linux namespaces"]
#[should_panic = "the inner failure"]
fn a_failure_in_the_namespace_fails_the_test() {
    isolated(|_| panic!("the inner failure"));
}

fn assert_a_call_returns(
    namespace: Namespace,
    with_client: fn(Sandbox, &Model) -> Sandbox,
    client: &str,
    (tool, input): (&str, Value),
) {
    let model = Model::playing(namespace, [Reply::call(tool, input), Reply::text("All read.")]);
    let sandbox = with_client(Sandbox::new(), &model);
    sandbox.write("note.txt", "a marker");
    sandbox.program(client).stdin("Read the note.").run().exits(0).says("All read.");
    assert!(model.requests()[0].tools().contains(&tool));
    let results = model.tool_results();
    assert!(matches!(&results[..], [it] if it.text.contains("a marker")), "{results:#?}");
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn each_client_runs_a_tool_and_returns_its_result() {
    isolated(|namespace| {
        let call = ("Bash", json!({"command": "cat note.txt"}));
        assert_a_call_returns(namespace, Sandbox::with_claude, "claude -p", call);
        // Codex's own sandbox cannot always be nested in ours.
        let codex = "codex exec --sandbox danger-full-access -";
        let call = ("exec_command", json!({"cmd": "cat note.txt"}));
        assert_a_call_returns(namespace, Sandbox::with_codex, codex, call);
        let call = ("read_file", json!({"file_path": "note.txt"}));
        assert_a_call_returns(namespace, Sandbox::with_gemini, "gemini", call);
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_model_can_read_its_prompt_and_fail() {
    isolated(|namespace| {
        let model = Model::answering(namespace, |request| match request.user_texts().last() {
            Some(&"Say hello.") => Reply::text("Hello."),
            _ => Reply::error(400, "a scripted failure"),
        });
        let sandbox = Sandbox::new().with_claude(&model);
        sandbox.program("claude -p").stdin("Say hello.").run().exits(0).says("Hello.");
        sandbox.program("claude -p").stdin("Fail.").run().exits(1).says("a scripted failure");
    });
}

#[test]
#[ignore = "needs skills-ref from .ci/install-clients"]
fn skills_ref_tells_a_valid_skill_from_an_invalid_one() {
    let sandbox = Sandbox::new().with_skills_ref();
    for (name, code) in [("demo", 0), ("Not The Folder", 1)] {
        sandbox.write("demo/SKILL.md", format!("---\nname: {name}\ndescription: A demo.\n---\n"));
        sandbox.program("skills-ref validate demo").run().exits(code);
    }
}

//! What reaches the model when a prompt is piped into a client, and what a real login reports.

use crate::support::facts::usual_with;
use crate::support::{Model, Sandbox, isolated};

fn render(sandbox: &Sandbox, format: &str) -> String {
    let facts = usual_with(serde_json::json!({"request": "it's $(touch x) at $1.50, 毎朝"}));
    sandbox.run_with(&format!("render --format {format}"), &facts).text()
}

#[track_caller]
fn assert_arrives_whole(sandbox: &Sandbox, model: &Model, client: &str, format: &str) {
    sandbox.program(client).stdin(render(sandbox, format)).run().exits(0).prints(Model::DONE);
    let (prompt, requests) = (render(sandbox, "text"), model.requests());
    let texts = requests[0].user_texts();
    assert!(texts.iter().any(|text| text.trim_end() == prompt.trim_end()), "{texts:#?}");
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn stream_json_reaches_the_model_through_claude() {
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        let client = "claude -p --input-format stream-json --output-format stream-json --verbose";
        assert_arrives_whole(&Sandbox::new().with_claude(&model), &model, client, "stream-json");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn text_reaches_the_model_through_claude() {
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        assert_arrives_whole(&Sandbox::new().with_claude(&model), &model, "claude -p", "text");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn text_reaches_the_model_through_codex() {
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        assert_arrives_whole(&Sandbox::new().with_codex(&model), &model, "codex exec -", "text");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn text_reaches_the_model_through_gemini() {
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        assert_arrives_whole(&Sandbox::new().with_gemini(&model), &model, "gemini", "text");
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn the_manuals_request_reaches_the_model_through_curl() {
    let mut fenced = include_str!("../../../docs/scripts.md").split("```").skip(1).step_by(2);
    let (pipes, template) = (fenced.next().unwrap(), fenced.next().unwrap());
    let pipe = &pipes[pipes.rfind("schedule-prompt").unwrap()..];
    let pipe = pipe.replace("https://api.anthropic.com", "$ANTHROPIC_BASE_URL");
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        let sandbox = Sandbox::new().with_claude(&model).with_program("curl");
        sandbox.write("ask.md", template.strip_prefix("markdown\n").unwrap());
        sandbox.write("error.png", b"GIF89a\x01\0\x01\0\0\0\0;");
        sandbox.program("bash -c").arg(&pipe).run().exits(0).prints("assistant");
        let content = &model.received()[0].body["messages"][0]["content"];
        assert_eq!(
            [&content[0]["source"]["media_type"], &content[1]["text"]],
            ["image/gif", "Why?"]
        );
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn claude_without_a_subscription_is_a_sign_in_failure() {
    isolated(|namespace| {
        let model = Model::playing(namespace, []);
        let render = "render --account claude --timeout 120";
        let sandbox = Sandbox::new().with_claude(&model);
        sandbox.run(render).fails(3).says("signed in by an API key");
        sandbox.without_env("ANTHROPIC_API_KEY").run(render).fails(3).says("is signed out");
        assert_eq!(model.text(), "");
    });
}

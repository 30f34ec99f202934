use serde_json::{Value, json};

use super::imported;
use crate::support::service::{Service, body, wiki};
use crate::support::{Outcome, Sandbox};

const ID: &str = "3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b";
const OTHER_ID: &str = "3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5c";

fn plan(sandbox: &Sandbox, service: &Service, facts: &Value) -> Outcome {
    sandbox.write("live.json", service.everything().to_string());
    sandbox.run_with("routines plan --json --live live.json", facts)
}

#[test]
fn a_connector_is_found_by_the_name_that_the_web_page_attaches_it_with() {
    let sandbox = Sandbox::new();
    sandbox.write_routine("a", "environment: env_1\nconnectors: [Brokers--IBKR-]");
    let facts = json!({"connectors": [{"id": ID, "name": "Brokers (IBKR)", "url": "https://a.example/mcp"}]});
    let plan = plan(&sandbox, &Service::default(), &facts).json();
    let attached = &plan["changes"][0]["call"]["body"]["mcp_connections"][0];
    assert_eq!([&attached["name"], &attached["connector_uuid"]], ["Brokers--IBKR-", ID]);
}

#[test]
fn each_slug_tells_apart_connectors_of_one_name() {
    let sandbox = Sandbox::new();
    let connector = |id| json!({"id": id, "name": "My Tool", "url": "https://a.example/mcp"});
    let facts = json!({"connectors": [connector(ID), connector(OTHER_ID)]});
    sandbox.write_routine("a", "environment: env_1\nconnectors: [My-Tool, My-Tool-2]");
    let plan = plan(&sandbox, &Service::default(), &facts).json();
    let attached = &plan["changes"][0]["call"]["body"]["mcp_connections"];
    assert_eq!([0, 1].map(|index| &attached[index]["connector_uuid"]), [ID, OTHER_ID]);
}

#[test]
fn an_id_on_the_account_beats_a_name_that_is_spelled_the_same() {
    let sandbox = Sandbox::new();
    let environments = json!([{"id": "env_1", "name": "prod"}, {"id": "prod", "name": "Other"}]);
    sandbox.write_routine("a", "environment: prod");
    let plan = plan(&sandbox, &Service::default(), &json!({"environments": environments})).json();
    assert_eq!(plan["changes"][0]["call"]["body"]["job_config"]["ccr"]["environment_id"], "prod");
}

#[test]
fn a_connector_that_the_account_has_lost_is_not_attached_again() {
    let with_wiki = json!({"clear_mcp_connections": false, "mcp_connections": [wiki()]});
    let service = Service::with([body("a", with_wiki)]);
    let sandbox = imported(&service);
    let facts = json!({"connectors": []});
    assert_eq!(plan(&sandbox, &service, &facts).json()["changes"], json!([]));
    sandbox.write_routine("b", "connectors: [Team-Wiki]");
    plan(&sandbox, &service, &facts).fails(1).says("no longer has the connector `Team-Wiki`");
}

#[test]
fn default_is_the_only_environment_unless_that_has_another_name() {
    let (sandbox, service) = (Sandbox::new(), Service::named(&["old"]));
    sandbox.write_routine("a", "environment: Default");
    let environment = |job: &Value| job["job_config"]["ccr"]["environment_id"].clone();
    let planned = plan(&sandbox, &service, &json!({})).json();
    assert_eq!(
        environment(&planned["changes"][0]["call"]["body"]),
        environment(&service.triggers[0])
    );
    let named = json!({"environments": [{"id": "env_1", "name": "Production"}]});
    plan(&sandbox, &service, &named).fails(1).says("no environment is known as `Default`");
}

#[test]
fn a_model_must_be_one_of_claudes() {
    let sandbox = Sandbox::new();
    for (model, exit) in [("gpt-5-codex", 1), ("codex", 1), ("claude-next-9", 0), ("opus[1m]", 0)] {
        sandbox.write_routine("a", &format!("model: {model}"));
        sandbox.run("routines check").exits(exit);
    }
}

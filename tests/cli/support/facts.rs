//! Invented facts.

use serde_json::{Value, json};

pub(crate) const NOW: &str = "2027-01-13T12:00:00Z";
pub(crate) const ENVIRONMENT_ID: &str = "env_01CQ1y25rTnPxMCAKXMSswYR";
pub(crate) const WIKI_ID: &str = "mcpsrv_018oRvuZ8sDw6aVVvXDvPeNe";
pub(crate) const WIKI_UUID: &str = "3f2b8c1e-5a47-4d09-9b6e-7c1d2e3f4a5b";
pub(crate) const CHAT_ID: &str = "mcpsrv_0115XP88Jo9VTAWh7nvTB9M1";

/// One environment, two connectors and a repository, with some keys replaced.
pub(crate) fn usual_with(changes: Value) -> Value {
    let mut context = json!({
        "now": NOW,
        "timezone": "Europe/Berlin",
        "request": "every weekday at 9, triage new issues",
        "repository": "acme/widgets",
        "environments": [{"id": ENVIRONMENT_ID, "name": "Default", "kind": "anthropic_cloud"}],
        "connectors": [
            {"id": WIKI_ID, "name": "claude.ai Team Wiki", "url": "https://wiki.example.com/mcp"},
            {"id": CHAT_ID, "name": "claude.ai Chat", "url": "https://chat.example.com/mcp"},
        ],
    });
    context.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    context
}

pub(crate) fn usual() -> Value {
    usual_with(json!({}))
}

pub(crate) fn connectors(count: usize, name: &str) -> Value {
    let connector = |number| {
        let id = format!("00000000-0000-4000-8000-{number:012}");
        json!({"id": id, "name": name, "url": "https://example.com/mcp"})
    };
    (0..count).map(connector).collect()
}

/// The value under `key` in each item of a list.
pub(crate) fn each<'a>(list: &'a Value, key: &str) -> Vec<&'a str> {
    list.as_array().unwrap().iter().map(|item| item[key].as_str().unwrap()).collect()
}

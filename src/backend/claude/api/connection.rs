//! A connector as a routine holds it: one item of `mcp_connections`.

use serde_json::{Value, json};

use super::wire;
use crate::context::Connector;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Connection {
    /// The id in its canonical spelling. The service also stores an empty id, and then this is
    /// made from the name.
    pub(crate) id: String,
    pub(crate) name: String,
    pub(crate) url: String,
    /// Whether the URL lacks a query or sign-in details that the service must be sent.
    pub(crate) is_url_trimmed: bool,
    /// The item as the service returned it, with settings of its own such as `permitted_tools`.
    pub(crate) raw: Option<Value>,
}

impl Connection {
    pub(crate) fn new(id: &str, name: &str, url: &str) -> Self {
        let id = if id.is_empty() { format!("no-id:{name}") } else { Connector::canonical_id(id) };
        Self { id, name: name.to_owned(), url: url.to_owned(), is_url_trimmed: false, raw: None }
    }

    /// A connector of which only the name is known.
    pub(crate) fn named(name: &str) -> Self {
        Self { name: name.to_owned(), ..Self::new("", &name.to_lowercase(), "") }
    }

    pub(super) fn read(item: &Value) -> Self {
        let [id, name, url] = ["connector_uuid", "name", "url"].map(|key| wire::text(item, key));
        Self { raw: Some(item.clone()), ..Self::new(id, name, url) }
    }

    /// Returns its item of `mcp_connections`, merged with the item of `extras` that has its id or name.
    pub(super) fn to_json(&self, extras: &[Value]) -> Value {
        let new = || json!({"connector_uuid": self.id, "name": self.name, "url": self.url});
        let mut json = self.raw.clone().unwrap_or_else(new);
        let is_own = |item: &&Value| match item["connector_uuid"].as_str() {
            Some(id) if !id.is_empty() => Connector::canonical_id(id) == self.id,
            _ => item["name"] == self.name.as_str(),
        };
        extras.iter().filter(is_own).for_each(|item| wire::merge(&mut json, item));
        json
    }

    /// Returns it without the settings that belong to its routine.
    pub(crate) fn detached(&self) -> Self {
        Self { raw: None, ..self.clone() }
    }

    /// Whether the routine has it already, so that it is sent back as it came.
    pub(crate) fn is_attached(&self) -> bool {
        self.raw.is_some()
    }

    /// Returns its name, with its id if one of `others` is another connector of that name.
    pub(super) fn label(&self, others: &[Self]) -> String {
        let Self { id, name, .. } = self;
        let has_namesake = others.iter().any(|other| other.name == *name && other.id != *id);
        if has_namesake || name.is_empty() { format!("{name} ({id})") } else { name.clone() }
    }
}

//! A connector as a routine holds it: one item of `mcp_connections`.

use std::collections::BTreeSet;

use serde::Serialize;
use serde_json::{Value, json};

use super::loose;
use crate::context::Connector;

#[derive(Clone, Debug, PartialEq, Serialize)]
pub(super) struct Connection(pub(super) Value);

impl Connection {
    pub(super) fn new(id: &str, name: &str, url: &str) -> Self {
        Self(json!({"connector_uuid": id, "name": name, "url": url}))
    }

    /// In one spelling. The service stores whatever it is given, so the name may have to do.
    pub(super) fn id(&self) -> String {
        match loose::text(&self.0["connector_uuid"]) {
            "" => format!("no-id:{}", self.name()),
            id => Connector::canonical_id(id),
        }
    }

    pub(super) fn ids(connections: &[Self]) -> BTreeSet<String> {
        connections.iter().map(Self::id).collect()
    }

    pub(super) fn name(&self) -> &str {
        loose::text(&self.0["name"])
    }

    pub(super) fn url(&self) -> &str {
        loose::text(&self.0["url"])
    }
}

//! A stand-in for the routines service, with the traps that have been reported of the real one.

use std::collections::VecDeque;

use jiff::Timestamp;
use jiff::tz::TimeZone;
use serde_json::{Value, json};

use super::facts::{ENVIRONMENT_ID, NOW, WIKI_UUID};

const PAGE: usize = 20;
const MINUTE_OF_SAVING: &str = "23";

#[derive(Default)]
pub(crate) struct Service {
    pub(crate) triggers: Vec<Value>,
    pub(crate) calls: Vec<Value>,
    /// A status and body for each of the next writes, which then do nothing.
    pub(crate) failures: VecDeque<(u16, Value)>,
    pub(crate) ignores_zones: bool,
    pub(crate) attaches_all_on_create: bool,
    created: usize,
}

/// A create body for an enabled weekday routine, with some keys replaced.
pub(crate) fn body(name: &str, changes: Value) -> Value {
    let mut body = json!({
        "name": name,
        "cron_expression": "CRON_TZ=Europe/Berlin 7 9 * * 1-5",
        "clear_mcp_connections": true,
        "job_config": job("Sort the issues."),
    });
    body.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    body
}

pub(crate) fn job(prompt: &str) -> Value {
    let message = json!({"role": "user", "content": prompt});
    json!({"ccr": {
        "environment_id": ENVIRONMENT_ID,
        "session_context": {
            "sources": [{"git_repository": {"url": "https://github.com/acme/widgets"}}],
            "allowed_tools": ["Read"],
        },
        "events": [{"data": {"uuid": "0c9d8e7f-6a5b-4c3d-9e2f-1a0b9c8d7e6f", "type": "user", "message": message}}],
    }})
}

pub(crate) fn wiki() -> Value {
    json!({"connector_uuid": WIKI_UUID, "name": "Team-Wiki", "url": "https://wiki.example.com/mcp"})
}

impl Service {
    pub(crate) fn with(bodies: impl IntoIterator<Item = Value>) -> Self {
        let mut service = Self::default();
        for body in bodies {
            let (status, reply) = service.create(&body);
            assert_eq!(status, 200, "{reply}");
        }
        service
    }

    /// With the usual routine under each of these names.
    pub(crate) fn named(names: &[&str]) -> Self {
        Self::with(names.iter().map(|name| body(name, json!({}))))
    }

    /// Every routine on one page, as the real tool never gives it.
    pub(crate) fn everything(&self) -> Value {
        json!({"data": self.triggers, "has_more": false})
    }

    /// The calls that were no mere reads.
    pub(crate) fn writes(&self) -> Vec<Value> {
        let is_read = |call: &&Value| call["action"] == "list" || call["action"] == "get";
        self.calls.iter().filter(|call| !is_read(call)).cloned().collect()
    }

    pub(crate) fn call(&mut self, input: &Value) -> (u16, Value) {
        self.calls.push(input.clone());
        let found = self.triggers.iter().position(|it| it["id"] == input["trigger_id"]);
        match (input["action"].as_str().unwrap_or_default(), found) {
            ("list", _) => {
                let page: Vec<_> = self.triggers.iter().take(PAGE).collect();
                (200, json!({"data": page, "has_more": self.triggers.len() > PAGE}))
            }
            ("get", Some(index)) => (200, json!({"trigger": self.triggers[index]})),
            ("get", None) => refusal(404, "not found"),
            _ if !self.failures.is_empty() => self.failures.pop_front().unwrap(),
            ("create", _) => self.create(&input["body"]),
            ("update", Some(index)) => {
                self.save(index, self.triggers[index].clone(), &input["body"])
            }
            ("run", Some(_)) if input["body"].get("trigger_id").is_some() => {
                refusal(400, "extra input")
            }
            ("run", Some(index)) => {
                (200, json!({"trigger": self.triggers[index], "session_id": "cse_01Run"}))
            }
            _ => refusal(404, "not found"),
        }
    }

    fn create(&mut self, body: &Value) -> (u16, Value) {
        if !body["name"].is_string() || !body["job_config"].is_object() {
            return refusal(400, "name and job_config are required");
        }
        self.created += 1;
        let mail = json!({"connector_uuid": "00000000-0000-4000-8000-00000000000a", "name": "Mail", "url": "https://mail.example.com/mcp"});
        let blank = json!({
            "id": format!("trig_{:03}", self.created), "enabled": true, "ended_reason": "",
            "cron_expression": "", "run_once_at": "", "created_at": "2027-01-01T00:00:00.123456789Z",
            "mcp_connections": [wiki(), mail],
        });
        let mut body = body.clone();
        if self.attaches_all_on_create {
            (body["clear_mcp_connections"], body["mcp_connections"]) = (false.into(), Value::Null);
        }
        self.save(self.triggers.len(), blank, &body)
    }

    fn save(&mut self, index: usize, mut trigger: Value, body: &Value) -> (u16, Value) {
        // Each is replaced whole, and unknown keys are dropped.
        for key in ["name", "enabled", "cron_expression", "run_once_at", "job_config"] {
            body.get(key).inspect(|value| trigger[key] = (*value).clone());
        }
        if body["clear_mcp_connections"] == true {
            trigger["mcp_connections"] = json!([]);
        } else if body["mcp_connections"].as_array().is_some_and(|list| !list.is_empty()) {
            trigger["mcp_connections"] = body["mcp_connections"].clone();
        }
        for connection in trigger["mcp_connections"].as_array_mut().unwrap() {
            connection.as_object_mut().unwrap().entry("permitted_tools").or_insert(json!([]));
        }
        let tools = &mut trigger["job_config"]["ccr"]["session_context"]["allowed_tools"];
        if tools.as_array().is_none_or(Vec::is_empty) {
            *tools = json!(["preset:default", "Bash", "Read", "Write", "WebFetch"]);
        }
        let cron = trigger["cron_expression"].as_str().unwrap();
        if body["cron_expression"].is_string()
            && (cron == "0 * * * *" || cron.ends_with(" 0 * * * *"))
        {
            trigger["cron_expression"] =
                cron.replace("0 * * * *", &format!("{MINUTE_OF_SAVING} * * * *")).into();
        }
        trigger["next_run_at"] = match self.next_run(&trigger) {
            Ok(next) => next.into(),
            Err(reason) => return refusal(400, reason),
        };
        if trigger["enabled"] == true {
            trigger["ended_reason"] = "".into();
        }
        self.triggers.splice(index..self.triggers.len().min(index + 1), [trigger.clone()]);
        (200, json!({"trigger": trigger}))
    }

    fn next_run(&self, trigger: &Value) -> Result<String, &'static str> {
        let now: Timestamp = NOW.parse().unwrap();
        let [cron, once] =
            ["cron_expression", "run_once_at"].map(|key| trigger[key].as_str().unwrap());
        let (zone, cron) =
            match (cron.strip_prefix("CRON_TZ=").and_then(|it| it.split_once(' ')), once) {
                _ if cron.is_empty() && once.is_empty() => {
                    return Ok("0001-01-01T00:00:00Z".to_owned());
                }
                _ if cron.is_empty() => return Ok(once.to_owned()),
                (Some((zone, cron)), "") => (if self.ignores_zones { "UTC" } else { zone }, cron),
                (None, "") => ("UTC", cron),
                _ => return Err("conflicting fields"),
            };
        let cron: croner::Cron = cron.parse().map_err(|_| "cron cannot be parsed")?;
        let start = now.to_zoned_datetime(TimeZone::get(zone).map_err(|_| "unknown zone")?);
        let runs: Vec<_> = cron.iter_after(start).take(30).map(|run| run.timestamp()).collect();
        if runs.windows(2).any(|pair| pair[1].as_second() - pair[0].as_second() < 3600) {
            return Err("cron interval too short");
        }
        Ok((runs[0] + jiff::SignedDuration::from_secs(205)).to_string())
    }
}

fn refusal(status: u16, reason: &str) -> (u16, Value) {
    (
        status,
        json!({"error": {"type": "invalid_request_error", "message": "Refused", "reason": reason}}),
    )
}

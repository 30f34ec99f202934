//! The rules that every writing call must obey, whether a model or a plan made it.

use jiff::Timestamp;
use serde_json::Value;

use super::wire::{self, CLEAR_CONNECTORS, CONNECTORS, ENVIRONMENT, JOB, TOOLS};
use super::{github, messages};
use crate::error::Problem;
use crate::input::json;
use crate::schedule::{Part, Zone};
use crate::text;

const PROMPT: &str = "job_config.ccr.events[].data.message.content";

/// Where examples have placeholders. Other keys hold the service's own values.
const FILLED_IN: [&str; 9] = [
    "name",
    "mcp_connections[].connector_uuid",
    "mcp_connections[].name",
    "mcp_connections[].url",
    ENVIRONMENT,
    "job_config.ccr.session_context.sources[].git_repository.url",
    "job_config.ccr.session_context.allowed_tools[]",
    "job_config.ccr.session_context.model",
    "job_config.ccr.events[].data.uuid",
];

/// Everything that is wrong with this input of the `RemoteTrigger` tool.
pub(crate) fn violations(input: &Value, now: Timestamp) -> Vec<Problem> {
    // Models sometimes send an object as a string of JSON.
    let decoded = input["body"].as_str().map(|body| json::value_or_null(body.as_bytes()));
    let body = decoded.as_ref().unwrap_or(&input["body"]);
    match wire::text(input, "action") {
        "create" | "update" | "create_webhook_trigger"
            if decoded.is_some() && !body.is_object() =>
        {
            vec![Problem::new("`body` is text that holds no JSON object", "send an object")]
        }
        "create_webhook_trigger" => {
            // A substring search may well look for a tag such as `<!-- skip -->`.
            let clauses = wire::list(body, "filter.clauses").iter();
            let values = (clauses.filter(|clause| clause["op"] != "FILTER_OP_CONTAINS"))
                .flat_map(|clause| texts_at(clause, "values[]"));
            let unfilled = values.filter_map(|text| placeholder("filter.clauses[].values[]", text));
            github::check(body).err().into_iter().chain(unfilled).collect()
        }
        action @ ("create" | "update") => {
            let schedule = Vec::from_iter(require_possible_schedule(body, now).err());
            [omissions(body, action == "create"), schedule, unfilled(body)].concat()
        }
        _ => Vec::new(),
    }
}

/// The values that are still placeholders, and an environment that is left out.
pub(crate) fn unfilled(body: &Value) -> Vec<Problem> {
    let mut problems = Vec::new();
    for path in FILLED_IN {
        problems.extend(texts_at(body, path).iter().filter_map(|text| placeholder(path, text)));
    }
    problems.extend(messages::texts(body).iter().filter_map(|text| placeholder(PROMPT, text)));
    if body[JOB].is_object() && wire::text(body, ENVIRONMENT).is_empty() {
        let hint = format!("put the environment's id in {ENVIRONMENT}");
        problems.push(Problem::new("the service refuses a `job_config` with no environment", hint));
    }
    problems
}

/// Whether a whole value is a placeholder from an example, such as `<task>`.
pub(crate) fn is_placeholder(value: &str) -> bool {
    let inside = value.strip_prefix('<').and_then(|rest| rest.strip_suffix('>'));
    // Markdown puts a bare link in the same brackets.
    let is_label = |words: &str| {
        words.len() <= 100 && !words.contains(['<', '>', '\n']) && !words.contains("://")
    };
    inside.is_some_and(is_label)
        || ["AGENT_NAME", "CRON_EXPR", "ENVIRONMENT_ID", "PROMPT_HERE"].contains(&value)
}

fn placeholder(path: &str, text: &str) -> Option<Problem> {
    let is_sample_url =
        path.ends_with(".url") && (text.contains('<') || text.ends_with("/ORG/REPO"));
    (is_placeholder(text) || is_sample_url).then(|| {
        let message = format!("`{path}` is still the placeholder {}", text::cited(text));
        Problem::new(message, "put the real value there")
    })
}

/// Returns the texts at a path in which `[]` stands for each item of a list.
fn texts_at<'a>(json: &'a Value, path: &str) -> Vec<&'a str> {
    let Some((list, rest)) = path.split_once("[]") else { return vec![wire::text(json, path)] };
    let items = wire::list(json, list).iter();
    items.flat_map(|item| texts_at(item, rest.trim_start_matches('.'))).collect()
}

/// Returns what the body leaves out, and the service would then drop or fill with too much.
fn omissions(body: &Value, is_create: bool) -> Vec<Problem> {
    let mut problems = Vec::new();
    let mut deny = |message: &str, hint: &str| problems.push(Problem::new(message, hint));
    if messages::texts(body).is_empty() && messages::copied_prompt(body).is_none() {
        let resend = format!(
            "get the routine, and send its whole `job_config` back with the prompt in {PROMPT}"
        );
        if is_create {
            deny("the routine would have no prompt", &format!("put it in {PROMPT}"));
        } else if body.get(JOB).is_some() {
            deny("`job_config` is replaced whole, and this one has no prompt", &resend);
        } else if let Some(key) = ["prompt", "events"].iter().find(|key| !body[key].is_null()) {
            deny(&format!("a top-level `{key}` may be dropped without an error"), &resend);
        }
    }
    let has_connector = wire::list(body, CONNECTORS).iter().any(Value::is_object);
    if is_create && !has_connector && body[CLEAR_CONNECTORS] != true {
        let hint = "list those that it needs in `mcp_connections`, or send `\"clear_mcp_connections\": true`";
        deny("with no connectors named, the service attaches all of the account's", hint);
    }
    // An update may be sending back the empty list that the routine has already.
    if is_create && wire::at(body, TOOLS).as_array().is_some_and(Vec::is_empty) {
        let hint = "list the tools that the task needs, such as `[\"Bash\", \"Read\"]`";
        deny("an empty `allowed_tools` gives the routine every tool", hint);
    }
    problems
}

fn require_possible_schedule(body: &Value, now: Timestamp) -> Result<(), Problem> {
    let once = wire::optional_text(body, "run_once_at").filter(|at| !at.starts_with(wire::NEVER));
    let (key, schedule) = match (wire::text(body, "cron_expression"), once) {
        ("", None) => return Ok(()),
        (cron, None) => ("cron_expression", Part::from_service(cron).map(drop)),
        ("", Some(once)) => {
            let message =
                format!("`run_once_at` is {}, which is no exact time", text::cited(&once));
            let hint = "give RFC 3339 in UTC, such as 2027-03-05T08:00:00Z";
            let at = once.parse().map_err(|_| Problem::new(message, hint))?;
            ("run_once_at", Part::once(at, &Zone::utc()).require_upcoming(now))
        }
        _ => {
            let message = "a routine cannot have both `cron_expression` and `run_once_at`";
            return Err(Problem::new(message, "send one of them"));
        }
    };
    schedule.map_err(|refusal| Problem::from(refusal).about(format!("`{key}`")))
}

//! What happens in a headless turn, read from Claude Code's `stream-json` output.

use serde_json::Value;

use crate::input::json;
use crate::{redact, text};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum Event {
    Init(Session),
    /// A piece of the [`Event::Text`] that is being written.
    TextDelta(String),
    Text(String),
    /// The call as the model made it. If a permission `Decision` replaces the input,
    /// that does not show here.
    ToolUse(ToolCall),
    ToolResult(ToolResult),
    /// The model could not be reached, and Claude Code will try again.
    Retry,
    /// Nothing has happened for a moment, so the caller may show progress or give up.
    Idle,
    /// The model used up its `--max-turns`. A failed [`Event::Finished`] follows.
    OutOfTurns,
    /// This is always the last event. Claude Code has exited by now.
    Finished(TurnResult),
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Session {
    pub(crate) id: String,
    pub(crate) tools: Vec<String>,
    /// Where the session's API key came from, if it uses one.
    pub(super) api_key_source: Option<String>,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolCall {
    /// The `tool_use_id`, which links a call to its permission request and to its result.
    pub(crate) id: String,
    pub(crate) tool: String,
    pub(crate) input: Value,
}

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct ToolResult {
    pub(crate) call_id: String,
    pub(crate) is_error: bool,
    /// What the model was shown, which is only a preview of a long result.
    pub(crate) text: String,
    /// The `tool_use_result`, in the tool's own shape, or null.
    pub(crate) structured: Value,
}

/// How a turn ended. The error is Claude Code's own explanation.
pub(crate) type TurnResult = Result<(), String>;

impl Event {
    /// Reads one message of the stream. The format grows with every release, so whatever is unknown
    /// is ignored.
    pub(super) fn parse(line: &[u8]) -> Vec<Self> {
        let message = json::value_or_null(line);
        let blocks = json::items(&message["message"]["content"]).iter();
        // A subagent's text is for the agent, and an API error is repeated in the result.
        let is_for_user = message["parent_tool_use_id"].is_null() && message["error"].is_null();
        let (delta, key_source) = (&message["event"]["delta"], message["apiKeySource"].as_str());
        match (message["type"].as_str(), message["subtype"].as_str()) {
            (Some("system"), Some("init")) => vec![Self::Init(Session {
                id: string(&message["session_id"]),
                tools: json::items(&message["tools"]).iter().map(string).collect(),
                api_key_source: key_source.filter(|source| *source != "none").map(Into::into),
            })],
            (Some("system"), Some("api_retry")) => vec![Self::Retry],
            (Some("stream_event"), _) if is_for_user && delta["type"] == "text_delta" => {
                vec![Self::TextDelta(string(&delta["text"]))]
            }
            (Some("assistant"), _) => blocks
                .filter_map(|block| match block["type"].as_str()? {
                    "text" if is_for_user => Some(Self::Text(string(&block["text"]))),
                    "tool_use" => Some(Self::ToolUse(ToolCall {
                        id: string(&block["id"]),
                        tool: string(&block["name"]),
                        input: block["input"].clone(),
                    })),
                    _ => None,
                })
                .collect(),
            (Some("user"), _) => blocks
                .filter(|block| block["type"] == "tool_result")
                .map(|block| ToolResult {
                    call_id: string(&block["tool_use_id"]),
                    is_error: block["is_error"] == true,
                    text: json::content_text(&block["content"]),
                    structured: message["tool_use_result"].clone(),
                })
                .map(Self::ToolResult)
                .collect(),
            (Some("result"), Some("error_max_turns")) => {
                vec![Self::OutOfTurns, Self::Finished(outcome(&message))]
            }
            (Some("result"), _) => vec![Self::Finished(outcome(&message))],
            _ => Vec::new(),
        }
    }
}

fn outcome(result: &Value) -> TurnResult {
    // A result after an API failure also has the subtype `success`, so the subtype alone proves
    // nothing.
    let subtype = result["subtype"].as_str().unwrap_or("success");
    if result["is_error"] != true && subtype == "success" {
        return Ok(());
    }
    let reasons = json::items(&result["errors"]).iter().chain([&result["result"]]);
    let reason = reasons.filter_map(Value::as_str).find(|reason| !reason.is_empty());
    let unexplained = if subtype == "success" { "it gave no reason" } else { subtype };
    failure(reason.unwrap_or(&unexplained.replace('_', " ")))
}

/// Keeps every line of the message, since the first may be only a heading or a warning.
pub(super) fn failure(message: &str) -> TurnResult {
    let message = message.trim();
    let unlabelled = ["Error: ", "error: "].iter().find_map(|label| message.strip_prefix(label));
    Err(text::shortened(&redact::secrets(unlabelled.unwrap_or(message)), 1000).into_owned())
}

fn string(value: &Value) -> String {
    value.as_str().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    fn parse(message: &Value) -> Vec<Event> {
        Event::parse(message.to_string().as_bytes())
    }

    #[test]
    fn a_failure_is_read_from_the_flag_or_the_subtype() {
        for (mut result, reason) in [
            (json!({"subtype": "success", "is_error": true, "result": "API Error"}), "API Error"),
            (json!({"subtype": "error_during_execution", "errors": ["No session"]}), "No session"),
            (json!({"subtype": "error_max_turns", "is_error": false}), "error max turns"),
            (json!({"is_error": true, "result": ""}), "it gave no reason"),
        ] {
            result["type"] = "result".into();
            let failure = Event::Finished(Err(reason.to_owned()));
            assert_eq!(parse(&result).last(), Some(&failure));
        }
    }

    #[test]
    fn half_an_emoji_does_not_lose_its_line() {
        let line =
            br#"{"type":"result","is_error":true,"result":"\ud83d\ud83d\ude00\ude00\\ud83d"}"#;
        let reason = "\u{fffd}😀\u{fffd}\\ud83d".to_owned();
        assert_eq!(Event::parse(line), [Event::Finished(Err(reason))]);
    }

    #[test]
    fn what_is_not_meant_for_the_user_is_passed_over() {
        let said = json!({"content": [{"type": "text", "text": "a"}]});
        for message in [
            json!({"type": "assistant", "message": said, "parent_tool_use_id": "toolu_1"}),
            json!({"type": "assistant", "message": said, "error": "unknown"}),
            json!({"type": "user", "message": said}),
            json!({"type": "something_new"}),
            json!([1]),
        ] {
            assert_eq!(parse(&message), []);
        }
        assert_eq!(Event::parse(b"not JSON \xff"), []);
    }
}

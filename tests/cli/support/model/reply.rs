//! What the mock model says, in each API's shape.

use httpmock::HttpMockResponse;
use serde_json::{Value, json};

use super::{Api, Request};

#[derive(Clone, Debug)]
pub(crate) enum Reply {
    Says(Content),
    Fails { status: u16, message: String },
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Text(String),
    Call { tool: String, input: Value },
}

impl Reply {
    pub(crate) fn text(text: impl Into<String>) -> Self {
        Self::Says(Content::Text(text.into()))
    }

    pub(crate) fn call(tool: impl Into<String>, input: Value) -> Self {
        Self::Says(Content::Call { tool: tool.into(), input })
    }

    /// Clients retry, even a 400, so one of these seldom ends a turn.
    pub(crate) fn error(status: u16, message: impl Into<String>) -> Self {
        Self::Fails { status, message: message.into() }
    }

    pub(super) fn to(&self, request: &Request, is_streamed: bool) -> HttpMockResponse {
        let content = match self {
            Self::Says(content) => content,
            Self::Fails { status, message } => return failure(*status, message),
        };
        let id = format!("{:016x}", fastrand::u64(..));
        let (whole, events) = match request.api {
            Api::Anthropic => content.as_message(&id, &request.body["model"]),
            Api::OpenAi => content.as_response(&id),
            Api::Gemini => content.as_candidate(&id),
        };
        if is_streamed { event_stream(&events) } else { json(200, &whole) }
    }
}

/// Each gives the whole body, and the same as a stream of events.
impl Content {
    fn as_message(&self, id: &str, model: &Value) -> (Value, Vec<Value>) {
        let (block, opening, delta, stop_reason) = match self {
            Self::Text(text) => (
                json!({"type": "text", "text": text}),
                json!({"type": "text", "text": ""}),
                json!({"type": "text_delta", "text": text}),
                "end_turn",
            ),
            Self::Call { tool, input } => {
                let id = format!("toolu_{id}");
                (
                    json!({"type": "tool_use", "id": id, "name": tool, "input": input}),
                    json!({"type": "tool_use", "id": id, "name": tool, "input": {}}),
                    json!({"type": "input_json_delta", "partial_json": input.to_string()}),
                    "tool_use",
                )
            }
        };
        let usage = json!({"input_tokens": 1, "output_tokens": 1});
        let message = |content: Value, stop_reason: Option<&str>| {
            json!({
                "id": format!("msg_{id}"), "type": "message", "role": "assistant", "model": model,
                "content": content, "stop_reason": stop_reason, "usage": usage,
            })
        };
        let events = vec![
            json!({"type": "message_start", "message": message(json!([]), None)}),
            json!({"type": "content_block_start", "index": 0, "content_block": opening}),
            json!({"type": "content_block_delta", "index": 0, "delta": delta}),
            json!({"type": "content_block_stop", "index": 0}),
            json!({"type": "message_delta", "delta": {"stop_reason": stop_reason}, "usage": usage}),
            json!({"type": "message_stop"}),
        ];
        (message(json!([block]), Some(stop_reason)), events)
    }

    fn as_response(&self, id: &str) -> (Value, Vec<Value>) {
        let item = match self {
            Self::Text(text) => json!({
                "type": "message", "id": format!("msg_{id}"), "role": "assistant",
                "content": [{"type": "output_text", "text": text}],
            }),
            Self::Call { tool, input } => {
                // Codex groups an MCP server's tools, which a test names as `group.tool`.
                let (namespace, name) = tool.split_once('.').unzip();
                json!({
                    "type": "function_call", "call_id": format!("call_{id}"),
                    "namespace": namespace, "name": name.unwrap_or(tool),
                    "arguments": input.to_string(),
                })
            }
        };
        let response = json!({
            "id": format!("resp_{id}"), "status": "completed", "output": [item],
            "usage": {"input_tokens": 1, "output_tokens": 1, "total_tokens": 2},
        });
        let events = vec![
            json!({"type": "response.created", "response": {"id": response["id"]}}),
            json!({"type": "response.output_item.done", "output_index": 0, "item": item}),
            json!({"type": "response.completed", "response": response}),
        ];
        (response, events)
    }

    fn as_candidate(&self, id: &str) -> (Value, Vec<Value>) {
        let part = match self {
            Self::Text(text) => json!({"text": text}),
            Self::Call { tool, input } => {
                json!({"functionCall": {"id": id, "name": tool, "args": input}})
            }
        };
        let content = json!({"role": "model", "parts": [part]});
        let response = json!({
            "candidates": [{"index": 0, "finishReason": "STOP", "content": content}],
            "usageMetadata": {"promptTokenCount": 1, "candidatesTokenCount": 1},
        });
        (response.clone(), vec![response])
    }
}

pub(super) fn json(status: u16, body: &Value) -> HttpMockResponse {
    response(status, "application/json", body.to_string())
}

pub(super) fn failure(status: u16, message: &str) -> HttpMockResponse {
    json(status, &json!({"type": "error", "error": {"type": "api_error", "message": message}}))
}

fn event_stream(events: &[Value]) -> HttpMockResponse {
    let frame = |event: &Value| match event["type"].as_str() {
        Some(name) => format!("event: {name}\ndata: {event}\n\n"),
        None => format!("data: {event}\n\n"),
    };
    response(200, "text/event-stream", events.iter().map(frame).collect())
}

fn response(status: u16, content_type: &str, body: String) -> HttpMockResponse {
    HttpMockResponse::builder()
        .status(status)
        .header("content-type", content_type)
        .body(body)
        .build()
}

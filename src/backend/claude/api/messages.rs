//! A routine's user messages, which the service holds among the job's events. The last is its prompt.

use serde_json::{Value, json};
use uuid::Uuid;

use super::wire::{self, EVENTS};
use crate::digest;
use crate::input::json::{content_text, items};

/// Returns a prompt in the form that is compared, since editors and git change its ends and line ends.
pub(crate) fn normalize_prompt(prompt: &str) -> String {
    Vec::from_iter(prompt.trim().split('\n').map(|line| line.trim_end_matches('\r'))).join("\n")
}

pub(super) fn texts(body: &Value) -> Vec<String> {
    wire::list(body, EVENTS).iter().filter_map(|event| user_text(&event["data"])).collect()
}

/// Returns the prompt from one of the newer shapes that the service keeps beside `job_config`.
pub(super) fn copied_prompt(reply: &Value) -> Option<String> {
    let mut requested = wire::list(reply, "session_request.events").iter();
    let derived =
        wire::optional_text(reply, "derived_state.prompt").map(|text| normalize_prompt(&text));
    derived.or_else(|| requested.find_map(|event| user_text(&event["payload"])))
}

/// Gives the events these messages, and keeps all else in them. Messages are added and removed at
/// the front, so that the prompt stays in its event. New events get their ids from `event_id`.
pub(super) fn set_texts(events: &mut Value, texts: &[&String], event_id: Uuid) {
    let mut list = items(events).to_vec();
    let count = list.iter().filter(|event| is_message(event)).count();
    let first = list.iter().position(is_message).unwrap_or(list.len());
    list.splice(first..first, (count..texts.len()).map(|_| message_slot()));
    let surplus = count.saturating_sub(texts.len());
    list.extract_if(.., |event| is_message(event)).take(surplus).for_each(drop);
    let messages = list.iter_mut().rev().filter(|event| is_message(event));
    for (number, (event, text)) in messages.zip(texts.iter().rev()).enumerate() {
        let old = user_text(&event["data"]);
        if old.is_none() {
            let derived = || digest::uuid(&format!("{event_id}{number}{text}"));
            let mut data = new_data(if number == 0 { event_id } else { derived() });
            wire::merge(&mut data, &event["data"]);
            event["data"] = data;
        }
        if old.as_ref() != Some(text) {
            replace_text(&mut event["data"]["message"]["content"], text);
        }
    }
    *events = list.into();
}

/// Returns the event without a message's text, and without what [`set_texts`] gives every message.
pub(super) fn outline(event: &Value) -> Value {
    let (mut outline, usual) = (event.clone(), new_data(Uuid::nil()));
    if let Some(Value::Object(data)) = outline.get_mut("data").filter(|_| is_message(event)) {
        data.retain(|key, value| key != "uuid" && usual.get(key) != Some(value));
        let Some(Value::Object(message)) = data.get_mut("message") else { return outline };
        message.insert("role".to_owned(), "user".into());
        let mut blocks = message.shift_remove("content").unwrap_or_default();
        replace_text(&mut blocks, "");
        let objects = blocks.as_array_mut().into_iter().flatten().filter_map(Value::as_object_mut);
        objects.for_each(|block| _ = block.shift_remove("text"));
        if items(&blocks).iter().any(|block| *block != json!({"type": "text"})) {
            message.insert("content".to_owned(), blocks);
        }
    }
    outline
}

fn new_data(id: Uuid) -> Value {
    json!({"uuid": id, "session_id": "", "type": "user", "parent_tool_use_id": null})
}

/// Returns the event that stands for a message in an [`outline`]. [`set_texts`] fills in its text.
pub(super) fn message_slot() -> Value {
    json!({"data": {"message": {"role": "user"}}})
}

/// Whether it is a user message with text, or a slot for one.
fn is_message(event: &Value) -> bool {
    let (message, content) = (&event["data"]["message"], wire::at(event, "data.message.content"));
    let is_empty_text = |block: &Value| block["type"] == "text" && block["text"].is_null();
    let is_slot = content.is_null() || items(content).iter().any(is_empty_text);
    message["role"] == "user" && is_slot || user_text(&event["data"]).is_some()
}

fn user_text(data: &Value) -> Option<String> {
    let text = normalize_prompt(&content_text(&data["message"]["content"]));
    let is_from_user = matches!(wire::text(data, "message.role"), "user" | "");
    (is_from_user && !text.is_empty()).then_some(text)
}

/// The first text block gets the text, later ones go, and blocks of other kinds stay.
fn replace_text(content: &mut Value, text: &str) {
    let is_text = |block: &Value| block["text"].is_string() || block["type"] == "text";
    match (items(content).iter().position(is_text), content) {
        (Some(first), Value::Array(blocks)) => {
            blocks[first]["text"] = text.into();
            blocks.extract_if(first + 1.., |block| is_text(block)).for_each(drop);
        }
        (_, content) => *content = text.into(),
    }
}

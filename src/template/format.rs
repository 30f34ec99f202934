//! The shapes in which a prompt is printed.

use std::path::PathBuf;

use anyhow::{Result, bail, ensure};
use serde_json::{Map, Value, json};

use super::conversation::{Block, Conversation, Role};
use super::media::{REQUEST_LIMIT, Sources};
use crate::error::Problem;
use crate::input::front_matter::Property;
use crate::system::file::size;
use crate::warning::{Code, Warning};

/// The Messages API refuses a request with more of either.
const MAX_CACHE_POINTS: usize = 4;
const MAX_IMAGES: usize = 600;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, clap::ValueEnum)]
pub(crate) enum Format {
    /// A JSON list of text content blocks
    #[default]
    Blocks,
    /// The prompt alone
    Text,
    /// One user message, for `claude -p --input-format stream-json`
    StreamJson,
    /// A request body for the Messages API, with roles, images and PDFs
    Messages,
}

pub(crate) struct Formatted {
    pub(crate) text: String,
    pub(crate) warnings: Vec<Warning>,
    /// The files that it holds.
    pub(crate) attachments: Vec<PathBuf>,
}

/// Only [`Format::Messages`] needs the other `fields` of a request, and the `sources` of files.
pub(super) fn write(
    prompt: Conversation,
    format: Format,
    fields: Map<String, Value>,
    sources: &Sources,
) -> Result<String> {
    let blocks = |prompt: Conversation| {
        let block = |block: Block| cached(block.is_cached, text_block(block.text));
        prompt.joined().map(|blocks| Value::from_iter(blocks.into_iter().map(block)))
    };
    let json = match format {
        Format::Text => return Ok(prompt.into_text()?),
        Format::Blocks => blocks(prompt)?,
        Format::StreamJson => {
            json!({"type": "user", "message": {"role": "user", "content": blocks(prompt)?}})
        }
        Format::Messages => messages(prompt, fields, sources)?,
    };
    Ok(serde_json::to_string(&json)? + "\n")
}

fn messages(
    prompt: Conversation,
    mut body: Map<String, Value>,
    sources: &Sources,
) -> Result<Value> {
    let (mut system, mut messages) = (Vec::new(), Vec::new());
    let (mut images, mut bytes) = (0, 0);
    for mut turn in prompt.turns {
        turn.trim_end();
        let (role, mut content) = (turn.role.unwrap_or(Role::User), Vec::new());
        for Block { text, media, is_cached } in turn.blocks {
            bytes += text.len();
            let block = match media {
                None => text_block(text),
                Some(file) if role == Role::User => sources.read(&file)?,
                Some(_) => bail!(Problem::new(
                    format!("the API takes no file in a part for `{role}`"),
                    "move it after `{{ role(\"user\") }}`",
                )),
            };
            images += usize::from(block["type"] == "image");
            bytes += block["source"]["data"].as_str().map_or(0, str::len);
            if images > MAX_IMAGES || bytes > REQUEST_LIMIT {
                let limit = size(REQUEST_LIMIT);
                let message = format!("the API takes at most {MAX_IMAGES} images and {limit}");
                bail!(Problem::new(message, "spread the files over several requests"));
            }
            content.push(cached(is_cached, block));
        }
        match turn.role {
            None | Some(Role::System) if content.is_empty() => {}
            Some(Role::System) if messages.is_empty() => system.extend(content),
            Some(Role::System) => bail!(Problem::new(
                "a part for `system` follows a message",
                "put it first; text before any `role()` is the user's",
            )),
            // Leaving it out would turn the example answer before it into the start of the reply.
            _ if content.is_empty() => bail!(Problem::new(
                format!("a part for `{role}` is empty, which the API refuses"),
                "give it text, or put its `role()` inside the condition",
            )),
            _ => {
                let fields = [("role", role.to_string().into()), ("content", Value::from(content))];
                messages.push(Value::from_iter(fields));
            }
        }
    }
    let hint = "write one after `{{ role(\"user\") }}`";
    ensure!(!messages.is_empty(), Problem::new("the API needs a message", hint));
    if !system.is_empty() {
        body.insert("system".into(), system.into());
    }
    body.insert("messages".into(), messages.into());
    Ok(body.into())
}

/// Reads the front matter's `api`.
pub(super) fn api_fields(api: &Property) -> Result<Map<String, Value>, Problem> {
    let Value::Object(fields) = api.data() else {
        return Err(api.problem("must be a mapping", "write `api: {model: …, max_tokens: 1024}`"));
    };
    match ["system", "messages"].into_iter().find(|key| fields.contains_key(*key)) {
        Some(key) => {
            let hint = "write that text below the front matter, after `{{ role(…) }}`";
            Err(api.problem(format!("may not hold `{key}`"), hint))
        }
        None => Ok(fields.clone()),
    }
}

/// Refuses too many cache points, and warns of none.
pub(super) fn check_cache_points(prompt: &Conversation) -> Result<Option<Warning>, Problem> {
    match prompt.blocks().filter(|block| block.is_cached).count() {
        0 => {
            let message =
                "--cache is ignored, because no text comes before a `{{ cache_point() }}`";
            Ok(Some(Warning::new(Code::FlagIgnored, message)))
        }
        1..=MAX_CACHE_POINTS => Ok(None),
        count => Err(Problem::new(
            format!("it has {count} cache points, and the API takes at most {MAX_CACHE_POINTS}"),
            "keep those that follow the longest parts that stay the same",
        )),
    }
}

fn text_block(text: String) -> Value {
    Value::from_iter([("type", "text".to_owned()), ("text", text)])
}

fn cached(is_cached: bool, mut block: Value) -> Value {
    if is_cached {
        block["cache_control"] = json!({"type": "ephemeral"});
    }
    block
}

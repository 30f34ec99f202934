//! The routines service, reached through the user's own Claude Code and never with a token.

mod apply;

use anyhow::{Context as _, Result};
use serde_json::{Value, json};

use crate::claude::{Claude, ToolResult};
use crate::error::{Exit, Problem};
use crate::routine::{Call, Live, Reply, Trigger, TriggerId};
use crate::system::terminal;
use crate::text;

pub(crate) use self::apply::Apply;

pub(crate) struct Service(pub(crate) Claude);

impl Service {
    /// The tool lists only 20, so each of `wanted` that the list may have left out is fetched.
    pub(crate) fn read(&self, wanted: impl IntoIterator<Item = TriggerId>) -> Result<Live> {
        self.list_and_fetch(wanted).map_err(|error| {
            let problem = Problem::of(&error).at("cannot read the live routines");
            problem.with_exit(Exit::AccountUnreadable).into()
        })
    }

    fn list_and_fetch(&self, wanted: impl IntoIterator<Item = TriggerId>) -> Result<Live> {
        let mut live = Live::default();
        let list = self.deliver(&Call::List, &mut || Ok(()))?;
        match reply_in(&list) {
            Ok(reply) => live.add(reply)?,
            Err(problem) if list.is_error => return Err(problem.into()),
            Err(problem) => terminal::warn(format!("going on without the list: {problem}")),
        }
        let summaries = live.triggers().filter(|it| !it.is_whole()).map(|it| it.id.clone());
        let mut ids: Vec<_> = summaries.collect();
        ids.extend(wanted.into_iter().filter(|id| live.get(id).is_none() && !live.lacks(id)));
        for id in ids {
            match self.call(&Call::Get { trigger_id: id.clone() }, &mut || Ok(()))? {
                reply if reply.status == 404 => live.mark_not_found(id),
                reply => live.add(reply)?,
            }
        }
        Ok(live)
    }

    /// Starts a run, and gives the link to its session if the reply has one.
    pub(crate) fn run(&self, id: &TriggerId) -> Result<Option<String>> {
        let reply = self.call(&Call::Run { trigger_id: id.clone() }, &mut || Ok(()))?;
        let session =
            |id: &str| format!("https://claude.ai/code/{}", id.replacen("cse_", "session_", 1));
        Ok(reply.into_body()?["session_id"].as_str().filter(|id| !id.is_empty()).map(session))
    }

    fn get(&self, id: &TriggerId) -> Result<Trigger> {
        trigger_in(self.call(&Call::Get { trigger_id: id.clone() }, &mut || Ok(()))?)
    }

    fn call(&self, call: &Call, before_sending: &mut dyn FnMut() -> Result<()>) -> Result<Reply> {
        Ok(reply_in(&self.deliver(call, before_sending)?)?)
    }

    fn deliver(
        &self,
        call: &Call,
        before_sending: &mut dyn FnMut() -> Result<()>,
    ) -> Result<ToolResult> {
        self.0.deliver(&json!(call), call.activity(), before_sending)
    }
}

/// The whole result comes first, since the model may be shown only a preview.
fn reply_in(result: &ToolResult) -> Result<Reply, Problem> {
    let whole = &result.whole;
    let blocks = [whole, &whole["content"]].into_iter().filter_map(Value::as_array).flatten();
    let texts = whole.as_str().into_iter().chain(blocks.filter_map(|block| block["text"].as_str()));
    let whole_text = texts.collect::<Vec<_>>().join("\n");
    let from_text = |text: &str| {
        Reply::from_text(text)
            .or_else(|| Reply::from_fields(&crate::json::value_or_null(text.as_bytes())))
    };
    let reply = Reply::from_fields(whole)
        .or_else(|| from_text(&whole_text))
        .or_else(|| from_text(&result.text));
    reply.ok_or_else(|| {
        Problem::new(
            format!("the tool's result is not a whole reply: {}", text::cited(&result.text)),
            "`schedule-prompt routines list` shows what the service has now",
        )
    })
}

fn trigger_in(reply: Reply) -> Result<Trigger> {
    Trigger::from_json(reply.into_body()?).with_context(|| {
        Problem::new(
            "the service's reply holds no routine",
            "run `routines plan` to see what it has",
        )
    })
}

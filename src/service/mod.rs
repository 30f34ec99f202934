//! The routines service, reached through the user's own Claude Code and never with a token.

mod apply;
mod tool_result;

use anyhow::{Context as _, Result};
use serde_json::json;

pub(crate) use self::apply::Apply;
use self::tool_result::reply_in;
use crate::claude::{Claude, ToolResult};
use crate::error::{Exit, Problem};
use crate::routine::{Call, Live, Reply, Trigger, TriggerId};
use crate::system::terminal;

pub(crate) struct Service {
    pub(crate) claude: Claude,
}

impl Service {
    /// The tool lists only 20, so each of `wanted` that the list may have left out is fetched.
    pub(crate) fn live(&self, wanted: impl IntoIterator<Item = TriggerId>) -> Result<Live> {
        self.list().and_then(|live| self.fill_in(live, wanted)).map_err(|error| {
            let problem = Problem::of(&error).at("cannot read the live routines");
            problem.with_exit(Exit::AccountUnreadable).into()
        })
    }

    /// Starts a run, and gives the link to its session if the reply has one.
    pub(crate) fn run(&self, id: &TriggerId) -> Result<Option<String>> {
        let if_unsure = format!("look for the run at {} before you start another", id.link());
        let reply = self.write(&Call::Run { trigger_id: id.clone() }, &if_unsure, || Ok(()))?;
        let session =
            |id: &str| format!("https://claude.ai/code/{}", id.replacen("cse_", "session_", 1));
        Ok(reply.into_body()?["session_id"].as_str().filter(|id| !id.is_empty()).map(session))
    }

    /// A list too long for the tool to return counts as an empty, partial one.
    fn list(&self) -> Result<Live> {
        let (mut live, result) = (Live::default(), self.read(&Call::List)?);
        match reply_in(&result) {
            Ok(reply) => live.add(reply)?,
            Err(problem) if result.is_error => return Err(problem.into()),
            Err(problem) => terminal::warn(format!("going on without the list: {problem}")),
        }
        Ok(live)
    }

    fn fill_in(&self, mut live: Live, wanted: impl IntoIterator<Item = TriggerId>) -> Result<Live> {
        let summaries = live.triggers().filter(|it| !it.is_whole()).map(|it| it.id.clone());
        let unlisted = wanted.into_iter().filter(|id| live.get(id).is_none() && !live.lacks(id));
        for id in summaries.chain(unlisted).collect::<Vec<_>>() {
            match reply_in(&self.read(&Call::Get { trigger_id: id.clone() })?)? {
                reply if reply.status == 404 => live.mark_not_found(id),
                reply => live.add(reply)?,
            }
        }
        Ok(live)
    }

    fn get(&self, id: &TriggerId) -> Result<Trigger> {
        trigger_in(reply_in(&self.read(&Call::Get { trigger_id: id.clone() })?)?)
    }

    fn read(&self, call: &Call) -> Result<ToolResult> {
        self.claude.deliver(&json!(call), call.activity(), &mut || Ok(()))
    }

    /// Gives a success or a refusal. Any other end of a call that went out leaves it in doubt, and
    /// is an error with `if_unsure` as its hint.
    fn write(
        &self,
        call: &Call,
        if_unsure: &str,
        mut before_sending: impl FnMut() -> Result<()>,
    ) -> Result<Reply> {
        let mut is_sent = false;
        let result = self.claude.deliver(&json!(call), call.activity(), &mut || {
            before_sending().inspect(|()| is_sent = true)
        });
        let reply = result.and_then(|result| Ok(reply_in(&result)?.if_definite()?));
        reply.map_err(|error| {
            let doubt = format!("the call may or may not have taken effect: {error:#}");
            if is_sent { Problem::new(doubt, if_unsure).into() } else { error }
        })
    }
}

fn trigger_in(reply: Reply) -> Result<Trigger> {
    Trigger::from_json(reply.into_body()?).with_context(|| {
        Problem::new(
            "the service's reply holds no routine",
            "run `routines plan` to see what it has",
        )
    })
}

//! Reading and writing routines, given a function that makes one call.

use std::collections::HashSet;

use anyhow::{Context as _, Result, ensure};

use super::{Call, NotAReply, Reply, Trigger, TriggerId, TriggerList, wire};
use crate::error::{Exit, Problem};
use crate::warning::{Code, Warning};

/// Runs at the last moment before a call goes out, and stops the call by failing.
pub(crate) type BeforeSending<'a> = &'a mut dyn FnMut() -> Result<()>;

type Transport<'a> = dyn Fn(&Call, BeforeSending) -> Result<Reply> + 'a;

pub(crate) struct Service<'a>(Box<Transport<'a>>);

impl<'a> Service<'a> {
    /// At 20 routines a page, this reaches 10,000.
    pub(crate) const ALL_PAGES: usize = 500;

    /// `call` must send its call at most once.
    pub(crate) fn new(call: impl Fn(&Call, BeforeSending) -> Result<Reply> + 'a) -> Self {
        Self(Box::new(call))
    }

    /// Lists up to `pages` pages. If that is not all, each of `wanted` that they lack is fetched.
    pub(crate) fn list(
        &self,
        pages: usize,
        wanted: impl IntoIterator<Item = TriggerId>,
    ) -> Result<TriggerList> {
        self.read_pages(pages).and_then(|list| self.fill_in(list, wanted)).map_err(|error| {
            let problem = Problem::of(&error).about("cannot read the live routines");
            problem.with_exit(Exit::AccountUnreadable).into()
        })
    }

    pub(crate) fn get(&self, id: &TriggerId) -> Result<Trigger> {
        self.read(&Call::Get { trigger_id: id.clone() })?.into_trigger()
    }

    /// Makes a writing call, and gives its success or refusal. If the call was sent and ended in
    /// any other way, its effect is unknown, and the error has `if_unsure` as its hint.
    pub(crate) fn write(
        &self,
        call: &Call,
        if_unsure: &str,
        mut before_sending: impl FnMut() -> Result<()>,
    ) -> Result<Reply> {
        let mut is_sent = false;
        let reply = self.0(call, &mut || before_sending().inspect(|()| is_sent = true));
        let reply = reply.and_then(|reply| {
            ensure!(reply.is_success() || reply.is_refusal(), reply.failure());
            Ok(reply)
        });
        reply.map_err(|error| {
            let message = format!("the call may or may not have taken effect: {error:#}");
            if is_sent { Problem::new(message, if_unsure).into() } else { error }
        })
    }

    pub(super) fn read(&self, call: &Call) -> Result<Reply> {
        self.0(call, &mut || Ok(()))
    }

    /// Gives `take` up to `limit` pages, for as long as it asks for more. Returns whether any is left.
    pub(super) fn page_through(
        &self,
        limit: usize,
        mut call: impl FnMut(Option<String>) -> Call,
        mut take: impl FnMut(Reply) -> Result<bool>,
    ) -> Result<bool> {
        let (mut cursors, mut cursor) = (HashSet::new(), None);
        for _ in 0..limit {
            let reply = self.read(&call(cursor))?;
            let is_last = reply.body["has_more"] == false;
            cursor = wire::optional_text(&reply.body, "next_cursor").filter(|_| !is_last);
            // A client that ignores cursors gives the same page again.
            if !cursors.insert(cursor.clone()) || !take(reply)? || cursor.is_none() {
                break;
            }
        }
        Ok(cursor.is_some())
    }

    fn read_pages(&self, limit: usize) -> Result<TriggerList> {
        let (mut list, mut pages) = (TriggerList::default(), 0);
        let call = |cursor| {
            pages += 1;
            Call::List { cursor }
        };
        let take = |page| Ok(list.add(page).map(|()| !list.is_complete)?);
        match self.page_through(limit, call, take) {
            // The page was too long for the tool to return.
            Err(error) if error.is::<NotAReply>() => {
                let message = format!("going on without the rest of the list: {error:#}");
                list.warnings.push(Warning::new(Code::PartialList, message));
            }
            result => _ = result?,
        }
        list.pages = pages;
        Ok(list)
    }

    /// Fetches each of `wanted` that the list may lack, and each routine that it only summarizes.
    pub(crate) fn fill_in(
        &self,
        mut list: TriggerList,
        wanted: impl IntoIterator<Item = TriggerId>,
    ) -> Result<TriggerList> {
        let summaries =
            list.iter().filter(|trigger| !trigger.has_job()).map(|trigger| trigger.id.clone());
        let unlisted = wanted.into_iter().filter(|id| list.get(id).is_none() && !list.lacks(id));
        for id in summaries.chain(unlisted).collect::<Vec<_>>() {
            match self.read(&Call::Get { trigger_id: id.clone() })? {
                reply if reply.status == 404 => list.mark_not_found(id),
                reply => list.add(reply)?,
            }
        }
        Ok(list)
    }
}

impl Reply {
    pub(crate) fn into_trigger(self) -> Result<Trigger> {
        let hint = "run `routines plan` to see what it has";
        let trigger = Trigger::from_json(self.into_body()?);
        trigger.context(Problem::new("the service's reply holds no routine", hint))
    }
}

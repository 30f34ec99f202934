//! Rendering a template for a call, and the tools `context` and `cron`.

use anyhow::{Result, bail};
use schemars::JsonSchema;
use serde::Deserialize;
use serde_json::json;

use super::tool::{Count, Documentation, Effect, Tool, WORDING};
use super::{ServedTemplate, Source};
use crate::context::Context;
use crate::error::Problem;
use crate::gather::{Gatherer, SharedReading, clock};
use crate::schedule::{Answer, Query};
use crate::skill::{self, Target};
use crate::system::program::Program;
use crate::template::{self, Template, Variables};

/// This holds no facts: a server lives for days, so each call reads the clock and its files anew.
pub(crate) struct Prompts {
    pub(crate) gatherer: Box<dyn Fn() -> Result<Gatherer> + Send + Sync>,
    pub(crate) runs_commands: bool,
    /// Whose prompt to serve, whatever the client calls itself.
    pub(crate) target: Option<Target>,
    pub(crate) account: SharedReading,
}

#[derive(Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub(super) struct PromptInput {
    request: String,
    /// Claude Code gives each argument one word or quoted phrase, and drops any beyond them. So a
    /// second one shows that `request` is not the whole.
    rest: Option<String>,
}

#[derive(Default, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
struct FactsInput {
    request: String,
    timezone: String,
}

#[derive(Deserialize, JsonSchema)]
#[serde(deny_unknown_fields)]
struct CronInput {
    schedule: String,
    #[serde(default)]
    timezone: String,
    #[serde(default)]
    count: Count<{ Answer::DEFAULT_COUNT }, { Answer::MAX_RUNS }>,
    #[serde(default)]
    utc: bool,
}

impl Prompts {
    pub(super) fn scheduling_tools(&'static self, source: Source) -> [Tool; 3] {
        [
            self.tool("render", &WORDING.tools["render"], source),
            Tool::built_in("context", Effect::Reads, |input| self.context(input)),
            Tool::built_in("cron", Effect::Reads, |input| self.cron(input)),
        ]
    }

    pub(super) fn tool(&'static self, name: &str, about: &Documentation, source: Source) -> Tool {
        let effect = if self.runs_commands { Effect::Runs } else { Effect::Reads };
        Tool::new(name, about, effect, move |input, caller| {
            let (template, variables) = self.prepare(&source, input, caller)?;
            Ok(template.render_variables(&variables)?)
        })
    }

    pub(super) fn get(
        &self,
        ServedTemplate { source, tool, .. }: &ServedTemplate,
        PromptInput { request, rest }: PromptInput,
        caller: Target,
    ) -> Result<String> {
        let request = if rest.is_none() { request } else { String::new() };
        let input = FactsInput { request, ..FactsInput::default() };
        let (template, variables) = self.prepare(source, input, caller)?;
        if rest.is_none() {
            return Ok(template.render_variables(&variables)?);
        }
        let prompt = (!template.inspects_request())
            .then(|| template.render_variables(&variables.with_request_to_follow()))
            .filter(|prompt| !prompt.as_ref().is_err_and(template::needs_request))
            .transpose()?;
        if prompt.is_none() && tool.is_none() {
            bail!(Problem::new(
                "this prompt depends on the request, and was given only its first word",
                "put the whole request in double quotes",
            ));
        }
        let prompt = prompt.as_deref().map(str::trim_end);
        Ok(template::wording("cut-request", json!({"prompt": prompt, "tool": tool})) + "\n")
    }

    fn prepare(
        &self,
        source: &Source,
        input: FactsInput,
        caller: Target,
    ) -> Result<(Template, Variables)> {
        let mut template = source.open()?;
        if self.runs_commands {
            template.run_commands();
        }
        let program = caller.program().unwrap_or_else(|_| Program::as_invoked());
        let variables = skill::live_variables(&template, &self.context(input)?, caller, program)?;
        Ok((template, variables))
    }

    fn context(&self, FactsInput { request, timezone }: FactsInput) -> Result<Context> {
        let mut gatherer = self.gatherer_in(&timezone)?;
        gatherer.sources.flags.request = Some(request).filter(|request| !request.trim().is_empty());
        gatherer.gather()?.into_context()
    }

    fn cron(&self, input: CronInput) -> Result<Answer> {
        let sources = self.gatherer_in(&input.timezone)?.sources;
        let (now, home) = (clock::now(&sources), clock::zone(&sources));
        let (typed, in_utc, count) = (&*input.schedule, input.utc, input.count.0.get());
        let query = Query { typed, home, in_utc, now, count };
        Ok(query.single().or_else(|_| query.any(None)).map_err(Problem::from)?)
    }

    fn gatherer_in(&self, timezone: &str) -> Result<Gatherer> {
        let mut gatherer = (self.gatherer)()?;
        if let Some(request) = &mut gatherer.account {
            request.shared = Some(self.account.clone());
        }
        if !timezone.trim().is_empty() {
            gatherer.sources.flags.timezone = Some(timezone.parse()?);
        }
        Ok(gatherer)
    }
}

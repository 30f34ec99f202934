//! The handlers for the protocol's requests.

use indexmap::IndexMap;
use rmcp::model::{
    CallToolRequestParams, CallToolResponse, GetPromptRequestParams, GetPromptResponse,
    GetPromptResult, Implementation, ListPromptsResult, ListToolsResult, PaginatedRequestParams,
    PromptMessage, Role, ServerCapabilities, ServerConfig,
};
use rmcp::service::RequestContext;
use rmcp::{ErrorData, RoleServer, ServerHandler};
use tokio::sync::Semaphore;

use super::tool::{self, Tool, WORDING};
use super::{Buffers, Prompts, ServedTemplate, Source};
use crate::error::{Explanation, Problem};
use crate::skill::Target;
use crate::system::program;

/// Each tool has a limit of its own, so that a stalled one blocks no other.
const CALLS_AT_ONCE: usize = 4;

pub(crate) struct Server {
    prompts: &'static Prompts,
    instructions: Option<String>,
    templates: IndexMap<String, ServedTemplate>,
    prompt_queue: Semaphore,
    tools: IndexMap<String, (&'static Tool, Semaphore)>,
}

impl Server {
    /// `scheduling` is the template behind the prompt `schedule`, and brings the scheduling tools.
    pub(crate) fn new(
        prompts: Prompts,
        scheduling: Option<Source>,
        own_templates: Vec<ServedTemplate>,
        buffers: Option<Buffers>,
    ) -> Self {
        // A call's thread may run until the process ends, so what it uses is never freed.
        let (prompts, buffers) = &*Box::leak(Box::new((prompts, buffers)));
        let instructions = scheduling.is_some().then(|| WORDING.instructions.clone());
        let mut tools = Vec::new();
        tools.extend(scheduling.iter().flat_map(|source| prompts.scheduling_tools(source.clone())));
        tools.extend(buffers.iter().flat_map(Buffers::tools));
        let mut templates = Vec::from_iter(scheduling.map(ServedTemplate::scheduling));
        for mut own in own_templates {
            own.tool.take_if(|name| tools.iter().any(|tool| tool.definition.name == *name));
            if let Some(name) = &own.tool {
                tools.push(prompts.tool(name, &own.documentation, own.source.clone()));
            }
            templates.push(own);
        }
        let queue = || Semaphore::new(CALLS_AT_ONCE);
        let tools =
            tools.leak().iter().map(|tool| (tool.definition.name.to_string(), (tool, queue())));
        let templates = templates.into_iter().map(|served| (served.name.clone(), served)).collect();
        Self { prompts, instructions, templates, prompt_queue: queue(), tools: tools.collect() }
    }

    /// Runs blocking work, such as gathering or tmux, on another thread, so that other requests
    /// still get answers.
    async fn work<T: Send + 'static>(
        &self,
        queue: &Semaphore,
        work: impl FnOnce() -> T + Send + 'static,
    ) -> Result<T, ErrorData> {
        self.prompts.account.forget_if_finished();
        let _turn = queue.acquire().await;
        tokio::task::spawn_blocking(work).await.map_err(|panic| internal_error(panic.into()))
    }

    /// Which agent is calling. It matters because only Claude Code can save a routine.
    fn caller(&self, context: &RequestContext<RoleServer>) -> Target {
        let name = context.client_info().map(|client| client.name).unwrap_or_default();
        self.prompts.target.unwrap_or_else(|| Target::of_mcp_client(&name))
    }
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        let capabilities = ServerCapabilities::builder().enable_prompts().enable_tools().build();
        let mut config = ServerConfig::new(capabilities);
        config.instructions.clone_from(&self.instructions);
        config.with_server_info(Implementation::new(program::NAME, env!("CARGO_PKG_VERSION")))
    }

    async fn list_prompts(
        &self,
        _: Option<PaginatedRequestParams>,
        context: RequestContext<RoleServer>,
    ) -> Result<ListPromptsResult, ErrorData> {
        let prompts =
            self.templates.values().map(|served| served.definition(self.caller(&context)));
        Ok(ListPromptsResult::with_all_items(prompts.collect()))
    }

    async fn get_prompt(
        &self,
        request: GetPromptRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<GetPromptResponse, ErrorData> {
        let served = find(&self.templates, "prompt", &request.name)?.clone();
        let input = tool::arguments(request.arguments).map_err(invalid_params)?;
        let (prompts, caller) = (self.prompts, self.caller(&context));
        let text = self.work(&self.prompt_queue, move || prompts.get(&served, input, caller));
        let text = text.await?.map_err(internal_error)?;
        // Gemini CLI reads only the first message.
        Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, text)]).into())
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        let tools = self.tools.values().map(|(tool, _)| tool.definition.clone());
        Ok(ListToolsResult::with_all_items(tools.collect()))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        let (tool, queue) = find(&self.tools, "tool", &request.name)?;
        let (tool, caller) = (*tool, self.caller(&context));
        Ok(self.work(queue, move || tool.call(request.arguments, caller)).await?.into())
    }
}

fn find<'a, T>(all: &'a IndexMap<String, T>, kind: &str, name: &str) -> Result<&'a T, ErrorData> {
    all.get(name).ok_or_else(|| {
        let known = Vec::from_iter(all.keys());
        invalid_params(Problem::unknown(&format!("there is no {kind}"), name, &known))
    })
}

fn invalid_params(problem: Problem) -> ErrorData {
    ErrorData::invalid_params(Explanation::plain(&problem.into()), None)
}

fn internal_error(error: anyhow::Error) -> ErrorData {
    ErrorData::internal_error(Explanation::plain(&error), None)
}

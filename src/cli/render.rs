//! `schedule-prompt render`

use std::mem;
use std::path::PathBuf;

use anyhow::{Result, bail};
use clap::ArgGroup;
use serde_json::json;

use super::prompt::{Prompt, PromptFlags};
use crate::claude::skill_hook::Invocation;
use crate::error::{Exit, Problem};
use crate::skill::{self, OUTPUT_LIMIT, Target};
use crate::system::file::{self, Slashed as _};
use crate::system::program::Program;
use crate::template::{self, Format};
use crate::ui::terminal;
use crate::warning::{Code, Warning};

#[derive(clap::Args)]
#[command(group = ArgGroup::new("live").requires("skill").conflicts_with_all(["request", "file"]))]
#[command(after_help = "Examples:
  schedule-prompt render \"every weekday at 9, triage new issues\"
  schedule-prompt render --account claude --format text
  schedule-prompt render --context facts.json -o prompt.json
  schedule-prompt render --template review.md --var team=web
  git diff | schedule-prompt render --template review.md --vars team.yaml --var-file diff=-
  schedule-prompt render --template ask.md --var shot=error.png --format messages
  schedule-prompt render --skill claude")]
pub(super) struct Args {
    /// The shape of the output
    #[arg(long, value_enum, default_value_t, ignore_case = true)]
    format: Format,

    /// Split the blocks at each `{{ cache_point() }}`, and mark those before one for caching
    #[arg(long, conflicts_with = "skill")]
    cache: bool,

    /// Write to this file, whole or not at all [default: stdout]
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    #[command(flatten)]
    prompt: PromptFlags,

    /// Print the text that a live skill gives this agent: claude, agents, gemini or plugin.
    /// It implies --keep-going, and shows no warnings
    #[arg(long, value_name = "TARGET", ignore_case = true, conflicts_with = "format")]
    #[arg(hide_possible_values = true, help_heading = LIVE)]
    skill: Option<Target>,

    /// The agent has the request, so the template may print it, but not inspect it
    #[arg(long, group = "live", help_heading = LIVE)]
    request_follows: bool,

    /// Act as Claude Code's hook for the skill NAME, and read the request from its input
    #[arg(long, value_name = "NAME", group = "live", conflicts_with = "output", help_heading = LIVE)]
    hook: Option<String>,
}

const LIVE: &str = "What a live skill passes";

impl Args {
    pub(super) fn run(mut self) -> Result<Exit> {
        self.prompt.facts.account.keep_going |= self.skill.is_some();
        if let (Some(name), Some(target)) = (&self.hook, self.skill) {
            return self.answer_hook(name, target).map(|()| Exit::Done);
        }
        let (text, prompt) = match self.skill {
            Some(target) => self.render_live(target, self.prompt.request()?)?,
            None => self.render()?,
        };
        match self.output.as_ref().filter(|path| !file::is_dash(path)) {
            Some(path) => {
                let target = file::real_path(path);
                let mut inputs = prompt.template.library.files().chain(prompt.inputs.clone());
                if path.is_file() && inputs.any(|input| file::real_path(&input) == target) {
                    let message = format!("{} is an input, and would be replaced", path.slashed());
                    bail!(Problem::usage(message, "name another file after `--output`"));
                }
                file::write(path, &text)?;
            }
            None => terminal::print(&text)?,
        }
        // The process is about to end, so freeing the compiled templates would only delay it.
        mem::forget(prompt);
        Ok(Exit::Done)
    }

    fn render(&self) -> Result<(String, Prompt)> {
        let mut prompt = self.prompt.load(self.prompt.request()?, terminal::warn)?;
        // Claude Code adds a one-hour mark after a stream-json message, and the API forbids a
        // five-minute mark before that.
        let is_cached = self.cache && matches!(self.format, Format::Blocks | Format::Messages);
        if self.cache && !is_cached {
            let message =
                "--cache is ignored, because only `blocks` and `messages` take cache marks";
            terminal::warn(&Warning::new(Code::FlagIgnored, message));
        }
        let formatted = prompt.template.render_as(self.format, is_cached, &prompt.context)?;
        formatted.warnings.iter().for_each(terminal::warn);
        prompt.inputs.extend(formatted.attachments);
        Ok((formatted.text, prompt))
    }

    fn render_live(&self, target: Target, request: Option<String>) -> Result<(String, Prompt)> {
        // An agent merges a skill's stderr into the prompt, so warnings are left out.
        let prompt = self.prompt.load(request, |_| {})?;
        let Prompt { template, context, .. } = &prompt;
        let mut variables =
            skill::live_variables(template, context, target, Program::as_invoked())?;
        if self.request_follows {
            variables = variables.with_request_to_follow();
        }
        let text = skill::render_live(template, &variables)?;
        // Claude Code saves a longer output in a file, and a Gemini CLI command takes any length.
        let (bytes, is_printed) = (text.len(), self.output.is_none() && self.hook.is_none());
        if is_printed && target == Target::Agents && bytes >= OUTPUT_LIMIT {
            bail!(Problem::new(
                format!("the prompt has {bytes} bytes, and an agent may cut it at {OUTPUT_LIMIT}"),
                "run this again with `--output FILE`, and read that whole file",
            ));
        }
        Ok((text, prompt))
    }

    /// Gives the model the prompt, if the hook is for the skill `name`.
    fn answer_hook(&self, name: &str, target: Target) -> Result<()> {
        let Some(call) = Invocation::read(name, target == Target::Plugin)? else { return Ok(()) };
        let rendered = self.render_live(target, Some(call.request.clone()));
        // Only this exit code makes Claude Code stop the skill, and show the error.
        let (prompt, _) = rendered.map_err(|error| Problem::of(&error).with_exit(Exit::Usage))?;
        let text = template::wording("skill-instructions", json!({"name": name, "prompt": prompt}));
        terminal::print_json(&call.answer(&text))
    }
}

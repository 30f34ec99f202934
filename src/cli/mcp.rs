//! `schedule-prompt mcp`

use std::io::{self, IsTerminal as _};
use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use super::flags::{CREATE_ELSEWHERE, FactFlags, ServerFlags};
use super::usage;
use crate::error::{Exit, Problem};
use crate::gather::SharedReading;
use crate::mcp::{self, Buffers, Prompts, ServedTemplate, Server, Source};
use crate::skill::Target;
use crate::system::file;
use crate::template::{self, Project, Template};
use crate::text;
use crate::ui::terminal;

#[derive(clap::Args)]
#[command(after_help = "Examples:
  claude mcp add --scope user schedule-prompt -- schedule-prompt mcp --account claude --keep-going
  codex mcp add schedule-prompt -- schedule-prompt mcp
  gemini mcp add --scope user schedule-prompt schedule-prompt -- mcp
  schedule-prompt mcp --template /home/me/prompts --shell
  schedule-prompt mcp --tmux --socket agents")]
#[command(mut_arg("create_environment", usage::refused(CREATE_ELSEWHERE)))]
#[command(mut_arg("socket", |flag| flag.requires("tmux")))]
pub(super) struct Args {
    /// Serve every template of a project, or one file in place of the built-in prompt
    #[arg(long, value_name = "PATH")]
    template: Option<PathBuf>,

    /// Beside a project's templates, also serve the scheduling prompt and its tools
    #[arg(long)]
    scheduling: bool,

    /// Run the templates' `shell()` commands, and put their output in the prompts
    #[arg(long, requires = "template")]
    shell: bool,

    /// Word the prompts for this agent: claude, agents, gemini or plugin [default: by the client's name]
    #[arg(long, value_name = "TARGET", ignore_case = true, hide_possible_values = true)]
    skill: Option<Target>,

    /// Add tools that paste text into the agents in your tmux panes
    #[arg(long)]
    tmux: bool,

    #[command(flatten)]
    server: ServerFlags,

    /// Let the tmux tools paste even into a shell, and so run any command
    #[arg(long, requires = "tmux")]
    force: bool,

    #[command(flatten)]
    facts: FactFlags,
}

impl Args {
    pub(super) fn run(self) -> Result<Exit> {
        let own_templates = self.check()?;
        let has_built_in = self.scheduling || self.template.is_none();
        let scheduling = self.file().or(has_built_in.then_some(Source::BuiltIn));
        let Self { shell, skill, tmux, server, force, facts, .. } = self;
        let buffers = if tmux { Some(Buffers::new(server.server()?, force)) } else { None };
        let (gatherer, account) =
            (Box::new(move || facts.gatherer(None)), SharedReading::default());
        let prompts = Prompts { gatherer, runs_commands: shell, target: skill, account };
        let server = Server::new(prompts, scheduling, own_templates, buffers);
        if io::stdin().is_terminal() {
            terminal::hint("waiting for an MCP client; `--help` shows how to add this to one");
        }
        mcp::serve(server, io::stdin(), io::stdout())?;
        Ok(Exit::Done)
    }

    /// Reports at the start any error that would fail every call. It gathers nothing, since a
    /// client starts its servers with every session, and most sessions schedule nothing.
    fn check(&self) -> Result<Vec<ServedTemplate>> {
        if let Some(path) = self.facts.files().chain(&self.template).find(|path| is_stream(path)) {
            let message = format!("{} cannot be read again for each call", file::input_name(path));
            bail!(Problem::usage(message, "name an ordinary file"));
        }
        let (templates, mut warnings) = match self.template.as_deref() {
            Some(folder) if folder.is_dir() => {
                Project::open(folder).map(|project| (project.templates, project.warnings))?
            }
            file => (vec![Template::open_or_built_in(file)?], Vec::new()),
        };
        let gatherer = self.facts.gatherer(None)?;
        warnings.extend(template::check_declared(&gatherer.sources.flags.vars, &templates)?);
        let vars = gatherer.sources.vars();
        warnings.iter().chain(&gatherer.warnings).for_each(terminal::warn);
        gatherer.checkout.require_folder()?;
        let mut served = Vec::<ServedTemplate>::new();
        for template in templates.iter().filter(|_| self.template.is_some()) {
            let (folder, name) = (template.project_folder().into(), template.name().into());
            let source = self.file().unwrap_or(Source::InProject { folder, name });
            let own = ServedTemplate::new(template, source, &vars)?;
            if served.iter().any(|other| other.name == own.name) {
                let message = format!("another template is also named {}", text::cited(&own.name));
                bail!(Problem::new(message, "rename one of them").in_file(template.shown()));
            }
            served.push(own);
        }
        Ok(served)
    }

    fn file(&self) -> Option<Source> {
        self.template.clone().filter(|path| !path.is_dir()).map(Source::File)
    }
}

fn is_stream(path: &Path) -> bool {
    let is_stdin = file::is_dash(path) || path == Path::new("/dev/stdin");
    is_stdin || path.metadata().is_ok_and(|metadata| !metadata.is_file() && !metadata.is_dir())
}

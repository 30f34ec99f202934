//! Compiling a spec into the text of a workflow.

use std::collections::{BTreeMap, HashMap};
use std::sync::LazyLock;

use indexmap::IndexSet;
use jiff::Timestamp;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};
use serde_json::{Value, json};

use super::agent::Step;
use super::events::Events;
use super::versions;
use crate::context::Context;
use crate::error::Problem;
use crate::escape;
use crate::routine::{Agent, Keyword, RoutineSpec, Runner};
use crate::schedule::{Entry, Schedule};
use crate::system::file::{KIB, size};
use crate::system::listing;
use crate::warning::{Code, Warning};

const DEFAULT_TIMEOUT: u16 = 30;
/// Linux refuses a variable of 128 KiB, and Claude's action puts all its inputs into one, as JSON.
const MAX_PROMPT: usize = 120 * KIB;

static TEMPLATE: LazyLock<Environment> = LazyLock::new(|| {
    let mut engine = Environment::new();
    let mut syntax = SyntaxConfig::builder();
    syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
    engine.set_syntax(syntax.build().expect("the delimiters are the default ones"));
    engine.set_undefined_behavior(UndefinedBehavior::Strict);
    engine.set_auto_escape_callback(|_| AutoEscape::None);
    let source = include_str!("../../../templates/actions/workflow.yml");
    let jinja = source.replace("${{", "{{ '${{' }}");
    engine.add_template_owned("workflow", jinja).expect("the built-in template compiles");
    engine
});

pub(crate) struct Workflow<'a> {
    pub(crate) spec: &'a RoutineSpec,
    pub(crate) warnings: Vec<Warning>,
    pub(super) yaml: String,
    /// What its two files are named after.
    stem: String,
    step: Step,
    permissions: BTreeMap<String, String>,
}

impl<'a> Workflow<'a> {
    /// Returns the workflows of the specs that can be compiled, and the errors of the others.
    pub(crate) fn all(specs: &'a [RoutineSpec], context: &Context) -> (Vec<Self>, Vec<Problem>) {
        let (mut workflows, mut errors, mut owners) = (Vec::new(), Vec::new(), HashMap::new());
        for spec in specs {
            let Runner::Actions(agent) = spec.runner else { continue };
            match Self::new(spec, agent, context) {
                Err(found) => errors.extend(found),
                Ok(workflow) => match owners.insert(workflow.stem.to_lowercase(), &spec.file) {
                    None => workflows.push(workflow),
                    Some(other) => {
                        let message = format!("{other} would write {} too", workflow.path());
                        errors.push(Problem::new(message, "rename one").at(spec.place.clone()));
                    }
                },
            }
        }
        (workflows, IndexSet::<Problem>::from_iter(errors).into_iter().collect())
    }

    fn new(spec: &'a RoutineSpec, agent: Agent, context: &Context) -> Result<Self, Vec<Problem>> {
        let (step, stem) = (Step::new(spec, agent), stem(spec));
        let mut errors = step.errors(spec, context);
        if escape::quoted(&spec.prompt.text).len() > MAX_PROMPT {
            let message =
                format!("the prompt is over the {} that an action takes", size(MAX_PROMPT));
            let hint = "move some of it into a file of the repository, and have the prompt name it";
            errors.push(Problem::new(message, hint).at(spec.place.clone()));
        }
        let mut entries = entries(spec).map_err(|error| errors.push(error)).unwrap_or_default();
        let mut events = Events::new(spec).map_err(|error| errors.push(error)).unwrap_or_default();
        if !errors.is_empty() {
            return Err(errors);
        }

        let mut permissions = spec.job.permissions.clone().unwrap_or_default();
        permissions.retain(|scope, access| scope != "contents" || access != "none");
        for scope in events.scopes.iter().chain(&["contents"]) {
            permissions.entry((*scope).to_owned()).or_insert_with(|| "read".to_owned());
        }
        if !spec.enabled {
            (entries, events) = Default::default();
        }
        let warnings = warnings(spec, context.now);
        let mut workflow = Self { spec, warnings, yaml: String::new(), stem, step, permissions };
        workflow.yaml = workflow.render(&entries, &events);
        Ok(workflow)
    }

    fn render(&self, entries: &[Entry], events: &Events) -> String {
        let Self { spec, step, .. } = self;
        let zone = &spec.timetable.zone;
        let setup = spec.job.setup.iter().map(|step| serde_saphyr::to_string(&[step]));
        let setup: String = setup.map(|step| step.expect("JSON can be written as YAML")).collect();
        let values = minijinja::context! {
            name => escape::quoted(&spec.name),
            stem => &self.stem,
            prompt_path => self.prompt_path(),
            entries => Serde(entries),
            zone => (!zone.is_utc()).then(|| zone.current_name()),
            has_gate => entries.iter().any(|entry| entry.gate.is_some()),
            date_variables => Entry::date_variables(entries),
            timeout => self.timeout(),
            permissions => Serde(&self.permissions),
            secrets => spec.job.secrets.clone(),
            setup => Vec::from_iter(setup.lines().map(str::to_owned)),
            agent => step.agent.to_string(),
            action => &step.action,
            inputs => Serde(step.inputs()),
            has_network => spec.job.network,
            ..Serde(events)
        };
        let body = TEMPLATE.get_template("workflow").and_then(|template| template.render(values));
        let body = body.expect("the built-in template renders any routine");
        versions::with_heading(&body, &escape::single_line(&spec.file))
    }

    /// Returns the workflow's path in the repository.
    pub(crate) fn path(&self) -> String {
        format!(".github/workflows/routine-{}.yml", self.stem)
    }

    pub(super) fn prompt_path(&self) -> String {
        format!(".github/routine-prompts/{}.md", self.stem)
    }

    pub(crate) fn prompt(&self) -> &str {
        self.spec.prompt.text.trim()
    }

    /// Returns the secrets that the repository must have, in words.
    pub(crate) fn secrets(&self) -> impl Iterator<Item = &str> {
        let of_action = match self.step.agent {
            Agent::Claude => "ANTHROPIC_API_KEY or CLAUDE_CODE_OAUTH_TOKEN",
            Agent::Codex => "OPENAI_API_KEY",
        };
        [of_action].into_iter().chain(self.spec.job.secrets.iter().map(String::as_str))
    }

    /// Returns the values that a run gets, by their keys in a routine's file.
    pub(crate) fn settings(&self) -> Vec<(Keyword, Value)> {
        let Self { spec, step, .. } = self;
        let network = (step.agent == Agent::Codex).then_some(spec.job.network == Some(true));
        vec![
            (Keyword::Runner, json!("actions")),
            (Keyword::Agent, json!(step.agent.to_string())),
            (Keyword::Action, json!(step.action)),
            (Keyword::Model, json!(step.model)),
            (Keyword::Effort, json!(step.effort)),
            (Keyword::Tools, json!(step.tools)),
            (Keyword::Permissions, json!(self.permissions)),
            (Keyword::Timeout, json!(self.timeout())),
            (Keyword::Secrets, json!(spec.job.secrets)),
            (Keyword::Network, json!(network)),
            (Keyword::Setup, json!(spec.job.setup)),
            (Keyword::GithubEvents, spec.events.iter().map(ToString::to_string).collect()),
            (Keyword::GithubFilter, json!(spec.filter)),
            (Keyword::Enabled, json!(spec.enabled)),
        ]
    }

    fn timeout(&self) -> u16 {
        self.spec.job.timeout.unwrap_or(DEFAULT_TIMEOUT)
    }
}

/// Returns the file's name and the key of its item, in characters that YAML and shells leave alone.
fn stem(spec: &RoutineSpec) -> String {
    let name = listing::stem_of(spec.file.as_ref()) + &spec.key[spec.file.len()..];
    name.replace(|c: char| !c.is_alphanumeric() && c != '_', "-")
}

fn entries(spec: &RoutineSpec) -> Result<Vec<Entry>, Problem> {
    let schedule = spec.timetable.schedule.as_ref().map_err(Problem::clone)?;
    let entries = schedule.as_ref().map_or(Ok(Vec::new()), Schedule::entries);
    entries.map_err(|error| Problem::from(error).at(spec.place_of(Keyword::Schedule)))
}

/// A schedule that has ended is no error, so that a build gives the same result on any day.
fn warnings(spec: &RoutineSpec, now: Timestamp) -> Vec<Warning> {
    let Some(schedule) = spec.timetable.readable() else { return Vec::new() };
    let mut warnings = schedule.warnings(now);
    warnings.retain(|warning| !matches!(warning.code, Code::SeveralRoutines | Code::IdleRuns));
    for warning in warnings.iter_mut().filter(|warning| warning.code == Code::OnTheHour) {
        let message = "GitHub delays and drops the most runs on the hour; a minute such as :07 is less crowded";
        *warning = Warning::new(Code::OnTheHour, message);
    }
    if spec.enabled && schedule.next_runs(now, 1).is_empty() {
        let message = "its schedule has no run left; give it a new date, or remove the file";
        warnings.push(Warning::new(Code::TimePassed, message));
    }
    warnings
}

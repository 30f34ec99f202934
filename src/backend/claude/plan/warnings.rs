//! What a reviewer should know of a plan, beyond its differences.

use jiff::Timestamp;

use super::change::{Action, Change};
use crate::backend::claude::api::{Field, GithubTrigger, Settings, Trigger};
use crate::backend::claude::lower::USUAL_TOOLS;
use crate::github::Kind;
use crate::text;
use crate::warning::{Code, Warning};

/// Returns the warnings about what a change sends.
pub(super) fn about(change: &Change) -> Vec<Warning> {
    let (wanted, mut warnings) = (&change.settings, Vec::new());
    if let Some(routine) = change.routine.filter(|_| !change.fields.is_empty()) {
        if let Some(old) = change.old {
            let sends_tools = change.fields.contains(&Field::Tools);
            warnings.extend(gained_tools(wanted, old).filter(|_| sends_tools));
            warnings.extend(gained_connectors(wanted, old));
            warnings.extend(tools_in_extra(wanted, old));
        }
        warnings.extend(routine.repository_warnings());
        if change.fields.contains(&Field::Schedule) {
            warnings.extend_from_slice(&routine.schedule.warnings);
        }
    }
    warnings.extend(open_to_strangers(&change.github_triggers));
    let consequence = match change.action() {
        Action::Create => "`apply` creates it again",
        Action::Update => "`apply` saves the live copy and overwrites it",
        Action::Disable => "someone may still need it, and `apply` disables it",
    };
    warnings.extend(change.overrides.iter().map(|reason| reason.warning(consequence)));
    if let Some(state) = change.live.map(|live| &live.state).filter(|state| !state.has_fired())
        && let Some(reason) = &state.ended_reason
        && (wanted.enabled || change.then_enable)
    {
        let message = format!("the service turned it off ({reason}), and may again");
        warnings.push(Warning::new(Code::InTrouble, message));
    }
    warnings
}

pub(super) fn similar_name(live: &Trigger) -> Warning {
    let (id, name) = (&live.id, text::cited(live.name()));
    let advice = "to take it over, spell the name the same and add `--adopt`";
    Warning::new(Code::SimilarName, format!("{id} has nearly this name, {name}; {advice}"))
}

/// Returns why a routine that needs no call may still not do what its file says.
pub(super) fn without_change(change: &Change, live: &Trigger, now: Timestamp) -> Option<Warning> {
    const MISSED: &str = "its time passed while it was off, so it needs a new date to run";
    const NOT_SENT: &str = "its time has passed, so edits are sent only with a new date";
    let (zone, was_missed) = (change.zone(), change.settings.enabled && !live.state.has_fired());
    let is_edited = || {
        let fields = change.settings.differences(change.old, now);
        fields.iter().any(|field| *field != Field::Enabled)
    };
    let (code, message) = match (live.trouble(&zone, now), live.check_next_run(&zone)) {
        (Some(trouble), _) if live.settings.enabled => {
            (Code::InTrouble, format!("{}; see {}", trouble.message, live.id.link()))
        }
        (_, Err(error)) if live.settings.enabled && live.state.next_run.is_some() => {
            (Code::InTrouble, format!("{error}; {}", error.hint))
        }
        _ if live.settings.enabled => return change.moved_minute(live),
        _ if was_missed => (Code::TimePassed, MISSED.to_owned()),
        _ if is_edited() => (Code::TimePassed, NOT_SENT.to_owned()),
        _ => return None,
    };
    Some(Warning::new(code, message))
}

/// Returns advice if anyone could start the routine through one of these triggers.
fn open_to_strangers(triggers: &[GithubTrigger]) -> Option<Warning> {
    let event = triggers.iter().find_map(GithubTrigger::event_open_to_strangers)?;
    let remedy = match event.kind {
        Kind::PullRequest => "add `github_filter: {pr.author: [LOGIN]}`",
        Kind::Issues => "add `github_filter: {issue.author: [LOGIN]}`",
        _ => "no filter can name who comments, so have the prompt check that",
    };
    let message = format!(
        "anyone who can see the repository can start it with `{event}`, and it reads their text with your access; {remedy}"
    );
    Some(Warning::new(Code::OpenTrigger, message))
}

fn gained_tools(wanted: &Settings, old: &Settings) -> Option<Warning> {
    let had = |tool: &str| match &old.tools {
        Some(tools) => tools.iter().any(|name| name == tool),
        None => USUAL_TOOLS.contains(&tool),
    };
    let gained = match wanted.tools.as_deref()? {
        _ if old.has_default_tools() => Vec::new(),
        [] => vec!["all of the service's default tools"],
        tools => tools.iter().map(String::as_str).filter(|tool| !had(tool)).collect(),
    };
    widened(Code::ToolsWidened, "tools", gained)
}

/// Keys such as `permitted_tools` are too little known to tell whether a change narrows or widens.
fn tools_in_extra(wanted: &Settings, old: &Settings) -> Option<Warning> {
    let changed = wanted.extra_differences(Some(old));
    let changed = changed.iter().map(|difference| (&difference.path, difference.wanted));
    let mut all = changed.chain(&wanted.removed_extra);
    let (path, _) = all.find(|(path, value)| format!("{path} {value}").contains("tool"))?;
    let message = format!("this may widen its tools, through {} in `extra`", text::cited(path));
    Some(Warning::new(Code::ToolsWidened, message))
}

fn gained_connectors(wanted: &Settings, old: &Settings) -> Option<Warning> {
    let gained =
        wanted.connectors.iter().filter(|new| old.connectors.iter().all(|had| had.id != new.id));
    widened(Code::ConnectorsWidened, "connectors", gained.map(|new| new.name.as_str()).collect())
}

fn widened(code: Code, what: &str, gained: Vec<&str>) -> Option<Warning> {
    let message = format!("this widens its {what}: it gains {}", gained.join(", "));
    (!gained.is_empty()).then(|| Warning::new(code, message))
}

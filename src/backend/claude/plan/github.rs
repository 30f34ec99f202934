//! The GitHub triggers to create for a routine that exists.

use super::{Change, Scope, TriggerState};
use crate::backend::claude::api::{GithubTrigger, Trigger};
use crate::backend::claude::{Lock, Reason, Routine};
use crate::warning::{Code, Warning};

/// Adds to the change the triggers that the routine is known to lack. Returns why its triggers would
/// still not match the file, if so, and a warning for each that differs or may not work. A routine is
/// never enabled with a trigger that may let through more than its file does.
pub(super) fn plan(
    change: &mut Change,
    routine: &Routine,
    live: &Trigger,
    scope: &Scope,
    lock: &mut Lock,
) -> (Option<Reason>, Vec<Warning>) {
    let (wanted, id, sent) = (&routine.github_triggers, &live.id, &mut lock.github_triggers);
    let unrecorded = GithubTrigger::without(wanted, &sent.of(id));
    if !unrecorded.is_empty() {
        // A lock that was put back to an earlier state lacks the triggers that were sent since.
        let new = GithubTrigger::without(&unrecorded, &scope.state.sent_triggers(id));
        sent.doubt(id, &GithubTrigger::without(&unrecorded, &new));
    }
    if let Some(state) = scope.github_triggers {
        sent.settle(id, state == TriggerState::Present);
    }
    let (recorded, doubtful, link) = (sent.of(id), sent.in_doubt(id), id.link());
    change.github_triggers = GithubTrigger::without(wanted, &recorded);
    if recorded.is_empty() && !wanted.is_empty() && scope.github_triggers.is_none() {
        let risk = "triggers made on the web cannot be seen, and a repeat fires twice";
        let message = format!("{risk}; look at {link} first");
        change.warnings.push(Warning::new(Code::GithubTrigger, message));
    }

    let mut found = outdated(wanted, &recorded, &link);
    let flaw = format!(
        "may or may not exist, so it is not sent; look at {link}, and apply with `--github-triggers present` or `missing`"
    );
    found.extend(doubtful.iter().map(|trigger| warning(Code::GithubTrigger, trigger, &flaw)));
    // Only the reply shows whether the service kept a filter.
    let may_be_wider = !GithubTrigger::with_other_filter(wanted, &recorded).is_empty()
        || !live.settings.enabled && doubtful.iter().any(|trigger| !trigger.filter.is_empty());
    let reason = match may_be_wider && change.settings.enabled {
        true => Some(Reason::GithubFilter),
        false => (!found.is_empty()).then_some(Reason::GithubTriggers),
    };
    let flaw = format!("names no action, and may never fire; to replace it, {}", deletion(&link));
    let bare = recorded.iter().filter(|trigger| trigger.has_bare_kind());
    found.extend(bare.map(|trigger| warning(Code::GithubTrigger, trigger, &flaw)));
    (reason, found)
}

/// Returns a warning for each trigger that was `sent`, and is no longer `wanted` as it is.
pub(super) fn outdated(
    wanted: &[GithubTrigger],
    sent: &[GithubTrigger],
    link: &str,
) -> Vec<Warning> {
    let (mut warnings, deletion) = (Vec::new(), deletion(link));
    for trigger in GithubTrigger::with_other_filter(wanted, sent) {
        let flaw = format!(
            "does not have the file's `github_filter`, and no call can change it; {deletion}, or set `enabled: false` until then"
        );
        warnings.push(warning(Code::DeleteOnTheWeb, &trigger, &flaw));
    }
    for trigger in GithubTrigger::without(sent, wanted) {
        let events = trigger.describe();
        let message = format!(
            "it still fires on {events}, as no call can change or delete a trigger; {deletion}"
        );
        warnings.push(Warning::new(Code::DeleteOnTheWeb, message));
    }
    warnings
}

fn deletion(link: &str) -> String {
    format!("delete it at {link}, and then from the lock")
}

fn warning(code: Code, trigger: &GithubTrigger, flaw: &str) -> Warning {
    Warning::new(code, format!("its trigger on {} {flaw}", trigger.describe()))
}

//! One routine's step in a plan.

use jiff::Timestamp;
use serde::Serialize;
use serde_json::json;

use super::ties::Tie;
use crate::context::Note;
use crate::error::Problem;
use crate::routine::definition::Part;
use crate::routine::resolved::{Resolved, ids};
use crate::routine::{Call, Directory, Trigger, rules, timing};

#[derive(Serialize)]
pub(crate) struct Change<'a> {
    pub(crate) file: String,
    pub(crate) name: String,
    pub(crate) kind: Kind,
    /// Whether a second call enables it, once it has been read back and found right.
    pub(crate) then_enable: bool,
    pub(super) warnings: Vec<Note>,
    pub(crate) call: Call,
    #[serde(skip)]
    pub(crate) live: Option<&'a Trigger>,
    #[serde(skip)]
    pub(super) routine: Option<Resolved<'a>>,
    #[serde(skip)]
    pub(super) parts: Vec<Part>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Kind {
    Create,
    Update,
    Disable,
}

impl<'a> Change<'a> {
    pub(super) fn create(routine: Resolved<'a>, now: Timestamp) -> Result<Self, Vec<Problem>> {
        let parts = routine.differences(None, now);
        let mut body = routine.body(&parts, None);
        body.insert("enabled".to_owned(), false.into());
        let then_enable = routine.definition.is_enabled;
        Self::checked(routine, None, parts, Call::Create { body: body.into() }, then_enable, now)
    }

    /// A routine that `is_unverified` is enabled only as a new one would be.
    pub(super) fn update(
        routine: Resolved<'a>,
        live: &'a Trigger,
        is_unverified: bool,
        now: Timestamp,
    ) -> Result<Option<Self>, Vec<Problem>> {
        let definition = routine.definition;
        let parts = routine.differences(Some(live), now);
        let is_switched = definition.is_enabled != live.is_enabled();
        if is_spent(&routine, live, &parts, now) || parts.is_empty() && !is_switched {
            return Ok(None);
        }
        if !live.is_whole() && parts.iter().any(|part| part.is_in_job()) {
            return Err(vec![Problem::new(
                format!("{}: the live copy has no `job_config` to build on", definition.place),
                format!("add the `get` reply for {} with another `--live`", live.id),
            )]);
        }
        let must_verify = is_unverified && is_switched;
        if must_verify && parts.is_empty() {
            require_next_run(&routine, live).map_err(|problem| vec![problem])?;
        }
        let then_enable = must_verify && !parts.is_empty();
        let mut body = routine.body(&parts, Some(live));
        if is_switched && !then_enable {
            body.insert("enabled".to_owned(), definition.is_enabled.into());
        }
        let call = Call::Update { trigger_id: live.id.clone(), body: body.into() };
        Self::checked(routine, Some(live), parts, call, then_enable, now).map(Some)
    }

    pub(super) fn disable(file: &str, live: &'a Trigger) -> Self {
        let advice =
            format!("its file is gone; to delete the routine too, go to {}", live.id.link());
        Self {
            file: file.to_owned(),
            name: live.name().to_owned(),
            kind: Kind::Disable,
            then_enable: false,
            warnings: vec![Note::new("delete-on-the-web", advice)],
            call: Call::set_enabled(&live.id, false),
            live: Some(live),
            routine: None,
            parts: Vec::new(),
        }
    }

    fn checked(
        routine: Resolved<'a>,
        live: Option<&'a Trigger>,
        parts: Vec<Part>,
        call: Call,
        then_enable: bool,
        now: Timestamp,
    ) -> Result<Self, Vec<Problem>> {
        let definition = routine.definition;
        let objections = definition.objections.iter().filter(|(part, _)| parts.contains(part));
        let mut problems: Vec<_> = objections.map(|(_, problem)| problem.clone()).collect();
        if problems.is_empty() {
            let violations = rules::violations(&json!(call), now);
            problems.extend(violations.into_iter().map(|problem| problem.at(&definition.place)));
        }
        if !problems.is_empty() {
            return Err(problems);
        }
        Ok(Self {
            file: definition.file.clone(),
            name: definition.name.clone(),
            kind: if live.is_some() { Kind::Update } else { Kind::Create },
            then_enable,
            warnings: Vec::new(),
            call,
            live,
            routine: Some(routine),
            parts,
        })
    }

    pub(super) fn with_warnings(
        mut self,
        tie: &Tie,
        directory: &Directory,
        now: Timestamp,
    ) -> Self {
        let Some(routine) = &self.routine else { return self };
        let mut warn = |code, message: String| self.warnings.push(Note::new(code, message));
        match tie {
            Tie::Adopted(live) => {
                warn("adopted", format!("{} has this name, so the file takes it over", live.id));
            }
            Tie::Deleted(id) => warn("recreated", format!("this account no longer has {id}")),
            Tie::Locked(_) | Tie::New => {}
        }
        let timing = &routine.definition.timing;
        if let Some(live) = self.live {
            let (old_tools, old_ids) = (live.job().tools(), ids(&live.connections()));
            // With no list, it had the service's broad default.
            let tools = routine.tools.iter().flatten().filter(|_| !old_tools.is_empty());
            let tools = tools.filter(|tool| !old_tools.contains(tool)).map(String::as_str);
            let connections = routine.connections.iter().filter(|it| !old_ids.contains(&it.id()));
            for (code, what, gained) in [
                ("tools-widened", "tools", tools.collect::<Vec<_>>()),
                ("connectors-widened", "connectors", connections.map(|it| it.name()).collect()),
            ] {
                if !gained.is_empty() {
                    warn(code, format!("this widens its {what}: it gains {}", gained.join(", ")));
                }
            }
            let kinds = (live.schedule().key(), timing.to_stored().key());
            if self.parts.contains(&Part::Schedule) && kinds.0.is_some() && kinds.0 != kinds.1 {
                let message = "how the service changes the kind of a schedule is undocumented";
                warn("schedule-kind", message.to_owned());
            }
            if let Some(reason) = live.ended_reason().filter(|_| !live.has_fired()) {
                warn(
                    "auto-disabled",
                    format!("the service turned it off ({reason}), and may again"),
                );
            }
        }
        let environment =
            routine.environment.as_ref().and_then(|id| directory.environment_with(id));
        if self.parts.contains(&Part::Environment)
            && environment.is_some_and(|it| it.is_own_machine())
        {
            warn("own-machine", "this environment is your own machine, not the cloud".to_owned());
        }
        if let Some(schedule) =
            timing.schedule.as_ref().filter(|_| self.parts.contains(&Part::Schedule))
        {
            self.warnings.extend(schedule.warnings(now).iter().map(Note::from));
        }
        self
    }

    /// Whether the call sends back parts of the live copy, which must then still be current.
    pub(crate) fn replaces_set_up(&self) -> bool {
        self.parts.iter().any(|part| part.is_in_job() || *part == Part::Connectors)
    }

    /// Whether the service's copy is what the call was to make of it.
    pub(crate) fn verify(&self, saved: &Trigger, now: Timestamp) -> Result<(), Problem> {
        let is_enabled = match &self.call {
            Call::Create { body } | Call::Update { body, .. } => body["enabled"].as_bool(),
            _ => None,
        };
        let parts = self.routine.iter().flat_map(|routine| routine.differences(Some(saved), now));
        let mut faults: Vec<_> = parts.map(|part| part.to_string()).collect();
        if is_enabled.is_some_and(|wanted| wanted != saved.is_enabled()) {
            faults.push("state".to_owned());
        }
        if !faults.is_empty() {
            return Err(Problem::new(
                format!("the service's copy differs from the plan in its {}", faults.join(", ")),
                format!("`routines plan` shows how, and so does {}", saved.id.link()),
            ));
        }
        let is_timed = self.then_enable || self.parts.contains(&Part::Schedule);
        self.routine.iter().filter(|_| is_timed).try_for_each(|it| require_next_run(it, saved))
    }
}

/// A one-off turns itself off when it fires, and nothing that is sent after that has any effect.
fn is_spent(routine: &Resolved, live: &Trigger, parts: &[Part], now: Timestamp) -> bool {
    let has_passed = routine.definition.timing.has_passed(now);
    let is_same_time = !parts.contains(&Part::Schedule);
    match live.has_fired() {
        true => has_passed || is_same_time && live.schedule().is_one_off(),
        false => has_passed && is_same_time && !live.is_enabled(),
    }
}

/// The only sign of how the service reads a schedule, and above all its zone.
fn require_next_run(routine: &Resolved, saved: &Trigger) -> Result<(), Problem> {
    let (timing, next_run) = (&routine.definition.timing, saved.next_run());
    if timing.explains(next_run) {
        return Ok(());
    }
    let next_run = next_run.map_or("never".to_owned(), |at| timing::shown(at, &timing.zone));
    Err(Problem::new(
        format!(
            "the service's next run of {} is {next_run}, which is not on its schedule",
            routine.definition.file
        ),
        format!(
            "check it at {}; if the zone is ignored, write the schedule in UTC, as `schedule-prompt cron` shows it",
            saved.id.link()
        ),
    ))
}

//! Lowering: a [`RoutineSpec`] becomes the service's routines, one for each part of its timetable.

mod schedule;
mod unsendable;

use jiff::Timestamp;

use self::schedule::RoutineSchedule;
pub(super) use self::unsendable::overruled_extra;
pub(crate) use self::unsendable::{USUAL_TOOLS, is_claude_model, mistakes};
use super::api::{self, CHANNELS, Connection, Field, GithubTrigger, Settings};
use crate::context::Repository;
use crate::error::Problem;
use crate::place::Place;
use crate::routine::{Keyword, RoutineSpec, Tools, key};
use crate::warning::{Code, Warning};
use crate::{suggest, text};

/// One of the service's routines, as a file asks for it.
#[derive(Clone, Debug)]
pub(crate) struct Routine {
    /// The file's name in its folder.
    pub(crate) file: String,
    /// See [`key`].
    pub(crate) key: String,
    /// Where errors about the whole routine point.
    pub(crate) place: Place,
    /// Its environment and connectors are names here, which `Names` resolves to ids.
    pub(crate) settings: Settings,
    pub(super) environment_place: Place,
    pub(super) connectors_place: Place,
    pub(crate) schedule: RoutineSchedule,
    pub(crate) github_triggers: Vec<GithubTrigger>,
    /// Why some values may not be sent. An imported file can hold such values, so each is an error
    /// only when a change would send its field.
    unsendable: Vec<(Field, Problem)>,
}

impl Routine {
    /// Returns a warning for each repository that the cloud may not be able to clone.
    pub(crate) fn repository_warnings(&self) -> impl Iterator<Item = Warning> {
        let notes = (self.settings.repositories.iter())
            .filter_map(|url| url.parse::<Repository>().ok()?.clone_warning());
        notes.map(|note| Warning::new(Code::RepositoryNotOnGithub, note.message))
    }

    /// Returns the errors in the fields that would be sent.
    pub(crate) fn errors_in_sending(&self, is_sent: impl Fn(Field) -> bool) -> Vec<Problem> {
        let sent = self.unsendable.iter().filter(|(field, _)| is_sent(*field));
        sent.map(|(_, error)| error.clone()).collect()
    }
}

/// A value that the service cannot take adds to `errors` and is left out, so that all errors are
/// found at once.
pub(super) fn lower(spec: &RoutineSpec, now: Timestamp, errors: &mut Vec<Problem>) -> Vec<Routine> {
    let triggers = github_triggers(spec).map_err(|error| errors.push(error)).unwrap_or_default();
    let settings = settings(spec, errors);
    // The names of connectors are not resolved yet, so a plan checks `mcp_connections`.
    let is_certain = |path: &String| spec.connectors.is_empty() || path != "mcp_connections";
    let overruled = settings.overruled_extra().into_iter().find(is_certain);
    errors.extend(overruled.map(|path| overruled_extra(&path).at(spec.place_of(Keyword::Extra))));
    // An import may hold a value that we would not send, but nothing is imported into the defaults.
    let mut of_keys = unsendable::keys(spec);
    let of_defaults = of_keys.extract_if(.., |(field, _)| spec.is_default(*field));
    errors.extend(of_defaults.map(|(_, error)| error));

    let mut labels = spec.timetable.labels().into_iter();
    let for_part = |schedule: RoutineSchedule| {
        let (mut settings, mut key, mut task) =
            (settings.clone(), spec.key.clone(), &spec.prompt.text);
        if let Some(label) = labels.next() {
            (key, settings.name) = (key::of_part(&key, &label), spec.name_of_part(&label));
            task = spec.prompt.by_part.get(&label).unwrap_or(task);
        }
        let of_schedule = schedule.unsendable(spec, now).map(|error| (Field::Schedule, error));
        let of_prompt = unsendable::prompt(spec, task);
        settings.prompt = schedule.with_run_if(api::normalize_prompt(task));
        settings.schedule = schedule.stored(None);
        Routine {
            file: spec.file.clone(),
            key,
            place: spec.place.clone(),
            settings,
            environment_place: spec.place_of(Keyword::Environment),
            connectors_place: spec.place_of(Keyword::Connectors),
            schedule,
            github_triggers: triggers.clone(),
            unsendable: of_schedule.into_iter().chain(of_keys.clone()).chain(of_prompt).collect(),
        }
    };
    RoutineSchedule::all_of(&spec.timetable, now).into_iter().map(for_part).collect()
}

/// Returns the settings that all parts share, which leaves the schedule and the prompt empty.
fn settings(spec: &RoutineSpec, errors: &mut Vec<Problem>) -> Settings {
    let mut channel = |name: &String| {
        let how = format!("has no channel {}", text::cited(name));
        let found = CHANNELS.into_iter().find(|channel| channel.eq_ignore_ascii_case(name));
        let hint = suggest::hint(name, &CHANNELS);
        errors.extend(found.is_none().then(|| spec.problem(Keyword::Notify, &how, &hint)));
        found
    };
    let before = spec.before.iter().flatten().map(|text| api::normalize_prompt(text));
    Settings {
        name: spec.name.clone(),
        environment: spec.environment.clone(),
        repositories: spec.repositories.iter().map(|repository| repository.url.clone()).collect(),
        branch: spec.branch.clone(),
        connectors: spec.connectors.iter().map(|name| Connection::named(name)).collect(),
        tools: spec.tools.as_ref().map(|tools| match tools {
            Tools::Default => Vec::new(),
            Tools::Listed(tools) => tools.clone(),
        }),
        model: spec.model.clone(),
        effort: spec.effort.clone(),
        autofix: spec.autofix,
        notify: spec.notify.as_ref().and_then(|names| names.iter().map(&mut channel).collect()),
        persist_session: spec.persist_session,
        extra: spec.extra.clone(),
        before: spec.before.is_some().then(|| before.collect()),
        enabled: spec.enabled,
        ..Settings::default()
    }
}

/// Returns one trigger for each repository.
fn github_triggers(spec: &RoutineSpec) -> Result<Vec<GithubTrigger>, Problem> {
    let refuse = |how, hint| Err(spec.problem(Keyword::GithubEvents, how, hint));
    let triggers = spec.repositories.iter().map(|repository| {
        let events = spec.events.iter().map(ToString::to_string).collect();
        let repository = GithubTrigger::name_of(repository)?;
        Some(GithubTrigger { repository, events, filter: spec.filter.clone() })
    });
    let parts = spec.timetable.parts();
    if spec.events.is_empty() {
        Ok(Vec::new())
    } else if parts.len() > 1 || parts.iter().any(|part| part.run_if().is_some()) {
        // An event would start each part, and a `run_if` would stop its run on most days.
        refuse("needs a schedule that one cron line can say", "give the events a file of their own")
    } else if let Some(all) = triggers.collect::<Option<Vec<_>>>().filter(|all| !all.is_empty()) {
        Ok(all)
    } else {
        refuse("needs repositories, all on GitHub", "list them, as in `repositories: [acme/shop]`")
    }
}

//! The keys of a routine's front matter, and how each one is read.

use std::collections::{HashMap, HashSet};
use std::str::FromStr;

use jiff::Timestamp;
use serde_json::Value;
use strum::VariantNames;

use super::job::{self, Job};
use super::spec::{Origin, Prompt};
use super::{Agent, FileSpecs, Keyword, RoutineSpec, Runner, Timetable, Tools};
use crate::context::{Repository, Vars};
use crate::error::Problem;
use crate::github::{Event, Filter};
use crate::input::front_matter::{FrontMatter, Property};
use crate::place::Place;
use crate::schedule::Zone;
use crate::{suggest, text};

type Parsed<T> = Result<T, Problem>;

/// Front matter whose defaults and variables are filled in.
struct Keys<'a> {
    front_matter: &'a FrontMatter,
    /// The path as messages show it.
    shown: &'a str,
    /// It is absent until it is read, and if it is misspelt.
    runner: Option<Runner>,
    origins: HashMap<&'static str, Origin>,
    found: &'a mut FileSpecs,
}

/// Returns the routine without its prompt. `shown` is its file as messages show it.
pub(super) fn spec(
    front_matter: &FrontMatter,
    shown: &str,
    (key, item): (String, Vars),
    now: Timestamp,
    found: &mut FileSpecs,
) -> RoutineSpec {
    let mut keys = Keys { front_matter, shown, runner: None, origins: HashMap::new(), found };
    keys.read_runner();
    keys.require(Keyword::Name, "Morning triage");
    let name = keys.read(Keyword::Name, Property::text).unwrap_or_default();
    let timetable = keys.timetable(&name, now);
    let repositories = keys.repositories();
    let events = keys.read(Keyword::GithubEvents, events).unwrap_or_default();
    RoutineSpec {
        file: super::key::file_of(&key).to_owned(),
        key,
        item,
        place: keys.get(Keyword::Name).map_or(Place::whole(keys.shown), Property::place),
        name,
        runner: keys.runner.unwrap_or_default(),
        job: Job {
            action: keys.read(Keyword::Action, job::action),
            permissions: keys.read(Keyword::Permissions, job::permissions),
            timeout: keys.read(Keyword::Timeout, job::timeout),
            secrets: keys.read(Keyword::Secrets, job::secrets).unwrap_or_default(),
            network: keys.read(Keyword::Network, Property::flag),
            setup: keys.read(Keyword::Setup, job::setup).unwrap_or_default(),
        },
        timetable,
        environment: keys.read(Keyword::Environment, Property::text),
        connectors: keys.read(Keyword::Connectors, Property::list).unwrap_or_default(),
        filter: keys.filter(&events),
        events,
        branch: keys.read(Keyword::Branch, |key| branch(key, &repositories)),
        repositories,
        tools: keys.read(Keyword::Tools, tools),
        model: keys.read(Keyword::Model, Property::text).filter(|model| !model.is_empty()),
        effort: keys.read(Keyword::Effort, Property::text).map(|level| level.to_lowercase()),
        autofix: keys.read(Keyword::Autofix, Property::flag),
        notify: keys.read(Keyword::Notify, Property::words),
        persist_session: keys.read(Keyword::PersistSession, Property::flag),
        extra: keys.read(Keyword::Extra, extra),
        before: keys.read(Keyword::Before, messages),
        prompt: Prompt::default(),
        enabled: keys.read(Keyword::Enabled, Property::flag).unwrap_or(true),
        origins: keys.origins,
    }
}

impl<'a> Keys<'a> {
    fn read_runner(&mut self) {
        self.runner = match self.get(Keyword::Runner) {
            Some(_) => self.read(Keyword::Runner, choice),
            None => Some(Runner::default()),
        };
        self.runner =
            self.read(Keyword::Agent, choice::<Agent>).map(Runner::Actions).or(self.runner);
    }

    fn timetable(&mut self, name: &str, now: Timestamp) -> Timetable {
        let limits = self.runner.unwrap_or_default().limits();
        let read_zone =
            |key: &Property| key.text()?.parse().map_err(|error: Problem| error.at(key.place()));
        // UTC stands in for a misspelt zone, so that the schedule is still checked.
        let zone = (self.get(Keyword::Timezone))
            .map(|_| self.read(Keyword::Timezone, read_zone).unwrap_or_else(Zone::utc));
        if self.get(Keyword::GithubEvents).is_none() {
            self.require(Keyword::Schedule, "every weekday at 9:07");
        }
        self.read(Keyword::Schedule, |key| Timetable::read(key, zone.as_ref(), name, limits, now))
            .unwrap_or_else(Timetable::none)
    }

    /// A filter in the defaults is only for the files that have events.
    fn filter(&mut self, events: &[Event]) -> Filter {
        let (has_events, shown) = (self.get(Keyword::GithubEvents).is_some(), self.shown);
        let read = |key: &Property| match key.value().as_object() {
            None => Err(key.problem("must be a mapping", "write it as `{pr.base_branch: main}`")),
            Some(_) if !has_events && *key.place().file == *shown => Err(key
                .problem("has no events to filter", "add `github_events: [pull_request.opened]`")),
            Some(fields) => Filter::try_from(fields.clone())
                .and_then(|filter| filter.require_fit(events).map(|()| filter))
                .map_err(|error| error.at(key.place())),
        };
        self.read(Keyword::GithubFilter, read).filter(|_| has_events).unwrap_or_default()
    }

    fn repositories(&mut self) -> Vec<Repository> {
        let (mut repositories, mut seen) = (Vec::new(), HashSet::new());
        let read = |key: &Property| Ok((key.list()?, key.place()));
        let Some((typed, place)) = self.read(Keyword::Repositories, read) else {
            return Vec::new();
        };
        for text in typed {
            let parsed = text.parse::<Repository>().map_err(|error| error.at(place.clone()));
            let Some(repository) = self.found.record(parsed) else { continue };
            // A run starts from the default branch, whatever the address says.
            let has_fragment = text.split_once('#').is_some_and(|(_, branch)| branch != "readme");
            if has_fragment || text.contains("/tree/") || text.contains("?ref=") {
                let message = format!("{} names a branch, which is not sent", text::cited(&text));
                let hint = "name the repository alone, and have the prompt check the branch out";
                self.found.record_unless_imported(&[Problem::new(message, hint).at(place.clone())]);
            }
            repositories.push(repository);
        }
        repositories.retain(|repository| seen.insert(repository.url.to_lowercase()));
        repositories
    }

    fn require(&mut self, keyword: Keyword, example: &str) {
        if self.get(keyword).is_none() {
            let hint = format!("add `{keyword}: {example}` between the two `---` lines at the top");
            let error = Problem::new(format!("`{keyword}` is missing"), hint);
            self.found.errors.push(error.at(Place::new(self.shown, 1)));
        }
    }

    /// Returns the key's value if it is stated, and records its origin or its error. A default
    /// that the runner cannot honour is passed over.
    fn read<T>(&mut self, keyword: Keyword, read: impl Fn(&Property) -> Parsed<T>) -> Option<T> {
        let property = self.get(keyword)?;
        let place = property.place();
        let is_default = *place.file != *self.shown;
        if let Some((how, hint)) = self.runner.and_then(|runner| runner.objection_to(keyword)) {
            self.found.errors.extend((!is_default).then(|| property.problem(how, hint)));
            return None;
        }
        let value = self.found.record(read(property))?;
        self.origins.insert(keyword.into(), Origin { is_default, place });
        Some(value)
    }

    fn get(&self, keyword: Keyword) -> Option<&'a Property> {
        self.front_matter.get(keyword.into())
    }
}

fn choice<T: FromStr + VariantNames>(key: &Property) -> Parsed<T> {
    let typed = key.text()?;
    let how = format!("cannot be {}", text::cited(&typed));
    typed.parse().map_err(|_| key.problem(how, suggest::hint(&typed, T::VARIANTS)))
}

fn tools(key: &Property) -> Parsed<Tools> {
    Ok(match key.value() {
        Value::String(word) if word.eq_ignore_ascii_case(Tools::DEFAULT_WORD) => Tools::Default,
        Value::Array(_) => Tools::Listed(text::distinct(key.list()?)),
        _ => Tools::Listed(text::distinct(key.words()?)),
    })
}

fn branch(key: &Property, repositories: &[Repository]) -> Parsed<String> {
    let branch = key.text()?;
    if repositories.is_empty() && !branch.is_empty() {
        return Err(key.problem("needs a repository", "add `repositories: [OWNER/NAME]`"));
    }
    Ok(branch)
}

fn extra(key: &Property) -> Parsed<Value> {
    let hint = "indent the keys of the request's body under it, such as `job_config:`";
    let mapping = key.value().is_object().then(|| key.data().clone());
    mapping.ok_or_else(|| key.problem("must be a mapping", hint))
}

/// One line of text is one message, whatever commas it has.
fn messages(key: &Property) -> Parsed<Vec<String>> {
    let texts = if key.value().is_array() { key.list()? } else { vec![key.text()?] };
    Ok(texts.into_iter().filter(|text| !text.is_empty()).collect())
}

fn events(key: &Property) -> Parsed<Vec<Event>> {
    let mut events = Vec::new();
    for word in key.words()? {
        let mut named =
            Event::all_named(&word.to_lowercase()).map_err(|error| error.at(key.place()))?;
        named.retain(|event| !events.contains(event));
        events.extend(named);
    }
    Ok(events)
}

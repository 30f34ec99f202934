//! A job's repositories: the `sources` that a run clones, and the `outcomes` that name its branches.

use std::collections::HashSet;

use serde_json::{Value, json};

use super::wire::{self, OUTCOMES, SOURCES};
use crate::context::Repository;

pub(super) const SOURCE_NAME: &str = "git_repository.url";
pub(super) const OUTCOME_NAME: &str = "git_repository.git_info.repo";
const BRANCHES: &str = "git_repository.git_info.branches";

/// Returns the web address of the repository that a source or an outcome names.
pub(super) fn repository(item: &Value) -> Option<String> {
    let name = wire::optional_text(item, SOURCE_NAME).or(wire::optional_text(item, OUTCOME_NAME));
    Some(name?.parse::<Repository>().ok()?.url)
}

pub(super) fn repositories(body: &Value) -> Vec<String> {
    let (urls, mut seen) =
        (wire::list(body, SOURCES).iter().filter_map(repository), HashSet::new());
    urls.filter(|url| seen.insert(url.to_lowercase())).collect()
}

/// Returns the one branch that the outcomes give every repository, or empty text if there are no
/// outcomes. It is `None` if they say more than `branch` can.
pub(super) fn branch(body: &Value, urls: &[String]) -> Option<String> {
    let outcomes = wire::list(body, OUTCOMES);
    let Some(first) = outcomes.first() else { return Some(String::new()) };
    let branch = wire::list(first, BRANCHES).first()?.as_str()?;
    let has_branch = |outcome| wire::list(outcome, BRANCHES) == [branch];
    let is_uniform = urls.iter().all(|url| items_for(outcomes, Some(url)).any(has_branch));
    (is_uniform && outcomes.len() == urls.len()).then(|| branch.trim().to_owned())
}

/// Returns the sources for these repositories. One that the body has already keeps its own
/// settings, and sources that are no repositories are kept.
pub(super) fn sources(body: &Value, urls: &[String]) -> Value {
    let old = wire::list(body, SOURCES);
    let kept_or_new = |url| match Vec::from_iter(items_for(old, Some(url)).cloned()) {
        kept if kept.is_empty() => vec![json!({"git_repository": {"url": url}})],
        kept => kept,
    };
    urls.iter().flat_map(kept_or_new).chain(items_for(old, None).cloned()).collect()
}

/// Returns an outcome for each repository. One that the body has already keeps its own settings.
pub(super) fn outcomes(body: &Value, urls: &[String], branch: &str) -> Value {
    let outcome = |url: &String| {
        let new = json!({"git_repository": {"git_info": {"repo": Repository::shorthand(url)}}});
        let old = items_for(wire::list(body, OUTCOMES), Some(url)).last();
        let mut outcome = old.cloned().unwrap_or(new);
        *wire::slot(&mut outcome, BRANCHES) = json!([branch]);
        outcome
    };
    urls.iter().filter(|_| !branch.is_empty()).map(outcome).collect()
}

/// Returns the repositories that the outcomes in a body name, and that are not among `urls`.
pub(crate) fn stray_outcomes(body: &Value, urls: &[String]) -> Vec<String> {
    let named = wire::list(body, OUTCOMES).iter().filter_map(repository);
    named.filter(|name| !urls.iter().any(|url| url.eq_ignore_ascii_case(name))).collect()
}

pub(super) fn items_for<'a>(
    items: &'a [Value],
    url: Option<&String>,
) -> impl Iterator<Item = &'a Value> {
    let url = url.map(|url| url.to_lowercase());
    items.iter().filter(move |item| repository(item).map(|own| own.to_lowercase()) == url)
}

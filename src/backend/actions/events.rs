//! A routine's events and its filter, in a workflow's terms.

use indexmap::{IndexMap, IndexSet};
use serde::Serialize;

use crate::error::Problem;
use crate::github::{Condition, Event, Kind, Operator};
use crate::routine::{Keyword, RoutineSpec};

#[derive(Default, Serialize)]
pub(super) struct Events {
    /// The activity types of each kind. They are always listed, as `pull_request` alone means three.
    events: IndexMap<String, Vec<&'static str>>,
    /// Expressions that must all hold.
    conditions: IndexSet<String>,
    subjects: IndexSet<Subject>,
    /// The paths of the ids by which runs are grouped, so that none cancels one for another subject.
    groups: IndexSet<&'static str>,
    /// The scopes that a run must read to learn more than its subject's number.
    pub(super) scopes: Vec<&'static str>,
}

/// The variable, the label and the path of an id that a run is told. GitHub chooses each id, so none
/// can hold a stranger's words.
type Subject = (&'static str, &'static str, &'static str);

const ISSUE: Subject = ("ISSUE", "issue #", "github.event.issue.number");
const PULL: Subject = ("PULL", "pull request #", "github.event.pull_request.number");
const COMMENT: Subject = ("COMMENT", "comment id ", "github.event.comment.id");
const REVIEW: Subject = ("REVIEW", "review id ", "github.event.review.id");
const RELEASE: Subject = ("RELEASE", "release id ", "github.event.release.id");
const COMMIT: Subject = ("COMMIT", "commit ", "github.event.after");

/// A fork's pull request gets no secrets, so its run could only fail.
const NO_FORK: &str = "github.event.pull_request.head.repo.full_name == github.repository";
/// As on Claude's service, a comment on a pull request is no `issue_comment`.
const ON_ISSUE: &str = "!github.event.issue.pull_request";

impl Events {
    pub(super) fn new(spec: &RoutineSpec) -> Result<Self, Problem> {
        let mut all = Self::default();
        let filter = spec.filter.0.iter().map(test).collect::<Result<Vec<_>, _>>();
        let filter = filter.map_err(|error| error.at(spec.place_of(Keyword::GithubFilter)))?;
        for &Event { kind, action } in &spec.events {
            let (subjects, scope, test): (&[_], _, _) = match kind {
                Kind::Push => (&[COMMIT], None, None),
                Kind::Release => (&[RELEASE], None, None),
                Kind::Issues => (&[ISSUE], Some("issues"), None),
                Kind::IssueComment => (&[ISSUE, COMMENT], Some("issues"), Some(ON_ISSUE)),
                Kind::PullRequest => (&[PULL], Some("pull-requests"), Some(NO_FORK)),
                Kind::PullRequestReview => (&[PULL, REVIEW], Some("pull-requests"), Some(NO_FORK)),
                Kind::PullRequestReviewComment => {
                    (&[PULL, COMMENT], Some("pull-requests"), Some(NO_FORK))
                }
            };
            all.events.entry(kind.to_string()).or_default().extend(action);
            all.subjects.extend(subjects);
            all.groups.insert(subjects[0].2);
            all.scopes.extend(scope);
            for test in test.into_iter().chain(filter.iter().map(String::as_str)) {
                all.conditions.insert(format!("(github.event_name != '{kind}' || {test})"));
            }
        }
        Ok(all)
    }
}

/// Returns an expression that needs no brackets after `||`.
fn test(condition: &Condition) -> Result<String, Problem> {
    let Condition { field, operator, values } = condition;
    let refuse = |hint| Problem::new(format!("a workflow cannot test `{condition}`"), hint);
    let name = field.to_string().replace("pr.", "pull_request.");
    let path = match name.split_once('.').unwrap_or_default() {
        ("push", "branch") => "github.ref_name".to_owned(),
        ("push", "ref") => "github.ref".to_owned(),
        ("push", _) => return Err(refuse("have the prompt look at the changed files")),
        (subject, "author") => format!("github.event.{subject}.user.login"),
        (subject, "labels") => format!("github.event.{subject}.labels.*.name"),
        (subject, "base_branch") => format!("github.event.{subject}.base.ref"),
        (subject, "head_branch") => format!("github.event.{subject}.head.ref"),
        _ => format!("github.event.{name}"),
    };
    if matches!(operator, Operator::Matches | Operator::Glob) {
        return Err(refuse("use `equals`, `in`, `not_in`, `starts_with` or `contains`"));
    }
    let compare = |value: &String| match (operator, value.replace('\'', "''")) {
        _ if field.is_flag() => format!("{path} == {value}"),
        (Operator::StartsWith, text) => format!("startsWith({path}, '{text}')"),
        (Operator::Equals | Operator::In | Operator::NotIn, text) if !field.is_list() => {
            format!("{path} == '{text}'")
        }
        (_, text) => format!("contains({path}, '{text}')"),
    };
    let any = Vec::from_iter(values.iter().map(compare)).join(" || ");
    let test = if *operator == Operator::NotIn { format!("!({any})") } else { any };
    let is_branch = name == "push.branch";
    Ok(if is_branch { format!("github.ref_type == 'branch' && ({test})") } else { test })
}

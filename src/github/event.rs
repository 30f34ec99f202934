//! An event, by the name that GitHub's webhooks and workflows give it.

use std::str::FromStr;

use strum::{Display, EnumIter, EnumString, IntoEnumIterator as _};

use crate::error::Problem;
use crate::text;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Display, EnumIter, EnumString)]
#[strum(serialize_all = "snake_case")]
pub(crate) enum Kind {
    Push,
    PullRequest,
    PullRequestReview,
    PullRequestReviewComment,
    Issues,
    IssueComment,
    Release,
}

/// `push`, or one action of another kind, such as `issues.opened`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, derive_more::Display)]
#[display("{kind}{}", action.map(|action| format!(".{action}")).unwrap_or_default())]
pub(crate) struct Event {
    pub(crate) kind: Kind,
    pub(crate) action: Option<&'static str>,
}

impl Kind {
    fn events(self) -> impl Iterator<Item = Event> {
        let actions = match self {
            Self::Push => "",
            Self::PullRequest => {
                "opened closed reopened edited synchronize ready_for_review converted_to_draft \
                 labeled unlabeled assigned unassigned review_requested review_request_removed \
                 locked unlocked milestoned demilestoned enqueued dequeued auto_merge_enabled \
                 auto_merge_disabled"
            }
            Self::PullRequestReview => "submitted edited dismissed",
            Self::PullRequestReviewComment | Self::IssueComment => "created edited deleted",
            Self::Issues => {
                "opened closed reopened edited deleted labeled unlabeled assigned unassigned \
                 pinned unpinned locked unlocked transferred milestoned demilestoned typed untyped"
            }
            Self::Release => "published created edited deleted released prereleased unpublished",
        };
        let actions = actions.split(' ').map(|action| Some(action).filter(|_| !action.is_empty()));
        actions.map(move |action| Event { kind: self, action })
    }

    /// Returns what its events say of their subject.
    pub(super) fn fields(self) -> impl Iterator<Item = &'static str> {
        let fields = match self {
            Self::Push => "push.branch push.ref push.paths_changed",
            Self::PullRequest => {
                "pr.author pr.title pr.body pr.base_branch pr.head_branch pr.labels pr.draft pr.merged"
            }
            Self::PullRequestReview | Self::PullRequestReviewComment => "",
            Self::Issues | Self::IssueComment => {
                "issue.author issue.title issue.body issue.state issue.labels"
            }
            Self::Release => {
                "release.tag_name release.name release.target_commitish release.draft release.prerelease"
            }
        };
        fields.split_whitespace()
    }
}

impl Event {
    /// Reads one event's name, or a kind's, which stands for all its actions.
    pub(crate) fn all_named(name: &str) -> Result<Vec<Self>, Problem> {
        name.parse().map(|kind: Kind| kind.events().collect()).or_else(|_| Ok(vec![name.parse()?]))
    }

    /// Returns the shortest list of names that [`Self::all_named`] reads as these events.
    pub(crate) fn shortest_names(names: &[String]) -> Vec<String> {
        let is_whole = |kind: Kind| kind.events().all(|event| names.contains(&event.to_string()));
        text::distinct(names.iter().map(|name| match name.split_once('.') {
            Some((kind, _)) if kind.parse().is_ok_and(is_whole) => kind,
            _ => name,
        }))
    }

    /// Whether it can be caused with no role in the repository, as by a pull request's author.
    pub(super) fn is_open_to_strangers(self) -> bool {
        let by_author =
            "opened closed reopened edited synchronize ready_for_review converted_to_draft";
        match self.kind {
            Kind::Push | Kind::Release => false,
            Kind::IssueComment | Kind::PullRequestReview | Kind::PullRequestReviewComment => true,
            Kind::Issues | Kind::PullRequest => {
                by_author.split(' ').any(|own| Some(own) == self.action)
            }
        }
    }
}

impl FromStr for Event {
    type Err = Problem;

    fn from_str(name: &str) -> Result<Self, Problem> {
        let kind = name.split('.').next().and_then(|kind| kind.parse::<Kind>().ok());
        let events = || kind.into_iter().flat_map(Kind::events);
        events().find(|event| event.to_string() == name).ok_or_else(|| {
            let kinds = text::listed(Kind::iter());
            let hint = match kind {
                Some(_) => format!("choose from {}", text::listed(events())),
                None => format!("write KIND.ACTION, or `push` alone; the kinds are {kinds}"),
            };
            let message = format!("{} is no GitHub event that starts a routine", text::cited(name));
            Problem::new(message, hint)
        })
    }
}

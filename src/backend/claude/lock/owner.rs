//! The account that a folder belongs to. Any other account would see all its routines as deleted.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::{Binding, Digest, Lock};
use crate::backend::claude::api::{Trigger, TriggerList};
use crate::error::Problem;
use crate::text;
use crate::warning::{Code, Warning};

/// The known identifiers of an account, as digests.
pub(super) type Owner = BTreeMap<Identifier, Digest>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(super) enum Identifier {
    /// Who Claude Code is signed in as. A `--live` file does not show it.
    Login,
    /// Who made the routines. An account that has none does not show it.
    Creator,
}

impl Lock {
    /// Records the account that gave `live`, and fails if the lock belongs to another. If the run
    /// `takes_over`, the lock instead drops the routines that this account does not have.
    pub(crate) fn claim(
        &mut self,
        login: Option<&str>,
        live: &TriggerList,
        takes_over: bool,
    ) -> Result<Option<Warning>, Problem> {
        let (account, count) = (owner(login, live.creator()), self.routines.len());
        let is_owned = self.is_owned_by(&account);
        let has_lost_all = self.ids().next().is_some() && self.ids().all(|id| live.lacks(id));
        let is_doubtful = is_owned.is_none() && has_lost_all;
        if is_owned == Some(false) || is_doubtful && takes_over {
            if !takes_over && count > 0 {
                return Err(another_account());
            }
            self.routines.retain(|_, entry| entry.id.iter().any(|id| live.get(id).is_some()));
            if self.routines.is_empty() {
                *self = Self::default();
            }
            self.account = account;
        } else if !is_doubtful {
            self.account.extend(account);
        }
        let left = text::counted(count - self.routines.len(), "routine");
        let message = format!("the other account keeps {left}, which only its owner can pause");
        Ok((self.routines.len() < count).then(|| Warning::new(Code::DeleteOnTheWeb, message)))
    }

    /// Binds the key to the service's copy, whose creator is then known to be the owner.
    pub(crate) fn bind(&mut self, key: &str, live: &Trigger) -> &mut Binding {
        if let Some(creator) = &live.state.creator {
            self.account.entry(Identifier::Creator).or_insert_with(|| Digest::short(creator));
        }
        self.entry(key).bind(live)
    }

    /// Fails if a new routine was made by another account. An account with no routines cannot be
    /// identified any earlier.
    pub(crate) fn require_creator(&self, made: &Trigger) -> Result<(), Problem> {
        let is_owned = self.is_owned_by(&owner(None, made.state.creator.as_deref()));
        if is_owned == Some(false) { Err(another_account()) } else { Ok(()) }
    }

    /// Returns `None` if no identifier is known on both sides.
    fn is_owned_by(&self, account: &Owner) -> Option<bool> {
        let agrees = |(identifier, digest)| Some(self.account.get(identifier)? == digest);
        account.iter().filter_map(agrees).reduce(|first, second| first && second)
    }
}

fn owner(login: Option<&str>, creator: Option<&str>) -> Owner {
    let known = [(Identifier::Login, login), (Identifier::Creator, creator)].into_iter();
    known.filter_map(|(identifier, text)| Some((identifier, Digest::short(text?)))).collect()
}

fn another_account() -> Problem {
    Problem::new(
        "these routines belong to another account, so this one would get a copy of each",
        "sign in to that account with `claude auth login`; or, to move them to this one, add `--take-over`, and have the old owner pause theirs",
    )
}

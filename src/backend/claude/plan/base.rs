//! A plan against the same folder at another commit, which needs no account.

use std::collections::{BTreeSet, HashSet};

use anyhow::Result;
use jiff::Timestamp;

use super::wanted::reset;
use super::{Change, Inputs, Plan, Scope, github, warnings};
use crate::backend::claude::api::{Field, GithubTrigger, TriggerId, WEB_PAGE};
use crate::backend::claude::{BoundFolder, Routine, renames};
use crate::error::Problems;
use crate::system::listing;
use crate::template::Library;
use crate::text;
use crate::warning::{Code, Warning};

impl<'a> Plan<'a> {
    /// Returns what `apply` would change if the service matched `base`.
    pub(crate) fn since(base: &'a BoundFolder, inputs: &'a Inputs, scope: &Scope) -> Result<Self> {
        let (folder, now) = (&inputs.folder, inputs.context.now);
        folder.require_no_errors()?;
        let old_keys = renames::between(&base.routines, &folder.routines);
        let kept: HashSet<_> = old_keys.values().copied().collect();
        let removed = base.keys_and_names().filter(|(key, _)| !kept.contains(key.as_str()));
        let in_scope = scope.keys(folder, removed)?;

        let (mut plan, mut errors) = (Self::default(), Vec::new());
        plan.warnings.clone_from(&folder.warnings);
        plan.changed_partials.extend(changed_partials(base, folder));
        for file in BTreeSet::from_iter(&base.broken_files) {
            let message =
                "it had errors at the base, so it is compared with as much as could be read";
            plan.warnings.push(Warning::new(Code::UnreadableBase, message).in_file(file));
        }
        let mut old_lock = base.lock.clone();
        old_lock.move_entries(&old_keys);
        for name in folder.lock.rebound_since(&old_lock) {
            let message = format!("the lock now binds {} to something else", text::cited(name));
            plan.warnings.push(Warning::new(Code::LockChanged, message));
        }
        for routine in folder.routines.values().filter(|routine| in_scope.contains(&routine.key)) {
            let old = old_keys.get(&*routine.key).map(|key| &base.routines[*key]);
            let change = change(routine, old, folder.lock.id_of(&routine.key), now);
            errors.extend(routine.errors_in_sending(|field| {
                change.fields.contains(&field) && !inputs.is_live(routine, field)
            }));
            match change.has_calls() || !change.warnings.is_empty() {
                true => plan.changes.push(change),
                false => plan.unchanged += 1,
            }
        }
        let removed = base.routines.values().filter(|old| !kept.contains(&*old.key));
        for Routine { key, settings, file, .. } in removed.filter(|old| in_scope.contains(&old.key))
        {
            let change = Change::disable(key, base.lock.id_of(key), settings);
            match folder.moved_file(key, &settings.name) {
                Some(warning) => plan.warnings.push(warning.in_file(file)),
                None => plan.changes.push(change),
            }
        }
        errors.dedup();
        Problems::check(errors)?;
        Ok(plan)
    }
}

fn change<'a>(
    routine: &'a Routine,
    old: Option<&'a Routine>,
    id: Option<&TriggerId>,
    now: Timestamp,
) -> Change<'a> {
    let (mut settings, wanted) = (routine.settings.clone(), &routine.github_triggers);
    let is_absent = |field: &Field| routine.settings.value(*field).is_null();
    if let Some(Routine { settings: old, .. }) = old {
        old.optional_fields().filter(is_absent).for_each(|field| reset(&mut settings, field, old));
        settings.remove_from_extra(old.extra_leaves());
    } else if is_absent(&Field::Tools) {
        reset(&mut settings, Field::Tools, &routine.settings);
    }
    let baseline = old.map(|old| &old.settings);
    let mut change = Change::new(routine, settings, baseline, now);
    let sent = old.map_or(&[][..], |old| &old.github_triggers);
    change.github_triggers = GithubTrigger::without(wanted, sent);
    change.warnings = warnings::about(&change);
    let link = id.map_or(WEB_PAGE.to_owned(), TriggerId::link);
    change.warnings.extend(github::outdated(wanted, sent, &link));
    if let (None, Some(id)) = (old, id) {
        let name = text::cited(&routine.settings.name);
        let message = format!("the lock binds it to {id} already, so {name} is not made anew");
        change.warnings.push(Warning::new(Code::Adopted, message));
    }
    change
}

/// Returns the files whose names start with `_`, and that were added, edited or removed.
fn changed_partials(base: &BoundFolder, folder: &BoundFolder) -> Vec<String> {
    let paths = [&base.source.path, &folder.source.path];
    let libraries = paths.map(|path| Library::open(path).ok());
    let has_changed = |name: &String| {
        let [old, new] = libraries.each_ref().map(|library| library.as_ref()?.read(name).ok());
        old != new
    };
    let names = BTreeSet::from_iter(paths.iter().flat_map(|path| listing::passed_over(path, &[])));
    let is_partial = |name: &String| name.split('/').any(|part| part.starts_with('_'));
    names.into_iter().filter(is_partial).filter(has_changed).collect()
}

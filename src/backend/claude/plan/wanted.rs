//! The settings that a file asks for, given what its routine has now.

use std::collections::BTreeSet;

use anyhow::{Result, bail};
use jiff::Timestamp;

use super::{Inputs, Outcome};
use crate::backend::claude::Routine;
use crate::backend::claude::api::{Field, Settings, Trigger};
use crate::backend::claude::lower::USUAL_TOOLS;
use crate::error::Problem;
use crate::routine::key;
use crate::text;

/// Returns the file's settings with names resolved to ids, adjusted to the live copy if there is one.
/// A key that the lock recorded for that routine, and that the file now lacks, is reset.
pub(crate) fn wanted(
    routine: &Routine,
    live: Option<&Trigger>,
    inputs: &Inputs,
) -> Outcome<Settings> {
    let (Inputs { folder, names, .. }, now) = (inputs, inputs.context.now);
    let is_adopted =
        live.zip(folder.lock.id_of(&routine.key)).is_some_and(|(live, id)| live.id != *id);
    let entry = folder.lock.routines.get(&routine.key).filter(|_| !is_adopted);
    let live = live.map(|live| &live.settings);
    let mut wanted = names.resolve(routine, live)?;
    let last_seen = entry.map(|entry| &entry.schedule);
    wanted.schedule = routine.schedule.stored(live.map(|live| &live.schedule).or(last_seen));
    let Some(live) = live else {
        // A routine that was deleted comes back with its schedule spelled as it was.
        let same = last_seen.filter(|seen| wanted.schedule.is_equivalent_to(seen, now)).cloned();
        return Ok(Settings { schedule: same.unwrap_or(wanted.schedule), ..wanted });
    };
    if let Some(entry) = entry {
        let deleted = entry.stated.iter().filter(|field| routine.settings.value(**field).is_null());
        deleted.for_each(|field| reset(&mut wanted, *field, live));
        if entry.stated.contains(&Field::Extra) {
            let mut leaves = live.leaves();
            leaves.retain(|path, _| entry.has_stated(path));
            wanted.remove_from_extra(leaves);
        }
    }
    // The service stores the branch once for each repository, so a branch that the file leaves out
    // must be sent again when the repositories change.
    if wanted.branch.is_none() {
        let branch = live.branch.clone().filter(|name| !name.is_empty());
        wanted.branch =
            branch.map(|name| if wanted.repositories.is_empty() { "".into() } else { name });
    }
    Ok(wanted)
}

/// Asks for what a new routine gets in this field, unless `extra` sets it instead. In `extra`
/// itself, that removes what `old` has and `wanted` does not.
pub(super) fn reset(wanted: &mut Settings, field: Field, old: &Settings) {
    let mut new = wanted.clone();
    match field {
        Field::Tools => new.tools = Some(USUAL_TOOLS.map(str::to_owned).into()),
        Field::Branch => new.branch = Some(String::new()),
        Field::Model => new.model = Some(String::new()),
        Field::Effort => new.effort = Some(String::new()),
        Field::Autofix => new.autofix = Some(false),
        Field::PersistSession => new.persist_session = Some(false),
        Field::Notify => new.notify = Some(BTreeSet::new()),
        Field::Before => new.before = Some(Vec::new()),
        Field::Extra => new.remove_from_extra(old.chosen_leaves()),
        // A file always sets the others, but for the environment, which has no one default.
        _ => {}
    }
    if new.overruled_extra() == wanted.overruled_extra() {
        *wanted = new;
    }
}

/// Whether `live` differs from `wanted` in a way that a call can change. A one-off turns itself off
/// when it fires, and nothing sent after that has any effect.
pub(crate) fn needs_a_call(wanted: &Settings, live: &Trigger, now: Timestamp) -> bool {
    let fields = wanted.differences(Some(&live.settings), now);
    let is_over = wanted.schedule.has_passed(now)
        && !live.settings.enabled
        && (live.state.has_fired() || !fields.contains(&Field::Schedule));
    !is_over && !fields.is_empty()
}

/// Fails if the routine has a file, and differs from it in a setting that a run depends on.
pub(crate) fn require_applied(live: &Trigger, inputs: &Inputs) -> Result<()> {
    let Inputs { folder, context, .. } = inputs;
    let Some(key) = folder.lock.keys_by_id().remove(&live.id) else { return Ok(()) };
    let (file, id) = (key::file_of(&key), &live.id);
    if folder.broken_files.contains(file) {
        folder.require_no_errors()?;
    }
    let Some(routine) = folder.routines.get(&key) else { return Ok(()) };
    // A name that neither the lock nor the routine knows cannot have been applied.
    let mut fields = "environment or connectors".to_owned();
    if let Ok(wanted) = wanted(routine, Some(live), inputs) {
        let ignored = [Field::Name, Field::Schedule, Field::Notify, Field::Enabled];
        let mut differing = wanted.differences(Some(&live.settings), context.now);
        differing.retain(|field| !ignored.contains(field));
        fields = text::listed(&differing);
    }
    if !fields.is_empty() {
        let (path, file) = (folder.source.show(file), text::cited(file));
        bail!(Problem::new(
            format!("nothing was started, as the live routine differs from {file} in: {fields}"),
            format!(
                "`routines apply` sends the file, and `run --template {path}` tries it on this machine; `routines run {id}` starts the routine as it is"
            ),
        ));
    }
    Ok(())
}

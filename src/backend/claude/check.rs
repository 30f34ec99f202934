//! The checks on a folder that need no call to the service.

use jiff::Timestamp;

use super::api::Field;
use super::{BoundFolder, Names, Routine};
use crate::error::Problem;
use crate::warning::{Code, Warning};

pub(crate) struct Checked<'a> {
    /// The routines that have no errors.
    pub(crate) routines: Vec<(&'a Routine, Vec<Warning>)>,
    pub(crate) errors: Vec<Problem>,
}

pub(crate) fn check<'a>(folder: &'a BoundFolder, names: &Names, now: Timestamp) -> Checked<'a> {
    let Names { environments, connectors, .. } = names;
    let mut checked = Checked { routines: Vec::new(), errors: folder.errors.clone() };
    for routine in folder.routines.values() {
        let mut errors = unsendable(routine, folder, now);
        let mut warnings = routine.schedule.warnings.clone();
        warnings.extend(routine.repository_warnings());
        let environment = (routine.environment.iter())
            .map(|name| (name, names.environment(&name.text).err(), environments.is_complete));
        let connections = (routine.connectors.iter())
            .map(|name| (name, names.connector(&name.text, &[]).err(), connectors.is_complete));
        for (name, error, is_certain) in environment.chain(connections) {
            let Some(error) = error.map(|error| error.at(name.place.clone())) else { continue };
            if is_certain {
                errors.push(error);
            } else {
                let message = format!("{} so far; {}", error.message, error.hint);
                warnings.push(Warning {
                    place: error.place,
                    ..Warning::new(Code::UnknownName, message)
                });
            }
        }
        if errors.is_empty() && !folder.broken_files.contains(&routine.file) {
            checked.routines.push((routine, warnings));
        }
        errors.retain(|error| !checked.errors.contains(error));
        checked.errors.extend(errors);
    }
    checked.errors.sort_by_cached_key(|error| error.place.as_ref().map(|place| place.file.clone()));
    checked
}

/// Returns the errors in those of a routine's values that the service does not have yet.
pub(crate) fn unsendable(routine: &Routine, folder: &BoundFolder, now: Timestamp) -> Vec<Problem> {
    routine.errors_in_sending(|field| !is_live(routine, field, folder, now))
}

/// Whether the lock shows that the service has this value already, so that it would not be sent.
pub(super) fn is_live(
    routine: &Routine,
    field: Field,
    folder: &BoundFolder,
    now: Timestamp,
) -> bool {
    let last_seen = folder.lock.routines.get(&routine.key).map(|binding| &binding.schedule);
    match field {
        Field::Schedule => last_seen
            .is_some_and(|seen| routine.schedule.stored(last_seen).is_equivalent_to(seen, now)),
        _ => folder.is_as_imported(&routine.key),
    }
}

//! The checks on a routine that need no call to the service.

use super::api::Field;
use super::{Inputs, Routine};
use crate::error::Problem;
use crate::warning::{Code, Warning};

impl Inputs {
    /// A name that is unknown is an error only if the account's whole list was read.
    pub(crate) fn check(&self, routine: &Routine) -> (Vec<Problem>, Vec<Warning>) {
        let (names, settings) = (&self.names, &routine.settings);
        let (mut errors, mut warnings) =
            (self.unsendable(routine), routine.schedule.warnings.clone());
        warnings.extend(routine.repository_warnings());
        let environment = settings.environment.iter().filter_map(|name| {
            Some((names.environment(name).err()?, &routine.environment_place, &names.environments))
        });
        let connectors = settings.connectors.iter().filter_map(|named| {
            let error = names.connector(&named.name, &[]).err()?;
            Some((error, &routine.connectors_place, &names.connectors))
        });
        for (error, place, directory) in environment.chain(connectors) {
            if directory.is_complete {
                errors.push(error.at(place.clone()));
            } else {
                let message = format!("{} so far; {}", error.message, error.hint);
                warnings.push(Warning::new(Code::UnknownName, message).at(place.clone()));
            }
        }
        (errors, warnings)
    }

    /// Returns the errors in those of a routine's values that the service does not have yet.
    pub(crate) fn unsendable(&self, routine: &Routine) -> Vec<Problem> {
        routine.errors_in_sending(|field| !self.is_live(routine, field))
    }

    /// Whether the lock shows that the service has this value already, so that it would not be sent.
    pub(super) fn is_live(&self, routine: &Routine, field: Field) -> bool {
        if field != Field::Schedule {
            return self.folder.is_as_imported(&routine.key);
        }
        let Some(entry) = self.folder.lock.routines.get(&routine.key) else { return false };
        let stored = routine.schedule.stored(Some(&entry.schedule));
        stored.is_equivalent_to(&entry.schedule, self.context.now)
    }
}

//! Variables that are given and not declared. A misspelt one would leave the default in use.

use std::collections::HashMap;
use std::{iter, slice};

use indexmap::IndexSet;

use super::declarations::Declarations;
use super::prompt::Template;
use super::settings::Settings;
use crate::context::{Var, Vars};
use crate::error::Problem;
use crate::warning::{Code, Warning};
use crate::{suggest, text};

/// Checks `vars` against the variables that any of these templates declares, or their project sets.
pub(crate) fn check_declared(
    vars: &Vars,
    templates: &[Template],
) -> Result<Option<Warning>, Problem> {
    let subject = match templates {
        [only] => format!("{} declares no", only.shown()),
        _ => "no template declares the".to_owned(),
    };
    let settings = templates.first().map(|first| first.library.settings());
    let is_projects = |name| settings.is_some_and(|settings| settings.has_var(name));
    let others = vars.all().into_iter().filter(|(name, _)| !is_projects(name));
    let vars = &others.map(|(name, var)| (name.to_owned(), var.clone())).collect();
    check_against(vars, &declarations(templates), &subject)
}

/// Refuses a variable of the project's that is one typo from a declared one. Any other may be
/// undeclared.
pub(crate) fn check_settings(settings: &Settings, templates: &[Template]) -> Result<(), Problem> {
    check_against(&settings.vars, &declarations(templates), "no template declares the").map(drop)
}

fn declarations(templates: &[Template]) -> Vec<&Declarations> {
    templates.iter().map(|template| &template.header.variables).collect()
}

/// A flag must name a declared variable. A file may serve other templates too, so one of its keys
/// is an error only if it is one typo from a variable that is not given. `subject` starts the message.
pub(crate) fn check_against(
    vars: &Vars,
    files: &[&Declarations],
    subject: &str,
) -> Result<Option<Warning>, Problem> {
    let names = files.iter().flat_map(|file| file.requirements()).map(|(name, _)| name);
    let declared = IndexSet::<_>::from_iter(names);
    let mut undeclared = vars.all();
    undeclared.retain(|name, _| !declared.contains(name));
    let Some((first, _)) = undeclared.first() else { return Ok(None) };

    let message = |name: &str| format!("{subject} variable {}", text::cited(name));
    let problem = |name: &str, var: &Var, choices: &[&str]| Problem {
        place: var.place.clone().filter(|_| var.is_shared),
        ..Problem::new(message(name), suggest::hint(name, choices))
    };
    let not_given = declared.iter().filter(|name| vars.get(name).is_none());
    let by_spelling: HashMap<_, _> =
        not_given.flat_map(|name| spellings(name).zip(iter::repeat(name))).collect();
    // A file that declares no variable may use any.
    let is_complete = files.iter().all(|file| file.requirements().next().is_some());
    for (name, var) in &undeclared {
        if let Some(meant) = spellings(name).find_map(|spelling| by_spelling.get(&spelling)) {
            return Err(problem(name, var, slice::from_ref(meant)));
        }
        if is_complete && !var.is_shared {
            return Err(problem(name, var, &Vec::from_iter(declared)));
        }
    }
    let others = match undeclared.len() - 1 {
        0 => String::new(),
        count => format!(", nor {}", text::counted(count, "other")),
    };
    let warning = Warning::new(Code::UndeclaredVariable, message(first) + &others);
    Ok(is_complete.then(|| Warning { place: undeclared[0].place.clone(), ..warning }))
}

/// The name in lower case, whole and without each of its characters in turn. Two names that are one
/// typo apart share one of these, so no name is compared with all the others.
fn spellings(name: &str) -> impl Iterator<Item = String> + use<> {
    let name = name.to_lowercase();
    // Shorter names are all one typo apart, and longer ones are not typed.
    let places = name.char_indices().filter(|_| (3..100).contains(&name.len()));
    let shorter = places.map(|(at, c)| [&name[..at], &name[at + c.len_utf8()..]].concat());
    Vec::from_iter(shorter).into_iter().chain([name])
}

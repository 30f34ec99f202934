//! From a file to its specs: one for each item of `each`, with the folder's defaults filled in.

use std::collections::HashSet;

use serde_json::{Value, json};
use strum::VariantNames as _;

use super::spec::Prompt;
use super::{FileSpecs, Keyword, RoutineSpec, key, keys};
use crate::context::{Context, Vars};
use crate::error::Problem;
use crate::input::front_matter::{FrontMatter, Property};
use crate::place::Place;
use crate::redact;
use crate::template::{Declarations, Library, Variables};
use crate::warning::{Code, Warning};

pub(super) struct FileReader<'a> {
    library: &'a Library,
    defaults: &'a FrontMatter,
    context: &'a Context,
    variables: Variables,
}

impl<'a> FileReader<'a> {
    pub(super) fn new(
        library: &'a Library,
        defaults: &'a FrontMatter,
        context: &'a Context,
    ) -> Self {
        // The current time is left out, since a prompt that held it would differ in every plan.
        let variables = Variables::new(context).without(&["now", "clock"]).with("schedule", ());
        Self { library, defaults, context, variables }
    }

    pub(super) fn read(&self, name: &str, source: Result<&str, &Problem>) -> FileSpecs {
        let mut found = FileSpecs::default();
        let outcome =
            source.map_err(Problem::clone).and_then(|text| self.fill(name, text, &mut found));
        found.record(outcome);
        found
    }

    fn fill(&self, name: &str, source: &str, found: &mut FileSpecs) -> Result<(), Problem> {
        let shown = self.library.show(name);
        let own = FrontMatter::parse(source, &shown)?;
        let (declared, stated) = (Declarations::read(&own)?, own.over(self.defaults));
        // `variables` with no value hides the folder's, as with any other key.
        let shared =
            stated.get(Keyword::Variables.into()).map(|_| Declarations::read(self.defaults));
        let shared = shared.transpose()?.unwrap_or_default();
        // Each file gets its own copy of the library, so that other files cannot include its body.
        let mut library = self.library.clone();
        let library = library.add(name, source).map(|()| library);
        let end = Place::new(&shown, source.trim_end().lines().count().max(1));
        found.errors.extend(stated.unknown_keys(Keyword::VARIANTS));
        for (key, item) in items(name, stated.get(Keyword::Each.into()))? {
            let given = self.library.settings().vars.clone().with(self.context.vars.clone());
            // The file's own declarations come before the folder's, so that their defaults win.
            let vars = shared.complete(&declared.complete(&given.with(item.clone()))?)?;
            let (filled, unfilled_values) = stated.filled(&vars);
            found.record_unless_imported(&unfilled_values);
            let mut spec = keys::spec(&filled, &shown, (key, item), self.context.now, found);
            let variables = self.variables.clone().with_vars(&vars);
            let library = library.as_ref().map_err(Problem::clone);
            let prompt = library.and_then(|library| render(library, &spec, &variables));
            let prompt = prompt.map(|prompt| Prompt { end: Some(end.clone()), ..prompt });
            spec.prompt = found.record(prompt).unwrap_or_default();
            if redact::has_secret(&spec.prompt.text) {
                let message = "its prompt seems to hold a secret, which belongs in the environment's variables";
                found.warnings.push(Warning::new(Code::Secret, message).in_file(&shown));
            }
            found.specs.push(spec);
        }
        found.inputs = library.iter().flat_map(Library::files).collect();
        Ok(())
    }
}

fn render(library: &Library, spec: &RoutineSpec, variables: &Variables) -> Result<Prompt, Problem> {
    let repositories = Vec::from_iter(spec.repositories.iter().map(|repository| &repository.url));
    let render_as = |name: &str| {
        let routine = json!({"name": name, "repositories": repositories});
        let variables = variables.clone().with("timezone", &spec.timetable.zone);
        library.render(&spec.file, &variables.with("routine", routine))
    };
    let text = render_as(&spec.name)?;
    let for_part = |label: String| render_as(&spec.name_of_part(&label)).map(|text| (label, text));
    let by_part = spec.timetable.labels().into_iter().map(for_part).collect::<Result<_, _>>()?;
    Ok(Prompt { text, by_part, end: None })
}

/// Returns the key and the variables of each routine in the file.
fn items(file: &str, each: Option<&Property>) -> Result<Vec<(String, Vars)>, Problem> {
    let Some(each) = each else { return Ok(vec![(file.to_owned(), Vars::default())]) };
    let hint = "write it as `[{repo: acme/shop}, {repo: acme/blog}]`";
    let wrong_shape = || each.problem("must be a list of mappings", hint);
    let mut seen = HashSet::new();
    let read = |(item, variables): (&Value, minijinja::Value)| {
        let vars = Vars::of_mapping(&variables, &each.place()).ok_or_else(wrong_shape)?;
        let key = key::of_item(file, item);
        if !seen.insert(key.clone()) {
            return Err(each.problem(format!("has {item} twice"), "keep one of them"));
        }
        Ok((key, vars))
    };
    let items = each.value().as_array().ok_or_else(wrong_shape)?;
    items.iter().zip(each.variable().try_iter().into_iter().flatten()).map(read).collect()
}

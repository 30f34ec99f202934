//! The file of `--vars`: a mapping in JSON, YAML or TOML.

use std::path::Path;

use anyhow::Result;
use minijinja::Value;
use toml::Spanned;
use toml::de::{DeString, DeTable, DeValue};

use super::vars::{Var, Vars};
use crate::error::Problem;
use crate::input::json::{self, Data};
use crate::input::value::Mapping;
use crate::input::yaml::{self, Entry};
use crate::place::Place;
use crate::system::file::{self, MIB};
use crate::system::listing::{has_extension, is_yaml};
use crate::{redact, text};

const LIMIT: usize = 16 * MIB;
/// TOML has a lower size limit, since its parser, unlike those of JSON and YAML, does not limit the
/// number of values.
const TOML_LIMIT: usize = MIB;

/// The extension gives the format. With any other, as on stdin, a `{` means JSON, and else YAML.
pub(crate) fn read_vars(path: &Path) -> Result<Vars> {
    let is_toml = has_extension(path, "toml");
    let source = file::read_input(path, if is_toml { TOML_LIMIT } else { LIMIT })?;
    let name = file::input_name(path);
    Ok(if is_toml {
        from_toml(&source, &name)?
    } else if has_extension(path, "json") || !is_yaml(path) && source.trim_start().starts_with('{')
    {
        from_json(&source, &name)?
    } else {
        let var =
            |Entry { key, value, line, .. }| (key, Var::in_file(value, Place::new(&name, line)));
        yaml::entries(&source, &name)?.into_iter().map(var).collect()
    })
}

fn from_json(source: &str, name: &str) -> Result<Vars, Problem> {
    let Data(value) = json::parse(source, name)?;
    Vars::of_mapping(&value, &Place::whole(name)).ok_or_else(|| {
        let hint = r#"give the value a name: `{"items": […]}`"#;
        Problem::new("variables must be a JSON object", hint).at(Place::new(name, 1))
    })
}

pub(crate) fn from_toml(source: &str, name: &str) -> Result<Vars, Problem> {
    let breaks: Vec<_> = source.match_indices('\n').map(|(offset, _)| offset).collect();
    let place = |offset| Place::new(name, breaks.partition_point(|end| *end < offset) + 1);
    let explain = |error: toml::de::Error| {
        let cause = redact::secrets(error.message());
        let message = format!("not valid TOML: {}", text::shortened(&cause, 200));
        Problem::new(message, "write each key once, as `key = \"value\"`")
            .at(place(error.span().map_or(0, |span| span.start)))
    };
    let table = DeTable::parse(source).map_err(explain)?;
    let var = |(key, value): (&Spanned<DeString>, _)| {
        (
            key.get_ref().to_string(),
            Var::in_file(toml_value(value, source), place(key.span().start)),
        )
    };
    Ok(table.get_ref().iter().map(var).collect())
}

/// Converts TOML to JSON. A value that JSON lacks, such as a date or `inf`, becomes its source
/// text.
fn toml_value(value: &Spanned<DeValue>, source: &str) -> Value {
    let typed = || source[value.span()].into();
    match value.get_ref() {
        DeValue::String(text) => text.into(),
        DeValue::Boolean(flag) => (*flag).into(),
        DeValue::Integer(integer) => i64::from_str_radix(integer.as_str(), integer.radix())
            .map_or_else(|_| typed(), Value::from),
        DeValue::Float(float) => {
            let number = float.as_str().parse::<f64>().ok().filter(|number| number.is_finite());
            number.map_or_else(typed, Value::from)
        }
        DeValue::Datetime(_) => typed(),
        DeValue::Array(items) => items.iter().map(|item| toml_value(item, source)).collect(),
        DeValue::Table(table) => {
            let entry = |(key, value): (&Spanned<DeString>, _)| {
                (key.get_ref().into(), toml_value(value, source))
            };
            Mapping::from_iter(table.iter().map(entry)).into()
        }
    }
}

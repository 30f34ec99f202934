//! The variables that a file declares in its front matter, and their types.

use minijinja::Value;
use minijinja::value::ValueKind;
use strum::VariantNames as _;

use crate::context::{Var, Vars};
use crate::error::Problem;
use crate::input::front_matter::{FrontMatter, Property};
use crate::input::json::{self, Data};
use crate::input::value;
use crate::place::Place;
use crate::{escape, suggest, text};

#[derive(Clone, Debug, Default)]
pub(crate) struct Declarations(Vec<Declaration>);

#[derive(Clone, Debug)]
struct Declaration {
    name: String,
    /// Jinja's none when the user must give a value.
    default: Value,
    /// What `type` says. Without it, the default's type applies to text alone.
    kind: Option<Kind>,
    description: Option<String>,
    place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, strum::EnumString, strum::VariantNames)]
#[strum(serialize_all = "lowercase", ascii_case_insensitive)]
enum Kind {
    #[strum(to_string = "text", serialize = "string")]
    Text,
    #[strum(to_string = "boolean", serialize = "bool")]
    Boolean,
    Number,
    #[strum(to_string = "list", serialize = "array")]
    List,
    Object,
}

impl Declarations {
    /// Reads the key `variables`, which may also be spelled `vars`.
    pub(crate) fn read(fields: &FrontMatter) -> Result<Self, Problem> {
        let field = match (fields.get("variables"), fields.get("vars")) {
            (Some(_), Some(field)) => {
                return Err(field.problem("is another name for `variables`", "keep one of them"));
            }
            (Some(field), None) | (None, Some(field)) => field,
            (None, None) => return Ok(Self::default()),
        };
        let required = |name: String| (name.clone(), Property::new(name, ().into(), field.place()));
        let listed = || Some(field.list().ok()?.into_iter().map(required).collect());
        let hint = "indent a line of `NAME: DEFAULT` under it for each variable";
        let wrong_shape = || field.problem("has the wrong shape", hint);
        let declared = field.entries().or_else(listed).ok_or_else(wrong_shape)?;
        declared.into_iter().map(Declaration::new).collect::<Result<_, _>>().map(Self)
    }

    /// Each variable's name, and whether it must be given.
    pub(crate) fn requirements(&self) -> impl Iterator<Item = (&str, bool)> {
        self.0.iter().map(|declared| (declared.name.as_str(), declared.default.is_none()))
    }

    /// The given values in their declared types, with defaults for the rest.
    pub(crate) fn complete(&self, given: &Vars) -> Result<Vars, Problem> {
        let var = |declared: &Declaration| Ok((declared.name.clone(), declared.var(given)?));
        Ok(given.clone().with(self.0.iter().map(var).collect::<Result<_, Problem>>()?))
    }
}

impl Declaration {
    /// `field` has the default, or a mapping of `default`, `type` and `description`.
    fn new((name, field): (String, Property)) -> Result<Self, Problem> {
        if !escape::is_plain_name(&name) {
            return Err(
                field.problem("is no name for a variable", "use letters, digits, `_` and `-`")
            );
        }
        let (mut default, mut kind, mut description) = (Value::from(()), None, None);
        let place = field.place();
        for (key, detail) in field.entries().unwrap_or_else(|| vec![("default".into(), field)]) {
            match key.to_lowercase().as_str() {
                "default" => default = detail.variable().clone(),
                "description" => description = detail.text().ok(),
                "type" => {
                    let typed = json::as_text(detail.value());
                    let unknown =
                        |_| detail.problem("is no type", suggest::hint(&typed, Kind::VARIANTS));
                    kind = Some(typed.parse().map_err(unknown)?);
                }
                _ => {
                    let hint = "a variable takes `default`, `type` and `description`; a mapping goes under `default`";
                    return Err(Problem { hint: hint.into(), ..detail.unknown(&[]) });
                }
            }
        }
        Ok(Self { name, default, kind, description, place })
    }

    /// A variable that is given as null counts as not given.
    fn var(&self, given: &Vars) -> Result<Var, Problem> {
        let given = given.get(&self.name);
        // A wrong value is reported where it was written, if that is in a file.
        let place = given.and_then(|var| var.place.as_ref()).unwrap_or(&self.place);
        let var = given.filter(|var| !var.value.is_none()).cloned();
        let var = var.unwrap_or_else(|| Var::new(&self.default));
        let value = self.typed(&var.value).map_err(|problem| problem.at(place.clone()))?;
        Ok(Var { value, has_type: var.has_type || self.kind.is_some(), ..var })
    }

    /// Text takes the default's type if there is no other, or `--var draft=false` would count as true.
    fn typed(&self, value: &Value) -> Result<Value, Problem> {
        let name = &self.name;
        if value.is_none() {
            let about =
                self.description.iter().map(|text| format!(" ({})", escape::single_line(text)));
            return Err(Problem::new(
                format!("the variable `{name}`{} has no value", String::from_iter(about)),
                format!("pass `--var {name}=VALUE`, or set it under `vars` in the context"),
            ));
        }
        let implied = Kind::of(&self.default).filter(|_| value.as_str().is_some());
        let Some(kind) = self.kind.or(implied) else { return Ok(value.clone()) };
        let converted = kind.convert(value).ok_or_else(|| kind.refuse(name, value))?;
        // Beside the default `3.9`, the text `3.10` is a version. Only a `type` makes it a number.
        let is_inexact = |text: &str| !value::prints_as(&converted, text.trim());
        let stays_text =
            self.kind.is_none() && kind == Kind::Number && value.as_str().is_some_and(is_inexact);
        Ok(if stays_text { value.clone() } else { converted })
    }
}

impl Kind {
    fn of(value: &Value) -> Option<Self> {
        match value.kind() {
            ValueKind::String => Some(Self::Text),
            ValueKind::Bool => Some(Self::Boolean),
            ValueKind::Number => Some(Self::Number),
            ValueKind::Seq => Some(Self::List),
            ValueKind::Map => Some(Self::Object),
            _ => None,
        }
    }

    /// The value as one of this kind, if it is or can be read as one.
    fn convert(self, value: &Value) -> Option<Value> {
        let read = |text: &str| json::parse(text, "").ok().map(|Data(read)| read);
        let converted = match (self, Self::of(value)?) {
            (wanted, found) if wanted == found => value.clone(),
            (Self::Text, Self::Boolean | Self::Number) => value.to_string().to_lowercase().into(),
            (Self::Boolean, _) => read(&value.as_str()?.to_lowercase())?,
            _ => read(value.as_str()?)?,
        };
        (Self::of(&converted) == Some(self)).then_some(converted)
    }

    fn refuse(self, name: &str, value: &Value) -> Problem {
        let (wanted, example) = match self {
            Self::Text => ("text", "\"web\""),
            Self::Boolean => ("true or false", "true"),
            Self::Number => ("a number", "20"),
            Self::List => ("a JSON list", r#"["a","b"]"#),
            Self::Object => ("a JSON object", r#"{"a":1}"#),
        };
        let found = value.as_str().map_or_else(|| value::to_json(value).to_string(), str::to_owned);
        let message = format!("the variable `{name}` is {wanted}, not {}", text::cited(&found));
        Problem::new(message, format!("write it like `{example}`"))
    }
}

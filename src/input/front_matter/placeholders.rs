//! Filling in `{{ vars.NAME }}`. Front matter is no template, so that is the only tag with a value.
//! As in Jinja, `{{ "{{" }}` and `{{ "{%" }}` write the signs that would open a tag.

use std::ops::Range;

use minijinja::Value;
use serde_json::Value as Json;

use super::property::Property;
use crate::error::Problem;
use crate::input::json::{as_text, map_texts};
use crate::input::value;
use crate::{suggest, text};

const OPENINGS: [&str; 2] = ["{{", "{%"];

enum Tag<'a> {
    Variable(&'a str),
    Opening(&'static str),
    /// Any other Jinja tag, with the text after its opening delimiter.
    Other(&'a str),
}

/// Fills in a property, and gives a problem for each placeholder that has no value.
pub(super) fn fill(property: &mut Property, vars: &Value) -> Vec<Problem> {
    let mut unknown = Vec::new();
    property.change_texts(|text| filled(text, vars, &mut unknown));
    let problem = |name: String| {
        let known = Vec::from_iter(vars.try_iter().into_iter().flatten());
        let hint = match suggest::nearest(&name, known.iter().filter_map(|key| key.as_str())) {
            Some(near) if near != name => format!("did you mean `{near}`?"),
            _ => format!("give it a default under `variables`, or `--var {name}=VALUE`"),
        };
        property.problem(format!("uses `vars.{name}`, which has no value"), hint)
    };
    text::distinct(unknown).into_iter().map(problem).collect()
}

/// Text that is one placeholder and nothing else takes the variable's type, such as a list.
fn filled(text: &str, vars: &Value, unknown: &mut Vec<String>) -> Json {
    let (mut filled, mut copied) = (String::new(), 0);
    for (range, tag) in tags(text) {
        let replacement = match tag {
            Tag::Variable(name) => match look_up(name, vars) {
                Some(variable) if range.len() == text.len() => return variable,
                Some(variable) => as_text(&variable),
                None => {
                    unknown.extend((!is_for_github(text, range.start)).then(|| name.to_owned()));
                    continue;
                }
            },
            Tag::Opening(signs) => signs.to_owned(),
            Tag::Other(_) => continue,
        };
        filled.extend([&text[copied..range.start], &replacement]);
        copied = range.end;
    }
    (filled + &text[copied..]).into()
}

/// A variable's value as text, and what stands around its placeholder.
pub(crate) struct Insertion<'a> {
    pub(crate) name: &'a str,
    pub(crate) before: &'a str,
    pub(crate) value: String,
    pub(crate) after: &'a str,
}

/// What filling in would put into `text`.
pub(crate) fn insertions(text: &str, vars: Value) -> impl Iterator<Item = Insertion<'_>> {
    tags(text).filter_map(move |(range, tag)| {
        let Tag::Variable(name) = tag else { return None };
        let value = as_text(&look_up(name, &vars)?);
        Some(Insertion { name, before: &text[..range.start], value, after: &text[range.end..] })
    })
}

/// A problem if the property has a tag that is not filled in, and whose code starts with `start`.
pub(super) fn unfilled(property: &Property, start: &str) -> Option<Problem> {
    let mut has_one = false;
    map_texts(property.value(), &mut |text| {
        let mut tags = tags(text).filter(|(range, _)| !is_for_github(text, range.start));
        has_one |= tags.any(|(_, tag)| matches!(tag, Tag::Other(code) if code.starts_with(start)));
        Json::Null
    });
    // The defaults of variables are data, so tags in them are never expanded.
    let is_data = property.is("variables") || property.is("vars");
    // Single quotes fit inside the double ones that `import` puts around such a value.
    let hint = "only `{{ vars.NAME }}` is; to keep `{{` or `{%` as text, write `{{ '{{' }}` or `{{ '{%' }}` for it, in a value in double quotes";
    (has_one && !is_data)
        .then(|| property.problem("has an expression, which is not filled in", hint))
}

/// Escapes the tags in `json`, so that filling in the result gives `json` back.
pub(crate) fn escaped(json: &Json) -> Json {
    map_texts(json, &mut |text| match tags(text).all(|(at, _)| is_for_github(text, at.start)) {
        true => text.into(),
        false => text.replace("{{", r#"{{ "{{" }}"#).replace("{%", r#"{{ "{%" }}"#).into(),
    })
}

/// Whether the tag at `start` is in the syntax of GitHub Actions, whose variables are in capitals:
/// `${{ github.ref }}` and `${{ vars.REGION }}` are, but `${{ vars.price }}` is not.
fn is_for_github(text: &str, start: usize) -> bool {
    let inside = text[start..].strip_prefix("{{").filter(|_| text[..start].ends_with('$'));
    inside.map(str::trim_start).is_some_and(|inside| {
        let name = inside.strip_prefix("vars.").map_or("", |rest| split_name(rest).0);
        !name.contains(char::is_lowercase) && !inside.starts_with(['"', '\''])
    })
}

/// Each tag with its byte range. The range of a [`Tag::Other`] covers only its opening delimiter,
/// so that a placeholder after it is still found.
fn tags(text: &str) -> impl Iterator<Item = (Range<usize>, Tag<'_>)> {
    let last_closings = ["}}", "%}"].map(|closing| text.rfind(closing));
    let mut end = 0;
    text.match_indices('{').filter_map(move |(start, _)| {
        let rest = &text[start..];
        let kind = OPENINGS.iter().position(|opening| rest.starts_with(opening))?;
        if start < end || rest.starts_with("{{{") || last_closings[kind]? < start + 2 {
            return None;
        }
        let (tag, after) =
            placeholder(rest).unwrap_or((Tag::Other(rest[2..].trim_start()), &rest[2..]));
        end = text.len() - after.len();
        Some((start..end, tag))
    })
}

/// The placeholder that `text` starts with, and the text after it.
fn placeholder(text: &str) -> Option<(Tag<'_>, &str)> {
    let inside = text.strip_prefix("{{")?.trim_start();
    let (tag, rest) = match inside.strip_prefix("vars.").map(split_name) {
        Some(("", _)) => return None,
        Some((name, rest)) => (Tag::Variable(name), rest),
        None => {
            let quote = inside.chars().next().filter(|c| ['"', '\''].contains(c))?;
            let signs = OPENINGS.into_iter().find(|signs| inside[1..].starts_with(signs))?;
            (Tag::Opening(signs), inside[1 + signs.len()..].strip_prefix(quote)?)
        }
    };
    Some((tag, rest.trim_start().strip_prefix("}}")?))
}

fn split_name(text: &str) -> (&str, &str) {
    let end = text.find(|c: char| !c.is_alphanumeric() && !"_-.".contains(c));
    text.split_at(end.unwrap_or(text.len()))
}

fn look_up(name: &str, vars: &Value) -> Option<Json> {
    let step = |value: Value, key: &str| {
        let by_name = value.get_attr(key).ok().filter(|found| !found.is_undefined());
        by_name.or_else(|| value.get_item(&value::number(key)?).ok())
    };
    let found = name.split('.').try_fold(vars.clone(), step)?;
    Some(value::to_json(&found)).filter(|json| !json.is_null())
}

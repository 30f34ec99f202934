//! Turns a Jinja error into one with a plain message and a hint.

use std::error::Error as _;
use std::iter;

use minijinja::{Error, ErrorKind, Value};

use super::folder::{self, TemplateFolder};
use super::guard::FACTS;
use super::outline::{Outline, RAW_HINT};
use super::placeholder::LIVE_HINT;
use crate::error::Problem;
use crate::input::value;
use crate::{escape, redact, suggest, text};

const FILTERS: &str = "abs attr batch bool capitalize center chain cron default dictsort first float format \
    groupby indent int items join label last length line lines list lower map max min quote reject \
    rejectattr replace reverse round select selectattr slice sort split string sum title tojson trim \
    truncate unique upper urlencode uuid wordcount wordwrap zip";

/// The useful error, since those around it only say "in an include".
pub(super) fn innermost(error: &Error) -> &Error {
    let chain = iter::successors(Some(error), |error| (*error).source()?.downcast_ref());
    chain.filter(|error| error.line().is_some()).last().unwrap_or(error)
}

/// `outline` is that of the template which has the error.
pub(super) fn cause(
    error: &Error,
    folder: &TemplateFolder,
    outline: &Outline,
    variables: Option<&Value>,
) -> Problem {
    let mut causes = iter::successors(error.source(), |cause| (*cause).source());
    if let Some(problem) = causes.find_map(|cause| cause.downcast_ref::<Problem>()) {
        return problem.clone();
    }
    let (kind, detail) = (error.kind(), error.detail().unwrap_or_default());
    let source = error.template_source().unwrap_or_default();
    let around = error.range().and_then(|range| source.split_at_checked(range.start));
    let (before, after) = around.unwrap_or_default();
    let between = |mark| detail.split(mark).nth(1);
    if let (Some(path), Some(variables)) = (between('`'), variables)
        && (kind == ErrorKind::UndefinedError || detail.contains("is undefined"))
    {
        // Jinja has no name for the result of a call, and so none for what comes out of a guard.
        if let Some(step) = path.strip_prefix("(...)") {
            let step = step.strip_prefix("[0]").filter(|rest| !rest.is_empty()).unwrap_or(step);
            let message = format!("this value has no {}", text::cited(step));
            return Problem::new(message, "test for it with `is defined`");
        }
        let hint = match before.trim_end().ends_with("${{") && !path.starts_with("vars.") {
            true => RAW_HINT.to_owned(),
            false => hint_for_undefined(path, variables, &outline.assigned),
        };
        return Problem::new(format!("{} is not defined", text::cited(path)), hint);
    }
    let hint = match (kind, between('"').or_else(|| between('\''))) {
        (ErrorKind::TemplateNotFound, Some(missing)) => {
            let files = folder.neighbours(&folder::join(missing, error.name().unwrap_or_default()));
            let hint = suggest::hint(missing.rsplit('/').next().unwrap_or(missing), &files);
            return Problem::new(format!("there is no template {}", text::cited(missing)), hint);
        }
        (ErrorKind::OutOfFuel, _) => {
            let hint = "look for a loop that runs away, or text that keeps doubling";
            return Problem::new("the template did more work than the limit allows", hint);
        }
        (ErrorKind::UnknownFilter, _) => {
            let typo = detail.split_whitespace().nth(1).unwrap_or_default();
            let near = suggest::nearest(typo, FILTERS.split_whitespace());
            &near.map_or("see docs/templates.md for the filters".into(), did_you_mean)
        }
        (ErrorKind::SyntaxError, _) if after.starts_with(['\u{a0}', '“', '”', '‘', '’']) => {
            "this is a no-break space or a curly quote, as text from a web page may have; type a plain one"
        }
        _ if detail.contains("recursion limit") => {
            "look for a template or macro that includes itself"
        }
        _ if detail.contains("+ operator") => "`~` joins text, and `| int` makes a number of it",
        (ErrorKind::InvalidOperation, _) if detail.split(' ').any(|word| word == "none") => {
            "what was not given is none; give it a default, as in `(request or \"\")`"
        }
        (ErrorKind::InvalidOperation, _) => "check the values that this expression is given",
        _ => &format!("correct the template; {RAW_HINT}"),
    };
    let detail = redact::secrets(detail);
    let message = format!("{kind}: {}", text::shortened(&detail, 200));
    Problem::new(message.trim_end_matches(": "), hint)
}

/// `assigned` has the template's own variables, whose values are not known here.
fn hint_for_undefined(path: &str, variables: &Value, assigned: &[String]) -> String {
    let steps = Vec::from_iter(path.split('.'));
    if path.contains('[') || assigned.iter().any(|name| name == steps[0]) {
        // A loop's variable may be an item of any list.
        let lists = value::entries(variables).into_iter().flatten();
        let items = lists.flat_map(|(_, list)| list.get_item_by_index(0));
        let fields = Vec::from_iter(items.flat_map(|item| keys(&item)));
        let near = suggest::nearest(steps[steps.len() - 1], fields.iter().map(String::as_str));
        let otherwise = "check its spelling, or test for it with `is defined`";
        return near.filter(|near| !steps.contains(near)).map_or(otherwise.into(), did_you_mean);
    }
    let (mut known, mut depth) = (variables.clone(), 0);
    while let Some(next) = steps.get(depth).and_then(|step| defined(&known, step)) {
        (known, depth) = (next, depth + 1);
    }
    let (parent, typo) = (steps[..depth].join("."), steps.get(depth).copied().unwrap_or(path));
    let own = assigned.iter().filter(|_| depth == 0).cloned();
    let names = keys(&known).filter(|key| depth > 0 || !key.starts_with('_'));
    let names = Vec::from_iter(text::distinct(names.chain(own)));
    let is_variable = defined(variables, "vars").and_then(|vars| defined(&vars, typo)).is_some();
    let hyphenated = names.iter().find(|name| name.starts_with(&format!("{typo}-")));
    let near = suggest::nearest(typo, names.iter().map(String::as_str));
    match (parent.as_str(), typo, hyphenated, near) {
        ("", ..) if FACTS.contains(&typo) => format!(
            "a built skill or a routine's prompt is read later, so it cannot use `{typo}`; a build sees only the facts in its `--context`, and {LIVE_HINT}"
        ),
        ("", "request" | "args", ..) => {
            "an agent fills in the request only in the skill's own text".to_owned()
        }
        ("", ..) if is_variable => did_you_mean(&format!("vars.{typo}")),
        ("args", ..) => "list its name under `arguments` in the front matter".to_owned(),
        _ if known.is_none() => {
            format!("`{parent}` is missing here; test it with `{{% if {parent} %}}`")
        }
        (.., Some(name), _) => {
            format!("Jinja reads `-` as minus; write `{parent}[{}]`", escape::quoted(name))
        }
        (.., Some(near)) => did_you_mean(format!("{parent}.{near}").trim_start_matches('.')),
        ("vars", ..) => format!("pass `--var {typo}=VALUE`, or give it a default"),
        _ => suggest::hint(typo, &names),
    }
}

fn keys(mapping: &Value) -> impl Iterator<Item = String> + use<> {
    value::entries(mapping).into_iter().flatten().map(|(key, _)| key.to_string())
}

fn did_you_mean(name: &str) -> String {
    format!("did you mean {}?", text::cited(name))
}

fn defined(value: &Value, name: &str) -> Option<Value> {
    value.get_attr(name).ok().filter(|found| !found.is_undefined())
}

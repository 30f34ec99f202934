//! The guards for operators that would give a wrong result for text, none or a boolean.

use std::cmp::Ordering;

use minijinja::value::{Kwargs, ValueKind};
use minijinja::{Environment, Error, ErrorKind, State, Value};

use super::unknowns;
use crate::context::Vars;
use crate::error::Problem;
use crate::template::placeholder;
use crate::template::printing::{check_defined, printable};
use crate::text;

/// The filters that order the items of a list.
pub(super) const ORDERING_FILTERS: [&str; 3] = ["max", "min", "sort"];

/// The guards that loops over data often meet are filters and tests, which Jinja finds faster.
pub(super) fn register(engine: &mut Environment) {
    engine.add_function("_number", |value: &Value| arithmetic(value, |_| true));
    // `+` would join text that reads as a number, and `*` would repeat it.
    engine.add_filter("_not_digits", |value: &Value| {
        arithmetic(value, |text| number_in(text).is_some())
    });
    engine.add_filter("_printed", printed);
    engine.add_function("_switch", switch);
    engine.add_test("_compare", compare);
    engine.add_function("_last_compared", |state: &State| {
        state.get_extension::<LastCompared>().map(|last| unknowns::tuple(&last.0))
    });
    engine.add_filter("join", join);
    // `selectattr("n", "gt", 10)` compares values through these tests.
    for names in [
        &["==", "eq", "equalto"][..],
        &["!=", "ne"],
        &["<", "lt", "lessthan"],
        &["<=", "le"],
        &[">", "gt", "greaterthan"],
        &[">=", "ge"],
    ] {
        for name in names {
            engine.add_test(*name, move |a: &Value, b: &Value| holds(a, names[0], b));
        }
    }
}

fn arithmetic(value: &Value, is_refused: fn(&str) -> bool) -> Result<Value, Error> {
    match value.as_str().filter(|text| is_refused(text)) {
        Some(text) => Err(not_a_number(text, "arithmetic cannot use it")),
        None => Ok(value.clone()),
    }
}

fn number_in(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}

fn not_a_number(text: &str, consequence: &str) -> Error {
    let message = format!("{} is text, so {consequence}", text::cited(text));
    let hint = "give the variable `type: number`, or convert it with `| int` or `| float`";
    placeholder::check_absent(text).err().unwrap_or(Problem::new(message, hint)).into()
}

fn printed(state: &State, value: &Value) -> Result<Value, Error> {
    match value.kind() {
        ValueKind::String | ValueKind::Number | ValueKind::Undefined => Ok(value.clone()),
        _ => printable(state, value),
    }
}

/// Refuses the variable `name` if it is text that is true but says the opposite.
fn switch(state: &State, value: &Value, name: &str) -> Result<Value, Error> {
    let text = value.as_str().unwrap_or_default().trim();
    let says_no = ["false", "no", "off"].iter().any(|word| text.eq_ignore_ascii_case(word));
    let vars = || state.lookup("vars")?.downcast_object::<Vars>();
    if says_no && !vars().is_some_and(|vars| vars.get(name).is_some_and(|var| var.has_type)) {
        let message = format!("the variable `{name}` is the text `{text}`, and any text is true");
        let hint =
            "give it `type: boolean` and the value `false`, or `type: text` if text is meant";
        return Err(Problem::new(message, hint).into());
    }
    Ok(unknowns::tuple(value))
}

/// The right side of the latest comparison, for the next link of `a < b < c`.
struct LastCompared(Value);

/// `a is _compare("<", b)` stands for `a < b`.
fn compare(state: &mut State, left: &Value, operator: &str, right: &Value) -> Result<bool, Error> {
    state.get_or_insert_extension(LastCompared(Value::UNDEFINED)).0 = right.clone();
    check_defined(state, left)?;
    check_defined(state, right)?;
    unknowns::check_contents(left)?;
    let is_search = operator.ends_with("in");
    // `in` looks only at a mapping's keys, which were checked when it was made.
    if !is_search || right.kind() != ValueKind::Map {
        unknowns::check_contents(right)?;
    }
    match is_search {
        true => Ok(contains(state, right, left)? == (operator == "in")),
        false => holds(left, operator, right),
    }
}

fn holds(left: &Value, operator: &str, right: &Value) -> Result<bool, Error> {
    Ok(match operator {
        "<" => order(left, right)?.is_lt(),
        "<=" => order(left, right)?.is_le(),
        ">" => order(left, right)?.is_gt(),
        ">=" => order(left, right)?.is_ge(),
        _ => equals(left, right)? == (operator == "=="),
    })
}

/// The number or the boolean that a text spells.
pub(super) fn spelled(value: &Value) -> Option<Value> {
    let text = value.as_str()?;
    let flag = ["false", "true"].iter().position(|word| text.eq_ignore_ascii_case(word));
    let integer = || text.parse::<i128>().ok().map(Value::from);
    flag.map(|flag| Value::from(flag == 1))
        .or_else(integer)
        .or_else(|| number_in(text).map(Value::from))
}

fn look_alike(value: &Value) -> Error {
    let cited = text::cited(&value.to_string());
    let hint =
        "give the variable a `type`, or convert one side with `| int`, `| float` or `| string`";
    Problem::new(format!("{cited} is text on one side only, and text equals only text"), hint)
        .into()
}

fn equals(a: &Value, b: &Value) -> Result<bool, Error> {
    let (text, other) = if a.as_str().is_some() { (a, b) } else { (b, a) };
    if other.as_str().is_none() && spelled(text).as_ref() == Some(other) {
        return Err(look_alike(text));
    }
    Ok(a == b)
}

fn contains(state: &mut State, container: &Value, item: &Value) -> Result<bool, Error> {
    let mut has = |item: &Value| state.perform_test("in", &[item.clone(), container.clone()]);
    let kind = container.kind();
    // The test would answer false, where the operator fails.
    if !matches!(kind, ValueKind::String | ValueKind::Seq | ValueKind::Map | ValueKind::Iterable) {
        return Err(Error::new(ErrorKind::InvalidOperation, format!("`in` cannot search {kind}")));
    }
    let is_found = has(item)?;
    if is_found || kind == ValueKind::String {
        return Ok(is_found);
    }
    match if item.is_number() { Some(item.to_string().into()) } else { spelled(item) } {
        Some(twin) if has(&twin)? => Err(look_alike(item)),
        _ => Ok(false),
    }
}

/// Jinja would put any text above any number, and the text `5` above the text `10`.
fn order(a: &Value, b: &Value) -> Result<Ordering, Error> {
    let (first, other) = if a.as_str().is_some() { (a, b) } else { (b, a) };
    let Some(text) = first.as_str() else { return Ok(a.cmp(b)) };
    let numbers = number_in(text).zip(other.as_str().and_then(number_in));
    if other.is_number() || numbers.is_some_and(|(x, y)| x != y && x.total_cmp(&y) != a.cmp(b)) {
        return Err(not_a_number(text, &format!("it cannot be ordered against {other}")));
    }
    Ok(a.cmp(b))
}

/// Refuses to sort a list that has both text and numbers, or to pick the wrong number from one.
pub(super) fn check_order(name: &str, list: &Value) -> Result<(), Error> {
    if !ORDERING_FILTERS.contains(&name) || list.kind() != ValueKind::Seq {
        return Ok(());
    }
    let picked = match name {
        "max" => list.try_iter()?.max(),
        "min" => list.try_iter()?.min(),
        _ => list.try_iter()?.find(Value::is_number),
    };
    let Some(picked) = picked else { return Ok(()) };
    list.try_iter()?.try_for_each(|item| order(&item, &picked).map(drop))
}

fn join(
    state: &mut State,
    items: &Value,
    separator: Option<&Value>,
    attribute: Option<Value>,
    named: Kwargs,
) -> Result<Value, Error> {
    let separator = separator.or(named.get("d")?).unwrap_or(&Value::UNDEFINED);
    let attribute = attribute.or(named.get("attribute")?);
    named.assert_all_used()?;
    let Some(attribute) = attribute else { return join_with(state, items, separator) };
    let attribute = Kwargs::from_iter([("attribute", attribute)]);
    let items = state.apply_filter("map", &[items.clone(), attribute.into()])?;
    join_with(state, &items, separator)
}

/// Joins the items as they are printed, where Jinja would write `None` and `True`.
pub(super) fn join_with(state: &State, items: &Value, separator: &Value) -> Result<Value, Error> {
    check_defined(state, items)?;
    let mut joined = String::new();
    for (index, item) in items.try_iter()?.enumerate() {
        check_defined(state, &item)?;
        let start = joined.len();
        for part in (index > 0).then_some(separator).into_iter().chain([&item]) {
            match part.as_str() {
                Some(text) => joined += text,
                None => joined += &printed(state, part)?.to_string(),
            }
        }
        state.consume_fuel(1 + (joined.len() - start) as u64 / 64)?;
    }
    Ok(joined.into())
}

//! Front matter that was written for Claude Code, which reads more than YAML allows.

use serde_json::json;

use super::Parts;
use super::placeholders::escaped;
use super::property::{self, Property};
use crate::error::Problem;
use crate::escape;
use crate::input::yaml;
use crate::place::Place;

/// One key, and the YAML that a template needs for it, which keeps its author's layout and comments where it can.
pub(crate) struct Entry {
    pub(crate) property: Property,
    pub(crate) yaml: String,
}

/// The keys of a file's front matter, and every byte after it. Where Claude Code would lose some of
/// the front matter, this fails.
pub(crate) fn read<'a>(source: &'a str, file: &str) -> Result<(Vec<Entry>, &'a str), Problem> {
    let typed = Parts::split(source, file)?.yaml;
    if typed.is_empty() {
        return Ok((Vec::new(), source));
    } else if !typed.starts_with("---") {
        let message = "Claude Code sees no front matter after a blank line";
        return Err(Problem::new(message, "remove the line").at(Place::new(file, 1)));
    }
    let body = source[typed.len()..].split_once('\n').map_or("", |(_, body)| body);
    let is_repairable = typed.len() <= property::LIMIT
        && !typed.lines().any(yaml::has_pasted_space)
        && !yaml::has_keys(typed);
    let text = if is_repairable { repaired(typed) } else { typed.to_owned() };
    let properties = property::read(&text, file)?;

    let lines: Vec<_> = text.split_inclusive('\n').collect();
    let start = |property: &Property| {
        let above = lines[..property.index()].iter().rev();
        property.index() - above.take_while(|line| line.starts_with('#')).count()
    };
    let starts: Vec<_> = properties.iter().map(start).chain([lines.len()]).collect();
    let entry = |(property, bounds): (Property, &[usize])| {
        let typed = lines.get(bounds[0]..bounds[1]).unwrap_or_default().concat();
        entry(property, typed).map_err(|error| Problem::of(&error).in_file(file))
    };
    let entries = properties.into_iter().zip(starts.windows(2)).map(entry);
    Ok((entries.collect::<Result<_, _>>()?, body))
}

/// Makes an entry. YAML whose meaning would change in a template, such as an alias or `{{ a }}`, is
/// serialized anew.
fn entry(original: Property, typed: String) -> anyhow::Result<Entry> {
    let value = escaped(original.value());
    let is_unindented = !typed.starts_with([' ', '{']);
    match property::read(&typed, "").as_deref() {
        Ok([alone]) if *alone.value() == value && is_unindented => {
            Ok(Entry { property: original, yaml: typed })
        }
        _ => {
            let yaml = yaml::write(&json!({original.key(): value}))?;
            let mut property = property::read(&yaml, "")?.remove(0);
            property.place = original.place;
            Ok(Entry { property, yaml })
        }
    }
}

/// The same lines, with spaces for tabs and with quotes around each one-line value that needs them.
fn repaired(typed: &str) -> String {
    let lines = Vec::from_iter(typed.lines());
    let repair = |(index, line): (usize, &&str)| {
        let Some(key) = key_of(line) else { return without_tabs(line) + "\n" };
        let value = line[key.len() + 1..].trim();
        let next = lines.get(index + 1).copied().unwrap_or_default();
        let goes_on = !next.trim().is_empty() && next.starts_with([' ', '\t']);
        let is_alias = value.strip_prefix('*').is_some_and(escape::is_plain_name);
        if goes_on || is_alias || value.starts_with(['"', '\'']) || property::read(line, "").is_ok()
        {
            return format!("{line}\n");
        }
        format!("{key}: {}\n", escape::quoted(value))
    };
    lines.iter().enumerate().map(repair).collect()
}

fn key_of(line: &str) -> Option<&str> {
    let (key, value) = line.split_once(':')?;
    let is_key = escape::is_plain_name(key) && !key.starts_with('-');
    (is_key && (value.is_empty() || value.starts_with([' ', '\t']))).then_some(key)
}

fn without_tabs(line: &str) -> String {
    let text = line.trim_start_matches('\t');
    "  ".repeat(line.len() - text.len()) + text
}

#[cfg(test)]
mod tests {
    use serde_json::Value;

    use super::*;

    fn values(yaml: &str) -> Result<Value, Problem> {
        let (entries, _) = read(&format!("---\n{yaml}\n---\nBody"), "f")?;
        let rewritten: String = entries.iter().map(|entry| entry.yaml.as_str()).collect();
        let values = property::read(&rewritten, "f").unwrap().into_iter();
        Ok(values.map(|field| (field.key().to_owned(), field.value().clone())).collect())
    }

    #[test]
    fn what_claude_code_takes_is_read_as_it_reads_it() {
        for (yaml, expected) in [
            ("a: Use when: x #2 y\nb: [c] [d]", json!({"a": "Use when: x #2 y", "b": "[c] [d]"})),
            ("a: Fix #2\nb: * or `x`", json!({"a": "Fix #2", "b": "* or `x`"})),
            ("a:\n\t- b\nc: @d", json!({"a": ["b"], "c": "@d"})),
            ("a: &x [1]\nb: *x", json!({"a": [1], "b": [1]})),
            ("{a: 1, b: 2}", json!({"a": 1, "b": 2})),
            ("a: run {{b}}", json!({"a": r#"run {{ "{{" }}b}}"#})),
            ("  a: 1\n  b: 2", json!({"a": 1, "b": 2})),
        ] {
            assert_eq!(values(yaml).unwrap(), expected, "{yaml}");
        }
    }

    #[test]
    fn what_it_loses_is_an_error_at_its_line() {
        for yaml in [
            "b: Use when: x\n  and more",
            "b: \"x\" or \"y\"",
            "a: 3",
            "b: Fix #2",
            "c:\u{a0}d\ne: f",
        ] {
            let problem = values(&format!("a: 1\n{yaml}")).unwrap_err();
            assert!(problem.headline().starts_with("f:3: "), "{yaml}: {problem}");
        }
    }

    #[test]
    fn a_comment_stays_with_the_key_below_it() {
        let (entries, _) = read("---\na: >\n  b\n# Why.\nc: d # So.\n---\n", "f").unwrap();
        let texts: Vec<_> = entries.iter().map(|entry| entry.yaml.as_str()).collect();
        assert_eq!(texts, ["a: >\n  b\n", "# Why.\nc: d # So.\n"]);
    }

    #[test]
    fn fuzz_loose_front_matter() {
        let samples = [
            "---\n# c\na: b: c\ne:\n\t- f\ng: [x] [y]\n---\n",
            "---\na: &a |\n  b\nc: *a # 1\n---\n",
        ];
        crate::testing::fuzz(samples, |source| {
            let Ok((entries, _)) = read(source, "f") else { return false };
            for Entry { property, yaml } in &entries {
                assert_eq!(property::read(yaml, "f").unwrap()[0].value(), property.value());
            }
            !entries.is_empty()
        });
    }
}

//! The YAML at the top of a Markdown file, read as people write it.

mod edit;
pub(crate) mod loose;
mod placeholders;
mod property;

use std::collections::HashSet;

pub(crate) use self::edit::edit;
pub(crate) use self::placeholders::{Insertion, escaped, insertions};
pub(crate) use self::property::Property;
use super::yaml;
use crate::error::Problem;
use crate::place::Place;
use crate::system::listing;
use crate::{escape, normalize};

/// Keys match in any letter case, and with `_` for `-`.
#[derive(Clone, Debug, Default)]
pub(crate) struct FrontMatter {
    properties: Vec<Property>,
}

/// A file split into front matter and body. The body starts at its first line that is not blank.
pub(crate) struct Parts<'a> {
    /// The YAML, including the opening `---` and all before it, so that its line numbers are the
    /// file's.
    yaml: &'a str,
    pub(crate) body: &'a str,
}

impl<'a> Parts<'a> {
    /// A file that does not open with `---` is all body.
    pub(crate) fn split(source: &'a str, file: &str) -> Result<Self, Problem> {
        let offset = |line: &str| line.as_ptr().addr() - source.as_ptr().addr();
        let mut lines = source.lines().filter(|line| !line.trim().is_empty());
        if lines.next().is_none_or(|line| line.trim_end() != "---") {
            return Ok(Self { yaml: "", body: source });
        }
        let Some(end) = lines.find(|line| matches!(line.trim_end(), "---" | "...")) else {
            let hint = "close it with a line of `---`";
            return Err(Problem::new("the front matter never ends", hint).in_file(file));
        };
        let body = lines.next().map_or("", |line| &source[offset(line)..]);
        Ok(Self { yaml: &source[..offset(end)], body })
    }
}

impl FrontMatter {
    /// Reads the front matter of the file called `file`. Without any, there are no keys.
    pub(crate) fn parse(source: &str, file: &str) -> Result<Self, Problem> {
        let yaml = Parts::split(source, file)?.yaml;
        let fields = Self::from_yaml(yaml, file)?;
        let comment = yaml.lines().position(|line| line.trim_start().starts_with('#'));
        let Some(index) = comment.filter(|_| fields.is_empty()) else { return Ok(fields) };
        // Front matter of nothing but comments may well be Markdown headings between two horizontal
        // rules.
        let problem = Problem::new(
            "this would be left out, as a comment in front matter that has no key",
            "to start the text with a rule, write `***`; for a comment, write `{# … #}`",
        );
        Err(problem.at(Place::new(file, index + 1)))
    }

    /// Reads a file that is all YAML.
    pub(crate) fn from_yaml(yaml: &str, file: &str) -> Result<Self, Problem> {
        let properties = property::read(yaml, file)?;
        let mut seen = HashSet::new();
        let is_repeat =
            |field: &&Property| !seen.insert(Vec::from_iter(property::folded(field.key())));
        match properties.iter().find(is_repeat) {
            Some(repeat) => Err(repeat.problem("is given twice", "keep one of them")),
            None => Ok(Self { properties }),
        }
    }

    /// A key with no value counts as absent.
    pub(crate) fn get(&self, key: &str) -> Option<&Property> {
        self.properties.iter().find(|property| property.is(key) && !property.value().is_null())
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.properties.is_empty()
    }

    /// Adds those keys of `defaults` that are not given here. A key with no value hides its default.
    pub(crate) fn over(mut self, defaults: &Self) -> Self {
        let is_new = |default: &&Property| !self.properties.iter().any(|own| own.is(default.key()));
        let added = Vec::from_iter(defaults.properties.iter().filter(is_new).cloned());
        self.properties.extend(added);
        self
    }

    /// Refuses any tag of Jinja's that [`Self::filled`] would leave as it is, such as `{{ path }}`.
    pub(crate) fn refuse_other_tags(&self) -> Result<(), Problem> {
        let first =
            self.properties.iter().find_map(|property| placeholders::unfilled(property, ""));
        first.map_or(Ok(()), Err)
    }

    /// Returns a copy with each `{{ vars.NAME }}` filled in. A variable with no value is left in
    /// place and reported, as is an expression such as `{{ vars.a | upper }}`.
    pub(crate) fn filled(&self, vars: impl Into<minijinja::Value>) -> (Self, Vec<Problem>) {
        let (vars, mut filled, mut problems) = (vars.into(), self.clone(), Vec::new());
        for property in &mut filled.properties {
            problems.extend(placeholders::unfilled(property, "vars."));
            problems.extend(placeholders::fill(property, &vars));
        }
        (filled, problems)
    }

    /// A problem for each key that is not one of `known`.
    pub(crate) fn unknown_keys(&self, known: &[&str]) -> impl Iterator<Item = Problem> {
        let is_unknown = |property: &&Property| !known.iter().any(|key| property.is(key));
        self.properties.iter().filter(is_unknown).map(|property| property.unknown(known))
    }
}

/// Whether the file `name` is YAML, or has front matter, with one of these keys at its top level.
/// It goes by lines, so that a file with broken YAML counts too.
pub(crate) fn has_any_key(name: &str, text: &str, keys: &[&str]) -> bool {
    let mut lines = text.trim_start().lines().map(str::trim_end).peekable();
    let has_front_matter = lines.next_if_eq(&"---").is_some();
    let mut found = lines.take_while(|line| *line != "---").filter_map(|line| line.split_once(':'));
    (has_front_matter || listing::is_yaml(name))
        && found.any(|(key, _)| keys.contains(&normalize::unquoted(&key.to_lowercase())))
}

/// A Markdown file with these properties at its top, under a comment if there is one.
pub(crate) fn write(
    comment: Option<&str>,
    properties: &impl serde::Serialize,
    body: &str,
) -> anyhow::Result<String> {
    let comment = comment.map(|comment| format!("# {}\n", escape::single_line(comment)));
    Ok(format!("---\n{}{}---\n{body}", comment.unwrap_or_default(), yaml::write(properties)?))
}

#[cfg(test)]
mod tests {
    use minijinja::value::Serde;
    use serde_json::json;

    use super::*;

    fn parse(yaml: &str) -> Result<FrontMatter, Problem> {
        FrontMatter::parse(&format!("---\n{yaml}\n---\nBody"), "f.md")
    }

    fn key(value: &str) -> Property {
        parse(&format!("key: {value}")).unwrap().properties.remove(0)
    }

    #[test]
    fn fences_are_found_as_people_type_them() {
        for source in [
            "---\nname: a\n---\nBody\n---\n",
            "--- \nname: a\n---\t\n\nBody\n---\n",
            "\n---\nNAME: a\n...\nBody\n---\n",
        ] {
            let fields = FrontMatter::parse(source, "f.md").unwrap();
            assert_eq!(fields.get("name").unwrap().text().unwrap(), "a", "{source:?}");
            assert_eq!(Parts::split(source, "f.md").unwrap().body, "Body\n---\n");
        }
    }

    #[test]
    fn front_matter_may_be_absent_or_empty() {
        for source in ["", "Body", "----\nname: a\n---\n", "---\n---\n"] {
            assert!(FrontMatter::parse(source, "f.md").unwrap().is_empty(), "{source:?}");
        }
    }

    #[test]
    fn text_is_what_was_typed_even_where_yaml_sees_something_else() {
        for typed in ["1.10", "007", "no", "True", "[ticket]", "2027-03-05", "9:30", "1e3"] {
            assert_eq!(key(&format!("{typed} # why")).text().unwrap(), typed);
        }
        assert_eq!(key("[nightly,\n  build]").text().unwrap(), "[nightly, build]");
        assert!(key("[ops] #12").text().is_err() && key("2027 #1 goals").text().is_err());
    }

    #[test]
    fn a_list_or_a_flag_may_be_written_in_any_form() {
        for typed in ["[a, 'b(c, d)'] #12", "a, b(c, d)", "\n- a\n- b(c, d)"] {
            assert_eq!(key(typed).list().unwrap(), ["a", "b(c, d)"]);
        }
        for typed in ["\n  false", "false #why", "No"] {
            assert_eq!(key(typed).flag(), Ok(false));
        }
    }

    #[test]
    fn only_data_has_a_number_that_would_not_print_as_typed() {
        let key = key("[3.1, &a 0.50, *a, '0.50', +49, 12e4567]");
        assert_eq!(key.value(), &json!([3.1, "0.50", "0.50", "0.50", "+49", "12e4567"]));
        assert_eq!(key.data(), &json!([3.1, 0.5, 0.5, "0.50", "+49", "12e4567"]));
    }

    #[test]
    fn a_mistake_is_named_at_its_line() {
        for (yaml, hint) in [
            ("<<<<<<< HEAD\nc: 1\n=======\nc: 2\n>>>>>>> main", "finish the merge"),
            ("about:\u{a0}b\nlast: c", "no-break"),
            ("A_B: 2", "keep one"),
        ] {
            let problem = parse(&format!("a-b: 1\n{yaml}")).unwrap_err();
            assert!(problem.headline().starts_with("f.md:3: ") && problem.hint.contains(hint));
        }
    }

    #[test]
    fn a_tag_that_is_not_filled_in_is_an_error_unless_it_is_escaped_or_githubs() {
        let refuse = |value: &serde_json::Value| {
            let source = write(None, &json!({"a": value}), "").unwrap();
            let fields = FrontMatter::parse(&source, "f.md").unwrap();
            fields.refuse_other_tags().map(|()| fields)
        };
        for text in ["{{ vars.v | upper }}", "node {{path}}/*", "{% if a %}", "${{ vars.a + 1 }}"] {
            assert!(refuse(&json!([text])).is_err(), "{text}");
        }
        for text in ["${{ github.ref }}", "${{ vars.REGION }}", "{{ open", r#"{"a":{"b":1}}"#] {
            assert!(refuse(&json!(text)).is_ok(), "{text}");
        }
        let pieces = ["{", "}", "{{", "}}", "%", "$", " ", "vars.a", "vars.A", "\"", "'", "\"{{\""];
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..3000 {
            let text = String::from_iter((0..7).map(|_| random.choice(pieces).unwrap()));
            let fields = refuse(&placeholders::escaped(&json!(text))).expect(&text);
            let (filled, problems) = fields.filled(Serde(json!({"a": 1})));
            assert_eq!((filled.get("a").unwrap().value(), problems), (&json!(text), Vec::new()));
        }
    }

    #[test]
    fn only_variables_are_filled_in_and_their_text_stays_text() {
        let vars = json!({"app": "a: {{ vars.n }}", "n": 3, "all": ["x", "y"], "o": {"k": true}});
        let yaml = "a: Bash({{ vars.app }} *) ${{ x }} {{{vars.n}}}\nb: '{{ vars.all }}'\n\
            c: ['{{ vars.o.k }}', '{{ vars.all }}!']\nd: '{{ vars.n }}'\ne: a {{ vars.ap }}";
        let (fields, problems) = parse(yaml).unwrap().filled(Serde(vars));
        let get = |key| fields.get(key).unwrap();
        assert_eq!(get("a").text().unwrap(), "Bash(a: {{ vars.n }} *) ${{ x }} {3}");
        assert_eq!(get("b").list().unwrap(), ["x", "y"]);
        assert_eq!(get("c").value(), &json!([true, "x, y!"]));
        assert_eq!(get("d").text().unwrap(), "3");
        assert_eq!(get("e").text().unwrap(), "a {{ vars.ap }}");
        let [problem] = &problems[..] else { panic!("{problems:?}") };
        assert!(problem.headline().starts_with("f.md:6: ") && problem.hint.contains("`app`"));
    }

    #[test]
    fn any_text_that_is_written_reads_back() {
        let samples = ["a", "null", "~", "no", "1", "[", "*", "---\n...", "a: b #c", " a\n"];
        crate::testing::fuzz(samples, |text| {
            let source = write(Some(text), &json!({"a": text, "b": [text]}), "Body").unwrap();
            let [a, b] = &FrontMatter::parse(&source, "f.md").unwrap().properties[..] else {
                panic!("{source}");
            };
            assert_eq!((a.value(), b.value()), (&json!(text), &json!([text])));
            assert_eq!(Parts::split(&source, "f.md").unwrap().body, "Body");
            true
        });
    }

    #[test]
    fn fuzz_front_matter() {
        let samples = [
            "---\nname: a b # why\nTools: [Bash(a, b), 'c']\nenabled: yes\n---\nBody\n",
            "\n--- \nvars:\n  a: &x {default: 3.10}\n  b: *x\n  <<: *x\nc:\n- 1e3\n- ~\n...\n",
            "---\na: |-\n  one\n  two\nb: >\n  c\n? d\n: !!str \"e\\n\"\nf: 0x1F\n---\n",
        ];
        crate::testing::fuzz(samples, |source| {
            let fields = match FrontMatter::parse(source, "f.md") {
                Ok(parsed) => parsed.properties,
                Err(problem) => {
                    assert!(problem.headline().starts_with("f.md:"));
                    assert!((1..1100).contains(&problem.hint.chars().count()));
                    return false;
                }
            };
            for field in &fields {
                let words = field.words().unwrap_or_default();
                assert!(words.iter().all(|word| !word.is_empty()));
                let written = write(None, &json!({field.key(): field.value()}), "").unwrap();
                let again = &FrontMatter::parse(&written, "f.md").unwrap().properties[0];
                assert_eq!((again.key(), again.value()), (field.key(), field.value()), "{written}");
            }
            !fields.is_empty()
        });
    }
}

//! A template's outline, for the checks that Jinja leaves out.

use super::tag::{Kind, tags};
use crate::error::Problem;

// Jinja compiles `a + b + c …` and a chain of `elif`s by recursion, with no limit of its own.
const LONGEST_TAG: usize = 4096;
const MOST_ELIFS: usize = 500;
// Each takes kilobytes once compiled, and fuel does not pay for compiling.
const MOST_BLOCKS: usize = 500;

pub(super) fn check(source: &str, file: &str) -> Result<(), Problem> {
    let refuse = |offset, message: String, hint| {
        Err(Problem::new(message, hint).at(place(source, offset, file)))
    };
    if let Some(tag) = tags(source).find(|tag| tag.code().count() > LONGEST_TAG) {
        let message =
            format!("this tag has more than the limit of {LONGEST_TAG} characters of code");
        return refuse(
            tag.range.start,
            message,
            "check that it is closed, or split it with `{% set %}`",
        );
    }
    if let Some(tag) = tags(source).filter(|tag| tag.keyword() == Some("elif")).nth(MOST_ELIFS) {
        let message = format!("this file has more than the limit of {MOST_ELIFS} `elif` tags");
        return refuse(tag.range.start, message, "look the text up in a mapping instead");
    }
    if let Some(block) = blocks(source).nth(MOST_BLOCKS) {
        let message = format!("this file has more than the limit of {MOST_BLOCKS} blocks");
        return refuse(
            block.offset,
            message,
            "keep a block only where another template replaces it",
        );
    }
    if let Some(offset) = unused_output(source) {
        let message = "after `extends`, text outside a block would be left out".to_owned();
        return refuse(
            offset,
            message,
            "move it into a block, where `{{ super() }}` keeps the parent's text",
        );
    }
    Ok(())
}

/// The file and line of the byte at `offset`.
pub(super) fn place(source: &str, offset: usize, file: &str) -> String {
    format!("{file}:{}", source[..offset].matches('\n').count() + 1)
}

/// Where a template that always extends another writes something that Jinja throws away.
fn unused_output(source: &str) -> Option<usize> {
    let mut tags = tags(source);
    let extends = tags.find(|tag| matches!(tag.keyword(), Some("extends" | "if")))?;
    if extends.keyword() == Some("if") {
        return None;
    }
    let text_in = |start: usize, end: usize| {
        source[start..end].find(|c: char| !c.is_whitespace()).map(|index| start + index)
    };
    let (mut depth, mut position) = (0_usize, extends.range.end);
    for tag in tags {
        if depth == 0 {
            let writes = tag.kind == Kind::Expression || tag.keyword() == Some("include");
            let written = text_in(position, tag.range.start).or(writes.then_some(tag.range.start));
            if written.is_some() {
                return written;
            }
        }
        match tag.keyword() {
            Some("block" | "macro") => depth += 1,
            Some("set") if tag.code().find(|c| "=|".contains(*c)) != Some('=') => depth += 1,
            Some("endblock" | "endmacro" | "endset") => depth = depth.saturating_sub(1),
            _ => {}
        }
        position = tag.range.end;
    }
    text_in(position, source.len()).filter(|_| depth == 0)
}

pub(super) struct Block<'a> {
    pub(super) name: &'a str,
    pub(super) offset: usize,
    pub(super) is_outermost: bool,
}

pub(super) fn blocks(source: &str) -> impl Iterator<Item = Block<'_>> {
    let mut depth = 0_usize;
    tags(source).filter_map(move |tag| match tag.keyword()? {
        "block" => {
            depth += 1;
            let name = tag.words().nth(1)?;
            Some(Block { name, offset: tag.range.start, is_outermost: depth == 1 })
        }
        "endblock" => {
            depth = depth.saturating_sub(1);
            None
        }
        _ => None,
    })
}

/// The template that this one extends, where it is named outright.
pub(super) fn parent(source: &str) -> Option<&str> {
    let tag = tags(source).find(|tag| tag.keyword() == Some("extends"))?;
    let is_outright = tag.code().filter(|c| !"-+".contains(*c)).eq("extends".chars());
    tag.strings().next().filter(|_| is_outright)
}

/// The names that `set` and `for` bind.
pub(super) fn bound_names(source: &str) -> impl Iterator<Item = &str> {
    let binding = tags(source).filter(|tag| matches!(tag.keyword(), Some("set" | "for")));
    binding.filter_map(|tag| tag.words().nth(1))
}

/// The strings in the tags that use `variable`.
pub(super) fn strings_beside<'a>(source: &'a str, variable: &str) -> impl Iterator<Item = &'a str> {
    let using = tags(source).filter(move |tag| tag.words().any(|word| word == variable));
    using.flat_map(|tag| tag.strings())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn comments_strings_and_raw_text_hide_tags() {
        let source = r#"{%- extends 'base.md' -%}{# {% block a %} #}{{ "\"}}{% block b %}" ~ {1:{2:3}} }}
            {% raw %}{% block c %}{% endraw x %}{{ '{% endraw %}é{é{% block d %}{%block e%}{% endblock %}{% endblock %}{"#;
        let found: Vec<_> = blocks(source).map(|block| (block.name, block.is_outermost)).collect();
        assert_eq!(found, [("d", true), ("e", false)]);
        assert_eq!(parent(source), Some("base.md"));
    }

    #[test]
    fn only_code_counts_towards_a_tags_length() {
        assert!(check(&format!("{{{{ '{}' }}}}", "1+".repeat(LONGEST_TAG)), "f").is_ok());
        assert!(check(&format!("{{{{ {}1 }}}}", "1+".repeat(LONGEST_TAG)), "f").is_err());
    }

    #[test]
    fn a_child_may_write_only_inside_blocks_macros_and_captures() {
        let child = |rest: &str| unused_output(&format!("{{% extends 'a.md' %}}{rest}")).is_some();
        for kept in [
            "\n{# why #}\n{% block a %}A {{ b }}{% endblock %}\n",
            "{% set a = 'b' | upper %}{% set c | indent(width=2) %}C{% endset %}",
            "{% import '_m.md' as m %}{% macro a() %}A{% endmacro %}",
        ] {
            assert!(!child(kept), "{kept}");
        }
        for lost in
            ["A", "{{ a }}", "{% include '_a.md' %}", "{% set a = 1 %}{% block a %}{% endblock %}A"]
        {
            assert!(child(lost), "{lost}");
        }
        assert_eq!(unused_output("{% if a %}{% extends 'a.md' %}{% else %}B{% endif %}"), None);
    }

    #[test]
    fn fuzz_outline() {
        let samples = [
            "{%- extends 'base.md' -%}{% block a %}{{ super() }}{%+ endblock %}\n",
            r#"{{ "\"}}{% block a %}" ~ {1:{2:3}} }}{# {% block b %} #}{%block b%}{% endblock %}"#,
            "{% raw %}{% block a %}{{ '{%- endraw %}{% block b %}{% endblock b %}",
            "{% set c %}{% if (d) %}é{% elif [e] %}{ {% endif %}{% endset %}{% set f = '%}' %}",
        ];
        crate::testing::fuzz(samples, |source| {
            let compiles =
                |source: &str| crate::prompt::engine::new().template_from_str(source).is_ok();
            assert!(parent(source).is_none_or(|name| source.contains(name)));
            let is_checked = check(source, "f").is_ok() || unused_output(source).is_some();
            if !is_checked || !compiles(source) {
                return false;
            }
            // Jinja refuses a second block of one name, which shows the blocks that it found.
            for name in ["a", "b"] {
                let longer = format!("{source} {{% block {name} %}}{{% endblock %}}");
                let found = blocks(&longer).filter(|block| block.name == name).count();
                assert_eq!(found, if compiles(&longer) { 1 } else { 2 }, "{name}");
            }
            true
        });
    }
}

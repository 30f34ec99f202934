//! Properties of rendering, on templates that are made at random.

use fastrand::Rng;

use super::folder::TemplateFolder;
use super::{Library, Settings, Variables, literal};
use crate::error::Problem;

fn render(source: &str) -> Result<String, Problem> {
    let mut library = Library::new(Settings::default(), TemplateFolder::default());
    library.add("t.md", source)?;
    library.render("t.md", &Variables::default())
}

#[test]
fn text_with_no_tag_renders_byte_for_byte() {
    let samples = ["a {\n\n  } }} %} #} # % $\\ -+ &\n", "\t...\nraw {\n"];
    crate::testing::fuzz(samples, |text| {
        let text = text.replace("{{", "{ { ").replace("{%", "{ %").replace("{#", "{ #");
        assert_eq!(render(&format!(".{text}")).unwrap(), format!(".{text}"));
        assert_eq!(render(&format!("---\nname: a\n---\n.{text}")).unwrap(), format!(".{text}"));
        true
    });
}

#[test]
fn any_text_renders_from_its_literal() {
    let samples = [
        "a {{ `b` }}\n\n{% c -%} {# \"d\" #} \u{e0041}{",
        "{% raw %}\n{% endraw %}{%- endraw -%}",
        "\n<<<<<<< a\n=======\n>>>>>>> b",
    ];
    crate::testing::fuzz(samples, |text| {
        let quoted = literal(text);
        assert_eq!(quoted.matches('\n').count(), text.matches('\n').count(), "{quoted:?}");
        let between_tags = format!("{{{{ 1 }}}}{quoted}{{{{ 2 }}}}");
        assert_eq!(render(&between_tags).unwrap(), format!("1{text}2"), "{quoted:?}");
        assert_eq!(render(&format!(".\n{quoted}")).unwrap(), format!(".\n{text}"), "{quoted:?}");
        true
    });
}

/// Words, line breaks and constructs, whose tags fall anywhere in a line.
fn jumble(random: &mut Rng, depth: u32, is_in_loop: bool) -> String {
    let tag = |random: &mut Rng, code: &str| {
        let before = random.choice(["{%", "{%", "\n{%", "\n{%", "\n  {%", "\n{%-"]).unwrap();
        format!("{before} {code} %}}{}", random.choice(["", "\n", "\n"]).unwrap())
    };
    let mut text = String::new();
    for _ in 0..random.usize(..4) {
        let tags: &[&str] = match random.u8(..if depth == 0 { 4 } else { 10 }) {
            3 if is_in_loop => &[random.choice(["break", "continue"]).unwrap()],
            4 => &["if true", "else", "endif"],
            5 => &["if false", "elif false", "endif"],
            6 => &["if false", "else", "endif"],
            7 => &["for i in [1, 2]", "endfor"],
            8 => &["for i in []", "else", "endfor"],
            9 => &["set unused", "endset"],
            _ => {
                text += random.choice(["a", "b", "\n", "c\n"]).unwrap();
                continue;
            }
        };
        for code in tags {
            text += &tag(random, code);
            if Some(code) != tags.last() {
                let may_jump = code.starts_with("for") || is_in_loop && tags[0].starts_with("if");
                text += &jumble(random, depth - 1, may_jump);
            }
        }
    }
    text
}

#[test]
fn a_line_that_vanishes_never_joins_two_that_jinja_keeps_apart() {
    let lines_with_text = |text: &str| {
        let lines = text.lines().map(|line| line.replace(' ', ""));
        Vec::from_iter(lines.filter(|line| !line.is_empty()))
    };
    let (jinja, mut random) = (minijinja::Environment::new(), Rng::with_seed(1));
    for _ in 0..3000 {
        let source = jumble(&mut random, 3, false) + "z";
        let [ours, theirs] = [render(&source).unwrap(), jinja.render_str(&source, ()).unwrap()];
        assert_eq!(lines_with_text(&ours), lines_with_text(&theirs), "{source:?}");
    }
}

#[test]
fn fuzz_templates() {
    let samples = [
        "---\nname: a\n---\n  {% if 1 %}a{% else %}\nb\n  {% endif %} \n{# c #}{{ [1, 2] | batch(2) | list }}",
        "{% for a in 'ab' %}{{ loop.cycle(1, 2) }}{% if a %}{% break %}{% endif -%}\n{% endfor +%}\n",
        "a {% raw %} {{ {% endraw %}\n{% filter trim %}\n{{ '%5s' | format(1.5 | round(1)) }}\n{% endfilter %}\nb",
        "{% macro m() %}{{ caller() }}{% endmacro %}\n{% call m() %}\n{{ 'é'[1:2] ~ 7 // 2 }}\n{% endcall %}\n",
        "{% extends 'builtin/sections/_role.md' %}{% set a %}b{% endset %}\n{#- c -#}",
        "{% block a %}\n{% include ['b', 'builtin/sections/_role.md'] ignore missing %}\n{% endblock %}\nc",
    ];
    crate::testing::fuzz(samples, |source| {
        let Err(problem) = render(source) else { return true };
        assert!(problem.place.is_some() && !problem.hint.is_empty(), "{problem}");
        assert!(!problem.message.contains("_end_line"), "{problem}");
        false
    });
}

//! What a template's author wrote arrives as written, or they are told.

use serde_json::json;

use crate::support::{Outcome, Sandbox, transcript};

fn render(sandbox: &Sandbox, template: &str) -> Outcome {
    sandbox.write("t.md", template);
    sandbox.run("render --format text --template t.md")
}

#[test]
fn a_line_of_nothing_but_tags_vanishes_and_every_other_line_is_jinjas() {
    let sandbox = Sandbox::new();
    for (template, expected) in [
        ("A\n  {% if true %} {# note #} \nB\n  {% endif %}\t\nC\n", "A\nB\nC\n"),
        ("A\n{# two\nlines #}\n{% raw %}\n{% if %}\n  {% endraw %}\nB", "A\n{% if %}\nB"),
        ("Rules:\n{%- for i in 'ab' %}\n- {{ i }}\n{%- endfor %}\nEnd", "Rules:\n- a\n- b\nEnd"),
        ("Title{% if true %}!{% endif %}\n\n---", "Title!\n\n---"),
        ("A\n  {% if false %}B{% endif %}\nC", "A\n  \nC"),
        ("A\n{%+ if true %}\nB\n{% endif +%}\nC", "A\n\nB\n\nC"),
        ("A{% if true %}!{% endif %}\n", "A!\n"),
        ("A{% if true %}!{% endif -%}\n", "A!"),
        ("A {\n", "A {\n"),
        (
            "{% set a = '\\'%}' ~ {1: {2: 3}}[1][2] %}\n{{ a ~ '}}' ~ {1: {2: 3}}[1][2] }}",
            "'%}3}}3",
        ),
        ("{% raw %}{% endraw x %}{% endraw %}{% raw %}{% endraw %}", "{% endraw x %}"),
        ("A{% if false %}\n!\n{% endif %}\nB", "A\nB"),
        ("A{% if true %}\n!\n{% else %}\n?\n  {% endif %}\nB", "A\n!\nB"),
        ("A:{% for i in 'ab' %}\n- {{ i }}\n{% endfor %}\nB", "A:\n- a\n- b\nB"),
        ("A\n{%- if false %}\n!\n{% endif %}\nB", "A\nB"),
        ("{% for i in 'ab' %}\n- {{ i }}{% endfor %}\nB", "\n- a\n- b\nB"),
        ("{% for i in 'ab' %}- {{ i }}\n{% endfor %}\nB", "- a\n- b\nB"),
        ("{% if true %}\nA{% endif %}\nB", "A\nB"),
    ] {
        assert_eq!(render(&sandbox, template).text(), expected, "{template}");
        let saved_on_windows =
            format!("\u{feff}---\nname: a\n---\n{template}").replace('\n', "\r\n");
        assert_eq!(render(&sandbox, &saved_on_windows).text(), expected, "{template}");
    }
}

#[test]
fn what_a_statement_prints_on_a_line_that_vanishes_still_ends_its_line() {
    let sandbox = Sandbox::new();
    sandbox.write("_a.md", "A");
    sandbox.write("_p.md", "P\n");
    sandbox.write("_spaced.md", "P\n\n");
    sandbox.write("_nested.md", "{% include '_a.md' %}");
    sandbox.write("_nothing.md", "{% if false %}A{% endif %}");
    for (template, expected) in [
        ("{% include '_a.md' %}\n{% include '_p.md' %}\n\nB", "A\nP\n\nB"),
        ("{% include '_spaced.md' %}\nB", "P\n\nB"),
        ("{% include '_nested.md' %}\n({% include '_nested.md' %})\nB", "A\n(A)\nB"),
        ("{% include '_b.md' ignore missing %}\n{% include '_nothing.md' %}\nB", "B"),
        ("{% if true %}{% include '_a.md' %}{% else %}{% include '_b.md' %}{% endif %}\nB", "A\nB"),
        ("{% set m %}\n{% include '_a.md' %}\n{% endset %}\n{{ m | tojson }}", r#""A\n""#),
        ("{% filter trim %}\n A\n{% endfilter %}\nB", "A\nB"),
        (
            "{% macro m() %}({{ caller() | trim }}){% endmacro -%}\n{% call m() %}\nA\n{% endcall %}\nB",
            "(A)\nB",
        ),
        ("- {% include '_p.md' %}\n- B", "- P\n- B"),
        ("{% include '_a.md' -%}\nB", "AB"),
    ] {
        assert_eq!(render(&sandbox, template).text(), expected, "{template}");
    }
}

#[test]
fn a_partial_may_end_with_a_cache_point() {
    let sandbox = Sandbox::new();
    sandbox.write("_a.md", "A\n{{ cache_point() }}");
    sandbox.write("t.md", "{% include '_a.md' %}\nB");
    let blocks = sandbox.run("render --cache --template t.md").json();
    assert_eq!([&blocks[0]["text"], &blocks[1]["text"]], ["A\n", "B"]);
}

#[test]
fn a_finding_in_the_output_names_the_line_of_the_partial_that_wrote_it() {
    let sandbox = Sandbox::new();
    sandbox.write("p/_a.md", "A");
    sandbox.write("p/_b.md", "{# note #}\n{% include '_a.md' %}\nB\n!`ls {{ request }}`\n");
    sandbox.write(
        "p/t.md",
        "---\ndescription: T\n---\n{% include '_a.md' %}\n{% include '_b.md' %}\n",
    );
    sandbox.run("build p --target claude").fails(1).says("p/_b.md:4: ");
}

#[test]
fn a_childs_block_ends_its_line_where_the_parents_does() {
    let sandbox = Sandbox::new();
    sandbox.write("_a.md", "A");
    sandbox.write(
        "_base.md",
        "# {% block title %}{% endblock %}!\n{% block body %}\nOld\n{% endblock %}\nEnd",
    );
    for text in ["A", "{% include '_a.md' %}"] {
        let blocks =
            ["title", "body"].map(|name| format!("{{% block {name} %}}{text}{{% endblock -%}}\n"));
        let child = format!("{{% extends '_base.md' %}}\n{}", blocks.concat());
        assert_eq!(render(&sandbox, &child).text(), "# A!\nA\nEnd");
    }
    let child = "{% extends '_base.md' %}{% block body %}{{ super() }}{% endblock %}";
    assert_eq!(render(&sandbox, child).text(), "# !\nOld\nEnd");
}

#[test]
fn what_jinja_would_misread_or_crash_on_is_reported_where_it_starts() {
    let sandbox = Sandbox::new();
    sandbox.write("_rules.md", "One\n<<<<<<< HEAD\nTwo\n=======\n2\n>>>>>>> main");
    let templates = [
        "Count ${#files[@]}.\nNever push.\n{# checked #}\nDone.",
        "---\nname: a\n---\n## Setup {#setup}\nNever push.\n",
        "Found {# of files} files.\nNever push.\n{# checked #}\nDone.",
        "Use {{ to open.\nTwo {{ request }}\nThree",
        "One\n{% if request\nTwo\n{% endif %}",
        "One\n{% raw %}\nTwo\n",
        "{{\u{a0}request }}",
        "namespace: {{ namespace }}",
        "{% for i in [1] %}{% filter upper %}\n{% break %}{% endfilter %}{% endfor %}Rest",
        "{% for i in [1] %}{% set a %}{% continue %}{% endset %}{% endfor %}Rest",
        "{% for i in [1] %}{% with a = 1 %}{% if a %}{% break %}{% endif %}{% endwith %}{% endfor %}",
        "{% for i in [] %}{% else %}{% break %}{% endfor %}",
        "{% for i in [1] %}{{ loop.cycle() }}{% endfor %}",
        "{% for i in [1] %}{{ loop.cycle(*[]) }}{% endfor %}",
        "  {% if true %}A{% endif %}\nB{# why #}\n  {% if true %}{{ nope }}{% endif %}\nC",
        "{% include '_rules.md' %}\nRest",
    ];
    let outcomes = transcript(templates.map(|template| render(&sandbox, template)));
    snapshot!(
        "reports",
        outcomes.replace("$ schedule-prompt render --format text --template t.md\n", "")
    );
}

#[test]
fn text_that_would_be_lost_or_half_merged_is_an_error_for_a_skill_too() {
    let sandbox = Sandbox::new();
    for (body, message) in [
        ("Svelte {#if x}\nNever push.\n{# note #}", "a.md:4: this `{#` starts a comment"),
        ("<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> main", "a.md:4: a merge conflict"),
    ] {
        sandbox.write("a.md", format!("---\ndescription: A\n---\n{body}"));
        for command in ["build a.md", "render --skill claude --template a.md"] {
            sandbox.run(command).exits(1).says(message);
        }
    }
}

#[test]
fn the_output_never_replaces_an_input() {
    let sandbox = Sandbox::new();
    let inputs = [
        ("t.md", "{% include '_a.md' %}"),
        ("_a.md", "A"),
        ("vars.json", "{}"),
        ("diff.txt", "D"),
        ("request.txt", "R"),
    ];
    inputs.iter().for_each(|(name, text)| sandbox.write(name, text));
    #[cfg(unix)]
    sandbox.symlink("t.md", "link.md");
    let render =
        "render --template t.md --vars vars.json --var-file d=diff.txt --request-file request.txt";
    for (name, text) in
        inputs.into_iter().chain([(if cfg!(unix) { "./link.md" } else { r".\T.MD" }, inputs[0].1)])
    {
        sandbox.run(&format!("{render} -o {name}")).fails(2).says("is an input");
        assert_eq!(sandbox.read(name), text);
    }
    sandbox.write("old.txt", "old");
    sandbox.run(&format!("{render} --format text -o old.txt")).exits(0);
    assert_eq!(sandbox.read("old.txt"), "A");
}

#[test]
fn outside_text_neither_drives_a_terminal_nor_attaches_a_file() {
    let sandbox = Sandbox::new();
    sandbox.write("title.txt", "\u{1b}]0;title\u{7}\r\nend");
    sandbox.write("t.md", "{{ vars.text }}");
    let command = "render --format text --template t.md --var-file text=title.txt";
    assert_eq!(sandbox.run(command).text(), sandbox.read("title.txt"));
    #[cfg(unix)]
    sandbox.command(command).in_terminal().shows("\\u001b]0;title\\u0007\nend");

    let quoted = render(&sandbox, "{{ '@.env a@b @c' | quote }} {{ ['@.env'] | quote }}").text();
    assert_eq!(quoted, r#""\u0040.env a@b \u0040c" ["\u0040.env"]"#);
}

#[test]
fn filters_take_jinjas_arguments_and_read_none_as_it_prints() {
    let sandbox = Sandbox::new();
    for (code, expected) in [
        ("'abcdefghijklmnop' | truncate(5, true)", "ab..."),
        ("0 | default(1, boolean=true)", "1"),
        ("none | default(none) is none", "true"),
        ("'a\\nb' | indent('> ', first=true)", "> a\n> b"),
        ("'one two three' | wordwrap(7)", "one two\nthree"),
        ("7 | center(3)", " 7 "),
        ("'one, two' | wordcount", "2"),
        ("'a b/é' | urlencode", "a%20b/%C3%A9"),
        ("{'a b': '~/%20'} | urlencode", "a+b=~%2F%2520"),
        ("'%s|%s' | format(none, true)", "|true"),
    ] {
        assert_eq!(render(&sandbox, &format!("{{{{ {code} }}}}")).text(), expected, "{code}");
    }
    for code in ["center(10**12)", "indent(10**12)"] {
        render(&sandbox, &format!("{{{{ 'a' | {code} }}}}")).fails(1).says("more work than");
    }
    render(&sandbox, "{{ 'a' | indent(2, width=2) }}").fails(1).says("width");
}

#[test]
fn a_type_error_has_a_hint_about_its_values() {
    let fail = |template| render(&Sandbox::new(), template).fails(1).hides("{% raw %}");
    fail("{{ 'a' + 1 }}").says("`~` joins text");
    fail("{{ request - 1 }}").says("give it a default");
    fail("{{ 1 // 0 }}").says("check the values").hides("`~`");
}

#[test]
fn a_comment_may_hold_any_other_tag() {
    let template = "{#terse#}{#- a -#}{## b ##}{#\n{{ c }} {% d %} {\"e\": 1}\n#}{##}A";
    assert_eq!(render(&Sandbox::new(), template).text(), "A");
}

#[test]
fn a_value_keeps_what_was_typed() {
    let sandbox = Sandbox::new();
    let header =
        "---\nvariables: {python: 3.9, all: [], phone: +4930123456, commit: 12e4567}\n---\n";
    sandbox.write("t.md", format!("{header}{{{{ vars.python }}}} {{{{ vars.all | join(',') }}}} {{{{ vars.phone }}}} {{{{ vars.commit }}}}"));
    let command = "render --format text --template t.md";
    let typed = sandbox.run(&format!("{command} --var python=3.10 --var all=[3.9,3.11]"));
    assert_eq!(typed.text(), "3.10 3.9,3.11 +4930123456 12e4567");
    let stored = sandbox.run_with(command, &json!({"vars": {"python": "3.10"}}));
    assert_eq!(stored.text(), "3.10  +4930123456 12e4567");
}

#[test]
fn a_jump_cannot_leave_escaping_on() {
    let template =
        "{% for i in [1] %}{% autoescape true %}{% continue %}{% endautoescape %}{% endfor %}";
    render(&Sandbox::new(), template)
        .fails(1)
        .says("`continue` cannot leave the `autoescape` block");
}

#[test]
fn a_routine_is_refused_for_a_conflict_outside_raw() {
    let sandbox = Sandbox::new();
    let whole = "<<<<<<< HEAD\nold\n=======\nnew\n>>>>>>> feature\n";
    let check = |body: &str| {
        let keys = "name: A\nschedule: 7 9 * * 1\ntimezone: UTC\nenvironment: env_01";
        sandbox.write("routines/a.md", format!("---\n{keys}\n---\n{body}"));
        sandbox.run("routines check")
    };
    check(whole).exits(1).says("routines/a.md:7: a merge conflict");
    for part in ["<<<<<<< HEAD\nold", "old\n=======\nnew\n>>>>>>> feature"] {
        check(part).exits(1).says("a merge conflict");
    }
    for text in [&format!("{{% raw %}}\n{whole}{{% endraw %}}"), "Title\n=======\nText"] {
        assert!(!check(text).exits(0).stdout.contains("conflict"), "{text}");
    }
}

#[test]
fn a_build_warns_of_what_it_would_misread_or_pass_over() {
    let sandbox = Sandbox::new();
    let keys = "description: A\nallowed-tools: Read and Grep, -Bash";
    sandbox.write("templates/a.md", format!("---\n{keys}\n---\nA"));
    for name in ["w.prompt", "v.mdc"] {
        sandbox.write(&format!("templates/{name}"), "---\ndescription: U\n---\nText");
    }
    let mut outcome = sandbox.run("build").exits(0).hides("`Grep`");
    for part in ["`and`", "`-Bash`", "w.prompt is", "v.mdc is"] {
        outcome = outcome.says(part);
    }
}

#[test]
fn an_import_warns_of_a_secret() {
    let sandbox = Sandbox::new();
    sandbox.write("old/a/SKILL.md", "---\ndescription: A\n---\nUse ghs_S3CR3TS3CR3T.\n");
    let outcome = sandbox.run("import old --strict").exits(1);
    outcome.says("SKILL.md:4: this line seems to hold a secret").hides("S3CR3T");
}

#[cfg(unix)]
#[test]
fn a_check_shows_nothing_from_outside_the_checkout_or_from_git() {
    let (sandbox, outside) = (Sandbox::new(), Sandbox::new());
    outside.write("a.md", "S3CR3T {{ nope }}");
    sandbox.write(".git/config", "S3CR3T {{ nope }}");
    for name in ["prompts", "routines"] {
        sandbox.symlink(outside.path(""), name);
    }
    sandbox.symlink(outside.path("a.md"), "data");
    sandbox.write("own/a.md", "{{ vars }}");
    for command in [
        "build prompts/ --check",
        "test prompts",
        "routines check",
        "routines plan --base HEAD",
        "build own --check --var-file a=data",
        "build own --check --context data",
        "routines check own --vars data",
        "routines plan own --base HEAD --vars data",
    ] {
        sandbox.run(command).exits(1).says("leads out of the git checkout").hides("S3CR3T");
    }
    render(&sandbox, "{% include '.git/config' %}").fails(1).says("`.git`").hides("S3CR3T");
    sandbox.write("templates/a/SKILL.md", "A");
    sandbox.symlink(sandbox.path(".git/config"), "templates/a/notes.md");
    sandbox.run("build --check").exits(1).says("notes.md is a link").hides("S3CR3T");
}

#[test]
fn an_excerpt_shows_no_secret() {
    let sandbox = Sandbox::new();
    for template in [
        "Call https://ci:S3CR3T@h.example/services/build/trigger {{ nope }}",
        "Call https://{{ nope }}:S3CR3T@h.example/",
        "Call https://h.example/?user={{ nope | lower }}&key=S3CR3T",
        "{{ nope }} https://ci:S3CR3T@h.example/ ${#a}",
        "Use sk-ant-api03-S3CR3T or ghp_S3CR3TS3CR3T {{ nope }}",
        "{{ 'https://ci:S3CR3T@h.example/' | nope }}",
    ] {
        render(&sandbox, template).fails(1).says("t.md:1: ").hides("S3CR3T");
    }
}

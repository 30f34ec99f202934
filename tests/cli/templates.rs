//! Users' own templates, through `render --template`.

use serde_json::json;

use crate::support::facts::{usual, usual_with};
use crate::support::{Outcome, Sandbox, transcript};

fn render(sandbox: &Sandbox, template: &str, flags: &str) -> Outcome {
    sandbox.write("t.md", template);
    sandbox.run_with(&format!("render --format text --template t.md {flags}"), &usual())
}

#[test]
fn a_template_sees_the_facts_and_includes_its_neighbours() {
    let sandbox = Sandbox::new();
    sandbox.write("parts/_rules.md", "{% include '_tone.md' %} in {{ repository.name }}");
    sandbox.write("parts/_tone.md", "Be brief");
    let template = "{% include 'parts/_rules.md' %}: {{ request }} ({{ clock.weekday }})\n";
    let expected = "Be brief in widgets: every weekday at 9, triage new issues (Wednesday)\n";
    assert_eq!(render(&sandbox, template, "").text(), expected);
}

#[test]
fn extending_the_built_in_prompt_replaces_one_section() {
    let sandbox = Sandbox::new();
    let template = "---\nname: ours\n---\n{% extends 'builtin/schedule.md' %}\n\
        {% block repository %}Always use acme/ops.\n{% endblock %}\n";
    let built_in = sandbox.run_with("render --format text", &usual()).text();
    let (start, end) =
        (built_in.find("## Repository").unwrap(), built_in.find("\n## Env").unwrap());
    let expected = format!("{}Always use acme/ops.\n{}", &built_in[..start], &built_in[end..]);
    assert_eq!(render(&sandbox, template, "").text(), expected);
}

#[test]
fn a_child_may_write_only_inside_blocks_macros_and_captures() {
    let sandbox = Sandbox::new();
    sandbox.write("_a.md", "{% block a %}{% endblock %}");
    let child = |rest: &str| {
        render(&sandbox, &format!("{{% if true %}}{{% endif %}}{{% extends '_a.md' %}}{rest}"), "")
    };
    let kept = "{# why #}\n{% set b | upper %}b{% endset %}{% macro c() %}C{% endmacro %}\
        {% block a %}{% block own %}{{ b }}{% endblock %}{% endblock %}";
    assert_eq!(child(kept).text(), "B");
    for lost in ["{{ 1 }}", "{% include '_a.md' %}", "{% block a %}{% endblock %}A"] {
        child(lost).fails(1).says("would be left out");
    }
    let either = "{% if false %}{% extends '_a.md' %}{% else %}B{% endif %}";
    assert_eq!(render(&sandbox, either, "").text(), "B");
}

#[test]
fn variables_take_their_defaults_and_their_defaults_types() {
    let sandbox = Sandbox::new();
    let template = "---\nvariables:\n  team: web\n  draft: true\n  limit: {default: 5, description: Most}\n  \
        labels: [bug]\n---\n{{ vars.team }} {{ 'draft' if vars.draft else 'final' }} {{ vars.limit + 1 }} {{ vars.labels | join }}";
    assert_eq!(render(&sandbox, template, "").text(), "web draft 6 bug");
    let flags = r#"--var team=007 --var draft=False --var limit=9 --var labels=["a","b"]"#;
    assert_eq!(render(&sandbox, template, flags).text(), "007 final 10 ab");
    render(&sandbox, template, "--var taem=x").fails(1).says("did you mean `team`?");
    render(&sandbox, template, "--var limit=many").fails(1).says("is a number, not `many`");
}

#[test]
fn values_are_never_expanded_again() {
    let sandbox = Sandbox::new();
    let value = "$100 {{ 7*7 }} {% include 't.md' %} <b>&";
    sandbox
        .write("t.md", "---\nvars: {a: '{{ 6*6 }}'}\n---\n{{ request }}|{{ vars.a }}|{{ vars.b }}");
    let facts = usual_with(json!({"request": value, "vars": {"b": value}}));
    let text = sandbox.run_with("render --format text --template t.md", &facts).text();
    assert_eq!(text, format!("{value}|{{{{ 6*6 }}}}|{value}"));
}

#[test]
fn values_print_as_a_prompt_would_have_them() {
    let template = r#"[{{ github_access }}] {{ true }} {{ {"a": "it's <b>"} | tojson }} {{ 5 | quote }} {{ shell("date") }}"#;
    let expected =
        r#"[] true {"a":"it's <b>"} 5 (run `date`, and read its output as if it stood here)"#;
    assert_eq!(render(&Sandbox::new(), template, "").text(), expected);
}

#[test]
fn a_missing_fact_never_becomes_the_word_none() {
    let sandbox = Sandbox::new();
    for (expression, expected) in [
        ("github_access | trim | upper", ""),
        ("github_access | indent(width=2)", ""),
        ("github_access | replace('a', 'b')", ""),
        ("github_access | label", r#""""#),
        ("github_access | default('unknown')", "unknown"),
        ("false | default('unknown') | string", "false"),
        ("'a\\nb' | indent(2, first=true)", "  a\n  b"),
    ] {
        let text = render(&sandbox, &format!("[{{{{ {expression} }}}}]"), "").text();
        assert_eq!(text, format!("[{expected}]"));
    }
}

#[test]
fn pythons_methods_work_as_in_jinja() {
    let template = "---\nvariables: {python: 3.10}\n---\n\
        {% for name, value in vars.items() %}{{ name.upper() }} {{ value.split('.')[1] }}{% endfor %} \
        {{ request | truncate(16, leeway=0) }}";
    assert_eq!(render(&Sandbox::new(), template, "").text(), "PYTHON 10 every...");
}

#[test]
fn the_cron_filter_reads_a_schedule_in_the_contexts_zone() {
    let sandbox = Sandbox::new();
    let template = "{% set s = 'weekdays at 9:07' | cron %}{{ s }}|{{ s.utc_cron }}|{{ s.next[0].utc }}\n\
        {{ ('weekdays at 6:30' | cron('Asia/Tokyo')).utc_cron }}|{{ 'in 2 hours' | cron }}";
    let expected = "CRON_TZ=Europe/Berlin 7 9 * * 1-5|7 8 * * 1-5|2027-01-14T08:07:00Z\n\
        30 21 * * 0-4|2027-01-13T14:00:00Z";
    assert_eq!(render(&sandbox, template, "").text(), expected);
    render(&sandbox, "\n{{ '*/5 * * * *' | cron }}", "").fails(1).says("t.md:2: ").says("hour");
}

#[test]
fn a_file_as_people_save_it_renders_like_a_clean_one() {
    let sandbox = Sandbox::new();
    let messy = "\u{feff}--- \r\nVariables:\r\n  a: b\r\n---\r\n\r\nOne {{ vars.a }}\r\nTwo\r\n";
    assert_eq!(render(&sandbox, messy, "").text(), "One b\nTwo\n");
    assert_eq!(render(&sandbox, &messy.replace('\n', ""), "").text(), "One b\nTwo\n");
    sandbox.write("wide.md", messy.encode_utf16().flat_map(u16::to_le_bytes).collect::<Vec<_>>());
    assert_eq!(sandbox.run("render --format text --template wide.md").text(), "One b\nTwo\n");
}

#[test]
fn a_blank_prompt_draws_a_warning() {
    for template in ["", "---\nname: a\n---\n", "{% if github_access %}A{% endif %} \n"] {
        render(&Sandbox::new(), template, "").exits(0).says("warning: t.md renders to nothing");
    }
}

#[test]
fn a_template_can_come_from_stdin() {
    let run = Sandbox::new();
    assert_eq!(
        run.command("render hi --format text --template -").stdin("{{ request }}!").run().text(),
        "hi!"
    );
}

#[test]
fn a_checkouts_templates_are_not_read_unasked() {
    let sandbox = Sandbox::new();
    for path in [
        "templates/schedule.md",
        "builtin/schedule.md",
        "schedule.md",
        "templates/schedule/schedule.md",
    ] {
        sandbox.write(path, "PLANTED");
    }
    sandbox.run("render").exits(0).hides("PLANTED");
    render(&sandbox, "{% extends 'builtin/schedule.md' %}", "").exits(0).hides("PLANTED");
}

#[test]
fn includes_stay_inside_the_project() {
    let sandbox = Sandbox::new();
    sandbox.write("secret.txt", "SECRET");
    sandbox.write("project/common.txt", "shared");
    sandbox.write("project/templates/t.md", "{% include vars.path %}");
    #[cfg(unix)]
    sandbox.symlink(sandbox.path("secret.txt"), "project/templates/_link.md");
    #[cfg(unix)]
    sandbox.symlink(sandbox.path(""), "project/templates/up");
    let include = |path: &str| {
        sandbox.run(&format!(
            "render --format text --template project/templates/t.md --var path={path}"
        ))
    };
    assert_eq!(include("../common.txt").text(), "shared");
    let absolute = sandbox.path("secret.txt").display().to_string();
    for path in [
        "../../secret.txt",
        "../../absent",
        #[cfg(unix)]
        "_link.md",
        #[cfg(unix)]
        "up/secret.txt",
        &absolute,
        "a/../../../secret.txt",
    ] {
        include(path).fails(1).says("outside the project's folder").hides("SECRET");
    }
}

#[test]
fn a_runaway_is_stopped() {
    let sandbox = Sandbox::new();
    let long_sum = format!("{{{{ {}1 }}}}", "1+".repeat(100_000));
    let chain = |n| format!("{{% if 0 %}}{}{{% else %}}end{{% endif %}}", "{% elif 0 %}".repeat(n));
    assert_eq!(render(&sandbox, &chain(500), "").text(), "end");
    let blocks =
        |n| (0..n).map(|i| format!("{{% block b{i} %}}a{{% endblock %}}")).collect::<String>();
    assert_eq!(render(&sandbox, &blocks(500), "").text().len(), 500);
    for (template, cause) in [
        (&*blocks(501), "limit of 500 blocks"),
        (
            "{% for a in range(99999) %}{% for b in range(99999) %}{% endfor %}{% endfor %}",
            "more work",
        ),
        (
            "{% set n = namespace(s='x') %}{% for i in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}",
            "more work",
        ),
        ("{{ 'x' * 20000000 }}", "limit of 16 MiB"),
        ("{% include 't.md' %}", "includes itself"),
        ("{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", "includes itself"),
        ("{% set n = namespace() %}{% set n.n = n %}{{ n | tojson }}", "nested more than"),
        ("{% set n = namespace() %}{% set n.n = n %}{{ n | pprint }}", "nested more than"),
        ("{% set n = namespace() %}{% set n.n = n %}{{ n | label }}", "nested more than"),
        ("{{ 'a' | indent(9999999999) }}", "more work"),
        ("{{ ('x' * 1000000) | replace('x', 'y' * 1000000) }}", "more work"),
        ("{% for i in range(99999) %}{{ 'daily at 9' | cron }}{% endfor %}", "more work"),
        (&long_sum, "characters of code"),
        (&chain(6000), "`elif` tags"),
    ] {
        render(&sandbox, template, "").fails(1).says(cause);
    }
}

#[test]
fn errors_name_the_file_the_line_and_the_fix() {
    let sandbox = Sandbox::new();
    sandbox.write("_rules.md", "One\nUse {{ repository.nmae }} here\n");
    let templates = [
        "---\nname: a\n---\n\nDo {{ reqest }} now.",
        "{% include '_rules.md' %}",
        "{% include '_rule.md' %}",
        "{% for connector in connectors %}{{ connector.slgu }}{% endfor %}",
        "{% set total = 1 %}{% if totl %}{% endif %}",
        "{{ vars.team }}",
        "{{ reqest | quote }}",
        "{{ reqest | label }}",
        "---\nvariables: {team: web}\n---\n{{ team }}",
        "---\nvariables:\n  team: {description: Who owns it}\n---\n",
        "---\nvariables:\n  team: {defualt: web}\n---\n",
        "{{ request | qoute }}",
        "{{args}}",
        "One\n{% if request %}\nTwo",
        "{% extends 'builtin/schedule.md' %}\n{% block conectors %}{% endblock %}",
        "---\nname: a\ndescription: Use when releasing: tags and notes\n---\n",
        "---\nargument-hint: [ticket] [--draft]\n---\n",
        "---\ndescripton: a\n---\n",
        "---\nname: a\nname: b\n---\n",
        "---\njust words\n---\n",
        "---\nname: a\n",
        "{{ {'a': reqest} | tojson }}",
        "{{ reqest | trim }}",
        "{{ connectors[9].name }}",
        "Use ${{ github.sha }}",
        "---\nvariables: {on-call: Web}\n---\n{{ vars.on-call }}",
        "---\nvariables: {a: 1}\nvars: {a: 2}\n---\n",
        "{% extends 'builtin/schedule.md' %}\n\nAlso be brief.",
    ];
    let failures = templates.map(|template| render(&sandbox, template, "").fails(1));
    snapshot!(
        "errors",
        transcript(failures)
            .replace("$ schedule-prompt render --format text --template t.md  --context -\n", "")
    );
}

#[test]
fn an_excerpt_hides_a_password_however_long_its_line_is() {
    let password = "hunter2".repeat(20);
    let template = format!("https://ci:{password}@example.com {{{{ reqest }}}}");
    render(&Sandbox::new(), &template, "").exits(1).says("https://***@example.com {{ reqest }}");
}

#[test]
fn the_built_in_prompt_renders_on_the_last_day_that_now_accepts() {
    Sandbox::new().run("render --now 8999-12-31T12:00:00Z").exits(0);
}

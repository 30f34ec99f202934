use std::error::Error as _;

use fastrand::Rng;
use minijinja::{Environment, Value, context};

use super::edits;
use crate::template::engine;
use crate::template::outline::Outline;
use crate::template::piece::pieces;
use crate::template::placeholder::{self, Segment};

fn guarded(source: &str) -> String {
    edits(source, &Outline::read(source, &pieces(source)).unwrap(), false).apply(source)
}

/// The text, or the message of the error.
fn render(engine: &Environment, jinja: &str, request: Option<&str>) -> Result<String, String> {
    let vars = context! {
        n => "5", ratio => "0.50", name => "Ann", deploy => "No", count => 3, list => [1, 2],
    };
    let rendered = engine.render_str(jinja, context! { vars, request, nothing => Value::from(()) });
    rendered.map_err(|error| error.source().map_or(error.to_string(), ToString::to_string))
}

/// What a skill that is built from `jinja` gives for `request`.
fn build(engine: &Environment, jinja: &str, request: &str) -> Result<String, String> {
    let built = render(engine, jinja, Some(&placeholder::request()))?;
    let filled = placeholder::segments(&built).map(|(_, segment)| match segment {
        Segment::Text(text) => text,
        _ => request,
    });
    Ok(filled.collect())
}

#[test]
fn text_is_refused_where_an_operator_would_misread_it() {
    let engine = engine::new();
    for (expression, message) in [
        ("vars.ratio * 2", "`0.50` is text, so arithmetic"),
        ("2 * (vars.ratio | default(1))", "`0.50` is text, so arithmetic"),
        ("vars.name * 2", "`Ann` is text, so arithmetic"),
        ("vars.n + vars.ratio", "`5` is text, so arithmetic"),
        ("vars['n'] - 1", "`5` is text, so arithmetic"),
        ("-vars.n", "`5` is text, so arithmetic"),
        ("vars.n > 10", "`5` is text, so it cannot be ordered against 10"),
        ("vars.count <= vars.n", "ordered against 3"),
        ("1 < vars.count < vars.n", "ordered against 3"),
        ("vars.n is gt 10", "ordered against 10"),
        ("[vars] | selectattr('n', '>=', 10) | list", "ordered against 10"),
        ("[vars.n, 10] | min", "ordered against 10"),
        ("vars.n > '10'", "`5` is text, so it cannot be ordered against 10"),
        ("[vars.n, '7', '10'] | max", "`10` is text, so it cannot be ordered against 7"),
        ("[vars.n, 10] | sort", "ordered against 10"),
        ("vars.count == '3'", "`3` is text on one side only"),
        ("vars.n == 2 + 3", "`5` is text on one side only"),
        ("vars.ratio | default(1) != 0.5", "`0.50` is text on one side only"),
        ("vars.n not in [5, 6]", "`5` is text on one side only"),
        ("5 in [vars.n]", "`5` is text on one side only"),
        ("[vars] | selectattr('n', 'eq', 5) | list", "`5` is text on one side only"),
        ("1 if vars.deploy | default(false)", "`deploy` is the text `No`"),
        ("not vars.get('deploy')", "`deploy` is the text `No`"),
        ("vars.deploy is false", "`deploy` is the text `No`"),
        ("1 in none", "`in` cannot search none"),
        ("vars.n is odd", "`5` is text, so arithmetic"),
    ] {
        let outcome = render(&engine, &guarded(&format!("{{{{ {expression} }}}}")), None);
        assert!(outcome.as_ref().is_err_and(|e| e.contains(message)), "{expression}: {outcome:?}");
    }
}

#[test]
fn operators_give_the_right_value_otherwise() {
    let engine = engine::new();
    for (expression, expected) in [
        ("vars.ratio | float * 2", "1.0"),
        ("vars.n | int > 10", "false"),
        ("vars.n < vars.name", "true"),
        ("1 < (vars.count) <= 3 not in [3]", "false"),
        ("2 < 1 < nowhere.at.all", "false"),
        ("1 < 2 < (3 if 9 > 8 else 0) < 4", "true"),
        ("vars.n < '7'", "true"),
        ("vars.n in [5, '5']", "true"),
        ("'-' * vars.count", "---"),
        ("'v' + vars.n + vars.n", "v55"),
        ("vars.name + vars.name", "AnnAnn"),
        ("vars.name == 5", "false"),
        ("vars.deploy == 'No'", "true"),
        ("vars.deploy or 'us'", "No"),
        ("'Task: ' ~ request", "Task: "),
        ("true ~ (1 > 2) ~ none ~ ('a' if false)", "truefalse"),
        ("[true, none, 1] | join('|')", "true||1"),
        ("[{'a': false}, {'a': 2}] | join(d='|', attribute='a')", "false|2"),
        ("'|'.join(['a', true])", "a|true"),
    ] {
        let outcome = render(&engine, &guarded(&format!("{{{{ {expression} }}}}")), None);
        assert_eq!(outcome.as_deref(), Ok(expected), "{expression}");
    }
}

#[test]
fn a_build_takes_what_only_prints_the_request() {
    let engine = engine::new();
    for source in [
        "{% set r = request %}{% with s = 'Do ' ~ r + '.' %}{{ s | trim | string }}{% endwith %}",
        "{% macro m(a, b=request) %}{{ a }} {{ b }} {{ caller() }}{% endmacro %}\
         {% call m(a=request) %}{{ request }}{% endcall %}",
        "{% macro m(a) %}{% if a %}{{ a }}{% else %}None.{% endif %}{% endmacro %}{{ m('Do ' ~ request) }}",
        "{% macro m(a=none) %}{% if a is not none %}{{ a }}{% endif %}{% endmacro %}{{ m(request) }}",
        "{% set s | trim %} {{ request }} {% endset %}{% filter trim %}{{ s }}{% endfilter %}",
        "{% if request and vars.count %}Do {{ request }}{% else %} {% endif %}",
        "{% if request %}{% set task = request %}Do {{ task }}{% endif %}",
        "{% macro m() %}{% if request %}Read it.{% endif %}{% endmacro %}{{ m() }}",
        "{% if request %}Go.{% endif %}{% set ns = namespace() %}{% set ns.a -%} A{%- endset %}{{ ns.a }}",
        "{% set s %}{% if request %}Do {{ request }}{% endif %}{% endset %}{{ s }}",
        "{% if request is defined %}{{ request }}{% else %}Never{% endif %}",
        "{{ 'Do: ' if request }}{{ request or '' }}{{ request | default('') }}{{ request and 'Go' }}",
        "{% set task = 'Do ' ~ request if request else '' %}{{ task }}",
        "{{ vars.other | default(request) }}{{ nothing or request }}{{ vars.get('a', request) }}",
        "{% for part in ['a', request] if part %}{{ loop.index }}. {{ part }}{% endfor %}",
        "{% set d = {'r': request} %}{% for k, v in d.items() %}{{ v }}{% endfor %}{{ 'r' in d }}",
        "{% set ns = namespace(a=[]) %}{% set ns.a = ns.a + [request] %}{{ ns.a[0] }}{{ ns.a | length }}",
        "{{ ['a', request] | join(' ') }}{{ ' '.join([request]) }}{{ [request] | first }}",
        "{{ 'Do %s' | format(request) }}{{ 'Do: {}'.format(request) }}{{ 'X' | replace('X', request) }}",
    ] {
        let expected = render(&engine, source, Some("it")).unwrap();
        assert_eq!(build(&engine, &guarded(source), "it"), Ok(expected), "{source}");
    }
}

#[test]
fn a_build_refuses_what_inspects_the_request() {
    let engine = engine::new();
    for source in [
        "{% set r = request %}{{ 'urgent' in r }}",
        "{{ request in vars }}",
        "{{ 'a' in [request] }}",
        "{{ request | length > 200 }}",
        "{{ request < 'b' }}",
        "{{ request or 'the last commit' }}",
        "{{ request | default('all') }}",
        "{{ request * 2 }}",
        "{% set notes = request %}{{ notes | default('None.') }}",
        "{{ request[0] }}",
        "{{ request[:80] }}",
        "{{ vars[request] is defined }}",
        "{{ {request: 1} | length }}",
        "{{ request.startswith('a') }}",
        "{{ 'a'.startswith(request) }}",
        "{{ vars.get(request) }}",
        "{{ request is startingwith 'a' }}",
        "{{ 'a' is eq request }}",
        "{{ request is none }}",
        "{{ request | join(' ') }}",
        "{{ 'a' | replace(old=request, new='b') }}",
        "{{ '%.5s' | format(request) }}",
        "{{ [request] }}",
        "{{ [{'a': request}] | map(attribute='a') | sort | first }}",
        "{% for c in request %}{% endfor %}",
        "{% for c in 'ab' %}{{ loop.changed(request) }}{% endfor %}",
        "{% include request ignore missing %}",
        "{% filter upper %}{{ request }}{% endfilter %}",
        "{% set s | indent %}{{ request }}{% endset %}",
        "{% set s %}Do {{ request }}{% endset %}{{ s == 'Do it' }}",
        "{% macro m() %}{{ request }}{% endmacro %}{{ m() | length }}",
        "{% if request %}A{% else %}B{% endif %}",
        "{% if request %}A{% elif vars.count %}B{% endif %}",
        "{% if not request %}Ask.{% endif %}",
        "{% if request is none %}Ask.{% endif %}",
        "{{ 'A' if request else 'B' }}",
        "{% set has = true if request %}",
        "{% set note = 'Read the request.' if request %}{{ note or 'Ask.' }}",
        "{% set task = 'all' %}{% if request %}{% set task = request %}{% endif %}{{ task }}",
        "{% for i in [1] %}{% if request %}{% break %}{% endif %}Ask.{% endfor %}",
        "{% set s %}{% if request %}Do {{ request }}{% endif %}{% endset %}{{ s or 'Ask.' }}",
        "{% set s %}{% if request %}Go.{% endif %}{% endset %}{{ s or 'Ask.' }}",
        "{% macro m() %}{% if request %}Go.{% endif %}{% endmacro %}{{ m() or 'Ask.' }}",
        "{% set ns = namespace(a=1) %}{% if request %}{% for i in [2] %}{% set ns.a = i %}\
         {% endfor %}{% endif %}{{ ns.a }}",
        "{% if request %}{% filter trim %}{% set a = 1 %}{% endfilter %}{% endif %}{{ a is defined }}",
        "{{ 'A' if vars.other | default(request) else 'B' }}",
        "{% autoescape true %}{{ request }}{% endautoescape %}",
    ] {
        let outcome = build(&engine, &guarded(source), "it");
        let is_refused = outcome.as_ref().is_err_and(|e| e.contains("before its request is known"));
        assert!(is_refused, "{source}: {outcome:?}");
    }
}

#[test]
fn a_guard_costs_no_fuel_for_the_size_of_a_value() {
    let source = "{{ request | trim }}{% set all = range(20000) | list %}\
        {% for i in all %}{% if all and all[i] == all | length %}!{% endif %}{% endfor %}";
    assert_eq!(build(&engine::new(), &guarded(source), "it").as_deref(), Ok("it"));
}

#[test]
fn a_file_that_no_placeholder_can_reach_gets_only_the_guards_on_operators() {
    let source = "{% for r in vars.rows if r.open %}{{ r.a | upper }}{{ r.b == 'x' }}{{ r.c + 1 }}{% endfor %}{{ request }}";
    assert_eq!(guarded(source), source);
}

/// A random expression, with parentheses and white space wherever they may stand.
fn expression(rng: &mut Rng, depth: u32) -> String {
    const LEAVES: &str = "request;request;vars.name;vars.count;vars.list;nothing;'a';'';2;0;true";
    const FORMS: &str = "(_);( _\n);(_);_ ~ _;_+_;_ * _;_ - _;-_;not _;_ and _;_ or _;_ == _;_<_;\
        _ >= _ > _;_ in _;_ not  in _;_ if _;_ if _ else _;_[_];_[_:];_.0;_.upper();_.count(_);\
        _|length;_ | trim;_|default(_);_ | replace (_, _);_|first;_|list|join(_);(_ is none);\
        _ is not string();_ is eq request;_ is ne(_);[_, _];(_,);{'k': _}.k;{_: 1}|length";
    let choices = Vec::from_iter(if depth == 0 { LEAVES } else { FORMS }.split(';'));
    let form = rng.choice(choices).unwrap_or_default();
    let fill = |c: char| {
        let depth = rng.u32(..depth.max(1));
        if c == '_' { expression(rng, depth) } else { c.to_string() }
    };
    form.chars().map(fill).collect()
}

#[test]
fn guards_change_no_meaning_and_what_builds_is_right_for_any_request() {
    let (engine, mut rng) = (engine::new(), Rng::with_seed(19));
    let (mut compared, mut built) = (0, 0);
    for _ in 0..5000 {
        let source = format!("{{{{ {} }}}}", expression(&mut rng, 4));
        let jinja = guarded(&source);
        let Ok(plain) = render(&engine, &source, Some("a")) else { continue };
        match render(&engine, &jinja, Some("a")) {
            Err(error) if error.contains("syntax") => panic!("{jinja}: {error}"),
            // `~` takes its operands as they are printed.
            _ if source.contains('~') => {}
            Ok(text) => assert_eq!(text, plain, "{source}"),
            Err(error) => assert!(error.contains("is text"), "{source}: {error}"),
        }
        compared += 1;
        if build(&engine, &jinja, "").is_ok() {
            for request in ["a", "Ann", "some Longer words"] {
                let expected = render(&engine, &jinja, Some(request));
                assert_eq!(build(&engine, &jinja, request), expected, "{source}");
            }
            built += 1;
        }
    }
    assert!(compared > 2000 && built > 1000, "{compared} compared, and {built} built");
}

//! The JSON Schemas in `schemas/` agree with what the program prints and reads.

use std::collections::BTreeSet;
use std::fs;

use serde_json::{Value, json};

use crate::routines::file;
use crate::support::service::{Service, body, wiki};
use crate::support::{Outcome, Sandbox, facts};

/// Like no key, so that the hint lists them all.
const UNKNOWN: &str = "qqqqqqqqqqqq";

struct Schema {
    json: Value,
    compiled: boon::Schemas,
    root: boon::SchemaIndex,
}

impl Schema {
    fn open(name: &str) -> Self {
        let path = format!("{}/schemas/{name}.schema.json", env!("CARGO_MANIFEST_DIR"));
        let (mut compiler, mut compiled) = (boon::Compiler::new(), boon::Schemas::new());
        compiler.enable_format_assertions();
        let root = compiler.compile(&path, &mut compiled).unwrap();
        Self { json: parse(&fs::read_to_string(path).unwrap()), compiled, root }
    }

    #[track_caller]
    fn takes(&self, value: &Value) {
        if let Err(error) = self.compiled.validate(value, self.root) {
            panic!("{error:#}\nin {value:#}");
        }
    }

    #[track_caller]
    fn refuses(&self, value: &Value) {
        assert!(self.compiled.validate(value, self.root).is_err(), "{value}");
    }

    #[track_caller]
    fn has_the_keys_offered_by(&self, object: &str, refusal: Outcome) {
        let hint = refusal.fails(1).stderr;
        let (_, offered) = hint.split_once("choose from ").expect(&hint);
        let offered = offered.lines().next().unwrap().split('`').skip(1).step_by(2);
        let keys = self.json.pointer(object).unwrap()["properties"].as_object().unwrap().keys();
        assert_eq!(keys.map(String::as_str).collect::<BTreeSet<_>>(), offered.collect());
    }
}

fn parse(json: &str) -> Value {
    serde_json::from_str(json).unwrap()
}

fn front_matter(markdown: &str) -> Value {
    serde_saphyr::from_str(markdown.split("---\n").nth(1).unwrap()).unwrap()
}

fn check(routine: &str) -> Outcome {
    let sandbox = Sandbox::new();
    sandbox.write("routines/a.md", routine);
    sandbox.run_with("routines check", &facts::usual())
}

#[test]
fn the_starter_fixtures_and_all_that_context_prints_are_valid() {
    let (schema, sandbox) = (Schema::open("context"), Sandbox::new());
    sandbox.run("init").exits(0);
    let fixtures = sandbox.list("fixtures");
    assert!(!fixtures.is_empty());
    let fixtures = fixtures.iter().map(|name| parse(&sandbox.read(&format!("fixtures/{name}"))));
    let documented = include_str!("../../docs/context.md").split("```json").nth(1).unwrap();
    let written = [
        parse(documented.split("```").next().unwrap()),
        facts::usual(),
        json!({"$schema": "a.json", "repository": {"owner": "a", "name": "b"}, "vars": {"a": [1]}}),
        json!({"connectors": facts::connectors(3, "会議 & C++"), "now": "2027-01-13T13:00:00+01:00"}),
        schema.json["properties"]
            .as_object()
            .unwrap()
            .keys()
            .skip(1)
            .map(|key| (key, ()))
            .collect(),
    ];
    for context in fixtures.chain(written) {
        schema.takes(&context);
        schema.takes(&sandbox.run_with("context", &context).json());
    }

    let urls = ["HTTPS://Example.com", "https://me:pw@example.com/会?key=1", "ftp://a"];
    for url in urls {
        let connector = json!({"id": facts::WIKI_UUID.replace('-', ""), "slug": "a b", "url": url});
        let loose = json!({"Connectors": [connector], "github_access": "yes", "notes": [{}]});
        schema.takes(&sandbox.run_with("context", &loose).json());
    }
}

#[test]
#[cfg(unix)]
fn what_context_prints_of_an_account_is_valid() {
    use crate::support::claude;

    let (schema, sandbox) = (Schema::open("context"), Sandbox::new().with_stand_in("claude"));
    let connectors = [("Wiki", facts::WIKI_ID, "connected"), ("Chat", facts::CHAT_ID, "failed")];
    let connectors = connectors.map(|(name, id, status)| claude::connector(name, id, status));
    claude::sign_in(&sandbox, &[json!(connectors)]);
    for flags in ["", "--account claude --var a=b", "--account token --keep-going --repo a/b"] {
        schema.takes(&sandbox.run(&format!("context {flags}")).json());
    }
}

#[test]
fn a_bad_context_fails_the_schema_and_the_program() {
    let (schema, sandbox) = (Schema::open("context"), Sandbox::new());
    for context in [
        json!([]),
        json!({"version": 2}),
        json!({"now": "tomorrow"}),
        json!({"timezone": ""}),
        json!({"request": 9}),
        json!({"repository": ""}),
        json!({"repository": {"name": "widgets"}}),
        json!({"github_access": "perhaps"}),
        json!({"environments": [{"name": "Default"}]}),
        json!({"environments": [{"id": "env 1"}]}),
        json!({"connectors": ["Wiki"]}),
        json!({"notes": [{"code": 1}]}),
        json!({"vars": []}),
    ] {
        schema.refuses(&context);
        sandbox.run_with("context", &context).fails(1);
    }
    for connector in [json!({"id": facts::WIKI_ID}), json!({"id": "1", "url": "https://a.example"})]
    {
        let context = json!({"connectors": [connector]});
        schema.refuses(&context);
        sandbox.run_with("context", &context).prints("connector-malformed");
    }
}

#[test]
fn the_schemas_and_the_program_know_the_same_keys() {
    let (schema, sandbox) = (Schema::open("context"), Sandbox::new());
    for (object, context) in [
        ("", json!({UNKNOWN: 1})),
        ("/properties/missing", json!({"missing": {UNKNOWN: 1}})),
        ("/definitions/repository", json!({"repository": {"url": "a/b", UNKNOWN: 1}})),
        ("/definitions/environment", json!({"environments": [{"id": "a", UNKNOWN: 1}]})),
        ("/definitions/connector", json!({"connectors": [{UNKNOWN: 1}]})),
        ("/definitions/note", json!({"notes": [{UNKNOWN: 1}]})),
    ] {
        schema.refuses(&context);
        schema.has_the_keys_offered_by(object, sandbox.run_with("context", &context));
    }
    let (schema, routine) = (Schema::open("routine"), file("A", &format!("{UNKNOWN}: 1"), "Go."));
    schema.refuses(&front_matter(&routine));
    schema.has_the_keys_offered_by("", check(&routine));
}

#[test]
fn written_and_imported_routines_are_valid() {
    let schema = Schema::open("routine");
    let all = "description: B\nenvironment: Default\nconnectors: [Team-Wiki]\ntools: [Read]\nmodel: opus\nenabled: false";
    let changes = ["", all, "repositories: a/b, c/d\ntools: Read", "model:\nenabled:\nconnectors:"];
    let stored = include_str!("../stored/v1/morning-triage.md").to_owned();
    schema.takes(&front_matter(&stored));
    for routine in changes.map(|changes| file("A", changes, "Go.")) {
        schema.takes(&front_matter(&routine));
        check(&routine).exits(0);
    }

    let sandbox = Sandbox::new();
    let service = Service::with([
        body("2027", json!({"enabled": false, "mcp_connections": [wiki()]})),
        body("Once", json!({"cron_expression": "", "run_once_at": "2027-03-05T09:00:00Z"})),
        body("By hand", json!({"cron_expression": ""})),
    ]);
    sandbox.write("live.json", service.everything().to_string());
    sandbox.run_with("routines import --live live.json", &facts::usual()).exits(0);
    for name in ["2027", "once", "by-hand"] {
        schema.takes(&front_matter(&sandbox.read(&format!("routines/{name}.md"))));
    }
}

#[test]
fn a_bad_routine_fails_the_schema_and_the_program() {
    let schema = Schema::open("routine");
    for change in [
        "name:",
        "schedule:",
        "schedule: ''",
        "timezone: ''",
        "enabled: perhaps",
        "repositories: {acme: widgets}",
        "tools: [[Read]]",
    ] {
        let routine = file("A", change, "Go.");
        schema.refuses(&front_matter(&routine));
        check(&routine).exits(1);
    }
}

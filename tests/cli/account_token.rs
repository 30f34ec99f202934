//! `--account token`, against an HTTP mock on loopback.

use std::time::Duration;

use httpmock::{Mock, MockServer};
use serde_json::{Value, json};

use crate::support::facts::{CHAT_ID, WIKI_ID, WIKI_UUID, each};
use crate::support::{Outcome, Run, Sandbox, transcript};

const TOKEN: &str = "sk-ant-oat01-made-up";
const PROFILE: &str = "/api/oauth/profile";
const ENVIRONMENTS: &str = "/v1/environment_providers";
const CONNECTORS: &str = "/v1/mcp_servers";
const CREATE: &str = "/v1/environment_providers/cloud/create";
const GITHUB_APP: &str = "/api/oauth/organizations/org-1/code/repos/acme/widgets";
const GITHUB_TOKEN: &str = "/api/oauth/organizations/org-1/sync/github/auth";

/// The first mock that matches answers, so a test sets its own before calling `serve_the_rest`.
struct Service {
    server: MockServer,
    sandbox: Sandbox,
}

impl Service {
    fn new() -> Self {
        Self { server: MockServer::start(), sandbox: Sandbox::new() }
    }

    fn reply(&self, path: &str, status: u16, body: Value) -> Mock<'_> {
        self.server.mock(|when, then| {
            when.path(path)
                .header("authorization", format!("Bearer {TOKEN}"))
                .header("user-agent", concat!("schedule-prompt/", env!("CARGO_PKG_VERSION")));
            then.status(status).json_body(body);
        })
    }

    /// Returns the profile's mock, which counts readings of the account.
    fn serve_the_rest(&self) -> Mock<'_> {
        self.reply(ENVIRONMENTS, 200, json!({"environments": [environment("env_1")]}));
        self.reply(CONNECTORS, 200, json!({"data": [connector(WIKI_ID, json!(true))]}));
        self.reply(PROFILE, 200, json!({"organization": {"uuid": "org-1"}}))
    }

    fn command(&self, arguments: &str) -> Run {
        self.signed_in(self.sandbox.command(arguments))
    }

    fn signed_in(&self, command: Run) -> Run {
        command
            .env("SCHEDULE_PROMPT_API_URL", self.server.base_url())
            .env("SCHEDULE_PROMPT_TOKEN", TOKEN)
    }

    fn run(&self, arguments: &str) -> Outcome {
        self.command(arguments).run().hides(TOKEN)
    }
}

fn environment(id: &str) -> Value {
    json!({"environment_id": id, "name": "Default", "kind": "anthropic_cloud", "state": "active"})
}

fn connector(id: &str, eligible: Value) -> Value {
    json!({"id": id, "display_name": "Wiki", "url": "https://example.com/mcp", "eligible": eligible})
}

fn refusal(message: &str) -> Value {
    json!({"type": "error", "error": {"message": message}})
}

#[test]
fn environments_are_read_across_pages() {
    let service = Service::new();
    service.server.mock(|when, then| {
        when.path(ENVIRONMENTS)
            .query_param("after_id", "env_1")
            .header("x-organization-uuid", "org-1");
        let archived = json!({"environment_id": "env_3", "state": "archived"});
        then.json_body(json!({"environments": [environment("env_2"), archived, null]}));
    });
    let first =
        json!({"environments": [environment("env_1")], "has_more": true, "last_id": "env_1"});
    service.reply(ENVIRONMENTS, 200, first);
    service.serve_the_rest();
    let context = service.run("context").json();
    assert_eq!(each(&context["environments"], "id"), ["env_1", "env_2"]);
    assert_eq!(each(&context["notes"], "code"), ["environment-inactive", "environment-malformed"]);
}

#[test]
fn github_access_is_yes_no_or_unknown_and_each_is_cached() {
    let app = |installed: Value| (200, json!({"status": {"app_installed": installed}}));
    let token = |is_valid: bool| (200, json!({"is_authenticated": is_valid}));
    let refused = |status| (status, refusal("OAuth token has expired"));
    for (app, token, expected) in [
        (app(json!(true)), token(false), json!(true)),
        (app(json!(false)), token(true), json!(true)),
        (app(json!(true)), refused(401), json!(true)),
        (refused(404), token(true), json!(true)),
        (app(json!(false)), token(false), json!(false)),
        (app(json!(false)), refused(403), json!(null)),
        (app(json!("true")), token(false), json!(null)),
        ((200, json!({"status": null})), token(false), json!(null)),
    ] {
        let service = Service::new();
        let checks = [(GITHUB_APP, app), (GITHUB_TOKEN, token)]
            .map(|(path, (status, body))| service.reply(path, status, body));
        let profile = service.serve_the_rest();
        for _ in ["cold", "warm"] {
            let context = service.run("context --repo acme/widgets").json();
            assert_eq!(context["github_access"], expected);
            let code = &context["missing"]["github_access"]["code"];
            assert_eq!(code.as_str(), expected.is_null().then_some("check-failed"));
        }
        assert_eq!((profile.calls(), checks.map(|check| check.calls())), (1, [1, 1]));
    }
}

#[test]
fn github_access_is_cached_by_repository() {
    let service = Service::new();
    let widgets = service.reply(GITHUB_APP, 200, json!({"status": {"app_installed": true}}));
    let gadgets = GITHUB_APP.replace("widgets", "gadgets");
    service.reply(&gadgets, 200, json!({"status": {"app_installed": false}}));
    service.reply(GITHUB_TOKEN, 200, json!({"is_authenticated": false}));
    service.serve_the_rest();
    for (name, access) in [("widgets", true), ("gadgets", false), ("Widgets", true)] {
        let context = service.run(&format!("context --repo acme/{name}")).json();
        assert_eq!(context["github_access"], access, "{name}");
    }
    service.run("doctor --repo acme/widgets").prints("yes  (from the service (cached))");
    service.run("doctor --repo acme/widgets --refresh").prints("yes  (from the service)");
    assert_eq!(widgets.calls(), 2);
}

#[test]
fn github_access_is_not_checked_when_stated_or_for_another_host() {
    let service = Service::new();
    let check = service.reply(GITHUB_TOKEN, 200, json!({"is_authenticated": true}));
    service.serve_the_rest();
    let stated = service.run("context --repo acme/widgets --github-access no").json();
    assert_eq!(stated["github_access"], false);
    let elsewhere = service.run("context --repo github.acme.example/acme/widgets").json();
    assert_eq!(elsewhere["missing"]["github_access"]["code"], "not-checked");
    assert_eq!(check.calls(), 0);
}

#[test]
fn github_checks_start_together_and_a_stall_fails_nothing() {
    let service = Service::new();
    let slow = [GITHUB_APP, GITHUB_TOKEN].map(|path| {
        service.server.mock(|when, then| {
            when.path(path);
            then.delay(Duration::from_secs(30));
        })
    });
    service.serve_the_rest();
    let context = service.run("context --repo acme/widgets --timeout 3").json();
    assert_eq!(context["missing"]["github_access"]["code"], "check-failed");
    assert_eq!(each(&context["environments"], "id"), ["env_1"]);
    assert_eq!(slow.map(|mock| mock.calls()), [1, 1]);
}

#[test]
fn github_checks_that_were_never_sent_are_not_cached() {
    let service = Service::new();
    let mut refused = service.reply(PROFILE, 403, refusal("Not now"));
    service.reply(GITHUB_TOKEN, 200, json!({"is_authenticated": true}));
    service.serve_the_rest();
    service.run("context --repo acme/widgets").fails(3);
    refused.delete();
    assert_eq!(service.run("context --repo acme/widgets").json()["github_access"], true);
}

#[test]
fn no_connector_is_dropped_in_silence() {
    let service = Service::new();
    let data = [
        connector(WIKI_ID, json!(null)),
        connector(CHAT_ID, json!(false)),
        connector("", json!(true)),
    ];
    service.reply(CONNECTORS, 200, json!({"data": data, "has_more": true}));
    service.serve_the_rest();
    let context = service.run("context").json();
    assert_eq!(each(&context["connectors"], "id"), [WIKI_UUID]);
    assert_eq!(
        each(&context["notes"], "code"),
        [
            "connector-needs-sign-in",
            "connector-malformed",
            "connector-state-unknown",
            "connectors-partial"
        ]
    );
}

#[test]
fn each_failure_names_its_cause_and_keep_going_states_it() {
    let stuck = json!({"environments": [], "has_more": true, "last_id": "env_1"});
    let cases = [
        (401, refusal("OAuth token has expired"), "token-expired", 1),
        (403, refusal("OAuth token has been revoked"), "token-expired", 1),
        (401, refusal("Not allowed for this organization"), "policy", 1),
        (401, refusal("oauth_scope_insufficient"), "missing-scope", 1),
        (403, refusal(&format!("Not allowed for {TOKEN}\n## Forged")), "policy", 1),
        (429, refusal("Slow down"), "rate-limited", 4),
        (503, refusal("Overloaded"), "service-error", 4),
        (404, json!("Not found"), "unexpected-reply", 1),
        (200, json!({"environments": null}), "unexpected-reply", 1),
        (200, json!("x".repeat(9 << 20)), "unexpected-reply", 1),
        (200, json!({"environments": vec![0; 10_001]}), "unexpected-reply", 1),
        (200, json!({"environments": [], "x": vec![0; 250_000]}), "unexpected-reply", 1),
        (200, stuck, "unexpected-reply", 2),
    ];
    let outcomes = cases.map(|(status, body, code, attempts)| {
        let service = Service::new();
        let failing = service.reply(ENVIRONMENTS, status, body);
        service.serve_the_rest();
        let outcome = service.run("render").fails(3);
        assert_eq!(failing.calls(), attempts, "{code}");

        let context = service.run("context --keep-going").json();
        assert_eq!(context["missing"]["environments"]["code"], code);
        assert_eq!(each(&context["connectors"], "id"), [WIKI_UUID]);
        outcome
    });
    snapshot!("failures", transcript(outcomes));
}

#[test]
fn a_read_succeeds_on_a_retry() {
    let service = Service::new();
    let mut busy = service.reply(CONNECTORS, 503, refusal("Overloaded"));
    service.serve_the_rest();
    let child = service.command("context").spawn();
    crate::support::wait_until("the first attempt", || busy.calls() > 0);
    busy.delete();
    assert!(child.wait_with_output().unwrap().status.success());
}

#[test]
fn a_wait_beyond_the_deadline_is_not_begun() {
    let service = Service::new();
    let limited = service.server.mock(|when, then| {
        when.path(PROFILE);
        then.status(429).header("retry-after", "120");
    });
    service.serve_the_rest();
    service.run("render").fails(3).says("try again in 120 seconds");
    assert_eq!(limited.calls(), 1);
}

#[test]
fn independent_calls_start_together_and_share_a_deadline() {
    let service = Service::new();
    let slow = [PROFILE, CONNECTORS].map(|path| {
        service.server.mock(|when, then| {
            when.path(path);
            then.delay(Duration::from_secs(30));
        })
    });
    service.run("render --timeout 1").fails(3).says("did not answer in time");
    assert_eq!(slow.map(|mock| mock.calls()), [1, 1]);
}

#[test]
fn the_token_goes_through_no_redirect_or_plain_proxy() {
    let (service, elsewhere) = (Service::new(), MockServer::start());
    let leak = elsewhere.mock(|_, then| drop(then.status(200)));
    service.server.mock(|_, then| drop(then.status(302).header("location", elsewhere.url("/"))));
    service
        .command("render")
        .env("HTTP_PROXY", elsewhere.base_url())
        .run()
        .fails(3)
        .says("redirect");
    assert_eq!(leak.calls(), 0);
    service.run("render --api-url http://api.invalid").fails(1).says("must use https");
}

#[test]
fn a_token_is_used_only_when_handed_over() {
    let service = Service::new();
    let profile = service.serve_the_rest();
    let login = |expiry: u64| json!({"claudeAiOauth": {"accessToken": TOKEN, "expiresAt": expiry}});
    let run = |flags: &str| {
        let command = service.command(&format!("context --refresh {flags}"));
        command.env("SCHEDULE_PROMPT_TOKEN", "").run().hides(TOKEN)
    };
    service.sandbox.write("~/.claude/.credentials.json", login(9_000_000_000_000).to_string());
    run("").exits(0);
    run("--account token").fails(3).says("no token was given");
    for (contents, code, message) in [
        (login(1).to_string(), 3, "expired"),
        (login(1).to_string().replace(":1}", r#":"1.0"}"#), 3, "expired"),
        (String::new(), 3, "token holds no claude.ai token"),
        (r#"{"mcpOAuth": {}}"#.to_owned(), 3, "token holds no claude.ai token"),
        (json!([login(1)]).to_string(), 1, "characters that no token has"),
        (format!("TOKEN={TOKEN}"), 1, "characters that no token has"),
        ("sk-ant-api03-made-up".to_owned(), 3, "an API key"),
        (format!("{{{TOKEN}"), 1, "token is not valid JSON"),
        (format!("{TOKEN}\n{TOKEN}"), 1, "token holds spaces"),
    ] {
        service.sandbox.write("token", contents);
        run("--token-file token").fails(code).says(message);
    }
    assert_eq!(profile.calls(), 0);

    service.sandbox.write("token", format!("\u{feff}{TOKEN}\r\n"));
    run("--token-file token").exits(0);
    run("--token-file ../home/.claude/.credentials.json").exits(0);
    assert_eq!(profile.calls(), 2);
}

#[test]
fn an_environment_is_created_only_on_request_and_only_once() {
    let service = Service::new();
    service.reply(ENVIRONMENTS, 200, json!({"environments": []}));
    let create = service.reply(CREATE, 200, environment("env_new"));
    service.serve_the_rest();
    service.run("render list my routines").exits(0);
    assert_eq!(create.calls(), 0);
    service.run("render --create-environment").exits(0).prints("just created");
    service.run("render --create-environment").prints("env_new").hides("just created");
    assert_eq!(create.calls(), 1);
}

#[test]
fn runs_that_start_together_create_one_environment() {
    let service = Service::new();
    service.server.mock(|when, then| {
        when.path(ENVIRONMENTS);
        then.delay(Duration::from_millis(500)).json_body(json!({"environments": []}));
    });
    let create = service.reply(CREATE, 200, environment("env_new"));
    service.serve_the_rest();
    for run in [(); 4].map(|()| service.command("context --create-environment").spawn()) {
        assert!(run.wait_with_output().unwrap().status.success());
    }
    assert_eq!(create.calls(), 1);
}

#[test]
fn a_created_environment_is_reported_though_the_prompt_is_lost() {
    let service = Service::new();
    service.reply(ENVIRONMENTS, 200, json!({"environments": []}));
    service.reply(CREATE, 200, environment("env_new"));
    service.serve_the_rest();
    service.run("render --create-environment -o .").fails(1).says("environment env_new");
}

#[test]
#[cfg(unix)]
fn a_warning_takes_the_place_of_the_spinner() {
    let service = Service::new();
    service.reply(ENVIRONMENTS, 200, json!({"environments": []}));
    service.server.mock(|when, then| {
        when.path(CREATE);
        then.delay(Duration::from_secs(1)).json_body(environment("env_new"));
    });
    service.serve_the_rest();
    let terminal = service.command("doctor --create-environment").in_terminal();
    let screen = terminal.shows("connectors").screen();
    assert!(terminal.raw_output().contains("Reading the account"));
    assert!(screen.starts_with("warning: created") && !screen.contains("Reading"), "{screen}");
}

#[test]
fn a_failed_create_is_not_retried() {
    let service = Service::new();
    service.reply(ENVIRONMENTS, 200, json!({"environments": []}));
    let create = service.reply(CREATE, 503, refusal("Overloaded"));
    service.serve_the_rest();
    service.run("render --create-environment").fails(3).says("may or may not have been created");
    assert_eq!(create.calls(), 1);
}

#[test]
fn the_cache_is_private_and_a_stale_or_damaged_one_is_a_miss() {
    let service = Service::new();
    let profile = service.serve_the_rest();
    let cold = service.run("context").json();
    assert_eq!(service.run("context").json()["connectors"], cold["connectors"]);
    assert_eq!(profile.calls(), 1);

    let sandbox = &service.sandbox;
    let file = format!("~/.cache/schedule-prompt/{}", sandbox.list("~/.cache/schedule-prompt")[0]);
    #[cfg(unix)]
    assert_eq!(sandbox.mode(&file), 0o600);
    assert!(!sandbox.read(&file).contains(TOKEN));

    let mut stale: Value = serde_json::from_str(&sandbox.read(&file)).unwrap();
    stale["saved_at"] = json!(jiff::Timestamp::now() - Duration::from_secs(601));
    for contents in [stale.to_string(), "{\"saved".to_owned()] {
        sandbox.write(&file, contents);
        service.run("context").exits(0);
    }
    assert_eq!(profile.calls(), 3);
    service.command("context").env("SCHEDULE_PROMPT_TOKEN", "another").run().fails(3);
}

#[test]
fn the_entries_of_earlier_tokens_are_removed_once_expired() {
    let service = Service::new();
    service.serve_the_rest();
    let [old, recent] =
        ["old", "recent"].map(|age| format!("~/.cache/schedule-prompt/account-{age}.json"));
    service.sandbox.write(&old, "{}");
    service.sandbox.write(&recent, "{}");
    let [old, recent] = [old, recent].map(|file| service.sandbox.path(&file));
    std::fs::File::open(&old).unwrap().set_modified(std::time::UNIX_EPOCH).unwrap();
    service.run("context").exits(0);
    assert_eq!((old.exists(), recent.exists()), (false, true));
}

#[test]
fn many_runs_can_share_one_cache() {
    let service = Service::new();
    service.serve_the_rest();
    let runs = ["context", "context --refresh"].repeat(6);
    for run in runs.into_iter().map(|line| service.command(line).spawn()).collect::<Vec<_>>() {
        let context: Value =
            serde_json::from_slice(&run.wait_with_output().unwrap().stdout).unwrap();
        assert_eq!(each(&context["connectors"], "id"), [WIKI_UUID]);
    }
    assert_eq!(service.sandbox.list("~/.cache/schedule-prompt").len(), 1);
    service.run("doctor").exits(0).prints("(cached)");
}

/// Windows may refuse to replace a file that is open.
#[test]
fn a_refresh_keeps_the_entry_that_another_run_is_reading() {
    let service = Service::new();
    service.serve_the_rest();
    service.run("context").exits(0);
    let entry = service.sandbox.list("~/.cache/schedule-prompt").remove(0);
    let entry = service.sandbox.path(&format!("~/.cache/schedule-prompt/{entry}"));
    let reader = std::fs::File::open(entry).unwrap();
    service.run("context --refresh").exits(0);
    drop(reader);
    service.run("doctor").exits(0).prints("(cached)");
}

#[test]
#[cfg(unix)]
fn a_refresh_that_cannot_be_saved_drops_the_entry_only_if_it_differs() {
    let service = Service::new();
    service.serve_the_rest();
    service.run("context").exits(0);
    let refresh_on_a_full_disk = || {
        let script = "trap '' XFSZ; ulimit -f 0; schedule-prompt context --refresh";
        service.signed_in(service.sandbox.program("/bin/sh -c").arg(script)).run().exits(0);
        service.sandbox.list("~/.cache/schedule-prompt")
    };
    let entry = format!("~/.cache/schedule-prompt/{}", refresh_on_a_full_disk()[0]);
    service.sandbox.write(&entry, service.sandbox.read(&entry).replace("env_1", "env_gone"));
    assert!(refresh_on_a_full_disk().is_empty());
}

#[test]
fn an_unusable_cache_folder_costs_only_the_cache() {
    let service = Service::new();
    service.serve_the_rest();
    service.sandbox.write("~/.cache", "a file");
    assert_eq!(each(&service.run("context").json()["connectors"], "id"), [WIKI_UUID]);
}

#[test]
fn lists_and_names_from_the_service_are_bounded() {
    let service = Service::new();
    let name = format!("https://ci:SECRET{}@example.com/{}", "x".repeat(999), "x".repeat(9999));
    let listed = json!([{"environment_id": "env_1", "name": name}, {"name": name}]);
    service.reply(ENVIRONMENTS, 200, json!({"environments": listed}));
    service.reply(CONNECTORS, 200, json!({"data": vec![0; 10_001]}));
    service.serve_the_rest();
    let outcome = service.run("context --keep-going").hides("SECRET");
    assert!(outcome.prints("more than 10000 connectors").text().len() < 2500);
}

#[test]
fn a_name_that_is_cut_inside_an_emoji_costs_only_the_emoji() {
    let service = Service::new();
    service.server.mock(|when, then| {
        when.path(ENVIRONMENTS);
        then.body(r#"{"environments": [{"environment_id": "env_1", "name": "Ops \ud83d"}]}"#);
    });
    service.serve_the_rest();
    assert_eq!(service.run("context").json()["environments"][0]["name"], "Ops \u{fffd}");
}

#[test]
fn a_block_page_is_not_blamed_on_the_organization() {
    let service = Service::new();
    service.server.mock(|_, then| drop(then.status(403).body("<html>Blocked</html>")));
    service.run("render").fails(3).says("as from a proxy").hides("admin");
}

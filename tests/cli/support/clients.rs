//! Putting real agent clients in a sandbox, pointed at the mock model.

use std::env;
use std::path::{Path, PathBuf};

use serde_json::json;

use super::{Model, Namespace, Sandbox};

const FOLDER_VARIABLE: &str = "SCHEDULE_PROMPT_TEST_CLIENTS";
const SYSTEM_TOOLS: [&str; 9] = ["bash", "cat", "env", "git", "ls", "node", "sh", "touch", "uname"];

impl Sandbox {
    /// Adds `claude`, signed in with a made-up API key.
    pub(crate) fn with_claude(self, model: &Model) -> Self {
        self.with_client("claude")
            .with_env("ANTHROPIC_BASE_URL", model.url())
            .with_env("ANTHROPIC_API_KEY", "mock")
            .with_env("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
            .with_env("DISABLE_AUTOUPDATER", "1")
            .with_env("DISABLE_ERROR_REPORTING", "1")
            .with_env("DISABLE_TELEMETRY", "1")
    }

    /// Has the product start Claude Code after these shell commands, which see its arguments.
    pub(crate) fn with_claude_after(self, commands: &str) -> Self {
        self.write("~/claude", format!("#!/bin/sh\n{commands}\nexec claude \"$@\"\n"));
        let script = self.path("~/claude");
        self.set_mode("~/claude", 0o755);
        self.with_env("SCHEDULE_PROMPT_CLAUDE", script)
    }

    /// Adds `pwsh`, and turns on Claude Code's tool for it.
    pub(crate) fn with_powershell(self) -> Self {
        let launcher = installed("conda/bin/pwsh");
        self.write("../bin/pwsh", format!("#!/bin/sh\nexec '{}' \"$@\"\n", launcher.display()));
        self.set_mode("../bin/pwsh", 0o755);
        self.with_program("dirname")
            .with_env("DOTNET_SYSTEM_GLOBALIZATION_INVARIANT", "1")
            .with_env("CLAUDE_CODE_USE_POWERSHELL_TOOL", "1")
    }

    /// Adds `codex`, and makes the working folder the git repository that it insists on.
    pub(crate) fn with_codex(self, model: &Model) -> Self {
        let config = format!(
            r#"model = "mock-model"
model_provider = "mock"
check_for_update_on_startup = false
analytics.enabled = false
feedback.enabled = false

[model_providers.mock]
name = "mock"
base_url = "{}/v1"
env_key = "MOCK_API_KEY"
wire_api = "responses"
"#,
            model.url()
        );
        self.write("~/.codex/config.toml", config);
        let sandbox = self.with_client("codex").with_env("MOCK_API_KEY", "mock");
        sandbox.program("git init --quiet").run().exits(0);
        sandbox
    }

    /// Adds `gemini`, trusting the working folder.
    pub(crate) fn with_gemini(self, model: &Model) -> Self {
        let settings = json!({
            "general": {"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
            "model": {"name": "gemini-2.5-pro"},
            "privacy": {"usageStatisticsEnabled": false},
            "security": {"auth": {"selectedType": "gemini-api-key"}},
            "telemetry": {"enabled": false},
        });
        self.write("~/.gemini/settings.json", settings.to_string());
        self.with_client("gemini")
            .with_env("GOOGLE_GEMINI_BASE_URL", model.url())
            .with_env("GEMINI_API_KEY", "mock")
            .with_env("GEMINI_CLI_TRUST_WORKSPACE", "true")
    }

    /// Adds `skills-ref`, the Agent Skills validator. It needs no network, so no namespace.
    pub(crate) fn with_skills_ref(self) -> Self {
        self.link("skills-ref", installed("venv/bin/agentskills"));
        self
    }

    /// Adds a `python` that has Jinja2 and Anthropic's SDK. A link would not find its environment.
    pub(crate) fn with_python(self) -> Self {
        let python = installed("venv/bin/python");
        self.write("../bin/python", format!("#!/bin/sh\nexec '{}' \"$@\"\n", python.display()));
        self.set_mode("../bin/python", 0o755);
        self
    }

    /// Adds `actionlint` and `zizmor`, which check workflows offline.
    pub(crate) fn with_workflow_checkers(self) -> Self {
        self.link("actionlint", installed("conda/bin/actionlint"));
        self.link("zizmor", installed("venv/bin/zizmor"));
        self
    }

    /// Adds `act`, which runs a workflow's steps on this machine, and the programs that ours use.
    pub(crate) fn with_act(self, _: Namespace) -> Self {
        self.link("act", installed("conda/bin/act"));
        SYSTEM_TOOLS
            .into_iter()
            .chain(["date", "jq", "mkdir", "xargs"])
            .fold(self, Self::with_program)
    }

    pub(super) fn with_client(self, name: &str) -> Self {
        self.link(name, installed(&format!("node_modules/.bin/{name}")));
        let shell = self.path("../bin/bash");
        let sandbox = SYSTEM_TOOLS.into_iter().fold(self, Self::with_program);
        sandbox.with_env("SHELL", shell).with_env("LANG", "C.UTF-8")
    }
}

/// Never from the PATH, where a client would be someone's own, at any version.
fn installed(program: &str) -> PathBuf {
    let folder = env::var_os(FOLDER_VARIABLE).unwrap_or_else(|| "target/clients".into());
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(folder).join(program);
    assert!(
        path.is_file(),
        "{} is missing: run .ci/install-clients, or set {FOLDER_VARIABLE} to where it installed",
        path.display()
    );
    path
}

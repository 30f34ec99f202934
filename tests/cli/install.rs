//! `install`, and `render --skill`, which the installed skill runs.

use std::env::consts::EXE_SUFFIX;
use std::fs;

use serde_json::json;

use crate::support::Sandbox;
use crate::support::facts::{self, usual, usual_with};

const CLAUDE: &str = ".claude/skills/schedule-prompt/SKILL.md";
const AGENTS: &str = ".agents/skills/schedule-prompt/SKILL.md";
const GEMINI: &str = ".gemini/commands/schedule-prompt.toml";

#[test]
fn each_target_gets_a_fixed_command() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("install --target claude,agents,gemini").exits(0);
    let files =
        [CLAUDE, AGENTS, GEMINI].map(|path| format!("\n==> {path}\n{}", sandbox.read(path)));
    let binary = format!("{}/schedule-prompt{EXE_SUFFIX}", sandbox.bin());
    let text = format!("{run}{}", files.concat()).replace(&binary, "[binary]");
    snapshot!("files", text);
}

#[test]
fn a_program_off_the_path_is_named_by_its_quoted_path() {
    let sandbox = Sandbox::new();
    let install = |folder| sandbox.program_at(&sandbox.copy_binary(folder), "install").run();
    install("my tools").text();
    let program = sandbox.shown("'my tools'/schedule-prompt");
    let command = format!("{program}{EXE_SUFFIX} render --skill claude");
    assert!(sandbox.read(CLAUDE).contains(&format!("!`{command}")));
    install("$tools").fails(1).says("would misread this program's path");
}

#[test]
fn a_program_in_a_cache_is_copied_to_where_it_stays() {
    let sandbox = Sandbox::new();
    sandbox.write("uv/CACHEDIR.TAG", "");
    let install = sandbox.program_at(&sandbox.copy_binary("uv"), "install");
    install.env("PATH", sandbox.path("uv")).run().exits(0);
    fs::remove_dir_all(sandbox.path("uv")).unwrap();
    let copy = sandbox.shown("~/.local/share/schedule-prompt/schedule-prompt") + EXE_SUFFIX;
    assert!(sandbox.read(CLAUDE).contains(&format!("!`{copy} render")));
    sandbox.program_at(copy.as_ref(), "render --skill claude").run().exits(0).prints("# Schedule");
}

#[test]
#[cfg(unix)]
fn a_program_is_copied_from_a_temporary_folder_behind_a_link() {
    let sandbox = Sandbox::new();
    let install = sandbox.program_at(&sandbox.copy_binary("scratch"), "install");
    std::os::unix::fs::symlink("scratch", sandbox.path("link")).unwrap();
    install.env("TMPDIR", sandbox.path("link")).run().exits(0);
    let copy = sandbox.shown("~/.local/share/schedule-prompt/schedule-prompt");
    assert!(sandbox.read(CLAUDE).contains(&format!("!`{copy} render")));
}

#[test]
fn user_installs_at_home_or_where_claude_keeps_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.run("install --user --account none").text();
    assert!(sandbox.read(&format!("~/{CLAUDE}")).contains("--skill claude --account none #"));
    let elsewhere =
        sandbox.command("install --user").env("CLAUDE_CONFIG_DIR", sandbox.path("~/other"));
    elsewhere.run().text();
    assert_eq!(sandbox.list("~/other/skills"), ["schedule-prompt"]);
    let gemini = sandbox.command("install --user --target gemini");
    gemini.env("GEMINI_CLI_HOME", sandbox.path("~/other")).run().text();
    assert_eq!(sandbox.list("~/other/.gemini/commands"), ["schedule-prompt.toml"]);
    assert!(sandbox.list("").is_empty());
}

#[test]
fn only_our_own_file_is_replaced_or_removed() {
    let sandbox = Sandbox::new();
    sandbox.write(CLAUDE, "mine");
    sandbox.run("install").fails(1).says("--force");
    sandbox.run("install --uninstall").fails(1);
    assert_eq!(sandbox.read(CLAUDE), "mine");

    sandbox.run("install --force").exits(0).prints("wrote");
    sandbox.run("install").exits(0).prints("current");
    sandbox.run("install --uninstall").exits(0).prints("removed");
    assert!(sandbox.list(".claude/skills").is_empty());
    sandbox.run("install --uninstall").exits(0).prints("absent");
}

#[test]
fn a_skill_keeps_going_in_silence() {
    let sandbox = Sandbox::new();
    let prompt = sandbox.run("render --skill claude --account claude --token-file unread").text();
    assert!(prompt.starts_with("# Schedule cloud agents") && prompt.contains("Unknown: "));
    sandbox.run("render --skill claude --format blocks").fails(2);
}

#[test]
fn the_first_step_works_with_or_without_a_request() {
    let facts = usual_with(json!({"request": null, "connectors": []}));
    let prompt = Sandbox::new().run_with("render --skill claude", &facts).text();
    snapshot!("begin", &prompt[prompt.find("## Begin").unwrap()..]);
}

#[test]
fn a_skill_stays_under_30000_bytes() {
    let sandbox = Sandbox::new();
    let url = format!("https://example.com/{}", "x".repeat(2000));
    let mut connectors = facts::connectors(3000, &"会".repeat(200));
    connectors
        .as_array_mut()
        .unwrap()
        .iter_mut()
        .for_each(|connector| connector["url"] = url.clone().into());
    let facts = usual_with(json!({"connectors": connectors}));
    for target in ["claude", "agents", "gemini"] {
        let prompt = sandbox.run_with(&format!("render --skill {target}"), &facts).text();
        assert!(prompt.len() < 30_000 && prompt.contains("more, not shown"), "{}", prompt.len());
    }
    let too_long = usual_with(json!({"request": "x".repeat(30_000)}));
    sandbox.run_with("render --skill agents", &too_long).fails(1).says("may cut it at 30000");
}

#[test]
fn other_agents_hear_of_no_tool_that_they_lack() {
    let sandbox = Sandbox::new();
    let signed_out = json!({"missing": {"connectors": {"code": "signed-out"}}, "connectors": null});
    for facts in [usual(), usual_with(signed_out)] {
        for target in ["agents", "gemini"] {
            let run = sandbox.run_with(&format!("render --skill {target}"), &facts).exits(0);
            run.prints("routines check")
                .hides("RemoteTrigger")
                .hides("AskUserQuestion")
                .hides("ToolSearch");
        }
    }
    snapshot!("hand_off", sandbox.run_with("render --skill agents", &usual()).exits(0).to_string());
}

//! Skills in Claude Code with PowerShell for its shell, as on Windows without Git Bash.

use serde_json::json;

use crate::support::{Model, Reply, Sandbox, isolated};

/// Where there is bash, only this key has Claude Code run a skill's commands in PowerShell.
fn invoke_in_powershell(sandbox: &Sandbox, name: &str) {
    let path = format!(".claude/skills/{name}/SKILL.md");
    sandbox.write(&path, sandbox.read(&path).replacen("---\n", "---\nshell: powershell\n", 1));
    let client = format!("claude --permission-mode manual -p /{name}");
    sandbox.program(&client).run().exits(0).prints(Model::DONE);
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn a_plain_command_and_a_live_skill_run_without_asking() {
    isolated(|namespace| {
        for header in ["", "live: true"] {
            let model = Model::playing(namespace, []);
            let sandbox = Sandbox::new().with_claude(&model).with_powershell();
            let body = r#"{{ shell("schedule-prompt cron 'daily at 9:07'") }}"#;
            sandbox.write("p/demo.md", format!("---\ndescription: A demo.\n{header}\n---\n{body}"));
            sandbox.run("build p --target claude").exits(0);
            invoke_in_powershell(&sandbox, "demo");
            assert!(model.text().contains("7 9 * * *"), "{header}");
        }
    });
}

#[test]
#[ignore = "needs the clients from .ci/install-clients"]
fn an_installed_skill_runs_a_program_whose_path_has_a_space() {
    isolated(|namespace| {
        let install = |sandbox: Sandbox, model: &Model| {
            let sandbox = sandbox.with_claude(model).with_powershell();
            let program = sandbox.copy_binary("my tools");
            sandbox.program_at(&program, "install --account none").run().text();
            sandbox
        };
        let sandbox = Sandbox::new();
        let command = sandbox.shown("'my tools'/schedule-prompt") + r#" cron "daily at 9:07""#;
        let model = Model::playing(namespace, [Reply::call("Bash", json!({"command": command}))]);
        let client = "claude --permission-mode manual -p /schedule-prompt";
        let sandbox = install(sandbox, &model);
        sandbox.program(client).run().exits(0);
        assert!(model.text().contains("# Schedule cloud agents"));
        assert!(model.tool_results()[0].text.contains("7 9 * * *"));

        // In PowerShell, no rule with a `*` matches a quoted program, so `cron` would be asked about.
        let model = Model::playing(namespace, []);
        invoke_in_powershell(&install(Sandbox::new(), &model), "schedule-prompt");
        assert!(model.text().contains("# Schedule cloud agents"));
    });
}

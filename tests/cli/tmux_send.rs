//! `send`, against real tmux on a private socket.

use std::os::unix::fs::PermissionsExt as _;
use std::time::Instant;
use std::{fs, thread};

use rustix::process::{Pid, Signal, kill_process};

use crate::support::facts::usual;
use crate::support::{Run, Sandbox, Tmux, terminate, transcript, wait_until};

fn server() -> Tmux {
    let sandbox = Sandbox::new();
    sandbox.write("facts.json", usual().to_string());
    Tmux::new(sandbox)
}

fn send(tmux: &Tmux, arguments: &str) -> Run {
    tmux.command(&format!("send --context facts.json {arguments}"))
}

/// What a pane should get for this request: `render`'s prompt, in brackets.
fn paste_of(tmux: &Tmux, request: &str) -> String {
    let render = tmux.sandbox.command("render --context facts.json --format text");
    Tmux::bracketed(&render.arg(request).run().text())
}

/// A PATH whose `tmux` is the real one, except that it runs `script` just before a paste.
fn path_with_mishap(tmux: &Tmux, script: &str) -> String {
    let bin = tmux.sandbox.path("../bin").display().to_string();
    let wrapper = format!(
        "#!/bin/sh\nPATH={bin}\ncase \"$*\" in *paste-buffer*) {script};; esac\nexec tmux \"$@\"\n"
    );
    // Written by a child, so that no fork of ours holds it open while it runs.
    tmux.sandbox.program("sh -c").arg("cat > tmux").stdin(wrapper).run().text();
    fs::set_permissions(tmux.sandbox.path("tmux"), fs::Permissions::from_mode(0o755)).unwrap();
    tmux.sandbox.path("").display().to_string()
}

#[test]
#[ignore = "needs tmux"]
fn the_prompt_arrives_as_one_paste_without_enter() {
    let tmux = server();
    tmux.start_recorder("agent");
    let request = format!("a\x1b[201~\rb\n{}", "毎朝 it's $(x); ".repeat(2000));
    let outcome = send(&tmux, "--pane agent").arg(&request).run().exits(0);
    assert_eq!(outcome.stdout, "");
    assert_eq!(outcome.stderr, "pasted into pane %0 (claude); press Enter there\n");
    let paste = paste_of(&tmux, &request);
    assert_eq!(paste.matches(['\x1b', '\r']).count(), 2);
    tmux.assert_recorded("agent", "agent", &paste);
    assert!(tmux.buffers().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn submit_leaves_copy_mode_and_presses_enter_once_after_a_pause() {
    let tmux = server();
    tmux.start_recorder("agent");
    tmux.call("copy-mode -t agent");
    let start = Instant::now();
    send(&tmux, "hello --pane agent:0.0 --submit").run().exits(0).says("and pressed Enter");
    assert!(start.elapsed().as_millis() >= 300);
    tmux.wait_for("agent", "pane_in_mode", "0");
    tmux.assert_recorded("agent", "agent", &(paste_of(&tmux, "hello") + "\r"));
}

#[test]
#[ignore = "needs tmux"]
fn enter_waits_for_a_busy_agent_to_read_the_paste() {
    let tmux = Tmux::new(Sandbox::new().with_program("dd").with_program("sleep"));
    tmux.sandbox.write("own.md", "hello");
    let send =
        |pane| tmux.command(&format!("send --template own.md --pane {pane} --submit --force"));
    let ready = r"stty raw -echo; printf '\033[?2004hbusy'";
    tmux.start("slow", &format!("{ready}; sleep 4; dd count=1 of=first; exec cat > rest"));
    tmux.wait_for_screen("slow", "busy");
    send("slow").run().exits(0);
    assert_eq!(tmux.sandbox.read("first"), Tmux::bracketed("hello "));
    tmux.assert_recorded("slow", "rest", "\r");

    tmux.start("stuck", &format!("{ready}; exec sleep 60"));
    tmux.wait_for_screen("stuck", "busy");
    send("stuck").run().fails(1).says("pasted, but not submitted").says("did not read it");
}

#[test]
#[ignore = "needs tmux"]
fn enter_waits_until_the_text_stands_at_the_cursor() {
    let tmux = Tmux::new(Sandbox::new().with_program("dd").with_program("timeout"));
    tmux.sandbox.write("own.md", "hello");
    // The stand-in reads the paste, and for two seconds shows only a status line.
    let reads = "stty raw -echo; printf ready; dd count=1 of=first 2> log";
    let works = r"printf '\0337\nbusy\0338'; timeout --foreground 2 cat > early";
    tmux.start("slow", &format!("{reads}; {works}; printf hello; exec cat > rest"));
    tmux.wait_for_screen("slow", "ready");
    tmux.command("send --template own.md --pane slow --submit --force").run().exits(0);
    tmux.assert_recorded("slow", "rest", "\r");
    assert_eq!(tmux.sandbox.read("early"), "");
}

#[test]
#[ignore = "needs tmux"]
fn a_template_that_opens_with_the_request_cannot_start_a_command() {
    let tmux = server();
    tmux.start_recorder("agent");
    tmux.sandbox.write("own.md", "{{ vars.before }}{{ request }}");
    let mut recorded = String::new();
    for (before, request, message) in [
        ("", "!ls", "\\!ls "),
        ("", "/clear", "\\/clear "),
        (" \n\u{feff}", "!ls", " \n\u{feff}\\!ls "),
        ("one\r\n", "!two\n/three", "one\n!two\n/three "),
        // After a backslash, Enter would add a line.
        ("", "C:\\", "C:\\ "),
    ] {
        let command = send(&tmux, "--template own.md --pane agent");
        command.arg(format!("--var=before={before}")).arg(request).run().exits(0);
        recorded += &Tmux::bracketed(message);
    }
    tmux.assert_recorded("agent", "agent", &recorded);
}

#[test]
#[ignore = "needs tmux"]
fn a_synchronized_neighbour_gets_nothing() {
    let tmux = server();
    tmux.start_recorder("agent");
    tmux.client("split-window -t agent").arg(Tmux::recorder("neighbour")).run().text();
    tmux.wait_for_screen("%1", "recording");
    tmux.call("set-option -w -t agent synchronize-panes on");
    send(&tmux, "hello --pane %0 --submit").run().exits(0);
    tmux.assert_recorded("%0", "agent", &(paste_of(&tmux, "hello") + "\r"));
    tmux.assert_recorded("%1", "neighbour", "");
}

#[test]
#[ignore = "needs tmux"]
fn eight_sends_at_once_each_reach_their_own_pane() {
    let tmux = &server();
    tmux.call("set-buffer clipboard");
    let agents: [_; 8] = std::array::from_fn(|number| format!("agent{number}"));
    agents.iter().for_each(|agent| tmux.start_recorder(agent));
    thread::scope(|scope| {
        for agent in &agents {
            let run = send(tmux, &format!("for-{agent} --pane {agent} --submit"));
            scope.spawn(|| run.run().exits(0));
        }
    });
    for agent in &agents {
        tmux.assert_recorded(agent, agent, &(paste_of(tmux, &format!("for-{agent}")) + "\r"));
    }
    assert_eq!(tmux.buffers(), ["buffer0"]);
    assert_eq!(tmux.call("show-buffer"), "clipboard");
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_that_cannot_take_a_paste_is_refused() {
    let tmux = server();
    tmux.start_recorder("agent");
    tmux.start("shell", "exec sh");
    tmux.wait_for("shell", "pane_current_command", "sh");
    tmux.start("busy", "exec ~/claude");
    tmux.wait_for("busy", "pane_current_command", "claude");
    tmux.start("dead", "exit");
    tmux.wait_for("dead", "pane_dead", "1");
    tmux.start_recorder("locked");
    tmux.call("select-pane -d -t locked");

    let panes = ["shell", "busy", "dead --force", "locked --force", "%99", "agent:7", "agent:0.5"];
    let outcomes = panes.map(|pane| send(&tmux, &format!("--pane {pane}")).run().fails(1));
    snapshot!("refusals", transcript(outcomes));
    tmux.sandbox.run("send --pane agent --socket absent").fails(1).says("with --socket");
    tmux.assert_recorded("agent", "agent", "");
    assert!(tmux.buffers().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn force_reaches_an_agent_behind_a_shell_script() {
    let tmux = server();
    tmux.start("agent", &format!("({}); exit", Tmux::recorder("agent")));
    tmux.wait_for_screen("agent", "recording");
    send(&tmux, "hello --pane agent").run().fails(1).says("no known agent");
    send(&tmux, "hello --pane agent --force").run().exits(0);
    tmux.assert_recorded("agent", "agent", &paste_of(&tmux, "hello"));
}

#[test]
#[ignore = "needs tmux"]
fn enter_is_withheld_when_a_shell_takes_the_agents_place() {
    let tmux = server();
    tmux.start_recorder("agent");
    let replace = r#"tmux "$@"; exec tmux -L private respawn-pane -k -t agent 'exec sh'"#;
    let run = send(&tmux, "--pane agent --submit").env("PATH", path_with_mishap(&tmux, replace));
    run.run().fails(1).says("pasted, but not submitted").says("no known agent");
}

#[test]
#[ignore = "needs tmux"]
fn a_pane_that_goes_at_the_last_moment_leaves_no_buffer() {
    let dies = "tmux -L private respawn-pane -k -t agent exit; \
                until [ $(tmux -L private display -p -t agent '#{pane_dead}') = 1 ]; do :; done";
    for (mishap, complaint) in
        [("tmux -L private kill-pane -t agent", "can't find pane"), (dies, "has just died")]
    {
        let tmux = server();
        tmux.start_recorder("other");
        tmux.start_recorder("agent");
        let run = send(&tmux, "--pane agent").env("PATH", path_with_mishap(&tmux, mishap));
        run.run().fails(1).says(complaint);
        assert!(tmux.buffers().is_empty());
        tmux.assert_recorded("other", "other", "");
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_signal_leaves_no_buffer() {
    let tmux = server();
    tmux.start_recorder("agent");
    let path = path_with_mishap(&tmux, ": > waiting; exec tmux -L private wait-for never");
    let mut child = send(&tmux, "--pane agent").env("PATH", path).spawn();
    wait_until("the paste is due", || tmux.sandbox.path("waiting").exists());
    assert_eq!(tmux.buffers().len(), 1);
    terminate(&child);
    assert_eq!(child.wait().unwrap().code(), None);
    assert!(tmux.buffers().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn a_frozen_server_is_given_up_on() {
    let tmux = server();
    tmux.start_recorder("agent");
    let pid = tmux.call("display-message -p #{pid}").trim().parse().unwrap();
    let pid = Pid::from_raw(pid).unwrap();
    kill_process(pid, Signal::STOP).unwrap();
    let outcome = send(&tmux, "--pane agent").run();
    kill_process(pid, Signal::CONT).unwrap();
    outcome.fails(1).says("did not answer within 5 seconds");
}

#[test]
#[ignore = "needs tmux"]
fn a_session_or_window_is_found_only_by_its_whole_name() {
    let tmux = server();
    tmux.start_recorder("work-prod");
    tmux.call("rename-window -t work-prod: büro-25");
    let name = tmux.command("buffer load").stdin("hi").run().text();
    let starts = ["work", "work:", "work:0.0", "work.0", "work-prod:büro", "büro", ":büro-2"];
    for target in starts.into_iter().chain(["work*", "*:0", "work-prod:b?ro-25", "[w]ork-prod"]) {
        send(&tmux, &format!("--pane {target} --force")).run().fails(1).says("that is exactly");
        tmux.command(&format!("buffer paste {name} --pane {target}")).run().fails(1);
    }
    let names = "work-prod work-prod: work-prod.0 =work-prod =work-prod:=büro-25.0 büro-25 \
                 work-prod:0 work-prod:{end} work-prod:^.{top} %0 @0 $0 $0:@0.%0 0";
    for target in names.split(' ') {
        tmux.command(&format!("buffer paste {name} --pane {target} --keep")).run().exits(0);
    }
    let pastes = Tmux::bracketed("hi ").repeat(names.split(' ').count());
    tmux.assert_recorded("work-prod", "work-prod", &pastes);
}

#[test]
#[ignore = "needs tmux"]
fn a_session_is_not_mistaken_for_a_window_of_the_current_one() {
    let tmux = server();
    tmux.start_recorder("work");
    tmux.start_recorder("other");
    let from_other = || send(&tmux, "hi --pane work").env("TMUX_PANE", "%1").run();
    tmux.call("rename-window -t other: work-prod");
    from_other().exits(0).says("pane %0");
    tmux.call("rename-window -t other: work");
    from_other().fails(1).says("can mean both pane %0 (claude) and pane %1 (claude)");
    tmux.assert_recorded("%0", "work", &paste_of(&tmux, "hi"));
    tmux.assert_recorded("%1", "other", "");
}

#[test]
#[ignore = "needs tmux, python3, node and script"]
fn an_interpreter_or_a_hidden_shell_gets_nothing() {
    let programs = ["node", "script", "bash"];
    let tmux = Tmux::new(programs.into_iter().fold(Sandbox::new(), Sandbox::with_program));
    for (pane, program, prompt, code) in [
        // The one on the PATH may be a version manager's script, which needs the user's setup.
        ("python", "/usr/bin/python3", ">>>", "open('ran', 'w')\n"),
        ("node", "node", "Welcome", "fs.writeFileSync('ran', '')\n"),
        ("script", "script -qc 'PS1=ready bash --norc' /dev/null", "ready", ": > ran\n"),
    ] {
        tmux.start(pane, &format!("exec {program}"));
        tmux.wait_for_screen(&format!("{pane}:"), prompt);
        tmux.sandbox.write("own.md", code);
        let name = tmux.command("buffer load").stdin(code).run().text();
        let paste = format!("buffer paste {name}");
        for command in ["send --template own.md", "send --template own.md --submit", &paste] {
            tmux.command(&format!("{command} --pane {pane}:"))
                .run()
                .fails(1)
                .says("no known agent");
        }
        let ran = tmux.sandbox.path("ran");
        assert!(!ran.exists());
        tmux.command(&format!("{paste} --pane {pane}: --submit --force")).run().exits(0);
        wait_until("the forced paste runs", || fs::remove_file(&ran).is_ok());
    }
}

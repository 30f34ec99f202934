//! `buffer`, against real tmux on a private socket.

use crate::support::{Sandbox, Tmux, transcript};

const ABSENT: &str = "schedule_prompt_0123456789abcdef0123456789abcdef_absent";

fn load(tmux: &Tmux, text: impl AsRef<[u8]>) -> String {
    tmux.command("buffer load").stdin(text).run().text().trim_end().to_owned()
}

#[test]
fn bad_input_is_refused_before_tmux_is_needed() {
    let sandbox = Sandbox::new();
    let load = |text: &str| sandbox.command("buffer load").stdin(text).run();
    let paste = || sandbox.command(&format!("buffer paste {ABSENT} --pane"));
    let outcomes = [
        load(""),
        load(" \n"),
        load("one\ntwo\x1b[201~three\n"),
        load(&"a".repeat(4 * 1024 * 1024 + 1)),
        sandbox.run("buffer load --name a/b"),
        sandbox.run("buffer load --socket a/b"),
        sandbox.run("buffer show buffer0"),
        paste().arg("").run(),
        paste().arg("work;").run(),
        load("fine, but there is no tmux"),
    ];
    snapshot!("bad_input", transcript(outcomes.map(|outcome| outcome.fails(1))));
    sandbox.run(&format!("buffer show {ABSENT} --max-lines 0")).fails(2).says("1 or more");
    for key in ['\u{3}', '\u{4}', '\u{7f}', '\u{9b}'] {
        load(&format!("a\nb{key}[201~")).fails(1).says("line 2 of the text has the control");
    }
    for label in ["a b", "a\n", "a;", "#{pid}", "é", &"x".repeat(65)] {
        sandbox.command("buffer load --name").arg(label).run().fails(1).says("is not a label");
    }
    for (from, to) in [
        ("_absent", ""),
        ("absent", ""),
        ("_absent", "0_a"),
        ("absent", "a\n"),
        ("absent", "a;"),
        ("schedule", "xschedule"),
        ("abcdef", "ABCDEF"),
    ] {
        let shown = sandbox.command("buffer show").arg(ABSENT.replace(from, to)).run();
        shown.fails(1).says("is not a buffer of");
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_buffer_is_loaded_shown_and_deleted() {
    let tmux = Tmux::new(Sandbox::new());
    let text = "one #{pid} $HOME;\n\t毎朝 \\n\nthree\n";
    let name = tmux.command("buffer load --name v1.2").stdin(text).run().text();
    assert!(name.starts_with("schedule_prompt_") && name.ends_with("_v1.2\n"), "{name}");
    assert_eq!(tmux.buffers(), [name.trim_end()]);
    assert_eq!(tmux.command(&format!("buffer show {name}")).run().text(), text);

    let tail = tmux.command(&format!("buffer show {name} --max-lines 1")).run().exits(0);
    assert_eq!(tail.stdout, "three\n");
    assert_eq!(tail.stderr, "warning: left out the first 29 bytes (2 lines)\n");

    assert_eq!(tmux.command(&format!("buffer delete {name}")).run().text(), "");
    assert!(tmux.buffers().is_empty());
}

#[test]
#[ignore = "needs tmux"]
fn the_last_lines_are_shown_as_they_are_up_to_a_limit() {
    let tmux = Tmux::new(Sandbox::new());
    let (long, end) = ("会".repeat(1 << 16), "会".repeat((1 << 16) / 3));
    for (text, lines, kept, dropped) in [
        ("a\nb\nc", 1, "c", "4 bytes (2 lines)"),
        ("a\n\n", 1, "\n", "2 bytes (1 line)"),
        ("a\nb\n", 9, "a\nb\n", ""),
        (&long, 1, &end, "131073 bytes (0 lines)"),
    ] {
        let show = format!("buffer show {} --max-lines {lines}", load(&tmux, text));
        let shown = tmux.command(&show).run().exits(0).says(dropped);
        assert_eq!((&*shown.stdout, shown.stderr.is_empty()), (kept, dropped.is_empty()));
    }
}

#[test]
#[ignore = "needs tmux"]
fn text_saved_on_windows_loads_like_clean_text() {
    let tmux = Tmux::new(Sandbox::new());
    for saved in [&b"\xef\xbb\xbfa\r\nb"[..], b"\xff\xfea\0\r\0\n\0b\0"] {
        let name = load(&tmux, saved);
        assert_eq!(tmux.command(&format!("buffer show {name}")).run().text(), "a\nb");
    }
}

#[test]
#[ignore = "needs tmux"]
fn a_paste_deletes_its_buffer_unless_it_fails_or_is_kept() {
    let tmux = Tmux::new(Sandbox::new());
    tmux.start_recorder("agent");
    let name = load(&tmux, "one\ntwo\n");
    tmux.command(&format!("buffer paste {name} --pane nowhere")).run().fails(1);
    tmux.command(&format!("buffer paste {name} --pane agent --keep")).run().exits(0);
    assert_eq!(tmux.buffers(), [name.as_str()]);
    tmux.command(&format!("buffer paste {name} --pane agent --submit")).run().exits(0);
    assert!(tmux.buffers().is_empty());
    tmux.assert_recorded("agent", "agent", &(Tmux::bracketed("one\ntwo\n").repeat(2) + "\r"));
}

#[test]
#[ignore = "needs tmux"]
fn the_largest_text_arrives_whole() {
    let tmux = Tmux::new(Sandbox::new());
    tmux.start_recorder("agent");
    let text = "毎朝 a".repeat(4 * 1024 * 1024 / 8);
    tmux.command(&format!("buffer paste {} --pane agent", load(&tmux, &text))).run().exits(0);
    tmux.assert_recorded("agent", "agent", &Tmux::bracketed(&(text + " ")));
}

#[test]
#[ignore = "needs tmux"]
fn the_users_buffers_and_missing_ones_are_refused() {
    let tmux = Tmux::new(Sandbox::new());
    tmux.start_recorder("agent");
    tmux.call("set-buffer a-password");
    for action in ["show", "delete", "paste --pane agent"] {
        let run = |name| tmux.command(&format!("buffer {action} {name}")).run().fails(1);
        run("buffer0").says("is not a buffer of").hides("a-password");
        run(ABSENT).says("load it again").hides("a-password");
    }
    assert_eq!(tmux.call("show-buffer -b buffer0"), "a-password");
    tmux.assert_recorded("agent", "agent", "");
}

#[test]
#[ignore = "needs tmux"]
fn a_buffer_rewritten_after_loading_is_checked_again() {
    let tmux = Tmux::new(Sandbox::new());
    tmux.start_recorder("agent");
    let name = load(&tmux, "harmless");
    tmux.client(&format!("load-buffer -b {name} -")).stdin("a\x1b[201~b\n").run().text();
    tmux.command(&format!("buffer paste {name} --pane agent")).run().fails(1).says("U+001B");
    tmux.assert_recorded("agent", "agent", "");
}

#[test]
#[ignore = "needs tmux"]
fn half_a_million_lines_are_shown_at_once() {
    let tmux = Tmux::new(Sandbox::new());
    let text: String = (1..=500_000).map(|number| format!("{number}\n")).collect();
    let name = load(&tmux, &text);
    let start = std::time::Instant::now();
    let shown = tmux.command(&format!("buffer show {name}")).run().text();
    assert!(start.elapsed().as_secs() < 2, "{:?}", start.elapsed());
    assert!(shown == text);
}

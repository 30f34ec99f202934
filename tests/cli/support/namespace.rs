//! Running a test where only loopback can be reached and no process outlives it.

use std::fs::{self, File};
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::{Duration, Instant};
use std::{env, thread};

/// Tells the inner run where to record that it finished.
const RECEIPT: &str = "SCHEDULE_PROMPT_TEST_RECEIPT";
const TIME_LIMIT: Duration = Duration::from_secs(600);
/// The shell stays as process 1, to reap orphans. `ip` is often off an ordinary user's PATH.
const INIT: &str = r#"PATH=$PATH:/usr/sbin:/sbin ip link set lo up && "$@"; exit $?"#;

/// Proof of being inside [`isolated`]. A `Model` takes one, and a real client takes a `Model`.
#[derive(Clone, Copy)]
pub(crate) struct Namespace(());

/// Runs the calling test again in its own network and PID namespace, and `body` only there.
///
/// This must be the whole of the test. Everything that `body` started is killed when it ends.
pub(crate) fn isolated(body: impl FnOnce(Namespace)) {
    let Some(receipt) = env::var_os(RECEIPT) else {
        return run_again_inside();
    };
    let routes = fs::read_to_string("/proc/net/route").unwrap();
    let is_inside = std::os::unix::process::parent_id() == 1 && routes.lines().count() <= 1;
    assert!(is_inside, "{RECEIPT} is set outside a private namespace");
    body(Namespace(()));
    File::create(receipt).unwrap();
}

fn run_again_inside() {
    let folder = tempfile::tempdir().unwrap();
    let (receipt, log) = (folder.path().join("receipt"), folder.path().join("log"));
    let mut child = inner_run(&receipt, &log).spawn().expect("this test needs `unshare`");
    let start = Instant::now();
    while child.try_wait().unwrap().is_none() && start.elapsed() < TIME_LIMIT {
        thread::sleep(Duration::from_millis(50));
    }
    let _ = child.kill();
    let status = child.wait().unwrap();
    let log = String::from_utf8_lossy(&fs::read(log).unwrap()).into_owned();
    assert!(status.success(), "{status} after {:.0?} in the namespace:\n{log}", start.elapsed());
    assert!(receipt.exists(), "the test did not run in the namespace:\n{log}");
}

fn inner_run(receipt: &Path, log: &Path) -> Command {
    let thread = thread::current();
    let test = thread.name().expect("`isolated` is called on the test's own thread");
    let log = File::create(log).unwrap();
    let mut command = Command::new("unshare");
    if !rustix::process::geteuid().is_root() {
        command.arg("--map-root-user");
    }
    command
        .args(["--net", "--pid", "--fork", "--kill-child", "--mount-proc", "sh", "-c", INIT, "sh"])
        .arg(env::current_exe().unwrap())
        .args([test, "--exact", "--include-ignored", "--nocapture"])
        .env(RECEIPT, receipt)
        .stdin(Stdio::null())
        .stdout(log.try_clone().unwrap())
        .stderr(log);
    command
}

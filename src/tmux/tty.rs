//! The state of a pane's terminal device, which tmux does not report.

#[derive(Default)]
pub(super) struct Tty {
    /// An agent that is ready has its terminal in raw mode. In line mode, long lines are cut, and
    /// what the program leaves unread goes to the shell that started it.
    pub(super) reads_by_line: bool,
    pub(super) has_unread_input: bool,
}

#[cfg(unix)]
pub(super) fn read(device: &str) -> Option<Tty> {
    use rustix::fs::{Mode, OFlags};
    use rustix::termios::{LocalModes, tcgetattr};

    let flags = OFlags::RDONLY | OFlags::NOCTTY | OFlags::NONBLOCK | OFlags::CLOEXEC;
    let tty = rustix::fs::open(device, flags, Mode::empty()).ok()?;
    Some(Tty {
        reads_by_line: tcgetattr(&tty).ok()?.local_modes.contains(LocalModes::ICANON),
        has_unread_input: rustix::io::ioctl_fionread(&tty).is_ok_and(|bytes| bytes > 0),
    })
}

#[cfg(not(unix))]
pub(super) fn read(_device: &str) -> Option<Tty> {
    None
}

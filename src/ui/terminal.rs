//! Results go to stdout and everything else to stderr, in colour only on a terminal.

use std::io::{self, BufWriter, IsTerminal as _, Write};

use anstyle::{AnsiColor, Style};
use anyhow::Result;
use serde::Serialize;
use unicode_width::UnicodeWidthStr as _;

use crate::error::Explanation;
use crate::escape;
use crate::system::pipe;
use crate::warning::Warning;

pub(crate) const PLAIN: Style = Style::new();
pub(crate) const BOLD: Style = Style::new().bold();
pub(crate) const DIM: Style = Style::new().dimmed();
pub(crate) const RED: Style = AnsiColor::Red.on_default();
pub(crate) const GREEN: Style = AnsiColor::Green.on_default();
pub(crate) const YELLOW: Style = AnsiColor::Yellow.on_default();
pub(crate) const CYAN: Style = AnsiColor::Cyan.on_default();

/// Text for a person to read. Nothing added to it can control their terminal.
#[derive(Default)]
pub(crate) struct Report(String);

impl Report {
    pub(crate) fn push(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.0.push_str(&format!("{style}{}{style:#}", escape::printable(text.as_ref())));
        self
    }

    pub(crate) fn line(&mut self, style: Style, text: impl AsRef<str>) -> &mut Self {
        self.push(style, text).push(PLAIN, "\n")
    }

    /// A line such as `warning: …`.
    pub(crate) fn labelled(&mut self, style: Style, name: &str, text: impl ToString) -> &mut Self {
        self.push(style.bold(), format!("{name}:")).push(PLAIN, " ").line(PLAIN, text.to_string())
    }

    /// A line for each warning, with the code that `--allow` takes.
    pub(crate) fn warnings(&mut self, indent: &str, warnings: &[Warning]) -> &mut Self {
        for warning in warnings {
            self.push(PLAIN, indent).push(YELLOW.bold(), "warning:");
            self.push(PLAIN, format!(" {}", escape::single_line(&warning.to_string())));
            self.line(DIM, format!(" [{}]", warning.code));
        }
        self
    }

    /// A line such as `wrote    a.md`.
    pub(crate) fn status(&mut self, style: Style, status: &str, text: impl ToString) -> &mut Self {
        self.push(style, format!("{status:9}")).line(PLAIN, text.to_string())
    }

    /// Rows of styled cells, in aligned columns.
    pub(crate) fn table<const N: usize>(&mut self, rows: &[[(Style, String); N]]) -> &mut Self {
        let widths: [usize; N] = std::array::from_fn(|column| {
            rows.iter().map(|row| escape::single_line(&row[column].1).width()).max().unwrap_or(0)
        });
        for row in rows {
            let mut padding = 0;
            for ((style, cell), width) in row.iter().zip(widths) {
                let cell = escape::single_line(cell);
                if !cell.is_empty() {
                    self.push(PLAIN, " ".repeat(std::mem::take(&mut padding))).push(*style, &cell);
                }
                padding += width - cell.width() + 2;
            }
            self.push(PLAIN, "\n");
        }
        self
    }

    pub(crate) fn unstyled(&self) -> String {
        anstream::adapter::strip_str(&self.0).to_string()
    }

    pub(crate) fn print(&self) -> Result<()> {
        write_stdout(anstream::stdout().lock(), &self.0)
    }

    /// There is nowhere left to report a failure of stderr.
    pub(crate) fn eprint(&self) {
        let _ = anstream::stderr().write_all(self.0.as_bytes());
    }
}

/// The end of a summary, such as ", 2 failed, 1 stale". A count of zero is left out.
pub(crate) fn tally(counts: &[(usize, &str)]) -> String {
    let counts = counts.iter().filter(|(count, _)| *count > 0);
    counts.map(|(count, what)| format!(", {count} {what}")).collect()
}

/// Prints a result byte for byte, except that control characters are escaped on a terminal.
pub(crate) fn print(text: &str) -> Result<()> {
    if io::stdout().is_terminal() {
        return write_stdout(io::stdout().lock(), &escape::printable(&text.replace("\r\n", "\n")));
    }
    write_stdout(io::stdout().lock(), text)
}

/// Makes sure that Gemini CLI has read all that was printed, before the process ends.
///
/// Gemini CLI runs commands on a pseudo-terminal, and drops what is still unread there when they end.
/// Writing more than a pseudo-terminal holds blocks until the earlier text is read, and carriage
/// returns leave no trace on a screen.
pub(crate) fn drain() {
    const MORE_THAN_IT_HOLDS: usize = 128 * 1024;
    if std::env::var_os("GEMINI_CLI").is_some() && io::stdout().is_terminal() {
        // The result is already written, so a reader that has gone away is no failure.
        let _ = write_stdout(io::stdout().lock(), &"\r".repeat(MORE_THAN_IT_HOLDS));
    }
}

/// Streams the JSON, since indentation can make it many times as large as its data.
pub(crate) fn print_json(value: &impl Serialize) -> Result<()> {
    let mut stdout = Printable(BufWriter::new(io::stdout().lock()));
    let written = serde_json::to_writer_pretty(&mut stdout, value).map_err(io::Error::from);
    pipe::unless_closed(written.and_then(|()| writeln!(stdout)).and_then(|()| stdout.flush()))
}

/// A writer that escapes control characters. Each write must hold whole characters, as serde_json's
/// do.
struct Printable<W>(W);

impl<W: Write> Write for Printable<W> {
    fn write(&mut self, text: &[u8]) -> io::Result<usize> {
        self.0.write_all(escape::printable(&String::from_utf8_lossy(text)).as_bytes())?;
        Ok(text.len())
    }

    fn flush(&mut self) -> io::Result<()> {
        self.0.flush()
    }
}

pub(crate) fn warn(warning: &Warning) {
    Report::default().labelled(YELLOW, "warning", warning).eprint();
}

/// Advice on what to type next, where there is no error to carry it.
pub(crate) fn hint(advice: &str) {
    Report::default().labelled(CYAN, "hint", advice).eprint();
}

pub(crate) fn error(error: &anyhow::Error) {
    let mut report = Report::default();
    for Explanation { message, causes, hint } in Explanation::all(error) {
        report.labelled(RED, "error", message);
        for cause in causes {
            report.push(DIM, "  caused by: ").line(PLAIN, cause);
        }
        if let Some(hint) = hint {
            report.labelled(CYAN, "hint", hint);
        }
    }
    report.eprint();
}

fn write_stdout(mut stdout: impl Write, text: &str) -> Result<()> {
    pipe::unless_closed(stdout.write_all(text.as_bytes()).and_then(|()| stdout.flush()))
}

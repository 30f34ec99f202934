//! The life of a server, on one JSON-RPC message a line. rmcp's own transport drops a malformed line
//! without a reply.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::time::Duration;
use std::{future, iter, thread};

use anyhow::{Context as _, Result};
use rmcp::model::{ClientJsonRpcMessage, JsonRpcMessage, RequestId, ServerJsonRpcMessage};
use rmcp::service::ServerInitializeError;
use rmcp::transport::Transport;
use rmcp::{ErrorData, RoleServer, ServerHandler, ServiceExt as _};
use serde::Deserialize;
use serde_json::Value;
use tokio::sync::mpsc::{self, UnboundedReceiver};
use tokio::sync::oneshot;

use crate::error::Problem;
use crate::input::json::{self, Object};
use crate::system::file::{self, MIB};
use crate::system::{interrupt, pipe};

const MAX_THREADS: usize = 16;
/// How long running calls may take to finish once input ends. With the clean-up, the server exits
/// within five seconds.
const GRACE: Duration = Duration::from_millis(4500);
/// This leaves room for a full tmux buffer, however its text is escaped.
const LINE_LIMIT: usize = 16 * MIB;

/// Returns soon after the client has closed `input`. The process must then end.
pub(crate) fn serve(
    server: impl ServerHandler,
    input: impl Read + Send + 'static,
    output: impl Write + Send + 'static,
) -> Result<()> {
    let mut builder = tokio::runtime::Builder::new_current_thread();
    // Templates are rendered on these threads, and may nest as deeply as on the main one.
    builder.thread_stack_size(8 * MIB);
    let runtime = builder.max_blocking_threads(MAX_THREADS).enable_all().build()?;
    let ((sender, lines), (end, ended)) = (mpsc::unbounded_channel(), oneshot::channel());
    // Reading never waits for writing, so a client may send everything before it reads.
    thread::spawn(move || {
        let mut input = BufReader::new(input);
        iter::from_fn(|| next_line(&mut input)).try_for_each(|line| sender.send(line))
    });
    let outcome = runtime.block_on(async {
        let session = match server.serve(Lines { output, lines, end: Some(end) }).await {
            // A client may only probe, and then start the server afresh.
            Err(ServerInitializeError::ConnectionClosed(_)) => return Ok(()),
            opened => opened.context(Problem::new(
                "no MCP session could be opened",
                "let an MCP client start this command; `--help` shows how",
            ))?,
        };
        let out_of_time = async {
            let _ = ended.await;
            tokio::time::sleep(GRACE).await;
        };
        tokio::select! {
            ended = session.waiting() => Ok(ended.map(drop)?),
            () = out_of_time => Ok(()),
        }
    });
    // A call may still be waiting for another program, and nobody is left to read its answer.
    runtime.shutdown_background();
    interrupt::clean_up_before_exit();
    outcome
}

struct Lines<W> {
    output: W,
    lines: UnboundedReceiver<Vec<u8>>,
    /// Dropped once every line has been received.
    end: Option<oneshot::Sender<()>>,
}

impl<W: Write + Send> Transport<RoleServer> for Lines<W> {
    type Error = io::Error;

    fn send(
        &mut self,
        message: ServerJsonRpcMessage,
    ) -> impl Future<Output = io::Result<()>> + Send + 'static {
        future::ready(write(&mut self.output, &message))
    }

    async fn receive(&mut self) -> Option<ClientJsonRpcMessage> {
        while let Some(line) = self.lines.recv().await {
            let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(&line);
            match read(line) {
                Ok(Some(message)) => return Some(message),
                Ok(None) => {}
                Err(error) => {
                    write(&mut self.output, &ServerJsonRpcMessage::error(error, id_in(line)))
                        .ok()?
                }
            }
        }
        self.end = None;
        None
    }

    async fn close(&mut self) -> io::Result<()> {
        Ok(())
    }
}

fn write(output: &mut impl Write, message: &ServerJsonRpcMessage) -> io::Result<()> {
    let line = serde_json::to_string(message)? + "\n";
    let written = output.write_all(line.as_bytes()).and_then(|()| output.flush());
    pipe::unless_closed(written).map_err(io::Error::other)
}

/// A line that is too long is cut to one byte over the limit, so that [`read`] refuses it.
fn next_line(input: &mut impl BufRead) -> Option<Vec<u8>> {
    let mut line = Vec::new();
    input.take(LINE_LIMIT as u64 + 1).read_until(b'\n', &mut line).ok()?;
    if line.len() > LINE_LIMIT && !line.ends_with(b"\n") {
        input.skip_until(b'\n').ok()?;
    }
    (!line.is_empty()).then_some(line)
}

/// Parses one line. Gives `None` for a line that needs no handling.
fn read(line: &[u8]) -> Result<Option<ClientJsonRpcMessage>, ErrorData> {
    if line.len() > LINE_LIMIT {
        let message = format!("the line is longer than the limit of {}", file::size(LINE_LIMIT));
        return Err(ErrorData::invalid_request(message, None));
    }
    let line = str::from_utf8(line)
        .map_err(|_| ErrorData::parse_error("the line is not UTF-8 text", None))?;
    if line.trim().is_empty() {
        return Ok(None);
    }
    let value: Value = json::parse(line.trim_end(), "the line")
        .map_err(|problem| ErrorData::parse_error(problem.to_string(), None))?;
    let has = |key| value.get(key).is_some();
    let is_notification = value["method"].is_string() && !has("id");
    // A response is ignored: this server sends no requests, and replying could start an endless
    // exchange.
    if !has("method") && (has("result") || has("error")) {
        return Ok(None);
    }
    match ClientJsonRpcMessage::deserialize(&value) {
        Ok(request @ JsonRpcMessage::Request(_)) => Ok(Some(request)),
        notification if is_notification => Ok(notification.ok()),
        _ => Err(ErrorData::invalid_request(
            "expected an object with \"jsonrpc\": \"2.0\", an id, a method and named params",
            None,
        )),
    }
}

/// Finds the id of a malformed request, since its client waits for a reply with that id.
fn id_in(line: &[u8]) -> Option<RequestId> {
    #[derive(Deserialize)]
    struct Envelope {
        id: RequestId,
    }
    serde_json::from_slice(line).ok().map(|Object(Envelope { id })| id)
}

//! Loading, pasting, reading and deleting our own buffers. Nothing here lists buffers.

use super::{BufferName, Delivery, Payload, Receipt, Server};
use crate::error::Problem;

pub(crate) fn load(server: &Server, name: &BufferName, payload: &Payload) -> Result<(), Problem> {
    server.call(&["load-buffer", "-b", name.as_str(), "-"], payload.as_str()).map(drop)
}

/// Deletes the buffer afterwards unless `keep` is set, since tmux never evicts a named buffer.
/// A failure leaves it for another try.
pub(crate) fn paste(
    server: &Server,
    name: &BufferName,
    delivery: &Delivery,
    keep: bool,
) -> Result<Receipt, Problem> {
    // Anyone on the server can rewrite a buffer, so what goes to the pane is a checked copy.
    let payload = Payload::new(&read(server, name)?)?;
    let receipt = delivery.send(server, &payload)?;
    if !keep {
        server.call(&name.delete_commands(), "").map_err(|problem| {
            Problem::new(format!("pasted, but not deleted: {problem}"), "do not paste it again")
        })?;
    }
    Ok(receipt)
}

pub(crate) fn delete(server: &Server, name: &BufferName) -> Result<(), Problem> {
    let must_exist = ["save-buffer", "-b", name.as_str(), "/dev/null", ";"];
    server.call(&[&must_exist[..], &name.delete_commands()].concat(), "").map(drop)
}

pub(crate) fn read(server: &Server, name: &BufferName) -> Result<String, Problem> {
    server.call(&["save-buffer", "-b", name.as_str(), "-"], "")
}

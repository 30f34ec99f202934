//! The Agent Skills specification has no placeholders, so words ask the model to fill them in.

use serde_json::json;

use crate::skill::body::Body;
use crate::template::{self, Argument, Segment};

pub(crate) fn translate(body: &Body) -> String {
    let segments = body.segments().map(|(_, segment)| match segment {
        Segment::Text(text) => text.to_owned(),
        Segment::Request => template::wording("request", ()),
        Segment::Argument(argument) => describe(argument),
        Segment::Shell(command) => template::wording(
            "shell",
            json!({"command": command.trim(), "is_powershell": body.syntax.is_powershell}),
        ),
    });
    segments.collect()
}

pub(super) fn describe(Argument { index, name }: Argument) -> String {
    template::wording("argument", json!({"index": index, "name": name}))
}

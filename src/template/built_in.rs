//! The templates that are embedded in the binary.

use std::collections::BTreeMap;
use std::path::Path;

use include_dir::{Dir, include_dir};
use minijinja::machinery::{Instruction, Instructions, eval, make_string_output};
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, Error, Value};
use serde::Serialize;
use serde_json::json;

use super::engine;
use super::placeholder::{self, Segment};
use super::source::Source;
use crate::error::Problem;
use crate::system::file::KIB;

static SCHEDULE: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/schedule");
static WORDING: Dir = include_dir!("$CARGO_MANIFEST_DIR/templates/wording");

/// Users' templates reach the scheduling prompt and its sections under this prefix.
pub(super) const PREFIX: &str = "builtin/";
pub(super) const MAIN: &str = "builtin/schedule.md";

/// Renders the scheduling prompt from the instructions that the build script compiled.
pub(super) fn render(engine: &Environment, values: Value) -> Result<String, Error> {
    /// A thousand calls touch less memory than an array or inlined code would.
    #[inline(never)]
    fn add<'a>(code: &mut Instructions<'a>, instruction: Instruction<'a>) {
        code.add(instruction);
    }
    /// The usual prompt fits in this, so its text is not copied as it grows.
    const CAPACITY: usize = 16 * KIB;

    let mut code = Instructions::new(MAIN, "");
    include!(concat!(env!("OUT_DIR"), "/schedule.rs"));
    let (blocks, mut text) = (BTreeMap::new(), String::with_capacity(CAPACITY));
    eval(engine, &code, values, &blocks, &mut make_string_output(&mut text), AutoEscape::None)?;
    Ok(text)
}

pub(super) fn source(name: &str) -> Option<Source> {
    let file = match name.strip_prefix(PREFIX)? {
        // Routine files put the same words ahead of their task.
        path @ "run-if.md" => WORDING.get_file(path)?,
        path => SCHEDULE.get_file(path)?,
    };
    Some(Source::built_in(file.contents_utf8()?, name))
}

/// The path and text of each file of the scheduling prompt.
pub(crate) fn prompt_files() -> impl Iterator<Item = (&'static Path, &'static str)> {
    let files = SCHEDULE.files().chain(SCHEDULE.dirs().flat_map(Dir::files));
    files.filter_map(|file| Some((file.path(), file.contents_utf8()?)))
}

/// Renders `templates/wording/NAME.md`: text for a model that is not part of the scheduling prompt.
pub(crate) fn wording(name: &str, values: impl Serialize) -> String {
    let source = WORDING.get_file(format!("{name}.md")).and_then(|file| file.contents_utf8());
    let jinja = Source::built_in(source.expect("the wording is built in"), name).jinja();
    let mut engine = engine::new();
    engine.set_fuel(None);
    let text = engine.render_named_str(name, &jinja, Serde(values));
    text.expect("our own wording takes any values").trim_end().to_owned()
}

/// Replaces each placeholder with words, such as a sentence that asks the model to run a command.
pub(super) fn in_words(text: String) -> Result<String, Problem> {
    if !placeholder::is_in(&text) {
        return Ok(text);
    }
    let words = placeholder::segments(&text).map(|(_, segment)| match segment {
        Segment::Text(text) => Ok(text.to_owned()),
        Segment::Shell(command) => Ok(wording("shell", json!({"command": command}))),
        Segment::Request => Ok(wording("request", ())),
        Segment::Argument(_) => Err(placeholder::unknown_request()),
    });
    words.collect()
}

#[cfg(test)]
mod tests {
    use jiff::Timestamp;

    use super::*;
    use crate::context::ContextFile;
    use crate::schedule::Zone;
    use crate::template::Template;

    #[test]
    fn the_compiled_prompt_renders_as_its_files_do() {
        let signed_out = json!({"connectors": {"code": "signed-out", "message": "signed out"}});
        let contexts = [
            include_str!("../../templates/starter/fixtures/request.json").to_owned(),
            include_str!("../../templates/starter/fixtures/new-account.json").to_owned(),
            json!({"request": "list", "notes": [{"code": "a", "message": "b"}]}).to_string(),
            json!({"missing": signed_out}).to_string(),
        ];
        let (compiled, source) = (Template::built_in(), format!("{{% extends {MAIN:?} %}}"));
        let in_files = Template::new(compiled.library.clone(), "own.md".into(), &source).unwrap();
        for text in contexts {
            let file: ContextFile = ContextFile::parse(&text, "context").unwrap();
            let stated = file.into_stated("context").unwrap();
            let context = stated.into_context(Timestamp::UNIX_EPOCH, Zone::utc());
            for has_tools in [true, false] {
                let [expected, actual] = [&in_files, &compiled].map(|template| {
                    template.render_with(&context, |seen| seen.with("has_routine_tools", has_tools))
                });
                assert_eq!(actual.unwrap().0, expected.unwrap().0, "{text}");
            }
        }
    }
}

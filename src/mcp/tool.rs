//! A blocking function as an MCP tool, with schemas derived from its types.

use std::collections::BTreeMap;
use std::num::NonZeroU16;
use std::sync::LazyLock;

use anyhow::Result;
use rmcp::model::{self, CallToolResult, ContentBlock, JsonObject, ToolAnnotations};
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::error::{Explanation, Problem};
use crate::input::json;
use crate::skill::Target;

pub(super) static WORDING: LazyLock<Wording> = LazyLock::new(|| {
    let source = include_str!("../../templates/wording/mcp.yaml");
    serde_saphyr::from_str(source).expect("the wording is built in")
});

/// What a model is told about the server, its prompt and its tools.
#[derive(Deserialize)]
pub(super) struct Wording {
    pub(super) instructions: String,
    pub(super) prompt: Documentation,
    /// This describes a user's template wherever its front matter says nothing.
    pub(super) own_template: Documentation,
    pub(super) tools: BTreeMap<String, Documentation>,
}

#[derive(Clone, Deserialize)]
pub(super) struct Documentation {
    #[serde(default)]
    pub(super) title: String,
    pub(super) description: String,
    pub(super) arguments: BTreeMap<String, String>,
}

/// What a call can change. Clients decide by this whether to ask the user first.
pub(super) enum Effect {
    Reads,
    Adds,
    Deletes,
    /// It runs commands, or types into a program, and either may do anything.
    Runs,
}

type Arguments = Option<JsonObject>;
type Function = dyn Fn(Arguments, Target) -> Result<CallToolResult> + Send + Sync;

pub(super) struct Tool {
    pub(super) definition: model::Tool,
    function: Box<Function>,
}

impl Tool {
    pub(super) fn built_in<I: DeserializeOwned + JsonSchema, O: Serialize + JsonSchema>(
        name: &str,
        effect: Effect,
        function: impl Fn(I) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        Self::new(name, &WORDING.tools[name], effect, move |input, _| function(input))
    }

    /// A function that gives a string makes a tool that returns only text. If a result also has
    /// structured data, clients show the model only the data.
    pub(super) fn new<I: DeserializeOwned + JsonSchema, O: Serialize + JsonSchema>(
        name: &str,
        about: &Documentation,
        effect: Effect,
        function: impl Fn(I, Target) -> Result<O> + Send + Sync + 'static,
    ) -> Self {
        let mut input = schema::<I>(SchemaSettings::draft2020_12());
        let properties = input.get_mut("properties").and_then(Value::as_object_mut);
        for (name, property) in properties.into_iter().flatten() {
            property["description"] = about.arguments[name].as_str().into();
        }
        let annotations = ToolAnnotations::new()
            .read_only(matches!(effect, Effect::Reads))
            .destructive(matches!(effect, Effect::Deletes | Effect::Runs))
            .idempotent(matches!(effect, Effect::Reads | Effect::Deletes))
            .open_world(matches!(effect, Effect::Runs));
        let mut definition = model::Tool::new(name.to_owned(), about.description.clone(), input)
            .with_title(&about.title)
            .with_annotations(annotations);
        let output = schema::<O>(SchemaSettings::draft2020_12().for_serialize());
        definition.output_schema = (output["type"] != "string").then(|| output.into());
        let function = Box::new(move |given, caller| {
            Ok(match serde_json::to_value(function(arguments(given)?, caller)?)? {
                Value::String(text) => CallToolResult::success(vec![ContentBlock::text(text)]),
                data => CallToolResult::structured(data),
            })
        });
        Self { definition, function }
    }

    /// An error is returned as a result, so that it reaches the model and the model can fix its call.
    pub(super) fn call(&self, arguments: Arguments, caller: Target) -> CallToolResult {
        (self.function)(arguments, caller).unwrap_or_else(|error| {
            CallToolResult::error(vec![ContentBlock::text(Explanation::plain(&error))])
        })
    }
}

/// Reads a call's arguments. Null counts as absent, since models send it for one that they mean to
/// leave out.
pub(super) fn arguments<T: DeserializeOwned>(given: Arguments) -> Result<T, Problem> {
    let given = given.into_iter().flatten().filter(|(_, value)| !value.is_null());
    json::convert(given.collect(), "arguments")
}

/// An argument from 1 to `MAX`. JSON Schema takes `2.0` for an integer, and models send `"2"`.
#[derive(Clone, Copy, Deserialize, Serialize, JsonSchema)]
#[serde(try_from = "Value")]
#[schemars(!try_from)]
pub(super) struct Count<const DEFAULT: u16, const MAX: u16>(
    #[schemars(range(max = MAX))] pub(super) NonZeroU16,
);

impl<const DEFAULT: u16, const MAX: u16> Default for Count<DEFAULT, MAX> {
    fn default() -> Self {
        Self(const { NonZeroU16::new(DEFAULT).unwrap() })
    }
}

impl<const DEFAULT: u16, const MAX: u16> TryFrom<Value> for Count<DEFAULT, MAX> {
    type Error = String;

    fn try_from(given: Value) -> Result<Self, String> {
        let number = given.as_f64().or_else(|| given.as_str()?.trim().parse().ok());
        number
            .and_then(|number| number.to_string().parse().ok().map(Self))
            .filter(|count| count.0.get() <= MAX)
            .ok_or_else(|| format!("expected a whole number from 1 to {MAX}"))
    }
}

/// A schema that every client accepts: it has no `$ref`, no `$schema` and no Rust number formats.
fn schema<T: JsonSchema>(mut settings: SchemaSettings) -> JsonObject {
    settings.inline_subschemas = true;
    settings.meta_schema = None;
    let plain = RecursiveTransform(|schema: &mut Schema| {
        // Titles and descriptions come from the source code, which is not written for models.
        for keyword in ["format", "title", "description"] {
            schema.remove(keyword);
        }
    });
    let mut schema = settings.with_transform(plain).into_generator().into_root_schema_for::<T>();
    std::mem::take(schema.ensure_object())
}

//! What a resumed session is sent, since it has the scheduling prompt already.

use anyhow::Result;
use minijinja::Environment;
use minijinja::value::Serde;

use super::filters;
use super::variables::Variables;
use crate::context::Context;

const SOURCE: &str = include_str!("../../templates/run/reply.md");

pub(crate) fn reply(context: &Context) -> Result<String> {
    let mut engine = Environment::new();
    filters::register(&mut engine);
    Ok(engine.render_str(SOURCE, Serde(Variables::new(context)))?)
}

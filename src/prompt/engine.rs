//! Jinja, set up for prompts.

use std::borrow::Cow;

use anyhow::Result;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::Serde;
use minijinja::{AutoEscape, Environment, UndefinedBehavior};

use super::variables::Variables;
use super::{built_in, filters};
use crate::context::Context;

pub(crate) struct Template {
    engine: Environment<'static>,
}

impl Template {
    pub(crate) fn built_in() -> Self {
        let mut syntax = SyntaxConfig::builder();
        syntax.trim_blocks(true).lstrip_blocks(true).keep_trailing_newline(true);
        let mut engine = Environment::new();
        engine.set_syntax(syntax.build().expect("the delimiters are the default ones"));
        engine.set_undefined_behavior(UndefinedBehavior::Strict);
        engine.set_auto_escape_callback(|_| AutoEscape::None);
        engine.set_path_join_callback(|name, parent| match parent.rsplit_once('/') {
            Some((folder, _)) => Cow::Owned(format!("{folder}/{name}")),
            None => Cow::Borrowed(name),
        });
        engine.set_loader(|name| Ok(built_in::source(name).map(str::to_owned)));
        filters::register(&mut engine);
        Self { engine }
    }

    pub(crate) fn render(&self, context: &Context) -> Result<String> {
        Ok(self.engine.get_template(built_in::MAIN)?.render(Serde(Variables::new(context)))?)
    }
}

//! `--var`, `--var-file` and `--vars`.

use std::path::PathBuf;

use anyhow::Result;

use crate::context::{self, Var, Vars};
use crate::escape;
use crate::place::Place;
use crate::system::file::{self, MIB};

const FILE_LIMIT: usize = 16 * MIB;

#[derive(clap::Args)]
#[command(next_help_heading = "Variables")]
pub(crate) struct VarFlags {
    /// Set `vars.NAME` for templates. May be repeated
    #[arg(long = "var", value_name = "NAME=VALUE", value_parser = name_and_value)]
    values: Vec<(String, String)>,

    /// Set `vars.NAME` to the text of a file, or of stdin with `-`
    #[arg(long = "var-file", value_name = "NAME=FILE", value_parser = name_and_file)]
    text_files: Vec<(String, PathBuf)>,

    /// Set variables from JSON, YAML or TOML. A later file wins, and the flags above win over all
    #[arg(long = "vars", value_name = "FILE")]
    data_files: Vec<PathBuf>,
}

impl VarFlags {
    pub(crate) fn read(&self) -> Result<Vars> {
        let mut vars = Vars::default();
        for path in &self.data_files {
            vars = vars.with(context::read_vars(path)?);
        }
        for (name, path) in &self.text_files {
            let place = Some(Place::whole(file::input_name(path)));
            let var = Var { place, ..Var::new(file::read_verbatim(path, FILE_LIMIT)?) };
            vars = vars.with(Vars::from_iter([(name.clone(), var)]));
        }
        let values = self.values.iter().map(|(name, value)| (name.clone(), Var::new(value)));
        Ok(vars.with(values.collect()))
    }

    pub(crate) fn files(&self) -> impl Iterator<Item = &PathBuf> {
        self.data_files.iter().chain(self.text_files.iter().map(|(_, path)| path))
    }
}

fn name_and_value(text: &str) -> Result<(String, String), &'static str> {
    match text.split_once('=') {
        Some((name, value)) if escape::is_plain_name(name) => Ok((name.into(), value.into())),
        _ => Err("expected NAME=VALUE, with a name of letters, digits, `_` or `-`"),
    }
}

fn name_and_file(text: &str) -> Result<(String, PathBuf), &'static str> {
    match name_and_value(text) {
        Ok((name, path)) if !path.is_empty() => Ok((name, path.into())),
        _ => Err("expected NAME=FILE, with a name of letters, digits, `_` or `-`"),
    }
}

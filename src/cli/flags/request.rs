//! What the user wants from the agent.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};

use crate::context::REQUEST_LIMIT;
use crate::error::Problem;
use crate::system::file;

#[derive(clap::Args)]
pub(crate) struct RequestFlags {
    /// What you want from the agent, in your own words. A template sees it as `request`
    request: Vec<String>,

    /// Read the request from a file, or from stdin with `-`
    #[arg(long = "request-file", value_name = "FILE", conflicts_with = "request")]
    pub(crate) file: Option<PathBuf>,
}

impl RequestFlags {
    pub(crate) fn read(&self, template: Option<&Path>) -> Result<Option<String>> {
        if let Some(path) = &self.file {
            return file::read_input(path, REQUEST_LIMIT).map(Some);
        }
        let Some((first, rest)) = self.request.split_first() else { return Ok(None) };
        // Before more words, a name needs an extension: `run the digest` does not mean a `./run`.
        // A user's own template may well take a file's name as its request.
        let path = Path::new(first);
        if template.is_none() && (rest.is_empty() || path.extension().is_some()) && path.is_file() {
            let hint = "name a template with `--template`, or a file that holds the request with \
                        `--request-file`; put a request that starts with a file's name in quotes";
            bail!(Problem::usage(format!("`{first}` is a file, not a request"), hint));
        }
        if self.request == ["-"] {
            bail!(Problem::usage("`-` is no request", "`--request-file -` reads it from stdin"));
        }
        Ok(Some(self.request.join(" ")))
    }
}

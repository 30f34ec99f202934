//! The scheduling prompt as a live skill, for `install` and `init`.

use std::path::PathBuf;

use anyhow::{Result, bail};
use serde_json::json;

use super::compile::Skill;
use super::facts::BuildFacts;
use super::root::Root;
use super::signature;
use super::target::Target;
use crate::claude::hook;
use crate::context::Vars;
use crate::ownership::{self, Contents, OutputFile, State};
use crate::system::file::{self, Mode};
use crate::system::program::{self, Program};
use crate::template::{self, Template};

/// With no `account`, only Claude Code's skill reads one.
pub(crate) fn front_matter(name: &str, program: &Program, account: Option<&str>) -> String {
    let guard = hook::guard(&program.unquoted()).to_string();
    let values = json!({"name": name, "program": program, "account": account, "guard": guard});
    template::wording("scheduling-skill", values) + "\n"
}

/// Where the skill goes, and whether `install` generated what is there.
pub(crate) fn destination(root: &Root, target: Target) -> (PathBuf, bool) {
    let path = root.path(&target.into(), program::NAME);
    let is_ours = signature::read(&path, signature::INSTALLED).is_some();
    (path, is_ours)
}

/// The skill for each target. A program that may not stay where it is comes first, as a copy that
/// the skills then run.
pub(crate) fn files(
    root: &Root,
    targets: &[Target],
    account: Option<&str>,
) -> Result<Vec<OutputFile>> {
    let (mut files, copy) = (Vec::new(), program::lasting_place()?);
    if let Some(path) = &copy {
        let own = program::own_path()?;
        let contents = Contents::copy(std::fs::read(&own)?, Mode::of(&own.metadata()?));
        files.push(output_file(path.clone(), contents, true));
    }
    for &target in targets {
        let program = copy.as_deref().map_or_else(|| target.program(), Program::at)?;
        let template = Template::built_in_under(&front_matter(program::NAME, &program, account))?;
        let mut facts = BuildFacts::new(None, Vars::default());
        facts.program = program;
        let text = Skill::compile(&template, &target.into(), &facts, root)?.text;
        let (path, is_ours) = destination(root, target);
        let real = file::real_path(&path);
        if let Some(other) = files.iter().find(|other| file::real_path(&other.path) == real) {
            bail!(ownership::collision(&other.path, &path));
        }
        files.push(output_file(path, Contents::text(text), is_ours));
    }
    Ok(files)
}

fn output_file(path: PathBuf, contents: Contents, is_ours: bool) -> OutputFile {
    let mut file = OutputFile::new(path, contents);
    if is_ours && file.state == State::Foreign {
        file.state = State::Outdated;
    }
    file
}

//! A live skill as it is built: a body that starts `render`, and the files that this needs.

use anyhow::{Result, bail};
use serde_json::{Value, json};

use super::dialect::{claude, gemini, variables};
use super::facts::BuildFacts;
use super::manifest::Manifest;
use super::root::Root;
use super::secret;
use super::target::{BuildTarget, Target};
use crate::claude::skill_hook;
use crate::error::Problem;
use crate::input::front_matter::Parts;
use crate::input::json;
use crate::ownership::Contents;
use crate::place::Place;
use crate::system::file::{Mode, Slashed as _, real_path};
use crate::system::listing;
use crate::template::{self, Pack, Template};

/// What a live skill needs beside its main file.
#[derive(Default)]
pub(super) struct Extras {
    /// The name and text of its pack.
    pub(super) pack: Option<(String, String)>,
    pub(super) hook: Option<Hook>,
}

pub(super) struct Hook {
    skill: String,
    args: Vec<String>,
}

/// Gives a body that has the template rendered at each use, and adds the rule for its command to the
/// manifest.
pub(super) fn compile(
    template: &Template,
    target: &BuildTarget,
    facts: &BuildFacts,
    root: &Root,
    manifest: &mut Manifest,
    account: &str,
) -> Result<(String, Extras)> {
    if manifest.lacks_description() {
        let problem = Problem::new("a live skill needs a `description`", "say when to use it");
        bail!(problem.in_file(template.shown()));
    }
    let (agent, form, program) = (target.like.agent(), manifest.form, &facts.program);
    let (name, is_claude) = (manifest.name.to_string(), agent == Target::Claude);
    let (file, is_fixed) = (format!("{name}{}", Pack::ENDING), !template.inspects_request());
    let shell = if template.reads("shell") { " --shell" } else { "" };
    let options = format!("{shell} --account {account}");
    let (mut extras, mut command) =
        (Extras::default(), format!("{program} render --skill {agent}"));
    // The scheduling prompt has no pack, since the program holds it.
    if let Some(pack) = template.pack(&facts.vars(target))? {
        check_files(template, &pack)?;
        let folder =
            location(manifest, root).map_err(|problem| problem.in_file(template.shown()))?;
        let request = match form {
            _ if is_fixed => "--request-follows",
            // Gemini CLI quotes the request as one word here.
            Target::Gemini => "-- {{args}}",
            _ => "--request-file <REQUEST_FILE>",
        };
        command += &format!(" --template \"{folder}/{file}\"{options} {request}");
        extras.pack = Some((file.clone(), serde_json::to_string_pretty(&pack)? + "\n"));
    } else {
        command += &options;
    }

    // What a hook adds goes to the main conversation, which a forked agent does not see.
    if is_claude && !is_fixed && manifest.get("context") != "fork" {
        let (target, path) = match form == Target::Plugin {
            true => (Target::Plugin, format!("{}/{file}", manifest.folder())),
            false => (Target::Claude, file),
        };
        let words = format!("render --skill {target} --hook {name}{options} --template");
        let args = words.split(' ').map(str::to_owned);
        let args = args.chain([format!("${{CLAUDE_PLUGIN_ROOT}}/{path}")]).collect();
        extras.hook = Some(Hook { skill: name.clone(), args });
    }
    let get_program = template::wording("get-program", ());
    let shell_line = match form.agent() {
        Target::Claude if is_fixed => {
            manifest.allow_command(&command);
            // When a command fails, Claude Code calls no model, and shows the user this line.
            // In PowerShell, it allows a quoted program only if the whole line is the rule.
            let hint = (!command.contains('\'')).then(|| format!(" # {get_program}"));
            Some(claude::shell_line(&format!("{command}{}", hint.unwrap_or_default())))
        }
        Target::Gemini => Some(gemini::shell_line(&command)),
        _ => None,
    };
    let values = json!({
        "name": name,
        "command": command,
        "shell_line": shell_line,
        "is_fixed": is_fixed,
        "is_hooked": extras.hook.is_some(),
        "get_program": get_program,
        "save_request": template::wording("save-request", ()),
    });
    Ok((template::wording("live-skill", values) + "\n", extras))
}

/// The folder of the skill's file, as its command can name it on any machine.
fn location(manifest: &Manifest, root: &Root) -> Result<String, Problem> {
    match manifest.form {
        // Gemini CLI runs a command in the project's folder, and does not say where its file is.
        Target::Gemini if manifest.path.starts_with(".gemini/") => {
            Ok(format!("{}{}", if root.is_in_home() { "$HOME/" } else { "" }, manifest.folder()))
        }
        _ if !manifest.has_folder() => Err(Problem::new(
            "a live skill keeps its template beside it, and this one has no folder that it can find",
            "give it a `path` that ends in `SKILL.md`, or none",
        )),
        Target::Claude | Target::Plugin => Ok("${CLAUDE_SKILL_DIR}".to_owned()),
        _ => Ok("<SKILL_DIR>".to_owned()),
    }
}

/// Refuses a file that holds keys, since a pack has every branch's files. Also refuses an agent's
/// variables, which it never fills in where a command prints them.
fn check_files(template: &Template, pack: &Pack) -> Result<()> {
    for (name, text) in pack.texts() {
        let file = template.project_folder().join(name);
        let names = [&file, &real_path(&file)].map(|path| listing::name_of(path));
        let secret = names.iter().find_map(|name| secret::by_name(name));
        if let Some(reason) = secret
            .or_else(|| names.iter().find_map(|name| secret::by_contents(name, text.as_bytes())))
        {
            let message = format!("a live skill would ship this file, but {reason}");
            bail!(Problem::new(message, "read it with `shell()`").in_file(file.slashed()));
        }
        let start = Parts::split(text, name).map_or(0, |parts| text.len() - parts.body.len());
        if let Some((at, variable)) = variables::uses(&text[start..]).next() {
            let message = format!("nothing fills in `CLAUDE_{variable}` in a live skill");
            let problem = Problem::new(message, "`skill_dir` is the skill's folder");
            bail!(problem.at(Place::of_offset(file.slashed(), text, start + at)));
        }
    }
    Ok(())
}

/// A plugin's hooks file with these hooks, after those of its `own`.
pub(super) fn hooks_file(own: Option<&Contents>, hooks: &[Hook]) -> Result<Contents> {
    let source = own.map_or("{}".into(), |own| String::from_utf8_lossy(own.bytes()));
    let mut file: Value = json::parse(source.trim_start_matches('\u{feff}'), skill_hook::FILE)?;
    hooks.iter().try_for_each(|hook| skill_hook::add(&mut file, &hook.skill, &hook.args))?;
    let mode = own.map_or(Mode::PLAIN, |own| own.mode);
    Ok(Contents::text(serde_json::to_string_pretty(&file)? + "\n").with_mode(mode))
}

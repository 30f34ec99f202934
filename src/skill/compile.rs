//! Compiles one template for one target.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use serde_json::json;

use super::body::Body;
use super::bundle::{self, BundledFile};
use super::dialect::{claude, gemini, permission, prose, variables};
use super::facts::BuildFacts;
use super::launch::{self, Extras};
use super::manifest::Manifest;
use super::root::Root;
use super::target::{BuildTarget, Target};
use super::{codex, signature};
use crate::claude::skill_hook;
use crate::error::Problem;
use crate::ownership::Contents;
use crate::system::file::Mode;
use crate::template::{self, Template};
use crate::text;
use crate::warning::{Code, Warning};

/// The commands of Claude Code that a skill of the same name silently replaces. A plugin's skills
/// have its name as a prefix, and so replace none.
const BUILT_IN_COMMANDS: &str = "agents autocompact batch claude-api clear code-review color \
    compact config context dataviz debug deep-research doctor effort fast focus goal help hooks \
    init insights login logout loop mcp memory model output-style permissions recap rename resume \
    review routines run schedule security-review simplify skills status update-config usage verify";

pub(super) struct Skill<'a> {
    template: &'a Template,
    target: &'a BuildTarget,
    facts: &'a BuildFacts,
    pub(super) manifest: Manifest,
    /// The whole `SKILL.md` or command file.
    pub(super) text: String,
    pub(super) extras: Extras,
    pub(super) warnings: Vec<Warning>,
}

impl<'a> Skill<'a> {
    pub(super) fn compile(
        template: &'a Template,
        target: &'a BuildTarget,
        facts: &'a BuildFacts,
        root: &Root,
    ) -> Result<Self> {
        let manifest = Manifest::read(template, target, &facts.vars(target))?;
        let (text, extras, warnings) = Default::default();
        let mut skill = Self { template, target, facts, manifest, text, extras, warnings };
        for rule in skill.manifest.allowed_tools.iter().filter(|rule| !template::is_tool(rule)) {
            let (rule, hint) = (text::cited(rule), template::TOOLS_HINT);
            let message = format!("`allowed-tools` has {rule}, which is no tool; {hint}");
            skill.warnings.push(Warning::new(Code::UnknownTool, message).in_file(template.shown()));
        }
        let body;
        (body, skill.extras) = match skill.manifest.account.take() {
            Some(account) => {
                launch::compile(template, target, facts, root, &mut skill.manifest, &account)?
            }
            None => (skill.static_body()?, Extras::default()),
        };
        let text = skill.file(&body);
        skill.text = text.map_err(|error| Problem::of(&error).in_file(template.shown()))?;
        Ok(skill)
    }

    /// The template, rendered now.
    fn static_body(&mut self) -> Result<String> {
        let Self { template, target, facts, manifest, warnings, .. } = self;
        let (form, syntax) = (manifest.form, manifest.syntax);
        let variables = facts.variables(template, template.name(), target)?;
        let body = Body::render(template, variables, syntax)?;
        if manifest.origin == Some(Target::Gemini) && !syntax.is_native {
            gemini::refuse_attachments(&body)?;
        }
        let text = match form {
            Target::Claude | Target::Plugin => claude::translate(&body)?,
            Target::Agents => prose::translate(&body),
            Target::Gemini => gemini::translate(&body)?,
        };
        let Some(first_line) = text.lines().find(|line| !line.trim().is_empty()) else {
            let message = format!("the body renders to nothing for {target}");
            bail!(Problem::new(message, "give it a body").in_file(template.shown()));
        };
        if form.agent() == Target::Claude {
            let has_hint = template.front_matter().get("argument-hint").is_some();
            warnings.extend(claude::literal_argument(&body, has_hint));
            if !manifest.has_own("allowed-tools") {
                manifest.allow_tools(permission::rules(&body)?);
            }
        }
        if manifest.lacks_description() {
            manifest.description = text::shortened(first_line.trim_matches(['#', ' ']), 200).into();
            let message = "the skill has no `description`, so its first line is used";
            warnings.push(Warning::new(Code::NoDescription, message).in_file(template.shown()));
        }
        let text = match syntax.is_verbatim {
            true => format!("{}{text}", template.header.blank_lines),
            false => format!("{}\n", text.trim_start_matches('\n').trim_end()),
        };
        match manifest.origin == Some(target.like) {
            true => Ok(text),
            false => variables::translate(&body, text, form, &target.name),
        }
    }

    /// The text of the skill's file.
    fn file(&mut self, body: &str) -> Result<String> {
        let Self { template, target, manifest, warnings, .. } = self;
        let name = manifest.name.to_string();
        // A skill that is given another path has the name that its host expects.
        if manifest.path == target.path(&name) {
            manifest.name.check_loads_in(target.like)?;
            let is_built_in = BUILT_IN_COMMANDS.split(' ').any(|command| command == name);
            if is_built_in && target.like == Target::Claude && !manifest.syntax.is_native {
                let message = format!("this skill hides Claude Code's own /{name}");
                warnings.push(Warning::new(Code::HidesCommand, message).in_file(template.shown()));
            }
        }
        if manifest.origin != Some(target.like) {
            manifest.check_variables(target)?;
        }
        manifest.file(&signature::comment(template, &name), body)
    }

    /// The files beside the skill's own, by name. `users` reads one that the user has put there.
    pub(super) fn files(
        &mut self,
        bundle: &[BundledFile],
        mode: Mode,
        users: impl Fn(&str) -> Option<Vec<u8>>,
    ) -> Result<BTreeMap<String, Contents>> {
        let Self { template, target, facts, manifest, extras, .. } = self;
        let mut files = bundle::rendered(bundle, |name| {
            let name = template.name_beside(name);
            template.library.render(&name, &facts.variables(template, &name, target)?)
        })?;
        if manifest.is_manual && manifest.has_folder() && target.has_codex_settings {
            let own = files.get(codex::SETTINGS_FILE);
            let found = own.map(|own| own.bytes().into()).or_else(|| users(codex::SETTINGS_FILE));
            if found.is_none_or(|settings| codex::is_manual(&settings) != Ok(true)) {
                let settings = codex::manual_settings(own)
                    .map_err(|error| Problem::of(&error).in_file(template.shown()))?;
                files.insert(codex::SETTINGS_FILE.to_owned(), settings);
            }
        }
        if let Some((name, text)) = extras.pack.take() {
            files.insert(name, Contents::text(text).with_mode(mode));
        }
        // Claude Code loads a skill's hook if the skill is a small plugin.
        if let Some(hook) = extras.hook.take() {
            let hooks = launch::hooks_file(files.get(skill_hook::FILE), &[hook])?;
            files.insert(skill_hook::FILE.to_owned(), hooks);
            let plugin = Contents::text(format!("{}\n", json!({"name": manifest.name.as_str()})));
            files.entry(skill_hook::MANIFEST_FILE.to_owned()).or_insert(plugin);
        }
        Ok(files)
    }
}

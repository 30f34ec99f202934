//! What a template's front matter says for one target, and the file that the agent reads it from.

use std::collections::HashSet;
use std::path::Path;

use anyhow::{Context as _, Result, bail};
use clap::ValueEnum as _;
use serde_json::{Map, Value, json};

use super::body::Syntax;
use super::dialect::variables;
use super::name::Name;
use super::rules;
use super::target::{BuildTarget, Target, inner_path};
use crate::context::Vars;
use crate::error::Problem;
use crate::input::front_matter::{self, FrontMatter, Property};
use crate::input::json;
use crate::place::Place;
use crate::system::{file, listing};
use crate::template::{CLAUDE_KEYS, TARGET_KEYS, Template};
use crate::{escape, suggest, text};

/// The optional front matter keys of the Agent Skills specification.
pub(super) const PORTABLE_KEYS: [&str; 4] =
    ["allowed-tools", "license", "compatibility", "metadata"];
pub(super) const MANUAL: &str = "disable-model-invocation";
const LONGEST_DESCRIPTION: usize = 1024;
const LONGEST_COMPATIBILITY: usize = 500;
const ROUTES: [&str; 3] = ["none", "claude", "token"];
const EFFORTS: [&str; 5] = ["low", "medium", "high", "xhigh", "max"];

type Keys = Map<String, Value>;

pub(super) struct Manifest {
    pub(super) name: Name,
    pub(super) description: String,
    pub(super) allowed_tools: Vec<String>,
    /// The file's path from the output root.
    pub(super) path: String,
    /// The target whose kind of file this is. The skills of a Gemini extension are like `agents`'.
    pub(super) form: Target,
    /// The target that `verbatim` says the text was written for.
    pub(super) origin: Option<Target>,
    pub(super) syntax: Syntax,
    /// How a live skill reads the account, or `None` if the skill is not live.
    pub(super) account: Option<String>,
    /// Whether only the user may invoke the skill, and not the model.
    pub(super) is_manual: bool,
    /// The other keys that the target keeps.
    rest: Keys,
    /// The keys set for this target alone, which override the common ones.
    own: Keys,
}

impl Manifest {
    /// Fails if the target would lose a restriction.
    pub(super) fn read(template: &Template, target: &BuildTarget, vars: &Vars) -> Result<Self> {
        let vars = template.complete(vars)?;
        let (fields, problems) = template.front_matter().filled(&vars);
        problems.into_iter().next().map_or(Ok(()), Err)?;
        rules::check_values(template.front_matter(), &vars, target)?;

        let (path, form) = placement(&fields, target)?;
        let (name, mut own) = (name(template, &fields)?, Keys::new());
        for field in target.lineage().iter().filter_map(|name| fields.get(name)) {
            let wrong = || field.problem("must be a mapping", "indent `KEY: VALUE` lines under it");
            own.extend(field.value().as_object().cloned().ok_or_else(wrong)?);
        }
        own.shift_remove("path");
        let description = match fields.get("description") {
            Some(_) if own.contains_key("description") => String::new(),
            Some(field) if form == Target::Agents => text_up_to(field, LONGEST_DESCRIPTION)?,
            field => field.map_or(Ok(String::new()), Property::text)?,
        };
        let mut rest = kept(&fields, &own, target, form)?;
        let tools = rest.shift_remove("allowed-tools").unwrap_or_default();
        let account = take_account(&fields, &mut own).map_err(|at| at.in_file(template.shown()))?;
        let (is_verbatim, origin) = verbatim(&fields)?;
        let setting = |key| own.get(key).or_else(|| fields.get(key).map(Property::value));
        let shell = setting("shell").and_then(Value::as_str).unwrap_or_default();
        let is_native = origin.map(Target::agent) == Some(target.like.agent());
        let is_powershell = shell.eq_ignore_ascii_case("powershell");
        Ok(Self {
            allowed_tools: json::items(&tools).iter().map(json::as_text).collect(),
            path: path.unwrap_or_else(|| target.path(name.as_str())),
            syntax: Syntax { is_verbatim, is_native, is_powershell },
            is_manual: setting(MANUAL).is_some_and(is_on),
            name,
            description,
            form,
            origin,
            account,
            rest,
            own,
        })
    }

    pub(super) fn folder(&self) -> &str {
        self.path.rsplit_once('/').map_or(".", |(folder, _)| folder)
    }

    /// Whether the file is a `SKILL.md`, beside which other files can go.
    pub(super) fn has_folder(&self) -> bool {
        Path::new(&self.path).ends_with(Template::SKILL_FILE)
    }

    pub(super) fn has_own(&self, key: &str) -> bool {
        self.own.contains_key(key)
    }

    /// The value that the file gets for an optional key.
    pub(super) fn get(&self, key: &str) -> &Value {
        self.own.get(key).or(self.rest.get(key)).unwrap_or_default()
    }

    pub(super) fn lacks_description(&self) -> bool {
        self.description.is_empty() && !self.has_own("description")
    }

    /// Adds the rules that are not yet in `allowed-tools`.
    pub(super) fn allow_tools(&mut self, rules: Vec<String>) {
        let mut known: HashSet<_> = self.allowed_tools.iter().cloned().collect();
        self.allowed_tools.extend(rules.into_iter().filter(|rule| known.insert(rule.clone())));
    }

    /// Allows a live skill's own command, whatever else the template allows.
    pub(super) fn allow_command(&mut self, command: &str) {
        // On Windows without Git Bash, Claude Code runs it in PowerShell.
        let added = ["Bash", "PowerShell"].map(|tool| format!("{tool}({command})"));
        match self.own.get_mut("allowed-tools") {
            None => self.allow_tools(added.into()),
            Some(Value::Array(rules)) => drop(rules.splice(..0, added.map(Value::from))),
            Some(Value::String(rules)) => *rules = format!("{}, {rules}", added.join(", ")),
            Some(nothing) => *nothing = json!(added),
        }
    }

    /// Drops each rule that holds a variable which the target leaves unfilled, as it could match
    /// nothing that was meant. Such a variable in a restriction is an error.
    pub(super) fn check_variables(&mut self, target: &BuildTarget) -> Result<(), Problem> {
        self.allowed_tools.retain(|rule| variables::unfilled(rule, self.form).next().is_none());
        for key in ["hooks", "disallowed-tools"] {
            let value = self.get(key).to_string();
            if let Some((_, name)) = variables::unfilled(&value, self.form).next() {
                return Err(variables::refusal(name, &target.name).about(text::cited(key)));
            }
        }
        Ok(())
    }

    /// The text of the whole file, with `comment` near its top.
    pub(super) fn file(&self, comment: &str, body: &str) -> Result<String> {
        let is_command = self.form == Target::Gemini;
        let tools = match &self.allowed_tools[..] {
            [] => None,
            tools if self.form == Target::Agents => Some(json!(tools.join(" "))),
            tools => Some(json!(tools)),
        };
        let mut keys = Keys::new();
        keys.extend((!is_command).then(|| ("name".into(), self.name.as_str().into())));
        keys.insert("description".into(), self.description.as_str().into());
        keys.extend(tools.map(|tools| ("allowed-tools".into(), tools)));
        keys.extend(self.rest.clone().into_iter().chain(self.own.clone()));
        // An override with no value takes the key away.
        keys.retain(|_, value| !value.is_null());
        if is_command {
            keys.insert("prompt".into(), body.into());
            let no_null = Problem::new("TOML has no empty value", "give each key a value");
            let command = toml::to_string(&keys).context(no_null)?;
            return Ok(format!("# {}\n{command}", escape::single_line(comment)));
        }
        if let Some((key, _)) = keys.iter().find(|(_, value)| value.to_string().contains("---")) {
            let message =
                format!("`{key}` holds `---`, which agents take for the end of the front matter");
            bail!(Problem::new(message, "use `—` or `--` instead"));
        }
        front_matter::write(Some(&comment.replace("---", "-")), &keys, body)
    }
}

/// The `path` under the target's own key, which no other inherits, and the form of a file there.
fn placement(fields: &FrontMatter, target: &BuildTarget) -> Result<(Option<String>, Target)> {
    let field = fields.get(&target.name).filter(|field| !field.value()["path"].is_null());
    let Some(field) = field else { return Ok((None, target.like)) };
    let path = inner_path(field.value()["path"].as_str().unwrap_or_default())
        .map_err(|problem| problem.at(field.place()))?;
    let is_skill = Path::new(&path).ends_with(Template::SKILL_FILE);
    let form = if is_skill && target.like == Target::Gemini { Target::Agents } else { target.like };
    let ending = if form == Target::Gemini { ".toml" } else { ".md" };
    if !path.to_lowercase().ends_with(ending) {
        let hint = format!("name the file itself, which ends in `{ending}`");
        bail!(field.problem("has a `path` that its agent would not load", hint));
    }
    Ok((Some(path), form))
}

fn name(template: &Template, fields: &FrontMatter) -> Result<Name, Problem> {
    let (typed, place) = match fields.get("name") {
        Some(field) => (field.text()?, field.place()),
        None if template.skill_folder() == Some("") => {
            let folder = file::real_path(&Path::new(".").join(template.project_folder()));
            (listing::name_of(&folder), Place::whole(template.shown()))
        }
        None => (template.stem().to_owned(), Place::whole(template.shown())),
    };
    typed.parse().map_err(|problem: Problem| problem.at(place))
}

/// The optional keys that the target writes out. It may drop no restriction that `own` has not lifted.
fn kept(fields: &FrontMatter, own: &Keys, target: &BuildTarget, form: Target) -> Result<Keys> {
    let (mut kept, is_command) = (Keys::new(), form == Target::Gemini);
    for key in optional_keys().chain(target.keep.iter().map(String::as_str)) {
        let Some(field) = fields.get(key) else { continue };
        let is_known =
            form.agent() == Target::Claude || !is_command && PORTABLE_KEYS.contains(&key);
        if is_known || target.keep.iter().any(|kept| kept == key) {
            kept.insert(key.to_owned(), value(key, field)?);
            continue;
        } else if key == "version" && !is_command {
            let metadata = kept.entry("metadata").or_insert(json!({}));
            if metadata[key].is_null() {
                metadata[key] = field.text()?.into();
            }
        }
        let is_empty = [json!(""), json!([]), json!({})].contains(field.value());
        // No model starts a command, but any user can.
        let is_restriction = match key {
            _ if own.contains_key(key) => false,
            MANUAL => field.flag()? && !is_command && !target.has_codex_settings,
            "user-invocable" => !field.flag()? && is_command,
            "paths" => !is_empty && !is_command,
            "disallowed-tools" | "hooks" | "agent" => !is_empty,
            _ => false,
        };
        if is_restriction {
            let hint = format!(
                "leave it out with `targets:`, or lift the restriction with `{target}: {{{key}: null}}`; \
                 if its agent honours the key, list that under `keep` in `[target.{target}]`"
            );
            let how = format!("restricts the skill, and the `{target}` target cannot hold that");
            bail!(field.problem(how, hint));
        }
    }
    Ok(kept)
}

/// Reads `live` and `account`. These two keys are ours, so no agent is given them.
fn take_account(fields: &FrontMatter, own: &mut Keys) -> Result<Option<String>, Problem> {
    let is_live = fields.get("live").map_or(Ok(false), Property::flag)?;
    let is_live = own.shift_remove("live").map_or(is_live, |own| is_on(&own));
    let common = fields.get("account").map(|field| field.value().clone());
    let account = own.shift_remove("account").or(common).unwrap_or_default();
    let route = json::as_text(&account).to_lowercase();
    match account {
        Value::Null => Ok(is_live.then(|| "none".to_owned())),
        _ if !is_live && fields.get("live").is_none() => {
            Err(Problem::new("only a live skill reads an `account`", "add `live: true`"))
        }
        _ if ROUTES.contains(&&*route) => Ok(is_live.then_some(route)),
        _ => Err(Problem::new("`account` names no route", suggest::hint(&route, &ROUTES))),
    }
}

/// Whether `verbatim` is on, and the target that it says the text was written for.
fn verbatim(fields: &FrontMatter) -> Result<(bool, Option<Target>), Problem> {
    let Some(field) = fields.get("verbatim") else { return Ok((false, None)) };
    if let Ok(flag) = field.flag() {
        return Ok((flag, None));
    }
    let wrong =
        |_| field.problem("must be `true` or a built-in target", "write `verbatim: claude`");
    Ok((true, Some(Target::from_str(&field.text()?, true).map_err(wrong)?)))
}

/// The keys, other than `name` and `description`, that some target is given.
pub(super) fn optional_keys<'a>() -> impl Iterator<Item = &'a str> {
    ["argument-hint"].into_iter().chain(PORTABLE_KEYS).chain(["version"]).chain(CLAUDE_KEYS)
}

/// Whether the front matter keeps the model from starting the skill, for any target.
pub(crate) fn is_manual(fields: &FrontMatter) -> bool {
    let own = TARGET_KEYS.iter().filter_map(|key| fields.get(key)?.value().get(MANUAL));
    own.chain(fields.get(MANUAL).map(Property::value)).any(is_on)
}

fn is_on(flag: &Value) -> bool {
    let text = flag.to_string().trim_matches('"').to_lowercase();
    !["false", "no", "off", "null"].contains(&text.as_str())
}

/// The value to write for one of the [`optional_keys`].
pub(super) fn value(key: &str, field: &Property) -> Result<Value, Problem> {
    Ok(match key {
        "allowed-tools" | "arguments" => field.words()?.into(),
        "argument-hint" | "license" => field.text()?.into(),
        "compatibility" => text_up_to(field, LONGEST_COMPATIBILITY)?.into(),
        "metadata" => metadata(field)?,
        MANUAL | "user-invocable" | "background" => field.flag()?.into(),
        "effort" if !field.value().is_u64() => one_of(field, &EFFORTS)?,
        "shell" => one_of(field, &["bash", "powershell"])?,
        "hooks" => field.data().clone(),
        _ => field.value().clone(),
    })
}

fn one_of(field: &Property, choices: &[&str]) -> Result<Value, Problem> {
    let typed = field.text()?;
    if !choices.iter().any(|choice| choice.eq_ignore_ascii_case(&typed)) {
        let how = format!("cannot be {}", text::cited(&typed));
        return Err(field.problem(how, suggest::hint(&typed, choices)));
    }
    Ok(field.value().clone())
}

fn text_up_to(field: &Property, limit: usize) -> Result<String, Problem> {
    let text = field.text()?;
    let length = text.chars().count();
    if length > limit {
        let how =
            format!("has {length} characters, and the Agent Skills specification allows {limit}");
        return Err(field.problem(how, "shorten it, and move the details into the body"));
    }
    Ok(text)
}

/// The specification allows only strings as values, so numbers and booleans become strings.
fn metadata(field: &Property) -> Result<Value, Problem> {
    let entry = |(key, value): (&String, &Value)| {
        let is_scalar = value.is_string() || value.is_boolean() || value.is_number();
        is_scalar.then(|| (key.clone(), json::as_text(value)))
    };
    let map = field.value().as_object().filter(|map| !map.is_empty());
    map.and_then(|map| map.iter().map(entry).collect()).ok_or_else(|| {
        field.problem("must map names to text", "indent a line of `NAME: TEXT` under it for each")
    })
}

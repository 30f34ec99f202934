//! Turns one skill or command into a template, and proves the template by building it.

use std::collections::BTreeMap;

use anyhow::{Result, bail};
use clap::ValueEnum as _;
use serde_json::{Value, json};

use super::jinja;
use super::source::{Kind, Source};
use crate::context::Vars;
use crate::error::Problem;
use crate::input::front_matter::loose::{self, Entry};
use crate::input::front_matter::{self, FrontMatter, Property};
use crate::place::Place;
use crate::skill::compile::Skill;
use crate::skill::facts::BuildFacts;
use crate::skill::manifest::{self, MANUAL, PORTABLE_KEYS};
use crate::skill::name::Name;
use crate::skill::root::Root;
use crate::skill::target::{BuildTarget, Target};
use crate::skill::{codex, signature};
use crate::system::file::Slashed as _;
use crate::template::{self, Library, Template, literal};
use crate::{escape, ownership, text};

pub(super) struct Draft<'a> {
    source: &'a Source,
    entries: Vec<Entry>,
    /// All that follows the front matter, or a Gemini command's `prompt`.
    body: String,
    /// The valid name that is nearest to what the source's agent calls it.
    pub(super) wanted: Name,
    /// Whether only the user may start the source, whatever its front matter says.
    is_manual: bool,
}

impl<'a> Draft<'a> {
    pub(super) fn read(source: &'a Source, text: &str) -> Result<Self> {
        let file = source.path.slashed();
        let (mut entries, body) = split(text, source.kind, &file)?;
        // Claude Code goes by a skill's folder, and the others by its `name`.
        let own = stated_name(&entries).filter(|_| source.origin == Target::Agents);
        let Some(wanted) = own.iter().chain([&source.command]).find_map(|name| Name::nearest(name))
        else {
            bail!(Problem::new("its name has no letter or digit", "rename it").in_file(file));
        };
        // Agents describe such a source by its first line too.
        if get(&entries, "description").is_none() {
            let mut lines = body.lines().map(|line| line.trim_matches(['#', '-', ' ', '\t']));
            let first = lines.find(|line| !line.is_empty()).unwrap_or(wanted.as_str());
            let description = text::shortened(&first.replace("---", "—"), 200).into_owned();
            entries.retain(|entry| entry.property.key() != "description");
            entries.extend(entries_of(&json!({"description": description}))?);
        }
        // Codex's settings count even if git ignores them, so that they are not imported.
        let settings = ownership::read(&source.path.with_file_name(codex::SETTINGS_FILE));
        let is_manual = match settings.filter(|_| source.kind == Kind::Skill) {
            Some(settings) => codex::is_manual(&settings).map_err(|error| error.in_file(file))?,
            None => source.kind == Kind::GeminiCommand,
        };
        Ok(Self { source, entries, body, wanted, is_manual })
    }

    /// Makes a template that builds back to the source's body, byte for byte. With it come the
    /// targets that cannot hold the source, and why.
    pub(super) fn template(
        &self,
        library: &Library,
        name: &Name,
        has_files: bool,
    ) -> Result<(String, BTreeMap<Target, String>), Problem> {
        let (origin, facts) = (self.source.origin, BuildFacts::new(None, Vars::default()));
        let build = |template: &Template, target: Target| -> Result<_> {
            Ok(Skill::compile(template, &target.into(), &facts, &Root::at("".as_ref()))?.text)
        };
        let attempt = |body: String| -> Result<_> {
            let [calls, quoted] = [&body, &self.body].map(|text| text.matches("{{ shell(").count());
            let yaml = self.yaml(name, calls > quoted);
            let text = format!("---\n{yaml}---\n{body}");
            let template = Template::new(library.clone(), "draft.md".into(), &text)?;
            if split(&build(&template, origin)?, self.source.kind, "")?.1 != self.body {
                let hint = "look for an unusual character, and remove it";
                bail!(Problem::new("its body cannot be written as a template", hint));
            }
            Ok((template, yaml, body))
        };
        let names = get(&self.entries, "arguments").map(template::argument_names);
        let names = names.and_then(Result::ok).unwrap_or_default();
        let portable = attempt(match origin.agent() {
            _ if self.source.kind == Kind::GeminiCommand => jinja::from_gemini(&self.body),
            Target::Claude => jinja::from_claude(&self.body, &names),
            _ => literal(&self.body),
        });
        // What has no portable form, such as the request inside a command, stays in the agent's syntax.
        let obstacle = portable.as_ref().err().map(|error| Problem::of(error).message);
        let (template, mut yaml, body) =
            portable.or_else(|_| attempt(literal(&self.body))).map_err(|error| {
                let Problem { message, hint, .. } = Problem::of(&error);
                Problem::new(message, hint).in_file(self.source.path.slashed())
            })?;

        let (mut targets, mut left_out) = (Vec::new(), BTreeMap::new());
        for &target in Target::value_variants() {
            let loses_files = has_files && left_out.contains_key(&Target::Agents);
            let reason = match &obstacle {
                _ if target == origin => None,
                // `claude` in `targets` stands for `plugin` too.
                _ if target == Target::Plugin => continue,
                Some(obstacle) if target != origin.agent() => Some(obstacle.clone()),
                _ if target == Target::Gemini && loses_files => {
                    Some("a command has no folder for the skill's files".into())
                }
                _ => build(&template, target).err().map(|error| Problem::of(&error).message),
            };
            match reason.map(|reason| escape::single_line(&reason).into_owned()) {
                Some(reason) => {
                    yaml += &format!("# Not for {target}: {reason}\n");
                    left_out.insert(target, reason);
                }
                None => targets.push(target.to_string()),
            }
        }
        if !left_out.is_empty() {
            yaml += &format!("targets: [{}]\n", targets.join(", "));
        }
        Ok((format!("---\n{yaml}---\n{body}"), left_out))
    }

    /// The template's front matter. `has_commands` says that the body calls `shell()`.
    fn yaml(&self, name: &Name, has_commands: bool) -> String {
        let (origin, mut common) = (self.source.origin, format!("name: {name}\n"));
        // The keys that are for one target alone.
        let mut own = BTreeMap::from([(origin, self.identity(name))]);
        let mut add = |target, yaml: &str| own.entry(target).or_default().push_str(yaml);
        for entry in self.entries.iter().filter(|entry| entry.property.key() != "name") {
            let key = entry.property.key();
            if self.round_trips(&entry.property) && !(has_commands && key == "allowed-tools") {
                common += &entry.yaml;
            } else if let Some(yaml) = self.shared(entry) {
                common += &yaml;
                let alias = format!("{key}: *{key} # The value above, exactly as written.\n");
                add(origin.agent(), &alias);
            } else {
                add(origin.agent(), &entry.yaml);
            }
        }
        let lacks = |key| self.entries.iter().all(|entry| entry.property.key() != key);
        // A flag that a build cannot read, such as `1`, stays as it is only for the source's agent.
        let is_unclear = |flag: &Property| flag.flag().is_err() && *flag.value() != 0;
        let is_implied = lacks(MANUAL) && self.is_manual;
        if is_implied || get(&self.entries, MANUAL).is_some_and(is_unclear) {
            common += &format!("{MANUAL}: true\n");
        }
        if is_implied && origin == Target::Plugin {
            add(origin, &format!("{MANUAL}: null # Here it holds for Codex alone.\n"));
        }
        if has_commands && lacks("allowed-tools") {
            let line = "allowed-tools: null # Without this line, a build allows each command.\n";
            add(Target::Claude, line);
        }
        common += &format!("verbatim: {origin}\n");
        for (target, keys) in own.iter().filter(|(_, keys)| !keys.is_empty()) {
            common += &format!("{target}:\n{}", textwrap::indent(keys, "  "));
        }
        // The template is the user's to edit, so it must not say that it was generated.
        let is_signature = |line: &str| {
            let signatures = [signature::BUILT, signature::INSTALLED];
            signatures.iter().any(|words| signature::find(line.trim_start(), words).is_some())
        };
        common.split_inclusive('\n').filter(|line| !is_signature(line)).collect()
    }

    /// The keys that give the source the `path` and the `name` that its agent knows it by.
    fn identity(&self, name: &Name) -> String {
        let Source { kind, origin, command, path_in_pack, .. } = self.source;
        let (target, is_renamed) = (BuildTarget::from(*origin), *name != self.wanted);
        // A Claude command becomes a skill, which answers to its `name` as well as to its folder's.
        let (path, alias) = match (path_in_pack, kind) {
            (None, _) if is_renamed => (None, None),
            (None, Kind::ClaudeCommand) => (None, Some(command.clone())),
            (None, _) => (Some(target.path(command)), None),
            (path, _) => (path.clone(), None),
        };
        let path = path.filter(|path| *path != target.path(name.as_str()));
        let alias = match stated_name(&self.entries).or(alias) {
            Some(_) if is_renamed && *origin == Target::Agents => None,
            Some(alias) => (alias != name.as_str()).then(|| escape::quoted(&alias)),
            None => (path.is_some() && *kind != Kind::GeminiCommand).then(|| "null".to_owned()),
        };
        let path = path.map(|path| format!("path: {}\n", escape::quoted(&path)));
        path.into_iter().chain(alias.map(|alias| format!("name: {alias}\n"))).collect()
    }

    /// The value that a build would write for the key, if it knows the key and takes the value.
    fn built(&self, property: &Property) -> Option<Value> {
        let is_known = manifest::optional_keys().any(|key| key == property.key());
        let value = manifest::value(property.key(), property).ok();
        value.filter(|_| is_known && self.source.kind != Kind::GeminiCommand)
    }

    /// Whether a build would write the same value back.
    fn round_trips(&self, property: &Property) -> bool {
        let (key, is_claude) = (property.key(), self.source.origin.agent() == Target::Claude);
        match (key, self.built(property)) {
            ("description", _) => property.text().is_ok(),
            _ if !is_claude && (key == "allowed-tools" || !PORTABLE_KEYS.contains(&key)) => false,
            (_, None) => false,
            ("arguments", _) => template::argument_names(property).is_ok(),
            // These may be spelt another way, as `yes` is `true` and the hint `[file]` is text.
            ("argument-hint" | MANUAL | "user-invocable", _) => true,
            (_, Some(value)) => [property.value(), property.data()].contains(&&value),
        }
    }

    /// Gives the entry with a YAML anchor on its value, if other targets take that value too. The
    /// original target refers to the anchor, so the value keeps its spelling and is edited in one
    /// place.
    fn shared(&self, Entry { property, yaml }: &Entry) -> Option<String> {
        let key = property.key();
        self.built(property).filter(|_| key != "arguments")?;
        let anchor = |line: &str| match line.strip_prefix(&format!("{key}:")) {
            Some(value) => format!("{key}: &{key}{value}"),
            None => line.to_owned(),
        };
        let anchored: String = yaml.split_inclusive('\n').map(anchor).collect();
        // A value that has an anchor already cannot take a second one, and an anchor needs an alias.
        let read = FrontMatter::from_yaml(&format!("{anchored}alias: *{key}"), "").ok()?;
        (anchored != *yaml && read.get(key)?.value() == property.value()).then_some(anchored)
    }
}

/// The keys and the body of a skill or a command, whichever agent it was written for.
fn split(text: &str, kind: Kind, file: &str) -> Result<(Vec<Entry>, String)> {
    if kind != Kind::GeminiCommand {
        let (entries, body) = loose::read(text, file)?;
        return Ok((entries, body.into()));
    }
    let mut keys: serde_json::Map<String, Value> = toml::from_str(text).map_err(|error| {
        let offset = error.span().map_or(0, |span| span.start);
        let message = format!("this is not valid TOML: {}", error.message());
        Problem::new(message, "correct it, as Gemini CLI cannot read it either")
            .at(Place::of_offset(file, text, text.floor_char_boundary(offset)))
    })?;
    let Some(Value::String(body)) = keys.shift_remove("prompt") else {
        bail!(Problem::new("it has no `prompt`", "a command needs one, as text").in_file(file));
    };
    Ok((entries_of(&keys.into())?, body))
}

fn entries_of(keys: &Value) -> Result<Vec<Entry>> {
    Ok(loose::read(&front_matter::write(None, keys, "")?, "")?.0)
}

/// Agents know a key only in its exact spelling.
fn get<'a>(entries: &'a [Entry], key: &str) -> Option<&'a Property> {
    let mut properties = entries.iter().map(|entry| &entry.property);
    properties.find(|property| property.key() == key && !property.value().is_null())
}

fn stated_name(entries: &[Entry]) -> Option<String> {
    get(entries, "name")?.text().ok()
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    /// Bodies of these `pieces`, and of text that is hard on Jinja but means nothing to an agent.
    fn mixtures(pieces: &[&'static str]) -> impl Iterator<Item = String> {
        let plain = ["a", "é", " ", "  ", "\t", "\n", "\n", "\n\n", "\"", "'", "\\n", "-", "%"];
        let signs = ["{", "}", "{{", "}}", "{%", "%}", "{#", "#}", "${{ x }}", "${#a[@]}"];
        let tags = ["{% raw %}", "{% endraw %}", "{%- endraw -%}"];
        let lines = ["\n```\n", "\n~~~sh\n", "\n---\n", "\n<<<<<<< a\n"];
        let all = [&plain[..], &signs, &tags, &lines, pieces].concat();
        let mut random = fastrand::Rng::with_seed(13);
        (0..500)
            .map(move |_| (0..random.usize(1..14)).map(|_| *random.choice(&all).unwrap()).collect())
    }

    /// This succeeds only if the template builds back to the same body.
    fn convert(path: &str, text: &str) -> Result<String> {
        let source = Source::new(Path::new(path), Path::new("")).unwrap();
        let draft = Draft::read(&source, text)?;
        Ok(draft.template(&Library::open(Path::new("."))?, &draft.wanted, false)?.0)
    }

    #[test]
    fn a_skill_comes_back_as_it_was_and_is_portable() {
        let arguments = ["$ARGUMENTS", "$ARGUMENTS[1]", "$0 ", "$from ", "$my-arg "];
        let dollars = ["$1.50", "$HOME", r"\$1", r"\$ARGUMENTS", r"\$from "];
        let commands = [" !`git log -1 `", r#" !`echo "a\b" '{{ c }}'`"#, "\n```!\nls\npwd\n```\n"];
        for body in mixtures(&[&arguments[..], &dollars, &commands].concat()) {
            let source = format!("---\narguments: [from, my-arg]\n---\n\nStart {body}");
            let template = convert("a.md", &source).expect(&source);
            assert!(!template.contains("Not for agents"), "{template}");
        }
    }

    #[test]
    fn a_gemini_command_comes_back_as_it_was() {
        for body in mixtures(&["{{args}}", "$1", "@{a}", "!{", " !{echo ${HOME} \"a\"}"]) {
            let source = toml::to_string(&json!({"prompt": format!("{body}end")})).unwrap();
            convert("a.toml", &source).expect(&source);
        }
    }

    #[test]
    fn fuzz_import() {
        let samples = [
            "---\nname: a\nargument-hint: [a] [b]\narguments: x y\n---\nDo $ARGUMENTS[1], $x, \\$1 and $2/mo: !`ls`\n",
            "# Go\n```yaml\nrun: ${{ a }} $1\n```\n{$ARGUMENTS} {# b\n```!\ndate\n```\n",
            "description = \"D\"\nprompt = \"\"\"\nSee {{args}} @{a b.md} !{ls {a,b}}\n\"\"\"\n",
        ];
        crate::testing::fuzz(samples, |text| {
            convert("a.toml", text).or_else(|_| convert("a.md", text)).is_ok()
        });
    }
}

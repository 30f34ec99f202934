use std::path::Path;
use std::{env, fs};

use minijinja::machinery::Instruction::{Emit, LoadConst};
use minijinja::machinery::get_compiled_template;
use minijinja::syntax::SyntaxConfig;
use minijinja::value::ValueKind;
use minijinja::{Environment, Value};

/// The program's own rule for lines, applied to the built-in prompt ahead of time.
#[path = "src/template"]
#[expect(dead_code, reason = "the program uses the rest of these files")]
mod template {
    mod edits;
    mod lines;
    mod piece;

    use std::fs;
    use std::path::Path;

    use self::edits::Edits;
    use self::piece::Role;

    /// The file as Jinja, with no blocks, with macros for `set` blocks, and with each include
    /// replaced by the file that it names.
    pub(super) fn flatten(path: &Path) -> Option<String> {
        let source = fs::read_to_string(path).ok()?;
        let (mut for_lines, mut edits) = (Edits::default(), Edits::default());
        lines::add_edits(&source, &piece::pieces(&source), &mut for_lines);
        // Each of our files ends its own last line.
        let jinja = lines::without_line_ends(&for_lines.apply(&source));
        let mut assignments = Vec::new();
        for tag in piece::pieces(&jinja) {
            match (tag.keyword, tag.text.split('"').nth(1)) {
                (Some("block" | "endblock"), _) => edits.replace(tag.range, ""),
                (Some("include"), Some(name)) => {
                    let included = match name.strip_prefix("builtin/") {
                        Some(name) => Path::new("templates/wording").join(name),
                        None => path.with_file_name(name),
                    };
                    edits.replace(tag.range, &flatten(&included)?);
                }
                // Jinja does not export the argument of the instruction that starts a `set` block.
                (Some("set"), _) if tag.role() == Some(Role::Opens) => {
                    let words = Vec::from_iter(tag.text.split_whitespace());
                    let ["{%", "set", name, "%}"] = words[..] else {
                        panic!("the built-in prompt cannot have `{}`", tag.text);
                    };
                    assignments.push(format!("{{% endmacro %}}{{% set {name} = {name}() %}}"));
                    edits.replace(tag.range, &format!("{{% macro {name}() %}}"));
                }
                (Some("endset"), _) if tag.signs() == [None, None] => {
                    edits.replace(tag.range, &assignments.pop()?)
                }
                _ => {}
            }
        }
        Some(edits.apply(&jinja))
    }
}

/// A Rust block that adds the template's instructions to `code`.
fn compile(jinja: &str) -> Result<String, minijinja::Error> {
    let mut engine = Environment::empty();
    engine.set_syntax(SyntaxConfig::builder().keep_trailing_newline(true).build()?);
    let template = engine.template_from_str(jinja)?;
    let instructions = &get_compiled_template(&template).instructions;
    let mut calls = String::new();
    let mut steps = (0..).map_while(|index| instructions.get(index)).peekable();
    while let Some(step) = steps.next() {
        let step = match (step, steps.peek()) {
            // An `if` with no `else` gives a private kind of undefined, which prints as nothing.
            (LoadConst(value), Some(Emit)) if value.is_undefined() => {
                format!("LoadConst({})", constant(&"".into()))
            }
            (LoadConst(value), _) => format!("LoadConst({})", constant(value)),
            // The `Debug` form of every other instruction is Rust already.
            _ => format!("{step:?}"),
        };
        calls += &format!("add(&mut code, Instruction::{step});\n");
    }
    Ok(format!("{{\n{calls}}}"))
}

/// A Rust expression that gives this value.
fn constant(value: &Value) -> String {
    let literal = match value.kind() {
        ValueKind::None => "()".to_owned(),
        ValueKind::Bool => value.is_true().to_string(),
        ValueKind::Number => value.to_string(),
        ValueKind::String => format!("{:?}", value.to_string()),
        ValueKind::Seq => {
            let items = value.try_iter().into_iter().flatten().map(|item| constant(&item));
            format!("Vec::<Value>::from([{}])", Vec::from_iter(items).join(", "))
        }
        kind => panic!("the built-in prompt cannot have a constant of the kind `{kind}`"),
    };
    format!("Value::from({literal})")
}

#[expect(clippy::disallowed_methods, reason = "Cargo runs the script again if it is cut short")]
fn main() {
    // Cargo cannot see that `include_dir!` depends on which files there are.
    println!("cargo::rerun-if-changed=templates");

    // The limits on nesting need the 8 MiB of stack that Linux and macOS give, and Windows gives 1.
    let target = env::var("TARGET").unwrap_or_default();
    if target.contains("-windows-") {
        let flag = if target.ends_with("msvc") { "/STACK:" } else { "-Wl,--stack," };
        println!("cargo::rustc-link-arg={flag}{}", 8 << 20);
    }

    // Compiling the built-in prompt at each start would take a fifth of a render.
    let prompt = template::flatten(Path::new("templates/schedule/schedule.md"));
    let code = compile(&prompt.expect("the prompt can be read")).expect("the prompt is valid");
    let folder = env::var_os("OUT_DIR").expect("Cargo names the folder");
    fs::write(Path::new(&folder).join("schedule.rs"), code).expect("Cargo's folder can be written");
}

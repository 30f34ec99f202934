use std::path::Path;
use std::{env, fs};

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

    /// Few prompts show these, so they are compiled only when one does.
    const RARE: [&str; 2] = ["sections/_hand_off.md", "sections/_sign_in.md"];

    /// The file as Jinja, with no blocks, and with each include replaced by the file that it names.
    pub(super) fn flatten(path: &Path) -> Option<String> {
        let source = fs::read_to_string(path).ok()?;
        let (mut for_lines, mut edits) = (Edits::default(), Edits::default());
        lines::add_edits(&source, &piece::pieces(&source), &mut for_lines);
        // Each of our files ends its own last line.
        let jinja = lines::without_line_ends(&for_lines.apply(&source));
        for tag in piece::pieces(&jinja) {
            match (tag.keyword, tag.text.split('"').nth(1)) {
                (Some("block" | "endblock"), _) => edits.replace(tag.range, ""),
                (Some("include"), Some(name)) if !RARE.contains(&name) => {
                    let included = match name.strip_prefix("builtin/") {
                        Some(name) => Path::new("templates/wording").join(name),
                        None => path.with_file_name(name),
                    };
                    edits.replace(tag.range, &flatten(&included)?);
                }
                _ => {}
            }
        }
        Some(edits.apply(&jinja))
    }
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

    // Preparing a dozen files and as many blocks at each start would add a tenth to a render.
    let prompt = template::flatten(Path::new("templates/schedule/schedule.md"));
    let folder = env::var_os("OUT_DIR").expect("Cargo names the folder");
    fs::write(Path::new(&folder).join("schedule.j2"), prompt.expect("the prompt can be read"))
        .expect("Cargo's folder can be written");
}

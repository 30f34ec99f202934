//! The README's examples run as shown, and the manual's links lead somewhere.

use std::fs;
use std::path::{Path, PathBuf};

use crate::help::commands_in;
use crate::support::Sandbox;

#[cfg(unix)]
const README: &str = include_str!("../../README.md");

#[cfg(unix)]
fn blocks(language: &str) -> impl Iterator<Item = &'static str> {
    let fenced = README.split("```").skip(1).step_by(2);
    fenced.filter_map(move |block| block.strip_prefix(language)?.strip_prefix('\n'))
}

/// `…` stands for any text.
#[cfg(unix)]
fn fits(output: &str, shown: &str) -> bool {
    match shown.split_once('…') {
        None => output == shown,
        Some((start, rest)) => output.strip_prefix(start).is_some_and(|output| {
            output.char_indices().any(|(index, _)| fits(&output[index..], rest))
        }),
    }
}

#[test]
#[cfg(unix)]
fn the_readmes_examples_print_what_it_shows() {
    let sandbox = Sandbox::new().with_program("sh");
    let run = |line| sandbox.program("sh -c").arg(line).run().exits(0).stdout;
    let first = blocks("sh").flat_map(str::lines).find(|line| line.starts_with("schedule-prompt"));
    assert!(run(first.unwrap()).starts_with(r#"[{"type":"text","text":"#));

    for (path, text) in ["routines/triage.md", "live/review.md"].into_iter().zip(blocks("markdown"))
    {
        sandbox.write(path, text);
    }
    sandbox.write("~/.claude/skills/review/SKILL.md", "Review $ARGUMENTS by checklist.md.");
    sandbox.write("~/.claude/skills/review/checklist.md", "Are there tests?");
    let examples: Vec<_> = blocks("console").flat_map(|block| block.split("$ ").skip(1)).collect();
    assert!(!examples.is_empty());
    for example in examples {
        let (line, shown) = example.split_once('\n').unwrap();
        let output = run(line);
        assert!(fits(&output, shown), "$ {line}\n{output}");
    }
}

#[test]
fn the_manual_has_every_command_in_the_groups_of_the_help() {
    let help = Sandbox::new().run("--help").text();
    let page = include_str!("../../docs/commands.md");
    let rows = Vec::from_iter(page.lines().filter_map(|row| row.split_once("| `")));
    let names = rows.iter().map(|(_, rest)| rest.split('`').next().unwrap());
    assert!(names.chain(["help"]).eq(commands_in(&help)));
    for (group, rest) in rows.iter().filter(|(group, _)| *group != "| ") {
        let (heading, first) = (group.trim_matches(['|', ' ']), rest.split('`').next().unwrap());
        assert!(help.contains(&format!("\n{heading}:\n  {first} ")), "{heading}");
    }
}

#[test]
fn every_link_leads_to_a_file_and_a_heading() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = fs::read_dir(root.join("docs")).unwrap().map(|entry| entry.unwrap().path());
    let pages: Vec<PathBuf> = docs.chain([root.join("README.md")]).collect();
    for page in &pages {
        let text = fs::read_to_string(page).unwrap();
        let links = text.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, anchor) = link.split_once('#').unwrap_or((link, ""));
            let target = if file.is_empty() { page.clone() } else { page.with_file_name(file) };
            assert!(target.exists(), "{link} in {page:?}");
            assert!(
                anchor.is_empty() || anchors(&target).contains(&anchor.to_owned()),
                "{link} in {page:?}"
            );
        }
    }
}

fn anchors(page: &Path) -> Vec<String> {
    let text = fs::read_to_string(page).unwrap();
    let headings = text.lines().filter(|line| line.starts_with('#'));
    let words = |line: &str| line.replace(|c: char| !c.is_alphanumeric() && !" -".contains(c), "");
    headings.map(|line| words(line).trim().to_lowercase().replace(' ', "-")).collect()
}

//! A prompt split at the marks of `role()`, `media()` and `cache_point()`, into turns of blocks.
//!
//! A mark is a kind of placeholder. So outside text cannot forge one, and the guards refuse a filter
//! that would change one.

use minijinja::{Environment, Error, State};
use serde::{Deserialize, Serialize};
use strum::{Display, EnumString, VariantNames};

use super::placeholder;
use crate::error::Problem;
use crate::text;

const MESSAGES_HINT: &str = "only `render --format messages` can carry it";

#[derive(Serialize, Deserialize)]
pub(super) enum Mark {
    Role(Role),
    Media(Attachment),
    CachePoint,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, Display, EnumString, VariantNames)]
#[strum(serialize_all = "lowercase")]
pub(super) enum Role {
    System,
    User,
    Assistant,
}

/// A file as `media()` was given it.
#[derive(Serialize, Deserialize)]
pub(super) struct Attachment {
    pub(super) name: String,
    /// The template that made the call.
    pub(super) caller: String,
}

pub(super) struct Conversation {
    pub(super) turns: Vec<Turn>,
}

pub(super) struct Turn {
    /// Text before the first `role()` has none, and is the user's.
    pub(super) role: Option<Role>,
    pub(super) blocks: Vec<Block>,
}

#[derive(Default)]
pub(super) struct Block {
    /// Empty in a block of media.
    pub(super) text: String,
    pub(super) media: Option<Attachment>,
    pub(super) is_cached: bool,
}

pub(super) fn register(engine: &mut Environment) {
    engine.add_function("_role", |name: &str| {
        placeholder::check_absent(name)?;
        let unknown = |_| Problem::unknown("there is no role", name, Role::VARIANTS);
        let role = name.parse().map_err(unknown)?;
        Ok::<_, Error>(placeholder::mark(&Mark::Role(role)))
    });
    engine.add_function("_media", |state: &State, name: &str| {
        placeholder::check_absent(name)?;
        let file = Attachment { name: name.to_owned(), caller: state.name().to_owned() };
        Ok::<_, Error>(placeholder::mark(&Mark::Media(file)))
    });
    // `--cache` replaces this one.
    engine.add_function("cache_point", String::new);
}

impl Block {
    fn of(text: impl Into<String>) -> Self {
        Self { text: text.into(), ..Self::default() }
    }

    /// The API refuses such a block.
    pub(super) fn is_blank(&self) -> bool {
        self.media.is_none() && self.text.trim().is_empty()
    }
}

impl Turn {
    /// Drops the white space that only sets the next mark apart.
    pub(super) fn trim_end(&mut self) {
        self.blocks.pop_if(|block| block.is_blank());
        if let Some(last) = self.blocks.last_mut() {
            last.text.truncate(last.text.trim_ascii_end().len());
        }
    }
}

impl Conversation {
    pub(super) fn new(mut marked: String) -> Self {
        let (marks, mut turns) = (placeholder::split_off_marks(&mut marked), Vec::new());
        let mut turn = Turn { role: None, blocks: vec![Block::of(marked)] };
        for (mark, text) in marks {
            let next = Block::of(from_first_line(&text));
            match mark {
                Mark::Role(role) => {
                    turn.trim_end();
                    turns.push(turn);
                    turn = Turn { role: Some(role), blocks: vec![next] };
                }
                Mark::Media(file) => {
                    turn.trim_end();
                    turn.blocks.extend([Block { media: Some(file), ..Block::default() }, next]);
                }
                Mark::CachePoint => {
                    let earlier = turns.iter_mut().flat_map(|turn| &mut turn.blocks);
                    let cached = earlier.chain(&mut turn.blocks).rfind(|block| !block.is_blank());
                    cached.into_iter().for_each(|block| block.is_cached = true);
                    let follows_mark = turn.role.is_some() || turn.blocks.len() > 1;
                    match turn.blocks.last_mut() {
                        Some(last) if last.is_blank() && follows_mark => {
                            last.text = from_first_line(&(last.text.clone() + &text)).to_owned();
                        }
                        Some(last) if last.is_blank() || text.trim().is_empty() => {
                            last.text += &text
                        }
                        _ => turn.blocks.push(Block::of(text)),
                    }
                }
            }
        }
        turns.push(turn);
        Self { turns }
    }

    pub(super) fn blocks(&self) -> impl Iterator<Item = &Block> {
        self.turns.iter().flat_map(|turn| &turn.blocks)
    }

    pub(super) fn attachments(&self) -> impl Iterator<Item = &Attachment> {
        self.blocks().filter_map(|block| block.media.as_ref())
    }

    pub(super) fn into_text(self) -> Result<String, Problem> {
        Ok(self.joined()?.into_iter().map(|block| block.text).collect())
    }

    /// The blocks for a reader that takes only a user's text, with a blank line between two turns.
    pub(super) fn joined(self) -> Result<Vec<Block>, Problem> {
        let mut joined: Vec<Block> = Vec::new();
        for Turn { role, blocks } in self.turns {
            if role == Some(Role::Assistant) {
                return Err(Problem::new("text cannot hold an assistant's part", MESSAGES_HINT));
            }
            if let Some(file) = blocks.iter().find_map(|block| block.media.as_ref()) {
                let message = format!("text cannot hold the file {}", text::cited(&file.name));
                return Err(Problem::new(message, MESSAGES_HINT));
            }
            match joined.last_mut() {
                Some(_) if blocks.iter().all(Block::is_blank) => continue,
                Some(last) => last.text += "\n\n",
                None => {}
            }
            for block in blocks {
                match joined.pop_if(|last| !last.is_cached) {
                    Some(last) => joined.push(Block { text: last.text + &block.text, ..block }),
                    None => joined.push(block),
                }
            }
        }
        Ok(joined)
    }

    /// The text with a line for each role and each file, as a snapshot keeps it.
    pub(super) fn transcript(&self) -> String {
        let mut lines = Vec::new();
        for Turn { role, blocks } in &self.turns {
            lines.extend(role.map(|role| format!("[role: {role}]")));
            lines.extend(blocks.iter().map(|block| match &block.media {
                Some(file) => format!("[media: {}]", file.name),
                None => block.text.clone(),
            }));
        }
        lines.join("\n")
    }
}

/// Skips blank lines, and keeps the indent of the first line that is not.
fn from_first_line(text: &str) -> &str {
    let blank = &text[..text.len() - text.trim_ascii_start().len()];
    &text[blank.rfind('\n').map_or(0, |at| at + 1)..]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_block_before_a_point_is_cached_and_none_is_blank() {
        for (marked, expected) in [
            ("a", &[("a", false)][..]),
            ("a|b|c", &[("a", true), ("b", true), ("c", false)]),
            ("| |a", &[(" a", false)]),
            ("a| |b|\n", &[("a ", true), ("b\n", true)]),
            ("@\na\n|\n@\n b", &[("a\n\n", true), (" b", false)]),
            ("a\n@\n|\nb", &[("a\n\n", true), ("b", false)]),
        ] {
            let marked = marked.replace('|', &placeholder::mark(&Mark::CachePoint));
            let marked = marked.replace('@', &placeholder::mark(&Mark::Role(Role::User)));
            let blocks = Conversation::new(marked).joined().unwrap();
            let blocks = blocks.iter().map(|block| (&*block.text, block.is_cached));
            assert_eq!(Vec::from_iter(blocks), expected);
        }
    }
}

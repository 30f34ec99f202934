//! Filters that keep outside text as text, and do exactly what a model would only guess.

use minijinja::Environment;
use sha2::{Digest as _, Sha256};

use crate::text;

const LONGEST_LINE: usize = 400;

pub(super) fn register(engine: &mut Environment) {
    engine.add_filter("quote", text::quoted);
    engine.add_filter("label", text::label);
    engine.add_filter("line", line);
    engine.add_filter("uuid", uuid);
}

fn line(message: &str) -> String {
    text::without_mentions(&text::single_line(&text::shortened(message, LONGEST_LINE)))
}

/// Shaped like a random UUID, but always the same for one seed.
fn uuid(seed: &str) -> String {
    let digest = Sha256::digest(seed);
    uuid::Builder::from_random_bytes(std::array::from_fn(|index| digest[index]))
        .into_uuid()
        .to_string()
}

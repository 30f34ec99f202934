//! Guessing what a mistyped or ambiguous name meant.

use crate::text::{self, cited};

/// The candidate that `typo` most likely meant, if any is close.
pub(crate) fn nearest<'a>(
    typo: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    // The distance is quadratic, and nothing this long is a typo.
    const LONGEST_TYPO: usize = 100;
    const LEAST_SIMILARITY: f64 = 0.6;
    if typo.len() > LONGEST_TYPO {
        return None;
    }
    let typo = typo.to_lowercase();
    candidates
        .into_iter()
        .map(|name| (strsim::normalized_damerau_levenshtein(&typo, &name.to_lowercase()), name))
        .filter(|(similarity, _)| *similarity >= LEAST_SIMILARITY)
        .max_by(|(a, _), (b, _)| a.total_cmp(b))
        .map(|(_, name)| name)
}

/// A hint for an unknown name: the near one, or else all of them.
pub(crate) fn hint(typo: &str, known: &[impl AsRef<str>]) -> String {
    let names = known.iter().map(AsRef::as_ref);
    match nearest(typo, names.clone()) {
        Some(name) => format!("did you mean {}?", cited(name)),
        None if known.is_empty() => "there are none to choose from".to_owned(),
        None => format!("choose from {}", listed(names.map(cited), 30)),
    }
}

/// The message for a name that fits several things: "2 connectors are named `x`: a, b".
pub(crate) fn ambiguous(
    things: &str,
    name: &str,
    ids: impl ExactSizeIterator<Item = impl ToString>,
) -> String {
    let count = ids.len();
    format!("{count} {things} are named {}: {}", cited(name), listed(ids, 10))
}

fn listed(mut items: impl Iterator<Item = impl ToString>, most: usize) -> String {
    text::listed(items.by_ref().take(most)) + items.next().map_or("", |_| ", …")
}

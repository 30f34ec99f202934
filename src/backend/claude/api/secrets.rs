//! The values in a body that may be credentials, and so stay out of files and plans.

use serde_json::{Map, Value};
use url::Url;

use super::wire::{SHARED_LISTS, join};
use crate::redact;

/// How the keys end whose values, at any depth, are credentials or may hold some.
const PRIVATE_KEYS: [&str; 8] =
    ["headers", "env", "variables", "authorization", "token", "secret", "password", "key"];

/// Replaces each secret with `***`, and returns whether there was one. The value lies at `path` in a body.
pub(crate) fn hide(path: &str, value: &mut Value) -> bool {
    let mut is_found = false;
    match value {
        Value::Object(entries) => {
            entries.iter_mut().for_each(|(key, value)| is_found |= hide(&join(path, key), value))
        }
        Value::Array(items) => items.iter_mut().for_each(|item| is_found |= hide(path, item)),
        Value::String(text) if is_secret(&path.to_lowercase(), text) => {
            let url = Url::parse(text).ok().filter(|url| url.origin().is_tuple());
            *text = url.map_or("***".to_owned(), |url| public_origin(&url) + "/***");
            is_found = true;
        }
        _ => {}
    }
    is_found
}

/// Returns the value at a path without its secrets, and without the objects that this empties.
pub(super) fn without(path: &str, value: &Value) -> Option<Value> {
    match value {
        _ if !hide(path, &mut value.clone()) => Some(value.clone()),
        Value::Object(entries) => {
            let kept =
                Map::from_iter(entries.iter().filter_map(|(key, value)| {
                    Some((key.clone(), without(&join(path, key), value)?))
                }));
            (!kept.is_empty()).then(|| kept.into())
        }
        Value::Array(items) if SHARED_LISTS.contains(&path) => {
            let kept = Vec::from_iter(items.iter().filter_map(|item| without(path, item)));
            (!kept.is_empty()).then(|| kept.into())
        }
        // An update replaces any other list whole, so stating the rest of it would erase the secret.
        _ => None,
    }
}

fn is_secret(path: &str, text: &str) -> bool {
    let is_private = |key: &str| PRIVATE_KEYS.iter().any(|end| key.ends_with(end));
    let is_private_url = || redact::has_secret(text) || path.contains("mcp") && !is_plain(text);
    !text.is_empty()
        && (path.split('.').any(is_private) || path.ends_with("url") && is_private_url())
}

/// Whether a server's URL names only a public host and the protocol's usual endpoint. Any other part
/// could be what grants access, and nothing tells such a part from a name.
fn is_plain(url: &str) -> bool {
    let is_version = |part: &str| part.strip_prefix('v').is_some_and(|n| n.parse::<u8>().is_ok());
    let is_usual = |part: &str| ["", "mcp", "sse"].contains(&part) || is_version(part);
    let has_public_host = |url: Url| !public_origin(&url).contains('*');
    Url::parse(url).is_ok_and(has_public_host)
        && !url.contains('@')
        && url.split('/').skip(3).all(is_usual)
        && !url.contains(['?', '#'])
}

/// Returns the scheme and host, with `***` for each subdomain but a short word. Tunnels and hosted
/// servers put what grants access there.
fn public_origin(url: &Url) -> String {
    const LONGEST_WORD: usize = 12;
    let origin = url.origin().ascii_serialization();
    let Some(domain) = url.domain() else { return origin };
    let mut labels = Vec::from_iter(domain.split('.'));
    for label in labels.iter_mut().rev().skip(2) {
        if label.len() > LONGEST_WORD || !label.chars().all(|c| c.is_ascii_alphabetic()) {
            *label = "***";
        }
    }
    origin.replacen(domain, &labels.join("."), 1)
}

//! Connectors: the MCP servers on the user's account that a routine can call.

use std::collections::{HashMap, HashSet};

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use url::Url;
use uuid::Uuid;

use super::{Listing, Note};
use crate::{escape, redact, text};

const LONGEST_SLUG: usize = 64;
const LONGEST_URL: usize = 2048;
/// The service spells a UUID as this tag and a base58 number.
const TAG_AND_VERSION: &str = "mcpsrv_01";
const MAX_DIGITS: usize = 22;

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
pub(crate) struct Connector {
    #[schemars(with = "String")]
    pub(crate) id: Uuid,
    pub(crate) name: String,
    /// The name that a routine attaches it under: `[A-Za-z0-9_-]+`, unique in its list.
    pub(crate) slug: String,
    pub(crate) url: String,
    /// The URL with its query and sign-in details. It is only ever sent to the service, so a
    /// connector that was read from the cache or from printed JSON has lost them.
    #[serde(skip)]
    pub(crate) full_url: Option<String>,
}

/// A connector as a file or a reply describes it.
#[derive(Clone, Debug, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a connector: an object with `id`, `name` and `url`")]
pub(crate) struct RawConnector {
    pub(crate) id: Option<String>,
    pub(crate) name: Option<String>,
    pub(crate) slug: Option<String>,
    pub(crate) url: Option<String>,
}

impl RawConnector {
    /// Reads an entry of a reply, whose `id` and `url` are in `fields`.
    pub(crate) fn listed(name: &Value, fields: &Value) -> Self {
        let [id, name, url] =
            [&fields["id"], name, &fields["url"]].map(|field| field.as_str().map(str::to_owned));
        Self { id, name, slug: None, url }
    }

    /// Makes a note of the form "connector NAME `state`".
    pub(crate) fn note(&self, code: &str, state: &str) -> Note {
        let known_as = self.shown_name().or_else(|| self.id.as_deref().map(redact::secrets));
        let label = known_as.map_or("with no name".to_owned(), |name| text::label(&name));
        Note::new(code, format!("connector {label} {state}"))
    }

    pub(crate) fn needs_sign_in(&self) -> Note {
        let state = "is not signed in; connect it at https://claude.ai/customize/connectors";
        self.note("connector-needs-sign-in", state)
    }

    /// Gives its name or slug, redacted, since people name a connector after its URL, credentials
    /// and all.
    fn shown_name(&self) -> Option<String> {
        let mut names = [&self.name, &self.slug].into_iter().flatten();
        names.find(|name| !name.trim().is_empty()).map(|name| redact::secrets(name))
    }

    fn url_trimmed(&self) -> Note {
        let state = "is shown without its URL's sign-in details and query, which may be secret";
        self.note("connector-url-trimmed", state)
    }

    /// Checks the id and the URL. The slug stays empty unless one was given, since deriving it
    /// takes the whole list.
    fn validate(&self, notes: &mut Vec<Note>) -> Result<Connector, Note> {
        let lacks = |part| {
            self.note("connector-malformed", &format!("cannot be attached: it has no valid {part}"))
        };
        let id = self.id.as_deref().and_then(|id| uuid_of(id.trim()));
        let id = id.ok_or_else(|| lacks("id"))?;
        let written = self.url.as_deref().unwrap_or_default();
        let full_url = web_url(written).ok_or_else(|| lacks("URL"))?;
        let url = String::from(without_secrets(full_url.clone()));
        let is_trimmed = url != full_url.as_str();
        notes.extend(is_trimmed.then(|| self.url_trimmed()));
        Ok(Connector {
            id,
            name: self.shown_name().unwrap_or_default(),
            slug: self.slug.clone().unwrap_or_default(),
            // A URL parser adds a slash to a bare host, and the service knows it as it was written.
            url: if url.strip_suffix('/') == Some(written) { written.to_owned() } else { url },
            full_url: is_trimmed.then(|| written.trim().to_owned()),
        })
    }
}

impl Connector {
    /// Gives one spelling for a tagged id and its UUID. Any other text stays as it is.
    pub(crate) fn canonical_id(text: &str) -> String {
        uuid_of(text).map_or_else(|| text.to_owned(), |id| id.to_string())
    }

    /// Whether `url` leaves part of the real one out. A stored context says so only in its notes.
    pub(crate) fn is_url_trimmed(&self, notes: &[Note]) -> bool {
        let named = RawConnector { id: None, name: Some(self.name.clone()), slug: None, url: None };
        self.full_url.is_some() || notes.contains(&named.url_trimmed())
    }

    /// Checks each entry, and keeps their order. Whatever is left out or altered gets a note.
    pub(crate) fn list(
        entries: impl IntoIterator<Item = Result<RawConnector, Note>>,
    ) -> Listing<Self> {
        let mut listing = Listing::default();
        let mut seen = HashSet::new();
        for entry in entries {
            match entry.and_then(|raw| Ok((raw.validate(&mut listing.notes)?, raw))) {
                Ok((connector, _)) if seen.insert(connector.id) => listing.items.push(connector),
                Ok((_, raw)) => {
                    let state = "repeats an earlier id, and is listed once";
                    listing.notes.push(raw.note("connector-duplicate", state));
                }
                Err(note) => listing.notes.push(note),
            }
        }
        assign_slugs(&mut listing);
        for nameless in listing.items.iter_mut().filter(|connector| connector.name.is_empty()) {
            nameless.name.clone_from(&nameless.slug);
        }
        listing
    }

    /// Makes a slug by Claude Code's own rule, so that a connector's tools keep their names inside a
    /// routine.
    fn natural_slug(&self) -> String {
        let name = if self.slug.is_empty() { &self.name } else { &self.slug };
        let name = without_vendor_prefix(name).unwrap_or(name);
        let words = name.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
        let slug = Vec::from_iter(words.filter(|word| !word.is_empty())).join("-");
        match slug[..slug.len().min(LONGEST_SLUG)].trim_end_matches('-') {
            "" => format!("connector-{:08x}", self.id.as_fields().0),
            slug => slug.to_owned(),
        }
    }
}

/// The UUID in a tagged id. A plain UUID stands for itself.
fn uuid_of(id: &str) -> Option<Uuid> {
    let Some(digits) = id.strip_prefix(TAG_AND_VERSION) else {
        return id.parse().ok();
    };
    if !(1..=MAX_DIGITS).contains(&digits.len()) {
        return None;
    }
    // bs58 turns each padding `1` into a zero byte, so the bytes are read as a number.
    let bytes = bs58::decode(digits).into_vec().ok()?;
    let number = bytes
        .into_iter()
        .try_fold(0_u128, |number, byte| number.checked_mul(256)?.checked_add(byte.into()))?;
    Some(Uuid::from_u128(number))
}

fn web_url(text: &str) -> Option<Url> {
    let text = text.trim();
    if text.len() > LONGEST_URL || text.contains(|c: char| c.is_whitespace() || c.is_control()) {
        return None;
    }
    let url = Url::parse(text).ok()?;
    (matches!(url.scheme(), "http" | "https") && !may_hide_password(text)).then_some(url)
}

/// Whether the URL may have a password with a slash in it, which would be parsed as a host and a path.
fn may_hide_password(url: &str) -> bool {
    let address = url.split_once("//").map_or(url, |(_, address)| address);
    let Some((authority, rest)) = address.split_once(['/', '\\', '?', '#']) else { return false };
    let host = authority.rsplit('@').next().unwrap_or(authority);
    let is_plain_domain = host.contains('.') && !host.contains(':');
    // Package scopes, as in `/@acme/wiki`, are common in the paths of MCP servers.
    !is_plain_domain && rest.split('/').any(|part| part.trim_start_matches('@').contains('@'))
}

fn without_secrets(mut url: Url) -> Url {
    // These fail only for URLs without a host.
    let _ = url.set_username("");
    let _ = url.set_password(None);
    url.set_query(None);
    url.set_fragment(None);
    url
}

/// Makes the slugs unique. Explicit slugs are assigned first, then those derived from names, so
/// that a numbered slug displaces neither.
fn assign_slugs(listing: &mut Listing<Connector>) {
    let mut taken = HashSet::new();
    let mut waiting: Vec<_> = listing.items.iter_mut().collect();
    waiting.retain(|connector| {
        !(escape::is_plain_name(&connector.slug) && taken.insert(connector.slug.clone()))
    });
    for connector in &mut waiting {
        let natural = connector.natural_slug();
        if !std::mem::replace(&mut connector.slug, natural).is_empty() {
            let name = text::label(&connector.name);
            let message = format!("connector {name} has a new slug: its own is invalid or taken");
            listing.notes.push(Note::new("connector-slug-changed", message));
        }
    }
    waiting.retain(|connector| !taken.insert(connector.slug.clone()));
    let mut last_numbers = HashMap::new();
    for connector in waiting {
        let natural = connector.slug.clone();
        let number = last_numbers.entry(natural.clone()).or_insert(1_usize);
        while !taken.insert(connector.slug.clone()) {
            *number += 1;
            connector.slug = format!("{natural}-{number}");
        }
    }
}

fn without_vendor_prefix(name: &str) -> Option<&str> {
    // Claude Code uses JavaScript's `\s`, which differs from Rust's white space in two characters.
    let is_separator = |c: char| ".-\u{feff}".contains(c) || (c.is_whitespace() && c != '\u{85}');
    ["claude", "ai"].into_iter().try_fold(name, |rest, word| {
        let (start, rest) = rest.split_at_checked(word.len())?;
        rest.strip_prefix(is_separator).filter(|_| start.eq_ignore_ascii_case(word))
    })
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::testing::{fuzz, samples, vectors};

    fn slugs(names: &[&str]) -> Vec<String> {
        let entries = names.iter().zip(1..).map(|(name, number)| {
            let id = Uuid::from_fields(number, 0, 0, &[0; 8]);
            Ok(RawConnector::listed(&json!(name), &json!({"id": id, "url": "https://example.com"})))
        });
        Connector::list(entries).items.into_iter().map(|connector| connector.slug).collect()
    }

    #[test]
    fn every_vector_gives_its_slug() {
        for row in vectors("connector-names") {
            let expected = match row["sanitized"].as_str().unwrap() {
                "" => "connector-00000001",
                slug => slug,
            };
            assert_eq!(slugs(&[row["name"].as_str().unwrap()]), [expected], "{row}");
        }
    }

    #[test]
    fn every_tagged_id_decodes_or_is_refused() {
        for row in vectors("tagged-ids") {
            let decoded = uuid_of(row["id"].as_str().unwrap()).map(|id| id.to_string());
            assert_eq!(decoded.as_deref(), row["uuid"].as_str(), "{row}");
        }
    }

    #[test]
    fn fuzz_tagged_ids() {
        fuzz(samples("tagged-ids", "id"), |id| {
            let Some(uuid) = uuid_of(id) else { return false };
            if let Some(digits) = id.strip_prefix(TAG_AND_VERSION) {
                let encoded = bs58::encode(uuid.as_bytes()).into_string();
                assert_eq!(encoded.trim_start_matches('1'), digits.trim_start_matches('1'));
            } else {
                assert!(id.to_lowercase().replace('-', "").contains(&uuid.simple().to_string()));
            }
            true
        });
    }

    #[test]
    fn a_password_is_never_taken_for_a_host_or_path() {
        for (url, is_kept) in [
            ("https://ci:443/SECRET@example.com/mcp", false),
            ("https://ci.bot:/SECRET@example.com/mcp", false),
            ("https://SECRET/x@example.com/mcp", false),
            ("https://ci:a@SECRET#b@example.com/mcp", false),
            ("https://example.com:8443/@acme/wiki", true),
            ("https://example.com/wiki@2/mcp?user=a@example.com", true),
        ] {
            assert_eq!(web_url(url).is_some(), is_kept, "{url}");
        }
    }

    #[test]
    fn a_numbered_slug_never_displaces_a_natural_one() {
        assert_eq!(slugs(&["C++", "C#", "C 2", "C"]), ["C", "C-3", "C-2", "C-4"]);
    }
}

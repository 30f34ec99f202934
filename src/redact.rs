//! Hiding secrets in text that is about to be shown.

use std::borrow::Cow;

use crate::escape::is_plain_name;

/// How the tokens of Anthropic, GitHub, GitLab and Slack start.
const TOKEN_PREFIXES: [&str; 11] = [
    "sk-ant-",
    "ghp_",
    "gho_",
    "ghr_",
    "ghs_",
    "ghu_",
    "github_pat_",
    "glpat-",
    "xapp-",
    "xoxb-",
    "xoxp-",
];

/// The webhook URL prefixes after which the rest of the path is a secret.
const WEBHOOKS: [&str; 4] = [
    "hooks.slack.com/services/",
    "hooks.slack.com/triggers/",
    "hooks.slack.com/workflows/",
    "discord.com/api/webhooks/",
];

/// Hides the `user:password@`, the query and a webhook's path in every URL, the password that
/// `curl` is given, and any token of a known form. Call this before truncating, which could remove
/// the `@` by which a password is recognized.
pub(crate) fn secrets(message: &str) -> String {
    if !["://", "curl"].iter().chain(&TOKEN_PREFIXES).any(|marker| message.contains(marker)) {
        return message.to_owned();
    }
    let message = without_curl_passwords(message);
    let words = message.split_inclusive(char::is_whitespace);
    without_tokens(&words.map(without_url_secrets).collect::<String>())
}

/// Whether text seems to hold a password, a key or a token. Most URLs with a query hold none.
pub(crate) fn has_secret(text: &str) -> bool {
    const PARAMETERS: [&str; 6] = ["key=", "token=", "secret=", "password=", "sig=", "signature="];
    let is_token = |word: &str| {
        let mut rests = TOKEN_PREFIXES.iter().filter_map(|prefix| word.strip_prefix(prefix));
        rests.any(|secret| secret.len() >= 6)
    };
    let is_in_url = |word: &str| {
        let query = word.split_once(['?', '#']).unwrap_or_default().1.to_lowercase();
        let hidden = without_url_secrets(word);
        hidden.contains("***@")
            || WEBHOOKS.iter().any(|webhook| hidden.contains(&format!("{webhook}***")))
            || PARAMETERS.iter().any(|parameter| query.contains(parameter))
    };
    let mut words = text.split(|c: char| c.is_whitespace() || c == '"');
    text.split(|c: char| !c.is_ascii_alphanumeric() && !"_-".contains(c)).any(is_token)
        || words.any(|word| word.contains("://") && is_in_url(word))
        || without_curl_passwords(text) != text
}

/// Like [`has_secret`], but only beside a word that looks random. Manuals are full of stand-ins such
/// as `user:password@` and `ghp_xxxx`.
pub(crate) fn has_random_secret(text: &str) -> bool {
    let is_random = |word: &str| {
        word.len() >= 12 && word.contains(char::is_numeric) && word.contains(char::is_alphabetic)
    };
    text.split(|c: char| !c.is_ascii_alphanumeric()).any(is_random) && has_secret(text)
}

/// Hides the password in `curl -u user:password`, unless a shell variable stands for it.
fn without_curl_passwords(text: &str) -> String {
    let (mut is_curl, mut previous) = (false, "");
    let hide = |spaced| {
        let word = str::trim_end(spaced);
        let is_login = ["-u", "--user"].contains(&previous) || word.starts_with("--user=");
        is_curl |= word.ends_with("curl");
        previous = if word.is_empty() { previous } else { word };
        match word.split_once(':').filter(|_| is_curl && is_login) {
            Some((user, password)) if !password.is_empty() && !password.starts_with('$') => {
                format!("{user}:***{}", &spaced[word.len()..])
            }
            _ => spaced.to_owned(),
        }
    };
    text.split_inclusive(char::is_whitespace).map(hide).collect()
}

fn without_url_secrets(word: &str) -> Cow<'_, str> {
    let Some((scheme, address)) = word.split_once("://") else { return word.into() };
    let webhook = WEBHOOKS
        .iter()
        .find(|webhook| address.starts_with(**webhook) && address.len() > webhook.len());
    if let Some(webhook) = webhook {
        return format!("{scheme}://{webhook}***{}", trailing_punctuation(address)).into();
    }
    // A fragment can hold a token just as a query can.
    let query_start = address.find(['?', '#']).filter(|&start| address[start..].contains('='));
    let (address, query) = address.split_at(query_start.unwrap_or(address.len()));
    let address = match (address.split_once('/'), address.rsplit_once('@')) {
        // The `?` may be part of a password, so what precedes it is not safe either.
        _ if query.contains('@') => "***".to_owned(),
        // An `@` after a host is part of the path, as in `/@acme/wiki`, but a URL may follow.
        (Some((host, path)), _) if is_host(host) => format!("{host}/{}", without_url_secrets(path)),
        (_, Some((_, host))) => format!("***@{host}"),
        _ => address.to_owned(),
    };
    let hidden = query.get(..1).map_or(String::new(), |sign| format!("{sign}***"));
    format!("{scheme}://{address}{hidden}{}", trailing_punctuation(query)).into()
}

/// The punctuation and the space at the end of a word, which belong to the sentence around it.
fn trailing_punctuation(word: &str) -> &str {
    let inside = word.trim_end_matches(|c: char| c.is_whitespace() || "\"'`),.:;".contains(c));
    &word[inside.len()..]
}

/// Whether this is a domain with an optional port, and so cannot be the start of a password.
fn is_host(authority: &str) -> bool {
    let (domain, port) = authority.split_once(':').unwrap_or((authority, "0"));
    domain.contains('.') && domain.split('.').all(is_plain_name) && port.parse::<u16>().is_ok()
}

fn without_tokens(text: &str) -> String {
    let is_token_part = |c: char| c.is_ascii_alphanumeric() || "_-".contains(c);
    let hide = |word: &str| {
        let prefix = TOKEN_PREFIXES.iter().find(|prefix| word.starts_with(**prefix))?;
        let after = word[prefix.len()..].trim_start_matches(is_token_part);
        let has_secret = word.len() > prefix.len() + after.len();
        has_secret.then(|| format!("{prefix}***{after}"))
    };
    let words = text.split_inclusive(|c| !is_token_part(c));
    words.map(|word| hide(word).unwrap_or_else(|| word.to_owned())).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passwords_and_tokens_are_hidden() {
        for (message, hidden) in [
            ("'sk-ant-oat01-a_b' task-ant-farm", "'sk-ant-***' task-ant-farm"),
            ("at http://ci:pw@example.com/a b", "at http://***@example.com/a b"),
            ("(`https://example.com/a?key=pw`) b", "(`https://example.com/a?***`) b"),
            ("https://example.com?to=a@b&key=pw", "https://***?***"),
            ("https://ci:pw?a=b@example.com", "https://***?***"),
            ("https://c.example/@acme/wiki", "https://c.example/@acme/wiki"),
            ("https://c.example:8443/a@2?k=pw", "https://c.example:8443/a@2?***"),
            ("https://a.example/to/https://ci:pw@b", "https://a.example/to/https://***@b"),
            ("https://ci.bot:/pw@example.com", "https://***@example.com"),
            ("gho_a ghs_b ghu_c ghr_d glpat-e", "gho_*** ghs_*** ghu_*** ghr_*** glpat-***"),
            ("(https://hooks.slack.com/services/T/B/pw)", "(https://hooks.slack.com/services/***)"),
            ("https://a.example/#access_token=pw", "https://a.example/#***"),
            ("https://a.example/#setup", "https://a.example/#setup"),
            ("curl -s -u ci:pw a; curl --user=ci:pw", "curl -s -u ci:*** a; curl --user=ci:***"),
            ("docker -u 1:1; curl -u ci:$TOKEN", "docker -u 1:1; curl -u ci:$TOKEN"),
            ("is it https://example.com? a=b", "is it https://example.com? a=b"),
        ] {
            assert_eq!(secrets(message), hidden);
            assert_eq!(secrets(hidden), hidden);
        }
    }

    #[test]
    fn fuzz_redaction() {
        crate::testing::fuzz(["pw", "a:b/c?d=e#f@g", "https://a@b?c=d", "sk-ant-a_b"], |noise| {
            assert_eq!(
                serde_json::from_str::<String>(&crate::escape::quoted(noise)).unwrap(),
                noise
            );
            assert!(!secrets(&format!("{noise} sk-ant-hunter2")).contains("hunter2"));
            let word = noise.replace(char::is_whitespace, "");
            for url in [
                format!("https://ci:{word}hunter2{word}@example.com/a"),
                format!("https://example.com/{word}?key={word}hunter2"),
            ] {
                assert!(!secrets(&format!("{noise}{url}{noise}")).contains("hunter2"));
            }
            true
        });
    }
}

//! The files that hold keys, which are never shipped or imported.

/// Why a file or folder of this name is left out, if it is.
pub(super) fn by_name(name: &str) -> Option<&'static str> {
    let name = name.to_lowercase();
    let is_example = name.trim_end_matches(".j2").ends_with(".example");
    let is_secret = name == ".env" || name.starts_with(".env.") && !is_example || name == ".netrc";
    is_secret.then_some("a file of this name holds secrets")
}

/// Why a file with these bytes is left out, if it is.
pub(super) fn by_contents(name: &str, bytes: &[u8]) -> Option<&'static str> {
    let is_login = |line: &str| {
        line.split_once('=').is_some_and(|(key, value)| {
            (key.contains("_auth") || key.contains("_password")) && !value.contains("${")
        })
    };
    // The notes above a key may be in any encoding.
    let mut texts = bytes.utf8_chunks().map(|chunk| chunk.valid());
    if name.ends_with(".npmrc") && texts.clone().flat_map(str::lines).any(is_login) {
        return Some("it holds a login");
    }
    let is_key = |text: &str| text.contains("PRIVATE KEY") && has_private_key(text);
    texts.any(is_key).then_some("it holds a private key")
}

/// Whether this is a PEM file with a private key, or quotes a whole one, as a service account's JSON
/// does. A page that shows part of one does neither.
fn has_private_key(text: &str) -> bool {
    /// The length of an Ed25519 key in base64.
    const SHORTEST_KEY: usize = 64;
    let is_pem = text.trim_start_matches('\u{feff}').trim_start().starts_with("-----BEGIN ");
    let is_key = |block: &str| {
        let Some((label, rest)) = block.split_once("-----") else { return false };
        let body = rest.split_once("-----END ").unwrap_or_default().0;
        let body = body.replace("\\n", "\n").replace("\\r", "");
        // An encrypted key starts with headers, such as `Proc-Type: 4,ENCRYPTED`.
        let lines = body.lines().filter(|line| !line.contains(": "));
        let body = String::from_iter(lines.flat_map(str::split_whitespace));
        let is_base64 = body.chars().all(|c| c.is_ascii_alphanumeric() || "+/=".contains(c));
        label.contains("PRIVATE KEY") && (is_pem || is_base64 && body.len() >= SHORTEST_KEY)
    };
    text.split("-----BEGIN ").skip(1).any(is_key)
}

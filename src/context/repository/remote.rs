//! From any spelling of a git remote to the web address that a routine clones.
//!
//! A remote may hold a token, so an address is rebuilt from its host and path, and no error
//! repeats the input.

use schemars::JsonSchema;
use serde::Serialize;
use url::{Host, Url};

use crate::error::Problem;
use crate::normalize;

const LONGEST_REMOTE: usize = 4096;
pub(super) const GITHUB: &str = "github.com";
const AZURE: &str = "dev.azure.com";
/// Public forges whose paths are always `owner/name`.
const FLAT_FORGES: [&str; 4] = [GITHUB, "bitbucket.org", "codeberg.org", "git.sr.ht"];

#[derive(Clone, Debug, PartialEq, Eq, Serialize, JsonSchema)]
pub(crate) struct Repository {
    pub(crate) url: String,
    pub(crate) host: String,
    /// Everything between the host and the name, such as a group and its subgroups.
    pub(crate) owner: String,
    pub(crate) name: String,
}

/// Why a remote has no web address.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(crate) enum RemoteError {
    #[error("it is empty")]
    Empty,
    #[error("it is a local path, not a URL")]
    Local,
    #[error("its host is an ssh alias that could not be resolved")]
    UnresolvedAlias,
    #[error("it is a loopback address, which only this machine can reach")]
    Loopback,
    #[error("its URL names no repository")]
    NoRepository,
    #[error("its URL is malformed or of an unknown kind")]
    Malformed,
}

impl From<RemoteError> for Problem {
    fn from(cause: RemoteError) -> Self {
        Self::new(
            format!("not a repository that the cloud can clone: {cause}"),
            "write `owner/name` for GitHub, or a URL such as `https://github.example.com/acme/widgets`",
        )
    }
}

/// The parts of a remote that are safe to keep.
#[derive(Clone, Debug)]
pub(crate) struct RemoteUrl {
    is_ssh: bool,
    /// The web address has HTTPS, but for plain HTTP on an unusual port, whose port for HTTPS cannot
    /// be guessed.
    web_scheme: &'static str,
    web_port: Option<u16>,
    host: String,
    path: Vec<String>,
}

impl RemoteUrl {
    /// Reads what a user types, which may be a link to a page of the repository.
    pub(crate) fn typed(typed: &str) -> Result<Self, RemoteError> {
        let mut url = Self::with_shorthand(typed)?;
        if url.is_enterprise_page() {
            url.path.truncate(2);
        }
        Ok(url)
    }

    /// Whether this links to a page of a GitHub Enterprise repository. On an unknown host, a long path
    /// may instead name subgroups, so either the host or the page must look like GitHub's.
    fn is_enterprise_page(&self) -> bool {
        let (host, [_, _, page, rest @ ..]) = (self.web_host(), &self.path[..]) else {
            return false;
        };
        let is_page = match (page.as_str(), rest) {
            ("tree" | "blob" | "commit" | "commits" | "compare", [_, ..]) => true,
            ("pull" | "issues", [number, ..]) => number.parse::<u32>().is_ok(),
            ("actions", [part, ..]) => ["runs", "workflows"].contains(&part.as_str()),
            ("releases", [part, ..]) => ["tag", "latest"].contains(&part.as_str()),
            ("pulls", []) => true,
            _ => host.split('.').any(|label| ["github", "ghe"].contains(&label)),
        };
        is_page && !is_public_forge(&host)
    }

    /// Like [`Self::parse`], with the shorthand that git would take for a path.
    pub(super) fn with_shorthand(typed: &str) -> Result<Self, RemoteError> {
        let typed = normalize::unquoted(typed.trim());
        let segments: Vec<_> = typed.trim_end_matches('/').split('/').collect();
        Self::parse(&match segments[..] {
            _ if typed.contains(':') || typed.starts_with(['.', '/', '~']) => typed.to_owned(),
            [host, _, ..] if host.contains('.') => format!("https://{typed}"),
            [_, _] => format!("https://{GITHUB}/{typed}"),
            _ => typed.to_owned(),
        })
    }

    pub(crate) fn parse(remote: &str) -> Result<Self, RemoteError> {
        let remote = remote.trim();
        if remote.is_empty() {
            return Err(RemoteError::Empty);
        }
        // The URL parser would silently drop or encode what is refused here.
        if remote.len() > LONGEST_REMOTE || remote.contains(char::is_control) {
            return Err(RemoteError::Malformed);
        }
        let url = Url::parse(&as_url(remote)?).map_err(|_| RemoteError::Malformed)?;
        let (is_ssh, web_scheme, web_port) = match (url.scheme(), url.port()) {
            ("http", Some(port)) => (false, "http", Some(port)),
            ("http" | "https" | "git+https", port) => {
                (false, "https", port.filter(|port| *port != 443))
            }
            ("ssh" | "git+ssh" | "ssh+git", _) => (true, "https", None),
            ("git", _) => (false, "https", None),
            ("file", _) => return Err(RemoteError::Local),
            _ => return Err(RemoteError::Malformed),
        };
        let host = url.host_str().filter(|host| is_host(host)).ok_or(RemoteError::Malformed)?;
        let segments = url.path().split('/').filter(|segment| !segment.is_empty());
        let path = Vec::from_iter(segments.map(str::to_owned));
        // An `@` past the host means that a password with a slash in it was taken for the path.
        let stray_at = url[url::Position::BeforePath..].contains('@');
        if stray_at || !path.iter().all(|segment| is_segment(segment)) {
            return Err(RemoteError::Malformed);
        }
        Ok(Self { is_ssh, web_scheme, web_port, host: host.to_owned(), path })
    }

    /// The host, if the user's ssh configuration may know it by another name.
    pub(crate) fn possible_alias(&self) -> Option<&str> {
        (self.is_ssh && !self.is_on_public_forge()).then_some(&self.host)
    }

    /// Applies ssh's `HostName`. A real domain is kept, as `HostName` is often just its address.
    pub(crate) fn resolved_to(self, host_name: &str) -> Self {
        let resolved = Self { host: host_name.to_owned(), ..self.clone() };
        let host = self.web_host();
        // `github.work` and `github.com.work` only look like domains.
        let is_alias = matches!(host.rsplit_once('.'), Some(("github" | GITHUB, _)));
        let is_better = resolved.is_on_public_forge() || is_alias || !is_domain(&host);
        if is_host(host_name) && is_better { resolved } else { self }
    }

    pub(crate) fn is_on_public_forge(&self) -> bool {
        is_public_forge(&self.web_host())
    }

    fn web_host(&self) -> String {
        match self.host.to_ascii_lowercase().trim_end_matches('.') {
            "ssh.github.com" | "www.github.com" => GITHUB,
            "altssh.gitlab.com" | "www.gitlab.com" => "gitlab.com",
            "altssh.bitbucket.org" => "bitbucket.org",
            "ssh.dev.azure.com" | "vs-ssh.visualstudio.com" => AZURE,
            host => host,
        }
        .to_owned()
    }

    pub(crate) fn repository(&self) -> Result<Repository, RemoteError> {
        let host = self.web_host();
        if self.is_ssh && !is_domain(&host) {
            return Err(RemoteError::UnresolvedAlias);
        }
        // ssh and git take hosts that a web address refuses, or reads as a number.
        if !Host::parse(&host).is_ok_and(|parsed| parsed.to_string() == host) {
            return Err(RemoteError::Malformed);
        }
        let segments: Vec<_> = self.path.iter().map(String::as_str).collect();
        let mut path = match (host.as_str(), &segments[..]) {
            // A link copied from a browser goes on to a branch or a file.
            (host, [owner, name, ..]) if FLAT_FORGES.contains(&host) => vec![*owner, name],
            (AZURE, ["v3", organization, project, name]) => {
                vec![*organization, project, "_git", name]
            }
            (_, all) => all.iter().copied().take_while(|segment| *segment != "-").collect(),
        };
        path.pop_if(|last| *last == ".git");
        let last = path.pop().ok_or(RemoteError::NoRepository)?;
        let name = last.trim_end_matches(".git");
        let is_nameless = name == "-" || name.trim_matches('.').is_empty();
        if is_nameless || (path.is_empty() && self.is_on_public_forge()) {
            return Err(RemoteError::NoRepository);
        }
        let port = self.web_port.map(|port| format!(":{port}")).unwrap_or_default();
        let origin = format!("{}://{host}{port}", self.web_scheme);
        let url = [&[origin.as_str()], &path[..], &[name]].concat().join("/");
        // Percent-encoding can take the URL past the length limit, and then `parse` could not read
        // it back.
        if url.len() > LONGEST_REMOTE {
            return Err(RemoteError::Malformed);
        }
        path.pop_if(|last| *last == "_git");
        Ok(Repository { url, host, owner: path.join("/"), name: name.to_owned() })
    }
}

pub(super) fn is_public_forge(host: &str) -> bool {
    FLAT_FORGES.contains(&host) || [AZURE, "gitlab.com"].contains(&host)
}

/// Rewrites git's `[user@]host:path` form as a URL.
fn as_url(remote: &str) -> Result<String, RemoteError> {
    let Some((authority, path)) = remote.split_once(':') else {
        return Err(RemoteError::Local);
    };
    let is_drive = authority.len() == 1 && path.starts_with(['/', '\\']);
    if is_drive || authority.contains(['/', '\\']) {
        Err(RemoteError::Local)
    } else if path.starts_with("//") {
        Ok(remote.to_owned())
    } else if path.starts_with(':') || path.contains('@') {
        // This is a remote helper, or a `user:password@` that git would take for a host and a path.
        Err(RemoteError::Malformed)
    } else {
        Ok(format!("ssh://{authority}/{path}"))
    }
}

fn is_host(host: &str) -> bool {
    host.starts_with(|c: char| c.is_ascii_alphanumeric() || c == '[')
        && host.chars().all(|c| c.is_ascii_alphanumeric() || "._-[:]".contains(c))
}

/// Whether this looks like a domain. The usual shapes of an ssh alias, `work` and
/// `github.com-work`, do not.
fn is_domain(host: &str) -> bool {
    let is_top_level = |label: &str| label.starts_with("xn--") || !label.contains(['-', '_']);
    host.starts_with('[') || host.rsplit_once('.').is_some_and(|(_, label)| is_top_level(label))
}

fn is_segment(segment: &str) -> bool {
    // These are quotes, the backtick and angle brackets, as the URL parser encodes them.
    const ENCODED: [&str; 8] =
        ["%22", "%E2%80%98", "%E2%80%99", "%E2%80%9C", "%E2%80%9D", "%60", "%3C", "%3E"];
    let is_plain = |c: char| c.is_ascii_alphanumeric() || "._-~+%()".contains(c);
    segment.chars().all(is_plain) && !ENCODED.iter().any(|c| segment.contains(c))
}

//! A repository's web address, and whether the cloud can clone it.

mod remote;

use std::fmt;
use std::net::IpAddr;
use std::str::FromStr;

use serde::de::{self, MapAccess, value::MapAccessDeserializer};
use serde::{Deserialize, Deserializer};

use self::remote::{GITHUB, is_public_forge};
pub(crate) use self::remote::{RemoteError, RemoteUrl, Repository};
use super::Note;
use crate::error::Problem;
use crate::input::json::invalid;

impl Repository {
    /// Reads the text in a context or a fixture. Users' snapshots depend on this, so it never changes.
    fn stored(text: &str) -> Result<Self, Problem> {
        Ok(RemoteUrl::with_shorthand(text)?.repository()?)
    }

    pub(crate) fn is_on_github(&self) -> bool {
        self.host == GITHUB || self.behind_session_proxy().is_some()
    }

    /// Gives the GitHub repository behind `http://127.0.0.1:PORT/git/owner/name`, which cloud
    /// sessions use.
    pub(crate) fn behind_session_proxy(&self) -> Option<Self> {
        let owner = self.owner.strip_prefix("git/").filter(|owner| !owner.contains('/'))?;
        let is_proxy = self.url.starts_with("http://127.0.0.1:");
        is_proxy.then(|| format!("https://{GITHUB}/{owner}/{}", self.name))?.parse().ok()
    }

    /// Refuses an address that means nothing on another machine.
    pub(crate) fn unless_loopback(self) -> Result<Self, RemoteError> {
        if self.is_loopback() && !self.is_on_github() {
            Err(RemoteError::Loopback)
        } else {
            Ok(self)
        }
    }

    fn is_loopback(&self) -> bool {
        match self.host.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.to_canonical().is_loopback() || address.is_unspecified(),
            Err(_) => {
                self.host == "localhost.localdomain"
                    || self.host.rsplit('.').next() == Some("localhost")
            }
        }
    }

    /// Why the cloud cannot clone this address, or may not be able to. GitHub Enterprise can have
    /// any name.
    pub(crate) fn clone_warning(&self) -> Option<Note> {
        let Self { url, host, .. } = self;
        let message = if host == GITHUB {
            return None;
        } else if is_public_forge(host) || self.is_loopback() {
            format!(
                "the cloud cannot clone {url}: it clones only from GitHub and GitHub Enterprise"
            )
        } else {
            format!("the cloud can clone {url} only if {host} is a GitHub Enterprise server")
        };
        Some(Note::new(Note::REPOSITORY_NOT_ON_GITHUB, message))
    }

    /// Shortens an address to `owner/name`, where that leads back to the same address.
    pub(crate) fn shorthand(url: &str) -> &str {
        let short = url.strip_prefix("https://github.com/");
        short
            .filter(|short| short.parse().is_ok_and(|parsed: Self| parsed.url == url))
            .unwrap_or(url)
    }
}

/// Reads what a user types: a remote, `host/owner/name`, or `owner/name` for GitHub.
impl FromStr for Repository {
    type Err = Problem;

    fn from_str(typed: &str) -> Result<Self, Problem> {
        Ok(RemoteUrl::typed(typed)?.repository()?)
    }
}

/// The object that `context` prints. A file may give any of it, or only text.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct RepositoryParts {
    url: Option<String>,
    host: Option<String>,
    owner: Option<String>,
    name: Option<String>,
}

impl RepositoryParts {
    fn assemble<E: de::Error>(self) -> Result<Repository, E> {
        let url = match &self {
            Self { url: Some(url), .. } => url.clone(),
            Self { host, owner: Some(owner), name: Some(name), .. } => {
                format!("https://{}/{owner}/{name}", host.as_deref().unwrap_or("github.com"))
            }
            _ => return Err(E::custom("a repository needs `url`, or `owner` and `name`")),
        };
        let repository = Repository::stored(&url).map_err(invalid)?;
        for (key, stated, derived) in [
            ("host", self.host, &repository.host),
            ("owner", self.owner, &repository.owner),
            ("name", self.name, &repository.name),
        ] {
            if stated.is_some_and(|stated| !stated.trim().eq_ignore_ascii_case(derived)) {
                let message = format!("`{key}` disagrees with `url`, which has `{derived}`");
                return Err(E::custom(message));
            }
        }
        Ok(repository)
    }
}

impl<'de> Deserialize<'de> for Repository {
    fn deserialize<D: Deserializer<'de>>(json: D) -> Result<Self, D::Error> {
        struct TextOrParts;

        impl<'de> de::Visitor<'de> for TextOrParts {
            type Value = Repository;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a URL, `owner/name`, or an object with `url`")
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Repository, E> {
                Repository::stored(text).map_err(invalid)
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Repository, A::Error> {
                RepositoryParts::deserialize(MapAccessDeserializer::new(map))?.assemble()
            }
        }

        json.deserialize_any(TextOrParts)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::{fuzz, samples, vectors};

    fn typed(text: &str) -> Option<String> {
        text.parse::<Repository>().ok().map(|repository| repository.url)
    }

    #[test]
    fn every_vector_gives_its_address_or_none() {
        for row in vectors("git-remotes") {
            let remote = RemoteUrl::parse(row["remote"].as_str().unwrap());
            let url = remote.and_then(|remote| remote.repository()).ok().map(|found| found.url);
            assert_eq!(url.as_deref(), row["url"].as_str(), "{row}");
        }
    }

    #[test]
    fn users_may_type_shorthand_and_browser_links() {
        for text in [
            "acme/widgets",
            "acme/widgets.git",
            "“acme/widgets”",
            "GitHub.com/acme/widgets",
            "http://github.com/acme/widgets/tree/main/src",
        ] {
            assert_eq!(typed(text).unwrap(), "https://github.com/acme/widgets", "{text}");
        }
        assert_eq!(typed("gitlab.com/a/b/c/-/issues").unwrap(), "https://gitlab.com/a/b/c");
        assert_eq!(typed("bitbucket.org/a/b/src/main/").unwrap(), "https://bitbucket.org/a/b");
        for text in
            ["widgets", "a/b/c", "./a/b", "github.com/a", "gitlab.com/a", "a/wid\"gets", "“a/b"]
        {
            assert_eq!(typed(text), None, "{text}");
        }
    }

    #[test]
    fn a_link_into_github_enterprise_gives_its_repository() {
        for (host, page) in [
            ("github.acme.example", "tree/main"),
            ("github.acme.example", "pulls"),
            ("acme.ghe.com", "actions/runs/1"),
            ("code.acme.example", "blob/main/README.md"),
            ("code.acme.example", "pull/12/files"),
            ("code.acme.example", "releases/tag/v1"),
            ("ghe.acme.example", "issues"),
        ] {
            let url = format!("https://{host}/acme/shop");
            assert_eq!(typed(&format!("{url}/{page}")), Some(url));
        }
        for url in ["https://code.acme.example/a/b/tree", "https://gitlab.com/a/b/tree/c"] {
            assert_eq!(typed(url).unwrap(), url);
        }
    }

    #[test]
    fn an_address_that_could_not_be_read_again_is_refused() {
        let long = format!("https://example.com/a/{}", "é".repeat(1000));
        for text in ["git://git.example.9418/a/b", "git@10.1:a/b", "example.com/a/-.git", &long] {
            assert_eq!(typed(text), None, "{text}");
        }
        assert_eq!(typed("git@10.0.0.1:a/b").unwrap(), "https://10.0.0.1/a/b");
    }

    #[test]
    fn a_password_is_never_taken_for_a_host_or_path() {
        for text in [
            "https://ci:123/SECRET@git.example.com/a/b",
            "https://ci:123/SECRET#x@git.example.com/a/b",
            "https://SECRET/x@git.example.com/a/b",
            "https://ci:/SECRET/x?y@git.example.com/a/b",
            "https://ci:443/SECRET#x@git.example.com/a/b",
            "ci.bot:SECRET@git.example.com:a/b",
        ] {
            assert_eq!(typed(text), None, "{text}");
        }
    }

    #[test]
    fn the_owner_holds_subgroups_and_projects() {
        for (text, owner) in [
            ("git@gitlab.com:acme/platform/widgets.git", "acme/platform"),
            ("git@ssh.dev.azure.com:v3/acme/Shop/widgets", "acme/Shop"),
        ] {
            let repository: Repository = text.parse().unwrap();
            assert_eq!((repository.owner.as_str(), repository.name.as_str()), (owner, "widgets"));
        }
    }

    #[test]
    fn fuzz_remotes() {
        fuzz(samples("git-remotes", "remote"), |remote| {
            let as_password = format!("https://ci:{remote}hunter2@git.example.com/a/b");
            for marked in [remote.replacen('@', "hunter2@", 1), as_password] {
                assert!(!format!("{:?}", marked.parse::<Repository>()).contains("hunter2"));
            }
            let Ok(found) = remote.parse::<Repository>() else { return false };
            assert!(found.url.chars().all(|c| c.is_ascii_graphic() && !"@?#\"'`<>$\\".contains(c)));
            assert_eq!(Repository::shorthand(&found.url).parse().as_ref(), Ok(&found));
            true
        });
    }
}

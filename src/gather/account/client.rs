//! HTTP to the service: when to retry, and what a refusal means.

use std::error::Error;
use std::sync::OnceLock;
use std::time::Duration;
use std::{iter, thread};

use jiff::Timestamp;
use jiff::fmt::rfc2822;
use reqwest::blocking::Response;
use reqwest::header::{CONTENT_TYPE, RETRY_AFTER};
use secrecy::ExposeSecret as _;
use serde_json::Value;

use super::reading::Failure;
use super::token::{Api, Token};
use crate::input::{json, value};
use crate::system::deadline::Deadline;
use crate::system::file::{self, MIB};
use crate::{escape, redact, text};

pub(super) const SERVICE: &str = "the service";
const REPLY_LIMIT: usize = 8 * MIB;
const RETRY_PAUSES: [u64; 3] = [200, 400, 800];

type Headers<'a> = &'a [(&'a str, &'a str)];

pub(super) struct Client<'a> {
    pub(super) api: &'a str,
    pub(super) secret: &'a str,
    pub(super) deadline: Deadline,
    // These two are made on first use, so that a full cache hit needs neither.
    http: OnceLock<Result<reqwest::blocking::Client, Failure>>,
    organization: OnceLock<Result<String, Failure>>,
}

impl<'a> Client<'a> {
    pub(super) fn new(
        Api(api): &'a Api,
        token: Option<&'a Token>,
        deadline: Deadline,
    ) -> Result<Self, Failure> {
        let token = token.ok_or_else(|| Failure::NoToken("no token was given".to_owned()))?;
        let secret = token.0.as_ref().map_err(Failure::clone)?.expose_secret();
        Ok(Self { api, secret, deadline, http: OnceLock::new(), organization: OnceLock::new() })
    }

    /// The header that names the account's organization.
    pub(super) fn organization(&self) -> Result<(&str, &str), Failure> {
        let id = self.organization.get_or_init(|| {
            let profile = self.get("/api/oauth/profile", &[])?;
            let id =
                profile["organization"]["uuid"].as_str().filter(|id| escape::is_plain_name(id));
            id.map(str::to_owned).ok_or_else(|| unexpected("the profile names no organization"))
        });
        Ok(("x-organization-uuid", id.as_ref().map_err(Failure::clone)?))
    }

    /// Sends a read, and retries it while the service is busy and time remains.
    pub(super) fn get(&self, path: &str, headers: Headers) -> Result<Value, Failure> {
        let mut response = self.send(path, headers, None)?;
        for pause in RETRY_PAUSES.map(Duration::from_millis) {
            let pause = pause.max(Duration::from_secs(retry_after(&response).unwrap_or(0)));
            let is_busy = matches!(response.status().as_u16(), 429 | 500..=599);
            if !is_busy || pause >= self.deadline.remaining() {
                break;
            }
            thread::sleep(pause);
            response = self.send(path, headers, None)?;
        }
        self.read(response)
    }

    /// Sends a write only once, since the service has no way to recognise a repeat.
    pub(super) fn post(&self, path: &str, headers: Headers, body: Value) -> Result<Value, Failure> {
        self.read(self.send(path, headers, Some(body))?)
    }

    fn connect(&self) -> Result<reqwest::blocking::Client, Failure> {
        #[expect(deprecated, reason = "the other provider spends 80 ms seeding itself on each run")]
        let _ = rustls::crypto::ring::default_provider().install_default();
        let mut builder = reqwest::blocking::Client::builder()
            .user_agent(concat!("schedule-prompt/", env!("CARGO_PKG_VERSION")))
            .redirect(reqwest::redirect::Policy::none())
            .retry(reqwest::retry::never());
        if !self.api.starts_with("https:") {
            // A proxy would carry the token off the machine in the clear.
            builder = builder.no_proxy().tls_certs_only([]);
        }
        builder.build().map_err(|error| self.transport_failure(&error))
    }

    fn send(&self, path: &str, headers: Headers, body: Option<Value>) -> Result<Response, Failure> {
        let http = self.http.get_or_init(|| self.connect()).as_ref().map_err(Failure::clone)?;
        let url = format!("{}{path}", self.api);
        let request = match body {
            Some(body) => {
                http.post(url).header(CONTENT_TYPE, "application/json").body(body.to_string())
            }
            None => http.get(url),
        };
        headers
            .iter()
            .fold(request, |request, (name, value)| request.header(*name, *value))
            .header("anthropic-version", "2023-06-01")
            .bearer_auth(self.secret)
            .timeout(self.deadline.remaining())
            .send()
            .map_err(|error| self.transport_failure(&error))
    }

    fn read(&self, response: Response) -> Result<Value, Failure> {
        let (status, wait) = (response.status().as_u16(), retry_after(&response));
        let body = file::read_at_most(response, REPLY_LIMIT)
            .map_err(|error| self.transport_failure(&error))?
            .ok_or_else(|| unexpected(format!("larger than {}", file::size(REPLY_LIMIT))))?;
        if json::has_too_many_values(&body) {
            return Err(unexpected(format!("more than {} values", value::MAX_VALUES)));
        }
        let reply = self.without_secret(json::value_or_null(&body));
        let mut detail = format!("HTTP {status}");
        if let Some(message) = reply["error"]["message"].as_str() {
            let message = redact::secrets(&message.replace(self.secret, "***"));
            detail = format!("{detail}: {}", escape::quoted(&text::shortened(&message, 200)));
        }
        let mentions = |word| reply["error"].to_string().to_lowercase().contains(word);
        Err(match status {
            200 | 401 | 403 | 407 if body.trim_ascii_start().starts_with(b"<") => {
                Failure::Unreachable(format!("{detail} with a web page, as from a proxy"))
            }
            200..=299 if reply.is_null() => unexpected("not JSON"),
            200..=299 => return Ok(reply),
            300..=399 => unexpected(format!("{detail}, a redirect, which a token never follows")),
            401 | 403 if mentions("scope") => Failure::MissingScope(detail),
            401 | 403 if mentions("expired") || mentions("revoked") => {
                Failure::TokenExpired(detail)
            }
            401 if !mentions("organization") => Failure::TokenExpired(detail),
            401 | 403 => Failure::Policy(detail),
            429 => Failure::RateLimited(wait),
            500.. => Failure::ServiceError(detail),
            _ => unexpected(detail),
        })
    }

    /// Hides the token wherever a reply repeats it. Printing the JSON first undoes any escapes in it.
    fn without_secret(&self, reply: Value) -> Value {
        // Anything shorter is no real token, and may well be part of an id.
        const SHORTEST_SECRET: usize = 12;
        if self.secret.len() < SHORTEST_SECRET {
            return reply;
        }
        json::value_or_null(reply.to_string().replace(self.secret, "***").as_bytes())
    }

    fn transport_failure(&self, error: &(dyn Error + 'static)) -> Failure {
        if self.deadline.has_passed() {
            return Failure::Timeout(SERVICE);
        }
        let root = iter::successors(Some(error), |&error| error.source()).last();
        Failure::Unreachable(redact::secrets(&root.unwrap_or(error).to_string()))
    }
}

/// The seconds to wait. The header holds their number, or a date.
fn retry_after(response: &Response) -> Option<u64> {
    let header = response.headers().get(RETRY_AFTER)?.to_str().ok()?;
    header.parse().ok().or_else(|| {
        let date = rfc2822::DateTimeParser::new().parse_timestamp(header).ok()?;
        date.duration_since(Timestamp::now()).as_secs().try_into().ok()
    })
}

pub(super) fn unexpected(detail: impl Into<String>) -> Failure {
    Failure::UnexpectedReply(SERVICE, detail.into())
}

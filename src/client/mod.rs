//! A blocking client of the public API, with the calls that the terminal needs.

mod accounts;
mod address;
mod archive;
mod error;
mod follow;
mod games;
mod lobby;
mod messages;
mod news;
mod retry;
mod reviews;

use std::sync::atomic::{AtomicBool, AtomicI64, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use parking_lot::Mutex;
use serde::Serialize;
use serde::de::DeserializeOwned;
use ureq::http::{self, Response};
use ureq::tls::{Certificate, RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

pub use accounts::{Login, token_label};
pub use address::{GameLink, ServerUrl};
pub use error::Error;
pub use follow::News;
pub use games::Action;
pub use news::StreamEvent;
pub use reviews::Selection;

use crate::domain::game::Moment;

/// Above the largest game that a server stores.
const MAX_ANSWER_BYTES: u64 = 256 << 20;
const MAX_PROBLEM_BYTES: u64 = 1 << 20;
/// A stream says something every 15 seconds, so twice that is a dead connection.
const USUAL_SILENCE: Duration = Duration::from_secs(30);

/// Says where a server that may move is now, or why there is none.
pub type Locate = Box<dyn Fn() -> Result<ServerUrl, String> + Send + Sync>;

enum Location {
    Fixed(ServerUrl),
    Moving(Locate),
}

/// Copies share their connections.
#[derive(Clone)]
pub struct Client(Arc<Shared>);

struct Shared {
    agent: Agent,
    location: Location,
    key: Option<String>,
    login: OnceLock<Login>,
    /// What the server last called the account, which an admin may have renamed since the login.
    latest_name: Mutex<Option<String>>,
    /// Until it is known that there is a server, silence is a wrong address and not an outage.
    server_exists: AtomicBool,
    server_clock_lead_ms: AtomicI64,
}

struct Call<'a> {
    path: String,
    method: &'static str,
    body: Option<&'a [u8]>,
    bearer: Option<&'a str>,
    idempotency_key: Option<String>,
    /// Whether it does no harm to send it again when its answer was lost.
    repeatable: bool,
    longest_silence: Duration,
}

impl<'a> Call<'a> {
    fn get(path: String) -> Call<'a> {
        Call {
            path,
            method: "GET",
            body: None,
            bearer: None,
            idempotency_key: None,
            repeatable: true,
            longest_silence: USUAL_SILENCE,
        }
    }

    fn post(path: String, body: &'a [u8]) -> Call<'a> {
        Call {
            method: "POST",
            body: Some(body),
            ..Call::get(path)
        }
    }
}

impl Client {
    /// `key` is the server's API key.
    pub fn new(server: ServerUrl, key: Option<String>) -> Client {
        Client::build(Location::Fixed(server), key)
    }

    /// For a server on this machine. `locate` is asked before each request.
    pub fn local(locate: Locate, key: String) -> Client {
        Client::build(Location::Moving(locate), Some(key))
    }

    fn build(location: Location, key: Option<String>) -> Client {
        let is_far = matches!(&location, Location::Fixed(url) if !url.is_loopback());
        #[allow(
            deprecated,
            reason = "it lacks post-quantum key exchange, but sqlx brings it already"
        )]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let mut tls = TlsConfig::builder().unversioned_rustls_crypto_provider(crypto);
        // Reading them takes a while, and a plain connection on this machine needs none.
        if is_far || matches!(&location, Location::Fixed(url) if url.is_https()) {
            let system = rustls_native_certs::load_native_certs().certs;
            let roots = system
                .iter()
                .map(|der| Certificate::from_der(der).to_owned());
            tls = tls.root_certs(RootCerts::from(roots));
        }
        let config = Agent::config_builder()
            .user_agent(concat!("plyboard/", env!("CARGO_PKG_VERSION")))
            .http_status_as_error(false)
            .max_redirects(0)
            .proxy(is_far.then(Proxy::try_from_env).flatten())
            .tls_config(tls.build())
            // Nearby, a connection costs nothing, and an idle one would hold up a server's stop.
            .max_idle_connections(if is_far { 4 } else { 0 })
            .timeout_resolve(Some(Duration::from_secs(10)))
            .timeout_connect(Some(Duration::from_secs(10)));
        Client(Arc::new(Shared {
            agent: config.build().new_agent(),
            server_exists: matches!(location, Location::Moving(_)).into(),
            location,
            key,
            login: OnceLock::new(),
            latest_name: Mutex::default(),
            server_clock_lead_ms: 0.into(),
        }))
    }

    /// None for a local server, whose address is of no lasting use.
    pub fn server(&self) -> Option<&ServerUrl> {
        match &self.0.location {
            Location::Fixed(url) => Some(url),
            Location::Moving(_) => None,
        }
    }

    pub fn key(&self) -> Option<&str> {
        self.0.key.as_deref()
    }

    /// The time by the server's clock, which deadlines refer to.
    pub fn now(&self) -> Moment {
        own_time().plus_ms(self.0.server_clock_lead_ms.load(Relaxed))
    }

    /// For a call that the API key guards, and that an account would make as itself.
    fn own_bearer(&self) -> Option<&str> {
        self.login()
            .map(|login| login.token.as_str())
            .or(self.0.key.as_deref())
    }

    fn json<T: DeserializeOwned>(&self, call: &Call) -> Result<T, Error> {
        self.retrying(call, || {
            let (server, answer) = self.send(call)?;
            read_json(&server, answer)
        })
    }

    /// One attempt. Any answer but a success is an error.
    fn send(&self, call: &Call) -> Result<(ServerUrl, Response<Body>), Error> {
        let server = match &self.0.location {
            Location::Fixed(url) => url.clone(),
            Location::Moving(locate) => locate().map_err(Error::NoLocalServer)?,
        };
        let answer = self
            .exchange(&server, call)
            .map_err(|cause| Error::silence(&server, cause))?;
        self.0.server_exists.store(true, Relaxed);
        if let Some(now) = header(&answer, "Server-Time").and_then(Moment::parse) {
            let lead_ms = now.ms_since(own_time());
            self.0.server_clock_lead_ms.store(lead_ms, Relaxed);
        }
        if answer.status().is_success() {
            Ok((server, answer))
        } else {
            Err(refusal(&server, answer))
        }
    }

    fn exchange(&self, server: &ServerUrl, call: &Call) -> Result<Response<Body>, ureq::Error> {
        let mut request = http::Request::builder()
            .method(call.method)
            .uri(format!("{server}{}", call.path));
        if let Some(secret) = call.bearer {
            request = request.header("Authorization", format!("Bearer {secret}"));
        }
        // A members-only server wants to know who calls, also beside a seat's or an import's token.
        if let Some(own) = self.own_bearer().filter(|&own| call.bearer != Some(own)) {
            request = request.header("Member-Token", own);
        }
        if let Some(key) = &call.idempotency_key {
            request = request.header("Idempotency-Key", key);
        }
        match call.body {
            Some(body) => self.run(request.body(body)?, call),
            None => self.run(request.body(())?, call),
        }
    }

    fn run(
        &self,
        request: http::Request<impl ureq::AsSendBody>,
        call: &Call,
    ) -> Result<Response<Body>, ureq::Error> {
        let request = (self.0.agent.configure_request(request))
            .timeout_per_read(Some(call.longest_silence))
            .timeout_per_write(Some(call.longest_silence));
        self.0.agent.run(request.build())
    }
}

fn read_json<T: DeserializeOwned>(server: &ServerUrl, answer: Response<Body>) -> Result<T, Error> {
    serde_json::from_slice(&read_body(server, answer)?)
        .map_err(|_| Error::not_plyboard(server, "its answer is not the JSON expected"))
}

fn read_body(server: &ServerUrl, answer: Response<Body>) -> Result<Vec<u8>, Error> {
    let body = answer.into_body().into_with_config();
    let bytes = body.limit(MAX_ANSWER_BYTES).read_to_vec();
    bytes.map_err(|cause| Error::silence(server, cause))
}

fn refusal(server: &ServerUrl, mut answer: Response<Body>) -> Error {
    let status = answer.status();
    let retry_after = header(&answer, "Retry-After")
        .and_then(|seconds| seconds.parse().ok())
        .map(Duration::from_secs);
    let body = answer.body_mut().with_config().limit(MAX_PROBLEM_BYTES);
    if let Ok(problem) = serde_json::from_slice(&body.read_to_vec().unwrap_or_default()) {
        return Error::Refused {
            problem: Box::new(problem),
            retry_after,
        };
    }
    match (status.as_u16(), header(&answer, "Location")) {
        // A proxy's own page.
        (429 | 502..=504, _) => Error::Unavailable {
            server: server.clone(),
            status,
            retry_after,
        },
        (300..=399, Some(target)) => {
            Error::not_plyboard(server, format!("it redirects to {target}"))
        }
        _ => Error::not_plyboard(server, format!("it answers {status}")),
    }
}

fn header<'a>(answer: &'a Response<Body>, name: &str) -> Option<&'a str> {
    answer.headers().get(name)?.to_str().ok()
}

fn to_json(request: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(request).unwrap_or_default()
}

fn random_hex() -> String {
    format!("{:032x}", rand::random::<u128>())
}

fn own_time() -> Moment {
    Moment(chrono::Utc::now().timestamp_millis())
}

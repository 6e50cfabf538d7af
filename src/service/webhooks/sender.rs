//! Makes one attempt at a delivery, over HTTP.

use std::error::Error;
use std::io;
use std::net::{SocketAddr, ToSocketAddrs};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use ipnet::IpNet;
use reqwest::dns::{Addrs, Name, Resolve, Resolving};
use reqwest::{Client, StatusCode, redirect};
use rustls::{ClientConfig, RootCertStore};
use thiserror::Error;
use tokio::sync::{Semaphore, oneshot};
use tokio::time::timeout;
use url::Url;

use super::address::{self, NOT_PUBLIC};
use super::signature;
use crate::domain::game::Invalid;
use crate::domain::webhook::{Attempt, Webhook};
use crate::runtime::Clock;
use crate::service::{Result, ServiceError};

const TIMEOUT_S: u64 = 10;
/// Shorter than most receivers keep a connection, so that no attempt meets one that is closing.
const KEEP_IDLE_FOR: Duration = Duration::from_secs(4);
const LONGEST_FIRST_LOOKUP: Duration = Duration::from_secs(2);
const LONGEST_CAUSE: usize = 200;

/// What is delivered.
pub struct Message {
    pub id: String,
    pub kind: String,
    pub body: Vec<u8>,
}

#[derive(Debug, Error)]
enum SendError {
    #[error("{NOT_PUBLIC}")]
    NotPublic,
    #[error("The URL's host was not found.")]
    UnknownHost,
    #[error("The receiver did not answer within {TIMEOUT_S} s.")]
    Timeout,
    #[error("The connection failed: {0}.")]
    Connection(String),
    #[error("The stored webhook is damaged. Remove it, and make a new one.")]
    Damaged,
}

/// Gives the client only the addresses that are allowed. A name that has changed its address since
/// it was last checked therefore gains nothing.
#[derive(Clone)]
struct Resolver {
    exceptions: Arc<[IpNet]>,
}

impl Resolver {
    async fn allowed_addresses(self, name: String) -> Result<Vec<SocketAddr>, SendError> {
        // A lookup blocks and cannot be cancelled. In a pool of threads, slow ones would hold up the rest.
        let (answer, answered) = oneshot::channel();
        let lookup = move || drop(answer.send((name.as_str(), 0).to_socket_addrs()));
        let thread = std::thread::Builder::new().name("lookup".into());
        thread.spawn(lookup).map_err(|error| cause_of(&error))?;
        let found = answered.await.ok().and_then(io::Result::ok);
        let mut found = Vec::from_iter(found.ok_or(SendError::UnknownHost)?);
        found.retain(|found| address::is_allowed(found.ip(), &self.exceptions));
        if found.is_empty() {
            return Err(SendError::NotPublic);
        }
        Ok(found)
    }

    /// The client connects to a literal without asking its resolver.
    fn check_literal(&self, url: &Url) -> Result<(), SendError> {
        match address::literal(url) {
            Some(ip) if !address::is_allowed(ip, &self.exceptions) => Err(SendError::NotPublic),
            _ => Ok(()),
        }
    }
}

impl Resolve for Resolver {
    fn resolve(&self, name: Name) -> Resolving {
        let lookup = self.clone().allowed_addresses(name.as_str().into());
        Box::pin(async { Ok(Box::new(lookup.await?.into_iter()) as Addrs) })
    }
}

pub struct Sender {
    resolver: Resolver,
    clock: Arc<Clock>,
    /// Made on first use, because reading the system's certificates takes a while.
    client: OnceLock<Result<Client>>,
    /// These two leave most of the server's sockets to its callers. Retries have their own, so
    /// that receivers which hang cannot take those of the others.
    first_attempts: Semaphore,
    retries: Semaphore,
}

impl Sender {
    /// For a server that can hold so many `connections`.
    pub fn new(exceptions: Vec<IpNet>, clock: Arc<Clock>, connections: usize) -> Sender {
        Sender {
            resolver: Resolver {
                exceptions: exceptions.into(),
            },
            clock,
            client: OnceLock::new(),
            first_attempts: Semaphore::new(connections / 8),
            retries: Semaphore::new(connections / 16),
        }
    }

    /// Refuses a URL that is known not to be allowed. A name that cannot be found now may be found later.
    pub async fn check_url(&self, typed: &str) -> Result<Url> {
        let url = address::read_url(typed)?;
        let mut verdict = self.resolver.check_literal(&url);
        if let Some(name) = url.domain() {
            let lookup = self.resolver.clone().allowed_addresses(name.into());
            if let Ok(Err(error)) = timeout(LONGEST_FIRST_LOOKUP, lookup).await {
                verdict = Err(error);
            }
        }
        match verdict {
            Err(SendError::NotPublic) => Err(Invalid::Options(NOT_PUBLIC.into()).into()),
            _ => Ok(url),
        }
    }

    pub async fn send(&self, webhook: &Webhook, message: Message) -> Result<Attempt> {
        let client = self.client.get_or_init(|| self.new_client()).clone()?;
        let sockets = match webhook.progress.failures {
            0 => &self.first_attempts,
            _ => &self.retries,
        };
        let _socket = sockets.acquire().await;
        let (event_id, event_type) = (message.id.clone(), message.kind.clone());
        let at = self.clock.now();
        let answer = self.post(&client, webhook, message, at.0 / 1000).await;
        let error = match &answer {
            Ok(status) if status.is_success() => None,
            Ok(status) if status.is_redirection() => Some(format!(
                "The receiver answered {}, and a redirect is never followed.",
                status.as_u16()
            )),
            Ok(status) => Some(format!("The receiver answered {}.", status.as_u16())),
            Err(error) => Some(error.to_string()),
        };
        Ok(Attempt {
            event_id,
            event_type,
            at,
            status: answer.ok().map(|status| status.as_u16()),
            error,
        })
    }

    /// The answer's body is never read.
    async fn post(
        &self,
        client: &Client,
        webhook: &Webhook,
        Message { id, body, .. }: Message,
        unix_time: i64,
    ) -> Result<StatusCode, SendError> {
        let url = Url::parse(&webhook.url).map_err(|_| SendError::Damaged)?;
        self.resolver.check_literal(&url)?;
        let signature = signature::sign(&webhook.secret, &id, unix_time, &body);
        let request = client
            .post(url)
            .header("content-type", "application/json")
            .header("webhook-id", id)
            .header("webhook-timestamp", unix_time)
            .header("webhook-signature", signature.ok_or(SendError::Damaged)?)
            .body(body);
        match request.send().await {
            Ok(response) => Ok(response.status()),
            Err(error) if error.is_timeout() => Err(SendError::Timeout),
            Err(error) => Err(cause_of(&error)),
        }
    }

    fn new_client(&self) -> Result<Client> {
        let failed = |error: &dyn Error| {
            ServiceError::Internal(format!("webhooks have no HTTP client: {error}"))
        };
        let mut roots = RootCertStore::empty();
        roots.add_parsable_certificates(rustls_native_certs::load_native_certs().certs);
        #[allow(deprecated, reason = "it is the one provider that the build has")]
        let crypto = Arc::new(rustls::crypto::ring::default_provider());
        let tls = ClientConfig::builder_with_provider(crypto).with_safe_default_protocol_versions();
        let tls = tls.map_err(|error| failed(&error))?;
        Client::builder()
            .user_agent(concat!("plyboard/", env!("CARGO_PKG_VERSION")))
            .tls_backend_preconfigured(tls.with_root_certificates(roots).with_no_client_auth())
            .dns_resolver(self.resolver.clone())
            // Either would connect to an address that has not been checked.
            .redirect(redirect::Policy::none())
            .no_proxy()
            .timeout(Duration::from_secs(TIMEOUT_S))
            .pool_idle_timeout(KEEP_IDLE_FOR)
            .build()
            .map_err(|error| failed(&error))
    }
}

/// Only the innermost error says what went wrong. It may quote the receiver's certificate.
fn cause_of(mut error: &(dyn Error + 'static)) -> SendError {
    while let Some(inner) = error.source() {
        error = inner;
    }
    match error.downcast_ref() {
        Some(SendError::NotPublic) => SendError::NotPublic,
        Some(SendError::UnknownHost) => SendError::UnknownHost,
        _ => {
            let cause = error.to_string().replace(char::is_control, " ");
            SendError::Connection(cause.chars().take(LONGEST_CAUSE).collect())
        }
    }
}

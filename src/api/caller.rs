//! Who is calling, and what the operator's keys and the rate limit allow them.

use std::future::{Ready, ready};
use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use actix_web::dev::Payload;
use actix_web::http::header::AUTHORIZATION;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use ipnet::IpNet;

use super::Result;
use super::error::ApiError;
use crate::domain::game::TokenHash;
use crate::service::Bearer;
use crate::wire::Code;

/// Addresses that have gone quiet are forgotten once in this many calls.
const TIDY_EVERY: u32 = 4096;

/// Who may make the calls that cost the server the most. Keys are held only as hashes.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub admin_key: Option<TokenHash>,
    pub api_key: Option<TokenHash>,
    pub rate_limit: Option<RateLimit>,
    pub trusted_proxies: Vec<IpNet>,
}

#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    pub per_minute: NonZeroU32,
    pub spares_loopback: bool,
}

/// The one way in which a handler learns who is asking.
pub struct Caller {
    /// The bearer token or key. It is hashed at once, so that nothing further in can leak it.
    pub token: Option<TokenHash>,
    request: HttpRequest,
    guard: Data<Guard>,
}

impl FromRequest for Caller {
    type Error = actix_web::Error;
    type Future = Ready<actix_web::Result<Caller>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        ready(Data::extract(request).into_inner().map(|guard| Caller {
            token: bearer(request).map(TokenHash::of),
            request: request.clone(),
            guard,
        }))
    }
}

impl Caller {
    /// Counts the call against its address, and asks for the API key where one is set.
    pub fn admit(&self) -> Result<()> {
        self.guard.count(&self.request)?;
        match (self.guard.access.api_key, self.token) {
            (None, _) => Ok(()),
            (Some(_), None) => Err(unauthorized(
                "This call needs the server's API key, sent as \"Authorization: Bearer KEY\".",
            )),
            (Some(_), key)
                if key == self.guard.access.api_key || key == self.guard.access.admin_key =>
            {
                Ok(())
            }
            (Some(_), Some(_)) => Err(unauthorized("This is not the server's API key.")),
        }
    }

    pub fn bearer(&self) -> Bearer {
        match self.token {
            None => Bearer::Nothing,
            key if key == self.guard.access.admin_key => Bearer::AdminKey,
            key if key == self.guard.access.api_key => Bearer::ApiKey,
            Some(token) => Bearer::Other(token),
        }
    }

    /// Counts a call that is admitted by a token of its own.
    pub fn count(&self) -> Result<()> {
        self.guard.count(&self.request)
    }

    /// The token itself, for an answer that gives it back.
    pub fn secret(&self) -> Option<&str> {
        bearer(&self.request)
    }

    /// Admits a list or an export, and tells whether it may include unlisted games.
    pub fn admit_reader(&self) -> Result<bool> {
        self.admit()?;
        match self.token {
            key @ Some(_) if key == self.guard.access.admin_key => Ok(true),
            // A mistyped admin key must not quietly give an export without the unlisted games.
            key @ Some(_)
                if key != self.guard.access.api_key && self.guard.access.admin_key.is_some() =>
            {
                Err(unauthorized(
                    "This is not one of the server's keys. Without a key, this call gives the listed games.",
                ))
            }
            _ => Ok(false),
        }
    }

    pub fn admit_admin(&self) -> Result<()> {
        match self.guard.access.admin_key {
            None => Err(unauthorized(
                "This server has no admin key, so nobody can delete games.",
            )),
            key if key == self.token => Ok(()),
            Some(_) => Err(unauthorized(
                "This call needs the server's admin key, sent as \"Authorization: Bearer KEY\".",
            )),
        }
    }
}

fn bearer(request: &HttpRequest) -> Option<&str> {
    let (scheme, token) = request
        .headers()
        .get(AUTHORIZATION)?
        .to_str()
        .ok()?
        .trim()
        .split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then(|| token.trim())
}

pub struct Guard {
    access: Access,
    limiter: Option<DefaultKeyedRateLimiter<IpAddr>>,
    calls: AtomicU32,
}

impl Guard {
    pub fn new(access: Access) -> Guard {
        let limiter = access
            .rate_limit
            .map(|limit| DefaultKeyedRateLimiter::keyed(Quota::per_minute(limit.per_minute)));
        Guard {
            access,
            limiter,
            calls: AtomicU32::new(0),
        }
    }

    fn count(&self, request: &HttpRequest) -> Result<()> {
        let (Some(limit), Some(limiter), Some(client)) =
            (self.access.rate_limit, &self.limiter, self.client(request))
        else {
            return Ok(());
        };
        if limit.spares_loopback && client.is_loopback() {
            return Ok(());
        }
        if self
            .calls
            .fetch_add(1, Ordering::Relaxed)
            .is_multiple_of(TIDY_EVERY)
        {
            limiter.retain_recent();
        }
        limiter.check_key(&subscriber(client)).map_err(|refusal| {
            let seconds = refusal.wait_time_from(limiter.clock().now()).as_secs() as u32 + 1;
            let detail = format!(
                "This address may make {} such calls a minute. Try again in {seconds} s.",
                limit.per_minute
            );
            ApiError::new(Code::RateLimited, detail).retry_after(seconds)
        })
    }

    /// The nearest address that is not a trusted proxy. Anything further left in `X-Forwarded-For`
    /// is only that client's own word.
    pub fn client(&self, request: &HttpRequest) -> Option<IpAddr> {
        let is_trusted = |address: &IpAddr| {
            self.access
                .trusted_proxies
                .iter()
                .any(|proxies| proxies.contains(address))
        };
        let mut client = request.peer_addr()?.ip().to_canonical();
        let lists = request.headers().get_all("x-forwarded-for").rev();
        for hop in lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b',')) {
            if !is_trusted(&client) {
                break;
            }
            // A client that the proxy could not name must not pass for the proxy itself.
            client = read_address(hop)
                .unwrap_or(Ipv6Addr::UNSPECIFIED.into())
                .to_canonical();
        }
        Some(client)
    }
}

fn read_address(hop: &[u8]) -> Option<IpAddr> {
    let text = str::from_utf8(hop).ok()?.trim();
    let bare = text
        .strip_prefix('[')
        .and_then(|text| text.strip_suffix(']'));
    bare.unwrap_or(text)
        .parse()
        .ok()
        .or_else(|| text.parse::<SocketAddr>().ok().map(|address| address.ip()))
}

/// One IPv6 subscriber has a whole /64 to choose addresses from.
fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

fn unauthorized(detail: &str) -> ApiError {
    ApiError::new(Code::Unauthorized, detail)
}

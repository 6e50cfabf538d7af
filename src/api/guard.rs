//! The operator's keys and the rate limit, and which address a request comes from.

use std::net::{IpAddr, Ipv6Addr, SocketAddr};
use std::num::NonZeroU32;
use std::sync::atomic::{AtomicU32, Ordering};

use actix_web::HttpRequest;
use governor::clock::Clock;
use governor::{DefaultKeyedRateLimiter, Quota};
use ipnet::IpNet;

use crate::domain::account::AccountName;
use crate::domain::game::TokenHash;
use crate::service::{Identities, Result, ServiceError, Services};

/// Addresses that have gone quiet are forgotten once in this many calls.
const TIDY_EVERY: u32 = 4096;

/// Who may make the calls that cost the server the most. Keys are held only as hashes.
#[derive(Clone, Debug, Default)]
pub struct Access {
    pub admin_key: Option<TokenHash>,
    pub api_key: Option<TokenHash>,
    pub is_members_only: bool,
    pub rate_limit: Option<RateLimit>,
    /// The proxies that the operator named. With none, those on loopback are trusted.
    pub trusted_proxies: Vec<IpNet>,
    /// As `SCHEME://HOST[:PORT]`.
    pub public_url: Option<String>,
}

impl Access {
    /// Whether the server answers to any name, and to pages on any origin.
    pub fn is_public(&self) -> bool {
        self.public_url.is_some() || !self.trusted_proxies.is_empty()
    }

    fn is_trusted_proxy(&self, address: IpAddr) -> bool {
        match &self.trusted_proxies[..] {
            [] => address.is_loopback(),
            named => named.iter().any(|proxies| proxies.contains(&address)),
        }
    }
}

#[derive(Clone, Copy, Debug)]
pub struct RateLimit {
    pub per_minute: NonZeroU32,
    pub spares_loopback: bool,
}

#[derive(Clone, PartialEq, Eq, Hash)]
enum Counted {
    Address(IpAddr),
    Account(AccountName),
}

pub struct Guard {
    pub access: Access,
    pub identities: Identities,
    limiter: Option<DefaultKeyedRateLimiter<Counted>>,
    calls: AtomicU32,
}

impl Guard {
    pub fn new(services: &Services, access: Access) -> Guard {
        let limiter = access
            .rate_limit
            .map(|limit| DefaultKeyedRateLimiter::keyed(Quota::per_minute(limit.per_minute)));
        Guard {
            identities: Identities::new(
                services,
                access.admin_key,
                access.api_key,
                access.is_members_only,
            ),
            access,
            limiter,
            calls: AtomicU32::new(0),
        }
    }

    /// Counts a call against `account`, or else its address.
    pub fn count(&self, request: &HttpRequest, account: Option<AccountName>) -> Result<()> {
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
        let (counted, what) = match account {
            Some(account) => (Counted::Account(account), "account"),
            None => (Counted::Address(subscriber(client)), "address"),
        };
        limiter
            .check_key(&counted)
            .map_err(|refusal| ServiceError::RateLimited {
                why: format!(
                    "This {what} may make {} such calls a minute.",
                    limit.per_minute
                ),
                wait_s: refusal.wait_time_from(limiter.clock().now()).as_secs() as u32 + 1,
            })
    }

    /// The nearest address that is not a trusted proxy. Anything further left in `X-Forwarded-For`
    /// is only that client's own word.
    pub fn client(&self, request: &HttpRequest) -> Option<IpAddr> {
        let mut client = request.peer_addr()?.ip().to_canonical();
        let lists = request.headers().get_all("x-forwarded-for").rev();
        for hop in lists.flat_map(|list| list.as_bytes().rsplit(|&byte| byte == b',')) {
            if !self.access.is_trusted_proxy(client) {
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
pub fn subscriber(address: IpAddr) -> IpAddr {
    match address {
        IpAddr::V4(_) => address,
        IpAddr::V6(address) => Ipv6Addr::from_bits(address.to_bits() >> 64 << 64).into(),
    }
}

//! Keeps web pages elsewhere from using a server that was not made public.
//!
//! A browser sends a page's requests to any address that it can reach, loopback included. CORS only
//! hides the answers, and a form's post is carried out all the same, so such requests are refused.

use std::net::IpAddr;

use actix_web::dev::ServiceRequest;
use actix_web::http::header::{HOST, HeaderMap, ORIGIN, REFERER};
use actix_web::http::uri::Authority;
use actix_web::http::{Method, Uri};

use super::error::ApiError;
use super::guard::Guard;
use crate::domain::excerpt;
use crate::wire::Code;

/// Endings under which nobody can register a name in the public DNS.
const LOCAL_DOMAINS: [&str; 13] = [
    "localhost",
    "local",
    "localdomain",
    "lan",
    "home",
    "home.arpa",
    "internal",
    "intranet",
    "corp",
    "private",
    "docker",
    "svc",
    "consul",
];
/// A load balancer may call these by any name, and they tell nothing.
const HEALTH_CHECKS: [&str; 2] = ["/healthz", "/readyz"];

pub fn refusal(request: &ServiceRequest, guard: &Guard) -> Option<ApiError> {
    if guard.access.is_public() {
        return None;
    }
    let cause = outsider(request)?;
    let detail = format!(
        "This server is private, and {cause}. Its operator can make it public by setting PLYBOARD_PUBLIC_URL."
    );
    Some(ApiError::new(Code::Forbidden, detail))
}

/// Why the request is refused, if it is.
fn outsider(request: &ServiceRequest) -> Option<String> {
    // Not `connection_info`, which believes an `X-Forwarded-Host` that any page can send.
    let host = header(request.headers(), HOST.as_str());
    // Whoever owns a public name can point it at this address, and their page then has our origin.
    if let Some(host) = host.filter(|host| !is_local(host))
        && !HEALTH_CHECKS.contains(&request.path())
    {
        return Some(format!("does not answer to the name {}", excerpt(host)));
    }
    is_from_foreign_page(request, host).then(|| "takes no calls from pages on other sites".into())
}

fn is_from_foreign_page(request: &ServiceRequest, host: Option<&str>) -> bool {
    let header = |name: &str| header(request.headers(), name);
    let is_welcome = |url: &str| {
        let url = url.parse::<Uri>().ok().filter(|url| url.scheme().is_some());
        url.as_ref().and_then(Uri::authority).is_some_and(|page| {
            host.is_some_and(|host| page == host) || is_loopback(&name_of(page))
        })
    };
    let is_link = request.method() == Method::GET && header("sec-fetch-dest") == Some("document");
    match (header("sec-fetch-site"), header(ORIGIN.as_str())) {
        // The browser's own word holds even where a proxy has rewritten `Host`.
        (Some("same-origin"), _) => false,
        (_, Some(origin)) => !is_welcome(origin),
        // Images, scripts, frames and `no-cors` fetches have no `Origin`.
        (Some("cross-site" | "same-site"), None) => {
            !is_link && !header(REFERER.as_str()).is_some_and(is_welcome)
        }
        _ => false,
    }
}

/// A header that is not text must not pass for an absent one.
fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    Some(headers.get(name)?.to_str().unwrap_or("?"))
}

fn name_of(authority: &Authority) -> String {
    let name = authority.host().trim_matches(['[', ']']);
    name.trim_end_matches('.').to_ascii_lowercase()
}

fn is_under(name: &str, domain: &str) -> bool {
    (name.strip_suffix(domain)).is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
}

fn is_loopback(name: &str) -> bool {
    let address = name.parse::<IpAddr>();
    is_under(name, "localhost") || address.is_ok_and(|address| address.to_canonical().is_loopback())
}

/// An address, a machine's bare name, or a name in a local domain.
fn is_local(host: &str) -> bool {
    host.parse().is_ok_and(|host| {
        let name = name_of(&host);
        !name.contains('.')
            || name.parse::<IpAddr>().is_ok()
            || LOCAL_DOMAINS.iter().any(|domain| is_under(&name, domain))
    })
}

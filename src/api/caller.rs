//! Who is calling. A handler names the right that it needs, and `service/rights/mod.rs` decides.

use std::cell::OnceCell;
use std::future::{Ready, ready};
use std::net::IpAddr;

use actix_web::dev::Payload;
use actix_web::http::header::AUTHORIZATION;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};

use super::guard::{Guard, subscriber};
use crate::domain::account::AccountName;
use crate::domain::game::{Credentials, TokenHash};
use crate::service::accounts::looks_like_account_token;
use crate::service::{FairPlay, Games, Identity, Result, Right, ServiceError, Session};

/// The one way in which a handler learns who is asking.
pub struct Caller {
    request: HttpRequest,
    guard: Data<Guard>,
    /// Found on first use. By then the body has arrived, and a move has stopped its clock.
    identity: OnceCell<Identity>,
}

impl FromRequest for Caller {
    type Error = actix_web::Error;
    type Future = Ready<actix_web::Result<Caller>>;

    fn from_request(request: &HttpRequest, _: &mut Payload) -> Self::Future {
        let guard = Data::extract(request).into_inner();
        ready(guard.map(|guard| Caller::new(request, guard)))
    }
}

impl Caller {
    pub fn new(request: &HttpRequest, guard: Data<Guard>) -> Caller {
        Caller {
            request: request.clone(),
            guard,
            identity: OnceCell::new(),
        }
    }

    /// For a service that checks the right itself, once it has read the object.
    pub async fn identity(&self) -> Result<Identity> {
        if let Some(&known) = self.identity.get() {
            return Ok(known);
        }
        let mut found = self.guard.identities.of(self.secret()).await?;
        if let Some(secret) = member_token(&self.request, &self.guard)
            && !found.is_member()
        {
            // Boxed, or every move would carry it.
            found = found.let_in_by(Box::pin(self.guard.identities.of(Some(secret))).await?);
        }
        Ok(*self.identity.get_or_init(|| found))
    }

    /// Who the caller is to the gate of a members-only server. `Authorization` may be taken by a seat's or
    /// an import's token, so a member can also show their own in `Member-Token`. That opens only the gate.
    pub async fn member(&self) -> Result<Identity> {
        let by = self.identity().await?;
        match member_token(&self.request, &self.guard) {
            Some(secret) if !by.is_member() => self.guard.identities.of(Some(secret)).await,
            _ => Ok(by),
        }
    }

    /// The session that a stream must end with, if it is open to anyone who passes the gate.
    pub async fn member_session(&self) -> Result<Option<Session>> {
        self.guard.identities.session(self.member().await?).await
    }

    /// Fails unless the caller has `right`, and counts the call if the right is rate limited.
    pub async fn require(&self, right: Right<'_>) -> Result<Identity> {
        let mut by = self.identity().await?;
        if right.is_for_import_tokens() {
            // Boxed, or every move would carry it.
            by = Box::pin(self.guard.identities.with_import(by)).await?;
        }
        by.admit(right, |account| self.guard.count(&self.request, account))?;
        Ok(by)
    }

    /// The same, for a right that only accounts have.
    pub async fn require_account(&self, right: Right<'_>) -> Result<AccountName> {
        self.require(right).await?.own_account()
    }

    /// The same, with the token that the account has shown.
    pub async fn require_session(&self, right: Right<'_>) -> Result<Session> {
        self.require_account(right).await?;
        self.session().await?.ok_or(ServiceError::InvalidToken)
    }

    pub async fn credentials(&self) -> Result<Credentials> {
        Ok(self.identity().await?.credentials())
    }

    /// For work that must end when the account's token is revoked. None unless the caller is an account.
    pub async fn session(&self) -> Result<Option<Session>> {
        self.guard.identities.session(self.identity().await?).await
    }

    /// The games in play that the engine and the explorer must not help this caller with.
    pub async fn fair_play(&self, games: &Games) -> Result<FairPlay> {
        FairPlay::of(games, self.identity().await?.account()).await
    }

    pub fn address(&self) -> Option<IpAddr> {
        self.guard.client(&self.request).map(subscriber)
    }

    /// The token itself, for an answer that gives it back or follows from it.
    pub fn secret(&self) -> Option<&str> {
        bearer(&self.request)
    }
}

/// The account's token that a request rests on, by its form alone.
pub fn account_token(request: &HttpRequest, guard: &Guard) -> Option<TokenHash> {
    let mut shown = bearer(request)
        .into_iter()
        .chain(member_token(request, guard));
    let secret = shown.find(|secret| looks_like_account_token(secret))?;
    Some(TokenHash::of(secret))
}

fn member_token<'a>(request: &'a HttpRequest, guard: &Guard) -> Option<&'a str> {
    if !guard.access.is_members_only {
        return None;
    }
    Some(request.headers().get("member-token")?.to_str().ok()?.trim())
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

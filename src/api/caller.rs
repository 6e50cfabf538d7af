//! Who is calling, and what that allows them.

use std::future::{Ready, ready};
use std::net::IpAddr;

use actix_web::dev::Payload;
use actix_web::http::header::AUTHORIZATION;
use actix_web::web::Data;
use actix_web::{FromRequest, HttpRequest};

use super::guard::{Guard, subscriber};
use crate::domain::account::AccountName;
use crate::domain::game::{Credentials, TokenHash};
use crate::service::ServiceError::{Forbidden, Unauthorized};
use crate::service::accounts::looks_like_account_token;
use crate::service::{Bearer, FairPlay, Games, Result, ServiceError, Session, Sessions};

const UNKNOWN_ACCOUNT_TOKEN: ServiceError =
    Unauthorized("This token is no account's. It may have been revoked.");

/// The one way in which a handler learns who is asking.
pub struct Caller {
    /// The bearer token or key. It is hashed at once, so that nothing further in can leak it.
    token: Option<TokenHash>,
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
    /// As far as that can be told without the database.
    fn plain_bearer(&self) -> Bearer {
        match self.token {
            None => Bearer::Nothing,
            key if key == self.guard.access.admin_key => Bearer::AdminKey,
            key if key == self.guard.access.api_key => Bearer::ApiKey,
            Some(token) => Bearer::Other(token),
        }
    }

    /// The token, if it has the form of an account's.
    fn account_token(&self) -> Option<TokenHash> {
        let token = self.plain_bearer().credentials().token;
        token.filter(|_| self.secret().is_some_and(looks_like_account_token))
    }

    async fn known_session(&self) -> Result<Option<Session>> {
        match self
            .account_token()
            .zip(self.request.app_data::<Data<Sessions>>())
        {
            Some((token, sessions)) => sessions.of(token).await,
            None => Ok(None),
        }
    }

    /// None for a guest. A revoked token is refused, so that its holder is not taken for one unawares.
    pub async fn session(&self) -> Result<Option<Session>> {
        match self.known_session().await? {
            None if self.account_token().is_some() => Err(UNKNOWN_ACCOUNT_TOKEN),
            session => Ok(session),
        }
    }

    pub async fn account(&self) -> Result<Option<AccountName>> {
        Ok(self.session().await?.map(|session| session.account))
    }

    /// For a call that only an account can make.
    pub async fn signed_in(&self) -> Result<Session> {
        let need = "This call needs an account's token, sent as \"Authorization: Bearer TOKEN\".";
        self.session()
            .await?
            .ok_or_else(|| self.plain_bearer().refusal(need))
    }

    /// The same, counted against the account.
    pub async fn admit_account(&self) -> Result<AccountName> {
        let account = self.signed_in().await?.account;
        self.guard.count(&self.request, Some(account))?;
        Ok(account)
    }

    /// The session of the account called `name`; none for the admin key, which may act for any.
    pub async fn acting_for(&self, name: &str) -> Result<Option<Session>> {
        let bearer = self.bearer().await?;
        match bearer {
            Bearer::AdminKey => Ok(None),
            Bearer::Account(own) if AccountName::parse(name) == Some(own) => self.session().await,
            _ => Err(bearer.refusal("This takes a token of that account, or the admin key.")),
        }
    }

    pub async fn bearer(&self) -> Result<Bearer> {
        let session = self.known_session().await?;
        Ok(session.map_or(self.plain_bearer(), |session| {
            Bearer::Account(session.account)
        }))
    }

    /// The games in play that the engine and the explorer must not help this caller with.
    pub async fn fair_play(&self, games: &Games) -> Result<FairPlay> {
        FairPlay::of(games, self.bearer().await?.account()).await
    }

    pub async fn credentials(&self) -> Result<Credentials> {
        let account = self.known_session().await?.map(|session| session.account);
        Ok(Credentials {
            token: self.token,
            account,
        })
    }

    /// Counts the call, and asks for the API key or an account's token where a key is set.
    pub async fn admit(&self) -> Result<()> {
        match self.account().await? {
            Some(account) => self.guard.count(&self.request, Some(account)),
            None => self.admit_by_key(),
        }
    }

    /// The same where an account's token opens nothing.
    pub async fn admit_stranger(&self) -> Result<()> {
        match self.admit_by_key() {
            Err(Unauthorized(_)) if self.known_session().await?.is_some() => Err(Forbidden(
                "This call needs the server's API key, and not an account's token.",
            )),
            admitted => admitted,
        }
    }

    fn admit_by_key(&self) -> Result<()> {
        self.count()?;
        match self.plain_bearer() {
            _ if self.guard.access.api_key.is_none() => Ok(()),
            Bearer::AdminKey | Bearer::ApiKey => Ok(()),
            Bearer::Nothing => Err(Unauthorized(
                "This call needs the server's API key, sent as \"Authorization: Bearer KEY\".",
            )),
            _ => Err(Unauthorized("This is not the server's API key.")),
        }
    }

    /// Counts a call that is admitted otherwise against its address.
    pub fn count(&self) -> Result<()> {
        self.guard.count(&self.request, None)
    }

    pub fn address(&self) -> Option<IpAddr> {
        self.guard.client(&self.request).map(subscriber)
    }

    /// The token itself, for an answer that gives it back or follows from it.
    pub fn secret(&self) -> Option<&str> {
        bearer(&self.request)
    }

    /// Admits a list or an export, and tells whether it may include unlisted games.
    pub async fn admit_reader(&self) -> Result<bool> {
        self.admit().await?;
        match self.bearer().await? {
            Bearer::AdminKey => Ok(true),
            // A mistyped admin key must not quietly give an export without the unlisted games.
            Bearer::Other(_) if self.guard.access.admin_key.is_some() => Err(Unauthorized(
                "This is not one of the server's keys. Without a key, this call gives the listed games.",
            )),
            _ => Ok(false),
        }
    }

    pub async fn admit_admin(&self) -> Result<()> {
        let need = match self.guard.access.admin_key {
            None => "This server has no admin key, so nobody can delete games.",
            Some(_) => {
                "This call needs the server's admin key, sent as \"Authorization: Bearer KEY\"."
            }
        };
        match self.bearer().await? {
            Bearer::AdminKey => Ok(()),
            Bearer::Account(_) => Err(Forbidden(need)),
            _ => Err(Unauthorized(need)),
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

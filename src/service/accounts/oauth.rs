//! Gives OAuth clients their tokens: a user approves a request, and the client exchanges the code.

use super::tokens::Maker;
use super::{Accounts, NewToken, Session};
use crate::domain::account::{TokenTerms, has_expired};
use crate::domain::game::{Moment, TokenHash};
use crate::domain::oauth::{AuthorizationRequest, ClientId, ErrorCode, OAuthError, check_verifier};
use crate::domain::scope::{Scope, Scopes};
use crate::service::games::create::new_token;
use crate::service::{Result, ServiceError};
use crate::store::authorization_codes::{self, AuthorizationCode};
use crate::store::tokens;

const CODE_LIFE_MS: i64 = 2 * 60 * 1000;
const TOKEN_LIFE_MS: i64 = 365 * 24 * 60 * 60 * 1000;

/// What a client shows for its token. Not `Debug`, so that it cannot reach a log.
pub struct Exchange<'a> {
    pub code: &'a str,
    pub code_verifier: &'a str,
    pub client_id: ClientId<'a>,
    pub redirect_uri: &'a str,
}

pub struct Granted {
    pub token: NewToken,
    /// By the client's own names, since some libraries refuse an answer that has others.
    pub scope: String,
}

impl Accounts {
    /// Gives the code.
    pub async fn approve(&self, by: &Session, request: &AuthorizationRequest) -> Result<String> {
        let mut granted = request.scopes.clone();
        // It would come to life unasked if the account were made an admin.
        granted.retain(|&(_, scope)| scope != Scope::Admin || by.is_admin);
        let scopes = Scopes::from_iter(granted.iter().map(|&(_, scope)| scope));
        if let Some(scope) = scopes.first_missing_from(by.scopes) {
            return Err(ServiceError::MissingScope(scope));
        }
        let names = Vec::from_iter(granted.iter().map(|(name, _)| name.as_str()));
        let code = new_token();
        let stored = AuthorizationCode {
            code_hash: TokenHash::of(&code),
            approved_with: by.token,
            client_id: request.client_id.clone(),
            redirect_uri: request.redirect_uri.text.clone(),
            code_challenge: request.code_challenge.clone(),
            scope: match names[..] {
                [] => Scope::Read.to_string(),
                _ => names.join(" "),
            },
            label: request.label(),
            expires_at: self.games.clock.now().plus_ms(CODE_LIFE_MS),
            is_used: false,
            exchanged_for: None,
        };
        let mut tx = self.begin().await?;
        self.still_valid(&mut tx, Some(by)).await?;
        // The user can put that right, and the client cannot.
        self.check_room(&mut tx, by.account).await?;
        authorization_codes::add(&mut tx, &stored).await?;
        tx.commit().await?;
        Ok(code)
    }

    /// A code gets one try. The lobby's lock makes tries take turns, on all servers.
    pub async fn exchange(&self, shown: Exchange<'_>) -> Result<Result<Granted, OAuthError>> {
        let refuse = |why: &str| Ok(Err(ErrorCode::InvalidGrant.because(why)));
        let hash = TokenHash::of(shown.code);
        let mut tx = self.begin().await?;
        let Some(code) = authorization_codes::find(&mut tx, hash).await? else {
            return refuse("This code is unknown, or has expired.");
        };
        if code.is_used {
            // One of its two senders has stolen it, and that may be the first.
            if let Some(issued) = code.exchanged_for
                && let Some(holder) = tokens::with_hash(&mut tx, issued).await?
            {
                self.commit_revoking(tx, holder.account, |token| token.token_hash == issued)
                    .await?;
            }
            return refuse("This code has been used. Any token that it gave is revoked.");
        }
        let now = self.games.clock.now();
        if let Err(refusal) = shown.check(&code, now) {
            authorization_codes::use_up(&mut tx, hash, None).await?;
            tx.commit().await?;
            return Ok(Err(refusal));
        }
        let approver = tokens::with_hash(&mut tx, code.approved_with).await?;
        let Some(approver) =
            approver.filter(|token| !token.is_suspended && !has_expired(token.expires_at, now))
        else {
            return refuse("The user has signed out since allowing this, or is suspended.");
        };
        match self.check_room(&mut tx, approver.account).await {
            Err(ServiceError::LimitReached(why)) => return refuse(&why),
            room => room?,
        }
        let expires_sooner = has_expired(approver.expires_at, now.plus_ms(TOKEN_LIFE_MS));
        let terms = TokenTerms {
            label: Some(code.label),
            scopes: Some(Scopes::named(code.scope.split(' '))?),
            expires_in_ms: (!expires_sooner).then_some(TOKEN_LIFE_MS),
        };
        let maker = Maker::Token(approver.scopes, approver.expires_at);
        let token = self
            .insert_token(&mut tx, approver.account, terms, maker)
            .await?;
        authorization_codes::use_up(&mut tx, hash, Some(TokenHash::of(&token.secret))).await?;
        tx.commit().await?;
        let scope = code.scope;
        Ok(Ok(Granted { token, scope }))
    }
}

impl Exchange<'_> {
    fn check(&self, code: &AuthorizationCode, now: Moment) -> Result<(), OAuthError> {
        let why = if code.expires_at <= now {
            "This code has expired."
        } else if !self.client_id.is(&code.client_id) {
            "This code was given to another client_id."
        } else if code.redirect_uri != self.redirect_uri {
            "This code was given for another redirect_uri."
        } else {
            return check_verifier(self.code_verifier, &code.code_challenge);
        };
        Err(ErrorCode::InvalidGrant.because(why))
    }
}

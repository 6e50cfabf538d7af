//! OAuth's answers, and what the consent screen reads and sends.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::account::TokenRecord;
use crate::domain::oauth::{AuthorizationRequest, OAuthError};
use crate::domain::scope::Scopes;

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"query": "response_type=code&client_id=bridge&redirect_uri=https://bridge.example/done\
    &code_challenge_method=S256&code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&scope=read&state=7"})))]
pub struct ConsentRequest {
    /// The query that the client sent the user to `/oauth` with.
    pub query: String,
}

/// What a client asks a user to allow.
#[derive(Serialize, ToSchema)]
pub struct Consent {
    /// The host that would get the code, or an app's scheme.
    client: String,
    /// `site`, `insecure_site`, `loopback` or `app`.
    client_kind: &'static str,
    /// What the client calls itself. Anyone can choose any.
    client_id: String,
    scopes: Vec<AskedScope>,
    /// The account that the client expects.
    #[schema(required)]
    username: Option<String>,
    /// Where to send a user who refuses.
    deny_url: String,
}

#[derive(Serialize, ToSchema)]
struct AskedScope {
    #[schema(value_type = lists::KnownScope)]
    name: &'static str,
    /// It completes "The client may".
    allows: &'static str,
}

impl From<AuthorizationRequest> for Consent {
    fn from(request: AuthorizationRequest) -> Consent {
        let scopes = Scopes::from_iter(request.scopes.iter().map(|&(_, scope)| scope));
        Consent {
            client: request.redirect_uri.client(),
            client_kind: request.redirect_uri.kind().into(),
            scopes: Vec::from_iter(scopes.iter().map(|scope| AskedScope {
                name: scope.name(),
                allows: scope.allows(),
            })),
            deny_url: request.denial(),
            client_id: request.client_id,
            username: request.username,
        }
    }
}

#[derive(Serialize, ToSchema)]
pub struct Approval {
    /// Where to send the user. It has the code, which works once, for two minutes.
    pub redirect_to: String,
}

/// The answer of `POST /api/token`.
#[derive(Serialize, ToSchema)]
pub struct AccessToken {
    /// Always `Bearer`.
    token_type: &'static str,
    access_token: String,
    /// In seconds.
    expires_in: Option<i64>,
    /// The scopes that were allowed, as the client named them.
    scope: String,
}

impl AccessToken {
    pub fn new(record: &TokenRecord, access_token: String, scope: String) -> AccessToken {
        AccessToken {
            token_type: "Bearer",
            access_token,
            expires_in: (record.expires_at).map(|at| at.ms_since(record.created_at) / 1000),
            scope,
        }
    }
}

/// Why `GET /oauth` or `POST /api/token` was refused.
#[derive(Serialize, ToSchema)]
pub struct OAuthRefusal {
    /// `invalid_request`, `invalid_scope`, `invalid_grant`, `unsupported_response_type` or `unsupported_grant_type`.
    error: &'static str,
    error_description: String,
}

impl From<OAuthError> for OAuthRefusal {
    fn from(OAuthError { code, description }: OAuthError) -> OAuthRefusal {
        // The standard allows no other characters here.
        let allowed = |c| match c {
            '"' => '\'',
            '\\' => '/',
            ' '..='~' => c,
            _ => '?',
        };
        OAuthRefusal {
            error: code.into(),
            error_description: description.chars().map(allowed).collect(),
        }
    }
}

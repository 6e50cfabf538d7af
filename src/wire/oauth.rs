//! OAuth's answers, and what the consent screen reads and sends.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use crate::domain::account::TokenRecord;
use crate::domain::oauth::{AuthorizationRequest, OAuthError};
use crate::domain::scope::Scopes;

/// An OAuth client's request, as the consent screen received it.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"query": "response_type=code&client_id=bridge&redirect_uri=https://bridge.example/done\
    &code_challenge_method=S256&code_challenge=E9Melhoa2OwvFrEMTJguCHaoeK1t8URWbuGJSstw-cM&scope=read&state=7"})))]
pub struct ConsentRequest {
    /// The query string of the `/oauth` link that the client sent the user to, without the `?`.
    pub query: String,
}

/// What an OAuth client asks a user to allow.
#[derive(Serialize, ToSchema)]
pub struct Consent {
    /// Who would get access: the host of the client's `redirect_uri`, or an app's own scheme.
    client: String,
    /// What sort of address `redirect_uri` is: `site` for HTTPS, `insecure_site` for plain HTTP, `loopback`
    /// for the user's own machine, or `app`.
    client_kind: &'static str,
    /// The name that the client gives itself. A client can choose any name, so it proves nothing.
    client_id: String,
    /// The scopes that the client asks for.
    scopes: Vec<AskedScope>,
    /// The account that the client expects the user to sign in to, or null.
    #[schema(required)]
    username: Option<String>,
    /// Where to send the user if they refuse.
    deny_url: String,
}

/// A scope that an OAuth client asks for.
#[derive(Serialize, ToSchema)]
struct AskedScope {
    /// The scope's name.
    #[schema(value_type = lists::KnownScope)]
    name: &'static str,
    /// What the scope allows, as words that complete the sentence "The client may …".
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

/// The answer when a user allows an OAuth client.
#[derive(Serialize, ToSchema)]
pub struct Approval {
    /// Where to send the user. The address carries the authorization code, which works once, within two
    /// minutes.
    pub redirect_to: String,
}

/// The answer to `POST /api/token`, where an OAuth client exchanges its code for a token.
#[derive(Serialize, ToSchema)]
pub struct AccessToken {
    /// Always `Bearer`.
    token_type: &'static str,
    /// The account token. Send it as `Authorization: Bearer TOKEN`.
    access_token: String,
    /// How long the token works, in seconds.
    expires_in: Option<i64>,
    /// The scopes that the user allowed, separated by spaces, under the names that the client used.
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
    /// What is wrong, as a sentence for the client's developer.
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

//! What an OAuth client asks for in the authorization code flow (RFC 6749), and its proof (PKCE, RFC 7636).

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use sha2::{Digest, Sha256};
use strum::IntoStaticStr;
use subtle::ConstantTimeEq;
use url::{Host, Url};

use super::excerpt;
use super::scope::Scope;

const LONGEST_QUERY: usize = 4000;
const LONGEST_CLIENT_ID: usize = 200;
/// A browser runs, shows or fetches these itself, or hands them to the system, so none is a client's own.
const REFUSED_SCHEMES: &str = "javascript vbscript data blob file filesystem about view-source jar \
    resource chrome content intent ftp ws wss smb mailto tel sms search search-ms";

/// The standard's codes.
#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ErrorCode {
    InvalidRequest,
    InvalidScope,
    InvalidGrant,
    UnsupportedResponseType,
    UnsupportedGrantType,
    AccessDenied,
}

#[derive(Clone, Debug)]
pub struct OAuthError {
    pub code: ErrorCode,
    pub description: String,
}

impl ErrorCode {
    pub fn because(self, description: impl Into<String>) -> OAuthError {
        OAuthError {
            code: self,
            description: description.into(),
        }
    }
}

/// Where a client wants the answer. Clients are not registered, so this is all that is known of one for sure.
#[derive(Clone, Debug)]
pub struct RedirectUri {
    /// As it was sent, which is how it must be sent again with the code.
    pub text: String,
    url: Url,
}

#[derive(Clone, Copy, Debug, PartialEq, IntoStaticStr)]
#[strum(serialize_all = "snake_case")]
pub enum ClientKind {
    Site,
    /// A site without HTTPS.
    InsecureSite,
    /// A program on the user's device that listens on a port.
    Loopback,
    /// A program on the user's device that has a scheme of its own.
    App,
}

impl RedirectUri {
    fn parse(text: &str) -> Result<RedirectUri, OAuthError> {
        let refuse =
            |why: &str| Err(ErrorCode::InvalidRequest.because(format!("The redirect_uri {why}.")));
        let is_plain = !text.contains(|c: char| c.is_control() || c.is_whitespace());
        let Some(url) = Url::parse(text).ok().filter(|_| is_plain) else {
            return refuse("must be a whole address, such as https://example.com/callback");
        };
        let scheme = url.scheme();
        if REFUSED_SCHEMES.split(' ').any(|refused| refused == scheme) || scheme.starts_with("ms-")
        {
            return refuse(&format!("may not have the scheme {}", excerpt(scheme)));
        }
        if url.fragment().is_some() {
            return refuse("may not have a fragment");
        }
        if !url.username().is_empty() || url.password().is_some() {
            return refuse("may not have a name or a password before its host");
        }
        let text = text.into();
        Ok(RedirectUri { text, url })
    }

    pub fn kind(&self) -> ClientKind {
        match (self.url.scheme(), self.url.host()) {
            ("http" | "https", Some(host)) if is_loopback(&host) => ClientKind::Loopback,
            ("https", _) => ClientKind::Site,
            ("http", _) => ClientKind::InsecureSite,
            _ => ClientKind::App,
        }
    }

    /// The host and port. An app goes by its scheme, since whoever has the scheme gets the code, whatever host follows.
    pub fn client(&self) -> String {
        match self.kind() {
            ClientKind::App => format!("{}:", self.url.scheme()),
            _ => self.url.authority().into(),
        }
    }
}

fn is_loopback(host: &Host<&str>) -> bool {
    match host {
        Host::Domain(name) => *name == "localhost",
        Host::Ipv4(address) => address.is_loopback(),
        Host::Ipv6(address) => address.is_loopback(),
    }
}

/// The query of `GET /oauth`.
#[derive(Clone, Debug)]
pub struct AuthorizationRequest {
    pub client_id: String,
    pub redirect_uri: RedirectUri,
    pub code_challenge: String,
    /// Each with the client's name for it, which may be Lichess's.
    pub scopes: Vec<(String, Scope)>,
    /// The account that the client expects.
    pub username: Option<String>,
    state: Option<String>,
}

impl AuthorizationRequest {
    /// As the standard asks, an empty parameter counts as absent, and an unknown one is ignored.
    pub fn parse(query: &str) -> Result<AuthorizationRequest, OAuthError> {
        let invalid = |why: String| ErrorCode::InvalidRequest.because(why);
        if query.len() > LONGEST_QUERY {
            return Err(invalid(format!(
                "The query may have {LONGEST_QUERY} bytes."
            )));
        }
        let optional = |name: &str| {
            let all = form_urlencoded::parse(query.as_bytes());
            let mut given = all.filter(|(key, value)| key == name && !value.is_empty());
            match (given.next(), given.next()) {
                (first, None) => Ok(first.map(|(_, value)| value.into_owned())),
                _ => Err(invalid(format!("The parameter {name} must come once."))),
            }
        };
        let required = |name: &str| -> Result<String, OAuthError> {
            let value = optional(name)?.map(|value| value.trim().to_owned());
            (value.filter(|value| !value.is_empty()))
                .ok_or_else(|| invalid(format!("The parameter {name} is missing.")))
        };

        let redirect_uri = RedirectUri::parse(&required("redirect_uri")?)?;
        let client_id = required("client_id")?;
        let is_printable = client_id.bytes().all(|byte| (b' '..=b'~').contains(&byte));
        if client_id.len() > LONGEST_CLIENT_ID || !is_printable {
            return Err(invalid(format!(
                "A client_id has up to {LONGEST_CLIENT_ID} printable ASCII characters."
            )));
        }
        if required("response_type")? != "code" {
            let why = "The response_type must be code.";
            return Err(ErrorCode::UnsupportedResponseType.because(why));
        }
        let code_challenge = required("code_challenge")?;
        if required("code_challenge_method")? != "S256" {
            return Err(invalid("The code_challenge_method must be S256.".into()));
        }
        let digest = URL_SAFE_NO_PAD.decode(&code_challenge);
        if !digest.is_ok_and(|digest| digest.len() == 32) {
            return Err(invalid(
                "The code_challenge must be the SHA-256 of the verifier, as 43 characters of base64url.".into(),
            ));
        }
        Ok(AuthorizationRequest {
            client_id,
            redirect_uri,
            code_challenge,
            scopes: read_scopes(&optional("scope")?.unwrap_or_default())?,
            username: optional("username")?,
            state: optional("state")?,
        })
    }

    /// What the client's token is called. Only the first part is more than the client's own word.
    pub fn label(&self) -> String {
        let client = self.redirect_uri.client();
        if client == self.client_id {
            return client;
        }
        format!("{client} ({})", excerpt(&self.client_id))
    }

    /// Where the user goes after allowing it.
    pub fn approval(&self, code: &str) -> String {
        self.answer(("code", code))
    }

    pub fn denial(&self) -> String {
        self.answer(("error", ErrorCode::AccessDenied.into()))
    }

    fn answer(&self, first: (&str, &str)) -> String {
        let mut url = self.redirect_uri.url.clone();
        let state = self.state.as_deref().map(|state| ("state", state));
        url.query_pairs_mut()
            .extend_pairs([first].into_iter().chain(state));
        url.into()
    }
}

fn read_scopes(list: &str) -> Result<Vec<(String, Scope)>, OAuthError> {
    let names = list.split(|c: char| c.is_whitespace() || c == ',');
    let read = |name: &str| match Scope::parse(name) {
        Ok(scope) => Ok((name.into(), scope)),
        Err(unknown) => Err(ErrorCode::InvalidScope.because(unknown.to_string())),
    };
    names.filter(|name| !name.is_empty()).map(read).collect()
}

/// A client's id, as it comes with a code.
#[derive(Clone, Copy)]
pub enum ClientId<'a> {
    InForm(&'a str),
    /// The name in `Authorization: Basic`. The standard has it form-encoded there, and only some libraries do that.
    InHeader(&'a str),
}

impl ClientId<'_> {
    pub fn is(self, id: &str) -> bool {
        match self {
            ClientId::InForm(shown) => shown == id,
            ClientId::InHeader(shown) => {
                let decoded = form_urlencoded::parse(shown.as_bytes());
                shown == id || decoded.eq([(id.into(), "".into())])
            }
        }
    }
}

/// Fails unless `verifier` is the secret that `challenge` was made from.
pub fn check_verifier(verifier: &str, challenge: &str) -> Result<(), OAuthError> {
    let is_allowed = |byte: u8| byte.is_ascii_alphanumeric() || b"-._~".contains(&byte);
    if !(43..=128).contains(&verifier.len()) || !verifier.bytes().all(is_allowed) {
        let why = "A code_verifier has 43 to 128 letters, digits or any of -._~";
        return Err(ErrorCode::InvalidGrant.because(why));
    }
    let expected = URL_SAFE_NO_PAD.encode(Sha256::digest(verifier));
    if !bool::from(expected.as_bytes().ct_eq(challenge.as_bytes())) {
        let why = "The code_verifier does not match the code_challenge.";
        return Err(ErrorCode::InvalidGrant.because(why));
    }
    Ok(())
}

//! An account's tokens.

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::lists;
use super::requests::short_text;
use crate::domain::account::{TokenRecord, TokenTerms};
use crate::domain::game::Invalid;
use crate::domain::scope::Scopes;

const LONGEST_LIFE_MS: i64 = 3650 * 24 * 60 * 60 * 1000;

// No request here is `Debug`, so that a password cannot reach a log.

/// The account token to make, and for a sign-in, the account's name and password.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"label": "laptop"})))]
pub struct TokenRequest {
    /// The account's name. Send it with `password` to sign in. An admin can send it alone, to make a token
    /// for that account.
    pub name: Option<String>,
    /// The account's password.
    #[schema(format = Password)]
    pub password: Option<String>,
    /// A label that tells this token from the account's others, such as `laptop`.
    #[schema(max_length = 100)]
    pub label: Option<String>,
    /// What the token may do. Every token also has `read`. The default is every scope if you sign in with a
    /// password, and otherwise the scopes of the token that you send.
    #[schema(value_type = Option<Vec<lists::ScopeName>>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scopes: Option<Vec<String>>,
    /// How long the token works, up to 3,650 days. By default it expires together with the token that you
    /// send. One that is made with a password never expires by default.
    #[schema(minimum = 1, maximum = 315_360_000_000_i64)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expires_in_ms: Option<i64>,
}

impl TokenRequest {
    pub fn terms(&self) -> Result<TokenTerms, Invalid> {
        if let Some(ms) = self.expires_in_ms
            && !(1..=LONGEST_LIFE_MS).contains(&ms)
        {
            return Err(Invalid::Request(format!(
                "The field expires_in_ms is from 1 to {LONGEST_LIFE_MS}, which is 3,650 days, and not {ms}."
            )));
        }
        let names = self.scopes.as_ref();
        let scopes = names.map(|names| Scopes::named(names.iter().map(String::as_str)));
        Ok(TokenTerms {
            label: checked_label("label", self.label.as_deref())?,
            scopes: scopes.transpose()?,
            expires_in_ms: self.expires_in_ms,
        })
    }
}

pub(super) fn checked_label(field: &str, label: Option<&str>) -> Result<Option<String>, Invalid> {
    short_text(field, label, 100)
}

/// A token's new label.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"label": "kitchen tablet"})))]
pub struct TokenChangeRequest {
    /// The new label. An empty string removes the label.
    #[schema(max_length = 100)]
    label: String,
}

impl TokenChangeRequest {
    pub fn checked_label(&self) -> Result<Option<String>, Invalid> {
        checked_label("label", Some(&self.label))
    }
}

/// An account token that was just made.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    /// The token's id, which you use to rename or revoke it. It is not a secret.
    pub id: String,
    /// The token itself. Send it as `Authorization: Bearer TOKEN`. Keep it, because it is shown only once.
    pub token: String,
    #[serde(flatten)]
    pub limits: TokenLimits,
}

impl NewToken {
    pub fn new(record: TokenRecord, token: String) -> NewToken {
        NewToken {
            limits: TokenLimits::of(&record),
            id: record.id,
            token,
        }
    }
}

/// What a token may do, and for how long.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenLimits {
    /// What the token may do.
    #[serde(default)]
    #[schema(required, value_type = Vec<lists::KnownScope>)]
    pub scopes: Vec<String>,
    /// When the token stops working. It is null if the token never expires.
    #[schema(required, format = DateTime)]
    pub expires_at: Option<String>,
}

impl TokenLimits {
    fn of(record: &TokenRecord) -> TokenLimits {
        TokenLimits {
            scopes: record
                .scopes
                .iter()
                .map(|scope| scope.to_string())
                .collect(),
            expires_at: record.expires_at.map(|at| at.to_string()),
        }
    }
}

/// An account's tokens.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenList {
    /// The tokens that have not expired, the oldest first.
    pub tokens: Vec<Token>,
}

/// An account token, without its secret.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Token {
    /// The token's id, which you use to rename or revoke it.
    pub id: String,
    /// The token's label, or null. A token from OAuth is labelled at first with the host of its client.
    #[schema(required)]
    pub label: Option<String>,
    #[serde(flatten)]
    pub limits: TokenLimits,
    /// When the token was made.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// When the token was last used, which can be about a minute behind. It is null if no use is on record.
    #[schema(required, format = DateTime)]
    pub last_used_at: Option<String>,
    /// True for the token that you sent with this request.
    pub current: bool,
}

impl Token {
    /// `current` is the id of the caller's token.
    pub fn new(record: TokenRecord, current: &str) -> Token {
        Token {
            current: record.id == current,
            limits: TokenLimits::of(&record),
            id: record.id,
            label: record.label,
            created_at: record.created_at.to_string(),
            last_used_at: record.last_used_at.map(|at| at.to_string()),
        }
    }
}

impl TokenList {
    pub fn new(records: Vec<TokenRecord>, current: &str) -> TokenList {
        let tokens = records
            .into_iter()
            .map(|record| Token::new(record, current));
        TokenList {
            tokens: tokens.collect(),
        }
    }
}

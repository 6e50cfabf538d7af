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

/// A name and its password; or nothing, with an account's token; or a name, from an admin.
#[derive(Default, Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"label": "laptop"})))]
pub struct TokenRequest {
    pub name: Option<String>,
    #[schema(format = Password)]
    pub password: Option<String>,
    /// To tell it from the account's others.
    #[schema(max_length = 100)]
    pub label: Option<String>,
    /// What it may do. It has `read` in any case. By default it has the caller's scopes, or all of them for a password.
    #[schema(value_type = Option<Vec<lists::ScopeName>>)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub scopes: Option<Vec<String>>,
    /// How long it works, up to 3,650 days. By default it expires when the caller's token does, which may be never.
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

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"label": "kitchen tablet"})))]
pub struct TokenChangeRequest {
    /// An empty one leaves the token with none.
    #[schema(max_length = 100)]
    label: String,
}

impl TokenChangeRequest {
    pub fn checked_label(&self) -> Result<Option<String>, Invalid> {
        checked_label("label", Some(&self.label))
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewToken {
    pub id: String,
    /// It is shown once; the server keeps only its hash.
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
    #[serde(default)]
    #[schema(required, value_type = Vec<lists::KnownScope>)]
    pub scopes: Vec<String>,
    /// Null if it never expires.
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

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct TokenList {
    /// Those that have not expired, the oldest first.
    pub tokens: Vec<Token>,
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct Token {
    pub id: String,
    /// An OAuth client's begins as the host that the user allowed.
    #[schema(required)]
    pub label: Option<String>,
    #[serde(flatten)]
    pub limits: TokenLimits,
    #[schema(format = DateTime)]
    pub created_at: String,
    /// It can be about a minute behind. Null if no use is on record.
    #[schema(required, format = DateTime)]
    pub last_used_at: Option<String>,
    /// Whether this request was made with it.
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

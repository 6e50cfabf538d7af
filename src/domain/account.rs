//! Accounts and their names.

use std::fmt;
use std::hash::{Hash, Hasher};

use arrayvec::ArrayString;

use super::excerpt;
use super::invalid::Invalid;
use super::moment::Moment;
use super::scope::Scopes;

/// Routes use these where a name could stand.
const RESERVED: [&str; 4] = ["ai", "me", "open", "anonymous"];

/// What an erased person is called. It is stored, and no account can have it.
pub const ANONYMOUS: &str = "Anonymous";

/// It keeps its letter case, and equals the same name in any other.
#[derive(Clone, Copy, Debug, Eq)]
pub struct AccountName(ArrayString<30>);

impl AccountName {
    /// Spaces around the name are dropped, and so is the `@` that the page writes before it.
    pub fn parse(text: &str) -> Option<AccountName> {
        let is_allowed = |c: u8| c.is_ascii_alphanumeric() || c == b'_' || c == b'-';
        let text = text.trim();
        let name = ArrayString::from(text.strip_prefix('@').unwrap_or(text))
            .ok()
            .map(AccountName)?;
        (name.0.len() >= 2 && name.0.bytes().all(is_allowed)).then_some(name)
    }

    /// For a new account.
    pub fn chosen(text: &str) -> Result<AccountName, Invalid> {
        match AccountName::parse(text) {
            None => Err(Invalid::Request(format!(
                "An account's name has 2 to 30 ASCII letters, digits, _ or -, which \"{}\" does not.",
                excerpt(text)
            ))),
            Some(name) if RESERVED.contains(&name.folded().as_str()) => Err(Invalid::Request(
                format!("The name \"{name}\" is reserved. Choose another."),
            )),
            Some(name) => Ok(name),
        }
    }

    pub fn as_str(&self) -> &str {
        &self.0
    }

    pub fn is_spelled(&self, name: &str) -> bool {
        self.0.eq_ignore_ascii_case(name)
    }

    pub fn folded(mut self) -> ArrayString<30> {
        self.0.make_ascii_lowercase();
        self.0
    }
}

impl PartialEq for AccountName {
    fn eq(&self, other: &AccountName) -> bool {
        self.0.eq_ignore_ascii_case(&other.0)
    }
}

impl Hash for AccountName {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.folded().hash(hasher);
    }
}

impl fmt::Display for AccountName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

#[derive(Clone, Copy, Debug)]
pub struct Account {
    pub name: AccountName,
    /// A program plays it.
    pub is_bot: bool,
    pub is_closed: bool,
    pub is_admin: bool,
    /// Its tokens are kept, and refused.
    pub is_suspended: bool,
    pub created_at: Moment,
}

/// One of an account's tokens, without its secret.
#[derive(Clone, Debug)]
pub struct TokenRecord {
    pub id: String,
    pub label: Option<String>,
    pub scopes: Scopes,
    pub created_at: Moment,
    pub expires_at: Option<Moment>,
    pub last_used_at: Option<Moment>,
}

/// What a new token is asked to have. Scopes or a life that are left out are those of its maker.
#[derive(Clone, Debug, Default)]
pub struct TokenTerms {
    pub label: Option<String>,
    pub scopes: Option<Scopes>,
    pub expires_in_ms: Option<i64>,
}

/// Whether what someone typed is the name of the account that a server calls `name`.
pub fn names_account(typed: &str, name: &str) -> bool {
    AccountName::parse(typed).is_some_and(|typed| typed.is_spelled(name))
}

pub fn has_expired(expires_at: Option<Moment>, now: Moment) -> bool {
    expires_at.is_some_and(|end| end <= now)
}

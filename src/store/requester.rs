//! Who asked for background work, such as a review or a game between bots. Each gets a fair share of it.

use std::fmt;
use std::net::IpAddr;

use super::db::{Column, Value};
use crate::domain::account::AccountName;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Requester {
    Account(AccountName),
    AdminKey,
    /// A guest is known by its address, since it can have any number of tokens.
    Guest(Option<IpAddr>),
}

stored_as!(Requester as Text, Requester::to_string, |text| {
    Requester::parse(&text)
});

impl Requester {
    /// The account if there is one, and otherwise the guest at `address`.
    pub fn new(account: Option<AccountName>, address: Option<IpAddr>) -> Requester {
        account.map_or(Requester::Guest(address), Requester::Account)
    }

    pub fn account(self) -> Option<AccountName> {
        match self {
            Requester::Account(account) => Some(account),
            Requester::AdminKey | Requester::Guest(_) => None,
        }
    }

    /// Reads what `Display` wrote.
    pub fn parse(text: &str) -> Option<Requester> {
        match text.split_once(' ') {
            Some(("account", name)) => AccountName::parse(name).map(Requester::Account),
            Some(("guest", address)) => Some(Requester::Guest(Some(address.parse().ok()?))),
            None if text == "admin" => Some(Requester::AdminKey),
            None if text == "unknown" => Some(Requester::Guest(None)),
            _ => None,
        }
    }
}

/// This text is stored, so it never changes.
impl fmt::Display for Requester {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Requester::Account(name) => write!(f, "account {name}"),
            Requester::AdminKey => f.write_str("admin"),
            Requester::Guest(Some(address)) => write!(f, "guest {address}"),
            Requester::Guest(None) => f.write_str("unknown"),
        }
    }
}

//! Checks a caller against the table of rights: their token, its scopes, the rate limit and the server's keys.

use super::{Gate, Limit, NEEDS_ACCOUNT, Right, Rule};
use crate::domain::account::AccountName;
use crate::domain::scope::{Scope, Scopes};
use crate::service::ServiceError::{Forbidden, Unauthorized};
use crate::service::identity::{Bearer, Identity};
use crate::service::{Result, ServiceError};

impl Identity {
    /// Fails unless the caller has `right`. `count` charges the call to an account, or else to the address.
    pub fn admit(
        self,
        right: Right,
        count: impl Fn(Option<AccountName>) -> Result<()>,
    ) -> Result<()> {
        let Rule {
            gate,
            limit,
            verdict,
        } = right.rule(self);
        if !matches!(gate, Gate::Open | Gate::Key) {
            self.check_token()?;
        }
        self.check_scope(right)?;
        match limit {
            Limit::Every => count(self.account())?,
            Limit::ByAddress => count(None)?,
            Limit::Granted if verdict.is_ok() => count(self.account())?,
            Limit::Granted | Limit::Free => {}
        }
        self.pass(gate).and(verdict)
    }

    /// The same for a right that is not rate limited, such as one over an object that a service has read.
    pub fn check(self, right: Right) -> Result<()> {
        self.admit(right, |_| Ok(()))
    }

    pub fn has(self, right: Right) -> bool {
        self.check(right).is_ok()
    }

    /// After the check of a right that only accounts have.
    pub fn own_account(self) -> Result<AccountName> {
        self.account().ok_or_else(|| self.refusal(NEEDS_ACCOUNT))
    }

    fn check_scope(self, right: Right) -> Result<()> {
        if self.scopes == Scopes::ALL {
            return Ok(());
        }
        let unlimited = self.with_all_scopes();
        let needed = if unlimited.acts_as_admin(right) && unlimited.has(right) {
            Scope::Admin
        } else {
            right.scope(self)
        };
        if !self.scopes.has(needed) {
            return Err(ServiceError::MissingScope(needed));
        }
        Ok(())
    }

    fn pass(self, gate: Gate) -> Result<()> {
        let needs_key = self.server_has_api_key && !matches!(gate, Gate::Open | Gate::Valid);
        match self.bearer {
            Bearer::AdminKey | Bearer::ApiKey => Ok(()),
            Bearer::Account(_) if needs_key && gate == Gate::Key => Err(Forbidden(
                "This call needs the server's API key, and not an account's token.",
            )),
            Bearer::Revoked if needs_key => self.check_token(),
            Bearer::Nobody if needs_key => Err(Unauthorized(
                "This call needs the server's API key, sent as \"Authorization: Bearer KEY\".",
            )),
            Bearer::Account(_) | Bearer::Nobody => Ok(()),
            _ if needs_key => Err(Unauthorized("This is not the server's API key.")),
            _ if gate == Gate::Reader && self.server_has_admin_key => Err(Unauthorized(
                "This is not one of the server's keys. Without a key, this call gives the listed games.",
            )),
            Bearer::Unknown | Bearer::Revoked | Bearer::Import(_) => Ok(()),
        }
    }

    /// `need` is a sentence on what the call takes.
    pub(super) fn refusal(self, need: &'static str) -> ServiceError {
        match self.bearer {
            Bearer::Nobody | Bearer::Unknown => Unauthorized(need),
            Bearer::Revoked => ServiceError::InvalidToken,
            Bearer::ApiKey | Bearer::AdminKey | Bearer::Import(_) | Bearer::Account(_) => {
                Forbidden(need)
            }
        }
    }
}

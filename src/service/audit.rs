//! Writes the admin log.

use super::{Identity, Result, Transaction, Transactions};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::store::admin_log;

impl Transaction<'_> {
    /// `by` is an account or the admin key. Other writers of the log wait from here until the commit, so call it last.
    pub async fn audit(
        &mut self,
        by: Identity,
        action: AdminAction,
        subject: Subject,
    ) -> Result<()> {
        let now = self.shared.clock.now();
        Ok(admin_log::add(self, now, by.account(), action, subject).await?)
    }
}

impl Transactions {
    /// For a change that has been stored by a transaction which the caller does not hold.
    pub async fn audit(&self, by: Identity, action: AdminAction, subject: Subject) -> Result<()> {
        let mut tx = self.begin().await?;
        tx.audit(by, action, subject).await?;
        Ok(tx.commit().await?)
    }
}

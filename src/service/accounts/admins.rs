//! Admins: the set-up code, the protection of the last admin, and the changes that admins make to accounts.

use std::net::IpAddr;

use super::Accounts;
use super::sessions::TRUSTED_FOR;
use crate::domain::account::{Account, AccountName};
use crate::domain::admin_log::{AdminAction, AdminEntry, Subject};
use crate::domain::display_name::DisplayName;
use crate::domain::game::{Invalid, TokenHash};
use crate::service::games::create::new_token;
use crate::service::jobs::{Job, LeaveGames};
use crate::service::{Identity, Result, ServiceError, Transaction, named};
use crate::store::log::Entry;
use crate::store::{Source, accounts, admin_log, setup_codes};

/// The code of a set-up link, as a caller sent it. Not `Debug`, so that it cannot reach a log.
pub struct SetupCode {
    pub text: String,
    pub address: Option<IpAddr>,
}

/// What is none stays as it is.
pub struct AccountChange {
    pub display_name: Option<Option<DisplayName>>,
    pub is_admin: Option<bool>,
    pub is_suspended: Option<bool>,
    pub reopens: bool,
    pub setup_code: Option<SetupCode>,
}

impl Accounts {
    /// A new code for a set-up link, unless the server has an admin.
    pub async fn offer_setup_code(&self) -> Result<Option<String>> {
        let mut tx = self.begin().await?;
        if !accounts::admins(&mut tx).await?.is_empty() {
            return Ok(None);
        }
        let code = new_token();
        setup_codes::add(&mut tx, TokenHash::of(&code), self.games.clock.now()).await?;
        tx.commit().await?;
        Ok(Some(code))
    }

    pub(super) async fn check_setup_code(
        &self,
        from: impl Source,
        by: Identity,
        code: &SetupCode,
    ) -> Result<()> {
        let now = self.games.clock.now();
        self.guesses.check(None, code.address, now)?;
        let hash = TokenHash::of(&code.text.trim().to_ascii_lowercase());
        // A link from before the key was set may still be in an old log.
        let is_right = !by.server_has_admin_key && setup_codes::has(from, hash).await?;
        self.guesses.admit(None, code.address, now, !is_right)?;
        is_right.then_some(()).ok_or(ServiceError::Forbidden(
            "This set-up code is wrong, or the server has an admin already.",
        ))
    }

    /// Makes all of the changes or none. From the answer on they hold on every server.
    pub async fn update(
        &self,
        name: &str,
        by: Identity,
        change: AccountChange,
    ) -> Result<AccountName> {
        let (mut tx, now) = (self.begin().await?, self.games.clock.now());
        still_admin(&mut tx, by).await?;
        if let Some(code) = &change.setup_code {
            self.check_setup_code(&mut tx, by, code).await?;
        }
        let before = named(&mut tx, name).await?;
        let (name, mut actions) = (before.name, Vec::new());
        let after = Account {
            is_admin: change.setup_code.is_some() || change.is_admin.unwrap_or(before.is_admin),
            is_suspended: change.is_suspended.unwrap_or(before.is_suspended),
            is_closed: before.is_closed && !change.reopens,
            ..before
        };
        if after.is_admin && after.is_closed {
            let why = format!("The account {name} is closed, so it cannot be an admin.");
            return Err(Invalid::Options(why).into());
        }
        if !after.is_admin || after.is_suspended {
            keep_an_admin(&mut tx, name).await?;
        }
        accounts::set_standing(&mut tx, after).await?;
        if after.is_closed != before.is_closed {
            tx.cancel(LeaveGames(name).due_at(now));
            actions.push(AdminAction::AccountReopened);
        }
        match (before.is_admin, after.is_admin) {
            (false, true) => {
                setup_codes::clear(&mut tx).await?;
                actions.push(AdminAction::AdminGranted);
            }
            (true, false) => actions.push(AdminAction::AdminRevoked),
            _ => {}
        }
        match (before.is_suspended, after.is_suspended) {
            (false, true) => {
                tx.withdraw_challenges(name, now).await?;
                // Its streams look at their tokens again, and end.
                tx.log(now, [Entry::TokensRevoked(name)]);
                actions.push(AdminAction::AccountSuspended);
            }
            (true, false) => actions.push(AdminAction::AccountReinstated),
            _ => {}
        }
        let changes_rights = !actions.is_empty();
        if let Some(display_name) = &change.display_name
            && set_display_name(&mut tx, by, name, display_name.as_ref()).await?
        {
            actions.push(AdminAction::DisplayNameSet);
        }
        for action in actions {
            tx.audit(by, action, Subject::Account(name)).await?;
        }
        tx.commit().await?;
        if changes_rights {
            tokio::time::sleep(TRUSTED_FOR).await;
        }
        Ok(name)
    }

    /// A page of the admin log below the number `before`, and the `before` of the next page.
    pub async fn admin_log(
        &self,
        before: i64,
        most: u32,
    ) -> Result<(Vec<AdminEntry>, Option<i64>)> {
        Ok(admin_log::page(&self.db, before, most).await?)
    }
}

/// Fails if `name` is the only admin who can act. The lobby's lock must be held, so that two admins cannot remove each other.
pub(in crate::service) async fn keep_an_admin(
    tx: &mut Transaction<'_>,
    name: AccountName,
) -> Result<()> {
    if accounts::admins(tx).await? == [name] {
        return Err(ServiceError::LastAdmin(name));
    }
    Ok(())
}

/// An admin who is being removed must not use their last moments to get back in.
pub(super) async fn still_admin(tx: &mut Transaction<'_>, by: Identity) -> Result<()> {
    if let Some(account) = by.account().filter(|_| by.is_admin())
        && !accounts::admins(tx).await?.contains(&account)
    {
        return Err(ServiceError::Forbidden(
            "This account is no longer an admin.",
        ));
    }
    Ok(())
}

/// Tells whether that changed it. An admin may call a second Sam "Sam", and anyone else may not.
pub(super) async fn set_display_name(
    tx: &mut Transaction<'_>,
    by: Identity,
    name: AccountName,
    display_name: Option<&DisplayName>,
) -> Result<bool> {
    let is_new = accounts::set_display_name(tx, name, display_name).await?;
    let alike = display_name
        .and_then(DisplayName::as_account)
        .filter(|&alike| is_new && alike != name && !by.is_admin());
    if let Some(other) = accounts::named(tx, alike.as_slice()).await?.pop() {
        let why = format!(
            "This display name would pass for the account {}. Add to it, such as a surname.",
            other.name
        );
        return Err(Invalid::Request(why).into());
    }
    Ok(is_new)
}

//! Accounts: opening and closing them, and their passwords.

pub(super) mod admins;
mod guesses;
mod oauth;
mod passwords;
mod sessions;
mod tokens;
mod uses;

use std::net::IpAddr;
use std::sync::Arc;

pub use admins::{AccountChange, SetupCode};
pub use oauth::Exchange;
pub use passwords::Password;
pub(super) use sessions::TRUSTED_FOR;
pub use sessions::{Session, Sessions, looks_like_account_token};
pub use tokens::NewToken;

use super::games::play::{Intent, change};
use super::jobs::{self, Job, LeaveGames};
use super::{
    Core, Games, Identity, Result, ServiceError, Transaction, Transactions, named, open_account,
    unclosed_account,
};
use crate::domain::account::{Account, AccountName, TokenTerms};
use crate::domain::admin_log::{AdminAction, Subject};
use crate::domain::display_name::DisplayName;
use crate::domain::game::{Action, Command};
use crate::domain::scope::{Scope, Scopes};
use crate::store::{Db, Lock, accounts, games, renamings, setup_codes};
use admins::{keep_an_admin, set_display_name, still_admin};
use guesses::Guesses;
use passwords::Turn;
use tokens::Maker;

const WRONG_PASSWORD: ServiceError =
    ServiceError::Unauthorized("The name or the password is wrong.");

pub struct Applicant {
    pub name: AccountName,
    pub is_bot: bool,
    pub password: Option<Password>,
    pub display_name: Option<DisplayName>,
    pub setup_code: Option<SetupCode>,
    pub token_label: Option<String>,
}

/// An account that asks for something which a token alone must not be able to do.
pub struct Reauthentication {
    pub session: Session,
    pub password: Option<Password>,
    pub address: Option<IpAddr>,
}

pub struct Accounts {
    db: Arc<Db>,
    games: Arc<Games>,
    transactions: Arc<Transactions>,
    sessions: Arc<Sessions>,
    guesses: Guesses,
}

impl Accounts {
    pub(super) fn start(core: &Core, sessions: Arc<Sessions>) -> Arc<Accounts> {
        let accounts = Arc::new(Accounts {
            db: core.runtime.db.clone(),
            games: core.games.clone(),
            transactions: core.transactions.clone(),
            sessions,
            guesses: Guesses::new(),
        });
        jobs::register(&core.runtime, &accounts, Accounts::leave_games);
        accounts
    }

    pub async fn open(&self, by: Identity, applicant: Applicant) -> Result<NewToken> {
        let Applicant {
            name,
            is_bot,
            password,
            display_name,
            setup_code,
            token_label,
        } = applicant;
        // Also before the hash, so that a wrong code costs none.
        if let Some(code) = &setup_code {
            self.check_setup_code(&*self.db, by, code).await?;
        }
        let hash = match password {
            Some(password) => Some(password.hash().await?),
            None => None,
        };
        let account = Account {
            name,
            is_bot,
            is_closed: false,
            is_admin: setup_code.is_some(),
            is_suspended: false,
            created_at: self.games.clock.now(),
        };
        let mut tx = self.begin().await?;
        if let Some(code) = &setup_code {
            self.check_setup_code(&mut tx, by, code).await?;
            setup_codes::clear(&mut tx).await?;
        }
        if renamings::reserved_for(&mut tx, name).await?.is_some()
            || !accounts::create(&mut tx, account, hash).await?
        {
            return Err(ServiceError::NameTaken(name));
        }
        if display_name.is_some() {
            set_display_name(&mut tx, by, name, display_name.as_ref()).await?;
        }
        let subject = Subject::Account(name);
        if account.is_admin {
            tx.audit(by.as_new(name), AdminAction::AdminGranted, subject)
                .await?;
        } else if by.is_admin() {
            tx.audit(by, AdminAction::AccountOpened, subject).await?;
        }
        let terms = TokenTerms {
            label: token_label,
            ..TokenTerms::default()
        };
        self.commit_token(tx, name, terms, Maker::Unlimited).await
    }

    /// By its name as typed.
    pub async fn find(&self, name: &str) -> Result<Account> {
        named(&*self.db, name).await
    }

    pub async fn find_open(&self, name: &str) -> Result<AccountName> {
        open_account(&*self.db, name).await
    }

    pub async fn sign_in(
        &self,
        name: &str,
        password: Password,
        from: Option<IpAddr>,
        terms: TokenTerms,
    ) -> Result<NewToken> {
        let name = AccountName::parse(name).ok_or(WRONG_PASSWORD)?;
        let hash = self
            .verify(name, password, from)
            .await?
            .ok_or(WRONG_PASSWORD)?;
        let mut tx = self.begin().await?;
        // The password may have been changed meanwhile, to shut out just this caller.
        if accounts::password_hash(&mut tx, name).await? != Some(hash) {
            return Err(WRONG_PASSWORD);
        }
        let account = unclosed_account(&mut tx, name.as_str()).await?;
        if account.is_suspended {
            return Err(ServiceError::Suspended);
        }
        self.commit_token(tx, account.name, terms, Maker::Password)
            .await
    }

    /// Revokes every token but the one that asks. `owner` is none if an admin sets another account's.
    pub async fn set_password(
        &self,
        name: &str,
        new: Password,
        by: Identity,
        owner: Option<Reauthentication>,
    ) -> Result<()> {
        let name = unclosed_account(&*self.db, name).await?.name;
        let refusals = [
            "This account has a password, so give it as old_password.",
            "The old password is wrong.",
        ];
        let session = self.confirm(owner, refusals).await?;
        let session = session.as_ref();
        let hash = new.hash().await?;
        let mut tx = self.begin().await?;
        unclosed_account(&mut tx, name.as_str()).await?;
        self.still_valid(&mut tx, session).await?;
        if let Some(session) = session
            && accounts::password_hash(&mut tx, name).await?.is_none()
        {
            check_unlimited(session)?;
        }
        accounts::set_password(&mut tx, name, hash).await?;
        if session.is_none() {
            still_admin(&mut tx, by).await?;
            tx.audit(by, AdminAction::PasswordReset, Subject::Account(name))
                .await?;
        }
        self.commit_revoking(tx, name, |token| {
            session.is_none_or(|kept| *kept.token_id != token.id)
        })
        .await
    }

    pub async fn make_bot(&self, name: AccountName) -> Result<()> {
        let mut tx = self.transactions.begin().await?;
        accounts::make_bot(&mut tx, name).await?;
        Ok(tx.commit().await?)
    }

    /// Its name and its record stay. `owner` is none if an admin closes another account.
    pub async fn close(
        self: Arc<Self>,
        name: &str,
        by: Identity,
        owner: Option<Reauthentication>,
    ) -> Result<()> {
        let (
            mut tx,
            Account {
                name, is_closed, ..
            },
        ) = self.begin_closing(name, by, owner).await?;
        // The job is for a crash, and for a game that a request already under way has yet to store.
        tx.schedule(LeaveGames(name).due_at(self.games.clock.now().plus_ms(10_000)));
        if !is_closed {
            tx.audit(by, AdminAction::AccountClosed, Subject::Account(name))
                .await?;
        }
        self.commit_revoking(tx, name, |_| true).await?;
        self.leave_games(LeaveGames(name)).await
    }

    /// What closing and erasing have in common. Also gives the account as it was.
    pub(super) async fn begin_closing(
        &self,
        name: &str,
        by: Identity,
        owner: Option<Reauthentication>,
    ) -> Result<(Transaction<'_>, Account)> {
        let refusals = [
            "An account cannot undo this, so send its password, as {\"password\": \"...\"}.",
            "The password is wrong.",
        ];
        let session = self.confirm(owner, refusals).await?;
        let (mut tx, now) = (self.begin().await?, self.games.clock.now());
        let account = named(&mut tx, name).await?;
        self.still_valid(&mut tx, session.as_ref()).await?;
        still_admin(&mut tx, by).await?;
        keep_an_admin(&mut tx, account.name).await?;
        accounts::close(&mut tx, account.name).await?;
        tx.withdraw_challenges(account.name, now).await?;
        Ok((tx, account))
    }

    pub(super) async fn leave_games(
        self: Arc<Self>,
        LeaveGames(account): LeaveGames,
    ) -> Result<()> {
        for (_, id) in games::in_play(&self.db, account).await? {
            let left = change(&self.games, id, |stored| {
                let action = if stored.game.both_have_moved() || stored.game.is_in_tournament() {
                    Action::Resign
                } else {
                    Action::Abort
                };
                Ok(
                    match stored
                        .game
                        .state()
                        .seat_of(account.into())
                        .filter(|_| !stored.is_over())
                    {
                        Some(side) => Intent::Do(
                            Command::Act {
                                side,
                                action,
                                expected_version: None,
                            },
                            None,
                        ),
                        None => Intent::Done(stored.version()),
                    },
                )
            });
            // One that is deleted or damaged must not keep the others going.
            if let Err(error @ ServiceError::Unavailable(_)) = left.await {
                return Err(error);
            }
        }
        Ok(())
    }

    /// Fails unless the owner knows the account's password, or it has none.
    async fn confirm(
        &self,
        owner: Option<Reauthentication>,
        [if_missing, if_wrong]: [&'static str; 2],
    ) -> Result<Option<Session>> {
        let Some(Reauthentication {
            session,
            password,
            address,
        }) = owner
        else {
            return Ok(None);
        };
        if accounts::password_hash(&*self.db, session.account)
            .await?
            .is_some()
        {
            let password = password.ok_or(ServiceError::Forbidden(if_missing))?;
            let verified = self.verify(session.account, password, address).await?;
            verified.ok_or(ServiceError::Forbidden(if_wrong))?;
        }
        Ok(Some(session))
    }

    /// Gives the hash that the password fits, if it does.
    async fn verify(
        &self,
        name: AccountName,
        password: Password,
        from: Option<IpAddr>,
    ) -> Result<Option<String>> {
        let now = || self.games.clock.now();
        self.guesses.check(Some(name), from, now())?;
        let mut verified = None;
        if let Some(hash) = accounts::password_hash(&*self.db, name).await? {
            let turn = Turn::wait().await?;
            // Guesses that queued together cost no hash once the first of them have reached the limit.
            self.guesses.check(Some(name), from, now())?;
            verified = password.fits(hash.clone(), turn).await?.then_some(hash);
        }
        self.guesses
            .admit(Some(name), from, now(), verified.is_none())?;
        Ok(verified)
    }

    async fn begin(&self) -> Result<Transaction<'_>> {
        let mut tx = self.transactions.begin().await?;
        tx.lock(Lock::Lobby).await?;
        Ok(tx)
    }
}

/// A password gives every scope for good, so a token that has less must not choose an account's first.
fn check_unlimited(session: &Session) -> Result<()> {
    let all = Scopes::ALL.iter();
    let needed = Scopes::from_iter(all.filter(|&scope| scope != Scope::Admin || session.is_admin));
    if let Some(scope) = needed.first_missing_from(session.scopes) {
        return Err(ServiceError::MissingScope(scope));
    }
    if session.expires_at.is_some() {
        return Err(ServiceError::Forbidden(
            "This account has no password, and a token that expires cannot give it one.",
        ));
    }
    Ok(())
}

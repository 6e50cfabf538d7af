//! What anyone may read of accounts: who they are, and how they are rated.

use std::collections::HashMap;
use std::sync::Arc;

use super::presence::Presence;
use super::{Result, named};
use crate::domain::account::{Account, AccountName};
use crate::domain::game::GameStatus;
use crate::domain::profile::Profile;
use crate::domain::rating::RatingChange;
use crate::domain::rules::Kind;
use crate::runtime::Clock;
use crate::store::games::{self, Filter, Order, Page};
use crate::store::{Db, accounts, ratings};

const READ_AT_ONCE: usize = 1000;

pub struct Profiles {
    pub(super) db: Arc<Db>,
    pub(super) clock: Arc<Clock>,
    pub(super) presence: Arc<Presence>,
}

impl Profiles {
    pub async fn get(&self, name: &str) -> Result<Profile> {
        Ok(self
            .complete(vec![named(&*self.db, name).await?])
            .await?
            .remove(0))
    }

    /// Those of these names that exist, in the same order.
    pub async fn all(&self, names: &[AccountName]) -> Result<Vec<Profile>> {
        let mut all = Vec::new();
        for names in names.chunks(READ_AT_ONCE) {
            all.extend(self.some(names).await?);
        }
        Ok(all)
    }

    async fn some(&self, names: &[AccountName]) -> Result<Vec<Profile>> {
        let found = accounts::named(&*self.db, names).await?;
        let found =
            HashMap::<_, _>::from_iter(found.into_iter().map(|account| (account.name, account)));
        self.complete(
            names
                .iter()
                .filter_map(|name| found.get(name).copied())
                .collect(),
        )
        .await
    }

    /// A page of the accounts whose name or display name holds these words.
    pub async fn search(&self, words: &str, skipped: u32, most: u32) -> Result<Vec<Profile>> {
        let words = Vec::from_iter(words.split_whitespace()).join(" ");
        let part = words.trim_start_matches('@');
        self.complete(accounts::search(&*self.db, part, skipped, most).await?)
            .await
    }

    /// Of those of these accounts that have one.
    pub async fn display_names(
        &self,
        names: &[AccountName],
    ) -> Result<HashMap<AccountName, String>> {
        Ok(accounts::display_names(&*self.db, names).await?)
    }

    /// Whether it has a game in play or one with a result, of any kind. A deleted one counts if it was rated.
    pub async fn has_played(&self, profile: &Profile) -> Result<bool> {
        let first = Page {
            order: Order::NewestFirst,
            after: None,
            size: 1,
        };
        // In this order, a game that ends meanwhile is still found.
        for (status, result) in [
            (GameStatus::Active, None),
            (GameStatus::Finished, Some("win")),
            (GameStatus::Finished, Some("draw")),
        ] {
            let filter = Filter {
                account: Some(profile.account.name),
                status: Some(status),
                result,
                with_unlisted: true,
                ..Filter::default()
            };
            if !games::search(&self.db, &filter, first).await?.is_empty() {
                return Ok(true);
            }
        }
        Ok(profile.ratings.iter().any(|(_, rating)| rating.games > 0))
    }

    pub async fn online_bots(&self, most: u32) -> Result<Vec<Profile>> {
        self.all(&self.presence.bots(most).await?).await
    }

    pub async fn leaders(&self, kind: Kind, skipped: u32, most: u32) -> Result<Vec<Profile>> {
        self.all(&ratings::leaders(&self.db, kind, skipped, most).await?)
            .await
    }

    pub async fn history(
        &self,
        name: &str,
        kind: Kind,
        skipped: u32,
        most: u32,
    ) -> Result<Vec<RatingChange>> {
        let holder = (named(&*self.db, name).await?.name, kind);
        Ok(ratings::history(&self.db, holder, skipped, most).await?)
    }

    async fn complete(&self, accounts: Vec<Account>) -> Result<Vec<Profile>> {
        let (names, now) = (
            Vec::from_iter(accounts.iter().map(|account| account.name)),
            self.clock.now(),
        );
        let (known, online) = (
            ratings::of(&*self.db, &names).await?,
            self.presence.among(&names).await?,
        );
        let display_names = self.display_names(&names).await?;
        let profile = |account: Account| {
            let rating = |kind| (kind, known.get(account.name, kind).as_of(now));
            Profile {
                account,
                display_name: display_names.get(&account.name).cloned(),
                is_online: online.contains(&account.name),
                ratings: Kind::ALL.map(rating).into(),
            }
        };
        Ok(accounts.into_iter().map(profile).collect())
    }
}

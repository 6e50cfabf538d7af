//! Accounts and their ratings.

use indexmap::IndexMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::tokens::checked_label;
use crate::domain::game::Invalid;
use crate::domain::profile::Profile;
use crate::domain::rating;
use crate::domain::rules::Kind;

// No request here is `Debug`, so that a password cannot reach a log.

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Ada", "password": "analytical engine"})))]
pub struct AccountRequest {
    /// ASCII letters, digits, `_` and `-`. It is unique in any letter case.
    #[schema(min_length = 2, max_length = 30)]
    pub name: String,
    /// Without one, its tokens are the only way in.
    #[schema(min_length = 8, max_length = 256, format = Password)]
    pub password: Option<String>,
    /// A program plays it.
    pub bot: Option<bool>,
    /// Up to 100 characters in any script, with no `@`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// The code of the server's set-up link. It makes the account the first admin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_code: Option<String>,
    /// The label of the account's first token.
    #[schema(max_length = 100)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_label: Option<String>,
}

impl AccountRequest {
    pub fn checked_label(&self) -> Result<Option<String>, Invalid> {
        checked_label("token_label", self.token_label.as_deref())
    }
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"password": "difference engine", "old_password": "analytical engine"})))]
pub struct PasswordRequest {
    #[schema(min_length = 8, max_length = 256, format = Password)]
    pub password: String,
    /// If the account has one. An admin needs none for another account.
    #[schema(format = Password)]
    pub old_password: Option<String>,
}

#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"password": "analytical engine"})))]
pub struct ClosingRequest {
    /// If the account has one. An admin needs none for another account.
    #[schema(format = Password)]
    pub password: Option<String>,
}

#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Account {
    pub name: String,
    /// Anyone can choose any, so show it together with `name`.
    #[schema(required)]
    pub display_name: Option<String>,
    #[serde(default)]
    #[schema(required)]
    pub admin: bool,
    #[serde(default)]
    #[schema(required)]
    pub suspended: bool,
    /// A program plays it.
    pub bot: bool,
    /// It has a stream across games open. On a server with an API key, it is always false for a stranger.
    pub online: bool,
    pub closed: bool,
    #[schema(format = DateTime)]
    pub created_at: String,
    /// By kind, for every kind.
    pub ratings: IndexMap<String, Rating>,
}

impl From<&Profile> for Account {
    fn from(
        Profile {
            account,
            display_name,
            is_online,
            ratings,
        }: &Profile,
    ) -> Account {
        Account {
            name: account.name.to_string(),
            display_name: display_name.clone(),
            admin: account.is_admin,
            suspended: account.is_suspended,
            bot: account.is_bot,
            online: *is_online,
            closed: account.is_closed,
            created_at: account.created_at.to_string(),
            ratings: ratings
                .iter()
                .map(|(kind, rating)| (kind.name().into(), rating.into()))
                .collect(),
        }
    }
}

#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DisplayNames {
    /// By the account's name. An account that has none is left out.
    pub display_names: IndexMap<String, String>,
}

/// Glicko-2, unrounded.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rating {
    pub rating: f64,
    pub deviation: f64,
    /// While the deviation is over 110.
    pub provisional: bool,
    pub games: u32,
}

impl From<&rating::Rating> for Rating {
    fn from(rating: &rating::Rating) -> Rating {
        Rating {
            rating: rating.glicko.rating,
            deviation: rating.glicko.deviation,
            provisional: rating.is_provisional(),
            games: rating.games,
        }
    }
}

#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewAccount {
    #[serde(flatten)]
    pub account: Account,
    /// It is shown once; the server keeps only its hash.
    pub token: String,
}

#[derive(Debug, Serialize, ToSchema)]
pub struct Leaderboard {
    /// The open accounts that have played a rated game of this kind, the highest first.
    accounts: Vec<Leader>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// An account, with its rating in the kind that was asked for.
#[derive(Debug, Serialize, ToSchema)]
struct Leader {
    #[serde(flatten)]
    account: Account,
    #[serde(flatten)]
    rating: Rating,
}

impl Leaderboard {
    pub fn new(kind: Kind, profiles: &[Profile], next_cursor: Option<String>) -> Leaderboard {
        let leader = |profile: &Profile| Leader {
            account: profile.into(),
            rating: (&profile.rating(kind)).into(),
        };
        Leaderboard {
            accounts: profiles.iter().map(leader).collect(),
            next_cursor,
        }
    }
}

#[derive(Debug, Serialize, ToSchema)]
pub struct RatingHistory {
    /// The earliest first.
    history: Vec<RatingChange>,
    /// Pass it as `cursor` for the next page; null on the last.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// A rating as one result, or its correction, left it.
#[derive(Debug, Serialize, ToSchema)]
struct RatingChange {
    /// The game's id. For an unlisted game it is null, except to the account itself.
    #[schema(required)]
    game: Option<String>,
    /// In place of `game`, for a result over the board. It is hidden in the same way.
    #[schema(required)]
    tournament: Option<String>,
    /// Whether `change` is the difference that correcting an earlier entry's result made.
    correction: bool,
    /// When the game finished, or the result was entered.
    #[schema(format = DateTime)]
    at: String,
    #[serde(flatten)]
    after: Rating,
    change: f64,
}

impl RatingHistory {
    pub fn new(
        changes: &[rating::RatingChange],
        with_unlisted: bool,
        next_cursor: Option<String>,
    ) -> RatingHistory {
        let is_shown = |change: &rating::RatingChange| with_unlisted || !change.is_unlisted;
        let change = |change: &rating::RatingChange| RatingChange {
            game: (change.origin.game())
                .filter(|_| is_shown(change))
                .map(|id| id.to_string()),
            tournament: (change.origin.round())
                .filter(|_| is_shown(change))
                .map(|(id, _)| id.to_string()),
            correction: change.is_correction,
            at: change
                .after
                .rated_at
                .map(|at| at.to_string())
                .unwrap_or_default(),
            after: (&change.after).into(),
            change: change.change,
        };
        RatingHistory {
            history: changes.iter().map(change).collect(),
            next_cursor,
        }
    }
}

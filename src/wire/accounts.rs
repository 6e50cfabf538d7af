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

/// The account to open.
#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"name": "Ada", "password": "analytical engine"})))]
pub struct AccountRequest {
    /// The account's name, in ASCII letters, digits, `_` and `-`. It must be unique in any letter case.
    #[schema(min_length = 2, max_length = 30)]
    pub name: String,
    /// The password to sign in with. A common or simple one is refused. An account with no password can be
    /// used only through its tokens.
    #[schema(min_length = 8, max_length = 256, format = Password)]
    pub password: Option<String>,
    /// Set this to true if a program will play for the account.
    pub bot: Option<bool>,
    /// A name to show beside `name`. It has up to 100 characters in any script, and no `@`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub display_name: Option<String>,
    /// The code in the set-up link that a server with no admin prints. It makes this account the first
    /// admin.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub setup_code: Option<String>,
    /// A label for the account's first token, such as `laptop`.
    #[schema(max_length = 100)]
    #[serde(skip_serializing_if = "Option::is_none")]
    pub token_label: Option<String>,
}

impl AccountRequest {
    pub fn checked_label(&self) -> Result<Option<String>, Invalid> {
        checked_label("token_label", self.token_label.as_deref())
    }
}

/// An account's new password.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"password": "difference engine", "old_password": "analytical engine"})))]
pub struct PasswordRequest {
    /// The new password. A common or simple one is refused.
    #[schema(min_length = 8, max_length = 256, format = Password)]
    pub password: String,
    /// The current password, if the account has one. An admin does not need it to reset another account's.
    #[schema(format = Password)]
    pub old_password: Option<String>,
}

/// The confirmation for closing or erasing an account.
#[derive(Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
#[schema(examples(json!({"password": "analytical engine"})))]
pub struct ClosingRequest {
    /// The account's password, if it has one. An admin does not need it to close another account.
    #[schema(format = Password)]
    pub password: Option<String>,
}

/// A player's account, with its ratings.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Account {
    /// The account's unique name.
    pub name: String,
    /// A name to show to people, or null. It is not unique, so always show it together with `name`.
    #[schema(required)]
    pub display_name: Option<String>,
    /// Whether the account is an admin.
    #[serde(default)]
    #[schema(required)]
    pub admin: bool,
    /// Whether an admin has suspended the account.
    #[serde(default)]
    #[schema(required)]
    pub suspended: bool,
    /// Whether a program plays for the account.
    pub bot: bool,
    /// Whether the account has its event stream open. On a server with an API key, this is always false
    /// unless you send a key or an account token.
    pub online: bool,
    /// Whether the account has been closed.
    pub closed: bool,
    /// When the account was opened.
    #[schema(format = DateTime)]
    pub created_at: String,
    /// The account's rating in every kind of game. The keys are kinds, such as `chess`.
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

/// The display names of the accounts that were asked for.
#[derive(Debug, Serialize, Deserialize, ToSchema)]
pub struct DisplayNames {
    /// The keys are accounts' names. An account that has no display name, or does not exist, is left out.
    pub display_names: IndexMap<String, String>,
}

/// A Glicko-2 rating in one kind of game.
#[derive(Clone, Debug, Serialize, Deserialize, ToSchema)]
pub struct Rating {
    /// The rating, not rounded. It starts at 1500.
    pub rating: f64,
    /// How uncertain the rating is. It starts at 350, and falls as the account plays.
    pub deviation: f64,
    /// True while `deviation` is over 110.
    pub provisional: bool,
    /// How many rated games the rating is based on.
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

/// An account that was just opened, with its first token.
#[derive(Serialize, Deserialize, ToSchema)]
pub struct NewAccount {
    #[serde(flatten)]
    pub account: Account,
    /// An account token that has every scope. Keep it, because it is shown only once.
    pub token: String,
}

/// A page of the highest ratings in one kind of game.
#[derive(Debug, Serialize, ToSchema)]
pub struct Leaderboard {
    /// The accounts that have played a rated game of this kind, the highest rating first. Closed accounts
    /// are left out.
    accounts: Vec<Leader>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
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

/// A page of the changes to one rating.
#[derive(Debug, Serialize, ToSchema)]
pub struct RatingHistory {
    /// The changes, the earliest first.
    history: Vec<RatingChange>,
    /// Pass this as `cursor` to get the next page. It is null on the last page.
    #[schema(required)]
    next_cursor: Option<String>,
}

/// One change to a rating, with the rating as it was afterwards.
#[derive(Debug, Serialize, ToSchema)]
struct RatingChange {
    /// The id of the game that caused the change. If the game is unlisted, only the account itself and
    /// admins get its id, and others get null.
    #[schema(required)]
    game: Option<String>,
    /// For a result over the board, which has no game, the id of its tournament. An unlisted tournament is
    /// hidden as an unlisted game is.
    #[schema(required)]
    tournament: Option<String>,
    /// True if this change comes from correcting the result of an earlier entry.
    correction: bool,
    /// When the game finished, or when the result was entered.
    #[schema(format = DateTime)]
    at: String,
    #[serde(flatten)]
    after: Rating,
    /// The rating points that were gained. It is negative for a loss of points.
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

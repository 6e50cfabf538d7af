//! Each account's rating in each kind, and how it came about.

use std::collections::HashMap;

use skillratings::glicko2::Glicko2Rating;

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, Moment};
use crate::domain::rating::{Rating, RatingChange};
use crate::domain::rules::Kind;

stored_as!(Kind as Text, |kind| kind.name().into(), |name| {
    Kind::from_name(&name)
});

pub type RatingKey = (AccountName, Kind);

records! {
    struct RatingRow {
        account: AccountName,
        kind: Kind,
        games: u32,
        rating: f64,
        deviation: f64,
        volatility: f64,
        rated_at: Option<Moment>,
    }

    struct CauseRow {
        game: GameId,
        is_unlisted: bool,
        change: f64,
    }
}

impl RatingRow {
    fn new(
        (account, kind): RatingKey,
        Rating {
            glicko,
            games,
            rated_at,
        }: Rating,
    ) -> RatingRow {
        let Glicko2Rating {
            rating,
            deviation,
            volatility,
        } = glicko;
        RatingRow {
            account,
            kind,
            games,
            rating,
            deviation,
            volatility,
            rated_at,
        }
    }
}

fn read(row: &Row) -> Result<(RatingKey, Rating)> {
    let RatingRow {
        account,
        kind,
        games,
        rating,
        deviation,
        volatility,
        rated_at,
    } = RatingRow::read(row)?;
    let glicko = Glicko2Rating {
        rating,
        deviation,
        volatility,
    };
    Ok((
        (account, kind),
        Rating {
            glicko,
            games,
            rated_at,
        },
    ))
}

/// Ratings as their last games left them.
pub struct CurrentRatings(HashMap<RatingKey, Rating>);

impl CurrentRatings {
    /// A newcomer's, where the account has no rated game of the kind.
    pub fn get(&self, account: AccountName, kind: Kind) -> Rating {
        self.0.get(&(account, kind)).copied().unwrap_or_default()
    }

    /// The rating as one number, such as 1500, without its deviation.
    pub fn value(&self, account: AccountName, kind: Kind) -> f64 {
        self.get(account, kind).glicko.rating
    }

    pub fn set(&mut self, key: RatingKey, rating: Rating) {
        self.0.insert(key, rating);
    }
}

pub async fn of(mut from: impl Source, accounts: &[AccountName]) -> Result<CurrentRatings> {
    let mut ratings = HashMap::new();
    for accounts in accounts.chunks(Statement::MAX_ROWS) {
        let select = Statement::new("SELECT ")
            .columns::<RatingRow>()
            .sql(" FROM ratings WHERE account IN ?");
        for row in from.select(select.list(accounts.to_vec())).await? {
            ratings.extend([read(&row)?]);
        }
    }
    Ok(CurrentRatings(ratings))
}

/// `changes` are in the order that they came about.
pub async fn record(tx: &mut Transaction<'_>, changes: &[(RatingKey, RatingChange)]) -> Result<()> {
    let (mut history, mut latest) = (Vec::new(), HashMap::new());
    for &(
        key,
        RatingChange {
            game,
            is_unlisted,
            after,
            change,
        },
    ) in changes
    {
        history.push((
            RatingRow::new(key, after),
            CauseRow {
                game,
                is_unlisted,
                change,
            },
        ));
        latest.insert(key, RatingRow::new(key, after));
    }
    tx.insert("rating_changes", &history).await?;
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO ratings (").columns::<RatingRow>().sql(
        ") SELECT * FROM ? AS new WHERE true ON CONFLICT (account, kind) DO UPDATE SET games = excluded.games, \
         rating = excluded.rating, deviation = excluded.deviation, volatility = excluded.volatility, rated_at = excluded.rated_at",
    );
    tx.run_on(upsert, &Vec::from_iter(latest.into_values()))
        .await
        .map(drop)
}

/// The open accounts with the highest ratings, from rank `skipped + 1`.
pub async fn leaders(db: &Db, kind: Kind, skipped: u32, most: u32) -> Result<Vec<AccountName>> {
    let select = Statement::new(
        "SELECT r.account FROM ratings r JOIN accounts a ON a.name = r.account \
         WHERE r.kind = ? AND a.is_closed = 0 ORDER BY r.rating DESC, a.created_at LIMIT ? OFFSET ?",
    );
    let rows = db.rows(select.bind(kind).bind(most).bind(skipped)).await?;
    rows.iter().map(|row| row.get("account")).collect()
}

/// The changes from game number `skipped + 1`, in order.
pub async fn history(
    db: &Db,
    (account, kind): RatingKey,
    skipped: u32,
    most: u32,
) -> Result<Vec<RatingChange>> {
    let select = Statement::new("SELECT ")
        .columns::<(RatingRow, CauseRow)>()
        .sql(" FROM rating_changes WHERE account = ? AND kind = ? AND games > ? ORDER BY games LIMIT ?");
    let change = |row: &Row| {
        let CauseRow {
            game,
            is_unlisted,
            change,
        } = CauseRow::read(row)?;
        Ok(RatingChange {
            game,
            is_unlisted,
            after: read(row)?.1,
            change,
        })
    };
    db.rows(select.bind(account).bind(kind).bind(skipped).bind(most))
        .await?
        .iter()
        .map(change)
        .collect()
}

//! Each account's rating in each kind, and how it came about.

use std::collections::HashMap;

use skillratings::glicko2::Glicko2Rating;

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use crate::domain::account::AccountName;
use crate::domain::game::{Damaged, GameId, Moment, TournamentId};
use crate::domain::rating::{Effect, Origin, Rating, RatingChange};
use crate::domain::rules::Kind;

stored_as!(Kind as Text, |kind| kind.name().into(), |name| {
    Kind::from_name(&name)
});

pub type RatingKey = (AccountName, Kind);

records! {
    struct RatingRow {
        account: AccountName,
        kind: Kind,
        changes: u32,
        games: u32,
        rating: f64,
        deviation: f64,
        volatility: f64,
        rated_at: Option<Moment>,
    }

    struct CauseRow {
        game: Option<GameId>,
        tournament: Option<TournamentId>,
        round: Option<u32>,
        is_unlisted: bool,
        is_correction: bool,
        is_counted: bool,
        change: f64,
    }
}

impl RatingRow {
    fn new(
        (account, kind): RatingKey,
        Rating {
            glicko,
            games,
            changes,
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
            changes,
            rating,
            deviation,
            volatility,
            rated_at,
        }
    }
}

impl CauseRow {
    fn new(change: RatingChange) -> CauseRow {
        let (game, tournament, round) = match change.origin {
            Origin::Game(id) => (Some(id), None, None),
            Origin::Round(id, round) => (None, Some(id), Some(round)),
        };
        CauseRow {
            game,
            tournament,
            round,
            is_unlisted: change.is_unlisted,
            is_correction: change.is_correction,
            is_counted: change.is_counted,
            change: change.change,
        }
    }
}

fn read_change(row: &Row) -> Result<RatingChange> {
    let cause = CauseRow::read(row)?;
    let origin = match (cause.game, cause.tournament.zip(cause.round)) {
        (Some(id), _) => Origin::Game(id),
        (None, Some((id, round))) => Origin::Round(id, round),
        (None, None) => return Err(Damaged("a change of rating has no cause".into()).into()),
    };
    Ok(RatingChange {
        origin,
        is_unlisted: cause.is_unlisted,
        is_correction: cause.is_correction,
        is_counted: cause.is_counted,
        after: read(row)?.1,
        change: cause.change,
    })
}

fn read(row: &Row) -> Result<(RatingKey, Rating)> {
    let RatingRow {
        account,
        kind,
        games,
        changes,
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
            changes,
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
    for &(key, change) in changes {
        history.push((RatingRow::new(key, change.after), CauseRow::new(change)));
        latest.insert(key, RatingRow::new(key, change.after));
    }
    tx.insert("rating_changes", &history).await?;
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO ratings (").columns::<RatingRow>().sql(
        ") SELECT * FROM ? AS new WHERE true ON CONFLICT (account, kind) DO UPDATE SET changes = excluded.changes, games = excluded.games, \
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
         WHERE r.kind = ? AND a.is_closed = 0 AND r.games > 0 ORDER BY r.rating DESC, a.created_at LIMIT ? OFFSET ?",
    );
    let rows = db.rows(select.bind(kind).bind(most).bind(skipped)).await?;
    rows.iter().map(|row| row.get("account")).collect()
}

/// The changes from number `skipped + 1`, in order.
pub async fn history(
    db: &Db,
    (account, kind): RatingKey,
    skipped: u32,
    most: u32,
) -> Result<Vec<RatingChange>> {
    let select = Statement::new("SELECT ")
        .columns::<(RatingRow, CauseRow)>()
        .sql(" FROM rating_changes WHERE account = ? AND kind = ? AND changes > ? ORDER BY changes LIMIT ?");
    db.rows(select.bind(account).bind(kind).bind(skipped).bind(most))
        .await?
        .iter()
        .map(read_change)
        .collect()
}

/// None if the result has never been rated. `names` are one account's: it has two while it is being renamed.
pub async fn effect(
    mut from: impl Source,
    names: &[AccountName],
    kind: Kind,
    origin: Origin,
) -> Result<Option<Effect>> {
    let history = || {
        let select = Statement::new("SELECT ").columns::<(RatingRow, CauseRow)>();
        let select = select.sql(" FROM rating_changes WHERE account IN ? AND kind = ? AND ");
        select.list(names.to_vec()).bind(kind)
    };
    let select = match origin {
        Origin::Game(id) => history().sql("game = ?").bind(id),
        Origin::Round(id, round) => (history().sql("tournament = ? AND round = ?"))
            .bind(id)
            .bind(round),
    };
    let rows = from.select(select.sql(" ORDER BY changes")).await?;
    let changes = rows.iter().map(read_change).collect::<Result<Vec<_>>>()?;
    let (Some(first), Some(last)) = (changes.first(), changes.last()) else {
        return Ok(None);
    };
    let previous = first.after.changes.saturating_sub(1);
    let rows = (from.select(history().sql("changes = ?").bind(previous))).await?;
    let before = rows.first().map(read_change).transpose()?;
    Ok(Some(Effect {
        before: before.map(|change| change.after).unwrap_or_default(),
        rated_at: first.after.rated_at.unwrap_or(Moment(0)),
        change: changes.iter().map(|change| change.change).sum(),
        is_counted: last.is_counted,
    }))
}

//! Challenges. Each is written under [`Lock::Lobby`](super::Lock::Lobby).

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use super::shapes::{ChallengeDetails, terms_hash};
use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::{ChallengeId, Damaged, Moment, Terms};

/// The most that [`open`] gives.
pub const MOST_LISTED: u32 = 500;

stored_as!(ChallengeId as Text, |id| id.as_str().into(), |id| {
    ChallengeId::parse(&id)
});

records! {
    struct ChallengeRow {
        id: ChallengeId,
        status: String,
        from_account: AccountName,
        to_account: Option<AccountName>,
        terms_hash: Option<i64>,
        is_public: bool,
        created_at: Moment,
        expires_at: Moment,
        details: String,
        written_at: Moment,
    }
}

fn read(row: &Row) -> Result<Challenge> {
    let row = ChallengeRow::read(row)?;
    let ChallengeDetails {
        side,
        terms,
        rating_range,
        seed,
        reason,
    } = ChallengeDetails::read(&row.details)?;
    Ok(Challenge {
        id: row.id,
        status: row
            .status
            .parse()
            .map_err(|_| Damaged("a challenge's status is unknown".into()))?,
        from: row.from_account,
        to: row.to_account,
        is_seek: row.terms_hash.is_some(),
        side,
        terms,
        rating_range,
        seed,
        reason,
        created_at: row.created_at,
        expires_at: row.expires_at,
    })
}

/// Stores a new challenge, or how one was settled.
pub async fn put(tx: &mut Transaction<'_>, challenge: &Challenge, now: Moment) -> Result<()> {
    let row = ChallengeRow {
        id: challenge.id,
        status: challenge.status.name().into(),
        from_account: challenge.from,
        to_account: challenge.to,
        terms_hash: challenge.is_seek.then(|| terms_hash(&challenge.terms)),
        is_public: challenge.is_public(),
        created_at: challenge.created_at,
        expires_at: challenge.expires_at,
        details: ChallengeDetails::write(challenge),
        written_at: now,
    };
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO challenges (").columns::<ChallengeRow>().sql(
        ") SELECT * FROM ? AS new WHERE true ON CONFLICT (id) DO UPDATE \
         SET status = excluded.status, to_account = excluded.to_account, details = excluded.details, written_at = excluded.written_at",
    );
    tx.run_on(upsert, &[row]).await.map(drop)
}

fn select() -> Statement {
    Statement::new("SELECT ")
        .columns::<ChallengeRow>()
        .sql(" FROM challenges WHERE ")
}

pub async fn with_id(mut from: impl Source, id: ChallengeId) -> Result<Option<Challenge>> {
    from.select(select().sql("id = ?").bind(id))
        .await?
        .first()
        .map(read)
        .transpose()
}

#[derive(Clone, Copy)]
pub enum ChallengeFilter<'a> {
    From(AccountName),
    To(AccountName),
    /// With how many to skip.
    Public(u32),
    SeeksOn(&'a Terms),
}

impl ChallengeFilter<'_> {
    fn condition(self, now: Moment) -> Statement {
        let whose = match self {
            ChallengeFilter::From(account) => Statement::new("from_account = ?").bind(account),
            ChallengeFilter::To(account) => Statement::new("to_account = ?").bind(account),
            ChallengeFilter::Public(_) => Statement::new("to_account IS NULL AND is_public = 1"),
            ChallengeFilter::SeeksOn(terms) => {
                Statement::new("terms_hash = ?").bind(terms_hash(terms))
            }
        };
        whose
            .sql(" AND status = 'open' AND expires_at > ?")
            .bind(now)
    }
}

pub async fn count_open(
    tx: &mut Transaction<'_>,
    filter: ChallengeFilter<'_>,
    now: Moment,
) -> Result<u32> {
    let select = Statement::new("SELECT count(*) AS count FROM challenges WHERE ");
    Row::only(&tx.run(select.append(&filter.condition(now))).await?)?.get("count")
}

/// Those that are open at `now`, the oldest first. One that is damaged is left out.
pub async fn open(
    mut from: impl Source,
    filter: ChallengeFilter<'_>,
    now: Moment,
) -> Result<Vec<Challenge>> {
    let skipped = match filter {
        ChallengeFilter::Public(skipped) => skipped,
        _ => 0,
    };
    let select = select()
        .append(&filter.condition(now))
        .sql(" ORDER BY created_at, id LIMIT ? OFFSET ?");
    let rows = from.select(select.bind(MOST_LISTED).bind(skipped)).await?;
    Ok(rows.iter().filter_map(|row| read(row).ok()).collect())
}

/// The open ones of and to `account`, the oldest first.
pub async fn of_account(db: &Db, account: AccountName, now: Moment) -> Result<Vec<Challenge>> {
    let mut all = open(db, ChallengeFilter::From(account), now).await?;
    all.extend(open(db, ChallengeFilter::To(account), now).await?);
    all.sort_by_key(|challenge| challenge.created_at);
    Ok(all)
}

/// Deletes up to `most` that were settled before `limit`, and gives their number.
pub async fn delete_settled(tx: &mut Transaction<'_>, limit: Moment, most: u32) -> Result<usize> {
    let delete = Statement::new(
        "DELETE FROM challenges WHERE id IN \
         (SELECT id FROM challenges WHERE status <> 'open' AND written_at < ? LIMIT ?) RETURNING id",
    );
    Ok(tx
        .run(delete.bind(limit).bind(most).by_index())
        .await?
        .len())
}

//! Challenges. Each is written under [`Lock::Lobby`](super::Lock::Lobby).

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use super::shapes::{ChallengeDetails, terms_hash};
use crate::domain::account::AccountName;
use crate::domain::challenge::Challenge;
use crate::domain::game::{ChallengeId, Damaged, Moment, Terms};

/// Of those to an account, of its own and of the public ones.
const MOST_LISTED: u32 = 500;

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
pub async fn put(tx: &mut Transaction<'_>, challenge: &Challenge) -> Result<()> {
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
    };
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO challenges (").columns::<ChallengeRow>().sql(
        ") SELECT * FROM ? AS new WHERE true ON CONFLICT (id) DO UPDATE \
         SET status = excluded.status, to_account = excluded.to_account, details = excluded.details",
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
    Public,
    SeeksOn(&'a Terms),
}

/// Those that are open at `now`, the oldest first. One that is damaged is left out.
pub async fn open(
    mut from: impl Source,
    filter: ChallengeFilter<'_>,
    now: Moment,
) -> Result<Vec<Challenge>> {
    let select = match filter {
        ChallengeFilter::From(account) => select().sql("from_account = ?").bind(account),
        ChallengeFilter::To(account) => select().sql("to_account = ?").bind(account),
        ChallengeFilter::Public => select().sql("to_account IS NULL AND is_public = 1"),
        ChallengeFilter::SeeksOn(terms) => select().sql("terms_hash = ?").bind(terms_hash(terms)),
    };
    let select =
        select.sql(" AND status = 'open' AND expires_at > ? ORDER BY created_at, id LIMIT ?");
    let rows = from.select(select.bind(now).bind(MOST_LISTED)).await?;
    Ok(rows.iter().filter_map(|row| read(row).ok()).collect())
}

/// Those of and to `account`, and with `seeks` the public ones. The oldest first.
pub async fn open_for(
    db: &Db,
    account: Option<AccountName>,
    seeks: bool,
    now: Moment,
) -> Result<Vec<Challenge>> {
    let lists = [
        account.map(ChallengeFilter::From),
        account.map(ChallengeFilter::To),
        seeks.then_some(ChallengeFilter::Public),
    ];
    let mut all = Vec::new();
    for filter in lists.into_iter().flatten() {
        all.extend(open(db, filter, now).await?);
    }
    all.sort_by_cached_key(|challenge| (challenge.created_at, challenge.id.to_string()));
    all.dedup_by_key(|challenge| challenge.id);
    Ok(all)
}

//! Challenges. Each is written under [`Lock::Lobby`](super::Lock::Lobby), except that a game which starts cancels
//! its players' seeks without it. So whoever settles a challenge locks its row first.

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

    struct PlayerRow {
        account: AccountName,
    }
}

fn read(row: &Row) -> Result<Challenge> {
    let row = ChallengeRow::read(row)?;
    let ChallengeDetails {
        side,
        terms,
        rating_range,
        bars_giving_time,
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
        bars_giving_time,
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

/// Tells whether it is stored as open. If so, it stays open until this transaction settles it or ends.
pub async fn lock_if_open(tx: &mut Transaction<'_>, id: ChallengeId) -> Result<bool> {
    let select = Statement::new("SELECT id FROM challenges WHERE id = ? AND status = 'open'");
    let select = select.bind(id).sql(tx.dialect("", " FOR UPDATE"));
    Ok(!tx.run(select).await?.is_empty())
}

/// The open seeks of those `accounts` that are not bots. One that another transaction is settling is left out.
pub async fn lock_seeks_of_people(
    tx: &mut Transaction<'_>,
    accounts: &[AccountName],
    now: Moment,
) -> Result<Vec<Challenge>> {
    let mut seeks = Vec::new();
    for some in accounts.chunks(Statement::MAX_ROWS) {
        let players = Vec::from_iter(some.iter().map(|&account| PlayerRow { account }));
        let select = select()
            .sql("from_account IN (SELECT a.name FROM ? AS player CROSS JOIN accounts a WHERE a.name = player.account AND a.is_bot = 0)")
            .table(&players)
            .sql(" AND status = 'open' AND terms_hash IS NOT NULL AND expires_at > ?")
            .bind(now)
            .sql(tx.dialect("", " FOR UPDATE SKIP LOCKED"));
        let rows = tx.run(select).await?;
        seeks.extend(rows.iter().filter_map(|row| read(row).ok()));
    }
    Ok(seeks)
}

/// The seeks whose games `account` is playing. A bot has none.
pub async fn seeks_played_by_person(
    tx: &mut Transaction<'_>,
    account: AccountName,
) -> Result<Vec<Challenge>> {
    let select = select().sql(
        "terms_hash IS NOT NULL AND id IN (SELECT g.id FROM accounts a JOIN seats_in_play s ON s.account = a.name \
         JOIN games g ON g.game_key = s.game_key WHERE a.name = ? AND a.is_bot = 0)",
    );
    let rows = tx.run(select.bind(account)).await?;
    Ok(rows.iter().filter_map(|row| read(row).ok()).collect())
}

/// As two seeks must have, to be paired.
pub fn have_same_terms(one: &Challenge, other: &Challenge) -> bool {
    terms_hash(&one.terms) == terms_hash(&other.terms)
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

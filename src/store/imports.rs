//! Imports, their tokens, and the games that each found to be stored already.

use std::collections::HashSet;

use super::Result;
use super::db::{Column, Db, FromRow, Lock, Source, Statement, Transaction, Value};
use super::games::{self, GameKey};
use super::shapes::import_term;
use crate::domain::account::AccountName;
use crate::domain::game::{GameId, ImportId, Moment, TokenHash};

stored_as!(ImportId as Text, |id| id.as_str().into(), |id| {
    ImportId::parse(&id)
});

records! {
    pub struct Import {
        pub id: ImportId,
        pub name: Option<String>,
        /// None for a guest's or the admin key's.
        pub account: Option<AccountName>,
        /// Equal for the imports that are known to be one caller's.
        pub owner: String,
        pub created_at: Moment,
    }

    struct Secret {
        token_hash: String,
        account_token: Option<String>,
    }

    /// The import that a game goes to when its own is undone.
    #[derive(PartialEq)]
    pub struct Heir {
        pub game: GameId,
        pub import_id: ImportId,
        pub account: Option<AccountName>,
    }
}

/// What a request with an idempotency key leaves on record, so that its repeat can answer the same.
#[derive(Clone)]
pub struct FirstAttempt {
    /// Every game that the request stored comes after this one.
    pub after: GameKey,
    /// Of the import's token.
    pub salt: String,
}

stored_as!(
    FirstAttempt as Text,
    |first| format!("{} {}", first.after.0, first.salt),
    |text| {
        let (after, salt) = text.split_once(' ')?;
        let after = GameKey(after.parse().ok()?);
        Some(FirstAttempt {
            after,
            salt: salt.into(),
        })
    }
);

/// `account_token` is the id of the account's token that asks.
pub async fn create(
    tx: &mut Transaction<'_>,
    import: &Import,
    token: TokenHash,
    account_token: Option<&str>,
) -> Result<()> {
    let secret = Secret {
        token_hash: hex::encode(token.0),
        account_token: account_token.map(String::from),
    };
    tx.insert("imports", &[(import, secret)]).await
}

/// An account's import answers to its token only until the device that made it is signed out or its token expires,
/// and not while the account is suspended.
pub async fn with_token(db: &Db, token: TokenHash, now: Moment) -> Result<Option<ImportId>> {
    let select = Statement::new(
        "SELECT id FROM imports WHERE token_hash = ? AND (account IS NULL OR EXISTS \
         (SELECT 1 FROM tokens t JOIN accounts a ON a.name = t.account \
         WHERE t.account = imports.account AND t.id = imports.account_token AND a.is_suspended = 0 \
         AND (t.expires_at IS NULL OR t.expires_at > ?)))",
    );
    let rows = db.rows(select.bind(token).bind(now)).await?;
    rows.first().map(|row| row.get("id")).transpose()
}

/// The id of the account's token that opened it, if an account did.
pub async fn opened_with(mut from: impl Source, id: ImportId) -> Result<Option<String>> {
    let select = Statement::new("SELECT account_token FROM imports WHERE id = ?");
    let rows = from.select(select.bind(id)).await?;
    rows.first()
        .map_or(Ok(None), |row| row.get("account_token"))
}

fn select() -> Statement {
    Statement::new("SELECT ")
        .columns::<Import>()
        .sql(" FROM imports")
}

pub async fn get(mut from: impl Source, id: ImportId) -> Result<Option<Import>> {
    let rows = from.select(select().sql(" WHERE id = ?").bind(id)).await?;
    rows.first().map(Import::read).transpose()
}

/// An account's, or else everyone's. The newest first.
pub async fn list(
    db: &Db,
    account: Option<AccountName>,
    skipped: u32,
    most: u32,
) -> Result<Vec<Import>> {
    let select = match account {
        Some(account) => select().sql(" WHERE account = ?").bind(account),
        None => select(),
    };
    let page = select.sql(" ORDER BY created_at DESC, id DESC LIMIT ? OFFSET ?");
    let rows = db.rows(page.bind(most).bind(skipped)).await?;
    rows.iter().map(Import::read).collect()
}

pub async fn count_games(db: &Db, id: ImportId) -> Result<u32> {
    games::count_with_term(db, import_term(id)).await
}

/// In no order.
pub async fn games_of(db: &Db, id: ImportId) -> Result<Vec<GameKey>> {
    games::with_term(db, import_term(id)).await
}

/// Those of `games` that the import stored after the game `after`. `games` is not empty.
pub async fn stored_after(
    db: &Db,
    id: ImportId,
    after: GameKey,
    games: &[GameId],
) -> Result<Vec<GameId>> {
    let select = Statement::new(
        "SELECT g.id FROM games g WHERE g.id IN ? AND g.game_key + 0 > ? AND EXISTS (SELECT 1 FROM terms t \
         WHERE t.block = g.block AND t.term = ? AND t.played_on = coalesce(g.played_on, -1) AND t.game_key = g.game_key)",
    );
    let select = select
        .list(games.iter().copied())
        .bind(after)
        .bind(import_term(id));
    let rows = db.rows(select.by_index()).await?;
    rows.iter().map(|row| row.get("id")).collect()
}

pub async fn rename(tx: &mut Transaction<'_>, id: ImportId, name: Option<String>) -> Result<()> {
    let update = Statement::new("UPDATE imports SET name = ? WHERE id = ?");
    tx.run(update.bind(name).bind(id)).await.map(drop)
}

/// Whether it still takes games. No undo can begin or go on until `tx` ends.
pub async fn is_open(tx: &mut Transaction<'_>, id: ImportId) -> Result<bool> {
    tx.lock(Lock::Imports).await?;
    let select = Statement::new("SELECT id FROM imports WHERE id = ? AND is_undone = 0");
    Ok(!tx.run(select.bind(id)).await?.is_empty())
}

/// Records that the import was told of these games as duplicates. False if one of them is gone.
pub async fn add_duplicates(
    tx: &mut Transaction<'_>,
    id: ImportId,
    games: HashSet<GameId>,
) -> Result<bool> {
    if games.is_empty() {
        return Ok(true);
    }
    let select = Statement::new("SELECT game_key FROM games WHERE id IN ?");
    let rows = tx
        .run(select.list(games.iter().copied()).by_index())
        .await?;
    if rows.len() < games.len() {
        return Ok(false);
    }
    let keys = rows
        .iter()
        .map(|row| row.get("game_key"))
        .collect::<Result<Vec<GameKey>>>()?;
    // Without a WHERE, SQLite would read ON as the start of a join.
    let insert = Statement::new(
        "INSERT INTO import_duplicates (import_id, game_key) SELECT ?, item FROM ? AS new WHERE true ON CONFLICT DO NOTHING",
    );
    tx.run(insert.bind(id).list(keys)).await.map(|_| true)
}

/// From here on the import takes no games, and is heir to none.
pub async fn begin_undo(tx: &mut Transaction<'_>, id: ImportId) -> Result<()> {
    tx.lock(Lock::Imports).await?;
    let update = Statement::new("UPDATE imports SET is_undone = 1 WHERE id = ?");
    tx.run(update.bind(id)).await.map(drop)
}

/// For each of `games` that has one, an import that found it as a duplicate and is not `owner`'s.
/// `games` is not empty.
pub async fn heirs(mut from: impl Source, games: &[GameKey], owner: &str) -> Result<Vec<Heir>> {
    let select = Statement::new(
        "SELECT g.id AS game, heir.id AS import_id, heir.account FROM games g CROSS JOIN imports heir \
         WHERE g.game_key IN ? AND heir.id = (SELECT d.import_id FROM import_duplicates d CROSS JOIN imports i \
         WHERE d.game_key = g.game_key AND i.id = d.import_id AND i.is_undone = 0 AND i.owner <> ? \
         ORDER BY i.created_at, i.id LIMIT 1) ORDER BY g.game_key",
    );
    let rows = from
        .select(select.list(games.iter().copied()).bind(owner).by_index())
        .await?;
    rows.iter().map(Heir::read).collect()
}

/// Removes up to `most` of its duplicates, and the import itself once it has none. Tells whether it is gone.
pub async fn delete_some(tx: &mut Transaction<'_>, id: ImportId, most: u32) -> Result<bool> {
    let duplicates = Statement::new(
        "DELETE FROM import_duplicates WHERE import_id = ? AND game_key IN \
         (SELECT game_key FROM import_duplicates WHERE import_id = ? LIMIT ?) RETURNING game_key",
    );
    if tx
        .run(duplicates.bind(id).bind(id).bind(most).by_index())
        .await?
        .len()
        == most as usize
    {
        return Ok(false);
    }
    let delete = Statement::new("DELETE FROM imports WHERE id = ?");
    tx.run(delete.bind(id)).await.map(|_| true)
}

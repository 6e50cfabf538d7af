//! Every place outside a game's own rows that holds an account's name. A new one must be added here.

use crate::domain::account::AccountName;
use crate::domain::game::{Renaming, TournamentId};
use crate::store::Result;
use crate::store::db::{Db, Statement, Transaction};
use crate::store::games::GameKey;
use crate::store::requester::Requester;
use crate::store::shapes::tournament::mention;

/// Live games wait for one such statement at most.
const ROWS_AT_ONCE: u32 = 256;

/// What an erasure does to a row.
#[derive(Clone, Copy, PartialEq)]
enum Fate {
    Deleted,
    /// The row stays, with the anonymous player's name.
    Anonymous,
    /// The row stays, without the name and without the text in this other column.
    Blanked(&'static str),
    /// A renaming deletes it too.
    AlwaysDeleted,
    /// The column is one of a log entry's two accounts. It holds how that name begins in the entry's JSON, and ends.
    InEntry(&'static str, &'static str),
}

/// A column that holds names as they were chosen.
#[derive(Clone, Copy)]
pub struct NameColumn {
    table: &'static str,
    column: &'static str,
    /// Together with `column`, these tell the rows apart.
    key: &'static str,
    fate: Fate,
}

const fn place(
    table: &'static str,
    column: &'static str,
    key: &'static str,
    fate: Fate,
) -> NameColumn {
    NameColumn {
        table,
        column,
        key,
        fate,
    }
}

pub const IN_CHANGE_LOG: [NameColumn; 2] = [
    place(
        "change_log",
        "first_account",
        "number",
        Fate::InEntry("\"accounts\":[", ""),
    ),
    place(
        "change_log",
        "second_account",
        "number",
        Fate::InEntry(",", "]"),
    ),
];

pub const ELSEWHERE: [NameColumn; 12] = [
    place("tokens", "account", "token_hash", Fate::Deleted),
    place("presences", "account", "server", Fate::AlwaysDeleted),
    place("sightings", "account", "seen_at", Fate::AlwaysDeleted),
    place("seats_in_play", "account", "game_key", Fate::Deleted),
    place("challenges", "from_account", "id", Fate::Deleted),
    place("challenges", "to_account", "id", Fate::Deleted),
    place("ratings", "account", "kind", Fate::Deleted),
    place("rating_changes", "account", "kind, changes", Fate::Deleted),
    place("game_creators", "account", "game_key", Fate::Deleted),
    place(
        "messages",
        "account",
        "game_key, number",
        Fate::Blanked("text"),
    ),
    place("admin_log", "actor", "number", Fate::Anonymous),
    place("admin_log", "account", "number", Fate::Anonymous),
];

impl NameColumn {
    /// The rows with the old name.
    fn rows(self, renaming: &Renaming) -> Statement {
        let from = Statement::new(" FROM ").sql(self.table).sql(" WHERE ");
        from.sql(self.column).sql(" = ?").bind(renaming.old)
    }

    pub async fn has_old_name(self, db: &Db, renaming: &Renaming) -> Result<bool> {
        let select = Statement::new("SELECT 1").append(&self.rows(renaming));
        Ok(!db.rows(select.sql(" LIMIT 1").by_index()).await?.is_empty())
    }

    /// Deals with some of the rows. In the change log, those are the newest.
    pub async fn rewrite_some(self, tx: &mut Transaction<'_>, renaming: &Renaming) -> Result<()> {
        let update = Statement::new("UPDATE ").sql(self.table).sql(" SET ");
        let update = update.sql(self.column).sql(" = ?");
        let (change, order) = match (self.fate, renaming.new) {
            (Fate::AlwaysDeleted, _) | (Fate::Deleted, None) => {
                (Statement::new("DELETE FROM ").sql(self.table), "")
            }
            (Fate::Blanked(text), None) => {
                let update = update.bind(renaming.new).sql(", ");
                (update.sql(text).sql(" = NULL"), "")
            }
            (Fate::Deleted | Fate::Anonymous | Fate::Blanked(_), _) => {
                (update.bind(renaming.replacement()), "")
            }
            (Fate::InEntry(before, after), new) => {
                let json = |name: Option<AccountName>| match name {
                    Some(name) => format!("{before}\"{name}\"{after}"),
                    None => format!("{before}null{after}"),
                };
                let update = update.bind(new).sql(", entry = replace(entry, ?, ?)");
                let update = update.bind(json(Some(renaming.old))).bind(json(new));
                (update, " ORDER BY number DESC")
            }
        };
        let change = (change.sql(" WHERE ").sql(self.column).sql(" = ? AND ("))
            .bind(renaming.old)
            .sql(self.key)
            .sql(") IN (SELECT ")
            .sql(self.key)
            .append(&self.rows(renaming))
            .sql(order)
            .sql(" LIMIT ?)")
            .bind(ROWS_AT_ONCE);
        tx.run(change.by_index()).await.map(drop)
    }
}

/// The games that the account created.
pub async fn created_games(db: &Db, account: AccountName) -> Result<Vec<GameKey>> {
    let select = Statement::new("SELECT game_key FROM game_creators WHERE account = ?");
    let rows = db.rows(select.bind(account)).await?;
    rows.iter().map(|row| row.get("game_key")).collect()
}

/// The tournaments that the account organises or is named in: the unfinished ones, or else all.
pub async fn tournaments(
    db: &Db,
    account: AccountName,
    only_unfinished: bool,
) -> Result<Vec<TournamentId>> {
    // LIKE would ignore the letter case on SQLite, and take _ for any character.
    let select = Statement::new(
        "SELECT id FROM tournaments WHERE (? = 0 OR status IN ('open', 'running')) \
         AND (organiser = ? OR replace(progress, ?, '') <> progress)",
    );
    let select = select.bind(only_unfinished).bind(account);
    let rows = db.rows(select.bind(mention(account.as_str()))).await?;
    rows.iter().map(|row| row.get("id")).collect()
}

/// An erased organiser's tournament passes to the admins.
pub async fn rewrite_tournament(
    tx: &mut Transaction<'_>,
    id: TournamentId,
    renaming: &Renaming,
) -> Result<()> {
    let update = Statement::new(
        "UPDATE tournaments SET version = version + 1, progress = replace(progress, ?, ?), \
         organiser = CASE WHEN organiser = ? THEN ? ELSE organiser END WHERE id = ?",
    );
    let new = renaming.replacement();
    let update = update
        .bind(mention(renaming.old.as_str()))
        .bind(mention(new));
    tx.run(update.bind(renaming.old).bind(renaming.new).bind(id))
        .await
        .map(drop)
}

/// Gives these requests for reviews to another requester. There are 1 to 1,000 keys.
pub async fn hand_over_requests(
    tx: &mut Transaction<'_>,
    [old, new]: [&Requester; 2],
    keys: &[GameKey],
) -> Result<()> {
    let insert = Statement::new(
        "INSERT INTO review_requests (requester, game_key, is_batch, is_by_id, queued_at) \
         SELECT ?, game_key, is_batch, is_by_id, queued_at FROM review_requests \
         WHERE requester = ? AND game_key IN ? ON CONFLICT DO NOTHING",
    );
    tx.run(insert.bind(*new).bind(*old).list(keys.to_vec()).by_index())
        .await?;
    let delete =
        Statement::new("DELETE FROM review_requests WHERE requester = ? AND game_key IN ?");
    tx.run(delete.bind(*old).list(keys.to_vec()))
        .await
        .map(drop)
}

/// Of the reviews that are running or have failed.
pub async fn rewrite_runs(
    tx: &mut Transaction<'_>,
    old: &Requester,
    new: Option<&Requester>,
) -> Result<()> {
    let update = Statement::new("UPDATE review_runs SET requester = ? WHERE requester = ?");
    tx.run(update.bind(new.copied()).bind(*old)).await.map(drop)
}

/// Has the jobs that count against one owner count against another, or none.
pub async fn rewrite_job_owner(
    tx: &mut Transaction<'_>,
    old: Option<i64>,
    new: Option<i64>,
) -> Result<()> {
    let update = Statement::new("UPDATE jobs SET owner = ? WHERE owner = ?");
    tx.run(update.bind(new).bind(old)).await.map(drop)
}

records! {
    pub struct Fingerprint {
        game_key: GameKey,
        fingerprint: String,
    }
}

fn fingerprint_ending(account: AccountName) -> String {
    format!(" account {}", account.folded())
}

/// Those that end in the old name, as `private_fingerprint` writes them. The game may have another importer by now.
pub async fn fingerprints(db: &Db, renaming: &Renaming) -> Result<Vec<Fingerprint>> {
    if renaming.new == Some(renaming.old) {
        return Ok(Vec::new());
    }
    let ending = fingerprint_ending(renaming.old);
    let select = Statement::new(
        "SELECT game_key, fingerprint FROM setups WHERE fingerprint IN \
         (SELECT fingerprint FROM setups WHERE fingerprint IS NOT NULL AND fingerprint LIKE ?) AND fingerprint IS NOT NULL",
    );
    let mut found = Vec::new();
    for row in db
        .rows(select.bind(format!("%{ending}")).by_index())
        .await?
    {
        let (game_key, fingerprint) = (row.get("game_key")?, row.get::<String>("fingerprint")?);
        if fingerprint.ends_with(&ending) {
            found.push(Fingerprint {
                game_key,
                fingerprint,
            });
        }
    }
    Ok(found)
}

pub async fn rewrite_fingerprints(
    tx: &mut Transaction<'_>,
    found: &[Fingerprint],
    renaming: &Renaming,
) -> Result<()> {
    let old = fingerprint_ending(renaming.old);
    for Fingerprint {
        game_key,
        fingerprint,
    } in found
    {
        let new = (renaming.new).map(|new| fingerprint.replace(&old, &fingerprint_ending(new)));
        // The record may have been imported again under the new name.
        let update = Statement::new(
            "UPDATE setups SET fingerprint = CASE WHEN EXISTS (SELECT 1 FROM setups other \
             WHERE other.fingerprint = ?) THEN NULL ELSE ? END WHERE game_key = ?",
        );
        tx.run(
            update
                .bind(new.clone())
                .bind(new)
                .bind(*game_key)
                .by_index(),
        )
        .await?;
    }
    Ok(())
}

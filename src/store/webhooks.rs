//! Webhooks. A row names its token and not its account, so a renaming has nothing to rewrite here.

use super::Result;
use super::db::{Column, Db, FromRow, Row, Source, Statement, Transaction, Value};
use super::shapes::webhook::{read_attempt, read_game_cursors, write_attempt, write_game_cursors};
use crate::domain::account::AccountName;
use crate::domain::game::{Moment, TokenHash, WebhookId};
use crate::domain::webhook::{Owner, Progress, Webhook};

stored_as!(WebhookId as Text, |id| id.as_str().into(), |id| {
    WebhookId::parse(&id)
});

records! {
    struct Fixed {
        token_hash: TokenHash,
        secret: String,
        created_at: Moment,
    }

    struct Target {
        url: String,
        types: String,
    }

    struct ProgressRow {
        id: WebhookId,
        revision: i64,
        disabled_reason: Option<String>,
        log_cursor: i64,
        game_cursors: String,
        failures: u32,
        retry_at: Option<Moment>,
        last_attempt: Option<String>,
    }

    struct OwnerRow {
        account: AccountName,
        token_id: String,
        token_label: Option<String>,
        is_suspended: bool,
        is_being_renamed: bool,
    }
}

const OWNER: &str = "t.account AS account, t.id AS token_id, t.label AS token_label, a.is_suspended AS is_suspended, \
    (SELECT count(*) FROM renamings r WHERE a.name IN (r.old_name, r.new_name)) AS is_being_renamed";

/// Which webhooks a caller can reach.
#[derive(Clone, Copy)]
pub enum Reach {
    Token(TokenHash),
    Account(AccountName),
    All,
}

/// The webhooks in `reach` whose tokens have not expired.
fn among(reach: Reach, now: Moment) -> Statement {
    let from = Statement::new(
        " FROM webhooks w JOIN tokens t ON t.token_hash = w.token_hash JOIN accounts a ON a.name = t.account \
         WHERE (t.expires_at IS NULL OR t.expires_at > ?)",
    );
    let from = from.bind(now);
    match reach {
        Reach::Token(hash) => from.sql(" AND w.token_hash = ?").bind(hash),
        Reach::Account(account) => from.sql(" AND t.account = ?").bind(account),
        Reach::All => from,
    }
}

fn select(reach: Reach, now: Moment) -> Statement {
    let select = Statement::new("SELECT w.*, ").sql(OWNER);
    select.append(&among(reach, now))
}

fn read_owner(row: &Row) -> Result<Owner> {
    let row = OwnerRow::read(row)?;
    Ok(Owner {
        account: row.account,
        token_id: row.token_id,
        token_label: row.token_label,
        is_suspended: row.is_suspended,
        is_being_renamed: row.is_being_renamed,
    })
}

fn read(row: &Row) -> Result<Webhook> {
    let (fixed, target) = (Fixed::read(row)?, Target::read(row)?);
    let stored = ProgressRow::read(row)?;
    Ok(Webhook {
        id: stored.id,
        owner: read_owner(row)?,
        secret: fixed.secret,
        created_at: fixed.created_at,
        url: target.url,
        types: target.types.split(' ').map(String::from).collect(),
        revision: stored.revision,
        progress: Progress {
            log: stored.log_cursor,
            games: read_game_cursors(&stored.game_cursors)?,
            failures: stored.failures,
            retry_at: stored.retry_at,
            last_attempt: stored.last_attempt.as_deref().and_then(read_attempt),
            disabled_reason: stored.disabled_reason,
        },
    })
}

impl Target {
    fn new(url: &str, types: &[String]) -> Target {
        Target {
            url: url.into(),
            types: types.join(" "),
        }
    }
}

/// How far one revision of a webhook has come.
pub struct Checkpoint {
    pub id: WebhookId,
    pub revision: i64,
    pub progress: Progress,
}

impl Checkpoint {
    fn row(&self) -> ProgressRow {
        let progress = &self.progress;
        ProgressRow {
            id: self.id,
            revision: self.revision,
            disabled_reason: progress.disabled_reason.clone(),
            log_cursor: progress.log,
            game_cursors: write_game_cursors(&progress.games),
            failures: progress.failures,
            retry_at: progress.retry_at,
            last_attempt: progress.last_attempt.as_ref().map(write_attempt),
        }
    }
}

pub struct NewWebhook<'a> {
    pub token: TokenHash,
    pub secret: String,
    pub created_at: Moment,
    pub url: &'a str,
    pub types: &'a [String],
    pub start: Checkpoint,
}

pub async fn add(tx: &mut Transaction<'_>, new: NewWebhook<'_>) -> Result<()> {
    let fixed = Fixed {
        token_hash: new.token,
        secret: new.secret,
        created_at: new.created_at,
    };
    let row = (fixed, (Target::new(new.url, new.types), new.start.row()));
    tx.insert("webhooks", &[row]).await
}

pub async fn get(
    mut from: impl Source,
    id: WebhookId,
    reach: Reach,
    now: Moment,
) -> Result<Option<Webhook>> {
    let select = select(reach, now).sql(" AND w.id = ?").bind(id);
    from.select(select).await?.first().map(read).transpose()
}

/// The oldest first. One that is damaged is left out.
pub async fn list(
    db: &Db,
    reach: Reach,
    now: Moment,
    skipped: u32,
    most: u32,
) -> Result<Vec<Webhook>> {
    let select = select(reach, now).sql(" ORDER BY w.created_at, w.id LIMIT ? OFFSET ?");
    let rows = db.rows(select.bind(most).bind(skipped)).await?;
    Ok(rows.iter().filter_map(|row| read(row).ok()).collect())
}

pub async fn count(mut from: impl Source, reach: Reach, now: Moment) -> Result<usize> {
    let select = Statement::new("SELECT count(*) AS webhooks").append(&among(reach, now));
    Ok(Row::only(&from.select(select).await?)?.get::<u32>("webhooks")? as usize)
}

/// None unless the webhook is still at `revision`, and this server still holds its job, of the kind `job`.
pub async fn owner_if_held(
    db: &Db,
    id: WebhookId,
    revision: i64,
    job: &str,
    now: Moment,
) -> Result<Option<Owner>> {
    let select = Statement::new("SELECT ").sql(OWNER);
    let select = select.append(&among(Reach::All, now)).sql(
        " AND w.id = ? AND w.revision = ? \
         AND EXISTS (SELECT 1 FROM jobs j WHERE j.subject = w.id AND j.sort = ? AND j.server = ?)",
    );
    let select = select.bind(id).bind(revision).bind(job).bind(db.server);
    db.rows(select).await?.first().map(read_owner).transpose()
}

/// Stores a new revision. It is first switched on, or [`save`] would leave it alone.
pub async fn change(tx: &mut Transaction<'_>, webhook: &Webhook) -> Result<()> {
    let Target { url, types } = Target::new(&webhook.url, &webhook.types);
    let (id, revision) = (webhook.id, webhook.revision);
    let update = Statement::new(
        "UPDATE webhooks SET url = ?, types = ?, revision = ?, disabled_reason = NULL WHERE id = ?",
    );
    tx.run(update.bind(url).bind(types).bind(revision).bind(id))
        .await?;
    let checkpoint = Checkpoint {
        id,
        revision,
        progress: webhook.progress.clone(),
    };
    save(tx, &[checkpoint]).await
}

/// Leaves alone a webhook that has been changed or switched off since.
pub async fn save(tx: &mut Transaction<'_>, checkpoints: &[Checkpoint]) -> Result<()> {
    let update = Statement::new(
        "UPDATE webhooks SET disabled_reason = new.disabled_reason, log_cursor = new.log_cursor, game_cursors = new.game_cursors, \
         failures = new.failures, retry_at = new.retry_at, last_attempt = new.last_attempt FROM ? AS new \
         WHERE webhooks.id = new.id AND webhooks.revision = new.revision AND webhooks.disabled_reason IS NULL",
    );
    let rows = Vec::from_iter(checkpoints.iter().map(Checkpoint::row));
    tx.run_on(update.by_index(), &rows).await.map(drop)
}

pub async fn remove(tx: &mut Transaction<'_>, id: WebhookId) -> Result<()> {
    let delete = Statement::new("DELETE FROM webhooks WHERE id = ?");
    tx.run(delete.bind(id)).await.map(drop)
}

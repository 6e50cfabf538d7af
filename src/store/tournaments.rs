//! Tournaments and their pairings. A change is stored only on the version that it was made from.

use super::db::{Column, Db, FromRow, Row, Statement, Transaction, Value};
use super::shapes::tournament::{
    mention, mention_as_author, read_outcome, read_plan, read_progress, write_outcome, write_plan,
    write_progress,
};
use super::{Result, books};
use crate::domain::account::AccountName;
use crate::domain::game::{Damaged, GameId, Moment, TournamentId};
use crate::domain::rules::Outcome;
use crate::domain::tournament::{BoardResult, Pairing, Tournament, TournamentStatus};

stored_as!(TournamentId as Text, |id| id.as_str().into(), |id| {
    TournamentId::parse(&id)
});
stored_as!(Outcome as Text, write_outcome, |json| read_outcome(&json)
    .ok());
stored_as!(
    TournamentStatus as Text,
    |status| status.name().into(),
    |name| name.parse().ok()
);

stored_as!(BoardResult as Text, |result| result.name().into(), |name| {
    name.parse().ok()
});

records! {
    struct TournamentRow {
        id: TournamentId,
        version: u32,
        revision: u32,
        status: TournamentStatus,
        organiser: Option<AccountName>,
        is_unlisted: bool,
        created_at: Moment,
        pairings: u32,
        plan: String,
        progress: String,
    }

    struct PairingRow {
        tournament: TournamentId,
        place: u32,
        round: u32,
        first_entrant: u32,
        second_entrant: Option<u32>,
        opening: u32,
        game: Option<GameId>,
        outcome: Option<Outcome>,
        result: Option<BoardResult>,
        requested: Option<u32>,
    }
}

pub async fn insert(tx: &mut Transaction<'_>, tournament: &Tournament) -> Result<()> {
    let row = TournamentRow {
        id: tournament.id,
        version: tournament.version,
        revision: tournament.revision,
        status: tournament.status,
        organiser: tournament.organiser,
        is_unlisted: tournament.plan.terms.unlisted,
        created_at: tournament.created_at,
        pairings: 0,
        plan: write_plan(&tournament.plan),
        progress: write_progress(tournament),
    };
    books::put(tx, tournament).await?;
    tx.insert("tournaments", &[row]).await
}

/// Tells whether the tournament was still as `before` has it.
pub async fn update(
    tx: &mut Transaction<'_>,
    before: &Tournament,
    after: &Tournament,
) -> Result<bool> {
    let update = Statement::new(
        "UPDATE tournaments SET version = ?, revision = ?, status = ?, pairings = ?, progress = ?",
    );
    let mut update = update
        .bind(after.version)
        .bind(after.revision)
        .bind(after.status)
        .bind(after.pairings.len() as u32)
        .bind(write_progress(after));
    let has_new_plan = after.plan.differs_from(&before.plan);
    if has_new_plan {
        update = (update.sql(", is_unlisted = ?, plan = ?"))
            .bind(after.plan.terms.unlisted)
            .bind(write_plan(&after.plan));
    }
    let update = update.sql(" WHERE id = ? AND version = ? RETURNING id");
    if tx
        .run(update.bind(before.id).bind(before.version))
        .await?
        .is_empty()
    {
        return Ok(false);
    }
    if has_new_plan {
        // The plan that is replaced may have held them.
        books::put(tx, after).await?;
    }
    let changed = after
        .pairings
        .iter()
        .enumerate()
        .filter(|&(place, pairing)| before.pairings.get(place) != Some(pairing));
    let rows = changed.map(|(place, pairing)| PairingRow {
        tournament: after.id,
        place: place as u32,
        round: pairing.round,
        first_entrant: pairing.first as u32,
        second_entrant: pairing.second.map(|second| second as u32),
        opening: pairing.opening,
        game: pairing.game,
        outcome: pairing.outcome,
        result: pairing.result,
        requested: pairing.requested,
    });
    // Without a WHERE, SQLite would read ON as the start of a join.
    let upsert = Statement::new("INSERT INTO pairings (").columns::<PairingRow>().sql(
        ") SELECT * FROM ? AS new WHERE true ON CONFLICT (tournament, place) DO UPDATE SET game = excluded.game, outcome = excluded.outcome, result = excluded.result",
    );
    tx.run_on(upsert, &Vec::from_iter(rows)).await?;
    Ok(true)
}

/// Tells whether the tournament was still at this version.
pub async fn delete(tx: &mut Transaction<'_>, tournament: &Tournament) -> Result<bool> {
    let delete =
        Statement::new("DELETE FROM tournaments WHERE id = ? AND version = ? RETURNING id");
    let delete = delete.bind(tournament.id).bind(tournament.version);
    if tx.run(delete).await?.is_empty() {
        return Ok(false);
    }
    books::delete(tx, tournament.id).await?;
    let pairings = Statement::new("DELETE FROM pairings WHERE tournament = ?");
    tx.run(pairings.bind(tournament.id)).await?;
    Ok(true)
}

/// The tournaments that have a pairing which waits for one of these games.
pub async fn waiting_for(db: &Db, games: Vec<GameId>) -> Result<Vec<TournamentId>> {
    if games.is_empty() {
        return Ok(Vec::new());
    }
    let select = Statement::new(
        "SELECT DISTINCT tournament FROM pairings WHERE outcome IS NULL AND game IN ?",
    );
    let rows = db.rows(select.list(games).by_index()).await?;
    rows.iter().map(|row| row.get("tournament")).collect()
}

pub async fn version(db: &Db, id: TournamentId) -> Result<Option<u32>> {
    let rows = db
        .rows(Statement::new("SELECT version FROM tournaments WHERE id = ?").bind(id))
        .await?;
    rows.first().map(|row| row.get("version")).transpose()
}

/// The plan and the settled pairings are taken from an `earlier` version of the same revision,
/// so that a long tournament costs no more to read than a short one.
pub async fn load(
    db: &Db,
    id: TournamentId,
    earlier: Option<&Tournament>,
) -> Result<Option<Tournament>> {
    let select = Statement::new(
        "SELECT id, version, revision, status, organiser, is_unlisted, created_at, pairings, progress, \
         CASE WHEN revision = ? THEN '' ELSE plan END AS plan",
    );
    let select = select.bind(earlier.map(|earlier| earlier.revision));
    let rows = db
        .rows(select.sql(" FROM tournaments WHERE id = ?").bind(id))
        .await?;
    let Some(row) = rows.first().map(TournamentRow::read).transpose()? else {
        return Ok(None);
    };
    let (mut plan, mut pairings) = match earlier.filter(|earlier| earlier.revision == row.revision)
    {
        Some(earlier) => (
            earlier.plan.clone(),
            Vec::from_iter(
                earlier
                    .pairings
                    .iter()
                    .copied()
                    .take_while(Pairing::is_settled),
            ),
        ),
        None => (read_plan(&row.plan)?, Vec::new()),
    };
    match earlier {
        Some(earlier) => plan.positions = earlier.plan.positions.clone(),
        None if plan.positions.is_empty() => plan.positions = books::of(db, id).await?,
        None => {}
    }
    let select = Statement::new("SELECT ").columns::<PairingRow>();
    let select = select
        .sql(" FROM pairings WHERE tournament = ? AND place >= ? AND place < ? ORDER BY place");
    for row in db
        .rows(
            select
                .bind(id)
                .bind(pairings.len() as u32)
                .bind(row.pairings),
        )
        .await?
    {
        let row = PairingRow::read(&row)?;
        pairings.push(Pairing {
            round: row.round,
            first: row.first_entrant as usize,
            second: row.second_entrant.map(|second| second as usize),
            opening: row.opening,
            game: row.game,
            outcome: row.outcome,
            result: row.result,
            requested: row.requested,
        });
    }
    let rest = Tournament {
        version: row.version,
        revision: row.revision,
        status: row.status,
        pairings,
        ..Tournament::new(id, plan, row.organiser, 0, row.created_at)
    };
    let tournament = read_progress(&row.progress, rest)?;
    let fits = |pairing: &Pairing| {
        (1..=tournament.round).contains(&pairing.round)
            && pairing.first.max(pairing.second.unwrap_or(0)) < tournament.entrants.len()
    };
    if tournament.pairings.len() != row.pairings as usize || !tournament.pairings.iter().all(fits) {
        return Err(
            Damaged("its tournament's pairings do not fit its rounds and entrants".into()).into(),
        );
    }
    Ok(Some(tournament))
}

/// Which tournaments a list has.
#[derive(Clone, Copy)]
pub struct TournamentFilter {
    pub status: Option<TournamentStatus>,
    /// Their unlisted ones too.
    pub organiser: Option<AccountName>,
    pub with_unlisted: bool,
    /// Only those that it organises or has entered.
    pub account: Option<AccountName>,
}

/// The newest first.
pub async fn list(
    db: &Db,
    filter: TournamentFilter,
    skipped: u32,
    most: u32,
) -> Result<Vec<TournamentId>> {
    let select = Statement::new(
        "SELECT id FROM tournaments WHERE status = coalesce(?, status) AND (is_unlisted <= ? OR organiser = ?)",
    );
    let mut select = select
        .bind(filter.status)
        .bind(filter.with_unlisted)
        .bind(filter.organiser);
    if let Some(account) = filter.account {
        // Having corrected a result does not make it one's own. LIKE would take _ for any character.
        select = (select.sql(" AND (organiser = ? OR replace(replace(progress, ?, ''), ?, '') <> replace(progress, ?, ''))"))
            .bind(account)
            .bind(mention_as_author(account.as_str()))
            .bind(mention(account.as_str()))
            .bind(mention_as_author(account.as_str()));
    }
    let select = select.sql(" ORDER BY created_at DESC, id DESC LIMIT ? OFFSET ?");
    let rows = db.rows(select.bind(most).bind(skipped)).await?;
    rows.iter().map(|row| row.get("id")).collect()
}

pub async fn count_unfinished(tx: &mut Transaction<'_>, organiser: AccountName) -> Result<u32> {
    let select = Statement::new(
        "SELECT count(*) AS count FROM tournaments WHERE organiser = ? AND status IN ('open', 'running')",
    );
    Row::only(&tx.run(select.bind(organiser)).await?)?.get("count")
}

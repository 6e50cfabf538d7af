//! Tournaments' starting positions, which never change.

use std::sync::Arc;

use super::Result;
use super::db::{Db, Statement, Transaction};
use super::shapes::tournament::{read_book, write_book};
use crate::domain::game::TournamentId;
use crate::domain::tournament::Tournament;

/// Does nothing if it has none, or they are stored already.
pub async fn put(tx: &mut Transaction<'_>, tournament: &Tournament) -> Result<()> {
    let positions = &tournament.plan.positions;
    if positions.is_empty() {
        return Ok(());
    }
    let insert = Statement::new(
        "INSERT INTO books (tournament, positions) VALUES (?, ?) ON CONFLICT DO NOTHING",
    );
    let insert = insert.bind(tournament.id).bind(write_book(positions));
    tx.run(insert).await.map(drop)
}

pub async fn of(db: &Db, id: TournamentId) -> Result<Arc<[String]>> {
    let select = Statement::new("SELECT positions FROM books WHERE tournament = ?");
    match db.rows(select.bind(id)).await?.first() {
        Some(row) => Ok(read_book(&row.get::<String>("positions")?)?.into()),
        None => Ok(Arc::default()),
    }
}

pub async fn delete(tx: &mut Transaction<'_>, id: TournamentId) -> Result<()> {
    let delete = Statement::new("DELETE FROM books WHERE tournament = ?");
    tx.run(delete.bind(id)).await.map(drop)
}

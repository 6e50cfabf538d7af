//! Stores imported records, unless they are stored already.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::Arc;

use super::{NewGame, insert, take_keys};
use crate::domain::game::{GameId, Header, Setup, State};
use crate::store::Result;
use crate::store::db::{Statement, Transaction};
use crate::store::shapes::{
    SetupColumns, likeness, private_fingerprint, read_header, stored_likeness,
};

/// An imported game in its stored form, with what finds its copies.
#[derive(Clone, Debug)]
pub struct NewRecord {
    pub game: NewGame,
    /// The usual one, and the one to use if a game that the caller may not see has that.
    fingerprints: [String; 2],
    /// Those that its twins may have: a listed game's, and its own. They differ if it is unlisted,
    /// so a listed record is never merged into an unlisted game.
    pub likenesses: [i64; 2],
}

impl NewRecord {
    pub fn new(id: GameId, carried_id: Option<GameId>, setup: &Setup, state: &State) -> NewRecord {
        let (header, columns) = (&setup.header, SetupColumns::new(setup));
        let fingerprint = columns.fingerprint(setup, carried_id);
        let if_listed = likeness(header, state, &columns.opening);
        let own = stored_likeness(if_listed, header);
        let mut game = NewGame::new(id, setup, state, columns);
        (game.fingerprint, game.likeness) = (Some(fingerprint.clone()), Some(own));
        let private = private_fingerprint(&fingerprint, header);
        NewRecord {
            game,
            fingerprints: [fingerprint, private],
            likenesses: [if_listed, own],
        }
    }
}

/// What became of an imported record.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Imported {
    pub id: GameId,
    pub duplicate: bool,
    /// A game that it is like, and was stored beside or merged with.
    pub twin: Option<GameId>,
}

/// Stored games that a record may be another copy of, by likeness.
pub type Twins = HashMap<i64, GameId>;

/// Stores each record that no earlier one equals, nor with `merge` is like. An unlisted game counts
/// as an earlier one only if the caller `may_see` it.
pub async fn import(
    tx: &mut Transaction<'_>,
    records: &[Arc<NewRecord>],
    mut twins: Twins,
    merge: bool,
    may_see: impl Fn(&Header) -> bool,
) -> Result<Vec<Imported>> {
    let mut taken = with_fingerprints(tx, records, may_see).await?;
    let (mut unknown, mut imported) = (Vec::new(), Vec::new());
    for record in records {
        let mut fingerprints = record.fingerprints.iter();
        let equal = fingerprints.clone().find_map(|print| *taken.get(print)?);
        let twin = record.likenesses.iter().find_map(|like| twins.get(like));
        let twin = twin.copied().filter(|_| equal.is_none());
        let earlier = equal.or(twin.filter(|_| merge));
        if earlier.is_none() {
            let mut game = Cow::Borrowed(&record.game);
            let free = fingerprints.find(|&print| !taken.contains_key(print));
            if free != game.fingerprint.as_ref() {
                game.to_mut().fingerprint = free.cloned();
            }
            taken.extend(free.map(|print| (print.clone(), Some(game.id))));
            twins.entry(record.likenesses[1]).or_insert(game.id);
            unknown.push(game);
        }
        imported.push(Imported {
            id: earlier.unwrap_or(record.game.id),
            duplicate: earlier.is_some(),
            twin,
        });
    }
    let keys = take_keys(tx, unknown.len()).await?;
    insert(tx, &Vec::from_iter(unknown.iter().map(Cow::as_ref)), &keys).await?;
    Ok(imported)
}

/// Those of the records' fingerprints that are taken, each with its game if the caller may see that.
async fn with_fingerprints(
    tx: &mut Transaction<'_>,
    records: &[Arc<NewRecord>],
    may_see: impl Fn(&Header) -> bool,
) -> Result<HashMap<String, Option<GameId>>> {
    let mut taken = HashMap::new();
    if records.is_empty() {
        return Ok(taken);
    }
    let select = Statement::new(
        "SELECT s.fingerprint, g.id, CASE WHEN g.unlisted = 1 THEN s.header END AS unlisted_header \
         FROM setups s JOIN games g ON g.game_key = s.game_key WHERE s.fingerprint IS NOT NULL AND s.fingerprint IN ?",
    );
    let wanted = records
        .iter()
        .flat_map(|record| record.fingerprints.clone());
    for row in tx.run(select.list(wanted).by_index()).await? {
        let unlisted: Option<String> = row.get("unlisted_header")?;
        let is_seen =
            unlisted.is_none_or(|json| read_header(&json).is_ok_and(|game| may_see(&game)));
        taken.insert(row.get("fingerprint")?, is_seen.then_some(row.get("id")?));
    }
    Ok(taken)
}

//! Finds the stored games that imported records duplicate, and compares each with its copy.

use std::collections::HashMap;
use std::sync::Arc;

use super::candidate::{Accepted, Candidate};
use super::options::ImportContext;
use crate::domain::game::{Edit, Game, GameId, Seat, Setup};
use crate::domain::rules::{Kind, MoveText, Outcome, Position};
use crate::formats::{WarningCode, pgn};
use crate::service::games::create::new_id;
use crate::service::games::edit::{EditRequest, Part, edit};
use crate::service::{
    Games, Identity, Result, Right, StoredGame, spawn_blocking, spawn_blocking_if_long,
};
use crate::store::Db;
use crate::store::games::{self, Moves, NewRecord, Twins};

/// What makes two games with one id the same game.
#[derive(PartialEq)]
struct GameMoves(String, Vec<MoveText>);

impl GameMoves {
    fn new(start: &Position, moves: impl Iterator<Item = MoveText>) -> GameMoves {
        GameMoves(start.text(), moves.collect())
    }
}

/// What a record's own id says of it.
pub enum IdCheck {
    /// It has an id that is free.
    Unknown(Arc<NewRecord>),
    /// It has the id and the moves of a stored game, or of one that comes before it.
    Known(Option<Arc<StoredGame>>),
}

/// The game that has an id: its moves, and itself if it is stored already.
type IdOwner = (GameMoves, Option<Arc<StoredGame>>);

pub async fn by_id(db: &Db, candidates: &[&mut Candidate]) -> Result<Vec<IdCheck>> {
    let ids = Vec::from_iter(
        candidates
            .iter()
            .filter(|new| new.carried.is_some())
            .map(|new| new.record.game.id),
    );
    let mut taken: HashMap<GameId, Option<IdOwner>> = HashMap::new();
    if !ids.is_empty() {
        let rivals = games::with_ids(db, ids)
            .await?
            .into_iter()
            .filter_map(|rows| {
                let id = GameId::parse(&rows.id)?;
                let stored = StoredGame::replay(rows, u32::MAX).ok().map(Arc::new);
                let play = |stored: &StoredGame| {
                    GameMoves::new(&stored.game.header().start, stored.game.moves().copied())
                };
                Some((id, stored.map(|stored| (play(&stored), Some(stored)))))
            });
        taken = tokio::task::spawn_blocking(|| rivals.collect()).await?;
    }
    let judge = |new: &&mut Candidate| {
        let mut record = new.record.clone();
        let Some(setup) = &new.carried else {
            return IdCheck::Unknown(record);
        };
        let play = GameMoves::new(&setup.header.start, setup.opening.iter().map(|mv| mv.text));
        match taken.get(&record.game.id) {
            Some(Some((same, stored))) if *same == play => return IdCheck::Known(stored.clone()),
            Some(_) => Arc::make_mut(&mut record).game.id = new_id(),
            None => drop(taken.insert(record.game.id, Some((play, None)))),
        }
        IdCheck::Unknown(record)
    };
    Ok(candidates.iter().map(judge).collect())
}

/// The stored games that these records are like, and that the caller may see.
pub async fn twins(db: &Db, new: &[Arc<NewRecord>], context: ImportContext) -> Result<Twins> {
    let likenesses = Vec::from_iter(new.iter().flat_map(|record| record.likenesses));
    let mut twins = Twins::new();
    for keys in games::alike(db, &likenesses).await?.chunks(256) {
        let rows = games::listed(db, keys, Moves::All).await?;
        let read = move || {
            let seen = rows.read().filter(|game| context.may_see(&game.header));
            Vec::from_iter(seen.map(|game| (game.likeness().likeness, game.id)))
        };
        twins.extend(spawn_blocking(read).await?);
    }
    Ok(twins)
}

/// Warns if `record` says other things than the game that has its id, or has that game take them.
pub async fn compare(
    games: &Games,
    stored: Option<Arc<StoredGame>>,
    record: Arc<Setup>,
    replacer: Option<Identity>,
    accepted: &mut Accepted,
) -> Result<()> {
    let stored = match stored {
        Some(stored) => stored,
        None => games.load(accepted.id).await?,
    };
    let mut stored = games.annotated(stored).await?;
    if !differs(&stored, &record).await? {
        return Ok(());
    }
    let advice = match replacer {
        None => "Its owner can store them by importing it with replace.",
        Some(by) if !by.has(Right::ManageGame(stored.game.header())) => {
            "Only the token of its import, or the admin key, can replace those stored."
        }
        Some(by) => {
            let request = EditRequest {
                part: Part::Notes,
                by,
                expected_version: None,
                precondition: Default::default(),
                key: None,
            };
            let new = record.clone();
            stored = edit(games, stored.id, request, move |_| {
                Ok(Edit::Replace(Box::new(Setup::clone(&new))))
            })
            .await?;
            accepted.replaced = true;
            if stored.game.is_imported() || !differs(&stored, &record).await? {
                return Ok(());
            }
            "It was played here, so it took only the annotations."
        }
    };
    accepted.warn(
        WarningCode::Differs,
        format!("This game is stored already, with other names, tags or annotations. {advice}"),
    );
    Ok(())
}

async fn differs(stored: &Arc<StoredGame>, record: &Arc<Setup>) -> Result<bool> {
    let (old, new) = (stored.game.header(), &record.header);
    let names = |seats: &[Seat; 2]| seats.clone().map(|seat| seat.name);
    let is_same = (&old.tags, &old.comment, old.played_on)
        == (&new.tags, &new.comment, new.played_on)
        && names(&stored.game.state().seats.0) == names(&record.seats.0)
        && stored.game.state().outcome.map(Outcome::score)
            == record.ending.map(|ending| ending.outcome.score())
        && stored.game.setup().notes().eq(record.notes());
    if is_same || stored.game.kind() != Kind::Chess {
        return Ok(!is_same);
    }
    // An export adds tags and respells variations, which is no change if the two export alike.
    let (stored, mut record) = (stored.clone(), Setup::clone(record));
    record.header.unlisted = stored.game.header().unlisted;
    spawn_blocking_if_long(
        stored.written_bytes() / games::WRITTEN_MOVE_BYTES,
        move || {
            let written = |game: &Game| {
                let mut text = String::new();
                pgn::write(&mut text, stored.id, game, None);
                text
            };
            Game::new(record).is_ok_and(|record| written(&record) != written(&stored.game))
        },
    )
    .await
}

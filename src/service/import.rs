//! Stores imported records in small chunks, which take turns with live moves.

use std::collections::HashMap;
use std::time::Duration;

use tokio::sync::mpsc;

use super::archive::take_turn;
use super::create::new_id;
use super::{Result, Service};
use crate::domain::game::{GameId, State};
use crate::domain::rules::{MoveText, Position};
use crate::formats::Record;
use crate::store::{NewGame, StoreError, Stored};

const GAMES_PER_CHUNK: usize = 200;
const BYTES_PER_CHUNK: usize = 512 * 1024;
const CLASH_ATTEMPTS: usize = 3;

/// What makes two games with one id the same game.
#[derive(Clone, PartialEq)]
struct Moves {
    start: String,
    moves: Vec<MoveText>,
}

impl Moves {
    fn new(start: &Position, moves: impl Iterator<Item = MoveText>) -> Moves {
        Moves {
            start: start.text(),
            moves: moves.collect(),
        }
    }
}

struct Candidate {
    game: NewGame,
    /// Set when the game's id is one that the record carried.
    carried: Option<Moves>,
}

impl Candidate {
    fn new(Record { id, setup, end }: Record) -> Candidate {
        let state = State::at_creation(&setup, end);
        Candidate {
            game: NewGame::imported(id.unwrap_or_else(new_id), id, &setup, &state),
            carried: id
                .map(|_| Moves::new(&setup.header.start, setup.opening.iter().map(|mv| mv.text))),
        }
    }
}

impl Service {
    /// Stores each record unless it is already there, and gives what became of each, in order.
    ///
    /// `read` runs on a thread of its own while earlier chunks are stored. If it fails, nothing is.
    pub async fn import<Records, Rejection>(
        &self,
        read: impl FnOnce() -> Result<Records> + Send + 'static,
    ) -> Result<Vec<Result<Stored, Rejection>>>
    where
        Records: Iterator<Item = Result<Record, Rejection>>,
        Rejection: Send + 'static,
    {
        let _turn = take_turn(&self.imports, Duration::from_secs(30), "other imports").await?;
        let (chunks, mut ready) = mpsc::channel(2);
        let reader = tokio::task::spawn_blocking(move || {
            let mut candidates = read()?.map(|record| record.map(Candidate::new)).peekable();
            while candidates.peek().is_some()
                && chunks.blocking_send(next_chunk(&mut candidates)).is_ok()
            {}
            Result::<()>::Ok(())
        });
        let mut fates = Vec::new();
        while let Some(chunk) = ready.recv().await {
            let mut stored = self
                .store_chunk(chunk.iter().flatten().collect())
                .await?
                .into_iter();
            fates.extend(
                chunk
                    .into_iter()
                    .filter_map(|read| read.map(|_| stored.next()).transpose()),
            );
        }
        reader.await??;
        Ok(fates)
    }

    async fn store_chunk(&self, candidates: Vec<&Candidate>) -> Result<Vec<Stored>> {
        // Another import may take a carried id between our look and our write.
        for _ in 0..CLASH_ATTEMPTS {
            let (known, games) = self.sort_out_carried_ids(&candidates).await?;
            let written = self.write(|mut writer| async move {
                match writer.import(&games).await {
                    Err(StoreError::Clash) => Ok(None),
                    written => written.map(Some),
                }
            });
            if let Some(written) = written.await? {
                let mut written = written.into_iter();
                let fate = |known: Option<GameId>| {
                    known
                        .map(|id| Stored {
                            id,
                            duplicate: true,
                        })
                        .or_else(|| written.next())
                };
                return Ok(known.into_iter().filter_map(fate).collect());
            }
        }
        Err(StoreError::Clash.into())
    }

    /// For each candidate, the stored game that has its id and moves; and the others, with free ids.
    async fn sort_out_carried_ids(
        &self,
        candidates: &[&Candidate],
    ) -> Result<(Vec<Option<GameId>>, Vec<NewGame>)> {
        let carried: Vec<GameId> = candidates
            .iter()
            .filter(|new| new.carried.is_some())
            .map(|new| new.game.id)
            .collect();
        let rivals = self.store.games_with_ids(&carried).await?;
        let replay_rivals = move || -> HashMap<GameId, Option<Moves>> {
            let moves_of = |rows: crate::store::GameRows| {
                let game = rows.replay(u32::MAX).ok()?.game;
                Some(Moves::new(
                    &game.header().start,
                    game.history().map(|turn| turn.ply.text),
                ))
            };
            rivals
                .into_iter()
                .map(|rows| (rows.id, moves_of(rows)))
                .collect()
        };
        let mut taken = tokio::task::spawn_blocking(replay_rivals).await?;
        let (mut known, mut games) = (Vec::new(), Vec::new());
        for Candidate { game, carried } in candidates {
            let holder = taken.get(&game.id);
            let is_duplicate = holder.is_some_and(|moves| moves == carried);
            known.push(is_duplicate.then_some(game.id));
            if is_duplicate {
                continue;
            }
            let mut game = game.clone();
            if holder.is_some() {
                game.id = new_id();
            } else if carried.is_some() {
                taken.insert(game.id, carried.clone());
            }
            games.push(game);
        }
        Ok((known, games))
    }
}

fn next_chunk<R>(
    candidates: &mut impl Iterator<Item = Result<Candidate, R>>,
) -> Vec<Result<Candidate, R>> {
    let (mut chunk, mut bytes) = (Vec::new(), 0);
    while chunk.len() < GAMES_PER_CHUNK && bytes < BYTES_PER_CHUNK {
        let Some(candidate) = candidates.next() else {
            break;
        };
        bytes += candidate
            .as_ref()
            .map_or(0, |candidate| candidate.game.bytes());
        chunk.push(candidate);
    }
    chunk
}

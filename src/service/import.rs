//! Stores imported records in small chunks, which leave room for live moves.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

use super::games::create::new_id;
use super::{Games, Result, StoredGame, permit};
use crate::domain::game::{GameId, State};
use crate::domain::rules::{MoveText, Position};
use crate::formats::{Doubt, Record, Warning};
use crate::store::games::{self, GameRows, Imported, NewGame};
use crate::store::{Db, Lane, StoreError};

const IMPORTS_AT_ONCE: usize = 2;
/// Another import may take an id or store a record between our look and our write.
const ATTEMPTS: usize = 3;
const GAMES_PER_CHUNK: usize = 64;
const BYTES_PER_CHUNK: usize = 192 * 1024;
/// What one transaction may take while no live game writes. It is the longest wait for one that does.
const MOST_CHUNKS_AT_ONCE: usize = 16;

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
    game: Arc<NewGame>,
    /// Set when the game's id is one that the record carried.
    carried: Option<Moves>,
    line: u64,
    warnings: Vec<Warning>,
}

/// A record that is now stored.
pub struct Accepted {
    pub line: u64,
    pub id: GameId,
    pub duplicate: bool,
    pub warnings: Vec<Warning>,
}

impl Accepted {
    fn new(
        Imported {
            id,
            duplicate,
            differs,
        }: Imported,
        Candidate {
            line, mut warnings, ..
        }: Candidate,
    ) -> Accepted {
        warnings.extend(differs.then(|| Warning {
            doubt: Doubt::Differs,
            detail:
                "The stored copy was read by an earlier release, and lacks a correction.".into(),
        }));
        Accepted {
            line,
            id,
            duplicate,
            warnings,
        }
    }
}

impl Candidate {
    fn new(
        Record {
            id,
            line,
            setup,
            end,
            warnings,
            former,
        }: Record,
        batch: u32,
    ) -> Candidate {
        let own_id = id.unwrap_or_else(|| GameId::in_batch(batch, rand::random()));
        let state = State::at_creation(&setup, end);
        Candidate {
            game: Arc::new(NewGame::imported(
                own_id,
                id,
                &setup,
                former.as_deref(),
                &state,
            )),
            line,
            warnings,
            carried: id
                .map(|_| Moves::new(&setup.header.start, setup.opening.iter().map(|mv| mv.text))),
        }
    }
}

/// The size of the last transaction, and the count of live games' batches at that time.
struct Pace {
    chunks: usize,
    live_batches: u64,
}

pub struct Importer {
    db: Arc<Db>,
    games: Arc<Games>,
    imports: Semaphore,
    pace: Mutex<Pace>,
}

impl Importer {
    pub(super) fn new(db: Arc<Db>, games: Arc<Games>) -> Importer {
        Importer {
            db,
            games,
            imports: Semaphore::new(IMPORTS_AT_ONCE),
            pace: Mutex::new(Pace {
                chunks: 2,
                live_batches: 0,
            }),
        }
    }

    /// Stores each record unless it is already there, and gives what became of each, in order.
    ///
    /// `cut` hands over the text of every game, until told that no more are wanted; if it fails, nothing is stored.
    /// `read` runs a little
    /// ahead of the chunk that is being stored, on one thread: more would only crowd out the writer.
    pub async fn import<Text, Rejection>(
        &self,
        cut: impl FnOnce(&mut dyn FnMut(Text) -> bool) -> Result<()> + Send + 'static,
        read: impl Fn(Text) -> Result<Record, Rejection> + Send + 'static,
    ) -> Result<Vec<Result<Accepted, Rejection>>>
    where
        Text: AsRef<str> + Send + 'static,
        Rejection: Send + 'static,
    {
        let _permit = permit(&self.imports, Duration::from_secs(30), "other imports").await?;
        let (sender, texts) = std::sync::mpsc::channel();
        // A send fails only once the import has been given up.
        let cutting = spawn_blocking(move || in_chunks(cut, |chunk| sender.send(chunk).is_ok()));
        let (sender, ready) = mpsc::channel(MOST_CHUNKS_AT_ONCE);
        let reading = spawn_blocking(move || {
            for chunk in texts {
                let batch = rand::random();
                let candidate = |text| read(text).map(|record| Candidate::new(record, batch));
                let candidates = chunk.into_iter().map(candidate).collect();
                if sender.blocking_send(candidates).is_err() {
                    break;
                }
            }
        });
        cutting.await??;
        let results = self.store_as_read(ready).await?;
        reading.await?;
        Ok(results)
    }

    /// One while live games are writing, and more the longer none has: a large transaction rewrites
    /// fewer pages for each game.
    fn chunks_at_once(&self) -> usize {
        let (mut pace, live_batches) = (self.pace.lock(), self.games.batches());
        let was_quiet = std::mem::replace(&mut pace.live_batches, live_batches) == live_batches;
        pace.chunks = if was_quiet {
            (pace.chunks + 1).min(MOST_CHUNKS_AT_ONCE)
        } else {
            1
        };
        pace.chunks
    }

    /// Stores the chunks that are ready together.
    async fn store_as_read<Rejection>(
        &self,
        mut ready: mpsc::Receiver<Vec<Result<Candidate, Rejection>>>,
    ) -> Result<Vec<Result<Accepted, Rejection>>> {
        let (mut results, mut chunks) = (Vec::new(), Vec::new());
        while ready.recv_many(&mut chunks, self.chunks_at_once()).await > 0 {
            let games: Vec<_> = chunks.drain(..).flatten().collect();
            let stored = self.store_chunk(games.iter().flatten().collect()).await?;
            let mut stored = stored.into_iter();
            let result = |read: Result<Candidate, _>| {
                read.map(|new| Some(Accepted::new(stored.next()?, new)))
                    .transpose()
            };
            results.extend(games.into_iter().filter_map(result));
        }
        Ok(results)
    }

    async fn store_chunk(&self, candidates: Vec<&Candidate>) -> Result<Vec<Imported>> {
        for _ in 0..ATTEMPTS {
            let (known, games) = self.sort_out_carried_ids(&candidates).await?;
            let mut written = match self.insert(&games).await {
                Err(error) if error.violates(games::ID) || error.violates(games::FINGERPRINT) => {
                    continue;
                }
                Err(StoreError::Clash) => continue,
                written => written?.into_iter(),
            };
            let result = |known: Option<GameId>| match known {
                Some(id) => Some(Imported {
                    id,
                    duplicate: true,
                    differs: false,
                }),
                None => written.next(),
            };
            return Ok(known.into_iter().filter_map(result).collect());
        }
        Err(StoreError::Clash.into())
    }

    async fn insert(&self, new: &[Arc<NewGame>]) -> Result<Vec<Imported>, StoreError> {
        if new.is_empty() {
            return Ok(Vec::new());
        }
        let mut tx = self.db.begin(Lane::General).await?;
        let imported = games::import(&mut tx, new).await?;
        tx.commit().await?;
        let new = imported.iter().filter(|game| !game.duplicate).count();
        self.db.note_import(new).await;
        Ok(imported)
    }

    /// For each candidate, the stored game that has its id and moves; and the others, with free ids.
    async fn sort_out_carried_ids(
        &self,
        candidates: &[&Candidate],
    ) -> Result<(Vec<Option<GameId>>, Vec<Arc<NewGame>>)> {
        let carried: Vec<GameId> = candidates
            .iter()
            .filter(|new| new.carried.is_some())
            .map(|new| new.game.id)
            .collect();
        if carried.is_empty() {
            let games = candidates.iter().map(|new| new.game.clone()).collect();
            return Ok((vec![None; candidates.len()], games));
        }
        let rivals = games::with_ids(&self.db, carried).await?;
        let replay_rivals = move || -> HashMap<GameId, Option<Moves>> {
            let moves_of = |rows: GameRows| {
                let game = StoredGame::replay(rows, u32::MAX).ok()?.game;
                Some(Moves::new(
                    &game.header().start,
                    game.history().map(|played| played.ply.text),
                ))
            };
            rivals
                .into_iter()
                .filter_map(|rows| Some((GameId::parse(&rows.id)?, moves_of(rows))))
                .collect()
        };
        let mut taken = spawn_blocking(replay_rivals).await?;
        let (mut known, mut games) = (Vec::new(), Vec::new());
        for Candidate { game, carried, .. } in candidates {
            let holder = taken.get(&game.id);
            let is_duplicate = holder.is_some_and(|moves| moves == carried);
            known.push(is_duplicate.then_some(game.id));
            if is_duplicate {
                continue;
            }
            let mut game = game.clone();
            if holder.is_some() {
                Arc::make_mut(&mut game).id = new_id();
            } else if carried.is_some() {
                taken.insert(game.id, carried.clone());
            }
            games.push(game);
        }
        Ok((known, games))
    }
}

fn in_chunks<Text: AsRef<str>>(
    cut: impl FnOnce(&mut dyn FnMut(Text) -> bool) -> Result<()>,
    send: impl Fn(Vec<Text>) -> bool,
) -> Result<()> {
    let (mut chunk, mut bytes) = (Vec::new(), 0);
    cut(&mut |text| {
        if chunk.len() == GAMES_PER_CHUNK || bytes >= BYTES_PER_CHUNK {
            if !send(std::mem::take(&mut chunk)) {
                return false;
            }
            bytes = 0;
        }
        bytes += text.as_ref().len();
        chunk.push(text);
        true
    })?;
    send(chunk);
    Ok(())
}

//! Stores imported records in small chunks, which leave room for live moves.

mod candidate;
mod copies;

use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

pub use candidate::Accepted;

use super::{Bearer, Games, Result, ServiceError, permit};
use crate::domain::account::AccountName;
use crate::domain::game::{ImportId, TokenHash};
use crate::formats::Record;
use crate::store::games::{self, Imported, NewGame, Twins};
use crate::store::{Db, Lane, StoreError, imports};
use candidate::Candidate;
use copies::Verdict;

const IMPORTS_AT_ONCE: usize = 2;
/// Another import may take an id or store a record between our look and our write.
const ATTEMPTS: usize = 3;
const GAMES_PER_CHUNK: usize = 64;
const BYTES_PER_CHUNK: usize = 192 * 1024;
/// What one transaction may take while no live game writes. It is the longest wait for one that does.
const MOST_CHUNKS_AT_ONCE: usize = 16;

/// How a request's records are to be taken.
#[derive(Clone, Copy)]
pub struct Terms {
    pub import: ImportId,
    /// The account whose import it is.
    pub owner: Option<AccountName>,
    /// Set if the import is a new one.
    pub token: Option<TokenHash>,
    /// Counts a record as a stored game that it is like.
    pub merge: bool,
    /// Who asks that stored games take the changes in their copies.
    pub replacer: Option<Bearer>,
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
    /// `cut` hands over the text of every game, until told that no more are wanted; if it fails, nothing
    /// is stored. `read` runs a little ahead of the chunk that is being stored, on one thread: more
    /// would only crowd out the writer.
    pub async fn import<Text, Rejection>(
        &self,
        terms: Terms,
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
                let candidate = |text| {
                    read(text)
                        .map(|record| Candidate::new(record, terms.import, terms.owner, batch))
                };
                let candidates = chunk.into_iter().map(candidate).collect();
                if sender.blocking_send(candidates).is_err() {
                    break;
                }
            }
        });
        cutting.await??;
        if let Some(token) = terms.token {
            let mut tx = self.db.begin(Lane::General).await?;
            imports::create(
                &mut tx,
                terms.import,
                token,
                terms.owner,
                self.games.clock.now(),
            )
            .await?;
            tx.commit().await?;
        }
        let results = self.store_as_read(terms, ready).await?;
        reading.await?;
        Ok(results)
    }

    pub(super) fn is_busy(&self) -> bool {
        self.imports.available_permits() < IMPORTS_AT_ONCE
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
        terms: Terms,
        mut ready: mpsc::Receiver<Vec<Result<Candidate, Rejection>>>,
    ) -> Result<Vec<Result<Accepted, Rejection>>> {
        let (mut results, mut chunks) = (Vec::new(), Vec::new());
        while ready.recv_many(&mut chunks, self.chunks_at_once()).await > 0 {
            let mut games: Vec<_> = chunks.drain(..).flatten().collect();
            self.store_chunk(terms, games.iter_mut().flatten().collect())
                .await?;
            results.extend(games.into_iter().map(|read| read.map(|new| new.accepted)));
        }
        Ok(results)
    }

    async fn store_chunk(&self, terms: Terms, candidates: Vec<&mut Candidate>) -> Result<()> {
        for _ in 0..ATTEMPTS {
            let verdicts = copies::by_id(&self.db, &candidates).await?;
            let unknown = verdicts.iter().filter_map(|verdict| match verdict {
                Verdict::Unknown(game) => Some(game.clone()),
                Verdict::Known(_) => None,
            });
            let unknown = Vec::from_iter(unknown);
            let twins = copies::twins(&self.db, &unknown).await?;
            let mut written = match self.insert(&unknown, twins, terms.merge).await {
                Err(error) if error.violates(games::ID) || error.violates(games::FINGERPRINT) => {
                    continue;
                }
                Err(StoreError::Clash) => continue,
                written => written?.into_iter(),
            };
            for (
                Candidate {
                    carried, accepted, ..
                },
                verdict,
            ) in candidates.into_iter().zip(verdicts)
            {
                if let (Verdict::Known(stored), Some(record)) = (verdict, carried.take()) {
                    accepted.duplicate = true;
                    match copies::compare(&self.games, stored, record, terms.replacer, accepted)
                        .await
                    {
                        // It has been deleted since, or the record before it was merged.
                        Err(ServiceError::NoSuchGame) => {}
                        compared => compared?,
                    }
                } else if let Some(imported) = written.next() {
                    accepted.take_in(imported);
                }
            }
            return Ok(());
        }
        Err(StoreError::Clash.into())
    }

    async fn insert(
        &self,
        new: &[Arc<NewGame>],
        twins: Twins,
        merge: bool,
    ) -> Result<Vec<Imported>, StoreError> {
        if new.is_empty() {
            return Ok(Vec::new());
        }
        let mut tx = self.db.begin(Lane::General).await?;
        let imported = games::import(&mut tx, new, twins, merge).await?;
        tx.commit().await?;
        let new = imported.iter().filter(|game| !game.duplicate).count();
        self.db.note_import(new).await;
        Ok(imported)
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

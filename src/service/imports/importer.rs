//! Stores imported records in small chunks, which leave room for live moves.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, mpsc};
use tokio::task::spawn_blocking;

use super::candidate::{Accepted, Candidate};
use super::copies::{self, IdCheck};
use super::options::{ImportOptions, Scope};
use super::{Imports, Target};
use crate::domain::game::{GameId, Header, ImportId};
use crate::formats::Record;
use crate::service::{Games, Result, ServiceError, permit};
use crate::store::games::{self, Filter, GameKey, Imported, NewRecord};
use crate::store::{Db, StoreError, imports};

const IMPORTS_AT_ONCE: usize = 2;
/// Another import may take an id or store a record between our look and our write.
const ATTEMPTS: usize = 3;
const GAMES_PER_CHUNK: usize = 64;
const BYTES_PER_CHUNK: usize = 192 * 1024;
/// What one transaction may take while no live game writes. It is the longest wait for one that does.
const MOST_CHUNKS_AT_ONCE: usize = 16;

pub struct ImportResults<Rejection> {
    /// Of an import that this request opened.
    pub token: Option<String>,
    /// What became of each record, in order.
    pub results: Vec<Result<Accepted, Rejection>>,
}

/// The size of the last transaction, and the count of live games' batches at that time.
struct Throttle {
    chunks: usize,
    live_batches: u64,
}

pub struct Importer {
    db: Arc<Db>,
    games: Arc<Games>,
    imports: Arc<Imports>,
    running: Semaphore,
    throttle: Mutex<Throttle>,
}

impl Importer {
    pub(in crate::service) fn new(
        db: Arc<Db>,
        games: Arc<Games>,
        imports: Arc<Imports>,
    ) -> Importer {
        Importer {
            db,
            games,
            imports,
            running: Semaphore::new(IMPORTS_AT_ONCE),
            throttle: Mutex::new(Throttle {
                chunks: 2,
                live_batches: 0,
            }),
        }
    }

    /// Stores each record unless it is already there.
    ///
    /// `cut` hands over the text of every game, until told that no more are wanted; if it fails, nothing
    /// is stored. `read` runs a little ahead of the chunk that is being stored, on one thread: more
    /// would only crowd out the writer.
    pub async fn import<Text, Rejection>(
        &self,
        target: &Target,
        terms: ImportOptions,
        cut: impl FnOnce(&mut dyn FnMut(Text) -> bool) -> Result<()> + Send + 'static,
        read: impl Fn(Text) -> Result<Record, Rejection> + Send + 'static,
    ) -> Result<ImportResults<Rejection>>
    where
        Text: AsRef<str> + Send + 'static,
        Rejection: Send + 'static,
    {
        let _permit = permit(&self.running, Duration::from_secs(30), "other imports").await?;
        let (import, owner) = (target.import.id, target.import.account);
        let (sender, texts) = std::sync::mpsc::channel();
        // A send fails only once the import has been given up.
        let cutting = spawn_blocking(move || in_chunks(cut, |chunk| sender.send(chunk).is_ok()));
        let (sender, ready) = mpsc::channel(MOST_CHUNKS_AT_ONCE);
        let reading = spawn_blocking(move || {
            for chunk in texts {
                let batch = rand::random();
                let candidate =
                    |text| read(text).map(|record| Candidate::new(record, import, owner, batch));
                let candidates = chunk.into_iter().map(candidate).collect();
                if sender.blocking_send(candidates).is_err() {
                    break;
                }
            }
        });
        cutting.await??;
        let opened = self.imports.open(target).await?;
        let mut results = self.store_as_read(Scope { import, terms }, ready).await?;
        reading.await?;
        if let Some(after) = opened.stored_after {
            self.credit_first_attempt(import, after, results.iter_mut().flatten().collect())
                .await?;
        }
        Ok(ImportResults {
            token: opened.token,
            results,
        })
    }

    /// A repeat reports the games that its first attempt stored as new, as that attempt did.
    async fn credit_first_attempt(
        &self,
        import: ImportId,
        after: GameKey,
        mut records: Vec<&mut Accepted>,
    ) -> Result<()> {
        let mut reported = HashSet::new();
        for some in records.chunks_mut(Filter::MAX_IDS) {
            let ids = Vec::from_iter(some.iter().map(|record| record.id));
            let new = HashSet::<_>::from_iter(
                imports::stored_after(&self.db, import, after, &ids).await?,
            );
            for record in some.iter_mut().filter(|record| new.contains(&record.id)) {
                record.duplicate = !reported.insert(record.id);
            }
        }
        Ok(())
    }

    pub(in crate::service) fn is_busy(&self) -> bool {
        self.running.available_permits() < IMPORTS_AT_ONCE
    }

    /// One while live games are writing, and more the longer none has: a large transaction rewrites
    /// fewer pages for each game.
    fn chunks_at_once(&self) -> usize {
        let (mut throttle, live_batches) = (self.throttle.lock(), self.games.batches());
        let was_quiet = std::mem::replace(&mut throttle.live_batches, live_batches) == live_batches;
        throttle.chunks = if was_quiet {
            (throttle.chunks + 1).min(MOST_CHUNKS_AT_ONCE)
        } else {
            1
        };
        throttle.chunks
    }

    /// Stores the chunks that are ready together.
    async fn store_as_read<Rejection>(
        &self,
        scope: Scope,
        mut ready: mpsc::Receiver<Vec<Result<Candidate, Rejection>>>,
    ) -> Result<Vec<Result<Accepted, Rejection>>> {
        let (mut results, mut chunks) = (Vec::new(), Vec::new());
        while ready.recv_many(&mut chunks, self.chunks_at_once()).await > 0 {
            let mut games: Vec<_> = chunks.drain(..).flatten().collect();
            self.store_chunk(scope, games.iter_mut().flatten().collect())
                .await?;
            results.extend(games.into_iter().map(|read| read.map(|new| new.accepted)));
        }
        Ok(results)
    }

    async fn store_chunk(&self, scope: Scope, candidates: Vec<&mut Candidate>) -> Result<()> {
        let (verdicts, written) = self.judge_and_insert(scope, &candidates).await?;
        let mut written = written.into_iter();
        let replacer = scope.terms.replace.then_some(scope.terms.by);
        for (
            Candidate {
                carried, accepted, ..
            },
            verdict,
        ) in candidates.into_iter().zip(verdicts)
        {
            if let (IdCheck::Known(stored), Some(record)) = (verdict, carried.take()) {
                accepted.duplicate = true;
                match copies::compare(&self.games, stored, record, replacer, accepted).await {
                    // It has been deleted since, or the record before it was merged.
                    Err(ServiceError::NoSuchGame) => {}
                    compared => compared?,
                }
            } else if let Some(imported) = written.next() {
                accepted.take_in(imported);
            }
        }
        Ok(())
    }

    /// Gives what each candidate's id says of it, and what became of those whose id was not known.
    async fn judge_and_insert(
        &self,
        scope: Scope,
        candidates: &[&mut Candidate],
    ) -> Result<(Vec<IdCheck>, Vec<Imported>)> {
        for _ in 0..ATTEMPTS {
            let verdicts = copies::by_id(&self.db, candidates).await?;
            let (mut unknown, mut known) = (Vec::new(), HashSet::new());
            for verdict in &verdicts {
                match verdict {
                    IdCheck::Unknown(record) => unknown.push(record.clone()),
                    IdCheck::Known(stored) => known.extend(stored.as_ref().map(|stored| stored.id)),
                }
            }
            if let Some(written) = self.insert(scope, &unknown, known).await? {
                return Ok((verdicts, written));
            }
        }
        Err(StoreError::Clash.into())
    }

    /// None if an import or a deletion has changed what the records were judged by.
    async fn insert(
        &self,
        scope: Scope,
        new: &[Arc<NewRecord>],
        mut duplicates: HashSet<GameId>,
    ) -> Result<Option<Vec<Imported>>> {
        let twins = copies::twins(&self.db, new, scope).await?;
        let mut tx = self.imports.transactions.begin().await?;
        if !imports::is_open(&mut tx, scope.import).await? {
            return Err(ServiceError::NoSuchImport);
        }
        let may_see = |game: &Header| scope.may_see(game);
        let imported = match games::import(&mut tx, new, twins, scope.terms.merge, may_see).await {
            Err(error) if error.violates(games::ID) || error.violates(games::FINGERPRINT) => {
                return Ok(None);
            }
            Err(StoreError::Clash) => return Ok(None),
            imported => imported?,
        };
        duplicates.extend(
            imported
                .iter()
                .filter(|game| game.duplicate)
                .map(|game| game.id),
        );
        if !imports::add_duplicates(&mut tx, scope.import, duplicates).await? {
            return Ok(None);
        }
        tx.commit().await?;
        let new = imported.iter().filter(|game| !game.duplicate).count();
        self.db.note_import(new).await;
        Ok(Some(imported))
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

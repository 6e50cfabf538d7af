//! Stores imported records in small chunks, which leave room for live moves.

use std::collections::HashSet;
use std::iter::once;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tokio::sync::{Semaphore, SemaphorePermit, mpsc};
use tokio::task::spawn_blocking;

use super::candidate::{Accepted, Candidate};
use super::chunks::{self, BYTES_PER_CHUNK};
use super::copies::{self, IdCheck};
use super::options::{ImportContext, ImportOptions};
use super::{Imports, Target, check_owner};
use crate::domain::game::{GameId, Header, ImportId};
use crate::formats::Record;
use crate::service::{Games, Result, ServiceError, permit};
use crate::store::games::{self, Filter, GameKey, Imported, NewRecord};
use crate::store::{Db, StoreError, imports};

const IMPORTS_AT_ONCE: usize = 2;
/// Another import may take an id or store a record between our look and our write.
const ATTEMPTS: usize = 3;
/// What one transaction may take while no live game writes. It is the longest wait for one that does.
const MOST_CHUNKS_AT_ONCE: usize = 16;

pub struct ImportDone<'a, Summary> {
    /// Of an import that this request opened.
    pub token: Option<String>,
    /// What the cutting of the file gave.
    pub summary: Summary,
    /// No other import takes its place until this is dropped, so reports that wait to be sent cannot pile up.
    _permit: SemaphorePermit<'a>,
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

    /// Stores each record unless it is already there, and tells `report` what became of each, in order.
    ///
    /// `cut` hands over the text of every game, until told that no more are wanted; if it fails, nothing
    /// is stored. It is called twice for a large file. `read` runs a little ahead of the chunk that is
    /// being stored, on one thread: more would only crowd out the writer.
    pub async fn import<Text, Rejection, Summary>(
        &self,
        target: &Target,
        terms: ImportOptions,
        cut: impl Fn(&mut dyn FnMut(Text) -> bool) -> Result<Summary> + Send + Sync + 'static,
        read: impl Fn(Text) -> Result<Record, Rejection> + Send + 'static,
        mut report: impl FnMut(Result<Accepted, Rejection>),
    ) -> Result<ImportDone<'_, Summary>>
    where
        Text: AsRef<str> + Send + 'static,
        Rejection: Send + 'static,
        Summary: Send + 'static,
    {
        let _permit = permit(&self.running, Duration::from_secs(30), "other imports").await?;
        let (import, owner) = (target.import.id, target.import.account);
        let (check, chunks) = chunks::of(cut);
        let checking = spawn_blocking(check);
        let (sender, mut ready) = mpsc::channel(MOST_CHUNKS_AT_ONCE);
        let reading = spawn_blocking(move || {
            chunks.each(|chunk| {
                let (batch, bytes) = (rand::random(), chunks::bytes(&chunk));
                let candidate =
                    |text| read(text).map(|record| Candidate::new(record, import, owner, batch));
                let candidates = Vec::from_iter(chunk.into_iter().map(candidate));
                // A chunk with a huge game takes more places, so that few of those wait at once.
                let fillers = (1..bytes / BYTES_PER_CHUNK).map(|_| Vec::new());
                // A send fails only once the import has been given up.
                (once(candidates).chain(fillers)).all(|chunk| sender.blocking_send(chunk).is_ok())
            })
        });
        let summary = checking.await??;
        let opened = self.imports.open(target).await?;
        let (mut chunks, mut credited) = (Vec::new(), HashSet::new());
        while ready.recv_many(&mut chunks, self.chunks_at_once()).await > 0 {
            let mut games = Vec::from_iter(chunks.drain(..).flatten());
            self.store_chunk(
                ImportContext {
                    import,
                    owner,
                    terms,
                },
                games.iter_mut().flatten().collect(),
            )
            .await?;
            if let Some(after) = opened.stored_after {
                let records = games.iter_mut().flatten().map(|new| &mut new.accepted);
                self.credit_first_attempt(import, after, records.collect(), &mut credited)
                    .await?;
            }
            for game in games {
                report(game.map(|new| new.accepted));
            }
        }
        reading.await??;
        Ok(ImportDone {
            token: opened.token,
            summary,
            _permit,
        })
    }

    /// A repeat reports the games that its first attempt stored as new, as that attempt did.
    async fn credit_first_attempt(
        &self,
        import: ImportId,
        after: GameKey,
        mut records: Vec<&mut Accepted>,
        credited: &mut HashSet<GameId>,
    ) -> Result<()> {
        for some in records.chunks_mut(Filter::MAX_IDS) {
            let ids = Vec::from_iter(some.iter().map(|record| record.id));
            let new = HashSet::<_>::from_iter(
                imports::stored_after(&self.db, import, after, &ids).await?,
            );
            for record in some.iter_mut().filter(|record| new.contains(&record.id)) {
                record.duplicate = !credited.insert(record.id);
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

    async fn store_chunk(
        &self,
        context: ImportContext,
        candidates: Vec<&mut Candidate>,
    ) -> Result<()> {
        let (verdicts, written) = self.judge_and_insert(context, &candidates).await?;
        let mut written = written.into_iter();
        let replacer = context.terms.replace.then_some(context.terms.by);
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
        context: ImportContext,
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
            if let Some(written) = self.insert(context, &unknown, known).await? {
                return Ok((verdicts, written));
            }
        }
        Err(StoreError::Clash.into())
    }

    /// None if an import or a deletion has changed what the records were judged by.
    async fn insert(
        &self,
        context: ImportContext,
        new: &[Arc<NewRecord>],
        mut duplicates: HashSet<GameId>,
    ) -> Result<Option<Vec<Imported>>> {
        let twins = copies::twins(&self.db, new, context).await?;
        let mut tx = self.imports.transactions.begin().await?;
        if !imports::is_open(&mut tx, context.import).await? {
            return Err(ServiceError::NoSuchImport);
        }
        check_owner(&mut tx, context.owner).await?;
        let may_see = |game: &Header| context.may_see(game);
        let imported = match games::import(&mut tx, new, twins, context.terms.merge, may_see).await
        {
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
        if !imports::add_duplicates(&mut tx, context.import, duplicates).await? {
            return Ok(None);
        }
        tx.commit().await?;
        let new = imported.iter().filter(|game| !game.duplicate).count();
        self.db.note_import(new).await;
        Ok(Some(imported))
    }
}

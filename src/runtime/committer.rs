//! Group commit: one task stores whatever is waiting in one transaction.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use tokio::sync::{Mutex, mpsc, oneshot};

use super::{Result, RuntimeError};
use crate::store::{Db, Lane, StoreError, Transaction};

/// Writes past this many are turned away.
const QUEUE_LENGTH: usize = 4096;
const BATCH_SIZE: usize = 128;
/// How often a batch is tried when the database turns it down because of another transaction.
const CLASH_ATTEMPTS: usize = 3;

/// How writes of one type are stored together.
pub trait Batch: Send + Sync + 'static {
    type Write: Send + Sync;
    type Stored: Send;

    /// Stores the writes, commits `tx`, and gives what became of each. It may be called again if that fails.
    fn commit(
        &self,
        tx: Transaction<'_>,
        writes: &[&Self::Write],
    ) -> impl Future<Output = Result<Vec<Self::Stored>, StoreError>> + Send;
}

struct Queued<B: Batch> {
    write: B::Write,
    answer: oneshot::Sender<Result<B::Stored, StoreError>>,
}

pub struct Committer<B: Batch> {
    db: Arc<Db>,
    lane: Lane,
    batch: B,
    sender: mpsc::Sender<Queued<B>>,
    /// Kept here so that it outlives a panic of the task.
    queue: Mutex<mpsc::Receiver<Queued<B>>>,
    batches: AtomicU64,
}

impl<B: Batch> Committer<B> {
    pub fn new(db: Arc<Db>, lane: Lane, batch: B) -> Arc<Self> {
        let (sender, queue) = mpsc::channel(QUEUE_LENGTH);
        Arc::new(Committer {
            db,
            lane,
            batch,
            sender,
            queue: Mutex::new(queue),
            batches: AtomicU64::new(0),
        })
    }

    pub async fn submit(&self, write: B::Write) -> Result<B::Stored> {
        let (answer, answered) = oneshot::channel();
        let sent = self.sender.try_send(Queued { write, answer });
        sent.map_err(|_| RuntimeError::Busy("other moves"))?;
        Ok(answered.await.map_err(|_| RuntimeError::Stopping)??)
    }

    pub fn queued(&self) -> usize {
        QUEUE_LENGTH - self.sender.capacity()
    }

    /// How many it has begun.
    pub fn batches(&self) -> u64 {
        self.batches.load(Ordering::Relaxed)
    }

    pub async fn run(self: Arc<Self>) {
        let mut queue = self.queue.lock().await;
        while let Some(first) = queue.recv().await {
            self.batches.fetch_add(1, Ordering::Relaxed);
            // What arrives during the wait for the database joins this batch.
            let mut begun = Some(self.db.begin(self.lane).await);
            let mut waiting = std::iter::from_fn(|| queue.try_recv().ok());
            let batch = std::iter::once(first)
                .chain(waiting.by_ref())
                .take(BATCH_SIZE);
            let mut batches = vec![batch.collect::<Vec<_>>()];
            while let Some(batch) = batches.pop() {
                match self.commit(begun.take(), &batch).await {
                    Ok(stored) => answer(batch, stored.into_iter().map(Ok)),
                    // Those still waiting would each wait just as long for the same answer.
                    Err(error @ StoreError::Unavailable(_)) => {
                        let all = batch.into_iter().chain(batches.drain(..).flatten());
                        let all = all.chain(waiting.by_ref().take(QUEUE_LENGTH));
                        answer(all, std::iter::repeat_with(|| Err(error.clone())));
                    }
                    Err(error) if batch.len() == 1 => answer(batch, [Err(error)]),
                    // One bad row must not fail its neighbours.
                    Err(_) => batches.extend(batch.into_iter().rev().map(|one| vec![one])),
                }
            }
        }
    }

    async fn commit(
        &self,
        mut begun: Option<Result<Transaction<'_>, StoreError>>,
        batch: &[Queued<B>],
    ) -> Result<Vec<B::Stored>, StoreError> {
        let writes: Vec<_> = batch.iter().map(|queued| &queued.write).collect();
        for _ in 0..CLASH_ATTEMPTS {
            let tx = match begun.take() {
                Some(tx) => tx?,
                None => self.db.begin(self.lane).await?,
            };
            let committed = self.batch.commit(tx, &writes).await;
            if !matches!(committed, Err(StoreError::Clash)) {
                return committed;
            }
        }
        Err(StoreError::Clash)
    }
}

fn answer<B: Batch>(
    batch: impl IntoIterator<Item = Queued<B>>,
    results: impl IntoIterator<Item = Result<B::Stored, StoreError>>,
) {
    for (queued, result) in batch.into_iter().zip(results) {
        // The caller may have hung up.
        let _ = queued.answer.send(result);
    }
}

#[cfg(test)]
mod tests {
    use futures_util::FutureExt;
    use futures_util::future::join_all;

    use super::*;
    use crate::store::testing;

    type Write = Result<(), StoreError>;

    /// A write is the error that storing it gives, if any; it is stored as the size of its batch.
    struct Sizes;

    impl Batch for Sizes {
        type Write = Write;
        type Stored = usize;

        async fn commit(
            &self,
            _: Transaction<'_>,
            writes: &[&Write],
        ) -> Result<Vec<usize>, StoreError> {
            writes
                .iter()
                .map(|&write| write.clone().map(|()| writes.len()))
                .collect()
        }
    }

    async fn commit_all(writes: Vec<Write>) -> Vec<Result<usize>> {
        let (db, _folder) = testing::sqlite().await;
        let committer = Committer::new(db, Lane::Moves, Sizes);
        // A write whose caller has left is stored all the same, and so counts in its batch.
        assert_eq!(committer.submit(Ok(())).now_or_never(), None);
        tokio::spawn(committer.clone().run());
        join_all(writes.into_iter().map(|write| committer.submit(write))).await
    }

    #[tokio::test]
    async fn waiting_writes_share_a_transaction() {
        assert_eq!(commit_all(vec![Ok(()); 2]).await, [Ok(3), Ok(3)]);
    }

    #[tokio::test]
    async fn a_bad_write_fails_alone_and_an_outage_fails_all() {
        let bad = StoreError::Duplicate("key".into());
        let answers = commit_all(vec![Err(bad.clone()), Ok(())]).await;
        assert_eq!(answers, [Err(bad.into()), Ok(1)]);
        let answers = commit_all(vec![Err(StoreError::TOO_BUSY), Ok(())]).await;
        assert_eq!(answers, vec![Err(StoreError::TOO_BUSY.into()); 2]);
    }
}

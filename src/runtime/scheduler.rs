//! Runs the jobs in the database. A job runs at least once, so its work must be safe to repeat.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;
use tokio::time::{Instant, timeout_at};

use super::Clock;
use crate::store::jobs::{self, Runnable, StoredJob};
use crate::store::{Db, Lane, StoreError};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A broken job is put off for this long, so that it cannot hold up those behind it.
const BROKEN_PAUSE_MS: i64 = 60_000;

#[derive(Clone, Copy, Debug)]
pub struct JobKind {
    /// Stored, so it never changes.
    pub name: &'static str,
    /// How long a server may be silent before others take its jobs.
    pub lease_ms: i64,
    /// How many one server runs at once.
    pub budget: usize,
}

pub enum Failure {
    /// The job is tried again shortly.
    Transient,
    /// Holds the cause, for the log.
    Broken(String),
}

type Work = Box<dyn Fn(String) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

pub struct Scheduler {
    db: Arc<Db>,
    clock: Arc<Clock>,
    queues: Mutex<HashMap<&'static str, Arc<Queue>>>,
    woken: Arc<Notify>,
    /// Where jobs run. A request's own runtime may end first.
    runtime: Handle,
}

/// One kind's jobs on this server.
struct Queue {
    kind: JobKind,
    work: Work,
    db: Arc<Db>,
    clock: Arc<Clock>,
    runtime: Handle,
    progress: Mutex<Progress>,
    is_woken: AtomicBool,
    woken: Arc<Notify>,
}

#[derive(Default)]
struct Progress {
    /// By subject: whether it was started again while it ran.
    running: HashMap<String, bool>,
    /// These two are stored together before the next look.
    finished: Vec<StoredJob>,
    broken: Vec<StoredJob>,
}

impl Scheduler {
    pub(super) fn new(db: Arc<Db>, clock: Arc<Clock>) -> Arc<Scheduler> {
        Arc::new(Scheduler {
            db,
            clock,
            queues: Mutex::default(),
            woken: Arc::default(),
            runtime: Handle::current(),
        })
    }

    /// Has `work` called with the subject of each job of this kind.
    pub fn register<Done: Future<Output = Result<(), Failure>> + Send + 'static>(
        &self,
        kind: JobKind,
        work: impl Fn(String) -> Done + Send + Sync + 'static,
    ) {
        let queue = Arc::new(Queue {
            kind,
            work: Box::new(move |subject| work(subject).boxed()),
            db: self.db.clone(),
            clock: self.clock.clone(),
            runtime: self.runtime.clone(),
            progress: Mutex::default(),
            is_woken: AtomicBool::new(false),
            woken: self.woken.clone(),
        });
        self.queues.lock().insert(kind.name, queue.clone());
        queue.wake();
    }

    /// Looks for the due jobs of every kind at intervals, and for those of one kind when it is woken.
    pub(super) async fn run(self: Arc<Self>) {
        let mut next_look = Instant::now();
        loop {
            let is_time = Instant::now() >= next_look;
            if is_time {
                next_look = Instant::now() + LOOK_EVERY;
            }
            let queues = Vec::from_iter(self.queues.lock().values().cloned());
            for queue in queues {
                if queue.is_woken.swap(false, Ordering::AcqRel) || is_time {
                    // The heartbeat logs an outage, and the jobs stay where they are.
                    let _ = queue.look().await;
                }
            }
            let _ = timeout_at(next_look, self.woken.notified()).await;
        }
    }

    /// Spares a job that was just committed the wait for the next look. One that this server holds
    /// starts at once, and should remove itself in the transaction that does its work.
    pub fn notify(&self, job: &StoredJob) {
        let queue = self.queues.lock().get(job.sort.as_str()).cloned();
        match queue {
            Some(queue) if job.is_held_by(&self.db) => queue.start(job.subject.clone(), None),
            Some(queue) if job.due_at <= self.clock.now() => queue.wake(),
            _ => {}
        }
    }

    /// Lets go of the work, which holds this scheduler in its turn.
    pub(super) fn close(&self) {
        self.queues.lock().clear();
    }
}

impl Queue {
    fn wake(&self) {
        self.is_woken.store(true, Ordering::Release);
        self.woken.notify_one();
    }

    async fn look(self: &Arc<Self>) -> Result<(), StoreError> {
        self.store_progress().await?;
        let JobKind {
            name,
            lease_ms,
            budget,
        } = self.kind;
        let room = budget.saturating_sub(self.progress.lock().running.len());
        if room == 0 {
            return Ok(());
        }
        let runnable = Runnable {
            sort: name,
            now: self.clock.now(),
            lease_ms,
        };
        let mut due = runnable.list(&self.db, budget).await?;
        due.retain(|job| !self.progress.lock().running.contains_key(&job.subject));
        let (mut held, free): (Vec<_>, Vec<_>) = due
            .into_iter()
            .take(room)
            .partition(|job| job.is_held_by(&self.db));
        if !free.is_empty() {
            let mut tx = self.db.begin(Lane::General).await?;
            held.extend(runnable.claim(&mut tx, &free).await?);
            tx.commit().await?;
        }
        for job in held {
            self.start(job.subject.clone(), Some(job));
        }
        Ok(())
    }

    async fn store_progress(&self) -> Result<(), StoreError> {
        let finished = std::mem::take(&mut self.progress.lock().finished);
        let broken = std::mem::take(&mut self.progress.lock().broken);
        if finished.is_empty() && broken.is_empty() {
            return Ok(());
        }
        let mut tx = self.db.begin(Lane::General).await?;
        jobs::finish(&mut tx, &finished).await?;
        jobs::postpone(&mut tx, &broken, self.clock.now().plus_ms(BROKEN_PAUSE_MS)).await?;
        tx.commit().await
    }

    /// `row` is the job as a look found it. Past the budget, a later look starts it.
    fn start(self: &Arc<Self>, subject: String, row: Option<StoredJob>) {
        let running = &mut self.progress.lock().running;
        if let Some(again) = running.get_mut(&subject) {
            *again = true;
        } else if running.len() < self.kind.budget {
            running.insert(subject.clone(), false);
            self.runtime.spawn(self.clone().run(subject, row));
        }
    }

    async fn run(self: Arc<Self>, subject: String, mut row: Option<StoredJob>) {
        loop {
            let done = match tokio::spawn((self.work)(subject.clone())).await {
                Ok(done) => done,
                Err(error) if error.is_panic() => Err(Failure::Broken(error.to_string())),
                Err(_) => return,
            };
            let mut progress = self.progress.lock();
            let was_full = progress.running.len() == self.kind.budget;
            match &done {
                Ok(()) => progress.finished.extend(row.take()),
                Err(Failure::Transient) => {}
                Err(Failure::Broken(cause)) => {
                    tracing::error!(job = self.kind.name, subject, cause, "a job failed");
                    progress.broken.extend(row.take());
                }
            }
            if progress.running.insert(subject.clone(), false) != Some(true) {
                progress.running.remove(&subject);
                if was_full && done.is_ok() {
                    self.wake();
                }
                return;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use tokio::sync::{mpsc, oneshot};

    use super::*;
    use crate::domain::game::Moment;
    use crate::runtime::Runtime;
    use crate::store::testing;

    const KIND: JobKind = JobKind {
        name: "chore",
        lease_ms: 60_000,
        budget: 1,
    };

    #[tokio::test]
    async fn jobs_run_in_order_within_the_budget_and_a_broken_one_holds_up_none() {
        for (db, _home) in testing::databases().await {
            let runtime = Runtime::start(db.clone()).await.unwrap();
            let due = [("b", 2), ("a", 1), ("c", 3), ("later", i64::MAX)];
            let due = due.map(|(subject, at)| StoredJob::new(KIND.name, subject, Moment(at)));
            let mut tx = db.begin(Lane::General).await.unwrap();
            jobs::put(&mut tx, &due).await.unwrap();
            tx.commit().await.unwrap();

            let (sender, mut started) = mpsc::unbounded_channel();
            runtime.scheduler.register(KIND, move |subject| {
                let (end, ended) = oneshot::channel();
                sender.send((subject, end)).unwrap();
                async { ended.await.expect("a dropped sender makes the job panic") }
            });
            let script = [
                ("a", Some(Err(Failure::Transient))),
                ("a", None),
                ("b", Some(Ok(()))),
            ];
            for (expected, result) in script {
                let (subject, end) = started.recv().await.unwrap();
                assert!(subject == expected && started.is_empty(), "{subject}");
                if let Some(result) = result {
                    assert!(end.send(result).is_ok());
                }
            }
            let (subject, _end) = started.recv().await.unwrap();
            let all = Runnable {
                sort: KIND.name,
                now: Moment(i64::MAX),
                lease_ms: 0,
            };
            let left = all.list(&db, 9).await.unwrap();
            let left: Vec<_> = left.iter().map(|job| &job.subject).collect();
            assert_eq!(left, [&subject, "a", "later"]);
        }
    }
}

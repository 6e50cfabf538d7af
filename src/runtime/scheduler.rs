//! Runs the jobs in the database. A job runs at least once, so its work must be safe to repeat.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use futures_util::future::BoxFuture;
use parking_lot::Mutex;
use tokio::runtime::Handle;
use tokio::sync::Notify;

use super::{Clock, Supervisor};
use crate::store::jobs::{self, Job, Runnable};
use crate::store::{Db, Lane, StoreError};

const LOOK_EVERY: Duration = Duration::from_millis(500);
/// A broken job is put off for this long, so that it cannot hold up those behind it.
const BROKEN_PAUSE_MS: i64 = 60_000;

#[derive(Clone, Copy, Debug)]
pub struct Sort {
    /// Stored, so it never changes.
    pub name: &'static str,
    /// How long a server may be silent before others take its jobs.
    pub lease_ms: i64,
    /// How many one server runs at once.
    pub budget: usize,
}

pub enum Failure {
    /// The job is tried again shortly.
    Passing,
    /// Holds the cause, for the log.
    Broken(String),
}

type Work = Box<dyn Fn(String) -> BoxFuture<'static, Result<(), Failure>> + Send + Sync>;

pub struct Scheduler {
    db: Arc<Db>,
    clock: Arc<Clock>,
    queues: Mutex<HashMap<&'static str, Arc<Queue>>>,
    /// Where jobs run. A request's own runtime may end first.
    runtime: Handle,
}

/// One sort's jobs on this server.
struct Queue {
    sort: Sort,
    work: Work,
    db: Arc<Db>,
    clock: Arc<Clock>,
    runtime: Handle,
    progress: Mutex<Progress>,
    wake: Notify,
}

#[derive(Default)]
struct Progress {
    /// By subject: whether it was started again while it ran.
    running: HashMap<String, bool>,
    /// These two are stored together before the next look.
    finished: Vec<Job>,
    broken: Vec<Job>,
}

impl Scheduler {
    pub(super) fn new(db: Arc<Db>, clock: Arc<Clock>) -> Arc<Scheduler> {
        Arc::new(Scheduler {
            db,
            clock,
            queues: Mutex::default(),
            runtime: Handle::current(),
        })
    }

    /// Has `work` called with the subject of each job of this sort.
    pub fn register<Done: Future<Output = Result<(), Failure>> + Send + 'static>(
        &self,
        supervisor: &Supervisor,
        sort: Sort,
        work: impl Fn(String) -> Done + Send + Sync + 'static,
    ) {
        let queue = Arc::new(Queue {
            sort,
            work: Box::new(move |subject| work(subject).boxed()),
            db: self.db.clone(),
            clock: self.clock.clone(),
            runtime: self.runtime.clone(),
            progress: Mutex::default(),
            wake: Notify::new(),
        });
        supervisor.spawn(sort.name, &queue, Queue::keep_looking);
        self.queues.lock().insert(sort.name, queue);
    }

    /// Spares a job that was just committed the wait for the next look. One that this server holds
    /// starts at once, and should remove itself in the transaction that does its work.
    pub fn notify(&self, job: &Job) {
        let queue = self.queues.lock().get(job.sort.as_str()).cloned();
        match queue {
            Some(queue) if job.is_held_by(&self.db) => queue.start(job.subject.clone(), None),
            Some(queue) if job.due_at <= self.clock.now() => queue.wake.notify_one(),
            _ => {}
        }
    }

    /// Lets go of the work, which holds this scheduler in its turn.
    pub(super) fn close(&self) {
        self.queues.lock().clear();
    }
}

impl Queue {
    async fn keep_looking(self: Arc<Self>) {
        loop {
            // The heartbeat logs an outage, and the jobs stay where they are.
            let _ = self.look().await;
            let _ = tokio::time::timeout(LOOK_EVERY, self.wake.notified()).await;
        }
    }

    async fn look(self: &Arc<Self>) -> Result<(), StoreError> {
        self.store_progress().await?;
        let Sort {
            name,
            lease_ms,
            budget,
        } = self.sort;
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
    fn start(self: &Arc<Self>, subject: String, row: Option<Job>) {
        let running = &mut self.progress.lock().running;
        if let Some(again) = running.get_mut(&subject) {
            *again = true;
        } else if running.len() < self.sort.budget {
            running.insert(subject.clone(), false);
            self.runtime.spawn(self.clone().run(subject, row));
        }
    }

    async fn run(self: Arc<Self>, subject: String, mut row: Option<Job>) {
        loop {
            let done = match tokio::spawn((self.work)(subject.clone())).await {
                Ok(done) => done,
                Err(error) if error.is_panic() => Err(Failure::Broken(error.to_string())),
                Err(_) => return,
            };
            let mut progress = self.progress.lock();
            let was_full = progress.running.len() == self.sort.budget;
            match &done {
                Ok(()) => progress.finished.extend(row.take()),
                Err(Failure::Passing) => {}
                Err(Failure::Broken(cause)) => {
                    tracing::error!(job = self.sort.name, subject, cause, "a job failed");
                    progress.broken.extend(row.take());
                }
            }
            if progress.running.insert(subject.clone(), false) != Some(true) {
                progress.running.remove(&subject);
                if was_full && done.is_ok() {
                    self.wake.notify_one();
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

    const SORT: Sort = Sort {
        name: "chore",
        lease_ms: 60_000,
        budget: 1,
    };

    #[tokio::test]
    async fn jobs_run_in_order_within_the_budget_and_a_broken_one_holds_up_none() {
        for (db, _home) in testing::databases().await {
            let runtime = Runtime::start(db.clone()).await.unwrap();
            let due = [("b", 2), ("a", 1), ("c", 3), ("later", i64::MAX)];
            let due = due.map(|(subject, at)| Job::new(SORT.name, subject, Moment(at)));
            let mut tx = db.begin(Lane::General).await.unwrap();
            jobs::put(&mut tx, &due.each_ref()).await.unwrap();
            tx.commit().await.unwrap();

            let (sender, mut started) = mpsc::unbounded_channel();
            runtime
                .scheduler
                .register(&runtime.supervisor, SORT, move |subject| {
                    let (end, ended) = oneshot::channel();
                    sender.send((subject, end)).unwrap();
                    async { ended.await.expect("a dropped sender makes the job panic") }
                });
            let script = [
                ("a", Some(Err(Failure::Passing))),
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
                sort: SORT.name,
                now: Moment(i64::MAX),
                lease_ms: 0,
            };
            let left = all.list(&db, 9).await.unwrap();
            let left: Vec<_> = left.iter().map(|job| &job.subject).collect();
            assert_eq!(left, [&subject, "a", "later"]);
        }
    }
}

//! The threads that search, kept apart from those that answer requests.

use std::collections::VecDeque;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tokio::sync::oneshot;

use super::{Result, ServiceError};
use crate::engine::{Engines, StopFlag};

const MAX_CORES: usize = 8;
const MAX_QUEUED_ANALYSES: usize = 16;
/// A thread that is idle this long ends, and gives its tables back.
const IDLE_FOR: Duration = Duration::from_secs(30);
const STACK_BYTES: usize = 16 << 20;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Urgency {
    /// A search of a few milliseconds, for a bot whose clock cannot wait for its usual turn.
    BotShortOfTime,
    BotFacingPerson,
    Analysis,
    Review,
    BotFacingBot,
}

struct Job {
    stop: StopFlag,
    work: Box<dyn FnOnce(&mut Engines) + Send>,
}

#[derive(Default)]
struct Queue {
    waiting: [VecDeque<Job>; 5],
    running: [usize; 5],
    /// Reviews in progress. Each keeps its place between two of its jobs.
    reviews: usize,
    /// Ends the analyses in progress early when the server stops, so that they are still answered.
    analyses: Vec<StopFlag>,
    threads: usize,
    idle: usize,
    closed: bool,
}

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    cores: usize,
}

pub struct SearchPool(Arc<Shared>);

impl SearchPool {
    pub fn new() -> SearchPool {
        let cores = std::thread::available_parallelism()
            .map_or(2, usize::from)
            .clamp(2, MAX_CORES);
        SearchPool(Arc::new(Shared {
            queue: Mutex::default(),
            changed: Condvar::new(),
            cores,
        }))
    }

    /// Runs `work` in its turn. Dropping the future raises the flag that `work` is given, but its
    /// thread is not free until `work` returns.
    pub async fn run<T: Send + 'static>(
        &self,
        urgency: Urgency,
        work: impl FnOnce(&mut Engines, StopFlag) -> T + Send + 'static,
    ) -> Result<T> {
        let (answer, answered) = oneshot::channel();
        let stop = RaiseOnDrop(StopFlag::default());
        let flag = stop.0.clone();
        let work = Box::new(move |engines: &mut Engines| drop(answer.send(work(engines, flag))));
        self.enqueue(
            urgency,
            Job {
                stop: stop.0.clone(),
                work,
            },
        )?;
        answered
            .await
            .map_err(|_| match self.0.queue.lock().closed {
                true => ServiceError::stopping(),
                false => ServiceError::Internal("a search panicked".into()),
            })
    }

    fn enqueue(&self, urgency: Urgency, job: Job) -> Result<()> {
        let mut queue = self.0.queue.lock();
        if queue.closed {
            return Err(ServiceError::stopping());
        }
        let waiting = &mut queue.waiting[urgency as usize];
        waiting.retain(|job| !job.stop.is_raised());
        if urgency == Urgency::Analysis && waiting.len() >= MAX_QUEUED_ANALYSES {
            return Err(ServiceError::busy("other searches"));
        }
        let stop = job.stop.clone();
        waiting.push_back(job);
        if urgency == Urgency::Analysis {
            queue.analyses.retain(|earlier| !earlier.is_raised());
            queue.analyses.push(stop);
        }
        if queue.idle < queue.queued() && queue.threads < self.0.cores + 2 {
            let shared = self.0.clone();
            let thread = std::thread::Builder::new()
                .name("search".into())
                .stack_size(STACK_BYTES);
            thread
                .spawn(move || shared.serve())
                .map_err(|_| ServiceError::busy("other searches"))?;
            queue.threads += 1;
        }
        self.0.changed.notify_one();
        Ok(())
    }

    /// Holds back one bot-against-bot search for as long as the guard lives.
    pub fn keep_place_for_review(&self) -> impl Drop + use<> {
        self.0.queue.lock().reviews += 1;
        ReviewPlace(self.0.clone())
    }

    pub fn queued(&self) -> usize {
        self.0.queue.lock().queued()
    }

    pub fn close(&self) {
        let mut queue = self.0.queue.lock();
        queue.closed = true;
        queue.analyses.iter().for_each(StopFlag::raise);
        queue.waiting.iter_mut().for_each(VecDeque::clear);
        self.0.changed.notify_all();
    }
}

impl Queue {
    fn queued(&self) -> usize {
        self.waiting.iter().map(VecDeque::len).sum()
    }

    /// Background work leaves a core for requests. One thread is kept for bots facing people, and one
    /// more for bots that are short of time.
    fn next(&mut self, cores: usize) -> Option<(usize, Job)> {
        let [hurried, facing_people, analyses, reviews, bot_games] = self.running;
        let has_thread = facing_people + analyses + reviews + bot_games <= cores;
        let has_room = has_thread && analyses + reviews + bot_games < cores;
        let may_start = [
            hurried == 0,
            has_thread,
            has_room,
            has_room && reviews + bot_games < cores - 1,
            has_room && self.reviews.max(reviews) + bot_games < cores - 1,
        ];
        (0..5)
            .filter(|&rank| may_start[rank])
            .find_map(|rank| Some((rank, self.waiting[rank].pop_front()?)))
    }
}

impl Shared {
    fn serve(&self) {
        let mut engines = Engines::default();
        let mut queue = self.queue.lock();
        while !queue.closed {
            let Some((rank, job)) = queue.next(self.cores) else {
                queue.idle += 1;
                let timed_out = self.changed.wait_for(&mut queue, IDLE_FOR).timed_out();
                queue.idle -= 1;
                if timed_out && queue.queued() == 0 {
                    break;
                }
                continue;
            };
            queue.running[rank] += 1;
            MutexGuard::unlocked(&mut queue, || {
                if !job.stop.is_raised()
                    && catch_unwind(AssertUnwindSafe(|| (job.work)(&mut engines))).is_err()
                {
                    engines = Engines::default();
                }
            });
            queue.running[rank] -= 1;
            // This thread may now take a more urgent job and leave the freed place to another.
            if queue.queued() > 1 {
                self.changed.notify_one();
            }
        }
        queue.threads -= 1;
    }
}

struct RaiseOnDrop(StopFlag);

impl Drop for RaiseOnDrop {
    fn drop(&mut self) {
        self.0.raise();
    }
}

struct ReviewPlace(Arc<Shared>);

impl Drop for ReviewPlace {
    fn drop(&mut self) {
        self.0.queue.lock().reviews -= 1;
        self.0.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn queue_of(urgencies: &[Urgency]) -> Queue {
        let mut queue = Queue::default();
        for &urgency in urgencies {
            queue.waiting[urgency as usize].push_back(Job {
                stop: StopFlag::default(),
                work: Box::new(|_| ()),
            });
        }
        queue
    }

    fn start_all(queue: &mut Queue, cores: usize) -> Vec<usize> {
        std::iter::from_fn(|| {
            queue
                .next(cores)
                .map(|(rank, _)| rank)
                .inspect(|&rank| queue.running[rank] += 1)
        })
        .collect()
    }

    #[test]
    fn searches_start_in_order_of_urgency() {
        let mut queue = queue_of(&[
            Urgency::BotFacingBot,
            Urgency::Review,
            Urgency::Analysis,
            Urgency::BotFacingPerson,
        ]);
        assert_eq!(start_all(&mut queue, 8), [1, 2, 3, 4]);
    }

    #[test]
    fn bots_facing_bots_leave_a_core_free_and_wait_for_a_review() {
        let mut queue = queue_of(&[Urgency::BotFacingBot; 5]);
        queue.reviews = 1;
        assert!(start_all(&mut queue, 2).is_empty());
        queue.reviews = 0;
        assert_eq!(start_all(&mut queue, 2), [4]);
    }

    #[test]
    fn analyses_leave_a_thread_for_a_bot_facing_a_person() {
        assert_eq!(start_all(&mut queue_of(&[Urgency::Analysis; 5]), 2), [2, 2]);
    }

    #[test]
    fn a_bot_short_of_time_starts_however_busy_the_pool_is() {
        let mut queue = queue_of(&[Urgency::BotFacingPerson; 9]);
        assert_eq!(start_all(&mut queue, 2), [1, 1, 1]);
        queue.waiting[0] = std::mem::take(&mut queue_of(&[Urgency::BotShortOfTime]).waiting[0]);
        assert_eq!(start_all(&mut queue, 2), [0]);
    }
}

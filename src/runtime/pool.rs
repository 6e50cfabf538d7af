//! The threads that search, kept apart from those that answer requests.

use std::collections::{BTreeMap, HashMap};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use strum::VariantArray;
use tokio::sync::oneshot;

use super::{Result, RuntimeError};
use crate::engine::{Engines, StopFlag};

const MAX_CORES: usize = 8;
const MAX_QUEUED_REQUESTS: usize = 16;
/// A search that someone waits for and that takes no longer than this is a quick one.
const QUICK: Duration = Duration::from_millis(100);
/// A thread that is idle this long ends, and gives its tables back.
const IDLE_FOR: Duration = Duration::from_secs(30);
const STACK_BYTES: usize = 16 << 20;

/// Most urgent first.
#[derive(Clone, Copy, Debug, PartialEq, Eq, VariantArray)]
pub enum Priority {
    /// A few milliseconds, for a deadline that cannot wait for a thread.
    Hurried,
    /// Someone waits, and so does a clock.
    Live,
    /// Someone waits. These are turned away when too many do.
    Request,
    /// What the pool makes of a short search of those two priorities. The shortest goes first.
    Quick,
    /// A job that comes in slices.
    Background,
    /// Nobody waits.
    Spare,
    /// A slice of a background job on a core that is idle, even the one that is left for requests.
    Extra,
}

const PRIORITIES: usize = Priority::VARIANTS.len();

struct Search {
    stop: StopFlag,
    work: Box<dyn FnOnce(&mut Engines) + Send>,
}

/// A quick search's expected time, and then the order of arrival.
type QueueKey = (Duration, u64);

#[derive(Default)]
struct Queue {
    waiting: [BTreeMap<QueueKey, Search>; PRIORITIES],
    arrivals: u64,
    running: [usize; PRIORITIES],
    /// One for each background job, so that spare searches do not get between its slices.
    reservations: usize,
    /// Ends the requests in progress early when the server stops, so that they are still answered.
    requests: HashMap<QueueKey, StopFlag>,
    threads: usize,
    idle: usize,
    closed: bool,
}

struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    cores: usize,
}

#[derive(Clone)]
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

    /// Runs `work`, which takes about `expected`, in its turn. Dropping the future raises the flag
    /// that `work` is given, but its thread is not free until `work` returns.
    pub async fn run<T: Send + 'static>(
        &self,
        priority: Priority,
        expected: Duration,
        work: impl FnOnce(&mut Engines, StopFlag) -> T + Send + 'static,
    ) -> Result<T> {
        let ((answer, answered), stop) = (oneshot::channel(), StopFlag::default());
        let flag = stop.clone();
        let work = Box::new(move |engines: &mut Engines| drop(answer.send(work(engines, flag))));
        let _ticket = self.enqueue(priority, expected, Search { stop, work })?;
        answered.await.map_err(|_| {
            if self.is_closed() {
                RuntimeError::Stopping
            } else {
                RuntimeError::Panicked
            }
        })
    }

    /// The part of its usual time that a search may take, so that all those waiting get a turn in
    /// half of that time.
    pub fn share(&self, priority: Priority) -> f64 {
        let threads = match priority {
            Priority::Hurried => 1,
            Priority::Spare | Priority::Background => self.0.cores - 1,
            Priority::Live | Priority::Request | Priority::Quick | Priority::Extra => self.0.cores,
        };
        match self.0.queue.lock().waiting[priority as usize].len() {
            waiting if waiting <= threads => 1.0,
            waiting => threads as f64 / (2 * waiting) as f64,
        }
    }

    fn enqueue(&self, asked: Priority, expected: Duration, search: Search) -> Result<Ticket<'_>> {
        let mut queue = self.0.queue.lock();
        if queue.closed {
            return Err(RuntimeError::Stopping);
        }
        let is_request = asked == Priority::Request;
        if is_request && queue.requests.len() >= self.0.cores + MAX_QUEUED_REQUESTS {
            return Err(RuntimeError::Busy("other searches"));
        }
        if queue.idle <= queue.queued() && queue.threads < self.0.cores + 3 {
            let shared = self.0.clone();
            let thread = std::thread::Builder::new()
                .name("search".into())
                .stack_size(STACK_BYTES);
            thread
                .spawn(move || shared.serve())
                .map_err(|_| RuntimeError::Busy("other searches"))?;
            queue.threads += 1;
        }
        let (priority, rank) = match asked {
            Priority::Live | Priority::Request if expected <= QUICK => (Priority::Quick, expected),
            _ => (asked, Duration::ZERO),
        };
        let stop = search.stop.clone();
        let key = queue.push(priority, rank, search);
        if is_request {
            queue.requests.insert(key, stop.clone());
        }
        self.0.changed.notify_one();
        Ok(Ticket {
            pool: &self.0,
            priority,
            key,
            stop,
        })
    }

    /// Holds back one spare search for as long as the guard lives.
    pub fn reserve_thread(&self) -> impl Drop + use<> {
        self.0.queue.lock().reservations += 1;
        Reservation(self.0.clone())
    }

    /// The cores that no search uses or waits for.
    pub fn idle_cores(&self) -> usize {
        let queue = self.0.queue.lock();
        let busy = queue.running.iter().sum::<usize>() + queue.queued();
        self.0.cores.saturating_sub(busy)
    }

    pub fn queued(&self) -> usize {
        self.0.queue.lock().queued()
    }

    pub fn is_closed(&self) -> bool {
        self.0.queue.lock().closed
    }

    pub fn close(&self) {
        let mut queue = self.0.queue.lock();
        queue.closed = true;
        for stop in queue.requests.values() {
            stop.raise();
        }
        queue.waiting = Default::default();
        self.0.changed.notify_all();
    }
}

impl Queue {
    fn push(&mut self, priority: Priority, expected: Duration, search: Search) -> QueueKey {
        self.arrivals += 1;
        let key = (expected, self.arrivals);
        self.waiting[priority as usize].insert(key, search);
        key
    }

    fn queued(&self) -> usize {
        self.waiting.iter().map(BTreeMap::len).sum()
    }

    fn may_start(&self, priority: Priority, cores: usize) -> bool {
        let [hurried, live, requests, quick, background, spare, extra] = self.running;
        // Live, hurried and quick searches each have a thread kept for them.
        let requests = requests + extra + quick.saturating_sub(1);
        let has_thread = live + requests + background + spare <= cores;
        let has_core = has_thread && requests + background + spare < cores;
        let leaves_core_for_requests =
            |background: usize| has_core && background + spare < cores - 1;
        match priority {
            Priority::Hurried => hurried == 0,
            Priority::Live => has_thread,
            Priority::Request | Priority::Extra => has_core,
            Priority::Quick => quick == 0 || has_core,
            Priority::Background => leaves_core_for_requests(background),
            Priority::Spare => leaves_core_for_requests(background.max(self.reservations)),
        }
    }

    /// Takes the most urgent search that may start, and counts it as running.
    fn next(&mut self, cores: usize) -> Option<(Priority, Search)> {
        let is_next = |&&priority: &&Priority| {
            !self.waiting[priority as usize].is_empty() && self.may_start(priority, cores)
        };
        let &priority = Priority::VARIANTS.iter().find(is_next)?;
        self.running[priority as usize] += 1;
        Some((priority, self.waiting[priority as usize].pop_first()?.1))
    }
}

impl Shared {
    fn serve(&self) {
        let mut engines = Engines::default();
        let mut queue = self.queue.lock();
        while !queue.closed {
            let Some((priority, search)) = queue.next(self.cores) else {
                queue.idle += 1;
                let timed_out = self.changed.wait_for(&mut queue, IDLE_FOR).timed_out();
                queue.idle -= 1;
                if timed_out && queue.queued() == 0 {
                    break;
                }
                continue;
            };
            MutexGuard::unlocked(&mut queue, || {
                if !search.stop.is_raised()
                    && catch_unwind(AssertUnwindSafe(|| (search.work)(&mut engines))).is_err()
                {
                    engines = Engines::default();
                }
            });
            queue.running[priority as usize] -= 1;
            // This thread may now take a more urgent search and leave the freed thread to another.
            if queue.queued() > 1 {
                self.changed.notify_one();
            }
        }
        queue.threads -= 1;
    }
}

/// A queued or running search. Dropping it takes the search out of the queue, or stops it.
struct Ticket<'a> {
    pool: &'a Shared,
    priority: Priority,
    key: QueueKey,
    stop: StopFlag,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        self.stop.raise();
        let mut queue = self.pool.queue.lock();
        queue.requests.remove(&self.key);
        queue.waiting[self.priority as usize].remove(&self.key);
    }
}

struct Reservation(Arc<Shared>);

impl Drop for Reservation {
    fn drop(&mut self) {
        self.0.queue.lock().reservations -= 1;
        self.0.changed.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use super::Priority::*;
    use super::*;

    /// Queues these searches, and gives those that start.
    fn started(queue: &mut Queue, cores: usize, priorities: &[Priority]) -> Vec<Priority> {
        for &priority in priorities {
            let (stop, work) = (StopFlag::default(), Box::new(|_: &mut Engines| ()));
            queue.push(priority, Duration::ZERO, Search { stop, work });
        }
        std::iter::from_fn(|| Some(queue.next(cores)?.0)).collect()
    }

    #[test]
    fn searches_start_in_order_of_priority() {
        let order = started(
            &mut Queue::default(),
            8,
            &[Spare, Background, Request, Live],
        );
        assert_eq!(order, [Live, Request, Background, Spare]);
    }

    #[test]
    fn spare_searches_leave_a_core_free_and_wait_for_a_reservation() {
        let mut queue = Queue {
            reservations: 1,
            ..Queue::default()
        };
        assert_eq!(started(&mut queue, 2, &[Spare; 5]), []);
        queue.reservations = 0;
        assert_eq!(started(&mut queue, 2, &[]), [Spare]);
    }

    #[test]
    fn an_extra_search_takes_the_last_core_only_if_no_other_wants_it() {
        let wanted = started(&mut Queue::default(), 2, &[Extra, Background, Request]);
        assert_eq!(wanted, [Request, Background]);
        let mut queue = Queue::default();
        assert_eq!(
            started(&mut queue, 2, &[Extra, Extra, Background]),
            [Background, Extra]
        );
        assert_eq!(started(&mut queue, 2, &[Live, Quick]), [Live, Quick]);
    }

    #[test]
    fn live_hurried_and_quick_searches_each_have_a_thread_kept_for_them() {
        let mut queue = Queue::default();
        assert_eq!(started(&mut queue, 2, &[Request; 5]), [Request; 2]);
        assert_eq!(started(&mut queue, 2, &[Live; 9]), [Live]);
        assert_eq!(started(&mut queue, 2, &[Hurried; 2]), [Hurried]);
        assert_eq!(started(&mut queue, 2, &[Quick; 2]), [Quick]);
    }
}
